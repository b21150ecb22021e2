// Takes one island through a tick with the direct solver, on the same bundles as the passes use.
//
// Rows are rigid. Each sub-step solves velocities, which only ever takes energy away, and then moves bodies
// out of overlaps and errors with no change of velocity.
#pragma once

#include "sim/dynamics/wide/direct_rows.h"

// A row's stiffness, as a multiple of the island's mass. Positions need less, and a wedge would magnify more.
#define VELOCITY_STIFFNESS 1e5
#define POSITION_STIFFNESS 1e2
// Slop, as a share of the thinnest body or in radians, and the tolerance of a speed for each metre of it.
#define SLOP_SHARE 1e-4
#define TOLERANCE_RATE 1.0
// The most that a sub-step's correction may turn a body, in radians, or move one that has no joint, in m/s.
#define MOST_CORRECTION_TURN 0.25
#define MOST_CORRECTION_SPEED 4.0
// No rigid answer exists when a platform presses a body against something else. An impulse this many times
// what would stop the whole island shows that, and the passes take over, whose rows give way.
#define CRUSH 30
// A turn in a sub-step, in radians, past which the last one is no guide to the next.
#define STEADY_TURN 0.3
// As a share of the swinging bodies' energy: more work than keeping them on their circles can take.
#define MOST_CHORD_WORK 0.2
// An acceleration, in m/s², that is taken for a blow.
#define BLOW 200
// In one solve, this many joints break in turn, each of which may spare the others. Then all the rest do.
#define BREAKS_IN_TURN 4

typedef struct direct_tick {
    bundles all;
    row_writer writer;
    const batch *batch;
    direct_system *system;
    const energy_budget *island;
    bool is_aimed; // along chords
} direct_tick;

static void set_goal(direct_tick *t, direct_goal goal)
{
    row_writer *w = &t->writer;
    w->goal = goal;
    t->is_aimed = false;
    w->stiffness = (goal == GOAL_POSITION ? POSITION_STIFFNESS : VELOCITY_STIFFNESS) * t->island->mass;
    w->angular_stiffness = w->stiffness * square(t->batch->extent);
    t->system->tolerance = w->slop * (goal == GOAL_POSITION ? 0.5 : TOLERANCE_RATE);
    write_rows(w, &t->all);
    for (uint32_t slot = 1; is_solved_for(t->system, slot); slot++)
        t->system->bodies[slot].spin_drag = (mat3){ZERO};
}

static bool is_angular(const direct_row *r)
{
    return r->jacobian[0][0] == 0 && r->jacobian[0][1] == 0 && r->jacobian[0][2] == 0;
}

// ---- Geometric stiffness ----
// A joint that pulls on an arm turns its body back as a spring would, and on a light link of a laden chain
// that spring is too stiff for a sub-step. So the part that the body's own inertia can't keep stable becomes
// a drag on its spin (Andrews, Teichmann and Kry, "Geometric stiffness for real-time
// constrained multibody dynamics", 2017).

static vec3 vector_in(wide3 v)
{
    return (vec3){v.x[0], v.y[0], v.z[0]};
}

static void add_spin_drag(direct_body *b, vec3 arm, double pull)
{
    const mat3 *inverse = &b->inverse_inertia;
    vec3 along = unit_or(arm, ZERO);
    double across = inverse->x.x + inverse->y.y + inverse->z.z - dot(along, to_world(inverse, along));
    double drag = pull * length(arm) - 1 / across;
    if (drag <= 0)
        return;
    b->spin_drag.x = add_scaled(b->spin_drag.x, flatten(X_AXIS, along), drag);
    b->spin_drag.y = add_scaled(b->spin_drag.y, flatten(Y_AXIS, along), drag);
    b->spin_drag.z = add_scaled(b->spin_drag.z, flatten(Z_AXIS, along), drag);
}

// How far a joint's anchors are asked to move, in a solve for positions.
static double anchor_correction(const direct_constraint *c)
{
    double squared = 0;
    for (const direct_row *r = c->rows; r < c->rows + c->limit_count && !is_angular(r); r++)
        squared += square(r->least > 0 ? r->least : minimum(r->most, 0));
    return sqrt(squared);
}

