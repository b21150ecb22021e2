// Statics and zones change only by command, and a large level changes little. So a journal says which ids
// differ between two versions of their tables, and what is derived from a table follows just those rows.
#pragma once

#include "sim/collide/collider_index.h"
#include "sim/state/tables.h"

// A version of a table is its stamp. Rollback makes the versions a tree.
typedef struct scenery_edit {
    uint64_t parent; // the version that was edited
    orr_id id;       // 0 if any row may differ
} scenery_edit;

// Sums over rows, so that they owe nothing to the order of the edits.
typedef struct scenery_hashes {
    uint64_t rows, with_definitions;
} scenery_hashes;

// Scratch, for one table.
typedef struct scenery_cache {
    scenery_edit *journal; // the latest, by version modulo `journal_size`
    uint32_t journal_size;
    uint64_t last_version;

    uint64_t synced; // the version that the colliders and all below are of
    uint32_t slot_count, free_slot;
    collider_index by_id;
    scenery_hashes total, *by_slot;
} scenery_cache;

bool reserve_scenery(orr_world *world, table_id which);

// Makes a new version, in which the row with this id, or any if it is 0, may be new, changed or gone.
void note_scenery_edit(orr_world *world, table_id which, orr_id id);
// The same for each row that differs in `rows`, which are about to replace the table's.
void note_scenery_rows(orr_world *world, table_id which, orr_rows rows);

// Makes `to` the same as `from`, given their versions. It has room.
void copy_scenery(const orr_world *world, table_id id, table *to, uint64_t to_version, const table *from,
                  uint64_t from_version);

// Brings the table's colliders up to date, and returns its hashes.
scenery_hashes sync_scenery(orr_world *world, table_id which);
