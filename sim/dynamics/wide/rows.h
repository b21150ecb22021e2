// What contacts and joints share: pairs of bodies, and rows that push one way only.
#pragma once

#include "sim/dynamics/batch.h"
#include "sim/dynamics/wide/bodies.h"

typedef struct pair_lanes {
    lane_records records, a, b;
} pair_lanes;

// The impulse that a row should now have if it could pull as well as push. `speed` opens the gap, `room`. An
// open gap may close within the sub-step and no faster. An overlap is a spring when `soft` is given, and is
// otherwise only kept from growing.
WIDE wide wanted_impulse(wide impulse, wide mass, wide speed, wide room, float per_h, const softness *soft,
                         wide top_speed)
{
    if (!soft)
        return (impulse - mass * wide_max(room * per_h, WIDE_ZERO)) - mass * speed;
    wide_mask open = room > 0.0f;
    wide bias = pick(open, room * per_h, wide_max(room * soft->bias_rate, -top_speed));
    wide scaled = pick(open, mass, mass * soft->mass_scale);
    wide kept = impulse - only(~open, impulse * soft->impulse_scale);
    return (kept - scaled * bias) - scaled * speed;
}
