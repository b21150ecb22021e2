#include "proto/log/reader.h"

#include "proto/log/index.h"
#include "proto/log/keyframe_runs.h"
#include "proto/log/mesh_reader.h"
#include "proto/log/tree.h"

#include <inttypes.h>
#include <stdlib.h>

// A tick, and what it points into.
typedef struct parsed_tick {
    log_tick tick;
    cJSON *line, *keyframe_line, *expanded;
    arena memory;
} parsed_tick;

struct log_reader {
    json_lines lines;
    cJSON *header_line;
    scenario *plan;
    log_header header;
    build_info build;
    parsed_tick current;
    cJSON *base;
    uint64_t base_line;
    log_index *index;
    bool borrows_index;
    mesh_reader meshes;
    uint64_t resumes;
    bool closed;         // by an end line, with no resume since
    bool at_next_tick;   // the present line is the next tick's
    read_result stopped; // READ_OK while there may be more
    json_error failure;
};

static void release(parsed_tick *current)
{
    cJSON_Delete(current->expanded);
    cJSON_Delete(current->keyframe_line);
    cJSON_Delete(current->line);
    arena_free(&current->memory);
    *current = (parsed_tick){0};
}

static uint64_t present_tick(const log_reader *reader)
{
    return reader->current.tick.record.tick;
}

// ---- Lines ----------------------------------------------------------------------------------------------

static json_reader line_reader(log_reader *reader)
{
    return (json_reader){.root = reader->lines.object,
                         .error = &reader->failure,
                         .lenient = header_is_foreign(&reader->header)};
}

static read_result blame_line(log_reader *reader)
{
    lines_blame(&reader->lines, reader->lines.after.line, &reader->failure);
    return READ_FAILED;
}

#define FAIL(reader, ...) (json_error_set(&(reader)->failure, ORR_INVALID, __VA_ARGS__), blame_line(reader))

// With its meshes put back.
static read_result next_line(log_reader *reader)
{
    json_lines *lines = &reader->lines;
    read_result result = lines_next(lines, &reader->failure);
    if (result != READ_OK)
        return result;
    json_reader in = line_reader(reader);
    bool ok = lines_type_is(lines, "mesh")
                  ? mesh_reader_add(&reader->meshes, &in, lines->after.line)
                  : lines_type_is(lines, "waiting") || lines_type_is(lines, "events") ||
                        mesh_reader_expand(&reader->meshes, lines->object, lines->after.line, in.error);
    return ok ? READ_OK : blame_line(reader);
}

// Skips meshes, the backlog, and the types that a later release may add.
static read_result next_known_line(log_reader *reader)
{
    static const char *const known[] = {"tick", "keyframe", "base", "end", "resume", "header", NULL};
    read_result result;
    while ((result = next_line(reader)) == READ_OK) {
        if (!*reader->lines.type)
            return FAIL(reader, "is malformed: it must be an object with a \"type\"");
        if (find_word(known, reader->lines.type) >= 0)
            break;
    }
    return result;
}

static void take_base(log_reader *reader)
{
    cJSON_Delete(reader->base);
    reader->base_line = reader->lines.after.line;
    reader->base = lines_take(&reader->lines);
}

static bool has_its_base(const log_reader *reader)
{
    return cJSON_Compare(json_get(reader->lines.object, "base"), json_get(reader->base, "id"), true);
}

static read_result take_keyframe(log_reader *reader)
{
    parsed_tick *current = &reader->current;
    json_reader in = line_reader(reader);
    log_tick stamp = {.promises_keyframe = true, .line = reader->lines.after.line};
    if (!read_tick_stamp(&in, &stamp))
        return blame_line(reader);
    if (stamp.record.tick != present_tick(reader))
        return FAIL(reader,
                    "a line is missing or misplaced: the keyframe of tick %" PRIu64 " follows tick %" PRIu64,
                    stamp.record.tick, present_tick(reader));
    if (!has_its_base(reader))
        return FAIL(reader, "a line is missing: this keyframe's base does not come before it");
    current->expanded = keyframe_expand(reader->lines.object, reader->base, &reader->failure);
    if (!current->expanded)
        return blame_line(reader);
    if (!current->line)
        current->tick = stamp;
    current->tick.keyframe = current->expanded;
    current->tick.keyframe_line = stamp.line;
    current->keyframe_line = lines_take(&reader->lines);
    return READ_OK;
}

