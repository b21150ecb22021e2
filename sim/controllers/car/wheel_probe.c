#include "sim/controllers/car/wheel_probe.h"

#include "sim/collide/sweep.h"
#include "sim/dynamics/dynamics.h"
#include "sim/math/hints.h"

// The cosine of the steepest face, seen from the chassis, that a wheel stands on.
#define STEEPEST_GROUND 0.3
// Wheels pass over ragdolls: a quarter of a car on one forearm would fling it.
#define WHEEL_GROUNDS (COLLIDERS_LEVEL | COLLIDER_CRATE | COLLIDER_CAR)
#define WALL_CLEARANCE 0.005

typedef struct probe {
    const orr_world *world;
    const orr_car_def *def;
    const collider_list *nearby;
    vec3 up;
    double reach; // of a ray, from its anchor
    double lead;  // how far above a low anchor it starts: within the chassis, which the ground stays out of
} probe;

static wheel_contact no_contact(const probe *p, vec3 anchor)
{
    return (wheel_contact){NULL, add_scaled(anchor, p->up, -p->reach), ZERO,
                           p->def->travel + p->def->wheel_radius - p->reach};
}

static void keep_highest(wheel_contact *best, wheel_contact offered)
{
    if (offered.compression > best->compression)
        *best = offered;
}

static void probe_with_ray(const probe *p, const collider *ground, const collider *posed, vec3 anchor,
                           wheel_contact *best, wheel_contact *wall)
{
    cast_hit first = {.fraction = 1};
    double span = p->lead + p->reach;
    cast_ray_at(posed, p->nearby->triangles, add_scaled(anchor, p->up, p->lead), scale(p->up, -span), &first);
    if (first.fraction >= 1)
        return;
    double compression = p->def->travel + p->def->wheel_radius + p->lead - first.fraction * span;
    keep_highest(dot(first.normal, p->up) > STEEPEST_GROUND ? best : wall,
                 (wheel_contact){ground, first.point, first.normal, compression});
}

// The share of a segment that is clear of everything near.
static double clear_share(const probe *p, vec3 from, vec3 displacement)
{
    cast_hit first = {.fraction = 1};
    for (uint32_t i = 0; i < p->nearby->count; i++)
        cast_ray_at(collider_at_start(p->world, p->nearby->items[i]), p->nearby->triangles, from,
                    displacement, &first);
    return first.fraction;
}

// On an edge the sphere's own normal leans back, and at speed the damper would throw the car up along it.
// The sphere therefore gives only the height, and the face on top of the edge gives the normal. Returns false
// if that face is covered, as at a seam between the blocks of a wall.
static bool find_top_face(const probe *p, const collider *posed, vec3 anchor, cast_hit *edge)
{
    double size = 0.1 * p->def->wheel_radius;
    vec3 inward = unit_or(flatten(negate(edge->normal), p->up), ZERO);
    vec3 above = add_scaled(edge->point, add(inward, p->up), size);
    if (clear_share(p, anchor, sub(above, anchor)) < 1)
        return false;
    cast_hit face = {.fraction = 1, .normal = p->up};
    cast_ray_at(posed, p->nearby->triangles, above, scale(p->up, -2 * size), &face);
    edge->normal = face.normal;
    // A tyre presses inward on an edge. Pressed straight down there, a loose slab would stand on end.
    if (face.fraction < 1 && (posed->kind & COLLIDERS_BODIES))
        edge->point = face.point;
    return true;
}

typedef struct sphere_sweep {
    vec3 up, stroke;
    capsule sphere;
    cast_hit first;
} sphere_sweep;

// The sphere is wider than the car, and reaches into a wall that the car scrapes. There it would come down on
// the inner edges of the wall's triangles. Every edge that can bear it belongs to a gentle triangle too.
static void sweep_at_gentle_triangle(void *context, const collider *c, const triangle *t)
{
    sphere_sweep *sweep = context;
    if (magnitude(dot(t->normal, sweep->up)) <= STEEPEST_GROUND)
        return;
    cast_hit hit = sweep->first;
    sweep_capsule_at_triangle(c, t, &sweep->sphere, sweep->stroke, &hit);
    if (dot(hit.normal, sweep->up) > STEEPEST_GROUND)
        sweep->first = hit;
}

NEVER_INLINE static void probe_with_sphere(const probe *p, const collider *ground, const collider *posed,
                                           vec3 anchor, wheel_contact *best)
{
    double stroke = p->reach - p->def->wheel_radius;
    sphere_sweep sweep = {
        p->up, scale(p->up, -stroke), {anchor, anchor, p->def->wheel_radius}, {.fraction = 1}};
    if (has_triangles(posed->shape)) {
        swept_volume swept;
        set_capsule_volume(&swept, &sweep.sphere, sweep.stroke, 0);
        visit_triangles(posed, &swept, p->nearby->triangles, sweep_at_gentle_triangle, &sweep);
    } else {
        sweep_capsule_at(posed, NULL, &sweep.sphere, sweep.stroke, 0, &sweep.first);
    }
    cast_hit *hit = &sweep.first;
    double compression = p->def->travel - hit->fraction * stroke;
    if (hit->fraction >= 1 || compression <= best->compression || dot(hit->normal, p->up) <= STEEPEST_GROUND)
        return;
    if ((hit->on_face || find_top_face(p, posed, anchor, hit)) && dot(hit->normal, p->up) > STEEPEST_GROUND)
        *best = (wheel_contact){ground, hit->point, hit->normal, compression};
}

