// Spawns an entity whose fields have their first values by the time that the rules hear of it.
#include "sim/math/error.h"
#include "sim/rules/fields.h"
#include "sim/rules/hooks.h"
#include "sim/rules/rows.h"

static orr_status check_values(const orr_world *world, int32_t kind, const orr_field_values *given,
                               orr_error *error)
{
    const orr_rule_field *field = orr_get_rule_field(world, given->field);
    if (!field)
        return refuse(error, ORR_INVALID, "field", "is not one that the rules declare");
    if (!(field->kinds >> kind & 1))
        return refuse(error, ORR_WRONG_KIND, field->name, "is not a field of that kind of entity");
    for (uint32_t i = 0; i < field->count; i++)
        if (!fits_field(field, given->values[i]))
            return refuse(error, ORR_INVALID, field->name, "is out of range");
    if (free_rows(world, TABLE_FIELDS) < world->rules->scope_sizes[scope_of_kind(kind)])
        return refuse(error, ORR_FULL, field->name, "can't be set, as the fields are at their limit");
    return ORR_OK;
}

orr_id orr_spawn_with_values(orr_world *world, const orr_command *command, const orr_field_values *fields,
                             uint32_t count, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (command->type != ORR_SPAWN || !command->def || (uint32_t)command->def->kind >= ORR_KIND_COUNT) {
        refuse(error, ORR_INVALID, "type", "is not a spawn of some kind of entity");
        return 0;
    }
    for (uint32_t i = 0; i < count; i++)
        if (check_values(world, command->def->kind, &fields[i], error) != ORR_OK)
            return 0;
    if (count == 0)
        return orr_apply(world, command, error);
    uint32_t first_event = world->events.reported ? 0 : world->events.count;
    world->rules->is_running = true; // so that they hear nothing yet
    orr_id id = orr_apply(world, command, error);
    world->rules->is_running = false;
    if (id == 0)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        orr_set_values(world, id, fields[i].field, fields[i].values, NULL);
    hear_command(world->rules, first_event);
    return id;
}
