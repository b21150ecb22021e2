#include "proto/scenario/command.h"

#include <string.h>

const char *const match_command_names[] = {"spawn",        "despawn",  "teleport",   "impulse",
                                           "set_velocity", "displace", "knock_down", "get_up",
                                           "seat",         "retune",   "set_data",   NULL};

const command_value command_values[] = {
    {ORR_IMPULSE, "impulse", "vector", true, "N·s, in world axes"},
    {ORR_IMPULSE, "point", "point", false, "where it acts, in world axes; else at the centre of mass"},
    {ORR_SET_VELOCITY, "velocity", "velocity", false, "m/s, in world axes; else unchanged"},
    {ORR_SET_VELOCITY, "angular_velocity", "angular_velocity", false, "rad/s, in world axes; else unchanged"},
    {ORR_DISPLACE, "displacement", "vector", true, "how far to sweep the player, in world axes"},
    {ORR_DISPLACE, "ticks", "ticks", false, "over how many ticks; else 1"},
    {ORR_KNOCK_DOWN, "impulse", "vector", false, "N·s, in world axes"},
    {ORR_KNOCK_DOWN, "hold", "hold", false, "stay down until a get_up command"},
    {0},
};

const char *const *command_keys(int32_t type)
{
#define COMMON_KEYS "tick", "command", "entity"
    static const char *const keys[COMMAND_COUNT][9] = {
        [ORR_SPAWN] = {COMMON_KEYS},
        [ORR_DESPAWN] = {COMMON_KEYS},
        [ORR_TELEPORT] = {COMMON_KEYS, PLACE_KEYS, "respawn"},
        [ORR_IMPULSE] = {COMMON_KEYS, "impulse", "point"},
        [ORR_SET_VELOCITY] = {COMMON_KEYS, "velocity", "angular_velocity"},
        [ORR_DISPLACE] = {COMMON_KEYS, "displacement", "ticks"},
        [ORR_KNOCK_DOWN] = {COMMON_KEYS, "impulse", "hold"},
        [ORR_GET_UP] = {COMMON_KEYS},
        [ORR_SEAT] = {COMMON_KEYS, "car"},
        [ORR_RETUNE] = {COMMON_KEYS, "shape"},
        [COMMAND_SET_DATA] = {COMMON_KEYS, "data"},
    };
    return keys[type];
}

const orr_field *command_value_field(const command_value *value)
{
    return record_find_field(orr_describe(ORR_DESCRIBE_COMMAND), value->field);
}

static bool read_values(const json_reader *in, const cJSON *object, orr_command *values)
{
    for (const command_value *value = command_values; value->key; value++) {
        if (value->type != values->type)
            continue;
        if ((value->required && !json_require(in, object, value->key)) ||
            !json_read_field(in, json_get(object, value->key), command_value_field(value), values, NULL))
            return false;
    }
    return true;
}

static bool read_destination(const part_reader *in, const cJSON *object, orr_place *place)
{
    bool respawn = false;
    if (!place_read(in, object, place) || !json_read_bool(in->json, json_get(object, "respawn"), &respawn))
        return false;
    return respawn == (place->type == ORR_PLACE_ANYWHERE) ||
           json_fail(in->json, object, "a teleport needs one of \"position\", \"at\" and \"respawn\": true");
}

static bool read_particulars(const part_reader *in, const cJSON *object, command_spec *command)
{
    const cJSON *car = json_get(object, "car");
    switch (command->values.type) {
    case ORR_TELEPORT:
        return read_destination(in, object, &command->values.place);
    case ORR_IMPULSE:
        command->values.has_point = json_get(object, "point");
        return true;
    case ORR_SET_VELOCITY:
        return json_get(object, "angular_velocity") || json_require(in->json, object, "velocity");
    case ORR_DISPLACE:
        command->values.ticks = 1;
        return true;
    case ORR_SEAT:
        return json_require(in->json, object, "car") &&
               (cJSON_IsNull(car) || ref_read(in, car, &command->car));
    case COMMAND_SET_DATA:
        return json_require(in->json, object, "data") &&
               data_read(in, json_get(object, "data"), &command->data);
    default:
        return true;
    }
}

bool command_read(const part_reader *in, const cJSON *object, command_spec *command)
{
    *command = (command_spec){0};
    int32_t *type = &command->values.type;
    if (!json_require(in->json, object, "command") ||
        !json_read_choice(in->json, json_get(object, "command"), match_command_names, type))
        return false;
    const cJSON *entity = json_get(object, "entity");
    bool for_room = *type == COMMAND_SET_DATA && (!entity || cJSON_IsNull(entity));
    if (!for_room && !json_require(in->json, object, "entity"))
        return false;
    if (*type == ORR_SPAWN && json_get(entity, "repeat"))
        return json_fail(in->json, json_get(entity, "repeat"), "is only for a scenario's \"entities\"");
    if (*type == ORR_SPAWN)
        return entity_read(in, entity, &command->spawn);
    return (for_room || ref_read(in, entity, &command->entity)) && read_particulars(in, object, command) &&
           read_values(in->json, object, &command->values);
}

bool retune_read(const part_reader *in, const cJSON *object, const orr_entity_def *current, bool strict,
                 command_spec *command)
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
    const char *const *ignored = strict    ? command_keys(ORR_RETUNE)
                                 : changes ? present
                                           : WORDS("type", "id", COMMON_KEYS);
    orr_entity_def *def = arena_copy(in->memory, current, 1, sizeof *def);
    command->values.def = def;
    return definition_patch(in, object, ignored, def) &&
           (changes || json_fail(in->json, object, "a retune needs a key to change, such as \"tuning\""));
}

static void write_particulars(json_writer *out, const scenario *plan, const command_spec *command)
{
    const orr_command *values = &command->values;
    if (values->type == ORR_TELEPORT && values->place.type == ORR_PLACE_ANYWHERE)
        json_bool(out, "respawn", true);
    else if (values->type == ORR_TELEPORT)
        place_write(out, plan, &values->place);
    else if (values->type == ORR_SEAT)
        ref_write(out, "car", command->car);
    else if (values->type == ORR_RETUNE)
        definition_write_members(out, plan, values->def, true);
    else if (values->type == COMMAND_SET_DATA)
        json_raw(out, "data", command->data ? command->data : "null");
    for (const command_value *value = command_values; value->key; value++)
        if (value->type == values->type && (values->has_point || strcmp(value->key, "point") != 0))
            json_field(out, value->key, command_value_field(value), values);
}

void command_write(json_writer *out, const scenario *plan, const command_spec *command)
{
    json_begin_object(out, NULL);
    json_string(out, "command", match_command_names[command->values.type]);
    if (command->values.type == ORR_SPAWN)
        entity_write(out, "entity", plan, &command->spawn);
    else
        ref_write(out, "entity", command->entity);
    write_particulars(out, plan, command);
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
