// Entities, events and whole worlds as clients and traces see them.
#pragma once

#include "proto/match/match.h"
#include "proto/wire/fields.h"

typedef enum encode_precision {
    ENCODE_EXACT, // for traces: numbers read back to the same bits
    ENCODE_WIRE,  // kept to each field's decimals
} encode_precision;

// Returns the writer's size where the camera begins, or else the closing brace. Writes nothing and returns 0
// if there is no such entity.
size_t encode_entity(json_writer *out, const match *game, orr_id id, encode_precision precision);

// Definitions, and the poses of statics and zones, are exact at either precision.
void encode_event(json_writer *out, const match *game, const match_event *event, encode_precision precision);
// Whether every client needs the event to keep its picture of the world, however far away it happened.
bool event_changes_world(int32_t type);

typedef struct event_audience {
    orr_audience to;
    orr_id owners[ORR_MAX_SEATS]; // the player that it is about, or those in the car; the rest are 0
} event_audience;

event_audience audience_of_event(const orr_world *world, const orr_event *event);

// As encode_entity, with all of its fields. It is for those who hold the log, and never for clients.
void encode_with_fields(json_writer *out, const match *game, orr_id id, encode_precision precision);

// A welcome's `scenario`: settings and planets, then each entity as it is now, with its `id` and `data`.
void encode_world(json_writer *out, const char *key, const match *game);

// These two leave out a shape that is made of points, for the caller to share. They then store the writer's
// size at its place, where `,"shape":{…}` belongs. With a NULL `shape_at` they leave out nothing.
void encode_definition(json_writer *out, const match *game, const match_label *label, size_t *shape_at);
void encode_event_apart(json_writer *out, const match *game, const match_event *event, size_t *shape_at);

// The member `inputs`: the last tick's frames that held anything.
void encode_inputs(json_writer *out, const match *game);

// A line of a trace, without its newline: an exact snapshot of everything, with the last step's events.
void encode_trace(json_writer *out, const match *game);
