// A manifold in each lane: a row for each point, two rows of friction at their centre, and one of twist.
//
// `paired` is a constant wherever these are used. Without it b stands still, and all of its terms go.
#pragma once

#include "sim/dynamics/wide/rows.h"

// A point with a wider gap is clear.
#define OPEN_GAP 0.002f
#define POINT_SWEEPS 2

typedef struct contact_row {
    lever a, b;
    wide impulse;
} contact_row;

typedef struct point_row {
    contact_row row;
    wide mass, gap;
    wide start_gap;
    wide coupling[PATCH_POINTS]; // the speed that a unit impulse gives to this point and each earlier one
    wide twist_arm;              // from the centre of friction
    wide total;                  // over the sub-steps
} point_row;

typedef struct contact_bundle {
    pair_lanes lanes;
    uint32_t point_count; // 2, unless any lane has more, and then PATCH_POINTS
    wide inverse_mass_a, inverse_mass_b;
    wide3 normal, tangents[2];
    wide friction, top_speed;
    wide slide_mass, twist_mass;
    contact_row slides[2], twist;
    point_row points[PATCH_POINTS];
} contact_bundle;

// From a's centre of mass, the point that the stored moment is about.
WIDE wide3 pivot_of(const contact_bundle *c, wide on_b)
{
    return scale3(GATHER(&c->lanes.records, manifold, offset).v, -on_b);
}

typedef struct pair_motion {
    wide_motion a, b;
} pair_motion;

WIDE pair_motion load_velocities(const contact_bundle *c, bool paired)
{
    return (pair_motion){load_velocity(&c->lanes.a),
                         paired ? load_velocity(&c->lanes.b) : (wide_motion){WIDE3_ZERO}};
}

WIDE void store_velocities(const contact_bundle *c, const pair_motion *m, bool paired)
{
    store_velocity(&c->lanes.a, m->a);
    if (paired)
        store_velocity(&c->lanes.b, m->b);
}

WIDE wide linear_along(const pair_motion *m, wide3 direction, bool paired)
{
    return dot3(paired ? sub3(m->a.linear, m->b.linear) : m->a.linear, direction);
}

WIDE wide angular_along(const pair_motion *m, const contact_row *row, bool paired)
{
    wide own = dot3(m->a.angular, row->a.moment);
    return paired ? own - dot3(m->b.angular, row->b.moment) : own;
}

// ---- Sub-steps ----

// What a pass does with a negative gap.
typedef enum pass_kind {
    PASS_SOFT,   // pushes it open like a spring
    PASS_RELAX,  // keeps it from growing
    PASS_BOUNCE, // opens it in one sub-step
} pass_kind;

WIDE void turn_by_row(pair_motion *m, const contact_row *row, wide impulse, bool paired)
{
    m->a.angular = add_scaled3(m->a.angular, row->a.response, impulse);
    if (paired)
        m->b.angular = sub_scaled3(m->b.angular, row->b.response, impulse);
}

WIDE void push_apart(const contact_bundle *c, pair_motion *m, wide3 impulse, bool paired)
{
    m->a.linear = add_scaled3(m->a.linear, impulse, c->inverse_mass_a);
    if (paired)
        m->b.linear = sub_scaled3(m->b.linear, impulse, c->inverse_mass_b);
}

// Returns the change.
WIDE wide set_impulse(pair_motion *m, contact_row *row, wide impulse, bool paired)
{
    wide change = impulse - row->impulse;
    row->impulse = impulse;
    turn_by_row(m, row, change, paired);
    return change;
}

WIDE wide3 along_tangents(const contact_bundle *c, wide first, wide second)
{
    return add_scaled3(scale3(c->tangents[0], first), c->tangents[1], second);
}

