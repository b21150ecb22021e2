#include "server/room/input_queue.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#define RATE 60
#define JUMP ORR_BUTTON_JUMP

static input_queue queue;
static uint64_t tick; // the last that ran
static wire_error error;

static void start(bool lockstep)
{
    input_queue_free(&queue);
    queue = input_queue_create(RATE, lockstep);
    tick = 100;
}

static bool push(wire_frame frame)
{
    return input_queue_push(&queue, &frame, tick + 1, &error);
}

static orr_input take(void)
{
    return input_queue_take(&queue, ++tick);
}

START_TEST(each_tick_applies_one_frame)
{
    start(false);
    for (int i = 1; i <= 29; i++)
        push((wire_frame){.input = {.move = {i, 0}, .look = {i, -i}}});
    for (int i = 1; i <= 29; i++) {
        orr_input input = take();
        ck_assert(input.move[0] == i && input.look[0] == i && input.look[1] == -i);
        ck_assert(queue.ack == (uint32_t)i && queue.ack_tick == tick);
    }
    ck_assert_uint_eq(queue.counts.merged + queue.counts.late + queue.counts.repeated, 0);
}

START_TEST(held_fields_repeat_for_a_second_and_turns_do_not)
{
    start(false);
    push((wire_frame){.input = {.move = {0, 1000}, .aim = {0, 0, 5}, .brake = 7, .buttons = JUMP}});
    ck_assert_int_eq(take().aim[2], 5);
    for (int i = 0; i < RATE; i++) {
        orr_input input = take();
        ck_assert(input.move[1] == 1000 && input.brake == 7 && input.buttons == JUMP && input.aim[2] == 0);
    }
    orr_input input = take();
    ck_assert(input.move[1] == 0 && input.brake == 0 && input.buttons == 0);
    ck_assert_uint_eq(queue.counts.repeated, RATE + 1);
    ck_assert_uint_eq(queue.ack_tick, 101);
}

START_TEST(a_press_merged_under_a_held_button_still_happens)
{
    start(false);
    push((wire_frame){.input.buttons = JUMP});
    ck_assert_uint_eq(take().buttons, JUMP);
    for (int i = 0; i < 100; i++)
        push((wire_frame){.input.buttons = i == 10 ? 0 : JUMP});
    ck_assert_uint_eq(take().buttons, 0);
    ck_assert_uint_eq(take().buttons, JUMP);
    ck_assert_uint_eq(queue.counts.merged, 100 - RATE / 10);
}

START_TEST(turns_after_a_merged_aim_follow_it)
{
    start(false);
    for (int i = 0; i < 50; i++)
        push((wire_frame){.input = {.look = {1, 0}, .aim = {i == 9, 0, 0}}});
    orr_input first = take();
    ck_assert(first.aim[0] == 1 && first.look[0] == 0);
    int turned = 0;
    while (queue.count > 0)
        turned += take().look[0];
    ck_assert_int_eq(turned, 40);
}

START_TEST(a_merged_turn_past_the_range_is_spread_over_ticks)
{
    start(false);
    const int32_t most = INPUT_MAX_LOOK * ORR_LOOK_STEPS;
    for (int i = 0; i < 40; i++)
        push((wire_frame){.input.look = {-most, 0}});
    for (int i = 0; i < 40; i++)
        ck_assert_int_eq(take().look[0], -most);
    ck_assert_int_eq(take().look[0], 0);
}

START_TEST(a_frame_waits_for_its_tick)
{
    start(false);
    for (int i = 0; i < 40; i++)
        push((wire_frame){.tick = 200 + (uint64_t)i, .input.move = {i + 1, 0}});
    ck_assert_int_eq(queue.lead, 99);
    while (tick < 199)
        ck_assert_int_eq(take().move[0], 0);
    for (int i = 0; i < 40; i++)
        ck_assert_int_eq(take().move[0], i + 1);
    ck_assert_uint_eq(queue.counts.merged + queue.counts.late, 0);
}

