// A list of a welcome and deltas, as a faulty server might send them.
#include "clients/c/deltas.h"
#include "clients/c/level.h"
#include "clients/c/orrery_client.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cJSON *messages = cJSON_ParseWithLength((const char *)data, size);
    delta_reader reader = {0};
    orr_deltas_restart(&reader, cJSON_GetArrayItem(messages, 0));
    level_reader level = {0};
    if (orr_level_read_welcome(&level, cJSON_GetArrayItem(messages, 0)))
        orr_level_read_events(&level, cJSON_GetObjectItem(cJSON_GetArrayItem(messages, 1), "events"));
    cJSON *delta = cJSON_GetArrayItem(messages, 1);
    for (; cJSON_IsObject(delta) && orr_deltas_apply(&reader, delta); delta = delta->next) {
        orr_client_message snapshot = {.json = delta};
        orr_client_find(&snapshot, 7, &(orr_client_entity){0});
        orr_client_number(orr_client_fields(&snapshot, 7), "ammo", 1);
        orr_client_read_game_event(cJSON_GetArrayItem(cJSON_GetObjectItem(delta, "events"), 0),
                                   &(orr_client_game_event){0});
    }
    orr_deltas_restart(&reader, NULL);
    cJSON_Delete(messages);
    orr_level_forget(&level);
    return 0;
}
