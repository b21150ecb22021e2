// The client core's parts, fed by hand on made-up time.
#include "clients/core/clock.h"
#include "clients/core/orrery_core.h"
#include "sim/orrery.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

#define RATE 60.0
#define INTERVAL 3
#define SPEED 6.0

static void welcome(orr_session *session, double now, double entity, double tick, double event_seq)
{
    const char *keys[] = {"entity", "tick", "event_seq", "tick_rate", "snapshot_rate", "physics", "later"};
    double values[] = {entity, tick, event_seq, RATE, RATE / INTERVAL, 1, -1};
    orr_session_begin_welcome(session);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        orr_session_welcome_value(session, keys[i], values[i]);
    orr_session_add_layout(session, "body", "");
    orr_session_add_layout_field(session, "position", 1000, 3);
    orr_session_add_layout_field(session, "of_a_later_release", 1, 1);
    orr_session_add_layout_field(session, "velocity", 1000, 3);
    orr_session_add_layout_field(session, "rotation", 10000, 4);
    orr_session_add_rule_field(session, "room static body", "all", 2, 7);
    ck_assert_int_eq(orr_session_end_welcome(session, now, 0.1), 0);
}

static orr_session *spectator(void)
{
    orr_session *session = orr_session_create();
    welcome(session, 0, 0, 0, 0);
    return session;
}

static void add_body(orr_session *session, double id, double x, double speed)
{
    double entry[] = {id, 0, NAN, round(1000 * x), 0, 0, 99, 1000 * speed, 0, 0, 0, 0, 0, 10000};
    orr_session_delta_add(session, entry, sizeof entry / sizeof *entry);
}

static void show(orr_session *session, double now, double tick, double x, double speed)
{
    orr_session_begin_delta(session, tick, 1);
    add_body(session, 1, x, speed);
    ck_assert_int_eq(orr_session_end_delta(session, now, NULL, 0), 0);
}

static double drawn_x(orr_session *session, double now)
{
    orr_session_draw(session, now);
    const double *row = orr_session_entity(session, 1);
    return row ? row[orr_core_column("position")] : NAN;
}

// At any display rate and from any origin of time.
START_TEST(jitter_and_loss_do_not_show_in_a_steady_walk)
{
    for (uint64_t seed = 0; seed < trials(60); seed++) {
        test_random dice = {seed};
        double jitter = random_between(&dice, 0, 0.08), loss = seed % 2 ? random_between(&dice, 0, 0.2) : 0;
        double origin = seed % 3 ? 1.8e9 : -50, step = 1 / random_between(&dice, 30, 240);
        orr_session *session = orr_session_create();
        welcome(session, origin, 0, 0, 0);
        double tick = INTERVAL, arrival = 0.1, last = NAN;
        int uneven = 0, pictures = (int)(12 / step);
        for (int picture = 0; picture < pictures; picture++) {
            double time = picture * step;
            while (arrival <= time) {
                if (random_between(&dice, 0, 1) >= loss)
                    show(session, origin + time, tick, SPEED * tick / RATE, SPEED);
                tick += INTERVAL;
                arrival = fmax(arrival, tick / RATE + 0.05 + random_between(&dice, 0, jitter));
            }
            double x = drawn_x(session, origin + time), speed = (x - last) / step;
            last = x;
            if (time < 2)
                continue;
            ck_assert(speed >= -0.01 && speed < 2.5 * SPEED);
            uneven += fabs(speed - SPEED) > 0.21 * SPEED;
            ck_assert_double_lt(time - x / SPEED, 0.14 + jitter + (loss > 0 ? 0.3 : 0));
        }
        ck_assert_int_le(uneven, loss > 0 ? pictures / 8 : 0);
        orr_session_destroy(session);
    }
}

START_TEST(when_snapshots_stop_motion_goes_on_for_an_interval_and_later_glides_back)
{
    orr_session *session = spectator();
    double x = 0;
    for (int tick = 1; tick <= 420; tick++) {
        if (tick % INTERVAL == 0 && (tick <= 300 || tick > 330))
            show(session, tick / RATE, tick, tick / 10.0, SPEED);
        double before = x;
        x = tick < INTERVAL ? 0 : drawn_x(session, tick / RATE);
        ck_assert_double_lt(x - before, 0.55);
        if (tick == 330)
            ck_assert_double_eq_tol(x, 30.3, 1e-9);
    }
    ck_assert_double_eq_tol(x, 41.7, 0.05);
    orr_session_destroy(session);
}

