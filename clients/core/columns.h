// An entity as a row of doubles. Its columns are a few of the core's own, and then those of wire_fields.
#pragma once

#include "clients/core/list.h"
#include "proto/wire/fields.h"

#define CORE_MAX_COLUMNS 256

enum {
    COLUMN_ID,
    COLUMN_KIND,
    COLUMN_MODE,
    COLUMN_LAYOUT,
    COLUMN_PREDICTED,
    COLUMN_HEIGHT,
    COLUMN_GROUND,
    OWN_COLUMN_COUNT,
};

typedef enum core_blending {
    BLEND_NONE,
    BLEND_LINEAR,
    BLEND_POINT, // linear, and moves with its entity
    BLEND_ANGLE,
    BLEND_ROTATION,
} core_blending;

// The columns of one field.
typedef struct core_span {
    char name[48];
    uint32_t first, count;
    uint32_t layouts; // a bit for each of wire_fields' that has it
    core_blending blending;
} core_span;

typedef struct core_column_table {
    uint32_t count, span_count;
    core_span spans[CORE_MAX_COLUMNS];
    uint32_t position, rotation, velocity, asleep, driver, carrier, car, up, camera_position, camera_forward;
} core_column_table;

// Filled as the library loads.
extern core_column_table core_columns;

const core_span *core_find_span(const char *name);

// The row, which starts as zeroes, of an entity that exists.
void core_read_entity(const orr_world *world, orr_id id, double *row);

static inline uint32_t core_row_size(void)
{
    return core_columns.count * (uint32_t)sizeof(double);
}

// A column that holds an id, which may have come from anywhere.
static inline orr_id core_id_at(const double *row, uint32_t column)
{
    return row[column] >= 0 && row[column] <= UINT32_MAX ? (orr_id)row[column] : 0;
}

// In a list of rows by rising id.
double *core_find_row(const core_list *rows, orr_id id);
