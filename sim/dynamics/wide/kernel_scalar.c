#define LANES 1
#include "sim/dynamics/wide/kernel.h"

const kernel kernel_1 = KERNEL(NULL);
