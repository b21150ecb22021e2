// Says what players pressed, what became of their frames, and what came of each jump.
#pragma once

#include "proto/replay/playback.h"
#include "proto/replay/summary.h"

// What decides whether a press of jump counts.
typedef struct stance {
    orr_id id;
    int32_t mode;
    bool grounded, rises;
    uint32_t offered, buttons; // held in the frame, and as the rules then left it
    uint32_t jumps, coyote_ticks, buffer_ticks;
    uint64_t quiet_until; // a bad connection gets one mark a second
} stance;

typedef struct stance_list {
    stance *items; // by rising id
    size_t count, capacity;
} stance_list;

// Start from zeroes.
typedef struct commentary {
    log_summary summary;
    stance_list before, now;
    uint64_t first_tick, tick; // of the unbroken run that it has heard
    bool has_heard;
} commentary;

typedef enum remark_weight {
    REMARK_SLIGHT,  // it says nothing, or what the ticks before it said
    REMARK_NOTABLE, // a press, or what came of one
    REMARK_FRAMES,  // a connection's trouble
    REMARK_JUMP,    // a press of jump that did not do what the player meant
} remark_weight;

// Call for each tick. One that does not follow the last starts a new run, and has no remarks.
void commentary_hear(commentary *voice, const playback *play);
void commentary_free(commentary *voice);

// The frame that a player had in the present tick, before the rules saw it.
orr_input applied_frame(const playback *play, orr_id player);

// NULL if that is no player now.
const stance *commentary_stance(const commentary *voice, orr_id player);
// Of the tick last heard, as in remarks.h.
remark_weight commentary_remark(commentary *voice, const playback *play, orr_id player, json_writer *remarks);
