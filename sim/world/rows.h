// Finding, adding and removing the rows of a world's tables.
#pragma once

#include "sim/state/tables.h"

// Reserves every table and points the world's typed rows at them.
bool reserve_tables(orr_world *world);

typedef void row_visitor(void *context, table_id id, const void *row);

void *row_at(const orr_world *world, table_id id, uint32_t row);
// The first row whose first key is at least `key`, or the count of rows.
uint32_t first_row_from(const orr_world *world, table_id id, orr_id key);
// By binary search on the first key. NULL if there is none.
void *find_row(const orr_world *world, table_id id, orr_id key);

// A default row with a head, in its place by id. The caller has made sure that there is room.
void *insert_row(orr_world *world, table_id id, orr_id key, uint32_t def);
// Removes the rows whose first key is in first..last.
void remove_rows(orr_world *world, table_id id, orr_id first, orr_id last);
uint32_t free_rows(const orr_world *world, table_id id);
// Refuses if the table is full.
orr_status need_row(const orr_world *world, table_id id, orr_error *error);

// The seed keeps equal rows in different places from hashing alike.
uint64_t hash_row(table_id id, const void *row, uint64_t seed);
uint64_t table_hash(orr_world *world, table_id id);

// Tells what is derived from a table that a row came, went or has another definition, or if it is scenery,
// changed at all. A key of 0 stands for any rows.
void note_row_changed(orr_world *world, table_id id, orr_id key);
// Tells what is derived from the state that it was changed outside a step's own phases.
void note_state_changed(orr_world *world);
