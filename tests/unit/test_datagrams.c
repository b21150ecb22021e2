// A room and a client's link through a bad network.
#include "proto/base/memory.h"
#include "proto/match/match.h"
#include "server/room/internal.h"
#include "tests/support/lossy.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRE (1u << ORR_FIRST_GAME_BUTTON_BIT)
#define LEAD_TICKS 7 // 50 ms on the way, and then three ticks early
#define CROWD 60

static const lossy_way usual = {.delay = 0.05};
static fake_room *fake;
static lossy_client *ada;
static uint32_t presses;

static void open_room(const char *world, const char *view, link_options options)
{
    fake = fake_open(world, room_default_options(), NULL);
    ada = lossy_attach(fake, fake_join(fake, ",'compact':true%s", view), LINK_MAX_DATAGRAM, options, 7);
    ada->up = ada->down = usual;
    presses = 0;
}

static void close_room(void)
{
    lossy_free(ada);
    fake_close(fake);
}

// It presses now and then. A press that repeats or is lost changes the count of events.
static void play(double seconds)
{
    for (int i = 0; i < (int)(60 * seconds); i++) {
        link_frame frame = {.tick = fake_tick(fake) + LEAD_TICKS,
                            .input = {.move = {0, 1000}, .look = {i % 7, 0}}};
        frame.input.buttons = ada->seq % 40 == 0 ? FIRE : 0;
        presses += frame.input.buttons != 0;
        lossy_send(ada, frame);
        lossy_tick(fake, &ada, 1);
    }
}

static void idle(double seconds)
{
    for (int i = 0; i < (int)(60 * seconds); i++)
        lossy_tick(fake, &ada, 1);
}

static uint32_t count_received(const char *type, const char *event_kind)
{
    uint32_t count = 0;
    const cJSON *message, *event;
    cJSON_ArrayForEach(message, ada->received)
    {
        count += !event_kind && strcmp(text_at(message, "type"), type) == 0;
        cJSON_ArrayForEach(event, json_get(message, "events")) count +=
            event_kind && strcmp(text_at(event, "kind"), event_kind) == 0;
    }
    return count;
}

static const cJSON *last_snapshot(void)
{
    const cJSON *message = ada->received->child->prev;
    while (strcmp(text_at(message, "type"), "snapshot") != 0)
        message = message->prev;
    return message;
}

static void check_each_frame_came_once(void)
{
    ada->up = (lossy_way){.delay = 0.05, .datagrams = ada->up.datagrams, .messages = ada->up.messages};
    ada->down.stream_stops = false;
    idle(1.5);
    ck_assert_uint_eq(room_get_stats(fake->room).frames, ada->seq);
    ck_assert_uint_eq(count_received("events", "button"), presses);
    ck_assert_uint_eq(count_received("error", NULL), 0);
}

static bool is_on_datagrams(void)
{
    return link_get_stats(ada->link).on_datagrams;
}

static datagram_stats stats(void)
{
    return room_get_stats(fake->room).datagrams;
}

START_TEST(random_loss_makes_no_frame_late_and_cuts_no_rate)
{
    open_room("", "", (link_options){0});
    play(1);
    ck_assert(is_on_datagrams());
    ada->up.loss = ada->down.loss = 0.05;
    play(20);
    ck_assert_uint_le(room_get_stats(fake->room).late_frames, 2);
    ck_assert_double_lt(ada->longest_gap, 0.21);
    ck_assert_double_eq_tol((double)stats().lost_up / (double)stats().received, 0.05, 0.02);
    ck_assert_double_eq_tol((double)stats().lost_down / (double)stats().sent, 0.05, 0.03);
    ck_assert_double_eq_tol(link_get_stats(ada->link).round_trip, 0.105, 0.01);
    ck_assert_uint_gt(stats().round_trips[4], stats().sent * 9 / 10); // up to 150 ms
    ck_assert_uint_eq(stats().members, 1);
    ada->up.loss = ada->down.loss = 0.2;
    ada->up.jitter = ada->down.jitter = 0.04;
    play(30);
    ck_assert_uint_eq(stats().backoffs, 0);
    ck_assert_uint_lt(room_get_stats(fake->room).late_frames, 30 * 60 / 25);
    ck_assert_uint_eq(ada->resumes, 0);
    check_each_frame_came_once();
    close_room();
}

