// Which web pages may open a WebSocket to this server.
#pragma once

#include "server/net/http.h"

typedef struct origin_policy {
    const char *const *allowed; // origins, or "*" for any
    size_t count;
    bool local; // the server can be reached from this machine alone
} origin_policy;

// Why no browser's Origin can match this entry of `allowed`, or NULL if one can.
const char *origin_find_fault(const char *entry);

// Programs send no Origin and are allowed, as is the server's own page.
bool origin_is_allowed(const origin_policy *policy, const http_request *request);

// Whether it asks for an IP address or localhost. Any other name could be a stranger's, made to resolve to
// this machine after its page has loaded.
bool origin_host_is_local(const http_request *request);
