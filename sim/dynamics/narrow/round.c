// Spheres and capsules against anything convex, and anything against a sphere of the level.
#include "sim/dynamics/narrow/pairs.h"

// Cosines. A capsule lies along a face whose normal is this near the contact's,
#define LYING 0.98
// and a seam pushes, along its triangle's normal, only on what is this nearly above it.
#define OVER_SEAM 0.8
// A travel into a face's plane that is more than the settling of something at rest.
#define LEAVING 0.0005
// How far a flat face may sink into a sphere, which sets the width of its patch.
#define SPHERE_DENT 0.003

static capsule capsule_of(const collider *c)
{
    return capsule_at(c->shape, c->position, c->axes.y);
}

static vec3 nearest_on_segment(vec3 from, vec3 to, vec3 point)
{
    vec3 along = sub(to, from);
    return add_scaled(from, along,
                      clamp(dot(sub(point, from), along) / maximum(length_squared(along), 1e-24), 0, 1));
}

static bool is_pushed_by_edge(const shape_pair *m, const gap *g, double face_gap)
{
    const vec3 *corners = m->b.triangle->corners;
    for (uint32_t i = 0; i < 3; i++)
        if (edge_may_push(m, i, g->normal, face_gap) &&
            length_squared(sub(nearest_on_segment(corners[i], corners[(i + 1) % 3], g->point), g->point)) <
                1e-10)
            return true;
    return false;
}

separation separate_round(const shape_pair *m)
{
    capsule c = capsule_of(m->a);
    gap g = capsule_gap(&c, m->b);
    separation p = {g, g.normal, false};
    if (!has_faces(m->b) || g.distance - closing_along(m, g.normal) > m->margin)
        return p;

    const triangle *t = m->b.triangle;
    polygon face;
    face_toward(m->b, t ? t->normal : g.normal, &face);
    double height =
        minimum(dot(sub(c.a, face.corners[0]), face.normal), dot(sub(c.b, face.corners[0]), face.normal));
    bool on_seam = t && !is_pushed_by_edge(m, &g, height - c.radius);
    // Past a ridge, the plane of the face that it has left would act as a ramp.
    bool has_left = dot(m->travel, g.normal) >= 0 && closing_along(m, face.normal) > LEAVING;
    if (!has_left && (on_seam || stays_clear(m, face.normal, height - c.radius)))
        p.normal = face.normal;
    p.glides = on_seam && g.distance > -c.radius && dot(g.normal, face.normal) < OVER_SEAM;
    return p;
}

static void add_point(patch *found, vec3 position, double distance, double reach)
{
    if (distance <= reach)
        found->points[found->count++] = (patch_point){position, distance};
}

static void lay_on_face(const shape_pair *m, double reach, patch *found)
{
    polygon face, axis;
    face_toward(m->b, found->normal, &face);
    if (dot(face.normal, found->normal) < LYING)
        return;
    capsule c = capsule_of(m->a);
    axis.count = 2;
    axis.corners[0] = c.a;
    axis.corners[1] = c.b;
    clip_to_face(&axis, &face, face.normal);
    for (uint32_t i = 0; i < axis.count; i++)
        add_point(found, add_scaled(axis.corners[i], found->normal, -c.radius),
                  dot(sub(axis.corners[i], face.corners[0]), face.normal) - c.radius, reach);
}

static void lay_on_capsule(const shape_pair *m, double reach, patch *found)
{
    if (m->b.collider->shape->half_length == 0 || magnitude(dot(m->a->axes.y, m->b.collider->axes.y)) < LYING)
        return;
    capsule a = capsule_of(m->a), b = capsule_of(m->b.collider);
    for (int end = 0; end < 2; end++) {
        vec3 on_a = nearest_on_segment(a.a, a.b, end ? b.a : b.b);
        vec3 apart = sub(on_a, nearest_on_segment(b.a, b.b, on_a));
        if (dot(apart, found->normal) > LYING * length(apart))
            add_point(found, add_scaled(on_a, found->normal, -a.radius), length(apart) - a.radius - b.radius,
                      reach);
    }
}

