#include "tests/support/rig.h"

#include "proto/base/memory.h"
#include "proto/match/match.h"
#include "sim/math/scalar.h"
#include "tests/support/flatten.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEP_NS 1000000
#define TICKET "0123456789abcdef0123456789abcdef"
#define OFFER "{\"type\":\"datagrams\"}"

struct rig_parcel {
    rig_parcel *next;
    double due;
    bool is_datagram;
    size_t size;
    char bytes[];
};

void rig_require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "rig: %s\n", what);
    abort();
}

double rig_now(const rig *self)
{
    return (double)self->now_ns / 1e9;
}

// A lane is in the order of arrival. Only datagrams overtake.
static void post(rig_host *host, rig_parcel **lane, const void *bytes, size_t size, bool is_datagram)
{
    test_random *dice = &host->rig->dice;
    if (is_datagram && random_between(dice, 0, 1) < host->link.loss)
        return;
    double due = rig_now(host->rig) + host->link.delay + random_between(dice, -1, 1) * host->link.jitter;
    for (const rig_parcel *ahead = *lane; ahead && !is_datagram; ahead = ahead->next)
        due = ahead->is_datagram ? due : maximum(due, ahead->due);
    while (*lane && (*lane)->due <= due)
        lane = &(*lane)->next;
    rig_parcel *parcel = allocate(1, sizeof *parcel + size + 1);
    *parcel = (rig_parcel){*lane, due, is_datagram, size};
    memcpy(parcel->bytes, bytes, size);
    *lane = parcel;
}

static rig_parcel *collect(rig_parcel **lane, double now)
{
    rig_parcel *parcel = *lane && (*lane)->due <= now ? *lane : NULL;
    if (parcel)
        *lane = parcel->next;
    return parcel;
}

void rig_send(rig_host *host, const void *bytes, size_t size, bool is_datagram)
{
    post(host, &host->up, bytes, size, is_datagram);
}

static void on_send(void *connection, const char *text, size_t size, const splice_list *splices)
{
    rig_host *host = connection;
    json_writer whole = flatten(text, size, splices);
    host->bytes_down += whole.size + 1;
    if (host->session)
        post(host, &host->down, whole.text, whole.size, false);
    json_writer_free(&whole);
}

static void on_datagram(void *connection, const uint8_t *bytes, size_t size)
{
    rig_host *host = connection;
    host->bytes_down += size;
    post(host, &host->down, bytes, size, true);
}

static size_t nothing_pending(void *connection)
{
    (void)connection;
    return 0;
}

static void on_close(void *connection, const char *code)
{
    rig_host *host = connection;
    rig_require(strcmp(code, "room_closed") == 0 || host->lenient, code);
    host->member = NULL;
}

static uint32_t no_round_trip(void *connection)
{
    (void)connection;
    return 0;
}

static size_t datagram_size(void *connection)
{
    (void)connection;
    return 1150;
}

