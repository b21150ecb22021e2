// Finds what a client's baseline lacks, and the record that says so for each item.
#include "proto/base/memory.h"
#include "server/room/compact_items.h"

#include <stdlib.h>

typedef struct planner {
    compact_view *view;
    scene *shown;
    const held_item *base, *base_end;
} planner;

// Where an item's numbers are.
typedef struct item_source {
    track *rows; // NULL for the room and a static
    int32_t kind;
    orr_audience audience;
} item_source;

void compact_view_free(compact_view *view)
{
    free(view->items);
    free(view->ranks);
    free(view->held);
}

static const row_shape *shape_of(compact_view *view, uint32_t layout)
{
    if (view->shapes[layout].field_count == 0)
        row_shape_of(layout, &view->shapes[layout]);
    return &view->shapes[layout];
}

static void write_introduction(const planner *p, const view_item *item, packer *out)
{
    const char *name = item->now.layout ? match_find_label(p->shown->game, item->now.id)->name : NULL;
    pack_reserve(out, 3 * MAX_VARINT_BYTES + (name ? strlen(name) : 0));
    pack_varint(out, item->now.layout);
    pack_varint(out, item->now.set);
    pack_varint(out, name != NULL);
    if (name)
        pack_text(out, name);
}

static void write_record(const planner *p, view_item *item, const item_source *source, record_key key)
{
    scene *shown = p->shown;
    packer *out = &shown->records;
    item->offset = (uint32_t)out->size;
    if (!key.at)
        write_introduction(p, item, out);
    if (source->rows) {
        row_baseline base = {.elapsed = shown->tick - key.at, .span = key.span};
        base.before = key.span ? track_find(source->rows, key.at - key.span) : NULL;
        base.values = key.at ? track_find(source->rows, key.at) : NULL;
        pack_reserve(out, (size_t)source->rows->row_size * MAX_VARINT_BYTES);
        pack_row(out, shape_of(p->view, key.layout - 1u), track_find(source->rows, shown->tick), &base);
    }
    if (key.set)
        field_store_pack(&shown->fields, out, item->now.id, source->kind, source->audience, key.at);
    item->size = (uint32_t)out->size - item->offset;
}

static bool share_record(const track *rows, view_item *item, record_key key)
{
    for (uint32_t i = 0; rows && i < rows->record_count; i++) {
        const shared_record *made = &rows->records[i];
        if (made->key.at != key.at || made->key.span != key.span || made->key.layout != key.layout ||
            made->key.set != key.set)
            continue;
        item->offset = made->offset;
        item->size = made->size;
        return true;
    }
    return false;
}

// False if the row that it would stand on is forgotten.
static bool find_record(const planner *p, view_item *item, const item_source *source, uint64_t at,
                        uint16_t span)
{
    track *rows = source->rows;
    record_key key = {at, span, item->now.layout, item->now.set};
    if (share_record(rows, item, key))
        return true;
    if (rows && at && !track_find(rows, at))
        return false;
    write_record(p, item, source, key);
    if (rows && rows->record_count < TRACK_RECORDS)
        rows->records[rows->record_count++] = (shared_record){key, item->offset, item->size};
    return true;
}

static void choose_op(const planner *p, view_item *item, const item_source *source)
{
    const held_item *base = item->base;
    const scene *shown = p->shown;
    // After a reset an id may be another entity's, and only an add carries a name.
    bool continues = base && base->at >= shown->first_tick && base->layout == item->now.layout &&
                     base->set == item->now.set && (!source->rows || base->at >= source->rows->renamed_at);
    if (continues && (!source->rows || source->rows->changed_at <= base->at) &&
        (!base->set || field_store_changed_at(&shown->fields, base->id, source->audience) <= base->at)) {
        item->op = OP_SAME;
    } else if (continues && find_record(p, item, source, base->at, base->span)) {
        item->op = OP_UPDATE;
        item->now.span = shown->tick - base->at <= UINT16_MAX ? (uint16_t)(shown->tick - base->at) : 0;
    } else {
        item->op = OP_ADD;
        find_record(p, item, source, 0, 0);
    }
}

static void plan_item(planner *p, orr_id id, uint32_t index, uint32_t layout, item_source source)
{
    view_item *item = &p->view->items[p->view->count++];
    bool has_fields = field_store_shows(&p->shown->fields, source.kind, source.audience);
    uint32_t set = has_fields ? field_set_of(source.kind, source.audience) + 1 : 0;
    *item = (view_item){.now = {id, 0, (uint8_t)layout, (uint8_t)set, p->shown->tick}, .index = index};
    for (; p->base < p->base_end && p->base->id < id; p->base++)
        item->removed++;
    if (p->base < p->base_end && p->base->id == id)
        item->base = p->base++;
    choose_op(p, item, &source);
}

static void plan_entity(planner *p, const viewpoint *point, uint32_t index)
{
    orr_id id = p->shown->spheres[index].id;
    track *rows = scene_track(p->shown, index);
    bool is_cut = rows->camera_size > 0 && !viewpoint_shows_camera(point, id);
    int32_t kind = wire_layout_kind(rows->layout);
    plan_item(p, id, index, rows->layout - is_cut + 1,
              (item_source){rows, kind, viewpoint_audience(point, id)});
}

static void make_room(compact_view *view, size_t count)
{
    view->count = 0;
    if (count <= view->capacity)
        return;
    size_t capacity = count + count / 4;
    view->items = reallocate(view->items, capacity, sizeof *view->items);
    view->ranks = reallocate(view->ranks, capacity, sizeof *view->ranks);
    view->held = reallocate(view->held, capacity, sizeof *view->held);
    view->capacity = capacity;
}

void compact_view_plan(compact_view *view, scene *shown, const viewpoint *point, const uint32_t *indices,
                       uint32_t count, const sent_state *base)
{
    size_t static_count;
    const orr_id *statics = field_store_statics(&shown->fields, point->audience, &static_count);
    make_room(view, 1 + count + static_count);
    planner p = {view, shown, base->bytes, base->bytes};
    if (base->bytes)
        p.base_end += base->size / sizeof(held_item);
    if (field_store_shows(&shown->fields, RULE_ROOM_KIND, point->audience))
        plan_item(&p, 0, NOT_IN_SCENE, 0, (item_source){NULL, RULE_ROOM_KIND, point->audience});
    for (size_t i = 0, j = 0; i < count || j < static_count;) {
        if (j == static_count || (i < count && shown->spheres[indices[i]].id < statics[j]))
            plan_entity(&p, point, indices[i++]);
        else
            plan_item(&p, statics[j++], NOT_IN_SCENE, 0, (item_source){NULL, ORR_STATIC, point->audience});
    }
}
