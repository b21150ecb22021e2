// Runs the player ahead of the server. Frames are kept by their tick, so one that comes late costs nothing if
// the keys held are the same.
#pragma once

#include "clients/core/level.h"
#include "clients/core/pacing.h"
#include "clients/core/smoothing.h"

typedef struct core_prediction {
    orr_predictor *predictor;
    orr_id player;
    double tick;                 // of the present
    core_queue sceneries, bytes; // that wait for an exact state of their tick
    core_list previous, present; // rows of the last two ticks; none until the first exact state
    core_list read, ids;         // scratch
    // A replay that is too long for one picture goes on beside the present, in the same world.
    bool is_replaying;
    bool has_just_imported; // which was work enough for one picture
    double replay_tick;
    orr_checkpoint *saved_present, *saved_replay;
    double corrections, last_correction;
    orr_error error;
} core_prediction;

void core_prediction_init(core_prediction *prediction);
void core_prediction_free(core_prediction *prediction);
void core_prediction_restart(core_prediction *prediction, orr_id player);

// False if too much is waiting.
bool core_prediction_take_scenery(core_prediction *prediction, double tick, bool from_level,
                                  const uint8_t *bytes, uint32_t size);
// Predicts the frames that have been made since the last call.
void core_predict(core_prediction *prediction, const core_pacing *pacing, core_smoothing *smoothing);

typedef struct core_exact {
    double tick;
    const uint8_t *bytes;
    uint32_t size;
} core_exact;

// ORR_STALE if it has other scenery than the server, or none yet; after any other failure `error` says why.
orr_status core_reconcile(core_prediction *prediction, const core_pacing *pacing, const core_level *level,
                          core_exact exact, core_smoothing *smoothing);

// crowd.c: removes all but the nearest few of the other players who merely walk.
void core_thin_crowd(orr_world *world, orr_id player);

// present.c: the predicted world as rows.
// Once it has been stepped; and once it has been replaced by another state of the same tick.
void core_advance_present(core_prediction *prediction);
void core_replace_present(core_prediction *prediction, core_smoothing *smoothing);
// NULL until the first exact state.
const double *core_own_row(const core_prediction *prediction);
// False if the predicted world lacks it. The column `predicted` says whether to draw this row.
bool core_predicted_row(const core_prediction *prediction, const core_pacing *pacing, orr_id id, double *row);