START_TEST(a_press_is_applied_once_however_often_the_way_changes)
{
    open_room("", "", (link_options){0});
    test_random dice = {1};
    for (int spell = 0; spell < 60; spell++) {
        lossy_way *way = random_below(&dice, 2) ? &ada->up : &ada->down;
        way->loss = random_below(&dice, 3) ? 0.1 : 1;
        way->jitter = random_between(&dice, 0, 0.1);
        way->repeats = way->cuts = 0.1;
        ada->up.stream_stops = spell % 7 == 3;
        if (spell % 13 == 5)
            link_close_path(ada->link, lossy_now(ada));
        play(random_between(&dice, 0.1, 0.45) * (ada->up.stream_stops ? 0.3 : 3));
    }
    ck_assert_uint_gt(link_get_stats(ada->link).fallbacks, 5);
    link_stats own = link_get_stats(ada->link);
    ck_assert(own.repeated > 0 && own.reordered > 0 && own.malformed > 0);
    ck_assert(stats().repeated > 0 && stats().reordered > 0 && stats().malformed > 0);
    check_each_frame_came_once();
    close_room();
}

START_TEST(a_silent_path_costs_one_short_gap_and_is_tried_again)
{
    for (int silent = 1; silent <= 3; silent++) {
        open_room("", ",'exact':true", (link_options){0});
        play(2);
        ada->up.loss = silent & 1;
        ada->down.loss = silent >> 1;
        play(10);
        ck_assert(!is_on_datagrams());
        ck_assert_uint_eq(stats().members, 0);
        ck_assert_uint_eq(stats().fallbacks, 1);
        ck_assert_double_lt(ada->longest_gap, 0.45);
        ck_assert_uint_lt(room_get_stats(fake->room).late_frames, 25);
        ck_assert_uint_eq(ada->opens, 3);
        ada->up.loss = ada->down.loss = ada->longest_gap = 0;
        play(1);
        ck_assert(is_on_datagrams());
        ck_assert_double_lt(ada->longest_gap, 0.06);
        ck_assert_uint_eq(ada->resumes, 0);
        check_each_frame_came_once();
        close_room();
    }
}

START_TEST(blocked_udp_changes_nothing_and_tries_grow_rare)
{
    open_room("", "", (link_options){0});
    ada->is_blocked = true;
    play(30);
    ck_assert_uint_eq(ada->opens, 4);
    ck_assert_double_lt(ada->longest_gap, 0.06);
    ck_assert_uint_eq(room_get_stats(fake->room).late_frames, 0);
    check_each_frame_came_once();
    close_room();
}

static void stop_stream(void)
{
    ada->up.stream_stops = ada->down.stream_stops = ada->client->stalled = true;
}

START_TEST(a_dead_stream_is_noticed_while_datagrams_come)
{
    open_room("", "", (link_options){0});
    play(2);
    stop_stream();
    play(4.5);
    ck_assert_uint_eq(ada->resumes, 0);
    play(1.7);
    ck_assert_uint_eq(ada->resumes, 1);
    ck_assert_double_lt(ada->longest_gap, 0.06);
    close_room();
}

START_TEST(a_new_address_is_noticed_soon_after_a_new_session_gets_through)
{
    open_room("", "", (link_options){0});
    play(2);
    stop_stream();
    ada->up.loss = ada->down.loss = 1;
    play(2.2);
    ck_assert(ada->opens == 2 && ada->resumes == 0);
    ada->up.loss = ada->down.loss = 0;
    play(1);
    ck_assert_uint_eq(ada->resumes, 1);
    close_room();
}

static void stall(double seconds)
{
    for (int i = 0; i < (int)(60 * seconds); i++)
        lossy_stall(ada);
}

START_TEST(a_server_that_stalls_costs_no_resume)
{
    for (int seconds = 1; seconds <= 9; seconds += 2) {
        open_room("", "", (link_options){0});
        play(2);
        stall(seconds);
        ada->down.stream_stops = true; // its first segment is lost
        play(0.35);
        ada->down.stream_stops = false;
        play(2);
        ck_assert_uint_eq(ada->resumes, 0);
        ck_assert(is_on_datagrams());
        close_room();
    }
}

START_TEST(a_stall_is_not_taken_for_a_queue)
{
    open_room("", "", (link_options){0});
    for (int ticks = 60; ticks < 90; ticks++) { // so that it begins anywhere in a period of the rate
        idle(ticks / 60.0);
        stall(1);
    }
    idle(1);
    ck_assert(is_on_datagrams());
    ck_assert_uint_eq(stats().backoffs, 0);
    close_room();
}

