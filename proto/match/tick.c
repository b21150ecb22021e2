// Making a tick: joins, leaves, the script and the step, and the record of them all.
#include "proto/match/internal.h"
#include "proto/scenario/rules.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void begin_tick(match *game)
{
    if (!game->sealed)
        return;
    game->sealed = false;
    game->record.action_count = game->record.input_count = game->record.event_count = 0;
    game->record.release_count = 0;
    game->record.notice_count = game->first_request = 0;
    arena_free(&game->tick_memory);
    match_destroy(game->retired);
    game->retired = NULL;
}

void record_action(match *game, match_action action)
{
    if (game->is_requested)
        return;
    action.text = arena_text(&game->tick_memory, action.text);
    action.detail = arena_text(&game->tick_memory, action.detail);
    action.claims = arena_text(&game->tick_memory, action.claims);
    game->actions =
        grow_array(game->actions, &game->action_capacity, game->record.action_count + 1, sizeof action);
    game->actions[game->record.action_count++] = action;
    game->record.actions = game->actions;
}

static const char *copy_name(match *game, orr_id id)
{
    const match_label *label = label_table_find(&game->labels, id);
    return label ? arena_text(&game->tick_memory, label->name) : NULL;
}

match_event *record_event(match *game, const orr_event *what)
{
    match_event event = {.seq = ++game->event_seq, .tick = game->record.tick + 1, .what = *what};
    const match_label *label = label_table_find(&game->labels, what->entity);
    event.label = (match_label){
        .id = what->entity, .joined = label && label->joined, .name = copy_name(game, what->entity)};
    event.other_name = copy_name(game, what->other);
    event.what.name = arena_text(&game->tick_memory, what->name);
    event.what.text = arena_text(&game->tick_memory, what->text);
    if (label && (what->type == ORR_EVENT_SPAWN || what->type == ORR_EVENT_RETUNE ||
                  what->type == ORR_EVENT_TELEPORT)) {
        event.label.looks = arena_text(&game->tick_memory, label->looks);
        event.label.data = arena_text(&game->tick_memory, label->data);
    }
    game->events =
        grow_array(game->events, &game->event_capacity, game->record.event_count + 1, sizeof event);
    game->events[game->record.event_count] = event;
    game->record.events = game->events;
    return &game->events[game->record.event_count++];
}

// Whatever else is spawned has its label by now.
static void label_spawn_by_rules(match *game, const orr_event *event)
{
    if (event->type != ORR_EVENT_SPAWN || label_table_find(&game->labels, event->entity))
        return;
    const entity_spec *source = find_template(game->plan, event->name);
    label_table_put(&game->labels, &(match_label){.id = event->entity,
                                                  .looks = source ? source->looks : NULL,
                                                  .data = source ? source->data : NULL});
}

static void record_release(match *game, const orr_event *what)
{
    match_event event = {game->event_seq,
                         game->record.tick + 1,
                         *what,
                         {.id = what->entity, .name = copy_name(game, what->entity)}};
    game->releases =
        grow_array(game->releases, &game->release_capacity, game->record.release_count + 1, sizeof event);
    game->releases[game->record.release_count++] = event;
    game->record.releases = game->releases;
}

