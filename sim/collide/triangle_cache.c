#include "sim/collide/triangle_cache.h"

#include <stddef.h>
#include <string.h>

#include "sim/collide/mesh.h"
#include "sim/math/hints.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LIST_MARGIN 0.5 // metres round a list's first search
#define LIST_LEAD 1.0   // more, the way that the mover goes
#define NEAR_REACH 1.5  // from the mover's bounds; a search beyond that is wide
#define WIDE_BLOCKS 10  // the rest are kept for the mover itself
// A list that is in use is not given up, or more meshes than lists would have them all filled at each search.
#define IDLE_SEARCHES 32
#define BUSY_SEARCHES 6 // about a tick's
// Of a box that is worth listing.
#define WIDEST_ON_MESH 32.0
#define WIDEST_IN_CELLS 12

// ---- Lanes ----

typedef int32_t four_truths __attribute__((vector_size(4 * BLOCK_LANES)));

static inline uint32_t true_lanes(four_truths truths)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((four)truths);
#else
    return (uint32_t)((truths[0] & 1) | (truths[1] & 2) | (truths[2] & 4) | (truths[3] & 8));
#endif
}

static inline four greater(four a, four b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (four)(((a > b) & (four_truths)a) | (~(a > b) & (four_truths)b));
#endif
}

static inline four lesser(four a, four b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return -greater(-a, -b);
#endif
}

static inline four spread(double value)
{
    return (float)value - (four){0};
}

static inline four_vectors spread_vector(vec3 v)
{
    return (four_vectors){spread(v.x), spread(v.y), spread(v.z)};
}

static inline void set_lane(four_vectors *to, uint32_t lane, vec3 v)
{
    to->x[lane] = (float)v.x;
    to->y[lane] = (float)v.y;
    to->z[lane] = (float)v.z;
}

