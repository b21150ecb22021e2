#include "sim/state/record.h"

#include <string.h>

uint32_t item_size(const orr_field *field)
{
    return field->type == ORR_RECORD ? field->record->size : TYPE_SIZE(field->type);
}

field_items items_of(const orr_field *field, const void *record)
{
    const unsigned char *base = record;
    field_items items = {base + field->offset, field->count, item_size(field)};
    if (field->flags & ORR_FIELD_LIST) {
        memcpy(&items.bytes, base + field->offset, sizeof items.bytes);
        memcpy(&items.count, base + field->count_offset, sizeof items.count);
    }
    return items;
}

bool field_applies(const orr_field *field, const void *record)
{
    if (field->kinds == 0)
        return true;
    uint32_t kind;
    memcpy(&kind, record, sizeof kind);
    return kind < ORR_KIND_COUNT && (field->kinds >> kind & 1);
}

static void append(char *path, size_t size, const char *text)
{
    size_t used = strlen(path);
    while (*text && used + 1 < size)
        path[used++] = *text++;
    path[used] = 0;
}

orr_status refuse(orr_error *error, orr_status status, const char *field, const char *reason)
{
    *error = (orr_error){.status = status, .reason = reason};
    if (field)
        append(error->field, sizeof error->field, field);
    return status;
}

orr_status out_of_memory(orr_error *error)
{
    return refuse(error, ORR_NO_MEMORY, NULL, "there is not enough memory");
}

orr_status blame(orr_error *error, const char *name, uint32_t index)
{
    char path[sizeof error->field] = "";
    append(path, sizeof path, name);
    if (index != NO_INDEX) {
        char digits[16] = {[14] = ']'};
        int at = 14;
        do
            digits[--at] = (char)('0' + index % 10);
        while ((index /= 10) > 0);
        digits[--at] = '[';
        append(path, sizeof path, digits + at);
    }
    if (error->field[0])
        append(path, sizeof path, ".");
    append(path, sizeof path, error->field);
    memcpy(error->field, path, sizeof path);
    return error->status;
}

static double number_at(int32_t type, const unsigned char *bytes)
{
    union {
        double f64;
        float f32;
        int32_t i32;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value;
    switch (type) {
    case ORR_F64:
        memcpy(&value, bytes, 8);
        return value.f64;
    case ORR_U64:
        memcpy(&value, bytes, 8);
        return (double)value.u64;
    case ORR_U16:
        memcpy(&value, bytes, 2);
        return value.u16;
    case ORR_BOOL:
        return *bytes;
    default:
        memcpy(&value, bytes, 4);
        return type == ORR_F32 ? (double)value.f32 : type == ORR_I32 ? (double)value.i32 : (double)value.u32;
    }
}

orr_status check_field(const orr_field *field, const void *value, orr_error *error)
{
    field_items items = items_of(field, value);
    if (items.count > field->count)
        return refuse(error, ORR_INVALID, field->name, "has too many items");
    if (items.count > 0 && !items.bytes)
        return refuse(error, ORR_INVALID, field->name, "is NULL");
    double squared = 0;
    for (uint32_t i = 0; i < items.count; i++) {
        const unsigned char *item = items.bytes + (size_t)i * items.size;
        uint32_t index = field->count > 1 ? i : NO_INDEX;
        if (field->type == ORR_RECORD) {
            if (check_record(field->record, item, error) != ORR_OK)
                return blame(error, field->name, index);
            continue;
        }
        double number = number_at(field->type, item);
        if (!(number >= field->min && number <= field->max)) {
            refuse(error, ORR_INVALID, NULL, "is out of range");
            return blame(error, field->name, index);
        }
        squared += number * number;
    }
    if ((field->flags & ORR_FIELD_UNIT) && !(squared > 0.999 && squared < 1.001))
        return refuse(error, ORR_INVALID, field->name, "does not have length 1");
    return ORR_OK;
}

orr_status check_record(const orr_record *record, const void *value, orr_error *error)
{
    for (uint32_t i = 0; i < record->field_count; i++) {
        const orr_field *field = &record->fields[i];
        if (field_applies(field, value) && check_field(field, value, error) != ORR_OK)
            return error->status;
    }
    return ORR_OK;
}

bool covers_every_byte(const orr_record *record)
{
    uint32_t covered = 0;
    for (uint32_t i = 0; i < record->field_count; i++) {
        const orr_field *field = &record->fields[i];
        if (field->offset != covered || (field->type == ORR_RECORD && !covers_every_byte(field->record)))
            return false;
        covered += field->count * item_size(field);
    }
    return covered == record->size;
}
