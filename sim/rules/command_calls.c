// The calls that give commands. Arguments follow each command's own table, so a new command needs nothing
// here.
#include "sim/rules/calls.h"
#include "sim/state/codec.h"
#include "sim/state/geometry.h"
#include "sim/state/record.h"

#define COMMAND_FUEL 300
// For one that changes which entities there are, or their definitions.
#define REBUILD_FUEL 3000
#define WAYPOINT_FUEL 50
#define POINT_FUEL 8

static const char no_draft[] = "there is no draft; begin one from a template or an entity";
static const char wrong_count[] = "a command is given too many numbers";

static const char *draft_template(rules *r, uint64_t *values)
{
    if (values[0] - FIRST_TEMPLATE >= r->template_count)
        return bad_handle;
    const orr_template *from = &r->templates[values[0] - FIRST_TEMPLATE];
    r->draft = *from->def;
    r->draft_template = from->name;
    r->has_draft = true;
    return NULL;
}

static const char *draft_entity(rules *r, uint64_t *values)
{
    const orr_entity_def *def = orr_wanted_def(r->world, (orr_id)values[0]);
    if (def)
        r->draft = *def;
    r->draft_template = NULL;
    return give_int(values, r->has_draft = def != NULL);
}

static const char *set_draft(rules *r, uint64_t *values)
{
    if (values[0] - FIRST_PROPERTY >= r->property_count || !r->has_draft)
        return r->has_draft ? bad_handle : no_draft;
    int32_t type = r->draft.shape.type;
    const char *trap =
        set_property(r, &r->properties[values[0] - FIRST_PROPERTY], &r->draft, number_of(values[1]));
    // Under another type they would be copied into each new definition, and never used.
    if (r->draft.shape.type != type)
        set_lists(&r->draft.shape, NULL);
    return trap;
}

static const char *get_property(rules *r, uint64_t *values)
{
    if (values[1] - FIRST_PROPERTY >= r->property_count)
        return bad_handle;
    const property *wanted = &r->properties[values[1] - FIRST_PROPERTY];
    const orr_entity_def *def = orr_wanted_def(r->world, (orr_id)values[0]);
    bool has_it = def && wanted->kinds >> def->kind & 1;
    return give_number(
        values, has_it ? number_at(wanted->field->type, (const unsigned char *)def + wanted->offset) : 0);
}

typedef struct argument_reader {
    byte_reader numbers;
    orr_command command;
    bool out_of_range;
} argument_reader;

static void read_numbers(argument_reader *in, const orr_field *field, unsigned char *record)
{
    assert(!(field->flags & ORR_FIELD_LIST));
    unsigned char *item = record + field->offset;
    for (uint32_t i = 0; i < field->count; i++, item += item_size(field)) {
        for (uint32_t inner = 0; field->record && inner < field->record->field_count; inner++)
            read_numbers(in, &field->record->fields[inner], item);
        if (!field->record)
            in->out_of_range |=
                !store_number(field, item, number_of(read_unsigned(&in->numbers, sizeof(double))));
    }
}

// One that may be left out is, if its first number is NaN.
static void read_argument(const rules *r, argument_reader *in, const orr_argument *argument)
{
    unsigned char *command = (unsigned char *)&in->command;
    const orr_field *field = &argument->field;
    byte_reader ahead = in->numbers;
    bool is_optional = argument->if_absent == ORR_ABSENT_UNSET || argument->if_absent == ORR_ABSENT_UNCHANGED;
    bool is_absent = is_optional && (isnan(number_of(read_unsigned(&ahead, sizeof(double)))) || ahead.failed);
    if (argument->if_absent == ORR_ABSENT_UNSET)
        *(bool *)(command + argument->link) = !is_absent;
    if (!is_absent) {
        read_numbers(in, field, command);
        return;
    }
    for (uint32_t i = 0; i < field->count; i++)
        read_unsigned(&in->numbers, sizeof(double));
    orr_entity entity;
    if (argument->if_absent == ORR_ABSENT_UNCHANGED && orr_get_entity(r->world, in->command.entity, &entity))
        memcpy(command + field->offset, (unsigned char *)&entity + argument->link,
               field->count * sizeof(double));
}

const orr_field new_entity_fields[NEW_ENTITY_FIELD_COUNT] = {
    {WITHIN(orr_command, velocity, MAX_SPEED)},
    {WITHIN(orr_command, angular_velocity, MAX_SPIN)},
    {WHOLE(orr_command, other), .help = "a joint's second end"},
};

static const char *read_command(rules *r, const orr_command_info *info, argument_reader *in)
{
    for (const orr_argument *argument = info->arguments; argument->key; argument++) {
        if (argument->form == ORR_ARGUMENT_DEFINITION || argument->form == ORR_ARGUMENT_NEW_ENTITY) {
            if (!r->has_draft)
                return no_draft;
            in->command.def = &r->draft;
        }
        read_argument(r, in, argument);
        for (uint32_t i = 0; argument->form == ORR_ARGUMENT_NEW_ENTITY && i < NEW_ENTITY_FIELD_COUNT; i++)
            read_numbers(in, &new_entity_fields[i], (unsigned char *)&in->command);
        if (in->out_of_range) {
            r->subject = info->name;
            return "is given a number that is out of range";
        }
    }
    // Numbers that are missing at the end read as 0, so that a command can gain arguments.
    return in->numbers.at != in->numbers.size ? wrong_count : NULL;
}