static read_result read_keyframe(log_reader *reader)
{
    read_result result;
    while ((result = next_known_line(reader)) == READ_OK && lines_type_is(&reader->lines, "base"))
        take_base(reader);
    if (result != READ_OK)
        return result;
    if (!lines_type_is(&reader->lines, "keyframe"))
        return FAIL(reader, "a line is missing: expected the keyframe of tick %" PRIu64,
                    present_tick(reader));
    return take_keyframe(reader);
}

static read_result check_order(log_reader *reader, uint64_t tick)
{
    uint64_t expected = present_tick(reader) + 1;
    if (reader->closed)
        return FAIL(reader, "tick %" PRIu64 " comes after the log's end line", tick);
    if (tick == expected)
        return READ_OK;
    return FAIL(reader, "a line is %s or misplaced: expected tick %" PRIu64 ", found tick %" PRIu64,
                tick > expected ? "missing" : "repeated", expected, tick);
}

static read_result take_tick(log_reader *reader)
{
    json_reader in = line_reader(reader);
    parsed_tick next = {.tick = {.json = in.root, .line = reader->lines.after.line}};
    bool ok = read_tick_stamp(&in, &next.tick) &&
              read_tick_contents(&in, scenario_buttons(reader->plan), &next.tick, &next.memory);
    if ((ok ? check_order(reader, next.tick.record.tick) : blame_line(reader)) != READ_OK) {
        release(&next);
        return READ_FAILED;
    }
    next.line = lines_take(&reader->lines);
    release(&reader->current);
    reader->current = next;
    return READ_OK;
}

static read_result take_end_or_resume(log_reader *reader)
{
    json_reader in = line_reader(reader);
    uint64_t tick = 0;
    bool ends = lines_type_is(&reader->lines, "end");
    if (!read_tick_number(&in, &tick))
        return blame_line(reader);
    if (tick != present_tick(reader))
        return FAIL(reader,
                    "a line is missing or misplaced: the %s after tick %" PRIu64 " follows tick %" PRIu64,
                    reader->lines.type, tick, present_tick(reader));
    if (cJSON_IsTrue(json_get(in.root, "keyframe")) && !reader->current.keyframe_line)
        return FAIL(reader, "a line is missing: expected the keyframe of tick %" PRIu64, tick);
    reader->closed = ends;
    if (!ends) {
        reader->resumes++;
        build_info_read(json_get(in.root, "build"), &reader->build);
    }
    return READ_OK;
}

// What may lie between two ticks: the keyframe that a recorder ends with, an end and a resume.
static read_result take_between_ticks(log_reader *reader)
{
    json_lines *lines = &reader->lines;
    if (lines_type_is(lines, "end") || lines_type_is(lines, "resume"))
        return take_end_or_resume(reader);
    if (reader->current.keyframe_line || lines_type_is(lines, "header"))
        return FAIL(reader, "a line is repeated or misplaced: expected tick %" PRIu64 ", found a %s",
                    present_tick(reader) + 1, lines->type);
    if (lines_type_is(lines, "keyframe"))
        return take_keyframe(reader);
    take_base(reader);
    return READ_OK;
}

static read_result reach_next_tick(log_reader *reader)
{
    read_result result;
    while ((result = next_known_line(reader)) == READ_OK && !lines_type_is(&reader->lines, "tick"))
        if (take_between_ticks(reader) != READ_OK)
            return READ_FAILED;
    return result;
}

bool log_reader_finish_tick(log_reader *reader)
{
    bool had_keyframe = reader->current.tick.keyframe != NULL;
    if (reader->stopped == READ_OK && !reader->at_next_tick)
        reader->stopped = reach_next_tick(reader);
    reader->at_next_tick = true;
    return !had_keyframe && reader->current.tick.keyframe;
}

