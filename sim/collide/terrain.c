#include "sim/collide/terrain.h"

#include "sim/collide/heights.h"
#include "sim/math/hints.h"
#include "sim/math/mix.h"

#define FEWEST_HALF_CELLS 4
#define MOST_HALF_CELLS (1 << 28)
#define KEY_CELLS 0x3fffU      // a triangle's key has this much of its cell's u and v
#define CEILING_MARGIN 2.0     // how far a sweep's ends may go before it needs another
#define MOST_UNDER_CEILING 400 // corners on a face

// A face is its axis + 3 if it looks along the negative. Its u and v are the next two axes, so that
// u × v points along the positive.
typedef struct corner_id {
    int face;
    int32_t u, v;
} corner_id;

shape planet_shape(const orr_planet_def *planet, uint32_t world_seed, terrain *room)
{
    const orr_terrain_def *def = &planet->terrain;
    if (def->type == ORR_TERRAIN_NONE)
        return sphere_shape(planet->radius);
    double top = planet->radius + def->height;
    double half_cells = clamp(top / def->cell_size + 1, FEWEST_HALF_CELLS, MOST_HALF_CELLS);
    *room =
        (terrain){def, planet->radius, mix(mix(0, world_seed), def->seed), {0, 0}, floor_to_int(half_cells)};
    if (def->type == ORR_TERRAIN_HEIGHT_MAP)
        find_pole_heights(def, room->poles);
    return (shape){
        .type = SHAPE_TERRAIN, .reach = top, .bounds = aabb_around(ZERO, splat(top)), .terrain = room};
}

static inline vec3 corner_direction(const terrain *t, corner_id id)
{
    double out = id.face < 3 ? t->half_cells : -t->half_cells;
    vec3 on_cube = id.face % 3 == 0   ? (vec3){out, id.u, id.v}
                   : id.face % 3 == 1 ? (vec3){id.v, out, id.u}
                                      : (vec3){id.u, id.v, out};
    return unit_or(on_cube, Y_AXIS);
}

NEVER_INLINE static double corner_distance(const terrain *t, corner_id id)
{
    vec3 direction = corner_direction(t, id);
    double share = t->def->type == ORR_TERRAIN_NOISE
                       ? noise_height(t->def, t->seed, scale(direction, t->radius))
                       : mapped_height(t->def, t->poles, direction);
    return t->radius + share * t->def->height;
}

// From the planet's centre.
static vec3 corner_point(const terrain *t, corner_id id)
{
    return scale(corner_direction(t, id), corner_distance(t, id));
}

static inline int32_t cell_at(const terrain *t, double slope)
{
    return floor_to_int(clamp(slope * t->half_cells, -t->half_cells, t->half_cells - 1));
}

double surface_radius(const shape *planet, vec3 direction)
{
    const terrain *t = planet->terrain;
    if (!t)
        return planet->radius;
    direction = unit_or(direction, Y_AXIS);
    int axis = longest_axis(direction);
    double out = component(direction, axis);
    double u = component(direction, (axis + 1) % 3) / magnitude(out);
    double v = component(direction, (axis + 2) % 3) / magnitude(out);
    corner_id low = {out > 0 ? axis : axis + 3, cell_at(t, u), cell_at(t, v)};
    bool below_diagonal = u * t->half_cells - low.u > v * t->half_cells - low.v;
    vec3 a = corner_point(t, low);
    vec3 b = corner_point(t, (corner_id){low.face, low.u + below_diagonal, low.v + !below_diagonal});
    vec3 c = corner_point(t, (corner_id){low.face, low.u + 1, low.v + 1});
    vec3 normal = cross(sub(b, a), sub(c, a));
    return dot(normal, a) / dot(normal, direction);
}

// ---- Searches ----

typedef struct terrain_visit {
    const collider *planet;
    const aabb *box;
    corner_cache *cache;
    triangle_visitor *visit;
    void *context;
} terrain_visit;

typedef struct corner {
    vec3 point;
    uint32_t outside; // a bit for each side of the box that it is beyond
} corner;

static_assert(MOST_HALF_CELLS / CORNER_CACHE_SIDE < 1 << 25 && 6 * ORR_MAX_PLANETS < 1 << 12,
              "a key and its slot name one corner");

static inline vec3 cached_point(const collider *planet, corner_cache *cache, corner_id id)
{
    const terrain *t = planet->shape->terrain;
    if (!cache)
        return add(planet->position, corner_point(t, id));
    uint32_t u = (uint32_t)(id.u + t->half_cells), v = (uint32_t)(id.v + t->half_cells);
    uint64_t face = 6 * planet->row + (uint32_t)id.face + 1;
    uint64_t key = face << 52 | (uint64_t)(u / CORNER_CACHE_SIDE) << 26 | v / CORNER_CACHE_SIDE;
    cached_corner *slot = &cache->corners[u % CORNER_CACHE_SIDE][v % CORNER_CACHE_SIDE];
    if (slot->key != key)
        *slot = (cached_corner){key, corner_distance(t, id)};
    return add(planet->position, scale(corner_direction(t, id), slot->distance));
}