// A predictor that changed its statics or zones could no longer take the server's state.
static bool changes_scenery(const orr_world *world, const orr_command *command)
{
    if (command->type == ORR_SPAWN && command->def)
        return command->def->kind == ORR_STATIC || command->def->kind == ORR_ZONE;
    return find_row(world, TABLE_STATICS, command->entity) || find_row(world, TABLE_ZONES, command->entity);
}

static void name_spawn(rules *r, uint32_t first_event, orr_id id)
{
    const event_list *events = &r->world->events;
    for (orr_event *event = events->items + first_event; event < events->items + events->count; event++)
        if (event->type == ORR_EVENT_SPAWN && event->entity == id)
            event->name = r->draft_template;
}

// A new definition copies its path and weighs its hulls. One that is not new pays too, since which ones a
// world still holds is no part of its state.
static uint64_t definition_fuel(const orr_entity_def *def)
{
    if (def->kind == ORR_PLATFORM)
        return (uint64_t)def->platform.waypoint_count * WAYPOINT_FUEL;
    if (def->kind != ORR_BODY && def->kind != ORR_CAR)
        return 0;
    uint64_t points = def->shape.type == ORR_HULL ? def->shape.point_count : 0;
    for (uint32_t i = 0; def->shape.type == ORR_COMPOUND && i < def->shape.part_count; i++)
        points += def->shape.parts[i].shape.type == ORR_HULL ? def->shape.parts[i].shape.point_count : 8;
    return points * POINT_FUEL;
}

// Such commands look for what to wake, and the fields and timers of later entities move up after a despawn.
static uint64_t rearranging_fuel(const orr_world *world, const orr_command *command)
{
    bool rebuilds = command->def || command->type == ORR_DESPAWN;
    if (!rebuilds && command->type != ORR_TELEPORT && command->type != ORR_KNOCK_DOWN &&
        command->type != ORR_GET_UP && command->type != ORR_SEAT)
        return 0;
    uint64_t fuel = 2 * ((uint64_t)row_count(world, TABLE_BODIES) + row_count(world, TABLE_PLAYERS));
    for (table_id id = TABLE_FIELDS; command->type == ORR_DESPAWN && id <= TABLE_TIMERS; id++)
        fuel += (row_count(world, id) - first_row_from(world, id, command->entity)) / ROWS_A_FUEL;
    return fuel + (rebuilds ? REBUILD_FUEL : 0) + (command->def ? definition_fuel(command->def) : 0);
}

static const char *command(rules *r, uint64_t *values)
{
    const orr_command_info *info = orr_describe_command((uint32_t)values[0]);
    argument_reader in = {{wasm_readable(r->instance, (uint32_t)values[2], values[3]), (size_t)values[3]},
                          {.type = (int32_t)values[0], .entity = (orr_id)values[1]}};
    const char *trap = !info               ? "a command does not exist"
                       : !in.numbers.bytes ? bad_address
                                           : read_command(r, info, &in);
    if (trap)
        return trap;
    if (!wasm_spend(r->instance, rearranging_fuel(r->world, &in.command)))
        return wasm_no_fuel;
    if (r->world->predicted && changes_scenery(r->world, &in.command))
        return give_int(values, 0);
    uint32_t first_event = r->world->events.count;
    orr_error error;
    orr_id id = orr_apply(r->world, &in.command, &error);
    if (id == 0 && (error.status == ORR_INVALID || error.status == ORR_NO_MEMORY))
        return trap_with(r, &error);
    name_spawn(r, first_event, id);
    return give_int(values, id);
}

const rules_call command_calls[] = {
    {"command", "int", "int type, int entity, numbers numbers", IN_PLAY, COMMAND_FUEL, command,
     "Applies a command at once, and gives the entity that it made or acted on. It gives 0 if that can't be "
     "done "
     "now: the entity is gone or in the wrong mode, the seat is taken, the world is full. A bad value is a "
     "trap."},
    {"draft_template", "", "int template", IN_PLAY, 30, draft_template,
     "Begins the draft, the definition that `spawn` and `retune` take, as a copy of a template."},
    {"draft_entity", "bool", "int entity", IN_PLAY, 60, draft_entity,
     "Begins it as a copy of an entity's. False if there is no such entity."},
    {"set_draft", "", "int property, number value", IN_PLAY, 10, set_draft,
     "Changes one number of the draft."},
    {"get_property", "number", "int entity, int property", IN_PLAY, 60, get_property,
     "One number of an entity's definition, whatever `tune` has done, or 0 if it has none."},
    {0},
};
