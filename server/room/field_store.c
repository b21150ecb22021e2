#include "server/room/field_store.h"

#include "proto/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct field_holder {
    orr_id id;
    int32_t kind;
    size_t first_value; // those of all its fields follow, in order
    field_text texts[FIELDS_FORM_COUNT][ORR_TO_NOBODY];
    uint64_t changed_at[ORR_TO_NOBODY]; // the latest of its values' that each audience sees
} field_holder;

static void free_list(holder_list *list)
{
    free(list->holders);
    free(list->values);
    free(list->changed_at);
}

void field_store_free(field_store *store)
{
    free_list(&store->now);
    free_list(&store->before);
    json_writer_free(&store->text);
    json_writer_free(&store->shared_text);
    for (size_t i = 0; i < COUNT_OF(store->statics); i++)
        free(store->statics[i].ids);
}

// ---- Reading the world ----------------------------------------------------------------------------------

static void add_holder(holder_list *list, const orr_world *world, orr_id id)
{
    orr_entity entity = {.kind = RULE_ROOM_KIND};
    if (id && !orr_get_entity(world, id, &entity))
        return;
    list->holders = grow_array(list->holders, &list->capacity, list->count + 1, sizeof *list->holders);
    list->holders[list->count++] = (field_holder){id, entity.kind, list->value_count};
    const orr_rule_field *field;
    for (uint32_t i = 0; (field = orr_get_rule_field(world, i)); i++) {
        if (!rule_field_is_shown(field, entity.kind, ORR_TO_REFEREES))
            continue;
        size_t end = list->value_count + field->count;
        list->values = grow_array(list->values, &list->value_capacity, end, sizeof *list->values);
        orr_get_values(world, id, i, list->values + list->value_count);
        list->value_count = end;
    }
}

// The table has a row for each number, and its first key is the entity.
static void read_holders(holder_list *list, const orr_world *world)
{
    uint32_t table = 0;
    while (strcmp(orr_get_table(table)->name, "fields") != 0)
        table++;
    const orr_record *record = orr_get_table(table)->record;
    orr_rows rows = orr_get_rows(world, table);
    list->count = list->value_count = 0;
    orr_id last = 0, id;
    for (size_t i = 0; i < rows.count; i++, last = id) {
        memcpy(&id, (const char *)rows.rows + i * record->size + record->fields[0].offset, sizeof id);
        if (i == 0 || id != last)
            add_holder(list, world, id);
    }
}

static int compare_id(const void *id, const void *holder)
{
    orr_id a = *(const orr_id *)id, b = ((const field_holder *)holder)->id;
    return (a > b) - (a < b);
}

static field_holder *find(const holder_list *list, orr_id id)
{
    return list->count ? bsearch(&id, list->holders, list->count, sizeof *list->holders, compare_id) : NULL;
}

// By their bits, since JSON tells 0 from -0.
static bool is_same(double a, double b)
{
    return a == b && signbit(a) == signbit(b);
}

static void date_values(field_store *store, field_holder *holder, uint64_t tick)
{
    const field_holder *was = find(&store->before, holder->id);
    const orr_rule_field *field;
    size_t at = 0;
    for (uint32_t f = 0; (field = orr_get_rule_field(store->world, f)); f++) {
        if (!rule_field_is_shown(field, holder->kind, ORR_TO_REFEREES))
            continue;
        for (size_t end = at + field->count; at < end; at++) {
            double old = was ? store->before.values[was->first_value + at] : field->initial;
            uint64_t changed_at = !is_same(old, store->now.values[holder->first_value + at]) ? tick
                                  : was ? store->before.changed_at[was->first_value + at]
                                        : 0;
            store->now.changed_at[holder->first_value + at] = changed_at;
            for (int32_t audience = field->audience; audience < ORR_TO_NOBODY; audience++)
                if (changed_at > holder->changed_at[audience])
                    holder->changed_at[audience] = changed_at;
        }
    }
}

static void find_kinds_shown(field_store *store)
{
    const orr_rule_field *field;
    for (uint32_t f = 0; (field = orr_get_rule_field(store->world, f)); f++)
        for (int32_t audience = field->audience; audience < ORR_TO_NOBODY; audience++)
            store->kinds_shown[audience] |= field->kinds ? field->kinds : 1u << RULE_ROOM_KIND;
}

