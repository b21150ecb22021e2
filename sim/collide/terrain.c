#include "sim/collide/terrain.h"

#include <string.h>

#include "sim/collide/heights.h"
#include "sim/math/hints.h"
#include "sim/math/mix.h"

#define FEWEST_HALF_CELLS 4
#define MOST_HALF_CELLS (1 << 28)
#define KEY_CELLS 0x3fffU      // a triangle's key has this much of its cell's u and v
#define CELL_SLACK 1e-4        // more than rounding, in cells and in metres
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

// The corners of one u.
typedef struct corner_row {
    cached_corner *slots;
    uint64_t key; // of v = 0
    uint32_t mask;
} corner_row;

#define KEY_BITS_ALONG 30
#define KEY_MIDDLE (1 << (KEY_BITS_ALONG - 1))
static_assert(MOST_HALF_CELLS < KEY_MIDDLE, "a key names one corner");

static inline void turn_cache_to(corner_cache *cache, const collider *planet)
{
    if (cache->planet != planet->row)
        memset(cache->slots, 0, (size_t)cache->side * cache->side * sizeof *cache->slots);
    cache->planet = planet->row;
}

static inline corner_row row_of_corners(const corner_cache *cache, int face, int32_t u)
{
    uint64_t key =
        ((uint64_t)face << KEY_BITS_ALONG | (uint32_t)(u + KEY_MIDDLE)) << KEY_BITS_ALONG | KEY_MIDDLE;
    return (corner_row){cache->slots + (size_t)((uint32_t)u & (cache->side - 1)) * cache->side, key,
                        cache->side - 1};
}

NEVER_INLINE static void fill_slot(cached_corner *slot, const collider *planet, uint64_t key)
{
    corner_id id = {(int)(key >> 2 * KEY_BITS_ALONG),
                    (int32_t)((key >> KEY_BITS_ALONG) % (1U << KEY_BITS_ALONG)) - KEY_MIDDLE,
                    (int32_t)(key % (1U << KEY_BITS_ALONG)) - KEY_MIDDLE};
    *slot = (cached_corner){key, add(planet->position, corner_point(planet->shape->terrain, id))};
}

// It lasts while only its neighbours are asked for.
static inline const vec3 *point_in_row(const collider *planet, corner_row row, int32_t v)
{
    cached_corner *slot = &row.slots[(uint32_t)v & row.mask];
    if (slot->key != row.key + (uint64_t)v)
        fill_slot(slot, planet, row.key + (uint64_t)v);
    return &slot->point;
}

// Each cell is cut along the diagonal from its lowest u and v to its highest. Half 0 has the corner further
// along u as its `side`.
static inline void set_triangle(triangle *t, corner_id low, int half, const vec3 *first, const vec3 *side,
                                const vec3 *last)
{
    bool side_first = (half == 0) == (low.face < 3);
    vec3 a = *first, b = *(side_first ? side : last), c = *(side_first ? last : side);
    uint32_t key = (uint32_t)low.face << 29 | ((uint32_t)low.u & KEY_CELLS) << 15 |
                   ((uint32_t)low.v & KEY_CELLS) << 1 | (uint32_t)half;
    *t = (triangle){{a, b, c}, unit_or(cross(sub(b, a), sub(c, a)), Y_AXIS), key};
}

// Along its axis, u and v.
static inline vec3 in_face_axes(vec3 point, int axis)
{
    const double twice[] = {point.x, point.y, point.z, point.x, point.y};
    return (vec3){twice[axis], twice[axis + 1], twice[axis + 2]};
}

ALL_INLINE bool find_sole_triangle(const collider *planet, corner_cache *cache, vec3 from, vec3 to,
                                   triangle *found)
{
    const terrain *t = planet->shape->terrain;
    from = sub(from, planet->position);
    to = sub(to, planet->position);
    int axis = longest_axis(from);
    vec3 a = in_face_axes(from, axis), b = in_face_axes(to, axis);
    if (a.x * b.x < square(t->radius / 2) ||
        minimum(length_squared(from), length_squared(to)) > square(planet->shape->reach))
        return false;
    double edge = t->half_cells, cells_a = edge / magnitude(a.x), cells_b = edge / magnitude(b.x);
    corner_id low = {a.x > 0 ? axis : axis + 3, (int32_t)(a.y * cells_a + edge) - t->half_cells,
                     (int32_t)(a.z * cells_a + edge) - t->half_cells};
    double u_a = a.y * cells_a - low.u, v_a = a.z * cells_a - low.v;
    double u_b = b.y * cells_b - low.u, v_b = b.z * cells_b - low.v;
    double least = minimum(minimum(u_a, v_a), minimum(u_b, v_b)),
           most = maximum(maximum(u_a, v_a), maximum(u_b, v_b));
    if (minimum(minimum(least, 1 - most), (u_a - v_a) * (u_b - v_b)) < CELL_SLACK)
        return false;
    int half = u_a < v_a;
    turn_cache_to(cache, planet);
    set_triangle(found, low, half, point_in_row(planet, row_of_corners(cache, low.face, low.u), low.v),
                 point_in_row(planet, row_of_corners(cache, low.face, low.u + !half), low.v + half),
                 point_in_row(planet, row_of_corners(cache, low.face, low.u + 1), low.v + 1));
    return true;
}

