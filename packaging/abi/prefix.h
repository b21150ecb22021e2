// Structs with no field table grow only at their end, so an earlier release's is a prefix of today's.
#pragma once

#include <assert.h>
#include <stddef.h>
#include <string.h>

// `last` is the struct's last member in the earlier release.
#define ASSERT_PREFIX(name, last)                                                                            \
    static_assert(offsetof(orr_##name, last) == offsetof(now_##name, last),                                  \
                  "orr_" #name " may grow only at its end")
#define ASSERT_FIXED(name)                                                                                   \
    static_assert(sizeof(orr_##name) == sizeof(now_##name), "orr_" #name " may not change")

// In either direction. Members that `from` lacks are left alone.
#define COPY_PREFIX(to, from) memcpy(to, from, sizeof *(to) < sizeof *(from) ? sizeof *(to) : sizeof *(from))
