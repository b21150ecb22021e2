#include "sim/state/codec.h"

#include <stdlib.h>

#include "sim/math/mix.h"
#include "sim/state/record.h"

void write_unsigned(byte_writer *writer, uint64_t value, uint32_t size)
{
    if (writer->size + size <= writer->capacity)
        for (uint32_t i = 0; i < size; i++)
            writer->bytes[writer->size + i] = (unsigned char)(value >> 8 * i);
    writer->size += size;
}

uint64_t read_unsigned(byte_reader *reader, uint32_t size)
{
    reader->failed |= reader->size - reader->at < size;
    if (reader->failed)
        return 0;
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; i++)
        value |= (uint64_t)reader->bytes[reader->at++] << 8 * i;
    return value;
}

// A number's bits, whatever its type and this machine's byte order.
static uint64_t load_bits(const unsigned char *item, uint32_t size)
{
    uint16_t bits16;
    uint32_t bits32;
    uint64_t bits64;
    switch (size) {
    case 1:
        return *item;
    case 2:
        memcpy(&bits16, item, sizeof bits16);
        return bits16;
    case 4:
        memcpy(&bits32, item, sizeof bits32);
        return bits32;
    default:
        memcpy(&bits64, item, sizeof bits64);
        return bits64;
    }
}

static void store_bits(unsigned char *item, uint32_t size, uint64_t bits)
{
    uint16_t bits16 = (uint16_t)bits;
    uint32_t bits32 = (uint32_t)bits;
    if (size == 1)
        *item = bits != 0;
    else if (size == 2)
        memcpy(item, &bits16, sizeof bits16);
    else if (size == 4)
        memcpy(item, &bits32, sizeof bits32);
    else
        memcpy(item, &bits, sizeof bits);
}

typedef void number_visitor(void *context, uint64_t bits, uint32_t size);

static void visit_numbers(const orr_record *record, const void *value, number_visitor *visit, void *context)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (!field_applies(field, value))
            continue;
        field_items items = items_of(field, value);
        if (field->flags & ORR_FIELD_LIST)
            visit(context, items.count, 4);
        for (size_t i = 0; i < items.count; i++) {
            const unsigned char *item = items.bytes + i * items.size;
            if (field->type == ORR_RECORD)
                visit_numbers(field->record, item, visit, context);
            else
                visit(context, load_bits(item, items.size), items.size);
        }
    }
}

static void write_number(void *writer, uint64_t bits, uint32_t size)
{
    write_unsigned(writer, bits, size);
}

void write_record(byte_writer *writer, const orr_record *record, const void *value)
{
    visit_numbers(record, value, write_number, writer);
}

static void hash_number(void *hash, uint64_t bits, uint32_t size)
{
    (void)size;
    *(uint64_t *)hash = mix(*(uint64_t *)hash, bits);
}

uint64_t hash_record(const orr_record *record, const void *value)
{
    uint64_t hash = 0;
    visit_numbers(record, value, hash_number, &hash);
    return hash;
}

// Where to put a field's `count` items: in the record, or in a new list. NULL if there is no memory.
static unsigned char *make_items(const orr_field *field, unsigned char *value, uint32_t count)
{
    if (!(field->flags & ORR_FIELD_LIST) || count == 0)
        return value + field->offset;
    unsigned char *list = calloc(count, item_size(field));
    if (list) {
        memcpy(value + field->offset, &list, sizeof list);
        memcpy(value + field->count_offset, &count, sizeof count);
    }
    return list;
}

void read_record(byte_reader *reader, const orr_record *record, void *value)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (!field_applies(field, value))
            continue;
        uint32_t count = field->count;
        if (field->flags & ORR_FIELD_LIST) {
            count = (uint32_t)read_unsigned(reader, 4);
            reader->failed |= count > field->count || count > reader->size - reader->at;
        }
        unsigned char *item = reader->failed ? NULL : make_items(field, value, count);
        reader->no_memory |= !item && !reader->failed;
        reader->failed |= !item;
        if (item && (field->flags & ORR_FIELD_LIST) && field->type == ORR_RECORD)
            set_defaults(field->record, item, count);
        uint32_t size = item_size(field);
        for (uint32_t i = 0; i < count && !reader->failed; i++, item += size) {
            if (field->type == ORR_RECORD)
                read_record(reader, field->record, item);
            else
                store_bits(item, size, read_unsigned(reader, size));
        }
    }
}

void release_record(const orr_record *record, void *value)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (!field_applies(field, value))
            continue;
        field_items items = items_of(field, value);
        unsigned char *owned = (unsigned char *)items.bytes;
        for (size_t i = 0; field->type == ORR_RECORD && i < items.count; i++)
            release_record(field->record, owned + i * items.size);
        if (field->flags & ORR_FIELD_LIST)
            free(owned);
    }
}

bool copy_record(const orr_record *record, const void *value, void *copy)
{
    memset(copy, 0, record->size);
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (!field_applies(field, value))
            continue;
        field_items items = items_of(field, value);
        unsigned char *copies = make_items(field, copy, items.count);
        if (!copies)
            return false;
        if (field->type != ORR_RECORD && items.count > 0)
            memcpy(copies, items.bytes, (size_t)items.count * items.size);
        for (size_t i = 0; field->type == ORR_RECORD && i < items.count; i++)
            if (!copy_record(field->record, items.bytes + i * items.size, copies + i * items.size))
                return false;
    }
    return true;
}

bool records_equal(const orr_record *record, const void *a, const void *b)
{
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (!field_applies(field, a))
            continue;
        field_items first = items_of(field, a);
        field_items second = items_of(field, b);
        if (first.count != second.count)
            return false;
        if (first.bytes == second.bytes)
            continue;
        for (size_t at = 0; at < (size_t)first.count * first.size; at += first.size) {
            bool equal = field->type == ORR_RECORD
                             ? records_equal(field->record, first.bytes + at, second.bytes + at)
                             : memcmp(first.bytes + at, second.bytes + at, first.size) == 0;
            if (!equal)
                return false;
        }
    }
    return true;
}
