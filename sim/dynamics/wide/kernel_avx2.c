// Built with -mavx2, and entered only once widest_kernel has asked the processor.
#include "sim/dynamics/batch.h"

#ifdef HAS_KERNEL_8
#define LANES 8
#include "sim/dynamics/wide/kernel.h"

const kernel kernel_8 = KERNEL(run_kernel, &kernel_4);
#endif
