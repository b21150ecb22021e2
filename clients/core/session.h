// What the files behind orrery_core.h share.
#pragma once

#include "clients/core/controls.h"
#include "clients/core/link/link.h"
#include "clients/core/rule_fields.h"

#define CORE_PINGS_KEPT 16

typedef struct core_settings {
    double predict, ping_interval, follow, events_in_step, min_pitch_deg, max_pitch_deg, round_trip,
        byte_budget;
} core_settings;

typedef struct core_counts {
    double snapshots, frames, late, repeated;
} core_counts;

typedef struct core_height {
    orr_id id;
    double metres;
} core_height;

typedef struct core_deltas {
    core_list entities; // each with its row and trend
    double tick, lead;
    bool open;
    const char *fault;
} core_deltas;

typedef struct core_events {
    core_queue queue;
    uint32_t before_welcome; // of the oldest in the queue
    double since;            // for a hello, or -1
    double last;             // the seq of the last that came, or -1
    double last_release;     // its tick
    double resent_until;     // releases up to this tick came on an earlier connection
    double urgent_tick;      // of the last that is about something predicted
} core_events;

// Messages that wait to be written.
typedef struct core_requests {
    bool level, view;
    uint32_t pings;
    double ping_times[CORE_PINGS_KEPT];
    char text[CORE_MAX_DIGEST + 64];
} core_requests;

typedef struct core_picture {
    core_list rows;
    double time, tick;
    core_between own; // the ticks that the player's row is made of
    double eye[9];
} core_picture;

struct orr_session {
    double now, silence;
    bool open;         // welcomed on this connection
    bool was_welcomed; // on any
    bool renewed;      // a token has been asked for since then
    double backoff, retry_delay;
    core_settings settings;
    core_counts counts;
    core_welcome welcome, next_welcome;
    core_level level;
    client_link *link;
    core_deltas deltas;
    core_list heights, extra;
    uint64_t hash;
    core_interpolation past;
    core_controls controls;
    core_pacing pacing;
    uint32_t seq;
    core_prediction prediction;
    int32_t predicting; // ORR_PREDICTION_
    bool awaits_level;
    core_smoothing smoothing;
    core_fields fields;
    core_events events;
    core_requests requests;
    core_picture picture;
    const uint8_t *output;
    char error[256];
};

// session.c
// The host's time, made never to fall.
double core_set_time(orr_session *session, double now);
// Returns -1, or 0 if `fault` is NULL.
int32_t core_refuse(orr_session *session, const char *fault);
void core_stop_predicting(orr_session *session, int32_t status);

static inline bool core_predicts(const orr_session *session)
{
    return session->predicting == ORR_PREDICTION_LOADING || session->predicting == ORR_PREDICTION_ON;
}

// snapshots.c: where deltas and the compact form meet. The first two say what is wrong, or NULL.
const char *core_begin_snapshot(orr_session *session, double tick);
const char *core_add_entity(orr_session *session, orr_id id, double tick, uint32_t layout,
                            const double *integers);
// `lead` is NaN if it has none.
void core_end_snapshot(orr_session *session, double lead, core_exact exact);
// Moves interpolation, events and fields on to the session's time.
void core_follow_time(orr_session *session);

// deltas.c
void core_deltas_restart(core_deltas *deltas, const core_welcome *welcome);

// events.c
void core_events_init(core_events *events);
void core_events_welcome(core_events *events, const core_welcome *welcome);
// Events and fields are due up to this tick.
double core_due_tick(orr_session *session);
