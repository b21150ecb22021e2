// Turns manifolds into rows, and last tick's impulses into a first guess.
#pragma once

#include "sim/dynamics/wide/contact_rows.h"

// Points this much further off than the nearest take no part in friction or in the first guess.
#define BEARING_GAP 0.001f

// A bundle's points in the plane of its tangents, and how much each counts.
typedef struct footprint {
    wide u[PATCH_POINTS], v[PATCH_POINTS];
    wide weights[PATCH_POINTS];
} footprint;

// Gives each point a share of a load of 1 at (u, v): shares that sum to 1 and balance about it, as a rigid
// plate on springs would. Some may be negative.
WIDE void fit_shares(const footprint *f, uint32_t count, wide u, wide v, wide *shares)
{
    wide sum = WIDE_ZERO, mean_u = WIDE_ZERO, mean_v = WIDE_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        sum += f->weights[i];
        mean_u += f->weights[i] * f->u[i];
        mean_v += f->weights[i] * f->v[i];
    }
    wide each = reciprocal(sum);
    mean_u *= each;
    mean_v *= each;
    wide uu = WIDE_ZERO, uv = WIDE_ZERO, vv = WIDE_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        wide du = f->u[i] - mean_u, dv = f->v[i] - mean_v;
        uu += f->weights[i] * du * du;
        uv += f->weights[i] * du * dv;
        vv += f->weights[i] * dv * dv;
    }
    // Points in a line can't balance a load beside it.
    wide padding = 1e-4f * (uu + vv) + 1e-10f;
    uu += padding;
    vv += padding;
    wide inverse = reciprocal(uu * vv - uv * uv);
    wide slope_u = (vv * (u - mean_u) - uv * (v - mean_v)) * inverse;
    wide slope_v = (uu * (v - mean_v) - uv * (u - mean_u)) * inverse;
    for (uint32_t i = 0; i < count; i++)
        shares[i] = f->weights[i] * (each + slope_u * (f->u[i] - mean_u) + slope_v * (f->v[i] - mean_v));
}

// Spreads last tick's push, which acted at (u, v), over this tick's points.
WIDE void share_load(contact_bundle *c, footprint *f, wide load, wide u, wide v)
{
    wide shares[PATCH_POINTS];
    for (int round = 0; round < 3; round++) {
        fit_shares(f, c->point_count, u, v, shares);
        wide_mask pulls = {0};
        for (uint32_t i = 0; i < c->point_count; i++) {
            pulls |= shares[i] < 0.0f;
            f->weights[i] = only(shares[i] >= 0.0f, f->weights[i]);
        }
        if (!any(pulls))
            break;
    }
    wide sum = WIDE_ZERO;
    for (uint32_t i = 0; i < c->point_count; i++) {
        shares[i] = wide_max(shares[i], WIDE_ZERO);
        sum += shares[i];
    }
    wide unit = load * reciprocal(sum);
    for (uint32_t i = 0; i < c->point_count; i++)
        c->points[i].row.impulse = shares[i] * unit;
}

WIDE void load_impulses(contact_bundle *c, footprint *f, wide3 center)
{
    wide4 impulse = GATHER(&c->lanes.records, manifold, impulse);
    wide4 moment = GATHER(&c->lanes.records, manifold, moment);
    wide3 about_center = sub3(moment.v, cross3(sub3(center, pivot_of(c, impulse.w)), impulse.v));
    wide load = wide_max(dot3(impulse.v, c->normal), WIDE_ZERO);
    wide per_load = only(load > 1e-12f, reciprocal(load));
    share_load(c, f, load, dot3(center, c->tangents[0]) - dot3(about_center, c->tangents[1]) * per_load,
               dot3(center, c->tangents[1]) + dot3(about_center, c->tangents[0]) * per_load);
    for (int i = 0; i < 2; i++)
        c->slides[i].impulse = dot3(impulse.v, c->tangents[i]);
    c->twist.impulse = dot3(about_center, c->normal);
    c->top_speed = moment.w;
}

typedef struct pair_mass {
    wide_mass a, b;
    wide3 offset;
} pair_mass;

// Returns the row's inverse effective mass.
WIDE wide prepare_row(contact_row *row, const pair_mass *m, wide3 arm, wide3 direction, bool paired)
{
    row->a = lever_of(&m->a, arm, direction);
    if (!paired)
        return mobility(&m->a, &row->a);
    row->b = lever_of(&m->b, add3(arm, m->offset), direction);
    return mobility(&m->a, &row->a) + mobility(&m->b, &row->b);
}

// Of two rows along one direction.
WIDE wide coupling_of(const pair_mass *m, const contact_row *first, const contact_row *second, bool paired)
{
    wide own = m->a.inverse + dot3(first->a.moment, second->a.response);
    return paired ? own + (m->b.inverse + dot3(first->b.moment, second->b.response)) : own;
}

