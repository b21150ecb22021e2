#include "proto/assets/file.h"
#include "proto/log/build_info.h"
#include "server/cli/record_options.h"
#include "server/cli/tick_output.h"
#include "server/commands/server.h"
#include "server/hosting/directory.h"
#include "server/ops/heap.h"
#include "server/ops/logger.h"
#include "server/ops/open_scenario.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SETTING(member) offsetof(server_settings, member)
#define DAY 86400

static const char *const failure_policies[] = {"continue", "stop", NULL};

static const cli_option recording[] = {
    {"", OPTION_GROUP, SETTING(record), .group = record_options},
    {"record-dir", OPTION_TEXT, SETTING(record_dir), "DIR",
     "give every room a log here; otherwise they go beside the --record log"},
    {"record-quota", OPTION_BYTES, SETTING(record_quota), "BYTES",
     "stop recording when the logs take this much, such as 20G", NULL, 1},
    {"on-record-failure", OPTION_CHOICE, SETTING(on_record_failure), "WHAT",
     "what a room does when it can no longer be recorded", "continue", .choices = failure_policies},
    {"resume", OPTION_TEXT, SETTING(resume), "LOG", "continue the match in LOG, and go on recording it"},
    {"resume-room", OPTION_TEXTS, SETTING(resume_rooms), "LOG", "continue another room too, from its log"},
    {"resume-or-start", OPTION_FLAG, SETTING(resume_or_start), NULL,
     "continue the --record log if it exists, and otherwise start it"},
    {0},
};

static const cli_option rooms[] = {
    {"scenario", OPTION_TEXTS, SETTING(scenarios), "FILE", "offer another scenario, under its file's name"},
    {"create-on-join", OPTION_FLAG, SETTING(create_on_join), NULL, "a hello opens the room that it names",
     "true"},
    {"max-rooms", OPTION_INTEGER, SETTING(max_rooms), "N", "open at once", "64", 1, 10000},
    {"max-players", OPTION_INTEGER, SETTING(max_players), "N", "in a room", "1000", 1, MAX_ROOM_PLAYERS},
    {"max-spectators", OPTION_INTEGER, SETTING(max_spectators), "N", "in a room", "256", 0, MAX_ROOM_PLAYERS},
    {"room-threads", OPTION_INTEGER, SETTING(room_threads), "N",
     "threads that rooms are spread over; one for each CPU unless given", NULL, 1, DIRECTORY_MAX_WORKERS},
    {"view-radius", OPTION_NUMBER, SETTING(view_radius), "METRES", "how far a player sees", "200", 1, 1e9},
    {"view-limit", OPTION_INTEGER, SETTING(view_limit), "N", "entities in a snapshot", "256", 2, 1000000},
    {"grace", OPTION_NUMBER, SETTING(grace), "SECONDS", "for a dropped player to resume", "8", 0, DAY},
    {"empty-room-timeout", OPTION_NUMBER, SETTING(empty_room_timeout), "SECONDS",
     "before an empty room closes", "10", 0, DAY},
    {0},
};

static const cli_option access_options[] = {
    {"secret-file", OPTION_TEXT, SETTING(secret_file), "FILE",
     "secrets that check tokens, one a line; read again on SIGHUP"},
    {"audience", OPTION_TEXTS, SETTING(audiences), "NAME",
     "refuse a token whose aud claim names none of these"},
    {"allow-guests", OPTION_FLAG, SETTING(allow_guests), NULL,
     "players and spectators need no token, though there is a secret"},
    {"allow-origin", OPTION_TEXTS, SETTING(allowed_origins), "ORIGIN",
     "another site whose pages may connect, such as https://example.com, or *"},
    {"proxy-protocol", OPTION_FLAG, SETTING(proxy_protocol), NULL,
     "every connection starts with a PROXY header that names its client"},
    {0},
};

static const cli_option transport_options[] = {
    {"tls-cert", OPTION_TEXT, SETTING(tls_cert), "FILE",
     "a certificate and its chain, for TLS on the same port; read again on SIGHUP"},
    {"tls-key", OPTION_TEXT, SETTING(tls_key), "FILE", "its private key, unless that is in the same file"},
    {"require-tls", OPTION_FLAG, SETTING(require_tls), NULL, "refuse plain text, but at --admin-listen"},
    {"datagrams", OPTION_FLAG, SETTING(datagrams), NULL,
     "offer DTLS and WebTransport, by UDP on the same port number"},
    {"datagram-address", OPTION_TEXT, SETTING(datagram_address), "HOST:PORT",
     "where clients reach that, if not where they connect; either part may be left out"},
    {0},
};

