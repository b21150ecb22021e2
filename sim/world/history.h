// Where things were in the last few ticks. It is state, so that a query of the past replays from a keyframe.
#pragma once

#include "sim/world/scan.h"

// As a tick ends. Keeps that many ticks of those kinds, or as many whole ticks as the table holds.
void record_history(orr_world *world, uint32_t ticks, uint32_t kinds);

// One tick of it.
typedef struct past_tick {
    const struct past_pose *poses; // by rising id
    uint32_t count;
} past_tick;

// 1 is the last tick. One that is older than the history gives its oldest, and 0 gives no poses.
past_tick find_past_tick(const orr_world *world, uint32_t age);
bool was_recorded(const past_tick *past, orr_id id);

// Visits those of its entities that still exist, where they were, if that may be within `reach` of a segment.
void scan_past(const orr_world *world, const past_tick *past, const capsule *reach, collider_visitor *visit,
               void *context);
