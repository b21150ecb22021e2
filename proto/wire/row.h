// An entity's snapshot as a row of integers, which is what deltas are made of. See docs/protocol.md.
#pragma once

#include "proto/json/writer.h"
#include "proto/wire/fields.h"

typedef struct wire_row {
    uint32_t layout, count;
    uint32_t camera_count; // of its last values. Without them it is a row of the layout before its own.
    int64_t values[WIRE_MAX_ROW];
} wire_row;

// The entity must exist.
void wire_read_row(const orr_world *world, orr_id id, wire_row *row);

// The welcome's `layouts`.
void wire_write_layouts(json_writer *out, const char *key);

// Items of a list, with the zeros at their end left out. Returns how many it wrote.
uint32_t wire_write_values(json_writer *out, const int64_t *values, uint32_t count);