static inline corner corner_at(const terrain_visit *call, corner_id id)
{
    vec3 p = cached_point(call->planet, call->cache, id);
    const aabb *box = call->box;
    int below = (p.x < box->low.x) + 2 * (p.y < box->low.y) + 4 * (p.z < box->low.z);
    int above = (p.x > box->high.x) + 2 * (p.y > box->high.y) + 4 * (p.z > box->high.z);
    return (corner){p, (uint32_t)(below + 8 * above)};
}

static inline void visit_half(const terrain_visit *call, corner_id low, int half, vec3 first, vec3 side,
                              vec3 last)
{
    bool side_first = (half == 0) == (low.face < 3);
    triangle t = {.corners = {first, side_first ? side : last, side_first ? last : side}};
    t.normal = unit_or(cross(sub(t.corners[1], first), sub(t.corners[2], first)), Y_AXIS);
    t.key = (uint32_t)low.face << 29 | ((uint32_t)low.u & KEY_CELLS) << 15 |
            ((uint32_t)low.v & KEY_CELLS) << 1 | (uint32_t)half;
    call->visit(call->context, call->planet, &t);
}

// The cells from `low` to `last_v`. Each is cut along the diagonal from its lowest u and v to its highest.
ALL_INLINE static void visit_strip(const terrain_visit *call, corner_id low, int32_t last_v)
{
    corner first = corner_at(call, low), along_u = corner_at(call, (corner_id){low.face, low.u + 1, low.v});
    for (; low.v <= last_v; low.v++) {
        corner along_v = corner_at(call, (corner_id){low.face, low.u, low.v + 1});
        corner last = corner_at(call, (corner_id){low.face, low.u + 1, low.v + 1});
        if (!(first.outside & along_u.outside & last.outside))
            visit_half(call, low, 0, first.point, along_u.point, last.point);
        if (!(first.outside & along_v.outside & last.outside))
            visit_half(call, low, 1, first.point, along_v.point, last.point);
        first = along_v;
        along_u = last;
    }
}

// Along u and v.
typedef struct cell_range {
    int32_t first[2], last[2];
} cell_range;

// False if a box, measured from the planet's centre, covers none of a face.
static inline bool find_cells(const terrain *t, const aabb *local, int face, cell_range *cells)
{
    int axis = face % 3;
    // No ground under a face is nearer to the centre along its axis than this.
    double inner =
        maximum(face < 3 ? component(local->low, axis) : -component(local->high, axis), t->radius / 2);
    double outer = face < 3 ? component(local->high, axis) : -component(local->low, axis);
    if (outer < inner)
        return false;
    for (int i = 0; i < 2; i++) {
        double low = component(local->low, (axis + 1 + i) % 3);
        double high = component(local->high, (axis + 1 + i) % 3);
        if (low > outer || high < -outer)
            return false;
        cells->first[i] = cell_at(t, low / (low < 0 ? inner : outer));
        cells->last[i] = cell_at(t, high / (high < 0 ? outer : inner));
    }
    return true;
}

static inline bool is_within_reach(const collider *planet, const aabb *box, aabb *local)
{
    *local = (aabb){sub(box->low, planet->position), sub(box->high, planet->position)};
    return aabb_distance_squared(local, ZERO) <= square(planet->shape->reach);
}

ALL_INLINE void visit_terrain(const collider *planet, const aabb *box, corner_cache *cache,
                              triangle_visitor *visit, void *context)
{
    aabb local;
    if (!is_within_reach(planet, box, &local))
        return;
    terrain_visit call = {planet, box, cache, visit, context};
    cell_range cells;
    for (int face = 0; face < 6; face++)
        if (find_cells(planet->shape->terrain, &local, face, &cells))
            for (int32_t u = cells.first[0]; u <= cells.last[0]; u++)
                visit_strip(&call, (corner_id){face, u, cells.first[1]}, cells.last[1]);
}

ALL_INLINE bool is_in_searched_cells(const collider *planet, const aabb *box, uint32_t key)
{
    aabb local;
    cell_range cells;
    if (!is_within_reach(planet, box, &local) ||
        !find_cells(planet->shape->terrain, &local, (int)(key >> 29), &cells))
        return false;
    uint32_t u = ((key >> 15) - (uint32_t)cells.first[0]) & KEY_CELLS;
    uint32_t v = ((key >> 1) - (uint32_t)cells.first[1]) & KEY_CELLS;
    return (int32_t)u <= cells.last[0] - cells.first[0] && (int32_t)v <= cells.last[1] - cells.first[1];
}

