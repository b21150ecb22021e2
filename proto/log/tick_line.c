#include "proto/log/tick_line.h"

#include "proto/log/labels.h"
#include "proto/log/tree.h"

#include <string.h>

#define PART_DIGITS 4

static const char hex_digits[] = "0123456789abcdef";

// ---- Writing --------------------------------------------------------------------------------------------

void write_tick_stamp(json_writer *out, const char *type, const match_record *record)
{
    char parts[LOG_MAX_TABLES * (PART_DIGITS + 1)], *next = parts;
    for (uint32_t table = 0; table < orr_table_count(); table++) {
        if (table)
            *next++ = ' ';
        for (int digit = PART_DIGITS - 1; digit >= 0; digit--)
            *next++ = hex_digits[record->table_hashes[table] >> 4 * digit & 15];
    }
    *next = '\0';
    json_string(out, "type", type);
    json_uint(out, "tick", record->tick);
    json_hash(out, "hash", record->hash);
    json_string(out, "parts", parts);
}

void write_action(json_writer *out, const char *key, const match_action *action)
{
    json_begin_object(out, key);
    if (action->type == MATCH_COMMAND) {
        json_uint(out, "entity", action->entity);
        json_raw(out, "apply", action->text);
    } else {
        json_uint(out, action->type == MATCH_JOIN ? "join" : "leave", action->entity);
        if (action->text)
            json_string(out, "name", action->text);
        if (action->detail)
            json_string(out, action->type == MATCH_JOIN ? "ticket" : "reason", action->detail);
        if (action->claims)
            json_raw(out, "claims", action->claims);
    }
    json_end_object(out);
}

static void write_note(json_writer *out, const frame_note *note, const button_names *buttons)
{
    if (note->seq)
        json_uint(out, "seq", note->seq);
    if (note->repeated)
        json_bool(out, "repeated", true);
    if (note->merged)
        json_uint(out, "merged", note->merged);
    if (note->late)
        json_uint(out, "late", note->late);
    if (note->late_by)
        json_uint(out, "late_by", note->late_by);
    if (note->lost_presses) {
        json_begin_object(out, "lost");
        input_write(out, &(orr_input){.buttons = note->lost_presses}, NULL, buttons);
        json_end_object(out);
    }
    if (note->round_trip_us)
        json_uint(out, "round_trip_us", note->round_trip_us);
}

// Either may be NULL.
static void write_frame(json_writer *out, const orr_input *input, const frame_note *note,
                        const button_names *buttons)
{
    json_begin_object(out, NULL);
    json_uint(out, "entity", input ? input->entity : note->entity);
    if (input && input_is_empty(input))
        json_raw(out, "move", "[0,0]"); // which tells it from a note alone
    else if (input)
        input_write(out, input, NULL, buttons);
    if (note)
        write_note(out, note, buttons);
    json_end_object(out);
}

static void write_frames(json_writer *out, const match_record *record, const tick_notes *notes,
                         const button_names *buttons)
{
    json_begin_array(out, "inputs");
    for (uint32_t i = 0, n = 0; i < record->input_count || n < notes->frame_count;) {
        uint64_t input_id = i < record->input_count ? record->inputs[i].entity : UINT64_MAX;
        uint64_t note_id = n < notes->frame_count ? notes->frames[n].entity : UINT64_MAX;
        const orr_input *input = input_id <= note_id ? &record->inputs[i++] : NULL;
        const frame_note *note = note_id <= input_id ? &notes->frames[n++] : NULL;
        write_frame(out, input, note, buttons);
    }
    json_end_array(out);
}

void write_tick_contents(json_writer *out, const match *game, const tick_notes *notes)
{
    const match_record *record = match_last_record(game);
    if (notes->wall_ms)
        json_int(out, "wall_ms", notes->wall_ms);
    if (record->action_count) {
        json_begin_array(out, "actions");
        for (uint32_t i = 0; i < record->action_count; i++)
            write_action(out, NULL, &record->actions[i]);
        json_end_array(out);
    }
    // A reader knows only the names in the header.
    static const button_names numbers;
    write_frames(out, record, notes,
                 match_loaded_number(game) ? &numbers : scenario_buttons(match_scenario(game)));
}

void write_end_line(json_writer *out, uint64_t last_tick, bool after_keyframe)
{
    json_begin_object(out, NULL);
    json_string(out, "type", "end");
    json_uint(out, "tick", last_tick);
    if (after_keyframe)
        json_bool(out, "keyframe", true);
    json_end_object(out);
    json_end_line(out);
}

// ---- Reading --------------------------------------------------------------------------------------------

static bool parse_parts(const char *text, log_tick *tick)
{
    for (tick->part_count = 0; *text; text += *text == ' ') {
        if (tick->part_count == LOG_MAX_TABLES || strspn(text, hex_digits) != PART_DIGITS)
            return false;
        unsigned part = 0;
        for (int digit = 0; digit < PART_DIGITS; digit++)
            part = part << 4 | (unsigned)(strchr(hex_digits, *text++) - hex_digits);
        tick->parts[tick->part_count++] = (uint16_t)part;
    }
    return true;
}

