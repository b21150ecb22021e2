// What the solver gives the wheels' rows, which are in sim/dynamics/wide/wheel_rows.h. That file defines
//
//   wheel_bundle                                   with a first member `wheel_lanes lanes`
//   prepare_wheels(bundle, steps)                  once, before any velocity changes
//   warm_start_wheels(bundle, steps)               in each sub-step, after gravity and forces
//   solve_wheels(bundle, steps)                    then this; then positions advance
//   finish_wheels(bundle)                          once, to scatter results to the rigs
//
// Impulses are those of one sub-step.
#pragma once

#include "sim/dynamics/wide/bodies.h"

// A spare lane has an immovable chassis and a rig of zeroes, of up to this size, that may be written to.
#define MAX_RIG_SIZE 2048

typedef struct wheel_lanes {
    lane_records rigs, chassis;
    // Arms on a ground count from center_of_mass(its collider). Two wheels may share a ground, so store
    // one's velocity before loading the next. For the air or what stands still it is a body of zeroes.
    lane_records grounds[4];
    bool ground_moves[4]; // in any lane
} wheel_lanes;
