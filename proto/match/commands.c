// Applies commands: turns names into ids, tells the world, and records what was done.
#include "proto/match/internal.h"
#include "proto/scenario/command.h"
#include "proto/scenario/fields.h"

#include <string.h>

typedef struct pending_command {
    match *game;
    part_reader in;
    const cJSON *object;
    command_spec spec;
} pending_command;

// For what is well formed but can't be done now. Always false.
static bool with_status(const json_reader *in, orr_status status)
{
    in->error->status = status;
    return false;
}

// Leaves the reference holding only an id.
static bool find_entity(const match *game, const json_reader *in, const cJSON *value, entity_ref *ref)
{
    orr_id id = match_resolve(game, *ref);
    char phrase[128];
    if (id || !ref_is_set(*ref)) {
        *ref = (entity_ref){.id = id};
        return true;
    }
    if (ref->name)
        json_fail(in, value, "no entity is named \"%s\"%s", ref->name,
                  name_table_suggest(&game->labels.names, ref->name, phrase, sizeof phrase));
    else
        json_fail(in, value, "no entity has the id %u", ref->id);
    return with_status(in, ORR_NO_ENTITY);
}

bool match_read_entity(const match *game, const json_reader *in, const cJSON *value, orr_id *id)
{
    arena memory = {0};
    entity_ref ref;
    bool found = ref_read(&(part_reader){.json = in, .memory = &memory}, value, &ref) &&
                 find_entity(game, in, value, &ref);
    if (found && value)
        *id = ref.id;
    arena_free(&memory);
    return found;
}

static bool find_field_ref(const void *user, const cJSON *value, entity_ref *ref)
{
    const pending_command *command = user;
    return find_entity(command->game, command->in.json, value, ref);
}

static bool find_entities(pending_command *command)
{
    const match *game = command->game;
    const json_reader *in = command->in.json;
    command_spec *spec = &command->spec;
    const orr_argument *other = command_argument(spec->info, ORR_ARGUMENT_ENTITY);
    const cJSON *entity = json_get(command->object, "entity"), *ends = json_get(entity, "between");
    return find_entity(game, in, entity, &spec->entity) &&
           (!other || find_entity(game, in, json_get(command->object, other->key), &spec->other)) &&
           find_entity(game, in, json_get(entity, "driver"), &spec->spawn.driver) &&
           find_entity(game, in, cJSON_GetArrayItem(ends, 0), &spec->spawn.between[0]) &&
           find_entity(game, in, cJSON_GetArrayItem(ends, 1), &spec->spawn.between[1]) &&
           fields_visit_refs(game->plan, spec->spawn.fields, json_get(entity, "fields"), find_field_ref,
                             command) &&
           fields_visit_refs(game->plan, spec->own.fields, json_get(command->object, "fields"),
                             find_field_ref, command);
}

static orr_id tell_world(pending_command *command, const orr_command *values)
{
    orr_error refusal;
    orr_id id = apply_with_fields(command->game, values, command->spec.spawn.fields, &refusal);
    if (id)
        begin_tick(command->game);
    else
        blame_refusal(command->in.json,
                      values->type == ORR_SPAWN ? json_get(command->object, "entity") : command->object,
                      &refusal);
    return id;
}

static bool check_spawn(const pending_command *command)
{
    const entity_spec *entity = &command->spec.spawn;
    const json_reader *in = command->in.json;
    const cJSON *object = json_get(command->object, "entity");
    orr_player driver;
    if (entity->name && match_find_name(command->game, entity->name)) {
        json_fail(in, json_get(object, "name"), "another entity is named \"%s\"", entity->name);
        return with_status(in, ORR_BLOCKED);
    }
    if (!entity->driver.id ||
        (orr_get_player(command->game->world, entity->driver.id, &driver) && driver.mode == ORR_WALKING))
        return true;
    json_fail(in, json_get(object, "driver"), "must be a player on foot");
    return with_status(in, ORR_WRONG_KIND);
}