read_result log_reader_next(log_reader *reader, json_error *error)
{
    log_reader_finish_tick(reader);
    reader->at_next_tick = false;
    if (reader->stopped == READ_OK)
        reader->stopped = take_tick(reader);
    read_result result = reader->stopped;
    // The tick is whole even if its keyframe is not, so that is told by the next call.
    if (result == READ_OK && reader->current.tick.promises_keyframe)
        reader->stopped = read_keyframe(reader);
    if (result == READ_FAILED)
        *error = reader->failure;
    return result;
}

// ---- Opening and jumping --------------------------------------------------------------------------------

static read_result start_at_keyframe(log_reader *reader, uint64_t tick)
{
    release(&reader->current);
    reader->current.tick = (log_tick){.record.tick = tick, .promises_keyframe = true};
    reader->closed = reader->at_next_tick = false;
    return reader->stopped = read_keyframe(reader);
}

static read_result refuse_first_line(log_reader *reader)
{
    if (lines_type_is(&reader->lines, "dump"))
        return FAIL(reader, "this is a dump, not a log");
    if (lines_type_is(&reader->lines, "snapshot"))
        return FAIL(reader,
                    "this is a trace, not a log (--record writes a log, and --dump what diff compares)");
    return FAIL(reader, "expected a log's header: this is not a log, or its first line is missing");
}

static read_result read_start(log_reader *reader)
{
    if (!lines_type_is(&reader->lines, "header"))
        return refuse_first_line(reader);
    reader->meshes.header = reader->header_line = lines_take(&reader->lines);
    if (!header_read(reader->header_line, &reader->header, &reader->plan, &reader->failure))
        return blame_line(reader);
    reader->build = reader->header.build;
    read_result result = start_at_keyframe(reader, reader->header.first_tick);
    if (result == READ_END && !header_starts_from_scenario(&reader->header))
        return FAIL(reader, "the log is cut short before its first keyframe, so it holds no tick");
    return result;
}

log_reader *log_reader_adopt(json_lines *lines, json_error *error)
{
    log_reader *reader = allocate(1, sizeof *reader);
    reader->lines = *lines;
    *lines = (json_lines){.type = ""};
    if (read_start(reader) != READ_FAILED)
        return reader;
    *error = reader->failure;
    log_reader_close(reader);
    return NULL;
}

log_reader *log_reader_open(const char *path, json_error *error)
{
    json_lines lines;
    return lines_open(&lines, path, error) ? log_reader_adopt(&lines, error) : NULL;
}

void log_reader_close(log_reader *reader)
{
    if (!reader)
        return;
    release(&reader->current);
    cJSON_Delete(reader->base);
    cJSON_Delete(reader->header_line);
    if (reader->plan)
        scenario_destroy(reader->plan);
    mesh_reader_free(&reader->meshes);
    if (!reader->borrows_index)
        index_destroy(reader->index);
    lines_close(&reader->lines);
    free(reader);
}

scenario *log_reader_take_scenario(log_reader *reader)
{
    scenario *plan = reader->plan;
    reader->plan = NULL;
    return plan;
}

// NULL for a pipe.
static log_index *get_index(log_reader *reader)
{
    if (!reader->index)
        reader->index = index_create(reader->lines.source);
    return reader->index;
}

void log_reader_borrow_index(log_reader *reader, log_reader *lender)
{
    reader->index = get_index(lender);
    reader->borrows_index = reader->index != NULL;
}

static read_result go_to(log_reader *reader, const keyframe_place *place)
{
    release(&reader->current);
    reader->meshes.index = reader->index;
    if (reader->base_line != place->base.line + 1) {
        lines_seek(&reader->lines, place->base);
        if (next_line(reader) == READ_OK)
            take_base(reader);
    }
    lines_seek(&reader->lines, place->keyframe);
    return start_at_keyframe(reader, place->tick);
}

