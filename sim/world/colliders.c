#include "sim/world/colliders.h"

#include <assert.h>
#include <string.h>

static void define_collider(collider *c, const definition *d, orr_id id, uint32_t kind)
{
    c->kind = kind;
    c->id = c->owner = id;
    c->layer = d->def.layer;
    c->mask = d->def.mask;
    c->friction = (float)d->def.friction;
    c->restitution = (float)d->def.restitution;
    c->shape = &d->solids[0].shape;
}

static void pose_collider(collider *c, vec3 position, quat rotation)
{
    c->position = position;
    c->axes = axes_of(rotation);
    c->bounds = tight_bounds(c);
}

static void pose_player(collider *c, const player *p)
{
    c->kind = p->mode == ORR_WALKING ? COLLIDER_PLAYER : 0;
    c->position = p->position;
    c->axes.y = p->up;
    c->bounds = tight_bounds(c);
}

double swing_of(const orr_world *world, const body *b, const shape *s)
{
    double turn = length(b->angular_velocity) * world->dt;
    return minimum(turn, 1) * (s->reach - s->radius);
}

static void pose_body(const orr_world *world, collider *c, const body *b)
{
    pose_collider(c, b->position, b->rotation);
    double margin = BODY_BOUNDS_MARGIN + swing_of(world, b, c->shape);
    c->bounds = aabb_swept(aabb_grown(c->bounds, margin), scale(b->velocity, world->dt));
}

// Its bounds take in where it came from, so that what it passed in the last tick finds it.
static void pose_platform(collider *c, const platform *p, double dt)
{
    pose_collider(c, p->position, p->rotation);
    double turned = minimum(length(p->angular_velocity) * dt, 2) * c->shape->reach;
    c->bounds = aabb_swept(aabb_grown(c->bounds, turned), scale(p->velocity, -dt));
}

collider collider_of_row(const orr_world *world, table_id id, const void *row)
{
    const row_head *head = row;
    const definition *d = definition_at(world, head->def);
    collider c = {0};
    if (id == TABLE_PLAYERS) {
        define_collider(&c, d, head->id, COLLIDER_PLAYER);
        pose_player(&c, row);
    } else if (id == TABLE_BODIES) {
        const body *b = row;
        define_collider(&c, d, b->id,
                        b->part                  ? COLLIDER_BONE
                        : d->def.kind == ORR_CAR ? COLLIDER_CAR
                                                 : COLLIDER_CRATE);
        c.owner = b->owner;
        c.shape = &d->solids[b->part].shape;
        pose_body(world, &c, b);
    } else if (id == TABLE_PLATFORMS) {
        define_collider(&c, d, head->id, COLLIDER_PLATFORM);
        pose_platform(&c, row, world->dt);
    } else {
        const fixture *f = row;
        define_collider(&c, d, f->id, id == TABLE_ZONES ? COLLIDER_ZONE : COLLIDER_STATIC);
        pose_collider(&c, f->position, f->rotation);
    }
    return c;
}

void place_player_collider(orr_world *world, uint32_t row)
{
    assert(row < row_count(world, TABLE_PLAYERS));
    collider *c = &world->broad.players[row];
    pose_player(c, &world->players[row]);
    note_mover_bounds(&world->broad, c, scale(world->players[row].velocity, world->dt));
}

void place_body_collider(orr_world *world, uint32_t row)
{
    assert(row < row_count(world, TABLE_BODIES));
    collider *c = &world->broad.bodies[row];
    pose_body(world, c, &world->bodies[row]);
    note_mover_bounds(&world->broad, c, scale(world->bodies[row].velocity, world->dt));
}

void place_platform_colliders(orr_world *world)
{
    collider_set *set = &world->broad.platforms;
    for (uint32_t row = 0; row < row_count(world, TABLE_PLATFORMS); row++)
        pose_platform(&set->items[row], &world->platforms[row], world->dt);
    rebuild_collider_tree(set, row_count(world, TABLE_PLATFORMS));
}

static void fill_colliders(const orr_world *world, table_id id, collider *colliders)
{
    for (uint32_t row = 0; row < row_count(world, id); row++) {
        colliders[row] = collider_of_row(world, id, row_at(world, id, row));
        colliders[row].row = row;
    }
}

static void sync_set(orr_world *world, table_id id, collider_set *set)
{
    if (world->collider_stamps.tables[id] == world->stamps.tables[id])
        return;
    world->collider_stamps.tables[id] = world->stamps.tables[id];
    fill_colliders(world, id, set->items);
    rebuild_collider_tree(set, row_count(world, id));
}

void sync_zone_colliders(orr_world *world)
{
    // The rest may still be as a checkpoint has them, but a restore must not take the zones to be so too.
    if (world->collider_stamps.tables[TABLE_ZONES] != world->stamps.tables[TABLE_ZONES])
        world->collider_stamps.newest = 0;
    sync_set(world, TABLE_ZONES, &world->broad.zones);
}

