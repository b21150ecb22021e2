#include "proto/log/backlog.h"

#include "proto/log/tick_line.h"
#include "proto/log/tree.h"
#include "proto/wire/encode.h"

#include <stdlib.h>

void backlog_free(log_backlog *backlog)
{
    free(backlog->commands);
    free(backlog->events);
    arena_free(&backlog->memory);
    *backlog = (log_backlog){0};
}

// ---- Writing --------------------------------------------------------------------------------------------

encoded_event encode_whole_event(json_writer *text, const match *game, const match_event *event)
{
    text->size = 0;
    encode_event(text, game, event, ENCODE_WIRE);
    return (encoded_event){event->tick,       event->what.entity,
                           event->what.other, event_changes_world(event->what.type),
                           json_text(text),   audience_of_event(match_world(game), &event->what)};
}

void write_waiting_line(json_writer *out, uint64_t tick, const waiting_command *command)
{
    json_begin_object(out, NULL);
    json_string(out, "type", "waiting");
    json_uint(out, "due", command->due);
    json_uint(out, "tick", tick);
    if (command->answered)
        json_bool(out, "answered", true);
    if (command->text)
        json_raw(out, "apply", command->text);
    else
        write_action(out, "action", &command->action);
    json_end_object(out);
    json_end_line(out);
}

void write_events_line(json_writer *out, uint64_t first_seq, const encoded_event *events, size_t count)
{
    json_begin_object(out, NULL);
    json_string(out, "type", "events");
    json_uint(out, "first_seq", first_seq);
    json_uint(out, "tick", events->tick);
    json_begin_array(out, "events");
    for (const encoded_event *event = events; event < events + count; event++) {
        json_begin_array(out, NULL);
        json_uint(out, NULL, event->entity);
        json_uint(out, NULL, event->other);
        json_bool(out, NULL, event->changes_world);
        json_raw(out, NULL, event->text);
        if (event->audience.to != ORR_TO_ALL)
            json_uint(out, NULL, event->audience.to);
        for (int i = 0; event->audience.to == ORR_TO_OWNER && i < ORR_MAX_SEATS; i++)
            if (event->audience.owners[i])
                json_uint(out, NULL, event->audience.owners[i]);
        json_end_array(out);
    }
    json_end_array(out);
    json_end_object(out);
    json_end_line(out);
}

void write_last_events(json_writer *out, const match *game)
{
    const match_record *record = match_last_record(game);
    arena memory = {0};
    json_writer text = {0};
    encoded_event *events = arena_allocate(&memory, record->event_count, sizeof *events);
    for (uint32_t i = 0; i < record->event_count; i++) {
        events[i] = encode_whole_event(&text, game, &record->events[i]);
        events[i].text = arena_text(&memory, events[i].text);
    }
    write_events_line(out, record->events->seq, events, record->event_count);
    json_writer_free(&text);
    arena_free(&memory);
}

// ---- Reading --------------------------------------------------------------------------------------------

static bool read_lasting_action(const json_reader *in, const cJSON *object, match_action *action,
                                arena *memory)
{
    if (!read_action(in, object, action, memory))
        return false;
    action->text = arena_text(memory, action->text);
    action->detail = arena_text(memory, action->detail);
    return true;
}

static bool read_waiting(log_backlog *backlog, const json_reader *in)
{
    waiting_command command = {0};
    const cJSON *apply = json_get(in->root, "apply"), *action = json_get(in->root, "action");
    if (!json_read_u64(in, json_get(in->root, "due"), &command.due) ||
        !json_read_bool(in, json_get(in->root, "answered"), &command.answered) ||
        !json_read_object(in, apply) ||
        !(action ? read_lasting_action(in, action, &command.action, &backlog->memory)
                 : json_require(in, in->root, "apply")))
        return false;
    command.text = tree_to_text(apply, &backlog->memory);
    backlog->commands =
        grow_array(backlog->commands, &backlog->command_capacity, backlog->command_count + 1, sizeof command);
    backlog->commands[backlog->command_count++] = command;
    return true;
}

// Keeps those up to `seq`, or none if there would be a gap before it.
static void end_events_at(log_backlog *backlog, uint64_t seq)
{
    bool reaches = seq <= backlog->last_seq && backlog->last_seq - seq <= backlog->event_count;
    backlog->event_count = reaches ? backlog->event_count - (size_t)(backlog->last_seq - seq) : 0;
    backlog->last_seq = seq;
}

static bool read_event(log_backlog *backlog, const json_reader *in, const cJSON *item, uint64_t tick)
{
    encoded_event event = {.tick = tick};
    uint32_t to = ORR_TO_ALL;
    if (!json_read_array(in, item, 4, UINT32_MAX, NULL) ||
        !json_read_u32(in, cJSON_GetArrayItem(item, 0), 0, UINT32_MAX, &event.entity) ||
        !json_read_u32(in, cJSON_GetArrayItem(item, 1), 0, UINT32_MAX, &event.other) ||
        !json_read_bool(in, cJSON_GetArrayItem(item, 2), &event.changes_world) ||
        !json_read_object(in, cJSON_GetArrayItem(item, 3)) ||
        !json_read_u32(in, cJSON_GetArrayItem(item, 4), 0, ORR_TO_NOBODY, &to))
        return false;
    for (int i = 0; i < ORR_MAX_SEATS; i++)
        if (!json_read_u32(in, cJSON_GetArrayItem(item, 5 + i), 0, UINT32_MAX, &event.audience.owners[i]))
            return false;
    event.audience.to = (orr_audience)to;
    event.text = tree_to_text(cJSON_GetArrayItem(item, 3), &backlog->memory);
    backlog->events =
        grow_array(backlog->events, &backlog->event_capacity, backlog->event_count + 1, sizeof event);
    backlog->events[backlog->event_count++] = event;
    backlog->last_seq++;
    return true;
}

static bool read_events(log_backlog *backlog, const json_reader *in)
{
    const cJSON *list = json_get(in->root, "events");
    int64_t first_seq = 1;
    uint64_t tick = 0;
    if (!json_require(in, in->root, "first_seq") ||
        !json_read_int(in, json_get(in->root, "first_seq"), 1, JSON_MAX_INTEGER, &first_seq) ||
        !read_tick_number(in, &tick) || !json_read_array(in, list, 1, INT32_MAX, NULL))
        return false;
    end_events_at(backlog, (uint64_t)first_seq - 1);
    for (const cJSON *item = first_item(list); item; item = item->next)
        if (!read_event(backlog, in, item, tick))
            return false;
    return true;
}

bool backlog_read_line(log_backlog *backlog, const json_reader *in)
{
    return json_get(in->root, "due") ? read_waiting(backlog, in) : read_events(backlog, in);
}

void backlog_trim(log_backlog *backlog, const match *game)
{
    size_t kept = 0;
    for (size_t i = 0; i < backlog->command_count; i++)
        if (backlog->commands[i].due > orr_tick(match_world(game)))
            backlog->commands[kept++] = backlog->commands[i];
    backlog->command_count = kept;
    end_events_at(backlog, match_event_seq(game));
}
