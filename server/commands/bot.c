#include "server/bots/bot.h"
#include "proto/base/memory.h"
#include "server/cli/tick_output.h"
#include "server/net/listener.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define SETTING(member) offsetof(bot_settings, member)
// Bots take their turns in slices this long, so that a thousand of them do not wake it for each message.
#define SLICE_SECONDS 0.004

enum {
    MAX_JOINING = 32
};

static const cli_option options[] = {
    {"connect", OPTION_TEXT, SETTING(connect), "HOST:PORT", "the server", "127.0.0.1:7777"},
    {"count", OPTION_INTEGER, SETTING(count), "N", "how many play", "1", 1, 100000},
    {"seconds", OPTION_NUMBER, SETTING(seconds), "S",
     "how long they play once all have come; 0 is until Ctrl-C", "10", 0, 1e9},
    {"room", OPTION_TEXT, SETTING(room), "NAME", "the room to join"},
    {"rooms", OPTION_INTEGER, SETTING(rooms), "N", "spread them over NAME-1 to NAME-N, or bots-1 to bots-N",
     "1", 1, 10000},
    {"scenario", OPTION_TEXT, SETTING(scenario), "NAME", "of the server's, for the rooms that they open"},
    {"token", OPTION_TEXT, SETTING(token), "TOKEN", "a join token, in place of $ORRERY_TOKEN"},
    {"deltas", OPTION_FLAG, SETTING(deltas), NULL, "ask for deltas"},
    {"compact", OPTION_FLAG, SETTING(compact), NULL, "ask for the compact form"},
    {"datagrams", OPTION_FLAG, SETTING(datagrams), NULL, "use datagrams if the server offers them"},
    {"tls", OPTION_FLAG, SETTING(tls), NULL, "connect with TLS"},
    {"tls-ca", OPTION_TEXT, SETTING(tls_ca), "FILE",
     "the same, trusting these certificates and not the system's"},
    {"exact", OPTION_FLAG, SETTING(exact), NULL, "ask for exact states, as a predicting client does"},
    {"cameras", OPTION_FLAG, SETTING(cameras), NULL, "ask for other players' cameras", "true"},
    {"view-radius", OPTION_NUMBER, SETTING(view_radius), "METRES", "how far they see; 0 is the room's", "0",
     0, 1e9},
    {"parse", OPTION_INTEGER, SETTING(parse), "N",
     "how many parse and check everything; the rest read only tick and ack", "2", 0, 100000},
    {"churn", OPTION_NUMBER, SETTING(churn), "SECONDS",
     "each leaves, vanishes or resumes about this often, and comes back", NULL, 0.01, 1e9},
    {"reconnect", OPTION_FLAG, SETTING(reconnect), NULL, "try to resume when the server drops them"},
    {"seed", OPTION_INTEGER, SETTING(seed), "N", "of their choices", "0", 0, UINT32_MAX},
    {"json", OPTION_FLAG, SETTING(json), NULL, "report as one JSON object"},
    {0},
};

typedef struct crowd {
    const bot_settings *settings;
    bot *bots;
    struct pollfd *sockets;
    uint32_t started;
    bot_report report;
} crowd;

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

static double now_seconds(void)
{
    return (double)uv_hrtime() / 1e9;
}

static size_t sockets_each(const bot_settings *settings)
{
    return settings->datagrams ? 2 : 1;
}

// They come a few at a time, so that the welcomes do not arrive as one flood. True once all have.
static bool start_more(crowd *all)
{
    uint32_t joining = 0;
    for (uint32_t i = 0; i < all->started; i++)
        joining += all->bots[i].client && !all->bots[i].has_joined;
    for (; joining < MAX_JOINING && all->started < all->settings->count; joining++, all->started++)
        bot_start(&all->bots[all->started], all->settings, &all->report, all->started);
    return all->started == all->settings->count && (joining == 0 || all->settings->churn > 0);
}

// False once no bot is left.
static bool take_turns(crowd *all)
{
    bool any = all->started < all->settings->count, lockstep = false;
    size_t each = sockets_each(all->settings);
    for (size_t i = 0; i < all->started; i++) {
        bot *player = &all->bots[i];
        orr_client_wait wait = {.socket = -1, .timeout_ms = -1, .datagram_socket = -1};
        if (player->client && orr_client_get_wait(player->client).timeout_ms <= 0)
            bot_read(player, now_seconds());
        bot_act(player, now_seconds());
        if (player->client)
            wait = orr_client_get_wait(player->client);
        all->sockets[each * i] = (struct pollfd){wait.socket, wait.events};
        if (each > 1)
            all->sockets[each * i + 1] = (struct pollfd){wait.datagram_socket, POLLIN};
        any |= player->client != NULL;
        lockstep |= player->lockstep;
    }
    if (!lockstep && all->started > MAX_JOINING)
        uv_sleep((unsigned)(1000 * SLICE_SECONDS));
    poll(all->sockets, (nfds_t)each * all->started,
         lockstep || all->started <= MAX_JOINING ? (int)(1000 * SLICE_SECONDS) : 0);
    for (size_t i = 0; i < all->started; i++) {
        if (all->sockets[each * i].revents || all->sockets[each * i + each - 1].revents)
            bot_read(&all->bots[i], now_seconds());
    }
    return any;
}

