// One UDP packet from a stranger, who must get less than it sent and leave nothing behind.
#include "server/net/udp/internal.h"

#include <stdlib.h>
#include <string.h>

static void read_records(const uint8_t *data, size_t size)
{
    dtls_record record;
    for (size_t at = 0; dtls_read_record(data + at, size - at, &record); at += record.size)
        if (record.size <= DTLS_HEADER_BYTES || record.size > size - at)
            abort();
}

static void greet(const packet *first)
{
    static datagram_port port;
    static datagram_hub door = {.port = &port};
    door.output.count = 0;
    if (first->kind == PACKET_DTLS_HELLO)
        dtls_greet(&door, first);
    if (first->kind == PACKET_QUIC_LONG)
        webtransport_greet(&door, first);
    if (door.output.count > 1 || (door.output.count && door.output.slots[0].size >= first->size) ||
        datagram_hub_has_sessions(&door))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > UDP_MAX_RECEIVED_BYTES)
        return 0;
    packet *first = calloc(1, sizeof *first + size);
    memcpy(first->bytes, data, size);
    first->size = size;
    first->path.remote.any.sa_family = size % 2 ? AF_INET : AF_INET6;
    route_key key;
    first->kind = packet_classify(data, size, &first->path.remote, &key);
    if (first->kind != PACKET_MALFORMED && (key.space == ROUTE_TICKET || key.size > sizeof key.bytes))
        abort();
    if (is_ticket(data, size) && (size != TICKET_DIGITS || memchr(data, 0, size)))
        abort();
    read_records(data, size);
    greet(first);
    free(first);
    return 0;
}
