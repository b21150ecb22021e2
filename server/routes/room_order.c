#include "server/routes/room_order.h"

#include "proto/scenario/parts.h"
#include "server/hosting/matchmaking.h"

#include <string.h>

#define PLAYER_KEYS "scenario", "max_players", "queue"
#define ADMIN_KEYS "wait", "data", "max_spectators", "snapshot_rate", "view_radius", "view_limit", "grace"

enum {
    DEFAULT_WAIT_SECONDS = 60,
    MAX_WAIT_SECONDS = 86400,
};

static bool read_queue(const json_reader *in, const cJSON *value, const char **queue)
{
    if (!value || !json_read_string(in, value, SIZE_MAX, queue))
        return !value;
    return check_room_name(*queue, &(wire_error){0}) ||
           json_fail(in, value, "must be 1 to %d of A-Z, a-z, 0-9, _ and -", ROOM_MAX_NAME_BYTES);
}

// The ranges are those of the options of `serve`.
static bool read_admin_keys(room_order *order, const json_reader *in)
{
    const cJSON *body = in->root, *data = json_get(body, "data");
    room_options *options = &order->options;
    if (!data_read(&(part_reader){in, &order->memory}, data, &order->request.data))
        return false;
    if (cJSON_IsNull(data))
        order->request.data = "null";
    return json_read_double(in, json_get(body, "wait"), 0, MAX_WAIT_SECONDS, &order->wait) &&
           json_read_u32(in, json_get(body, "max_spectators"), 0, MAX_ROOM_PLAYERS,
                         &options->max_spectators) &&
           json_read_u32(in, json_get(body, "snapshot_rate"), 1, 1000, &options->snapshot_rate) &&
           json_read_double(in, json_get(body, "view_radius"), 1, 1e9, &options->view_radius) &&
           json_read_u32(in, json_get(body, "view_limit"), 2, 1000000, &options->view_limit) &&
           json_read_double(in, json_get(body, "grace"), 0, MAX_WAIT_SECONDS, &options->grace_seconds);
}

static bool check_keys(const json_reader *in, unsigned flags)
{
    const char *const *keys =
        flags & ORDER_FOR_SEATS ? WORDS(PLAYER_KEYS, ADMIN_KEYS, "seats") : WORDS(PLAYER_KEYS, ADMIN_KEYS);
    if (!json_check_keys(in, in->root, keys))
        return false;
    for (const cJSON *member = in->root->child; member && !(flags & ORDER_BY_ADMIN); member = member->next)
        if (find_word(WORDS(ADMIN_KEYS), member->string) >= 0)
            return json_fail(in, member, "only an admin may set this");
    return true;
}

static bool read_body(room_order *order, unsigned flags, json_error *error)
{
    const cJSON *body = order->body;
    const json_reader *in = &(json_reader){.root = body, .error = error};
    room_request *wanted = &order->request;
    uint32_t usual = order->options.max_players;
    return check_keys(in, flags) &&
           json_read_string(in, json_get(body, "scenario"), WIRE_MAX_NAME_BYTES, &wanted->scenario) &&
           json_read_u32(in, json_get(body, "max_players"), 1,
                         flags & ORDER_BY_ADMIN ? MAX_ROOM_PLAYERS : usual, &wanted->max_players) &&
           json_read_u32(in, json_get(body, "seats"), 1, wanted->max_players ? wanted->max_players : usual,
                         &order->seats) &&
           read_queue(in, json_get(body, "queue"), &wanted->queue) && read_admin_keys(order, in);
}

bool room_order_read(room_order *order, const http_request *request, const server_settings *settings,
                     unsigned flags, wire_error *error)
{
    *order = (room_order){
        .request = {.scenario = "",
                    .queue = flags & ORDER_FOR_SEATS ? "default" : NULL,
                    .options = &order->options},
        .options = server_room_options(settings),
        .wait = flags & ORDER_BY_ADMIN ? DEFAULT_WAIT_SECONDS : SEAT_HOLD_SECONDS,
        .seats = 1,
    };
    if (request->body_size == 0)
        return true;
    json_error problem;
    order->body = json_parse(request->body, request->body_size, &problem);
    return (order->body && read_body(order, flags, &problem)) ||
           wire_fail(error, "bad_request", "%.250s", problem.message);
}

int room_order_open(const room_order *order, directory *rooms, wire_error *error)
{
    if (directory_open(rooms, &order->request, to_milliseconds(order->wait), error))
        return 0;
    return strcmp(error->code, "no_room") == 0 ? 400 : strcmp(error->code, "too_many_rooms") == 0 ? 429 : 503;
}

void room_order_free(room_order *order)
{
    cJSON_Delete(order->body);
    arena_free(&order->memory);
}
