// A snapshot's items: its baseline's, changed by its ops.
#include "clients/core/compact/decoder.h"

#include <stdlib.h>

typedef struct item_parts {
    uint32_t row_size, value_count;
    uint64_t *row, *steps;
    double *values;
    char *name; // a byte for whether it has one, and then its text
} item_parts;

static item_parts sizes_of(const compact_schema *schema, const compact_item *item)
{
    return (item_parts){item->layout ? schema->layouts[item->layout - 1].row_size : 0,
                        item->set ? schema->field_sets[item->set - 1].value_count : 0};
}

static item_parts parts_of(const compact_schema *schema, const compact_item *item, uint8_t *bytes)
{
    item_parts parts = sizes_of(schema, item);
    parts.row = (uint64_t *)(void *)(bytes + item->offset);
    parts.steps = parts.row + parts.row_size;
    parts.values = (double *)(void *)(parts.steps + parts.row_size);
    parts.name = (char *)(parts.values + parts.value_count);
    return parts;
}

static const compact_item *items_of(const compact_state *state)
{
    return (const compact_item *)(const void *)state->items.bytes;
}

static uint32_t count_of(const compact_state *state)
{
    return (uint32_t)(state->items.size / sizeof(compact_item));
}

// With the item's data in `from`, or else zeros. NULL if memory ran out.
static compact_item *append_item(compact_state *to, const compact_item *item, const compact_state *from)
{
    uint8_t *data = compact_append(&to->data, item->size);
    compact_item *copy = data ? compact_append(&to->items, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *copy = *item;
    copy->offset = (size_t)(data - to->data.bytes);
    if (from)
        memcpy(data, from->data.bytes + item->offset, item->size);
    else
        memset(data, 0, item->size);
    return copy;
}

// ---- Records --------------------------------------------------------------------------------------------

static void read_field(unpacker *in, uint64_t *row, uint64_t *steps, uint32_t count, uint64_t elapsed,
                       uint32_t span)
{
    bool changed = unpack_bits(in, 1), follows_trend = changed && unpack_bits(in, 1);
    uint32_t width = changed ? (uint32_t)unpack_bits(in, 4) : 0;
    if (width == COMPACT_WIDE)
        width = (uint32_t)unpack_bits(in, 6) + 1;
    if (follows_trend && span == 0)
        follows_trend = unpack_fail(in);
    for (uint32_t i = 0; i < count; i++) {
        steps[i] =
            (follows_trend ? compact_trend(steps[i], elapsed, span) : 0) + unzigzag(unpack_bits(in, width));
        row[i] += steps[i];
    }
}

static double read_rule_number(unpacker *in)
{
    uint64_t head = unpack_varint(in), spelling = head & ((1 << COMPACT_SPELLING_BITS) - 1);
    if (spelling == SPELT_WHOLE)
        return (double)(int64_t)unzigzag(head >> COMPACT_SPELLING_BITS);
    if (head == SPELT_FLOAT) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)unpack_fixed(in, sizeof value)}, sizeof value);
        return value;
    }
    double value;
    memcpy(&value, &(uint64_t){unpack_fixed(in, sizeof value)}, sizeof value);
    return head == SPELT_DOUBLE ? value : unpack_fail(in);
}

static void read_record(unpacker *in, const compact_schema *schema, compact_item *item, uint8_t *bytes,
                        uint64_t elapsed)
{
    item_parts parts = parts_of(schema, item, bytes);
    const compact_layout *layout = item->layout ? &schema->layouts[item->layout - 1] : NULL;
    for (uint32_t i = 0, at = 0; layout && i < layout->field_count; at += layout->fields[i++].count)
        read_field(in, parts.row + at, parts.steps + at, layout->fields[i].count, elapsed, item->span);
    unpack_end_bits(in);
    item->span = elapsed <= UINT16_MAX ? (uint32_t)elapsed : 0;
    for (uint32_t next = 0, step; item->set && (step = unpack_up_to(in, parts.value_count - next));) {
        next += step;
        parts.values[next - 1] = read_rule_number(in);
    }
}

// ---- Ops ------------------------------------------------------------------------------------------------

typedef struct op_reader {
    unpacker *in;
    const compact_schema *schema;
    const compact_step *step;
    uint64_t tick;
    uint32_t taken;   // of the baseline's items
    uint64_t next_id; // the lowest that the next item may have
} op_reader;

static compact_item *append(op_reader *r, const compact_item *item, const compact_state *from)
{
    compact_state *next = r->step->next;
    bool fits = next->items.size + next->data.size + item->size < r->step->allowance;
    r->next_id = (uint64_t)item->id + 1;
    return fits ? append_item(next, item, from) : NULL;
}

