// A room's clock, members and messages.
#include "proto/base/memory.h"
#include "tests/support/fake_room.h"
#include "tests/support/suite.h"

#include <string.h>

static fake_room *open_default(void)
{
    return fake_open("", room_default_options(), NULL);
}

static fake_room *open_lockstep(size_t max_pending_bytes)
{
    room_options options = room_default_options();
    options.lockstep = true;
    options.max_pending_bytes = max_pending_bytes;
    return fake_open("", options, NULL);
}

START_TEST(ticks_and_snapshots_keep_their_rates)
{
    room_options options = room_default_options();
    options.snapshot_rate = 25;
    fake_room *fake = fake_open("", options, NULL);
    fake_join(fake, ",'name':'ada'");
    fake_wait(fake, 10 * FAKE_SECOND);
    room_stats stats = room_get_stats(fake->room);
    ck_assert(stats.tick == 600 && stats.snapshots == 250 && stats.late_ticks == 0);
    fake_close(fake);
}

START_TEST(a_short_stall_is_caught_up_and_a_long_one_is_not)
{
    fake_room *fake = open_default();
    fake->now_ns += FAKE_SECOND / 5;
    fake_advance(fake);
    ck_assert_uint_eq(fake_tick(fake), 1);
    fake_wait(fake, 0);
    ck_assert_uint_eq(fake_tick(fake), 12);
    fake->now_ns += 60 * FAKE_SECOND;
    fake_wait(fake, 0);
    room_stats stats = room_get_stats(fake->room);
    ck_assert_uint_le(stats.tick, 12 + 17);
    ck_assert_uint_eq(stats.tick + stats.forgotten_ticks, 12 + 3600);
    ck_assert_uint_gt(stats.late_ticks, 20);
    fake_close(fake);
}

START_TEST(the_last_tick_is_shown_and_ends_the_room)
{
    room_options options = room_default_options();
    options.tick_limit = 7;
    fake_room *fake = fake_open("", options, NULL);
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    fake_wait(fake, FAKE_SECOND);
    ck_assert(room_get_stats(fake->room).finished);
    ck_assert_double_eq(number_at(fake_last(ada, "snapshot"), "tick"), 7);
    fake_close(fake);
}

START_TEST(snapshots_acknowledge_and_pace)
{
    fake_room *fake = open_default();
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    fake_ticks(fake, 9);
    fake_send(fake, ada, "{'type':'input','seq':4,'tick':8}");
    for (int i = 0; i < 5; i++)
        fake_send(fake, ada, "{'type':'input','move':[0,1],'unknown':{}}");
    fake_ticks(fake, 3);
    const cJSON *snapshot = fake_last(ada, "snapshot");
    ck_assert(number_at(snapshot, "ack") == 7 && number_at(snapshot, "ack_tick") == 12);
    ck_assert(number_at(snapshot, "pace.queue") == 2 && number_at(snapshot, "pace.late") == 1);
    ck_assert_double_eq(number_at(snapshot, "pace.lead"), -2);
    ck_assert_str_eq(text_at(entity_in(snapshot, ada->entity), "name"), "ada");
    ck_assert_double_lt(number_at(entity_in(snapshot, ada->entity), "velocity.2"), -1);
    fake_ticks(fake, 3);
    snapshot = fake_last(ada, "snapshot");
    ck_assert(number_at(snapshot, "pace.repeated") == 1 && !value_at(snapshot, "pace.lead"));
    fake_close(fake);
}

START_TEST(lockstep_waits_for_every_connected_player)
{
    fake_room *fake = open_lockstep(1 << 20);
    fake_client *watcher = fake_join(fake, ",'role':'spectator'");
    fake_wait(fake, FAKE_SECOND);
    fake_client *ada = fake_join(fake, ",'name':'ada'"), *bo = fake_join(fake, ",'name':'bo'");
    for (int i = 0; i < 3; i++)
        fake_send(fake, ada, "{'type':'input'}");
    fake_wait(fake, FAKE_SECOND);
    ck_assert_uint_eq(fake_tick(fake), 0);
    fake_send(fake, bo, "{'type':'input'}");
    fake_wait(fake, 0);
    ck_assert_uint_eq(fake_tick(fake), 1);
    fake_drop(fake, bo);
    fake_wait(fake, 0);
    for (int tick = 1; tick <= 3; tick++)
        ck_assert_double_eq(number_at(fake_next(watcher, "snapshot"), "tick"), tick);
    ck_assert_ptr_null(fake_next(watcher, "snapshot"));
    fake_close(fake);
}

