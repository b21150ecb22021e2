// A step is judged by the level's shape where it is touched, not by where a move happens to end. So the
// verdict is the same at any speed, angle and tick rate.
#include "sim/controllers/player/mover.h"

#define CLEARANCE 0.005    // by which probes stay off the face that they are beside
#define PROBE_RADIUS 0.002 // so that a probe aimed at a corner doesn't slip past it
#define TOP_PROBES 4

// On a small planet up has turned by the time that it gets to the step. A zone's gravity is taken as even.
static vec3 up_at(const mover *m, vec3 point)
{
    return m->planet ? unit_or(sub(point, m->planet->position), m->up) : m->up;
}

// The floor in front of what was touched, as a depth below that point. A sloping or bevelled riser is in
// the way of the nearest probe, so there are two further out.
static bool find_floor(const mover *m, const cast_hit *hit, vec3 up, vec3 outward, double deepest,
                       double *depth)
{
    double limit = deepest + STEP_TOLERANCE;
    double radius = m->shape->radius;
    double offsets[] = {CLEARANCE, radius * dot(hit->normal, outward),
                        minimum(limit / m->constants->slope_tan, radius) + CLEARANCE};
    for (int i = 0; i < 3; i++) {
        vec3 origin = add_scaled(add_scaled(hit->point, outward, offsets[i]), up, STEP_TOLERANCE);
        cast_hit floor;
        if (cast_ray(&m->nearby, origin, scale(up, -limit - STEP_TOLERANCE), &floor) &&
            is_walkable(m, floor.normal)) {
            *depth = dot(sub(hit->point, floor.point), up);
            return true;
        }
    }
    return false;
}

bool is_step(const mover *m, const cast_hit *hit, double *top)
{
    assert(hit->collider && is_unit(hit->normal));
    vec3 up = up_at(m, hit->point);
    double rise = dot(hit->normal, up);
    vec3 level = flatten(hit->normal, up);
    double depth;
    if (dot(hit->normal, m->up) < -0.1 || hit->collider->kind == COLLIDER_PLAYER ||
        length_squared(level) < 1e-12)
        return false;
    vec3 outward = unit_or(level, ZERO);
    if (!find_floor(m, hit, up, outward, m->def->step_height, &depth))
        return false;

    // At the limit's height, the way must be open to where the touched face would get that high.
    double headroom = m->def->step_height + STEP_TOLERANCE - depth;
    double run = minimum(maximum(rise, 0) / length(level), 1 / m->constants->slope_tan);
    double beyond = minimum(maximum(headroom, 0) * run, m->shape->radius) + 2 * CLEARANCE;
    double before = m->shape->radius * length(level);
    vec3 above = add_scaled(hit->point, up, headroom + PROBE_RADIUS);
    vec3 origin = add_scaled(above, outward, before);
    *top = height_over_feet(m, hit->point);
    for (int probe = 0; probe < TOP_PROBES; probe++) {
        cast_hit found;
        if (sweep_capsule(&m->nearby, &(capsule){origin, origin, PROBE_RADIUS},
                          scale(outward, -before - beyond), 0, &found)) {
            *top = maximum(*top, height_over_feet(m, found.point));
            return is_walkable(m, found.normal);
        }
        // A thin rail has nothing behind it. Something round is still steep here, and may go on up.
        if (!cast_ray(&m->nearby, add_scaled(above, outward, -beyond), scale(up, -headroom - CLEARANCE),
                      &found))
            return true;
        *top = maximum(*top, height_over_feet(m, found.point));
        if (is_walkable(m, found.normal))
            return true;
        beyond += m->shape->radius / TOP_PROBES;
    }
    return false;
}

// Measured along up, from a point to the plane of some ground.
static double height_over_plane(const mover *m, vec3 point, vec3 on_plane, vec3 normal)
{
    return dot(sub(point, on_plane), normal) / dot(m->up, normal);
}

bool is_drop(const mover *m, vec3 from)
{
    assert(m->grounded);
    double limit = m->def->step_height + STEP_TOLERANCE;
    capsule before = capsule_at(m->shape, from, m->axis);
    cast_hit left;
    if (!sweep_capsule(&m->nearby, &before, scale(m->up, -m->def->skin - m->shape->radius), m->margin,
                       &left) ||
        height_over_plane(m, left.point, m->ground_point, m->ground_normal) <= limit)
        return false;
    if (left.on_face && is_walkable(m, left.normal))
        return height_over_plane(m, m->ground_point, left.point, left.normal) < -limit;
    // Off an edge, it is the same step as on the way up. However low the limit, the edge may be a slope's
    // crest.
    vec3 up = up_at(m, left.point);
    vec3 outward = unit_or(flatten(left.normal, up), ZERO);
    double depth;
    return !find_floor(m, &left, up, outward,
                       maximum(m->def->step_height, CLEARANCE * m->constants->slope_tan), &depth);
}
