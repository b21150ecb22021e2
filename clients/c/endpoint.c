#include "clients/c/endpoint.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_port(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= 5 && !text[digits] && strtol(text, NULL, 10) <= 65535;
}

const char *orr_endpoint_host(const char *text, char host[ENDPOINT_HOST_BYTES])
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || text[strlen(text) - 1] == ']' || strchr(text, '/'))
        return "expected HOST:PORT, such as 127.0.0.1:7777 or [::1]:7777";
    if (!is_port(colon + 1))
        return "the port must be a number from 0 to 65535";

    bool bracketed = text[0] == '[' && colon[-1] == ']';
    if (!bracketed && strchr(text, ':') != colon)
        return "an IPv6 host goes in brackets, such as [::1]:7777";
    int length = (int)(colon - text) - 2 * bracketed;
    bool fits = snprintf(host, ENDPOINT_HOST_BYTES, "%.*s", length, text + bracketed) < ENDPOINT_HOST_BYTES;
    return fits ? NULL : "the host's name is too long";
}

const char *orr_endpoint_resolve(const char *text, struct addrinfo **found)
{
    char host[ENDPOINT_HOST_BYTES];
    const char *problem = orr_endpoint_host(text, host);
    if (problem)
        return problem;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, strrchr(text, ':') + 1, &hints, found);
    return status ? gai_strerror(status) : NULL;
}
