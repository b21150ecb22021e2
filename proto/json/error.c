// A value's path and line are worked out only when it is blamed, so reading carries no context along.
#include "proto/json/syntax.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct search {
    const cJSON *wanted;
    size_t ordinal; // values passed so far
    json_error *error;
} search;

// Cuts what does not fit. The prefix alone always does.
static void prepend(char *text, size_t capacity, const char *prefix)
{
    size_t length = strlen(prefix);
    memmove(text + length, text, capacity - 1 - length);
    memcpy(text, prefix, length);
    text[capacity - 1] = '\0';
}

static void prepend_step(json_error *error, const cJSON *child, size_t index)
{
    char step[80];
    const char *dot = error->path[0] && error->path[0] != '[' ? "." : "";
    if (child->string)
        snprintf(step, sizeof step, "%.64s%s", child->string, dot);
    else
        snprintf(step, sizeof step, "[%zu]%s", index, dot);
    prepend(error->path, sizeof error->path, step);
}

static bool find_path(search *look, const cJSON *value)
{
    if (value == look->wanted)
        return true;
    look->ordinal++;
    size_t index = 0;
    for (const cJSON *child = value->child; child; child = child->next, index++) {
        if (find_path(look, child)) {
            prepend_step(look->error, child, index);
            return true;
        }
    }
    return false;
}

static void compose_message(json_error *error)
{
    make_printable(error->path);
    make_printable(error->cause);
    snprintf(error->message, sizeof error->message, "%s%s%s", error->path, error->path[0] ? ": " : "",
             error->cause);
}

PRINTF_LIKE(3, 0)
static void set_cause(json_error *error, orr_status status, const char *format, va_list arguments)
{
    json_error fresh = {.status = status}; // the arguments may point into `error`
    vsnprintf(fresh.cause, sizeof fresh.cause, format, arguments);
    *error = fresh;
}

bool json_error_set(json_error *error, orr_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_cause(error, status, format, arguments);
    va_end(arguments);
    compose_message(error);
    return false;
}

bool json_fail(const json_reader *in, const cJSON *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_cause(in->error, ORR_INVALID, format, arguments);
    va_end(arguments);
    search look = {.wanted = value, .error = in->error};
    if (in->root && find_path(&look, in->root) && in->text)
        in->error->line = json_line_of_value(in->text, in->size, look.ordinal);
    compose_message(in->error);
    return false;
}

void json_error_name_file(json_error *error, const char *file)
{
    char place[480];
    if (error->line)
        snprintf(place, sizeof place, "%.460s:%u: ", file, error->line);
    else
        snprintf(place, sizeof place, "%.460s: ", file);
    prepend(error->message, sizeof error->message, place);
    make_printable(error->message);
}