bool read_tick_stamp(const json_reader *in, log_tick *tick)
{
    const cJSON *line = in->root, *parts = json_get(line, "parts");
    const char *text = "";
    tick->has_hash = true;
    return read_tick_number(in, &tick->record.tick) && json_require(in, line, "hash") &&
           json_read_hash(in, json_get(line, "hash"), &tick->record.hash) &&
           json_read_string(in, parts, SIZE_MAX, &text) &&
           (parse_parts(text, tick) || json_fail(in, parts, "must be groups of %d hex digits", PART_DIGITS));
}

bool read_action(const json_reader *in, const cJSON *object, match_action *action, arena *memory)
{
    if (json_get(object, "join")) {
        action->type = MATCH_JOIN;
        action->claims = tree_to_text(json_get(object, "claims"), memory);
        return read_id(in, object, "join", 1, &action->entity) &&
               json_read_string(in, json_get(object, "name"), MATCH_MAX_NAME_BYTES, &action->text) &&
               json_read_string(in, json_get(object, "ticket"), TICKET_MAX_BYTES, &action->detail);
    }
    if (json_get(object, "leave")) {
        action->type = MATCH_LEAVE;
        return read_id(in, object, "leave", 1, &action->entity) &&
               json_read_string(in, json_get(object, "reason"), SIZE_MAX, &action->detail);
    }
    action->type = MATCH_COMMAND;
    if (in->lenient && !json_get(object, "apply")) {
        action->text = "{}"; // a kind of action that only another release knows, which will be refused
        return json_read_object(in, object);
    }
    action->text = tree_to_text(json_get(object, "apply"), memory);
    return json_read_object(in, object) && read_id(in, object, "entity", 0, &action->entity) &&
           json_require(in, object, "apply") && json_read_object(in, json_get(object, "apply"));
}

static bool read_actions(const json_reader *in, match_record *record, arena *memory)
{
    const cJSON *list = json_get(in->root, "actions");
    if (!json_read_array(in, list, 0, INT32_MAX, &record->action_count))
        return false;
    match_action *next = arena_allocate(memory, record->action_count, sizeof *next);
    record->actions = next;
    for (const cJSON *item = first_item(list); item; item = item->next)
        if (!read_action(in, item, next++, memory))
            return false;
    return true;
}

static bool read_note(const json_reader *in, const cJSON *object, const button_names *buttons,
                      frame_note *note)
{
    orr_input lost = {0};
    if (json_get(object, "lost") && !input_read(in, json_get(object, "lost"), buttons, &lost))
        return false;
    note->lost_presses = lost.buttons;
    return json_read_u64(in, json_get(object, "seq"), &note->seq) &&
           json_read_bool(in, json_get(object, "repeated"), &note->repeated) &&
           json_read_u32(in, json_get(object, "merged"), 0, UINT32_MAX, &note->merged) &&
           json_read_u32(in, json_get(object, "late"), 0, UINT32_MAX, &note->late) &&
           json_read_u32(in, json_get(object, "late_by"), 0, UINT32_MAX, &note->late_by) &&
           json_read_u32(in, json_get(object, "round_trip_us"), 0, UINT32_MAX, &note->round_trip_us);
}

static bool says_something(const frame_note *note)
{
    return note->seq || note->repeated || note->merged || note->late || note->round_trip_us;
}

static bool read_frames(const json_reader *in, const button_names *buttons, log_tick *tick, arena *memory)
{
    const cJSON *list = json_get(in->root, "inputs");
    uint32_t count = 0;
    if (!json_require(in, in->root, "inputs") || !json_read_array(in, list, 0, INT32_MAX, &count))
        return false;
    orr_input *inputs = arena_allocate(memory, count, sizeof *inputs);
    frame_note *notes = arena_allocate(memory, count, sizeof *notes);
    tick->record.inputs = inputs;
    tick->notes.frames = notes;
    orr_id previous = 0;
    for (const cJSON *item = first_item(list); item; item = item->next) {
        orr_input input = {0};
        frame_note note = {0};
        if (!json_read_object(in, item) || !read_id(in, item, "entity", 1, &input.entity) ||
            !input_read_whole(in, item, buttons, &input) || !read_note(in, item, buttons, &note))
            return false;
        if (input.entity <= previous)
            return json_fail(in, item, "must come in rising order of entity");
        previous = note.entity = input.entity;
        if (!input_is_empty(&input) || json_get(item, "move"))
            inputs[tick->record.input_count++] = input;
        if (says_something(&note))
            notes[tick->notes.frame_count++] = note;
    }
    return true;
}

bool read_tick_contents(const json_reader *in, const button_names *buttons, log_tick *tick, arena *memory)
{
    return json_read_int(in, json_get(in->root, "wall_ms"), 0, JSON_MAX_INTEGER, &tick->notes.wall_ms) &&
           json_read_bool(in, json_get(in->root, "keyframe"), &tick->promises_keyframe) &&
           read_actions(in, &tick->record, memory) && read_frames(in, buttons, tick, memory);
}
