// What seats and ragdolls both need, to take a player off its feet and to put it back on them.
// Nothing here is for parallel phases.
#pragma once

#include "sim/collide/sweep.h"
#include "sim/world/world.h"

// What a player stands up on.
#define COLLIDERS_FLOORS (COLLIDERS_LEVEL | COLLIDER_CRATE | COLLIDER_CAR)

// Forgets all that belonged to the old mode, and wakes what leant on the capsule.
void change_mode(orr_world *world, player *p, orr_mode mode);
// Tells the broad phase of one player's new place or mode, unless every collider is due to be placed anyway.
void update_player_collider(orr_world *world, const player *p);

capsule player_capsule(const orr_world *world, const player *p, vec3 position);

// These see only the colliders of `kinds` that the player's layers meet.
bool cast_for_player(const orr_world *world, const player *p, vec3 from, vec3 to, uint32_t kinds,
                     cast_hit *first);
bool is_line_clear(const orr_world *world, const player *p, vec3 from, vec3 to, uint32_t kinds);

// The capsule's centre when it stands over a point of a floor.
vec3 standing_over(const orr_world *world, const player *p, const cast_hit *floor);
// Returns false, and leaves `position` alone, if the capsule comes to rest on nothing within `reach`.
bool lower_onto_ground(const orr_world *world, const player *p, vec3 *position, double reach);
