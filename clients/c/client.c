#include "clients/c/orrery_client.h"

#include "clients/c/compact_json.h"
#include "clients/c/datagram_socket.h"
#include "clients/c/deltas.h"
#include "clients/c/level.h"
#include "clients/c/line_socket.h"
#include "clients/c/values.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PING_AFTER_SECONDS 5.0 // of silence either way
#define FIRST_RETRY_SECONDS 0.05
#define LONGEST_RETRY_SECONDS 1.0
#define DATAGRAM_WAIT_MS 10 // for a caller that waits on the stream alone

struct orr_client {
    orr_client_state state;
    line_socket stream;
    datagram_socket path;
    client_link *link;
    bool uses_tls;
    char host[ENDPOINT_HOST_BYTES], *authorities;
    struct addrinfo *addresses;
    cJSON *hello; // as it would be sent now, with what the last welcome added
    cJSON *latest;
    delta_reader deltas;
    level_reader level;
    bool skim, may_resume, welcomed, had_level;
    bool told_why; // the server has said why this connection ends
    bool rejoin;
    bool rejoining; // as a new player, who has missed no events
    bool asked_for_token, awaits_token;
    void (*need_token)(orr_client *client, void *user);
    void *user;
    uint32_t id, seq;
    uint64_t event_seq;
    double timeout, resume_timeout;
    double sent_at, heard_at;
    double answer_by; // while a welcome or a pong is awaited; otherwise 0
    double retry_at;  // while there is no connection; otherwise 0
    double retry_delay, give_up_at;
    char error[320];
};

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void set_error(orr_client *client, const char *code, const char *message)
{
    snprintf(client->error, sizeof client->error, "%s: %s", code, message);
    for (char *c = client->error; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == 0x7f || (*c == '\xc2' && (unsigned char)c[1] < 0xa0))
            *c = '?';
    }
}

static void disconnect(orr_client *client)
{
    orr_line_close(&client->stream);
    orr_datagrams_close(&client->path);
    if (client->link)
        link_restart(client->link);
}

static void end(orr_client *client)
{
    disconnect(client);
    client->state = ORR_CLIENT_CLOSED;
}

static void fail(orr_client *client, const char *code, const char *message)
{
    set_error(client, code, message);
    end(client);
}

static void set_hello_field(orr_client *client, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(client->hello, key);
    if (!cJSON_AddItemToObject(client->hello, key, value))
        cJSON_Delete(value);
}

// ---- Connecting and resuming ----------------------------------------------------------------------------

static void start_joining(orr_client *client)
{
    if (client->welcomed && !client->rejoining && !client->skim)
        set_hello_field(client, "since", cJSON_CreateNumber((double)client->event_seq));
    client->state = ORR_CLIENT_JOINING;
    client->retry_at = 0;
    client->told_why = client->awaits_token = false;
    client->answer_by = now_seconds() + client->timeout;
    disconnect(client);
    orr_tls *tls = client->uses_tls ? orr_tls_open_stream(client->host, client->authorities) : NULL;
    orr_line_connect(&client->stream, client->addresses, tls);
    char *hello = cJSON_PrintUnformatted(client->hello);
    if (!hello || (client->uses_tls && !tls) || !orr_line_write(&client->stream, hello, strlen(hello)))
        fail(client, "no_memory", "cannot write the hello");
    cJSON_free(hello);
}

static void note_drop(orr_client *client)
{
    if (client->state != ORR_CLIENT_JOINED)
        return;
    client->give_up_at = now_seconds() + client->resume_timeout;
    client->retry_delay = FIRST_RETRY_SECONDS;
}

static void lose_connection(orr_client *client, const char *code, const char *message)
{
    if (!client->told_why)
        set_error(client, code, message);
    note_drop(client);
    end(client);
    if (!client->welcomed || !client->may_resume || now_seconds() >= client->give_up_at)
        return;
    client->state = ORR_CLIENT_JOINING;
    client->answer_by = 0;
    client->retry_at = now_seconds() + client->retry_delay;
    client->retry_delay =
        client->retry_delay < LONGEST_RETRY_SECONDS / 2 ? 2 * client->retry_delay : LONGEST_RETRY_SECONDS;
}

void orr_client_reconnect(orr_client *client)
{
    if (client->state == ORR_CLIENT_CLOSED)
        return;
    note_drop(client);
    start_joining(client);
}

static void join_as_new(orr_client *client)
{
    cJSON_DeleteItemFromObjectCaseSensitive(client->hello, "resume");
    cJSON_DeleteItemFromObjectCaseSensitive(client->hello, "since");
    client->rejoining = true;
    start_joining(client);
}

