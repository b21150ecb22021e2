// A player as jointed bones. In the tick that it goes down it has none yet, and `pelvis` is 0: the whole
// ragdoll travels along its capsule's swept path, and the bones are made where that ends.
#pragma once

#include "sim/world/world.h"

// Before bodies move: sweeps the players who are going down.
void sweep_falling_players(orr_world *world);
// After bodies have moved: makes their bones, follows each pelvis, and stands up those who are ready.
// It may add and remove rows of bodies.
void finish_ragdolls(orr_world *world);

// Whether the pools and ids have room for one more.
bool has_room_for_ragdoll(const orr_world *world);
// For a walking player, once there is room. `cause` is a car, or 0.
void start_ragdoll(orr_world *world, player *p, vec3 velocity, orr_id cause);

// ORR_KNOCK_DOWN and ORR_GET_UP. A driver is put out of its car first.
orr_status knock_down(orr_world *world, player *p, vec3 impulse, bool hold, orr_error *error);
orr_status let_up(const orr_world *world, player *p, orr_error *error);

// Of every part alike.
void set_ragdoll_velocity(orr_world *world, player *p, vec3 velocity);

// Takes a player's bones out of the world. Unless it is then removed or stood up, it goes down afresh.
void remove_bones(orr_world *world, player *p);
// The same, and reports that it got up. The caller gives it its new mode.
void end_ragdoll(orr_world *world, player *p);
// Makes it walk from `position`, which is not checked for room.
void stand_ragdoll(orr_world *world, player *p, vec3 position, vec3 velocity);