static uint32_t slots_for(uint32_t colliders)
{
    uint32_t slots = 16;
    while (slots < 2 * colliders)
        slots *= 2;
    return slots;
}

// An odd multiplier spreads runs of ids, which would otherwise pile up when they wrap round the table.
static uint32_t first_slot(const orr_world *world, orr_id id)
{
    return id * 5 & world->by_id_mask;
}

static void index_colliders(orr_world *world, const collider *colliders, uint32_t count)
{
    for (const collider *c = colliders; c < colliders + count; c++) {
        uint32_t slot = first_slot(world, c->id);
        while (world->by_id[slot])
            slot = (slot + 1) & world->by_id_mask;
        world->by_id[slot] = c;
    }
}

const collider *collider_by_id(const orr_world *world, orr_id id)
{
    uint32_t slot = first_slot(world, id);
    while (world->by_id[slot] && world->by_id[slot]->id != id)
        slot = (slot + 1) & world->by_id_mask;
    return world->by_id[slot];
}

static void sync_rows(orr_world *world)
{
    broad_phase *broad = &world->broad;
    world->collider_stamps.newest = world->stamps.newest;
    sync_set(world, TABLE_ZONES, &broad->zones);
    sync_set(world, TABLE_STATICS, &broad->statics);
    sync_set(world, TABLE_PLATFORMS, &broad->platforms);
    reset_movers(broad, row_count(world, TABLE_PLAYERS), row_count(world, TABLE_BODIES));
    fill_colliders(world, TABLE_PLAYERS, broad->players);
    fill_colliders(world, TABLE_BODIES, broad->bodies);

    uint32_t statics = row_count(world, TABLE_STATICS);
    uint32_t zones = row_count(world, TABLE_ZONES);
    uint32_t platforms = row_count(world, TABLE_PLATFORMS);
    uint32_t slots = slots_for(statics + zones + platforms + broad->mover_count);
    world->by_id_mask = slots - 1;
    memset((void *)world->by_id, 0, slots * sizeof(collider *));
    index_colliders(world, broad->movers, broad->mover_count);
    index_colliders(world, broad->platforms.items, platforms);
    index_colliders(world, broad->statics.items, statics);
    index_colliders(world, broad->zones.items, zones);
}

void sync_colliders(orr_world *world)
{
    if (world->collider_edits == world->edits)
        return;
    world->collider_edits = world->edits;
    if (world->collider_stamps.newest != world->stamps.newest)
        sync_rows(world);
    place_platform_colliders(world);
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++)
        place_player_collider(world, row);
    for (uint32_t row = 0; row < row_count(world, TABLE_BODIES); row++)
        place_body_collider(world, row);
    update_neighbours(&world->broad);
}

vec3 velocity_at(const orr_world *world, const collider *c, vec3 point)
{
    if (c->kind == COLLIDER_PLATFORM) {
        const platform *p = &world->platforms[c->row];
        return add(p->velocity, cross(p->angular_velocity, sub(point, p->position)));
    }
    if (c->kind & COLLIDERS_BODIES) {
        const body *b = &world->bodies[c->row];
        vec3 center = point_to_world(c, solid_of(world, b)->mass.center);
        return add(b->velocity, cross(b->angular_velocity, sub(point, center)));
    }
    return ZERO;
}

static collider planet_collider(const orr_world *world, uint32_t index)
{
    const orr_planet_def *planet = &world->def.planets[index];
    collider c = {.kind = COLLIDER_PLANET,
                  .row = index,
                  .layer = UINT32_MAX,
                  .mask = UINT32_MAX,
                  .friction = (float)planet->friction,
                  .restitution = (float)planet->restitution,
                  .shape = &world->planet_shapes[index]};
    pose_collider(&c, planet->center, UNROTATED);
    return c;
}

static void *allocate(void *world, size_t count, size_t size)
{
    return reserve(world, count, size);
}

bool reserve_colliders(orr_world *world)
{
    const orr_limits *most = &world->def.limits;
    uint32_t colliders = most->players + most->bodies + most->statics + most->platforms + most->zones;
    world->by_id = reserve(world, slots_for(colliders), sizeof(collider *));
    bool has_terrain = false;
    for (uint32_t i = 0; i < world->def.planet_count; i++)
        has_terrain |= world->planet_shapes[i].terrain != NULL;
    world->broad.planet_count = world->def.planet_count;
    if (!world->by_id ||
        !reserve_broad_phase(&world->broad, most, has_terrain, &(allocator){allocate, world}))
        return false;
    for (uint32_t i = 0; i < world->def.planet_count; i++)
        world->broad.planets[i] = planet_collider(world, i);
    return true;
}
