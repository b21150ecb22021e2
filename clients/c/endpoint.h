// HOST:PORT as people type it.
#pragma once

#include <netdb.h>

#define ENDPOINT_HOST_BYTES 256

// An IPv6 host goes in brackets. Returns NULL and a list for freeaddrinfo, or a static phrase that says
// what is wrong.
const char *orr_endpoint_resolve(const char *text, struct addrinfo **found);
// Likewise, for only its host, without brackets.
const char *orr_endpoint_host(const char *text, char host[ENDPOINT_HOST_BYTES]);
