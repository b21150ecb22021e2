#include "proto/wire/message.h"

#include "proto/json/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const wire_type_names[] = {"hello",   "input", "view", "image", "ping",   "message",
                                       "command", "query", "bye",  "done",  "rename", NULL};

bool wire_fail(wire_error *error, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    make_printable(error->message);
    error->code = code;
    return false;
}

bool wire_bad_field(const json_reader *in, wire_error *error)
{
    return wire_fail(error, "bad_field", "%s", in->error->message);
}

size_t wire_format_error(char text[WIRE_MAX_ERROR_BYTES], const wire_error *error, bool fatal)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_string(&out, "type", "error");
    json_string(&out, "code", error->code);
    json_string(&out, "message", error->message);
    json_bool(&out, "fatal", fatal);
    json_end_object(&out);
    // It fits: no byte of the message becomes more than six.
    snprintf(text, WIRE_MAX_ERROR_BYTES, "%s", json_text(&out));
    json_writer_free(&out);
    return strlen(text);
}

static bool read_type(const cJSON *object, wire_type *type, wire_error *error)
{
    if (!cJSON_IsObject(object))
        return wire_fail(error, "bad_json", "a message must be a JSON object");
    const char *name = cJSON_GetStringValue(json_get(object, "type"));
    if (!name)
        return wire_fail(error, "unknown_type", "a message needs a string as its \"type\"");
    int index = find_word(wire_type_names, name);
    if (index < 0) {
        suggestion guess = {.typed = name};
        suggestion_offer_all(&guess, wire_type_names);
        return wire_fail(error, "unknown_type", "no message has the type \"%.64s\"%s", name,
                         suggestion_phrase(&guess));
    }
    *type = (wire_type)index;
    return true;
}

cJSON *wire_parse(const char *text, size_t size, wire_type *type, wire_error *error)
{
    json_error cause;
    cJSON *object = json_parse(text, size, &cause);
    if (!object) {
        wire_fail(error, "bad_json", "%s", cause.message);
        return NULL;
    }
    if (read_type(object, type, error))
        return object;
    cJSON_Delete(object);
    return NULL;
}

static bool read_center(const json_reader *in, wire_view *view)
{
    const cJSON *follow = json_get(in->root, "follow");
    const cJSON *center = json_get(in->root, "center");
    if (follow && center)
        return json_fail(in, center, "cannot be given with follow");
    if (follow || center) {
        view->follow = 0;
        view->has_center = center != NULL;
    }
    return json_read_u32(in, follow, 0, UINT32_MAX, &view->follow) &&
           json_read_vec3(in, center, WIRE_MAX_COORDINATE, &view->center);
}

bool wire_read_view(const json_reader *in, wire_view *view)
{
    const cJSON *object = in->root;
    wire_view next = *view;
    bool ok = json_read_bool(in, json_get(object, "snapshots"), &next.snapshots) &&
              json_read_bool(in, json_get(object, "cameras"), &next.cameras) &&
              json_read_bool(in, json_get(object, "far_events"), &next.far_events) &&
              json_read_bool(in, json_get(object, "exact"), &next.exact) &&
              json_read_bool(in, json_get(object, "debug"), &next.debug) &&
              json_read_bool(in, json_get(object, "releases"), &next.releases) &&
              json_read_bool(in, json_get(object, "inputs"), &next.inputs) &&
              json_read_double(in, json_get(object, "view_radius"), 0, WIRE_MAX_COORDINATE, &next.radius) &&
              json_read_u32(in, json_get(object, "view_limit"), 0, UINT32_MAX, &next.limit) &&
              json_read_u32(in, json_get(object, "byte_budget"), 0, UINT32_MAX, &next.byte_budget) &&
              read_center(in, &next);
    if (ok)
        *view = next;
    return ok;
}
