#include "proto/wire/hello.h"

#include "proto/wire/message.h"

#include <string.h>

const char *const wire_role_names[] = {"player", "spectator", "referee", NULL};

static bool read_text(const json_reader *in, const char *key, char *text, size_t capacity)
{
    const cJSON *value = json_get(in->root, key);
    const char *given = "";
    if (!json_read_string(in, value, capacity - 1, &given))
        return false;
    memcpy(text, given, strlen(given) + 1);
    make_printable(text);
    return strcmp(text, given) == 0 || json_fail(in, value, "must hold no control characters");
}

bool wire_read_digest(const json_reader *in, const char *key, wire_digest *digest)
{
    digest->given = json_get(in->root, key) != NULL;
    return read_text(in, key, digest->text, sizeof digest->text);
}

static bool read_fields(const json_reader *in, wire_hello *hello)
{
    const cJSON *role = json_get(in->root, "role");
    const cJSON *since = json_get(in->root, "since");
    int32_t role_index = WIRE_PLAYER;
    bool ok = read_text(in, "name", hello->name, sizeof hello->name) &&
              read_text(in, "room", hello->room, sizeof hello->room) &&
              read_text(in, "scenario", hello->scenario, sizeof hello->scenario) &&
              read_text(in, "token", hello->token, sizeof hello->token) &&
              read_text(in, "resume", hello->resume, sizeof hello->resume) &&
              json_read_choice(in, role, wire_role_names, &role_index) &&
              json_read_u64(in, since, &hello->since) &&
              json_read_bool(in, json_get(in->root, "image"), &hello->image) &&
              json_read_bool(in, json_get(in->root, "turns"), &hello->turns) &&
              json_read_bool(in, json_get(in->root, "datagrams"), &hello->datagrams) &&
              json_read_bool(in, json_get(in->root, "deltas"), &hello->view.deltas) &&
              json_read_bool(in, json_get(in->root, "compact"), &hello->view.compact) &&
              wire_read_digest(in, "have_level", &hello->have_level) &&
              wire_read_digest(in, "have_image", &hello->have_image) && wire_read_view(in, &hello->view);
    hello->role = (wire_role)role_index;
    hello->has_role = role != NULL;
    hello->has_since = since != NULL;
    return ok;
}

static bool read_hello(const cJSON *object, wire_type type, wire_hello *hello, wire_error *error)
{
    if (type != WIRE_HELLO)
        return wire_fail(error, "hello_first",
                         "the first message must be {\"type\":\"hello\",\"protocol\":%d}", WIRE_PROTOCOL);
    const cJSON *protocol = json_get(object, "protocol");
    if (!cJSON_IsNumber(protocol) || protocol->valuedouble != WIRE_PROTOCOL)
        return wire_fail(error, "bad_protocol", "this server needs \"protocol\":%d", WIRE_PROTOCOL);
    json_error cause;
    json_reader in = {.root = object, .error = &cause};
    return read_fields(&in, hello) || wire_bad_field(&in, error);
}

bool wire_read_hello(const char *text, size_t size, wire_hello *hello, wire_error *error)
{
    *hello = (wire_hello){.view = {.snapshots = true, .cameras = true, .far_events = true}};
    wire_type type;
    cJSON *object = wire_parse(text, size, &type, error);
    bool ok = object && read_hello(object, type, hello, error);
    cJSON_Delete(object);
    return ok;
}
