#include "server/hosting/lobby.h"

#include <time.h>

static hosted_room *find_room(lobby *hall, const wire_hello *hello, wire_error *error)
{
    hosted_room *host = directory_find(&hall->rooms, hello->room);
    bool resuming = hello->resume[0];
    if (hall->draining && (!host || !(resuming || hello->role == WIRE_REFEREE)))
        wire_fail(error, "shutting_down", "the server is stopping, and takes nobody new");
    else if (host)
        return host;
    else if (resuming)
        wire_fail(error, "bad_resume", "the room is gone: join again without resume");
    else if (!hall->settings->create_on_join)
        wire_fail(error, "no_room", "there is no room named %s", hello->room);
    else
        return directory_open(&hall->rooms, &(room_request){hello->room, hello->scenario}, 0, error);
    return NULL;
}

void lobby_greet(void *user, connection *client, const char *text, size_t size)
{
    lobby *hall = user;
    wire_hello hello;
    wire_error error;
    hosted_room *host = NULL;
    if (wire_read_hello(text, size, &hello, &error) &&
        access_admit(&hall->access, &hello, (double)time(NULL), &error))
        host = find_room(hall, &hello, &error);
    if (host)
        directory_send(host, client, &hello);
    else
        connection_refuse(client, &error);
}
