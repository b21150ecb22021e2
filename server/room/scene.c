#include "server/room/scene.h"

#include "proto/base/memory.h"
#include "proto/wire/encode.h"
#include "proto/wire/row.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A client's trend is zero after an add, so its first update is a plain step. From then on every client has
// the same trend, and needs only how that changed.
typedef enum row_form {
    FORM_VALUES,
    FORM_STEPS,
    FORM_CHANGES,
    FORM_COUNT,
} row_form;

typedef struct span {
    uint32_t offset, size;
} span;

typedef struct scene_item {
    const orr_entity_def *def;
    // The numbers of the snapshots for which `whole` and `rows` were made.
    uint64_t whole_at, rows_at;
    uint64_t rows_since; // the first of an unbroken run with this layout
    span whole;
    uint32_t size_before_camera;
    span forms[FORM_COUNT][2]; // without the camera, and with it
    uint8_t written_forms;     // a bit for each of those
    uint32_t layout, row_size, camera_size;
    int64_t *rows; // one for each form
    track *track;  // NULL until a client of the compact form sees it
} scene_item;

static void free_item(scene_item *item)
{
    free(item->rows);
    track_free(item->track);
}

void scene_free(scene *shown)
{
    for (uint32_t i = 0; i < shown->count; i++)
        free_item(&shown->items[i]);
    free(shown->records.bytes);
    free(shown->items);
    free(shown->spheres);
    interest_free(&shown->tree);
    json_writer_free(&shown->text);
    field_store_free(&shown->fields);
}

static double length(orr_vec3 v)
{
    return sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
}

static double shape_radius(const orr_shape *shape)
{
    if (shape->type == ORR_BOX)
        return length(shape->size) / 2;
    if (shape->type == ORR_SPHERE)
        return shape->radius;
    if (shape->type == ORR_CAPSULE)
        return shape->height / 2;
    double radius = 0;
    for (uint32_t i = 0; i < shape->point_count; i++)
        radius = length(shape->points[i]) > radius ? length(shape->points[i]) : radius;
    for (uint32_t i = 0; i < shape->part_count; i++)
        radius = fmax(radius, length(shape->parts[i].position) + shape_radius(&shape->parts[i].shape));
    return radius;
}

static double bounding_radius(const orr_entity_def *def)
{
    if (def->kind == ORR_PLAYER)
        return def->player.height / 2;
    if (def->kind == ORR_CAR && def->shape.type != ORR_COMPOUND)
        return length(def->car.size) / 2;
    return def->kind == ORR_JOINT ? 0 : shape_radius(&def->shape);
}

// Ids only rise, so new entities are at the end of the match's list, and belong at the end of this one.
static void append_new(scene *shown)
{
    uint32_t count;
    const match_label *labels = match_labels(shown->game, &count);
    uint32_t first = count;
    while (first > 0 && labels[first - 1].id > shown->newest_id)
        first--;
    for (uint32_t i = first; i < count; i++) {
        orr_entity entity;
        shown->newest_id = labels[i].id;
        if (!orr_get_entity(match_world(shown->game), labels[i].id, &entity) || entity.kind == ORR_STATIC)
            continue;
        if (shown->count == shown->capacity) {
            shown->items = grow_array(shown->items, &shown->capacity, shown->count + 1, sizeof *shown->items);
            shown->spheres = reallocate(shown->spheres, shown->capacity, sizeof *shown->spheres);
        }
        shown->items[shown->count] = (scene_item){0};
        shown->spheres[shown->count++] = (interest_sphere){.id = entity.id};
    }
}

static void follow_entities(scene *shown)
{
    const orr_world *world = match_world(shown->game);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < shown->count; i++) {
        orr_entity entity;
        if (!orr_get_entity(world, shown->spheres[i].id, &entity)) {
            free_item(&shown->items[i]);
            continue;
        }
        if (kept != i) {
            shown->items[kept] = shown->items[i];
            shown->spheres[kept] = shown->spheres[i];
        }
        if (shown->items[kept].def != entity.def)
            shown->spheres[kept].radius = bounding_radius(entity.def);
        shown->items[kept].def = entity.def;
        shown->spheres[kept++].center = entity.position;
    }
    shown->count = kept;
}

static int compare_id(const void *id, const void *sphere)
{
    orr_id a = *(const orr_id *)id, b = ((const interest_sphere *)sphere)->id;
    return (a > b) - (a < b);
}

// A new definition may have the address of one that was freed.
void scene_note_retunes(scene *shown, const match_record *record)
{
    for (uint32_t i = 0; i < record->event_count && shown->count > 0; i++) {
        const orr_event *what = &record->events[i].what;
        if (what->type != ORR_EVENT_RETUNE)
            continue;
        const interest_sphere *found =
            bsearch(&what->entity, shown->spheres, shown->count, sizeof *found, compare_id);
        if (!found)
            continue;
        scene_item *item = &shown->items[found - shown->spheres];
        item->def = NULL;
        if (record->events[i].label.joined)
            item->rows_at = 0; // it may have been renamed, and only an add carries a name
        if (record->events[i].label.joined && item->track)
            item->track->renamed_at = record->tick;
    }
}