// Along u and v, and then in the strips between the cells' diagonals, which are counted along u - v.
typedef struct cell_range {
    int32_t first[3], last[3];
    bool is_inside; // clear of the face's edges
} cell_range;

// The cells of a face that lie under or over a volume, whose `middle` is from the planet's centre. False if
// there are none.
static inline bool find_cells(const terrain *t, const swept_volume *v, vec3 middle, int face,
                              cell_range *cells)
{
    int axis = face < 3 ? face : face - 3;
    middle = in_face_axes(middle, axis);
    // No ground under a face is nearer to the centre along its axis than `inner`.
    double side = face < 3 ? 1 : -1, inner = t->radius / 2, out = side * middle.x;
    double per_out = 1 / maximum(out, inner), short_by = maximum(inner - out, 0), depth = v->radius;
    double slopes[3] = {middle.y * per_out, middle.z * per_out};
    slopes[2] = slopes[0] - slopes[1];
    // How far it reaches from the planes through the centre at those slopes. The factors bound roots.
    double spreads[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        spreads[i] = v->radius * (i < 2 ? 1 + 0.5 * square(slopes[i]) : 1.415 + 0.354 * square(slopes[i])) +
                     short_by * magnitude(slopes[i]);
    for (uint32_t i = 0; i < v->arm_count; i++) {
        vec3 arm = in_face_axes(v->arms[i], axis);
        double rise = side * arm.x, along_u = arm.y - slopes[0] * rise, along_v = arm.z - slopes[1] * rise;
        spreads[0] += magnitude(along_u);
        spreads[1] += magnitude(along_v);
        spreads[2] += magnitude(along_u - along_v);
        depth += magnitude(rise);
    }
    double edge = t->half_cells, cells_a_metre = edge / maximum(out - depth, inner);
    bool covers = out + depth >= inner;
    cells->is_inside = out - depth >= inner;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        double at = slopes[i] * edge, spread = spreads[i] * cells_a_metre + CELL_SLACK;
        double most = i < 2 ? edge : 2 * edge;
        covers &= magnitude(at) - spread <= most;
        cells->is_inside &= i == 2 || magnitude(at) + spread < most;
        cells->first[i] = (int32_t)(clamp(at - spread + most, 0, 2 * most - 1)) - (int32_t)most;
        cells->last[i] = (int32_t)(clamp(at + spread + most, 0, 2 * most - 1)) - (int32_t)most;
    }
    return covers;
}

typedef struct terrain_visit {
    const collider *planet;
    corner_cache *cache;
    vec3 up;
    double bottom, top; // of the volume, along `up`
    triangle_visitor *visit;
    void *context;
} terrain_visit;

typedef struct corner {
    const vec3 *point;
    uint32_t outside; // a bit for under the volume, and one for over it
} corner;

static inline corner corner_at(const terrain_visit *call, corner_row row, int32_t v)
{
    const vec3 *point = point_in_row(call->planet, row, v);
    double height = dot(*point, call->up);
    return (corner){point, (uint32_t)(height < call->bottom) + 2U * (height > call->top)};
}

static inline void visit_half(const terrain_visit *call, corner_id low, int half, corner first, corner side,
                              corner last)
{
    if (first.outside & side.outside & last.outside)
        return;
    triangle t;
    set_triangle(&t, low, half, first.point, side.point, last.point);
    call->visit(call->context, call->planet, &t);
}

static inline void visit_cells(const terrain_visit *call, int face, const cell_range *cells)
{
    for (int32_t u = cells->first[0]; u <= cells->last[0]; u++) {
        int32_t v = u - cells->last[2] - 1 > cells->first[1] ? u - cells->last[2] - 1 : cells->first[1];
        int32_t last_v = u - cells->first[2] < cells->last[1] ? u - cells->first[2] : cells->last[1];
        if (v > last_v)
            continue;
        corner_row row = row_of_corners(call->cache, face, u),
                   next = row_of_corners(call->cache, face, u + 1);
        corner first = corner_at(call, row, v), along_u = corner_at(call, next, v);
        for (; v <= last_v; v++) {
            corner along_v = corner_at(call, row, v + 1), last = corner_at(call, next, v + 1);
            if (u - v <= cells->last[2])
                visit_half(call, (corner_id){face, u, v}, 0, first, along_u, last);
            if (u - v > cells->first[2])
                visit_half(call, (corner_id){face, u, v}, 1, first, along_v, last);
            first = along_v;
            along_u = last;
        }
    }
}

