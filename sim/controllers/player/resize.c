#include "sim/controllers/player/resize.h"

#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/player.h"
#include "sim/world/colliders.h"
#include "sim/world/scan.h"

// The most players that one lifts on its head by growing. Under more, it waits.
#define MAX_LIFTED 64
#define ROUNDING 1e-6 // metres

static capsule capsule_of(const orr_world *world, const player *p)
{
    return capsule_at(&definition_at(world, p->def)->solids[0].shape, p->position, p->up);
}

// The lower cap keeps the point where it touches the ground.
static vec3 resized_position(const player *p, const definition *from, const definition *to)
{
    const shape *old = &from->solids[0].shape, *new = &to->solids[0].shape;
    vec3 normal = p->flags & PLAYER_GROUNDED ? p->ground_normal : p->up;
    return add_scaled(add_scaled(p->position, normal, new->radius - old->radius), p->up,
                      new->half_length - old->half_length);
}

static player grown_player(const orr_world *world, const player *p, uint32_t def)
{
    player grown = *p;
    grown.def = def;
    grown.position = resized_position(p, definition_at(world, p->def), definition_at(world, def));
    return grown;
}

// An overlap that it already has, as in a crowd or under a resting crate, is no reason to wait.
static bool blocks(const collider *c, const capsule *before, const capsule *after)
{
    double left = least_gap(c, NULL, after, 0);
    return left < -ROUNDING && left < least_gap(c, NULL, before, 0) - ROUNDING;
}

// ---- In a command ----

static bool grows(const orr_player_def *from, const orr_player_def *to)
{
    return to->radius > from->radius || to->height > from->height;
}

static orr_status define_waiting(orr_world *world, const orr_player_def *present, orr_entity_def wanted,
                                 uint32_t *index, orr_error *error)
{
    wanted.player.radius = minimum(wanted.player.radius, present->radius);
    wanted.player.height = minimum(wanted.player.height, present->height);
    return orr_define(world, &wanted, index, error);
}

orr_status prepare_resize(orr_world *world, const player *p, const orr_entity_def *wanted, orr_error *error)
{
    const orr_player_def *present = &definition_at(world, p->def)->def.player;
    uint32_t index;
    return p->mode == ORR_WALKING && grows(present, &wanted->player)
               ? define_waiting(world, present, *wanted, &index, error)
               : ORR_OK;
}

typedef struct room_check {
    collider own;
    capsule before, after;
    bool blocked;
} room_check;

static void check_room(void *context, const collider *c)
{
    room_check *check = context;
    if (!check->blocked && c->id != check->own.id && layers_meet(c, &check->own))
        check->blocked = blocks(c, &check->before, &check->after);
}

// Between steps the colliders are out of date, so whatever takes a sweep is left to the next step.
static bool has_room_in_place(const orr_world *world, const player *p, const player *grown)
{
    room_check check = {collider_of_row(world, TABLE_PLAYERS, p), capsule_of(world, p),
                        capsule_of(world, grown)};
    scan_present(world, COLLIDERS_BLOCKING, &check.after, check_room, &check);
    return !check.blocked;
}

void resize_player(orr_world *world, player *p, const definition *before)
{
    remove_rows(world, TABLE_RESIZES, p->id, p->id);
    if (p->mode != ORR_WALKING)
        return;
    uint32_t wanted = p->def;
    const orr_entity_def *def = &definition_at(world, wanted)->def;
    if (grows(&before->def.player, &def->player))
        define_waiting(world, &before->def.player, *def, &p->def, &(orr_error){0});
    p->position = resized_position(p, before, definition_at(world, p->def));
    if (p->def == wanted)
        return;
    player grown = grown_player(world, p, wanted);
    if (has_room_in_place(world, p, &grown))
        *p = grown;
    else
        insert_row(world, TABLE_RESIZES, p->id, wanted);
}

// ---- In a step ----

// A player and all who stand on it, or on them.
typedef struct stack {
    uint32_t rows[1 + MAX_LIFTED];
    uint32_t count;
} stack;

static bool is_in_stack(const stack *all, const collider *c)
{
    for (uint32_t i = 0; c->kind == COLLIDER_PLAYER && i < all->count; i++)
        if (all->rows[i] == c->row)
            return true;
    return false;
}

static bool list_stack(orr_world *world, uint32_t base, stack *all)
{
    all->rows[0] = base;
    all->count = 1;
    for (uint32_t i = 0; i < all->count; i++) {
        const collider *below = &world->broad.players[all->rows[i]];
        collider_list others;
        find_near_mover(&world->broad, below, aabb_grown(below->bounds, below->shape->radius),
                        COLLIDER_PLAYER, &others);
        for (const collider *const *c = others.items; c < others.items + others.count; c++) {
            if (world->players[(*c)->row].ground != below->id || (*c)->row == base)
                continue;
            if (all->count == 1 + MAX_LIFTED)
                return false;
            all->rows[all->count++] = (*c)->row;
        }
    }
    return true;
}

static void find_obstacles(orr_world *world, const stack *all, uint32_t row, aabb box, collider_list *found)
{
    find_near_mover(&world->broad, &world->broad.players[row], box, COLLIDERS_BLOCKING, found);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found->count; i++)
        if (!is_in_stack(all, found->items[i]))
            found->items[kept++] = found->items[i];
    found->count = kept;
}

static bool any_blocks(const collider_list *nearby, capsule before, capsule after)
{
    for (uint32_t i = 0; i < nearby->count; i++)
        if (blocks(nearby->items[i], &before, &after))
            return true;
    return false;
}

