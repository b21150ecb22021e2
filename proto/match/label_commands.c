// The commands that change labels and game data, and nothing in the world.
#include "proto/match/internal.h"

#include <string.h>

static void set_data(match *game, orr_id id, const char *data)
{
    begin_tick(game);
    replace_text(id ? &label_table_find(&game->labels, id)->data : &game->room_data, data);
    record_event(game, &(orr_event){.type = MATCH_EVENT_DATA, .entity = id})->label.data =
        arena_text(&game->tick_memory, data);
}

static void write_new_looks(json_writer *out, const char *looks, const match_arguments *change)
{
    json_begin_object(out, NULL);
    labels_write(out, NULL, looks, NULL);
    json_end_object(out);
    cJSON *old = json_parse(out->text, out->size, &(json_error){0});
    out->size = 0;
    const char *color = change->sets_color ? change->color : cJSON_GetStringValue(json_get(old, "color"));
    if (color)
        json_string(out, "color", color);
    if (change->appearance)
        json_raw(out, "appearance", change->appearance);
    else if (!change->sets_appearance && json_get(old, "appearance"))
        json_tree(out, "appearance", json_get(old, "appearance"));
    cJSON_Delete(old);
}

// Clients know looks and names as part of a definition, so they are told as of any other change to that.
static void announce_label(match *game, const orr_entity *entity)
{
    // This keeps the definition for the event, though the entity loses it later in the tick.
    orr_define(game->world, entity->def, &(uint32_t){0}, NULL);
    record_event(game, &(orr_event){.type = ORR_EVENT_RETUNE, .entity = entity->id, .def = entity->def});
}

static void set_looks(match *game, const orr_entity *entity, const match_arguments *change)
{
    match_label *label = label_table_find(&game->labels, entity->id);
    json_writer looks = {0};
    write_new_looks(&looks, label->looks, change);
    begin_tick(game);
    replace_text(&label->looks, looks.size ? json_text(&looks) : NULL);
    json_writer_free(&looks);
    announce_label(game, entity);
}

// Any other entity's name is how commands and scripts find it.
static bool set_name(match *game, const json_reader *in, const orr_entity *entity, const char *name)
{
    match_label *label = label_table_find(&game->labels, entity->id);
    if (!label->joined) {
        json_fail(in, json_get(in->root, "entity"), "is not a client's player");
        in->error->status = ORR_WRONG_KIND;
        return false;
    }
    begin_tick(game);
    replace_text(&label->name, name);
    announce_label(game, entity);
    return true;
}

static bool set_team_data(match *game, const json_reader *in, const match_arguments *change)
{
    if (teams_put(game, change->team, change->data)) {
        begin_tick(game);
        return true;
    }
    json_fail(in, json_get(in->root, "team"), "at most %d teams can have data", MATCH_MAX_TEAMS);
    in->error->status = ORR_FULL;
    return false;
}

static bool set_private(match *game, const json_reader *in, const orr_entity *entity,
                        const command_spec *command)
{
    if (entity->kind != ORR_PLAYER) {
        json_fail(in, json_get(in->root, "entity"), "must be a player");
        in->error->status = ORR_WRONG_KIND;
        return false;
    }
    begin_tick(game);
    match_label *label = label_table_find(&game->labels, entity->id);
    if (command->info == &set_team_command)
        replace_text(&label->team, command->own.team);
    else
        replace_text(&label->private_data, command->own.data);
    label->private_change = ++game->private_changes;
    return true;
}

bool apply_match_command(match *game, const json_reader *in, const command_spec *command)
{
    orr_entity entity = {0};
    bool has_entity = orr_get_entity(game->world, command->entity.id, &entity);
    if (command->info == &set_data_command)
        set_data(game, command->entity.id, command->own.data);
    else if (command->info == &set_looks_command)
        set_looks(game, &entity, &command->own);
    else if (command->info == &set_name_command)
        return set_name(game, in, &entity, command->own.name);
    else
        return has_entity ? set_private(game, in, &entity, command) : set_team_data(game, in, &command->own);
    return true;
}