START_TEST(a_long_welcome_is_not_taken_for_a_dead_stream)
{
    open_room("", "", (link_options){0});
    play(2);
    stall(3);
    room_reload(fake->room, "{\"planets\":[{\"radius\":50}],\"spawns\":[{\"position\":[0,51,0]}]}", NULL);
    ada->down.stream_stops = true;
    play(8);
    ada->down.stream_stops = false;
    play(1);
    ck_assert_uint_eq(ada->resumes, 0);
    ck_assert(is_on_datagrams() && link_schema(ada->link)->epoch == 2);
    close_room();
}

START_TEST(a_snapshot_can_wait_for_its_events_and_an_exact_state_waits_for_its_scenery)
{
    for (int waits = 0; waits < 2; waits++) {
        open_room(
            ",'entities':[{'name':'wall','kind':'static','shape':{'box':[1,1,1]},'position':[0,200,-9]}]",
            ",'exact':true,'image':true,'have_image':''", (link_options){waits});
        fake_client *referee = fake_join(fake, ",'role':'referee','snapshots':false");
        idle(1);
        ck_assert(is_on_datagrams() && json_get(last_snapshot(), "exact"));
        ada->down.stream_stops = true;
        fake_send(fake, referee,
                  "{'type':'command','command':'teleport','entity':'wall','position':[9,200,0]}");
        idle(0.5);
        ck_assert(waits ? number_at(last_snapshot(), "tick") <= 60
                        : number_at(last_snapshot(), "tick") > 80 && !json_get(last_snapshot(), "exact"));
        ada->down.stream_stops = false;
        idle(0.1);
        ck_assert(number_at(last_snapshot(), "tick") > 86 && json_get(last_snapshot(), "exact"));
        close_room();
    }
}

START_TEST(a_new_scenario_comes_with_a_new_schema)
{
    open_room("", "", (link_options){0});
    play(1);
    ada->down.stream_stops = true;
    room_reload(fake->room,
                "{\"planets\":[{\"radius\":50}],\"spawns\":[{\"position\":[0,51,0]}],\"buttons\":[\"zap\"]}",
                NULL);
    play(0.3);
    ck_assert_double_gt(number_at(last_snapshot(), "entities.0.position.1"), 190);
    ada->down.stream_stops = false;
    play(0.6);
    ck_assert(is_on_datagrams());
    ck_assert_double_lt(number_at(last_snapshot(), "entities.0.position.1"), 52);
    ck_assert_str_eq(link_schema(ada->link)->buttons[0], "zap");
    close_room();
}

// ---- More than fits -------------------------------------------------------------------------------------

// Platforms that spin each at its own rate, in a line that starts at the player.
static void open_crowd(size_t path_size)
{
    json_writer world = {0};
    json_append(&world, ",", 1);
    json_begin_array(&world, "entities");
    for (int i = 0; i < CROWD; i++) {
        char item[200];
        snprintf(
            item, sizeof item,
            "{'kind':'platform','shape':{'sphere':0.1},'position':[%d,205,0],'angular_velocity':[3,%d,1]}",
            2 * i, i % 9);
        json_raw(&world, NULL, item);
    }
    json_end_array(&world);
    open_room(json_text(&world), "", (link_options){0});
    json_writer_free(&world);
    ada->client->path_size = path_size;
}

START_TEST(the_nearest_are_sent_most_and_none_starves)
{
    open_crowd(200);
    ada->down.loss = 0.05;
    idle(2);
    cJSON_Delete(ada->received);
    ada->received = cJSON_CreateArray();
    idle(6);
    uint32_t fresh[CROWD + 2] = {0}, snapshots = count_received("snapshot", NULL);
    const cJSON *snapshot, *entity;
    cJSON_ArrayForEach(snapshot, ada->received)
    {
        ck_assert_int_eq(cJSON_GetArraySize(json_get(snapshot, "entities")), CROWD + 1);
        cJSON_ArrayForEach(entity, json_get(snapshot, "entities")) fresh[(int)number_at(entity, "id")] +=
            !json_get(entity, "tick");
    }
    ck_assert_uint_eq(fresh[ada->client->entity], snapshots);
    ck_assert_uint_gt(fresh[1], 3 * fresh[CROWD]);
    ck_assert_uint_ge(fresh[CROWD], 4);
    close_room();
}

