#include "tests/support/lossy.h"

#include "clients/c/compact_json.h"
#include "proto/base/memory.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TICKET "00112233445566778899aabbccddeeff"
#define STEPS 4
#define REQUIRE(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

typedef struct lossy_packet {
    struct lossy_packet *next;
    double due;
    size_t size;
    uint8_t bytes[];
} lossy_packet;

double lossy_now(const lossy_client *lossy)
{
    return (double)lossy->fake->now_ns / 1e9;
}

static void enqueue(lossy_packet **list, double due, const void *bytes, size_t size)
{
    lossy_packet *packet = allocate(1, sizeof *packet + size);
    while (*list && (*list)->due <= due)
        list = &(*list)->next;
    *packet = (lossy_packet){*list, due, size};
    memcpy(packet->bytes, bytes, size);
    *list = packet;
}

// The caller frees it.
static lossy_packet *arrived(lossy_packet **list, double now)
{
    lossy_packet *packet = *list && (*list)->due <= now ? *list : NULL;
    if (packet)
        *list = packet->next;
    return packet;
}

static void post_datagram(lossy_client *lossy, lossy_way *way, const uint8_t *bytes, size_t size)
{
    test_random *dice = &lossy->dice;
    double now = lossy_now(lossy);
    way->was_lost = random_between(dice, 0, 1) < (way->was_lost ? fmax(way->burst, way->loss) : way->loss);
    if (way->was_lost || way->busy_until > now + 1)
        return;
    way->busy_until = fmax(way->busy_until, now) + (way->rate > 0 ? (double)size / way->rate : 0);
    do {
        bool is_cut = random_between(dice, 0, 1) < way->cuts;
        enqueue(&way->datagrams, way->busy_until + way->delay + random_between(dice, 0, way->jitter), bytes,
                is_cut ? random_below(dice, (uint32_t)size) : size);
    } while (random_between(dice, 0, 1) < way->repeats);
}

static void post_message(lossy_client *lossy, lossy_way *way, const char *text, size_t size)
{
    double due = lossy_now(lossy) + way->delay;
    for (const lossy_packet *packet = way->messages; packet; packet = packet->next)
        due = fmax(due, packet->due);
    enqueue(&way->messages, due, text, size);
}

static void on_datagram(void *user, const uint8_t *bytes, size_t size)
{
    lossy_client *lossy = user;
    lossy->datagram_bytes += size;
    post_datagram(lossy, &lossy->down, bytes, size);
}

lossy_client *lossy_attach(fake_room *fake, fake_client *client, size_t path_size, link_options options,
                           uint64_t seed)
{
    lossy_client *lossy = allocate(1, sizeof *lossy);
    *lossy = (lossy_client){fake, client, link_create(options), {seed}, .received = cJSON_CreateArray()};
    client->path_size = path_size;
    client->on_datagram = on_datagram;
    client->user = lossy;
    if (path_size > 0)
        link_take_offer(lossy->link, lossy_now(lossy));
    return lossy;
}

void lossy_free(lossy_client *lossy)
{
    lossy_packet **lists[] = {&lossy->up.datagrams, &lossy->up.messages, &lossy->down.datagrams,
                              &lossy->down.messages};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        while (*lists[i])
            free(arrived(lists[i], INFINITY));
    link_destroy(lossy->link);
    cJSON_Delete(lossy->received);
    free(lossy);
}

static void drain(lossy_client *lossy)
{
    double now = lossy_now(lossy);
    const compact_snapshot *snapshot = link_next_snapshot(lossy->link);
    if (snapshot) {
        cJSON_AddItemToArray(lossy->received, orr_compact_to_json(snapshot));
        if (lossy->snapshot_at > 0)
            lossy->longest_gap = fmax(lossy->longest_gap, now - lossy->snapshot_at);
        lossy->snapshot_at = now;
    }
    size_t size;
    for (const char *text; (text = link_next_message(lossy->link, now, &size));)
        post_message(lossy, &lossy->up, text, size - 1);
    for (const uint8_t *bytes; (bytes = link_next_datagram(lossy->link, now, &size));)
        post_datagram(lossy, &lossy->up, bytes, size);
}

void lossy_send(lossy_client *lossy, link_frame frame)
{
    frame.seq = ++lossy->seq;
    REQUIRE(link_send_frame(lossy->link, lossy_now(lossy), &frame), "the link refused frame %u", frame.seq);
    drain(lossy);
}

static void serve(lossy_client *lossy)
{
    fake_room *fake = lossy->fake;
    room_member *member = lossy->client->member;
    double now = lossy_now(lossy);
    REQUIRE(member, "the client was closed with %s", lossy->client->closed);
    for (lossy_packet *packet; !lossy->up.stream_stops && (packet = arrived(&lossy->up.messages, now));
         free(packet))
        room_receive(fake->room, member, (const char *)packet->bytes, packet->size, fake->now_ns);
    for (lossy_packet *packet; (packet = arrived(&lossy->up.datagrams, now)); free(packet)) {
        if (packet->size != strlen(TICKET) || memcmp(packet->bytes, TICKET, packet->size) != 0) {
            room_receive_datagram(fake->room, member, packet->bytes, packet->size, fake->now_ns);
            continue;
        }
        room_set_path(fake->room, member, true, fake->now_ns);
        post_datagram(lossy, &lossy->down, packet->bytes, packet->size);
    }
}

static void play(lossy_client *lossy)
{
    double now = lossy_now(lossy);
    for (cJSON *message; (message = cJSON_DetachItemFromArray(lossy->client->inbox, 0));
         cJSON_Delete(message)) {
        char *text = cJSON_PrintUnformatted(message);
        post_message(lossy, &lossy->down, text, strlen(text));
        cJSON_free(text);
    }
    for (lossy_packet *packet; !lossy->down.stream_stops && (packet = arrived(&lossy->down.messages, now));
         free(packet)) {
        link_verdict verdict = link_take_message(lossy->link, now, (const char *)packet->bytes, packet->size);
        REQUIRE(verdict != LINK_MALFORMED, "the link refused a message");
        if (verdict == LINK_OTHER)
            cJSON_AddItemToArray(lossy->received,
                                 cJSON_ParseWithLength((const char *)packet->bytes, packet->size));
        drain(lossy);
    }
    for (lossy_packet *packet; (packet = arrived(&lossy->down.datagrams, now)); free(packet)) {
        link_take_datagram(lossy->link, now, packet->bytes, packet->size);
        drain(lossy);
    }
    link_advice advice = link_advise(lossy->link, now);
    lossy->opens += advice == LINK_OPEN_PATH;
    lossy->resumes += advice == LINK_RESUME;
    if (advice == LINK_OPEN_PATH && !lossy->is_blocked)
        link_open_path(lossy->link, now, TICKET);
    drain(lossy);
}

void lossy_tick(fake_room *fake, lossy_client *const *clients, size_t count)
{
    for (int step = 1; step <= STEPS; step++) {
        if (step < STEPS)
            fake->now_ns += FAKE_SECOND / 60 / STEPS;
        for (size_t i = 0; i < count; i++)
            serve(clients[i]);
        if (step == STEPS)
            fake_ticks(fake, 1);
        for (size_t i = 0; i < count; i++)
            play(clients[i]);
    }
}

void lossy_stall(lossy_client *lossy)
{
    lossy->fake->now_ns += FAKE_SECOND / 60;
    play(lossy);
}
