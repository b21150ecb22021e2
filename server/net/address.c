#include "server/net/address.h"

#include "clients/c/endpoint.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

const char *address_resolve(const char *text, address *resolved)
{
    struct addrinfo *found = NULL;
    const char *problem = orr_endpoint_resolve(text, &found);
    if (problem)
        return problem;
    *resolved = (address){0};
    memcpy(resolved, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return NULL;
}

// A listener on [::] sees IPv4 clients as ::ffff:a.b.c.d.
static address unmap(const address *of)
{
    if (of->any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&of->v6.sin6_addr))
        return *of;
    address plain = {.v4 = {.sin_family = AF_INET, .sin_port = of->v6.sin6_port}};
    memcpy(&plain.v4.sin_addr, of->v6.sin6_addr.s6_addr + 12, 4);
    return plain;
}

address_text address_format(const address *of)
{
    address plain = unmap(of);
    address_text out;
    char host[INET6_ADDRSTRLEN] = "";
    if (plain.any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &plain.v6.sin6_addr, host, sizeof host);
        snprintf(out.text, sizeof out.text, "[%s]:%u", host, ntohs(plain.v6.sin6_port));
    } else {
        inet_ntop(AF_INET, &plain.v4.sin_addr, host, sizeof host);
        snprintf(out.text, sizeof out.text, "%s:%u", host, ntohs(plain.v4.sin_port));
    }
    return out;
}

address_text address_format_local(const address *of)
{
    address local = *of;
    if (address_is_wildcard(of) && of->any.sa_family == AF_INET6)
        local.v6.sin6_addr = in6addr_loopback;
    else if (address_is_wildcard(of))
        local.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return address_format(&local);
}

socklen_t address_size(const address *of)
{
    return of->any.sa_family == AF_INET6 ? sizeof of->v6 : sizeof of->v4;
}

uint16_t address_port(const address *of)
{
    return ntohs(of->any.sa_family == AF_INET6 ? of->v6.sin6_port : of->v4.sin_port);
}

bool address_is_wildcard(const address *of)
{
    return of->any.sa_family == AF_INET6 ? IN6_IS_ADDR_UNSPECIFIED(&of->v6.sin6_addr)
                                         : of->v4.sin_addr.s_addr == htonl(INADDR_ANY);
}

bool address_is_loopback(const address *of)
{
    address plain = unmap(of);
    if (plain.any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&plain.v6.sin6_addr);
    return ntohl(plain.v4.sin_addr.s_addr) >> 24 == 127;
}

// IPv4 addresses take their keys from ::/8, where no routed IPv6 prefix is.
uint64_t address_key(const address *of, uint32_t ipv6_prefix_bits)
{
    address plain = unmap(of);
    if (plain.any.sa_family != AF_INET6)
        return UINT64_C(1) << 32 | ntohl(plain.v4.sin_addr.s_addr);
    uint64_t prefix = 0;
    for (size_t i = 0; i < sizeof prefix; i++)
        prefix = prefix << 8 | plain.v6.sin6_addr.s6_addr[i];
    prefix &= UINT64_MAX << (64 - ipv6_prefix_bits);
    return prefix ? prefix : 1;
}