WIDE void prepare_friction(contact_bundle *c, const pair_mass *m, wide3 center, bool paired)
{
    wide first = prepare_row(&c->slides[0], m, center, c->tangents[0], paired);
    wide second = prepare_row(&c->slides[1], m, center, c->tangents[1], paired);
    wide coupling = dot3(c->slides[0].a.moment, c->slides[1].a.response);
    c->twist.a = (lever){c->normal, times3(&m->a.inverse_inertia, c->normal)};
    wide twist = dot3(c->normal, c->twist.a.response);
    if (paired) {
        coupling += dot3(c->slides[0].b.moment, c->slides[1].b.response);
        c->twist.b = (lever){c->normal, times3(&m->b.inverse_inertia, c->normal)};
        twist += dot3(c->normal, c->twist.b.response);
    }
    // One mass for both ways, the least of any direction, so that friction points straight against a slide.
    wide uneven = 0.5f * (first - second);
    c->slide_mass = reciprocal(0.5f * (first + second) + wide_sqrt(uneven * uneven + coupling * coupling));
    c->twist_mass = reciprocal(twist);
}

// Returns the centre of friction.
WIDE wide3 prepare_points(contact_bundle *c, const pair_mass *m, footprint *f, bool paired)
{
    wide3 arms[PATCH_POINTS];
    wide nearest = spread(NO_POINT);
    c->point_count = 0;
    for (uint32_t i = 0; i < PATCH_POINTS; i++) {
        wide4 point = gather(&c->lanes.records, offsetof(manifold, points) + i * sizeof(quad));
        if (i == 2 && !any(point.w < NO_POINT))
            break;
        point_row *p = &c->points[c->point_count++];
        arms[i] = point.v;
        p->mass = only(point.w < NO_POINT, reciprocal(prepare_row(&p->row, m, point.v, c->normal, paired)));
        for (uint32_t k = 0; k <= i; k++)
            p->coupling[k] = coupling_of(m, &p->row, &c->points[k].row, paired);
        p->gap = p->start_gap = point.w;
        p->total = WIDE_ZERO;
        nearest = wide_min(nearest, point.w);
    }
    nearest = wide_max(nearest, WIDE_ZERO);
    wide3 center = WIDE3_ZERO;
    wide sum = WIDE_ZERO;
    for (uint32_t i = 0; i < c->point_count; i++) {
        f->u[i] = dot3(arms[i], c->tangents[0]);
        f->v[i] = dot3(arms[i], c->tangents[1]);
        f->weights[i] =
            wide_clamp(1.0f - (c->points[i].gap - nearest) * (1 / BEARING_GAP), WIDE_ZERO, spread(1));
        center = add_scaled3(center, arms[i], f->weights[i]);
        sum += f->weights[i];
    }
    center = scale3(center, reciprocal(sum));
    for (uint32_t i = 0; i < c->point_count; i++) {
        wide3 arm = sub3(arms[i], center);
        c->points[i].twist_arm = wide_sqrt(dot3(arm, arm));
    }
    return center;
}

WIDE void prepare_tangents(contact_bundle *c)
{
    wide3 n = c->normal;
    wide3 side = pick3(wide_abs(n.x) < 0.7f, (wide3){WIDE_ZERO, n.z, -n.y}, (wide3){-n.z, WIDE_ZERO, n.x});
    c->tangents[0] = scale3(side, reciprocal(wide_sqrt(dot3(side, side))));
    c->tangents[1] = cross3(n, c->tangents[0]);
}

// Each point's closing speed once forces have carried it across its gap, for hits and bounces.
WIDE void note_closing_speeds(contact_bundle *c, bool paired)
{
    pair_motion m = load_velocities(c, paired);
    wide pull = -dot3(GATHER(&c->lanes.a, solver_body, acceleration).v, c->normal);
    if (paired)
        pull += dot3(GATHER(&c->lanes.b, solver_body, acceleration).v, c->normal);
    wide linear = linear_along(&m, c->normal, paired);
    wide speeds[PATCH_POINTS] = {WIDE_ZERO};
    for (uint32_t i = 0; i < c->point_count; i++) {
        wide speed = linear + angular_along(&m, &c->points[i].row, paired);
        wide squared = speed * speed + 2.0f * pull * wide_max(c->points[i].gap, WIDE_ZERO);
        speeds[i] =
            only((speed < 0.0f) & (c->points[i].gap < NO_POINT), wide_sqrt(wide_max(squared, WIDE_ZERO)));
    }
    SCATTER(&c->lanes.records, manifold, speeds,
            settled4((wide3){speeds[0], speeds[1], speeds[2]}, speeds[3]));
}

WIDE void prepare_contacts(contact_bundle *c, bool paired)
{
    wide4 normal = GATHER(&c->lanes.records, manifold, normal);
    wide4 offset = GATHER(&c->lanes.records, manifold, offset);
    pair_mass m = {load_mass(&c->lanes.a), paired ? load_mass(&c->lanes.b) : (wide_mass){WIDE_ZERO},
                   offset.v};
    c->normal = normal.v;
    c->friction = normal.w;
    c->inverse_mass_a = m.a.inverse;
    c->inverse_mass_b = m.b.inverse;
    prepare_tangents(c);

    footprint f;
    wide3 center = prepare_points(c, &m, &f, paired);
    prepare_friction(c, &m, center, paired);
    load_impulses(c, &f, center);
    note_closing_speeds(c, paired);
}