// ---- Ceilings ----

// The cells round a capsule that is wholly on a face's side of the centre. They are far fewer than its box's.
static bool find_cells_along(const terrain *t, const vec3 ends[2], double radius, int face, cell_range *cells)
{
    for (int i = 0; i < 2; i++) {
        double low = DBL_MAX, high = -DBL_MAX;
        for (int end = 0; end < 2; end++) {
            double out = magnitude(component(ends[end], face % 3));
            double slope = component(ends[end], (face + 1 + i) % 3) / out;
            double spread = radius * sqrt(1 + square(slope)) / (out - radius);
            low = minimum(low, slope - spread);
            high = maximum(high, slope + spread);
        }
        if (low > 1 || high < -1)
            return false;
        cells->first[i] = cell_at(t, low);
        cells->last[i] = cell_at(t, high);
    }
    return true;
}

static double area_of(const cell_range *cells)
{
    return (cells->last[0] - cells->first[0] + 2.0) * (cells->last[1] - cells->first[1] + 2.0);
}

// Lengthened by the area of the cells, and pointing outward.
static vec3 mean_normal(const collider *planet, corner_cache *cache, int face, const cell_range *cells)
{
    vec3 points[4];
    for (int i = 0; i < 4; i++)
        points[i] = cached_point(planet, cache,
                                 (corner_id){face, i & 1 ? cells->last[0] + 1 : cells->first[0],
                                             i & 2 ? cells->last[1] + 1 : cells->first[1]});
    return scale(cross(sub(points[3], points[0]), sub(points[2], points[1])), face < 3 ? 1 : -1);
}

// Its height is DBL_MAX if the region is too large for the planet, or for its cells.
NEVER_INLINE ALL_INLINE static terrain_ceiling find_ceiling(const collider *planet, corner_cache *cache,
                                                            capsule region)
{
    const terrain *t = planet->shape->terrain;
    terrain_ceiling found = {planet->version, region, ZERO, DBL_MAX};
    vec3 ends[] = {sub(region.a, planet->position), sub(region.b, planet->position)}, normal = ZERO;
    cell_range cells[6];
    bool covers[6] = {0};
    for (int face = 0; face < 6; face++) {
        double side = face < 3 ? 1 : -1;
        double out_a = side * component(ends[0], face % 3), out_b = side * component(ends[1], face % 3);
        if (maximum(out_a, out_b) + region.radius < t->radius / 2)
            continue;
        if (minimum(out_a, out_b) < 2 * region.radius)
            return found;
        covers[face] = find_cells_along(t, ends, region.radius, face, &cells[face]);
        if (covers[face] && area_of(&cells[face]) > MOST_UNDER_CEILING)
            return found;
        if (covers[face])
            normal = add(normal, mean_normal(planet, cache, face, &cells[face]));
    }
    found.normal = unit_or(normal, Y_AXIS);
    found.height = -DBL_MAX;
    for (int face = 0; face < 6; face++)
        for (int32_t u = covers[face] ? cells[face].first[0] : 0;
             covers[face] && u <= cells[face].last[0] + 1; u++)
            for (int32_t v = cells[face].first[1]; v <= cells[face].last[1] + 1; v++)
                found.height = maximum(
                    found.height,
                    dot(sub(cached_point(planet, cache, (corner_id){face, u, v}), region.a), found.normal));
    return found;
}

double share_under_ceiling(terrain_ceiling *ceiling, const collider *planet, corner_cache *cache,
                           const capsule *sphere, vec3 displacement)
{
    vec3 end = add(sphere->a, displacement);
    double radius = sphere->radius + CEILING_CLEARANCE, room = ceiling->region.radius - radius;
    vec3 moved = sub(sphere->a, ceiling->region.a);
    if (ceiling->version != planet->version || room < 0 ||
        maximum(length_squared(moved), length_squared(sub(end, ceiling->region.b))) > square(room)) {
        // Ahead of it, so that one that keeps going has the whole width to cross.
        vec3 lead = scale(unit_or(moved, ZERO), 0.7 * CEILING_MARGIN);
        *ceiling = find_ceiling(planet, cache,
                                (capsule){add(sphere->a, lead), add(end, lead), radius + CEILING_MARGIN});
    }
    double wanting = ceiling->height + radius - dot(sub(sphere->a, ceiling->region.a), ceiling->normal);
    double rise = dot(displacement, ceiling->normal);
    return wanting >= rise ? 1 : wanting > 0 ? wanting / rise : 0;
}
