// An export is the part of a state that one entity's next ticks depend on: a signature, the physics
// revision, a hash of the scenery, the definitions that its rows use, and its rows of every other table.
#include "sim/export.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/export_definitions.h"
#include "sim/math/mix.h"
#include "sim/rules/rows.h"
#include "sim/state/layout.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

#define EXPORT_SIGNATURE "orrery entity"
#define MAX_COMPANIONS 16 // the nearest players, crates and cars
#define MAX_PLATFORMS 64
#define MAX_SCENERY 64
#define MAX_CARRIED 32
// A full car is more rows than a ragdoll.
#define MAX_CHOSEN (MAX_PLATFORMS + MAX_CARRIED + 2 + (MAX_COMPANIONS + 1) * (1 + ORR_MAX_SEATS))
#define LOOK_AHEAD 0.5 // seconds: further than a client predicts

// Unlike a state's hash, this takes in the definitions.
static uint64_t scenery_hash(orr_world *world)
{
    return mix(sync_scenery(world, TABLE_STATICS).with_definitions,
               sync_scenery(world, TABLE_ZONES).with_definitions);
}

// Of what both sides must have already.
static uint64_t level_hash(orr_world *world)
{
    return scenery_hash(world) ^ (world->rules ? world->rules->about.hash : 0);
}

typedef struct chosen {
    orr_id ids[MAX_CHOSEN];      // rising
    orr_id scenery[MAX_SCENERY]; // rising too; only their fields go
    uint32_t count, scenery_count;
    orr_id own, own_car;
} chosen;

static bool is_chosen(const chosen *set, orr_id id)
{
    for (uint32_t i = 0; i < set->count && set->ids[i] <= id; i++)
        if (set->ids[i] == id)
            return true;
    return false;
}

// With what it can't be without: a car and those in it, a ragdoll and its bones, or a body's carrier.
static void choose(const orr_world *world, chosen *set, orr_id id)
{
    if (id == 0 || is_chosen(set, id))
        return;
    assert(set->count < MAX_CHOSEN);
    uint32_t at = set->count++;
    for (; at > 0 && set->ids[at - 1] > id; at--)
        set->ids[at] = set->ids[at - 1];
    set->ids[at] = id;

    const player *p = find_row(world, TABLE_PLAYERS, id);
    const car *driven = find_row(world, TABLE_CARS, id);
    choose(world, set, p ? p->car : driven ? driven->driver : orr_owner(world, id));
    for (uint32_t bone = 0; p && p->pelvis && bone < ORR_BONE_COUNT; bone++)
        choose(world, set, p->pelvis + bone);
    const passengers *aboard = driven ? find_row(world, TABLE_PASSENGERS, id) : NULL;
    for (uint32_t i = 0; aboard && i < ORR_MAX_SEATS - 1; i++)
        choose(world, set, aboard->players[i]);
    const attachment *carried = find_row(world, TABLE_ATTACHMENTS, id);
    if (carried && !find_row(world, TABLE_STATICS, carried->carrier))
        choose(world, set, carried->carrier);
}

// What the entity itself carries comes first. The rest are only there to be drawn.
static void choose_carried(const orr_world *world, chosen *set)
{
    const attachment *rows = world->tables[TABLE_ATTACHMENTS].rows;
    for (uint32_t pass = 0, taken = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < row_count(world, TABLE_ATTACHMENTS) && taken < MAX_CARRIED; i++) {
            bool is_own = rows[i].carrier == set->own || rows[i].carrier == set->own_car;
            if (pass == 0 ? is_own : !is_own && is_chosen(set, rows[i].carrier)) {
                choose(world, set, rows[i].id);
                taken++;
            }
        }
    }
}

static void choose_companions(const orr_world *world, chosen *set, const collider *own, aabb box)
{
    collider_list nearby;
    find_nearby(&world->broad, own, box, COLLIDER_PLAYER | COLLIDERS_BODIES, &nearby);
    for (uint32_t taken = 0; taken < MAX_COMPANIONS && nearby.count > 0;) {
        uint32_t nearest = 0;
        for (uint32_t i = 1; i < nearby.count; i++)
            if (aabb_distance_squared(&nearby.items[i]->bounds, own->position) <
                aabb_distance_squared(&nearby.items[nearest]->bounds, own->position))
                nearest = i;
        taken += !is_chosen(set, nearby.items[nearest]->id);
        choose(world, set, nearby.items[nearest]->id);
        nearby.items[nearest] = nearby.items[--nearby.count];
    }
}