START_TEST(of_a_late_frame_only_the_turn_and_one_press_count)
{
    start(false);
    push((wire_frame){.tick = 99, .input = {.move = {500, 0}, .look = {3, 0}, .brake = 9, .buttons = JUMP}});
    ck_assert_int_eq(queue.lead, -2);
    orr_input input = take();
    ck_assert(input.move[0] == 0 && input.brake == 0 && input.look[0] == 3 && input.buttons == JUMP);
    ck_assert(queue.ack == 1 && queue.counts.late == 1);
    // Letting go here would make the frame after it a second jump.
    ck_assert_uint_eq(take().buttons, JUMP);
    push((wire_frame){.tick = tick + 1, .input.buttons = JUMP});
    ck_assert_uint_eq(take().buttons, JUMP);
}

START_TEST(a_tick_tells_how_late_its_frames_were_and_which_presses_became_one)
{
    start(false);
    for (uint64_t named = 94; named <= 96; named++)
        push((wire_frame){.tick = named, .input.buttons = named % 2 ? 0 : JUMP | ORR_BUTTON_HANDBRAKE});
    take();
    ck_assert(queue.late_by == 7 && queue.lost_presses == JUMP);
    push((wire_frame){.tick = 102});
    take();
    ck_assert(queue.late_by == 0 && queue.lost_presses == 0);
}

START_TEST(bad_frames_are_refused)
{
    start(false);
    ck_assert(push((wire_frame){.seq = 5}));
    ck_assert(!push((wire_frame){.seq = 5}));
    ck_assert_str_eq(error.code, "bad_seq");
    ck_assert(!push((wire_frame){.tick = tick + 2 + (uint64_t)INPUT_MAX_LEAD_SECONDS * RATE}));
    ck_assert_str_eq(error.code, "bad_field");
    ck_assert(push((wire_frame){.seq = UINT32_MAX}));
    ck_assert(!push((wire_frame){0}));
    ck_assert_uint_eq(queue.count, 2);
}

START_TEST(a_flood_behind_a_waiting_frame_is_bounded)
{
    start(false);
    for (int i = 0; i < 5000; i++)
        push((wire_frame){.tick = 600, .input.look = {1, 0}});
    ck_assert_uint_le(queue.count, INPUT_MAX_LEAD_SECONDS * RATE + 1);
    int turned = 0;
    while (queue.count > 0)
        turned += take().look[0];
    ck_assert_int_eq(turned, 5000);
}

START_TEST(lockstep_merges_nothing)
{
    start(true);
    int pushed = 0;
    while (push((wire_frame){.input.look = {pushed, 0}}))
        pushed++;
    ck_assert_int_eq(pushed, INPUT_LOCKSTEP_LIMIT);
    int in_order = 0;
    for (int i = 0; i < pushed; i++)
        in_order += take().look[0] == i;
    ck_assert_int_eq(in_order, pushed);
}

typedef struct tally {
    int64_t turn;
    uint32_t buttons, presses;
    uint64_t last_press;
} tally;

static void count(tally *sum, const orr_input *input)
{
    sum->turn += input->look[0];
    if (input->buttons & ~sum->buttons) {
        sum->presses++;
        sum->last_press = tick;
    }
    sum->buttons = input->buttons;
}

START_TEST(any_timing_keeps_turns_and_presses_and_nothing_waits_half_a_second)
{
    static uint64_t sent_at[40000];
    for (uint64_t seed = 1; seed <= 20; seed++) {
        test_random dice = {seed};
        tally sent = {0}, applied = {0};
        start(false);
        for (int round = 0; round < 500; round++) {
            uint32_t burst = round >= 450 ? 0 : random_below(&dice, random_below(&dice, 20) ? 3 : 70);
            for (uint32_t i = 0; i < burst; i++) {
                orr_input input = {.look = {(int32_t)random_below(&dice, 2000) - 900, 0}};
                input.buttons = random_below(&dice, 8) ? sent.buttons : sent.buttons ^ JUMP;
                push((wire_frame){.input = input, .tick = seed % 2 && !random_below(&dice, 9) ? tick : 0});
                sent_at[queue.newest_seq] = tick;
                count(&sent, &input);
            }
            orr_input input = take();
            count(&applied, &input);
            if (queue.count > 0 && tick + 1 - sent_at[queue.ack + 1] > RATE / 2)
                ck_abort_msg("seed %d: a frame waits too long at tick %d", (int)seed, (int)tick);
        }
        ck_assert_int_eq(applied.turn, sent.turn);
        ck_assert(applied.presses <= sent.presses && applied.last_press > sent.last_press);
        ck_assert_uint_gt(queue.counts.merged, 0);
    }
}

