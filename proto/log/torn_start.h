// Recognises what a recorder leaves if it dies before its first keyframe is whole.
#pragma once

#include <stdbool.h>

// Whether `path` is a regular file that is empty, or holds the start of a log and no state of its match, so
// that nothing is lost by replacing it. False in any doubt.
bool log_is_torn_start(const char *path);
