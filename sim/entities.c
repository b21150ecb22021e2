#include "sim/entities.h"

#include "sim/controllers/car/car.h"
#include "sim/controllers/modes/ragdoll.h"
#include "sim/controllers/modes/seats.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/joint_entities.h"
#include "sim/dynamics/joints.h"
#include "sim/place.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

table_id table_of_kind(int32_t kind)
{
    static const table_id tables[ORR_KIND_COUNT] = {
        [ORR_PLAYER] = TABLE_PLAYERS, [ORR_CAR] = TABLE_BODIES,         [ORR_BODY] = TABLE_BODIES,
        [ORR_STATIC] = TABLE_STATICS, [ORR_PLATFORM] = TABLE_PLATFORMS, [ORR_ZONE] = TABLE_ZONES,
        [ORR_JOINT] = TABLE_JOINTS,
    };
    return tables[kind];
}

entity_ref find_entity(const orr_world *world, orr_id id)
{
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++) {
        row_head *row = find_row(world, table_of_kind(kind), id);
        if (row && definition_at(world, row->def)->def.kind == kind)
            return (entity_ref){row, table_of_kind(kind), kind};
    }
    return (entity_ref){NULL, TABLE_COUNT, ORR_KIND_COUNT};
}

static void report(orr_world *world, orr_event_type type, orr_id id)
{
    orr_entity now;
    orr_get_entity(world, id, &now);
    emit_event(world, (orr_event){.type = (int32_t)type,
                                  .entity = id,
                                  .def = now.def,
                                  .position = now.position,
                                  .vector = now.velocity,
                                  .rotation = now.rotation});
}

// Whatever sleeps or stands where something comes or goes has to look again.
static void disturb_around(orr_world *world, entity_ref entity)
{
    // Before the first step nothing sleeps or stands yet, and building a level stays linear.
    if (world->clock->tick == 0 || entity.kind == ORR_JOINT)
        return;
    aabb box = aabb_grown(collider_of_row(world, entity.table, entity.row).bounds, 0.1);
    wake_bodies_in(world, box);
    if (entity.kind == ORR_STATIC || entity.kind == ORR_PLATFORM)
        unsettle_players_in(world, box);
}

// It leaves its car or gets up, unless it is held down: then it falls afresh where it is put.
static void pose_player_anew(orr_world *world, player *p, pose at, vec3 velocity)
{
    bool held = p->flags & PLAYER_HELD_DOWN;
    remove_bones(world, p);
    if (p->mode == ORR_DRIVING)
        leave_seat(world, p);
    else if (p->mode == ORR_RAGDOLL && !held)
        stand_ragdoll(world, p, at.position, velocity);
    place_player(p, at.position, at.rotation, velocity);
    p->planet = at.planet;
    if (held) {
        p->mode = ORR_RAGDOLL;
        p->flags = PLAYER_HELD_DOWN;
    }
}

static void set_pose(orr_world *world, entity_ref entity, pose at, vec3 velocity, vec3 spin)
{
    if (entity.table == TABLE_PLAYERS) {
        pose_player_anew(world, (player *)entity.row, at, velocity);
    } else if (entity.table == TABLE_BODIES) {
        body *b = (body *)entity.row;
        b->position = at.position;
        b->rotation = at.rotation;
        b->planet = at.planet;
        b->velocity = cap_length(velocity, MAX_SPEED);
        b->angular_velocity = cap_length(spin, MAX_SPIN);
        wake_body(world, b);
        if (entity.kind == ORR_CAR)
            reset_car(world, b->id);
    } else if (entity.table == TABLE_PLATFORMS) {
        platform *p = (platform *)entity.row;
        p->position = at.position;
        p->rotation = at.rotation;
        p->velocity = velocity;
        p->angular_velocity = spin;
    } else if (entity.table == TABLE_JOINTS) {
        move_joint(world, (joint *)entity.row, at.position, at.rotation);
    } else {
        ((fixture *)entity.row)->position = at.position;
        ((fixture *)entity.row)->rotation = at.rotation;
        note_rows_changed(world, entity.table);
    }
    disturb_around(world, entity);
}

