#include "sim/entities.h"

#include "sim/carrying.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/joints.h"
#include "sim/kinds.h"
#include "sim/math/error.h"
#include "sim/world/colliders.h"

entity_ref find_entity(const orr_world *world, orr_id id)
{
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++) {
        row_head *row = find_row(world, entity_kinds[kind].table, id);
        if (row && definition_at(world, row->def)->def.kind == kind)
            return (entity_ref){row, entity_kinds[kind].table, kind};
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
    if (entity_kinds[entity.kind].is_ground)
        unsettle_players_in(world, box);
}

orr_status spawn_entity(orr_world *world, const orr_command *command, orr_id *id, orr_error *error)
{
    uint32_t index;
    if (orr_define(world, command->def, &index, error) != ORR_OK)
        return error->status;
    const definition *d = definition_at(world, index);
    const entity_kind *kind = &entity_kinds[d->def.kind];
    if ((kind->check_spawn && kind->check_spawn(world, command, error) != ORR_OK) ||
        need_row(world, kind->table, error) != ORR_OK)
        return error->status;
    if (!has_ids(world, 1))
        return refuse(error, ORR_FULL, NULL, "the world has used up its ids");

    pose at = take_place(world, d, &command->place, 0, UNROTATED);
    *id = take_ids(world, 1);
    entity_ref entity = {insert_row(world, kind->table, *id, index), kind->table, d->def.kind};
    if (kind->spawn)
        kind->spawn(world, entity.row, command);
    kind->place(world, entity.row, &(placement){at, command->velocity, command->angular_velocity});
    disturb_around(world, entity);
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
    const entity_kind *kind = &entity_kinds[entity.kind];
    if (kind->check_retune && kind->check_retune(world, entity.row, def, error) != ORR_OK)
        return error->status;
    disturb_around(world, entity);
    const definition *before = definition_at(world, entity.row->def);
    entity.row->def = index;
    note_row_changed(world, entity.table, entity.row->id);
    if (kind->retune)
        kind->retune(world, entity.row, before);
    disturb_around(world, entity);
    report(world, ORR_EVENT_RETUNE, entity.row->id);
    return ORR_OK;
}

void teleport_entity(orr_world *world, entity_ref entity, const orr_place *place)
{
    if (is_carried(entity))
        detach_body(world, (body *)entity.row);
    orr_entity before;
    orr_get_entity(world, entity.row->id, &before);
    disturb_around(world, entity);
    // A player's view is what it should keep; its body soon turns to wherever it walks.
    if (entity.kind == ORR_PLAYER)
        before.rotation = facing(((player *)entity.row)->camera.heading, ((player *)entity.row)->up);
    pose at = take_place(world, definition_at(world, entity.row->def), place, before.id, before.rotation);
    entity_kinds[entity.kind].place(world, entity.row, &(placement){at, ZERO, ZERO});
    disturb_around(world, entity);
    wake_joined(world, before.id);
    bring_along(world, before.id);
    report(world, ORR_EVENT_TELEPORT, before.id);
}

void despawn_entity(orr_world *world, entity_ref entity)
{
    orr_id id = entity.row->id;
    drop_all(world, id);
    if (entity_kinds[entity.kind].despawn)
        entity_kinds[entity.kind].despawn(world, entity.row);
    disturb_around(world, entity);
    remove_joints_of(world, id, id);
    report(world, ORR_EVENT_DESPAWN, id);
    remove_rows(world, TABLE_ATTACHMENTS, id, id);
    remove_rows(world, entity.table, id, id);
}
