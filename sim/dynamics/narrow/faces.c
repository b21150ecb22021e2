// Boxes, hulls and triangles against each other: separating axes, and then one face clipped by the other.
#include "sim/dynamics/narrow/pairs.h"

#include "sim/math/hints.h"

// Another axis must part the two by this much more to displace a face's, so that normals don't flicker.
#define FACE_PREFERENCE 0.0005
// Directions whose cosine is under this are different ways out, not the same one measured twice.
#define OTHER_WAY 0.7
#define MAX_CLEAR_AXES 8
// Of a hull's edges that come near the other shape, no more than this are tried.
#define MAX_NEAR_EDGES 128

typedef struct search {
    const shape_pair *m;
    gap widest;
    uint32_t clear_count;
    vec3 clear[MAX_CLEAR_AXES]; // face normals along which the two stay clear
} search;

static void start_search(search *s, const shape_pair *m)
{
    s->m = m;
    s->widest = (gap){.distance = -DBL_MAX, .normal = Y_AXIS};
    s->clear_count = 0;
}

static void widen(gap *widest, vec3 normal, double distance, double preference)
{
    if (distance > widest->distance + preference) {
        widest->distance = distance;
        widest->normal = normal;
    }
}

static void try_face(search *s, vec3 normal, double distance, double preference)
{
    widen(&s->widest, normal, distance, preference);
    if (s->clear_count < MAX_CLEAR_AXES && stays_clear(s->m, normal, distance))
        s->clear[s->clear_count++] = normal;
}

static bool is_far(const search *s)
{
    return s->widest.distance - closing_along(s->m, s->widest.normal) > s->m->margin;
}

// A crate that slides from one tile to the next meets its side by no more than it has sunk into the first.
static separation conclude(const search *s, vec3 normal)
{
    separation p = {s->widest, normal, false};
    for (uint32_t i = 0; i < s->clear_count; i++)
        p.glides |= magnitude(dot(s->clear[i], normal)) < OTHER_WAY;
    return p;
}

// ---- Two boxes ----

// `axis` parts centres that are `apart` along it, less the two boxes' `extent`.
static inline void try_box_face(search *s, vec3 axis, double apart, double extent, double preference)
{
    double distance = magnitude(apart) - extent;
    if (distance > minimum(s->widest.distance, -s->m->graze))
        try_face(s, apart < 0 ? negate(axis) : axis, distance, preference);
}

// In a's axes: `along` is b's axis of one edge, and `span` how far b reaches across it and each of a's.
static void try_box_edges(search *s, vec3 apart, vec3 along, vec3 span)
{
    vec3 half = s->m->a->shape->half;
    vec3 size = magnitudes(along);
    vec3 offsets = cross(along, apart);
    vec3 own = {half.y * size.z + half.z * size.y, half.z * size.x + half.x * size.z,
                half.x * size.y + half.y * size.x};
    vec3 scaled = sub(magnitudes(offsets), add(own, span));
    for (int i = 0; i < 3; i++) {
        // Compared as signed squares, which spares a root for all but the best.
        double squared = 1 - square(component(along, i));
        double distance = component(scaled, i), bar = s->widest.distance + FACE_PREFERENCE;
        if (distance * magnitude(distance) > bar * magnitude(bar) * squared && squared > 1e-6) {
            double factor = 1 / sqrt(squared);
            vec3 normal = scale(cross(unit_axis(i), along), component(offsets, i) < 0 ? -factor : factor);
            widen(&s->widest, to_world(&s->m->a->axes, normal), distance * factor, 0);
        }
    }
}

// Then every axis across two edges is that of a face, give or take too little to be preferred. `size` holds
// the cosines between the two boxes' axes.
static bool share_an_axis(const mat3 *size, double reach)
{
    vec3 most = highest(size->x, highest(size->y, size->z));
    return (1 - square(maximum(most.x, maximum(most.y, most.z)))) * square(reach) <
           square(FACE_PREFERENCE / 2);
}