START_TEST(lockstep_waits_for_a_player_to_read_and_skips_nothing)
{
    fake_room *fake = open_lockstep(20000);
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    ada->stalled = true;
    int sent = 0;
    for (; room_wants_input(fake->room, ada->member); sent++)
        fake_send(fake, ada, "{'type':'input'}");
    fake_wait(fake, FAKE_SECOND);
    ck_assert_uint_lt(fake_tick(fake), 50);
    ada->stalled = false;
    fake_wait(fake, FAKE_SECOND);
    int in_order = 0;
    for (const cJSON *snapshot; (snapshot = fake_next(ada, "snapshot"));)
        in_order += number_at(snapshot, "ack") == in_order + 1;
    ck_assert_int_eq(in_order, sent);
    fake_close(fake);
}

START_TEST(a_dropped_player_resumes_within_the_grace_period)
{
    fake_room *fake = open_default();
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    fake_send(fake, ada, "{'type':'input','seq':50,'move':[0,1]}");
    fake_ticks(fake, 3);
    uint64_t last_event = fake_check_events(ada, 0);
    fake_drop(fake, ada);
    fake_join(fake, ",'name':'bo'");
    fake_wait(fake, 7 * FAKE_SECOND);
    ck_assert_uint_eq(room_get_stats(fake->room).dropped, 1);

    fake_client *back = fake_join(fake, ",'name':'other','resume':'%s','since':%d",
                                  text_at(ada->welcome, "resume"), (int)last_event);
    ck_assert(back->entity == ada->entity && cJSON_IsTrue(value_at(back->welcome, "resumed")));
    fake_send(fake, back, "{'type':'input','seq':1}");
    fake_wait(fake, 2 * FAKE_SECOND);
    const cJSON *snapshot = fake_last(back, "snapshot");
    ck_assert_double_eq(number_at(snapshot, "ack"), 1);
    ck_assert_str_eq(text_at(entity_in(snapshot, ada->entity), "name"), "ada");
    ck_assert_double_gt(number_at(entity_in(snapshot, ada->entity), "position.2"), -0.5);
    ck_assert_uint_gt(fake_check_events(back, last_event), last_event);
    ck_assert_str_eq(text_at(fake_event(back, "join"), "name"), "bo");
    fake_close(fake);
}

START_TEST(a_resume_replaces_a_connection_that_looks_alive)
{
    room_options options = room_default_options();
    options.max_players = 1;
    fake_room *fake = fake_open("", options, NULL);
    fake_client *old = fake_join(fake, ",'name':'ada'");
    ck_assert_str_eq(fake_join(fake, ",'name':'bo'")->refused, "room_full");
    ck_assert_str_eq(fake_join(fake, ",'resume':'%032d'", 0)->refused, "bad_resume");
    fake_client *new = fake_join(fake, ",'resume':'%s'", text_at(old->welcome, "resume"));
    ck_assert_str_eq(old->closed, "replaced");
    ck_assert(cJSON_IsTrue(value_at(fake_last(old, "error"), "fatal")));
    fake_wait(fake, 9 * FAKE_SECOND);
    ck_assert_ptr_nonnull(entity_in(fake_last(new, "snapshot"), old->entity));
    ck_assert_uint_eq(room_get_stats(fake->room).members[WIRE_PLAYER], 1);
    fake_close(fake);
}

START_TEST(a_goodbye_may_shorten_the_grace_period_but_not_lengthen_it)
{
    fake_room *fake = open_default();
    fake_client *ada = fake_join(fake, ",'name':'ada'"), *bo = fake_join(fake, ",'name':'bo'");
    fake_send(fake, ada, "{'type':'bye','grace':2}");
    fake_wait(fake, FAKE_SECOND);
    fake_client *back = fake_join(fake, ",'resume':'%s'", text_at(ada->welcome, "resume"));
    ck_assert_uint_eq(back->entity, ada->entity);
    fake_send(fake, back, "{'type':'bye','grace':2}");
    fake_send(fake, bo, "{'type':'bye','grace':1e300}");
    fake_wait(fake, 3 * FAKE_SECOND);
    ck_assert_uint_eq(room_get_stats(fake->room).dropped, 1);
    fake_wait(fake, 6 * FAKE_SECOND);
    ck_assert_uint_eq(room_get_stats(fake->room).dropped, 0);
    fake_close(fake);
}

START_TEST(a_name_changes_five_times_at_once_and_then_once_a_second)
{
    fake_room *fake = open_default();
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    for (int second = 0; second < 2; second++) {
        for (int i = 0; i < 9; i++)
            fake_send(fake, ada, "{'type':'rename','name':'%d.%d'}", second, i);
        fake_wait(fake, FAKE_SECOND);
        ck_assert_str_eq(text_at(entity_in(fake_last(ada, "snapshot"), ada->entity), "name"),
                         second ? "1.0" : "0.4");
    }
    fake_close(fake);
}