static void play(crowd *all)
{
    while (!interrupted && !start_more(all))
        take_turns(all);
    double seconds = all->settings->seconds, began = now_seconds();
    while (!interrupted && (seconds == 0 || now_seconds() - began < seconds) && take_turns(all))
        continue;
    for (uint32_t i = 0; i < all->started; i++)
        bot_stop(&all->bots[i]);
}

static uint64_t latency_ms(const bot_report *report, double share)
{
    uint64_t total = 0, below = 0, bucket = 0;
    for (size_t i = 0; i < BOT_LATENCY_BUCKETS; i++)
        total += report->ack_latencies[i];
    while ((double)(below += report->ack_latencies[bucket]) < share * (double)total)
        bucket++;
    return bucket;
}

static double ratio(uint64_t amount, double per)
{
    return per > 0 ? (double)amount / per : 0;
}

static void print_report(const crowd *all)
{
    const bot_report *seen = &all->report;
    const struct {
        const char *key, *label;
        double value;
    } rows[] = {
        {"bots", "bots", all->started},
        {"joins", "joins", (double)seen->joins},
        {"resumes", "resumes", (double)seen->resumes},
        {"failures", "failures", (double)seen->failures},
        {"tick", "last tick", (double)seen->last_tick},
        {"frames", "frames sent", (double)seen->frames},
        {"snapshots", "snapshots", (double)seen->snapshots},
        {"datagram_snapshots", "of those, by datagram", (double)seen->datagram_snapshots},
        {"events", "events checked", (double)seen->events},
        {"snapshot_rate", "snapshots a second, each", ratio(seen->snapshots, seen->joined_seconds)},
        {"bytes_per_second", "bytes a second, each", ratio(seen->bytes, seen->joined_seconds)},
        {"in_view", "entities in view", ratio(seen->entities_seen, (double)seen->parsed_snapshots)},
        {"ack_median_ms", "frame to ack, median ms", (double)latency_ms(seen, 0.5)},
        {"ack_p99_ms", "frame to ack, 99th percentile ms", (double)latency_ms(seen, 0.99)},
        {"longest_gap_ms", "longest wait for a snapshot, ms", 1000 * seen->longest_gap_seconds},
    };
    json_writer out = {0};
    json_begin_object(&out, NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        json_fixed(&out, rows[i].key, rows[i].value, 1);
        if (!all->settings->json)
            printf("%-34s %.15g\n", rows[i].label, (double)json_to_steps(rows[i].value, 1) / 10);
    }
    json_end_object(&out);
    if (all->settings->json)
        print_json_line(&out);
    json_writer_free(&out);
}

static int run_bots(const void *parsed, const char *const *operands)
{
    (void)operands;
    bot_settings settings = *(const bot_settings *)parsed;
    if (!settings.token)
        settings.token = getenv("ORRERY_TOKEN");
    uint64_t descriptors = raise_descriptor_limit();
    if (sockets_each(&settings) * (uint64_t)settings.count + 8 > descriptors)
        return cli_fail("%" PRId64 " bots need more than the %" PRIu64
                        " file descriptors allowed (ulimit -n)",
                        settings.count, descriptors);
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    crowd all = {&settings, allocate((size_t)settings.count, sizeof(bot)),
                 allocate((size_t)settings.count, sockets_each(&settings) * sizeof(struct pollfd))};
    play(&all);
    free(all.bots);
    free(all.sockets);

    const bot_report *seen = &all.report;
    if (seen->joins == 0)
        return cli_fail("no bot could join %s: %s", settings.connect,
                        seen->failures ? seen->first_failure : "no answer");
    print_report(&all);
    if (seen->failures)
        cli_warn("the first failure: %s", seen->first_failure);
    return seen->failures ? STATUS_DIFFERENT : STATUS_DONE;
}

const cli_command bot_command = {
    .name = "bot",
    .operands = "",
    .summary = "Play with many clients, and report what they saw",
    .details =
        "Each bot walks, turns and jumps at random, and sends a frame every tick. The exit status is 1 if\n"
        "any was refused, dropped or sent something wrong, and 2 if none could join.\n",
    .options = options,
    .settings_size = sizeof(bot_settings),
    .run = run_bots,
};
