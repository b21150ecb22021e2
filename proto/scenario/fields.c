#include "proto/scenario/fields.h"

#include "proto/scenario/rules.h"

bool field_check_kind(const json_reader *in, const cJSON *value, const orr_rule_field *field, int32_t kind)
{
    if (kind == FIELDS_OF_ROOM)
        return !field->kinds ||
               json_fail(in, value, "\"%s\" is a field of entities, not of the room", field->name);
    if (!field->kinds)
        return json_fail(in, value, "\"%s\" is a field of the room, not of an entity", field->name);
    return kind == FIELDS_OF_UNKNOWN_KIND || field->kinds >> kind & 1 ||
           json_fail(in, value, "a %s has no field \"%s\"", kind_names[kind], field->name);
}

bool fields_check_kind(const json_reader *in, const scenario *plan, field_list fields, const cJSON *object,
                       int32_t kind)
{
    for (uint32_t i = 0; i < fields.count; i++) {
        const orr_rule_field *field = &plan->rules.fields[fields.items[i].field];
        if (!field_check_kind(in, json_get(object, field->name), field, kind))
            return false;
    }
    return true;
}

bool field_number_read(const json_reader *in, const cJSON *value, const orr_rule_field *field, double *number)
{
    int64_t whole = 0;
    int32_t choice = 0;
    bool flag = false, read;
    if (field->type == ORR_VALUE_INT)
        read = json_read_int(in, value, INT32_MIN, INT32_MAX, &whole);
    else if (field->type == ORR_VALUE_BOOL)
        read = json_read_bool(in, value, &flag);
    else if (field->type == ORR_VALUE_CHOICE)
        read = json_read_choice(in, value, field->choices, &choice);
    else
        return json_read_double(in, value, -JSON_MAX_INTEGER, JSON_MAX_INTEGER, number);
    *number = (double)(whole + choice + flag);
    return read;
}

static const cJSON *first_number(const orr_rule_field *field, const cJSON *value)
{
    return value && field->count > 1 ? value->child : value;
}

static bool read_setting(const part_reader *in, const cJSON *value, int32_t kind, field_setting *setting)
{
    if (!rule_field_find(in, value, value->string, &setting->field))
        return false;
    const orr_rule_field *field = &in->plan->rules.fields[setting->field];
    if (!field_check_kind(in->json, value, field, kind) ||
        (field->count > 1 && !json_read_array(in->json, value, field->count, field->count, NULL)))
        return false;
    if (field->type == ORR_VALUE_ENTITY)
        setting->refs = arena_allocate(in->memory, field->count, sizeof *setting->refs);
    else
        setting->numbers = arena_allocate(in->memory, field->count, sizeof *setting->numbers);
    const cJSON *item = first_number(field, value);
    for (uint32_t i = 0; i < field->count; i++, item = item->next)
        if (setting->refs ? !cJSON_IsNull(item) && !ref_read(in, item, &setting->refs[i])
                          : !field_number_read(in->json, item, field, &setting->numbers[i]))
            return false;
    return true;
}

bool fields_read(const part_reader *in, const cJSON *object, int32_t kind, field_list *fields)
{
    *fields = (field_list){0};
    if (!object || !json_read_object(in->json, object))
        return !object;
    fields->items = arena_allocate(in->memory, (size_t)cJSON_GetArraySize(object) + 1, sizeof *fields->items);
    for (const cJSON *member = object->child; member; member = member->next)
        if (!read_setting(in, member, kind, &fields->items[fields->count++]))
            return false;
    return true;
}

static void write_number(json_writer *out, const orr_rule_field *field, double number)
{
    if (field->type == ORR_VALUE_BOOL)
        json_bool(out, NULL, number != 0);
    else if (field->type == ORR_VALUE_CHOICE)
        json_string(out, NULL, field->choices[(uint32_t)number]);
    else
        json_double(out, NULL, number);
}

static void write_setting(json_writer *out, const orr_rule_field *field, const field_setting *setting)
{
    json_key(out, field->name);
    if (field->count > 1)
        json_begin_array(out, NULL);
    for (uint32_t i = 0; i < field->count; i++)
        if (setting->refs)
            ref_write(out, NULL, setting->refs[i]);
        else
            write_number(out, field, setting->numbers[i]);
    if (field->count > 1)
        json_end_array(out);
}

void fields_write(json_writer *out, const scenario *plan, field_list fields)
{
    if (!fields.count)
        return;
    json_begin_object(out, "fields");
    for (uint32_t i = 0; i < fields.count; i++)
        write_setting(out, &plan->rules.fields[fields.items[i].field], &fields.items[i]);
    json_end_object(out);
}

bool fields_visit_refs(const scenario *plan, field_list fields, const cJSON *object,
                       bool (*visit)(const void *user, const cJSON *value, entity_ref *ref), const void *user)
{
    const cJSON *member = object ? object->child : NULL;
    for (uint32_t i = 0; member && i < fields.count; i++, member = member->next) {
        const orr_rule_field *field = &plan->rules.fields[fields.items[i].field];
        const cJSON *item = first_number(field, member);
        for (uint32_t j = 0; fields.items[i].refs && j < field->count; j++, item = item->next)
            if (!visit(user, item, &fields.items[i].refs[j]))
                return false;
    }
    return true;
}

void field_numbers(const scenario *plan, const field_setting *setting, const orr_id *ids, double *numbers)
{
    for (uint32_t i = 0; i < plan->rules.fields[setting->field].count; i++) {
        orr_id id = setting->refs ? setting->refs[i].id : 0;
        numbers[i] = !setting->refs ? setting->numbers[i] : id && ids ? ids[id - 1] : id;
    }
}

bool fields_apply(const scenario *plan, field_list fields, const orr_id *ids, orr_world *world, orr_id entity,
                  orr_error *error)
{
    double numbers[ORR_MAX_FIELD_NUMBERS];
    for (uint32_t i = 0; i < fields.count; i++) {
        field_numbers(plan, &fields.items[i], ids, numbers);
        if (orr_set_values(world, entity, fields.items[i].field, numbers, error) != ORR_OK)
            return false;
    }
    return true;
}
