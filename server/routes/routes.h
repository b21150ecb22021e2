// The server's HTTP routes. The `user` of each is the lobby.
#pragma once

#include "server/net/http.h"

// /healthz, /metrics and /rooms.
bool route_operations(void *user, const http_request *request, http_response *response);

// The game page and /healthz, and the other operations too unless they have a listener of their own.
bool route_public(void *user, const http_request *request, http_response *response);
