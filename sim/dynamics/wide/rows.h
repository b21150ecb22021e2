// What contacts and joints share: pairs of bodies, and rows that push one way only.
#pragma once

#include "sim/dynamics/batch.h"
#include "sim/dynamics/wide/bodies.h"

typedef struct pair_lanes {
    lane_records records, a, b;
} pair_lanes;

// What a row asks for, as a function of its impulse and its speed.
typedef struct row_target {
    wide kept, mass, offset;
} row_target;

// `room` is the gap that the row's speed opens. An open gap may close within the sub-step and no faster. An
// overlap is a spring when `soft` is given, and is otherwise only kept from growing.
WIDE row_target target_of(wide mass, wide room, float per_h, const softness *soft, wide top_speed)
{
    if (!soft)
        return (row_target){spread(1), mass, mass * wide_max(room * per_h, WIDE_ZERO)};
    wide_mask open = room > 0.0f;
    wide bias = pick(open, room * per_h, wide_max(room * soft->bias_rate, -top_speed));
    wide scaled = pick(open, mass, mass * soft->mass_scale);
    return (row_target){pick(open, spread(1), spread(1 - soft->impulse_scale)), scaled, scaled * bias};
}

// The row's new impulse, which never pulls.
WIDE wide solve_row(row_target d, wide impulse, wide speed)
{
    return wide_max((impulse * d.kept - d.offset) - d.mass * speed, WIDE_ZERO);
}