WIDE void warm_start_contacts(const contact_bundle *c, bool paired)
{
    pair_motion m = load_velocities(c, paired);
    wide load = WIDE_ZERO;
    for (uint32_t i = 0; i < c->point_count; i++) {
        load += c->points[i].row.impulse;
        turn_by_row(&m, &c->points[i].row, c->points[i].row.impulse, paired);
    }
    turn_by_row(&m, &c->slides[0], c->slides[0].impulse, paired);
    turn_by_row(&m, &c->slides[1], c->slides[1].impulse, paired);
    turn_by_row(&m, &c->twist, c->twist.impulse, paired);
    push_apart(c, &m,
               add_scaled3(along_tangents(c, c->slides[0].impulse, c->slides[1].impulse), c->normal, load),
               paired);
    store_velocities(c, &m, paired);
}

WIDE void scale_warm_start(contact_bundle *c)
{
    wide share = GATHER(&c->lanes.a, solver_body, inertia_products).w;
    for (uint32_t i = 0; i < c->point_count; i++)
        c->points[i].row.impulse *= share;
    c->slides[0].impulse *= share;
    c->slides[1].impulse *= share;
    c->twist.impulse *= share;
}

// The points settle among themselves before any velocity changes. With one sweep, the first of them would
// take most of a flat landing and set the body spinning. `count` is a constant, so that the loops are
// unrolled.
WIDE void solve_some_points(contact_bundle *c, pair_motion *m, const sub_steps *steps, pass_kind pass,
                            bool paired, int count)
{
    wide linear = linear_along(m, c->normal, paired);
    wide speeds[PATCH_POINTS], impulses[PATCH_POINTS];
    row_target targets[PATCH_POINTS];
    UNROLLED
    for (int i = 0; i < count; i++) {
        const point_row *p = &c->points[i];
        speeds[i] = linear + angular_along(m, &p->row, paired);
        impulses[i] = p->row.impulse;
        targets[i] = target_of(p->mass, p->gap, steps->per_h, pass == PASS_SOFT ? &steps->contact : NULL,
                               c->top_speed);
        if (pass == PASS_BOUNCE)
            targets[i].offset = p->mass * (p->gap * steps->per_h);
    }
    for (int sweep = 0; sweep < POINT_SWEEPS; sweep++) {
        UNROLLED
        for (int i = 0; i < count; i++) {
            wide impulse = solve_row(targets[i], impulses[i], speeds[i]);
            wide change = impulse - impulses[i];
            impulses[i] = impulse;
            UNROLLED
            for (int k = 0; k < count; k++)
                speeds[k] += (k <= i ? c->points[i].coupling[k] : c->points[k].coupling[i]) * change;
        }
    }
    wide pushed = WIDE_ZERO;
    UNROLLED
    for (int i = 0; i < count; i++)
        pushed += set_impulse(m, &c->points[i].row, impulses[i], paired);
    push_apart(c, m, scale3(c->normal, pushed), paired);
}

WIDE void solve_points(contact_bundle *c, pair_motion *m, const sub_steps *steps, pass_kind pass, bool paired)
{
    if (c->point_count == 2)
        solve_some_points(c, m, steps, pass, paired, 2);
    else
        solve_some_points(c, m, steps, pass, paired, PATCH_POINTS);
}

WIDE void solve_friction(contact_bundle *c, pair_motion *m, bool paired)
{
    wide load = WIDE_ZERO, leverage = WIDE_ZERO;
    for (uint32_t i = 0; i < c->point_count; i++) {
        load += c->points[i].row.impulse;
        leverage += c->points[i].row.impulse * c->points[i].twist_arm;
    }
    wide most = c->friction * leverage;
    wide twist = c->twist.impulse - c->twist_mass * angular_along(m, &c->twist, paired);
    set_impulse(m, &c->twist, wide_clamp(twist, -most, most), paired);

    wide wanted[2];
    for (int i = 0; i < 2; i++) {
        wide speed = linear_along(m, c->tangents[i], paired) + angular_along(m, &c->slides[i], paired);
        wanted[i] = c->slides[i].impulse - c->slide_mass * speed;
    }
    wide share = share_within(wanted[0] * wanted[0] + wanted[1] * wanted[1], c->friction * load);
    wide first = set_impulse(m, &c->slides[0], wanted[0] * share, paired);
    wide second = set_impulse(m, &c->slides[1], wanted[1] * share, paired);
    push_apart(c, m, along_tangents(c, first, second), paired);
}

