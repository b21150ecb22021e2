// Finds what a client's baseline lacks, and the record that says so for each item.
#include "proto/base/memory.h"
#include "server/room/compact_items.h"

#include <stdlib.h>

typedef struct planner {
    compact_view *view;
    scene *shown;
    const held_item *base, *base_end;
} planner;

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

static void write_introduction(const view_item *item, const scene *shown, packer *out)
{
    const char *name = item->rows ? match_find_label(shown->game, item->now.id)->name : NULL;
    pack_reserve(out, (size_t)3 * MAX_VARINT_BYTES + (name ? strlen(name) : 0));
    pack_varint(out, item->now.layout);
    pack_varint(out, item->now.set);
    pack_varint(out, name != NULL);
    if (name)
        pack_text(out, name);
}

// False if the row that it would stand on is forgotten.
static bool write_record(view_item *item, compact_view *view, scene *shown, record_key key)
{
    packer *out = &shown->records;
    track *rows = item->rows;
    item->offset = (uint32_t)out->size;
    if (!key.at)
        write_introduction(item, shown, out);
    if (rows) {
        row_baseline base = {.elapsed = shown->tick - key.at, .span = key.span};
        base.before = key.span ? track_find(rows, key.at - key.span) : NULL;
        if (key.at && !(base.values = track_find(rows, key.at)))
            return false;
        pack_reserve(out, (size_t)rows->row_size * MAX_VARINT_BYTES);
        pack_row(out, shape_of(view, key.layout - 1u), track_find(rows, shown->tick), &base);
    }
    if (key.set)
        field_store_pack(&shown->fields, out, item->now.id, item->kind, item->audience, key.at);
    item->size = (uint32_t)out->size - item->offset;
    return true;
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

static bool find_record(view_item *item, compact_view *view, scene *shown, uint64_t at, uint16_t span)
{
    track *rows = item->rows;
    record_key key = {at, span, item->now.layout, item->now.set};
    if (share_record(rows, item, key))
        return true;
    if (!write_record(item, view, shown, key))
        return false;
    if (rows && rows->record_count < TRACK_RECORDS)
        rows->records[rows->record_count++] = (shared_record){key, item->offset, item->size};
    return true;
}

void view_item_record(view_item *item, compact_view *view, scene *shown)
{
    if (item->size > 0 || item->op == OP_SAME)
        return;
    if (item->op == OP_UPDATE && find_record(item, view, shown, item->base->at, item->base->span)) {
        uint64_t span = shown->tick - item->base->at;
        item->now.span = span <= UINT16_MAX ? (uint16_t)span : 0;
        return;
    }
    item->op = OP_ADD;
    find_record(item, view, shown, 0, 0);
}

static compact_op choose_op(const view_item *item, const scene *shown)
{
    const held_item *base = item->base;
    // After a reset an id may be another entity's, and only an add carries a name.
    if (!base || base->at < shown->first_tick || base->layout != item->now.layout ||
        base->set != item->now.set || (item->rows && base->at < item->rows->renamed_at))
        return OP_ADD;
    bool has_changed =
        (item->rows && item->rows->changed_at > base->at) ||
        (base->set && field_store_changed_at(&shown->fields, base->id, item->audience) > base->at);
    return has_changed ? OP_UPDATE : OP_SAME;
}

static view_item *begin_item(planner *p, orr_id id, int32_t kind, orr_audience audience)
{
    view_item *item = &p->view->items[p->view->count++];
    bool has_fields = field_store_shows(&p->shown->fields, kind, audience);
    uint32_t set = has_fields ? field_set_of(kind, audience) + 1 : 0;
    *item = (view_item){.now = {id, 0, 0, (uint8_t)set, p->shown->tick},
                        .kind = (uint8_t)kind,
                        .audience = (uint8_t)audience};
    for (; p->base < p->base_end && p->base->id < id; p->base++)
        item->removed++;
    if (p->base < p->base_end && p->base->id == id)
        item->base = p->base++;
    return item;
}

static void plan_fields(planner *p, orr_id id, int32_t kind, orr_audience audience)
{
    view_item *item = begin_item(p, id, kind, audience);
    item->op = (uint8_t)choose_op(item, p->shown);
}

static void plan_entity(planner *p, const viewpoint *point, uint32_t index)
{
    orr_id id = p->shown->spheres[index].id;
    track *rows = scene_track(p->shown, index);
    bool is_cut = rows->camera_size > 0 && !viewpoint_shows_camera(point, id);
    view_item *item = begin_item(p, id, wire_layout_kind(rows->layout), viewpoint_audience(point, id));
    item->rows = rows;
    item->index = index;
    item->now.layout = (uint8_t)(rows->layout - is_cut + 1);
    item->op = (uint8_t)choose_op(item, p->shown);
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
        plan_fields(&p, 0, RULE_ROOM_KIND, point->audience);
    for (size_t i = 0, j = 0; i < count || j < static_count;) {
        if (j == static_count || (i < count && shown->spheres[indices[i]].id < statics[j]))
            plan_entity(&p, point, indices[i++]);
        else
            plan_fields(&p, statics[j++], ORR_STATIC, point->audience);
    }
}
