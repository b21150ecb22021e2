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

void set_defaults(const orr_record *record, void *items, size_t count)
{
    const void *defaults = orr_get_defaults(record);
    if (!defaults)
        memset(items, 0, count * record->size);
    for (size_t i = 0; defaults && i < count; i++)
        memcpy((unsigned char *)items + i * record->size, defaults, record->size);
}

double number_at(int32_t type, const unsigned char *bytes)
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
    // A height map has millions of numbers, and none can be out of range.
    if (field->type == ORR_U16 && field->min <= 0 && field->max >= UINT16_MAX)
        return ORR_OK;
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