static char *requoted(const char *text)
{
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

rig *rig_open(const char *scenario_text, const char *path, room_options options, uint64_t seed)
{
    static const room_transport transport = {on_send,       nothing_pending, on_close,
                                             no_round_trip, on_datagram,     datagram_size};
    rig *self = allocate(1, sizeof *self);
    char *text = requoted(scenario_text);
    json_error error;
    self->plan = *text ? scenario_parse(text, strlen(text), path, &error) : scenario_load(path, &error);
    free(text);
    match *game = self->plan ? match_create(self->plan, &error) : NULL;
    rig_require(game, error.message);
    self->dice.state = seed;
    self->room = room_create(&(room_def){"rig", options, &transport, game}, 0);
    return self;
}

static void empty_lanes(rig_host *host)
{
    for (rig_parcel *parcel;
         (parcel = collect(&host->up, INFINITY)) || (parcel = collect(&host->down, INFINITY));)
        free(parcel);
}

void rig_close(rig *self)
{
    room_destroy(self->room, "room_closed", "the test is over");
    for (rig_host *host = self->hosts; host < self->hosts + self->host_count; host++) {
        empty_lanes(host);
        orr_session_destroy(host->session);
        cJSON_Delete(host->welcome);
        cJSON_Delete(host->waiting);
        cJSON_Delete(host->told);
    }
    scenario_destroy(self->plan);
    free(self);
}

static void say_hello(rig_host *host, const char *more)
{
    char line[1024];
    snprintf(line, sizeof line, "{'type':'hello','protocol':1%s%s}", more, host->hello);
    char *text = requoted(line);
    wire_hello hello;
    wire_error error;
    rig_require(wire_read_hello(text, strlen(text), &hello, &error), error.message);
    free(text);
    host->hello_time = rig_now(host->rig) - host->link.delay;
    host->member = room_join(host->rig->room, &hello, &(client_identity){0}, host, host->rig->now_ns, &error);
    rig_require(host->member, error.message);
}

void rig_resume(rig_host *host)
{
    const char *secret = cJSON_GetStringValue(json_get(host->welcome, "resume"));
    double since = orr_session_get(host->session, ORR_SESSION_SINCE);
    char more[512];
    int size =
        snprintf(more, sizeof more, ",'deltas':true,'compact':%s,'image':true,'have_image':'%s'",
                 host->link.form == RIG_DELTAS ? "false" : "true", orr_session_level_digest(host->session));
    if (secret)
        size += snprintf(more + size, sizeof more - (size_t)size, ",'resume':'%s'", secret);
    if (since >= 0)
        snprintf(more + size, sizeof more - (size_t)size, ",'since':%.0f", since);
    say_hello(host, more);
    if (host->link.form == RIG_DATAGRAMS)
        post(host, &host->down, OFFER, sizeof OFFER - 1, false);
}

static rig_host *add_host(rig *self, const char *hello)
{
    rig_require(self->host_count < RIG_MAX_HOSTS, "too many hosts");
    rig_host *host = &self->hosts[self->host_count++];
    *host = (rig_host){.rig = self, .hello = hello};
    return host;
}

rig_host *rig_join(rig *self, const char *hello, rig_link link)
{
    rig_host *host = add_host(self, hello);
    host->link = link;
    host->session = orr_session_create();
    host->waiting = cJSON_CreateArray();
    host->told = cJSON_CreateArray();
    rig_resume(host);
    return host;
}

rig_host *rig_join_bare(rig *self, const char *hello)
{
    rig_host *host = add_host(self, hello);
    say_hello(host, ",'snapshots':false");
    return host;
}

void rig_say(rig_host *host, const char *message)
{
    char *text = requoted(message);
    rig_send(host, text, strlen(text), false);
    free(text);
}

void rig_cut(rig_host *host)
{
    room_drop(host->rig->room, host->member, host->rig->now_ns);
    host->member = NULL;
    empty_lanes(host);
    rig_require(orr_session_closed(host->session, rig_now(host->rig), "") == ORR_CLOSED_RETRY, "no retry");
}

// The ticket is answered as server/hosting does.
static void deliver_up(rig_host *host, const rig_parcel *parcel)
{
    rig *self = host->rig;
    if (!host->member)
        return;
    if (!parcel->is_datagram) {
        room_receive(self->room, host->member, parcel->bytes, parcel->size, self->now_ns);
    } else if (strcmp(parcel->bytes, TICKET) == 0) {
        room_set_path(self->room, host->member, true, self->now_ns);
        post(host, &host->down, parcel->bytes, parcel->size, true);
    } else {
        room_receive_datagram(self->room, host->member, (const uint8_t *)parcel->bytes, parcel->size,
                              self->now_ns);
    }
}

static void run_picture(rig_host *host)
{
    double now = rig_now(host->rig);
    for (rig_parcel *parcel; (parcel = collect(&host->down, now)); free(parcel)) {
        if (!parcel->is_datagram) {
            rig_take_message(host, parcel->bytes, parcel->size);
            continue;
        }
        rig_mark(host, true);
        orr_session_take_datagram(host->session, now, (const uint8_t *)parcel->bytes, (uint32_t)parcel->size);
        rig_mark(host, false);
    }
    if (orr_session_advice(host->session, now) == ORR_ADVICE_OPEN)
        orr_session_open_datagrams(host->session, now, TICKET);
    rig_draw(host);
}

void rig_run(rig *self, double seconds)
{
    for (uint64_t end = self->now_ns + (uint64_t)(seconds * 1e9); self->now_ns < end;) {
        self->now_ns += STEP_NS;
        bool draws = rig_now(self) * RIG_PICTURE_RATE >= (double)self->pictures;
        self->pictures += draws;
        for (rig_host *host = self->hosts; host < self->hosts + self->host_count; host++) {
            if (draws && !host->asleep && host->session)
                run_picture(host);
            else if (draws && !host->asleep && host->control)
                host->control(host, host->frames++);
            for (rig_parcel *parcel; (parcel = collect(&host->up, rig_now(self))); free(parcel))
                deliver_up(host, parcel);
        }
        while (room_advance(self->room, self->now_ns) <= self->now_ns)
            continue;
    }
}
