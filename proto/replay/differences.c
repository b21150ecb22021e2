#include "proto/replay/differences.h"

#include "proto/assets/file.h"
#include "proto/json/record.h"
#include "proto/log/labels.h"
#include "proto/log/tree.h"
#include "proto/replay/rule_differences.h"
#include "proto/scenario/rules.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ABSENT "(absent)"

// Where a comparison has come to.
typedef struct walk {
    difference_list *list;
    const char *part;
    orr_id entity;
    const orr_table *table; // with `row`, if its key is to be shown
    const cJSON *row;
    char path[sizeof((difference *)0)->field];
    bool shows_bits;
} walk;

// ---- Noting a difference --------------------------------------------------------------------------------

static void copy_printable(char *to, size_t capacity, const char *text)
{
    if (snprintf(to, capacity, "%s", text) >= (int)capacity)
        memcpy(to + capacity - sizeof "...", "...", sizeof "...");
    make_printable(to);
}

static void describe_value(char *to, size_t capacity, const cJSON *value)
{
    arena memory = {0};
    copy_printable(to, capacity, value ? tree_to_text(value, &memory) : ABSENT);
    arena_free(&memory);
}

static double key_of(const orr_table *table, const cJSON *row, uint32_t key)
{
    const cJSON *value = json_get(row, table->record->fields[key].name);
    return value && cJSON_IsNumber(value) ? value->valuedouble : 0;
}

static void describe_row(char *to, size_t capacity, const orr_table *table, const cJSON *row)
{
    for (size_t key = 0, size = 0; key < table->key_fields && size < capacity; key++)
        size += (size_t)snprintf(to + size, capacity - size, "%s%s %.0f", key ? ", " : "",
                                 table->record->fields[key].name, key_of(table, row, (uint32_t)key));
}

// Any two modules start alike in base64.
static void describe_modules(difference *found, const cJSON *const values[2])
{
    for (int side = 0; side < 2; side++) {
        byte_buffer module;
        const char *text = cJSON_GetStringValue(values[side]);
        if (!text || !decode_base64(text, &module))
            continue;
        module_describe(module.bytes, module.size, found->values[side]);
        free(module.bytes);
    }
}

// NULL once enough are kept.
static difference *note(const walk *at, const cJSON *a, const cJSON *b)
{
    at->list->total++;
    if (at->list->kept == DIFFERENCES_KEPT)
        return NULL;
    difference *found = &at->list->first[at->list->kept++];
    *found = (difference){.entity = at->entity};
    copy_printable(found->part, sizeof found->part, at->part);
    copy_printable(found->field, sizeof found->field, at->path[0] ? at->path : "exists");
    describe_value(found->values[0], sizeof found->values[0], a);
    describe_value(found->values[1], sizeof found->values[1], b);
    if (find_word(WORDS("rules.module", "scenario.rules.module"), at->path) >= 0)
        describe_modules(found, (const cJSON *[]){a, b});
    if (at->table)
        describe_row(found->row, sizeof found->row, at->table, at->row);
    return found;
}

const char *difference_describe_place(const difference *found, char text[DIFFERENCE_PLACE_BYTES])
{
    char who[sizeof found->name + 32] = "";
    if (found->name[0])
        snprintf(who, sizeof who, "%s (id %u): ", found->name, found->entity);
    else if (found->entity)
        snprintf(who, sizeof who, "entity %u: ", found->entity);
    bool has_row = found->row[0];
    snprintf(text, DIFFERENCE_PLACE_BYTES, "%s%s%s%s%s.%s", who, found->part, has_row ? "[" : "", found->row,
             has_row ? "]" : "", found->field);
    return text;
}

