// An entity's recent rows, on which clients' baselines stand, and its compact records of this snapshot.
// Clients whose baselines are of one age share a record.
#pragma once

#include "proto/wire/pack.h"

#define TRACK_RECORDS 24

// What a record was written for. With `at` 0 it stands on nothing.
typedef struct record_key {
    uint64_t at;
    uint16_t span;
    uint8_t layout, set; // 1 more than their indices, or 0
} record_key;

typedef struct shared_record {
    record_key key;
    uint32_t offset, size; // in the scene's `records`
} shared_record;

// Start from zeroes.
typedef struct track {
    uint64_t read_at, changed_at, renamed_at; // ticks
    uint32_t layout, row_size, camera_size;
    // A ring of the rows that differed from the one before, and the ticks that first showed them. One block.
    uint32_t capacity, count, newest;
    uint64_t *ticks;
    int64_t *versions;
    uint32_t record_count;
    shared_record records[TRACK_RECORDS];
} track;

void track_free(track *rows);

// Once for each snapshot in which a client sees it.
void track_read(track *rows, const orr_world *world, orr_id id, uint64_t tick);

// Its row at a tick when it was read, or NULL if that is forgotten. It then remembers more from now on, so
// rows found earlier may move.
const int64_t *track_find(track *rows, uint64_t tick);
