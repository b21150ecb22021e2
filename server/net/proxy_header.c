#include "server/net/proxy_header.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    V1_MAX_BYTES = 107,
    V2_SIGNATURE_BYTES = 12,
    V2_FIXED_BYTES = 16,
    V2_LOCAL = 0x20,
    V2_PROXY = 0x21,
    V2_TCP4 = 0x11,
    V2_TCP6 = 0x21,
};

static bool read_v1_client(const char *line, address *client)
{
    char version[2], host[INET6_ADDRSTRLEN], port[6];
    int end = 0;
    if (sscanf(line, "PROXY TCP%1[46] %45s %*s %5[0-9] %*5[0-9]%n", version, host, port, &end) != 3 ||
        line[end] || strtol(port, NULL, 10) > UINT16_MAX)
        return false;
    in_port_t number = htons((uint16_t)strtol(port, NULL, 10));
    if (version[0] == '4') {
        client->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = number};
        return inet_pton(AF_INET, host, &client->v4.sin_addr) == 1;
    }
    client->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = number};
    return inet_pton(AF_INET6, host, &client->v6.sin6_addr) == 1;
}

static proxy_status read_v1(const char *bytes, size_t size, size_t *used, address *client)
{
    const char *newline = memchr(bytes, '\n', size < V1_MAX_BYTES ? size : V1_MAX_BYTES);
    if (!newline)
        return size < V1_MAX_BYTES ? PROXY_INCOMPLETE : PROXY_INVALID;
    if (newline[-1] != '\r')
        return PROXY_INVALID;
    *used = (size_t)(newline - bytes) + 1;

    char line[V1_MAX_BYTES] = "";
    memcpy(line, bytes, *used - 2);
    if (strncmp(line, "PROXY UNKNOWN", 13) == 0)
        return PROXY_DONE;
    address named;
    if (!read_v1_client(line, &named))
        return PROXY_INVALID;
    *client = named;
    return PROXY_DONE;
}

// After the fixed part come the source's and destination's addresses, then their ports.
static proxy_status read_v2_client(uint8_t family, const uint8_t *fields, size_t size, address *client)
{
    if ((family == V2_TCP4 && size < 12) || (family == V2_TCP6 && size < 36))
        return PROXY_INVALID;
    if (family == V2_TCP4) {
        client->v4 = (struct sockaddr_in){.sin_family = AF_INET};
        memcpy(&client->v4.sin_addr, fields, 4);
        memcpy(&client->v4.sin_port, fields + 8, 2);
    } else if (family == V2_TCP6) {
        client->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
        memcpy(&client->v6.sin6_addr, fields, 16);
        memcpy(&client->v6.sin6_port, fields + 32, 2);
    }
    return PROXY_DONE;
}

static proxy_status read_v2(const uint8_t *bytes, size_t size, size_t *used, address *client)
{
    if (size < V2_FIXED_BYTES)
        return PROXY_INCOMPLETE;
    uint8_t command = bytes[12];
    size_t length = (size_t)bytes[14] << 8 | bytes[15];
    *used = V2_FIXED_BYTES + length;
    if ((command != V2_LOCAL && command != V2_PROXY) || *used > PROXY_MAX_HEADER_BYTES)
        return PROXY_INVALID;
    if (size < *used)
        return PROXY_INCOMPLETE;
    if (command == V2_LOCAL)
        return PROXY_DONE;
    return read_v2_client(bytes[13], bytes + V2_FIXED_BYTES, length, client);
}

static bool may_start_with(const char *bytes, size_t size, const char *prefix, size_t prefix_size)
{
    return memcmp(bytes, prefix, size < prefix_size ? size : prefix_size) == 0;
}

proxy_status proxy_header_read(const char *bytes, size_t size, size_t *used, address *client)
{
    if (may_start_with(bytes, size, "PROXY ", 6))
        return read_v1(bytes, size, used, client);
    if (may_start_with(bytes, size, "\r\n\r\n\0\r\nQUIT\n", V2_SIGNATURE_BYTES))
        return read_v2((const uint8_t *)bytes, size, used, client);
    return PROXY_INVALID;
}
