#define LANES 1
#include "sim/dynamics/wide/direct_kernel.h"

const kernel kernel_1 = KERNEL(run_kernel, NULL);
const kernel kernel_direct = KERNEL(run_direct_kernel, NULL);
