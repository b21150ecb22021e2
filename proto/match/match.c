// A match's life, and what can be read of it.
#include "proto/base/search.h"
#include "proto/match/internal.h"
#include "proto/scenario/populate.h"

#include <stdlib.h>
#include <string.h>

static bool refuse(json_error *error, const char *part, const orr_error *refusal)
{
    return json_error_set(error, refusal->status, "%s: %s%s%s", part, refusal->field,
                          refusal->field[0] ? " " : "", refusal->reason);
}

static bool populate(match *game, json_error *error)
{
    const scenario *plan = game->plan;
    orr_id *ids = allocate(plan->entity_count, sizeof *ids);
    FREE_ON_UNWIND(ids);
    orr_error refusal;
    uint32_t refused;
    bool filled = scenario_populate(plan, game->world, ids, &refused, &refusal) ||
                  refuse(error, "the scenario's entities", &refusal);
    for (uint32_t i = 0; filled && i < plan->entity_count; i++) {
        const entity_spec *entity = &plan->entities[i];
        label_table_put(
            &game->labels,
            &(match_label){.id = ids[i], .name = entity->name, .looks = entity->looks, .data = entity->data});
    }
    free(ids);
    return filled;
}

void start_at_world_tick(match *game)
{
    match_destroy(game->retired);
    game->retired = NULL;
    orr_clear_events(game->world);
    orr_collect_definitions(game->world);
    game->record = (match_record){.tick = orr_tick(game->world), .table_hashes = game->table_hashes};
    game->record.hash = orr_hash_tables(game->world, game->table_hashes);
    game->sealed = true;
    game->script_cursor = 0;
    memset(game->script_held, 0, game->plan->track_count * sizeof *game->script_held);
}

static void abandon(void *game)
{
    match_destroy(game);
}

static void prepare(match *game, const scenario *plan)
{
    game->plan = game->first_plan = plan;
    game->room_data = copy_text(plan->data);
    game->table_hashes = allocate(orr_table_count(), sizeof *game->table_hashes);
    game->script_held = allocate(plan->track_count, sizeof *game->script_held);
}

match *match_create(const scenario *plan, json_error *error)
{
    match *game = allocate(1, sizeof *game);
    ON_UNWIND(abandon, game);
    orr_error refusal;
    prepare(game, plan);
    game->world = scenario_create_world(plan, &refusal);
    if (game->world ? !populate(game, error) : !refuse(error, "the scenario", &refusal)) {
        match_destroy(game);
        return NULL;
    }
    start_at_world_tick(game);
    return game;
}

void match_destroy(match *game)
{
    if (!game)
        return;
    match_destroy(game->retired);
    if (game->world)
        orr_destroy_world(game->world);
    scenario_destroy(game->loaded);
    scenario_destroy(game->lender);
    free(game->notices);
    label_table_clear(&game->labels);
    replace_text(&game->room_data, NULL);
    teams_replace(game, NULL, 0);
    arena_free(&game->tick_memory);
    free(game->table_hashes);
    free(game->actions);
    free(game->inputs);
    free(game->events);
    free(game->releases);
    free(game->script_held);
    free(game);
}

// `members` if the text is the inside of an object.
static bool check_json(const char *text, bool members, json_error *error)
{
    if (!text)
        return true;
    json_writer whole = {0};
    json_append(&whole, "{", members);
    json_append(&whole, text, strlen(text));
    json_append(&whole, "}", members);
    cJSON *parsed = json_parse(whole.text, whole.size, error);
    bool valid = parsed || json_error_set(error, ORR_INVALID, "a label is not JSON: %s", error->cause);
    cJSON_Delete(parsed);
    json_writer_free(&whole);
    return valid;
}

