// Writes a planned view's ops: all of them, or the most urgent that fit in a datagram.
#include "proto/base/memory.h"
#include "proto/base/vector.h"
#include "server/room/compact_items.h"

#include <stdlib.h>

// Added to each distance, so that what is close by does not starve the rest.
#define NEAR_METRES 8.0
// What has never been sent is as urgent as if it had waited this many ticks more.
#define NEWCOMER_TICKS 30

typedef struct send_time {
    orr_id id;
    uint64_t tick;
} send_time;

static compact_op op_of(const view_item *item)
{
    return !item->is_deferred ? (compact_op)item->op : item->base ? OP_DEFER : OP_AWAIT;
}

static void pack_op(packer *out, compact_op op, uint64_t number)
{
    pack_reserve(out, MAX_VARINT_BYTES);
    pack_varint(out, number << COMPACT_OP_BITS | op);
}

static size_t run_length(const compact_view *view, size_t first)
{
    size_t end = first + 1;
    while (end < view->count && !view->items[end].removed &&
           op_of(&view->items[end]) == op_of(&view->items[first]))
        end++;
    return end - first;
}

static void write_ops(compact_view *view, const scene *shown, packer *out)
{
    for (size_t i = 0, run_end = 0; i < view->count; i++) {
        const view_item *item = &view->items[i];
        compact_op op = op_of(item);
        if (op >= OP_ADD) {
            pack_op(out, op, item->now.id - (i > 0 ? item[-1].now.id + 1 : 0));
        } else if (i >= run_end) {
            if (item->removed)
                pack_op(out, OP_REMOVE, item->removed);
            run_end = i + run_length(view, i);
            pack_op(out, op, run_end - i);
        }
        if (op == OP_UPDATE || op == OP_ADD) {
            pack_reserve(out, item->size);
            pack_bytes(out, shown->records.bytes + item->offset, item->size);
        }
        view->held[i] = op == OP_DEFER ? *item->base : op == OP_AWAIT ? (held_item){item->now.id} : item->now;
    }
    pack_op(out, OP_END, 0);
}

void compact_view_write(compact_view *view, scene *shown, packer *out)
{
    for (view_item *item = view->items; item < view->items + view->count; item++) {
        item->is_deferred = false;
        view_item_record(item, view, shown);
    }
    write_ops(view, shown, out);
}

// ---- Choosing -------------------------------------------------------------------------------------------

static double urgency_of(const view_item *item, const scene *shown, const viewpoint *point)
{
    double waited = (double)(shown->tick - item->last_sent), distance = 0;
    if (item->now.id && (item->now.id == point->query.always[0] || item->now.id == point->query.always[1]))
        return INFINITY;
    if (item->rows && !point->everywhere) {
        const interest_sphere *sphere = &shown->spheres[item->index];
        distance = fmax(0, vec3_length(vec3_sub(sphere->center, point->query.center)) - sphere->radius);
    }
    return waited / (distance + NEAR_METRES);
}

// The ranks are a heap, since only the first few are wanted.
static void sift_down(view_rank *ranks, size_t count, size_t at)
{
    view_rank moved = ranks[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && ranks[child + 1].urgency > ranks[child].urgency;
        if (ranks[child].urgency <= moved.urgency)
            break;
        ranks[at] = ranks[child];
    }
    ranks[at] = moved;
}

// Moves the most urgent to just past the heap, to be sent, and returns what that is likely to cost.
static size_t take_first(compact_view *view, scene *shown, size_t *waiting)
{
    view_rank first = view->ranks[0];
    view->ranks[0] = view->ranks[--*waiting];
    sift_down(view->ranks, *waiting, 0);
    view->ranks[*waiting] = first;
    view_item *item = &view->items[first.item];
    item->is_deferred = false;
    view_item_record(item, view, shown);
    return item->size + 1;
}

// Defers all that have something to say, and returns how many they are.
static size_t rank(compact_view *view, const scene *shown, const viewpoint *point, const send_times *times)
{
    size_t count = 0;
    for (size_t i = 0, j = 0; i < view->count; i++) {
        view_item *item = &view->items[i];
        while (j < times->count && times->items[j].id < item->now.id)
            j++;
        if (j < times->count && times->items[j].id == item->now.id)
            item->last_sent = times->items[j].tick;
        else if (item->base && times->count == 0)
            item->last_sent = times->whole_at;
        else
            item->last_sent = shown->tick - NEWCOMER_TICKS;
        item->is_deferred = item->op != OP_SAME;
        if (item->is_deferred)
            view->ranks[count++] = (view_rank){urgency_of(item, shown, point), (uint32_t)i};
    }
    for (size_t at = count / 2; at-- > 0;)
        sift_down(view->ranks, count, at);
    return count;
}

static size_t rewrite(compact_view *view, const scene *shown, packer *out, size_t start)
{
    out->size = start;
    write_ops(view, shown, out);
    return out->size;
}

static bool write_most_urgent(compact_view *view, scene *shown, size_t waiting, size_t wanted, size_t most,
                              packer *out)
{
    size_t start = out->size;
    for (bool is_own = true; waiting > 0 && is_own; take_first(view, shown, &waiting))
        is_own = view->ranks[0].urgency == INFINITY;
    size_t optional = waiting, size = rewrite(view, shown, out, start);
    if (size > most)
        return false;
    // The cost of the ops is only guessed: too high for the last few of a view that nearly fits, or too low.
    for (int round = 0; round < 2 && waiting > 0 && size < wanted; round++) {
        while (waiting > 0 && size <= wanted)
            size += take_first(view, shown, &waiting);
        size = rewrite(view, shown, out, start);
    }
    for (; size > wanted && waiting < optional; size = rewrite(view, shown, out, start)) {
        for (size_t saved = 0; saved < size - wanted && waiting < optional; waiting++) {
            view_item *item = &view->items[view->ranks[waiting].item];
            item->is_deferred = true;
            saved += item->size;
        }
    }
    return true;
}

bool compact_view_write_part(compact_view *view, scene *shown, const viewpoint *point,
                             const send_times *times, size_t wanted, size_t most, packer *out)
{
    size_t start = out->size;
    // If the last was whole, this one is likely to be.
    if (times->count == 0)
        compact_view_write(view, shown, out);
    if (times->count == 0 && out->size <= wanted)
        return true;
    out->size = start;
    if (write_most_urgent(view, shown, rank(view, shown, point, times), wanted, most, out))
        return true;
    out->size = start;
    compact_view_write(view, shown, out);
    return false;
}

void send_times_update(send_times *times, const compact_view *view, uint64_t tick)
{
    bool is_whole = true;
    for (size_t i = 0; i < view->count; i++)
        is_whole &= !view->items[i].is_deferred;
    times->count = 0;
    if (is_whole) {
        times->whole_at = tick;
        return;
    }
    times->items = grow_array(times->items, &times->capacity, view->count, sizeof *times->items);
    for (const view_item *item = view->items; times->count < view->count; item++)
        times->items[times->count++] = (send_time){item->now.id, item->is_deferred ? item->last_sent : tick};
}
