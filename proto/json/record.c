#include "proto/json/record.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct items {
    const char *bytes;
    uint32_t count;
} items;

const orr_field *record_find_field(const orr_record *record, const char *name)
{
    for (uint32_t i = 0; i < record->field_count; i++)
        if (strcmp(record->fields[i].name, name) == 0)
            return &record->fields[i];
    return NULL;
}

static size_t field_item_size(const orr_field *field)
{
    static const size_t sizes[] = {[ORR_F64] = 8, [ORR_F32] = 4, [ORR_I32] = 4, [ORR_U16] = 2,
                                   [ORR_U32] = 4, [ORR_U64] = 8, [ORR_BOOL] = 1};
    return field->type == ORR_RECORD ? field->record->size : sizes[field->type];
}

bool field_is_array(const orr_field *field)
{
    return field->count != 1 || (field->flags & ORR_FIELD_LIST);
}

bool record_is_array(const orr_record *record)
{
    return record->field_count == 1 && field_is_array(record->fields);
}

static items get_items(const orr_field *field, const void *data)
{
    items found = {(const char *)data + field->offset, field->count};
    if (field->flags & ORR_FIELD_LIST) {
        memcpy(&found.bytes, (const char *)data + field->offset, sizeof found.bytes);
        memcpy(&found.count, (const char *)data + field->count_offset, sizeof found.count);
    }
    return found;
}

static bool record_equal(const orr_record *record, const void *a, const void *b)
{
    for (uint32_t i = 0; i < record->field_count; i++)
        if (!field_equal(&record->fields[i], a, b))
            return false;
    return true;
}

bool field_equal(const orr_field *field, const void *a, const void *b)
{
    items left = get_items(field, a), right = get_items(field, b);
    size_t size = field_item_size(field);
    if (left.count != right.count)
        return false;
    if (field->type != ORR_RECORD)
        return !left.count || memcmp(left.bytes, right.bytes, left.count * size) == 0;
    for (uint32_t i = 0; i < left.count; i++)
        if (!record_equal(field->record, left.bytes + i * size, right.bytes + i * size))
            return false;
    return true;
}

static void write_i32(json_writer *out, const char *key, const char *const *choices, int32_t value)
{
    for (int32_t i = 0; choices && choices[i]; i++) {
        if (i == value) {
            json_string(out, key, choices[i]);
            return;
        }
    }
    json_int(out, key, value);
}

static void write_item(json_writer *out, const char *key, const orr_field *field, const void *item)
{
    switch (field->type) {
    case ORR_F64:
        json_double(out, key, *(const double *)item);
        break;
    case ORR_F32:
        json_float(out, key, *(const float *)item);
        break;
    case ORR_I32:
        write_i32(out, key, field->choices, *(const int32_t *)item);
        break;
    case ORR_U16:
        json_uint(out, key, *(const uint16_t *)item);
        break;
    case ORR_U32:
        json_uint(out, key, *(const uint32_t *)item);
        break;
    case ORR_U64:
        (*(const uint64_t *)item > JSON_MAX_INTEGER ? json_hash : json_uint)(out, key,
                                                                             *(const uint64_t *)item);
        break;
    case ORR_BOOL:
        json_bool(out, key, *(const bool *)item);
        break;
    default:
        if (record_is_array(field->record))
            json_field(out, key, field->record->fields, item);
        else
            json_record(out, key, field->record, item);
    }
}

void json_field(json_writer *out, const char *key, const orr_field *field, const void *data)
{
    items found = get_items(field, data);
    if (!field_is_array(field)) {
        write_item(out, key, field, found.bytes);
        return;
    }
    size_t size = field_item_size(field);
    json_begin_array(out, key);
    for (uint32_t i = 0; i < found.count; i++)
        write_item(out, NULL, field, found.bytes + i * size);
    json_end_array(out);
}

void json_fields(json_writer *out, const orr_record *record, const void *data, const void *base)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if ((field->flags & FIELD_BY_HAND) || (base && field_equal(field, data, base)))
            continue;
        if (base && field->type == ORR_RECORD && !field_is_array(field)) {
            json_begin_object(out, field->name);
            json_fields(out, field->record, get_items(field, data).bytes, get_items(field, base).bytes);
            json_end_object(out);
        } else {
            json_field(out, field->name, field, data);
        }
    }
}

void json_record(json_writer *out, const char *key, const orr_record *record, const void *data)
{
    json_begin_object(out, key);
    json_fields(out, record, data, NULL);
    json_end_object(out);
}