static void ask_for_token(orr_client *client)
{
    disconnect(client);
    client->asked_for_token = client->awaits_token = true;
    client->need_token(client, client->user);
}

void orr_client_set_token(orr_client *client, const char *token)
{
    if (token)
        set_hello_field(client, "token", cJSON_CreateString(token));
    if (!client->awaits_token || client->state == ORR_CLIENT_CLOSED)
        return;
    if (token)
        start_joining(client);
    else
        end(client);
}

static bool write_hello(orr_client *client, const orr_client_def *def)
{
    const char *const texts[][2] = {{"type", "hello"},
                                    {"name", def->name},
                                    {"room", def->room},
                                    {"token", def->token},
                                    {"role", def->role}};
    client->hello = def->hello ? cJSON_Parse(def->hello) : cJSON_CreateObject();
    if (!cJSON_IsObject(client->hello))
        return false;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (texts[i][1])
            set_hello_field(client, texts[i][0], cJSON_CreateString(texts[i][1]));
    }
    set_hello_field(client, "protocol", cJSON_CreateNumber(1));
    if (def->deltas)
        set_hello_field(client, "deltas", cJSON_CreateTrue());
    if (def->compact)
        set_hello_field(client, "compact", cJSON_CreateTrue());
    if (!def->stream_only && !json_member(client->hello, "datagrams"))
        set_hello_field(client, "datagrams", cJSON_CreateTrue());
    return true;
}

orr_client *orr_client_open(const orr_client_def *def)
{
    orr_client *client = malloc(sizeof *client);
    if (!client)
        return NULL;
    *client = (orr_client){
        .stream.descriptor = -1,
        .path.descriptor = -1,
        .link = link_create((link_options){!def->early_snapshots, def->skim}),
        .uses_tls = def->tls,
        .authorities = def->authorities ? strdup(def->authorities) : NULL,
        .skim = def->skim,
        .may_resume = !def->never_resume,
        .rejoin = def->rejoin,
        .need_token = def->need_token,
        .user = def->user,
        .timeout = def->timeout > 0 ? def->timeout : 10,
        .resume_timeout = def->resume_timeout > 0 ? def->resume_timeout : 30,
    };
    if (!client->link || (def->authorities && !client->authorities)) {
        orr_client_abandon(client);
        return NULL;
    }
    const char *address = def->address ? def->address : "127.0.0.1:7777";
    orr_endpoint_host(address, client->host);
    const char *problem = orr_endpoint_resolve(address, &client->addresses);
    if (problem)
        fail(client, "bad_address", problem);
    else if (!write_hello(client, def))
        fail(client, "bad_hello", "`hello` must be a JSON object");
    else
        start_joining(client);
    return client;
}

void orr_client_abandon(orr_client *client)
{
    if (!client)
        return;
    end(client);
    if (client->addresses)
        freeaddrinfo(client->addresses);
    orr_deltas_restart(&client->deltas, NULL);
    cJSON_Delete(client->hello);
    cJSON_Delete(client->latest);
    orr_level_forget(&client->level);
    link_destroy(client->link);
    free(client->authorities);
    free(client);
}

void orr_client_close(orr_client *client)
{
    static const char bye[] = "{\"type\":\"bye\"}";
    if (client && client->stream.descriptor >= 0)
        orr_line_write(&client->stream, bye, sizeof bye - 1);
    orr_client_abandon(client);
}

// ---- Reading --------------------------------------------------------------------------------------------

static void take_welcome(orr_client *client, const cJSON *welcome)
{
    // After a resume the events that were missed are still to come.
    if (!json_member(client->hello, "since"))
        client->event_seq = whole_member(welcome, "event_seq");
    else
        client->event_seq = whole_member(client->hello, "since");
    if (text_member(welcome, "resume")[0])
        set_hello_field(client, "resume", cJSON_CreateString(text_member(welcome, "resume")));
    if (client->level.scenario || client->had_level)
        set_hello_field(client, "have_level", cJSON_CreateString(client->level.digest));
    client->had_level = client->level.scenario != NULL;
    client->state = ORR_CLIENT_JOINED;
    client->welcomed = true;
    client->rejoining = client->asked_for_token = false;
    client->id = (uint32_t)whole_member(welcome, "entity");
    client->sent_at = now_seconds();
    orr_deltas_restart(&client->deltas, welcome);
}

// Whether trying again can cure it.
static bool is_passing(const char *code)
{
    static const char *const codes[] = {"too_slow", "timeout", "shutting_down", "server_full",
                                        "too_many_joins"};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (strcmp(code, codes[i]) == 0)
            return true;
    return false;
}

