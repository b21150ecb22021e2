#include "proto/base/memory.h"
#include "proto/match/match.h"
#include "tests/support/fake_room.h"
#include "tests/support/suite.h"

#include <string.h>

#define TARGET                                                                                               \
    ",'entities':[{'name':'target','kind':'platform','shape':{'box':[1,1,1]},'position':[0,210,0],"          \
    "'velocity':[6,0,0]}]"

static fake_room *fake;
static fake_client *referee;

static void start(bool lockstep)
{
    room_options options = room_default_options();
    options.lockstep = lockstep;
    fake = fake_open(TARGET, options, NULL);
    referee = fake_join(fake, ",'role':'referee','snapshots':false");
}

static const char *code_of(const cJSON *result)
{
    ck_assert_ptr_nonnull(result);
    return cJSON_IsTrue(json_get(result, "ok")) ? "ok" : text_at(result, "code");
}

START_TEST(a_command_is_answered_after_its_tick)
{
    start(false);
    fake_ticks(fake, 5);
    fake_send(fake, referee, "{'type':'command','id':'later','tick':20,'command':'despawn','entity':'ball'}");
    fake_send(fake, referee,
              "{'type':'command','id':5,'command':'spawn',"
              "'entity':{'name':'ball','kind':'body','shape':{'sphere':1},'position':[0,230,0]}}");
    ck_assert_ptr_null(fake_next(referee, "result"));
    fake_ticks(fake, 1);
    const cJSON *result = fake_next(referee, "result");
    ck_assert(number_at(result, "id") == 5 && number_at(result, "tick") == 6);
    ck_assert_double_eq(number_at(result, "entity"), match_find_name(fake->game, "ball"));
    ck_assert_double_eq(number_at(fake_event(referee, "spawn"), "tick"), 6);
    fake_ticks(fake, 14);
    result = fake_next(referee, "result");
    ck_assert_str_eq(text_at(result, "id"), "later");
    ck_assert(number_at(result, "tick") == 20 && number_at(fake_event(referee, "despawn"), "tick") == 20);
    fake_close(fake);
}

START_TEST(refusals_have_codes)
{
    static const char *const cases[][2] = {
        {"'command':'teleprot'", "invalid"},
        {"'entity':1", "invalid"},
        {"'command':'despawn','entity':1,'tick':3", "too_late"},
        {"'command':'despawn','entity':99", "no_entity"},
        {"'command':'despawn','entity':'ada'", "no_entity"},
        {"'command':'knock_down','entity':'target'", "wrong_kind"},
        {"'command':'teleport','entity':'target','position':[1e300,0,0]", "invalid"},
        {"'command':'kick','entity':'target'", "wrong_kind"},
        {"'command':'message'", "invalid"},
        {"'command':'message','data':1,'entity':['x']", "invalid"},
        {"'command':'message','data':1,'entity':99", "no_entity"},
    };
    start(false);
    fake_join(fake, ",'name':'ada'");
    fake_ticks(fake, 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fake_send(fake, referee, "{'type':'command',%s}", cases[i][0]);
        fake_ticks(fake, 1);
        const char *code = code_of(fake_next(referee, "result"));
        ck_assert_msg(strcmp(code, cases[i][1]) == 0, "%s gave %s", cases[i][0], code);
    }
    fake_send(fake, referee, "{'type':'command','id':{},'command':'despawn','entity':1}");
    ck_assert_str_eq(text_at(fake_next(referee, "error"), "code"), "bad_field");
    fake_close(fake);
}

START_TEST(waiting_commands_are_bounded)
{
    start(false);
    int accepted = -1;
    for (; !fake_next(referee, "result"); accepted++)
        fake_send(fake, referee, "{'type':'command','tick':99,'command':'set_data','data':'%060000d'}", 0);
    ck_assert_str_eq(code_of(referee->read), "full");
    ck_assert_int_eq(accepted, (8 << 20) / 60060);
    fake_close(fake);
}

START_TEST(in_lockstep_a_command_is_answered_with_no_tick)
{
    start(true);
    fake_send(fake, referee, "{'type':'command','command':'set_data','data':{'lap':2}}");
    ck_assert_double_eq(number_at(fake_next(referee, "result"), "tick"), 1);
    ck_assert_double_eq(number_at(fake_join(fake, ",'name':'ada'")->welcome, "scenario.data.lap"), 2);
    fake_close(fake);
}

START_TEST(a_kicked_or_despawned_player_is_closed_and_cannot_resume)
{
    start(false);
    fake_client *ada = fake_join(fake, ",'name':'ada'"), *bo = fake_join(fake, ",'name':'bo'");
    fake_send(fake, referee, "{'type':'command','command':'kick','entity':%u,'reason':'camping'}",
              ada->entity);
    fake_send(fake, referee, "{'type':'command','command':'despawn','entity':%u}", bo->entity);
    fake_ticks(fake, 1);
    ck_assert_str_eq(text_at(fake_last(ada, "error"), "message"), "camping");
    ck_assert_str_eq(text_at(fake_event(referee, "leave"), "reason"), "kicked");
    int leaves = 0;
    for (const cJSON *message = referee->inbox->child, *event; message; message = message->next)
        cJSON_ArrayForEach(event, json_get(message, "events")) leaves +=
            !strcmp(text_at(event, "kind"), "leave");
    ck_assert_int_eq(leaves, 1);
    ck_assert_pstr_eq(ada->closed, "kicked");
    ck_assert_pstr_eq(bo->closed, "kicked");
    ck_assert_str_eq(fake_join(fake, ",'resume':'%s'", text_at(ada->welcome, "resume"))->refused,
                     "bad_resume");
    room_stats stats = room_get_stats(fake->room);
    ck_assert_uint_eq(stats.members[WIRE_PLAYER] + stats.dropped, 0);
    fake_close(fake);
}

