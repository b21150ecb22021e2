// What `diff` finds and prints, which the viewer shows too.
#pragma once

#include "proto/replay/compare.h"

#include <stdio.h>

// compare_files, with a progress line on a terminal.
bool compare_with_progress(const char *const paths[2], compare_extent extent, comparison *found,
                           json_error *error);

void report_comparison(FILE *to, const comparison *found, const char *const paths[2]);
