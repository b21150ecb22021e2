#include "packaging/abi/convert.h"

#include <stdlib.h>
#include <string.h>

void *add_block(block **blocks, size_t count, size_t size)
{
    block *added = count < (SIZE_MAX - sizeof *added) / size ? calloc(1, sizeof *added + count * size) : NULL;
    if (!added)
        return NULL;
    added->next = *blocks;
    *blocks = added;
    return added->bytes;
}

void free_blocks(block *blocks)
{
    for (block *next; blocks; blocks = next) {
        next = blocks->next;
        free(blocks);
    }
}

const orr_field *find_field(const orr_record *record, const char *name)
{
    for (uint32_t i = 0; i < record->field_count; i++)
        if (strcmp(record->fields[i].name, name) == 0)
            return &record->fields[i];
    return NULL;
}

static size_t item_size(const orr_field *field)
{
    static const size_t sizes[] = {[ORR_F64] = 8, [ORR_F32] = 4, [ORR_I32] = 4, [ORR_U16] = 2,
                                   [ORR_U32] = 4, [ORR_U64] = 8, [ORR_BOOL] = 1};
    return field->type == ORR_RECORD ? field->record->size : sizes[field->type];
}

static bool same_items(const orr_field *a, const orr_field *b)
{
    if (a->type != ORR_RECORD)
        return true;
    bool same = a->record->size == b->record->size && a->record->field_count == b->record->field_count;
    for (uint32_t i = 0; same && i < a->record->field_count; i++) {
        const orr_field *left = &a->record->fields[i], *right = &b->record->fields[i];
        same =
            strcmp(left->name, right->name) == 0 && left->offset == right->offset && same_items(left, right);
    }
    return same;
}

static bool convert_items(const orr_field *from_field, const char *from, const orr_field *to_field, char *to,
                          uint32_t count, block **blocks)
{
    if (from_field->type != ORR_RECORD)
        memcpy(to, from, count * item_size(from_field));
    for (size_t i = 0; from_field->type == ORR_RECORD && i < count; i++)
        if (!convert(from_field->record, from + i * from_field->record->size, to_field->record,
                     to + i * to_field->record->size, blocks))
            return false;
    return true;
}

static bool convert_list(const orr_field *from_field, const char *from, const orr_field *to_field, char *to,
                         block **blocks)
{
    const char *items;
    uint32_t count;
    memcpy(&items, from + from_field->offset, sizeof items);
    memcpy(&count, from + from_field->count_offset, sizeof count);
    // The world refuses a list that is missing or too long before it reads an item.
    if (items && count <= to_field->count && !same_items(from_field, to_field)) {
        char *copy = add_block(blocks, count, item_size(to_field));
        const void *defaults = now_get_defaults((const now_record *)to_field->record);
        for (size_t i = 0; copy && defaults && i < count; i++)
            memcpy(copy + i * item_size(to_field), defaults, item_size(to_field));
        if (!copy || !convert_items(from_field, items, to_field, copy, count, blocks))
            return false;
        items = copy;
    }
    memcpy(to + to_field->offset, &items, sizeof items);
    memcpy(to + to_field->count_offset, &count, sizeof count);
    return true;
}

// The fields of an entity's other kinds share their bytes with its own.
static bool applies(const orr_field *field, const void *record)
{
    const uint32_t *kind = record;
    return !field->kinds || (*kind < 32 && field->kinds >> *kind & 1);
}

bool convert(const orr_record *from_record, const void *from, const orr_record *to_record, void *to,
             block **blocks)
{
    for (const orr_field *field = from_record->fields; field < from_record->fields + from_record->field_count;
         field++) {
        const orr_field *twin = applies(field, from) ? find_field(to_record, field->name) : NULL;
        if (!twin)
            continue;
        if (field->flags & ORR_FIELD_LIST
                ? !convert_list(field, from, twin, to, blocks)
                : !convert_items(field, (const char *)from + field->offset, twin, (char *)to + twin->offset,
                                 field->count < twin->count ? field->count : twin->count, blocks))
            return false;
    }
    return true;
}