START_TEST(the_first_snapshot_is_whole_though_the_path_is_there_before_it)
{
    open_crowd(200);
    ada->up.delay = ada->down.delay = 0;
    fake_send(fake, ada->client, "{'type':'view','snapshots':false}");
    idle(0.5);
    ck_assert_uint_eq(stats().members, 1);
    fake_send(fake, ada->client, "{'type':'view','snapshots':true}");
    idle(0.06);
    ck_assert_int_eq(cJSON_GetArraySize(json_get(last_snapshot(), "entities")), CROWD + 1);
    close_room();
}

START_TEST(the_rate_backs_off_behind_a_queue_and_comes_back)
{
    open_crowd(LINK_MAX_DATAGRAM);
    idle(2);
    ada->datagram_bytes = 0;
    idle(2);
    double wanted = (double)ada->datagram_bytes / 2;
    ada->down.rate = wanted / 2;
    idle(8);
    ada->datagram_bytes = 0;
    double longest_queue = ada->longest_gap = 0;
    for (int i = 0; i < 20; i++) {
        idle(0.5);
        longest_queue = fmax(longest_queue, ada->down.busy_until - lossy_now(ada));
    }
    ck_assert_uint_gt(stats().backoffs, 0);
    ck_assert_double_lt(longest_queue, 0.3);
    ck_assert_double_lt(ada->longest_gap, 0.15);
    ck_assert_double_gt((double)ada->datagram_bytes / 10, 0.7 * ada->down.rate);
    ada->down.rate = 0;
    idle(8);
    ada->datagram_bytes = 0;
    idle(2);
    ck_assert_double_gt((double)ada->datagram_bytes / 2, 0.9 * wanted);
    close_room();
}

// Returns the bytes a second that it was then sent.
static double try_budget(double budget, uint32_t *exacts)
{
    fake_send(fake, ada->client, "{'type':'view','exact':true,'byte_budget':%.0f}", budget);
    idle(3);
    const cJSON *message = ada->received->child->prev;
    ada->datagram_bytes = ada->client->received_bytes = 0;
    idle(3);
    for (*exacts = 0; (message = message->next);)
        *exacts += json_get(message, "exact") != NULL;
    return (double)(ada->datagram_bytes + ada->client->received_bytes) / 3;
}

START_TEST(a_byte_budget_thins_out_exact_states_but_never_stops_them)
{
    for (int blocked = 0; blocked < 2; blocked++) {
        open_crowd(LINK_MAX_DATAGRAM);
        ada->is_blocked = blocked;
        uint32_t all, fewest, some;
        double budget = (try_budget(0, &all) + try_budget(1, &fewest)) / 2;
        ck_assert_double_eq_tol(try_budget(budget, &some), budget, 0.03 * budget);
        ck_assert_msg(all == 60 && fewest == 12 && some > 20 && some < 50, "%u, %u and %u", all, fewest,
                      some);
        close_room();
    }
}

START_TEST(heavy_loss_cuts_the_rate_too)
{
    open_crowd(LINK_MAX_DATAGRAM);
    idle(1);
    ada->down.loss = 0.5;
    idle(15);
    ck_assert_uint_gt(stats().backoffs, 0);
    close_room();
}

// ---- A client that breaks the rules ---------------------------------------------------------------------

static void send_raw(const uint8_t *bytes, size_t size)
{
    room_receive_datagram(fake->room, ada->client->member, bytes, size, fake->now_ns);
}

START_TEST(a_client_that_acknowledges_no_state_holds_bounded_memory)
{
    open_crowd(LINK_MAX_DATAGRAM);
    fake_send(fake, ada->client, "{'type':'view','exact':true}");
    idle(0.5);
    const channel *own = ada->client->member->session.channel;
    for (uint64_t number = 1000; number < 1300; number++) {
        uint8_t bytes[32];
        packer out = {bytes, sizeof bytes};
        uint64_t words[] = {PACKET_UP, number, own->way.sent, 0, 0, 0, 0, 0};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            pack_varint(&out, words[i]);
        send_raw(bytes, out.size);
        fake_ticks(fake, 1);
        ck_assert_uint_le(own->snapshots.unsettled_bytes, COMPACT_WINDOW * (CROWD + 2) * sizeof(held_item));
        ck_assert_uint_le(own->exacts.unsettled_bytes, BASELINES_MAX_BYTES + 8192);
    }
    ck_assert(own->by_datagram && own->snapshots.base.number == 0);
    close_room();
}

