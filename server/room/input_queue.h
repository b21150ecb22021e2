// One player's frames, from their arrival to the tick that applies them.
#pragma once

#include "proto/wire/frame.h"
#include "proto/wire/hello.h"

#define INPUT_MAX_LEAD_SECONDS 10
// In lockstep nothing is merged, so a sender is paused at the first depth and refused at the second.
#define INPUT_LOCKSTEP_PAUSE 1024
#define INPUT_LOCKSTEP_LIMIT 8192
// Each press of a game's button is an event for every client. Outside lockstep a player has this many at
// once, and then this many a second, or one for every other tick if that is more.
#define INPUT_PRESS_BURST 80
#define INPUT_PRESS_RATE 40

typedef struct input_counts {
    uint64_t late, merged, repeated;
} input_counts;

typedef struct input_queue {
    uint32_t tick_rate;
    bool lockstep;

    struct queued_frame *frames; // a ring, whose capacity is a power of two
    uint32_t capacity, first, count;
    uint32_t newest_seq, newest_buttons;

    // Turns and presses that no tick has applied yet. Merged and late frames leave theirs here.
    int64_t owed_look[2];
    int32_t owed_aim[3];
    uint32_t owed_presses;
    uint64_t seen;       // by the frame with the oldest of those presses, or else by the newest
    uint32_t owed_twice; // buttons whose second press found the first still owed, and was lost

    orr_input held; // what repeats, until the tick held_until
    uint64_t held_until;
    uint32_t applied_buttons;
    uint32_t press_debt;  // tick_rate for each recent press of a game's button
    uint32_t next_button; // the first to be served when presses must wait, so that none waits for ever

    uint32_t ack;
    uint64_t ack_tick;
    input_counts counts;
    uint32_t late_by, lost_presses; // of the last tick taken, as in a frame_note
    bool has_lead;                  // cleared by whoever reports it
    int64_t lead;
} input_queue;

input_queue input_queue_create(uint32_t tick_rate, bool lockstep);
void input_queue_free(input_queue *queue);

// Forgets the connection's frames, counts and seq, and lets go of what it held.
void input_queue_restart(input_queue *queue);

// `next_tick` is the first that could apply the frame.
bool input_queue_push(input_queue *queue, const wire_frame *frame, uint64_t next_tick, wire_error *error);

// Call once for every tick. The input's `entity` is 0, and its `lag` is not yet bounded by the history.
orr_input input_queue_take(input_queue *queue, uint64_t tick);
