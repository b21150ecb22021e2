// How settings hold an option that was not given, and one that may be repeated.
#pragma once

#include <stddef.h>

#define OPTION_ABSENT (-1)
#define OPTION_MAX_TEXTS 64

typedef struct option_texts {
    const char *items[OPTION_MAX_TEXTS];
    size_t count;
} option_texts;
