// All that a host of the client core has to do, with cJSON as its parser.
#include "tests/support/rig.h"

#include "proto/assets/file.h"
#include "sim/orrery.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH(item, list)                                                                                     \
    for (const cJSON *(item) = (list) ? (list)->child : NULL; (item); (item) = (item)->next)
#define MAX_NUMBERS 1024

static double number_or(const cJSON *value, double otherwise)
{
    return cJSON_IsNumber(value) ? value->valuedouble : cJSON_IsBool(value) ? cJSON_IsTrue(value) : otherwise;
}

static double number(const cJSON *object, const char *key)
{
    return number_or(json_get(object, key), 0);
}

static const char *text(const cJSON *object, const char *key)
{
    const char *found = cJSON_GetStringValue(json_get(object, key));
    return found ? found : "";
}

static const char *joined(const cJSON *list, char separator, char out[128])
{
    int size = 0;
    EACH (part, list)
        size += cJSON_IsString(part) ? sprintf(out + size, "%c%.20s", separator, part->valuestring)
                                     : sprintf(out + size, "%c%d", separator, part->valueint);
    return size ? out + 1 : "";
}

// `field` is one of the rules', or NULL.
static uint32_t to_numbers(const cJSON *value, const cJSON *field, double numbers[MAX_NUMBERS])
{
    uint32_t count = 0;
    numbers[0] = number_or(value, 0);
    EACH (choice, json_get(field, "choices")) {
        numbers[0] = cJSON_Compare(choice, value, true) ? count : numbers[0];
        count++;
    }
    count = 0;
    EACH (item, value)
        numbers[count++] = number_or(item, 0);
    return count ? count : 1;
}

static void check(rig_host *host, int32_t result)
{
    rig_require(result >= 0 || host->lenient, orr_session_error(host->session));
}

static void take_welcome(rig_host *host, const cJSON *welcome, double now)
{
    orr_session *session = host->session;
    const cJSON *rules = json_get(welcome, "rules");
    char path[128];
    double initial[MAX_NUMBERS];
    orr_session_begin_welcome(session);
    EACH (value, welcome)
        orr_session_welcome_value(session, value->string, number_or(value, 0));
    EACH (value, rules)
        orr_session_welcome_value(session, value->string, number_or(value, 0));
    if (host->physics != 0)
        orr_session_welcome_value(session, "physics", host->physics);
    EACH (layout, json_get(welcome, "layouts")) {
        const cJSON *base = json_get(layout, "base");
        orr_session_add_layout(session, text(base, "kind"), text(base, "mode"));
        EACH (field, json_get(layout, "fields"))
            orr_session_add_layout_field(session, joined(json_get(field, "path"), '.', path),
                                         number_or(json_get(field, "scale"), 1),
                                         (uint32_t)number_or(json_get(field, "count"), 1));
    }
    EACH (field, json_get(rules, "fields")) {
        uint32_t count = to_numbers(json_get(field, "initial"), field, initial);
        orr_session_add_rule_field(session, joined(json_get(field, "kinds"), ' ', path),
                                   text(field, "audience"), count, initial[0]);
    }
    check(host, orr_session_end_welcome(session, now, isnan(host->hello_time) ? 0 : now - host->hello_time));
    host->hello_time = NAN;
    cJSON_Delete(host->welcome);
    host->welcome = cJSON_Duplicate(welcome, true);
}

static void set_fields(rig_host *host, const cJSON *entry)
{
    double numbers[MAX_NUMBERS];
    uint32_t index = 0;
    EACH (field, json_get(json_get(host->welcome, "rules"), "fields")) {
        const cJSON *value = json_get(entry->child->next, text(field, "name"));
        if (value)
            orr_session_delta_set(host->session, (uint32_t)entry->child->valuedouble, index, numbers,
                                  to_numbers(value, field, numbers));
        index++;
    }
}

static void take_delta(rig_host *host, const cJSON *delta, double now, byte_buffer exact)
{
    orr_session *session = host->session;
    double numbers[MAX_NUMBERS];
    orr_session_begin_delta(session, number(delta, "tick"), (uint32_t)number(delta, "reset"));
    EACH (id, json_get(delta, "remove"))
        orr_session_delta_remove(session, (uint32_t)id->valuedouble);
    EACH (entry, json_get(delta, "update"))
        orr_session_delta_update(session, numbers, to_numbers(entry, NULL, numbers));
    EACH (entry, json_get(delta, "add"))
        orr_session_delta_add(session, numbers, to_numbers(entry, NULL, numbers));
    EACH (id, json_get(delta, "unset"))
        orr_session_delta_unset(session, (uint32_t)id->valuedouble);
    EACH (entry, json_get(delta, "set"))
        set_fields(host, entry);
    EACH (value, json_get(delta, "pace"))
        orr_session_delta_pace(session, value->string, value->valuedouble);
    check(host, orr_session_end_delta(session, now, (uint8_t *)exact.bytes, (uint32_t)exact.size));
}