static void take_error(orr_client *client, const cJSON *error)
{
    const char *code = text_member(error, "code");
    if (!cJSON_IsTrue(json_member(error, "fatal")))
        return;
    set_error(client, code, text_member(error, "message"));
    client->told_why = true;
    if (is_passing(code))
        lose_connection(client, code, "");
    else if (strcmp(code, "bad_resume") == 0 && client->rejoin && json_member(client->hello, "resume"))
        join_as_new(client);
    else if (strcmp(code, "unauthorized") == 0 && client->need_token && !client->asked_for_token)
        ask_for_token(client);
    else
        end(client);
}

static orr_client_message_type type_of(const cJSON *message)
{
    static const char *const names[] = {"welcome", "snapshot", "events", "error"};
    int type = 0;
    while (type < ORR_CLIENT_OTHER && strcmp(text_member(message, "type"), names[type]) != 0)
        type++;
    return (orr_client_message_type)type;
}

// Puts back what the server left out because the client has it.
static bool expand(orr_client *client, cJSON *message)
{
    if (type_of(message) == ORR_CLIENT_WELCOME)
        return orr_level_read_welcome(&client->level, message);
    if (strcmp(text_member(message, "type"), "delta") == 0 && !orr_deltas_apply(&client->deltas, message))
        return false;
    return orr_level_read_events(&client->level, json_member(message, "events"));
}

static bool refuse_message(orr_client *client)
{
    fail(client, "bad_message", "the server sent something that is not of this protocol");
    return false;
}

static bool take_snapshot(orr_client *client, orr_client_message *message)
{
    const compact_snapshot *snapshot = link_next_snapshot(client->link);
    if (!snapshot)
        return false;
    cJSON *json = client->latest = client->skim ? NULL : orr_compact_to_json(snapshot);
    *message = (orr_client_message){ORR_CLIENT_SNAPSHOT,         snapshot->tick, snapshot->ack, json,
                                    json_member(json, "events"), snapshot->size};
    return client->skim || json || refuse_message(client);
}

static void take_offer(orr_client *client, double now)
{
    cJSON_Delete(client->path.offer);
    client->path.offer = client->latest;
    client->latest = NULL;
    link_take_offer(client->link, now);
}

// False if it has nothing for the caller.
static bool take_line(orr_client *client, char *line, size_t size, double now, orr_client_message *message)
{
    link_verdict verdict = link_take_message(client->link, now, line, size);
    if (verdict != LINK_OTHER)
        return verdict == LINK_TAKEN ? take_snapshot(client, message) : refuse_message(client);
    *message = (orr_client_message){.size = size + 1};
    if (client->skim && orr_skim(line, message))
        return true;
    cJSON *json = client->latest =
        cJSON_ParseWithLength(line, client->skim ? orr_cut_scenario(line, size) : size);
    if (!cJSON_IsObject(json) || !expand(client, json))
        return refuse_message(client);
    if (strcmp(text_member(json, "type"), "datagrams") == 0) {
        take_offer(client, now);
        return false;
    }
    message->json = json;
    message->type = type_of(json);
    message->tick = whole_member(json, "tick");
    message->ack = (uint32_t)whole_member(json, "ack");
    message->events = json_member(json, "events");
    const cJSON *event;
    cJSON_ArrayForEach(event, message->events) client->event_seq = whole_member(event, "seq");
    if (message->type == ORR_CLIENT_WELCOME)
        take_welcome(client, json);
    if (message->type == ORR_CLIENT_ERROR)
        take_error(client, json);
    return true;
}

// When keep_time next has something to do.
static double next_deadline(const orr_client *client)
{
    if (client->awaits_token)
        return INFINITY;
    if (client->retry_at > 0)
        return client->retry_at;
    if (client->answer_by > 0)
        return client->answer_by;
    return PING_AFTER_SECONDS + (client->sent_at < client->heard_at ? client->sent_at : client->heard_at);
}

static void keep_time(orr_client *client)
{
    if (client->state == ORR_CLIENT_CLOSED || now_seconds() < next_deadline(client))
        return;
    if (client->retry_at > 0) {
        start_joining(client);
    } else if (client->answer_by > 0) {
        lose_connection(client, "timeout", "the server did not answer");
    } else {
        orr_client_send(client, "{\"type\":\"ping\",\"id\":0}");
        client->answer_by = now_seconds() + client->timeout;
    }
}

static void send_what_is_due(orr_client *client, double now)
{
    size_t size;
    for (const char *text; (text = link_next_message(client->link, now, &size));) {
        orr_line_write(&client->stream, text, size - 1);
        client->sent_at = now;
    }
    orr_datagrams_write(&client->path, client->link, now);
}

