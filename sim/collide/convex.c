// Any convex piece against any other, by the Gilbert-Johnson-Keerthi search for closest points.
#include "sim/collide/distance.h"

#include "sim/collide/compound.h"

#define MAX_SEARCH_STEPS 48
#define MAX_SWEEP_STEPS 32

// Points of the difference between two clouds, and the weights that mix them into its point nearest to zero.
typedef struct simplex {
    vec3 points[4], on_second[4];
    double weights[4];
    uint32_t count;
} simplex;

static vec3 furthest_along(const point_set *c, vec3 direction)
{
    uint32_t best = 0;
    double furthest = dot(c->points[0], direction);
    for (uint32_t i = 1; i < c->count; i++) {
        double reach = dot(c->points[i], direction);
        if (reach > furthest) {
            furthest = reach;
            best = i;
        }
    }
    return c->points[best];
}

static vec3 mixed(const vec3 *points, const double *weights, uint32_t count)
{
    vec3 sum = ZERO;
    for (uint32_t i = 0; i < count; i++)
        sum = add_scaled(sum, points[i], weights[i]);
    return sum;
}

// Weights, not yet divided by their sum, of the point nearest to zero in the span of the points.
static void span_weights(simplex *s)
{
    const vec3 *p = s->points;
    if (s->count == 1) {
        s->weights[0] = 1;
    } else if (s->count == 2) {
        s->weights[0] = dot(p[1], sub(p[1], p[0]));
        s->weights[1] = dot(p[0], sub(p[0], p[1]));
    } else if (s->count == 3) {
        vec3 normal = cross(sub(p[1], p[0]), sub(p[2], p[0]));
        for (int i = 0; i < 3; i++)
            s->weights[i] = dot(normal, cross(p[(i + 1) % 3], p[(i + 2) % 3]));
    } else {
        double sign = dot(sub(p[1], p[0]), cross(sub(p[2], p[0]), sub(p[3], p[0]))) < 0 ? -1 : 1;
        for (int i = 0; i < 4; i++)
            s->weights[i] =
                (i % 2 ? -sign : sign) * dot(p[(i + 1) % 4], cross(p[(i + 2) % 4], p[(i + 3) % 4]));
    }
}

// Keeps the points that the nearest point needs, and returns its squared distance. The last point is the
// newest, and is always needed.
static double reduce(simplex *s)
{
    span_weights(s);
    double sum = 0;
    bool inside = true;
    for (uint32_t i = 0; i < s->count; i++) {
        sum += s->weights[i];
        inside &= s->weights[i] > 0;
    }
    if (inside) {
        for (uint32_t i = 0; i < s->count; i++)
            s->weights[i] /= sum;
        return length_squared(mixed(s->points, s->weights, s->count));
    }
    simplex whole = *s;
    double least = DBL_MAX;
    for (uint32_t dropped = 0; dropped + 1 < whole.count; dropped++) {
        simplex part = {.count = 0};
        for (uint32_t i = 0; i < whole.count; i++) {
            part.points[part.count] = whole.points[i];
            part.on_second[part.count] = whole.on_second[i];
            part.count += i != dropped;
        }
        double squared = reduce(&part);
        if (squared < least) {
            least = squared;
            *s = part;
        }
    }
    return least;
}

bool closest_points(const point_set *first, const point_set *second, vec3 *on_first, vec3 *on_second)
{
    simplex s = {{sub(first->points[0], second->points[0])}, {second->points[0]}, {1}, 1};
    vec3 nearest = s.points[0];
    double squared = length_squared(nearest);
    for (int step = 0; step < MAX_SEARCH_STEPS && squared > 1e-18; step++) {
        simplex next = s;
        next.on_second[s.count] = furthest_along(second, nearest);
        next.points[s.count] = sub(furthest_along(first, negate(nearest)), next.on_second[s.count]);
        if (squared - dot(nearest, next.points[next.count++]) <= 1e-12 * squared)
            break;
        double closer = reduce(&next);
        if (closer >= squared)
            break;
        s = next;
        nearest = mixed(s.points, s.weights, s.count);
        squared = s.count == 4 && closer < 1e-12 ? 0 : closer;
        if (s.count == 4)
            break;
    }
    *on_second = mixed(s.on_second, s.weights, s.count);
    *on_first = add(*on_second, nearest);
    return squared > 1e-18;
}