static void add_geometric_stiffness(const direct_tick *t)
{
    const direct_constraint *c = t->system->constraints;
    for (const joint_bundle *j = t->all.joints; j < t->all.joints_end; j++, c++) {
        // A body that is pinned, or tied to just one other, can't turn on the arm without moving its mass.
        if (t->island->joint_count == 1 || !is_solved_for(t->system, c->slots[0]) ||
            !is_solved_for(t->system, c->slots[1]))
            continue;
        double pull =
            t->writer.goal == GOAL_POSITION
                ? t->writer.stiffness * anchor_correction(c)
                : (j->any_lines ? joint_load(j)[0] : length(vector_in(j->impulse))) * t->batch->steps->h;
        for (int end = 0; end < 2; end++)
            add_spin_drag(&t->system->bodies[c->slots[end]], vector_in(end ? j->arm_b : j->arm_a), pull);
    }
}

// ---- Velocities ----

// The mean velocity in a sub-step, toward its axis, of the end of a turning arm.
static vec3 inward_drift(const direct_tick *t, uint32_t slot, wide3 arm)
{
    const batch *b = t->batch;
    vec3 spin = vector_of(is_body_slot(b, slot) ? b->meters[slot].spin : b->bodies[slot].spin);
    const mat3 *drag = &t->system->bodies[is_body_slot(b, slot) ? slot : 0].spin_drag;
    if (length_squared(spin) * square(b->steps->h) > square(STEADY_TURN) ||
        (is_body_slot(b, slot) && drag->x.x + drag->y.y > 0))
        return ZERO;
    return scale(cross(spin, cross(spin, vector_in(arm))), b->steps->h / 2);
}

static vec3 anchor_velocity(const batch *b, uint32_t slot, wide3 arm)
{
    const solver_body *fixed = &b->bodies[slot];
    bool noted = is_body_slot(b, slot);
    return add(vector_of(noted ? b->meters[slot].velocity : fixed->velocity),
               cross(vector_of(noted ? b->meters[slot].spin : fixed->spin), vector_in(arm)));
}

// A rod or a rope is itself an arm that turns.
static void aim_span(const direct_tick *t, const joint_bundle *j, const direct_constraint *c, vec3 drift)
{
    const line_row *along = &j->lines.rows[LENGTHWISE];
    if (along->below_high[0] >= NO_LIMIT)
        return;
    vec3 direction = vector_in(along->direction);
    vec3 velocity = sub(anchor_velocity(t->batch, c->slots[0], j->arm_a),
                        anchor_velocity(t->batch, c->slots[1], j->arm_b));
    double across = length_squared(flatten(velocity, direction)), h = t->batch->steps->h;
    double span = j->lines.length[0], outward = dot(direction, drift);
    if (across * square(h) < square(STEADY_TURN * span))
        outward += across * h / (2 * span);
    c->rows->least -= (float)outward;
    c->rows->most -= (float)outward;
}

// What swings on a joint would leave along the tangent, and lose speed each time that it was put back.
static void aim_along_chords(direct_tick *t)
{
    t->is_aimed = true;
    const direct_constraint *c = t->system->constraints;
    for (const joint_bundle *j = t->all.joints; j < t->all.joints_end; j++, c++) {
        vec3 drift = sub(inward_drift(t, c->slots[0], j->arm_a), inward_drift(t, c->slots[1], j->arm_b));
        if (j->any_lines && any(j->lines.spans)) {
            aim_span(t, j, c, drift);
            continue;
        }
        for (direct_row *r = c->rows; r < c->rows + c->limit_count; r++) {
            const float *along = r->jacobian[0];
            if (r->least == r->most)
                r->least = r->most -= (float)dot((vec3){along[0], along[1], along[2]}, drift);
        }
    }
}

// Chords ask joints to move. A limb that is caught can't, or can only by flinging the rest, and rigid rows
// would give whatever impulse that took. With no chords, rows only ever take energy away.
static bool are_chords_forced(const direct_tick *t)
{
    const direct_system *s = t->system;
    double work = 0, energy = 0;
    for (const direct_row *r = s->rows; r < s->rows + s->row_count; r++)
        if (r->side != 0 && !r->is_spring)
            work += r->impulse * (r->side > 0 ? r->least : r->most);
    for (uint32_t slot = 1; is_solved_for(s, slot); slot++)
        if (t->batch->meters[slot].jointed)
            energy +=
                noted_energy(&t->batch->meters[slot]) + t->batch->meters[slot].mass * square(s->tolerance);
    return work > MOST_CHORD_WORK * energy;
}

