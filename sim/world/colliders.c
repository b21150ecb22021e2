#include "sim/world/colliders.h"

#include <assert.h>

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
        c.kind = b->asleep == BODY_CARRIED ? COLLIDER_CARRIED : c.kind;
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
    for (uint32_t row = 0; row < row_count(world, TABLE_PLATFORMS); row++) {
        pose_platform(&set->items[row], &world->platforms[row], world->dt);
        if (!refit_in_tree(&set->tree, row)) {
            remove_from_tree(&set->tree, row);
            insert_in_tree(&set->tree, row);
        }
    }
}

static void fill_colliders(const orr_world *world, table_id id, collider *colliders)
{
    for (uint32_t row = 0; row < row_count(world, id); row++) {
        colliders[row] = collider_of_row(world, id, row_at(world, id, row));
        colliders[row].row = row;
    }
}

const collider *collider_by_id(const orr_world *world, orr_id id)
{
    const collider *c = find_in_index(&world->by_id, id);
    c = c ? c : find_in_index(&world->scenery[0].by_id, id);
    return c ? c : find_in_index(&world->scenery[1].by_id, id);
}

static void sync_platform_rows(orr_world *world)
{
    collider_set *set = &world->broad.platforms;
    world->collider_stamps.tables[TABLE_PLATFORMS] = world->stamps.tables[TABLE_PLATFORMS];
    fill_colliders(world, TABLE_PLATFORMS, set->items);
    clear_tree(&set->tree);
    for (uint32_t row = 0; row < row_count(world, TABLE_PLATFORMS); row++)
        insert_in_tree(&set->tree, row);
}

static void sync_rows(orr_world *world)
{
    broad_phase *broad = &world->broad;
    world->collider_stamps.newest = world->stamps.newest;
    if (world->collider_stamps.tables[TABLE_PLATFORMS] != world->stamps.tables[TABLE_PLATFORMS])
        sync_platform_rows(world);
    reset_movers(broad, row_count(world, TABLE_PLAYERS), row_count(world, TABLE_BODIES));
    fill_colliders(world, TABLE_PLAYERS, broad->players);
    fill_colliders(world, TABLE_BODIES, broad->bodies);

    uint32_t platforms = row_count(world, TABLE_PLATFORMS);
    clear_index(&world->by_id, platforms + broad->mover_count);
    for (uint32_t i = 0; i < broad->mover_count; i++)
        add_to_index(&world->by_id, &broad->movers[i]);
    for (uint32_t row = 0; row < platforms; row++)
        add_to_index(&world->by_id, &broad->platforms.items[row]);
}

void sync_colliders(orr_world *world)
{
    sync_scenery(world, TABLE_STATICS);
    sync_scenery(world, TABLE_ZONES);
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
                  .shape = &world->planet_shapes[index],
                  .version = UINT64_MAX - index};
    pose_collider(&c, planet->center, UNROTATED);
    return c;
}

static void *allocate(void *world, size_t count, size_t size)
{
    return reserve(world, count, size);
}

bool reserve_for_meshes(orr_world *world)
{
    return reserve_triangle_caches(&world->broad, &world->def.limits, &(allocator){allocate, world});
}

bool reserve_colliders(orr_world *world)
{
    const orr_limits *most = &world->def.limits;
    world->by_id.slots =
        reserve(world, index_slots_for(most->players + most->bodies + most->platforms), sizeof(collider *));
    bool has_terrain = false;
    for (uint32_t i = 0; i < world->def.planet_count; i++)
        has_terrain |= world->planet_shapes[i].terrain != NULL;
    world->broad.planet_count = world->def.planet_count;
    if (!world->by_id.slots ||
        !reserve_broad_phase(&world->broad, most, has_terrain, &(allocator){allocate, world}))
        return false;
    for (uint32_t i = 0; i < world->def.planet_count; i++)
        world->broad.planets[i] = planet_collider(world, i);
    return true;
}
