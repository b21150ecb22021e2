#include "server/routes/routes.h"

#include "server/hosting/worker.h"
#include "server/ops/counters.h"
#include "server/page/page.h"
#include "server/routes/metrics.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#define ROOM_PREFIX "/rooms/"
#define NO_STORE "Cache-Control: no-store\r\n"

enum {
    DEFAULT_WAIT_SECONDS = 60,
    MAX_WAIT_SECONDS = 86400,
};

static void reply_json(http_response *response, int status, json_writer *out)
{
    json_end_line(out);
    *response = (http_response){status, "application/json", NO_STORE, out->text, out->size, out->text};
}

static void reply_error(http_response *response, int status, const wire_error *error)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_string(&out, "code", error->code);
    json_string(&out, "message", error->message);
    json_end_object(&out);
    reply_json(response, status, &out);
    if (status == 401)
        response->headers = "WWW-Authenticate: Bearer\r\n";
}

static bool is_method(const http_request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

static void refuse_method(http_response *response, const char *allow_header)
{
    http_reply_text(response, 405, "method not allowed\n");
    response->headers = allow_header;
}

// ---- Rooms ----------------------------------------------------------------------------------------------

static void write_room(json_writer *out, hosted_room *host, bool for_admin)
{
    room_stats stats = worker_read_report(host).stats;
    json_begin_object(out, NULL);
    json_string(out, "name", host->name);
    json_string(out, "scenario", host->scenario_name);
    json_uint(out, "tick", stats.tick);
    json_uint(out, "players", stats.members[WIRE_PLAYER]);
    json_uint(out, "dropped", stats.dropped);
    json_uint(out, "max_players", host->max_players);
    json_uint(out, "spectators", stats.members[WIRE_SPECTATOR]);
    json_uint(out, "referees", stats.members[WIRE_REFEREE]);
    json_bool(out, "recording", stats.recording);
    if (for_admin && host->log_path)
        json_string(out, "log", host->log_path);
    json_end_object(out);
}

static void reply_room(http_response *response, int status, hosted_room *host, bool for_admin)
{
    json_writer out = {0};
    write_room(&out, host, for_admin);
    reply_json(response, status, &out);
}

static void list_rooms(const lobby_state *lobby, http_response *response)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_begin_array(&out, "rooms");
    for (hosted_room *host = TAILQ_FIRST(&lobby->rooms.rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        if (!host->closing.code)
            write_room(&out, host, false);
    }
    json_end_array(&out);
    json_begin_array(&out, "scenarios");
    const catalog *scenarios = &lobby->rooms.factory->scenarios;
    for (size_t i = 0; i < scenarios->count; i++)
        json_string(&out, NULL, scenarios->entries[i].name);
    json_end_array(&out);
    json_end_object(&out);
    reply_json(response, 200, &out);
}

// Each function from here on returns 0, or the status of its error.
static int authorize(const lobby_state *lobby, const http_request *request, const char *room_name,
                     wire_error *error)
{
    const char *header = http_header(request, "Authorization");
    if (!header || strncasecmp(header, "Bearer ", 7) != 0) {
        wire_fail(error, "unauthorized", "send an admin token as \"Authorization: Bearer TOKEN\"");
        return 401;
    }
    token_claims claims;
    if (!token_read(header + 7, &lobby->access.keys, &lobby->access.audiences, &claims, error) ||
        !token_is_current(&claims, (double)time(NULL), error))
        return 401;
    if (claims.role != TOKEN_ADMIN) {
        wire_fail(error, "unauthorized", "the token is not an admin's");
        return 403;
    }
    return token_opens_room(&claims, room_name, error) ? 0 : 403;
}

static bool read_room_request(const cJSON *body, room_request *wanted, double *wait, json_error *error)
{
    static const char *const keys[] = {"scenario", "max_players", "wait", NULL};
    json_reader in = {.root = body, .error = error};
    return json_check_keys(&in, body, keys) &&
           json_read_string(&in, json_get(body, "scenario"), WIRE_MAX_NAME_BYTES, &wanted->scenario) &&
           json_read_u32(&in, json_get(body, "max_players"), 1, MAX_ROOM_PLAYERS, &wanted->max_players) &&
           json_read_double(&in, json_get(body, "wait"), 0, MAX_WAIT_SECONDS, wait);
}

static int open_room(lobby_state *lobby, const http_request *request, const char *name, wire_error *error)
{
    room_request wanted = {name, ""};
    double wait = DEFAULT_WAIT_SECONDS;
    json_error problem;
    cJSON *body = request->body_size ? json_parse(request->body, request->body_size, &problem) : NULL;
    int status = 0;
    if (request->body_size && !(body && read_room_request(body, &wanted, &wait, &problem))) {
        wire_fail(error, "bad_request", "%.250s", problem.message);
        status = 400;
    } else if (!directory_open(&lobby->rooms, &wanted, to_milliseconds(wait), error)) {
        status = strcmp(error->code, "no_room") == 0 ? 400 : 503;
    }
    cJSON_Delete(body);
    return status;
}

static int put_room(lobby_state *lobby, const http_request *request, const char *name, wire_error *error)
{
    if (directory_find(&lobby->rooms, name)) {
        wire_fail(error, "room_exists", "a room named %s is open already", name);
        return 409;
    }
    if (lobby->draining) {
        wire_fail(error, "shutting_down", "the server is stopping");
        return 503;
    }
    return open_room(lobby, request, name, error);
}

static int serve_room(lobby_state *lobby, const http_request *request, http_response *response,
                      wire_error *error)
{
    const char *name = request->path + strlen(ROOM_PREFIX);
    bool put = is_method(request, "PUT"), closes = is_method(request, "DELETE");
    bool for_admin = put || closes || http_header(request, "Authorization");
    int status = check_room_name(name, error) ? 0 : 400;
    if (!status && for_admin)
        status = authorize(lobby, request, name, error);
    if (!status && put)
        status = put_room(lobby, request, name, error);
    if (status)
        return status;

    hosted_room *host = directory_find(&lobby->rooms, name);
    if (!host) {
        wire_fail(error, "no_room", "there is no room named %s", name);
        return 404;
    }
    if (closes && host->is_default) {
        wire_fail(error, "not_allowed", "the default room lasts as long as the server");
        return 409;
    }
    reply_room(response, put ? 201 : 200, host, for_admin);
    if (closes)
        directory_close(host, "room_closed", "an admin closed it");
    return 0;
}

static void route_room(lobby_state *lobby, const http_request *request, http_response *response)
{
    if (!is_method(request, "GET") && !is_method(request, "PUT") && !is_method(request, "DELETE")) {
        refuse_method(response, "Allow: GET, HEAD, PUT, DELETE\r\n");
        return;
    }
    wire_error error;
    int status = serve_room(lobby, request, response, &error);
    if (status)
        reply_error(response, status, &error);
    if (status == 401 || status == 403 || status == 503)
        count_refusal(error.code, error.message, "admin");
}

// ---- The rest -------------------------------------------------------------------------------------------

static void report_health(const lobby_state *lobby, http_response *response)
{
    if (lobby->draining)
        http_reply_text(response, 503, "draining\n");
    else if (directory_has_stalled_room(&lobby->rooms))
        http_reply_text(response, 503, "a room has stalled\n");
    else
        http_reply_text(response, 200, "ok\n");
    response->headers = NO_STORE;
}

static void report_metrics(const lobby_state *lobby, http_response *response)
{
    byte_queue text = {0};
    metrics_write(&text, lobby);
    *response = (http_response){200,       "text/plain; version=0.0.4; charset=utf-8",
                                NO_STORE,  byte_queue_front(&text),
                                text.size, text.memory};
}

bool route_operations(void *user, const http_request *request, http_response *response)
{
    static const char *const paths[] = {"/healthz", "/metrics", "/rooms", NULL};
    static void (*const reports[])(const lobby_state *, http_response *) = {report_health, report_metrics,
                                                                            list_rooms};
    int index = find_word(paths, request->path);
    if (strncmp(request->path, ROOM_PREFIX, strlen(ROOM_PREFIX)) == 0)
        route_room(user, request, response);
    else if (index < 0)
        return false;
    else if (is_method(request, "GET"))
        reports[index](user, response);
    else
        refuse_method(response, "Allow: GET, HEAD\r\n");
    return true;
}

bool route_public(void *user, const http_request *request, http_response *response)
{
    const lobby_state *lobby = user;
    bool operations = !lobby->settings->admin_listen || strcmp(request->path, "/healthz") == 0;
    return (operations && route_operations(user, request, response)) ||
           (is_method(request, "GET") && page_route(NULL, request, response));
}