// Nothing keeps a wheel that stands out from the chassis out of a wall. It is then probed from this side.
NEVER_INLINE static vec3 outside_walls(const probe *p, const collider *chassis, int index, vec3 anchor)
{
    vec3 local = wheel_anchor(p->def, index), half = chassis->shape->half;
    vec3 overhang = {local.x - clamp(local.x, -half.x, half.x), 0, local.z - clamp(local.z, -half.z, half.z)};
    // From well inside, since the chassis may itself be pressed a little way into the wall.
    overhang = add_scaled(overhang, unit_or(overhang, ZERO), minimum(half.x, half.z) / 2);
    overhang = to_world(&chassis->axes, overhang);
    double share = clear_share(p, sub(add_scaled(anchor, p->up, p->lead), overhang), overhang);
    return share < 1 ? add_scaled(anchor, overhang, share - 1 - WALL_CLEARANCE / length(overhang)) : anchor;
}

// The ray of a car that leans can run into a wall. What it finds in there is a seam between blocks, or
// nothing if the road is of the same mesh. So it is cast again from where it clears the wall.
NEVER_INLINE static wheel_contact probe_beside_wall(const probe *p, vec3 origin, wheel_contact wall,
                                                    wheel_contact best)
{
    double depth = dot(sub(wall.point, add_scaled(origin, p->up, -p->reach)), wall.normal);
    vec3 level = flatten(wall.normal, p->up);
    origin = add_scaled(origin, level, (depth + WALL_CLEARANCE) / length_squared(level));
    for (uint32_t n = 0; n < p->nearby->count; n++) {
        const collider *ground = p->nearby->items[n];
        const collider *posed = collider_at_start(p->world, ground);
        probe_with_ray(p, ground, posed, origin, &best, &wall);
        if (p->def->wheels == ORR_WHEEL_SWEPT)
            probe_with_sphere(p, ground, posed, origin, &best);
    }
    return best;
}

static aabb probe_bounds(const probe *p, const vec3 anchors[WHEEL_COUNT])
{
    aabb box = aabb_merged(aabb_between(anchors[0], anchors[1]), aabb_between(anchors[2], anchors[3]));
    box = aabb_swept(aabb_swept(box, scale(p->up, -p->reach)), scale(p->up, p->lead));
    return p->def->wheels == ORR_WHEEL_SWEPT ? aabb_grown(box, p->def->wheel_radius) : box;
}

ALL_INLINE void probe_wheels(orr_world *world, const collider *chassis, const orr_car_def *def,
                             const vec3 anchors[WHEEL_COUNT], double lookahead,
                             wheel_contact contacts[WHEEL_COUNT])
{
    assert(chassis->kind == COLLIDER_CAR && lookahead >= 0);
    collider_list nearby;
    probe p = {world,
               def,
               &nearby,
               chassis->axes.y,
               def->travel + def->wheel_radius + lookahead,
               maximum(chassis->shape->bounds.low.y / 2 - def->anchor_height, 0)};
    find_near_mover(&world->broad, chassis, probe_bounds(&p, anchors), WHEEL_GROUNDS, &nearby);
    bool stands_out =
        def->track >= 2 * chassis->shape->half.x || def->wheelbase >= 2 * chassis->shape->half.z;
    vec3 origins[WHEEL_COUNT];
    wheel_contact walls[WHEEL_COUNT];
    for (int i = 0; i < WHEEL_COUNT; i++) {
        origins[i] = stands_out ? outside_walls(&p, chassis, i, anchors[i]) : anchors[i];
        contacts[i] = no_contact(&p, anchors[i]);
        walls[i].compression = contacts[i].compression;
    }
    for (uint32_t n = 0; n < nearby.count; n++) {
        const collider *ground = nearby.items[n];
        const collider *posed = collider_at_start(world, ground);
        for (int i = 0; i < WHEEL_COUNT; i++) {
            probe_with_ray(&p, ground, posed, origins[i], &contacts[i], &walls[i]);
            if (def->wheels == ORR_WHEEL_SWEPT)
                probe_with_sphere(&p, ground, posed, origins[i], &contacts[i]);
        }
    }
    for (int i = 0; i < WHEEL_COUNT; i++)
        if (walls[i].compression > contacts[i].compression)
            contacts[i] = probe_beside_wall(&p, origins[i], walls[i], no_contact(&p, anchors[i]));
}