// A piece's corners, or the ends of its axis, from `origin` so that they are small numbers.
static point_set cloud_of(piece p, vec3 origin, vec3 *room)
{
    const collider *c = p.collider;
    const shape *s = c->shape;
    vec3 center = sub(c->position, origin);
    uint32_t count = p.triangle            ? 3
                     : s->type == ORR_BOX  ? 8
                     : s->type == ORR_HULL ? s->hull->vertex_count
                                           : 2;
    for (uint32_t i = 0; i < count; i++) {
        if (p.triangle)
            room[i] = sub(p.triangle->corners[i], origin);
        else if (is_round(s))
            room[i] = add_scaled(center, c->axes.y, i ? s->half_length : -s->half_length);
        else if (s->type == ORR_HULL)
            room[i] = add(center, to_world(&c->axes, s->hull->vertices[i]));
        else
            room[i] = add(center, to_world(&c->axes, (vec3){i & 1 ? s->half.x : -s->half.x,
                                                            i & 2 ? s->half.y : -s->half.y,
                                                            i & 4 ? s->half.z : -s->half.z}));
    }
    return (point_set){room, count};
}

gap convex_gap(piece moved, vec3 offset, piece obstacle)
{
    vec3 first_room[ORR_MAX_HULL_POINTS], second_room[ORR_MAX_HULL_POINTS];
    vec3 origin = add(moved.collider->position, offset);
    point_set first = cloud_of(moved, moved.collider->position, first_room);
    point_set second = cloud_of(obstacle, origin, second_room);
    double radius = obstacle.collider->shape->radius;
    double radii = moved.collider->shape->radius + radius;
    vec3 apart = obstacle.triangle ? obstacle.triangle->normal
                                   : unit_or(sub(origin, obstacle.collider->position), Y_AXIS);
    vec3 on_first, on_second;
    if (!closest_points(&first, &second, &on_first, &on_second))
        return (gap){-radii - 1e-9, apart, add(origin, on_second)};
    vec3 normal = unit_or(sub(on_first, on_second), apart);
    return (gap){length(sub(on_first, on_second)) - radii, normal,
                 add(origin, add_scaled(on_second, normal, radius))};
}

bool solids_touch(const collider *a, const collider *b)
{
    for (part_walk first = walk_parts(a, tight_bounds(b)); next_part(&first);)
        for (part_walk second = walk_parts(b, tight_bounds(&first.part)); next_part(&second);)
            if (convex_gap((piece){&first.part, NULL}, ZERO, (piece){&second.part, NULL}).distance <= 0)
                return true;
    return false;
}

// The plane between the closest points has the whole obstacle behind it, so it is safe to go that far.
static double sweep_piece(piece moved, vec3 displacement, piece obstacle, double margin, gap *at)
{
    double share = 0;
    for (int step = 0; step < MAX_SWEEP_STEPS; step++) {
        *at = convex_gap(moved, scale(displacement, share), obstacle);
        double closing = -dot(at->normal, displacement);
        if (closing <= 0 || at->distance - closing * (1 - share) >= margin)
            return 1;
        if (at->distance <= margin + 1e-5)
            break;
        // Stopping a little short keeps the shapes apart, where their gap has a direction.
        share += (at->distance - margin - 0.5e-5) / closing;
    }
    return share;
}

double convex_sweep(piece moved, vec3 displacement, piece obstacle, double margin, gap *at)
{
    if (!is_compound(moved.collider->shape) && !is_compound(obstacle.collider->shape))
        return sweep_piece(moved, displacement, obstacle, margin, at);
    double first = 1;
    *at = (gap){.distance = DBL_MAX};
    aabb reached = aabb_grown(aabb_swept(tight_bounds(obstacle.collider), negate(displacement)), margin);
    for (part_walk a = walk_parts(moved.collider, reached); next_part(&a);) {
        aabb path = aabb_grown(aabb_swept(tight_bounds(&a.part), displacement), margin);
        for (part_walk b = walk_parts(obstacle.collider, path); next_part(&b);) {
            gap there;
            double share = sweep_piece((piece){&a.part, moved.triangle}, displacement,
                                       (piece){&b.part, obstacle.triangle}, margin, &there);
            *at = share < first ? there : *at;
            first = minimum(first, share);
        }
    }
    return first;
}
