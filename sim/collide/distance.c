// A capsule against each kind of piece, in closed form where there is one.
#include "sim/collide/distance.h"

#include <assert.h>

#include "sim/collide/compound.h"
#include "sim/math/hints.h"

// Nearer than this, the line between two closest points is rounding and not a direction.
#define TOUCHING 1e-7

static double share_along(vec3 direction, vec3 offset)
{
    double squared = length_squared(direction);
    return squared > 1e-24 ? clamp(dot(offset, direction) / squared, 0, 1) : 0;
}

void closest_on_segments(vec3 a0, vec3 a1, vec3 b0, vec3 b1, double *along_a, double *along_b)
{
    vec3 a = sub(a1, a0), b = sub(b1, b0), between = sub(b0, a0);
    vec3 normal = cross(a, b);
    double squared = length_squared(normal);
    bool parallel = squared <= 1e-18 * length_squared(a) * length_squared(b);
    double on_lines = parallel ? 0 : clamp(dot(cross(between, b), normal) / squared, 0, 1);
    *along_b = share_along(b, sub(scale(a, on_lines), between));
    *along_a = share_along(a, add_scaled(between, b, *along_b));
}

static gap gap_between(vec3 on_axis, vec3 on_obstacle, double radius, vec3 fallback)
{
    vec3 offset = sub(on_axis, on_obstacle);
    double distance = length(offset);
    return (gap){distance - radius, distance > TOUCHING ? scale(offset, 1 / distance) : fallback,
                 on_obstacle};
}

static gap round_gap(const capsule *c, const collider *round)
{
    vec3 axis = sub(c->b, c->a);
    vec3 core = round->position;
    double along;
    if (round->shape->half_length == 0) {
        along = share_along(axis, sub(core, c->a));
    } else {
        capsule other = capsule_at(round->shape, core, round->axes.y);
        double along_other;
        closest_on_segments(c->a, c->b, other.a, other.b, &along, &along_other);
        core = add_scaled(other.a, sub(other.b, other.a), along_other);
    }
    gap g = gap_between(add_scaled(c->a, axis, along), core, c->radius + round->shape->radius, ZERO);
    if (is_zero(g.normal))
        g.normal = any_perpendicular(round->axes.y);
    g.point = add_scaled(core, g.normal, round->shape->radius);
    return g;
}

static vec3 clamp_to_box(vec3 point, vec3 half)
{
    return lowest(highest(point, negate(half)), half);
}

// How fast the squared distance to the box grows along the segment, halved.
static double recession(vec3 start, vec3 direction, vec3 half, double t)
{
    vec3 point = add_scaled(start, direction, t);
    return dot(sub(point, clamp_to_box(point, half)), direction);
}

// The recession rises along the segment, and is linear between the planes of the box's faces.
static double closest_share_to_box(vec3 start, vec3 direction, vec3 half)
{
    double low = 0, at_low = recession(start, direction, half, 0);
    if (at_low >= 0)
        return 0;
    double high = 1, at_high = recession(start, direction, half, 1);
    if (at_high <= 0)
        return 1;
    for (int plane = 0; plane < 6; plane++) {
        double rate = component(direction, plane / 2);
        double edge = plane % 2 ? component(half, plane / 2) : -component(half, plane / 2);
        double t = rate != 0 ? (edge - component(start, plane / 2)) / rate : 0;
        if (t <= low || t >= high)
            continue;
        double at = recession(start, direction, half, t);
        if (at < 0) {
            low = t;
            at_low = at;
        } else {
            high = t;
            at_high = at;
        }
    }
    return low + (high - low) * at_low / (at_low - at_high);
}

// Keeps the plane that the axis from a to b has least far to go to be outside.
static void try_way_out(vec3 a, vec3 b, vec3 normal, double offset, double radius, gap *best)
{
    vec3 deepest = dot(normal, a) <= dot(normal, b) ? a : b;
    double height = dot(normal, deepest) - offset;
    if (height - radius > best->distance)
        *best = (gap){height - radius, normal, add_scaled(deepest, normal, -height)};
}

