// SSE2, NEON or wasm SIMD. For a processor with none of them, the compiler writes out the four lanes.
#define LANES 4
#include "sim/dynamics/wide/kernel.h"

const kernel kernel_4 = KERNEL(run_kernel, &kernel_1);

#ifdef HAS_KERNEL_8
#include <cpuid.h>

static bool has_avx2(void)
{
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX))
        return false;
    // The operating system must save both halves of the registers.
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & 6) == 6 && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}
#endif

const kernel *widest_kernel(void)
{
#ifdef HAS_KERNEL_8
    if (has_avx2())
        return &kernel_8;
#endif
    return &kernel_4;
}
