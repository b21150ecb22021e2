#include "sim/collide/sweep.h"
#include "sim/collide/terrain.h"
#include "sim/state/record.h"
#include "sim/world/checkpoint.h"
#include "sim/world/history.h"

typedef struct query_filter {
    const table *tables;
    uint32_t mask;
    orr_id ignored, ignored_car;
    past_tick past;
    bool has_present_statics;
} query_filter;

orr_query orr_default_query(void)
{
    return (orr_query){.mask = UINT32_MAX};
}

static bool begin_query(const orr_world *world, const orr_query *query, vec3 point, query_filter *filter)
{
    if ((query->at && !holds_state_of(query->at, world)) || !(length(point) <= STATE_RANGE))
        return false;
    *filter = (query_filter){query->at ? query->at->tables : world->tables, query->mask, query->ignore, 0};
    filter->has_present_statics =
        !query->at || query->at->stamps.tables[TABLE_STATICS] == world->stamps.tables[TABLE_STATICS];
    filter->past = find_past_tick(world, query->at ? 0 : query->ticks_ago);
    const player *players = filter->tables[TABLE_PLAYERS].rows;
    for (uint32_t i = 0; query->ignore && i < filter->tables[TABLE_PLAYERS].count; i++)
        if (players[i].id == query->ignore)
            filter->ignored_car = players[i].car;
    return true;
}

static bool is_wanted(const query_filter *filter, const collider *c)
{
    return (c->layer & filter->mask) && c->owner != filter->ignored && c->owner != filter->ignored_car;
}

typedef struct filtered_visitor {
    const query_filter *filter;
    bool is_past;
    collider_visitor *visit;
    void *context;
} filtered_visitor;

static void visit_if_wanted(void *context, const collider *c)
{
    const filtered_visitor *v = context;
    if (is_wanted(v->filter, c) && (v->is_past || !was_recorded(&v->filter->past, c->owner)))
        v->visit(v->context, c);
}

static void scan(orr_world *world, const query_filter *filter, const capsule *reach, collider_visitor *visit,
                 void *context)
{
    filtered_visitor present = {filter, false, visit, context};
    if (filter->has_present_statics)
        scan_solids_by_tree(world, filter->tables, reach, visit_if_wanted, &present);
    else
        scan_solids(world, filter->tables, reach, visit_if_wanted, &present);
    scan_past(world, &filter->past, reach, visit_if_wanted,
              &(filtered_visitor){filter, true, visit, context});
}

typedef struct cast_query {
    query_filter filter;
    capsule sphere;
    vec3 displacement;
    cast_hit first;
    orr_hit *hit;
} cast_query;

static void cast_at(void *context, const collider *c)
{
    cast_query *q = context;
    double before = q->first.fraction;
    if (q->sphere.radius > 0)
        sweep_capsule_at(c, NULL, &q->sphere, q->displacement, 0, &q->first);
    else
        cast_ray_at(c, NULL, q->sphere.a, q->displacement, &q->first);
    if (q->first.fraction < before)
        *q->hit = (orr_hit){c->owner, c->kind == COLLIDER_PLANET ? c->row : 0,
                            q->first.fraction * length(q->displacement), q->first.point, q->first.normal};
}

bool orr_cast(orr_world *world, const orr_query *query, orr_vec3 origin, orr_vec3 displacement, double radius,
              orr_hit *hit)
{
    cast_query q = {.sphere = {origin, origin, radius},
                    .displacement = displacement,
                    .first = {.fraction = 1},
                    .hit = hit};
    if (!begin_query(world, query, origin, &q.filter) || !(radius >= 0 && radius <= ORR_MAX_CAST_RADIUS) ||
        !(length(displacement) <= 1.001 * ORR_MAX_QUERY_DISTANCE))
        return false;
    scan(world, &q.filter, &(capsule){origin, add(origin, displacement), radius}, cast_at, &q);
    for (uint32_t i = 0; i < world->def.planet_count; i++)
        cast_at(&q, &world->broad.planets[i]);
    return q.first.fraction < 1;
}

typedef struct overlap_query {
    query_filter filter;
    capsule sphere;
    orr_id *ids;
    uint32_t capacity, count;
    orr_id last_found; // a ragdoll's bones come one after another
} overlap_query;

static void overlap_solid(void *context, const collider *c)
{
    overlap_query *q = context;
    if (c->owner == q->last_found || least_gap(c, NULL, &q->sphere, 1e-9) > 0)
        return;
    q->last_found = c->owner;
    uint32_t at = q->count < q->capacity ? q->count : q->capacity;
    for (; at > 0 && q->ids[at - 1] > c->owner; at--)
        if (at < q->capacity)
            q->ids[at] = q->ids[at - 1];
    if (at < q->capacity)
        q->ids[at] = c->owner;
    q->count++;
}

uint32_t orr_overlap(orr_world *world, const orr_query *query, orr_vec3 center, double radius, orr_id *ids,
                     uint32_t capacity)
{
    overlap_query q = {.sphere = {center, center, radius}, .capacity = capacity};
    q.ids = ids;
    if (begin_query(world, query, center, &q.filter) && radius >= 0 && radius <= ORR_MAX_QUERY_DISTANCE)
        scan(world, &q.filter, &q.sphere, overlap_solid, &q);
    return q.count;
}

uint32_t orr_terrain_cells(const orr_world *world, uint32_t planet)
{
    const terrain *t = planet < world->def.planet_count ? world->planet_shapes[planet].terrain : NULL;
    return t ? 2 * (uint32_t)t->half_cells : 0;
}

double orr_surface_radius(const orr_world *world, uint32_t planet, orr_vec3 direction)
{
    if (planet >= world->def.planet_count || !(length(direction) <= STATE_RANGE))
        return 0;
    return surface_radius(&world->planet_shapes[planet], direction);
}
