// A session's life: welcomes, and the time.
#include "clients/core/session.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_TIME 1e11
#define BYTE_BUDGET 24000
// A host that was suspended for longer than this must not blame the server.
#define LONGEST_SILENT_STEP 0.5

orr_session *orr_session_create(void)
{
    orr_session *session = calloc(1, sizeof *session);
    client_link *link = session ? link_create((link_options){0}) : NULL;
    if (!link) {
        free(session);
        return NULL;
    }
    orr_camera_def camera = orr_default_entity_def(ORR_PLAYER).camera;
    session->link = link;
    session->now = -MAX_TIME;
    session->settings = (core_settings){.predict = 1,
                                        .ping_interval = 1,
                                        .events_in_step = 1,
                                        .byte_budget = BYTE_BUDGET,
                                        .min_pitch_deg = camera.min_pitch_deg,
                                        .max_pitch_deg = camera.max_pitch_deg};
    session->level.bytes = session->extra = CORE_LIST(uint8_t);
    session->heights = CORE_LIST(core_height);
    session->picture.rows = (core_list){.size = core_row_size()};
    core_welcome_init(&session->welcome);
    core_welcome_init(&session->next_welcome);
    core_interpolation_init(&session->past);
    core_prediction_init(&session->prediction);
    core_smoothing_init(&session->smoothing);
    core_fields_init(&session->fields);
    core_events_init(&session->events);
    return session;
}

void orr_session_destroy(orr_session *session)
{
    if (!session)
        return;
    core_list *lists[] = {&session->level.bytes,       &session->extra,
                          &session->heights,           &session->picture.rows,
                          &session->events.queue.list, &session->deltas.entities,
                          &session->smoothing.errors};
    for (size_t i = 0; i < sizeof lists / sizeof(core_list *); i++)
        core_list_free(lists[i]);
    link_destroy(session->link);
    core_welcome_free(&session->welcome);
    core_welcome_free(&session->next_welcome);
    core_interpolation_free(&session->past);
    core_prediction_free(&session->prediction);
    core_fields_free(&session->fields);
    free(session);
}

double core_set_time(orr_session *session, double now)
{
    if (now > session->now && now < MAX_TIME) {
        session->silence += session->open ? minimum(now - session->now, LONGEST_SILENT_STEP) : 0;
        session->now = now;
    }
    return session->now;
}

const char *orr_session_error(const orr_session *session)
{
    return session->error;
}

int32_t core_refuse(orr_session *session, const char *fault)
{
    if (fault)
        snprintf(session->error, sizeof session->error, "%s", fault);
    return fault ? -1 : 0;
}

void core_stop_predicting(orr_session *session, int32_t status)
{
    session->predicting = status;
    session->requests.view = session->welcome.entity != 0;
    core_prediction_restart(&session->prediction, 0);
}

void orr_session_begin_welcome(orr_session *session)
{
    core_welcome_clear(&session->next_welcome);
    session->heights.count = 0;
}

void orr_session_welcome_value(orr_session *session, const char *key, double value)
{
    core_welcome_set(&session->next_welcome, key, value);
}

void orr_session_add_layout(orr_session *session, const char *kind, const char *mode)
{
    core_welcome_add_layout(&session->next_welcome, kind, mode);
}

void orr_session_add_layout_field(orr_session *session, const char *path, double scale, uint32_t count)
{
    core_welcome_add_slots(&session->next_welcome, path, scale, count);
}

void orr_session_add_rule_field(orr_session *session, const char *kinds, const char *audience, uint32_t count,
                                double initial)
{
    core_welcome_add_rule_field(&session->next_welcome, kinds, audience, count, initial);
}

static void begin_predicting(orr_session *session)
{
    const core_welcome *welcome = &session->welcome;
    session->error[0] = 0;
    if (welcome->entity == 0 || session->settings.predict == 0) {
        core_stop_predicting(session, ORR_PREDICTION_OFF);
    } else if (welcome->physics != ORR_PHYSICS_REVISION) {
        core_stop_predicting(session, ORR_PREDICTION_OTHER_REVISION);
        snprintf(session->error, sizeof session->error,
                 "the server has physics revision %u and this client %u, so there is no prediction",
                 (unsigned)welcome->physics, ORR_PHYSICS_REVISION);
    } else {
        session->predicting = ORR_PREDICTION_LOADING;
        session->awaits_level = true;
        session->requests.view = true;
        core_prediction_restart(&session->prediction, (orr_id)welcome->entity);
    }
}

// After a reload the server still holds the frames that were sent, so the next must follow them.
static bool frames_go_on(const orr_session *session, const core_welcome *before)
{
    const core_welcome *welcome = &session->welcome;
    return session->pacing.running && welcome->entity == before->entity &&
           welcome->tick_rate == before->tick_rate && welcome->tick >= session->pacing.server_tick;
}

int32_t orr_session_end_welcome(orr_session *session, double now, double round_trip)
{
    now = core_set_time(session, now);
    if (core_refuse(session, core_welcome_check(&session->next_welcome)) < 0)
        return -1;
    core_welcome before = session->welcome;
    session->welcome = session->next_welcome;
    core_welcome_init(&session->next_welcome);
    if (round_trip > 0 && round_trip < MAX_TIME)
        session->settings.round_trip = round_trip;
    if (session->welcome.entity == 0)
        session->pacing.running = false;
    else if (round_trip > 0 || !frames_go_on(session, &before))
        core_pacing_start(&session->pacing, &session->welcome, now, session->settings.round_trip);
    core_welcome_free(&before);

    session->open = session->was_welcomed = true;
    session->renewed = false;
    session->silence = session->backoff = 0;
    session->counts = (core_counts){0};
    core_deltas_restart(&session->deltas, &session->welcome);
    core_interpolation_restart(&session->past, &session->welcome);
    core_fields_restart(&session->fields, &session->welcome);
    core_events_welcome(&session->events, &session->welcome);
    begin_predicting(session);
    return 0;
}