static void load_direct_velocities(const direct_tick *t)
{
    for (uint32_t slot = 0; slot < t->batch->body_count; slot++) {
        const solver_body *b = &t->batch->bodies[slot];
        t->system->velocities[slot] = vec6_of(vector_of(b->velocity), vector_of(b->spin));
    }
}

static void store_direct_velocities(const direct_tick *t, bool changed)
{
    for (uint32_t slot = 1; is_solved_for(t->system, slot); slot++) {
        const vec6 *v = &t->system->velocities[slot],
                   *change = changed ? change_of(t->system, slot) : &(vec6){0};
        t->batch->bodies[slot].velocity = quad_of(add(linear_part(v), linear_part(change)), 0);
        t->batch->bodies[slot].spin = quad_of(add(angular_part(v), angular_part(change)), 0);
    }
}

static bool is_crushed(const direct_tick *t, double worst_speed)
{
    const direct_system *s = t->system;
    double most = CRUSH * t->island->mass * (worst_speed + s->tolerance);
    for (const direct_row *r = s->rows; t->island->carried && r < s->rows + s->row_count; r++) {
        if (!is_angular(r) && magnitude(r->impulse) - magnitude(r->applied) > most)
            return true;
    }
    return false;
}

// Passes would take many sub-steps to undo a warm start with the impulses of a blow.
static void forget_impulses(const direct_system *s)
{
    for (const direct_row *r = s->rows; r < s->rows + s->row_count; r++)
        if (!r->is_suspension)
            *(wide *)r->source = WIDE_ZERO;
}

static void undo_warm_start(const direct_tick *t)
{
    direct_system *s = t->system;
    for (direct_row *r = s->rows; r < s->rows + s->row_count; r++)
        r->applied = r->is_suspension ? 0 : -r->applied;
    apply_direct_impulses(s);
    store_direct_velocities(t, false);
    forget_impulses(s);
}

// Since velocities were noted.
static bool was_struck(const batch *b)
{
    for (uint32_t slot = 1; is_body_slot(b, slot); slot++)
        if (length_squared(sub(vector_of(b->bodies[slot].velocity), vector_of(b->meters[slot].velocity))) >
            square(BLOW * b->steps->h))
            return true;
    return false;
}

// A solve takes back what rows have given along the arms as they now are. After a blow, when great impulses
// have all but cancelled along the old ones, that can make energy.
static bool rebounds(const direct_tick *t)
{
    const direct_system *s = t->system;
    double gain = 0;
    for (uint32_t slot = 1; is_solved_for(s, slot); slot++) {
        const direct_body *b = &s->bodies[slot];
        vec3 linear = linear_part(change_of(s, slot)), angular = angular_part(change_of(s, slot));
        vec3 velocity = sub(linear_part(&s->velocities[slot]), t->island->frame);
        gain +=
            b->mass * dot(linear, add_scaled(velocity, linear, 0.5)) +
            dot(to_world(&b->inertia, angular), add_scaled(angular_part(&s->velocities[slot]), angular, 0.5));
    }
    return !t->island->carried && gain > SLIGHT_REBOUND * t->island->mass && was_struck(t->batch);
}

static void write_advancing_rows(direct_tick *t)
{
    t->writer.advances = true;
    set_goal(t, GOAL_VELOCITY);
    t->writer.advances = false;
}

static void drop_chords(direct_tick *t)
{
    write_advancing_rows(t);
    for (wheel_bundle *w = t->all.wheels; w < t->all.wheels_end; w++)
        write_springs(&t->writer, w);
    add_geometric_stiffness(t);
}

