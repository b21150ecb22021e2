#include "proto/scenario/command.h"

#include <assert.h>
#include <string.h>

#define COMMON_KEYS "tick", "command", "entity"

const orr_command_info *command_at(uint32_t index)
{
    uint32_t before = 0;
    while (before < index && orr_describe_command(before))
        before++;
    const orr_command_info *info = orr_describe_command(before);
    return info ? info : match_command_at(index - before);
}

static void add_words(word_list *list, size_t *count, const char *const *words)
{
    for (; *words; words++) {
        assert(*count + 1 < COUNT_OF(list->words));
        list->words[(*count)++] = *words;
    }
}

word_list command_names(void)
{
    word_list names = {0};
    for (size_t count = 0; command_at((uint32_t)count);)
        add_words(&names, &count, WORDS(command_at((uint32_t)count)->name));
    return names;
}

word_list command_keys(const orr_command_info *info)
{
    word_list keys = {0};
    size_t count = 0;
    add_words(&keys, &count, WORDS(COMMON_KEYS));
    for (const orr_argument *argument = info->arguments; argument->key; argument++)
        add_words(&keys, &count,
                  argument->form == ORR_ARGUMENT_PLACE   ? WORDS(PLACE_KEYS, "respawn")
                  : argument->form == ORR_ARGUMENT_INPUT ? WORDS(INPUT_KEYS)
                                                         : WORDS(argument->key));
    return keys;
}

const orr_argument *command_argument(const orr_command_info *info, orr_argument_form form)
{
    for (const orr_argument *argument = info->arguments; argument->key; argument++)
        if (argument->form == (int32_t)form)
            return argument;
    return NULL;
}

static bool read_destination(const part_reader *in, const cJSON *object, orr_place *place)
{
    bool respawn = false;
    if (!place_read(in, object, place) || !json_read_bool(in->json, json_get(object, "respawn"), &respawn))
        return false;
    return respawn == (place->type == ORR_PLACE_ANYWHERE) ||
           json_fail(in->json, object, "a teleport needs one of \"position\", \"at\" and \"respawn\": true");
}

static bool read_argument(const part_reader *in, const cJSON *object, const orr_argument *argument,
                          command_spec *command)
{
    const cJSON *value = json_get(object, argument->key), *repeat = json_get(value, "repeat");
    char *values = (char *)&command->values;
    if (argument->if_absent == ORR_ABSENT_ERROR && !json_require(in->json, object, argument->key))
        return false;
    switch ((orr_argument_form)argument->form) {
    case ORR_ARGUMENT_VALUE:
        if (argument->if_absent == ORR_ABSENT_UNSET)
            *(bool *)(values + argument->link) = value;
        if (argument->if_absent == ORR_ABSENT_ONE)
            *(uint32_t *)(values + argument->field.offset) = 1;
        return json_read_field(in->json, value, &argument->field, values, NULL);
    case ORR_ARGUMENT_ENTITY:
        return cJSON_IsNull(value) || ref_read(in, value, &command->other);
    case ORR_ARGUMENT_PLACE:
        return read_destination(in, object, &command->values.place);
    case ORR_ARGUMENT_INPUT:
        return input_read(in->json, object, &in->plan->buttons, &command->values.input) &&
               input_check_ranges(in->json, object);
    case ORR_ARGUMENT_DEFINITION:
    case ORR_ARGUMENT_JSON:
        break;
    case ORR_ARGUMENT_NEW_ENTITY:
        return repeat ? json_fail(in->json, repeat, "is only for a scenario's \"entities\"")
                      : entity_read(in, value, &command->spawn);
    }
    return true;
}

// A command that left all of those unchanged would do nothing.
static bool check_changes(const json_reader *in, const cJSON *object, const orr_command_info *info)
{
    const char *first = NULL;
    for (const orr_argument *argument = info->arguments; argument->key; argument++) {
        if (argument->if_absent != ORR_ABSENT_UNCHANGED)
            continue;
        if (json_get(object, argument->key))
            return true;
        first = first ? first : argument->key;
    }
    return !first || json_require(in, object, first);
}

static bool read_target(const part_reader *in, const cJSON *object, command_spec *command)
{
    const cJSON *entity = json_get(object, "entity");
    if (command_argument(command->info, ORR_ARGUMENT_NEW_ENTITY) ||
        (command_may_lack_entity(command->info) && (!entity || cJSON_IsNull(entity))))
        return true;
    return json_require(in->json, object, "entity") && ref_read(in, entity, &command->entity);
}

