// A room and a client's link with a hostile network between them. The input says what each datagram and each
// compact message suffers: it may be lost, repeated, held back, cut, edited or replaced. Edits reach far
// deeper than random bytes, into the parsers of both ends.
#include "clients/c/compact_json.h"
#include "clients/core/compact/decoder.h"
#include "clients/core/link/link.h"
#include "proto/base/memory.h"
#include "proto/match/match.h"
#include "server/room/room.h"

#include <stdio.h>
#include <stdlib.h>

#define TICKS 36
#define MAX_PACKETS 64
#define MAX_PACKET_BYTES 8192
#define TICKET "ticket"

static const char world_text[] =
    "{\"rules\":\"herald.wasm\",\"planets\":[{\"radius\":20}],\"buttons\":[\"speak\"],"
    "\"limits\":{\"players\":2,\"cars\":1,\"bodies\":16,\"statics\":2,\"platforms\":1,\"zones\":1,"
    "\"joints\":16,\"contacts\":64,\"occupants\":8},\"entities\":["
    "{\"name\":\"wall\",\"kind\":\"static\",\"shape\":{\"box\":[4,2,1]},\"position\":[0,20.5,-3]},"
    "{\"name\":\"gate\",\"kind\":\"zone\",\"shape\":{\"sphere\":2},\"position\":[0,20,-1]},"
    "{\"kind\":\"body\",\"shape\":{\"sphere\":0.3},\"position\":[-2,22,0],\"lifetime\":0.3},"
    "{\"kind\":\"car\",\"position\":[4,21,0]}]}";

typedef struct packet {
    bool is_datagram;
    size_t size;
    uint8_t bytes[MAX_PACKET_BYTES];
} packet;

typedef struct stage {
    unpacker script;
    room *room;
    room_member *member;
    client_link *link;
    uint64_t now_ns;
    size_t path_size, count;
    packet down[MAX_PACKETS], held[2];
} stage;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "fuzz_datagrams: %s\n", what);
    abort();
}

static void post(stage *s, bool is_datagram, const uint8_t *bytes, size_t size)
{
    require(s->count < MAX_PACKETS && size <= MAX_PACKET_BYTES, "one tick's output is too large");
    s->down[s->count].is_datagram = is_datagram;
    s->down[s->count].size = size;
    memcpy(s->down[s->count++].bytes, bytes, size);
}

static void on_send(void *connection, const char *text, size_t size, const splice_list *splices)
{
    (void)splices;
    const size_t before = strlen(COMPACT_PREFIX);
    compact_buffer bytes = {0};
    if (size < before || memcmp(text, COMPACT_PREFIX, before) != 0)
        return;
    require(compact_read_base64(&bytes, text + before, size - before - strlen(COMPACT_SUFFIX)), "bad base64");
    post(connection, false, bytes.bytes, bytes.size);
    free(bytes.bytes);
}

static void on_datagram(void *connection, const uint8_t *bytes, size_t size)
{
    require(size <= ((stage *)connection)->path_size, "a datagram is too large");
    post(connection, true, bytes, size);
}

static size_t on_datagram_size(void *connection)
{
    return ((stage *)connection)->path_size;
}

static size_t on_pending(void *connection)
{
    (void)connection;
    return 0;
}

static void on_close(void *connection, const char *code)
{
    (void)connection;
    require(strcmp(code, "room_closed") == 0, "the member was closed");
}

// In a block of its own size, so that a read past its end is caught.
static void deliver(stage *s, const packet *sent, bool is_up)
{
    double now = (double)s->now_ns / 1e9;
    uint8_t *bytes = memcpy(reallocate(NULL, sent->size ? sent->size : 1, 1), sent->bytes, sent->size);
    if (is_up)
        room_receive_datagram(s->room, s->member, bytes, sent->size, s->now_ns);
    else if (sent->is_datagram)
        link_take_datagram(s->link, now, bytes, sent->size);
    else if (link_take_message(s->link, now, (const char *)bytes, sent->size) == LINK_OTHER)
        link_take_packet(s->link, now, bytes, sent->size);
    free(bytes);
    const compact_snapshot *snapshot = link_next_snapshot(s->link);
    if (snapshot)
        cJSON_Delete(orr_compact_to_json(snapshot));
}

