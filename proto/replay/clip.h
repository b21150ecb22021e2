// Cuts a range of ticks into a log that stands alone. Ticks are copied and not stepped again, so a clip keeps
// the hashes, the physics revision and the build of its source, and with them any desync.
#pragma once

#include "proto/replay/playback.h"

typedef struct clip clip;

// Starts the clip at `from` if this build can make that tick's state exactly, and else at the last keyframe
// before it: see playback_tick. From then on, use only the playback's reader. NULL on failure.
clip *clip_begin(playback *play, uint64_t from, const char *path, bool overwrite, json_error *error);

// Copies the source's next tick.
read_result clip_copy_tick(clip *cut, json_error *error);

// Frees it. Unless `complete`, it gets no end line. False if any write failed.
bool clip_end(clip *cut, bool complete, json_error *error);