static void follow_advice(orr_client *client, double now)
{
    link_advice advice = link_advise(client->link, now);
    if (advice == LINK_OPEN_PATH)
        orr_datagrams_try(&client->path, client->stream.descriptor);
    if (advice == LINK_RESUME && client->may_resume)
        lose_connection(client, "timeout", "the connection went silent");
}

static bool read_stream(orr_client *client, double now, orr_client_message *message)
{
    size_t size;
    for (char *line; client->stream.descriptor >= 0 && (line = orr_line_read(&client->stream, &size));) {
        bool taken = take_line(client, line, size, now, message);
        if (client->state == ORR_CLIENT_JOINED) {
            client->heard_at = now;
            client->answer_by = 0;
        }
        if (taken)
            return true;
    }
    if (client->stream.fault)
        lose_connection(client, "connection", client->stream.fault);
    return false;
}

// The stream goes first, since a snapshot may wait for its events.
static bool try_next(orr_client *client, orr_client_message *message)
{
    double now = now_seconds();
    bool taken = read_stream(client, now, message);
    while (!taken && orr_datagrams_read(&client->path, client->link, now))
        taken = take_snapshot(client, message);
    if (!taken) {
        follow_advice(client, now);
        send_what_is_due(client, now);
    }
    keep_time(client);
    return taken;
}

static int milliseconds_until(double deadline)
{
    double seconds = deadline - now_seconds();
    return seconds <= 0 ? 0 : seconds < 60 ? (int)(seconds * 1000) + 1 : 60000;
}

orr_client_wait orr_client_get_wait(const orr_client *client)
{
    double deadline = next_deadline(client), link_due = link_deadline(client->link);
    int timeout_ms = client->stream.fault ? 0 : milliseconds_until(link_due < deadline ? link_due : deadline);
    if (client->path.descriptor >= 0 && timeout_ms > DATAGRAM_WAIT_MS)
        timeout_ms = DATAGRAM_WAIT_MS;
    return (orr_client_wait){client->stream.descriptor, orr_line_events(&client->stream),
                             client->state == ORR_CLIENT_CLOSED ? -1 : timeout_ms, client->path.descriptor};
}

bool orr_client_next(orr_client *client, double seconds, orr_client_message *message)
{
    cJSON_Delete(client->latest);
    client->latest = NULL;
    double deadline = now_seconds() + seconds;
    while (!try_next(client, message)) {
        int left_ms = milliseconds_until(deadline);
        if (client->state == ORR_CLIENT_CLOSED || (seconds >= 0 && left_ms == 0))
            return false;
        orr_client_wait wait = orr_client_get_wait(client);
        poll((struct pollfd[]){{wait.socket, wait.events, 0}, {wait.datagram_socket, POLLIN, 0}}, 2,
             seconds >= 0 && left_ms < wait.timeout_ms ? left_ms : wait.timeout_ms);
    }
    return true;
}

orr_client_state orr_client_get_state(const orr_client *client)
{
    return client->state;
}

const char *orr_client_error(const orr_client *client)
{
    return client->error;
}

uint32_t orr_client_id(const orr_client *client)
{
    return client->id;
}

const char *orr_client_transport(const orr_client *client)
{
    return link_get_stats(client->link).on_datagrams ? "datagrams" : client->uses_tls ? "tls" : "tcp";
}

// ---- Sending --------------------------------------------------------------------------------------------

static bool may_send(const orr_client *client)
{
    return client->state == ORR_CLIENT_JOINED && !orr_line_is_full(&client->stream);
}

bool orr_client_send(orr_client *client, const char *json)
{
    if (!may_send(client) || strchr(json, '\n') || !orr_line_write(&client->stream, json, strlen(json)))
        return false;
    client->sent_at = now_seconds();
    return true;
}

// Only the server can name the buttons until a schema does, and only it should say what is wrong with a
// frame.
static bool send_as_text(orr_client *client, const orr_client_input *input, uint32_t seq)
{
    char text[MAX_INPUT_BYTES];
    bool sent = orr_format_input(text, input, seq) && orr_client_send(client, text);
    if (sent && !link_schema(client->link))
        link_note_frame(client->link, seq);
    return sent;
}

uint32_t orr_client_send_input(orr_client *client, const orr_client_input *input)
{
    const compact_schema *schema = link_schema(client->link);
    link_frame frame = {client->seq + 1};
    if (!schema || !orr_make_frame(&frame, input, schema))
        return send_as_text(client, input, frame.seq) ? ++client->seq : 0;
    double now = now_seconds();
    if (!may_send(client) || !link_send_frame(client->link, now, &frame))
        return 0;
    send_what_is_due(client, now);
    return ++client->seq;
}
