// The C client against a scripted server, which is the test itself.
#include "clients/c/orrery_client.h"
#include "server/net/listener.h"
#include "tests/support/suite.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WELCOME                                                                                              \
    "{'type':'welcome','entity':7,'resume':'abc','event_seq':4,'layouts':[{'base':{'kind':'car','wheels':[{" \
    "}]},"                                                                                                   \
    "'fields':[{'path':['position'],'type':'number','scale':1000,'count':3},"                                \
    "{'path':['wheels',0,'contact'],'type':'bool'},{'path':['driver'],'type':'id'}]}]}"

static listener listening;
static FILE *peer;
static orr_client *client;
static orr_client_message message;

// JSON is written here with single quotes.
static const char *quoted(const char *text)
{
    static char json[1024];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote; (quote = strchr(json, '\''));)
        *quote = '"';
    return json;
}

static void expect_json(const cJSON *actual, const char *expected)
{
    cJSON *wanted = cJSON_Parse(quoted(expected));
    char *text = cJSON_PrintUnformatted(actual);
    ck_assert_msg(cJSON_Compare(actual, wanted, true), "got %s", text);
    cJSON_free(text);
    cJSON_Delete(wanted);
}

// Drives the client as an event loop would, until the server has something to read.
static void pump_until_readable(int descriptor)
{
    for (;;) {
        orr_client_wait wait = orr_client_get_wait(client);
        struct pollfd sockets[] = {{descriptor, POLLIN}, {wait.socket, wait.events}};
        poll(sockets, 2, wait.timeout_ms);
        if (sockets[0].revents)
            return;
        ck_assert(!orr_client_next(client, 0, &message));
    }
}

static void expect_line(const char *expected)
{
    char line[1024];
    pump_until_readable(fileno(peer));
    ck_assert_ptr_nonnull(fgets(line, sizeof line, peer));
    cJSON *sent = cJSON_Parse(line);
    expect_json(sent, expected);
    cJSON_Delete(sent);
}

static void accept_client(void)
{
    pump_until_readable(listening.socket_fd);
    peer = fdopen(accept(listening.socket_fd, NULL, NULL), "r");
    ck_assert_ptr_nonnull(peer);
}

static bool deliver(const char *text)
{
    dprintf(fileno(peer), "%s\n", quoted(text));
    return orr_client_next(client, ORR_CLIENT_FOREVER, &message);
}

static const cJSON *member(const char *key)
{
    return cJSON_GetObjectItem(message.json, key);
}

static void open_client(orr_client_def def)
{
    ck_assert(listener_bind(&listening, "127.0.0.1:0"));
    address_text where = address_format(&listening.bound);
    def.address = where.text;
    client = orr_client_open(&def);
}

static void join(void)
{
    open_client((orr_client_def){.name = "ada", .deltas = true, .hello = "{\"cameras\":false}"});
    ck_assert_uint_eq(orr_client_send_input(client, &(orr_client_input){0}), 0);
    accept_client();
    expect_line("{'type':'hello','protocol':1,'datagrams':true,'name':'ada','deltas':true,'cameras':false}");
    ck_assert(deliver(WELCOME));
    ck_assert_uint_eq(orr_client_id(client), 7);
}

static void finish(void)
{
    orr_client_close(client);
    listener_close(&listening);
    if (peer)
        fclose(peer);
    peer = NULL;
}

START_TEST(deltas_become_snapshots)
{
    join();
    deliver("{'type':'delta','tick':3,'reset':true,'add':[[9,0,null],[7,0,'a',1500,0,-1,1,9]]}");
    deliver("{'type':'delta','tick':6,'update':[[7,10]]}");
    deliver("{'type':'delta','tick':9,'ack':2,'remove':[9],'add':[[2,0,null,1]]}");
    expect_json(message.json,
                "{'type':'snapshot','tick':9,'ack':2,'entities':["
                "{'id':2,'kind':'car','position':[0.001,0,0],'wheels':[{'contact':false}],'driver':null},"
                "{'id':7,'kind':'car','name':'a','position':[1.52,0,-0.001],'wheels':[{'contact':true}],'"
                "driver':9}]}");
    orr_client_entity entity;
    ck_assert(!orr_client_find(&message, 9, &entity) && orr_client_find(&message, 7, &entity));
    ck_assert_double_eq(entity.position[0], 1.52);

    ck_assert(!deliver("{'type':'delta','update':[[9,1]]}"));
    ck_assert_ptr_nonnull(strstr(orr_client_error(client), "bad_message"));
    finish();
}
END_TEST

START_TEST(frames_are_rounded_and_numbered)
{
    join();
    ck_assert_uint_eq(orr_client_send_input(client, &(orr_client_input){.brake = NAN}), 0);
    orr_client_input input = {12, {-0.0625, 1}, {0.000014, 0}, .brake = 0.5, .jump = true, .axes = {0, -0.5}};
    input.buttons = (const char *const[]){"fire", NULL};
    ck_assert_uint_eq(orr_client_send_input(client, &input), 1);
    expect_line("{'type':'input','seq':1,'tick':12,'move':[-0.063,1],'look':[0.00001,0],'brake':0.5,"
                "'axes':[0,-0.5,0,0,0,0,0,0],'jump':true,'buttons':['fire']}");
    finish();
}
END_TEST

