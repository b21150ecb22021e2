#include "server/hosting/lobby.h"

#include <time.h>

static hosted_room *find_room(lobby_state *lobby, const wire_hello *hello, wire_error *error)
{
    hosted_room *host = directory_find(&lobby->rooms, hello->room);
    bool resuming = hello->resume[0];
    if (lobby->draining && (!host || !(resuming || hello->role == WIRE_REFEREE)))
        wire_fail(error, "shutting_down", "the server is stopping, and takes nobody new");
    else if (host)
        return host;
    else if (resuming)
        wire_fail(error, "bad_resume", "the room is gone: join again without resume");
    else if (!lobby->settings->create_on_join)
        wire_fail(error, "no_room", "there is no room named %s", hello->room);
    else
        return directory_open(&lobby->rooms, &(room_request){hello->room, hello->scenario}, 0, error);
    return NULL;
}

void lobby_handle_hello(void *user, connection *client, const char *text, size_t size)
{
    lobby_state *lobby = user;
    wire_hello hello;
    wire_error error;
    hosted_room *host = NULL;
    if (wire_read_hello(text, size, &hello, &error) &&
        access_admit(&lobby->access, &hello, (double)time(NULL), &error))
        host = find_room(lobby, &hello, &error);
    if (host)
        directory_send(host, client, &hello);
    else
        connection_refuse(client, &error);
}
