// All that a match holds about one entity, from the field tables.
#pragma once

#include "proto/replay/playback.h"

// Of one table, such as the contacts of a floor.
#define INSPECT_MAX_ROWS 64

// Members named as `diff` names parts and rows, such as "players" or "contacts[a 0, b 5, part 0]". Entity 0
// is the room. There are none if there is no such entity.
void inspect_entity(json_writer *out, const playback *play, orr_id id);
