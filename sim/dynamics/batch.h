// A batch is whole islands laid out for the solver's kernel, which takes them through a tick.
#pragma once

#include "sim/dynamics/energy.h"
#include "sim/dynamics/narrow/narrow_phase.h"
#include "sim/state/constraints.h"

#define MAX_LANES 8
#define MANY_PASSES 4
#define CONTACT_HERTZ 60
// Slower than this, nothing bounces.
#define BOUNCE_SPEED 1.0f
// The most that the direct solver makes of each.
#define ROWS_A_CONTACT (PATCH_POINTS + 3)
#define ROWS_A_JOINT 10

// A patch as the solver takes it. Arms are from a's centre of mass.
typedef struct manifold {
    const collider *other;
    uint32_t other_row; // among bodies, or NO_ROW
    uint32_t part;
    quad normal;               // w: friction
    quad offset;               // a's centre of mass from b's; w: restitution
    quad points[PATCH_POINTS]; // an arm; w: its gap, or NO_POINT
    quad advance;              // of a, to where the arms are measured; w: how much of each gap that closes
    // To start from, and then as solved: see `contact`.
    quad impulse; // w: on_b
    quad moment;  // w: the top speed at which an overlap is undone
    quad pushes;  // from the solver: each point's impulse over the whole tick
    quad speeds;  // from the solver: how fast each point was closing when it met
} manifold;

#define NO_ROW UINT32_MAX
#define NO_POINT 1e6f
#define NO_LIMIT 1e6f

// A joint as the tick begins, in world axes.
typedef struct joint_pose {
    quad arm_a, arm_b;
    quad error; // a's anchor from b's
    quad frame_a, frame_b;
    quad limits; // twist_middle, twist_reach, swing_reach, friction_torque
    // To start from, and then as solved: see `joint`. The first's w is drive_impulse.
    quad impulse, friction_impulse, limit_impulses, twist;
    quad line;   // whether it is a slider, and a distance; the least and the most of its travel or length
    quad spring; // length at rest, stiffness, damping, whether it only pulls
    quad motor;  // speed, strength; z: break_force; w: whether `line`, `spring` or these ask for anything
    quad broken; // from the solver, x: the impulse that broke it, or 0
} joint_pose;

static inline bool is_running(const joint_pose *pose)
{
    return pose->motor.x != 0 && pose->motor.y > 0;
}

// In the order in which they are solved. What stands still comes last, so that it has the last word.
typedef enum group_id {
    GROUP_JOINTS,
    GROUP_WHEELS,
    GROUP_PAIRS,  // contacts with something that moves
    GROUP_STATIC, // contacts with something that doesn't
    GROUP_COUNT,
} group_id;

#define MAX_CONSTRAINT_BODIES 5

typedef struct constraint {
    void *record; // a joint_pose, a car's rig or a manifold
    uint32_t colour;
    uint32_t slots[MAX_CONSTRAINT_BODIES]; // a and b, or a chassis and four grounds; 0 is none
} constraint;

// Sorted by colour. No two of one colour share a body, so they can be solved side by side.
typedef struct group {
    constraint *items;
    uint32_t count;
} group;

typedef struct batch {
    const sub_steps *steps;
    solver_body *bodies;    // slot 0 never moves; then come the islands' bodies, and then what no force moves
    uint32_t body_count;    // of slots: a multiple of MAX_LANES
    uint32_t dynamic_count; // of the islands' bodies
    group groups[GROUP_COUNT];
    uint32_t passes;      // of solving, in each sub-step
    bool bounces;         // every island of it may, or none
    energy_meter *meters; // by slot, or NULL
    struct direct_system *direct;
    double thinnest, extent; // with `direct`: of its bodies, and of them all end to end
    void *bundles;           // the kernel's memory, aligned to 64 bytes
} batch;

static inline bool is_body_slot(const batch *b, uint32_t slot)
{
    return slot > 0 && slot <= b->dynamic_count;
}

// How many of these, from the first, fit in one bundle.
static inline uint32_t bundle_length(const constraint *items, uint32_t count, uint32_t lanes)
{
    uint32_t taken = 1;
    while (taken < lanes && taken < count && items[taken].colour == items[0].colour)
        taken++;
    return taken;
}

// The same source at each width. All give the same bits.
typedef struct kernel {
    uint32_t lanes;
    uint32_t bundle_sizes[GROUP_COUNT];
    void (*solve)(const batch *b);
    const struct kernel *narrower;
} kernel;

extern const kernel kernel_1, kernel_4;
// For a batch of one island, whose `direct` is set.
extern const kernel kernel_direct;
#if defined(__x86_64__) || defined(__i386__)
#define HAS_KERNEL_8
extern const kernel kernel_8;
#endif

// That this processor runs.
const kernel *widest_kernel(void);