static bool follow_baseline(op_reader *r, compact_op op, uint64_t count)
{
    const compact_state *base = r->step->base;
    if (count > count_of(base) - r->taken)
        return false;
    for (; count > 0 && op != OP_REMOVE; count--) {
        compact_item *item = append(r, &items_of(base)[r->taken++], base);
        if (!item || (op != OP_DEFER && (item->tick == 0 || item->tick >= r->tick)))
            return false;
        if (op == OP_UPDATE)
            read_record(r->in, r->schema, item, r->step->next->data.bytes, r->tick - item->tick);
        if (op == OP_SAME)
            item->span = 0;
        if (op != OP_DEFER)
            item->tick = r->tick;
    }
    r->taken += (uint32_t)count;
    return true;
}

static bool add(op_reader *r, compact_op op, uint64_t gap)
{
    const compact_state *base = r->step->base;
    if (r->next_id + gap > UINT32_MAX)
        return false;
    compact_item item = {.id = (uint32_t)(r->next_id + gap)};
    while (r->taken < count_of(base) && items_of(base)[r->taken].id <= item.id)
        r->taken++;
    if (op == OP_AWAIT)
        return append(r, &item, NULL);
    item.tick = r->tick;
    item.layout = unpack_up_to(r->in, r->schema->layout_count);
    item.set = unpack_up_to(r->in, r->schema->field_set_count);
    bool is_named = unpack_up_to(r->in, 1);
    const char *name = is_named ? unpack_text(r->in) : "";
    item_parts sizes = sizes_of(r->schema, &item);
    item.size = 8 * (2 * (size_t)sizes.row_size + sizes.value_count + (strlen(name) + 2 + 7) / 8);
    compact_item *added = r->in->failed ? NULL : append(r, &item, NULL);
    if (!added)
        return false;
    char *text = parts_of(r->schema, added, r->step->next->data.bytes).name;
    text[0] = is_named;
    memcpy(text + 1, name, strlen(name) + 1);
    read_record(r->in, r->schema, added, r->step->next->data.bytes, 0);
    return true;
}

bool compact_items_read(unpacker *in, const compact_schema *schema, uint64_t tick, const compact_step *step)
{
    op_reader r = {in, schema, step, tick};
    for (uint64_t word; (word = unpack_varint(in)) != OP_END;) {
        compact_op op = (compact_op)(word & ((1 << COMPACT_OP_BITS) - 1));
        bool is_known = op > OP_END && op <= OP_AWAIT;
        if (!is_known || !(op < OP_ADD ? follow_baseline : add)(&r, op, word >> COMPACT_OP_BITS))
            return false;
    }
    return !in->failed;
}

// ---- The picture ----------------------------------------------------------------------------------------

// An item that a datagram deferred may have come in an earlier one, which was not yet acknowledged.
static bool take_newest(compact_picture *picture, const compact_state *state)
{
    compact_state spare = picture->before;
    picture->before = picture->now;
    picture->now = spare;
    picture->now.items.size = picture->now.data.size = 0;
    const compact_state *before = &picture->before;
    for (uint32_t i = 0, j = 0; i < count_of(state); i++) {
        const compact_item *item = &items_of(state)[i];
        while (j < count_of(before) && items_of(before)[j].id < item->id)
            j++;
        const compact_item *shown = j < count_of(before) ? &items_of(before)[j] : NULL;
        bool is_older = shown && shown->id == item->id && shown->tick > item->tick;
        if ((is_older || item->tick) &&
            !append_item(&picture->now, is_older ? shown : item, is_older ? before : state))
            return false;
    }
    return true;
}

bool compact_picture_update(compact_picture *picture, const compact_state *state, compact_snapshot *snapshot)
{
    if (!take_newest(picture, state))
        return false;
    uint32_t count = count_of(&picture->now);
    picture->entities.size = picture->holders.size = 0;
    compact_entity *entities = compact_append(&picture->entities, count * sizeof *entities);
    compact_holder *holders = compact_append(&picture->holders, count * sizeof *holders);
    snapshot->entities = entities;
    snapshot->holders = holders;
    for (uint32_t i = 0; entities && holders && i < count; i++) {
        const compact_item *item = &items_of(&picture->now)[i];
        item_parts parts = parts_of(snapshot->schema, item, picture->now.data.bytes);
        if (item->layout)
            entities[snapshot->entity_count++] =
                (compact_entity){item->id, item->layout - 1, item->tick,
                                 parts.name[0] ? parts.name + 1 : NULL, (int64_t *)parts.row};
        if (item->set)
            holders[snapshot->holder_count++] =
                (compact_holder){item->id, &snapshot->schema->field_sets[item->set - 1], parts.values};
    }
    return entities && holders;
}

void compact_picture_free(compact_picture *picture)
{
    free(picture->now.items.bytes);
    free(picture->now.data.bytes);
    free(picture->before.items.bytes);
    free(picture->before.data.bytes);
    free(picture->entities.bytes);
    free(picture->holders.bytes);
}
