// How walking players and bodies act on each other. A player's own move treats crates and cars as walls and
// the solver lets its capsule stop a crate; the two phases here do the rest, before bodies move.
#pragma once

#include "sim/world/world.h"

// Each player pushes what it walked into, with at most push_force in all, and weighs on what it stands on.
void press_on_bodies(orr_world *world);

// Each awake car deals with the players in this tick's path: it knocks them down, shoves them clear, or,
// where they can't be shoved, pins them, so that the solver stops it.
void run_cars_into_players(orr_world *world);
