#include "proto/replay/rule_differences.h"

#include "proto/log/tree.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define KEY_BYTES 96

// One state's place in its table.
typedef struct cursor {
    const cJSON *row, *declared;
    const cJSON *field; // of the last row, where the next one's is looked for first
} cursor;

static double number_in(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return value && cJSON_IsNumber(value) ? value->valuedouble : 0;
}

// NULL unless it is text.
static const char *word_at(const cJSON *list, double index)
{
    return index >= 0 && index < INT32_MAX && index == trunc(index)
               ? cJSON_GetStringValue(cJSON_GetArrayItem(list, (int)index))
               : NULL;
}

static const cJSON *find_field(const cJSON *field, double slot)
{
    while (field &&
           !(slot >= number_in(field, "slot") && slot < number_in(field, "slot") + number_in(field, "count")))
        field = field->next;
    return field;
}

static void add_value(cJSON *object, const char *key, const cJSON *field, double value)
{
    const char *word = word_at(json_get(field, "choices"), value);
    if (!(word ? cJSON_AddStringToObject(object, key, word) : cJSON_AddNumberToObject(object, key, value)))
        out_of_memory();
}

static void add_field(cursor *at, cJSON *values, cJSON *initial_values)
{
    double slot = number_in(at->row, "slot");
    const cJSON *field = find_field(at->field, slot);
    at->field = field = field ? field : find_field(first_item(json_get(at->declared, "fields")), slot);
    const char *name = cJSON_GetStringValue(json_get(field, "name"));
    char key[KEY_BYTES];
    if (name && number_in(field, "count") == 1)
        snprintf(key, sizeof key, "%s", name);
    else
        snprintf(key, sizeof key, "%.64s[%.0f]", name ? name : "slot", slot - number_in(field, "slot"));
    add_value(values, key, field, number_in(at->row, "value"));
    if (initial_values)
        add_value(initial_values, key, field, number_in(field, "initial"));
}

// Its value is the tick at which it is due.
static void add_timer(const cursor *at, cJSON *values)
{
    const char *name = word_at(json_get(at->declared, "events"), number_in(at->row, "event"));
    char key[KEY_BYTES];
    snprintf(key, sizeof key, "event[%.0f]", number_in(at->row, "event"));
    add_value(values, name ? name : key, NULL, number_in(at->row, "due"));
}

static bool is_at(const cursor *at, double entity)
{
    return at->row && number_in(at->row, "entity") == entity;
}

// An entity with no rows of "fields" has the initial values.
static void compare_entity(difference_list *list, const char *table, cursor sides[2], double entity)
{
    cJSON *values[2] = {cJSON_CreateObject(), cJSON_CreateObject()};
    bool has_rows[2] = {is_at(&sides[0], entity), is_at(&sides[1], entity)};
    for (int side = 0; side < 2; side++)
        for (cursor *at = &sides[side]; is_at(at, entity); at->row = at->row->next)
            if (strcmp(table, "timers") == 0)
                add_timer(at, values[side]);
            else
                add_field(at, values[side], has_rows[!side] ? NULL : values[!side]);
    orr_id id = entity >= 1 && entity <= UINT32_MAX ? (orr_id)entity : 0;
    find_value_differences(list, (difference_place){table, id, "", .shows_bits = true}, values[0], values[1]);
    cJSON_Delete(values[0]);
    cJSON_Delete(values[1]);
}

bool find_rule_differences(difference_list *list, const char *table, const cJSON *const states[2])
{
    cursor sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = (cursor){first_item(json_get(json_get(states[side], "tables"), table)),
                               json_get(states[side], "declared")};
    if (find_word(WORDS("fields", "timers"), table) < 0 || (!sides[0].declared && !sides[1].declared))
        return false;
    uint64_t before = list->total;
    while (sides[0].row || sides[1].row)
        compare_entity(list, table, sides,
                       fmin(sides[0].row ? number_in(sides[0].row, "entity") : INFINITY,
                            sides[1].row ? number_in(sides[1].row, "entity") : INFINITY));
    return list->total > before;
}
