// The calls with which a module says what it has and needs. Each gives a handle, and none gives 0, so that
// one which was never declared is caught.
#include "sim/rules/calls.h"
#include "sim/rules/fields.h"
#include "sim/state/record.h"

#define ALL_KINDS ((1U << ORR_KIND_COUNT) - 1)
#define MOVING_KINDS (1U << ORR_PLAYER | 1U << ORR_CAR | 1U << ORR_BODY | 1U << ORR_PLATFORM)

static const char declared_twice[] = "is declared twice";
static const char bad_audience[] = "has an audience that does not exist";

static const char *keep_text(rules *r, wasm_bytes text, const char **kept)
{
    if (text.size == 0 || text.size > MAX_NAME_BYTES)
        return "a name is empty, or longer than 64 bytes";
    if (text.size >= NAME_POOL_BYTES - r->name_bytes)
        return "its names take more than 32768 bytes";
    char *copy = memcpy(r->names + r->name_bytes, text.bytes, text.size);
    copy[text.size] = 0;
    r->name_bytes += text.size + 1;
    *kept = copy;
    return NULL;
}

// What goes wrong from here on is said of this name.
static const char *keep_name(rules *r, const uint64_t *span, const char **name)
{
    wasm_bytes text;
    r->subject = NULL;
    const char *trap = read_text(r, span, &text);
    trap = trap ? trap : keep_text(r, text, name);
    r->subject = trap ? NULL : *name;
    return trap;
}

static const char *give_handle(rules *r, uint64_t *values, uint32_t handle)
{
    r->subject = NULL;
    return give_int(values, handle);
}

static const char *check_new_field(const rules *r, const orr_rule_field *field)
{
    if (r->field_count == MAX_RULE_FIELDS)
        return "is past the limit of 128 fields";
    for (const declared_field *f = r->fields; f < r->fields + r->field_count; f++)
        if (strcmp(f->about.name, field->name) == 0 && !f->about.kinds == !field->kinds)
            return declared_twice;
    return field->kinds & ~ALL_KINDS                          ? "is for a kind that does not exist"
           : (uint32_t)field->audience > ORR_TO_NOBODY        ? bad_audience
           : field->audience == ORR_TO_OWNER && !field->kinds ? "is for the owner, and the room has none"
           : field->count == 0 || (field->type == ORR_VALUE_VECTOR && field->count != 3)
               ? "has a count of 0, or is a vector whose count is not 3"
           : !fits_field(field, field->initial) ? "has an initial value that it can't hold"
                                                : NULL;
}

static const char *add_field(rules *r, uint64_t *values, orr_rule_field field)
{
    const char *trap = check_new_field(r, &field);
    if (trap)
        return trap;
    declared_field *added = &r->fields[r->field_count];
    added->about = field;
    added->about.initial += 0.0;
    for (uint32_t scope = 0; scope < SCOPE_COUNT; scope++) {
        bool has_it = scope == ROOM_SCOPE ? !field.kinds : field.kinds >> (scope - 1) & 1;
        if (has_it && field.count > ORR_MAX_FIELD_NUMBERS - r->scope_sizes[scope])
            return "is past the limit of 1024 numbers for the room or for one entity";
        added->slots[scope] = has_it ? (uint16_t)r->scope_sizes[scope] : NO_SLOT;
        r->scope_sizes[scope] += has_it ? field.count : 0;
    }
    return give_handle(r, values, ++r->field_count);
}

static const char *declare_field(rules *r, uint64_t *values)
{
    orr_rule_field field = {.kinds = (uint32_t)values[2],
                            .audience = (int32_t)values[3],
                            .type = (int32_t)values[4],
                            .count = (uint32_t)values[5],
                            .initial = number_of(values[6])};
    const char *trap = keep_name(r, values, &field.name);
    return trap                            ? trap
           : values[4] >= ORR_VALUE_CHOICE ? "has a type that does not exist"
                                           : add_field(r, values, field);
}

static const char *keep_choices(rules *r, wasm_bytes list, orr_rule_field *field)
{
    field->choices = &r->choices[r->choice_count];
    for (uint32_t begin = 0, end = 0; end <= list.size; end++) {
        if (end < list.size && list.bytes[end] != '|')
            continue;
        if (r->choice_count + 2 > MAX_CHOICES)
            return "is past the limit of 1024 choices";
        const char **choice = &r->choices[r->choice_count++];
        if (keep_text(r, (wasm_bytes){list.bytes + begin, end - begin}, choice))
            return "has a choice that is empty or too long";
        for (uint32_t i = 0; i < field->choice_count; i++)
            if (strcmp(field->choices[i], *choice) == 0)
                return "has the same choice twice";
        field->choice_count++;
        begin = end + 1;
    }
    r->choices[r->choice_count++] = NULL;
    return NULL;
}

