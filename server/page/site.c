#include "server/page/site.h"

#include "server/hosting/main_loop.h"
#include "server/net/listener.h"

#include <stdio.h>

enum {
    MAX_CONNECTIONS = 256,
    TIMEOUT_MS = 60000,
};

typedef struct site {
    main_loop main;
    listener listener;
    http_route *route;
    void *user;
} site;

static bool guarded_route(void *user, const http_request *request, http_response *response)
{
    site *served = user;
    if (address_is_loopback(&served->listener.bound) && !origin_host_is_local(request)) {
        http_reply_text(response, 403, "open this page by its IP address, or as localhost\n");
        return true;
    }
    return served->route(served->user, request, response);
}

static void stop(void *user, int number)
{
    (void)number;
    site *served = user;
    listener_close(&served->listener);
    main_loop_stop(&served->main);
}

bool site_serve(const char *host_and_port, http_route *route, void (*finish)(void *user), void *user)
{
    static const stream_options http_only = {.http_only = true};
    static const connection_handler handler = {.route = guarded_route};
    site served = {.route = route, .user = user};
    if (!listener_bind(&served.listener, host_and_port))
        return false;
    if (!main_loop_start(&served.main, false, stop, &served)) {
        listener_close(&served.listener);
        return false;
    }
    connection_def def = {
        .stream = &http_only,
        .quota = quota_create((quota_limits){.connections = MAX_CONNECTIONS}),
        .limits = {.hello_ms = TIMEOUT_MS, .stall_ms = TIMEOUT_MS},
        .handler = &handler,
        .user = &served,
    };
    listener_start(&served.listener, &served.main.reactor, &def);
    listener_announce(&served.listener);
    fprintf(stderr, "Open http://%s/ in a browser.\n", address_format_local(&served.listener.bound).text);
    main_loop_run(&served.main);
    finish(user);
    main_loop_close(&served.main);
    quota_destroy(def.quota);
    return true;
}