static inline void leave_trail(trail *read, const corner_cache *cache, const cell_range *cells)
{
    read->count = 0;
    for (int32_t u = cells->first[0]; u <= cells->last[0] + 1 && read->count < TRAIL_STEPS; u++)
        add_to_trail(read,
                     row_of_corners(cache, 0, u).slots + ((uint32_t)cells->first[1] & (cache->side - 1)));
}

// A chassis is over many cells, and its own floor shows that it is clear of them all.
static inline vec3 most_upright(const mat3 *axes, vec3 up)
{
    int axis = longest_axis(to_local(axes, up));
    return axis == 0 ? axes->x : axis == 1 ? axes->y : axes->z;
}

NEVER_INLINE ALL_INLINE void visit_terrain(const collider *planet, const swept_volume *v, corner_cache *cache,
                                           trail *read, triangle_visitor *visit, void *context)
{
    vec3 middle = sub(v->middle, planet->position), up = unit_or(middle, Y_AXIS);
    double extent = volume_extent(v, up) + CELL_SLACK;
    if (dot(middle, up) - extent > planet->shape->reach)
        return;
    if (v->axes) {
        up = most_upright(v->axes, up);
        extent = volume_extent(v, up) + CELL_SLACK;
    }
    cached_corner few[4];
    corner_cache passing = {few, 2, ORR_MAX_PLANETS};
    cache = cache ? cache : &passing;
    turn_cache_to(cache, planet);
    double height = dot(v->middle, up);
    terrain_visit call = {planet, cache, up, height - extent, height + extent, visit, context};
    int axis = longest_axis(middle), face = component(middle, axis) > 0 ? axis : axis + 3;
    for (int tried = 0; tried < 6; tried++, face = face == 5 ? 0 : face + 1) {
        cell_range cells;
        if (!find_cells(planet->shape->terrain, v, middle, face, &cells))
            continue;
        if (read)
            leave_trail(read, cache, &cells);
        visit_cells(&call, face, &cells);
        if (cells.is_inside && tried == 0)
            return;
    }
}

// ---- Ceilings ----

static double area_of(const cell_range *cells)
{
    return (cells->last[0] - cells->first[0] + 2.0) * (cells->last[1] - cells->first[1] + 2.0);
}

// Lengthened by the area of the cells, and pointing outward.
static vec3 mean_normal(const collider *planet, corner_cache *cache, int face, const cell_range *cells)
{
    vec3 points[4];
    for (int i = 0; i < 4; i++)
        points[i] =
            *point_in_row(planet, row_of_corners(cache, face, i & 1 ? cells->last[0] + 1 : cells->first[0]),
                          i & 2 ? cells->last[1] + 1 : cells->first[1]);
    return scale(cross(sub(points[3], points[0]), sub(points[2], points[1])), face < 3 ? 1 : -1);
}

// Its height is DBL_MAX if the region is too large for its cells.
NEVER_INLINE ALL_INLINE static terrain_ceiling find_ceiling(const collider *planet, corner_cache *cache,
                                                            capsule region)
{
    const terrain *t = planet->shape->terrain;
    terrain_ceiling found = {planet->version, region, ZERO, DBL_MAX};
    swept_volume v;
    set_capsule_volume(&v, &region, ZERO, 0);
    turn_cache_to(cache, planet);
    vec3 normal = ZERO;
    cell_range cells[6];
    bool covers[6];
    for (int face = 0; face < 6; face++) {
        covers[face] = find_cells(t, &v, sub(v.middle, planet->position), face, &cells[face]);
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
            for (int32_t w = cells[face].first[1]; w <= cells[face].last[1] + 1; w++)
                found.height = maximum(
                    found.height, dot(sub(*point_in_row(planet, row_of_corners(cache, face, u), w), region.a),
                                      found.normal));
    return found;
}

double share_under_ceiling(terrain_ceiling *ceiling, const collider *planet, corner_cache *cache,
                           const capsule *sphere, vec3 displacement)
{
    vec3 end = add(sphere->a, displacement);
    double radius = sphere->radius + CEILING_CLEARANCE;
    // Or one on a moon would lose its own corners and ceiling to the planet's in every tick.
    if (ceiling->version != planet->version &&
        length(sub(sphere->a, planet->position)) - length(displacement) - radius > planet->shape->reach)
        return 0;
    if (ceiling->version != planet->version ||
        !holds_capsule(&ceiling->region, &(capsule){sphere->a, end, radius})) {
        // Ahead of it, so that one that keeps going has the whole width to cross.
        vec3 lead = scale(unit_or(sub(sphere->a, ceiling->region.a), ZERO), 0.7 * CEILING_MARGIN);
        *ceiling = find_ceiling(planet, cache,
                                (capsule){add(sphere->a, lead), add(end, lead), radius + CEILING_MARGIN});
    }
    double wanting = ceiling->height + radius - dot(sub(sphere->a, ceiling->region.a), ceiling->normal);
    double rise = dot(displacement, ceiling->normal);
    return wanting >= rise ? 1 : wanting > 0 ? wanting / rise : 0;
}