void scene_update(scene *shown, const match *game)
{
    shown->game = game;
    shown->number++;
    shown->tick = orr_tick(match_world(game));
    shown->first_tick = shown->first_tick ? shown->first_tick : shown->tick;
    shown->text.size = shown->records.size = 0;
    append_new(shown);
    follow_entities(shown);
    interest_build(&shown->tree, shown->spheres, shown->count);
    field_store_update(&shown->fields, match_world(game));
}

orr_kind scene_kind(const scene *shown, uint32_t index)
{
    return (orr_kind)shown->items[index].def->kind;
}

track *scene_track(scene *shown, uint32_t index)
{
    scene_item *item = &shown->items[index];
    if (!item->track)
        item->track = allocate(1, sizeof *item->track);
    if (item->track->read_at != shown->tick)
        track_read(item->track, match_world(shown->game), shown->spheres[index].id, shown->tick);
    return item->track;
}

// Opens a list, so that the writer puts no comma before what comes next.
static uint32_t begin_span(scene *shown)
{
    json_append(&shown->text, "[", 1);
    return (uint32_t)shown->text.size;
}

static span end_span(const scene *shown, uint32_t offset)
{
    return (span){offset, (uint32_t)shown->text.size - offset};
}

void scene_write_entity(scene *shown, json_writer *out, uint32_t index, bool camera)
{
    scene_item *item = &shown->items[index];
    if (item->whole_at != shown->number) {
        uint32_t offset = begin_span(shown);
        size_t camera_at = encode_entity(&shown->text, shown->game, shown->spheres[index].id, ENCODE_WIRE);
        item->whole = end_span(shown, offset);
        item->size_before_camera = (uint32_t)camera_at - offset;
        item->whole_at = shown->number;
    }
    json_splice(out, shown->text.text + item->whole.offset,
                camera ? item->whole.size : item->size_before_camera);
    if (!camera)
        json_end_object(out);
}

static int64_t *row_of(const scene_item *item, row_form form)
{
    return item->rows + (size_t)form * item->row_size;
}

static void restart_rows(scene_item *item, const wire_row *row, uint64_t number)
{
    item->rows = reallocate(item->rows, (size_t)FORM_COUNT * row->count, sizeof *item->rows);
    item->layout = row->layout;
    item->row_size = row->count;
    item->camera_size = row->camera_count;
    item->rows_since = number;
    memcpy(row_of(item, FORM_VALUES), row->values, row->count * sizeof *row->values);
    memset(row_of(item, FORM_STEPS), 0, row->count * sizeof *row->values);
}

// Wraps, where a signed difference of values that have saturated would overflow.
static int64_t minus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static void advance_rows(scene_item *item, const wire_row *row)
{
    int64_t *values = row_of(item, FORM_VALUES), *steps = row_of(item, FORM_STEPS);
    int64_t *changes = row_of(item, FORM_CHANGES);
    for (uint32_t i = 0; i < row->count; i++) {
        int64_t step = minus(row->values[i], values[i]);
        changes[i] = minus(step, steps[i]);
        steps[i] = step;
        values[i] = row->values[i];
    }
}

static scene_item *item_with_rows(scene *shown, uint32_t index)
{
    scene_item *item = &shown->items[index];
    if (item->rows_at == shown->number)
        return item;
    wire_row row;
    wire_read_row(match_world(shown->game), shown->spheres[index].id, &row);
    if (item->rows && item->rows_at + 1 == shown->number && item->layout == row.layout)
        advance_rows(item, &row);
    else
        restart_rows(item, &row, shown->number);
    item->rows_at = shown->number;
    item->written_forms = 0;
    return item;
}

static span encode_form(scene *shown, const scene_item *item, orr_id id, row_form form, bool camera)
{
    json_writer *out = &shown->text;
    bool cut = item->camera_size > 0 && !camera;
    uint32_t offset = begin_span(shown);
    json_begin_array(out, NULL);
    json_uint(out, NULL, id);
    if (form == FORM_VALUES) {
        const char *name = match_find_label(shown->game, id)->name;
        json_uint(out, NULL, item->layout - cut);
        if (name)
            json_string(out, NULL, name);
        else
            json_null(out, NULL);
    }
    uint32_t written = wire_write_values(out, row_of(item, form), item->row_size - cut * item->camera_size);
    json_end_array(out);
    return written > 0 || form == FORM_VALUES ? end_span(shown, offset) : (span){0};
}

static void write_form(scene *shown, json_writer *out, uint32_t index, row_form form, bool camera)
{
    scene_item *item = item_with_rows(shown, index);
    camera = camera && item->camera_size > 0;
    span *text = &item->forms[form][camera];
    uint8_t bit = (uint8_t)(1u << (2 * form + camera));
    if (!(item->written_forms & bit))
        *text = encode_form(shown, item, shown->spheres[index].id, form, camera);
    item->written_forms |= bit;
    if (text->size > 0)
        json_splice(out, shown->text.text + text->offset, text->size);
}

void scene_write_add(scene *shown, json_writer *out, uint32_t index, bool camera)
{
    write_form(shown, out, index, FORM_VALUES, camera);
}

bool scene_write_update(scene *shown, json_writer *out, uint32_t index, bool camera, uint64_t seen_since)
{
    uint64_t rows_since = item_with_rows(shown, index)->rows_since;
    uint64_t added_at = rows_since > seen_since ? rows_since : seen_since;
    if (added_at == shown->number)
        return false;
    write_form(shown, out, index, added_at + 1 == shown->number ? FORM_STEPS : FORM_CHANGES, camera);
    return true;
}
