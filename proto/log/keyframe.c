#include "proto/log/keyframe.h"

#include "proto/log/labels.h"
#include "proto/log/tree.h"
#include "proto/scenario/definition.h"

#include <stdlib.h>
#include <string.h>

// ---- Expanding runs -------------------------------------------------------------------------------------

// Runs rise, so one pass over the base's rows serves them all and no row is taken twice.
typedef struct base_cursor {
    cJSON *row;
    uint32_t place;
} base_cursor;

static bool expand_run(const json_reader *in, const cJSON *run, base_cursor *base, cJSON *rows)
{
    uint32_t size, first = 0, count = 0;
    if (!json_read_array(in, run, 2, 2, &size) ||
        !json_read_u32(in, run->child, base->place, INT32_MAX, &first) ||
        !json_read_u32(in, run->child->next, 1, INT32_MAX, &count))
        return false;
    for (; base->place < first + count; base->place++, base->row = base->row->next) {
        if (!base->row)
            return json_fail(in, run, "goes past the rows of the base");
        if (base->place >= first)
            cJSON_AddItemReferenceToArray(rows, base->row);
    }
    return true;
}

static bool expand_list(const json_reader *in, cJSON *list, const cJSON *base_parent, cJSON *parent)
{
    base_cursor base = {first_item(json_get(base_parent, list->string)), 0};
    cJSON *rows = cJSON_AddArrayToObject(parent, list->string);
    for (cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsArray(item))
            cJSON_AddItemReferenceToArray(rows, item);
        else if (!expand_run(in, item, &base, rows))
            return false;
    }
    return true;
}

// Lists of rows are members of the line or of its "tables".
static bool expand_members(const json_reader *in, cJSON *object, const cJSON *base, cJSON *expanded)
{
    for (cJSON *member = object->child; member; member = member->next) {
        bool ok = true;
        if (cJSON_IsArray(member) && json_get(base, member->string))
            ok = expand_list(in, member, base, expanded);
        else if (object == in->root && member == json_get(object, "tables"))
            ok = expand_members(in, member, json_get(base, "tables"),
                                cJSON_AddObjectToObject(expanded, "tables"));
        else
            cJSON_AddItemReferenceToObject(expanded, member->string, member);
        if (!ok)
            return false;
    }
    return true;
}

cJSON *keyframe_expand(cJSON *line, cJSON *base, json_error *error)
{
    json_reader in = {.root = line, .error = error};
    cJSON *expanded = cJSON_CreateObject();
    if (json_require(&in, line, "tables") && json_read_object(&in, json_get(line, "tables")) &&
        expand_members(&in, line, base, expanded))
        return expanded;
    cJSON_Delete(expanded);
    return NULL;
}

// ---- Decoding tables ------------------------------------------------------------------------------------

// A definition's index in the keyframe, and in the world that it is read into.
typedef struct index_pair {
    uint32_t logged, own;
} index_pair;

typedef struct decoded_state {
    json_reader in;
    bool other_revision;
    arena memory;
    orr_rows tables[LOG_MAX_TABLES];
    index_pair *definitions; // by rising logged index
    uint32_t definition_count;
} decoded_state;

static decoded_state begin_decoding(const cJSON *keyframe, const log_header *header, json_error *error)
{
    return (decoded_state){.in = {.root = keyframe, .error = error, .lenient = header_is_foreign(header)},
                           .other_revision = !header_is_verifiable(header)};
}

static bool decode_table(decoded_state *state, uint32_t table)
{
    const orr_table *about = orr_get_table(table);
    const cJSON *tables = json_get(state->in.root, "tables"), *list = json_get(tables, about->name);
    orr_rows *rows = &state->tables[table];
    if (state->other_revision && about->cache)
        return true;
    if (!(state->other_revision || json_require(&state->in, tables, about->name)) ||
        !json_read_array(&state->in, list, 0, INT32_MAX, &rows->count))
        return false;
    char *next = arena_allocate(&state->memory, rows->count, about->record->size);
    rows->rows = next;
    for (const cJSON *item = first_item(list); item; item = item->next) {
        if (!json_read_record(&state->in, item, about->record, NULL, next, &state->memory))
            return false;
        next += about->record->size;
    }
    return true;
}

static bool decode_tables(decoded_state *state)
{
    for (uint32_t table = 0; table < orr_table_count(); table++)
        if (!decode_table(state, table))
            return false;
    return true;
}

static bool refused(decoded_state *state, const char *what, const orr_error *refusal)
{
    return json_error_set(state->in.error, refusal->status, "the keyframe's %s is refused: %s %s", what,
                          refusal->field, refusal->reason);
}