START_TEST(a_teleport_is_a_cut_by_its_length_or_its_event)
{
    for (int told = 0; told < 2; told++) {
        orr_session *session = spectator();
        double far = told ? 0.5 : 50;
        for (int tick = INTERVAL; tick <= 90; tick++) {
            if (told && tick == 60)
                orr_session_take_event(session, tick / RATE, 1, 59, "teleport", 1);
            if (tick % INTERVAL == 0)
                show(session, tick / RATE, tick, tick < 59 ? 0 : far, 0);
            double x = drawn_x(session, (tick + 0.5) / RATE);
            ck_assert(x == 0 || x == far);
        }
        ck_assert_double_eq(drawn_x(session, 2), far);
        orr_session_destroy(session);
    }
}

START_TEST(the_clock_covers_jitter_and_never_steps_for_a_stall)
{
    static core_clock clock;
    for (uint64_t seed = 0; seed < trials(100); seed++) {
        test_random dice = {seed};
        core_side side = seed % 2 ? CORE_AHEAD : CORE_BEHIND;
        double jitter = random_between(&dice, 0, 12), last = 0, worst = 0;
        double step = seed % 5 ? 0.05 : 0.002; // the latter overfills its samples
        core_clock_start(&clock, RATE, side, 0, 0);
        for (int i = 1; i * step < 4.9; i++) {
            double need = random_between(&dice, 0, jitter);
            bool stalled = i > 20 && random_below(&dice, 10) == 0;
            worst = stalled || i * step > 3.5 ? worst : fmax(worst, need);
            core_clock_ask(&clock, i * step, side * (stalled ? 200 : need));
            double tick = core_clock_read(&clock, i * step);
            ck_assert(fabs((tick - last) / (step * RATE) - 1) <= 0.2001);
            last = tick;
        }
        ck_assert_double_ge(side * clock.offset, step < 0.01 ? 0.95 * worst : worst - 1e-9);
        ck_assert_double_le(side * clock.offset, jitter);
    }
}

START_TEST(entities_fields_and_events_keep_step)
{
    orr_session *session = spectator();
    int spawned = 0, appeared = 0, reported = 0, scored = 0, opened = 0, closed = 0, left = 0;
    for (int tick = 1; tick <= 120; tick++) {
        if (tick == 30)
            orr_session_take_event(session, tick / RATE, 1, 29, "spawn", 1);
        if (tick % INTERVAL == 0) {
            orr_session_begin_delta(session, tick, 0);
            if (tick == 30)
                add_body(session, 1, 0, 0);
            for (uint32_t id = 0; tick == 30 && id < 3; id++)
                orr_session_delta_set(session, id, 0, (double[]){1, id}, 2);
            if (tick == 60) {
                orr_session_delta_remove(session, 1);
                orr_session_delta_unset(session, 2);
            }
            ck_assert_int_eq(orr_session_end_delta(session, tick / RATE, NULL, 0), 0);
        }
        bool shown = orr_session_draw(session, (tick + 0.5) / RATE) > 0;
        spawned = orr_session_next_event(session) == ORR_DUE_CHANGE ? tick : spawned;
        appeared = shown && !appeared ? tick : appeared;
        left = appeared && !shown && !left ? tick : left;
        ck_assert(!shown || orr_session_field(session, 1, 0)[1] == 1);
        for (size_t i = 0; i < orr_session_change_count(session); i++) {
            uint32_t id = orr_session_changes(session)[2 * i];
            *(id == 0 ? &scored : id == 1 ? &reported : opened ? &closed : &opened) = tick;
        }
    }
    int expected[] = {30, 30, 32, 33, 33, 60, 60};
    int found[] = {scored, opened, spawned, appeared, reported, closed, left};
    for (size_t i = 0; i < sizeof found / sizeof *found; i++)
        ck_assert_int_eq(found[i], expected[i]);
    ck_assert_double_eq(orr_session_field(session, 2, 0)[1], 7);
    orr_session_destroy(session);
}

