// A member's datagrams.
#include "server/room/internal.h"

void room_set_path(room *self, room_member *member, bool has_path, uint64_t now_ns)
{
    self->now_ns = now_ns;
    member->session.has_path = has_path;
}

void room_receive_datagram(room *self, room_member *member, const uint8_t *bytes, size_t size,
                           uint64_t now_ns)
{
    (void)member;
    (void)bytes;
    self->now_ns = now_ns;
    self->stats.datagrams.received++;
    self->stats.datagrams.received_bytes += size;
}
