// HOST:PORT as people type it.
#pragma once

#include <netdb.h>

// An IPv6 host goes in brackets. Returns NULL and a list for freeaddrinfo, or a static phrase that says
// what is wrong.
const char *orr_endpoint_resolve(const char *text, struct addrinfo **found);
