// A step is judged by the level's shape where it is touched, not by where a move happens to end. So the
// verdict is the same at any speed, angle and tick rate.
#include "sim/controllers/player/mover.h"

#define TOLERANCE 0.001    // a step may be this much over the limit, so that one built at the limit passes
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
static bool find_floor(const mover *m, const cast_hit *hit, vec3 up, vec3 outward, double *depth)
{
    double limit = m->def->step_height + TOLERANCE;
    double radius = m->shape->radius;
    double offsets[] = {CLEARANCE, radius * dot(hit->normal, outward),
                        minimum(limit / m->constants->slope_tan, radius) + CLEARANCE};
    for (int i = 0; i < 3; i++) {
        vec3 origin = add_scaled(add_scaled(hit->point, outward, offsets[i]), up, TOLERANCE);
        cast_hit floor;
        if (cast_ray(&m->nearby, origin, scale(up, -limit - TOLERANCE), &floor) &&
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
    if (!find_floor(m, hit, up, outward, &depth))
        return false;

    // At the limit's height, the way must be open to where the touched face would get that high.
    double headroom = m->def->step_height + TOLERANCE - depth;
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
