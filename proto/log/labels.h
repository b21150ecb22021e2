// What a match holds outside its world, as keyframes and dumps spell it.
#pragma once

#include "proto/base/memory.h"
#include "proto/match/match.h"

#define TICKET_MAX_BYTES 256

void label_write(json_writer *out, const match_label *label);
// The members for all but the labels.
void room_state_write(json_writer *out, const match *game);

// Reads those members and "labels". Texts point into the line or into `memory`.
bool match_state_read(const json_reader *in, match_state *state, arena *memory);

// The name that a keyframe or a dump gives an entity, or NULL.
const char *label_find_name(const cJSON *line, orr_id id);
