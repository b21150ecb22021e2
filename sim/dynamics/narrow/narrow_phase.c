#include "sim/dynamics/narrow/pairs.h"

#include <assert.h>

// A pair that will collide is brought to touch, before its points are found, in at most so many moves.
#define MAX_ADVANCES 12
// Takes the place of SAME_PATCH if there are too many patches.
#define SIMILAR_PATCH 0.9
// A round body has one point for all the triangles of a patch, so it could not tell a hollow from a plane.
#define SAME_ROUND_PATCH 0.99995
// A centre that is behind a triangle at a slope under this may yet be that of a body in front of it.
#define SHALLOW_SLOPE 0.6
#define CLUSTER_POINTS 32

typedef struct pair_kind {
    separation (*separate)(const shape_pair *m);
    void (*find_points)(const shape_pair *m, const separation *p, double reach, patch *found);
} pair_kind;

static bool is_level_sphere(const collider *c)
{
    return c->kind & COLLIDERS_LEVEL && c->shape->type == ORR_SPHERE;
}

static pair_kind kind_of(const shape_pair *m)
{
    if (is_level_sphere(m->b.collider))
        return (pair_kind){separate_from_sphere, points_on_sphere};
    if (is_round(m->a->shape))
        return (pair_kind){separate_round, points_of_round};
    if (m->b.triangle)
        return (pair_kind){separate_from_triangle, points_of_faces};
    bool boxes = m->a->shape->type == ORR_BOX && m->b.collider->shape->type == ORR_BOX;
    return boxes ? (pair_kind){separate_boxes, points_of_boxes}
                 : (pair_kind){separate_hulls, points_of_faces};
}

static void fill_patch(pair_kind kind, const shape_pair *m, const separation *p, patch *found)
{
    found->normal = p->normal;
    found->key = found->count = 0;
    found->closed = 0;
    kind.find_points(m, p, m->margin + closing_along(m, p->normal), found);
    assert(found->count <= PATCH_POINTS);
}

// Finding the points where the two will meet, and not where they are, is what lets a fast body hit a thin
// wall and yet fly past a corner.
static bool collide_convex(const shape_pair *start, patch *found)
{
    pair_kind kind = kind_of(start);
    shape_pair m = *start;
    collider moved;
    separation p;
    for (int advances = 0;; advances++) {
        p = kind.separate(&m);
        double closing = closing_along(&m, p.gap.normal);
        if (p.gap.distance - closing > m.margin)
            return false;
        if (p.gap.distance <= TOUCHING || closing <= m.graze || advances == MAX_ADVANCES)
            break;
        vec3 step = scale(m.travel, minimum(p.gap.distance / closing, 1));
        if (advances == 0)
            moved = *m.a;
        moved.position = add(moved.position, step);
        m.a = &moved;
        m.center = add(m.center, step);
        m.travel = sub(m.travel, step);
    }
    if (p.glides)
        return false;
    fill_patch(kind, &m, &p, found);
    if (m.supports && !m.supports_b && found->count > 0 &&
        is_on_inner_edge(&m, start->travel, found, &p.normal))
        fill_patch(kind, &m, &p, found);
    found->advance = sub(start->travel, m.travel);
    found->closed = maximum(-dot(found->advance, found->normal), 0);
    for (uint32_t i = 0; i < found->count; i++)
        found->points[i].gap += found->closed;
    return found->count > 0;
}

// For a box or hull against something round, or something that it supports: that is measured against it.
static bool collide_swapped(const shape_pair *m, patch *found)
{
    const collider *b = m->b.collider;
    shape_pair swapped = {b, {m->a, NULL}, b->position, negate(m->travel), m->margin, m->graze};
    swapped.supports = m->supports_b ? m->supports : NULL;
    if (!collide_convex(&swapped, found))
        return false;
    swap_sides(found);
    return true;
}

// ---- Meshes and terrain ----

// The points of triangles that face much the same way. Four are chosen only once all are in. Until then
// a round body's are on its axis, since its surface is under them only along the final normal.
typedef struct cluster {
    patch *patch;
    vec3 center;     // of the body's mass, where the patch has it
    vec3 normal_sum; // the nearer a triangle, the more its normal counts
    double distance; // that the body has to go to touch
    uint32_t count;
    patch_point points[CLUSTER_POINTS];
} cluster;

typedef struct patch_builder {
    shape_pair m;
    double reach; // of the body in this tick, from where it is
    patch *patches;
    uint32_t count;
    cluster clusters[MAX_PATCHES];
} patch_builder;