void points_of_round(const shape_pair *m, const separation *p, double reach, patch *found)
{
    if (m->a->shape->half_length > 0)
        (has_faces(m->b) ? lay_on_face : lay_on_capsule)(m, reach, found);
    for (uint32_t i = 0; i < found->count; i++)
        if (found->points[i].gap < p->gap.distance + 0.0005)
            return;
    // On the patch's normal through the axis. Anywhere else, rolling would seem to drive it into the surface.
    double radius = m->a->shape->radius;
    vec3 on_axis = add_scaled(p->gap.point, p->gap.normal, p->gap.distance + radius);
    add_point(found, add_scaled(on_axis, found->normal, -radius), p->gap.distance, reach);
}

// ---- Spheres of the level ----

// Of the body's core: a box or hull itself, or a capsule's axis.
static vec3 nearest_to(const shape_pair *m, vec3 point)
{
    const collider *a = m->a;
    if (a->shape->type == ORR_BOX)
        return point_to_world(
            a, highest(lowest(point_to_local(a, point), a->shape->half), negate(a->shape->half)));
    if (a->shape->type == ORR_HULL)
        return capsule_gap(&(capsule){point, point, 0}, (piece){a, NULL}).point;
    capsule c = capsule_of(a);
    return nearest_on_segment(c.a, c.b, point);
}

separation separate_from_sphere(const shape_pair *m)
{
    const collider *sphere = m->b.collider;
    vec3 nearest = nearest_to(m, sphere->position);
    vec3 apart = sub(nearest, sphere->position);
    double distance = length(apart);
    vec3 normal =
        distance > 1e-9 ? scale(apart, 1 / distance) : unit_or(sub(m->center, sphere->position), Y_AXIS);
    return (separation){
        {distance - sphere->shape->radius - m->a->shape->radius, normal, nearest}, normal, false};
}

// The nearest point rolls as the body tilts, and a patch that went with it would never feel the tilt. So
// while that point is nearly under the centre of mass, the dent stays right under it.
static vec3 middle_of_dent(const shape_pair *m, const separation *p, vec3 face_normal, double rim)
{
    vec3 aside = flatten(sub(m->center, p->gap.point), face_normal);
    bool lies_flat = dot(face_normal, p->normal) < 1e-9 - 1;
    return lies_flat ? add_scaled(p->gap.point, aside, clamp(2 - 2 * length(aside) / rim, 0, 1))
                     : p->gap.point;
}

// A flat face meets a sphere at one point, on which a stack would rock. So the face's corners are drawn in to
// the rim of a shallow dent around that point, and the face rests on those.
void points_on_sphere(const shape_pair *m, const separation *p, double reach, patch *found)
{
    const collider *sphere = m->b.collider;
    const shape *s = m->a->shape;
    polygon face;
    if (is_round(s)) {
        capsule c = capsule_of(m->a);
        face.count = s->half_length > 0 ? 2 : 1;
        face.corners[0] = c.a;
        face.corners[1] = c.b;
    } else {
        face_toward((piece){m->a, NULL}, negate(p->normal), &face);
    }
    double rim = sqrt(2 * SPHERE_DENT * sphere->shape->radius);
    vec3 middle = is_round(s) ? p->gap.point : middle_of_dent(m, p, face.normal, rim);
    patch_point points[MAX_FACE_CORNERS + 1];
    uint32_t count = 0;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < face.count; i++) {
        vec3 point = move_toward(middle, face.corners[i], rim);
        double distance = length(sub(point, sphere->position)) - sphere->shape->radius - s->radius;
        points[count] = (patch_point){add_scaled(point, p->normal, -s->radius), distance};
        count += distance <= reach;
        least = minimum(least, distance);
    }
    if (least > p->gap.distance + 2 * SPHERE_DENT)
        points[count++] = (patch_point){add_scaled(p->gap.point, p->normal, -s->radius), p->gap.distance};
    reduce_points(found, points, count, m->center);
}
