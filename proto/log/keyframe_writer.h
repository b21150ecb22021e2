// Writes keyframes. What seldom changes, such as thousands of statics or a large mesh, is written once in a
// `base` line, and a keyframe gives [first, count] in place of each run of rows that the base holds.
#pragma once

#include "proto/log/sink.h"
#include "proto/match/match.h"

typedef struct keyframe_writer keyframe_writer;

keyframe_writer *keyframe_writer_create(const match *game);
void keyframe_writer_destroy(keyframe_writer *writer);

// Writes the match as it is, after a new base if one is due. False if the sink has failed.
bool keyframe_write(keyframe_writer *writer, log_sink *sink);
