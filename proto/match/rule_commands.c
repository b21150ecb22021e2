// The commands that speak to the rules.
#include "proto/match/internal.h"
#include "proto/scenario/fields.h"

static bool send_event(match *game, const json_reader *in, const command_spec *command)
{
    orr_event event = command->own.event;
    orr_error refusal;
    event.entity = command->entity.id;
    event.other = command->other.id;
    return orr_send_event(game->world, &event, &refusal) == ORR_OK || blame_refusal(in, in->root, &refusal);
}

// An entity's fields are stored together, so once they are known to be its own, only the first can be
// refused.
static bool set_fields(match *game, const json_reader *in, const command_spec *command)
{
    orr_entity entity;
    orr_error refusal;
    if (orr_get_entity(game->world, command->entity.id, &entity) &&
        !fields_check_kind(in, game->plan, command->own.fields, json_get(in->root, "fields"), entity.kind)) {
        in->error->status = ORR_WRONG_KIND;
        return false;
    }
    return fields_apply(game->plan, command->own.fields, NULL, game->world, command->entity.id, &refusal) ||
           blame_refusal(in, in->root, &refusal);
}

bool apply_rule_command(match *game, const json_reader *in, const command_spec *command)
{
    bool applied = (command->info == &event_command ? send_event : set_fields)(game, in, command);
    if (applied)
        begin_tick(game);
    return applied;
}

orr_id apply_with_fields(match *game, const orr_command *command, field_list fields, orr_error *error)
{
    if (!fields.count)
        return orr_apply(game->world, command, error);
    arena memory = {0};
    orr_field_values *values = arena_allocate(&memory, fields.count, sizeof *values);
    for (uint32_t i = 0; i < fields.count; i++) {
        uint32_t field = fields.items[i].field;
        double *numbers = arena_allocate(&memory, game->plan->rules.fields[field].count, sizeof *numbers);
        field_numbers(game->plan, &fields.items[i], NULL, numbers);
        values[i] = (orr_field_values){field, numbers};
    }
    orr_id id = orr_spawn_with_values(game->world, command, values, fields.count, error);
    arena_free(&memory);
    return id;
}
