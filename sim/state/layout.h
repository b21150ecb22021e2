// An image names the fields that it holds, so that a later release, whose records have more, still reads it.
#pragma once

#include "sim/state/codec.h"

#define MAX_LAYOUT_FIELDS 512
#define MAX_LAYOUT_RECORDS 48

// Room for the records that read_layout makes.
typedef struct layout_pool {
    orr_field fields[MAX_LAYOUT_FIELDS];
    orr_record records[MAX_LAYOUT_RECORDS];
    uint32_t field_count, record_count;
} layout_pool;

void write_name(byte_writer *writer, const char *name);
// Moves past the name only if it is this one.
bool read_name_if(byte_reader *reader, const char *name);

void write_layout(byte_writer *writer, const orr_record *record);

// Today's `record`, cut down to the stored fields in their stored order, for read_record. NULL if one of
// them is not among today's.
const orr_record *read_layout(byte_reader *reader, const orr_record *record, layout_pool *pool);