START_TEST(a_player_leaves_at_once_by_saying_so_or_else_after_the_grace_period)
{
    fake_room *fake = open_default();
    fake_client *ada = fake_join(fake, ",'name':'ada'"), *bo = fake_join(fake, ",'name':'bo'");
    fake_client *first = fake_join(fake, ",'role':'spectator'");
    fake_send(fake, ada, "{'type':'bye'}");
    fake_drop(fake, bo);
    fake_ticks(fake, 3);
    ck_assert_str_eq(ada->closed, "bye");
    ck_assert_str_eq(text_at(fake_event(first, "leave"), "reason"), "left");
    const cJSON *snapshot = fake_last(first, "snapshot");
    ck_assert(!entity_in(snapshot, ada->entity) && entity_in(snapshot, bo->entity));

    fake_client *second = fake_join(fake, ",'role':'spectator'");
    fake_wait(fake, 8 * FAKE_SECOND + FAKE_SECOND / 10);
    ck_assert_str_eq(text_at(fake_event(second, "leave"), "reason"), "dropped");
    ck_assert_str_eq(fake_join(fake, ",'resume':'%s'", text_at(bo->welcome, "resume"))->refused,
                     "bad_resume");
    ck_assert_uint_eq(room_get_stats(fake->room).dropped, 0);
    fake_close(fake);
}

START_TEST(bad_messages_get_codes_and_change_nothing)
{
    static const char *const cases[][2] = {
        {"{", "bad_json"},
        {"{'type':'input','move':[1e999,0]}", "bad_json"},
        {"{'type':'input','seq':1} x", "bad_json"},
        {"{'type':'dance'}", "unknown_type"},
        {"{'type':'input','move':'up'}", "bad_field"},
        {"{'type':'input','seq':1.5}", "bad_field"},
        {"{'type':'input','tick':1e15}", "bad_field"},
        {"{'type':'input','buttons':['fire']}", "bad_field"},
        {"{'type':'view','snapshots':false,'debug':1}", "bad_field"},
        {"{'type':'ping','id':'x'}", "bad_field"},
        {"{'type':'message'}", "bad_field"},
        {"{'type':'hello','protocol':1}", "not_allowed"},
        {"{'type':'command','command':'despawn','entity':1}", "not_allowed"},
        {"{'type':'query','query':'ray'}", "not_allowed"},
    };
    fake_room *fake = open_default();
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fake_send(fake, ada, "%s", cases[i][0]);
        const cJSON *error = fake_next(ada, "error");
        ck_assert_msg(error && strcmp(text_at(error, "code"), cases[i][1]) == 0, "%s", cases[i][0]);
    }
    fake_ticks(fake, 3);
    ck_assert_double_eq(number_at(fake_last(ada, "snapshot"), "ack"), 0);
    for (size_t i = COUNT_OF(cases); i < 100; i++)
        fake_send(fake, ada, "?");
    ck_assert_str_eq(ada->closed, "too_many_errors");
    fake_close(fake);
}

START_TEST(a_ping_is_echoed_at_once_and_unread_answers_are_bounded)
{
    room_options options = room_default_options();
    options.max_pending_bytes = 10000;
    fake_room *fake = fake_open("", options, NULL);
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    fake_send(fake, ada, "{'type':'ping','id':1843.1}");
    ck_assert_double_eq(number_at(fake_next(ada, "pong"), "id"), 1843.1);
    ada->stalled = true;
    for (int i = 0; i < 1000 && !ada->closed; i++)
        fake_send(fake, ada, "{'type':'ping'}");
    ck_assert_pstr_eq(ada->closed, "too_slow");
    fake_close(fake);
}

Suite *test_suite(void)
{
    return SUITE_OF(
        "room", ticks_and_snapshots_keep_their_rates, a_short_stall_is_caught_up_and_a_long_one_is_not,
        the_last_tick_is_shown_and_ends_the_room, snapshots_acknowledge_and_pace,
        lockstep_waits_for_every_connected_player, lockstep_waits_for_a_player_to_read_and_skips_nothing,
        a_dropped_player_resumes_within_the_grace_period, a_resume_replaces_a_connection_that_looks_alive,
        a_goodbye_may_shorten_the_grace_period_but_not_lengthen_it,
        a_name_changes_five_times_at_once_and_then_once_a_second,
        a_player_leaves_at_once_by_saying_so_or_else_after_the_grace_period,
        bad_messages_get_codes_and_change_nothing, a_ping_is_echoed_at_once_and_unread_answers_are_bounded);
}
