#include "sim/controllers/car/car.h"
#include "sim/controllers/modes/ragdoll.h"
#include "sim/controllers/modes/seats.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/entities.h"
#include "sim/state/record.h"

static orr_status refuse_kind(orr_error *error)
{
    return refuse(error, ORR_WRONG_KIND, "entity", "does not take this command, being what it is now");
}

static player *in_mode(entity_ref entity, orr_mode mode)
{
    player *p = (player *)entity.row;
    return entity.kind == ORR_PLAYER && p->mode == (int32_t)mode ? p : NULL;
}

static orr_status give_impulse(orr_world *world, entity_ref entity, const orr_command *command,
                               orr_error *error)
{
    if (in_mode(entity, ORR_WALKING)) {
        double mass = definition_at(world, entity.row->def)->def.player.mass;
        kick_player(in_mode(entity, ORR_WALKING), scale(command->vector, 1 / mass));
    } else if (in_mode(entity, ORR_RAGDOLL)) {
        return knock_down(world, (player *)entity.row, command->vector, false, error);
    } else if (entity.table == TABLE_BODIES) {
        body *b = (body *)entity.row;
        vec3 center = add(b->position, rotate(b->rotation, solid_of(world, b)->mass.center));
        apply_body_impulse(world, b, command->vector, command->has_point ? command->point : center);
    } else {
        return refuse_kind(error);
    }
    return ORR_OK;
}

static orr_status set_velocity(orr_world *world, entity_ref entity, const orr_command *command,
                               orr_error *error)
{
    if (in_mode(entity, ORR_WALKING)) {
        launch_player(in_mode(entity, ORR_WALKING), command->velocity);
    } else if (in_mode(entity, ORR_RAGDOLL)) {
        set_ragdoll_velocity(world, (player *)entity.row, command->velocity);
    } else if (entity.table == TABLE_BODIES) {
        body *b = (body *)entity.row;
        wake_body(world, b);
        b->velocity = cap_length(command->velocity, MAX_SPEED);
        b->angular_velocity = cap_length(command->angular_velocity, MAX_SPIN);
        if (entity.kind == ORR_CAR)
            reset_car(world, b->id);
    } else if (entity.kind == ORR_PLATFORM) {
        ((platform *)entity.row)->velocity = command->velocity;
        ((platform *)entity.row)->angular_velocity = command->angular_velocity;
    } else {
        return refuse_kind(error);
    }
    return ORR_OK;
}

static orr_status displace(const orr_world *world, player *p, const orr_command *command, orr_error *error)
{
    if (!p)
        return refuse_kind(error);
    if (command->ticks == 0)
        return refuse(error, ORR_INVALID, "ticks", "is 0");
    vec3 shift = scale(command->vector, 1.0 / command->ticks);
    if (length(shift) > MAX_SPEED * world->dt)
        return refuse(error, ORR_INVALID, "vector", "is further than 1000 m/s goes in those ticks");
    if (p->flags & PLAYER_ESCAPING)
        return refuse(error, ORR_BLOCKED, "entity", "is still coming out of something");
    p->shift = shift;
    p->shift_ticks = command->ticks;
    return ORR_OK;
}

static orr_status change_player_mode(orr_world *world, player *p, const orr_command *command,
                                     orr_error *error)
{
    if (command->type == ORR_KNOCK_DOWN)
        return knock_down(world, p, command->vector, command->hold, error);
    return command->type == ORR_GET_UP ? let_up(world, p, error)
                                       : seat_player(world, p, command->other, error);
}

static orr_status act_on(orr_world *world, entity_ref entity, const orr_command *command, orr_error *error)
{
    switch (command->type) {
    case ORR_DESPAWN:
        despawn_entity(world, entity);
        return ORR_OK;
    case ORR_TELEPORT:
        teleport_entity(world, entity, &command->place);
        return ORR_OK;
    case ORR_RETUNE:
        return retune_entity(world, entity, command->def, error);
    case ORR_IMPULSE:
        return give_impulse(world, entity, command, error);
    case ORR_SET_VELOCITY:
        return set_velocity(world, entity, command, error);
    case ORR_DISPLACE:
        return displace(world, in_mode(entity, ORR_WALKING), command, error);
    default:
        return entity.kind == ORR_PLAYER ? change_player_mode(world, (player *)entity.row, command, error)
                                         : refuse_kind(error);
    }
}

static orr_status apply(orr_world *world, const orr_command *command, orr_id *id, orr_error *error)
{
    if (check_record(&command_record, command, error) != ORR_OK)
        return error->status;
    if (check_place(&world->def, &command->place, error) != ORR_OK)
        return blame(error, "place", NO_INDEX);
    drop_reported_events(world);
    if (!make_room_for_events(world))
        return out_of_memory(error);
    if (command->type == ORR_SPAWN)
        return spawn_entity(world, command, id, error);
    entity_ref entity = find_entity(world, *id);
    return entity.row ? act_on(world, entity, command, error)
                      : refuse(error, ORR_NO_ENTITY, "entity", "does not exist");
}

orr_id orr_apply(orr_world *world, const orr_command *command, orr_error *error)
{
    orr_error unread;
    orr_id id = command->entity;
    if (apply(world, command, &id, error ? error : &unread) != ORR_OK)
        return 0;
    note_state_changed(world);
    return id;
}
