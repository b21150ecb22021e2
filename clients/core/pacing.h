// When frames are made. Each names its tick, on a clock that keeps them arriving just in time.
#pragma once

#include "clients/core/clock.h"
#include "clients/core/welcome.h"

typedef struct core_frame {
    double tick;
    double offset; // the clock's, when it was made
    orr_input input;
} core_frame;

typedef struct core_pacing {
    core_clock clock;
    bool running, lockstep;
    bool timed;         // the server has told a lead
    double rate;        //
    double first_lead;  // ticks: a guess, until then
    double first_tick;  // no earlier frame could be in time
    double tick;        // of the last frame
    double due;         // the clock at the last look
    double server_tick; //
    core_frame frames[ORR_MAX_PREDICTED_FRAMES];
} core_pacing;

void core_pacing_start(core_pacing *pacing, const core_welcome *welcome, double now, double round_trip);
// `lead` is NaN if the snapshot has none.
void core_pacing_steer(core_pacing *pacing, double now, double tick, double lead);

void core_pacing_look(core_pacing *pacing, double now);
bool core_frame_is_due(const core_pacing *pacing);
// Whether the frame that is due would only be late, as after a stall. It is then not sent.
bool core_frame_is_missed(const core_pacing *pacing);
// What the server does in a tick for which it has no frame.
orr_input core_repeated_input(const core_pacing *pacing);
void core_record_frame(core_pacing *pacing, const orr_input *input);

// Nothing pressed, if it has none for that tick.
const orr_input *core_input_at(const core_pacing *pacing, double tick);
// How far through the last frame's tick the clock is, from 0 to 1.
double core_tick_share(const core_pacing *pacing);
