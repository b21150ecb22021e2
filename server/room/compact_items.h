// What the two files of a compact view share.
#pragma once

#include "server/room/compact_view.h"

#define NOT_IN_SCENE UINT32_MAX

typedef struct view_item {
    held_item now;         // if it is sent
    const held_item *base; // or NULL
    uint32_t removed;      // of the baseline's items, between the last item and this
    uint32_t index;        // in the scene
    uint32_t offset, size; // of its record
    compact_op op;         // OP_SAME, OP_UPDATE or OP_ADD
    bool is_deferred;
    uint64_t last_sent;
} view_item;

typedef struct view_rank {
    double urgency;
    uint32_t item;
} view_rank;
