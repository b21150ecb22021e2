// Entities, events and whole worlds as clients and traces see them.
#pragma once

#include "proto/match/match.h"

typedef enum encode_precision {
    ENCODE_EXACT, // for traces: numbers read back to the same bits
    ENCODE_WIRE,  // kept to the decimals below
} encode_precision;

enum {
    WIRE_LENGTH_DECIMALS = 3,    // lengths and speeds, angular ones too
    WIRE_DIRECTION_DECIMALS = 4, // directions, rotations and angles
    WIRE_FORCE_DECIMALS = 1,
};

// An entity's members, in the order written. Its camera is last, so that it can be cut off.
typedef enum entity_member {
    MEMBER_ID,
    MEMBER_KIND,
    MEMBER_NAME,
    MEMBER_POSITION,
    MEMBER_ROTATION,
    MEMBER_VELOCITY,
    MEMBER_ANGULAR_VELOCITY, // bodies, cars, platforms
    MEMBER_ASLEEP,           // bodies, cars
    MEMBER_DRIVER,           // cars
    MEMBER_WHEELS,           // cars
    MEMBER_MODE,             // players, like all the rest
    MEMBER_GROUNDED,
    MEMBER_UP,
    MEMBER_BONES, // ragdolls
    MEMBER_CAMERA,
    MEMBER_COUNT,
} entity_member;

// Member m is the writer's text from starts[m] to starts[m + 1]: empty if the entity lacks it, and else
// `,"key":value`, but for the first, which is `{"id":7`. The closing brace is at starts[MEMBER_COUNT].
typedef struct entity_spans {
    uint32_t starts[MEMBER_COUNT + 1];
} entity_spans;

// Writes nothing and is false if there is no such entity. `spans` may be NULL.
bool encode_entity(json_writer *out, const match *game, orr_id id, encode_precision precision,
                   entity_spans *spans);

// Definitions, and the poses of statics and zones, are exact at either precision.
void encode_event(json_writer *out, const match *game, const match_event *event, encode_precision precision);
// Whether every client needs the event to keep its picture of the world, however far away it happened.
bool event_changes_world(int32_t type);

// A welcome's `scenario`: settings and planets, then each entity as it is now, with its `id` and `data`.
void encode_world(json_writer *out, const char *key, const match *game);

// The text of one match's settings and entities as they were last encoded. Start from zeroes.
typedef struct world_cache {
    json_writer settings;
    struct cached_entity *entities; // by rising id
    uint32_t count;
} world_cache;

// The same text as encode_world, but what has not changed since the last call is only copied.
void encode_world_again(json_writer *out, const char *key, const match *game, world_cache *cache);
void world_cache_free(world_cache *cache);

// A line of a trace, without its newline: an exact snapshot of everything, with the last step's events.
void encode_trace(json_writer *out, const match *game);
