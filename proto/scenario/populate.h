#pragma once

#include "proto/scenario/model.h"

// Puts a scenario's entities into a fresh world and writes their ids. If the world refuses one, `refused`
// is its index.
bool scenario_populate(const scenario *plan, orr_world *world, orr_id *ids, uint32_t *refused,
                       orr_error *error);

// Empty, and sharing the geometry of `plan`, which must outlive it. NULL on failure.
orr_world *scenario_create_world(const scenario *plan, orr_error *error);
