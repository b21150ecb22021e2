#include "sim/state/bones.h"

enum {
    PELVIS,
    CHEST,
    HEAD,
    LEFT_UPPER_ARM,
    LEFT_FOREARM,
    RIGHT_UPPER_ARM,
    RIGHT_FOREARM,
    LEFT_THIGH,
    LEFT_SHIN,
    RIGHT_THIGH,
    RIGHT_SHIN,
};

typedef struct bone_plan {
    const char *name;
    double mass_share;
    // In widths: to the right of the capsule's axis, and thickness. Heights are shares of the stature.
    double side, radius;
    double bottom, top;
    bool across; // it lies from side to side, so that a body on the ground does not roll
    uint32_t parent;
    double joint_height;
    orr_joint_def limits; // friction_torque is N·m for each kg of the bone and metre of stature
} bone_plan;

// A hinge turns about the body's right: elbows bend forward, and knees back.
static const bone_plan plans[ORR_BONE_COUNT] = {
    {"pelvis", 0.2, 0, 0.34, 0.42, 0.58, true},
    {"chest", 0.24, 0, 0.38, 0.58, 0.76, true, PELVIS, 0.58, {ORR_JOINT_BALL, -25, 25, 35, 0.2}},
    {"head", 0.08, 0, 0.34, 0.77, 0.98, false, CHEST, 0.77, {ORR_JOINT_BALL, -50, 50, 40, 0.2}},
    {"left_upper_arm",
     0.045,
     -0.74,
     0.16,
     0.56,
     0.76,
     false,
     CHEST,
     0.73,
     {ORR_JOINT_BALL, -45, 45, 100, 0.2}},
    {"left_forearm",
     0.035,
     -0.74,
     0.15,
     0.38,
     0.6,
     false,
     LEFT_UPPER_ARM,
     0.58,
     {ORR_JOINT_HINGE, 0, 130, 0, 0.2}},
    {"right_upper_arm",
     0.045,
     0.74,
     0.16,
     0.56,
     0.76,
     false,
     CHEST,
     0.73,
     {ORR_JOINT_BALL, -45, 45, 100, 0.2}},
    {"right_forearm",
     0.035,
     0.74,
     0.15,
     0.38,
     0.6,
     false,
     RIGHT_UPPER_ARM,
     0.58,
     {ORR_JOINT_HINGE, 0, 130, 0, 0.2}},
    {"left_thigh", 0.1, -0.27, 0.23, 0.22, 0.48, false, PELVIS, 0.45, {ORR_JOINT_BALL, -25, 25, 70, 0.2}},
    {"left_shin", 0.06, -0.27, 0.19, 0.03, 0.28, false, LEFT_THIGH, 0.25, {ORR_JOINT_HINGE, -130, 0, 0, 0.2}},
    {"right_thigh", 0.1, 0.27, 0.23, 0.22, 0.48, false, PELVIS, 0.45, {ORR_JOINT_BALL, -25, 25, 70, 0.2}},
    {"right_shin",
     0.06,
     0.27,
     0.19,
     0.03,
     0.28,
     false,
     RIGHT_THIGH,
     0.25,
     {ORR_JOINT_HINGE, -130, 0, 0, 0.2}},
};

// Turns a bone's or a joint's own Y to the body's right.
static const quat sideways = {0, 0, -0.70710678118654752, 0.70710678118654752};

// Half the body's width. A stout capsule holds a body no wider than suits its height.
static double width_of(const orr_player_def *def)
{
    return minimum(def->radius, 0.25 * def->height);
}

static vec3 body_point(const orr_player_def *def, double side, double height)
{
    return (vec3){side * width_of(def), (height - 0.5) * def->height, 0};
}

static orr_bone standing_bone(const orr_player_def *def, uint32_t bone)
{
    const bone_plan *plan = &plans[bone];
    double radius = plan->radius * width_of(def);
    double height = plan->across ? 3.2 * radius : (plan->top - plan->bottom) * def->height;
    vec3 center = body_point(def, plan->side, (plan->bottom + plan->top) / 2);
    return (orr_bone){plan->name, radius, height, center, plan->across ? sideways : UNROTATED};
}

void orr_standing_bones(const orr_player_def *def, orr_bone bones[ORR_BONE_COUNT])
{
    for (uint32_t bone = 0; bone < ORR_BONE_COUNT; bone++)
        bones[bone] = standing_bone(def, bone);
}

double bone_mass(const orr_player_def *def, uint32_t bone)
{
    return def->mass * plans[bone].mass_share;
}

bone_joint joint_of_bone(const orr_player_def *def, uint32_t bone)
{
    const bone_plan *plan = &plans[bone];
    orr_bone child = standing_bone(def, bone);
    orr_bone parent = standing_bone(def, plan->parent);
    vec3 pivot = body_point(def, plan->side, plan->joint_height);
    quat frame = plan->limits.type == ORR_JOINT_HINGE ? sideways : UNROTATED;
    bone_joint joint = {
        .parent = plan->parent,
        .parent_anchor = rotate(inverse(parent.rotation), sub(pivot, parent.position)),
        .anchor = rotate(inverse(child.rotation), sub(pivot, child.position)),
        .parent_frame = compose(inverse(parent.rotation), frame),
        .frame = compose(inverse(child.rotation), frame),
        .limits = plan->limits,
    };
    joint.limits.friction_torque *= bone_mass(def, bone) * def->height;
    return joint;
}

bool bones_meet(uint32_t bone_a, uint32_t bone_b)
{
    // Each pair once. Joint limits keep the other pairs apart.
    static const uint16_t meets[ORR_BONE_COUNT] = {
        [LEFT_FOREARM] = 1 << CHEST | 1 << HEAD,
        [RIGHT_FOREARM] = 1 << CHEST | 1 << HEAD,
        [LEFT_THIGH] = 1 << RIGHT_THIGH,
        [LEFT_SHIN] = 1 << RIGHT_SHIN,
    };
    return (meets[bone_a] >> bone_b | meets[bone_b] >> bone_a) & 1;
}
