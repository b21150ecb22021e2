#include "clients/core/prediction.h"

#define MAX_WAITING_BYTES (256U << 20)
// Of steps times things awake, for each new tick. The least must be over 1, to gain on the present.
#define REPLAY_WORK 20
#define LEAST_REPLAY_STEPS 3

typedef struct scenery {
    double tick;
    uint32_t size;
    bool from_level;
} scenery;

void core_prediction_init(core_prediction *prediction)
{
    core_list rows = {.size = core_row_size()};
    *prediction = (core_prediction){.sceneries = {CORE_LIST(scenery)},
                                    .bytes = {CORE_LIST(uint8_t)},
                                    .previous = rows,
                                    .present = rows,
                                    .read = rows,
                                    .ids = CORE_LIST(orr_id)};
}

static void drop_checkpoints(core_prediction *prediction)
{
    orr_destroy_checkpoint(prediction->saved_present);
    orr_destroy_checkpoint(prediction->saved_replay);
    prediction->saved_present = prediction->saved_replay = NULL;
}

void core_prediction_free(core_prediction *prediction)
{
    drop_checkpoints(prediction);
    orr_destroy_predictor(prediction->predictor);
    core_list_free(&prediction->sceneries.list);
    core_list_free(&prediction->bytes.list);
    core_list_free(&prediction->previous);
    core_list_free(&prediction->present);
    core_list_free(&prediction->read);
    core_list_free(&prediction->ids);
}

void core_prediction_restart(core_prediction *prediction, orr_id player)
{
    core_prediction_free(prediction);
    core_prediction_init(prediction);
    prediction->player = player;
}

bool core_prediction_take_scenery(core_prediction *prediction, double tick, bool from_level,
                                  const uint8_t *bytes, uint32_t size)
{
    if (from_level) {
        core_clear(&prediction->sceneries);
        core_clear(&prediction->bytes);
    } else if (!prediction->predictor && core_waiting(&prediction->sceneries) == 0) {
        return true; // of the level before a reload
    }
    return (uint64_t)core_waiting(&prediction->bytes) + size <= MAX_WAITING_BYTES &&
           core_append(&prediction->bytes.list, bytes, size) &&
           core_append(&prediction->sceneries.list, &(scenery){tick, size, from_level}, 1);
}

static orr_status load_level(core_prediction *prediction, const core_level *level)
{
    if (!*core_level_digest(level))
        return ORR_STALE;
    drop_checkpoints(prediction);
    if (prediction->predictor)
        return orr_reload_predictor(prediction->predictor, level->bytes.items, level->size,
                                    &prediction->error);
    prediction->predictor =
        orr_create_level_predictor(level->bytes.items, level->size, prediction->player, &prediction->error);
    return prediction->predictor ? ORR_OK : prediction->error.status;
}

// Not sooner, since a reloaded level has nothing in it that moves, and an older state needs older scenery.
static bool is_scenery_due(const core_prediction *prediction, double tick)
{
    return core_waiting(&prediction->sceneries) > 0 &&
           ((scenery *)core_peek(&prediction->sceneries, 0))->tick <= tick;
}

static orr_status update_scenery(core_prediction *prediction, const core_level *level, double tick)
{
    orr_status status = ORR_OK;
    while (status == ORR_OK && is_scenery_due(prediction, tick)) {
        scenery next = *(scenery *)core_peek(&prediction->sceneries, 0);
        status = next.from_level ? load_level(prediction, level) : ORR_OK;
        if (status == ORR_OK && prediction->predictor)
            status = orr_import_scenery(orr_predicted_world(prediction->predictor),
                                        core_peek(&prediction->bytes, 0), next.size, &prediction->error);
        core_pop(&prediction->sceneries, 1);
        core_pop(&prediction->bytes, next.size);
    }
    return status == ORR_OK && !prediction->predictor ? ORR_STALE : status;
}

static void step(core_prediction *prediction, const core_pacing *pacing, double tick)
{
    orr_input input = *core_input_at(pacing, tick);
    input.entity = prediction->player;
    orr_step(orr_predicted_world(prediction->predictor), &input, 1);
}

static bool save(core_prediction *prediction, orr_checkpoint **checkpoint)
{
    *checkpoint = *checkpoint ? *checkpoint : orr_create_checkpoint();
    return *checkpoint &&
           orr_save_checkpoint(orr_predicted_world(prediction->predictor), *checkpoint) == ORR_OK;
}