// The statics and zones nearby whose fields the rules may read, such as a pad that must recharge.
static void choose_scenery(const orr_world *world, chosen *set, const collider *own, aabb box)
{
    collider_list nearby;
    find_nearby(&world->broad, own, box, COLLIDER_STATIC | COLLIDER_ZONE, &nearby);
    for (uint32_t i = 0; i < nearby.count && set->scenery_count < MAX_SCENERY; i++)
        if (find_row(world, TABLE_FIELDS, nearby.items[i]->id))
            set->scenery[set->scenery_count++] = nearby.items[i]->id;
}

static void choose_around(const orr_world *world, chosen *set, const collider *own, double reach)
{
    assert(reach >= 0 && set->count == 0);
    orr_entity entity;
    orr_get_entity(world, own->id, &entity);
    choose(world, set, own->id);
    const collider *driven =
        entity.kind == ORR_PLAYER ? collider_by_id(world, world->players[own->row].car) : NULL;
    set->own = own->id;
    set->own_car = driven ? driven->id : 0;
    own = driven ? driven : own;
    aabb box = aabb_swept(aabb_grown(own->bounds, reach), scale(entity.velocity, LOOK_AHEAD));
    choose_companions(world, set, own, box);
    if (row_count(world, TABLE_FIELDS) > 0)
        choose_scenery(world, set, own, box);
    for (uint32_t row = 0, taken = 0; row < row_count(world, TABLE_PLATFORMS) && taken < MAX_PLATFORMS;
         row++) {
        const platform *p = &world->platforms[row];
        const definition *d = definition_at(world, p->def);
        double speed = d->def.platform.waypoint_count > 0 ? d->def.platform.speed : length(p->velocity);
        aabb bounds = aabb_around(p->position, splat(d->solids[0].shape.reach + speed * LOOK_AHEAD));
        if (aabb_overlaps(&bounds, &box)) {
            choose(world, set, p->id);
            taken++;
        }
    }
}

static void visit_rules_rows(const orr_world *world, const chosen *set, table_id id, row_visitor *visit,
                             void *context)
{
    visit_known_rows(world, id, 0, false, visit, context);
    for (uint32_t i = 0, j = 0; i < set->count || j < set->scenery_count;) {
        bool is_mover = j == set->scenery_count || (i < set->count && set->ids[i] < set->scenery[j]);
        orr_id entity = is_mover ? set->ids[i++] : set->scenery[j++];
        visit_known_rows(world, id, entity, entity == set->own || entity == set->own_car, visit, context);
    }
}

static bool is_left_out(const orr_world *world, const chosen *set, orr_id id)
{
    const collider *c = collider_by_id(world, id);
    return c && c->kind != COLLIDER_STATIC && c->kind != COLLIDER_ZONE && !is_chosen(set, id);
}

// A row goes with the entity that its first key names, unless it links that to one that is left out.
static void visit_chosen_rows(const orr_world *world, const chosen *set, table_id id, row_visitor *visit,
                              void *context)
{
    if (id == TABLE_CLOCK) {
        visit(context, id, world->clock);
    } else if (is_for_rules(id)) {
        visit_rules_rows(world, set, id, visit, context);
    } else if (id == TABLE_JOINTS) {
        for (const joint *j = world->joints; j < world->joints + row_count(world, id); j++)
            if ((is_chosen(set, j->a) || is_chosen(set, j->b)) && !is_left_out(world, set, j->a) &&
                !is_left_out(world, set, j->b))
                visit(context, id, j);
    } else {
        for (uint32_t i = 0; i < set->count; i++) {
            for (uint32_t row = first_row_from(world, id, set->ids[i]); row < row_count(world, id); row++) {
                const orr_id *keys = row_at(world, id, row);
                if (keys[0] != set->ids[i])
                    break;
                if (orr_get_table(id)->key_fields == 1 || !is_left_out(world, set, keys[1]))
                    visit(context, id, keys);
            }
        }
    }
}

