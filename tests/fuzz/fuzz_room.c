// Feeds lines to a live room. A line's first byte picks a client, and its second what that client does with
// the rest. Whatever they say, the room must send only JSON and its state must stay finite.
#include "proto/base/memory.h"
#include "proto/match/match.h"
#include "proto/wire/frame.h"
#include "proto/wire/message.h"
#include "server/room/room.h"
#include "tests/support/flatten.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLIENTS 4
#define MAX_TICKS 90

static const char world_text[] =
    "{\"planets\":[{\"radius\":20}],\"buttons\":[\"fire\"],"
    "\"limits\":{\"players\":6,\"cars\":3,\"bodies\":60,\"statics\":6,\"platforms\":3,\"zones\":3,\"joints\":"
    "50,"
    "\"contacts\":256,\"occupants\":32},\"entities\":["
    "{\"name\":\"wall\",\"kind\":\"static\",\"shape\":{\"box\":[4,2,1]},\"position\":[0,20.5,-3]},"
    "{\"name\":\"crate\",\"kind\":\"body\",\"shape\":{\"box\":[1,1,1]},\"position\":[-2,20.5,0]},"
    "{\"name\":\"car\",\"kind\":\"car\",\"position\":[2.5,21,0]},"
    "{\"name\":\"lift\",\"kind\":\"platform\",\"shape\":{\"box\":[2,0.2,2]},\"position\":[0,20,3]},"
    "{\"name\":\"gate\",\"kind\":\"zone\",\"shape\":{\"sphere\":2},\"position\":[0,20,-1]}]}";

typedef struct client {
    room_member *member;
    bool stalled;
    size_t pending;
    char secret[WIRE_RESUME_DIGITS + 1];
} client;

typedef struct stage {
    room *room;
    match *game;
    client clients[CLIENTS];
    uint64_t now_ns;
    int ticks;
} stage;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "fuzz_room: %s\n", what);
    abort();
}

static void on_send(void *connection, const char *own, size_t own_size, const splice_list *splices)
{
    client *to = connection;
    json_writer whole = flatten(own, own_size, splices);
    const char *text = whole.text;
    size_t size = whole.size;
    json_error error;
    cJSON *message = json_parse(text, size, &error);
    require(message, error.message);
    require(!memchr(text, '\n', size), "a message holds a newline");
    json_writer_free(&whole);
    const char *secret = cJSON_GetStringValue(json_get(message, "resume"));
    if (secret)
        snprintf(to->secret, sizeof to->secret, "%s", secret);
    cJSON_Delete(message);
    to->pending += to->stalled ? size : 0;
}

static size_t on_pending(void *connection)
{
    return ((client *)connection)->pending;
}

static void on_close(void *connection, const char *code)
{
    client *closed = connection;
    require(closed->member && code, "a connection was closed twice");
    closed->member = NULL;
}

static void drop(stage *s, client *who)
{
    if (who->member)
        room_drop(s->room, who->member, s->now_ns);
    who->member = NULL;
    who->pending = 0;
}

static void join(stage *s, client *who, const char *text, size_t size, const char *secret)
{
    wire_hello hello;
    wire_error error;
    drop(s, who);
    if (!wire_read_hello(text, size, &hello, &error))
        return;
    if (secret)
        memcpy(hello.resume, secret, sizeof hello.resume);
    who->member = room_join(s->room, &hello, &(client_identity){0}, who, s->now_ns, &error);
}

static void tick(stage *s, int count)
{
    for (; count > 0 && s->ticks < MAX_TICKS; count--, s->ticks++) {
        s->now_ns += 16666667;
        room_advance(s->room, s->now_ns);
        for (client *each = s->clients; each < s->clients + CLIENTS; each++)
            each->pending = each->stalled ? each->pending : 0;
    }
}

static void compare_frame_readers(const stage *s, const char *text, size_t size)
{
    const button_names *buttons = scenario_buttons(match_scenario(s->game));
    wire_frame quick, full;
    if (!wire_scan_frame(text, size, buttons, &quick))
        return;
    json_error error;
    cJSON *object = json_parse(text, size, &error);
    require(object && wire_read_frame(&(json_reader){.root = object, .error = &error}, buttons, &full) &&
                quick.seq == full.seq && quick.tick == full.tick &&
                memcmp(&quick.input, &full.input, sizeof full.input) == 0,
            "the quick reader of frames disagrees with the full one");
    cJSON_Delete(object);
}

static void act(stage *s, const char *line, size_t size)
{
    uint8_t index = (uint8_t)line[0] % CLIENTS;
    client *who = &s->clients[index];
    const char *text = line + 2;
    size -= 2;
    if (line[1] == 'h' || line[1] == 'r')
        join(s, who, text, size, line[1] == 'r' ? s->clients[(index + 1) % CLIENTS].secret : NULL);
    else if (line[1] == 'd')
        drop(s, who);
    else if (line[1] == 's')
        who->stalled = !who->stalled;
    else if (line[1] == 't')
        tick(s, 1 + (int)size);
    else if (who->member)
        room_receive(s->room, who->member, text, size, s->now_ns);
    compare_frame_readers(s, text, size);
}

// Loading checks every number of the state.
static void check_state(const stage *s)
{
    orr_world *world = match_world(s->game);
    size_t size = orr_save_image(world, NULL, 0);
    void *image = allocate(size, 1);
    orr_save_image(world, image, size);
    orr_error error = {.reason = ""};
    orr_world *copy = orr_load_image(image, size, &error);
    if (!copy)
        fprintf(stderr, "%s %s\n", error.field, error.reason);
    require(copy, "the state does not load again");
    orr_destroy_world(copy);
    free(image);
}

static void open_room(stage *s, bool lockstep)
{
    static const room_transport transport = {.send = on_send, .pending = on_pending, .close = on_close};
    static scenario *plan;
    json_error error;
    plan = plan ? plan : scenario_parse(world_text, sizeof world_text - 1, NULL, &error);
    s->game = plan ? match_create(plan, &error) : NULL;
    require(s->game, error.message);
    room_def def = {
        .name = "fuzz", .options = room_default_options(), .transport = &transport, .match = s->game};
    def.options.lockstep = lockstep;
    def.options.grace_seconds = 0.2;
    def.options.max_pending_bytes = 4096;
    s->room = room_create(&def, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    stage s = {0};
    open_room(&s, size > 0 && data[0] == 'L');
    for (const char *line = (const char *)data, *end = line + size; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline : end) - line);
        if (length >= 2)
            act(&s, line, length);
        line += length + (newline != NULL);
    }
    s.ticks = 0;
    tick(&s, 6);
    check_state(&s);
    room_destroy(s.room, "room_closed", "the input is over");
    return 0;
}