static const cli_option limits[] = {
    {"max-connections", OPTION_INTEGER, SETTING(max_connections), "N", "in all", "4000", 1, 1000000},
    {"max-per-address", OPTION_INTEGER, SETTING(max_per_address), "N",
     "connections from one address, or 0 for any; unless given, 128, and any from loopback", NULL, 0,
     1000000},
    {"max-memory", OPTION_BYTES, SETTING(max_memory), "BYTES",
     "take nobody new when resident memory is near this; unless given, the container's limit", NULL,
     16 << 20},
    {"max-line", OPTION_BYTES, SETTING(max_line), "BYTES", "in a message", "64K", 256, 16 << 20},
    {"max-message-rate", OPTION_INTEGER, SETTING(max_message_rate), "N",
     "a second from one client, or 0 for any; unless given, 15 a tick, and any in lockstep", NULL, 0, 1e9},
    {"hello-timeout", OPTION_NUMBER, SETTING(hello_timeout), "SECONDS", "to send a hello or an HTTP request",
     "10", 0.001, DAY},
    {"idle-timeout", OPTION_NUMBER, SETTING(idle_timeout), "SECONDS",
     "that a player may send nothing, or any client read nothing; 0 is for ever", "90", 0, DAY},
    {0},
};

static const cli_option client_limits[] = {
    {"max-joins-per-address", OPTION_INTEGER, SETTING(max_joins[BY_ADDRESS]), "N",
     "a minute; unless given, 1200, or more with --max-per-address", NULL, 0, 1e9},
    {"max-seats-per-address", OPTION_INTEGER, SETTING(max_seats[BY_ADDRESS]), "N",
     "in a room, with dropped players; unless given, as --max-per-address", NULL, 0, 1e9},
    {"max-rooms-per-address", OPTION_INTEGER, SETTING(max_opened_rooms[BY_ADDRESS]), "N",
     "that it opened; unless given, twice a given --max-per-address, or half of --max-rooms", NULL, 0, 1e9},
    {"max-joins-per-token", OPTION_INTEGER, SETTING(max_joins[BY_TOKEN]), "N",
     "a minute; unless given, 120 if it has a name", NULL, 0, 1e9},
    {"max-seats-per-token", OPTION_INTEGER, SETTING(max_seats[BY_TOKEN]), "N",
     "in a room, with dropped players; unless given, 16 if it has a name", NULL, 0, 1e9},
    {"max-rooms-per-token", OPTION_INTEGER, SETTING(max_opened_rooms[BY_TOKEN]), "N",
     "that it opened; unless given, 16 if it has a name", NULL, 0, 1e9},
    {"ipv6-prefix", OPTION_INTEGER, SETTING(ipv6_prefix), "BITS",
     "IPv6 addresses that share this many count as one", "64", 32, 64},
    {0},
};

static const cli_option operations[] = {
    {"admin-listen", OPTION_TEXT, SETTING(admin_listen), "HOST:PORT", "serve /metrics and /rooms only here"},
    {"drain", OPTION_NUMBER, SETTING(drain), "SECONDS", "after SIGTERM, let players finish for this long",
     "0", 0, DAY},
    {"exit-when-empty", OPTION_NUMBER, SETTING(exit_when_empty), "SECONDS",
     "stop after this long with no players", NULL, 0, DAY},
    {"log-level", OPTION_CHOICE, SETTING(log_level), "LEVEL", "the least that goes to standard error", "info",
     .choices = logger_level_names},
    {"log-format", OPTION_CHOICE, SETTING(log_format), "FORMAT", "of those lines", "text",
     .choices = logger_format_names},
    {0},
};

