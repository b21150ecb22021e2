// Answers to a referee's commands and queries.
#include "server/room/internal.h"

#include <string.h>

#define MAX_ID_BYTES 128

bool result_check_id(const cJSON *request, wire_error *error)
{
    const cJSON *id = json_get(request, "id");
    return !id || cJSON_IsNumber(id) || (cJSON_IsString(id) && strlen(id->valuestring) <= MAX_ID_BYTES) ||
           wire_fail(error, "bad_field", "id: must be a number, or a string of at most %d bytes",
                     MAX_ID_BYTES);
}

json_writer *result_begin(room *self, const cJSON *request, bool ok)
{
    json_writer *out = message_begin(self, "result");
    const cJSON *id = json_get(request, "id");
    if (id)
        json_tree(out, "id", id);
    json_bool(out, "ok", ok);
    return out;
}

void result_refuse(room *self, room_member *referee, const cJSON *request, const char *code,
                   const char *message)
{
    json_writer *out = result_begin(self, request, false);
    json_uint(out, "tick", self->stats.tick);
    json_string(out, "code", code);
    json_string(out, "message", message);
    message_end(self);
    member_send(self, referee);
}

const char *result_code(orr_status status)
{
    switch (status) {
    case ORR_NO_ENTITY:
        return "no_entity";
    case ORR_WRONG_KIND:
        return "wrong_kind";
    case ORR_FULL:
    case ORR_NO_MEMORY:
        return "full";
    case ORR_BLOCKED:
        return "blocked";
    default:
        return "invalid";
    }
}
