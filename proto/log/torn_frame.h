// Makes a compressed log that was cut short fit to be added to.
#pragma once

#include "proto/log/source.h"

// Ends the file, and its last zstd frame, at `end`. It needs no free space, and if it is interrupted the
// lines before `end` are still readable. NULL, or else why it could not be done.
const char *repair_torn_frame(int file, source_position end);
