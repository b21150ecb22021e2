#include "proto/replay/keyframe_check.h"

#include "proto/base/search.h"
#include "proto/log/keyframe_tables.h"
#include "proto/log/labels.h"
#include "proto/log/tree.h"
#include "proto/replay/data_differences.h"
#include "proto/replay/dump.h"
#include "proto/scenario/definition.h"

#include <stdlib.h>
#include <string.h>

// Nearly every keyframe agrees, so each part is first compared as it is decoded. Only one that seems to
// differ is spelled out as JSON, to name the fields.
typedef struct keyframe_check {
    const match *game;
    keyframe_tables logged;
    difference_list *found;
} keyframe_check;

// Frees the writers, which hold a value each.
static void compare_texts(difference_list *found, difference_place place, json_writer texts[2])
{
    if (strcmp(json_text(&texts[0]), json_text(&texts[1])) != 0)
        find_text_differences(found, place, texts);
    json_writer_free(&texts[0]);
    json_writer_free(&texts[1]);
}

// ---- Tables ---------------------------------------------------------------------------------------------

static bool rows_agree(const orr_record *record, orr_rows a, orr_rows b)
{
    if (a.count != b.count)
        return false;
    for (size_t at = 0; at < (size_t)a.count * record->size; at += record->size)
        for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
            if (!(field->flags & ORR_FIELD_DEFINITION) &&
                !field_equal(field, (const char *)a.rows + at, (const char *)b.rows + at))
                return false;
    return true;
}

static bool check_tables(keyframe_check *check)
{
    for (uint32_t table = 0; table < orr_table_count(); table++) {
        const orr_table *about = orr_get_table(table);
        if (rows_agree(about->record, check->logged.tables[table],
                       orr_get_rows(match_world(check->game), table)))
            continue;
        cJSON *own = dump_tree(check->game);
        find_state_differences(check->found, check->logged.in.root, own);
        cJSON_Delete(own);
        return json_error_set(check->logged.in.error, ORR_INVALID,
                              "the keyframe is damaged: its %s do not give the tick's hash", about->name);
    }
    return true;
}

// ---- Labels and game data -------------------------------------------------------------------------------

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_label(const match_label *a, const match_label *b)
{
    return b && a->joined == b->joined && same_text(a->name, b->name) && same_text(a->looks, b->looks) &&
           same_text(a->data, b->data) && same_text(a->team, b->team) &&
           same_text(a->private_data, b->private_data);
}

static bool same_teams(const match_state *logged, const match *game)
{
    uint32_t count;
    const match_team *own = match_teams(game, &count);
    bool same = count == logged->team_count;
    for (uint32_t i = 0; same && i < count; i++)
        same = same_text(own[i].name, logged->teams[i].name) && same_text(own[i].data, logged->teams[i].data);
    return same;
}

// These differ between two runs of one match, so they are compared only within a log.
static void check_credential(difference_list *found, difference_place place, const char *logged,
                             const char *own)
{
    if (same_text(logged, own))
        return;
    json_writer texts[2] = {0};
    json_string(&texts[0], NULL, logged ? logged : "");
    json_string(&texts[1], NULL, own ? own : "");
    compare_texts(found, place, texts);
}

// What a reset leaves outside the hash. Another release spells a scenario in its own way.
static void check_round(keyframe_check *check, uint64_t round_tick)
{
    json_writer ticks[2] = {0}, plans[2] = {0};
    json_uint(&ticks[0], NULL, round_tick);
    json_uint(&ticks[1], NULL, match_round_tick(check->game));
    compare_texts(check->found, (difference_place){"room", 0, "round_tick"}, ticks);
    if (check->logged.in.lenient)
        return;
    if (json_get(check->logged.in.root, "scenario"))
        json_tree(&plans[0], NULL, json_get(check->logged.in.root, "scenario"));
    if (match_loaded_number(check->game))
        scenario_write(&plans[1], NULL, match_scenario(check->game));
    compare_texts(check->found, (difference_place){"scenario", 0, ""}, plans);
}

static bool check_labels(keyframe_check *check)
{
    match_state logged;
    if (!match_state_read(&check->logged.in, &logged, &check->logged.memory))
        return false;
    check_round(check, logged.round_tick);
    uint32_t count;
    const match_label *own = match_labels(check->game, &count);
    bool same = logged.label_count == count && logged.event_seq == match_event_seq(check->game) &&
                same_text(logged.room_data, match_room_data(check->game)) && same_teams(&logged, check->game);
    for (uint32_t i = 0; i < logged.label_count; i++) {
        const match_label *label = &logged.labels[i];
        same = same && label->id == own[i].id && same_label(label, &own[i]);
        const match_label *mine = match_find_label(check->game, label->id);
        if (!mine)
            continue;
        check_credential(check->found, (difference_place){"labels", mine->id, "ticket"}, label->ticket,
                         mine->ticket);
        check_credential(check->found, (difference_place){"labels", mine->id, "claims"}, label->claims,
                         mine->claims);
    }
    if (same)
        return true;
    cJSON *dump = dump_tree(check->game);
    find_data_differences(check->found, check->logged.in.root, dump);
    find_description_differences(check->found, check->logged.in.root, dump);
    name_differences(check->found, dump);
    cJSON_Delete(dump);
    return true;
}

// ---- Definitions ----------------------------------------------------------------------------------------