// The range is checked after rounding, because a float's short spelling may lie just outside it.
static bool read_float(const json_reader *in, const cJSON *value, const orr_field *field, float *result)
{
    double number = 0;
    if (!json_read_double(in, value, -FLT_MAX, FLT_MAX, &number))
        return false;
    *result = (float)number;
    return (*result >= field->min && *result <= field->max) ||
           json_read_double(in, value, field->min, field->max, &number);
}

static bool read_integer(const json_reader *in, const cJSON *value, const orr_field *field, void *item)
{
    double most = field->type == ORR_I32 ? INT32_MAX : field->type == ORR_U16 ? UINT16_MAX : UINT32_MAX;
    double least = field->type == ORR_I32 ? INT32_MIN : 0;
    int64_t number = 0;
    if (!json_read_int(in, value, (int64_t)fmax(field->min, least), (int64_t)fmin(field->max, most), &number))
        return false;
    if (field->type == ORR_U16)
        *(uint16_t *)item = (uint16_t)number;
    else
        *(uint32_t *)item = (uint32_t)number;
    return true;
}

static bool read_item(const json_reader *in, const cJSON *value, const orr_field *field, void *item,
                      arena *memory)
{
    switch (field->type) {
    case ORR_F64:
        return json_read_double(in, value, field->min, field->max, item);
    case ORR_F32:
        return read_float(in, value, field, item);
    case ORR_U64:
        return cJSON_IsString(value) ? json_read_hash(in, value, item) : json_read_u64(in, value, item);
    case ORR_BOOL:
        return json_read_bool(in, value, item);
    case ORR_RECORD:
        return record_is_array(field->record)
                   ? json_read_field(in, value, field->record->fields, item, memory)
                   : json_read_record(in, value, field->record, NULL, item, memory);
    default:
        return field->choices ? json_read_choice(in, value, field->choices, item)
                              : read_integer(in, value, field, item);
    }
}

void *default_records(arena *memory, const orr_record *record, size_t count)
{
    char *records = arena_allocate(memory, count, record->size);
    const void *defaults = orr_get_defaults(record);
    for (size_t i = 0; defaults && i < count; i++)
        memcpy(records + i * record->size, defaults, record->size);
    return records;
}

bool json_read_field(const json_reader *in, const cJSON *value, const orr_field *field, void *data,
                     arena *memory)
{
    char *item = (char *)data + field->offset;
    if (!value || !field_is_array(field))
        return !value || read_item(in, value, field, item, memory);
    bool list = field->flags & ORR_FIELD_LIST;
    size_t size = field_item_size(field);
    uint32_t count = 0;
    if (!json_read_array(in, value, list ? 0 : field->count, field->count, &count))
        return false;
    if (list) {
        item = !count                      ? NULL
               : field->type == ORR_RECORD ? default_records(memory, field->record, count)
                                           : arena_allocate(memory, count, size);
        memcpy((char *)data + field->offset, &item, sizeof item);
        memcpy((char *)data + field->count_offset, &count, sizeof count);
    }
    for (const cJSON *child = value->child; child && item; child = child->next, item += size)
        if (!read_item(in, child, field, item, memory))
            return false;
    return true;
}

static bool check_other_key(const json_reader *in, const cJSON *member, const orr_record *record,
                            const char *const *other_keys)
{
    if (in->lenient || find_word(other_keys, member->string) >= 0)
        return true;
    size_t others = 0;
    while (other_keys && other_keys[others])
        others++;
    const char **keys = allocate(others + record->field_count + 1, sizeof *keys);
    for (size_t i = 0; i < others + record->field_count; i++)
        keys[i] = i < others ? other_keys[i] : record->fields[i - others].name;
    json_unknown_key(in, member, keys);
    free(keys);
    return false;
}

bool json_read_record(const json_reader *in, const cJSON *object, const orr_record *record,
                      const char *const *other_keys, void *data, arena *memory)
{
    if (!json_read_object(in, object))
        return false;
    uint32_t next = 0; // members that a program wrote come in the table's order
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next) {
        bool in_order = next < record->field_count && strcmp(record->fields[next].name, member->string) == 0;
        const orr_field *field = in_order ? &record->fields[next] : record_find_field(record, member->string);
        if (field ? !(field->flags & FIELD_BY_HAND) && !json_read_field(in, member, field, data, memory)
                  : !check_other_key(in, member, record, other_keys))
            return false;
        next = field ? (uint32_t)(field - record->fields) + 1 : next;
    }
    return true;
}
