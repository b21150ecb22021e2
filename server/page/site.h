// A server of HTTP routes alone, for commands that show something in a browser.
#pragma once

#include "server/net/http.h"

// Listens on HOST:PORT, prints "listening on HOST:PORT" on stdout and the address to open on stderr, and
// serves until SIGINT or SIGTERM. Returns false, having said why on stderr, if it could not listen.
// `finish` ends the threads that the routes have started, and is called only if it served.
bool site_serve(const char *host_and_port, http_route *route, void (*finish)(void *user), void *user);
