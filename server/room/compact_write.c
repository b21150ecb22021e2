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
    return !item->is_deferred ? item->op : item->base ? OP_DEFER : OP_AWAIT;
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

void compact_view_write(compact_view *view, const scene *shown, packer *out)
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

// ---- Choosing -------------------------------------------------------------------------------------------

static double urgency_of(const view_item *item, const scene *shown, const viewpoint *point)
{
    double waited = (double)(shown->tick - item->last_sent), distance = 0;
    if (item->now.id && (item->now.id == point->query.always[0] || item->now.id == point->query.always[1]))
        return INFINITY;
    if (item->index != NOT_IN_SCENE && !point->everywhere) {
        const interest_sphere *sphere = &shown->spheres[item->index];
        distance = fmax(0, vec3_length(vec3_sub(sphere->center, point->query.center)) - sphere->radius);
    }
    return waited / (distance + NEAR_METRES);
}

static int most_urgent_first(const void *first, const void *second)
{
    const view_rank *a = first, *b = second;
    return a->urgency != b->urgency ? (a->urgency < b->urgency) - (a->urgency > b->urgency)
                                    : (a->item > b->item) - (a->item < b->item);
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
    qsort(view->ranks, count, sizeof *view->ranks, most_urgent_first);
    return count;
}

static void rewrite(compact_view *view, const scene *shown, packer *out, size_t start)
{
    out->size = start;
    compact_view_write(view, shown, out);
}

bool compact_view_write_part(compact_view *view, const scene *shown, const viewpoint *point,
                             const send_times *times, size_t wanted, size_t most, packer *out)
{
    size_t start = out->size, count = rank(view, shown, point, times), needed = 0;
    while (needed < count && (needed == 0 || view->ranks[needed - 1].urgency == INFINITY))
        view->items[view->ranks[needed++].item].is_deferred = false;
    rewrite(view, shown, out, start);
    bool fits = out->size <= most;
    size_t taken = needed;
    // The cost of the ops is only guessed, and put right below.
    for (size_t size = out->size; fits && taken < count; taken++) {
        view_item *item = &view->items[view->ranks[taken].item];
        if ((size += item->size + 1) > wanted)
            break;
        item->is_deferred = false;
    }
    for (rewrite(view, shown, out, start); out->size > wanted && taken > needed;
         rewrite(view, shown, out, start))
        for (size_t saved = 0; saved < out->size - wanted && taken > needed;) {
            view_item *item = &view->items[view->ranks[--taken].item];
            item->is_deferred = true;
            saved += item->size + 1;
        }
    for (size_t i = 0; !fits && i < view->count; i++)
        view->items[i].is_deferred = false;
    return fits;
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
