#include "sim/collide/terrain.h"

#include "sim/collide/heights.h"
#include "sim/math/hints.h"
#include "sim/math/mix.h"

#define FEWEST_HALF_CELLS 4
#define MOST_HALF_CELLS (1 << 28)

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

// From the planet's centre.
NEVER_INLINE static vec3 corner_point(const terrain *t, corner_id id)
{
    double out = id.face < 3 ? t->half_cells : -t->half_cells;
    vec3 on_cube = id.face % 3 == 0   ? (vec3){out, id.u, id.v}
                   : id.face % 3 == 1 ? (vec3){id.v, out, id.u}
                                      : (vec3){id.u, id.v, out};
    vec3 direction = unit_or(on_cube, Y_AXIS);
    double share = t->def->type == ORR_TERRAIN_NOISE
                       ? noise_height(t->def, t->seed, scale(direction, t->radius))
                       : mapped_height(t->def, t->poles, direction);
    return scale(direction, t->radius + share * t->def->height);
}

static int32_t cell_at(const terrain *t, double slope)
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

typedef struct terrain_visit {
    const collider *planet;
    const aabb *box;
    triangle_cache *cache;
    triangle_visitor *visit;
    void *context;
} terrain_visit;

typedef struct corner {
    vec3 point;
    uint32_t outside; // a bit for each side of the box that it is beyond
} corner;

static inline vec3 cached_point(const terrain_visit *call, corner_id id)
{
    const collider *planet = call->planet;
    if (!call->cache)
        return add(planet->position, corner_point(planet->shape->terrain, id));
    uint32_t u = (uint32_t)id.u, v = (uint32_t)id.v;
    uint64_t key = (uint64_t)u << 32 | v;
    uint32_t face = 6 * planet->row + (uint32_t)id.face + 1;
    cached_corner *slot = &call->cache->corners[u % 8 * 8 + v % 8];
    if (slot->key != key || slot->face != face)
        *slot = (cached_corner){key, face, add(planet->position, corner_point(planet->shape->terrain, id))};
    return slot->point;
}

static inline corner corner_at(const terrain_visit *call, corner_id id)
{
    vec3 p = cached_point(call, id);
    const aabb *box = call->box;
    int below = (p.x < box->low.x) + 2 * (p.y < box->low.y) + 4 * (p.z < box->low.z);
    int above = (p.x > box->high.x) + 2 * (p.y > box->high.y) + 4 * (p.z > box->high.z);
    return (corner){p, (uint32_t)(below + 8 * above)};
}

NEVER_INLINE static void visit_half(const terrain_visit *call, corner_id low, int half, vec3 first, vec3 side,
                                    vec3 last)
{
    bool side_first = (half == 0) == (low.face < 3);
    triangle t = {.corners = {first, side_first ? side : last, side_first ? last : side}};
    t.normal = unit_or(cross(sub(t.corners[1], first), sub(t.corners[2], first)), Y_AXIS);
    t.key = (uint32_t)low.face << 29 | ((uint32_t)low.u & 0x3fff) << 15 | ((uint32_t)low.v & 0x3fff) << 1 |
            (uint32_t)half;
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

static void visit_face(const terrain_visit *call, const aabb *local, int face)
{
    const terrain *t = call->planet->shape->terrain;
    int axis = face % 3;
    // No ground under a face is nearer to the centre along its axis than this.
    double inner =
        maximum(face < 3 ? component(local->low, axis) : -component(local->high, axis), t->radius / 2);
    double outer = face < 3 ? component(local->high, axis) : -component(local->low, axis);
    if (outer < inner)
        return;
    int32_t first[2], last[2];
    for (int i = 0; i < 2; i++) {
        double low = component(local->low, (axis + 1 + i) % 3);
        double high = component(local->high, (axis + 1 + i) % 3);
        if (low > outer || high < -outer)
            return;
        first[i] = cell_at(t, low / (low < 0 ? inner : outer));
        last[i] = cell_at(t, high / (high < 0 ? outer : inner));
    }
    for (int32_t u = first[0]; u <= last[0]; u++)
        visit_strip(call, (corner_id){face, u, first[1]}, last[1]);
}

void visit_terrain(const collider *planet, const aabb *box, triangle_cache *cache, triangle_visitor *visit,
                   void *context)
{
    aabb local = {sub(box->low, planet->position), sub(box->high, planet->position)};
    vec3 nearest = lowest(highest(ZERO, local.low), local.high);
    if (length_squared(nearest) > square(planet->shape->reach))
        return;
    terrain_visit call = {planet, box, cache, visit, context};
    for (int face = 0; face < 6; face++)
        visit_face(&call, &local, face);
}