static gap gap_to_world(const collider *c, gap local)
{
    return (gap){local.distance, to_world(&c->axes, local.normal), point_to_world(c, local.point)};
}

static gap box_gap(const capsule *c, const collider *box)
{
    vec3 half = box->shape->half;
    vec3 a = point_to_local(box, c->a);
    vec3 axis = to_local(&box->axes, sub(c->b, c->a));
    vec3 on_axis = add_scaled(a, axis, closest_share_to_box(a, axis, half));
    gap g = gap_between(on_axis, clamp_to_box(on_axis, half), c->radius, ZERO);
    if (is_zero(g.normal)) {
        g.distance = -DBL_MAX;
        for (int face = 0; face < 6; face++)
            try_way_out(a, add(a, axis), scale(unit_axis(face / 2), face % 2 ? -1 : 1),
                        component(half, face / 2), c->radius, &g);
    }
    return gap_to_world(box, g);
}

NEVER_INLINE static gap hull_gap(const capsule *c, const collider *obstacle)
{
    const hull *h = obstacle->shape->hull;
    vec3 ends[] = {point_to_local(obstacle, c->a), point_to_local(obstacle, c->b)};
    vec3 on_axis, on_hull;
    if (closest_points(&(point_set){ends, 2}, &(point_set){h->vertices, h->vertex_count}, &on_axis,
                       &on_hull)) {
        gap g = gap_between(on_axis, on_hull, c->radius, ZERO);
        if (!is_zero(g.normal))
            return gap_to_world(obstacle, g);
    }
    gap g = {.distance = -DBL_MAX};
    for (uint32_t i = 0; i < h->face_count; i++)
        try_way_out(ends[0], ends[1], h->faces[i].normal, h->faces[i].offset, c->radius, &g);
    return gap_to_world(obstacle, g);
}

bool is_over_triangle(const triangle *t, vec3 point, double slack)
{
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vec3 edge = sub(t->corners[(i + 1) % 3], t->corners[i]);
        double inside = dot(cross(edge, sub(point, t->corners[i])), t->normal);
        if (inside < 0 && square(inside) >= square(slack) * length_squared(edge))
            return false;
    }
    return true;
}

NEVER_INLINE ALL_INLINE static gap triangle_gap(const capsule *c, const triangle *t, bool one_sided)
{
    double height_a = dot(sub(c->a, t->corners[0]), t->normal);
    double height_b = dot(sub(c->b, t->corners[0]), t->normal);
    double side = height_a + height_b >= 0 ? 1 : -1;
    bool crosses = (height_a < 0) != (height_b < 0);
    if (crosses && one_sided)
        side = 1;
    vec3 normal = scale(t->normal, side);
    bool a_is_lower = side * height_a <= side * height_b;
    vec3 lower = a_is_lower ? c->a : c->b;
    double height = side * (a_is_lower ? height_a : height_b);
    vec3 axis = sub(c->b, c->a);
    if (is_over_triangle(t, crosses ? add_scaled(c->a, axis, height_a / (height_a - height_b)) : lower, 0))
        return (gap){height - c->radius, normal, add_scaled(lower, normal, -height)};

    // Otherwise an edge is closest, unless an end of an axis that crosses beside the triangle is over it.
    vec3 on_axis = ZERO, on_triangle = ZERO;
    double least = DBL_MAX;
    for (int i = 0; i < (crosses ? 5 : 3); i++) {
        vec3 from, to;
        if (i < 3) {
            double along, along_edge;
            closest_on_segments(c->a, c->b, t->corners[i], t->corners[(i + 1) % 3], &along, &along_edge);
            from = add_scaled(c->a, axis, along);
            to = add_scaled(t->corners[i], sub(t->corners[(i + 1) % 3], t->corners[i]), along_edge);
        } else {
            from = i == 3 ? c->a : c->b;
            to = add_scaled(from, t->normal, i == 3 ? -height_a : -height_b);
        }
        if (length_squared(sub(from, to)) < least && (i < 3 || is_over_triangle(t, from, 0))) {
            least = length_squared(sub(from, to));
            on_axis = from;
            on_triangle = to;
        }
    }
    return gap_between(on_axis, on_triangle, c->radius, normal);
}

