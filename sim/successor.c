// What lets a new world go on in the place of another, with some of its entities' ids.
#include "sim/state/record.h"
#include "sim/world/rows.h"
#include "sim/world/world.h"

void orr_take_over(orr_world *world, const orr_world *earlier)
{
    world->host = earlier->host;
    world->clock->tick = earlier->clock->tick;
    if (earlier->clock->next_id > world->clock->next_id)
        world->clock->next_id = earlier->clock->next_id;
    note_state_changed(world);
}

static bool is_free(const orr_world *world, orr_id id)
{
    for (table_id t = 0; t < TABLE_COUNT; t++)
        if (has_definitions(t) && find_row(world, t, id))
            return false;
    return id > 0 && id <= MAX_ID;
}

orr_id orr_spawn_as(orr_world *world, const orr_command *command, orr_id id, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (command->type != ORR_SPAWN || !is_free(world, id)) {
        refuse(error, ORR_INVALID, "id", "is not free, or the command is not a spawn");
        return 0;
    }
    // A hook that spawned in answer would take the ids after it, which may be in use.
    if (world->clock->rules_began != 0) {
        refuse(error, ORR_INVALID, "id", "can't be chosen once the rules have started");
        return 0;
    }
    orr_id next = world->clock->next_id;
    world->clock->next_id = id;
    orr_id spawned = orr_apply(world, command, error);
    world->clock->next_id = spawned >= next ? spawned + 1 : next;
    return spawned;
}
