#include "proto/scenario/populate.h"

#include "proto/base/vector.h"
#include "proto/scenario/command.h"
#include "proto/scenario/fields.h"

#define PARKING_HEIGHT 1e4

static orr_id resolve(const orr_id *ids, entity_ref ref)
{
    return ref.id ? ids[ref.id - 1] : 0;
}

// A free spot can be chosen only once everything that has a place is there, yet ids follow the file. So the
// entities before this index that want one are parked far overhead at first.
static uint32_t end_of_parking(const scenario *plan)
{
    uint32_t end = plan->world.spawn_count ? 0 : plan->entity_count;
    while (end && plan->entities[end - 1].place.type == ORR_PLACE_ANYWHERE)
        end--;
    return end;
}

static bool wants_free_spot(const entity_spec *entity)
{
    return entity->place.type == ORR_PLACE_ANYWHERE && syntax_of(entity->def->kind)->falls;
}

static orr_id spawn(const scenario *plan, orr_world *world, const orr_id *ids, uint32_t index, bool parked,
                    orr_error *error)
{
    const entity_spec *entity = &plan->entities[index];
    orr_command command =
        spawn_command(entity, (orr_id[]){resolve(ids, entity->between[0]), resolve(ids, entity->between[1])});
    if (parked) {
        const orr_planet_def *home = plan->world.planets;
        command.place.type = ORR_PLACE_POSITION;
        command.place.position =
            vec3_add(home->center, (orr_vec3){0, home->radius + PARKING_HEIGHT + 10.0 * index, 0});
    }
    return plan->ids ? orr_spawn_as(world, &command, plan->ids[index], error)
                     : orr_apply(world, &command, error);
}

static bool unpark(orr_world *world, const entity_spec *entity, orr_id id, orr_error *error)
{
    orr_command move = {.type = ORR_TELEPORT, .entity = id, .place = entity->place};
    orr_command launch = {.type = ORR_SET_VELOCITY,
                          .entity = id,
                          .velocity = entity->velocity,
                          .angular_velocity = entity->angular_velocity};
    bool still = vec3_is_zero(entity->velocity) && vec3_is_zero(entity->angular_velocity);
    return orr_apply(world, &move, error) && (still || orr_apply(world, &launch, error));
}

static bool was_parked(const scenario *plan, uint32_t parking, entity_ref end)
{
    return end.id && end.id <= parking && wants_free_spot(&plan->entities[end.id - 1]);
}

// A joint takes its anchors, and a distance its length, from where its ends are. They may have been parked.
static bool join_again(const scenario *plan, uint32_t parking, const entity_spec *joint, orr_world *world,
                       orr_id id, orr_error *error)
{
    orr_command move = {.type = ORR_TELEPORT, .entity = id, .place = joint->place};
    orr_entity now;
    if (!orr_get_entity(world, id, &now) || now.kind != ORR_JOINT)
        return true;
    if (now.def->joint.type == ORR_JOINT_DISTANCE)
        move.place = (orr_place){.type = ORR_PLACE_POSITION, .position = now.position};
    else if (!was_parked(plan, parking, joint->between[0]) && !was_parked(plan, parking, joint->between[1]))
        return true;
    else if (move.place.type == ORR_PLACE_POSITION) // which would keep the turn that its end has just made
        move.place = (orr_place){ORR_PLACE_POSE, joint->place.position, {0, 0, 0, 1}};
    return orr_apply(world, &move, error);
}

static bool seat_driver(orr_world *world, orr_id driver, orr_id car, orr_error *error)
{
    return !driver ||
           orr_apply(world, &(orr_command){.type = ORR_SEAT, .entity = driver, .other = car}, error);
}

orr_world *scenario_create_world(const scenario *plan, orr_error *error)
{
    orr_world *world = orr_create_world_sharing(&plan->world, plan->assets, error);
    // This lifts the limit on definitions, which a live match and its replay would meet at different ticks.
    if (world)
        orr_collect_definitions(world);
    if (world && plan->rules.def.module && orr_set_rules(world, &plan->rules.def, error) != ORR_OK) {
        orr_destroy_world(world);
        return NULL;
    }
    return world;
}

bool scenario_populate(const scenario *plan, orr_world *world, orr_id *ids, uint32_t *refused,
                       orr_error *error)
{
    uint32_t parking = end_of_parking(plan), *i = refused;
    for (*i = 0; *i < plan->entity_count; ++*i) {
        ids[*i] = spawn(plan, world, ids, *i, *i < parking && wants_free_spot(&plan->entities[*i]), error);
        if (!ids[*i])
            return false;
        orr_clear_events(world);
    }
    for (*i = 0; *i < parking; ++*i)
        if (wants_free_spot(&plan->entities[*i]) && !unpark(world, &plan->entities[*i], ids[*i], error))
            return false;
    for (*i = 0; *i < plan->entity_count; ++*i)
        if (!join_again(plan, parking, &plan->entities[*i], world, ids[*i], error) ||
            !seat_driver(world, resolve(ids, plan->entities[*i].driver), ids[*i], error))
            return false;
    orr_clear_events(world);
    // These are set first, so only a lack of memory can refuse them.
    if (!fields_apply(plan, plan->rules.room_fields, ids, world, 0, error))
        out_of_memory();
    for (*i = 0; *i < plan->entity_count; ++*i)
        if (!fields_apply(plan, plan->entities[*i].fields, ids, world, ids[*i], error))
            return false;
    return true;
}
