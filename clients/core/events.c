// Events once, in order, and when the picture shows them. The host holds their content.
#include <string.h>

#include "clients/core/session.h"

typedef struct event {
    double seq, tick;
    orr_id entity;
} event;

void core_events_init(core_events *events)
{
    *events = (core_events){.queue = {CORE_LIST(event)}, .since = -1, .last = -1};
}

// A room that has started afresh counts from further back.
void core_events_welcome(core_events *events, const core_welcome *welcome)
{
    events->before_welcome = core_waiting(&events->queue);
    events->since = events->since < 0 ? welcome->event_seq : minimum(events->since, welcome->event_seq);
    events->last = minimum(events->last, welcome->event_seq);
    events->resent_until = events->last_release = minimum(events->last_release, welcome->tick);
    events->urgent_tick = 0;
}

// The present has shown it already, so it must not wait for the past; nor, then, may those before it.
static void hasten_if_predicted(orr_session *session, const event *one)
{
    const double *row = core_find_row(&session->prediction.present, one->entity);
    if (row && row[COLUMN_PREDICTED] != 0)
        session->events.urgent_tick = maximum(session->events.urgent_tick, one->tick);
}

int32_t orr_session_take_event(orr_session *session, double now, double seq, double tick, const char *kind,
                               uint32_t entity)
{
    core_events *events = &session->events;
    core_set_time(session, now);
    session->silence = 0;
    if (!core_is_count(seq, CORE_MAX_INTEGER) || !core_is_count(tick, CORE_MAX_INTEGER))
        return core_refuse(session, "an event's seq or tick is out of range");
    bool is_release = strcmp(kind, "release") == 0;
    if (is_release ? tick <= events->resent_until : seq <= events->last)
        return 0;
    event taken = {seq, tick, entity};
    if (!core_append(&events->queue.list, &taken, 1))
        return core_refuse(session, CORE_NO_MEMORY);
    if (is_release)
        events->last_release = tick;
    else
        events->since = events->last = seq;
    if (seq <= session->welcome.event_seq)
        return 1;
    hasten_if_predicted(session, &taken);
    core_track *track = core_find(&session->past.tracks, entity);
    if (track && strcmp(kind, "teleport") == 0)
        track->teleported = tick;
    if (strcmp(kind, "despawn") == 0)
        core_remove(&session->heights, entity);
    return 1;
}

static double shown_tick(const orr_session *session)
{
    return session->past.started ? maximum(session->past.unheld_tick, session->events.urgent_tick) : INFINITY;
}

double core_due_tick(orr_session *session)
{
    const core_events *events = &session->events;
    // Something that is spawned nearby is predicted only after its event has come.
    for (uint32_t i = core_waiting(&events->queue); i-- > events->before_welcome;) {
        const event *one = core_peek(&events->queue, i);
        if (one->tick <= shown_tick(session))
            break;
        hasten_if_predicted(session, one);
    }
    return shown_tick(session);
}

int32_t orr_session_next_event(orr_session *session)
{
    core_events *events = &session->events;
    if (core_waiting(&events->queue) == 0)
        return ORR_DUE_NOTHING;
    const event *oldest = core_peek(&events->queue, 0);
    bool is_news = events->before_welcome > 0 ||
                   (oldest->seq <= session->welcome.event_seq && oldest->tick <= session->welcome.tick + 1);
    if (!is_news && session->settings.events_in_step != 0 && oldest->tick > shown_tick(session))
        return ORR_DUE_NOTHING;
    events->before_welcome -= events->before_welcome > 0;
    core_pop(&events->queue, 1);
    return is_news ? ORR_DUE_NEWS : ORR_DUE_CHANGE;
}
