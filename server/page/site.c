#include "server/page/site.h"

#include "server/net/listener.h"
#include "server/net/reception.h"

#include <stdio.h>

enum {
    MAX_CONNECTIONS = 256,
    TIMEOUT_MS = 60000,
};

typedef struct site {
    reception desk;
    listener door;
    http_route *route;
    void *user;
} site;

static bool guarded_route(void *user, const http_request *request, http_response *response)
{
    site *served = user;
    if (address_is_loopback(&served->door.bound) && !origin_host_is_local(request)) {
        http_reply_text(response, 403, "open this page by its IP address, or as localhost\n");
        return true;
    }
    return served->route(served->user, request, response);
}

static void stop(void *user, int number)
{
    (void)number;
    site *served = user;
    listener_close(&served->door);
    reception_stop(&served->desk);
}

bool site_serve(const char *host_and_port, http_route *route, void *user)
{
    static const stream_options http_only = {.http_only = true};
    static const connection_handler handler = {.route = guarded_route};
    site served = {.route = route, .user = user};
    if (!listener_bind(&served.door, host_and_port))
        return false;
    if (!reception_start(&served.desk, stop, &served)) {
        listener_close(&served.door);
        return false;
    }
    connection_def def = {
        .stream = &http_only,
        .census = census_create((census_limits){.connections = MAX_CONNECTIONS}),
        .limits = {.hello_ms = TIMEOUT_MS, .stall_ms = TIMEOUT_MS},
        .handler = &handler,
        .user = &served,
    };
    listener_start(&served.door, &served.desk.hub, &def);
    listener_announce(&served.door);
    fprintf(stderr, "Open http://%s/ in a browser.\n", address_format_local(&served.door.bound).text);
    reception_run(&served.desk);
    census_destroy(def.census);
    return true;
}