static void add_cluster_point(cluster *c, patch_point point)
{
    for (patch_point *p = c->points; p < c->points + c->count; p++) {
        if (length_squared(sub(p->position, point.position)) < square(TOUCHING)) {
            p->gap = minimum(p->gap, point.gap);
            return;
        }
    }
    if (c->count == CLUSTER_POINTS) {
        reduce_points(c->patch, c->points, c->count, c->center);
        for (c->count = 0; c->count < c->patch->count; c->count++)
            c->points[c->count] = c->patch->points[c->count];
    }
    c->points[c->count++] = point;
}

// The points are where they will be when the first of them touches.
static void advance_cluster(cluster *c, vec3 advance)
{
    vec3 shift = sub(advance, c->patch->advance);
    for (patch_point *p = c->points; p < c->points + c->count; p++)
        p->position = add(p->position, shift);
    c->center = add(c->center, shift);
    c->patch->advance = advance;
}

static void join_cluster(cluster *c, const patch *added, double least_gap, double distance, double radius)
{
    if (distance < c->distance) {
        c->distance = distance;
        advance_cluster(c, added->advance);
    }
    vec3 back = add_scaled(sub(c->patch->advance, added->advance), added->normal, radius);
    for (const patch_point *p = added->points; p < added->points + added->count; p++)
        add_cluster_point(c, (patch_point){add(p->position, back), p->gap});
    c->normal_sum = add_scaled(c->normal_sum, added->normal, normal_weight(least_gap));
}

static void start_cluster(patch_builder *g, uint32_t at, const patch *first)
{
    assert(at < MAX_PATCHES);
    cluster *c = &g->clusters[at];
    g->patches[at] = *first;
    c->patch = &g->patches[at];
    c->center = add(g->m.center, first->advance);
    c->normal_sum = ZERO;
    c->distance = DBL_MAX;
    c->count = 0;
}

// With no room left, it joins a patch that is less like it, and failing that the nearest patches stay.
static void merge_patch(patch_builder *g, const patch *added)
{
    double least_gap = least_gap_of(added), likeness = -1;
    double distance = least_gap - added->closed + length(added->advance);
    uint32_t at = 0, furthest = 0;
    for (uint32_t i = 0; i < g->count; i++) {
        double cosine = dot(g->patches[i].normal, added->normal);
        at = cosine > likeness ? i : at;
        likeness = maximum(cosine, likeness);
        furthest = g->clusters[i].distance > g->clusters[furthest].distance ? i : furthest;
    }
    bool full = g->count == MAX_PATCHES;
    double radius = g->m.a->shape->radius;
    if (likeness <= (radius > 0 ? SAME_ROUND_PATCH : full ? SIMILAR_PATCH : SAME_PATCH)) {
        if (full && distance >= g->clusters[furthest].distance)
            return;
        at = full ? furthest : g->count++;
        start_cluster(g, at, added);
    }
    join_cluster(&g->clusters[at], added, least_gap, distance, radius);
}

static triangle turned_over(const triangle *t)
{
    return (triangle){{t->corners[0], t->corners[2], t->corners[1]},
                      negate(t->normal),
                      t->key,
                      {t->folds[2], t->folds[1], t->folds[0]}};
}

// Whether a ball lies wholly over the triangle's plane, or beside one of its edges.
static bool misses(const triangle *t, vec3 center, double radius)
{
    if (dot(sub(center, t->corners[0]), t->normal) > radius)
        return true;
    for (int i = 0; i < 3; i++) {
        vec3 outward = cross(sub(t->corners[(i + 1) % 3], t->corners[i]), t->normal);
        double beside = dot(sub(center, t->corners[i]), outward);
        if (beside > 0 && square(beside) > square(radius) * length_squared(outward))
            return true;
    }
    return false;
}

static bool stays_over(const shape_pair *m, const triangle *t)
{
    double height = dot(sub(m->a->position, t->corners[0]), t->normal) - closing_along(m, t->normal);
    return !is_round(m->a->shape) && height - extent_along(m->a, negate(t->normal)) > m->margin;
}

// The nearest point that is as deep inside the body's bounds as any.
static vec3 spine_near(const collider *c, vec3 point)
{
    const aabb *box = &c->shape->bounds;
    vec3 size = sub(box->high, box->low), inset = splat(minimum(size.x, minimum(size.y, size.z)) / 2);
    return point_to_world(
        c, lowest(highest(point_to_local(c, point), add(box->low, inset)), sub(box->high, inset)));
}

