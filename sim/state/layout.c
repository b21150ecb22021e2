#include "sim/state/layout.h"

#include <string.h>

void write_name(byte_writer *writer, const char *name)
{
    do
        write_unsigned(writer, (unsigned char)*name, 1);
    while (*name++);
}

bool read_name_if(byte_reader *reader, const char *name)
{
    size_t size = strlen(name) + 1;
    if (reader->failed || reader->size - reader->at < size ||
        memcmp(reader->bytes + reader->at, name, size) != 0)
        return false;
    reader->at += size;
    return true;
}

// A list's limit may rise from one release to the next; the length of an array may not change.
static uint32_t fixed_count(const orr_field *field)
{
    return field->flags & ORR_FIELD_LIST ? 0 : field->count;
}

void write_layout(byte_writer *writer, const orr_record *record)
{
    write_unsigned(writer, record->field_count, 1);
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        write_name(writer, field->name);
        write_unsigned(writer, (uint64_t)field->type, 1);
        write_unsigned(writer, fixed_count(field), 2);
        write_unsigned(writer, field->kinds, 2);
        if (field->type == ORR_RECORD)
            write_layout(writer, field->record);
    }
}

static bool read_field(byte_reader *reader, const orr_record *record, layout_pool *pool, orr_field *stored)
{
    const orr_field *field = record->fields;
    while (!read_name_if(reader, field->name))
        if (++field == record->fields + record->field_count)
            return false;
    *stored = *field;
    uint64_t type = read_unsigned(reader, 1);
    uint64_t count = read_unsigned(reader, 2);
    stored->kinds = (uint32_t)read_unsigned(reader, 2);
    // A kind may gain a field later; one that never had it would write over another member of the union.
    bool kinds_fit =
        field->kinds == 0 ? stored->kinds == 0 : stored->kinds != 0 && !(stored->kinds & ~field->kinds);
    if (type != (uint64_t)field->type || count != fixed_count(field) || !kinds_fit)
        return false;
    if (field->type == ORR_RECORD)
        stored->record = read_layout(reader, field->record, pool);
    return field->type != ORR_RECORD || stored->record;
}

const orr_record *read_layout(byte_reader *reader, const orr_record *record, layout_pool *pool)
{
    uint32_t count = (uint32_t)read_unsigned(reader, 1);
    if (count == 0 || pool->record_count == MAX_LAYOUT_RECORDS ||
        count > MAX_LAYOUT_FIELDS - pool->field_count)
        return NULL;
    orr_field *fields = &pool->fields[pool->field_count];
    orr_record *stored = &pool->records[pool->record_count++];
    pool->field_count += count;
    *stored = (orr_record){record->name, record->size, fields, count};
    for (uint32_t i = 0; i < count; i++) {
        if (!read_field(reader, record, pool, &fields[i]))
            return NULL;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (fields[earlier].offset == fields[i].offset && fields[earlier].name == fields[i].name)
                return NULL;
    }
    // The first field is the key or the kind, which decides how the rest is read.
    return fields[0].offset == record->fields[0].offset ? stored : NULL;
}
