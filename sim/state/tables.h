// The state: everything that the next step reads, as tables of rows.
//
// A row holds 4- and 8-byte numbers and no padding, and its size is a multiple of 8. Rows are packed and
// sorted by key, so that their order owes nothing to history. A row's place changes when an earlier one is
// removed: between ticks, refer to it by id. A table of entities starts its rows with `id` and `def`.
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
    uint32_t placed; // how many entities have been given one of the spawns
} world_clock;

// Statics and zones change only by command, so their hashes, copies and trees are kept until one does.
static inline bool is_scenery(table_id id)
{
    return id == TABLE_STATICS || id == TABLE_ZONES;
}

bool has_definitions(table_id id);

// Reserves every table and points the world's typed rows at them.
bool reserve_tables(orr_world *world);

void *row_at(const orr_world *world, table_id id, uint32_t row);
// The first row whose first key is at least `key`, or the count of rows.
uint32_t first_row_from(const orr_world *world, table_id id, orr_id key);
// By binary search on the first key. NULL if there is none.
void *find_row(const orr_world *world, table_id id, orr_id key);

// A zeroed row with a head, in its place by id. The caller has made sure that there is room.
void *insert_row(orr_world *world, table_id id, orr_id key, uint32_t def);
// Removes the rows whose first key is in first..last.
void remove_rows(orr_world *world, table_id id, orr_id first, orr_id last);
uint32_t free_rows(const orr_world *world, table_id id);

uint64_t table_hash(orr_world *world, table_id id);

// Tells what is derived from a table that its rows have changed places, or definitions.
void note_rows_changed(orr_world *world, table_id id);
// Tells what is derived from the state that it was changed outside a step's own phases.
void note_state_changed(orr_world *world);