void collect_events(match *game)
{
    uint32_t count;
    const orr_event *events = orr_events(game->world, &count);
    for (uint32_t i = 0; i < count; i++) {
        label_spawn_by_rules(game, &events[i]);
        if (events[i].type == ORR_EVENT_RELEASE)
            record_release(game, &events[i]);
        else
            record_event(game, &events[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        if (events[i].type == ORR_EVENT_DESPAWN)
            label_table_remove(&game->labels, events[i].entity);
    orr_clear_events(game->world);
}

orr_command joining_command(const scenario *plan)
{
    return (orr_command){.type = ORR_SPAWN, .def = &plan->defaults[ORR_PLAYER], .place.rotation.w = 1};
}

orr_id match_join(match *game, const char *name, const char *ticket, const char *claims, json_error *error)
{
    if (name && strlen(name) > MATCH_MAX_NAME_BYTES)
        return json_error_set(error, ORR_INVALID, "a name is at most %d bytes long", MATCH_MAX_NAME_BYTES);
    orr_error refusal;
    orr_command spawn = joining_command(game->plan);
    orr_id id = orr_apply(game->world, &spawn, &refusal);
    if (!id)
        return json_error_set(error, refusal.status, "no player can be added: %s %s", refusal.field,
                              refusal.reason);
    begin_tick(game);
    label_table_put(&game->labels, &(match_label){.id = id,
                                                  .joined = true,
                                                  .name = name,
                                                  .ticket = ticket,
                                                  .claims = claims,
                                                  .private_change = claims ? ++game->private_changes : 0});
    record_action(game, (match_action){MATCH_JOIN, id, name, ticket, claims});
    collect_events(game);
    record_event(game, &(orr_event){.type = MATCH_EVENT_JOIN, .entity = id});
    return id;
}

bool match_leave(match *game, orr_id player, const char *reason)
{
    const match_label *label = label_table_find(&game->labels, player);
    if (!label || !orr_apply(game->world, &(orr_command){.type = ORR_DESPAWN, .entity = player}, NULL))
        return false;
    begin_tick(game);
    const char *name = copy_name(game, player);
    record_action(game, (match_action){MATCH_LEAVE, player, NULL, reason});
    collect_events(game);
    match_event *event = record_event(game, &(orr_event){.type = MATCH_EVENT_LEAVE, .entity = player});
    event->label = (match_label){.id = player, .joined = true, .name = name};
    event->reason = arena_text(&game->tick_memory, reason);
    return true;
}

static void add_input(match *game, orr_input input)
{
    game->inputs =
        grow_array(game->inputs, &game->input_capacity, game->record.input_count + 1, sizeof input);
    input_clamp(&input);
    game->inputs[game->record.input_count++] = input;
    game->record.inputs = game->inputs;
}

typedef struct ranked_input {
    orr_input input;
    uint32_t rank;
} ranked_input;

static int compare_inputs(const void *left, const void *right)
{
    const ranked_input *a = left, *b = right;
    if (a->input.entity != b->input.entity)
        return a->input.entity < b->input.entity ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

// By rising id. A player's first input wins.
static void sort_inputs(match *game)
{
    uint32_t count = game->record.input_count, sorted = 1, kept = 0;
    while (sorted < count && game->inputs[sorted - 1].entity < game->inputs[sorted].entity)
        sorted++;
    if (sorted >= count)
        return;
    ranked_input *ranked = arena_allocate(&game->tick_memory, count, sizeof *ranked);
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (ranked_input){game->inputs[i], i};
    qsort(ranked, count, sizeof *ranked, compare_inputs);
    for (uint32_t i = 0; i < count; i++)
        if (!kept || ranked[i].input.entity != game->inputs[kept - 1].entity)
            game->inputs[kept++] = ranked[i].input;
    game->record.input_count = kept;
}

// An empty frame is the same as none, and is not logged, unless it overrides a held input.
static void drop_empty_inputs(match *game)
{
    uint32_t kept = 0;
    orr_input held;
    for (uint32_t i = 0; i < game->record.input_count; i++)
        if (!input_is_empty(&game->inputs[i]) ||
            orr_get_held_input(game->world, game->inputs[i].entity, &held))
            game->inputs[kept++] = game->inputs[i];
    game->record.input_count = kept;
}

static void run_script_command(match *game, const script_entry *entry)
{
    json_error error;
    bool malformed;
    if (apply_command_text(game, entry->command, false, &malformed, &error) || game->script_refused)
        return;
    game->script_refused = true;
    json_error_set(&game->script_error, error.status,
                   "tick %" PRIu64 ": the script's %.60s%s was refused: %s", entry->tick, entry->command,
                   strlen(entry->command) > 60 ? "..." : "", error.message);
}

// Entries of earlier ticks are met after a restore or a replay: their inputs still hold, but their commands
// have had their effect.
static void run_script(match *game)
{
    static const orr_input nothing;
    const scenario *plan = game->plan;
    uint64_t tick = game->record.tick + 1 - game->round_tick;
    for (; game->script_cursor < plan->script_count && plan->script[game->script_cursor].tick <= tick;
         game->script_cursor++) {
        const script_entry *entry = &plan->script[game->script_cursor];
        if (!entry->command)
            game->script_held[entry->track] = entry->input;
        else if (entry->tick == tick)
            run_script_command(game, entry);
    }
    for (uint32_t track = 0; track < plan->track_count; track++) {
        orr_input input = game->script_held[track];
        if (memcmp(&input, &nothing, sizeof input) != 0 &&
            (input.entity = match_resolve(game, plan->tracks[track])))
            add_input(game, input);
    }
}

static void begin_step(match *game, const orr_input *inputs, uint32_t input_count)
{
    begin_tick(game);
    game->script_refused = false;
    game->record.input_count = 0;
    for (uint32_t i = 0; i < input_count; i++)
        add_input(game, inputs[i]);
}

static const match_record *finish_step(match *game)
{
    sort_inputs(game);
    orr_report_releases(game->world, true);
    drop_empty_inputs(game);
    orr_step(game->world, game->inputs, game->record.input_count);
    collect_events(game);
    carry_out_requests(game);
    orr_collect_definitions(game->world);
    game->record.tick = orr_tick(game->world);
    game->record.hash = game->skips_hashes ? 0 : orr_hash_tables(game->world, game->table_hashes);
    game->sealed = true;
    return &game->record;
}

const match_record *match_step(match *game, const orr_input *inputs, uint32_t input_count)
{
    begin_step(game, inputs, input_count);
    run_script(game);
    return finish_step(game);
}

const match_record *match_replay(match *game, const match_record *logged, bool *malformed, json_error *error)
{
    *malformed = false;
    begin_step(game, logged->inputs, logged->input_count);
    for (uint32_t i = 0; i < logged->action_count; i++) {
        const match_action *action = &logged->actions[i];
        json_error refusal;
        bool unread = false;
        if (action->type == MATCH_JOIN)
            match_join(game, action->text, action->detail, action->claims, &refusal);
        else if (action->type == MATCH_LEAVE)
            match_leave(game, action->entity, action->detail);
        else
            apply_command_text(game, action->text, true, &unread, &refusal);
        if (unread && !*malformed)
            *error = refusal;
        *malformed |= unread;
    }
    return finish_step(game);
}
