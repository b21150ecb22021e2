// Everything but statics at one snapshot. Each form of an entity is encoded when a viewer first needs it,
// and its bytes are shared by the rest.
#pragma once

#include "proto/match/match.h"
#include "server/room/field_store.h"
#include "server/room/interest.h"
#include "server/room/track.h"

// Start from zeroes.
typedef struct scene {
    const match *game;
    uint64_t number;           // of the snapshot, from 1
    uint64_t tick, first_tick; // of this snapshot, and of its first
    uint32_t count;
    size_t capacity;
    interest_sphere *spheres; // by rising id
    struct scene_item *items; // in the same order
    orr_id newest_id;
    interest_tree tree;
    json_writer text;
    packer records; // of the compact form
    field_store fields;
} scene;

void scene_free(scene *shown);

// After every tick.
void scene_note_retunes(scene *shown, const match_record *record);
// Moves on to the next snapshot.
void scene_update(scene *shown, const match *game);

orr_kind scene_kind(const scene *shown, uint32_t index);
// With its row at this snapshot.
track *scene_track(scene *shown, uint32_t index);

// Each writes the entity at `index` as an item of a list.
void scene_write_entity(scene *shown, json_writer *out, uint32_t index, bool camera);
void scene_write_add(scene *shown, json_writer *out, uint32_t index, bool camera);

// For a viewer that has been sent every snapshot since the one numbered `seen_since`, this entity included.
// Writes nothing if it moved as predicted. False if it must be added instead.
bool scene_write_update(scene *shown, json_writer *out, uint32_t index, bool camera, uint64_t seen_since);
