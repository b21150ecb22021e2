#include "clients/core/columns.h"

#include <stdlib.h>
#include <string.h>

#include "clients/core/orrery_core.h"

core_column_table core_columns;

// For each of wire_fields' layouts, the column of each number that wire_visit_row gives.
static uint8_t places[WIRE_LAYOUT_COUNT][CORE_MAX_COLUMNS];

const core_span *core_find_span(const char *name)
{
    for (uint32_t i = 0; i < core_columns.span_count; i++)
        if (strcmp(core_columns.spans[i].name, name) == 0)
            return &core_columns.spans[i];
    return NULL;
}

static core_span *obtain_span(const char *name, uint32_t count)
{
    const core_span *known = core_find_span(name);
    if (known)
        return &core_columns.spans[known - core_columns.spans];
    if (core_columns.count + count > CORE_MAX_COLUMNS)
        abort();
    core_span *span = &core_columns.spans[core_columns.span_count++];
    *span = (core_span){.first = core_columns.count, .count = count};
    memcpy(span->name, name, strlen(name) + 1);
    core_columns.count += count;
    return span;
}

static core_blending blending_of(const wire_field *field)
{
    if (field->type != WIRE_AS_NUMBER || field->decimals == 0)
        return BLEND_NONE;
    return strcmp(field->name, "position") == 0   ? BLEND_POINT
           : strcmp(field->name, "rotation") == 0 ? BLEND_ROTATION
           : strcmp(field->name, "spin") == 0     ? BLEND_ANGLE
                                                  : BLEND_LINEAR;
}

// Adds a part to a path such as "bones.10.rotation".
static void extend(char *path, const char *part)
{
    size_t used = strlen(path);
    size_t size = strlen(part) + 1;
    if (used + 1 + size > sizeof core_columns.spans->name)
        abort();
    if (used > 0)
        path[used++] = '.';
    memcpy(path + used, part, size);
}

typedef struct placing {
    uint32_t layout, count;
} placing;

static void place_field(void *context, const wire_field *group, uint32_t index, const wire_field *field,
                        const char *items)
{
    (void)items;
    placing *at = context;
    char path[sizeof core_columns.spans->name] = "";
    const char digits[] = {(char)('0' + index / 10), (char)('0' + index % 10), 0};
    if (group)
        extend(path, group->name);
    if (group && group->count > 1)
        extend(path, digits + (index < 10));
    extend(path, field->name);
    core_span *span = obtain_span(path, field->count);
    span->layouts |= 1U << at->layout;
    span->blending = blending_of(field);
    for (uint32_t i = 0; i < field->count; i++)
        places[at->layout][at->count++] = (uint8_t)(span->first + i);
}

static uint32_t first_of(const char *name)
{
    const core_span *span = core_find_span(name);
    if (!span)
        abort();
    return span->first;
}

// After wire_fields' own constructor, which has a priority.
__attribute__((constructor)) static void lay_out_columns(void)
{
    static const char *const own[OWN_COLUMN_COUNT] = {"id",        "kind",   "mode",  "layout",
                                                      "predicted", "height", "ground"};
    for (uint32_t i = 0; i < OWN_COLUMN_COUNT; i++)
        obtain_span(own[i], 1);
    for (uint32_t layout = 0; layout < WIRE_LAYOUT_COUNT; layout++)
        wire_visit_row(&(wire_entity){.layout = layout}, place_field, &(placing){layout});
    core_columns.position = first_of("position");
    core_columns.rotation = first_of("rotation");
    core_columns.velocity = first_of("velocity");
    core_columns.asleep = first_of("asleep");
    core_columns.driver = first_of("driver");
    core_columns.carrier = first_of("carrier");
    core_columns.car = first_of("car");
    core_columns.up = first_of("up");
    core_columns.camera_position = first_of("camera.position");
    core_columns.camera_forward = first_of("camera.forward");
}

uint32_t orr_core_columns(void)
{
    return core_columns.count;
}

int32_t orr_core_column(const char *name)
{
    const core_span *span = core_find_span(name);
    return span ? (int32_t)span->first : -1;
}

typedef struct filling {
    const uint8_t *place;
    double *row;
} filling;

static inline void fill_field(void *context, const wire_field *group, uint32_t index, const wire_field *field,
                              const char *items)
{
    (void)group;
    (void)index;
    filling *at = context;
    for (uint32_t i = 0; i < field->count; i++)
        at->row[*at->place++] = wire_value(field, items, i);
}

void core_read_entity(const orr_world *world, orr_id id, double *row)
{
    wire_entity shown;
    wire_read_entity(world, id, &shown);
    row[COLUMN_ID] = id;
    row[COLUMN_KIND] = shown.entity.kind;
    row[COLUMN_MODE] = -1;
    row[COLUMN_LAYOUT] = shown.layout;
    if (shown.entity.kind == ORR_PLAYER) {
        row[COLUMN_MODE] = shown.player.mode;
        row[COLUMN_HEIGHT] = shown.entity.def->player.height;
        row[COLUMN_GROUND] = shown.player.ground;
    }
    wire_visit_row(&shown, fill_field, &(filling){places[shown.layout], row});
}

static int compare_ids(const void *id, const void *row)
{
    double wanted = *(const double *)id;
    double found = ((const double *)row)[COLUMN_ID];
    return (wanted > found) - (wanted < found);
}

double *core_find_row(const core_list *rows, orr_id id)
{
    return rows->count > 0 ? bsearch(&(double){id}, rows->items, rows->count, rows->size, compare_ids) : NULL;
}