// An entity's definition, by its index in the keyframe and in the world.
typedef struct definition_use {
    uint32_t logged, own;
    orr_id entity;
    bool is_listed;
} definition_use;

typedef struct definition_uses {
    definition_use *items;
    size_t count, capacity;
} definition_uses;

static int by_indices(const void *left, const void *right)
{
    const definition_use *a = left, *b = right;
    if (a->logged != b->logged)
        return a->logged < b->logged ? -1 : 1;
    if (a->own != b->own)
        return a->own < b->own ? -1 : 1;
    return (a->entity > b->entity) - (a->entity < b->entity);
}

static void add_uses(definition_uses *uses, const keyframe_check *check, uint32_t table,
                     const orr_field *field)
{
    orr_rows logged = check->logged.tables[table], own = orr_get_rows(match_world(check->game), table);
    size_t size = orr_get_table(table)->record->size;
    uses->items = grow_array(uses->items, &uses->capacity, uses->count + own.count + 1, sizeof *uses->items);
    for (size_t at = 0; at < own.count * size; at += size) {
        definition_use use = {0};
        memcpy(&use.entity, (const char *)own.rows + at, sizeof use.entity);
        memcpy(&use.own, (const char *)own.rows + at + field->offset, sizeof use.own);
        memcpy(&use.logged, (const char *)logged.rows + at + field->offset, sizeof use.logged);
        uses->items[uses->count++] = use;
    }
}

// Each pair of indices once, in order.
static definition_uses find_uses(const keyframe_check *check)
{
    definition_uses uses = {0};
    for (uint32_t table = 0; table < orr_table_count(); table++) {
        const orr_record *record = orr_get_table(table)->record;
        for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
            if (field->flags & ORR_FIELD_DEFINITION)
                add_uses(&uses, check, table, field);
    }
    if (uses.count == 0)
        return uses;
    qsort(uses.items, uses.count, sizeof *uses.items, by_indices);
    size_t kept = 1;
    for (size_t i = 1; i < uses.count; i++)
        if (uses.items[i].logged != uses.items[kept - 1].logged ||
            uses.items[i].own != uses.items[kept - 1].own)
            uses.items[kept++] = uses.items[i];
    uses.count = kept;
    return uses;
}

static size_t first_use(const definition_uses *uses, uint32_t logged)
{
    return lower_bound(uses->items, uses->count, sizeof *uses->items, logged);
}

static void compare_definition(const keyframe_check *check, orr_entity_def logged, const definition_use *use)
{
    orr_entity_def own = *orr_get_definition(match_world(check->game), use->own);
    // A mesh is slow to spell.
    if (field_equal(record_find_field(orr_describe(ORR_DESCRIBE_ENTITY_DEF), "shape"), &logged, &own))
        logged.shape = own.shape = (orr_shape){0};
    json_writer texts[2] = {0};
    definition_write(&texts[0], NULL, &logged);
    definition_write(&texts[1], NULL, &own);
    compare_texts(check->found, (difference_place){"definitions", use->entity, ""}, texts);
}

static bool check_definition(const keyframe_check *check, const cJSON *item, definition_uses *uses)
{
    const json_reader *in = &check->logged.in;
    uint32_t index = 0;
    if (!json_require(in, item, "index") ||
        !json_read_u32(in, json_get(item, "index"), 0, UINT32_MAX, &index))
        return false;
    orr_entity_def def;
    arena memory = {0};
    bool readable = definition_read(in, json_get(item, "definition"), &def, &memory);
    for (size_t i = first_use(uses, index); readable && i < uses->count && uses->items[i].logged == index;
         i++) {
        uses->items[i].is_listed = true;
        compare_definition(check, def, &uses->items[i]);
    }
    arena_free(&memory);
    // That of a kind which only another release knows is needed by no row here.
    return readable || in->lenient;
}

static bool check_definitions(keyframe_check *check)
{
    definition_uses uses = find_uses(check);
    bool ok = true;
    for (const cJSON *item = first_item(json_get(check->logged.in.root, "definitions")); ok && item;
         item = item->next)
        ok = check_definition(check, item, &uses);
    for (size_t i = 0; ok && i < uses.count; i++)
        ok = uses.items[i].is_listed ||
             json_error_set(check->logged.in.error, ORR_INVALID, "the keyframe has no usable definition %u",
                            uses.items[i].logged);
    free(uses.items);
    return ok;
}

// ---- The whole ------------------------------------------------------------------------------------------

keyframe_verdict keyframe_compare(const match *game, const cJSON *keyframe, const log_header *header,
                                  difference_list *found, json_error *error)
{
    keyframe_check check = {.game = game, .found = found};
    keyframe_verdict verdict = KEYFRAME_DAMAGED;
    if (keyframe_tables_read(&check.logged, keyframe, header, error) && check_tables(&check))
        verdict = check_labels(&check) && check_definitions(&check) && !found->total ? KEYFRAME_AGREES
                                                                                     : KEYFRAME_DATA_DIFFERS;
    arena_free(&check.logged.memory);
    name_differences(found, keyframe);
    return verdict;
}

bool keyframe_is_damaged(const difference_list *found, json_error *error)
{
    char place[DIFFERENCE_PLACE_BYTES];
    const difference *first = &found->first[0];
    return json_error_set(error, ORR_INVALID, "the keyframe is damaged: %s is %s there, and %s in the replay",
                          difference_describe_place(first, place), first->values[0], first->values[1]);
}