START_TEST(what_no_client_could_send_is_dropped_and_a_bad_frame_is_refused_once)
{
    open_room("", "", (link_options){0});
    idle(0.5);
    send_raw((uint8_t[]){PACKET_UP, 100, 120, 0, 0, 0, 0, 0}, 8); // a receipt for what was never sent
    send_raw((uint8_t[]){PACKET_UP, 100, 0, 0, 0, 120, 0, 0}, 8);
    send_raw((uint8_t[]){PACKET_UP, 100, 0, 0, 0, 0, 0, 2, 0, 0x80, 1, 1}, 12); // a seq that does not rise
    send_raw((uint8_t[]){PACKET_UP, 100, 0, 0, 0, 0, 0, 0, 0}, 9);
    ck_assert_uint_eq(stats().malformed, 4);
    lossy_send(ada, (link_frame){.tick = 100000});
    lossy_send(ada, (link_frame){.input.move = {5000, 0}});
    idle(0.5);
    ck_assert_uint_eq(count_received("error", NULL), 1);
    ck_assert(number_at(last_snapshot(), "ack") == 2);
    ck_assert_int_eq(match_last_record(fake->game)->inputs[0].move[0], ORR_MOVE_STEPS);
    close_room();
}

START_TEST(a_datagram_full_of_bad_frames_gets_one_error)
{
    open_room("", "", (link_options){0});
    idle(0.5);
    for (int i = 0; i < 100; i++)
        link_send_frame(ada->link, lossy_now(ada), &(link_frame){++ada->seq, .tick = 100000});
    idle(0.5);
    ck_assert_uint_eq(room_get_stats(fake->room).bad_messages, 100);
    ck_assert_uint_eq(count_received("error", NULL), 1);
    close_room();
}

START_TEST(a_frame_is_the_same_either_way)
{
    test_random dice = {2};
    for (size_t path_size = 0; path_size <= LINK_MAX_DATAGRAM; path_size += LINK_MAX_DATAGRAM) {
        open_room("", "", (link_options){0});
        ada->is_blocked = path_size == 0;
        ada->up.delay = ada->down.delay = 0;
        idle(0.5);
        for (int i = 0; i < 100; i++) {
            orr_input input = {ada->client->entity, .brake = (int32_t)random_below(&dice, 1001)};
            int32_t *lists[] = {input.move, input.move + 1, input.axes + i % 8, input.look,
                                input.aim + i % 3};
            for (int k = 0; k < 4; k++)
                *lists[k + (k == 3 && i % 2)] = (int32_t)(random_between(&dice, -1, 1) * (k < 3 ? 1e3 : 1e5));
            input.buttons = i % 10 == 1 ? random_bits(&dice) : 0; // within INPUT_PRESS_RATE
            input_clamp(&input);
            lossy_send(ada, (link_frame){.input = input});
            lossy_tick(fake, &ada, 1);
            ck_assert_mem_eq(match_last_record(fake->game)->inputs, &input, sizeof input);
        }
        ck_assert(is_on_datagrams() == (path_size > 0));
        close_room();
    }
}

Suite *test_suite(void)
{
    return SUITE_OF(
        "datagrams", random_loss_makes_no_frame_late_and_cuts_no_rate,
        a_press_is_applied_once_however_often_the_way_changes,
        a_silent_path_costs_one_short_gap_and_is_tried_again, blocked_udp_changes_nothing_and_tries_grow_rare,
        a_dead_stream_is_noticed_while_datagrams_come,
        a_new_address_is_noticed_soon_after_a_new_session_gets_through, a_server_that_stalls_costs_no_resume,
        a_stall_is_not_taken_for_a_queue, a_long_welcome_is_not_taken_for_a_dead_stream,
        a_snapshot_can_wait_for_its_events_and_an_exact_state_waits_for_its_scenery,
        a_new_scenario_comes_with_a_new_schema, the_nearest_are_sent_most_and_none_starves,
        the_first_snapshot_is_whole_though_the_path_is_there_before_it,
        the_rate_backs_off_behind_a_queue_and_comes_back, heavy_loss_cuts_the_rate_too,
        a_byte_budget_thins_out_exact_states_but_never_stops_them,
        a_client_that_acknowledges_no_state_holds_bounded_memory,
        what_no_client_could_send_is_dropped_and_a_bad_frame_is_refused_once,
        a_datagram_full_of_bad_frames_gets_one_error, a_frame_is_the_same_either_way);
}
