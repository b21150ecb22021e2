// A level is a scenario's world at tick 0. It is encoded once, and all of the scenario's rooms share it, on
// any threads. A room adds only what has changed: see level_changes.h.
#pragma once

#include "proto/base/shared_text.h"
#include "proto/match/match.h"
#include "proto/wire/hello.h"

typedef struct level_entity {
    orr_id id;
    const orr_shape *shape;
    size_t begin, end;             // in the level's text
    size_t shape_begin, shape_end; // of `,"shape":{…}`, if that is made of points
} level_entity;

// Immutable.
typedef struct level {
    char digest[WIRE_DIGEST_DIGITS + 1];
    shared_text text;     // {settings,"entities":[…]}
    shared_text settings; // a slice of it
    shared_text image;    // as base64
    size_t image_size;
    level_entity *entities; // by rising id
    uint32_t entity_count;
} level;

// Finds or makes the level of this match's scenario, which must outlive it.
const level *level_acquire(const match *game);
void level_release(const level *shared);

// The index of the first entity whose id is at least this.
uint32_t level_position(const level *shared, orr_id id);
// NULL if it has none.
const level_entity *level_find(const level *shared, orr_id id);

// The text of this entity's shape, if it is made of points and the level gives it the same. Otherwise empty.
shared_text level_shape(const level *shared, orr_id id, const orr_shape *shape);
// Whether any entity in it has this mesh.
bool level_has_mesh(const level *shared, const orr_shape *mesh);
