// A walking player changes size from its feet. It shrinks at once, and grows when there is room: until then
// it has the new tuning at the old size, and TABLE_RESIZES holds the definition that it waits for.
#pragma once

#include "sim/world/world.h"

// Makes the definition that the player has while it waits, so that resize_player cannot fail.
orr_status prepare_resize(orr_world *world, const player *p, const orr_entity_def *wanted, orr_error *error);
// For a player whose row has just been given a definition in place of `before`.
void resize_player(orr_world *world, player *p, const definition *before);

// For a player whose `tuned` definition, a copy of its own, may ask for another size in this tick. A size is
// a shape, which colliders and clients need, so each has a stored definition; `tuned->index` is set to that.
// Its own waits in TABLE_RESIZES meanwhile.
orr_status want_size(orr_world *world, const player *p, definition *tuned, orr_error *error);

// Those who wait grow if they now can. It leaves the colliders up to date.
void grow_players(orr_world *world);
