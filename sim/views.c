// What callers read of a world, put together from its rows.
#include "sim/controllers/car/occupancy.h"
#include "sim/controllers/player/camera.h"
#include "sim/entities.h"
#include "sim/kinds.h"

uint32_t orr_list_entities(const orr_world *world, orr_kind kind, orr_id *ids, uint32_t capacity)
{
    if ((uint32_t)kind >= ORR_KIND_COUNT)
        return 0;
    table_id id = entity_kinds[kind].table;
    uint32_t count = 0;
    for (uint32_t i = 0; i < row_count(world, id); i++) {
        const row_head *row = row_at(world, id, i);
        if (definition_at(world, row->def)->def.kind != (int32_t)kind)
            continue;
        if (count < capacity)
            ids[count] = row->id;
        count++;
    }
    return count;
}

bool orr_get_entity(const orr_world *world, orr_id id, orr_entity *entity)
{
    entity_ref found = find_entity(world, id);
    if (!found.row)
        return false;
    *entity = (orr_entity){.id = id, .kind = found.kind, .def = &definition_at(world, found.row->def)->def};
    entity_kinds[found.kind].view(world, found.row, entity);
    return true;
}

bool orr_get_player(const orr_world *world, orr_id id, orr_player *view)
{
    const player *p = find_row(world, TABLE_PLAYERS, id);
    if (!p)
        return false;
    mat3 rig = camera_axes(p);
    *view = (orr_player){
        .mode = p->mode,
        .grounded = p->flags & PLAYER_GROUNDED,
        .ground = p->ground,
        .car = p->car,
        .up = p->up,
        .camera_position = camera_position(world, p, &rig),
        .camera_forward = negate(rig.z),
        .camera_heading = p->camera.heading,
        .camera_pitch = p->camera.pitch,
        .seat = p->car && row_count(world, TABLE_PASSENGERS) > 0 ? find_seat(world, p->car, id) : 0,
    };
    return true;
}

orr_id orr_owner(const orr_world *world, orr_id id)
{
    const body *b = find_row(world, TABLE_BODIES, id);
    return b ? b->owner : id;
}
