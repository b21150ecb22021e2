// The last two predicted ticks as rows, and which of them are to be drawn.
#include <stdlib.h>
#include <string.h>

#include "clients/core/orrery_core.h"
#include "clients/core/prediction.h"

#define MAX_CARRIERS 8 // in a chain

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

void core_advance_present(core_prediction *prediction)
{
    read_world(prediction);
    swap(&prediction->previous, &prediction->present);
    swap(&prediction->present, &prediction->read);
}

// The tick before is moved as the present was, so that the picture between them takes the whole jump at once.
void core_replace_present(core_prediction *prediction, core_smoothing *smoothing)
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

bool core_predicted_row(const core_prediction *prediction, const core_pacing *pacing, orr_id id, double *row)
{
    const double *present = core_find_row(&prediction->present, id);
    const double *previous = present ? core_find_row(&prediction->previous, id) : NULL;
    if (present)
        orr_core_blend(previous ? previous : present, present, core_tick_share(pacing), 1 / pacing->rate,
                       row);
    return present != NULL;
}
