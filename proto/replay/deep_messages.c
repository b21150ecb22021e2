#include "proto/replay/deep_messages.h"

#include <string.h>

#define REVISION_1_MAX_DEPTH 32

// Whether the line nests too deep. Unless `to` is NULL, copies it there with 0 for each value that does.
static bool flatten(source_line line, FILE *to)
{
    bool in_string = false, escaped = false, is_deep = false;
    int depth = 0;
    for (const char *at = line.text; at < line.text + line.size; at++) {
        bool opens = !in_string && (*at == '[' || *at == '{');
        depth += opens;
        is_deep |= depth > REVISION_1_MAX_DEPTH;
        if (to && (depth <= REVISION_1_MAX_DEPTH || (opens && depth == REVISION_1_MAX_DEPTH + 1)))
            putc(depth > REVISION_1_MAX_DEPTH ? '0' : *at, to);
        depth -= !in_string && (*at == ']' || *at == '}');
        in_string ^= *at == '"' && !escaped;
        escaped = in_string && *at == '\\' && !escaped;
    }
    return is_deep;
}

static bool has_command(source_line line)
{
    return memmem(line.text, line.size, "\"apply\"", strlen("\"apply\"")) != NULL;
}

bool has_deep_message(line_source *source)
{
    source_line line;
    json_error ignored;
    while (source_next(source, &line, &ignored) == READ_OK)
        if (has_command(line) && flatten(line, NULL))
            return true;
    return false;
}

bool copy_without_deep_values(line_source *source, FILE *to, json_error *error)
{
    source_line line;
    read_result result;
    source_seek(source, (source_position){0});
    while ((result = source_next(source, &line, error)) == READ_OK) {
        if (has_command(line))
            flatten(line, to);
        else
            fwrite(line.text, 1, line.size, to);
        if (line.whole)
            putc('\n', to);
    }
    return result == READ_END;
}
