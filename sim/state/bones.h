// A ragdoll's skeleton, sized from a player's capsule. Standing, every bone lies within that capsule.
#pragma once

#include "sim/math/rotation.h"

// What ties a bone to its parent. Each frame is in its own bone's axes, and the two meet while standing.
typedef struct bone_joint {
    uint32_t parent;
    vec3 parent_anchor, anchor;
    quat parent_frame, frame;
    orr_joint_def limits;
} bone_joint;

double bone_mass(const orr_player_def *def, uint32_t bone);

// For every bone but the pelvis.
bone_joint joint_of_bone(const orr_player_def *def, uint32_t bone);

// Whether two bones of one ragdoll collide. Neighbours don't, nor do those that overlap while standing.
bool bones_meet(uint32_t bone_a, uint32_t bone_b);