START_TEST(repeated_events_and_releases_are_told_once)
{
    orr_session *session = orr_session_create();
    ck_assert_double_eq(orr_session_get(session, ORR_SESSION_SINCE), -1);
    welcome(session, 0, 0, 100, 4);
    ck_assert_int_eq(orr_session_take_event(session, 0, 5, 101, "button", 1), 1);
    ck_assert_int_eq(orr_session_take_event(session, 0, 5, 102, "release", 1), 1);
    ck_assert_int_eq(orr_session_take_event(session, 0, 5, 102, "release", 2), 1);
    orr_session_closed(session, 1, "");
    welcome(session, 2, 0, 200, 9);
    ck_assert_double_eq(orr_session_get(session, ORR_SESSION_SINCE), 5);
    ck_assert_int_eq(orr_session_take_event(session, 2, 5, 101, "button", 1), 0);
    ck_assert_int_eq(orr_session_take_event(session, 2, 5, 102, "release", 1), 0);
    ck_assert_int_eq(orr_session_take_event(session, 2, 9, 150, "spawn", 3), 1);
    ck_assert_int_eq(orr_session_take_event(session, 2, 10, 201, "spawn", 4), 1);
    for (int i = 0; i < 6; i++)
        ck_assert_int_eq(orr_session_next_event(session), i < 4 ? ORR_DUE_NEWS : i == 4 ? ORR_DUE_CHANGE : 0);

    // The server has started afresh.
    ck_assert_int_eq(orr_session_closed(session, 3, "bad_resume"), ORR_CLOSED_JOIN_ANEW);
    ck_assert_double_eq(orr_session_get(session, ORR_SESSION_SINCE), -1);
    welcome(session, 4, 0, 10, 0);
    ck_assert_int_eq(orr_session_take_event(session, 4, 1, 11, "spawn", 1), 1);
    ck_assert_int_eq(orr_session_take_event(session, 4, 1, 12, "release", 1), 1);
    orr_session_destroy(session);
}

static const char *next_frame(orr_session *session, double *now)
{
    while (orr_session_due(session, *now) == 0)
        *now += 0.001;
    orr_session_step(session);
    ck_assert_uint_gt(orr_session_next_message(session), 0);
    return (const char *)orr_session_output(session);
}

START_TEST(frames_keep_every_tap_and_all_of_the_turn)
{
    orr_session *session = orr_session_create();
    double now = 0;
    welcome(session, now, 1, 0, 0);
    orr_session_control(session, ORR_CONTROL_FORWARD, 5);
    orr_session_control(session, ORR_CONTROL_RIGHT, NAN);
    orr_session_control(session, 1000, 1);
    orr_session_turn(session, 4, 0.000004);
    orr_session_turn(session, INFINITY, NAN);
    const char *expected[] = {"[0,1],\"look\":[3.14159,0],\"jump\":true}",
                              "[0,1],\"look\":[0.85841,0.00001]}", "[0,1],\"jump\":true}", "[0,1]}"};
    for (int i = 0; i < 4; i++) {
        orr_session_control(session, ORR_CONTROL_JUMP, i < 2);
        orr_session_control(session, ORR_CONTROL_JUMP, 0);
        const char *frame = next_frame(session, &now);
        ck_assert_msg(strstr(frame, expected[i]), "%s", frame);
        orr_session_turn(session, 0, i == 0 ? 0.000004 : 0);
    }
    orr_session_destroy(session);
}

START_TEST(with_no_news_frames_stop_and_the_host_is_told_to_reconnect)
{
    orr_session *session = orr_session_create();
    welcome(session, 0, 1, 0, 0);
    ck_assert_int_eq(orr_session_advice(session, 100), ORR_ADVICE_NONE); // the host was suspended
    for (int i = 0; i < 700; i++) {
        orr_session_advance(session, 100 + i / 100.0);
        if (i == 500)
            ck_assert_int_eq(orr_session_advice(session, 105), ORR_ADVICE_NONE);
    }
    ck_assert_double_eq(orr_session_get(session, ORR_SESSION_FRAME_TICK), 2 * RATE);
    ck_assert_int_eq(orr_session_advice(session, 107), ORR_ADVICE_RECONNECT);
    for (int i = 0; i < 8; i++) {
        ck_assert_int_eq(orr_session_closed(session, 107 + i * 0.37, "timeout"), ORR_CLOSED_RETRY);
        ck_assert_double_eq_tol(orr_session_get(session, ORR_SESSION_RETRY_DELAY) / fmin(0.2 * (1 << i), 3),
                                0.75, 0.251);
    }
    ck_assert_int_eq(orr_session_closed(session, 120, "unauthorized"), ORR_CLOSED_NEW_TOKEN);
    ck_assert_int_eq(orr_session_closed(session, 120, "unauthorized"), ORR_CLOSED_STOP);
    ck_assert_int_eq(orr_session_closed(session, 120, "room_full"), ORR_CLOSED_STOP);
    orr_session_destroy(session);
}

static void expect_refusal(orr_session *session, int32_t result, const char *words)
{
    ck_assert_int_eq(result, -1);
    ck_assert_msg(strstr(orr_session_error(session), words), "%s", orr_session_error(session));
}

