// What the two files of a compact view share.
#pragma once

#include "server/room/compact_view.h"

typedef struct view_item {
    held_item now;         // if it is sent
    const held_item *base; // or NULL
    track *rows;           // NULL for the room and a static
    uint32_t index;        // in the scene, if it has rows
    uint32_t removed;      // of the baseline's items, between the last item and this
    uint32_t offset, size; // of its record, once that is found
    uint8_t op;            // OP_SAME, OP_UPDATE or OP_ADD
    uint8_t kind, audience;
    bool is_deferred;
    uint64_t last_sent;
} view_item;

typedef struct view_rank {
    double urgency;
    uint32_t item;
} view_rank;

// Finds or writes the item's record, which in a crowd most never need. An update may turn into an add.
void view_item_record(view_item *item, compact_view *view, scene *shown);
