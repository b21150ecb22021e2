#pragma once

#include "sim/rules/rules.h"

// The rules' rows come and go without a new stamp, as no collider is derived from them.
void *open_rows(orr_world *world, table_id id, uint32_t at, uint32_t count);
void close_rows(orr_world *world, table_id id, uint32_t begin, uint32_t end);

// Removes its fields and timers.
void forget_entity(rules *r, orr_id id);

// False if there is no such entity. 0 is the room.
bool scope_of_entity(const orr_world *world, orr_id id, uint32_t *scope);

// Of a state from outside, in a world that has rules.
orr_status check_rules_rows(const orr_world *world, orr_error *error);

// Visits an entity's rows of one of the rules' tables, as a client may know them: a field that is not for it
// has its initial value. `is_own` for the client's player and car.
void visit_known_rows(const orr_world *world, table_id id, orr_id entity, bool is_own, row_visitor *visit,
                      void *context);
