// POST /lobby/create and /lobby/find, for whoever could open a room with a hello, and for admins.
#pragma once

#include "server/hosting/lobby.h"
#include "server/net/http.h"

// False if the path is not one of those. Unless `takes_admins`, their tokens are refused.
bool route_lobby(lobby_state *lobby, const http_request *request, bool takes_admins, http_response *response);
