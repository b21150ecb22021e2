// The state: everything that the next step reads, as tables of rows.
//
// A row holds 4- and 8-byte numbers and no padding, and its size is a multiple of 8. Rows are packed and
// sorted by key, so that their order owes nothing to history. A row's place changes when an earlier one is
// removed: between ticks, refer to it by id. A table of entities starts its rows with `id` and `def`.
//
// Beside each field table stands a default row. New rows start from it, and a stored row that lacks a field
// takes that field from it. So add fields freely, but never rename or remove a released one, except in a
// cache.
#pragma once

#include "sim/orrery.h"

typedef enum table_id {
    TABLE_CLOCK,
    TABLE_STATICS,
    TABLE_ZONES,
    TABLE_PLATFORMS,
    TABLE_PLAYERS,
    TABLE_BODIES,
    TABLE_CARS,
    TABLE_JOINTS,
    TABLE_CONTACTS,
    TABLE_OCCUPANTS,
    TABLE_RESIZES, // players who wait for room to grow, each with the definition that it then takes
    TABLE_FIELDS,  // these three are the rules'
    TABLE_TIMERS,
    TABLE_HISTORY,
    TABLE_HELD_INPUTS,
    TABLE_PASSENGERS,
    TABLE_ATTACHMENTS,
    TABLE_COUNT,
} table_id;

#define MAX_ROW_SIZE 2048

typedef struct table {
    void *rows;
    uint32_t count, capacity;
} table;

typedef struct row_head {
    orr_id id;
    uint32_t def;
} row_head;

// Small enough for a signed integer in any language.
#define MAX_ID 2000000000U

typedef struct world_clock {
    uint64_t tick;
    orr_id next_id;
    uint32_t placed;      // how many entities have been given one of the spawns
    uint64_t rules_began; // the tick in which on_start ran, or 0
} world_clock;

extern const world_clock default_clock;

// Statics and zones change only by command, so their hashes, copies and trees are kept until one does.
static inline bool is_scenery(table_id id)
{
    return id == TABLE_STATICS || id == TABLE_ZONES;
}

static inline bool is_for_rules(table_id id)
{
    return id >= TABLE_FIELDS && id <= TABLE_HISTORY;
}

extern const orr_table table_list[TABLE_COUNT];

bool has_definitions(table_id id);