void field_store_update(field_store *store, const orr_world *world)
{
    store->world = orr_get_rule_field(world, 0) ? world : NULL;
    if (!store->world)
        return;
    holder_list spare = store->before;
    store->before = store->now;
    store->now = spare;
    holder_list *now = &store->now;
    read_holders(now, world);
    now->changed_at = grow_array(now->changed_at, &now->changed_capacity, now->value_count, sizeof(uint64_t));
    for (size_t i = 0; i < now->count; i++)
        date_values(store, &now->holders[i], orr_tick(world));
    find_kinds_shown(store);
    for (size_t i = 0; i < COUNT_OF(store->statics); i++)
        store->statics[i].is_known = false;
    store->text.size = store->shared_text.size = 0;
    memset(store->initial, 0, sizeof store->initial);
    memset(store->shared, 0, sizeof store->shared);
}

// ---- Comparing ------------------------------------------------------------------------------------------

// NULL stands for the initial values.
static const double *values_of(const holder_list *list, const field_holder *holder)
{
    return holder && list->values ? list->values + holder->first_value : NULL;
}

// Counts the fields in which two sets of values differ, and writes those of `now` unless `out` is NULL.
static uint32_t compare(const orr_world *world, int32_t kind, orr_audience audience, const double *now,
                        const double *before, json_writer *out)
{
    uint32_t differences = 0, at = 0;
    const orr_rule_field *field;
    for (uint32_t f = 0; now && (field = orr_get_rule_field(world, f)); f++) {
        if (!rule_field_is_shown(field, kind, ORR_TO_REFEREES))
            continue;
        bool differs = false;
        for (uint32_t i = at; field->audience <= (int32_t)audience && i < at + field->count; i++)
            differs = differs || now[i] != (before ? before[i] : field->initial);
        if (differs && out)
            rule_value_write(out, field, now + at);
        differences += differs;
        at += field->count;
    }
    return differences;
}

// Only by what the audience may see, or the listing itself would tell of a hidden field.
static bool is_listed(const field_store *store, const holder_list *list, const field_holder *holder,
                      orr_audience audience)
{
    return holder && holder->kind == ORR_STATIC &&
           compare(store->world, ORR_STATIC, audience, values_of(list, holder), NULL, NULL) > 0;
}

// ---- Writing --------------------------------------------------------------------------------------------

// Opens a list, so that the writer puts no comma before what comes next.
static void begin_text(json_writer *out, field_text *text)
{
    json_append(out, "[", 1);
    text->offset = out->size;
}

static field_text members(field_store *store, orr_id id, int32_t kind, orr_audience audience, field_form form)
{
    field_holder *holder = find(&store->now, id);
    if (!holder && form == FIELDS_CHANGED)
        return (field_text){0};
    field_text *text = holder ? &holder->texts[form][audience] : &store->initial[kind][audience];
    if (text->offset)
        return *text;
    begin_text(&store->text, text);
    if (form == FIELDS_WHOLE)
        rule_members_write(&store->text, store->world, id, kind, audience);
    else
        compare(store->world, kind, audience, values_of(&store->now, holder),
                values_of(&store->before, find(&store->before, id)), &store->text);
    text->size = store->text.size - text->offset;
    return *text;
}

static void write_object(const field_store *store, json_writer *out, const char *key, field_text text)
{
    json_begin_object(out, key);
    json_append(out, store->text.text + text.offset, text.size);
    json_end_object(out);
}

void field_store_write(field_store *store, json_writer *out, orr_id id, int32_t kind, orr_audience audience)
{
    field_text text = members(store, id, kind, audience, FIELDS_WHOLE);
    if (text.size > 0)
        write_object(store, out, "fields", text);
}

void field_store_write_set(field_store *store, json_writer *out, orr_id id, int32_t kind,
                           orr_audience audience, field_form form)
{
    field_text text = members(store, id, kind, audience, form);
    if (text.size == 0)
        return;
    json_begin_array(out, NULL);
    json_uint(out, NULL, id);
    write_object(store, out, NULL, text);
    json_end_array(out);
}