bool command_read(const part_reader *in, const cJSON *object, bool strict, command_spec *command)
{
    *command = (command_spec){0};
    word_list names = command_names();
    if (!json_require(in->json, object, "command") ||
        !json_read_choice(in->json, json_get(object, "command"), names.words, &command->values.type))
        return false;
    const orr_command_info *info = command->info = command_at((uint32_t)command->values.type);
    assert(info);
    // Keys are checked first, so that a mistyped one is not reported as a missing one.
    if (strict && !command_argument(info, ORR_ARGUMENT_DEFINITION)) {
        word_list keys = command_keys(info);
        if (!json_check_keys(in->json, object, keys.words))
            return false;
    }
    if (!read_target(in, object, command) || !check_changes(in->json, object, info))
        return false;
    for (const orr_argument *argument = info->arguments; argument->key; argument++)
        if (!read_argument(in, object, argument, command))
            return false;
    return match_arguments_read(in, object, info, &command->own);
}

static bool patch_definition(const part_reader *in, const cJSON *object, const orr_entity_def *current,
                             bool strict, command_spec *command)
{
    spelled_record spelled;
    const orr_record *record = spell_definition(&spelled, current->kind);
    const char **present =
        arena_allocate(in->memory, (size_t)cJSON_GetArraySize(object) + 1, sizeof *present);
    bool changes = json_get(object, "shape");
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        present[count++] = member->string;
        changes = changes || record_find_field(record, member->string);
    }
    word_list own = command_keys(command->info);
    const char *const *ignored = strict ? own.words : changes ? present : WORDS("type", "id", COMMON_KEYS);
    orr_entity_def *def = arena_copy(in->memory, current, 1, sizeof *def);
    command->values.def = def;
    return definition_patch(in, object, ignored, def) &&
           (changes || json_fail(in->json, object, "a retune needs a key to change, such as \"tuning\""));
}

bool command_complete(const part_reader *in, const cJSON *object, const orr_entity *current, bool strict,
                      command_spec *command)
{
    for (const orr_argument *argument = command->info->arguments; argument->key; argument++)
        if (argument->if_absent == ORR_ABSENT_UNCHANGED && !json_get(object, argument->key))
            memcpy((char *)&command->values + argument->field.offset, (const char *)current + argument->link,
                   argument->field.count * sizeof(double));
    return !command_argument(command->info, ORR_ARGUMENT_DEFINITION) ||
           patch_definition(in, object, current->def, strict, command);
}

static void write_argument(json_writer *out, const scenario *plan, const orr_argument *argument,
                           const command_spec *command)
{
    const orr_command *values = &command->values;
    switch ((orr_argument_form)argument->form) {
    case ORR_ARGUMENT_VALUE:
        if (argument->if_absent != ORR_ABSENT_UNSET || *(const bool *)((const char *)values + argument->link))
            json_field(out, argument->key, &argument->field, values);
        break;
    case ORR_ARGUMENT_ENTITY:
        ref_write(out, argument->key, command->other);
        break;
    case ORR_ARGUMENT_PLACE:
        if (values->place.type == ORR_PLACE_ANYWHERE)
            json_bool(out, "respawn", true);
        else
            place_write(out, plan, &values->place);
        break;
    case ORR_ARGUMENT_INPUT:
        input_write(out, &values->input, NULL, &plan->buttons);
        break;
    case ORR_ARGUMENT_DEFINITION:
        definition_write_members(out, plan, values->def, true);
        break;
    case ORR_ARGUMENT_NEW_ENTITY:
        entity_write(out, argument->key, plan, &command->spawn);
        break;
    case ORR_ARGUMENT_JSON:
        match_argument_write(out, plan, argument, &command->own);
        break;
    }
}

void command_write(json_writer *out, const scenario *plan, const command_spec *command)
{
    json_begin_object(out, NULL);
    json_string(out, "command", command->info->name);
    if (!command_argument(command->info, ORR_ARGUMENT_NEW_ENTITY))
        ref_write(out, "entity", command->entity);
    for (const orr_argument *argument = command->info->arguments; argument->key; argument++)
        write_argument(out, plan, argument, command);
    json_end_object(out);
}

orr_command spawn_command(const entity_spec *entity, const orr_id ends[2])
{
    return (orr_command){.type = ORR_SPAWN,
                         .entity = ends[0],
                         .other = ends[1],
                         .def = entity->def,
                         .place = entity->place,
                         .velocity = entity->velocity,
                         .angular_velocity = entity->angular_velocity};
}
