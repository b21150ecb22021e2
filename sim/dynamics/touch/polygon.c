#include "sim/dynamics/touch/polygon.h"

// Corners this near an edge are on it, so that equal faces clip to four points and not to eight.
#define ON_EDGE 0.0005

static uint32_t furthest_vertex(const hull *h, vec3 direction)
{
    uint32_t best = 0;
    double most = -DBL_MAX;
    for (uint32_t i = 0; i < h->vertex_count; i++) {
        double along = dot(h->vertices[i], direction);
        best = along > most ? i : best;
        most = maximum(along, most);
    }
    return best;
}

double extent_along(const collider *c, vec3 direction)
{
    const shape *s = c->shape;
    vec3 local = to_local(&c->axes, direction);
    if (s->type == ORR_BOX)
        return dot(magnitudes(local), s->half);
    return dot(s->hull->vertices[furthest_vertex(s->hull, local)], local);
}

double inner_radius(const shape *s, vec3 center)
{
    if (is_round(s))
        return s->radius;
    if (s->type == ORR_BOX) {
        vec3 room = sub(s->half, magnitudes(center));
        return maximum(minimum(room.x, minimum(room.y, room.z)), 0);
    }
    double least = DBL_MAX;
    for (uint32_t i = 0; i < s->hull->face_count; i++)
        least = minimum(least, s->hull->faces[i].offset - dot(s->hull->faces[i].normal, center));
    return maximum(least, 0);
}

static void box_face(const collider *c, vec3 direction, polygon *face)
{
    const vec3 *axes[5] = {&c->axes.x, &c->axes.y, &c->axes.z, &c->axes.x, &c->axes.y};
    vec3 half = c->shape->half;
    double halves[5] = {half.x, half.y, half.z, half.x, half.y};
    vec3 local = to_local(&c->axes, direction);
    int axis = longest_axis(local);
    double side = component(local, axis) < 0 ? -1 : 1;

    face->normal = scale(*axes[axis], side);
    vec3 middle = add_scaled(c->position, face->normal, halves[axis]);
    vec3 u = scale(*axes[axis + 1], halves[axis + 1] * side);
    vec3 v = scale(*axes[axis + 2], halves[axis + 2]);
    face->count = 4;
    face->corners[0] = add(middle, add(u, v));
    face->corners[1] = sub(middle, sub(u, v));
    face->corners[2] = sub(middle, add(u, v));
    face->corners[3] = add(middle, sub(u, v));
}

static const hull_face *best_face_at(const hull *h, uint32_t vertex, vec3 direction)
{
    const hull_face *best = &h->faces[0];
    double most = -DBL_MAX;
    for (uint32_t i = 0; i < h->edge_count; i++) {
        const hull_edge *edge = &h->edges[i];
        if (edge->ends[0] != vertex && edge->ends[1] != vertex)
            continue;
        for (int side = 0; side < 2; side++) {
            const hull_face *face = &h->faces[edge->faces[side]];
            double along = dot(face->normal, direction);
            best = along > most ? face : best;
            most = maximum(along, most);
        }
    }
    return best;
}

static void face_of_hull(const collider *c, vec3 direction, polygon *face)
{
    const hull *h = c->shape->hull;
    vec3 local = to_local(&c->axes, direction);
    const hull_face *best = best_face_at(h, furthest_vertex(h, local), local);
    face->normal = to_world(&c->axes, best->normal);
    face->count = best->count < MAX_FACE_CORNERS ? best->count : MAX_FACE_CORNERS;
    for (uint32_t i = 0; i < face->count; i++)
        face->corners[i] =
            point_to_world(c, h->vertices[h->corners[best->first + i * best->count / face->count]]);
}

void face_toward(piece p, vec3 direction, polygon *face)
{
    if (p.triangle) {
        bool front = dot(p.triangle->normal, direction) >= 0;
        face->normal = front ? p.triangle->normal : negate(p.triangle->normal);
        face->count = 3;
        for (int i = 0; i < 3; i++)
            face->corners[i] = p.triangle->corners[front ? i : 2 - i];
    } else if (p.collider->shape->type == ORR_BOX) {
        box_face(p.collider, direction, face);
    } else {
        face_of_hull(p.collider, direction, face);
    }
}