static bool solve_rows(direct_tick *t, bool unless_solved)
{
    direct_system *s = t->system;
    load_direct_velocities(t);
    double worst_speed = measure_direct_rows(s);
    if (unless_solved && worst_speed <= s->tolerance)
        return true;
    bool solved = solve_direct(s);
    if (solved && t->is_aimed && are_chords_forced(t)) {
        drop_chords(t);
        worst_speed = measure_direct_rows(s);
        solved = solve_direct(s);
    }
    if (!solved || is_crushed(t, worst_speed) ||
        (unless_solved && t->writer.goal == GOAL_VELOCITY && rebounds(t)))
        return false;
    store_direct_velocities(t, true);
    for (const direct_row *r = s->rows; r < s->rows + s->row_count; r++)
        *(wide *)r->source = spread((float)(r->is_suspension ? maximum(r->impulse, 0) : r->impulse));
    return true;
}

// Its rows stay, so that the next solve takes back what they gave.
static void break_directly(const direct_tick *t, joint_bundle *j)
{
    direct_constraint *c = &t->system->constraints[j - t->all.joints];
    break_strained_joints(j);
    measure_joints(j);
    for (direct_row *r = c->rows; r < c->rows + c->limit_count; r++) {
        r->least = -UNBOUNDED;
        r->most = UNBOUNDED;
    }
    for (uint32_t i = 0; i < c->friction_count; i++)
        c->frictions[i].constant = 0;
}

// The most strained, or with `all` every one that is past its strength. Returns whether there was any.
static bool break_some(const direct_tick *t, bool all)
{
    joint_bundle *worst = NULL;
    float most = 1;
    for (joint_bundle *j = t->all.joints; j < t->all.joints_end; j++) {
        float strain = joint_strain(j)[0];
        worst = strain > most ? j : worst;
        most = strain > most ? strain : most;
    }
    for (joint_bundle *j = t->all.joints; worst && j < t->all.joints_end; j++)
        if (j == worst || (all && joint_strain(j)[0] > 1))
            break_directly(t, j);
    return worst != NULL;
}

// False if it changed nothing, and the passes must do the work. A joint that breaks takes nothing from the
// blow, or the weakest would stop a cannonball.
static bool solve_velocities(direct_tick *t, bool unless_solved)
{
    direct_system *s = t->system;
    if (!solve_rows(t, unless_solved))
        return false;
    t->is_aimed = false; // rows that were written afresh would leave out what a broken joint gave
    for (int round = 0; round <= BREAKS_IN_TURN && break_some(t, round == BREAKS_IN_TURN); round++) {
        for (direct_row *r = s->rows; r < s->rows + s->row_count; r++)
            r->applied = (float)r->impulse;
        if (!solve_rows(t, false))
            break;
    }
    return true;
}

// ---- Positions ----

// A joint's arms turn with its bodies, so their inertia must too. A contact's do neither.
static void turn_inertia(const direct_tick *t, uint32_t slot)
{
    direct_body *b = &t->system->bodies[slot];
    quad q = t->batch->bodies[slot].rotation;
    quat now = unit_quat((quat){q.x, q.y, q.z, q.w});
    mat3 axes = axes_of(compose(now, inverse(b->turned)));
    b->turned = now;
    b->inertia = t->batch->meters[slot].inertia = tensor_to_world(&axes, &b->inertia);
    b->inverse_inertia = tensor_to_world(&axes, &b->inverse_inertia);
}

static void measure_poses(const direct_tick *t)
{
    for (uint32_t slot = 1; is_solved_for(t->system, slot); slot++)
        if (t->batch->meters[slot].jointed)
            turn_inertia(t, slot);
    for (joint_bundle *j = t->all.joints; j < t->all.joints_end; j++)
        measure_joints(j);
    for (contact_bundle *c = t->all.pairs; c < t->all.statics_end; c++)
        measure_gaps(c, false, c < t->all.statics);
}

static double correction_share(const direct_tick *t)
{
    double share = 1;
    for (uint32_t slot = 1; is_solved_for(t->system, slot); slot++) {
        const vec6 *move = change_of(t->system, slot);
        double speed = t->batch->meters[slot].jointed ? 2 * JOINT_TOP_SPEED : MOST_CORRECTION_SPEED;
        double excess = maximum(length(linear_part(move)) / (speed * t->batch->steps->h),
                                length(angular_part(move)) / MOST_CORRECTION_TURN);
        share = excess * share > 1 ? 1 / excess : share;
    }
    return share;
}