START_TEST(messages_reach_those_that_they_name)
{
    start(false);
    fake_client *ada = fake_join(fake, ",'name':'ada'"), *bo = fake_join(fake, ",'name':'bo'");
    fake_client *watcher = fake_join(fake, ",'role':'spectator'");
    fake_send(fake, referee, "{'type':'command','command':'message','entity':%u,'data':1}", ada->entity);
    fake_send(fake, referee, "{'type':'command','command':'message','entity':[99,%u],'data':2}", bo->entity);
    fake_send(fake, referee, "{'type':'command','command':'message','data':3}");
    fake_ticks(fake, 1);
    ck_assert_double_eq(number_at(fake_next(ada, "message"), "data"), 1);
    ck_assert_double_eq(number_at(fake_next(ada, "message"), "data"), 3);
    ck_assert_double_eq(number_at(fake_next(bo, "message"), "data"), 2);
    ck_assert_double_eq(number_at(fake_next(watcher, "message"), "data"), 3);

    fake_send(fake, ada, "{'type':'message','data':{'ready':0.1}}");
    const cJSON *message = fake_next(referee, "message");
    ck_assert(number_at(message, "from") == ada->entity && number_at(message, "data.ready") == 0.1);
    ck_assert_ptr_null(fake_next(watcher, "message"));
    fake_close(fake);
}

START_TEST(a_referee_that_returns_catches_up_and_its_scheduled_commands_ran)
{
    start(false);
    fake_send(fake, referee, "{'type':'command','tick':4,'command':'despawn','entity':'target'}");
    fake_drop(fake, referee);
    fake_client *ada = fake_join(fake, ",'name':'ada'");
    fake_send(fake, ada, "{'type':'input','aim':[1,0,0],'buttons':[2]}");
    fake_ticks(fake, 10);
    fake_client *back = fake_join(fake, ",'role':'referee','snapshots':false,'since':0");
    fake_advance(fake);
    ck_assert_double_eq(number_at(back->welcome, "missed"), 0);
    ck_assert_uint_eq(fake_check_events(back, 0), match_event_seq(fake->game));
    ck_assert_double_eq_tol(number_at(fake_event(back, "button"), "aim.0"), 1, 0.001);
    ck_assert_double_eq(number_at(fake_event(back, "despawn"), "tick"), 4);
    fake_close(fake);
}

// Straight down through where the target is at `aimed_tick`.
static const cJSON *shoot(int aimed_tick, int asked_tick)
{
    fake_send(fake, referee,
              "{'type':'query','query':'ray','origin':[%f,220,0],'direction':[0,-5,0],'tick':%d}",
              aimed_tick * 0.1, asked_tick);
    return fake_next(referee, "result");
}

START_TEST(queries_look_up_to_a_second_back_and_change_nothing)
{
    start(false);
    fake_ticks(fake, 100);
    uint64_t hash = orr_hash(match_world(fake->game));
    const cJSON *result = shoot(40, 40);
    ck_assert_str_eq(text_at(result, "hit.name"), "target");
    ck_assert(number_at(result, "hit.distance") == 9.5 && number_at(result, "hit.normal.1") == 1);
    ck_assert_double_eq(number_at(shoot(40, 100), "hit.planet"), 0);
    ck_assert_str_eq(text_at(shoot(100, 100), "hit.name"), "target");
    ck_assert_str_eq(code_of(shoot(39, 39)), "no_tick");
    ck_assert_str_eq(code_of(shoot(101, 101)), "no_tick");

    const char *overlap = "'type':'query','query':'overlap','center':[5,210,0],'radius':1";
    fake_send(fake, referee, "{%s,'tick':50}", overlap);
    ck_assert_double_eq(number_at(fake_next(referee, "result"), "entities.0"), 1);
    fake_send(fake, referee, "{%s,'tick':50,'ignore':'target'}", overlap);
    ck_assert_double_eq(number_at(fake_next(referee, "result"), "count"), 0);
    fake_send(fake, referee, "{%s}", overlap);
    ck_assert_double_eq(number_at(fake_next(referee, "result"), "count"), 0);
    fake_send(fake, referee, "{'type':'query','query':'ray','origin':[0,0,0],'direction':[0,0,0]}");
    ck_assert_str_eq(code_of(fake_next(referee, "result")), "invalid");
    fake_send(fake, referee,
              "{'type':'query','query':'ray','origin':[0,0,0],'direction':[0,1,0],'radius':11}");
    ck_assert_str_eq(code_of(fake_next(referee, "result")), "invalid");
    ck_assert_uint_eq(orr_hash(match_world(fake->game)), hash);
    fake_close(fake);
}

Suite *test_suite(void)
{
    return SUITE_OF("room_referees", a_command_is_answered_after_its_tick, refusals_have_codes,
                    waiting_commands_are_bounded, in_lockstep_a_command_is_answered_with_no_tick,
                    a_kicked_or_despawned_player_is_closed_and_cannot_resume,
                    messages_reach_those_that_they_name,
                    a_referee_that_returns_catches_up_and_its_scheduled_commands_ran,
                    queries_look_up_to_a_second_back_and_change_nothing);
}
