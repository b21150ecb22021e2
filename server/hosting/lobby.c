#include "server/hosting/lobby.h"

#include "server/ops/logger.h"

#include <time.h>

static bool is_resuming(const wire_hello *hello)
{
    return hello->role == WIRE_PLAYER && hello->resume[0];
}

static hosted_room *find_room(lobby_state *lobby, const wire_hello *hello, const access_grant *grant,
                              const client_identity *who, wire_error *error)
{
    hosted_room *host = directory_find(&lobby->rooms, hello->room);
    if (lobby->draining && (!host || !(is_resuming(hello) || hello->role == WIRE_REFEREE)))
        wire_fail(error, "shutting_down", "the server is stopping, and takes nobody new");
    else if (grant->is_expired && (!host || host->started >= grant->expires))
        wire_fail(error, "unauthorized", "the token has expired, and the match that it joined is over");
    else if (host)
        return is_resuming(hello) || directory_check_memory(&lobby->rooms, error) ? host : NULL;
    else if (is_resuming(hello))
        wire_fail(error, "bad_resume", "the room is gone: join again without resume");
    else if (!lobby->settings->create_on_join)
        wire_fail(error, "no_room", "there is no room named %s", hello->room);
    else
        return directory_open(&lobby->rooms, &(room_request){hello->room, hello->scenario, .opener = *who}, 0,
                              error);
    return NULL;
}

static void warn_of_unchecked_audience(lobby_state *lobby, const access_grant *grant)
{
    if (!grant->has_audience || lobby->access.audiences.count || lobby->warned_of_audience)
        return;
    lobby->warned_of_audience = true;
    log_event(LOGGER_WARN, "audience_unchecked",
              {"message", "tokens have an aud claim: give --audience to refuse those for other services"});
}

static bool admit(lobby_state *lobby, connection *client, wire_hello *hello, wire_error *error)
{
    access_grant grant;
    if (!access_admit(&lobby->access, hello, (double)time(NULL), &grant, error))
        return false;
    warn_of_unchecked_audience(lobby, &grant);
    client_identity who = identify_client(lobby->settings, connection_address(client), hello->role, &grant);
    if (!join_limiter_admit(lobby->join_limiter, &who, is_resuming(hello), uv_hrtime(), error))
        return false;
    hosted_room *host = find_room(lobby, hello, &grant, &who, error);
    if (host)
        directory_send(host, client, hello, &who);
    return host;
}

void lobby_handle_hello(void *user, connection *client, const char *text, size_t size)
{
    wire_hello hello;
    wire_error error;
    if (!wire_read_hello(text, size, &hello, &error) || !admit(user, client, &hello, &error))
        connection_refuse(client, &error);
}
