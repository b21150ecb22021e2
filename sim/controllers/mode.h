// What seats and ragdolls both need, to take a player off its feet and to put it back on them.
// Nothing here is for parallel phases.
#pragma once

#include "sim/collide/sweep.h"
#include "sim/world.h"

// Forgets all that belonged to the old mode, and wakes what leant on the capsule.
void change_mode(orr_world *world, player *p, orr_mode mode);
// Tells the broad phase of one player's new place or mode, unless every collider is due to be placed anyway.
void update_player_collider(orr_world *world, const player *p);

capsule player_capsule(const orr_world *world, const player *p, vec3 position);

// These see only the colliders of `kinds` that the player's layers meet.
bool cast_for_player(const orr_world *world, const player *p, vec3 from, vec3 to, uint32_t kinds,
                     touch *first);
bool is_line_clear(const orr_world *world, const player *p, vec3 from, vec3 to, uint32_t kinds);

// Where the capsule comes to rest within `reach` below `position`, or else `position`.
vec3 lowered_onto_ground(const orr_world *world, const player *p, vec3 position, double reach);
