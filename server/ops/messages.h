// What the program tells whoever ran it: errors on standard error, and its exit status.
#pragma once

#include "proto/base/text.h"

enum {
    STATUS_DONE = 0,
    STATUS_DIFFERENT = 1, // or an expectation failed
    STATUS_ERROR = 2,     // bad usage, a bad file or an I/O failure
    STATUS_UNVERIFIED = 3,
};

// Prints "orrery: …" and a newline on standard error, with control characters made harmless.
void cli_warn(const char *format, ...) PRINTF_LIKE(1, 2);
// The same, returning STATUS_ERROR.
int cli_fail(const char *format, ...) PRINTF_LIKE(1, 2);
