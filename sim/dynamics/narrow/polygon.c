#include "sim/dynamics/narrow/polygon.h"

#include <assert.h>

#include "sim/collide/compound.h"
#include "sim/math/hints.h"

// Corners this near an edge are on it, so that equal faces clip to four points and not to eight.
#define ON_EDGE 0.0005
// Gaps that differ by less than this are about the same.
#define LEVEL_GAP 0.0002
// A load presses one side of a face in further than the other, by up to this. If that decided which points
// were kept, they would change from tick to tick and shake a stack.
#define BEARING_DEPTH 0.003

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

NEVER_INLINE static double extent_of_parts(const collider *whole, vec3 direction)
{
    double most = -DBL_MAX;
    for (uint32_t i = 0; i < whole->shape->compound->count; i++) {
        collider part = part_collider(whole, i);
        most = maximum(most,
                       dot(sub(part.position, whole->position), direction) + extent_along(&part, direction));
    }
    return most;
}

double extent_along(const collider *c, vec3 direction)
{
    const shape *s = c->shape;
    assert(!has_triangles(s));
    vec3 local = to_local(&c->axes, direction);
    if (s->type == ORR_BOX)
        return dot(magnitudes(local), s->half);
    if (is_round(s))
        return s->radius + s->half_length * magnitude(local.y);
    if (is_compound(s))
        return extent_of_parts(c, direction);
    return dot(s->hull->vertices[furthest_vertex(s->hull, local)], local);
}

rectangle box_rectangle(const collider *c, vec3 local)
{
    const vec3 *axes[5] = {&c->axes.x, &c->axes.y, &c->axes.z, &c->axes.x, &c->axes.y};
    vec3 half = c->shape->half;
    double halves[5] = {half.x, half.y, half.z, half.x, half.y};
    int axis = longest_axis(local);
    double side = component(local, axis) < 0 ? -1 : 1;
    vec3 normal = scale(*axes[axis], side);
    return (rectangle){add_scaled(c->position, normal, halves[axis]),
                       {scale(*axes[axis + 1], side), *axes[axis + 2], normal},
                       halves[axis + 1],
                       halves[axis + 2]};
}

void set_parallelogram(polygon *face, vec3 middle, vec3 u, vec3 v)
{
    face->count = 4;
    face->corners[0] = add(middle, add(u, v));
    face->corners[1] = sub(middle, sub(u, v));
    face->corners[2] = sub(middle, add(u, v));
    face->corners[3] = add(middle, sub(u, v));
}

