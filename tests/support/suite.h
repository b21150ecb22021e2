// Every tests/unit/test_*.c includes this and defines test_suite.
#pragma once

#include <check.h>
#include <stddef.h>

Suite *test_suite(void);

// A suite of one case: return SUITE_OF("math", adds, divides);
#define SUITE_OF(name, ...) suite_of(name, (const TTest *const[]){__VA_ARGS__, NULL})
Suite *suite_of(const char *name, const TTest *const *tests);

// How many of a property test's seeds to try. A sanitizer looks for other faults, and takes five times as
// long.
static inline unsigned trials(unsigned usual)
{
#ifdef SANITIZED
    return (usual + 4) / 5;
#else
    return usual;
#endif
}
