#include "server/bots/bot.h"

#include "clients/c/values.h"
#include "proto/json/writer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_FRAMES_AT_ONCE = 30,
};

// From 0 up to 1.
static double draw(bot *player)
{
    player->random = player->random * 6364136223846793005u + 1442695040888963407u;
    return (double)(player->random >> 11) / 0x1p53;
}

static void note_failure(bot *player, const char *what)
{
    bot_report *report = player->report;
    if (report->failures++ == 0)
        snprintf(report->first_failure, sizeof report->first_failure, "%s", what);
}

static void join(bot *player)
{
    const bot_settings *settings = player->settings;
    char name[32], numbered_room[160];
    snprintf(name, sizeof name, "bot%u", player->index + 1);
    snprintf(numbered_room, sizeof numbered_room, "%s-%u", settings->room ? settings->room : "bots",
             (uint32_t)(player->index % settings->rooms) + 1);
    json_writer hello = {0};
    json_begin_object(&hello, NULL);
    json_bool(&hello, "cameras", settings->cameras);
    json_bool(&hello, "exact", settings->exact);
    json_double(&hello, "view_radius", settings->view_radius);
    if (settings->scenario)
        json_string(&hello, "scenario", settings->scenario);
    json_end_object(&hello);
    player->client = orr_client_open(&(orr_client_def){
        .address = settings->connect,
        .name = name,
        .room = settings->rooms > 1 ? numbered_room : settings->room,
        .token = settings->token,
        .hello = json_text(&hello),
        .deltas = settings->deltas,
        .skim = player->index >= settings->parse,
        .never_resume = !settings->reconnect,
        .timeout = 30,
        .compact = settings->compact,
        .stream_only = !settings->datagrams,
        .tls = settings->tls || settings->tls_ca,
        .authorities = settings->tls_ca,
    });
    json_writer_free(&hello);
    player->has_joined = false;
    player->seq = player->ack = 0;
    if (!player->client)
        note_failure(player, "out of memory");
}

void bot_start(bot *player, const bot_settings *settings, bot_report *report, uint32_t index)
{
    *player = (bot){settings, report, index, ((uint64_t)settings->seed << 32 | index) * 0x9e3779b97f4a7c15u};
    join(player);
}

void bot_stop(bot *player)
{
    orr_client_close(player->client);
    player->client = NULL;
}

// ---- Playing --------------------------------------------------------------------------------------------

static void change_mind(bot *player)
{
    double heading = 2 * M_PI * draw(player);
    player->input = (orr_client_input){.move = {sin(heading), cos(heading)}};
    player->input.look[0] = 0.02 * (draw(player) - 0.5);
    player->input.jump = draw(player) < 0.25;
    player->frames_left = 30 + (uint32_t)(91 * draw(player));
}

static void send_frame(bot *player, double now)
{
    if (player->frames_left == 0)
        change_mind(player);
    player->frames_left--;
    uint32_t seq = orr_client_send_input(player->client, &player->input);
    player->input.jump = false;
    if (seq == 0)
        return;
    player->seq = seq;
    player->sent_at[seq % BOT_FRAME_HISTORY] = now;
    player->report->frames++;
}

// In equal shares it says bye, vanishes, or loses its connection and resumes.
static void churn(bot *player)
{
    double way = 3 * draw(player);
    if (way < 1) {
        orr_client_reconnect(player->client);
        return;
    }
    (way < 2 ? orr_client_close : orr_client_abandon)(player->client);
    join(player);
}

void bot_act(bot *player, double now)
{
    if (!player->client || orr_client_get_state(player->client) != ORR_CLIENT_JOINED)
        return;
    if (player->settings->churn > 0 && now >= player->leave_at) {
        churn(player);
    } else if (player->lockstep) {
        if (player->ack == player->seq)
            send_frame(player, now);
    } else {
        player->frame_at = fmax(player->frame_at, now - MAX_FRAMES_AT_ONCE * player->frame_seconds);
        while (player->frame_at <= now) {
            send_frame(player, now);
            player->frame_at += player->frame_seconds;
        }
    }
}