read_result log_reader_jump(log_reader *reader, uint64_t tick, json_error *error)
{
    uint64_t first = reader->header.first_tick, now = present_tick(reader);
    keyframe_place place;
    tick = tick > first ? tick : first;
    if (tick == now)
        return READ_END;
    bool found = get_index(reader) && index_find(reader->index, tick, &place);
    if (tick > now && (!found || place.tick <= now))
        return READ_END;
    for (; found; found = place.tick > first && index_find(reader->index, place.tick - 1, &place))
        if (go_to(reader, &place) == READ_OK)
            return READ_OK;
    json_error_set(error, ORR_INVALID, "cannot go back to tick %" PRIu64 " of %s: %s", tick,
                   log_reader_name(reader), reader->index ? "the file has changed" : "it is a pipe");
    return READ_FAILED;
}

// ---- What has been read ---------------------------------------------------------------------------------

const log_tick *log_reader_tick(const log_reader *reader)
{
    return &reader->current.tick;
}

void log_reader_keyframe_lines(const log_reader *reader, const cJSON **base, const cJSON **keyframe)
{
    *base = reader->base;
    *keyframe = reader->current.keyframe_line;
}

const log_header *log_reader_header(const log_reader *reader)
{
    return &reader->header;
}

const build_info *log_reader_build(const log_reader *reader)
{
    return &reader->build;
}

const json_lines *log_reader_lines(const log_reader *reader)
{
    return &reader->lines;
}

const char *log_reader_name(const log_reader *reader)
{
    return source_name(reader->lines.source);
}

bool log_reader_reads(const log_reader *reader, const char *path)
{
    return source_is_file(reader->lines.source, path);
}

log_progress log_reader_progress(const log_reader *reader)
{
    bool ended = reader->stopped == READ_END;
    return (log_progress){.last_tick = present_tick(reader),
                          .ended = ended,
                          .complete = ended && reader->closed && !lines_are_torn(&reader->lines),
                          .share = source_share(reader->lines.source),
                          .resumes = reader->resumes};
}

double log_keyframe_seconds(const log_reader *reader, double wanted)
{
    return wanted > 0 ? wanted
                      : (double)reader->header.keyframe_ticks / scenario_world(reader->plan)->tick_rate;
}

bool log_reader_last_tick(log_reader *reader, uint64_t *tick)
{
    if (get_index(reader))
        *tick = index_last_tick(reader->index);
    return reader->index != NULL;
}

bool log_reader_find_complete(log_reader *reader)
{
    if (reader->stopped == READ_OK && get_index(reader))
        return index_is_complete(reader->index);
    json_error ignored;
    while (log_reader_next(reader, &ignored) == READ_OK)
        continue;
    return log_reader_progress(reader).complete;
}

// ---- For resuming ---------------------------------------------------------------------------------------

const char *log_reader_mesh(log_reader *reader, uint32_t slot)
{
    return mesh_reader_find(&reader->meshes, slot, reader->lines.after.line + 1);
}

static bool read_backlog_lines(log_reader *reader, const indexed_line *(*list)(log_index *, size_t *),
                               log_backlog *backlog, json_error *error)
{
    size_t count;
    const indexed_line *lines = list(reader->index, &count);
    for (size_t i = 0; i < count && lines[i].before.line < reader->lines.after.line; i++) {
        uint64_t number = lines[i].before.line + 1;
        cJSON *line = index_read_line(reader->index, lines[i].before, error);
        bool ok = line && mesh_reader_expand(&reader->meshes, line, number, error) &&
                  backlog_read_line(backlog, &(json_reader){.root = line, .error = error});
        cJSON_Delete(line);
        if (!ok)
            return lines_blame(&reader->lines, number, error);
    }
    return true;
}

bool log_reader_backlog(log_reader *reader, log_backlog *backlog, json_error *error)
{
    reader->meshes.index = get_index(reader);
    return !reader->index || (read_backlog_lines(reader, index_waiting_lines, backlog, error) &&
                              read_backlog_lines(reader, index_event_lines, backlog, error));
}
