#include "tests/support/fake_room.h"

#include "proto/base/memory.h"
#include "proto/replay/resume.h"
#include "tests/support/flatten.h"

#include <check.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Unlike ck_assert, this costs nothing when it holds.
#define REQUIRE(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

static void on_send(void *connection, const char *text, size_t own_size, const splice_list *splices)
{
    fake_client *client = connection;
    json_writer whole = flatten(text, own_size, splices);
    size_t size = whole.size;
    client->copied_bytes += own_size;
    json_error error;
    cJSON *message = json_parse(whole.text, size, &error);
    json_writer_free(&whole);
    REQUIRE(message, "the room sent bad JSON: %s", error.message);
    REQUIRE(!client->closed, "the room sent to a connection that it had closed");
    cJSON_AddItemToArray(client->inbox, message);
    client->pending += client->stalled ? size + 1 : 0;
    client->received_bytes += size + 1;
}

static size_t on_pending(void *connection)
{
    return ((fake_client *)connection)->pending;
}

static void on_close(void *connection, const char *code)
{
    fake_client *client = connection;
    REQUIRE(!client->closed, "the room closed a connection twice");
    client->closed = code;
    client->member = NULL;
}

static uint32_t on_round_trip(void *connection)
{
    (void)connection;
    return 1500;
}

static void on_datagram(void *connection, const uint8_t *bytes, size_t size)
{
    fake_client *client = connection;
    REQUIRE(size <= client->path_size, "a datagram of %zu bytes is too large for its path", size);
    client->on_datagram(client->user, bytes, size);
}

static size_t on_datagram_size(void *connection)
{
    return ((fake_client *)connection)->path_size;
}

static const room_transport transport = {on_send,       on_pending,  on_close,
                                         on_round_trip, on_datagram, on_datagram_size};

static char *requote(char *text)
{
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

PRINTF_LIKE(1, 0) static char *format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    ck_assert_int_ge(vasprintf(&text, format, arguments), 0);
    return requote(text);
}

PRINTF_LIKE(1, 2) static char *format_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

static fake_room *start(scenario *plan, match *game, recorder *log, const log_backlog *backlog,
                        room_options options)
{
    fake_room *fake = allocate(1, sizeof *fake);
    fake->plan = plan;
    fake->game = game;
    fake->now_ns = 1000 * FAKE_SECOND;
    room_def def = {.name = "test",
                    .options = options,
                    .transport = &transport,
                    .match = game,
                    .recorder = log,
                    .backlog = backlog};
    fake->room = room_create(&def, fake->now_ns);
    return fake;
}

fake_room *fake_open(const char *more, room_options options, const char *log_path)
{
    char *text = format_json("{'planets':[{'radius':200}],'spawns':[{'position':[0,200.5,0]},"
                             "{'position':[5,200.5,0]},{'position':[10,200.5,0]},{'position':[15,200,0]}]%s}",
                             more);
    json_error error;
    scenario *plan = scenario_parse(text, strlen(text), ".", &error);
    free(text);
    match *game = plan ? match_create(plan, &error) : NULL;
    recorder *log = game && log_path
                        ? recorder_create(log_path, game, &(recorder_options){.keeps_events = true}, &error)
                        : NULL;
    REQUIRE(game && (log || !log_path), "%s", error.message);
    return start(plan, game, log, NULL, options);
}

fake_room *fake_reopen(const char *log_path, room_options options)
{
    resumed_match resumed;
    json_error error;
    REQUIRE(resume_match(log_path, NULL, &(recorder_options){.keeps_events = true}, &resumed, &error), "%s",
            error.message);
    fake_room *fake = start(resumed.plan, resumed.game, resumed.log, &resumed.backlog, options);
    backlog_free(&resumed.backlog);
    return fake;
}

bool fake_close(fake_room *fake)
{
    bool recorded = room_destroy(fake->room, "room_closed", "the test is over");
    for (size_t i = 0; i < fake->client_count; i++)
        cJSON_Delete(fake->clients[i].inbox);
    scenario_destroy(fake->plan);
    free(fake);
    return recorded;
}

fake_client *fake_join(fake_room *fake, const char *fields, ...)
{
    va_list arguments;
    va_start(arguments, fields);
    char *members = format_list(fields, arguments),
         *text = format_json("{'type':'hello','protocol':1%s}", members);
    va_end(arguments);
    wire_hello hello;
    wire_error error;
    REQUIRE(wire_read_hello(text, strlen(text), &hello, &error), "%s", error.message);
    free(members);
    free(text);

    ck_assert_uint_lt(fake->client_count, FAKE_MAX_CLIENTS);
    fake_client *client = &fake->clients[fake->client_count++];
    client->inbox = cJSON_CreateArray();
    client->member = room_join(fake->room, &hello, &fake->joiner, client, fake->now_ns, &error);
    client->refused = client->member ? NULL : error.code;
    client->welcome = client->inbox->child;
    if (cJSON_IsNumber(json_get(client->welcome, "entity")))
        client->entity = (orr_id)number_at(client->welcome, "entity");
    return client;
}