// A plank that lies across a hollow has its centre behind the planes of the slopes that its ends rest on.
static bool is_behind(const shape_pair *m, const triangle *t)
{
    vec3 middle = scale(add(t->corners[0], add(t->corners[1], t->corners[2])), 1.0 / 3);
    const collider *a = m->before ? m->before : m->a;
    vec3 toward = sub(point_to_world(a, point_to_local(m->a, m->center)), middle);
    double height = dot(toward, t->normal);
    if (height >= 0 || square(height) > square(SHALLOW_SLOPE) * length_squared(toward))
        return height < 0;
    return dot(sub(spine_near(a, middle), middle), t->normal) < 0;
}

static void collide_triangle(void *context, const collider *c, const triangle *t)
{
    patch_builder *g = context;
    triangle back;
    if (c->shape->type == ORR_MESH && is_behind(&g->m, t)) {
        back = turned_over(t);
        t = &back;
    }
    if (misses(t, g->m.a->position, g->reach) || stays_over(&g->m, t))
        return;
    shape_pair m = g->m;
    m.b.triangle = t;
    patch found;
    if (collide_convex(&m, &found)) {
        found.key = t->key % PATCH_KEYS;
        merge_patch(g, &found);
    }
}

static void finish_cluster(const cluster *c, double radius)
{
    patch *p = c->patch;
    p->normal = unit_or(c->normal_sum, p->normal);
    p->closed = maximum(-dot(p->advance, p->normal), 0);
    reduce_points(p, c->points, c->count, c->center);
    for (uint32_t i = 0; i < p->count; i++)
        p->points[i].position = add_scaled(p->points[i].position, p->normal, -radius);
}

void sort_patches(patch *patches, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        for (uint32_t at = i; at > 0 && patches[at].key < patches[at - 1].key; at--) {
            patch later = patches[at - 1];
            patches[at - 1] = patches[at];
            patches[at] = later;
        }
    }
}

static uint32_t collide_triangles(const shape_pair *m, triangle_cache *cache, patch *patches)
{
    patch_builder g; // its clusters are large, and start unset
    g.m = *m;
    g.reach = m->a->shape->reach + m->margin + length(m->travel);
    g.patches = patches;
    g.count = 0;
    swept_volume swept;
    set_solid_volume(&swept, m->a, m->travel, m->margin);
    visit_triangles(m->b.collider, &swept, cache, collide_triangle, &g);
    for (const cluster *c = g.clusters; c < g.clusters + g.count; c++)
        finish_cluster(c, m->a->shape->radius);
    sort_patches(patches, g.count);
    return g.count;
}

// A box is mostly clear of the planet and of the boxes beside it, which one plane shows sooner than a search.
static inline bool is_plainly_apart(const shape_pair *m)
{
    const collider *a = m->a, *b = m->b.collider;
    vec3 apart = sub(a->position, b->position), normal;
    double distance;
    if (b->shape->type == ORR_BOX) {
        vec3 gaps = sub(magnitudes(to_local(&b->axes, apart)), b->shape->half);
        distance = maximum(gaps.x, maximum(gaps.y, gaps.z));
        normal = *(const vec3 *[]){&b->axes.x, &b->axes.y,
                                   &b->axes.z}[(gaps.x < distance) * (1 + (gaps.y < distance))];
        distance -= length(m->travel);
    } else if (is_level_sphere(b)) {
        normal = unit_or(apart, ZERO);
        distance = dot(apart, normal) - b->shape->radius - closing_along(m, normal);
    } else {
        return false;
    }
    return distance - dot(magnitudes(to_local(&a->axes, normal)), a->shape->half) > m->margin;
}

uint32_t find_patches(const shape_pair *m, triangle_cache *cache, patch patches[MAX_PATCHES])
{
    const collider *b = m->b.collider;
    assert(m->a->shape->type >= ORR_BOX && !has_triangles(m->a->shape) && m->margin >= 0);
    if (has_triangles(b->shape))
        return collide_triangles(m, cache, patches);
    if (m->a->shape->type == ORR_BOX && is_plainly_apart(m))
        return 0;
    if ((is_round(b->shape) || m->supports_b) && !is_round(m->a->shape) && !is_level_sphere(b))
        return collide_swapped(m, patches);
    return collide_convex(m, patches);
}
