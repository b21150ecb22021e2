// Finds the triangles near a volume. Boxes and planes in floats rule out four at a time.
#include "sim/collide/mesh_faces.h"
#include "sim/math/hints.h"

#define CUT_MARGIN 1.0 // metres round a cut's first search
#define NEAR_REACH 1.0 // beyond the mover's own; a search centred further off is wide
// A cut that is in use is not given up, or more meshes than cuts would have them all remade at each search.
#define IDLE_SEARCHES 32
#define CLEARING_ROOM 0.45 // metres round a sweep; a camera's pivot is not much further from the ground
#define CLEARING_WAIT 6
// As a share of the sizes that go into a height: more than floats lose.
#define FLOAT_ROUNDING 1e-6

// ---- Cuts ----

// Its last one of that kind, or else one that is idle, or NULL.
static inline mesh_cut *own_cut(mesh_cache *cache, const collider *c, bool is_wide)
{
    for (mesh_cut *each = cache->cuts; each < cache->cuts + MESH_CUTS; each++)
        if (each->version == c->version && each->is_wide == is_wide)
            return each;
    for (mesh_cut *each = cache->cuts; each < cache->cuts + MESH_CUTS; each++) {
        if (!each->version || cache->searches - each->last_used >= IDLE_SEARCHES) {
            *each = (mesh_cut){c->version, .is_wide = is_wide, .box = EMPTY_AABB};
            return each;
        }
    }
    return NULL;
}

NEVER_INLINE static void remake_cut(mesh_cut *own, const collider *c, const collider *mover, aabb box)
{
    own->box = aabb_grown(aabb_merged(box, aabb_to_local(mover->bounds, c->position, &c->axes)), CUT_MARGIN);
    four_boxes lanes = four_boxes_of(own->box);
    cut_tree(&c->shape->mesh->tree, &lanes, &own->cut);
}

static inline bool is_wide_search(const mesh_cache *cache, vec3 middle)
{
    return length_squared(sub(middle, cache->mover->position)) >
           square(cache->mover->shape->reach + NEAR_REACH);
}

static inline const tree_cut *cut_holding(mesh_cache *cache, const collider *c, const swept_volume *v,
                                          aabb box)
{
    if (!cache || c->version == 0)
        return NULL;
    cache->searches++;
    mesh_cut *own = own_cut(cache, c, is_wide_search(cache, v->middle));
    if (!own)
        return NULL;
    own->last_used = cache->searches;
    if (!aabb_contains(&own->box, &box))
        remake_cut(own, c, cache->mover, box);
    return &own->cut;
}

// ---- Leaves ----

// In the mesh's axes.
typedef struct mesh_search {
    four_boxes box;
    four_vectors middle, arms[MAX_ARMS];
    four radius_squared;
    uint32_t arm_count;
    bool is_turned;
    const collider *collider;
    trail *read;
    triangle_visitor *visit;
    void *context;
} mesh_search;

static inline four height_of_middle(const mesh_search *s, const four_planes *p)
{
    return four_dots(&p->normal, &s->middle) - p->offset;
}

static inline four spread_in_height(const mesh_search *s, const four_planes *p)
{
    four spread = four_magnitudes(four_dots(&p->normal, &s->arms[0])) +
                  four_magnitudes(four_dots(&p->normal, &s->arms[1]));
    if (s->arm_count > 2)
        spread += four_magnitudes(four_dots(&p->normal, &s->arms[2])) +
                  four_magnitudes(four_dots(&p->normal, &s->arms[3]));
    return spread;
}

// Being off a triangle's plane and being outside an edge add up, as the sides of a right angle.
static inline uint32_t missed_lanes(const mesh_search *s, const leaf_planes *planes)
{
    four off = four_magnitudes(height_of_middle(s, &planes->face)) - spread_in_height(s, &planes->face);
    off = greater(off, four_of(0));
    four beside = four_of(0);
#pragma GCC unroll 3
    for (const four_planes *edge = planes->edges; edge < planes->edges + 3; edge++)
        beside = greater(beside, height_of_middle(s, edge) - spread_in_height(s, edge));
    return true_lanes(off * off + beside * beside > s->radius_squared);
}

static inline void visit_face(const mesh_search *s, uint32_t index)
{
    const collider *c = s->collider;
    const mesh *m = c->shape->mesh;
    const mesh_face *face = &m->faces[index];
    add_to_trail(s->read, face);
    triangle t;
    t.normal = s->is_turned ? to_world(&c->axes, face->normal) : face->normal;
    t.key = index;
#pragma GCC unroll 3
    for (uint32_t i = 0; i < 3; i++) {
        const vec3 *point = &m->points[face->corners[i]];
        add_to_trail(s->read, point);
        t.corners[i] = s->is_turned ? point_to_world(c, *point) : add(c->position, *point);
        t.folds[i] = face->folds[i];
    }
    s->visit(s->context, c, &t);
}

