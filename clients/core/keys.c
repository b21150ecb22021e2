// A session's settings and figures, by key.
#include <string.h>

#include "clients/core/session.h"

#define AT(member) offsetof(orr_session, member)

// Settings have a range.
static const struct {
    size_t offset;
    double min, max;
} numbers[] = {
    [ORR_SESSION_PREDICT] = {AT(settings.predict), 0, 1},
    [ORR_SESSION_PING_INTERVAL] = {AT(settings.ping_interval), 0, 3600},
    [ORR_SESSION_FOLLOW] = {AT(settings.follow), 0, UINT32_MAX},
    [ORR_SESSION_SMOOTHING] = {AT(smoothing.seconds), 0, 10},
    [ORR_SESSION_EVENTS_IN_STEP] = {AT(settings.events_in_step), 0, 1},
    [ORR_SESSION_MIN_PITCH_DEG] = {AT(settings.min_pitch_deg), -90, 90},
    [ORR_SESSION_MAX_PITCH_DEG] = {AT(settings.max_pitch_deg), -90, 90},
    [ORR_SESSION_ROUND_TRIP] = {AT(settings.round_trip), 0, 3600},
    [ORR_SESSION_BYTE_BUDGET] = {AT(settings.byte_budget), 0, 1e8},
    [ORR_SESSION_ENTITY] = {AT(welcome.entity)},
    [ORR_SESSION_SERVER_TICK] = {AT(past.newest)},
    [ORR_SESSION_PICTURE_TICK] = {AT(past.tick)},
    [ORR_SESSION_FRAME_TICK] = {AT(pacing.tick)},
    [ORR_SESSION_SNAPSHOTS] = {AT(counts.snapshots)},
    [ORR_SESSION_CORRECTIONS] = {AT(prediction.corrections)},
    [ORR_SESSION_LAST_CORRECTION] = {AT(prediction.last_correction)},
    [ORR_SESSION_LATE_FRAMES] = {AT(counts.late)},
    [ORR_SESSION_FRAMES] = {AT(counts.frames)},
    [ORR_SESSION_SINCE] = {AT(events.since)},
    [ORR_SESSION_SILENCE] = {AT(silence)},
    [ORR_SESSION_RETRY_DELAY] = {AT(retry_delay)},
    [ORR_SESSION_SERVER_PHYSICS] = {AT(welcome.physics)},
    [ORR_SESSION_REPEATED_TICKS] = {AT(counts.repeated)},
};

static bool is_number(int32_t key)
{
    return key >= 0 && (size_t)key < sizeof numbers / sizeof *numbers && numbers[key].offset != 0;
}

static double own_mode(const orr_session *session)
{
    const core_track *track = core_find(&session->past.tracks, (orr_id)session->welcome.entity);
    const double *own = core_own_row(&session->prediction);
    own = own || !track ? own : core_newest_row(&session->past, track);
    return own ? own[COLUMN_MODE] : -1;
}

double orr_session_get(const orr_session *session, int32_t key)
{
    double value = NAN;
    if (is_number(key))
        memcpy(&value, (const char *)session + numbers[key].offset, sizeof value);
    switch (key) {
    case ORR_SESSION_PREDICTION:
        return session->predicting;
    case ORR_SESSION_MODE:
        return own_mode(session);
    case ORR_SESSION_PHYSICS:
        return ORR_PHYSICS_REVISION;
    case ORR_SESSION_HASH_HIGH:
        return (uint32_t)(session->hash >> 32);
    case ORR_SESSION_HASH_LOW:
        return (uint32_t)session->hash;
    case ORR_SESSION_LEVEL_SIZE:
        return orr_session_level(session) ? session->level.size : 0;
    case ORR_SESSION_ON_DATAGRAMS:
        return link_get_stats(session->link).on_datagrams;
    case ORR_SESSION_DATAGRAMS_RECEIVED:
        return (double)link_get_stats(session->link).received;
    case ORR_SESSION_DATAGRAMS_LOST:
        return (double)link_get_stats(session->link).lost;
    default:
        return value;
    }
}

int32_t orr_session_set(orr_session *session, int32_t key, double value)
{
    if (!is_number(key) || numbers[key].max == 0)
        return core_refuse(session, "that key is not a setting");
    if (!(value >= numbers[key].min && value <= numbers[key].max))
        return core_refuse(session, "that setting is out of range");
    memcpy((char *)session + numbers[key].offset, &value, sizeof value);
    session->requests.view |= key == ORR_SESSION_BYTE_BUDGET && session->welcome.entity != 0;
    return 0;
}
