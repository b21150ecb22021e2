// Keeps the broad phase's colliders true to the state.
#pragma once

#include "sim/world/world.h"

// How far an awake or sleeping body's bounds reach past its shape, before they are swept by its velocity.
#define BODY_BOUNDS_MARGIN 0.02

bool reserve_colliders(orr_world *world);
// What a world needs more of once it has a mesh.
bool reserve_for_meshes(orr_world *world);

// Brings every collider up to date, if rows were added or removed or the state was edited. A step begins
// with it. A phase or command that adds or removes rows calls it again before anything uses a collider.
void sync_colliders(orr_world *world);

// After changing a row, from the task that has it; then update_neighbours.
void place_player_collider(orr_world *world, uint32_t row);
void place_body_collider(orr_world *world, uint32_t row);
void place_platform_colliders(orr_world *world);

// In constant time. NULL for 0, a joint, or what is gone.
const collider *collider_by_id(const orr_world *world, orr_id id);

// How far turning may carry a body's surface in this tick, past where it is.
double swing_of(const orr_world *world, const body *b, const shape *s);

static inline const orr_zone_def *zone_def_of(const orr_world *world, const collider *zone)
{
    return &definition_at(world, zone->row)->def.zone;
}

// From any row, past or present.
collider collider_of_row(const orr_world *world, table_id id, const void *row);

// Of the point of a collider's entity that is now at `point`.
vec3 velocity_at(const orr_world *world, const collider *c, vec3 point);
