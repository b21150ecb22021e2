// Searches the rows themselves, of this tick or a past one. It needs no broad phase, so commands and queries
// can use it between steps without rebuilding one, at a few nanoseconds a row.
#pragma once

#include "sim/world/world.h"

typedef void collider_visitor(void *context, const collider *c);

// Visits the statics, platforms, walking players and bodies that may be within `reach` of a segment. Each
// collider lasts for its visit alone.
void scan_solids(const orr_world *world, const table *tables, const capsule *reach, collider_visitor *visit,
                 void *context);
// The same for this tick, or for tables with this tick's statics, which it finds by their tree.
void scan_solids_by_tree(orr_world *world, const table *tables, const capsule *reach, collider_visitor *visit,
                         void *context);
// The most statics that scan_solids_by_tree looks at. It follows from the state alone.
uint32_t statics_to_scan(orr_world *world, const capsule *reach);
// As scan_solids, for this tick and for some kinds of collider, which may include planets.
void scan_present(const orr_world *world, uint32_t kinds, const capsule *reach, collider_visitor *visit,
                  void *context);