static void carry(stage *s, packet *sent, bool is_up)
{
    unpacker *script = &s->script;
    uint8_t fate = unpack_byte(script) % 8;
    for (uint32_t edits = fate == 1 ? 1 + unpack_byte(script) % 4 : 0; edits > 0 && sent->size > 0; edits--) {
        size_t at = unpack_varint(script) % sent->size;
        sent->bytes[at] = unpack_byte(script);
    }
    if (fate == 2 || fate == 3) {
        sent->size = unpack_varint(script) % (sent->size + 1);
        for (uint32_t more = fate == 3 ? unpack_byte(script) : 0; more > 0 && sent->size < MAX_PACKET_BYTES;
             more--)
            sent->bytes[sent->size++] = unpack_byte(script);
    }
    if (fate == 4)
        s->held[is_up] = *sent;
    if (fate != 4 && fate != 5)
        deliver(s, sent, is_up);
    if (fate == 6)
        deliver(s, &s->held[is_up], is_up);
}

static void run_tick(stage *s, uint32_t tick)
{
    static packet up = {true};
    double now = (double)s->now_ns / 1e9;
    link_frame frame = {
        tick, tick + 2, tick, {.move = {0, 1000}, .buttons = (tick >> 2 & 1) << ORR_FIRST_GAME_BUTTON_BIT}};
    link_send_frame(s->link, now, &frame);
    size_t size;
    for (const char *text; (text = link_next_message(s->link, now, &size));)
        room_receive(s->room, s->member, text, size - 1, s->now_ns);
    for (const uint8_t *bytes; (bytes = link_next_datagram(s->link, now, &up.size));) {
        memcpy(up.bytes, bytes, up.size);
        carry(s, &up, true);
    }
    room_advance(s->room, s->now_ns += 16666667);
    for (size_t i = 0; i < s->count; i++)
        carry(s, &s->down[i], false);
    s->count = 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const room_transport transport = {on_send, on_pending,  on_close,
                                             NULL,    on_datagram, on_datagram_size};
    static const char hello_text[] =
        "{\"type\":\"hello\",\"protocol\":1,\"name\":\"a\",\"compact\":true,\"exact\":true}";
    static scenario *plan;
    static stage s;
    json_error error;
    if (!plan)
        plan = scenario_parse(world_text, sizeof world_text - 1, MODULE_FOLDER "/world.json", &error);
    require(plan, error.message);
    s.script = unpacker_of(data, size);
    s.now_ns = 1000000000;
    s.count = s.held[0].size = s.held[1].size = 0;
    uint8_t settings = unpack_byte(&s.script);
    s.path_size = COMPACT_MAX_DATAGRAM - (settings >> 1) * 9u;
    s.link = link_create((link_options){settings & 1});
    s.room = room_create(&(room_def){"fuzz", room_default_options(), &transport, match_create(plan, &error)},
                         s.now_ns);
    wire_hello hello;
    wire_error refusal;
    wire_read_hello(hello_text, sizeof hello_text - 1, &hello, &refusal);
    s.member = room_join(s.room, &hello, &(client_identity){0}, &s, s.now_ns, &refusal);
    room_set_path(s.room, s.member, true, s.now_ns);
    link_open_path(s.link, 1, TICKET);
    link_take_datagram(s.link, 1, (const uint8_t *)TICKET, strlen(TICKET));
    for (uint32_t tick = 1; tick <= TICKS; tick++)
        run_tick(&s, tick);
    room_destroy(s.room, "room_closed", "");
    link_destroy(s.link);
    return 0;
}
