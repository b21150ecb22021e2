// The process's memory as a whole.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What must be free for anybody new to be let in, so that running matches have room to grow.
#define HEAP_HEADROOM_BYTES (8u << 20)

// These two make glibc give freed memory back to the system. Call the first before there are threads.
void heap_return_large_blocks(void);
// After much has been freed.
void heap_trim(void);

// Whether that headroom can be allocated, and fits under `resident_limit` unless that is 0. For one thread.
bool heap_has_headroom(uint64_t resident_limit);
