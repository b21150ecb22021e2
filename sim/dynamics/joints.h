// Making and removing joints, whether entities or a ragdoll's. Not for parallel phases.
#pragma once

#include "sim/world/world.h"

// One end of a joint, in its entity's own axes and from its shape's centre. The frame's Y is the axis of
// twist and of the cone. Angles are those of end a's frame in end b's, and are zero when the two agree.
typedef struct joint_end {
    orr_id entity;
    vec3 anchor;
    quat frame;
} joint_end;

// A ragdoll's joint takes the id of its outer bone, which is end a, and its player's definition. The caller
// has made sure that TABLE_JOINTS has room.
void add_joint(orr_world *world, orr_id id, uint32_t def, const orr_joint_def *limits, joint_end a,
               joint_end b);

// Removes the joints with an end in first..last, waking their other ends. Entities among them are reported.
void remove_joints_of(orr_world *world, orr_id first, orr_id last);

// Removes and reports those that step_bodies broke. Returns whether there were any.
bool remove_broken_joints(orr_world *world);

// After its definition has changed.
void retune_joint(orr_world *world, joint *j);
// Wakes what is jointed to an entity that is being moved.
void wake_joined(orr_world *world, orr_id id);
void wake_joint_ends(orr_world *world, const joint *j);