static uint64_t bits_of(double number, number_width width)
{
    if (width == REAL_32) {
        float single = (float)number;
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        return bits;
    }
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

// How many representable numbers apart. The two zeroes are none apart.
static uint64_t ulps_between(const uint64_t bits[2], number_width width)
{
    uint64_t sign = UINT64_C(1) << (width == REAL_32 ? 31 : 63), a = bits[0] & ~sign, b = bits[1] & ~sign;
    return (bits[0] ^ bits[1]) & sign ? a + b : a > b ? a - b : b - a;
}

static number_width width_of(const orr_field *field, double a, double b)
{
    if (!field)
        return a == trunc(a) && b == trunc(b) && a != b ? NOT_REAL : REAL_64;
    if (field->type == ORR_F32)
        return fabs(a) <= FLT_MAX && fabs(b) <= FLT_MAX ? REAL_32 : REAL_64;
    return field->type == ORR_F64 ? REAL_64 : NOT_REAL;
}

static bool digits_differ(const cJSON *a, const cJSON *b)
{
    const char *left = json_long_integer(a), *right = json_long_integer(b);
    return left && right && strcmp(left, right) != 0;
}

static void compare_numbers(const walk *at, const orr_field *field, const cJSON *a, const cJSON *b)
{
    number_width width = width_of(field, a->valuedouble, b->valuedouble);
    uint64_t bits[2] = {bits_of(a->valuedouble, width), bits_of(b->valuedouble, width)};
    difference *found = bits[0] == bits[1] && (field || !digits_differ(a, b)) ? NULL : note(at, a, b);
    if (found && at->shows_bits && bits[0] != bits[1]) {
        found->width = width;
        memcpy(found->bits, bits, sizeof bits);
        found->ulps = ulps_between(bits, width);
    }
}

// ---- Any two values -------------------------------------------------------------------------------------

static void compare_values(walk *at, const orr_field *field, const cJSON *a, const cJSON *b);

static void compare_member(walk *at, const orr_record *record, const char *key, const cJSON *a,
                           const cJSON *b)
{
    const orr_field *field = record ? record_find_field(record, key) : NULL;
    if (field && field->flags & ORR_FIELD_DEFINITION)
        return;
    size_t length = strlen(at->path);
    snprintf(at->path + length, sizeof at->path - length, "%s%s", length ? "." : "", key);
    compare_values(at, field, a, b);
    at->path[length] = '\0';
}

// `twin` is the member at the same place as the one that `key` comes from, and nearly always the one wanted.
static const cJSON *find_member(const cJSON *object, const cJSON *twin, const char *key)
{
    return twin && strcmp(twin->string, key) == 0 ? twin : json_get(object, key);
}

static void compare_objects(walk *at, const orr_record *record, const cJSON *a, const cJSON *b)
{
    for (const cJSON *left = a->child, *twin = b->child; left;
         left = left->next, twin = twin ? twin->next : NULL)
        compare_member(at, record, left->string, left, find_member(b, twin, left->string));
    for (const cJSON *right = b->child, *twin = a->child; right;
         right = right->next, twin = twin ? twin->next : NULL)
        if (!find_member(a, twin, right->string))
            compare_member(at, record, right->string, NULL, right);
}

static void compare_arrays(walk *at, const orr_field *field, const cJSON *a, const cJSON *b)
{
    size_t length = strlen(at->path), index = 0;
    for (a = a->child, b = b->child; a || b; a = a ? a->next : NULL, b = b ? b->next : NULL, index++) {
        bool is_same_number = a && b && cJSON_IsNumber(a) && cJSON_IsNumber(b) &&
                              bits_of(a->valuedouble, REAL_64) == bits_of(b->valuedouble, REAL_64);
        if (is_same_number && !digits_differ(a, b))
            continue;
        snprintf(at->path + length, sizeof at->path - length, "[%zu]", index);
        compare_values(at, field, a, b);
        at->path[length] = '\0';
    }
}

// One of the values may be NULL, and so may `field`.
static void compare_values(walk *at, const orr_field *field, const cJSON *a, const cJSON *b)
{
    bool both = a && b;
    if (both && cJSON_IsNumber(a) && cJSON_IsNumber(b))
        compare_numbers(at, field, a, b);
    else if (both && cJSON_IsArray(a) && cJSON_IsArray(b))
        compare_arrays(at, field, a, b);
    else if (both && cJSON_IsObject(a) && cJSON_IsObject(b))
        compare_objects(at, field ? field->record : NULL, a, b);
    else if (!cJSON_Compare(a, b, true))
        note(at, a, b);
}

void find_value_differences(difference_list *list, difference_place place, const cJSON *a, const cJSON *b)
{
    walk at = {.list = list, .part = place.part, .entity = place.entity, .shows_bits = place.shows_bits};
    snprintf(at.path, sizeof at.path, "%s", place.field);
    if (a || b)
        compare_values(&at, NULL, a, b);
}

static void compare_texts(walk *at, const json_writer texts[2])
{
    json_error ignored;
    cJSON *a = json_parse(texts[0].text, texts[0].size, &ignored);
    cJSON *b = json_parse(texts[1].text, texts[1].size, &ignored);
    compare_values(at, NULL, a, b);
    cJSON_Delete(a);
    cJSON_Delete(b);
}

void find_text_differences(difference_list *list, difference_place place, const json_writer texts[2])
{
    walk at = {.list = list, .part = place.part, .entity = place.entity};
    snprintf(at.path, sizeof at.path, "%s", place.field);
    compare_texts(&at, texts);
}

void find_scenario_differences(difference_list *list, const cJSON *a, const cJSON *b)
{
    compare_values(&(walk){.list = list, .part = "scenario"}, NULL, a, b);
}

// ---- States ---------------------------------------------------------------------------------------------

// NULL if this build has no such table.
static const orr_table *find_table(const char *name)
{
    for (uint32_t table = 0; table < orr_table_count(); table++)
        if (strcmp(orr_get_table(table)->name, name) == 0)
            return orr_get_table(table);
    return NULL;
}

static bool holds_entities(const orr_table *table)
{
    return table && table->key_fields == 1 && strcmp(table->record->fields[0].name, "id") == 0;
}

// Rows of an unknown table are paired by their places.
static int order_rows(const orr_table *table, const cJSON *a, const cJSON *b)
{
    if (!a || !b)
        return a ? -1 : 1;
    for (uint32_t key = 0; table && key < table->key_fields; key++)
        if (key_of(table, a, key) != key_of(table, b, key))
            return key_of(table, a, key) < key_of(table, b, key) ? -1 : 1;
    return 0;
}

static orr_id as_id(double number)
{
    return number >= 1 && number <= UINT32_MAX ? (orr_id)number : 0;
}

// A bone counts as its player, and a pair as the first of the two that is not a planet.
static void enter_row(walk *at, const orr_table *table, const cJSON *row)
{
    orr_id first = table && table->key_fields ? as_id(key_of(table, row, 0)) : 0;
    if (table && record_find_field(table->record, "id"))
        first = as_id(cJSON_GetNumberValue(json_get(row, "id")));
    orr_id second = table && table->key_fields > 1 ? as_id(key_of(table, row, 1)) : 0;
    orr_id owner = as_id(cJSON_GetNumberValue(json_get(row, "owner")));
    at->entity = owner ? owner : first ? first : second;
    at->table = holds_entities(table) && at->entity == first ? NULL : table;
    at->row = row;
}

static void compare_table(difference_list *list, const char *name, const cJSON *a, const cJSON *b)
{
    const orr_table *table = find_table(name);
    const orr_field rows = {.type = ORR_RECORD, .record = table ? table->record : NULL};
    walk at = {.list = list, .part = name, .shows_bits = true};
    for (a = first_item(a), b = first_item(b); a || b;) {
        int order = order_rows(table, a, b);
        enter_row(&at, table, order <= 0 ? a : b);
        compare_values(&at, &rows, order <= 0 ? a : NULL, order >= 0 ? b : NULL);
        a = a && order <= 0 ? a->next : a;
        b = b && order >= 0 ? b->next : b;
    }
}

enum {
    RANK_ENTITIES,
    RANK_OTHER,
    RANK_CACHE,
    RANK_COUNT
};

static int rank_table(const char *name)
{
    const orr_table *table = find_table(name);
    return table && table->cache ? RANK_CACHE : holds_entities(table) ? RANK_ENTITIES : RANK_OTHER;
}

static const cJSON *first_table(const cJSON *tables)
{
    return tables && cJSON_IsObject(tables) ? tables->child : NULL;
}

void find_state_differences(difference_list *list, const cJSON *a, const cJSON *b)
{
    const cJSON *left = json_get(a, "tables"), *right = json_get(b, "tables");
    for (int rank = 0; rank < RANK_COUNT; rank++) {
        for (const cJSON *table = first_table(left); table; table = table->next)
            if (rank_table(table->string) == rank &&
                !find_rule_differences(list, table->string, (const cJSON *[]){a, b}))
                compare_table(list, table->string, table, json_get(right, table->string));
        for (const cJSON *table = first_table(right); table; table = table->next)
            if (rank_table(table->string) == rank && !json_get(left, table->string))
                compare_table(list, table->string, NULL, table);
    }
    name_differences(list, a);
    name_differences(list, b);
}

void name_differences(difference_list *list, const cJSON *state)
{
    for (difference *found = list->first; found < list->first + list->kept; found++) {
        const char *name = found->name[0] ? NULL : label_find_name(state, found->entity);
        if (name)
            copy_printable(found->name, sizeof found->name, name);
    }
}

// ---- Inputs ---------------------------------------------------------------------------------------------

static void compare_and_free(walk *at, json_writer texts[2])
{
    compare_texts(at, texts);
    json_writer_free(&texts[0]);
    json_writer_free(&texts[1]);
}

// Tickets and reasons are left out: they differ between two runs of the same match.
static void spell_action(json_writer *out, const match_action *action)
{
    if (action->type == MATCH_COMMAND) {
        json_raw(out, NULL, action->text);
        return;
    }
    json_begin_object(out, NULL);
    json_string(out, "command", action->type == MATCH_JOIN ? "join" : "leave");
    json_uint(out, "entity", action->entity);
    if (action->text)
        json_string(out, "name", action->text);
    json_end_object(out);
}

static void compare_actions(difference_list *list, const match_record *a, const match_record *b)
{
    for (uint32_t i = 0; i < a->action_count || i < b->action_count; i++) {
        json_writer texts[2] = {0};
        if (i < a->action_count)
            spell_action(&texts[0], &a->actions[i]);
        if (i < b->action_count)
            spell_action(&texts[1], &b->actions[i]);
        orr_id entity = (i < a->action_count ? a : b)->actions[i].entity;
        compare_and_free(&(walk){.list = list, .part = "action", .entity = entity, .shows_bits = true},
                         texts);
    }
}

static void compare_frames(difference_list *list, const orr_input frames[2], const button_names *buttons)
{
    if (memcmp(&frames[0], &frames[1], sizeof frames[0]) == 0)
        return;
    json_writer texts[2] = {0};
    for (int side = 0; side < 2; side++) {
        json_begin_object(&texts[side], NULL);
        input_write(&texts[side], &frames[side], &frames[!side], buttons);
        json_end_object(&texts[side]);
    }
    compare_and_free(&(walk){.list = list, .part = "input", .entity = frames[0].entity}, texts);
}

void find_input_differences(difference_list *list, const match_record *a, const match_record *b,
                            const button_names *buttons)
{
    compare_actions(list, a, b);
    for (uint32_t i = 0, j = 0; i < a->input_count || j < b->input_count;) {
        uint64_t left = i < a->input_count ? a->inputs[i].entity : UINT64_MAX;
        uint64_t right = j < b->input_count ? b->inputs[j].entity : UINT64_MAX;
        orr_input nothing = {.entity = (orr_id)(left < right ? left : right)};
        orr_input frames[2] = {left <= right ? a->inputs[i++] : nothing, nothing};
        if (right <= left)
            frames[1] = b->inputs[j++];
        compare_frames(list, frames, buttons);
    }
}
