// Describes the rows of one-lane bundles to the direct solver.
#pragma once

#include "sim/dynamics/direct/system.h"
#include "sim/dynamics/wide/kernel.h"

static_assert(LANES == 1 && PATCH_POINTS <= MAX_LOADS, "a bundle is one constraint");

// The share of an error in position that a sub-step takes back.
#define CORRECTION_SHARE 0.8f
// A row's stiffness is at most this many times its effective mass, so that doubles keep the bodies' own.
#define STIFFEST 1e10

// What a solve is for.
typedef enum direct_goal {
    GOAL_VELOCITY, // gaps close no further than shut, and friction acts
    GOAL_BOUNCE,   // the same, once aim_bounces has made negative gaps of the speeds to part at
    GOAL_POSITION, // "speeds" are moves that undo overlaps and errors
} direct_goal;

typedef struct row_writer {
    direct_system *system;
    const batch *batch;
    direct_goal goal;
    double stiffness, angular_stiffness;
    float slop, angular_slop; // a gap or an error under this counts as none
    bool advances;            // bodies will move by the velocities that are solved for
    bool astray;              // some error is over its slop
    direct_constraint *constraint;
} row_writer;

static void begin_constraint(row_writer *w, const lane_records *a, const lane_records *b)
{
    direct_system *s = w->system;
    direct_constraint *c = w->constraint = &s->constraints[s->constraint_count++];
    c->slots[0] = (uint32_t)((const solver_body *)a->at[0] - w->batch->bodies);
    c->slots[1] = (uint32_t)((const solver_body *)b->at[0] - w->batch->bodies);
    c->rows = s->rows + s->row_count;
    c->limit_count = c->row_count = c->friction_count = 0;
}

// How a row pushes its two bodies. One with no direction only turns them.
typedef struct row_axes {
    wide3 direction, moment_a, moment_b;
    bool angular;
} row_axes;

WIDE direct_row *add_row(row_writer *w, row_axes axes, wide mass, wide *impulse)
{
    direct_row *r = &w->system->rows[w->system->row_count++];
    w->constraint->row_count++;
    wide3 d = axes.direction, a = axes.moment_a, b = axes.moment_b;
    *r = (direct_row){{{d.x[0], d.y[0], d.z[0], a.x[0], a.y[0], a.z[0]},
                       {-d.x[0], -d.y[0], -d.z[0], -b.x[0], -b.y[0], -b.z[0]}},
                      .applied = w->goal == GOAL_POSITION ? 0 : (*impulse)[0],
                      .mass = mass[0],
                      .source = impulse,
                      .stiffness =
                          minimum(axes.angular ? w->angular_stiffness : w->stiffness, STIFFEST * mass[0])};
    return r;
}

// The least speed for one end of a range, from how far the row is inside it.
static float least_speed(row_writer *w, float room, float slop, float top_speed)
{
    const sub_steps *steps = w->batch->steps;
    if (room >= NO_LIMIT)
        return -UNBOUNDED;
    if (w->goal != GOAL_POSITION)
        return room > slop ? -room * steps->per_h : 0;
    w->astray |= room < -slop && top_speed > 0;
    return room > 0 ? -room : (float)minimum(-room * CORRECTION_SHARE, top_speed * steps->h);
}

// A range with no width is a lock.
WIDE void add_limit(row_writer *w, row_axes axes, wide mass, wide *impulse, wide above_low, wide below_high,
                    float top_speed)
{
    direct_row *r = add_row(w, axes, mass, impulse);
    w->constraint->limit_count++;
    float slop = axes.angular ? w->angular_slop : w->slop;
    r->least = least_speed(w, above_low[0], slop, top_speed);
    r->most = -least_speed(w, below_high[0], slop, top_speed);
    if (above_low[0] + below_high[0] <= slop)
        r->least = r->most = above_low[0] < 0 ? r->least : r->most;
}

// The next `count` rows are its own.
static direct_friction *begin_friction(row_writer *w, uint32_t count, float constant)
{
    direct_constraint *c = w->constraint;
    c->frictions[c->friction_count] = (direct_friction){c->rows + c->row_count, count, constant};
    return &c->frictions[c->friction_count++];
}

// ---- Contacts ----

WIDE row_axes contact_axes(const contact_row *row, wide3 direction, bool paired)
{
    return (row_axes){direction, row->a.moment, paired ? row->b.moment : WIDE3_ZERO};
}

