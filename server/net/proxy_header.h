// The PROXY protocol, versions 1 and 2, by which a proxy tells who its client is.
#pragma once

#include "server/net/address.h"

#include <stddef.h>

#define PROXY_MAX_HEADER_BYTES 4096

typedef enum proxy_status {
    PROXY_INCOMPLETE,
    PROXY_INVALID,
    PROXY_DONE,
} proxy_status;

// When done, `used` is the header's length. `client` is left alone if the header names nobody, as in a
// proxy's own health check.
proxy_status proxy_header_read(const char *bytes, size_t size, size_t *used, address *client);
