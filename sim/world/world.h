// A world is three things kept apart: definitions, which never change; state, which is everything that the
// next step reads; and scratch, which is derived from those two and may hold anything between steps.
#pragma once

#include <assert.h>

#include "sim/collide/broad_phase.h"
#include "sim/state/body.h"
#include "sim/state/car.h"
#include "sim/state/constraints.h"
#include "sim/state/definitions.h"
#include "sim/state/player.h"
#include "sim/state/scenery.h"
#include "sim/world/rows.h"
#include "sim/world/scenery.h"

// A stamp names one version of something. No number is used twice for it, even after a rollback.
typedef struct stamps {
    uint64_t tables[TABLE_COUNT]; // which ids and definitions a table's rows have; all of a scenery table
    uint64_t newest;              // of those, apart from scenery's
} stamps;

typedef struct event_list {
    orr_event *items;
    uint32_t count, capacity;
    bool reported;  // they are the last step's, and the next command or step drops them
    bool has_texts; // some own a `text`
    bool keeps_releases;
} event_list;

// What rules have made of some players' and cars' definitions, for the step in progress.
typedef struct tuned_definitions {
    orr_id *ids; // rising
    unsigned char *slots;
    uint32_t count;
} tuned_definitions;

#define TUNED_SLOT_BYTES (sizeof(definition) + sizeof(solid))

// What a player_tick's input holds. An old frame becomes none, and a new one old, as inputs are collected.
enum {
    NO_FRAME,
    OLD_FRAME,
    NEW_FRAME,
};

// Which players a step may pass over: see sim/controllers/player/rest.h.
typedef struct player_rest {
    uint8_t *awake, *frames;        // by row
    uint64_t edits, statics, zones; // the world's `edits` and stamps, for as long as those hold
} player_rest;

struct orr_world {
    // Definitions
    orr_world_def def;
    bool borrows_def; // its lists are the host's
    double dt;
    shape *planet_shapes;
    definition_store definitions;
    struct rules *rules; // or NULL
    orr_id predicted;    // in a predictor's world, its player

    // State. The typed pointers are the tables' rows, which never move.
    table tables[TABLE_COUNT];
    world_clock *clock;
    fixture *statics, *zones;
    platform *platforms;
    player *players;
    body *bodies;
    car *cars;
    joint *joints;
    contact *contacts;
    occupant *occupants;
    stamps stamps;

    // Scratch
    uint64_t last_stamp;
    uint64_t edits;          // rises with every restore, load and command, unless that is on scenery
    uint64_t collider_edits; // `edits` and `stamps` when the colliders were last brought up to date
    stamps collider_stamps;
    broad_phase broad;
    collider_index by_id;             // movers and platforms
    scenery_cache scenery[2];         // statics and zones
    struct player_tick *player_ticks; // by row
    player_rest rest;
    occupant *last_occupants;
    struct car_scratch *car_scratch;
    struct dynamics *dynamics;
    tuned_definitions tuned;
    event_list events;
    orr_host host;
    struct reservation *reservations;
    orr_checkpoint *checkpoints; // a list of those that were saved since it first collected definitions
    uint64_t rules_loads;        // a checkpoint's rows mean nothing to other rules
};

// Memory that lasts as long as the world, aligned to 64 bytes and NOT zeroed: pages that are never used
// then cost nothing. NULL if there is none.
void *reserve(orr_world *world, size_t count, size_t size);

// All but its rules.
void release_world(orr_world *world);

static inline uint32_t row_count(const orr_world *world, table_id id)
{
    return world->tables[id].count;
}

static inline const definition *definition_at(const orr_world *world, uint32_t index)
{
    assert(index < world->definitions.count && world->definitions.items[index]);
    return world->definitions.items[index];
}

static inline definition *tuned_slot(const tuned_definitions *tuned, uint32_t i)
{
    return (definition *)(tuned->slots + i * TUNED_SLOT_BYTES);
}

// NULL if the rules have not tuned it.
definition *find_tuned(const orr_world *world, orr_id id);

// A player's or car's, as it is in this tick. It has no bones.
static inline const definition *tuned_definition(const orr_world *world, orr_id id, uint32_t index)
{
    const definition *tuned = world->tuned.count > 0 ? find_tuned(world, id) : NULL;
    return tuned ? tuned : definition_at(world, index);
}

static inline const solid *solid_of(const orr_world *world, const body *b)
{
    return &definition_at(world, b->def)->solids[b->part];
}

static inline void begin_phase(const orr_world *world, const char *name)
{
    if (world->host.mark_phase)
        world->host.mark_phase(world->host.user, name);
}

// A task writes only to the slots of its own range.
static inline void parallel_for(const orr_world *world, orr_task *task, void *context, uint32_t count,
                                uint32_t grain)
{
    if (world->host.parallel_for && count > grain)
        world->host.parallel_for(world->host.user, task, context, count, grain);
    else if (count > 0)
        task(context, 0, count);
}

// The most ORR_EVENT_HITs in one tick; room for them, and for every other event of a step, is reserved.
#define MAX_HITS_A_TICK 1024

// Enough for one more command and a step.
bool make_room_for_events(orr_world *world);
void drop_reported_events(orr_world *world);
// At the end of a step.
void report_events(orr_world *world);
// Never from a parallel phase.
void emit_event(orr_world *world, orr_event event);

// Whether `count` more ids can be taken, and the first of them.
bool has_ids(const orr_world *world, uint32_t count);
orr_id take_ids(orr_world *world, uint32_t count);
