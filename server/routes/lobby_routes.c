#include "server/routes/lobby_routes.h"

#include "proto/base/digest.h"
#include "server/hosting/matchmaking.h"
#include "server/ops/counters.h"
#include "server/routes/replies.h"
#include "server/routes/room_order.h"

#include <string.h>
#include <time.h>

// Only pages that --allow-origin lets in get this far.
#define FOR_PAGES "Access-Control-Allow-Origin: *\r\n"
#define PREFLIGHT FOR_PAGES "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
#define NAME_BYTES 12 // of entropy: a room that is in no queue is as private as its name

typedef struct lobby_call {
    lobby_state *lobby;
    const http_request *request;
    bool takes_admins, finds;
    bool is_admin;
    client_identity who;
    room_order order;
    wire_error error;
} lobby_call;

// Each function that gives an int gives 0, or the status of its error.
static int refuse(lobby_call *call, int status, const char *code, const char *message)
{
    wire_fail(&call->error, code, "%s", message);
    return status;
}

static int identify(lobby_call *call)
{
    lobby_state *lobby = call->lobby;
    access_grant grant;
    token_claims claims;
    if (!access_admit_request(&lobby->access, bearer_token(call->request), (double)time(NULL), &claims,
                              &grant, &call->error))
        return 401;
    if (strcmp(claims.room, TOKEN_ANY_ROOM) != 0)
        return refuse(call, 403, "unauthorized",
                      "the lobby chooses the room, so the token must be for any: \"*\"");
    call->is_admin = claims.role == TOKEN_ADMIN;
    if (call->is_admin)
        return call->takes_admins
                   ? 0
                   : refuse(call, 403, "unauthorized", "admins use the port of --admin-listen");
    call->who = identify_client(lobby->settings, call->request->client, (wire_role)claims.role, &grant);
    return join_limiter_admit(lobby->join_limiter, &call->who, false, uv_hrtime(), &call->error) ? 0 : 429;
}

static int check_seats(lobby_call *call)
{
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        uint32_t limit = call->who.limits[kind].seats;
        if (limit && call->order.seats > limit) {
            wire_fail(&call->error, "too_many_seats", "seats: one %s may have %u players in a room",
                      identity_kind_name(kind), limit);
            return 429;
        }
    }
    return 0;
}

static int open_unnamed(lobby_call *call, hosted_room **host)
{
    directory *rooms = &call->lobby->rooms;
    uint8_t entropy[NAME_BYTES];
    char name[2 * NAME_BYTES + 1];
    if (!call->is_admin && !call->lobby->settings->create_on_join)
        return call->finds
                   ? refuse(call, 404, "no_room", "no room has the seats, and only an admin opens one here")
                   : refuse(call, 403, "unauthorized", "only an admin opens rooms here");
    if (uv_random(NULL, NULL, entropy, sizeof entropy, 0, NULL) != 0)
        return refuse(call, 503, "server_full", "the system gave no random bytes for a room's name");
    hex_write(name, entropy, sizeof entropy);
    call->order.request.name = name;
    int status = room_order_open(&call->order, rooms, &call->error);
    call->order.request.name = NULL;
    *host = directory_find(rooms, name);
    return status;
}

static int serve(lobby_call *call, http_response *response)
{
    lobby_state *lobby = call->lobby;
    room_order *order = &call->order;
    int status = identify(call);
    if (status)
        return status;
    unsigned flags = (call->is_admin ? ORDER_BY_ADMIN : 0) | (call->finds ? ORDER_FOR_SEATS : 0);
    if (!room_order_read(order, call->request, lobby->settings, flags, &call->error))
        return 400;
    if (lobby->draining)
        return refuse(call, 503, "shutting_down", "the server is stopping");
    order->request.opener = call->who;
    if ((status = check_seats(call)))
        return status;
    hosted_room *found = call->finds ? find_free_room(&lobby->rooms, &order->request, order->seats) : NULL,
                *host = found;
    if (!found && (status = open_unnamed(call, &host)))
        return status;
    if (call->finds)
        hold_seats(host, &call->who, order->seats);
    reply_room(response, found ? 200 : 201, host, call->is_admin);
    return 0;
}

static void answer(lobby_call *call, http_response *response)
{
    int status = serve(call, response);
    room_order_free(&call->order);
    if (status)
        reply_error(response, status, &call->error);
    response->headers = status == 401 ? "WWW-Authenticate: Bearer\r\n" FOR_PAGES : NO_STORE FOR_PAGES;
    if (status && status != 400)
        count_refusal(call->error.code, call->error.message, address_format(call->request->client).text);
}

bool route_lobby(lobby_state *lobby, const http_request *request, bool takes_admins, http_response *response)
{
    int index = find_word(WORDS("/lobby/create", "/lobby/find"), request->path);
    if (index < 0)
        return false;
    if (request->is_foreign)
        reply_error(response, 403,
                    &(wire_error){"bad_origin", "this page may not use the lobby; see --allow-origin"});
    else if (is_method(request, "OPTIONS"))
        response->headers = PREFLIGHT;
    else if (is_method(request, "POST"))
        answer(&(lobby_call){lobby, request, takes_admins, .finds = index == 1}, response);
    else
        refuse_method(response, "Allow: POST, OPTIONS\r\n");
    return true;
}