WIDE void solve_contacts(contact_bundle *c, const sub_steps *steps, bool paired)
{
    pair_motion m = load_velocities(c, paired);
    solve_points(c, &m, steps, PASS_SOFT, paired);
    solve_friction(c, &m, paired);
    store_velocities(c, &m, paired);
}

// A point that is clear and idle as the tick ends is left to the next tick,
// which may find that the two never meet, or needs their speed for a bounce.
WIDE void measure_gaps(contact_bundle *c, bool ends_tick, bool paired)
{
    pair_motion travel = {load_travel(&c->lanes.a),
                          paired ? load_travel(&c->lanes.b) : (wide_motion){WIDE3_ZERO}};
    wide opened = linear_along(&travel, c->normal, paired);
    for (point_row *p = c->points; p < c->points + c->point_count; p++) {
        p->gap = p->start_gap + (opened + angular_along(&travel, &p->row, paired));
        if (ends_tick)
            p->gap = pick((p->gap > OPEN_GAP) & (p->row.impulse == 0.0f), spread(NO_POINT), p->gap);
    }
}

WIDE void add_up_impulses(contact_bundle *c)
{
    for (uint32_t i = 0; i < c->point_count; i++)
        c->points[i].total += wide_max(c->points[i].row.impulse, WIDE_ZERO);
}

WIDE void relax_contacts(contact_bundle *c, const sub_steps *steps, bool ends_tick, bool paired)
{
    measure_gaps(c, ends_tick, paired);
    pair_motion m = load_velocities(c, paired);
    solve_points(c, &m, steps, PASS_RELAX, paired);
    solve_friction(c, &m, paired);
    store_velocities(c, &m, paired);
    add_up_impulses(c);
}

// ---- Finishing ----

WIDE void store_contact_impulses(const contact_bundle *c)
{
    wide3 impulse = along_tangents(c, c->slides[0].impulse, c->slides[1].impulse);
    wide3 moment = scale3(c->normal, c->twist.impulse);
    for (int i = 0; i < 2; i++)
        moment = add_scaled3(moment, c->slides[i].a.moment, c->slides[i].impulse);
    wide load = WIDE_ZERO, totals[PATCH_POINTS] = {WIDE_ZERO};
    for (uint32_t i = 0; i < c->point_count; i++) {
        load += c->points[i].row.impulse;
        moment = add_scaled3(moment, c->points[i].row.a.moment, c->points[i].row.impulse);
        totals[i] = c->points[i].total;
    }
    impulse = add_scaled3(impulse, c->normal, load);
    wide on_b = GATHER(&c->lanes.records, manifold, impulse).w;
    moment = sub3(moment, cross3(pivot_of(c, on_b), impulse));
    SCATTER(&c->lanes.records, manifold, impulse, settled4(impulse, on_b));
    SCATTER(&c->lanes.records, manifold, moment, settled4(moment, c->top_speed));
    SCATTER(&c->lanes.records, manifold, pushes,
            settled4((wide3){totals[0], totals[1], totals[2]}, totals[3]));
}

// Gives each point that was hit the overlap that a sub-step at the speed of its bounce would undo.
WIDE void aim_bounces(contact_bundle *c, const sub_steps *steps)
{
    wide restitution = GATHER(&c->lanes.records, manifold, offset).w;
    wide4 closing = GATHER(&c->lanes.records, manifold, speeds);
    wide speeds[PATCH_POINTS] = {closing.v.x, closing.v.y, closing.v.z, closing.w};
    for (uint32_t i = 0; i < c->point_count; i++) {
        point_row *p = &c->points[i];
        wide_mask hit = (restitution > 0.0f) & (speeds[i] > BOUNCE_SPEED) & (p->total > 0.0f);
        p->gap = pick(hit, -restitution * speeds[i] * steps->h, wide_max(p->gap, WIDE_ZERO));
    }
}

WIDE void bounce_contacts(contact_bundle *c, const sub_steps *steps, bool paired)
{
    pair_motion m = load_velocities(c, paired);
    solve_points(c, &m, steps, PASS_BOUNCE, paired);
    solve_friction(c, &m, paired);
    store_velocities(c, &m, paired);
}