ALL_INLINE separation separate_boxes(const shape_pair *m)
{
    const collider *a = m->a, *b = m->b.collider;
    vec3 half_a = a->shape->half, half_b = b->shape->half;
    mat3 turn = {to_local(&a->axes, b->axes.x), to_local(&a->axes, b->axes.y), to_local(&a->axes, b->axes.z)};
    mat3 size = {magnitudes(turn.x), magnitudes(turn.y), magnitudes(turn.z)};
    vec3 apart = to_local(&a->axes, sub(a->position, b->position));
    vec3 apart_b = to_local(&turn, apart);
    vec3 extent = add(half_a, to_world(&size, half_b)), extent_b = add(half_b, to_local(&size, half_a));

    search s;
    start_search(&s, m);
    try_box_face(&s, b->axes.x, apart_b.x, extent_b.x, 0);
    try_box_face(&s, b->axes.y, apart_b.y, extent_b.y, 0);
    try_box_face(&s, b->axes.z, apart_b.z, extent_b.z, 0);
    if (is_far(&s))
        return conclude(&s, s.widest.normal);
    try_box_face(&s, a->axes.x, apart.x, extent.x, FACE_PREFERENCE);
    try_box_face(&s, a->axes.y, apart.y, extent.y, FACE_PREFERENCE);
    try_box_face(&s, a->axes.z, apart.z, extent.z, FACE_PREFERENCE);
    if (!is_far(&s) && !share_an_axis(&size, minimum(a->shape->reach, b->shape->reach))) {
        try_box_edges(&s, apart, turn.x, add_scaled(scale(size.z, half_b.y), size.y, half_b.z));
        try_box_edges(&s, apart, turn.y, add_scaled(scale(size.x, half_b.z), size.z, half_b.x));
        try_box_edges(&s, apart, turn.z, add_scaled(scale(size.y, half_b.x), size.x, half_b.y));
    }
    return conclude(&s, s.widest.normal);
}

// ---- Any box or hull ----

typedef struct convex_edge {
    vec3 from, along;
    vec3 normals[2]; // of the faces on either side
} convex_edge;

static uint32_t count_faces(const shape *s)
{
    return s->type == ORR_BOX ? 6 : s->hull->face_count;
}

// Its outward normal in world axes, and its distance from the collider's position.
static vec3 face_plane(const collider *c, uint32_t face, double *offset)
{
    const shape *s = c->shape;
    if (s->type != ORR_BOX) {
        *offset = s->hull->faces[face].offset;
        return to_world(&c->axes, s->hull->faces[face].normal);
    }
    *offset = component(s->half, (int)face / 2);
    vec3 axis = face < 2 ? c->axes.x : face < 4 ? c->axes.y : c->axes.z;
    return face % 2 ? negate(axis) : axis;
}

static uint32_t list_near_box_edges(const collider *c, vec3 local, double least, convex_edge *near)
{
    const vec3 axes[] = {c->axes.x, c->axes.y, c->axes.z};
    vec3 half = c->shape->half;
    uint32_t count = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3;
        double own = magnitude(component(local, axis)) * component(half, axis);
        for (int corner = 0; corner < 4; corner++) {
            double side_u = 1 - 2 * (corner & 1), side_v = 1 - (corner & 2);
            double at_u = side_u * component(half, u), at_v = side_v * component(half, v);
            if (own + at_u * component(local, u) + at_v * component(local, v) < least)
                continue;
            vec3 middle = add_scaled(add_scaled(c->position, axes[u], at_u), axes[v], at_v);
            vec3 along = scale(axes[axis], component(half, axis));
            near[count++] = (convex_edge){
                sub(middle, along), add(along, along), {scale(axes[u], side_u), scale(axes[v], side_v)}};
        }
    }
    return count;
}

// Lists, in world axes, the edges that come within `depth` of the shape's furthest point along `direction`.
static uint32_t list_near_edges(const collider *c, vec3 direction, double depth, convex_edge *near)
{
    vec3 local = to_local(&c->axes, direction);
    double least = extent_along(c, direction) - depth;
    if (c->shape->type == ORR_BOX)
        return list_near_box_edges(c, local, least, near);
    uint32_t count = 0;
    const hull *h = c->shape->hull;
    for (const hull_edge *edge = h->edges; edge < h->edges + h->edge_count && count < MAX_NEAR_EDGES;
         edge++) {
        vec3 from = h->vertices[edge->ends[0]], along = sub(h->vertices[edge->ends[1]], from);
        if (dot(from, local) + maximum(dot(along, local), 0) >= least)
            near[count++] = (convex_edge){point_to_world(c, from),
                                          to_world(&c->axes, along),
                                          {to_world(&c->axes, h->faces[edge->faces[0]].normal),
                                           to_world(&c->axes, h->faces[edge->faces[1]].normal)}};
    }
    return count;
}

