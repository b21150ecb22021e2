// The items of one client's compact snapshot, as changes to a baseline. See docs/compact.md.
#pragma once

#include "server/room/baselines.h"
#include "server/room/viewer.h"

// An entity, the room or a static, as a client holds it once it has a snapshot.
typedef struct held_item {
    orr_id id;
    uint16_t span;
    uint8_t layout, set;
    uint64_t at; // the tick of its version; 0 if it is only awaited
} held_item;

// When each item in view was last sent, in any datagram. Start from zeroes.
typedef struct send_times {
    struct send_time *items; // by rising id; none if all were sent at `whole_at`
    size_t count, capacity;
    uint64_t whole_at;
} send_times;

// One client's at a time. Start from zeroes.
typedef struct compact_view {
    struct view_item *items; // by rising id
    struct view_rank *ranks;
    held_item *held; // what the client will hold, after either of the two that write
    size_t count, capacity;
    row_shape shapes[WIRE_LAYOUT_COUNT];
} compact_view;

void compact_view_free(compact_view *view);

// `indices` are those of the entities in view.
void compact_view_plan(compact_view *view, scene *shown, const viewpoint *point, const uint32_t *indices,
                       uint32_t count, const sent_state *base);

// Both append to a packer that owns its bytes.
void compact_view_write(compact_view *view, scene *shown, packer *out);
// Defers items until the packer holds no more than `wanted` bytes, or `most` if the client's own entities and
// one more need that. If they need more still, it writes all and returns false.
bool compact_view_write_part(compact_view *view, scene *shown, const viewpoint *point,
                             const send_times *times, size_t wanted, size_t most, packer *out);

// After either, if it is sent.
void send_times_update(send_times *times, const compact_view *view, uint64_t tick);
