// Carries out what the rules request as a tick ends. None of it is an action, since a replay requests it
// again.
#include "proto/match/internal.h"

#include <stdio.h>
#include <string.h>

typedef enum request_type {
    REQUEST_KICK,
    REQUEST_MESSAGE,
    REQUEST_RESET,
} request_type;

// By type, and then those that are applied as a referee's are.
static const char *const request_names[] = {"kick",      "message",  MATCH_RESET,   "set_data",
                                            "set_looks", "set_team", "set_private", NULL};

static void pass_on(match *game, match_note_type type, orr_id entity, const char *text)
{
    game->notices = grow_array(game->notices, &game->notice_capacity, game->record.notice_count + 1,
                               sizeof *game->notices);
    game->notices[game->record.notice_count++] =
        (match_notice){type, entity, arena_text(&game->tick_memory, text)};
    game->record.notices = game->notices;
}

static bool kick(match *game, const json_reader *in, orr_id entity)
{
    const char *reason = "kicked by the game's rules";
    if (!json_read_string(in, json_get(in->root, "reason"), MATCH_MAX_REASON_BYTES, &reason))
        return false;
    if (!entity)
        return json_error_set(in->error, ORR_INVALID, "a kick needs a player");
    if (match_find_label(game, entity)->joined && match_leave(game, entity, "kicked"))
        pass_on(game, MATCH_NOTE_KICK, entity, reason);
    return true;
}

static bool message(match *game, const json_reader *in, orr_id entity)
{
    if (!json_require(in, in->root, "data"))
        return false;
    json_writer data = {0};
    json_tree(&data, NULL, json_get(in->root, "data"));
    pass_on(game, MATCH_NOTE_MESSAGE, entity, json_text(&data));
    json_writer_free(&data);
    return true;
}

static bool carry_out(match *game, cJSON *object, orr_id entity, json_error *error)
{
    json_reader in = {.root = object, .error = error};
    int32_t type = 0;
    if (!json_require(&in, object, "command") ||
        !json_read_choice(&in, json_get(object, "command"), request_names, &type))
        return false;
    if (json_get(object, "entity"))
        return json_fail(&in, json_get(object, "entity"), "is the call's own argument, and not a key");
    if (type == REQUEST_KICK || type == REQUEST_MESSAGE)
        return (type == REQUEST_KICK ? kick : message)(game, &in, entity);
    if (type == REQUEST_RESET)
        return apply_reset(game, &in, NULL) || error->status == ORR_BLOCKED;
    if (entity && !cJSON_AddNumberToObject(object, "entity", entity))
        out_of_memory();
    return match_command(game, object, NULL, error);
}

static void report_refusal(match *game, orr_id entity, const char *request, const json_error *error)
{
    char text[sizeof error->message + 128];
    snprintf(text, sizeof text, "%.60s%s was refused: %s", request, strlen(request) > 60 ? "..." : "",
             error->message);
    make_printable(text);
    record_event(game,
                 &(orr_event){.type = ORR_EVENT_TRAP, .entity = entity, .name = "request", .text = text});
}

// One for an entity that has gone is passed over, as a command is, and so is all that follows a reset.
void carry_out_requests(match *game)
{
    const orr_world *world = game->world;
    game->is_requested = true;
    for (uint32_t i = game->first_request; i < game->record.event_count && game->world == world; i++) {
        if (game->events[i].what.type != ORR_EVENT_REQUEST)
            continue;
        orr_id entity = game->events[i].what.entity;
        const char *text = game->events[i].what.text ? game->events[i].what.text : "";
        if (entity && !match_find_label(game, entity))
            continue;
        json_error error;
        cJSON *object = json_parse(text, strlen(text), &error);
        if (!object || !carry_out(game, object, entity, &error))
            report_refusal(game, entity, text, &error);
        cJSON_Delete(object);
    }
    game->is_requested = false;
}
