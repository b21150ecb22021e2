// For the few loops that a profile singles out. Passing vectors between functions stalls the processor for
// longer than their arithmetic takes, so such a loop takes in all that it calls, but for its rare paths.
#pragma once

#define CACHE_LINE 64

#ifdef __GNUC__
#define ALL_INLINE __attribute__((flatten))
#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define NEVER_INLINE __attribute__((noinline))
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define ALL_INLINE
#define ALWAYS_INLINE inline
#define NEVER_INLINE
#define PREFETCH(address) (void)(address)
#endif