START_TEST(bad_input_is_refused_in_words)
{
    orr_session *session = orr_session_create();
    const uint8_t bytes[4] = {0};
    orr_session_begin_delta(session, 3, 1);
    expect_refusal(session, orr_session_end_delta(session, 0, NULL, 0), "before the welcome");
    orr_session_begin_welcome(session);
    expect_refusal(session, orr_session_end_welcome(session, 0, 0), "tick_rate");
    welcome(session, 0, 0, 0, 0);
    show(session, 0, 3, 0, 0);
    orr_session_begin_delta(session, 3, 0);
    expect_refusal(session, orr_session_end_delta(session, 0, NULL, 0), "did not rise");
    orr_session_begin_delta(session, 6, 0);
    orr_session_delta_update(session, (double[]){2, 1}, 2);
    expect_refusal(session, orr_session_end_delta(session, 0, NULL, 0), "none added");
    orr_session_begin_delta(session, 6, 0);
    orr_session_delta_set(session, 0, 0, (double[]){1}, 1);
    expect_refusal(session, orr_session_end_delta(session, 0, NULL, 0), "field");
    expect_refusal(session, orr_session_take_image(session, "\"", 4, 0, bytes, 4), "hex");
    expect_refusal(session, orr_session_take_image(session, "ab", 8, 4, bytes, 4), "out of place");
    expect_refusal(session, orr_session_set(session, ORR_SESSION_ENTITY, 1), "not a setting");
    expect_refusal(session, orr_session_set(session, ORR_SESSION_SMOOTHING, NAN), "out of range");
    ck_assert(isnan(orr_session_get(session, 31)) && isnan(orr_session_get(session, 1000)));
    orr_session_destroy(session);
}

START_TEST(a_level_that_cannot_be_read_ends_only_prediction)
{
    orr_session *session = orr_session_create();
    const uint8_t bytes[4] = {0};
    orr_session_begin_welcome(session);
    orr_session_welcome_value(session, "physics", ORR_PHYSICS_REVISION);
    orr_session_welcome_value(session, "entity", 1);
    orr_session_welcome_value(session, "tick_rate", RATE);
    orr_session_welcome_value(session, "snapshot_rate", RATE);
    orr_session_add_layout(session, "of_a_later_release", "");
    orr_session_end_welcome(session, 0, 0.1);
    orr_session_take_image(session, "ab", 4, 0, bytes, 4);
    orr_session_take_scenery(session, 0, 0, "ab", bytes, 4);
    orr_session_begin_delta(session, 1, 1);
    orr_session_delta_add(session, (double[]){1, 0, 0}, 3);
    ck_assert_int_eq(orr_session_end_delta(session, 0, bytes, 4), 0);
    ck_assert_double_eq(orr_session_get(session, ORR_SESSION_PREDICTION), ORR_PREDICTION_FAILED);
    ck_assert_ptr_nonnull(strstr(orr_session_error(session), "no prediction"));
    ck_assert_uint_eq(orr_session_draw(session, 0.1), 1);
    ck_assert_double_eq(orr_session_picture(session)[orr_core_column("kind")], -1);
    ck_assert_double_gt(orr_session_get(session, ORR_SESSION_FRAMES), 0);
    orr_session_destroy(session);
}

START_TEST(rotations_and_wheels_blend_the_short_way)
{
    double from[256] = {0}, to[256] = {0}, row[256];
    int32_t rotation = orr_core_column("rotation"), spin = orr_core_column("wheels.3.spin");
    from[orr_core_column("kind")] = to[orr_core_column("kind")] = ORR_CAR;
    from[rotation + 3] = 1;
    to[rotation + 1] = -sin(1);
    to[rotation + 3] = -cos(1);
    from[spin] = 3;
    to[spin] = -3;
    orr_core_blend(from, to, 0.25, 0.05, row);
    ck_assert_double_eq_tol(row[rotation + 1], sin(0.25), 1e-12);
    ck_assert_double_eq_tol(row[spin], 3 + (2 * M_PI - 6) / 4, 1e-12);
    ck_assert_int_gt(orr_core_column("bones.10.rotation"), 0);
    ck_assert_int_eq(orr_core_column("bones.11.rotation"), -1);
}

Suite *test_suite(void)
{
    return SUITE_OF("core", jitter_and_loss_do_not_show_in_a_steady_walk,
                    when_snapshots_stop_motion_goes_on_for_an_interval_and_later_glides_back,
                    a_teleport_is_a_cut_by_its_length_or_its_event,
                    the_clock_covers_jitter_and_never_steps_for_a_stall, entities_fields_and_events_keep_step,
                    repeated_events_and_releases_are_told_once, frames_keep_every_tap_and_all_of_the_turn,
                    with_no_news_frames_stop_and_the_host_is_told_to_reconnect, bad_input_is_refused_in_words,
                    a_level_that_cannot_be_read_ends_only_prediction,
                    rotations_and_wheels_blend_the_short_way);
}
