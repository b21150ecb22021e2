#include "clients/c/compact_json.h"

#include "clients/c/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Takes the value, and returns it or NULL. A NULL key adds to a list.
static cJSON *put(bool *ok, cJSON *parent, const char *key, cJSON *value)
{
    if (key ? cJSON_AddItemToObject(parent, key, value) : cJSON_AddItemToArray(parent, value))
        return value;
    cJSON_Delete(value);
    *ok = false;
    return NULL;
}

static void put_number(bool *ok, cJSON *parent, const char *key, uint64_t value)
{
    put(ok, parent, key, cJSON_CreateNumber((double)value));
}

static cJSON *build_value(compact_type type, double value)
{
    return type == COMPACT_BOOL               ? cJSON_CreateBool(value != 0)
           : type == COMPACT_ID && value == 0 ? cJSON_CreateNull()
                                              : cJSON_CreateNumber(value);
}

static cJSON *parent_of(bool *ok, cJSON *entity, const compact_field *field)
{
    if (!*field->group)
        return entity;
    cJSON *group = json_member(entity, field->group);
    if (!group)
        group = put(ok, entity, field->group, field->item ? cJSON_CreateArray() : cJSON_CreateObject());
    cJSON *item = field->item ? cJSON_GetArrayItem(group, (int)field->item - 1) : group;
    return item ? item : put(ok, group, NULL, cJSON_CreateObject());
}

static cJSON *put_entity(bool *ok, cJSON *list, const compact_snapshot *snapshot,
                         const compact_entity *entity)
{
    const compact_layout *layout = &snapshot->schema->layouts[entity->layout];
    cJSON *object = put(ok, list, NULL, cJSON_CreateObject());
    put_number(ok, object, "id", entity->id);
    put(ok, object, "kind", cJSON_CreateString(layout->kind));
    if (entity->name)
        put(ok, object, "name", cJSON_CreateString(entity->name));
    if (*layout->mode)
        put(ok, object, "mode", cJSON_CreateString(layout->mode));
    if (entity->tick != snapshot->tick)
        put_number(ok, object, "tick", entity->tick);
    const int64_t *row = entity->row;
    for (uint32_t f = 0; f < layout->field_count; f++) {
        const compact_field *field = &layout->fields[f];
        cJSON *parent = parent_of(ok, object, field);
        if (field->count > 1)
            parent = put(ok, parent, field->name, cJSON_CreateArray());
        for (uint32_t i = 0; i < field->count; i++)
            put(ok, parent, field->count > 1 ? NULL : field->name,
                build_value(field->type, (double)*row++ / field->scale));
    }
    return object;
}

static void put_fields(bool *ok, cJSON *object, const compact_schema *schema, const compact_holder *holder)
{
    cJSON *fields = put(ok, object, "fields", cJSON_CreateObject());
    const double *value = holder->values;
    for (uint32_t f = 0; f < holder->set->field_count; f++) {
        const compact_rule_field *field = &schema->rule_fields[holder->set->fields[f]];
        cJSON *parent = field->count > 1 ? put(ok, fields, field->name, cJSON_CreateArray()) : fields;
        for (uint32_t i = 0; i < field->count; i++, value++) {
            bool is_choice = field->type == COMPACT_CHOICE && *value >= 0 && *value < field->choice_count;
            put(ok, parent, field->count > 1 ? NULL : field->name,
                is_choice ? cJSON_CreateString(field->choices[(uint32_t)*value])
                          : build_value(field->type, *value));
        }
    }
}

static cJSON *put_static(bool *ok, cJSON *message, uint32_t id)
{
    cJSON *list = json_member(message, "statics");
    cJSON *object =
        put(ok, list ? list : put(ok, message, "statics", cJSON_CreateArray()), NULL, cJSON_CreateObject());
    put_number(ok, object, "id", id);
    return object;
}

static void put_world(bool *ok, cJSON *message, const compact_snapshot *snapshot)
{
    cJSON *list = put(ok, message, "entities", cJSON_CreateArray());
    const compact_holder *holders = snapshot->holders;
    for (uint32_t i = 0, j = 0; i <= snapshot->entity_count; i++) {
        uint64_t id = i < snapshot->entity_count ? snapshot->entities[i].id : UINT64_MAX;
        cJSON *entity = id != UINT64_MAX ? put_entity(ok, list, snapshot, &snapshot->entities[i]) : NULL;
        for (; j < snapshot->holder_count && holders[j].id <= id; j++) {
            cJSON *owner = holders[j].id == id ? entity
                           : holders[j].id     ? put_static(ok, message, holders[j].id)
                                               : message;
            put_fields(ok, owner, snapshot->schema, &holders[j]);
        }
    }
}

static void put_pace(bool *ok, cJSON *message, const compact_pace *pace)
{
    cJSON *object = put(ok, message, "pace", cJSON_CreateObject());
    put_number(ok, object, "queue", pace->queue);
    put_number(ok, object, "late", pace->late);
    put_number(ok, object, "merged", pace->merged);
    put_number(ok, object, "repeated", pace->repeated);
    if (pace->has_lead)
        put(ok, object, "lead", cJSON_CreateNumber((double)pace->lead));
}

static cJSON *build_base64(const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *text = calloc((size + 2) / 3 * 4 + 1, 1), *end = text;
    for (size_t at = 0; text && at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            *end++ = digits[at + i <= size ? bits >> (18 - 6 * i) & 63 : 64];
    }
    cJSON *value = text ? cJSON_CreateString(text) : NULL;
    free(text);
    return value;
}

static void put_extra(bool *ok, cJSON *message, const char *text)
{
    cJSON *extra = cJSON_Parse(text);
    *ok = *ok && cJSON_IsObject(extra);
    for (const cJSON *member = *ok ? extra->child : NULL; member; member = member->next)
        put(ok, message, member->string, cJSON_Duplicate(member, true));
    cJSON_Delete(extra);
}

cJSON *orr_compact_to_json(const compact_snapshot *snapshot)
{
    bool ok = true;
    cJSON *message = cJSON_CreateObject();
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, snapshot->hash);
    put(&ok, message, "type", cJSON_CreateString("snapshot"));
    put_number(&ok, message, "tick", snapshot->tick);
    put(&ok, message, "hash", cJSON_CreateString(hash));
    put_number(&ok, message, "ack", snapshot->ack);
    put_number(&ok, message, "ack_tick", snapshot->ack_tick);
    if (snapshot->has_pace)
        put_pace(&ok, message, &snapshot->pace);
    put_world(&ok, message, snapshot);
    put(&ok, message, "events", cJSON_CreateArray());
    if (snapshot->exact && snapshot->exact_tick == snapshot->tick)
        put(&ok, message, "exact", build_base64(snapshot->exact, snapshot->exact_size));
    if (snapshot->extra)
        put_extra(&ok, message, snapshot->extra);
    if (ok)
        return message;
    cJSON_Delete(message);
    return NULL;
}