ALL_INLINE static void box_face(const collider *c, vec3 direction, polygon *face)
{
    rectangle r = box_rectangle(c, to_local(&c->axes, direction));
    face->normal = r.axes.z;
    set_parallelogram(face, r.middle, scale(r.axes.x, r.half_x), scale(r.axes.y, r.half_y));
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
    assert(face->count >= 3 && face->count <= MAX_FACE_CORNERS && subject->count <= MAX_FACE_CORNERS);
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

void clip_to_rectangle(polygon *subject, double half_x, double half_y)
{
    vec3 low = subject->corners[0], high = low;
    for (uint32_t i = 1; i < subject->count; i++) {
        low = lowest(low, subject->corners[i]);
        high = highest(high, subject->corners[i]);
    }
    uint32_t passed = (uint32_t)(high.x > half_x + ON_EDGE) | (uint32_t)(high.y > half_y + ON_EDGE) << 1 |
                      (uint32_t)(-low.x > half_x + ON_EDGE) << 2 | (uint32_t)(-low.y > half_y + ON_EDGE) << 3;
    for (; passed; passed &= passed - 1) {
        int edge = __builtin_ctz(passed);
        double side = 1 - (edge & 2), half = component((vec3){half_x, half_y, 0}, edge % 2);
        double outside[2 * MAX_FACE_CORNERS];
        for (uint32_t i = 0; i < subject->count; i++)
            outside[i] = side * component(subject->corners[i], edge % 2) - half;
        cut(subject, outside, ON_EDGE);
    }
}

// ---- Choosing four points ----

// Points compete by how little the body would have to tip to land on them: the rise over the run. So those
// that bear it come first, and among them the outermost.
typedef struct selection {
    const patch_point *points, *end;
    vec3 center;  // of the body's mass
    double level; // the gap up to which points bear alike
    const patch_point *best;
    double run, rise; // the best's
} selection;

static void consider(selection *c, const patch_point *p, double run)
{
    double rise = maximum(p->gap - c->level, 0) + LEVEL_GAP;
    if (run > ON_EDGE && run * c->rise > c->run * rise) {
        c->best = p;
        c->run = run;
        c->rise = rise;
    }
}

static void consider_beyond(selection *c, vec3 from, vec3 outward)
{
    for (const patch_point *p = c->points; p < c->end; p++)
        consider(c, p, dot(sub(p->position, from), outward));
}

static vec3 outward_from(vec3 from, vec3 to, vec3 normal)
{
    return unit_or(cross(sub(to, from), normal), ZERO);
}

static bool keep_best(selection *c, patch *found)
{
    if (!c->best)
        return false;
    found->points[found->count++] = *c->best;
    *c = (selection){c->points, c->end, c->center, c->level, .rise = 1};
    return true;
}

// The deepest may lie in the middle of a flat face, where it would bear nothing that the rest can't.
static selection choose_first(const patch_point *points, uint32_t count, vec3 center)
{
    const patch_point *deepest = points;
    for (uint32_t i = 1; i < count; i++)
        deepest = points[i].gap < deepest->gap ? &points[i] : deepest;
    double level = clamp(0, deepest->gap, deepest->gap + maximum(BEARING_DEPTH, -deepest->gap / 2));
    selection c = {points, points + count, center, level, deepest, .rise = 1};
    for (const patch_point *p = points; p < c.end; p++)
        if (p->gap < level + LEVEL_GAP)
            consider(&c, p, length(sub(p->position, points->position)));
    return c;
}

// The second and third lie past the centre of mass if any do, so that the body can't tip off all three.
static void choose_second(selection *c, vec3 first, vec3 normal)
{
    vec3 inward = flatten(sub(c->center, first), normal);
    for (int anywhere = 0; anywhere < 2 && !c->best; anywhere++)
        for (const patch_point *p = c->points; p < c->end; p++)
            if (anywhere || dot(sub(p->position, c->center), inward) > 0)
                consider(c, p, length(sub(p->position, first)));
}

static void choose_third(selection *c, vec3 first, vec3 second, vec3 normal)
{
    vec3 side = outward_from(first, second, normal);
    side = dot(sub(c->center, first), side) < 0 ? negate(side) : side;
    consider_beyond(c, c->center, side);
    if (c->best)
        return;
    consider_beyond(c, first, side);
    consider_beyond(c, first, negate(side));
}

static void choose_fourth(selection *c, const patch_point kept[3])
{
    vec3 normal = cross(sub(kept[1].position, kept[0].position), sub(kept[2].position, kept[0].position));
    for (int i = 0; i < 3; i++)
        consider_beyond(c, kept[i].position,
                        outward_from(kept[i].position, kept[(i + 1) % 3].position, normal));
}

NEVER_INLINE static void choose_four(patch *found, const patch_point *points, uint32_t count, vec3 center)
{
    found->count = 0;
    selection c = choose_first(points, count, center);
    keep_best(&c, found);
    choose_second(&c, found->points[0].position, found->normal);
    if (!keep_best(&c, found))
        return;
    choose_third(&c, found->points[0].position, found->points[1].position, found->normal);
    if (!keep_best(&c, found))
        return;
    choose_fourth(&c, found->points);
    keep_best(&c, found);
}

void reduce_points(patch *found, const patch_point *points, uint32_t count, vec3 center)
{
    if (count > PATCH_POINTS) {
        choose_four(found, points, count, center);
        return;
    }
    found->count = count;
    for (uint32_t i = 0; i < count; i++)
        found->points[i] = points[i];
}
