#include "clients/c/level.h"

#include "clients/c/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void orr_level_forget(level_reader *level)
{
    level_reader old = *level;
    *level = (level_reader){0};
    cJSON_Delete(old.scenario);
    free(old.entities);
}

static bool keep(level_reader *level, cJSON *sent)
{
    orr_level_forget(level);
    snprintf(level->digest, sizeof level->digest, "%s", text_member(sent, "digest"));
    level->scenario = cJSON_DetachItemFromObjectCaseSensitive(sent, "scenario");
    cJSON *list = json_member(level->scenario, "entities"), *entity;
    level->entities = calloc((size_t)cJSON_GetArraySize(list) + 1, sizeof(cJSON *));
    if (!level->entities || !cJSON_IsArray(list))
        return false;
    cJSON_ArrayForEach(entity, list) level->entities[level->count++] = entity;
    return true;
}

static int compare_id(const void *id, const void *entity)
{
    uint64_t a = *(const uint64_t *)id, b = whole_member(*(cJSON *const *)entity, "id");
    return (a > b) - (a < b);
}

static bool complete(const level_reader *level, cJSON *definition)
{
    if (level->count == 0 || !cJSON_IsObject(definition) || json_member(definition, "shape"))
        return true;
    uint64_t id = whole_member(definition, "id");
    cJSON **first = bsearch(&id, level->entities, level->count, sizeof(cJSON *), compare_id);
    cJSON *shape = first ? json_member(*first, "shape") : NULL;
    return !shape || cJSON_AddItemReferenceToObject(definition, "shape", shape);
}

// All three lists rise by id.
static bool merge_entities(const level_reader *level, cJSON *whole, cJSON *changed, const cJSON *removed)
{
    for (size_t next = 0; next < level->count || changed->child;) {
        uint64_t id = next < level->count ? whole_member(level->entities[next], "id") : UINT64_MAX;
        if (changed->child && whole_member(changed->child, "id") <= id) {
            cJSON *entity = cJSON_DetachItemViaPointer(changed, changed->child);
            next += whole_member(entity, "id") == id;
            if (!cJSON_AddItemToArray(whole, entity) || !complete(level, entity))
                return false;
        } else if (removed && removed->valuedouble == (double)id) {
            removed = removed->next;
            next++;
        } else if (!cJSON_AddItemReferenceToArray(whole, level->entities[next++])) {
            return false;
        }
    }
    return true;
}

static bool merge(const level_reader *level, cJSON *scenario, const cJSON *removed)
{
    cJSON *changed = cJSON_DetachItemFromObjectCaseSensitive(scenario, "entities");
    cJSON *whole = cJSON_IsArray(changed) ? cJSON_AddArrayToObject(scenario, "entities") : NULL;
    bool ok = whole && merge_entities(level, whole, changed, cJSON_GetArrayItem(removed, 0));
    cJSON_Delete(changed);
    for (cJSON *setting = level->scenario->child; ok && setting; setting = setting->next)
        ok = json_member(scenario, setting->string) ||
             cJSON_AddItemReferenceToObject(scenario, setting->string, setting);
    return ok;
}

bool orr_level_read_welcome(level_reader *level, cJSON *welcome)
{
    cJSON *sent = json_member(welcome, "level");
    if (json_member(sent, "scenario") && !keep(level, sent))
        return false;
    if (!sent || strcmp(level->digest, text_member(sent, "digest")) != 0) {
        orr_level_forget(level);
        return true;
    }
    return !level->scenario || merge(level, json_member(welcome, "scenario"), json_member(sent, "removed"));
}

bool orr_level_read_events(const level_reader *level, const cJSON *events)
{
    const cJSON *event;
    cJSON_ArrayForEach(event, events) if (!complete(level, json_member(event, "definition"))) return false;
    return true;
}