void fake_send(fake_room *fake, fake_client *client, const char *message, ...)
{
    va_list arguments;
    va_start(arguments, message);
    char *text = format_list(message, arguments);
    va_end(arguments);
    REQUIRE(client->member, "the client was closed with %s", client->closed);
    room_receive(fake->room, client->member, text, strlen(text), fake->now_ns);
    free(text);
}

void fake_drop(fake_room *fake, fake_client *client)
{
    room_drop(fake->room, client->member, fake->now_ns);
    client->member = NULL;
    client->closed = "dropped";
}

void fake_advance(fake_room *fake)
{
    fake->due_ns = room_advance(fake->room, fake->now_ns);
    for (size_t i = 0; i < fake->client_count; i++)
        if (!fake->clients[i].stalled)
            fake->clients[i].pending = 0;
}

static void advance_when_due(fake_room *fake)
{
    if (fake->due_ns > fake->now_ns)
        fake->now_ns = fake->due_ns;
    fake_advance(fake);
}

void fake_wait(fake_room *fake, uint64_t ns)
{
    uint64_t end_ns = fake->now_ns + ns;
    for (fake_advance(fake); fake->due_ns <= end_ns;)
        advance_when_due(fake);
    fake->now_ns = end_ns;
}

uint64_t fake_tick(const fake_room *fake)
{
    return room_get_stats(fake->room).tick;
}

void fake_ticks(fake_room *fake, uint64_t count)
{
    uint64_t last = fake_tick(fake) + count;
    for (fake_advance(fake); fake_tick(fake) < last; advance_when_due(fake))
        REQUIRE(fake->due_ns != ROOM_NEVER, "no tick will come");
}

const cJSON *fake_next(fake_client *client, const char *type)
{
    for (cJSON *message = client->read ? client->read->next : client->inbox->child; message;
         message = message->next)
        if (strcmp(text_at(message, "type"), type) == 0)
            return client->read = message;
    return NULL;
}

const cJSON *fake_last(fake_client *client, const char *type)
{
    const cJSON *last = NULL;
    for (const cJSON *message; (message = fake_next(client, type));)
        last = message;
    return last;
}

static const cJSON *first_event(const cJSON *message)
{
    const cJSON *events = json_get(message, "events");
    return events ? events->child : NULL;
}

const cJSON *fake_event(const fake_client *client, const char *kind)
{
    for (const cJSON *message = client->inbox->child; message; message = message->next)
        for (const cJSON *event = first_event(message); event; event = event->next)
            if (strcmp(text_at(event, "kind"), kind) == 0)
                return event;
    return NULL;
}

uint64_t fake_check_events(const fake_client *client, uint64_t seq)
{
    for (const cJSON *message = client->inbox->child; message; message = message->next)
        for (const cJSON *event = first_event(message); event; event = event->next)
            REQUIRE((uint64_t)number_at(event, "seq") == ++seq, "event %.0f is out of order",
                    number_at(event, "seq"));
    return seq;
}

const cJSON *value_at(const cJSON *value, const char *path)
{
    while (value && *path) {
        char key[64];
        int length = (int)strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", length, path);
        value = cJSON_IsArray(value) ? cJSON_GetArrayItem(value, (int)strtol(key, NULL, 10))
                                     : json_get(value, key);
        path += length + (path[length] == '.');
    }
    return value;
}

double number_at(const cJSON *value, const char *path)
{
    const cJSON *found = value_at(value, path);
    REQUIRE(cJSON_IsNumber(found), "no number at %s in %.500s", path, cJSON_PrintUnformatted(value));
    return cJSON_GetNumberValue(found);
}

const char *text_at(const cJSON *value, const char *path)
{
    const cJSON *found = value_at(value, path);
    REQUIRE(cJSON_IsString(found), "no string at %s in %.500s", path, cJSON_PrintUnformatted(value));
    return cJSON_GetStringValue(found);
}

const cJSON *entity_in(const cJSON *holder, orr_id id)
{
    const cJSON *entities = json_get(holder, "entities");
    REQUIRE(entities, "there is no list of entities");
    for (const cJSON *entity = entities->child; entity; entity = entity->next)
        if (number_at(entity, "id") == id)
            return entity;
    return NULL;
}
