// One tick's commands, events, messages, prints and remarks, as marks.
#pragma once

#include "server/viewer/commentary.h"
#include "server/viewer/marks.h"

// Its text lasts only for the call.
typedef void mark_taker(void *user, mark found);

// For a tick that has just been stepped.
void list_happenings(const playback *play, mark_taker *take, void *user);
// For one that `voice` has just heard.
void list_remarks(commentary *voice, const playback *play, mark_taker *take, void *user);
