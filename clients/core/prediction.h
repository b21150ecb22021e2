// Runs the player ahead of the server. A frame's number in the predictor is its tick, so one that comes late
// costs nothing if the keys held are the same.
#pragma once

#include "clients/core/level.h"
#include "clients/core/pacing.h"
#include "clients/core/smoothing.h"

typedef struct core_prediction {
    orr_predictor *predictor;
    orr_id player;
    double origin;               // the tick that frames are numbered from
    double tick;                 // the last whose frame the predictor has
    core_queue sceneries, bytes; // that wait for an exact state of their tick
    core_list previous, present; // rows of the last two ticks; none until the first exact state
    core_list read, ids;         // scratch
    orr_error error;
} core_prediction;

void core_prediction_init(core_prediction *prediction);
void core_prediction_free(core_prediction *prediction);
void core_prediction_restart(core_prediction *prediction, orr_id player, double tick);

// False if too much is waiting.
bool core_prediction_take_scenery(core_prediction *prediction, double tick, bool from_level,
                                  const uint8_t *bytes, uint32_t size);
// Predicts the frames that have been made since the last call.
void core_predict(core_prediction *prediction, const core_pacing *pacing);

typedef struct core_exact {
    double tick;
    const uint8_t *bytes;
    uint32_t size;
} core_exact;

// ORR_STALE if it has other scenery than the server, or none yet; after any other failure `error` says why.
// `correction` is how far the player moved, in metres.
orr_status core_reconcile(core_prediction *prediction, const core_pacing *pacing, const core_level *level,
                          core_exact exact, core_smoothing *smoothing, double *correction);

// NULL until the first exact state.
const double *core_own_row(const core_prediction *prediction);
// False if the predicted world lacks it. The column `predicted` says whether to draw this row.
bool core_predicted_row(const core_prediction *prediction, const core_pacing *pacing, orr_id id, double *row);