static inline four dots(const four_vectors *a, const four_vectors *b)
{
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

static inline uint32_t lowest_bit(uint32_t bits)
{
    return (uint32_t)__builtin_ctz(bits);
}

static inline double sum_of_magnitudes(vec3 v)
{
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

// More than floats lose within `reach` of the origin, and than doubles lose there.
static inline double rounding_within(const triangle_list *list, double reach)
{
    return 1e-5 + 2e-6 * reach + 1e-14 * sum_of_magnitudes(list->origin);
}

// ---- Lists ----

void start_triangle_cache(triangle_cache *cache, const collider *mover, corner_cache *corners,
                          triangle_block *blocks)
{
    *cache = (triangle_cache){mover, corners, blocks, (1U << CACHE_BLOCKS) - 1, IDLE_SEARCHES};
    if (corners)
        memset(corners, 0, sizeof *corners);
}

static inline aabb search_box(const collider *c, const aabb *box)
{
    return c->shape->terrain ? *box : mesh_search_box(c, box);
}

typedef struct filling {
    triangle_cache *cache;
    triangle_list *list;
    triangle_block *last;
    uint32_t room; // in blocks
} filling;

static bool add_block(filling *f)
{
    triangle_cache *cache = f->cache;
    if (f->room == 0 || cache->free_blocks == 0)
        return false;
    uint32_t index = lowest_bit(cache->free_blocks);
    cache->free_blocks &= ~(1U << index);
    f->list->blocks |= 1U << index;
    f->room--;
    f->last = &cache->blocks[index];
    f->last->low = f->last->high = spread_vector(ZERO);
    f->last->count = 0;
    f->last->has_planes = false;
    return true;
}

static void list_triangle(void *context, const collider *c, const triangle *t)
{
    filling *f = context;
    if ((!f->last || f->last->count == BLOCK_LANES) && !add_block(f)) {
        f->list->overflowed = true;
        return;
    }
    uint32_t lane = f->last->count++;
    aabb bounds = c->shape->terrain ? bounds_of_corners(t->corners[0], t->corners[1], t->corners[2])
                                    : mesh_face_bounds(c, t->key);
    f->last->items[lane] = (listed_triangle){bounds, *t};
    set_lane(&f->last->low, lane, sub(bounds.low, f->list->box.low));
    set_lane(&f->last->high, lane, sub(bounds.high, f->list->box.low));
}

static void empty_list(triangle_cache *cache, triangle_list *list)
{
    cache->free_blocks |= list->blocks;
    list->blocks = 0;
}

// Its last one of that kind, or else one that is idle, or NULL.
static triangle_list *list_to_fill(triangle_cache *cache, const collider *c, bool is_wide)
{
    triangle_list *own = NULL, *idle = NULL;
    for (triangle_list *list = cache->lists; list < cache->lists + CACHE_LISTS; list++) {
        if (list->version == c->version && list->is_wide == is_wide) {
            own = list;
        } else if (cache->searches - list->last_used >= IDLE_SEARCHES) {
            empty_list(cache, list);
            list->version = 0;
            idle = idle ? idle : list;
        }
    }
    return own ? own : idle;
}

NEVER_INLINE static triangle_list *fill_list(triangle_cache *cache, const collider *c, const aabb *box)
{
    const collider *mover = cache->mover;
    aabb near = aabb_grown(mover->bounds, NEAR_REACH), region = aabb_merged(*box, mover->bounds);
    bool is_wide = !aabb_contains(&near, box);
    vec3 size = sub(region.high, region.low);
    double widest = c->shape->terrain ? WIDEST_IN_CELLS * c->shape->terrain->def->cell_size : WIDEST_ON_MESH;
    triangle_list *list =
        maximum(size.x, maximum(size.y, size.z)) <= widest ? list_to_fill(cache, c, is_wide) : NULL;
    if (!list)
        return NULL;
    vec3 lead = list->version ? scale(unit_or(sub(mover->position, list->origin), ZERO), LIST_LEAD) : ZERO;
    region = aabb_swept(aabb_grown(region, LIST_MARGIN), lead);
    empty_list(cache, list);
    *list = (triangle_list){c->version, .is_wide = is_wide, .box = search_box(c, &region),
                            .origin = mover->position};
    filling f = {cache, list, NULL, is_wide ? WIDE_BLOCKS : CACHE_BLOCKS};
    find_triangles(c, &region, cache->corners, list_triangle, &f);
    if (list->overflowed)
        empty_list(cache, list);
    return list;
}

// ---- Selecting ----

static inline void choose_lanes(selection *s, uint32_t index, uint32_t lanes)
{
    s->lanes[index] = (uint8_t)lanes;
    s->chosen_blocks = (s->chosen_blocks & ~(1U << index)) | (uint32_t)(lanes != 0) << index;
}

// One that has overflowed serves only if no other does.
static inline triangle_list *list_holding(triangle_cache *cache, const collider *c, const aabb *box)
{
    triangle_list *found = NULL;
    for (triangle_list *list = cache->lists; list < cache->lists + CACHE_LISTS; list++) {
        if (list->version == c->version && aabb_contains(&list->box, box)) {
            if (!list->overflowed)
                return list;
            found = list;
        }
    }
    return found;
}

// Rounding keeps order, so boxes that overlap still do as floats.
ALL_INLINE bool select_triangles(triangle_cache *cache, const collider *c, const aabb *box, selection *s)
{
    if (!cache || !cache->blocks || c->version == 0)
        return false;
    s->box = search_box(c, box);
    triangle_list *list = list_holding(cache, c, &s->box);
    if (!list && !((list = fill_list(cache, c, box)) && aabb_contains(&list->box, &s->box))) {
        cache->searches++;
        return false;
    }
    list->last_used = ++cache->searches;
    s->collider = c;
    s->list = list;
    s->blocks = cache->blocks;
    s->chosen_blocks = 0;
    four_vectors low = spread_vector(sub(s->box.low, list->box.low));
    four_vectors high = spread_vector(sub(s->box.high, list->box.low));
    for (uint32_t left = list->blocks; left; left &= left - 1) {
        const triangle_block *b = &cache->blocks[lowest_bit(left)];
        four_truths overlaps = (b->low.x <= high.x) & (b->low.y <= high.y) & (b->low.z <= high.z) &
                               (low.x <= b->high.x) & (low.y <= b->high.y) & (low.z <= b->high.z);
        choose_lanes(s, lowest_bit(left), true_lanes(overlaps) & ((1U << b->count) - 1));
    }
    list->last_chosen = s->chosen_blocks;
    return !list->overflowed;
}

static inline void prefetch_bytes(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += 64)
        PREFETCH((const char *)start + at);
}

// On terrain, a camera mostly needs its ceiling alone.
void prefetch_triangles(const triangle_cache *cache, bool for_camera)
{
    for (const triangle_list *list = cache->lists; list < cache->lists + CACHE_LISTS; list++) {
        if ((for_camera && !list->is_wide) || cache->searches - list->last_used >= BUSY_SEARCHES)
            continue;
        for (uint32_t left = list->blocks; left; left &= left - 1) {
            const triangle_block *b = &cache->blocks[lowest_bit(left)];
            prefetch_bytes(b, offsetof(triangle_block, face));
            if (list->last_chosen & 1U << lowest_bit(left))
                prefetch_bytes(&b->face, sizeof b->face + sizeof b->edges);
        }
    }
}

static inline void set_plane(four_planes *to, uint32_t lane, vec3 normal, vec3 point)
{
    set_lane(&to->normal, lane, normal);
    to->offset[lane] = (float)dot(normal, point);
}

NEVER_INLINE static void find_planes(triangle_block *b, vec3 origin)
{
    for (uint32_t lane = 0; lane < BLOCK_LANES; lane++) {
        const triangle *t = &b->items[lane < b->count ? lane : 0].triangle;
        set_plane(&b->face, lane, t->normal, sub(t->corners[0], origin));
        for (int i = 0; i < 3; i++) {
            vec3 outward = cross(sub(t->corners[i == 2 ? 0 : i + 1], t->corners[i]), t->normal);
            set_plane(&b->edges[i], lane, unit_or(outward, ZERO), sub(t->corners[i], origin));
        }
    }
    b->has_planes = true;
}

static inline const triangle_block *with_planes(const selection *s, uint32_t index)
{
    triangle_block *b = &s->blocks[index];
    if (!b->has_planes)
        find_planes(b, s->list->origin);
    return b;
}

// All that a segment sweeps: middle ± along ± onward.
typedef struct swept_segment {
    four_vectors middle, along, onward;
} swept_segment;

static inline four magnitudes_of(four values)
{
    return (four)((four_truths)values & INT32_MAX);
}

static inline four height_of_middle(const swept_segment *swept, const four_planes *p)
{
    return dots(&p->normal, &swept->middle) - p->offset;
}

static inline four spread_in_height(const swept_segment *swept, const four_planes *p)
{
    return magnitudes_of(dots(&p->normal, &swept->along)) + magnitudes_of(dots(&p->normal, &swept->onward));
}

void drop_missed(selection *s, const capsule *body, vec3 displacement, double margin)
{
    if (!s->chosen_blocks)
        return;
    vec3 along = scale(sub(body->b, body->a), 0.5), onward = scale(displacement, 0.5);
    vec3 middle = add(sub(body->a, s->list->origin), add(along, onward));
    double reach = maximum(body->radius + margin, 0);
    reach += rounding_within(s->list, reach + sum_of_magnitudes(middle) + sum_of_magnitudes(along) +
                                          sum_of_magnitudes(onward));
    swept_segment swept = {spread_vector(middle), spread_vector(along), spread_vector(onward)};
    four reach_squared = spread(square(reach));
    for (uint32_t left = s->chosen_blocks; left; left &= left - 1) {
        uint32_t index = lowest_bit(left);
        const triangle_block *b = with_planes(s, index);
        four off = magnitudes_of(height_of_middle(&swept, &b->face)) - spread_in_height(&swept, &b->face);
        off = greater(off, spread(0));
        uint32_t lanes = s->lanes[index] & ~true_lanes(off * off > reach_squared);
        four beside = spread(0);
        for (const four_planes *edge = b->edges; lanes && edge < b->edges + 3; edge++)
            beside = greater(beside, height_of_middle(&swept, edge) - spread_in_height(&swept, edge));
        choose_lanes(s, index, lanes & ~true_lanes(off * off + beside * beside > reach_squared));
    }
}

void drop_cleared(selection *s, const collider *box, vec3 displacement, double margin)
{
    vec3 half = box->shape->half, center = sub(box->position, s->list->origin);
    four_vectors middle = spread_vector(center), onward = spread_vector(displacement);
    four_vectors axes[] = {spread_vector(scale(box->axes.x, half.x)),
                           spread_vector(scale(box->axes.y, half.y)),
                           spread_vector(scale(box->axes.z, half.z))};
    margin += rounding_within(s->list, margin + sum_of_magnitudes(center) + 2 * sum_of_magnitudes(half) +
                                           sum_of_magnitudes(displacement));
    for (uint32_t left = s->chosen_blocks; left; left &= left - 1) {
        uint32_t index = lowest_bit(left);
        const four_planes *face = &with_planes(s, index)->face;
        four height = dots(&face->normal, &middle) - face->offset;
        height += lesser(dots(&face->normal, &onward), spread(0));
        for (int i = 0; i < 3; i++)
            height -= magnitudes_of(dots(&face->normal, &axes[i]));
        choose_lanes(s, index, s->lanes[index] & ~true_lanes(height > spread(margin)));
    }
}

// Whether find_triangles would come to it.
static inline bool is_met(const selection *s, const listed_triangle *item)
{
    return aabb_overlaps(&item->bounds, &s->box) &&
           (!s->collider->shape->terrain || is_in_searched_cells(s->collider, &s->box, item->triangle.key));
}

const triangle *take_facing(selection *s, vec3 point)
{
    four_vectors at = spread_vector(sub(point, s->list->origin));
    for (uint32_t left = s->chosen_blocks; left; left &= left - 1) {
        uint32_t index = lowest_bit(left), lanes = s->lanes[index];
        const triangle_block *b = with_planes(s, index);
        for (int i = 0; i < 3; i++)
            lanes &= true_lanes(dots(&b->edges[i].normal, &at) <= b->edges[i].offset);
        if (lanes && is_met(s, &b->items[lowest_bit(lanes)])) {
            choose_lanes(s, index, s->lanes[index] & ~(1U << lowest_bit(lanes)));
            return &b->items[lowest_bit(lanes)].triangle;
        }
    }
    return NULL;
}

void visit_selection(const selection *s, triangle_visitor *visit, void *context)
{
    for (uint32_t left = s->chosen_blocks; left; left &= left - 1) {
        const listed_triangle *items = s->blocks[lowest_bit(left)].items;
        for (uint32_t lanes = s->lanes[lowest_bit(left)]; lanes; lanes &= lanes - 1)
            if (is_met(s, &items[lowest_bit(lanes)]))
                visit(context, s->collider, &items[lowest_bit(lanes)].triangle);
    }
}

// ---- Proofs of a miss ----

bool keeps_clear(triangle_cache *cache, const collider *c, const capsule *body, vec3 displacement,
                 double margin)
{
    aabb box = aabb_swept(aabb_grown(capsule_bounds(body), margin + CEILING_CLEARANCE), displacement);
    selection s;
    if (!select_triangles(cache, c, &box, &s))
        return false;
    drop_missed(&s, body, displacement, margin);
    return s.chosen_blocks == 0;
}

// A camera's sweep crosses many cells, but is soon above them all.
bool sweeps_clear(triangle_cache *cache, const collider *c, const capsule *sphere, vec3 displacement)
{
    if (cache && c->shape->terrain) {
        double share = share_under_ceiling(&cache->ceiling, c, cache->corners, sphere, displacement);
        if (share == 0)
            return true;
        if (share < 1 && keeps_clear(cache, c, sphere, scale(displacement, share), 0))
            return true;
    }
    return keeps_clear(cache, c, sphere, displacement, 0);
}
