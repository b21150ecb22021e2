// Bodies through one sub-step, LANES at a time.
#pragma once

#include "sim/dynamics/wide/bodies.h"

WIDE lane_records bodies_from(solver_body *first)
{
    lane_records bodies;
    for (int lane = 0; lane < LANES; lane++)
        bodies.at[lane] = first + lane;
    return bodies;
}

static void accelerate(solver_body *first, const sub_steps *steps)
{
    lane_records bodies = bodies_from(first);
    wide h = spread(steps->h);
    wide_motion motion = load_velocity(&bodies);
    wide4 linear = GATHER(&bodies, solver_body, acceleration);
    wide4 angular = GATHER(&bodies, solver_body, angular_acceleration);
    motion.linear = add_scaled3(scale3(motion.linear, linear.w), linear.v, h);
    motion.angular = add_scaled3(scale3(motion.angular, angular.w), angular.v, h);
    store_velocity(&bodies, motion);
}

static void advance(solver_body *first, const sub_steps *steps)
{
    lane_records bodies = bodies_from(first);
    wide h = spread(steps->h);
    wide_motion motion = load_velocity(&bodies);
    wide_motion travel = load_travel(&bodies);
    SCATTER(&bodies, solver_body, shift, ((wide4){add_scaled3(travel.linear, motion.linear, h), WIDE_ZERO}));
    SCATTER(&bodies, solver_body, turn, ((wide4){add_scaled3(travel.angular, motion.angular, h), WIDE_ZERO}));

    // The start of the tangent's series: at MAX_SPIN the turn is right to one part in 200,000.
    wide3 half = scale3(motion.angular, 0.5f * h);
    wide squared = dot3(half, half);
    wide4 step = {scale3(half, 1.0f + squared * (1.0f / 3 + squared * (2.0f / 15))), spread(1)};
    wide4 q = compose4(step, GATHER(&bodies, solver_body, rotation));
    wide factor = 1.0f / wide_sqrt(dot3(q.v, q.v) + q.w * q.w);
    SCATTER(&bodies, solver_body, rotation, ((wide4){scale3(q.v, factor), q.w * factor}));
}
