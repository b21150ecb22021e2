#include "clients/c/deltas.h"

#include "clients/c/values.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ROW_LENGTH = 4096
};

// Doubles hold the protocol's integers exactly.
typedef struct delta_entity {
    double id;
    const cJSON *layout; // NULL for the room and for a static, which have only fields
    cJSON *fields;       // or NULL
    char *name;
    size_t length;
    double *row, *trend; // one block
} delta_entity;

static void free_entity(delta_entity *entity)
{
    free(entity->name);
    free(entity->row);
    cJSON_Delete(entity->fields);
}

static void forget_all(delta_reader *reader)
{
    while (reader->count)
        free_entity(&reader->entities[--reader->count]);
}

void orr_deltas_restart(delta_reader *reader, const cJSON *welcome)
{
    forget_all(reader);
    free(reader->entities);
    cJSON_Delete(reader->layouts);
    *reader = (delta_reader){.layouts = cJSON_Duplicate(json_member(welcome, "layouts"), true)};
}

// Where that id is or would go.
static size_t position_of(const delta_reader *reader, double id)
{
    size_t low = 0, high = reader->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reader->entities[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static delta_entity *find(const delta_reader *reader, const cJSON *id)
{
    size_t at = position_of(reader, cJSON_GetNumberValue(id));
    return at < reader->count && reader->entities[at].id == cJSON_GetNumberValue(id) ? &reader->entities[at]
                                                                                     : NULL;
}

static void forget(delta_reader *reader, const cJSON *id)
{
    delta_entity *entity = find(reader, id);
    if (!entity)
        return;
    free_entity(entity);
    reader->count--;
    memmove(entity, entity + 1, (size_t)(reader->entities + reader->count - entity) * sizeof *entity);
}

static bool add_numbers(double *sums, size_t length, const cJSON *first)
{
    for (size_t i = 0; i < length && cJSON_IsNumber(first); first = first->next)
        sums[i++] += first->valuedouble;
    return !first;
}

static size_t count_of(const cJSON *field)
{
    const cJSON *count = json_member(field, "count");
    return count && count->valueint >= 0 && count->valueint <= MAX_ROW_LENGTH ? (size_t)count->valueint : 1;
}

static size_t row_length(const cJSON *layout)
{
    size_t length = 0;
    const cJSON *field;
    cJSON_ArrayForEach(field, json_member(layout, "fields")) length += count_of(field);
    return length;
}

// NULL if memory ran out.
static delta_entity *insert(delta_reader *reader, double id)
{
    if (reader->count == reader->capacity) {
        size_t capacity = 2 * reader->capacity + 16;
        delta_entity *entities = realloc(reader->entities, capacity * sizeof *entities);
        if (!entities)
            return NULL;
        reader->entities = entities;
        reader->capacity = capacity;
    }
    size_t at = position_of(reader, id);
    memmove(reader->entities + at + 1, reader->entities + at, (reader->count++ - at) * sizeof(delta_entity));
    reader->entities[at] = (delta_entity){.id = id};
    return &reader->entities[at];
}

static bool add(delta_reader *reader, const cJSON *entry)
{
    const cJSON *id = entry->child, *index = cJSON_GetArrayItem(entry, 1),
                *name = cJSON_GetArrayItem(entry, 2);
    const cJSON *layout = name ? cJSON_GetArrayItem(reader->layouts, index->valueint) : NULL;
    size_t length = row_length(layout);
    if (!layout || !cJSON_IsNumber(id) || length > MAX_ROW_LENGTH)
        return false;
    forget(reader, id);
    delta_entity *entity = insert(reader, id->valuedouble);
    if (!entity || !(entity->row = calloc(2 * length + 1, sizeof(double))))
        return false;
    entity->layout = layout;
    entity->length = length;
    entity->trend = entity->row + length;
    if (cJSON_IsString(name) && !(entity->name = strdup(name->valuestring)))
        return false;
    return add_numbers(entity->row, length, name->next);
}

static void unset_fields(delta_reader *reader, const cJSON *id)
{
    delta_entity *entity = find(reader, id);
    if (!entity || !entity->layout) {
        forget(reader, id);
        return;
    }
    cJSON_Delete(entity->fields);
    entity->fields = NULL;
}

static bool set_fields(delta_reader *reader, const cJSON *entry)
{
    const cJSON *id = entry->child, *changes = cJSON_GetArrayItem(entry, 1), *value;
    if (!cJSON_IsNumber(id) || !cJSON_IsObject(changes))
        return false;
    delta_entity *entity = find(reader, id);
    entity = entity ? entity : insert(reader, id->valuedouble);
    if (!entity || (!entity->fields && !(entity->fields = cJSON_CreateObject())))
        return false;
    cJSON_ArrayForEach(value, changes)
    {
        cJSON *copy = cJSON_Duplicate(value, true);
        if (!cJSON_ReplaceItemInObjectCaseSensitive(entity->fields, value->string, copy) &&
            !cJSON_AddItemToObject(entity->fields, value->string, copy)) {
            cJSON_Delete(copy);
            return false;
        }
    }
    return true;
}

static cJSON *build_value(const cJSON *field, double integer)
{
    const char *type = cJSON_GetStringValue(json_member(field, "type"));
    if (type && strcmp(type, "bool") == 0)
        return cJSON_CreateBool(integer != 0);
    if (type && strcmp(type, "id") == 0)
        return integer != 0 ? cJSON_CreateNumber(integer) : cJSON_CreateNull();
    double scale = cJSON_GetNumberValue(json_member(field, "scale"));
    return cJSON_CreateNumber(scale >= 1 ? integer / scale : integer);
}

static cJSON *build_field(const cJSON *field, const double *integers)
{
    if (!json_member(field, "count"))
        return build_value(field, *integers);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0, count = count_of(field); list && i < count; i++)
        cJSON_AddItemToArray(list, build_value(field, integers[i]));
    return list;
}

static cJSON *child_at(const cJSON *parent, const cJSON *step)
{
    return cJSON_IsString(step) ? json_member(parent, step->valuestring)
                                : cJSON_GetArrayItem(parent, step->valueint);
}

// Takes the value.
static bool store(cJSON *parent, const cJSON *path, cJSON *value)
{
    const cJSON *step = path ? path->child : NULL;
    for (; step && step->next; step = step->next)
        parent = child_at(parent, step);
    bool stored = false;
    if (step && cJSON_IsString(step) && cJSON_IsObject(parent)) {
        cJSON_DeleteItemFromObjectCaseSensitive(parent, step->valuestring);
        stored = cJSON_AddItemToObject(parent, step->valuestring, value);
    } else if (step && value && cJSON_IsNumber(step) && cJSON_IsArray(parent)) {
        cJSON_DeleteItemFromArray(parent, step->valueint);
        stored = cJSON_InsertItemInArray(parent, step->valueint, value);
    }
    if (!stored)
        cJSON_Delete(value);
    return stored;
}

static bool copy_fields(cJSON *object, const delta_entity *entity)
{
    return !entity->fields ||
           cJSON_AddItemToObjectCS(object, "fields", cJSON_Duplicate(entity->fields, true));
}

static bool build_static(cJSON *snapshot, const delta_entity *entity)
{
    cJSON *list = json_member(snapshot, "statics");
    list = list ? list : cJSON_AddArrayToObject(snapshot, "statics");
    cJSON *object = list ? cJSON_CreateObject() : NULL;
    return cJSON_AddItemToArray(list, object) && cJSON_AddNumberToObject(object, "id", entity->id) &&
           copy_fields(object, entity);
}

static bool build_entity(cJSON *list, const delta_entity *entity)
{
    cJSON *object = cJSON_Duplicate(json_member(entity->layout, "base"), true);
    if (!cJSON_AddItemToArray(list, object) || !cJSON_AddNumberToObject(object, "id", entity->id) ||
        (entity->name && !cJSON_AddStringToObject(object, "name", entity->name)))
        return false;
    const double *integers = entity->row;
    const cJSON *field;
    cJSON_ArrayForEach(field, json_member(entity->layout, "fields"))
    {
        if (!store(object, json_member(field, "path"), build_field(field, integers)))
            return false;
        integers += count_of(field);
    }
    return copy_fields(object, entity);
}

static bool advance(delta_reader *reader, const cJSON *delta)
{
    const cJSON *entry;
    if (cJSON_IsTrue(json_member(delta, "reset")))
        forget_all(reader);
    cJSON_ArrayForEach(entry, json_member(delta, "remove")) forget(reader, entry);
    cJSON_ArrayForEach(entry, json_member(delta, "update"))
    {
        delta_entity *entity = find(reader, entry->child);
        if (!entity || !add_numbers(entity->trend, entity->length, entry->child->next))
            return false;
    }
    for (size_t i = 0; i < reader->count; i++) {
        for (size_t k = 0; k < reader->entities[i].length; k++)
            reader->entities[i].row[k] += reader->entities[i].trend[k];
    }
    cJSON_ArrayForEach(entry, json_member(delta, "add"))
    {
        if (!add(reader, entry))
            return false;
    }
    cJSON_ArrayForEach(entry, json_member(delta, "unset")) unset_fields(reader, entry);
    cJSON_ArrayForEach(entry, json_member(delta, "set"))
    {
        if (!set_fields(reader, entry))
            return false;
    }
    return true;
}

bool orr_deltas_apply(delta_reader *reader, cJSON *delta)
{
    static const char *const spent[] = {"type", "reset", "remove", "update", "add", "unset", "set"};
    if (!advance(reader, delta))
        return false;
    for (size_t i = 0; i < sizeof spent / sizeof *spent; i++)
        cJSON_DeleteItemFromObjectCaseSensitive(delta, spent[i]);
    cJSON *list = cJSON_AddArrayToObject(delta, "entities");
    bool ok = list && cJSON_AddStringToObject(delta, "type", "snapshot");
    for (size_t i = 0; ok && i < reader->count; i++) {
        const delta_entity *entity = &reader->entities[i];
        ok = entity->layout    ? build_entity(list, entity)
             : entity->id == 0 ? copy_fields(delta, entity)
                               : build_static(delta, entity);
    }
    return ok;
}