static const cli_option options[] = {
    {"listen", OPTION_TEXT, SETTING(listen), "HOST:PORT",
     "for TCP, WebSocket and HTTP; [::]:7777 is every interface", "127.0.0.1:7777"},
    {"snapshot-rate", OPTION_INTEGER, SETTING(snapshot_rate), "HZ", "snapshots a second", "20", 1, 1000},
    {"ticks", OPTION_INTEGER, SETTING(ticks), "N", "stop after the default room has run N ticks", NULL, 1},
    {"from", OPTION_INTEGER, SETTING(from), "TICK",
     "start from this tick of a log, given in place of SCENARIO"},
    {"watch", OPTION_FLAG, SETTING(watch), NULL, "load a scenario again whenever one of its files is saved"},
    {"lockstep", OPTION_FLAG, SETTING(lockstep), NULL, "tick as soon as every player has sent a frame"},
    {"threads", OPTION_INTEGER, SETTING(threads), "N",
     "threads that share a step, and writes to many clients; never changes a result", "1", 1,
     THREAD_POOL_MAX_THREADS},
    {"json", OPTION_FLAG, SETTING(json), NULL, "end with the last tick and hash as one JSON object"},
    {"Recording", OPTION_GROUP, .group = recording},
    {"Rooms", OPTION_GROUP, .group = rooms},
    {"Access", OPTION_GROUP, .group = access_options},
    {"TLS and datagrams", OPTION_GROUP, .group = transport_options},
    {"Limits", OPTION_GROUP, .group = limits},
    {"Limits on one address or token, 0 being none", OPTION_GROUP, .group = client_limits},
    {"Operations", OPTION_GROUP, .group = operations},
    {0},
};

static bool would_replace(const server_settings *settings, const char *path)
{
    return path && settings->record.path && names_same_file(path, settings->record.path);
}

// NULL if there is none.
static const char *find_contradiction(const server_settings *settings, const char *path)
{
    if (settings->from != OPTION_ABSENT && (!path || settings->resume))
        return "--from goes with a log in place of SCENARIO, and without --resume";
    if (settings->watch && (!path || strcmp(path, "-") == 0 || names_saved_state(path, settings->from)))
        return "--watch goes with a scenario's file";
    if (would_replace(settings, path) && names_saved_state(path, settings->from))
        return "--record would replace the file that the match starts from";
    if (would_replace(settings, settings->secret_file) || would_replace(settings, settings->tls_cert) ||
        would_replace(settings, settings->tls_key))
        return "--record would replace the file of --secret-file, --tls-cert or --tls-key";
    if (settings->resume_or_start && (!settings->record.path || settings->resume))
        return "--resume-or-start goes with --record LOG, and without --resume";
    if (settings->record_quota != OPTION_ABSENT && !settings->record.path && !settings->record_dir &&
        !settings->resume)
        return "--record-quota goes with --record or --record-dir";
    if (settings->tls_key && !settings->tls_cert)
        return "--tls-key goes with --tls-cert";
    if (settings->require_tls && !settings->tls_cert && !settings->datagrams)
        return "--require-tls goes with --tls-cert";
    if (settings->datagram_address && !settings->datagrams)
        return "--datagram-address goes with --datagrams";
    return NULL;
}

static void print_summary(const server_settings *settings, const server_outcome *outcome)
{
    const room_stats *last = &outcome->default_room;
    if (!settings->json) {
        printf("stopped at tick %" PRIu64 ", hash %016" PRIx64 "\n", last->tick, last->hash);
        return;
    }
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_uint(&out, "ticks", last->tick);
    json_hash(&out, "hash", last->hash);
    json_uint(&out, "late_ticks", last->late_ticks);
    json_end_object(&out);
    print_json_line(&out);
    json_writer_free(&out);
}

static int serve(const void *parsed, const char *const *operands)
{
    const server_settings *settings = parsed;
    const char *contradiction = find_contradiction(settings, operands[0]);
    if (contradiction)
        return cli_fail("%s", contradiction);
    heap_return_large_blocks();
    json_error error;
    if (!settings->record.options.allow_unsound && !require_sound_build(&error))
        return cli_fail("%s", error.message);

    server_outcome outcome;
    logger_start((logger_level)settings->log_level, (logger_format)settings->log_format);
    bool served = server_run(settings, operands[0], &outcome);
    // Standard output may be the same full pipe as standard error.
    bool can_print = logger_stop() || poll(&(struct pollfd){STDOUT_FILENO, POLLOUT}, 1, 0) == 1;
    if (served && can_print)
        print_summary(settings, &outcome);
    return served && !outcome.recording_failed && !outcome.default_room.out_of_memory ? STATUS_DONE
                                                                                      : STATUS_ERROR;
}

const cli_command serve_command = {
    .name = "serve",
    .operands = "[SCENARIO]",
    .max_operands = 1,
    .summary = "Run the server, with the built-in scenario unless one is given",
    .details =
        "SCENARIO may be an image, or with --from a log.\n"
        "Without --secret-file, tokens are checked with $ORRERY_SECRET and $ORRERY_OLD_SECRET. With no\n"
        "secret at all, anyone may play or watch and nobody may referee. The exit status is 2 if a\n"
        "recording failed.\n",
    .options = options,
    .settings_size = sizeof(server_settings),
    .from_environment = true,
    .run = serve,
};