// The one outward direction of an edge that is at right angles to `other`, at any length; ZERO if none is.
static vec3 outward_across(const convex_edge *r, vec3 other)
{
    double first = dot(r->normals[0], other), second = dot(r->normals[1], other);
    if (first * second >= -1e-12 * length_squared(other))
        return ZERO;
    return add_scaled(scale(r->normals[0], magnitude(second)), r->normals[1], magnitude(first));
}

// Edges further back than this from a shape's front can't be what touches.
static double edge_depth(const search *s)
{
    return 2 * magnitude(s->widest.distance) + s->m->margin;
}

static void try_hull_edges(search *s)
{
    convex_edge near_a[MAX_NEAR_EDGES], near_b[MAX_NEAR_EDGES];
    uint32_t count_a = list_near_edges(s->m->a, negate(s->widest.normal), edge_depth(s), near_a);
    uint32_t count_b = list_near_edges(s->m->b.collider, s->widest.normal, edge_depth(s), near_b);
    for (const convex_edge *a = near_a; a < near_a + count_a; a++) {
        for (const convex_edge *b = near_b; b < near_b + count_b; b++) {
            vec3 outward = outward_across(b, a->along);
            if (is_zero(outward) || dot(outward, outward_across(a, b->along)) >= 0)
                continue;
            vec3 normal = unit_or(outward, b->normals[0]);
            widen(&s->widest, normal, dot(sub(a->from, b->from), normal), FACE_PREFERENCE);
        }
    }
}

// `side` is 1 if the owner of the faces is b, and -1 if it is a.
static void try_hull_faces(search *s, const collider *owner, const collider *other, double side)
{
    vec3 apart = sub(other->position, owner->position);
    double preference = side < 0 ? FACE_PREFERENCE : 0;
    for (uint32_t i = 0; i < count_faces(owner->shape); i++) {
        double offset;
        vec3 normal = face_plane(owner, i, &offset);
        try_face(s, scale(normal, side), dot(apart, normal) - offset - extent_along(other, negate(normal)),
                 preference);
    }
}

separation separate_hulls(const shape_pair *m)
{
    search s;
    start_search(&s, m);
    try_hull_faces(&s, m->b.collider, m->a, 1);
    if (!is_far(&s))
        try_hull_faces(&s, m->a, m->b.collider, -1);
    if (!is_far(&s))
        try_hull_edges(&s);
    return conclude(&s, s.widest.normal);
}

// ---- A triangle, which faces the body ----
// Every axis may show that the two are apart, but only the face and sharp edges may push.

static void try_body_faces(search *s, double face_gap, gap *pushing)
{
    const collider *a = s->m->a;
    const triangle *t = s->m->b.triangle;
    for (uint32_t i = 0; i < count_faces(a->shape); i++) {
        double offset, least = DBL_MAX;
        vec3 outward = face_plane(a, i, &offset);
        uint32_t nearest = 0;
#pragma GCC unroll 3
        for (uint32_t corner = 0; corner < 3; corner++) {
            double height = dot(sub(t->corners[corner], a->position), outward);
            nearest = height < least ? corner : nearest;
            least = minimum(height, least);
        }
        try_face(s, negate(outward), least - offset, FACE_PREFERENCE);
        if (edge_may_push(s->m, nearest, negate(outward), face_gap) ||
            edge_may_push(s->m, (nearest + 2) % 3, negate(outward), face_gap))
            widen(pushing, negate(outward), least - offset, FACE_PREFERENCE);
    }
}

static void try_triangle_edges(search *s, double face_gap, gap *pushing)
{
    const triangle *t = s->m->b.triangle;
    convex_edge near[MAX_NEAR_EDGES];
    uint32_t count = list_near_edges(s->m->a, negate(s->widest.normal), edge_depth(s), near);
    for (uint32_t edge = 0; edge < 3; edge++) {
        vec3 from = t->corners[edge], along = sub(t->corners[(edge + 1) % 3], from);
        for (const convex_edge *r = near; r < near + count; r++) {
            vec3 normal = unit_or(negate(outward_across(r, along)), ZERO);
            if (is_zero(normal) || dot(normal, sub(t->corners[(edge + 2) % 3], from)) > 0)
                continue;
            widen(&s->widest, normal, dot(sub(r->from, from), normal), FACE_PREFERENCE);
            if (edge_may_push(s->m, edge, normal, face_gap))
                widen(pushing, normal, dot(sub(r->from, from), normal), FACE_PREFERENCE);
        }
    }
}