static void displace(const direct_tick *t, uint32_t slot, vec3 shift, vec3 turn)
{
    solver_body *b = &t->batch->bodies[slot];
    quat was = {b->rotation.x, b->rotation.y, b->rotation.z, b->rotation.w};
    b->shift = quad_of(add(vector_of(b->shift), shift), 0);
    b->turn = quad_of(add(vector_of(b->turn), turn), 0);
    b->rotation = quad_of_quat(unit_quat(compose((quat){turn.x / 2, turn.y / 2, turn.z / 2, 1}, was)));
}

static void correct_positions(direct_tick *t)
{
    direct_system *s = t->system;
    set_goal(t, GOAL_POSITION);
    if (!t->writer.astray)
        return;
    add_geometric_stiffness(t);
    memset(s->velocities, 0, t->batch->body_count * sizeof *s->velocities);
    measure_direct_rows(s);
    if (!solve_direct(s))
        return;
    double share = correction_share(t);
    for (uint32_t slot = 1; is_solved_for(s, slot); slot++)
        displace(t, slot, scale(linear_part(change_of(s, slot)), share),
                 scale(angular_part(change_of(s, slot)), share));
    measure_poses(t);
}

// ---- The tick ----

// The wheels come between the warm start and the solve, as they do among the passes.
static void warm_start_directly(direct_tick *t, const sub_steps *steps)
{
    write_advancing_rows(t);
    load_direct_velocities(t);
    apply_direct_impulses(t->system);
    store_direct_velocities(t, false);
    for (wheel_bundle *w = t->all.wheels; w < t->all.wheels_end; w++)
        warm_start_wheels(w, steps);
    for (wheel_bundle *w = t->all.wheels; w < t->all.wheels_end; w++) {
        solve_wheels(w, steps);
        write_springs(&t->writer, w);
    }
}

static void add_springs_to_totals(const bundles *all, float sign)
{
    for (wheel_bundle *bundle = all->wheels; bundle < all->wheels_end; bundle++)
        for (wide_wheel *w = bundle->wheels; w < bundle->wheels + WHEEL_COUNT; w++)
            w->rows[SPRING].total += sign * w->rows[SPRING].impulse;
}

// Returns whether the next sub-step may be direct too.
static bool sub_step_directly(direct_tick *t, const sub_steps *steps, bool ends_tick)
{
    const bundles *all = &t->all;
    accelerate_all(t->batch, steps);
    note_velocities(t->batch);
    warm_start_directly(t, steps);
    add_geometric_stiffness(t);
    aim_along_chords(t);
    add_springs_to_totals(all, -1);
    bool solved = solve_velocities(t, false);
    add_springs_to_totals(all, 1);
    if (!solved) {
        undo_warm_start(t);
        finish_sub_step(all, t->batch, steps, ends_tick);
        return false;
    }
    advance_all(t->batch, steps);
    measure_poses(t);
    correct_positions(t);
    if (ends_tick) {
        for (contact_bundle *c = all->pairs; c < all->statics_end; c++)
            measure_gaps(c, true, c < all->statics);
        set_goal(t, GOAL_VELOCITY);
        solve_velocities(t, true); // if it can't, the next tick will
    }
    for (contact_bundle *c = all->pairs; c < all->statics_end; c++)
        add_up_impulses(c);
    return true;
}

static void run_direct_kernel(const batch *b)
{
    const sub_steps steps = *b->steps;
    direct_tick t = {.batch = b, .system = b->direct, .island = b->meters[1].budget};
    t.writer = (row_writer){b->direct, b, .slop = (float)(SLOP_SHARE * minimum(b->thinnest, 1)),
                            .angular_slop = (float)SLOP_SHARE};
    assign_lanes(&t.all, b);
    prepare_all(&t.all, &steps);
    bool direct = true;
    for (uint32_t step = 1; step <= steps.count; step++) {
        if (direct)
            direct = sub_step_directly(&t, &steps, step == steps.count);
        else
            sub_step(&t.all, b, &steps, step == steps.count);
    }
    if (direct && was_struck(b))
        forget_impulses(t.system);
    finish_all(&t.all);
    if (!b->bounces)
        return;
    begin_bounce(&t.all, b, &steps);
    set_goal(&t, GOAL_BOUNCE);
    if (!direct || !solve_velocities(&t, true))
        bounce_all(&t.all, &steps);
    limit_bounce(b);
}