static bool restore(core_prediction *prediction, const orr_checkpoint *checkpoint)
{
    return orr_restore_checkpoint(orr_predicted_world(prediction->predictor), checkpoint) == ORR_OK;
}

static double replay_allowance(const core_prediction *prediction)
{
    double awake = 0;
    for (uint32_t i = 0; i < prediction->present.count; i++) {
        const double *row = core_at(&prediction->present, i);
        awake += row[COLUMN_KIND] != ORR_PLATFORM && row[core_columns.asleep] == 0;
    }
    return maximum(floor(REPLAY_WORK / maximum(awake, 1)), LEAST_REPLAY_STEPS);
}

static void end_replay(core_prediction *prediction, core_smoothing *smoothing)
{
    // If the server has overtaken the prediction, the player has moved on rather than been corrected.
    const double *was = prediction->replay_tick == prediction->tick ? core_own_row(prediction) : NULL;
    vec3 predicted = was ? core_pose_of(was).position : ZERO;
    prediction->tick = prediction->replay_tick;
    core_replace_present(prediction, smoothing);
    orr_collect_definitions(orr_predicted_world(prediction->predictor));
    const double *own = core_own_row(prediction);
    double metres = was && own ? length(sub(core_pose_of(own).position, predicted)) : 0;
    prediction->corrections += metres > 0;
    prediction->last_correction = metres > 0 ? metres : prediction->last_correction;
}

// The world holds the replay. Unless that reaches the present by `last_tick`, the saved present is put back.
static void replay(core_prediction *prediction, const core_pacing *pacing, core_smoothing *smoothing,
                   double last_tick)
{
    while (prediction->replay_tick < minimum(last_tick, prediction->tick))
        step(prediction, pacing, ++prediction->replay_tick);
    prediction->is_replaying = prediction->replay_tick < prediction->tick &&
                               save(prediction, &prediction->saved_replay) &&
                               restore(prediction, prediction->saved_present);
    if (prediction->is_replaying)
        return;
    while (prediction->replay_tick < prediction->tick) // memory ran out
        step(prediction, pacing, ++prediction->replay_tick);
    end_replay(prediction, smoothing);
}

static void resume_replay(core_prediction *prediction, const core_pacing *pacing, core_smoothing *smoothing,
                          double new_ticks)
{
    prediction->is_replaying =
        prediction->is_replaying && prediction->replay_tick + ORR_MAX_PREDICTED_FRAMES > pacing->tick &&
        save(prediction, &prediction->saved_present) && restore(prediction, prediction->saved_replay);
    if (prediction->is_replaying)
        replay(prediction, pacing, smoothing,
               prediction->replay_tick + replay_allowance(prediction) + new_ticks - 1);
}

void core_predict(core_prediction *prediction, const core_pacing *pacing, core_smoothing *smoothing)
{
    double first = maximum(prediction->tick, pacing->tick - ORR_MAX_PREDICTED_FRAMES);
    if (prediction->present.count == 0 || first >= pacing->tick)
        return;
    for (prediction->tick = first; prediction->tick < pacing->tick;) {
        step(prediction, pacing, ++prediction->tick);
        // Only the last two ticks are ever drawn.
        if (prediction->tick + 2 > pacing->tick)
            core_advance_present(prediction);
    }
    if (!prediction->has_just_imported)
        resume_replay(prediction, pacing, smoothing, pacing->tick - first);
    prediction->has_just_imported = false;
}

orr_status core_reconcile(core_prediction *prediction, const core_pacing *pacing, const core_level *level,
                          core_exact exact, core_smoothing *smoothing)
{
    bool at_once = is_scenery_due(prediction, exact.tick) || prediction->present.count == 0;
    if (prediction->is_replaying && !at_once && exact.tick < prediction->tick)
        return ORR_OK;
    prediction->is_replaying = false;
    orr_status status = update_scenery(prediction, level, exact.tick);
    if (status != ORR_OK)
        return status;
    at_once = at_once || prediction->tick - exact.tick <= replay_allowance(prediction) ||
              !save(prediction, &prediction->saved_present);
    status = orr_import_entity(orr_predicted_world(prediction->predictor), exact.bytes, exact.size,
                               &prediction->error);
    if (status != ORR_OK)
        return status;
    core_thin_crowd(orr_predicted_world(prediction->predictor), prediction->player);
    prediction->replay_tick = exact.tick;
    replay(prediction, pacing, smoothing, at_once ? INFINITY : exact.tick);
    prediction->has_just_imported = true;
    core_predict(prediction, pacing, smoothing);
    return ORR_OK;
}
