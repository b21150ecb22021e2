// Finding a place where a capsule fits.
#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/player.h"

#define FIRST_RING 0.1
#define RING_GROWTH 1.25
#define RING_SPOTS 26
#define FURTHEST_ESCAPE 1e9
#define CRUSH_REACH 100.0
#define ESCAPE_SPEED 3.0
#define LONGEST_ESCAPE 2.0 // seconds

typedef struct clearance_query {
    const orr_world *world;
    const player *player;
    collider asker;
    uint32_t blocking;   // kinds that it must be clear of
    uint32_t unpassable; // kinds that must not lie between the origin and the place
    double allowed_depth;
} clearance_query;

static clearance_query query_for(const orr_world *world, const player *p, uint32_t blocking,
                                 uint32_t unpassable)
{
    const definition *d = definition_at(world, p->def);
    collider asker = {.id = p->id, .layer = d->def.layer, .mask = d->def.mask, .shape = &d->solids[0].shape};
    return (clearance_query){world, p, asker, blocking, unpassable, 0};
}

static bool fits(const clearance_query *s, vec3 position)
{
    capsule self = capsule_at(s->asker.shape, position, s->player->up);
    collider_list nearby;
    find_nearby(&s->world->broad, &s->asker, capsule_bounds(&self), s->blocking, &nearby);
    for (uint32_t i = 0; i < nearby.count; i++)
        if (least_gap(nearby.items[i], NULL, &self, 0) < -s->allowed_depth ||
            is_buried(nearby.items[i], position))
            return false;
    return true;
}

static bool is_in_sight(const clearance_query *s, vec3 origin, vec3 position)
{
    collider_list nearby;
    cast_hit hit;
    find_nearby(&s->world->broad, &s->asker, aabb_between(origin, position), s->unpassable, &nearby);
    return !cast_ray(&nearby, origin, sub(position, origin), &hit);
}

// Up; then eight ways level, starting ahead; the same eight rising; falling; and down.
static vec3 ring_direction(const player *p, int spot)
{
    assert(spot >= 0 && spot < RING_SPOTS);
    static const double climbs_deg[] = {0, 45, -45};
    if (spot == 0 || spot == RING_SPOTS - 1)
        return spot == 0 ? p->up : negate(p->up);
    angle turn = angle_of_degrees(45.0 * (spot - 1));
    angle climb = angle_of_degrees(climbs_deg[(spot - 1) / 8]);
    vec3 level = add_scaled(scale(p->heading, turn.cos), cross(p->heading, p->up), turn.sin);
    return add_scaled(scale(level, climb.cos), p->up, climb.sin);
}

// Comes back from a place that fits toward a distance that doesn't.
static vec3 bisect_toward(const clearance_query *s, vec3 origin, vec3 direction, double blocked, double free)
{
    assert(blocked <= free);
    while (free - blocked > 0.01) {
        double middle = (blocked + free) / 2;
        *(fits(s, add_scaled(origin, direction, middle)) ? &free : &blocked) = middle;
    }
    return add_scaled(origin, direction, free);
}

static bool search_rings(const clearance_query *s, vec3 origin, double reach, vec3 *found)
{
    assert(is_finite(origin) && reach >= 0);
    *found = origin;
    if (fits(s, origin))
        return true;
    double inner = 0;
    while (inner < reach) {
        double outer = minimum(maximum(inner * RING_GROWTH, inner + FIRST_RING), reach);
        for (int spot = 0; spot < RING_SPOTS; spot++) {
            vec3 direction = ring_direction(s->player, spot);
            vec3 position = add_scaled(origin, direction, outer);
            if (fits(s, position) && (!s->unpassable || is_in_sight(s, origin, position))) {
                *found = bisect_toward(s, origin, direction, inner, outer);
                return true;
            }
        }
        inner = outer;
    }
    return false;
}

bool capsule_fits(const orr_world *world, const player *p, vec3 position)
{
    clearance_query s = query_for(world, p, COLLIDERS_BLOCKING, 0);
    return fits(&s, position);
}

bool find_free_spot(const orr_world *world, const player *p, vec3 origin, double reach, vec3 *found)
{
    clearance_query s = query_for(world, p, COLLIDERS_BLOCKING, COLLIDERS_LEVEL);
    return search_rings(&s, origin, reach, found);
}

bool begin_escape(const orr_world *world, player *p)
{
    clearance_query s = query_for(world, p, COLLIDERS_BLOCKING & ~COLLIDER_PLAYER, 0);
    s.allowed_depth = definition_at(world, p->def)->def.player.skin;
    if (fits(&s, p->position))
        return false;
    s.allowed_depth = 0;
    vec3 target;
    if (!search_rings(&s, p->position, FURTHEST_ESCAPE, &target))
        return false;
    vec3 way = sub(target, p->position);
    p->shift_ticks =
        (uint32_t)floor_to_int(minimum(length(way) / ESCAPE_SPEED, LONGEST_ESCAPE) / world->dt) + 1;
    p->shift = scale(way, 1.0 / p->shift_ticks);
    p->flags = (p->flags | PLAYER_ESCAPING) & ~(uint32_t)PLAYER_GROUNDED;
    p->ground = 0;
    return true;
}

// The nearest place that fits and that no planet or static hides; failing that, the nearest that fits.
void eject_crushed(const orr_world *world, player *p)
{
    clearance_query s = query_for(world, p, COLLIDERS_BLOCKING, COLLIDER_PLANET | COLLIDER_STATIC);
    vec3 found;
    if (!search_rings(&s, p->position, CRUSH_REACH, &found)) {
        s.unpassable = 0;
        search_rings(&s, p->position, FURTHEST_ESCAPE, &found);
    }
    stand_player(p, found, ZERO);
}
