// The predicted present and the interpolated past, as one picture.
#include "clients/core/session.h"

// An id that the rules spawned only in the prediction may be something else's on the server.
static bool read_predicted(const orr_session *session, const core_track *track, double *row)
{
    const double *present = core_find_row(&session->prediction.present, track->id);
    return present && present[COLUMN_PREDICTED] != 0 && track->listed == session->past.newest &&
           present[COLUMN_KIND] == core_newest_row(&session->past, track)[COLUMN_KIND] &&
           core_predicted_row(&session->prediction, &session->pacing, track->id, row);
}

// Another player in a predicted car, or on a predicted platform, goes forward in time with it.
static void ride(const orr_session *session, double *row)
{
    const double *present = core_find_row(&session->prediction.present, core_id_at(row, COLUMN_ID));
    orr_id car = core_id_at(row, core_columns.car);
    orr_id ground = present ? core_id_at(present, COLUMN_GROUND) : 0;
    const core_track *deck = core_find(&session->past.tracks, car ? car : ground);
    double then[CORE_MAX_COLUMNS];
    double now[CORE_MAX_COLUMNS];
    if (!deck || !read_predicted(session, deck, now) || !(car || now[COLUMN_KIND] == ORR_PLATFORM) ||
        !core_interpolate(&session->past, deck, then))
        return;
    core_carry(row, core_pose_of(then), core_pose_of(now));
    row[COLUMN_PREDICTED] = 1;
}

static bool read_row(const orr_session *session, const core_track *track, double *row)
{
    if (read_predicted(session, track, row))
        return true;
    if (!core_interpolate(&session->past, track, row))
        return false;
    if (row[COLUMN_KIND] == ORR_PLAYER)
        ride(session, row);
    return true;
}

// The two sources show different times, so a change from one to the other is a jump. So is the end of a guess
// that was made while an entity's samples were late.
static void smooth_any_jump(orr_session *session, core_track *track, const double *row, double elapsed)
{
    core_trace was = track->last;
    core_trace is = {true, row[COLUMN_PREDICTED] != 0, core_pose_of(row),
                     core_vector_at(row, core_columns.velocity)};
    bool mended = track->mended && !is.is_predicted && track->teleported < session->picture.tick - 1;
    was.pose.position = add_scaled(was.pose.position, was.velocity, elapsed);
    if (was.is_drawn && (mended || was.is_predicted != is.is_predicted))
        core_smooth_jump(&session->smoothing, track->id, was.pose, is.pose);
    track->last = is;
}

static core_between own_ticks(const orr_session *session)
{
    const core_track *track = core_find(&session->past.tracks, (orr_id)session->welcome.entity);
    const core_pacing *pacing = &session->pacing;
    if (track && !core_own_row(&session->prediction))
        return core_track_between(&session->past, track);
    return (core_between){pacing->tick - 1, pacing->tick, core_tick_share(pacing)};
}

static void make_picture(orr_session *session)
{
    core_picture *picture = &session->picture;
    double elapsed = session->now - picture->time;
    picture->rows.count = 0;
    core_smoothing_fade(&session->smoothing, maximum(elapsed, 0));
    for (uint32_t i = 0; i < session->past.tracks.count; i++) {
        core_track *track = core_at(&session->past.tracks, i);
        double row[CORE_MAX_COLUMNS];
        if (read_row(session, track, row) && core_append(&picture->rows, row, 1))
            smooth_any_jump(session, track, row, elapsed);
        else
            track->last.is_drawn = false;
        track->mended = false;
    }
    core_smoothing_apply(&session->smoothing, &picture->rows);
    picture->time = session->now;
    picture->tick = session->past.tick;
    picture->own = own_ticks(session);
}

uint32_t orr_session_draw(orr_session *session, double now)
{
    orr_session_advance(session, now);
    // From a welcome to its first snapshot, the last picture stands.
    if (session->past.started)
        make_picture(session);
    core_fields_show(&session->fields, &session->welcome, &session->prediction, &session->picture.rows);
    return session->picture.rows.count;
}

const double *orr_session_picture(const orr_session *session)
{
    return session->picture.rows.items;
}

const double *orr_session_entity(const orr_session *session, uint32_t id)
{
    return core_find_row(&session->picture.rows, id);
}

const double *orr_session_field(const orr_session *session, uint32_t entity, uint32_t field)
{
    return core_field(&session->fields, &session->welcome, entity, field);
}

uint32_t orr_session_field_count(const orr_session *session, uint32_t field)
{
    const core_list *fields = &session->welcome.rule_fields;
    return field < fields->count ? ((const core_rule_field *)core_at(fields, field))->count : 0;
}

uint32_t orr_session_change_count(const orr_session *session)
{
    return session->fields.reports.count / 2;
}

const uint32_t *orr_session_changes(const orr_session *session)
{
    return session->fields.reports.items;
}
