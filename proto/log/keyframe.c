#include "proto/log/keyframe.h"

#include "proto/log/keyframe_tables.h"
#include "proto/log/labels.h"
#include "proto/log/tree.h"
#include "proto/scenario/definition.h"

#include <stdlib.h>
#include <string.h>

// A definition's index in the keyframe, and in the world that it is read into.
typedef struct index_pair {
    uint32_t logged, own;
} index_pair;

typedef struct decoded_state {
    keyframe_tables keyframe;
    index_pair *definitions; // by rising logged index
    uint32_t definition_count;
} decoded_state;

static bool refused(decoded_state *state, const char *what, const orr_error *refusal)
{
    return json_error_set(state->keyframe.in.error, refusal->status, "the keyframe's %s is refused: %s %s",
                          what, refusal->field, refusal->reason);
}

static bool define(decoded_state *state, const cJSON *item, orr_world *world, index_pair *pair)
{
    const json_reader *in = &state->keyframe.in;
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
    const cJSON *list = json_get(state->keyframe.in.root, "definitions");
    if (!json_read_array(&state->keyframe.in, list, 0, INT32_MAX, &state->definition_count))
        return false;
    state->definitions =
        arena_allocate(&state->keyframe.memory, state->definition_count + 1, sizeof(index_pair));
    index_pair *next = state->definitions;
    // That of a kind which only another release knows is needed by no row here.
    for (const cJSON *item = first_item(list); item; item = item->next) {
        if (define(state, item, world, next))
            next++;
        else if (!state->keyframe.in.lenient)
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
        return json_error_set(state->keyframe.in.error, ORR_INVALID,
                              "the keyframe has no usable definition %u", wanted.logged);
    memcpy(index, &pair->own, sizeof pair->own);
    return true;
}

static bool renumber_table(decoded_state *state, uint32_t table)
{
    const orr_record *record = orr_get_table(table)->record;
    char *rows = (char *)state->keyframe.tables[table].rows;
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
        for (size_t row = 0; field->flags & ORR_FIELD_DEFINITION && row < state->keyframe.tables[table].count;
             row++)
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
    json_reader in = {.root = keyframe, .error = error, .lenient = header_is_foreign(header)};
    if (!match_restore_scenario(game, &in, json_get(keyframe, "scenario")))
        return false;
    decoded_state state = {0};
    orr_world *world = match_world(game);
    orr_error refusal;
    match_state outside;
    bool ok = keyframe_tables_read(&state.keyframe, keyframe, header, error) &&
              match_state_read(&state.keyframe.in, &outside, &state.keyframe.memory) &&
              define_all(&state, world);
    for (uint32_t table = 0; ok && table < orr_table_count(); table++)
        ok = renumber_table(&state, table);
    ok = ok && (orr_set_rows(world, state.keyframe.tables, &refusal) == ORR_OK ||
                refused(&state, "state", &refusal));
    if (ok && state.keyframe.other_revision)
        drop_unknown_labels(world, &outside, &state.keyframe.memory);
    ok = ok && match_restore(game, &outside, error);
    arena_free(&state.keyframe.memory);
    return ok;
}
