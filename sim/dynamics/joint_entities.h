#pragma once

#include "sim/world/world.h"

orr_status check_joint_ends(const orr_world *world, orr_id entity, orr_id other, orr_error *error);
// The joint's own pose, in the world, becomes its anchor and its zero angles.
void move_joint(orr_world *world, const joint *j, vec3 position, quat rotation);

// A joint is where its second end holds it.
void view_joint(const orr_world *world, const void *row, orr_entity *entity);

// Of a row that comes from outside, once every table's ranges hold.
orr_status check_joint(const orr_world *world, const void *row, orr_error *error);
