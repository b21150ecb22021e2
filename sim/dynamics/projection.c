// Closes the joints that a tick has opened. The level may stop one limb after the solver has let all of them
// go on, and a limb may whirl too fast for sub-steps to follow.
#include "sim/dynamics/scratch.h"
#include "sim/state/record.h"

// A gap up to this is left to the solver.
#define WIDEST_GAP 0.03
// Each round goes through the joints the other way, so a chain needs two.
#define MAX_ROUNDS 8
// A limb that is then still this far from its parent is hooked on something.
#define HOOKED_GAP 0.08

static vec3 anchor_now(const orr_world *world, const collider *end, vec3 anchor)
{
    if (!is_body(end))
        return end ? point_to_world(end, anchor) : anchor;
    const body *b = &world->bodies[end->row];
    return add(b->position, rotate(b->rotation, anchor));
}

// What a's anchor must lose to be no further from b's than it began; zero unless it is further than `widest`.
static vec3 opening_of(const orr_world *world, const joint_tick *ends, const joint_pose *start, double widest)
{
    const body_tick *ticks = world->dynamics->ticks, *own = &ticks[ends->body_row];
    if (!own->fast && ticks[own->parent].effort == EFFORT_PLAIN)
        return ZERO;
    if (start->line.x > 0 || start->line.y > 0 || start->broken.x > 0)
        return ZERO; // its anchors may part
    const joint *j = &world->joints[ends->row];
    vec3 error = sub(anchor_now(world, ends->a, j->anchor_a), anchor_now(world, ends->b, j->anchor_b));
    double was = length(vector_of(start->error));
    if (length_squared(error) <= square(maximum(was + WIDEST_GAP / 4, widest)))
        return ZERO;
    return scale(error, 1 - was / length(error));
}

static float firmness_of(const body_tick *ticks, const collider *end)
{
    return is_body(end) ? ticks[end->row].held_back : FLT_MAX;
}

// The end that was held back further draws the other to it, and passes its claim on. Returns whether it did.
static bool project_joint(orr_world *world, const joint_tick *ends, const joint_pose *start)
{
    body_tick *ticks = world->dynamics->ticks;
    vec3 opening = opening_of(world, ends, start, WIDEST_GAP);
    if (is_zero(opening))
        return false;
    float a = firmness_of(ticks, ends->a), b = firmness_of(ticks, ends->b);
    uint32_t row = a > b ? ends->b->row : ends->a->row;
    bool arrived = drag_body(world, row, a > b ? opening : negate(opening));
    ticks[row].held_back = (float)((minimum(maximum(a, b), 1e6) + 1e-6) * (arrived ? 0.99 : 2));
    return true;
}

// It is put back from its parent's centre, so that it ends on that side of everything. Parents come first.
static void unhook_limb(orr_world *world, const joint_tick *ends, const joint_pose *start)
{
    vec3 opening = opening_of(world, ends, start, HOOKED_GAP);
    if (is_zero(opening))
        return;
    body *limb = &world->bodies[ends->a->row];
    vec3 wanted = sub(limb->position, opening);
    limb->position = world->bodies[ends->b->row].position;
    drag_body(world, ends->a->row, sub(wanted, limb->position));
}

void project_joints(orr_world *world, const batch_plan *plan, const joint_pose *poses)
{
    const joint_tick *joints = world->dynamics->batch_joints + plan->first_joint;
    bool moved = true;
    for (int round = 0; moved && round < MAX_ROUNDS; round++) {
        moved = false;
        for (uint32_t i = 0; i < plan->joint_count; i++) {
            uint32_t at = round % 2 ? plan->joint_count - 1 - i : i;
            moved |= project_joint(world, &joints[at], &poses[at]);
        }
    }
    for (uint32_t i = 0; moved && i < plan->joint_count; i++)
        if (!world->joints[joints[i].row].is_entity)
            unhook_limb(world, &joints[i], &poses[i]);
}
