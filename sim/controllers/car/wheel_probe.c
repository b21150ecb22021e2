#include "sim/controllers/car/wheel_probe.h"

#include "sim/collide/sweep.h"
#include "sim/dynamics/dynamics.h"

// The cosine of the steepest face, seen from the chassis, that a wheel stands on.
#define STEEPEST_GROUND 0.3
// Wheels pass over ragdolls: a quarter of a car on one forearm would fling it.
#define WHEEL_GROUNDS (COLLIDERS_LEVEL | COLLIDER_CRATE | COLLIDER_CAR)

typedef struct probe {
    const orr_car_def *def;
    vec3 up;
    double reach; // of a ray, from its anchor
    double lead;  // how far above a low anchor it starts: within the chassis, which the ground stays out of
    terrain_cache *terrain;
} probe;

static void keep_highest(wheel_contact *best, const probe *p, wheel_contact offered)
{
    if (offered.compression > best->compression && dot(offered.normal, p->up) > STEEPEST_GROUND)
        *best = offered;
}

static void probe_with_ray(const probe *p, const collider *ground, const collider *posed, vec3 anchor,
                           wheel_contact *best)
{
    cast_hit first = {.fraction = 1};
    double span = p->lead + p->reach;
    cast_ray_at(posed, p->terrain, add_scaled(anchor, p->up, p->lead), scale(p->up, -span), &first);
    if (first.fraction >= 1)
        return;
    double compression = p->def->travel + p->def->wheel_radius + p->lead - first.fraction * span;
    keep_highest(best, p, (wheel_contact){ground, first.point, first.normal, compression});
}

// On an edge the sphere's own normal leans back, and at speed the damper would throw the car up along it.
// The sphere therefore gives only the height, and the face on top of the edge gives the normal.
static vec3 face_normal_at(const probe *p, const collider *posed, const cast_hit *edge)
{
    double size = 0.1 * p->def->wheel_radius;
    vec3 above = add_scaled(add_scaled(edge->point, flatten(edge->normal, p->up), -size), p->up, size);
    cast_hit face = {.fraction = 1, .normal = edge->normal};
    cast_ray_at(posed, p->terrain, above, scale(p->up, -2 * size), &face);
    return face.normal;
}

static void probe_with_sphere(const probe *p, const collider *ground, const collider *posed, vec3 anchor,
                              wheel_contact *best)
{
    double stroke = p->reach - p->def->wheel_radius;
    capsule sphere = {anchor, anchor, p->def->wheel_radius};
    cast_hit first = {.fraction = 1};
    sweep_capsule_at(posed, p->terrain, &sphere, scale(p->up, -stroke), 0, &first);
    if (first.fraction >= 1 || dot(first.normal, p->up) <= STEEPEST_GROUND)
        return;
    double compression = p->def->travel - first.fraction * stroke;
    keep_highest(best, p,
                 (wheel_contact){ground, first.point, face_normal_at(p, posed, &first), compression});
}

static aabb probe_bounds(const probe *p, const vec3 anchors[WHEEL_COUNT])
{
    aabb box = aabb_merged(aabb_between(anchors[0], anchors[1]), aabb_between(anchors[2], anchors[3]));
    box = aabb_swept(aabb_swept(box, scale(p->up, -p->reach)), scale(p->up, p->lead));
    return p->def->wheels == ORR_WHEEL_SWEPT ? aabb_grown(box, p->def->wheel_radius) : box;
}

void probe_wheels(orr_world *world, const collider *chassis, const orr_car_def *def,
                  const vec3 anchors[WHEEL_COUNT], double lookahead, wheel_contact contacts[WHEEL_COUNT])
{
    assert(chassis->kind == COLLIDER_CAR && lookahead >= 0);
    probe p = {def, chassis->axes.y, def->travel + def->wheel_radius + lookahead,
               maximum(-def->size.y / 4 - def->anchor_height, 0)};
    collider_list nearby;
    find_near_mover(&world->broad, chassis, probe_bounds(&p, anchors), WHEEL_GROUNDS, &nearby);
    p.terrain = nearby.terrain;
    for (int i = 0; i < WHEEL_COUNT; i++)
        contacts[i] = (wheel_contact){NULL, add_scaled(anchors[i], p.up, -p.reach), ZERO, -lookahead};
    for (uint32_t n = 0; n < nearby.count; n++) {
        const collider *ground = nearby.items[n];
        const collider *posed = collider_at_start(world, ground);
        for (int i = 0; i < WHEEL_COUNT; i++) {
            probe_with_ray(&p, ground, posed, anchors[i], &contacts[i]);
            if (def->wheels == ORR_WHEEL_SWEPT)
                probe_with_sphere(&p, ground, posed, anchors[i], &contacts[i]);
        }
    }
}
