// What snapshots do to a session, in either form, and the level and scenery that their exact states need.
#include <stdio.h>
#include <string.h>

#include "clients/core/session.h"

int32_t orr_session_take_image(orr_session *session, const char *level, uint32_t size, uint32_t offset,
                               const uint8_t *bytes, uint32_t count)
{
    session->silence = 0;
    return core_refuse(session, core_level_take(&session->level, level, size, offset, bytes, count));
}

const char *orr_session_level_digest(const orr_session *session)
{
    return core_level_digest(&session->level);
}

const uint8_t *orr_session_level(const orr_session *session)
{
    return *core_level_digest(&session->level) ? session->level.bytes.items : NULL;
}

int32_t orr_session_take_scenery(orr_session *session, double now, double tick, const char *level,
                                 const uint8_t *bytes, uint32_t size)
{
    core_set_time(session, now);
    session->silence = 0;
    if (!session->open || !core_predicts(session))
        return 0;
    if (!core_is_count(tick, CORE_MAX_INTEGER))
        return core_refuse(session, "a scenery's tick is out of range");
    if (*level && strcmp(level, core_level_digest(&session->level)) != 0)
        return core_refuse(session, "a scenery is for a level whose image has not come");
    session->awaits_level &= !*level;
    bool taken = core_prediction_take_scenery(&session->prediction, tick, *level != 0, bytes, size);
    return core_refuse(session, taken ? NULL : "too much scenery is waiting for an exact state");
}

void orr_session_take_height(orr_session *session, uint32_t entity, double height)
{
    core_height *known =
        height > 0 && isfinite(height) ? core_find_or_insert(&session->heights, entity) : NULL;
    if (known)
        known->metres = height;
}

const char *core_begin_snapshot(orr_session *session, double tick)
{
    if (!session->open)
        return "a snapshot came before the welcome";
    if (!core_is_count(tick, CORE_MAX_INTEGER / 2) || tick < session->past.newest + session->past.started)
        return "a snapshot's tick did not rise";
    core_interpolation_begin(&session->past, session->now, tick);
    return NULL;
}

const char *core_add_entity(orr_session *session, orr_id id, double tick, uint32_t layout,
                            const double *integers)
{
    double row[CORE_MAX_COLUMNS];
    memset(row, 0, core_row_size());
    core_decode_row(&session->welcome, id, layout, integers, row);
    const core_height *height = core_find(&session->heights, id);
    row[COLUMN_HEIGHT] = height ? height->metres : 0;
    return core_interpolation_add(&session->past, tick, row) ? NULL : CORE_NO_MEMORY;
}

static void reconcile(orr_session *session, core_exact exact)
{
    core_prediction *prediction = &session->prediction;
    orr_status status =
        core_reconcile(prediction, &session->pacing, &session->level, exact, &session->smoothing);
    if (status == ORR_OK) {
        session->predicting = ORR_PREDICTION_ON;
    } else if (status != ORR_STALE) {
        const orr_error *error = &prediction->error;
        snprintf(session->error, sizeof session->error,
                 "there is no prediction, since the server's level or state %s%s%s", error->field,
                 *error->field ? " " : "", error->reason ? error->reason : "was refused");
        core_stop_predicting(session, ORR_PREDICTION_FAILED);
    } else if (!session->awaits_level && core_waiting(&prediction->sceneries) == 0) {
        session->awaits_level = session->requests.level = true;
    }
}

void core_end_snapshot(orr_session *session, double lead, core_exact exact)
{
    session->counts.snapshots++;
    core_pacing_steer(&session->pacing, session->now, session->past.newest, lead);
    if (exact.size > 0 && core_predicts(session) && exact.tick >= session->welcome.tick &&
        exact.tick + ORR_MAX_PREDICTED_FRAMES > session->pacing.tick && exact.tick <= session->past.newest)
        reconcile(session, exact);
    core_follow_time(session);
}

void core_follow_time(orr_session *session)
{
    core_interpolation_advance(&session->past, session->now);
    core_fields_advance(&session->fields, &session->welcome, &session->past, core_due_tick(session));
}