static bool define(decoded_state *state, const cJSON *item, orr_world *world, index_pair *pair)
{
    const json_reader *in = &state->in;
    orr_entity_def def;
    orr_error refusal;
    arena memory = {0};
    bool ok =
        json_require(in, item, "index") && json_require(in, item, "definition") &&
        json_read_u32(in, json_get(item, "index"), 0, UINT32_MAX, &pair->logged) &&
        definition_read(in, json_get(item, "definition"), &def, &memory) &&
        (orr_define(world, &def, &pair->own, &refusal) == ORR_OK || refused(state, "definition", &refusal));
    arena_free(&memory);
    return ok;
}

static int by_logged_index(const void *a, const void *b)
{
    uint32_t first = ((const index_pair *)a)->logged, second = ((const index_pair *)b)->logged;
    return (first > second) - (first < second);
}

static bool define_all(decoded_state *state, orr_world *world)
{
    const cJSON *list = json_get(state->in.root, "definitions");
    if (!json_read_array(&state->in, list, 0, ORR_MAX_DEFINITIONS, &state->definition_count))
        return false;
    state->definitions = arena_allocate(&state->memory, state->definition_count + 1, sizeof(index_pair));
    index_pair *next = state->definitions;
    // That of a kind which only another release knows is needed by no row here.
    for (const cJSON *item = first_item(list); item; item = item->next) {
        if (define(state, item, world, next))
            next++;
        else if (!state->in.lenient)
            return false;
    }
    state->definition_count = (uint32_t)(next - state->definitions);
    qsort(state->definitions, state->definition_count, sizeof(index_pair), by_logged_index);
    return true;
}

static bool renumber(decoded_state *state, char *index)
{
    index_pair wanted;
    memcpy(&wanted.logged, index, sizeof wanted.logged);
    const index_pair *pair =
        bsearch(&wanted, state->definitions, state->definition_count, sizeof wanted, by_logged_index);
    if (!pair)
        return json_error_set(state->in.error, ORR_INVALID, "the keyframe has no usable definition %u",
                              wanted.logged);
    memcpy(index, &pair->own, sizeof pair->own);
    return true;
}

static bool renumber_table(decoded_state *state, uint32_t table)
{
    const orr_record *record = orr_get_table(table)->record;
    char *rows = (char *)state->tables[table].rows;
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
        for (size_t row = 0; field->flags & ORR_FIELD_DEFINITION && row < state->tables[table].count; row++)
            if (!renumber(state, rows + row * record->size + field->offset))
                return false;
    return true;
}

static void drop_unknown_labels(const orr_world *world, match_state *outside, arena *memory)
{
    match_label *known = arena_allocate(memory, outside->label_count, sizeof *known);
    uint32_t count = 0;
    orr_entity entity;
    for (uint32_t i = 0; i < outside->label_count; i++)
        if (orr_get_entity(world, outside->labels[i].id, &entity))
            known[count++] = outside->labels[i];
    outside->labels = known;
    outside->label_count = count;
}

bool keyframe_restore(match *game, const cJSON *keyframe, const log_header *header, json_error *error)
{
    decoded_state state = begin_decoding(keyframe, header, error);
    orr_world *world = match_world(game);
    orr_error refusal;
    match_state outside;
    bool ok = decode_tables(&state) && match_state_read(&state.in, &outside, &state.memory) &&
              define_all(&state, world);
    for (uint32_t table = 0; ok && table < orr_table_count(); table++)
        ok = renumber_table(&state, table);
    ok = ok && (orr_set_rows(world, state.tables, &refusal) == ORR_OK || refused(&state, "state", &refusal));
    if (ok && state.other_revision)
        drop_unknown_labels(world, &outside, &state.memory);
    ok = ok && match_restore(game, &outside, error);
    arena_free(&state.memory);
    return ok;
}

// ---- Checking -------------------------------------------------------------------------------------------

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

bool keyframe_agrees(const match *game, const cJSON *keyframe, const log_header *header, json_error *error)
{
    decoded_state state = begin_decoding(keyframe, header, error);
    bool ok = decode_tables(&state);
    for (uint32_t table = 0; ok && table < orr_table_count(); table++) {
        const orr_table *about = orr_get_table(table);
        ok = rows_agree(about->record, state.tables[table], orr_get_rows(match_world(game), table)) ||
             json_error_set(error, ORR_INVALID, "the keyframe is damaged: its %s do not give the tick's hash",
                            about->name);
    }
    arena_free(&state.memory);
    return ok;
}
