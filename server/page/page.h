// The browser client's files, which are built into the program.
#pragma once

#include "server/net/http.h"

// Serves the game at "/" and the files that it loads. `user` is not used.
bool page_route(void *user, const http_request *request, http_response *response);

// Likewise, with the replay viewer at "/".
bool page_viewer_route(const http_request *request, http_response *response);
