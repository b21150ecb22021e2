#include "server/room/input_queue.h"

#include "proto/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LOOK_STEPS ((int64_t)INPUT_MAX_LOOK * ORR_LOOK_STEPS)
// The one button that acts while held. The others act on the press.
#define LEVEL_BUTTONS ((uint32_t)ORR_BUTTON_HANDBRAKE)

typedef struct queued_frame {
    orr_input input;
    uint32_t seq, presses;
    uint64_t named_tick; // or 0
    uint64_t seen;       // or 0
    uint64_t arrival_tick;
} queued_frame;

input_queue input_queue_create(uint32_t tick_rate, bool lockstep)
{
    return (input_queue){.tick_rate = tick_rate, .lockstep = lockstep};
}

void input_queue_free(input_queue *queue)
{
    free(queue->frames);
}

void input_queue_restart(input_queue *queue)
{
    uint32_t applied_buttons = queue->applied_buttons, press_debt = queue->press_debt;
    input_queue_free(queue);
    *queue = input_queue_create(queue->tick_rate, queue->lockstep);
    queue->applied_buttons = applied_buttons;
    queue->press_debt = press_debt;
}

static queued_frame *frame_at(const input_queue *queue, uint32_t index)
{
    return &queue->frames[(queue->first + index) & (queue->capacity - 1)];
}

static void grow(input_queue *queue)
{
    uint32_t capacity = queue->capacity ? 2 * queue->capacity : 4;
    queued_frame *frames = allocate(capacity, sizeof *frames);
    for (uint32_t i = 0; i < queue->count; i++)
        frames[i] = *frame_at(queue, i);
    free(queue->frames);
    queue->frames = frames;
    queue->capacity = capacity;
    queue->first = 0;
}

static bool is_aim(const int32_t aim[3])
{
    return aim[0] || aim[1] || aim[2];
}

// Removes the oldest frame, and owes its turn and presses to `tick`.
static const queued_frame *retire(input_queue *queue, uint64_t tick)
{
    const queued_frame *frame = frame_at(queue, 0);
    queue->first++;
    queue->count--;
    bool aims = is_aim(frame->input.aim);
    if (aims)
        memcpy(queue->owed_aim, frame->input.aim, sizeof queue->owed_aim);
    for (int i = 0; i < 2; i++)
        queue->owed_look[i] = aims ? 0 : queue->owed_look[i] + frame->input.look[i];
    if (!queue->owed_presses)
        queue->seen = frame->seen;
    queue->owed_twice |= queue->owed_presses & frame->presses;
    queue->owed_presses |= frame->presses;
    queue->held.buttons = (queue->held.buttons & LEVEL_BUTTONS) | (frame->input.buttons & ~LEVEL_BUTTONS);
    queue->ack = frame->seq;
    queue->ack_tick = tick;
    return frame;
}

static bool check_frame(const input_queue *queue, const wire_frame *frame, uint32_t seq, uint64_t next_tick,
                        wire_error *error)
{
    if (seq <= queue->newest_seq)
        return wire_fail(error, "bad_seq", "seq must rise, and the last was %" PRIu32, queue->newest_seq);
    if (frame->tick >= next_tick + (uint64_t)INPUT_MAX_LEAD_SECONDS * queue->tick_rate + 1)
        return wire_fail(error, "bad_field", "tick is more than %d s ahead of the next, %" PRIu64,
                         INPUT_MAX_LEAD_SECONDS, next_tick);
    if (queue->lockstep && queue->count == INPUT_LOCKSTEP_LIMIT)
        return wire_fail(error, "queue_full", "%d frames are waiting already", INPUT_LOCKSTEP_LIMIT);
    return true;
}

static void note_lead(input_queue *queue, int64_t lead)
{
    if (!queue->has_lead || lead < queue->lead)
        queue->lead = lead;
    queue->has_lead = true;
}

bool input_queue_push(input_queue *queue, const wire_frame *frame, uint64_t next_tick, wire_error *error)
{
    uint32_t seq = frame->seq ? frame->seq : queue->newest_seq + 1;
    if (!check_frame(queue, frame, seq, next_tick, error))
        return false;
    if (frame->tick)
        note_lead(queue, (int64_t)frame->tick - (int64_t)next_tick);
    if (!queue->lockstep && queue->count > INPUT_MAX_LEAD_SECONDS * queue->tick_rate) {
        retire(queue, next_tick);
        queue->counts.merged++;
    }
    if (queue->count == queue->capacity)
        grow(queue);
    *frame_at(queue, queue->count++) = (queued_frame){
        .input = frame->input,
        .seq = seq,
        .presses = frame->input.buttons & ~queue->newest_buttons,
        .named_tick = frame->tick,
        .seen = frame->seen,
        .arrival_tick = next_tick,
    };
    queue->newest_seq = seq;
    queue->newest_buttons = frame->input.buttons;
    return true;
}

static bool oldest_is_late(const input_queue *queue, uint64_t tick)
{
    return queue->count > 0 && frame_at(queue, 0)->named_tick && frame_at(queue, 0)->named_tick < tick;
}