static void encode_snapshot(field_store *store, json_writer *out, orr_audience audience)
{
    field_store_write(store, out, 0, RULE_ROOM_KIND, audience);
    bool any = false;
    for (size_t i = 0; i < store->now.count; i++) {
        const field_holder *holder = &store->now.holders[i];
        if (!is_listed(store, &store->now, holder, audience))
            continue;
        if (!any)
            json_begin_array(out, "statics");
        any = true;
        json_begin_object(out, NULL);
        json_uint(out, "id", holder->id);
        field_store_write(store, out, holder->id, ORR_STATIC, audience);
        json_end_object(out);
    }
    if (any)
        json_end_array(out);
}

static void encode_set(field_store *store, json_writer *out, orr_audience audience, field_form form)
{
    field_store_write_set(store, out, 0, RULE_ROOM_KIND, audience, form);
    for (size_t i = 0; i < store->now.count; i++) {
        const field_holder *holder = &store->now.holders[i];
        if (!is_listed(store, &store->now, holder, audience))
            continue;
        bool was_listed = is_listed(store, &store->before, find(&store->before, holder->id), audience);
        field_store_write_set(store, out, holder->id, ORR_STATIC, audience, was_listed ? form : FIELDS_WHOLE);
    }
}

static void encode_unset(const field_store *store, json_writer *out, orr_audience audience)
{
    for (size_t i = 0; i < store->before.count; i++) {
        const field_holder *was = &store->before.holders[i];
        if (is_listed(store, &store->before, was, audience) &&
            !is_listed(store, &store->now, find(&store->now, was->id), audience))
            json_uint(out, NULL, was->id);
    }
}

void field_store_write_shared(field_store *store, json_writer *out, shared_fields what, orr_audience audience)
{
    field_text *text = &store->shared[what][audience];
    json_writer *shared = &store->shared_text;
    if (!text->offset) {
        begin_text(shared, text);
        if (what == SHARED_SNAPSHOT)
            encode_snapshot(store, shared, audience);
        else if (what == SHARED_UNSET)
            encode_unset(store, shared, audience);
        else
            encode_set(store, shared, audience, what == SHARED_WHOLE ? FIELDS_WHOLE : FIELDS_CHANGED);
        text->size = shared->size - text->offset;
    }
    if (text->size > 0)
        json_splice(out, shared->text + text->offset, text->size);
}

// ---- The compact form -----------------------------------------------------------------------------------

const orr_id *field_store_statics(field_store *store, orr_audience audience, size_t *count)
{
    struct static_list *list = &store->statics[audience];
    if (!list->is_known)
        list->count = 0;
    for (size_t i = 0; !list->is_known && i < store->now.count; i++) {
        if (!is_listed(store, &store->now, &store->now.holders[i], audience))
            continue;
        list->ids = grow_array(list->ids, &list->capacity, list->count + 1, sizeof *list->ids);
        list->ids[list->count++] = store->now.holders[i].id;
    }
    list->is_known = true;
    *count = list->count;
    return list->ids;
}

uint64_t field_store_changed_at(const field_store *store, orr_id id, orr_audience audience)
{
    const field_holder *holder = find(&store->now, id);
    return holder ? holder->changed_at[audience] : 0;
}

void field_store_pack(const field_store *store, packer *out, orr_id id, int32_t kind, orr_audience audience,
                      uint64_t since)
{
    const field_holder *holder = find(&store->now, id);
    const orr_rule_field *field;
    size_t at = holder ? holder->first_value : 0, step = 1;
    for (uint32_t f = 0; (field = orr_get_rule_field(store->world, f)); f++) {
        if (!rule_field_is_shown(field, kind, ORR_TO_REFEREES))
            continue;
        for (size_t i = at; field->audience <= (int32_t)audience && i < at + field->count; i++, step++) {
            double value = holder ? store->now.values[i] : field->initial;
            if (since ? !holder || store->now.changed_at[i] <= since : is_same(value, 0))
                continue;
            pack_reserve(out, (size_t)2 * MAX_VARINT_BYTES);
            pack_varint(out, step);
            pack_rule_number(out, value);
            step = 0;
        }
        at += field->count;
    }
    pack_reserve(out, 1);
    pack_varint(out, 0);
}