START_TEST(it_resumes_from_its_last_event_but_not_after_a_kick)
{
    join();
    deliver("{'type':'events','events':[{'seq':5},{'seq':6}]}");
    fclose(peer);
    accept_client();
    expect_line("{'type':'hello','protocol':1,'datagrams':true,'name':'ada','deltas':true,'cameras':false,'"
                "resume':'abc','since':6}");
    deliver(WELCOME);
    ck_assert_int_eq(orr_client_get_state(client), ORR_CLIENT_JOINED);

    deliver("{'type':'error','code':'kicked','message':'no\\u001b[0m','fatal':true}");
    ck_assert_int_eq(orr_client_get_state(client), ORR_CLIENT_CLOSED);
    ck_assert_str_eq(orr_client_error(client), "kicked: no?[0m");
    finish();
}
END_TEST

START_TEST(it_keeps_the_level_and_makes_welcomes_and_events_whole)
{
    open_client((orr_client_def){.hello = "{\"have_level\":\"\"}"});
    accept_client();
    expect_line("{'type':'hello','protocol':1,'datagrams':true,'have_level':''}");
    deliver("{'type':'welcome','level':{'digest':'d1','removed':[],'scenario':{'tick_rate':30,'entities':["
            "{'id':1,'shape':'a'},{'id':2,'shape':'b'},{'id':3,'shape':'c'},{'id':4,'shape':'d'}]}},"
            "'scenario':{'entities':[]}}");
    ck_assert_int_eq(cJSON_GetArraySize(cJSON_GetObjectItem(member("scenario"), "entities")), 4);
    deliver("{'type':'events','events':[{'seq':1,'definition':{'id':3}},{'seq':2,'definition':{'id':9}}]}");
    expect_json(message.events,
                "[{'seq':1,'definition':{'id':3,'shape':'c'}},{'seq':2,'definition':{'id':9}}]");

    fclose(peer);
    accept_client();
    expect_line("{'type':'hello','protocol':1,'datagrams':true,'have_level':'d1','since':2}");
    deliver("{'type':'welcome','level':{'digest':'d1','removed':[2]},"
            "'scenario':{'data':5,'entities':[{'id':3,'data':1},{'id':4,'shape':'e'},{'id':9}]}}");
    expect_json(member("scenario"), "{'tick_rate':30,'data':5,'entities':[{'id':1,'shape':'a'},"
                                    "{'id':3,'data':1,'shape':'c'},{'id':4,'shape':'e'},{'id':9}]}");
    finish();
}
END_TEST

START_TEST(skimming_cuts_off_a_level_too)
{
    open_client((orr_client_def){.skim = true});
    accept_client();
    ck_assert(deliver("{'type':'welcome','entity':7,'level':{'digest':'d1','scenario':{}},'scenario':{}}"));
    expect_json(message.json, "{'type':'welcome','entity':7}");
    finish();
}
END_TEST

START_TEST(a_server_that_never_answers_is_given_up)
{
    open_client((orr_client_def){.timeout = 0.02});
    ck_assert(!orr_client_next(client, ORR_CLIENT_FOREVER, &message));
    ck_assert_ptr_nonnull(strstr(orr_client_error(client), "timeout"));
    finish();
}
END_TEST

START_TEST(fields_and_game_events_are_typed)
{
    join();
    deliver("{'type':'delta','reset':true,'add':[[7,0,null],[9,0,null]],'set':[[0,{'score':[1,2]}],"
            "[3,{'open':true}],[4,{'open':true}],[7,{'ammo':3,'team':'red','foe':null}],[9,{'tank':1}]]}");
    deliver("{'type':'delta','unset':[4,9],'set':[[7,{'ammo':2}]],'events':[{'kind':'join'},{'kind':'game',"
            "'tick':5,'event':'goal','entity':7,'other':null,'amount':2.5,'vector':[1,2,3],'text':'Oh'}]}");
    const cJSON *own = orr_client_fields(&message, 7);
    expect_json(own, "{'ammo':2,'team':'red','foe':null}");
    expect_json(member("statics"), "[{'id':3,'fields':{'open':true}}]");
    ck_assert(!orr_client_fields(&message, 4) && !orr_client_fields(&message, 9) && !member("set"));
    ck_assert(orr_client_number(own, "ammo", 0) == 2 && orr_client_number(own, "foe", 0) == 0);
    ck_assert(isnan(orr_client_number(own, "ammo", 1)) && isnan(orr_client_number(NULL, "ammo", 0)));
    ck_assert_str_eq(orr_client_choice(own, "team"), "red");
    ck_assert_double_eq(orr_client_number(orr_client_fields(&message, 0), "score", 1), 2);
    ck_assert_double_eq(orr_client_number(orr_client_fields(&message, 3), "open", 0), 1);

    orr_client_game_event event;
    ck_assert(!orr_client_read_game_event(message.events->child, &event));
    ck_assert(orr_client_read_game_event(message.events->child->next, &event));
    ck_assert(strcmp(event.name, "goal") == 0 && strcmp(event.text, "Oh") == 0 && event.tick == 5);
    ck_assert(event.entity == 7 && event.other == 0 && event.amount == 2.5 && event.vector[2] == 3);
    orr_client_send_input(client, &(orr_client_input){.seen = 4});
    expect_line("{'type':'input','seq':1,'seen':4}");
    finish();
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("c_client", deltas_become_snapshots, fields_and_game_events_are_typed,
                    frames_are_rounded_and_numbered, it_resumes_from_its_last_event_but_not_after_a_kick,
                    it_keeps_the_level_and_makes_welcomes_and_events_whole, skimming_cuts_off_a_level_too,
                    a_server_that_never_answers_is_given_up);
}