static void write_contact_friction(row_writer *w, contact_bundle *c, bool paired)
{
    direct_friction *slide = begin_friction(w, 2, 0);
    for (int i = 0; i < 2; i++)
        add_row(w, contact_axes(&c->slides[i], c->tangents[i], paired), c->slide_mass, &c->slides[i].impulse);
    direct_friction *twist = begin_friction(w, 1, 0);
    add_row(w, (row_axes){WIDE3_ZERO, c->normal, c->normal, true}, c->twist_mass, &c->twist.impulse);
    uint32_t limit = 0;
    for (const point_row *p = c->points; p < c->points + c->point_count; p++) {
        if (p->mass[0] > 0) {
            slide->per_load[limit] = c->friction[0];
            twist->per_load[limit++] = c->friction[0] * p->twist_arm[0];
        }
    }
}

static void write_contact(row_writer *w, contact_bundle *c, bool paired)
{
    begin_constraint(w, &c->lanes.a, &c->lanes.b);
    for (point_row *p = c->points; p < c->points + c->point_count; p++) {
        if (p->mass[0] == 0)
            continue;
        add_limit(w, contact_axes(&p->row, c->normal, paired), p->mass, &p->row.impulse, p->gap,
                  spread(NO_LIMIT), c->top_speed[0]);
        if (w->goal == GOAL_BOUNCE && p->gap[0] < 0)
            w->system->rows[w->system->row_count - 1].least = -p->gap[0] * w->batch->steps->per_h;
    }
    if (w->goal != GOAL_POSITION && c->friction[0] > 0)
        write_contact_friction(w, c, paired);
}

// ---- Joints ----

WIDE wide3 world_axis(int axis)
{
    return (wide3){spread(axis == 0), spread(axis == 1), spread(axis == 2)};
}

WIDE wide *component_of(wide3 *v, int axis)
{
    return axis == 0 ? &v->x : axis == 1 ? &v->y : &v->z;
}

WIDE wide diagonal_of(const wide_symmetric *m, int axis)
{
    return axis == 0 ? m->xx : axis == 1 ? m->yy : m->zz;
}

WIDE row_axes line_axes(const line_row *row)
{
    return (row_axes){row->direction, row->a.moment, row->b.moment,
                      dot3(row->direction, row->direction)[0] == 0};
}

WIDE bool shares_a_point(const joint_bundle *j)
{
    return !j->any_lines || !any(j->lines.slides | j->lines.spans);
}

static void write_lines(row_writer *w, joint_lines *l)
{
    for (line_row *row = l->rows; row < l->rows + DRIVE; row++)
        if (row->above_low[0] < NO_LIMIT || row->below_high[0] < NO_LIMIT || row->impulse[0] != 0)
            add_limit(w, line_axes(row), row->mass, &row->impulse, row->above_low, row->below_high,
                      JOINT_TOP_SPEED);
}

static void write_joint_spring(row_writer *w, joint_lines *l)
{
    line_row *row = &l->rows[DRIVE];
    direct_row *r = add_row(w, line_axes(row), row->mass, &row->impulse);
    w->constraint->limit_count++;
    r->is_spring = true;
    r->stiffness = minimum(l->spring_damper[0], STIFFEST * row->mass[0]);
    r->most = l->spring_push[0] / l->spring_damper[0];
    r->least = any(l->is_rope) ? -UNBOUNDED : r->most;
}

// A taut line pulls its ends back in line as a spring would, and between the light links of a laden chain
// that is too stiff for a sub-step. What their mass can't keep stable becomes a damper across the line.
static void write_sway_dampers(row_writer *w, joint_bundle *j)
{
    joint_lines *l = &j->lines;
    const line_row *along = &l->rows[LENGTHWISE];
    double pull = -along->impulse[0] * w->batch->steps->h;
    if (w->goal == GOAL_POSITION)
        pull = -along->below_high[0] * w->stiffness;
    double damper = pull / maximum(l->length[0], 1e-3) - along->mass[0] / 4;
    if (damper <= 0)
        return;
    wide3 side = cross3(along->direction, world_axis(wide_abs(along->direction.x)[0] < 0.6f ? 0 : 1));
    side = scale3(side, reciprocal(wide_sqrt(dot3(side, side))));
    l->sway_impulse = WIDE_ZERO;
    for (int i = 0; i < 2; i++, side = cross3(along->direction, side)) {
        direct_row *r = add_row(w, (row_axes){side, cross3(j->arm_a, side), cross3(j->arm_b, side)},
                                along->mass, &l->sway_impulse);
        w->constraint->limit_count++;
        r->is_spring = true;
        r->stiffness = minimum(damper, r->stiffness);
    }
}

