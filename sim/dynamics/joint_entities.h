#pragma once

#include "sim/world/world.h"

orr_status check_joint_ends(const orr_world *world, orr_id entity, orr_id other, orr_error *error);
// The joint's own pose, in the world, becomes its anchor and its zero angles.
void move_joint(orr_world *world, const joint *j, vec3 position, quat rotation);
// One that becomes or ceases to be a slider or a distance, or gets new anchors, is made anew as things stand.
void retune_joint_entity(orr_world *world, joint *j, const orr_joint_def *before);
orr_status check_joint_def(const orr_entity_def *def, orr_error *error);

// A joint is where its second end holds it.
void view_joint(const orr_world *world, const void *row, orr_entity *entity);

// Of a row that comes from outside, once every table's ranges hold.
orr_status check_joint(const orr_world *world, const void *row, orr_error *error);
