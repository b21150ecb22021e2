#include "clients/core/prediction.h"

#include <stdlib.h>
#include <string.h>

#include "clients/core/orrery_core.h"

#define MAX_WAITING_BYTES (256U << 20)
#define MAX_CARRIERS 8 // in a chain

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

void core_prediction_free(core_prediction *prediction)
{
    orr_destroy_predictor(prediction->predictor);
    core_list_free(&prediction->sceneries.list);
    core_list_free(&prediction->bytes.list);
    core_list_free(&prediction->previous);
    core_list_free(&prediction->present);
    core_list_free(&prediction->read);
    core_list_free(&prediction->ids);
}

void core_prediction_restart(core_prediction *prediction, orr_id player, double tick)
{
    core_prediction_free(prediction);
    core_prediction_init(prediction);
    prediction->player = player;
    prediction->origin = tick;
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

const double *core_own_row(const core_prediction *prediction)
{
    return core_find_row(&prediction->present, prediction->player);
}

// Other players and their cars obey frames that this client never sees. A passenger's car must still stay
// under its camera, and a carried body with its carrier.
static bool is_predictable(const core_prediction *prediction, const core_list *rows, const double *row)
{
    const double *carrier;
    for (int i = 0;
         i < MAX_CARRIERS && (carrier = core_find_row(rows, core_id_at(row, core_columns.carrier))); i++)
        row = carrier;
    const double *own = core_find_row(rows, prediction->player);
    if (own && own[core_columns.car] == row[COLUMN_ID])
        return true;
    double master = row[COLUMN_KIND] == ORR_PLAYER ? row[COLUMN_ID] : row[core_columns.driver];
    return master == 0 || master == prediction->player;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const orr_id *)a > *(const orr_id *)b) - (*(const orr_id *)a < *(const orr_id *)b);
}

// Into `read`. If memory runs out, entities are left to interpolation.
static void read_world(core_prediction *prediction)
{
    static const orr_kind moving[] = {ORR_PLAYER, ORR_CAR, ORR_BODY, ORR_PLATFORM};
    const orr_world *world = orr_predicted_world(prediction->predictor);
    core_list *ids = &prediction->ids;
    core_list *rows = &prediction->read;
    ids->count = rows->count = 0;
    for (size_t i = 0; i < sizeof moving / sizeof *moving; i++) {
        uint32_t count = orr_list_entities(world, moving[i], NULL, 0);
        orr_id *listed = core_insert(ids, ids->count, count);
        if (listed)
            orr_list_entities(world, moving[i], listed, count);
    }
    if (ids->count == 0 || !core_insert(rows, 0, ids->count))
        return;
    qsort(ids->items, ids->count, ids->size, compare_ids);
    for (uint32_t i = 0; i < ids->count; i++)
        core_read_entity(world, *(orr_id *)core_at(ids, i), core_at(rows, i));
    for (uint32_t i = 0; i < rows->count; i++) {
        double *row = core_at(rows, i);
        row[COLUMN_PREDICTED] = is_predictable(prediction, rows, row);
    }
}

static void swap(core_list *a, core_list *b)
{
    core_list first = *a;
    *a = *b;
    *b = first;
}

static uint32_t number_of(const core_prediction *prediction, double tick)
{
    return (uint32_t)(uint64_t)(tick - prediction->origin);
}

void core_predict(core_prediction *prediction, const core_pacing *pacing)
{
    while (prediction->present.count > 0 && prediction->tick < pacing->tick) {
        double tick = prediction->tick =
            maximum(prediction->tick + 1, pacing->tick - ORR_MAX_PREDICTED_FRAMES);
        orr_predict(prediction->predictor, number_of(prediction, tick), core_input_at(pacing, tick));
        if (tick + 2 <= maximum(pacing->due, pacing->tick))
            continue; // only the last two ticks are ever drawn
        read_world(prediction);
        swap(&prediction->previous, &prediction->present);
        swap(&prediction->present, &prediction->read);
    }
}

static orr_status load_level(core_prediction *prediction, const core_level *level)
{
    if (!*core_level_digest(level))
        return ORR_STALE;
    if (prediction->predictor)
        return orr_reload_predictor(prediction->predictor, level->bytes.items, level->size,
                                    &prediction->error);
    prediction->predictor =
        orr_create_level_predictor(level->bytes.items, level->size, prediction->player, &prediction->error);
    return prediction->predictor ? ORR_OK : prediction->error.status;
}

// Not sooner, since a reloaded level has nothing in it that moves, and an older state needs older scenery.
static orr_status update_scenery(core_prediction *prediction, const core_level *level, double tick)
{
    orr_status status = ORR_OK;
    while (status == ORR_OK && core_waiting(&prediction->sceneries) > 0) {
        scenery next = *(scenery *)core_peek(&prediction->sceneries, 0);
        if (next.tick > tick)
            break;
        status = next.from_level ? load_level(prediction, level) : ORR_OK;
        if (status == ORR_OK && prediction->predictor)
            status = orr_import_scenery(orr_predicted_world(prediction->predictor),
                                        core_peek(&prediction->bytes, 0), next.size, &prediction->error);
        core_pop(&prediction->sceneries, 1);
        core_pop(&prediction->bytes, next.size);
    }
    return status == ORR_OK && !prediction->predictor ? ORR_STALE : status;
}

// The tick before is moved as the present was, so that the picture between them takes the whole jump at once.
static void replace_present(core_prediction *prediction, core_smoothing *smoothing)
{
    read_world(prediction);
    for (uint32_t i = 0; i < prediction->read.count; i++) {
        const double *row = core_at(&prediction->read, i);
        orr_id id = core_id_at(row, COLUMN_ID);
        const double *was = core_find_row(&prediction->present, id);
        double *before = core_find_row(&prediction->previous, id);
        if (!was || was[COLUMN_PREDICTED] == 0 || row[COLUMN_PREDICTED] == 0 ||
            memcmp(was, row, core_row_size()) == 0)
            continue;
        core_smooth_jump(smoothing, id, core_pose_of(was), core_pose_of(row));
        if (before)
            core_carry(before, core_pose_of(was), core_pose_of(row));
    }
    swap(&prediction->present, &prediction->read);
}

orr_status core_reconcile(core_prediction *prediction, const core_pacing *pacing, const core_level *level,
                          core_exact exact, core_smoothing *smoothing, double *correction)
{
    *correction = 0;
    orr_status status = update_scenery(prediction, level, exact.tick);
    if (status == ORR_OK)
        status = orr_reconcile(prediction->predictor, number_of(prediction, exact.tick), exact.bytes,
                               exact.size, NULL, &prediction->error);
    if (status != ORR_OK)
        return status;
    // If the server has overtaken the prediction, the player has moved on rather than been corrected.
    const double *was = exact.tick <= prediction->tick ? core_own_row(prediction) : NULL;
    vec3 predicted = was ? core_pose_of(was).position : ZERO;
    prediction->tick = maximum(prediction->tick, exact.tick);
    replace_present(prediction, smoothing);
    const double *own = core_own_row(prediction);
    if (was && own)
        *correction = length(sub(core_pose_of(own).position, predicted));
    core_predict(prediction, pacing);
    return ORR_OK;
}

bool core_predicted_row(const core_prediction *prediction, const core_pacing *pacing, orr_id id, double *row)
{
    const double *present = core_find_row(&prediction->present, id);
    const double *previous = present ? core_find_row(&prediction->previous, id) : NULL;
    if (present)
        orr_core_blend(previous ? previous : present, present, core_tick_share(pacing), 1 / pacing->rate,
                       row);
    return present != NULL;
}