// Friction against a belt that runs at the motor's speed.
static void write_motor(row_writer *w, joint_lines *l)
{
    line_row *row = &l->rows[DRIVE];
    begin_friction(w, 1, l->most_motor[0])->is_exact = true;
    add_row(w, line_axes(row), row->mass, &row->impulse)->least = l->motor_target[0];
}

static void write_shared_point(row_writer *w, joint_bundle *j)
{
    for (int i = 0; i < 3; i++) {
        wide3 axis = world_axis(i);
        wide error = *component_of(&j->error, i);
        add_limit(w, (row_axes){axis, cross3(j->arm_a, axis), cross3(j->arm_b, axis)},
                  diagonal_of(&j->point_mass, i), component_of(&j->impulse, i), error, -error,
                  JOINT_TOP_SPEED);
    }
}

static void write_joint(row_writer *w, joint_bundle *j)
{
    begin_constraint(w, &j->lanes.a, &j->lanes.b);
    if (shares_a_point(j))
        write_shared_point(w, j);
    else
        write_lines(w, &j->lines);
    for (int i = 0; i < ANGLE_COUNT; i++) {
        angle_row *row = &j->angles[i];
        if ((i != SWING_LOCK || j->any_locked) && (row->below_high[0] < NO_LIMIT || row->impulse[0] != 0))
            add_limit(w, (row_axes){WIDE3_ZERO, row->axis, row->axis, true}, row->mass, &row->impulse,
                      row->above_low, row->below_high, JOINT_TOP_SPEED);
    }
    if (j->any_lines && any(j->lines.spans) && (w->advances || w->goal == GOAL_POSITION))
        write_sway_dampers(w, j);
    if (j->any_lines && w->advances && j->lines.spring_damper[0] > 0)
        write_joint_spring(w, &j->lines);
    if (j->any_lines && w->goal != GOAL_POSITION && j->lines.most_motor[0] > 0)
        write_motor(w, &j->lines);
    if (w->goal == GOAL_POSITION || !j->any_friction)
        return;
    begin_friction(w, 3, j->most_friction[0]);
    for (int i = 0; i < 3; i++)
        add_row(w, (row_axes){WIDE3_ZERO, world_axis(i), world_axis(i), true},
                diagonal_of(&j->friction_mass, i), component_of(&j->friction_impulse, i));
}

// ---- Wheels ----

// By itself a spring sees only the mass of the slab under it, not the road under that, and is slow to bear.
static void write_springs(row_writer *w, wheel_bundle *bundle)
{
    wide compressions[WHEEL_COUNT];
    measure_compressions(bundle, compressions);
    for (int i = 0; i < WHEEL_COUNT; i++) {
        wide_wheel *tyre = &bundle->wheels[i];
        wheel_row *row = &tyre->rows[SPRING];
        if (!bundle->lanes.ground_moves[i] || !any(tyre->touching & (compressions[i] > 0.0f)))
            continue;
        begin_constraint(w, &bundle->lanes.chassis, &bundle->lanes.grounds[i]);
        row_axes axes = {row->direction, row->chassis.moment, bundle->grounds[i].levers[SPRING].moment};
        direct_row *r = add_row(w, axes, reciprocal(row->mobility), &row->impulse);
        w->constraint->limit_count++;
        r->is_spring = r->is_suspension = true;
        r->stiffness = tyre->damper[0];
        r->least = (spring_impulse(bundle, tyre, compressions[i], compressions[i ^ 1]) / tyre->damper)[0];
        r->most = UNBOUNDED;
    }
}

// All but the suspensions, whose impulses the wheels apply themselves.
static void write_rows(row_writer *w, const bundles *all)
{
    w->system->constraint_count = w->system->row_count = 0;
    w->astray = false;
    for (joint_bundle *j = all->joints; j < all->joints_end; j++)
        write_joint(w, j);
    for (contact_bundle *c = all->pairs; c < all->statics_end; c++)
        write_contact(w, c, c < all->statics);
}