typedef struct exporter {
    byte_writer writer;
    definition_list definitions;
    uint32_t counts[TABLE_COUNT];
} exporter;

static void count_row(void *context, table_id id, const void *row)
{
    exporter *e = context;
    e->counts[id]++;
    if (has_definitions(id))
        list_definition(&e->definitions, ((const row_head *)row)->def);
}

static void export_row(void *context, table_id id, const void *row)
{
    exporter *e = context;
    assert(!is_scenery(id) && e->counts[id] > 0);
    e->counts[id]--;
    write_row(&e->writer, id, row, &e->definitions);
}

bool can_export(orr_world *world, orr_id id)
{
    sync_colliders(world);
    const collider *own = collider_by_id(world, id);
    return own && own->owner == id && !(own->kind & (COLLIDERS_LEVEL | COLLIDER_ZONE));
}

size_t orr_export_entity(orr_world *world, orr_id id, double reach, void *bytes, size_t capacity)
{
    if (!can_export(world, id))
        return 0;
    chosen set = {.count = 0};
    choose_around(world, &set, collider_by_id(world, id), reach > 0 ? minimum(reach, MAX_SIZE) : 0);
    choose_carried(world, &set);
    assert(is_chosen(&set, id));

    exporter e = {.writer = {bytes, capacity, 0}};
    if (begin_definition_list(&e.definitions, world)) {
        for (table_id t = 0; t < TABLE_COUNT; t++)
            if (!is_scenery(t))
                visit_chosen_rows(world, &set, t, count_row, &e);
        write_name(&e.writer, EXPORT_SIGNATURE);
        write_unsigned(&e.writer, ORR_PHYSICS_REVISION, 4);
        write_unsigned(&e.writer, level_hash(world), 8);
        write_unsigned(&e.writer, e.definitions.count, 4);
        for (uint32_t i = 0; i < e.definitions.count; i++)
            export_definition(&e.writer, definition_at(world, e.definitions.indices[i]),
                              ORR_KNOWS_DEFINITION);
        for (table_id t = 0; t < TABLE_COUNT; t++) {
            if (is_scenery(t))
                continue;
            write_unsigned(&e.writer, e.counts[t], 4);
            visit_chosen_rows(world, &set, t, export_row, &e);
            assert(e.counts[t] == 0);
        }
    }
    release_definition_list(&e.definitions);
    return e.writer.size;
}

static orr_status import(byte_reader *reader, orr_world *world, definition_list *list, orr_rows *tables,
                         orr_error *error)
{
    if (!read_name_if(reader, EXPORT_SIGNATURE))
        return refuse(error, ORR_INVALID, NULL, "is not an exported entity");
    uint64_t revision = read_unsigned(reader, 4);
    uint64_t scenery = read_unsigned(reader, 8);
    if (reader->failed)
        return refuse_bytes(error, NULL);
    if (revision != ORR_PHYSICS_REVISION)
        return refuse(error, ORR_OTHER_REVISION, NULL, "comes from another physics revision");
    if (scenery != level_hash(world))
        return refuse(error, ORR_STALE, NULL, "comes from a world with other statics or zones");
    if (import_definitions(reader, world, list, error) != ORR_OK)
        return error->status;
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        if (is_scenery(id))
            tables[id] = orr_get_rows(world, id);
        else if (read_rows(reader, id, orr_get_table(id)->record, list, &tables[id], error) != ORR_OK)
            return error->status;
    }
    return reader->at == reader->size ? orr_set_rows(world, tables, error) : refuse_bytes(error, NULL);
}

orr_status orr_import_entity(orr_world *world, const void *bytes, size_t size, orr_error *error)
{
    orr_error unread;
    definition_list list = {0};
    orr_rows tables[TABLE_COUNT] = {{0}};
    orr_status status =
        import(&(byte_reader){bytes, size, 0, false}, world, &list, tables, error ? error : &unread);
    for (table_id id = 0; id < TABLE_COUNT; id++)
        if (!is_scenery(id))
            free((void *)tables[id].rows);
    release_definition_list(&list);
    return status;
}