ALL_INLINE separation separate_from_triangle(const shape_pair *m)
{
    const triangle *t = m->b.triangle;
    search s;
    start_search(&s, m);
    double face_gap =
        dot(sub(m->a->position, t->corners[0]), t->normal) - extent_along(m->a, negate(t->normal));
    try_face(&s, t->normal, face_gap, 0);
    gap pushing = s.widest;
    if (!is_far(&s))
        try_body_faces(&s, face_gap, &pushing);
    if (!is_far(&s) && t->folds[0] + t->folds[1] + t->folds[2] > 0)
        try_triangle_edges(&s, face_gap, &pushing);
    bool one_sided = m->b.collider->shape->type == SHAPE_TERRAIN;
    return conclude(&s, one_sided && dot(pushing.normal, t->normal) < 0 ? t->normal : pushing.normal);
}

// ---- Points ----

NEVER_INLINE void points_of_faces(const shape_pair *m, const separation *p, double reach, patch *found)
{
    polygon face_a, face_b;
    face_toward((piece){m->a, NULL}, negate(p->normal), &face_a);
    face_toward(m->b, p->normal, &face_b);
    bool on_b = dot(face_b.normal, p->normal) >= -dot(face_a.normal, p->normal);
    const polygon *base = on_b ? &face_b : &face_a;
    polygon *subject = on_b ? &face_a : &face_b;
    vec3 along = on_b ? p->normal : negate(p->normal);
    clip_to_face(subject, base, along);

    vec3 gauge = scale(base->normal, 1 / maximum(dot(base->normal, along), 0.05));
    patch_point points[2 * MAX_FACE_CORNERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < subject->count; i++) {
        // Two faces can overlap by no more than the shapes do.
        double distance = maximum(dot(sub(subject->corners[i], base->corners[0]), gauge),
                                  m->b.triangle ? -DBL_MAX : p->gap.distance - FACE_PREFERENCE);
        points[count] =
            (patch_point){add_scaled(subject->corners[i], p->normal, on_b ? 0 : distance), distance};
        count += distance <= reach;
    }
    reduce_points(found, points, count, m->center);
}

static inline double greatest_magnitude(vec3 v)
{
    return maximum(magnitude(v.x), maximum(magnitude(v.y), magnitude(v.z)));
}

// The same, sooner, where the normal is a face's own: in its axes, a clip compares one coordinate.
ALL_INLINE void points_of_boxes(const shape_pair *m, const separation *p, double reach, patch *found)
{
    const collider *boxes[] = {m->a, m->b.collider};
    vec3 locals[] = {to_local(&boxes[0]->axes, negate(p->normal)), to_local(&boxes[1]->axes, p->normal)};
    bool on_b = greatest_magnitude(locals[1]) >= greatest_magnitude(locals[0]);
    if (greatest_magnitude(locals[on_b]) < 1 - 1e-12) {
        points_of_faces(m, p, reach, found);
        return;
    }
    rectangle base = box_rectangle(boxes[on_b], locals[on_b]),
              other = box_rectangle(boxes[!on_b], locals[!on_b]);
    polygon subject;
    set_parallelogram(&subject, to_local(&base.axes, sub(other.middle, base.middle)),
                      to_local(&base.axes, scale(other.axes.x, other.half_x)),
                      to_local(&base.axes, scale(other.axes.y, other.half_y)));
    clip_to_rectangle(&subject, base.half_x, base.half_y);

    patch_point points[2 * MAX_FACE_CORNERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < subject.count; i++) {
        vec3 corner = subject.corners[i];
        double distance = maximum(corner.z, p->gap.distance - FACE_PREFERENCE);
        corner.z -= on_b ? 0 : distance;
        points[count] = (patch_point){add(base.middle, to_world(&base.axes, corner)), distance};
        count += distance <= reach;
    }
    reduce_points(found, points, count, m->center);
}
