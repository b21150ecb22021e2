// A game's fields and events, as plain values.
#include "clients/c/values.h"

#include <string.h>

const cJSON *orr_client_fields(const orr_client_message *snapshot, uint32_t id)
{
    static const char *const lists[] = {"entities", "statics"};
    const cJSON *holder;
    for (size_t i = 0; id && i < sizeof lists / sizeof *lists; i++) {
        cJSON_ArrayForEach(holder, json_member(snapshot->json, lists[i]))
        {
            if (whole_member(holder, "id") == id)
                return json_member(holder, "fields");
        }
    }
    return id ? NULL : json_member(snapshot->json, "fields");
}

double orr_client_number(const cJSON *fields, const char *name, int index)
{
    const cJSON *value = json_member(fields, name);
    value = cJSON_IsArray(value) ? cJSON_GetArrayItem(value, index) : index == 0 ? value : NULL;
    if (cJSON_IsBool(value) || cJSON_IsNull(value))
        return cJSON_IsTrue(value);
    return cJSON_GetNumberValue(value);
}

const char *orr_client_choice(const cJSON *fields, const char *name)
{
    return text_member(fields, name);
}

bool orr_client_read_game_event(const cJSON *event, orr_client_game_event *read)
{
    if (strcmp(text_member(event, "kind"), "game") != 0)
        return false;
    *read = (orr_client_game_event){
        .tick = whole_member(event, "tick"),
        .name = text_member(event, "event"),
        .text = text_member(event, "text"),
        .entity = (uint32_t)whole_member(event, "entity"),
        .other = (uint32_t)whole_member(event, "other"),
        .amount = orr_client_number(event, "amount", 0),
    };
    for (int i = 0; i < 3; i++)
        read->vector[i] = orr_client_number(event, "vector", i);
    return true;
}
