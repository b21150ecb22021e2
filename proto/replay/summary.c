#include "proto/replay/summary.h"

#include "proto/base/search.h"
#include "proto/log/tree.h"

#include <stdlib.h>
#include <string.h>

// Where the player is, or would go.
static size_t place_of(const log_summary *summary, orr_id id)
{
    return lower_bound(summary->players, summary->player_count, sizeof *summary->players, id);
}

player_summary *summary_find_player(const log_summary *summary, orr_id id)
{
    size_t at = place_of(summary, id);
    return at < summary->player_count && summary->players[at].id == id ? &summary->players[at] : NULL;
}

static player_summary *meet_player(log_summary *summary, orr_id id, const char *name, uint64_t tick)
{
    player_summary *player = summary_find_player(summary, id);
    if (player)
        return player;
    size_t at = place_of(summary, id);
    summary->players =
        grow_array(summary->players, &summary->player_capacity, summary->player_count + 1, sizeof *player);
    player = summary->players + at;
    memmove(player + 1, player, (summary->player_count++ - at) * sizeof *player);
    *player = (player_summary){.id = id, .name = copy_text(name), .first_tick = tick};
    return player;
}

static void meet_first_players(log_summary *summary, const log_tick *tick)
{
    const cJSON *rows = json_get(json_get(tick->keyframe, "tables"), "players");
    json_error ignored;
    const json_reader in = {.error = &ignored};
    orr_id id;
    for (const cJSON *row = first_item(rows); row; row = row->next)
        if (read_id(&in, row, "id", 1, &id))
            meet_player(summary, id, NULL, tick->record.tick);
    for (const cJSON *label = first_item(json_get(tick->keyframe, "labels")); label; label = label->next) {
        player_summary *player = read_id(&in, label, "id", 1, &id) ? summary_find_player(summary, id) : NULL;
        if (player && !player->name)
            player->name = copy_text(cJSON_GetStringValue(json_get(label, "name")));
    }
}

static void see_off(log_summary *summary, orr_id id, uint64_t tick)
{
    player_summary *player = summary_find_player(summary, id);
    if (player)
        player->last_tick = tick;
}

static bool says(const cJSON *object, const char *key, const char *word)
{
    const char *text = cJSON_GetStringValue(json_get(object, key));
    return text && strcmp(text, word) == 0;
}

static void add_command(log_summary *summary, const cJSON *command, orr_id entity, uint64_t tick)
{
    const cJSON *spawned = json_get(command, "entity");
    summary->commands++;
    if (says(command, "command", "despawn"))
        see_off(summary, entity, tick);
    if (says(command, "command", "spawn") && says(spawned, "kind", "player"))
        meet_player(summary, entity, cJSON_GetStringValue(json_get(spawned, "name")), tick);
}

static void add_actions(log_summary *summary, const log_tick *tick)
{
    const match_action *action = tick->record.actions;
    for (const cJSON *item = first_item(json_get(tick->json, "actions")); item; item = item->next, action++) {
        summary->joins += action->type == MATCH_JOIN;
        summary->leaves += action->type == MATCH_LEAVE;
        if (action->type == MATCH_JOIN)
            meet_player(summary, action->entity, action->text, tick->record.tick);
        else if (action->type == MATCH_LEAVE)
            see_off(summary, action->entity, tick->record.tick);
        else
            add_command(summary, json_get(item, "apply"), action->entity, tick->record.tick);
    }
}

static void add_input(player_summary *player, const orr_input *input, uint64_t tick)
{
    uint32_t held_before = player->input_tick + 1 == tick ? player->buttons : 0;
    player->pressed = input->buttons & ~held_before;
    player->buttons = input->buttons;
    player->input_tick = tick;
    player->jump_presses += (player->pressed & ORR_BUTTON_JUMP) != 0;
}

static void stretch(longest *record, uint64_t length, uint64_t tick)
{
    if (length > record->length)
        *record = (longest){length, tick};
}

static void add_round_trip(player_summary *player, uint32_t microseconds)
{
    if (!player->round_trips++ || microseconds < player->min_round_trip_us)
        player->min_round_trip_us = microseconds;
    if (microseconds > player->max_round_trip_us)
        player->max_round_trip_us = microseconds;
    player->round_trip_sum_us += microseconds;
}

static void add_note(player_summary *player, const frame_note *note, uint64_t tick)
{
    player->frames += note->seq && !note->repeated;
    player->repeated += note->repeated;
    player->merged += note->merged;
    player->late += note->late;
    // Until a new connection's first frame nothing repeats, and a note may hold only a round trip.
    bool ends_gap = !note->repeated && (note->seq || note->merged || note->late);
    player->ended_gap = ends_gap ? player->repeats_so_far : 0;
    player->repeats_so_far = ends_gap ? 0 : player->repeats_so_far + note->repeated;
    stretch(&player->gap, player->repeats_so_far, tick);
    if (note->round_trip_us)
        add_round_trip(player, note->round_trip_us);
}

static void add_wall_time(log_summary *summary, int64_t wall_ms, uint64_t tick)
{
    if (!summary->first_wall_ms)
        summary->first_wall_ms = wall_ms;
    else if (wall_ms > summary->last_wall_ms)
        stretch(&summary->pause_ms, (uint64_t)(wall_ms - summary->last_wall_ms), tick);
    summary->last_wall_ms = wall_ms;
}

void summary_add(log_summary *summary, const log_tick *tick)
{
    uint64_t now = tick->record.tick;
    summary->keyframes += tick->keyframe != NULL;
    if (!tick->json)
        meet_first_players(summary, tick);
    add_actions(summary, tick);
    for (uint32_t i = 0; i < tick->record.input_count; i++)
        add_input(meet_player(summary, tick->record.inputs[i].entity, NULL, now), &tick->record.inputs[i],
                  now);
    for (uint32_t i = 0; i < tick->notes.frame_count; i++)
        add_note(meet_player(summary, tick->notes.frames[i].entity, NULL, now), &tick->notes.frames[i], now);
    if (tick->notes.wall_ms)
        add_wall_time(summary, tick->notes.wall_ms, now);
}

void summary_restart(log_summary *summary, uint64_t tick)
{
    size_t kept = 0;
    for (size_t i = 0; i < summary->player_count; i++) {
        player_summary was = summary->players[i];
        if (was.last_tick)
            free(was.name);
        else
            summary->players[kept++] = (player_summary){.id = was.id,
                                                        .name = was.name,
                                                        .first_tick = tick,
                                                        .input_tick = was.input_tick,
                                                        .buttons = was.buttons};
    }
    *summary = (log_summary){
        .players = summary->players, .player_count = kept, .player_capacity = summary->player_capacity};
}

void summary_free(log_summary *summary)
{
    for (size_t i = 0; i < summary->player_count; i++)
        free(summary->players[i].name);
    free(summary->players);
}
