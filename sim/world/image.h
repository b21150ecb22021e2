// What saved images and exported entities share.
#pragma once

#include "sim/state/codec.h"
#include "sim/world/rows.h"

// The definitions that some rows use, numbered in the order of first use, so that what is written owes
// nothing to the order in which a world happened to meet them.
typedef struct definition_list {
    uint32_t *numbers; // by index in the world: the number + 1, or 0
    uint32_t *indices; // by number
    uint32_t count;
} definition_list;

bool begin_definition_list(definition_list *list, const orr_world *world);
void list_definition(definition_list *list, uint32_t index);
void release_definition_list(definition_list *list);

// With its definition's number in place of the index.
void write_row(byte_writer *writer, table_id id, const void *row, const definition_list *list);

// Reads a count and that many rows, as `stored` lays them out, into memory that the caller frees.
// `indices` turns each definition's number back into an index.
orr_status read_rows(byte_reader *reader, table_id id, const orr_record *stored, const definition_list *list,
                     orr_rows *rows, orr_error *error);

// Reads one definition, as `stored` lays it out, into the world.
orr_status read_definition(byte_reader *reader, const orr_record *stored, orr_world *world, uint32_t *index,
                           orr_error *error);

orr_status refuse_bytes(orr_error *error, const char *part);
// After read_record has failed, which may be for want of memory.
orr_status refuse_record(const byte_reader *reader, const char *part, orr_error *error);

// 0 if the bytes are not an image.
uint32_t image_revision(const void *bytes, size_t size);
