#include "server/hosting/member.h"

#include "proto/base/memory.h"
#include "server/ops/counters.h"
#include "server/ops/logger.h"

#include <stdlib.h>

typedef struct member {
    connection *client;
    hosted_room *host;
    room_member *in_room;
} member;

static void forget(member *gone, const char *why)
{
    log_event(LOGGER_INFO, "left", {"room", gone->host->name},
              {"client", connection_client(gone->client).text}, {"reason", why});
    free(gone);
}

static void send_message(void *user, const char *text, size_t size)
{
    connection_send(((member *)user)->client, text, size);
}

static size_t pending_bytes(void *user)
{
    return connection_pending(((member *)user)->client);
}

static void close_member(void *user, const char *code)
{
    static const char *const faults[] = {"too_slow", "too_many_errors", NULL};
    member *ending = user;
    if (find_word(faults, code) >= 0)
        count_refusal(code, "closed by its room", connection_client(ending->client).text);
    connection_close(ending->client);
    forget(ending, code);
}

static uint32_t round_trip_us(void *user)
{
    return connection_round_trip_us(((member *)user)->client);
}

const room_transport member_transport = {send_message, pending_bytes, close_member, round_trip_us};

static void on_message(void *user, connection *from, const char *text, size_t size)
{
    (void)from;
    member *sender = user;
    room_receive(sender->host->room, sender->in_room, text, size, uv_hrtime());
}

static bool is_ready(void *user)
{
    member *sender = user;
    return room_wants_input(sender->host->room, sender->in_room);
}

static bool outlasts_input(void *user)
{
    member *sender = user;
    return room_end_input(sender->host->room, sender->in_room);
}

static void on_lost(void *user, const char *why)
{
    member *gone = user;
    room_drop(gone->host->room, gone->in_room, uv_hrtime());
    forget(gone, why);
}

void member_admit(const join_request *join, reactor *io)
{
    static const connection_handler handler = {
        .message = on_message, .is_ready = is_ready, .outlasts_input = outlasts_input, .lost = on_lost};
    const wire_hello *hello = &join->hello;
    connection_enter(join->client, io);
    member *joiner = allocate(1, sizeof *joiner);
    *joiner = (member){join->client, join->host};

    wire_error error;
    joiner->in_room = room_join(join->host->room, hello, &join->who, joiner, uv_hrtime(), &error);
    if (!joiner->in_room) {
        connection_refuse(join->client, &error);
        free(joiner);
        return;
    }
    bool resumed = hello->role == WIRE_PLAYER && hello->resume[0];
    log_event(LOGGER_INFO, resumed ? "resumed" : "joined", {"room", join->host->name},
              {"client", connection_client(join->client).text}, {"role", wire_role_names[hello->role]},
              {"name", hello->name});
    connection_adopt(join->client, &handler, joiner, join->host->limits[hello->role]);
}