// `outside` is each corner's distance past the cut, in any unit that `slack` shares.
static void cut(polygon *subject, const double *outside, double slack)
{
    vec3 kept[2 * MAX_FACE_CORNERS + 2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < subject->count && count < 2 * MAX_FACE_CORNERS - 1; i++) {
        uint32_t next = i + 1 < subject->count ? i + 1 : 0;
        double here = outside[i], there = outside[next];
        if (here <= slack)
            kept[count++] = subject->corners[i];
        bool crosses = minimum(here, there) < -slack && maximum(here, there) > slack;
        if (crosses && (subject->count > 2 || i == 0))
            kept[count++] = add_scaled(subject->corners[i], sub(subject->corners[next], subject->corners[i]),
                                       here / (here - there));
    }
    subject->count = count;
    for (uint32_t i = 0; i < count; i++)
        subject->corners[i] = kept[i];
}

void clip_to_face(polygon *subject, const polygon *face, vec3 along)
{
    vec3 from = face->corners[face->count - 1];
    for (uint32_t edge = 0; edge < face->count; edge++) {
        vec3 outward = cross(sub(face->corners[edge], from), along);
        from = face->corners[edge];
        double outside[2 * MAX_FACE_CORNERS];
        double most = 0;
        for (uint32_t i = 0; i < subject->count; i++) {
            outside[i] = dot(sub(subject->corners[i], from), outward);
            most = maximum(outside[i], most);
        }
        if (square(most) > square(ON_EDGE) * length_squared(outward))
            cut(subject, outside, ON_EDGE * length(outward));
    }
}

// The point furthest along a direction, if it is past `from`.
static const patch_point *furthest_past(const patch_point *points, uint32_t count, vec3 from, vec3 direction)
{
    const patch_point *best = NULL;
    double most = ON_EDGE * length(direction);
    for (uint32_t i = 0; i < count; i++) {
        double along = dot(sub(points[i].position, from), direction);
        best = along > most ? &points[i] : best;
        most = maximum(along, most);
    }
    return best;
}

static const patch_point *furthest_from(const patch_point *points, uint32_t count, vec3 from)
{
    const patch_point *best = points;
    for (uint32_t i = 1; i < count; i++)
        if (length_squared(sub(points[i].position, from)) > length_squared(sub(best->position, from)))
            best = &points[i];
    return best;
}

// Of points that are about as deep as any, the outermost: on a flat face, depth alone is noise.
static const patch_point *deepest_outermost(const patch_point *points, uint32_t count)
{
    const patch_point *deepest = points;
    for (uint32_t i = 1; i < count; i++)
        deepest = points[i].gap < deepest->gap ? &points[i] : deepest;
    const patch_point *best = deepest;
    for (uint32_t i = 0; i < count; i++) {
        bool further = length_squared(sub(points[i].position, points[0].position)) >
                       length_squared(sub(best->position, points[0].position));
        best = further && points[i].gap < deepest->gap + ON_EDGE ? &points[i] : best;
    }
    return best;
}

void keep_widest(patch *found, const patch_point *points, uint32_t count)
{
    if (count <= PATCH_POINTS) {
        found->count = count;
        for (uint32_t i = 0; i < count; i++)
            found->points[i] = points[i];
        return;
    }
    const patch_point *first = deepest_outermost(points, count);
    const patch_point *second = furthest_from(points, count, first->position);
    vec3 side = cross(sub(second->position, first->position), found->normal);
    const patch_point *chosen[PATCH_POINTS] = {first, second,
                                               furthest_past(points, count, first->position, side),
                                               furthest_past(points, count, first->position, negate(side))};
    found->count = 0;
    for (int i = 0; i < PATCH_POINTS; i++)
        if (chosen[i])
            found->points[found->count++] = *chosen[i];
}
