// Rigid bodies: the step's phases, and what controllers and commands may do to a body.
#pragma once

#include "sim/world/world.h"

bool reserve_dynamics(orr_world *world);

// Before any force is applied, and after platforms have moved.
void begin_dynamics(orr_world *world);
// Finds contacts, solves them with joints and wheels, moves bodies and their colliders, and reports hits.
void step_bodies(orr_world *world);
// Counts a tick off each lifetime from `row` on, and stops at a body whose time is over, for the caller to
// despawn before it goes on. Returns 0 at the end.
orr_id next_expired_body(orr_world *world, uint32_t *row);

// These are safe from any thread while contacts are found.

// A platform has already moved when bodies do, and the solver takes it from where it was. Returns `c` for
// anything else.
const collider *collider_at_start(const orr_world *world, const collider *c);
// As the tick began. For what is not a body, its position.
vec3 center_of_mass(const orr_world *world, const collider *c);

// The rest are not for parallel phases.

// When it is spawned, or retuned to another lifetime.
void start_lifetime(const orr_world *world, body *b);

// Wakes its whole island, and keeps it awake for another half second.
void wake_body(orr_world *world, body *b);
void wake_bodies_in(orr_world *world, aabb box);
// At a point in the world. It wakes the body.
void apply_body_impulse(orr_world *world, body *b, vec3 impulse, vec3 point);

#define MAX_FORCES_A_PLAYER 8

// Acts through all of this tick's sub-steps, so that friction can hold against it with no creep. It wakes
// nothing and is lost on a body that stays asleep. Between begin_dynamics and step_bodies only.
// `rider` is the mass whose weight it is, if any, and adds to the body's inertia.
void apply_body_force(orr_world *world, const body *b, vec3 force, vec3 point, double rider);

// The player's controller defines this: its velocity before a body stopped it in this tick, if that one did.
vec3 velocity_into(const orr_world *world, uint32_t player_row, orr_id body_id);