// ---- Watching -------------------------------------------------------------------------------------------

static void see_welcome(bot *player, const cJSON *welcome, double now)
{
    bool resumed = cJSON_IsTrue(json_member(welcome, "resumed"));
    ++*(resumed ? &player->report->resumes : &player->report->joins);
    if (!resumed || whole_member(welcome, "missed"))
        player->event_seq = 0;
    player->has_joined = true;
    player->lockstep = cJSON_IsTrue(json_member(welcome, "lockstep"));
    player->frame_seconds = 1 / fmax(1, (double)whole_member(welcome, "tick_rate"));
    player->frame_at = now + player->frame_seconds * draw(player);
    player->leave_at = now + 2 * player->settings->churn * draw(player);
    player->heard_at = now;
    player->ack = player->seq;
}

static void see_events(bot *player, const cJSON *events)
{
    const cJSON *event;
    cJSON_ArrayForEach(event, events)
    {
        uint64_t seq = whole_member(event, "seq");
        if (player->event_seq && seq != player->event_seq + 1)
            note_failure(player, "an event was skipped or repeated");
        player->event_seq = seq;
        player->report->events++;
    }
}

static void see_ack(bot *player, uint32_t ack, double now)
{
    if (ack <= player->ack)
        return;
    player->ack = ack;
    double milliseconds = 1000 * (now - player->sent_at[ack % BOT_FRAME_HISTORY]);
    bool in_range = player->seq - ack < BOT_FRAME_HISTORY && milliseconds < BOT_LATENCY_BUCKETS - 1;
    player->report->ack_latencies[in_range ? (size_t)lround(milliseconds) : BOT_LATENCY_BUCKETS - 1]++;
}

static void see_snapshot(bot *player, const orr_client_message *snapshot, double now)
{
    bot_report *report = player->report;
    report->snapshots++;
    report->datagram_snapshots += strcmp(orr_client_transport(player->client), "datagrams") == 0;
    report->last_tick = snapshot->tick > report->last_tick ? snapshot->tick : report->last_tick;
    report->joined_seconds += now - player->heard_at;
    report->longest_gap_seconds = fmax(report->longest_gap_seconds, now - player->heard_at);
    player->heard_at = now;
    see_ack(player, snapshot->ack, now);
    if (!snapshot->json)
        return;
    report->parsed_snapshots++;
    report->entities_seen += (uint64_t)cJSON_GetArraySize(json_member(snapshot->json, "entities"));
    orr_client_entity self;
    if (!orr_client_find(snapshot, orr_client_id(player->client), &self) ||
        !isfinite(self.position[0] + self.position[1] + self.position[2]))
        note_failure(player, "a snapshot lacked the bot's own position");
}

static void see(bot *player, const orr_client_message *message, double now)
{
    if (message->type == ORR_CLIENT_WELCOME) {
        see_welcome(player, message->json, now);
        return;
    }
    player->report->bytes += message->size;
    if (message->type == ORR_CLIENT_SNAPSHOT)
        see_snapshot(player, message, now);
    if (message->type == ORR_CLIENT_ERROR && !cJSON_IsTrue(json_member(message->json, "fatal")))
        note_failure(player, text_member(message->json, "message"));
    if (player->index < player->settings->parse)
        see_events(player, message->events);
}

static bool has_code(const char *error, const char *code)
{
    return strncmp(error, code, strlen(code)) == 0;
}

void bot_read(bot *player, double now)
{
    orr_client_message message;
    while (orr_client_next(player->client, 0, &message))
        see(player, &message, now);
    if (orr_client_get_state(player->client) != ORR_CLIENT_CLOSED)
        return;
    const char *error = orr_client_error(player->client);
    if (!player->has_joined || !(has_code(error, "room_closed:") || has_code(error, "shutting_down:")))
        note_failure(player, error);
    bot_stop(player);
}
