// A short scene whose hash is known. It finds what a check of the arithmetic can't: a compiler that fuses or
// reorders only where it optimises, for one.
#pragma once

#include <stdint.h>

#define SELFTEST_TICKS 300

// 0 if the scene can't be started.
uint64_t play_selftest_scene(void);
uint64_t expected_selftest_hash(void);

// NULL if those two are equal.
const char *find_scene_fault(void);
