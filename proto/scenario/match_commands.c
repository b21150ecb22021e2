#include "proto/scenario/match_commands.h"

#include "proto/scenario/fields.h"
#include "proto/scenario/rules.h"

#include <float.h>
#include <string.h>

#define MAX_EVENT_TEXT_BYTES 4096

#define REQUIRED(key)                                                                                        \
    {                                                                                                        \
        key, ORR_ARGUMENT_JSON, .if_absent = ORR_ABSENT_ERROR                                                \
    }
#define OPTIONAL(key)                                                                                        \
    {                                                                                                        \
        key, ORR_ARGUMENT_JSON, .if_absent = ORR_ABSENT_ZERO                                                 \
    }

const orr_command_info set_data_command = {"set_data", 0, (const orr_argument[]){REQUIRED("data"), {0}}};
const orr_command_info set_looks_command = {
    "set_looks", 0, (const orr_argument[]){OPTIONAL("color"), OPTIONAL("appearance"), {0}}};
const orr_command_info set_team_command = {"set_team", 1u << ORR_PLAYER,
                                           (const orr_argument[]){REQUIRED("team"), {0}}};
const orr_command_info set_name_command = {"set_name", 1u << ORR_PLAYER,
                                           (const orr_argument[]){REQUIRED("name"), {0}}};
const orr_command_info set_private_command = {
    "set_private", 1u << ORR_PLAYER, (const orr_argument[]){OPTIONAL("team"), REQUIRED("data"), {0}}};
const orr_command_info event_command = {
    "event", 0,
    (const orr_argument[]){
        REQUIRED("event"),
        {"other", ORR_ARGUMENT_ENTITY, {.help = "A second entity, for the rules"}, ORR_ABSENT_ZERO},
        OPTIONAL("amount"),
        OPTIONAL("vector"),
        OPTIONAL("text"),
        {0}}};
const orr_command_info set_field_command = {"set_field", 0, (const orr_argument[]){REQUIRED("fields"), {0}}};

const orr_command_info *match_command_at(uint32_t index)
{
    static const orr_command_info *const commands[] = {
        &set_data_command, &set_looks_command, &set_team_command, &set_private_command,
        &event_command,    &set_field_command, &set_name_command};
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

bool command_may_lack_entity(const orr_command_info *info)
{
    return info == &set_data_command || info == &set_private_command || info == &event_command ||
           info == &set_field_command;
}

static const cJSON *unless_null(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return cJSON_IsNull(value) ? NULL : value;
}

static bool read_looks(const part_reader *in, const cJSON *object, match_arguments *arguments)
{
    const cJSON *appearance = unless_null(object, "appearance");
    arguments->sets_color = json_get(object, "color");
    arguments->sets_appearance = json_get(object, "appearance");
    if (!arguments->sets_color && !arguments->sets_appearance)
        return json_fail(in->json, object, "set_looks needs \"color\" or \"appearance\"");
    return color_read(in, unless_null(object, "color"), &arguments->color) &&
           json_read_object(in->json, appearance) && data_read(in, appearance, &arguments->appearance);
}

// As in a hello: any text, and not only what can name an entity.
static bool read_player_name(const part_reader *in, const cJSON *value, const char **name)
{
    if (!json_read_string(in->json, value, MATCH_MAX_NAME_BYTES, name))
        return false;
    char *copy = arena_text(in->memory, *name);
    make_printable(copy);
    bool is_sound = *copy && strcmp(copy, *name) == 0;
    *name = copy;
    return is_sound || json_fail(in->json, value, "must be some text with no control characters");
}

static bool read_event(const part_reader *in, const cJSON *object, orr_event *event)
{
    const cJSON *name = json_get(object, "event");
    if (!name_read(in, name, &event->name) || !rule_event_find(in, name, event->name, &event->rule_event) ||
        !json_read_string(in->json, json_get(object, "text"), MAX_EVENT_TEXT_BYTES, &event->text))
        return false;
    return json_read_double(in->json, json_get(object, "amount"), -DBL_MAX, DBL_MAX, &event->amount) &&
           json_read_vec3(in->json, json_get(object, "vector"), DBL_MAX, &event->vector);
}

static bool read_new_values(const part_reader *in, const cJSON *object, field_list *fields)
{
    const cJSON *values = json_get(object, "fields");
    return fields_read(in, values, unless_null(object, "entity") ? FIELDS_OF_UNKNOWN_KIND : FIELDS_OF_ROOM,
                       fields) &&
           (fields->count || json_fail(in->json, values, "names no field to set"));
}

bool match_arguments_read(const part_reader *in, const cJSON *object, const orr_command_info *info,
                          match_arguments *arguments)
{
    const cJSON *team = unless_null(object, "team");
    if (info == &event_command)
        return read_event(in, object, &arguments->event);
    if (info == &set_field_command)
        return read_new_values(in, object, &arguments->fields);
    if (info == &set_looks_command)
        return read_looks(in, object, arguments);
    if (info == &set_name_command)
        return read_player_name(in, json_get(object, "name"), &arguments->name);
    if (info == &set_team_command)
        return name_read(in, team, &arguments->team);
    if (info == &set_private_command && !team == !unless_null(object, "entity"))
        return json_fail(in->json, object, "set_private needs one of \"entity\" and \"team\"");
    if (info == &set_private_command && !name_read(in, team, &arguments->team))
        return false;
    return (info != &set_private_command && info != &set_data_command) ||
           data_read(in, json_get(object, "data"), &arguments->data);
}

static void write_text(json_writer *out, const char *key, const char *text)
{
    if (text)
        json_string(out, key, text);
    else
        json_null(out, key);
}

void match_argument_write(json_writer *out, const scenario *plan, const orr_argument *argument,
                          const match_arguments *arguments)
{
    const char *key = argument->key;
    if (strcmp(key, "data") == 0)
        json_raw(out, key, arguments->data ? arguments->data : "null");
    else if (strcmp(key, "fields") == 0)
        fields_write(out, plan, arguments->fields);
    else if (strcmp(key, "event") == 0)
        json_string(out, key, arguments->event.name);
    else if (strcmp(key, "amount") == 0)
        json_double(out, key, arguments->event.amount);
    else if (strcmp(key, "vector") == 0)
        json_vec3(out, key, arguments->event.vector, JSON_EXACT);
    else if (strcmp(key, "text") == 0 && arguments->event.text)
        json_string(out, key, arguments->event.text);
    else if (strcmp(key, "name") == 0)
        json_string(out, key, arguments->name);
    else if (strcmp(key, "team") == 0)
        write_text(out, key, arguments->team);
    else if (strcmp(key, "color") == 0 && arguments->sets_color)
        write_text(out, key, arguments->color);
    else if (strcmp(key, "appearance") == 0 && arguments->sets_appearance)
        json_raw(out, key, arguments->appearance ? arguments->appearance : "null");
}
