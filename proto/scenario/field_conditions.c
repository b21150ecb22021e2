// The conditions that an expectation puts on the rules' fields.
#include "proto/scenario/expectation_parts.h"
#include "proto/scenario/fields.h"
#include "proto/scenario/rules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WHOLE_FIELD UINT32_MAX

// "name", or "name[2]" for one number of it.
static bool read_key(const part_reader *in, const cJSON *member, condition *wanted)
{
    char name[MATCH_MAX_NAME_BYTES + 1], *end = NULL;
    snprintf(name, sizeof name, "%s", member->string);
    char *bracket = strrchr(name, '[');
    unsigned long index = bracket ? strtoul(bracket + 1, &end, 10) : 0;
    bool has_index = bracket && end > bracket + 1 && strcmp(end, "]") == 0;
    if (has_index)
        *bracket = '\0';
    if (!rule_field_find(in, member, name, &wanted->field))
        return false;
    uint32_t count = in->plan->rules.fields[wanted->field].count;
    wanted->index = has_index || count == 1 ? (uint32_t)index : WHOLE_FIELD;
    return index < count || json_fail(in->json, member, "the field's last index is %u", count - 1);
}

static bool check_subject(const loader *load, const cJSON *value, const orr_rule_field *field,
                          entity_ref entity)
{
    if (!field->kinds)
        return true;
    if (!ref_is_set(entity))
        return json_fail(load->in.json, value, "needs an \"entity\" beside its \"fields\"");
    const orr_entity_def *def = loader_find_def(load, entity);
    return !def || field_check_kind(load->in.json, value, field, def->kind);
}

static bool read_value(const loader *load, const cJSON *value, const orr_rule_field *field, condition *wanted)
{
    if (field->type == ORR_VALUE_ENTITY) {
        wanted->min = wanted->max = HOLDS_WANTED_ENTITY;
        return cJSON_IsNull(value) || known_ref_read(load, value, ANY_KIND, &wanted->entity);
    }
    if (cJSON_IsObject(value) && field->type != ORR_VALUE_BOOL && field->type != ORR_VALUE_CHOICE)
        return range_read(load->in.json, value, wanted);
    bool read = field_number_read(load->in.json, value, field, &wanted->min);
    wanted->max = wanted->min;
    return read;
}

static bool read_member(const loader *load, const cJSON *member, expectation *expected, condition *conditions)
{
    condition next = {.what = MEASURE_FIELD, .inclusive = true};
    if (!read_key(&load->in, member, &next))
        return false;
    const orr_rule_field *field = &load->plan->rules.fields[next.field];
    bool is_list = next.index == WHOLE_FIELD;
    if (!check_subject(load, member, field, expected->entity) ||
        (is_list && !json_read_array(load->in.json, member, field->count, field->count, NULL)))
        return false;
    next.index = is_list ? 0 : next.index;
    for (const cJSON *value = is_list ? member->child : member; value; value = is_list ? value->next : NULL) {
        if (expected->condition_count == MAX_CONDITIONS)
            return json_fail(load->in.json, member, "an entry holds at most %d conditions", MAX_CONDITIONS);
        condition *wanted = &conditions[expected->condition_count++];
        *wanted = next;
        next.index++;
        if (!read_value(load, value, field, wanted))
            return false;
    }
    return true;
}

bool field_conditions_read(const loader *load, const cJSON *object, expectation *expected,
                           condition *conditions)
{
    if (!json_read_object(load->in.json, object))
        return false;
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next)
        if (!read_member(load, member, expected, conditions))
            return false;
    return true;
}
