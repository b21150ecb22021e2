#include "server/net/udp/packet.h"

#include <string.h>

enum {
    DTLS_MAJOR_VERSION = 254,
    DTLS_CLIENT_HELLO = 1,
    DTLS_MIN_HELLO_BYTES = DTLS_HEADER_BYTES + 12 + 36, // up to the length of its cookie
    QUIC_LONG_FORM = 0x80,
    QUIC_FIXED_BIT = 0x40,
    QUIC_LONG_ID_AT = 6,
    QUIC_MIN_SHORT_BYTES = 1 + QUIC_ID_BYTES + 4 + 16, // header protection needs that many
};

route_key route_key_of(route_space space, const void *bytes, size_t size)
{
    route_key key = {(uint8_t)space};
    key.size = (uint8_t)(size < sizeof key.bytes ? size : sizeof key.bytes);
    memcpy(key.bytes, bytes, key.size);
    return key;
}

route_key route_key_of_address(route_space space, const address *remote)
{
    route_key key = {(uint8_t)space};
    memcpy(key.bytes, &remote->v4.sin_port, sizeof(in_port_t)); // IPv6 has it in the same place
    if (remote->any.sa_family == AF_INET6)
        memcpy(key.bytes + sizeof(in_port_t), &remote->v6.sin6_addr, sizeof remote->v6.sin6_addr);
    else
        memcpy(key.bytes + sizeof(in_port_t), &remote->v4.sin_addr, sizeof remote->v4.sin_addr);
    return key;
}

static uint64_t big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

bool dtls_read_record(const uint8_t *bytes, size_t size, dtls_record *record)
{
    if (size <= DTLS_HEADER_BYTES || bytes[0] < DTLS_CHANGE_CIPHER || bytes[0] > DTLS_DATA ||
        bytes[1] != DTLS_MAJOR_VERSION)
        return false;
    *record = (dtls_record){bytes[0], (uint16_t)big_endian(bytes + 3, 2), big_endian(bytes + 5, 6),
                            DTLS_HEADER_BYTES + (size_t)big_endian(bytes + 11, 2)};
    return record->size > DTLS_HEADER_BYTES && record->size <= size;
}

static packet_kind classify_dtls(const uint8_t *bytes, size_t size, const address *remote, route_key *key)
{
    dtls_record first;
    if (!dtls_read_record(bytes, size, &first))
        return PACKET_MALFORMED;
    bool is_data = first.type == DTLS_DATA || (first.type == DTLS_ALERT && first.epoch);
    *key = route_key_of_address(is_data ? ROUTE_DTLS : ROUTE_DTLS_HANDSHAKE, remote);
    if (is_data)
        return PACKET_DTLS_DATA;
    if (first.type != DTLS_HANDSHAKE || first.epoch || bytes[DTLS_HEADER_BYTES] != DTLS_CLIENT_HELLO)
        return PACKET_DTLS_HANDSHAKE;
    return first.size >= DTLS_MIN_HELLO_BYTES ? PACKET_DTLS_HELLO : PACKET_MALFORMED;
}

packet_kind packet_classify(const uint8_t *bytes, size_t size, const address *remote, route_key *key)
{
    if (size == 0 || !(bytes[0] & QUIC_FIXED_BIT))
        return classify_dtls(bytes, size, remote, key);
    if (size < QUIC_MIN_SHORT_BYTES)
        return PACKET_MALFORMED;
    if (!(bytes[0] & QUIC_LONG_FORM)) {
        *key = route_key_of(ROUTE_QUIC, bytes + 1, QUIC_ID_BYTES);
        return PACKET_QUIC_SHORT;
    }
    size_t id_size = bytes[QUIC_LONG_ID_AT - 1];
    if (id_size > QUIC_MAX_ID_BYTES)
        return PACKET_MALFORMED;
    *key = route_key_of(ROUTE_QUIC, bytes + QUIC_LONG_ID_AT, id_size);
    return PACKET_QUIC_LONG;
}

bool is_ticket(const void *bytes, size_t size)
{
    const char *text = bytes;
    bool is = size == TICKET_DIGITS;
    for (size_t i = 0; is && i < size; i++)
        is = (text[i] >= '0' && text[i] <= '9') || (text[i] >= 'a' && text[i] <= 'f');
    return is;
}