START_TEST(a_late_press_is_judged_by_what_its_own_frame_saw)
{
    start(false);
    push((wire_frame){.seen = 95});
    ck_assert_uint_eq(take().lag, 6);
    ck_assert_uint_eq(take().lag, 6);
    push((wire_frame){.input.buttons = JUMP, .tick = 102, .seen = 96});
    push((wire_frame){.tick = 103, .seen = 97});
    orr_input input = take();
    ck_assert(input.buttons == JUMP && input.lag == 7);
    push((wire_frame){.seen = 104});
    push((wire_frame){0});
    ck_assert_uint_eq(take().lag + take().lag, 0);
}

#define FIRE (1u << ORR_FIRST_GAME_BUTTON_BIT)
#define GAME_BUTTONS (0xffffu << ORR_FIRST_GAME_BUTTON_BIT)

// Toggles the buttons in each frame for ten seconds, and returns how many presses were applied.
static int mash(uint32_t buttons)
{
    int presses = 0;
    uint32_t down = 0, lately = 0;
    for (int i = 0; i < 10 * RATE; i++) {
        push((wire_frame){.input.buttons = i % 2 ? 0 : buttons});
        uint32_t now = take().buttons;
        presses += __builtin_popcount(now & ~down);
        lately |= i >= 9 * RATE ? now : 0;
        down = now;
    }
    ck_assert_uint_eq(lately, buttons);
    return presses;
}

START_TEST(presses_are_rationed_outside_lockstep_and_none_sticks)
{
    start(true);
    ck_assert_int_eq(mash(GAME_BUTTONS), 16 * 5 * RATE);
    start(false);
    ck_assert_int_eq(mash(FIRE | JUMP), 2 * 5 * RATE);
    int presses = mash(GAME_BUTTONS);
    ck_assert(presses > 10 * INPUT_PRESS_RATE && presses <= 10 * INPUT_PRESS_RATE + INPUT_PRESS_BURST);
    uint32_t down = 0;
    for (int i = 0; i < RATE / 2; i++) {
        push((wire_frame){.input.buttons = FIRE});
        down = take().buttons;
    }
    ck_assert_uint_eq(down, FIRE);
    push((wire_frame){0});
    ck_assert_uint_eq(take().buttons, 0);

    input_queue_restart(&queue);
    push((wire_frame){.input.buttons = GAME_BUTTONS});
    ck_assert_uint_ne(take().buttons, GAME_BUTTONS);
}

Suite *test_suite(void)
{
    return SUITE_OF(
        "input_queue", each_tick_applies_one_frame, held_fields_repeat_for_a_second_and_turns_do_not,
        a_press_merged_under_a_held_button_still_happens, turns_after_a_merged_aim_follow_it,
        a_merged_turn_past_the_range_is_spread_over_ticks, a_frame_waits_for_its_tick,
        of_a_late_frame_only_the_turn_and_one_press_count, bad_frames_are_refused,
        a_tick_tells_how_late_its_frames_were_and_which_presses_became_one,
        a_late_press_is_judged_by_what_its_own_frame_saw, a_flood_behind_a_waiting_frame_is_bounded,
        presses_are_rationed_outside_lockstep_and_none_sticks, lockstep_merges_nothing,
        any_timing_keeps_turns_and_presses_and_nothing_waits_half_a_second);
}