// Merges well below the limit, or a client that was once ahead would lag by half a second for ever.
static void merge_backlog(input_queue *queue, uint64_t tick)
{
    uint32_t longest_wait = (queue->tick_rate - 1) / 2;
    uint32_t kept = queue->tick_rate >= 10 ? queue->tick_rate / 10 : 1;
    if (queue->count < 2)
        return;
    bool overdue = tick - frame_at(queue, 0)->arrival_tick >= longest_wait;
    if (!overdue && queue->count <= longest_wait)
        return;
    while (queue->count > 1 && !frame_at(queue, 0)->named_tick && !frame_at(queue, 1)->named_tick &&
           (queue->count > kept || tick - frame_at(queue, 0)->arrival_tick >= longest_wait)) {
        retire(queue, tick);
        queue->counts.merged++;
    }
}

// Whether the oldest frame is the one for this tick.
static bool find_frame(input_queue *queue, uint64_t tick)
{
    queue->late_by = oldest_is_late(queue, tick) ? (uint32_t)(tick - frame_at(queue, 0)->named_tick) : 0;
    while (oldest_is_late(queue, tick)) {
        retire(queue, tick);
        queue->counts.late++;
        if (queue->lockstep)
            return false;
    }
    if (!queue->lockstep)
        merge_backlog(queue, tick);
    return queue->count > 0 && frame_at(queue, 0)->named_tick <= tick;
}

// An aim replaces the look of its tick, so turns that followed it wait for the next.
static void pay_turn(input_queue *queue, orr_input *input)
{
    memcpy(input->aim, queue->owed_aim, sizeof input->aim);
    memset(queue->owed_aim, 0, sizeof queue->owed_aim);
    for (int i = 0; i < 2; i++) {
        int64_t look = is_aim(input->aim) ? 0 : queue->owed_look[i];
        look = look > MAX_LOOK_STEPS ? MAX_LOOK_STEPS : look < -MAX_LOOK_STEPS ? -MAX_LOOK_STEPS : look;
        input->look[i] = (int32_t)look;
        queue->owed_look[i] -= look;
    }
}

// Returns those of this tick's presses that must wait.
static uint32_t ration_presses(input_queue *queue, uint32_t presses)
{
    uint32_t rate =
        (queue->tick_rate + 1) / 2 > INPUT_PRESS_RATE ? (queue->tick_rate + 1) / 2 : INPUT_PRESS_RATE;
    queue->press_debt -= queue->press_debt < rate ? queue->press_debt : rate;
    uint32_t waiting = 0, first = queue->next_button;
    for (uint32_t i = 0; presses && i < ORR_GAME_BUTTON_COUNT; i++) {
        uint32_t button = (first + i) % ORR_GAME_BUTTON_COUNT,
                 bit = 1u << (ORR_FIRST_GAME_BUTTON_BIT + button);
        if (!(presses & bit))
            continue;
        if (queue->press_debt > (INPUT_PRESS_BURST - 1) * queue->tick_rate) {
            waiting |= bit;
        } else {
            queue->press_debt += queue->tick_rate;
            queue->next_button = button + 1;
        }
    }
    return waiting;
}

// A button goes down only for a press that the client made, and one that is down must first come up.
static void pay_presses(input_queue *queue, orr_input *input)
{
    uint32_t down = queue->applied_buttons;
    uint32_t releasing = queue->owed_presses & down;
    uint32_t waiting = releasing | (queue->lockstep ? 0 : ration_presses(queue, queue->owed_presses & ~down));
    input->buttons = ((input->buttons & (down | LEVEL_BUTTONS)) | queue->owed_presses) & ~waiting;
    queue->owed_presses = waiting;
    queue->lost_presses = queue->owed_twice & ~LEVEL_BUTTONS;
    queue->owed_twice = 0;
    queue->applied_buttons = input->buttons;
}

// A press is judged by what its own frame saw, however late. A frame that repeats keeps its lag.
static void update_lag(input_queue *queue, uint64_t tick)
{
    if (queue->ack_tick != tick && !queue->owed_presses)
        return;
    uint64_t lag = queue->seen && queue->seen < tick ? tick - queue->seen : 0;
    queue->held.lag = lag < ORR_MAX_HISTORY_TICKS ? (uint32_t)lag : ORR_MAX_HISTORY_TICKS;
}

orr_input input_queue_take(input_queue *queue, uint64_t tick)
{
    if (find_frame(queue, tick)) {
        queue->held = retire(queue, tick)->input;
        queue->held_until = tick + queue->tick_rate;
    } else if (queue->ack) {
        queue->counts.repeated++;
        // A late frame's press stays down, or the client's next frame in time would press it again.
        uint32_t still_down = tick - queue->ack_tick <= queue->tick_rate ? ~LEVEL_BUTTONS : 0;
        if (tick > queue->held_until)
            queue->held = (orr_input){.buttons = queue->held.buttons & still_down};
    }
    update_lag(queue, tick);
    orr_input input = queue->held;
    pay_turn(queue, &input);
    pay_presses(queue, &input);
    return input;
}
