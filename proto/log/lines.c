#include "proto/log/lines.h"

#include "proto/log/tree.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void trim(source_line *line, bool first)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (first && line->size >= mark && memcmp(line->text, BYTE_ORDER_MARK, mark) == 0) {
        line->text += mark;
        line->size -= mark;
    }
    while (line->size && (line->text[line->size - 1] == '\r' || line->text[line->size - 1] == ' '))
        line->size--;
}

static read_result next_with_text(line_source *source, source_line *line, source_position *before,
                                  json_error *error)
{
    read_result result;
    do {
        *before = source_tell(source);
        result = source_next(source, line, error);
        if (result == READ_OK)
            trim(line, before->line == 0);
    } while (result == READ_OK && line->size == 0);
    return result;
}

// A line that does not parse was cut short if nothing follows it. An editor may have given it a newline.
static read_result classify_unparsed(json_lines *lines, source_line line, json_error *error)
{
    uint64_t number = source_tell(lines->source).line;
    json_error syntax = *error;
    lines->torn_bytes = line.size;
    if (number == 1 && line.size == 1 && line.text[0] == '{' && line.whole) {
        source_fail(lines->source, 1, error, "this is indented JSON, such as a scenario, and not a log");
        return READ_FAILED;
    }
    source_position ignored;
    // The rest of a line with no newline may be arriving from a live recorder.
    read_result result = line.whole ? next_with_text(lines->source, &line, &ignored, error) : READ_END;
    if (result == READ_END)
        return READ_END;
    source_fail(lines->source, number, error, "is malformed: %s", syntax.cause);
    return READ_FAILED;
}

read_result lines_next(json_lines *lines, json_error *error)
{
    cJSON_Delete(lines_take(lines));
    if (lines->after.line)
        source_forget_start(lines->source);
    source_line line;
    read_result result = next_with_text(lines->source, &line, &lines->before, error);
    if (result != READ_OK)
        return result;
    if (!line.whole && source_frame_is_open(lines->source)) {
        lines->torn_bytes = line.size;
        return READ_END;
    }
    lines->object = parse_line(line.text, line.size, error);
    if (!lines->object)
        return classify_unparsed(lines, line, error);
    const char *type = cJSON_GetStringValue(json_get(lines->object, "type"));
    lines->type = type ? type : "";
    lines->whole = line.whole;
    lines->after = source_tell(lines->source);
    return READ_OK;
}

bool lines_open(json_lines *lines, const char *path, json_error *error)
{
    *lines = (json_lines){.source = source_open(path, error), .type = ""};
    if (!lines->source)
        return false;
    read_result result = lines_next(lines, error);
    if (result == READ_OK)
        return true;
    if (result == READ_END)
        json_error_set(error, ORR_INVALID, "%s %s", source_name(lines->source),
                       lines_are_torn(lines) ? "has no whole line 1: it was cut short there, or is not a log"
                                             : "is empty");
    lines_close(lines);
    return false;
}

void lines_close(json_lines *lines)
{
    cJSON_Delete(lines_take(lines));
    source_close(lines->source);
    lines->source = NULL;
}

void lines_seek(json_lines *lines, source_position position)
{
    source_seek(lines->source, position);
    lines->after = position;
    lines->torn_bytes = 0;
}

bool lines_type_is(const json_lines *lines, const char *type)
{
    return strcmp(lines->type, type) == 0;
}

cJSON *lines_take(json_lines *lines)
{
    cJSON *object = lines->object;
    lines->object = NULL;
    lines->type = "";
    return object;
}

bool lines_are_torn(const json_lines *lines)
{
    return lines->torn_bytes || source_frame_is_open(lines->source);
}

void lines_describe_cut(const json_lines *lines, uint64_t last_tick, char *text, size_t capacity)
{
    char detail[64] = "it has no end line";
    if (lines_are_torn(lines))
        snprintf(detail, sizeof detail, "it breaks off in line %" PRIu64, lines->after.line + 1);
    snprintf(text, capacity,
             "%.500s is cut short or still being written: %s, so all after tick %" PRIu64 " is missing",
             source_name(lines->source), detail, last_tick);
}

bool lines_blame(const json_lines *lines, uint64_t line, json_error *error)
{
    return source_fail(lines->source, line, error, "%s", error->message);
}
