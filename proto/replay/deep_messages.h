// Revision 1 recorded referees' messages that nest too deep for it to read back.
#pragma once

#include "proto/log/source.h"

#include <stdio.h>

// Reads on until it finds one.
bool has_deep_message(line_source *source);
// From the file's start, with 0 for each value that is too deep. False if the source is damaged.
bool copy_without_deep_values(line_source *source, FILE *to, json_error *error);
