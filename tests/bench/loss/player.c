// A player that names each frame's tick with a fixed lead, and reports what it saw as one JSON object.
//
// Usage: player HOST:PORT tcp|datagrams SECONDS DELAY JITTER
// It is told the link's delay, so that it reads the server's clock from the quickest snapshot. A lead that
// adapted would hide late frames behind more lag.
#include "clients/c/values.h"
#include "tests/support/random.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TICK_SECONDS (1.0 / 60)
#define LEAD_TICKS 3.5 // the middle of what the server counts as 3
#define SETTLE_SECONDS 6

typedef struct player {
    orr_client *client;
    test_random dice;
    orr_client_input input;
    double delay, jitter;
    double tick_zero_at; // when the server ran it, by this clock
    double from;         // when measuring begins
    double heard_at;
    uint64_t tick, repeated; // of the last snapshot
    bool was_playing;
    uint64_t ticks_with_frames, by_datagram, bytes, entities, stale, resumes;
    cJSON *gaps;
} player;

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void measure(player *self, const orr_client_message *snapshot, uint64_t repeated, double now)
{
    cJSON_AddItemToArray(self->gaps, cJSON_CreateNumber(round(1e4 * (now - self->heard_at)) / 10));
    if (self->was_playing)
        self->ticks_with_frames += (snapshot->tick - self->tick) - (repeated - self->repeated);
    self->by_datagram += strcmp(orr_client_transport(self->client), "datagrams") == 0;
    const cJSON *entity;
    cJSON_ArrayForEach(entity, json_member(snapshot->json, "entities"))
    {
        self->entities++;
        self->stale += json_member(entity, "tick") != NULL;
    }
}

static void see(player *self, const orr_client_message *message, double now)
{
    self->bytes += now >= self->from ? message->size : 0;
    if (message->type == ORR_CLIENT_WELCOME) {
        self->resumes += cJSON_IsTrue(json_member(message->json, "resumed"));
        self->was_playing = false;
    }
    if (message->type == ORR_CLIENT_ERROR && !cJSON_IsTrue(json_member(message->json, "fatal")))
        errx(1, "the server refused a frame: %s", text_member(message->json, "message"));
    if (message->type != ORR_CLIENT_SNAPSHOT)
        return;
    double ran_at = now - (self->delay - self->jitter);
    self->tick_zero_at = fmin(self->tick_zero_at, ran_at - (double)message->tick * TICK_SECONDS);
    self->from = fmin(self->from, now + SETTLE_SECONDS);
    uint64_t repeated = whole_member(json_member(message->json, "pace"), "repeated");
    if (now >= self->from)
        measure(self, message, repeated, now);
    self->heard_at = now;
    self->tick = message->tick;
    self->repeated = repeated;
    self->was_playing = message->ack > 0;
}

// Returns when the next is due. It walks as the bots do.
static double send_frames(player *self, double now)
{
    double first_due = self->tick_zero_at - self->delay - LEAD_TICKS * TICK_SECONDS;
    if (self->tick == 0)
        return now + 1;
    if (self->input.tick == 0)
        self->input.tick = (uint64_t)((now - first_due) / TICK_SECONDS);
    for (; first_due + (double)self->input.tick * TICK_SECONDS <= now; self->input.tick++) {
        if (random_below(&self->dice, 75) == 0) {
            double heading = random_between(&self->dice, 0, 2 * M_PI);
            self->input = (orr_client_input){
                self->input.tick, {sin(heading), cos(heading)}, {random_between(&self->dice, -0.01, 0.01)}};
        }
        self->input.jump = random_below(&self->dice, 300) == 0;
        orr_client_send_input(self->client, &self->input);
    }
    return first_due + (double)self->input.tick * TICK_SECONDS;
}

static void report(player *self, uint64_t ticks, double seconds)
{
    char *gaps = cJSON_PrintUnformatted(self->gaps);
    printf("{\"ticks\":%.0f,\"ticks_with_frames\":%.0f,\"by_datagram\":%.0f,\"bytes_per_second\":%.0f,"
           "\"entities\":%.0f,\"stale\":%.0f,\"resumes\":%.0f,\"gaps\":%s}\n",
           (double)ticks, (double)self->ticks_with_frames, (double)self->by_datagram,
           (double)self->bytes / seconds, (double)self->entities, (double)self->stale, (double)self->resumes,
           gaps);
    cJSON_free(gaps);
}

int main(int count, char **words)
{
    if (count != 6)
        errx(2, "usage: player HOST:PORT tcp|datagrams SECONDS DELAY JITTER");
    orr_client_def def = {words[1],
                          .hello = "{\"cameras\":false}",
                          .deltas = true,
                          .early_snapshots = true,
                          .stream_only = strcmp(words[2], "tcp") == 0,
                          .timeout = 20};
    player self = {orr_client_open(&def),           {(uint64_t)getpid()},
                   .delay = strtod(words[4], NULL), .jitter = strtod(words[5], NULL),
                   .tick_zero_at = INFINITY,        .from = INFINITY,
                   .gaps = cJSON_CreateArray()};
    double seconds = strtod(words[3], NULL);
    uint64_t first_tick = 0;
    // It ends on a snapshot, so that a stall at the end counts too.
    while (self.heard_at < self.from + seconds) {
        orr_client_message message;
        double due = send_frames(&self, now_seconds());
        if (orr_client_next(self.client, fmax(0, due - now_seconds()), &message))
            see(&self, &message, now_seconds());
        first_tick = self.gaps->child ? first_tick : self.tick;
        if (orr_client_get_state(self.client) == ORR_CLIENT_CLOSED)
            errx(1, "%s", orr_client_error(self.client));
    }
    report(&self, self.tick - first_tick, seconds);
    orr_client_close(self.client);
    cJSON_Delete(self.gaps);
    return 0;
}