bool misses_box(const capsule *c, vec3 displacement, const collider *box, double margin)
{
    vec3 middle = point_to_local(box, scale(add(add(c->a, c->b), displacement), 0.5));
    vec3 spread = add(magnitudes(to_local(&box->axes, sub(c->b, c->a))),
                      magnitudes(to_local(&box->axes, displacement)));
    vec3 gaps = sub(magnitudes(middle), add_scaled(box->shape->half, spread, 0.5));
    return maximum(gaps.x, maximum(gaps.y, gaps.z)) > c->radius + margin;
}

// By the plane that touches its side and faces the moving one.
bool misses_side(const capsule *c, vec3 displacement, const collider *round, double margin)
{
    vec3 from_a = sub(c->a, round->position), from_b = sub(c->b, round->position);
    vec3 outward = flatten(add(from_a, from_b), round->axes.y);
    double least =
        minimum(dot(from_a, outward), dot(from_b, outward)) + minimum(dot(displacement, outward), 0);
    // The sum is for a capsule on the other's axis, where `outward` is only rounding.
    return least * magnitude(least) >
           square(round->shape->radius + c->radius + margin) * length_squared(outward) + 1e-6;
}

// The least that a capsule's axis is ever in front of a plane, times the length of its normal.
static double least_height(const capsule *c, vec3 displacement, vec3 point, vec3 normal)
{
    return minimum(dot(sub(c->a, point), normal), dot(sub(c->b, point), normal)) +
           minimum(dot(displacement, normal), 0);
}

// Being off its plane and being outside an edge add up, as the sides of a right angle.
ALL_INLINE bool misses_triangle(const capsule *c, vec3 displacement, const triangle *t, double margin)
{
    double height_a = dot(sub(c->a, t->corners[0]), t->normal), rise = dot(displacement, t->normal);
    double height_b = dot(sub(c->b, t->corners[0]), t->normal);
    double height = maximum(minimum(height_a, height_b) + minimum(rise, 0),
                            -(maximum(height_a, height_b) + maximum(rise, 0)));
    double wanting = square(c->radius + margin) - square(maximum(height, 0));
    if (wanting <= 0 && height > 0)
        return true;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vec3 outward = cross(sub(t->corners[(i + 1) % 3], t->corners[i]), t->normal);
        if (square(maximum(least_height(c, displacement, t->corners[i], outward), 0)) >
            wanting * length_squared(outward))
            return true;
    }
    return false;
}

NEVER_INLINE static gap compound_gap(const capsule *c, const collider *whole)
{
    const compound *parts = whole->shape->compound;
    vec3 middle = point_to_local(whole, scale(add(c->a, c->b), 0.5));
    double reach = length(sub(c->b, c->a)) / 2 + c->radius;
    gap least = {.distance = DBL_MAX};
    for (uint32_t i = 0; i < parts->count; i++) {
        if (sqrt(aabb_distance_squared(&parts->bounds[i], middle)) - reach > maximum(least.distance, 0))
            continue;
        collider part = part_collider(whole, i);
        gap g = capsule_gap(c, (piece){&part, NULL});
        least = g.distance < least.distance ? g : least;
    }
    return least;
}

gap capsule_gap(const capsule *c, piece obstacle)
{
    assert(has_triangles(obstacle.collider->shape) == (obstacle.triangle != NULL));
    int32_t type = obstacle.collider->shape->type;
    if (obstacle.triangle)
        return triangle_gap(c, obstacle.triangle, type == SHAPE_TERRAIN);
    if (type == ORR_BOX)
        return box_gap(c, obstacle.collider);
    if (type == SHAPE_COMPOUND)
        return compound_gap(c, obstacle.collider);
    return type == ORR_HULL ? hull_gap(c, obstacle.collider) : round_gap(c, obstacle.collider);
}
