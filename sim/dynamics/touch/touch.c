#include "sim/dynamics/touch/pairs.h"

// A pair that will collide is moved this near before its points are found, in at most so many moves.
#define TOUCHING 0.001
#define MAX_ADVANCES 12
// Triangles whose normals have a cosine over this share a patch.
#define SAME_PATCH 0.996

typedef struct pair_kind {
    parting (*part)(const meeting *m);
    void (*touch)(const meeting *m, const parting *p, double reach, patch *found);
} pair_kind;

static bool is_globe(const collider *c)
{
    return c->kind & COLLIDERS_LEVEL && c->shape->type == ORR_SPHERE;
}

static pair_kind kind_of(const meeting *m)
{
    if (is_globe(m->b.collider))
        return (pair_kind){part_from_globe, touch_globe};
    if (is_round(m->a->shape))
        return (pair_kind){part_round, touch_round};
    if (m->b.triangle)
        return (pair_kind){part_from_triangle, touch_faces};
    bool boxes = m->a->shape->type == ORR_BOX && m->b.collider->shape->type == ORR_BOX;
    return (pair_kind){boxes ? part_boxes : part_hulls, touch_faces};
}

// Finding the points where the two will meet, and not where they are, is what lets a fast body hit a thin
// wall and yet fly past a corner.
static bool touch_convex(const meeting *start, patch *found)
{
    pair_kind kind = kind_of(start);
    meeting m = *start;
    collider moved;
    parting p;
    for (int advances = 0;; advances++) {
        p = kind.part(&m);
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
    found->normal = p.normal;
    found->advance = sub(start->travel, m.travel);
    found->key = found->count = 0;
    kind.touch(&m, &p, m.margin + closing_along(&m, p.normal), found);
    double closed = maximum(-dot(found->advance, p.normal), 0);
    for (uint32_t i = 0; i < found->count; i++)
        found->points[i].gap += closed;
    return found->count > 0;
}

// For a box or hull against something round: the round one is measured against it.
static bool touch_swapped(const meeting *m, patch *found)
{
    const collider *round = m->b.collider;
    meeting swapped = {round, {m->a, NULL}, round->position, negate(m->travel), m->margin, m->graze};
    if (!touch_convex(&swapped, found))
        return false;
    found->normal = negate(found->normal);
    found->advance = negate(found->advance);
    double closed = maximum(-dot(found->advance, found->normal), 0);
    for (patch_point *p = found->points; p < found->points + found->count; p++)
        p->position = add_scaled(add(p->position, found->advance), found->normal, p->gap - closed);
    return true;
}

// ---- Meshes and terrain ----

typedef struct gathering {
    meeting m;
    patch *patches;
    uint32_t count;
} gathering;

static double least_gap_of(const patch *p)
{
    double least = DBL_MAX;
    for (uint32_t i = 0; i < p->count; i++)
        least = minimum(least, p->points[i].gap);
    return least;
}

static void merge_patch(patch *into, const patch *added)
{
    patch_point points[2 * PATCH_POINTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < into->count; i++)
        points[count++] = into->points[i];
    for (uint32_t i = 0; i < added->count; i++) {
        patch_point point = added->points[i];
        point.position = add(point.position, sub(into->advance, added->advance));
        bool repeats = false;
        for (uint32_t j = 0; j < into->count; j++)
            repeats |= length_squared(sub(points[j].position, point.position)) < square(TOUCHING);
        points[count] = point;
        count += !repeats;
    }
    if (least_gap_of(added) < least_gap_of(into) - TOUCHING)
        into->normal = added->normal;
    keep_widest(into, points, count);
}

// With no room left, the deepest patches stay.
static void gather_patch(gathering *g, const patch *added)
{
    patch *shallowest = g->patches;
    for (patch *p = g->patches; p < g->patches + g->count; p++) {
        if (dot(p->normal, added->normal) > SAME_PATCH) {
            merge_patch(p, added);
            return;
        }
        shallowest = least_gap_of(p) > least_gap_of(shallowest) ? p : shallowest;
    }
    if (g->count < MAX_PATCHES)
        g->patches[g->count++] = *added;
    else if (least_gap_of(added) < least_gap_of(shallowest))
        *shallowest = *added;
}

static triangle turned_over(const triangle *t)
{
    uint32_t sharp = t->sharp_edges;
    return (triangle){{t->corners[0], t->corners[2], t->corners[1]},
                      negate(t->normal),
                      t->key,
                      (sharp & 2) | (sharp & 1) << 2 | (sharp & 4) >> 2};
}

static void touch_triangle(void *context, const collider *c, const triangle *t)
{
    gathering *g = context;
    triangle back;
    if (c->shape->type == ORR_MESH && dot(sub(g->m.center, t->corners[0]), t->normal) < 0) {
        back = turned_over(t);
        t = &back;
    }
    meeting m = g->m;
    m.b.triangle = t;
    patch found;
    if (touch_convex(&m, &found)) {
        found.key = t->key % PATCH_KEYS;
        gather_patch(g, &found);
    }
}

static uint32_t touch_triangles(const meeting *m, terrain_cache *cache, patch *patches)
{
    gathering g = {*m, patches, 0};
    aabb box = aabb_grown(aabb_swept(tight_bounds(m->a), m->travel), m->margin);
    visit_triangles(m->b.collider, &box, cache, touch_triangle, &g);
    for (uint32_t i = 1; i < g.count; i++) {
        for (uint32_t at = i; at > 0 && patches[at].key < patches[at - 1].key; at--) {
            patch later = patches[at - 1];
            patches[at - 1] = patches[at];
            patches[at] = later;
        }
    }
    return g.count;
}

uint32_t find_patches(const meeting *m, terrain_cache *cache, patch patches[MAX_PATCHES])
{
    const collider *b = m->b.collider;
    if (has_triangles(b->shape))
        return touch_triangles(m, cache, patches);
    if (is_round(b->shape) && !is_round(m->a->shape) && !is_globe(b))
        return touch_swapped(m, patches);
    return touch_convex(m, patches);
}