static const char *declare_choice(rules *r, uint64_t *values)
{
    orr_rule_field field = {
        .kinds = (uint32_t)values[2], .audience = (int32_t)values[3], .type = ORR_VALUE_CHOICE, .count = 1};
    wasm_bytes list;
    const char *trap = read_text(r, values + 4, &list);
    trap = trap ? trap : keep_name(r, values, &field.name);
    trap = trap ? trap : keep_choices(r, list, &field);
    return trap ? trap : add_field(r, values, field);
}

static const char *declare_named(rules *r, uint64_t *values)
{
    orr_rule_field field = {
        .audience = ORR_TO_REFEREES, .type = ORR_VALUE_ENTITY, .count = 1, .is_named = true};
    const char *trap = keep_name(r, values, &field.name);
    return trap ? trap : add_field(r, values, field);
}

static const char *declare_event(rules *r, uint64_t *values)
{
    orr_rule_event event = {.audience = (int32_t)values[2]};
    const char *trap = keep_name(r, values, &event.name);
    if (trap)
        return trap;
    for (uint32_t i = 0; i < r->event_count; i++)
        if (strcmp(r->events[i].name, event.name) == 0)
            return declared_twice;
    if (values[2] > ORR_TO_NOBODY || r->event_count == MAX_RULE_EVENTS)
        return values[2] > ORR_TO_NOBODY ? bad_audience : "is past the limit of 128 events";
    r->events[r->event_count] = event;
    return give_handle(r, values, FIRST_GAME_EVENT + r->event_count++);
}

static const char *declare_template(rules *r, uint64_t *values)
{
    if (r->template_count == MAX_TEMPLATES)
        return "it has more than 128 templates";
    const char *trap = keep_name(r, values, &r->templates[r->template_count].name);
    return trap ? trap : give_handle(r, values, FIRST_TEMPLATE + r->template_count++);
}

static const orr_field *find_field(const orr_record *record, const char *name, size_t size)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
        if (strlen(field->name) == size && strncmp(field->name, name, size) == 0)
            return field->flags & ORR_FIELD_LIST ? NULL : field;
    return NULL;
}

// Follows a path such as "player.jump_speeds[1]".
static bool find_property(const char *path, property *found)
{
    *found = (property){.kinds = ALL_KINDS};
    for (const orr_record *record = &entity_def_record; record; record = found->field->record) {
        size_t size = strcspn(path, ".[");
        const orr_field *field = found->field = find_field(record, path, size);
        if (!field || field == entity_def_record.fields)
            return false;
        path += size;
        found->offset += field->offset;
        found->kinds &= field->kinds ? field->kinds : ALL_KINDS;
        if (field->count > 1) {
            if (path[0] != '[' || path[1] < '0' || path[1] > '9' || path[2] != ']' ||
                (uint32_t)(path[1] - '0') >= field->count)
                return false;
            found->offset += (uint32_t)(path[1] - '0') * item_size(field);
            path += 3;
        }
        if (*path++ != (field->record ? '.' : 0))
            return false;
    }
    return true;
}

static const char *declare_property(rules *r, uint64_t *values)
{
    if (r->property_count == MAX_PROPERTIES)
        return "it has more than 128 properties";
    property *added = &r->properties[r->property_count];
    const char *path, *trap = keep_name(r, values, &path);
    if (trap || !find_property(path, added))
        return trap ? trap : "is not one number of a definition, as \"player.jump_speeds[0]\" is";
    added->path = path;
    return give_handle(r, values, FIRST_PROPERTY + r->property_count++);
}

static const char *keep_history(rules *r, uint64_t *values)
{
    if (values[0] > ORR_MAX_HISTORY_TICKS)
        return "a history is longer than 1000 ticks";
    r->about.history_ticks = (uint32_t)values[0];
    r->about.history_kinds = (uint32_t)values[1];
    return values[1] & ~(uint64_t)MOVING_KINDS ? "a history is of a kind that does not move" : NULL;
}

const rules_call declare_calls[] = {
    {"declare_field", "int", "text name, int kinds, int audience, int type, int count, number initial",
     IN_SETUP, 100, declare_field,
     "Declares a field of `count` numbers for those kinds of entity, or with no kinds for the room."},
    {"declare_choice", "int", "text name, int kinds, int audience, text choices", IN_SETUP, 100,
     declare_choice,
     "Declares a field that is one of some words, given as \"red|blue\". They count from 0, where it "
     "starts."},
    {"declare_named", "int", "text name", IN_SETUP, 100, declare_named,
     "Declares a field of the room that holds the scenario's entity of that name. Predictors have it, and "
     "snapshots for players don't."},
    {"declare_event", "int", "text name, int audience", IN_SETUP, 100, declare_event,
     "Declares an event of the game's own, and gives its type."},
    {"declare_template", "int", "text name", IN_SETUP, 100, declare_template,
     "Names one of the scenario's templates, to spawn from."},
    {"declare_property", "int", "text path", IN_SETUP, 100, declare_property,
     "Names one number of a definition, such as \"player.move_speed\" or \"shape.size[1]\"."},
    {"keep_history", "", "int ticks, int kinds", IN_SETUP, 100, keep_history,
     "Keeps the poses of those kinds for that many ticks, for queries of the past."},
    {0},
};