static bool check_state(const match *game, const match_state *state, json_error *error)
{
    for (uint32_t i = 0; i < state->label_count; i++) {
        const match_label *label = &state->labels[i];
        orr_entity entity;
        if (!orr_get_entity(game->world, label->id, &entity))
            return json_error_set(error, ORR_NO_ENTITY, "there is a label for %u, but no such entity",
                                  label->id);
        if (!check_json(label->looks, true, error) || !check_json(label->data, false, error) ||
            !check_json(label->claims, false, error) || !check_json(label->private_data, false, error))
            return false;
    }
    for (uint32_t i = 0; i < state->team_count; i++)
        if (!check_json(state->teams[i].data, false, error))
            return false;
    return check_json(state->room_data, false, error);
}

orr_id *list_all_entities(const orr_world *world, uint32_t *count, arena *memory)
{
    uint32_t total = *count = 0;
    for (orr_kind kind = 0; kind < ORR_KIND_COUNT; kind++)
        total += orr_list_entities(world, kind, NULL, 0);
    orr_id *ids = arena_allocate(memory, total + 1, sizeof *ids);
    for (orr_kind kind = 0; kind < ORR_KIND_COUNT; kind++)
        *count += orr_list_entities(world, kind, ids + *count, total - *count);
    qsort(ids, total, sizeof *ids, compare_ids);
    return ids;
}

// In the order of their ids, so that each label goes at the end.
static void label_every_entity(const orr_world *world, label_table *list)
{
    arena memory = {0};
    uint32_t count;
    const orr_id *ids = list_all_entities(world, &count, &memory);
    for (uint32_t i = 0; i < count; i++)
        label_table_put(list, &(match_label){.id = ids[i]});
    arena_free(&memory);
}

match *match_adopt(const scenario *plan, orr_world *world)
{
    match *game = allocate(1, sizeof *game);
    prepare(game, plan);
    game->world = world;
    game->event_seq = 1; // 0 would tell a room that nothing differs from the scenario
    label_every_entity(world, &game->labels);
    start_at_world_tick(game);
    return game;
}

void replace_private(match *game, const match_team *teams, uint32_t count)
{
    teams_replace(game, teams, count);
    for (size_t i = 0; i < game->labels.count; i++)
        game->labels.items[i].private_change = game->private_changes;
}

bool match_restore(match *game, const match_state *state, json_error *error)
{
    bool valid = check_state(game, state, error);
    label_table fresh = {0};
    label_every_entity(game->world, &fresh);
    for (uint32_t i = 0; valid && i < state->label_count; i++)
        label_table_put(&fresh, &state->labels[i]);
    label_table_clear(&game->labels);
    game->labels = fresh;
    replace_text(&game->room_data, valid ? state->room_data : NULL);
    replace_private(game, state->teams, valid ? state->team_count : 0);
    game->event_seq = state->event_seq;
    game->round_tick = state->round_tick < orr_tick(game->world) ? state->round_tick : orr_tick(game->world);
    start_at_world_tick(game);
    return valid;
}

const scenario *match_scenario(const match *game)
{
    return game->plan;
}

orr_world *match_world(const match *game)
{
    return game->world;
}

const match_record *match_last_record(const match *game)
{
    return &game->record;
}

const match_action *match_last_action(const match *game)
{
    return &game->record.actions[game->record.action_count - 1];
}

const json_error *match_script_error(const match *game)
{
    return game->script_refused ? &game->script_error : NULL;
}

void match_skip_hashes(match *game)
{
    game->skips_hashes = true;
    memset(game->table_hashes, 0, orr_table_count() * sizeof *game->table_hashes);
}

const match_label *match_find_label(const match *game, orr_id id)
{
    return label_table_find(&game->labels, id);
}

const match_label *match_labels(const match *game, uint32_t *count)
{
    *count = (uint32_t)game->labels.count;
    return game->labels.items;
}

orr_id match_find_name(const match *game, const char *name)
{
    return name_table_get(&game->labels.names, name);
}

orr_id match_resolve(const match *game, entity_ref ref)
{
    if (ref.name)
        return match_find_name(game, ref.name);
    return match_find_label(game, ref.id) ? ref.id : 0;
}

const char *match_room_data(const match *game)
{
    return game->room_data;
}

uint64_t match_event_seq(const match *game)
{
    return game->event_seq;
}