// One who gets wider beside something steps away from it, by about as much as it has widened.
static bool fit_grown(orr_world *world, const stack *all, const player *p, player *grown)
{
    mover m;
    begin_mover(&m, world, grown);
    capsule before = capsule_of(world, p);
    double reach = 2 * (m.shape->radius - before.radius) + m.def->skin;
    find_obstacles(world, all, all->rows[0], mover_bounds(&m, reach), &m.nearby);
    if (!any_blocks(&m.nearby, before, mover_capsule(&m)))
        return true;
    if (m.shape->radius <= before.radius)
        return false;
    recover_mover(&m, COLLIDERS_BLOCKING);
    double moved = length(sub(m.position, grown->position));
    grown->position = m.position;
    return moved <= reach && !any_blocks(&m.nearby, before, mover_capsule(&m));
}

// One capsule that spans both places stands for the sweep.
static bool can_lift(orr_world *world, const stack *all, vec3 lift)
{
    for (uint32_t i = 1; i < all->count; i++) {
        capsule before = capsule_of(world, &world->players[all->rows[i]]);
        capsule after = {add(before.a, lift), add(before.b, lift), before.radius};
        capsule path = {before.b, after.b, before.radius};
        collider_list nearby;
        find_obstacles(world, all, all->rows[i], aabb_swept(capsule_bounds(&before), lift), &nearby);
        if (any_blocks(&nearby, before, after) || any_blocks(&nearby, before, path))
            return false;
    }
    return true;
}

static vec3 crown_of(const orr_world *world, const player *p)
{
    return add_scaled(p->position, p->up, definition_at(world, p->def)->def.player.height / 2);
}

static bool try_to_grow(orr_world *world, player *p, uint32_t def)
{
    stack all;
    player grown = grown_player(world, p, def);
    if (p->mode != ORR_WALKING || !list_stack(world, (uint32_t)(p - world->players), &all) ||
        !fit_grown(world, &all, p, &grown))
        return false;
    vec3 lift = sub(crown_of(world, &grown), crown_of(world, p));
    if (dot(lift, p->up) < 0)
        all.count = 1; // they fall by themselves
    if (!can_lift(world, &all, lift))
        return false;
    *p = grown;
    world->broad.players[all.rows[0]].shape = &definition_at(world, def)->solids[0].shape;
    for (uint32_t i = 1; i < all.count; i++)
        world->players[all.rows[i]].position = add(world->players[all.rows[i]].position, lift);
    for (uint32_t i = 0; i < all.count; i++)
        place_player_collider(world, all.rows[i]);
    update_neighbours(&world->broad);
    return true;
}

static bool same_size(const orr_player_def *a, const orr_player_def *b)
{
    return a->radius == b->radius && a->height == b->height;
}

static void set_tuned_size(definition *tuned, const definition *from)
{
    tuned->def.player.radius = from->def.player.radius;
    tuned->def.player.height = from->def.player.height;
    tuned->solids[0] = from->solids[0];
}

orr_status want_size(orr_world *world, const player *p, definition *tuned, orr_error *error)
{
    const definition *present = definition_at(world, p->def), *own = definition_at(world, tuned->index);
    if (!same_size(&tuned->def.player, &own->def.player) && p->mode == ORR_WALKING) {
        orr_entity_def sized = own->def;
        sized.player.radius = tuned->def.player.radius;
        sized.player.height = tuned->def.player.height;
        if (same_size(&sized.player, &present->def.player))
            tuned->index = p->def;
        else if (orr_define(world, &sized, &tuned->index, error) != ORR_OK)
            return error->status;
        if (!find_row(world, TABLE_RESIZES, p->id))
            insert_row(world, TABLE_RESIZES, p->id, own->index);
    }
    set_tuned_size(tuned, present);
    return ORR_OK;
}

static bool resize_if_it_can(orr_world *world, player *p, uint32_t own)
{
    definition *tuned = find_tuned(world, p->id);
    uint32_t wanted = tuned ? tuned->index : own;
    if (p->def == wanted)
        return false;
    // The mover that tries the size on reads the tuned definition.
    if (tuned)
        set_tuned_size(tuned, definition_at(world, wanted));
    if (!try_to_grow(world, p, wanted)) {
        if (tuned)
            set_tuned_size(tuned, definition_at(world, p->def));
        return false;
    }
    emit_event(world, (orr_event){.type = ORR_EVENT_RETUNE,
                                  .entity = p->id,
                                  .def = &definition_at(world, p->def)->def,
                                  .position = p->position,
                                  .vector = p->velocity,
                                  .rotation = facing(p->heading, p->up)});
    return true;
}

void grow_players(orr_world *world)
{
    table *waiting = &world->tables[TABLE_RESIZES];
    row_head *rows = waiting->rows;
    uint32_t kept = 0;
    bool any_resized = false;
    for (uint32_t i = 0; i < waiting->count; i++) {
        player *p = find_row(world, TABLE_PLAYERS, rows[i].id);
        assert(p);
        any_resized |= resize_if_it_can(world, p, rows[i].def);
        if (p->def != rows[i].def)
            rows[kept++] = rows[i];
    }
    waiting->count = kept;
    if (!any_resized)
        return;
    note_row_changed(world, TABLE_RESIZES, 0);
    note_row_changed(world, TABLE_PLAYERS, 0);
    sync_colliders(world);
}

const orr_entity_def *orr_wanted_def(const orr_world *world, orr_id id)
{
    const row_head *waiting = find_row(world, TABLE_RESIZES, id);
    orr_entity entity;
    return waiting                              ? &definition_at(world, waiting->def)->def
           : orr_get_entity(world, id, &entity) ? entity.def
                                                : NULL;
}
