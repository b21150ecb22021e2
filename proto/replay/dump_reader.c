#include "proto/replay/dump_reader.h"

#include <inttypes.h>

// A dump holds its first tick and then each multiple of --every.
static bool check_order(dump_reader *reader, uint64_t tick, json_error *error)
{
    uint64_t last = reader->tick.record.tick;
    if (reader->count == 0)
        return true;
    if (tick <= last)
        return json_error_set(error, ORR_INVALID,
                              "a line is repeated or misplaced: tick %" PRIu64 " follows tick %" PRIu64, tick,
                              last);
    if (reader->stride && tick - last != reader->stride)
        return json_error_set(error, ORR_INVALID,
                              "a line is missing or misplaced: tick %" PRIu64 " follows tick %" PRIu64
                              ", after steps of %" PRIu64,
                              tick, last, reader->stride);
    if (!reader->stride && (reader->count > 1 || last == 0))
        reader->stride = tick - last;
    return true;
}

static bool take_line(dump_reader *reader, json_error *error)
{
    json_reader in = {.root = reader->lines.object, .error = error};
    log_tick tick = {.keyframe = in.root, .line = reader->lines.after.line};
    if (!read_tick_stamp(&in, &tick) || !json_require(&in, in.root, "tables") ||
        !json_read_object(&in, json_get(in.root, "tables")) || !check_order(reader, tick.record.tick, error))
        return lines_blame(&reader->lines, tick.line, error);
    cJSON_Delete(reader->line);
    reader->line = lines_take(&reader->lines);
    reader->tick = tick;
    reader->count++;
    return true;
}

bool dump_reader_adopt(dump_reader *reader, json_lines *lines, json_error *error)
{
    *reader = (dump_reader){.lines = *lines};
    *lines = (json_lines){.type = ""};
    return take_line(reader, error);
}

void dump_reader_close(dump_reader *reader)
{
    cJSON_Delete(reader->line);
    lines_close(&reader->lines);
}

read_result dump_reader_next(dump_reader *reader, json_error *error)
{
    json_lines *lines = &reader->lines;
    read_result result;
    while ((result = lines_next(lines, error)) == READ_OK && !lines_type_is(lines, "dump")) {
        bool is_summary = json_get(lines->object, "ticks") != NULL; // of --json
        if (!*lines->type && !is_summary) {
            source_fail(lines->source, lines->after.line, error, "is malformed: it is not a line of a dump");
            return READ_FAILED;
        }
    }
    return result == READ_OK && !take_line(reader, error) ? READ_FAILED : result;
}
