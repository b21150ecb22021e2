#include "proto/replay/data_differences.h"

#include "proto/log/tree.h"

#include <math.h>
#include <stdlib.h>

static double number_at(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

static orr_id id_of(const cJSON *row)
{
    return (orr_id)fmin(fmax(number_at(row, "id"), 0), UINT32_MAX);
}

// Both lists rise by id. Pairs their rows, with NULL for one that a list lacks.
typedef struct row_pairs {
    const cJSON *next[2], *rows[2];
    orr_id id;
} row_pairs;

static row_pairs pair_rows(const cJSON *a, const cJSON *b, const char *list)
{
    return (row_pairs){.next = {first_item(json_get(a, list)), first_item(json_get(b, list))}};
}

static bool next_pair(row_pairs *pairs)
{
    const cJSON **next = pairs->next;
    if (!next[0] && !next[1])
        return false;
    pairs->id = id_of(next[!next[0] || (next[1] && id_of(next[1]) < id_of(next[0]))]);
    for (int side = 0; side < 2; side++) {
        pairs->rows[side] = next[side] && id_of(next[side]) == pairs->id ? next[side] : NULL;
        if (pairs->rows[side])
            next[side] = next[side]->next;
    }
    return true;
}

static void compare_labels(difference_list *list, const cJSON *a, const cJSON *b, const char *const *keys)
{
    for (row_pairs pairs = pair_rows(a, b, "labels"); next_pair(&pairs);)
        for (const char *const *key = keys; *key; key++)
            find_value_differences(list, (difference_place){"labels", pairs.id, *key},
                                   json_get(pairs.rows[0], *key), json_get(pairs.rows[1], *key));
}

void find_data_differences(difference_list *list, const cJSON *a, const cJSON *b)
{
    find_value_differences(list, (difference_place){"room", 0, "data"}, json_get(a, "room_data"),
                           json_get(b, "room_data"));
    find_value_differences(list, (difference_place){"room", 0, "teams"}, json_get(a, "teams"),
                           json_get(b, "teams"));
    compare_labels(list, a, b, WORDS("data", "team", "private"));
    name_differences(list, a);
}

// ---- Definitions ----------------------------------------------------------------------------------------

typedef struct listed_definition {
    double index;
    const cJSON *json;
    const struct listed_definition *compared_with; // so that what many entities share is compared once
} listed_definition;

typedef struct definition_list {
    listed_definition *items;
    size_t count;
} definition_list;

static int by_index(const void *a, const void *b)
{
    double first = ((const listed_definition *)a)->index, second = ((const listed_definition *)b)->index;
    return (first > second) - (first < second);
}

static definition_list list_definitions(const cJSON *keyframe)
{
    const cJSON *rows = json_get(keyframe, "definitions");
    definition_list list = {allocate((size_t)cJSON_GetArraySize(rows) + 1, sizeof *list.items), 0};
    for (const cJSON *row = first_item(rows); row; row = row->next)
        list.items[list.count++] = (listed_definition){number_at(row, "index"), json_get(row, "definition")};
    qsort(list.items, list.count, sizeof *list.items, by_index);
    return list;
}

static listed_definition *definition_of(definition_list list, const cJSON *row, const char *field)
{
    listed_definition wanted = {number_at(row, field)};
    return bsearch(&wanted, list.items, list.count, sizeof wanted, by_index);
}

static void compare_definitions(difference_list *list, row_pairs pairs, const definition_list lists[2],
                                const char *field)
{
    while (next_pair(&pairs)) {
        if (!pairs.rows[0] || !pairs.rows[1])
            continue;
        listed_definition *a = definition_of(lists[0], pairs.rows[0], field);
        const listed_definition *b = definition_of(lists[1], pairs.rows[1], field);
        if (a && b && a->compared_with == b)
            continue;
        if (a)
            a->compared_with = b;
        find_value_differences(list, (difference_place){"definitions", pairs.id, ""}, a ? a->json : NULL,
                               b ? b->json : NULL);
    }
}

static void compare_all_definitions(difference_list *list, const cJSON *a, const cJSON *b)
{
    definition_list lists[2] = {list_definitions(a), list_definitions(b)};
    for (uint32_t index = 0; index < orr_table_count(); index++) {
        const orr_table *table = orr_get_table(index);
        for (uint32_t i = 0; i < table->record->field_count; i++)
            if (table->record->fields[i].flags & ORR_FIELD_DEFINITION)
                compare_definitions(list,
                                    pair_rows(json_get(a, "tables"), json_get(b, "tables"), table->name),
                                    lists, table->record->fields[i].name);
    }
    free(lists[0].items);
    free(lists[1].items);
}

void find_description_differences(difference_list *list, const cJSON *a, const cJSON *b)
{
    // Not tickets, which differ between two runs of the same match.
    compare_labels(list, a, b, WORDS("name", "joined", "looks"));
    if (json_get(a, "definitions") && json_get(b, "definitions"))
        compare_all_definitions(list, a, b);
    find_value_differences(list, (difference_place){"room", 0, "event_seq"}, json_get(a, "event_seq"),
                           json_get(b, "event_seq"));
    name_differences(list, a);
}
