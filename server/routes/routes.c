#include "server/routes/routes.h"

#include "server/ops/counters.h"
#include "server/page/page.h"
#include "server/routes/lobby_routes.h"
#include "server/routes/metrics.h"
#include "server/routes/replies.h"
#include "server/routes/room_order.h"

#include <string.h>
#include <time.h>

#define ROOM_PREFIX "/rooms/"

// ---- Rooms ----------------------------------------------------------------------------------------------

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
        if (!scenarios->entries[i].is_withheld)
            json_string(&out, NULL, scenarios->entries[i].name);
    json_end_array(&out);
    json_end_object(&out);
    reply_json(response, 200, &out);
}

// Each function from here on returns 0, or the status of its error.
static int authorize(const lobby_state *lobby, const http_request *request, const char *room_name,
                     wire_error *error)
{
    const char *token = bearer_token(request);
    if (!token) {
        wire_fail(error, "unauthorized", "send an admin token as \"Authorization: Bearer TOKEN\"");
        return 401;
    }
    token_claims claims;
    if (!token_read(token, &lobby->access.keys, &lobby->access.audiences, &claims, error) ||
        !token_is_current(&claims, (double)time(NULL), error))
        return 401;
    if (claims.role != TOKEN_ADMIN) {
        wire_fail(error, "unauthorized", "the token is not an admin's");
        return 403;
    }
    return token_opens_room(&claims, room_name, error) ? 0 : 403;
}

static int open_room(lobby_state *lobby, const http_request *request, const char *name, wire_error *error)
{
    room_order order;
    int status = room_order_read(&order, request, lobby->settings, ORDER_BY_ADMIN, error) ? 0 : 400;
    order.request.name = name;
    if (!status)
        status = room_order_open(&order, &lobby->rooms, error);
    room_order_free(&order);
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
        count_refusal(error.code, error.message, address_format(request->client).text);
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
        return route_lobby(user, request, true, response);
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
           route_lobby(user, request, false, response) ||
           (is_method(request, "GET") && page_route(NULL, request, response));
}