static orr_id spawn(pending_command *command)
{
    const entity_spec *entity = &command->spec.spawn;
    orr_command values = spawn_command(entity, (orr_id[]){entity->between[0].id, entity->between[1].id});
    orr_id id = check_spawn(command) ? tell_world(command, &values) : 0;
    if (!id)
        return 0;
    label_table_put(
        &command->game->labels,
        &(match_label){.id = id, .name = entity->name, .looks = entity->looks, .data = entity->data});
    if (entity->driver.id)
        orr_apply(command->game->world,
                  &(orr_command){.type = ORR_SEAT, .entity = entity->driver.id, .other = id}, NULL);
    return id;
}

static bool complete(pending_command *command)
{
    command_spec *spec = &command->spec;
    orr_entity entity = {0};
    spec->values.entity = spec->entity.id;
    spec->values.other = spec->other.id;
    orr_get_entity(command->game->world, spec->entity.id, &entity);
    entity.def = orr_wanted_def(command->game->world, spec->entity.id);
    return command_complete(&command->in, command->object, &entity, false, spec);
}

static bool carry_out(pending_command *command, orr_id *entity)
{
    const command_spec *spec = &command->spec;
    *entity = spec->entity.id;
    if (spec->info == &event_command || spec->info == &set_field_command)
        return apply_rule_command(command->game, command->in.json, spec);
    if (command_argument(spec->info, ORR_ARGUMENT_JSON))
        return apply_match_command(command->game, command->in.json, spec);
    if (spec->values.type == ORR_SPAWN)
        return (*entity = spawn(command));
    return complete(command) && tell_world(command, &spec->values);
}

static void record_command(match *game, orr_id entity, json_writer *text)
{
    record_action(game, (match_action){.type = MATCH_COMMAND, .entity = entity, .text = json_text(text)});
    json_writer_free(text);
}

static bool apply(match *game, const json_reader *in, orr_id *entity, bool *malformed)
{
    arena memory = {0};
    pending_command command = {.game = game, .in = {in, &memory, game->plan}, .object = in->root};
    *malformed = !command_read(&command.in, in->root, false, &command.spec);
    bool applied = !*malformed && find_entities(&command) && carry_out(&command, entity);
    if (applied) {
        json_writer text = {0};
        command_write(&text, game->plan, &command.spec);
        record_command(game, *entity, &text);
        collect_events(game);
    }
    arena_free(&memory);
    return applied;
}

static bool is_reset(const cJSON *object)
{
    const char *name = cJSON_GetStringValue(json_get(object, "command"));
    return name && strcmp(name, MATCH_RESET) == 0;
}

// Either key would mean something else than the whole room and its own scenario.
static bool reset(match *game, const json_reader *in)
{
    const cJSON *stray = json_get(in->root, json_get(in->root, "entity") ? "entity" : "scenario");
    return stray && !cJSON_IsNull(stray)
               ? json_fail(in, stray, "a reset takes none: it is of the whole room, to its own scenario")
               : apply_reset(game, in, NULL);
}

bool match_command(match *game, const cJSON *object, orr_id *entity, json_error *error)
{
    orr_id id = 0;
    json_reader in = {.root = object, .error = error};
    bool malformed, applied = is_reset(object) ? reset(game, &in) : apply(game, &in, &id, &malformed);
    if (entity)
        *entity = applied ? id : 0;
    return applied;
}

const char *const match_note_names[] = {[MATCH_NOTE_KICK] = "kick", [MATCH_NOTE_MESSAGE] = "message", NULL};

void match_note(match *game, const cJSON *object)
{
    json_writer text = {0};
    json_tree(&text, NULL, object);
    begin_tick(game);
    record_command(game, 0, &text);
}

bool apply_command_text(match *game, const char *text, bool lenient, bool *malformed, json_error *error)
{
    cJSON *object = json_parse(text, strlen(text), error);
    const char *name = cJSON_GetStringValue(json_get(object, "command"));
    bool note = name && find_word(match_note_names, name) >= 0;
    orr_id id;
    *malformed = !object;
    if (note)
        match_note(game, object);
    json_reader in = {.root = object, .error = error, .lenient = lenient};
    bool applied = note;
    if (is_reset(object))
        *malformed = !(applied = apply_reset(game, &in, json_get(object, "scenario")));
    else if (name && strcmp(name, MATCH_SET_RULES) == 0)
        *malformed = !(applied = apply_set_rules(game, &in, json_get(object, "scenario")));
    else if (object && !note)
        applied = apply(game, &in, &id, malformed);
    cJSON_Delete(object);
    return applied;
}
