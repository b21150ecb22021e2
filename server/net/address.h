// IPv4 and IPv6 socket addresses.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

typedef struct address_text {
    char text[INET6_ADDRSTRLEN + 8];
} address_text;

// Reads HOST:PORT, with brackets round an IPv6 host. Returns NULL, or a static phrase that says what's wrong.
const char *address_resolve(const char *text, address *resolved);

address_text address_format(const address *of);
// As a browser on this machine would reach it: "every interface" becomes loopback.
address_text address_format_local(const address *of);
socklen_t address_size(const address *of);
uint16_t address_port(const address *of);
// Whether it stands for every interface.
bool address_is_wildcard(const address *of);
bool address_is_loopback(const address *of);
// Who counts as one client: an IPv4 address, or the IPv6 prefix of 1 to 64 bits that a subscriber is given
// whole. Never 0.
uint64_t address_key(const address *of, uint32_t ipv6_prefix_bits);