orr_status spawn_entity(orr_world *world, const orr_command *command, orr_id *id, orr_error *error)
{
    uint32_t index;
    if (orr_define(world, command->def, &index, error) != ORR_OK)
        return error->status;
    const definition *d = definition_at(world, index);
    entity_ref entity = {NULL, table_of_kind(d->def.kind), d->def.kind};
    if (entity.kind == ORR_JOINT && check_joint_ends(world, command->entity, command->other, error) != ORR_OK)
        return error->status;
    if (free_rows(world, entity.table) == 0)
        return refuse(error, ORR_FULL, orr_get_table(entity.table)->name, "are at the world's limit");
    if (entity.kind == ORR_CAR && free_rows(world, TABLE_CARS) == 0)
        return refuse(error, ORR_FULL, "cars", "are at the world's limit");
    if (!has_ids(world, 1))
        return refuse(error, ORR_FULL, NULL, "the world has used up its ids");

    pose at = take_place(world, d, &command->place, 0, UNROTATED);
    *id = take_ids(world, 1);
    if (entity.kind == ORR_JOINT) {
        join_entities(world, (row_head){*id, index}, command->entity, command->other, at.position,
                      at.rotation);
    } else {
        entity.row = insert_row(world, entity.table, *id, index);
        if (entity.table == TABLE_BODIES) {
            ((body *)entity.row)->owner = *id;
            start_lifetime(world, (body *)entity.row);
        }
        if (entity.kind == ORR_CAR)
            add_car(world, *id);
        set_pose(world, entity, at, command->velocity, command->angular_velocity);
    }
    report(world, ORR_EVENT_SPAWN, *id);
    return ORR_OK;
}

orr_status retune_entity(orr_world *world, entity_ref entity, const orr_entity_def *def, orr_error *error)
{
    uint32_t index;
    if (orr_define(world, def, &index, error) != ORR_OK)
        return error->status;
    if (def->kind != entity.kind)
        return refuse(error, ORR_WRONG_KIND, "kind", "is not the entity's");
    disturb_around(world, entity);
    const orr_entity_def *before = &definition_at(world, entity.row->def)->def;
    entity.row->def = index;
    note_rows_changed(world, entity.table);
    if (entity.kind == ORR_BODY && def->body.lifetime != before->body.lifetime)
        start_lifetime(world, (body *)entity.row);
    if (entity.kind == ORR_CAR)
        reset_car(world, entity.row->id);
    if (entity.kind == ORR_JOINT)
        retune_joint(world, (joint *)entity.row);
    if (entity.kind == ORR_PLAYER)
        ((player *)entity.row)->flags |= PLAYER_PLACED;
    disturb_around(world, entity);
    report(world, ORR_EVENT_RETUNE, entity.row->id);
    return ORR_OK;
}

void teleport_entity(orr_world *world, entity_ref entity, const orr_place *place)
{
    orr_entity before;
    orr_get_entity(world, entity.row->id, &before);
    disturb_around(world, entity);
    // A player's view is what it should keep; its body soon turns to wherever it walks.
    if (entity.kind == ORR_PLAYER)
        before.rotation = facing(((player *)entity.row)->camera.heading, ((player *)entity.row)->up);
    pose at = take_place(world, definition_at(world, entity.row->def), place, before.id, before.rotation);
    set_pose(world, entity, at, ZERO, ZERO);
    wake_joined(world, before.id);
    report(world, ORR_EVENT_TELEPORT, before.id);
}

void despawn_entity(orr_world *world, entity_ref entity)
{
    orr_id id = entity.row->id;
    if (entity.kind == ORR_JOINT) {
        remove_joint(world, (joint *)entity.row);
        return;
    }
    if (entity.kind == ORR_CAR)
        remove_car(world, id);
    if (entity.kind == ORR_PLAYER && ((player *)entity.row)->mode == ORR_DRIVING)
        leave_seat(world, (player *)entity.row);
    if (entity.kind == ORR_PLAYER)
        remove_bones(world, (player *)entity.row);
    disturb_around(world, entity);
    remove_joints_of(world, id, id);
    report(world, ORR_EVENT_DESPAWN, id);
    remove_rows(world, entity.table, id, id);
}