static void take_events(rig_host *host, const cJSON *events, double now)
{
    EACH (event, events) {
        int32_t taken =
            orr_session_take_event(host->session, now, number(event, "seq"), number(event, "tick"),
                                   text(event, "kind"), (uint32_t)number(event, "entity"));
        check(host, taken);
        if (taken > 0)
            cJSON_AddItemToArray(host->waiting, cJSON_Duplicate(event, true));
    }
}

static void take_parsed(rig_host *host, const cJSON *message, double now)
{
    orr_session *session = host->session;
    const char *type = text(message, "type");
    byte_buffer data;
    rig_require(decode_base64(text(message, strcmp(type, "delta") == 0 ? "exact" : "data"), &data),
                "not base64");
    rig_require(strcmp(type, "error") != 0 || host->lenient, text(message, "message"));
    take_events(host, json_get(message, "events"), now);
    if (strcmp(type, "welcome") == 0)
        take_welcome(host, message, now);
    else if (strcmp(type, "delta") == 0)
        take_delta(host, message, now, data);
    else if (strcmp(type, "image") == 0)
        check(host, orr_session_take_image(session, text(message, "level"), (uint32_t)number(message, "size"),
                                           (uint32_t)number(message, "offset"), (uint8_t *)data.bytes,
                                           (uint32_t)data.size));
    else if (strcmp(type, "scenery") == 0)
        check(host, orr_session_take_scenery(session, now, number(message, "tick"), text(message, "level"),
                                             (uint8_t *)data.bytes, (uint32_t)data.size));
    else if (strcmp(type, "pong") == 0)
        orr_session_take_pong(session, now, number(message, "id"));
    else if (strcmp(type, "datagrams") == 0)
        orr_session_take_offer(session, now);
    free(data.bytes);
}

void rig_mark(rig_host *host, bool in_core)
{
    if (host->mark)
        host->mark(host, in_core);
}

void rig_take_message(rig_host *host, const char *line, size_t size)
{
    double now = rig_now(host->rig);
    rig_mark(host, true);
    int32_t taken = orr_session_take_message(host->session, now, (const uint8_t *)line, (uint32_t)size);
    rig_mark(host, false);
    check(host, taken);
    if (taken != ORR_TAKEN_NOTHING)
        return;
    json_error error;
    cJSON *message = json_parse(line, size, &error);
    rig_require(message, error.message);
    take_parsed(host, message, now);
    cJSON_Delete(message);
}

static void send_all(rig_host *host, double now)
{
    for (bool is_datagram = false;;) {
        rig_mark(host, true);
        uint32_t size = is_datagram ? orr_session_next_datagram(host->session, now)
                                    : orr_session_next_message(host->session);
        rig_mark(host, false);
        const char *output = (const char *)orr_session_output(host->session);
        if (size == 0 && is_datagram)
            return;
        if (size > 0)
            rig_send(host, output, is_datagram ? size : size - 1, is_datagram);
        host->images_asked += size > 0 && !is_datagram && strstr(output, "have_image");
        is_datagram |= size == 0;
    }
}

void rig_draw(rig_host *host)
{
    orr_session *session = host->session;
    double now = rig_now(host->rig);
    rig_mark(host, true);
    for (; orr_session_due(session, now) > 0; orr_session_step(session))
        if (host->control)
            host->control(host, host->frames++);
    uint32_t rows = orr_session_draw(session, now);
    orr_session_eye(session);
    rig_mark(host, false);
    for (int32_t due; (due = orr_session_next_event(session)) != ORR_DUE_NOTHING;) {
        cJSON *event = cJSON_DetachItemFromArray(host->waiting, 0);
        cJSON_AddBoolToObject(event, "news", due == ORR_DUE_NEWS);
        cJSON_AddNumberToObject(event, "picture_tick", orr_session_get(session, ORR_SESSION_PICTURE_TICK));
        cJSON_AddItemToArray(host->told, event);
    }
    send_all(host, now);
    if (host->look)
        host->look(host, rows);
}