// In short loops with few branches, since their loads are mostly from far memory.
ALL_INLINE static void search_leaves(void *context, const uint32_t *leaves, uint32_t count)
{
    const mesh_search *s = context;
    const mesh *m = s->collider->shape->mesh;
    uint32_t near[CUT_NODES], lanes[CUT_NODES], near_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        near[near_count] = leaves[i];
        lanes[near_count] = overlapping_lanes(&m->tree.levels[0][leaves[i]], &s->box);
        near_count += lanes[near_count] != 0;
    }
    uint64_t met = 0;
    for (uint32_t i = 0; i < near_count; i++) {
        met |= (uint64_t)(lanes[i] & ~missed_lanes(s, &m->planes[near[i]])) << 4 * i;
        add_to_trail(s->read, &m->planes[near[i]]);
        add_to_trail(s->read, &m->planes[near[i]].edges[1]);
    }
    for (; met; met &= met - 1)
        visit_face(s, 4 * near[__builtin_ctzll(met) / 4] + (uint32_t)__builtin_ctzll(met) % 4);
    for (uint32_t i = 0; i < count; i++)
        add_to_trail(s->read, &m->tree.levels[0][leaves[i]]);
}

static inline double sum_of(vec3 v)
{
    return v.x + v.y + v.z;
}

NEVER_INLINE ALL_INLINE void visit_mesh(const collider *c, const swept_volume *v, mesh_cache *cache,
                                        trail *read, triangle_visitor *visit, void *context)
{
    static_assert(4 * CUT_NODES <= 64, "a bit for each lane");
    assert(v->arm_count == 2 || v->arm_count == MAX_ARMS);
    mesh_search s;
    const mat3 *axes = &c->axes;
    // A level's mesh mostly is not.
    s.is_turned = magnitude(axes->x.y) + magnitude(axes->x.z) + magnitude(axes->y.z) +
                      magnitude(2 - axes->x.x - axes->y.y) !=
                  0;
    vec3 middle = s.is_turned ? point_to_local(c, v->middle) : sub(v->middle, c->position), half = ZERO;
    s.middle = four_vectors_of(middle);
    for (uint32_t i = 0; i < v->arm_count; i++) {
        vec3 arm = s.is_turned ? to_local(axes, v->arms[i]) : v->arms[i];
        s.arms[i] = four_vectors_of(arm);
        half = add(half, magnitudes(arm));
    }
    double radius = v->radius + FLOAT_ROUNDING *
                                    (1 + v->radius + sum_of(add(magnitudes(middle), half)) + c->shape->reach);
    aabb box = aabb_around(middle, add(half, splat(radius)));
    s.box = four_boxes_of(box);
    s.radius_squared = four_of(square(radius));
    s.arm_count = v->arm_count;
    s.collider = c;
    s.read = read && !is_wide_search(cache, v->middle) ? read : NULL;
    if (s.read)
        s.read->count = 0;
    s.visit = visit;
    s.context = context;
    visit_leaves(&c->shape->mesh->tree, cut_holding(cache, c, v, box), &s.box, search_leaves, &s);
}

// ---- Clearings ----

static void note_any(void *found, const collider *c, const triangle *t)
{
    (void)c;
    (void)t;
    *(bool *)found = true;
}

NEVER_INLINE static bool find_clearing(const collider *c, mesh_cache *cache, mesh_cut *own, capsule path)
{
    // Ahead of it, so that one that keeps going has the whole width to cross.
    vec3 lead = scale(unit_or(sub(path.a, own->clearing.a), ZERO), 0.7 * CLEARING_ROOM);
    capsule wanted = {add(path.a, lead), add(path.b, lead), path.radius + CLEARING_ROOM};
    swept_volume v;
    set_capsule_volume(&v, &wanted, ZERO, CLEARING_ROOM / 10);
    bool is_blocked = false;
    visit_mesh(c, &v, cache, NULL, note_any, &is_blocked);
    own->clearing = is_blocked ? (capsule){path.a, path.a, -1} : wanted;
    own->wait = is_blocked ? CLEARING_WAIT : 0;
    return !is_blocked;
}

bool is_in_clearing(const collider *c, mesh_cache *cache, const capsule *sphere, vec3 displacement)
{
    mesh_cut *own = c->version ? own_cut(cache, c, true) : NULL;
    if (!own)
        return false;
    own->last_used = ++cache->searches;
    capsule path = {sphere->a, add(sphere->a, displacement), sphere->radius};
    if (holds_capsule(&own->clearing, &path))
        return true;
    if (own->wait == 0)
        return find_clearing(c, cache, own, path);
    own->wait--;
    return false;
}
