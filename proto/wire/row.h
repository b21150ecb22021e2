// An entity's snapshot as a row of integers, which is what deltas are made of. See docs/protocol.md.
#pragma once

#include "proto/json/writer.h"

// A ragdoll's is the longest.
#define WIRE_MAX_ROW (20 + 7 * ORR_BONE_COUNT)

// A row ends in its camera, if it has one. Without that it is a row of the layout before its own.
#define WIRE_CAMERA_VALUES 6

typedef struct wire_row {
    uint32_t layout, count;
    bool has_camera;
    int64_t values[WIRE_MAX_ROW];
} wire_row;

void wire_read_row(const orr_world *world, const orr_entity *entity, wire_row *row);

// The welcome's `layouts`.
void wire_write_layouts(json_writer *out, const char *key);

// Items of a list, with the zeros at their end left out. Returns how many it wrote.
uint32_t wire_write_values(json_writer *out, const int64_t *values, uint32_t count);
