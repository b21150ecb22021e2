// Starts a match's world again, from its scenario or from a new one. The tick, the events' seq and the
// players who joined go on.
#include "proto/match/internal.h"

#include <string.h>

#define SWAP(type, a, b)                                                                                     \
    do {                                                                                                     \
        type held = (a);                                                                                     \
        (a) = (b);                                                                                           \
        (b) = held;                                                                                          \
    } while (0)

static void abandon(void *game)
{
    match_destroy(game);
}

// Gives `game` the world of `fresh`, which is left with the old one.
static void exchange_worlds(match *game, match *fresh)
{
    if (game->plan != fresh->plan) {
        SWAP(scenario *, game->loaded, fresh->loaded);
        game->loads++;
    }
    SWAP(const scenario *, game->plan, fresh->plan);
    SWAP(orr_world *, game->world, fresh->world);
    SWAP(bool, game->has_swapped, fresh->has_swapped);
    SWAP(scenario *, game->lender, fresh->lender);
    SWAP(label_table, game->labels, fresh->labels);
    SWAP(const char *, game->room_data, fresh->room_data);
    SWAP(orr_input *, game->script_held, fresh->script_held);
    game->script_cursor = 0;
}

// Takes `loaded`, which is `plan` or NULL.
static match *create_fresh(const scenario *plan, scenario *loaded, json_error *error)
{
    match *fresh = match_create(plan, error);
    if (fresh)
        fresh->loaded = loaded;
    else
        scenario_destroy(loaded);
    return fresh;
}

// A new scenario may have more entities than there were when a player joined.
static void pass_over_players(const match *game, scenario *plan)
{
    orr_id *ids = arena_allocate(&plan->memory, plan->entity_count + 1, sizeof *ids), id = 0;
    for (uint32_t i = 0; i < plan->entity_count; i++) {
        const match_label *label;
        do
            label = match_find_label(game, ++id);
        while (label && label->joined);
        ids[i] = id;
    }
    plan->ids = id > plan->entity_count ? ids : NULL;
}

static bool bring_players(const match *game, match *fresh, json_error *error)
{
    orr_command spawn = joining_command(fresh->plan);
    for (size_t i = 0; i < game->labels.count; i++) {
        match_label label = game->labels.items[i];
        orr_error refusal;
        if (!label.joined)
            continue;
        if (!orr_spawn_as(fresh->world, &spawn, label.id, &refusal))
            return json_error_set(error, refusal.status, "the scenario has no room for player %u: %s %s",
                                  label.id, refusal.field, refusal.reason);
        label.looks = label.data = label.private_data = NULL;
        label_table_put(&fresh->labels, &label);
    }
    orr_clear_events(fresh->world);
    return true;
}

static scenario *read_replacement(const match *game, const json_reader *in, const cJSON *object)
{
    scenario *plan = scenario_read(in, object);
    if (!plan || plan->world.tick_rate == game->plan->world.tick_rate)
        return plan;
    json_error_set(in->error, ORR_INVALID, "tick_rate cannot change from %u to %u in a running match",
                   game->plan->world.tick_rate, plan->world.tick_rate);
    scenario_destroy(plan);
    return NULL;
}

void record_replacement(match *game, const char *command, const cJSON *object)
{
    json_writer text = {0};
    json_begin_object(&text, NULL);
    json_string(&text, "command", command);
    if (object)
        json_tree(&text, "scenario", object);
    json_end_object(&text);
    record_action(game, (match_action){.type = MATCH_COMMAND, .text = json_text(&text)});
    json_writer_free(&text);
}

// Each reset or swap holds a world or a scenario until the tick is over. The rules' reset may follow a swap,
// since they can't be told to try again.
static bool check_first_in_tick(const match *game, json_error *error)
{
    return !game->retired || game->sealed || (game->is_requested && !game->retired->world) ||
           json_error_set(error, ORR_BLOCKED, "the room has been reset in this tick already");
}

// Takes `loaded`, which was read from `object`. Both may be NULL.
static bool start_round(match *game, const json_reader *in, scenario *loaded, const cJSON *object)
{
    if (loaded)
        pass_over_players(game, loaded);
    match *fresh = create_fresh(loaded ? loaded : game->plan, loaded, in->error);
    if (!fresh)
        return false;
    {
        ON_UNWIND(abandon, fresh);
        orr_take_over(fresh->world, game->world);
        if (!bring_players(game, fresh, in->error)) {
            match_destroy(fresh);
            return false;
        }
    }
    begin_tick(game);
    fresh->retired = game->retired;
    game->retired = fresh;
    record_replacement(game, MATCH_RESET, object);
    record_event(game, &(orr_event){.type = MATCH_EVENT_RESET});
    record_departures(game, fresh);
    exchange_worlds(game, fresh);
    record_arrivals(game, fresh);
    replace_private(game, NULL, 0);
    game->round_tick = orr_tick(game->world);
    game->first_request = game->record.event_count;
    return true;
}

bool apply_reset(match *game, const json_reader *in, const cJSON *object)
{
    if (!check_first_in_tick(game, in->error))
        return false;
    scenario *loaded = object ? read_replacement(game, in, object) : NULL;
    return (loaded || !object) && start_round(game, in, loaded, object);
}

bool apply_set_rules(match *game, const json_reader *in, const cJSON *object)
{
    scenario *loaded = check_first_in_tick(game, in->error) ? read_replacement(game, in, object) : NULL;
    if (!loaded || differs_only_in_rules(game->plan, loaded))
        return loaded && swap_rules(game, loaded, object, in->error);
    scenario_destroy(loaded);
    return json_fail(in, object, "must differ from the running scenario in its rules, and in nothing else");
}

bool match_reload(match *game, const char *text, json_error *error)
{
    cJSON *object = check_first_in_tick(game, error) ? json_parse(text, strlen(text), error) : NULL;
    json_reader in = {.root = object, .error = error};
    scenario *loaded = object ? read_replacement(game, &in, object) : NULL;
    bool taken =
        loaded && (differs_only_in_rules(game->plan, loaded) ? swap_rules(game, loaded, object, error)
                                                             : start_round(game, &in, loaded, object));
    cJSON_Delete(object);
    return taken;
}

uint64_t match_loaded_number(const match *game)
{
    return game->loaded ? game->loads : 0;
}

uint64_t match_round_tick(const match *game)
{
    return game->round_tick;
}

static bool has_loaded(const match *game, const cJSON *object)
{
    if (!game->loaded || !object)
        return !game->loaded && !object;
    json_writer own = {0}, other = {0};
    scenario_write(&own, NULL, game->plan);
    json_tree(&other, NULL, object);
    bool same = strcmp(json_text(&own), json_text(&other)) == 0;
    json_writer_free(&own);
    json_writer_free(&other);
    return same;
}

bool match_restore_scenario(match *game, const json_reader *in, const cJSON *object)
{
    if (has_loaded(game, object))
        return true;
    scenario *loaded = object ? read_replacement(game, in, object) : NULL;
    match *fresh =
        object && !loaded ? NULL : create_fresh(loaded ? loaded : game->first_plan, loaded, in->error);
    if (!fresh)
        return false;
    orr_take_over(fresh->world, game->world);
    exchange_worlds(game, fresh);
    start_at_world_tick(game);
    match_destroy(fresh);
    return true;
}
