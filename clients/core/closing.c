// When to connect again, and how: see docs/clients.md.
#include <string.h>

#include "clients/core/session.h"

#define FIRST_RETRY_SECONDS 0.2
#define LONGEST_RETRY_SECONDS 3.0
#define MAX_SILENCE_SECONDS 6.0

// Whether trying again can cure it.
static bool is_passing(const char *code)
{
    static const char *const passing[] = {
        "", "too_slow", "timeout", "shutting_down", "server_full", "too_many_joins"};
    for (size_t i = 0; i < sizeof passing / sizeof *passing; i++)
        if (strcmp(code, passing[i]) == 0)
            return true;
    return false;
}

// The spread keeps a room's clients from all coming back in the same instant.
static void back_off(orr_session *session)
{
    double chance = fmod(magnitude(session->now) * 9973, 1);
    session->backoff = clamp(2 * session->backoff, FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS);
    session->retry_delay = session->backoff * (1 + chance) / 2;
}

int32_t orr_session_closed(orr_session *session, double now, const char *code)
{
    core_set_time(session, now);
    session->open = session->pacing.running = session->deltas.open = false;
    session->silence = session->retry_delay = 0;
    session->requests = (core_requests){.pings = session->requests.pings};
    link_restart(session->link);
    if (strcmp(code, "bad_resume") == 0) {
        session->events.since = -1;
        return ORR_CLOSED_JOIN_ANEW;
    }
    if (strcmp(code, "unauthorized") == 0 && !session->renewed) {
        session->renewed = true;
        return ORR_CLOSED_NEW_TOKEN;
    }
    if (!session->was_welcomed || !is_passing(code))
        return ORR_CLOSED_STOP;
    back_off(session);
    return ORR_CLOSED_RETRY;
}

int32_t orr_session_advice(orr_session *session, double now)
{
    now = core_set_time(session, now);
    link_advice advice = session->open ? link_advise(session->link, now) : LINK_CARRY_ON;
    // Only pongs are sure to come.
    double interval = session->settings.ping_interval;
    if (advice == LINK_RESUME || (interval > 0 && session->silence > MAX_SILENCE_SECONDS - 1 + interval))
        return ORR_ADVICE_RECONNECT;
    return advice == LINK_OPEN_PATH ? ORR_ADVICE_OPEN : ORR_ADVICE_NONE;
}
