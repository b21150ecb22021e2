// What a session sends: frames, pings and requests.
#include <stdio.h>

#include "clients/core/session.h"

#define MAX_TURN 1e6 // radians

void orr_session_control(orr_session *session, int32_t control, double value)
{
    core_set_control(&session->controls, control, value);
}

void orr_session_turn(orr_session *session, double right, double up)
{
    session->controls.turn[0] += magnitude(right) < MAX_TURN ? right : 0;
    session->controls.turn[1] += magnitude(up) < MAX_TURN ? up : 0;
}

double orr_session_due(orr_session *session, double now)
{
    core_pacing *pacing = &session->pacing;
    core_pacing_look(pacing, core_set_time(session, now));
    while (core_frame_is_due(pacing) && core_frame_is_missed(pacing)) {
        orr_input repeated = core_repeated_input(pacing);
        core_record_frame(pacing, &repeated);
    }
    if (core_frame_is_due(pacing))
        return pacing->tick + 1;
    core_predict(&session->prediction, pacing, &session->smoothing);
    core_follow_time(session);
    return 0;
}

// The tick at which others were last drawn, or would be by a host that draws nothing; 0 if rules don't ask.
static double seen_tick(const orr_session *session)
{
    const core_interpolation *past = &session->past;
    bool asked = session->welcome.history_ticks > 0 && past->started;
    return asked ? clamp(round(past->tick), 0, past->newest) : 0;
}

void orr_session_step(orr_session *session)
{
    core_pacing *pacing = &session->pacing;
    if (!core_frame_is_due(pacing))
        return;
    double tick = pacing->tick + 1;
    double seen = seen_tick(session);
    link_frame frame = {++session->seq, (uint64_t)tick, (uint64_t)seen, core_take_frame(&session->controls)};
    frame.input.lag = seen > 0 ? (uint32_t)clamp(tick - seen, 0, session->welcome.history_ticks) : 0;
    session->counts.frames += link_send_frame(session->link, session->now, &frame);
    core_record_frame(pacing, &frame.input);
}

uint32_t orr_session_advance(orr_session *session, double now)
{
    uint32_t count = 0;
    for (; orr_session_due(session, now) > 0; count++)
        orr_session_step(session);
    return count;
}

void orr_session_take_pong(orr_session *session, double now, double id)
{
    const core_requests *requests = &session->requests;
    now = core_set_time(session, now);
    session->silence = 0;
    if (core_is_count(id, requests->pings) && id > 0 && id + CORE_PINGS_KEPT > requests->pings)
        session->settings.round_trip = now - requests->ping_times[(uint32_t)id % CORE_PINGS_KEPT];
}

static bool is_ping_due(const orr_session *session)
{
    const core_requests *requests = &session->requests;
    double interval = session->settings.ping_interval;
    double last = requests->ping_times[requests->pings % CORE_PINGS_KEPT];
    return interval > 0 && (requests->pings == 0 || session->now >= last + interval);
}

// Only integers are formatted, since a host's locale may have a decimal comma.
static int write_request(orr_session *session)
{
    core_requests *requests = &session->requests;
    char *text = requests->text;
    if (requests->view) {
        requests->view = false;
        return snprintf(text, sizeof requests->text, "{\"type\":\"view\",\"exact\":%s,\"byte_budget\":%u}\n",
                        core_predicts(session) ? "true" : "false", (unsigned)session->settings.byte_budget);
    }
    if (requests->level) {
        requests->level = false;
        return snprintf(text, sizeof requests->text, "{\"type\":\"image\",\"have_image\":\"%s\"}\n",
                        core_level_digest(&session->level));
    }
    if (!is_ping_due(session))
        return 0;
    requests->ping_times[++requests->pings % CORE_PINGS_KEPT] = session->now;
    unsigned microseconds = (unsigned)(clamp(session->settings.round_trip, 0, 60) * 1e6);
    return snprintf(text, sizeof requests->text, "{\"type\":\"ping\",\"id\":%u,\"round_trip\":%u.%06u}\n",
                    (unsigned)requests->pings, microseconds / 1000000, microseconds % 1000000);
}

uint32_t orr_session_next_message(orr_session *session)
{
    size_t size = 0;
    session->output = (const uint8_t *)link_next_message(session->link, session->now, &size);
    if (session->output)
        return (uint32_t)size;
    session->output = (const uint8_t *)session->requests.text;
    return session->open ? (uint32_t)write_request(session) : 0;
}

uint32_t orr_session_next_datagram(orr_session *session, double now)
{
    size_t size = 0;
    session->output = link_next_datagram(session->link, core_set_time(session, now), &size);
    return session->output ? (uint32_t)size : 0;
}

const uint8_t *orr_session_output(const orr_session *session)
{
    return session->output;
}
