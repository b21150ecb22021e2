// What callers read of a world, put together from its rows.
#include "sim/controllers/player/camera.h"
#include "sim/dynamics/joint_entities.h"
#include "sim/entities.h"

uint32_t orr_list_entities(const orr_world *world, orr_kind kind, orr_id *ids, uint32_t capacity)
{
    if ((uint32_t)kind >= ORR_KIND_COUNT)
        return 0;
    table_id id = table_of_kind((int32_t)kind);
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

static void view_player(const orr_world *world, const player *p, orr_entity *entity)
{
    const body *carrier = p->mode == ORR_WALKING
                              ? NULL
                              : find_row(world, TABLE_BODIES, p->mode == ORR_DRIVING ? p->car : p->pelvis);
    entity->position = p->position;
    entity->rotation = carrier ? carrier->rotation : facing(p->heading, p->up);
    entity->velocity = p->velocity;
}

bool orr_get_entity(const orr_world *world, orr_id id, orr_entity *entity)
{
    entity_ref found = find_entity(world, id);
    if (!found.row)
        return false;
    *entity = (orr_entity){.id = id, .kind = found.kind, .def = &definition_at(world, found.row->def)->def};
    if (found.table == TABLE_PLAYERS) {
        view_player(world, (const player *)found.row, entity);
    } else if (found.table == TABLE_BODIES) {
        const body *b = (const body *)found.row;
        entity->position = b->position;
        entity->rotation = b->rotation;
        entity->velocity = b->velocity;
        entity->angular_velocity = b->angular_velocity;
        entity->asleep = b->asleep;
    } else if (found.table == TABLE_PLATFORMS) {
        const platform *p = (const platform *)found.row;
        entity->position = p->position;
        entity->rotation = p->rotation;
        entity->velocity = p->velocity;
        entity->angular_velocity = p->angular_velocity;
    } else if (found.table == TABLE_JOINTS) {
        view_joint(world, (const joint *)found.row, entity);
    } else {
        entity->position = ((const fixture *)found.row)->position;
        entity->rotation = ((const fixture *)found.row)->rotation;
    }
    return true;
}

bool orr_get_player(const orr_world *world, orr_id id, orr_player *view)
{
    const player *p = find_row(world, TABLE_PLAYERS, id);
    if (!p)
        return false;
    mat3 rig = camera_axes(p);
    vec3 offset = camera_offset(&definition_at(world, p->def)->def.camera, p);
    *view = (orr_player){
        .mode = p->mode,
        .grounded = p->flags & PLAYER_GROUNDED,
        .ground = p->ground,
        .car = p->car,
        .up = p->up,
        .camera_position = add_scaled(p->position, to_world(&rig, offset), p->camera.extent),
        .camera_forward = negate(rig.z),
        .camera_heading = p->camera.heading,
        .camera_pitch = p->camera.pitch,
    };
    return true;
}

orr_id orr_owner(const orr_world *world, orr_id id)
{
    const body *b = find_row(world, TABLE_BODIES, id);
    return b ? b->owner : id;
}
