// Raw bytes for a client's link: a series of blocks, each a line of the stream, a packet or a datagram.
#include "clients/c/compact_json.h"
#include "clients/core/link/link.h"
#include "proto/wire/pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    client_link *link = link_create((link_options){0});
    link_open_path(link, 0, "ticket");
    for (unpacker in = unpacker_of(data, size); unpack_left(&in) > 0;) {
        uint8_t way = unpack_byte(&in) % 3;
        unpacker block = unpack_block(&in);
        if (way == 0)
            link_take_packet(link, 0, block.at, unpack_left(&block));
        else if (way == 1)
            link_take_datagram(link, 0, block.at, unpack_left(&block));
        else
            link_take_message(link, 0, (const char *)block.at, unpack_left(&block));
        const compact_snapshot *snapshot = link_next_snapshot(link);
        if (snapshot && snapshot->entity_count < 100)
            cJSON_Delete(orr_compact_to_json(snapshot));
    }
    link_destroy(link);
    return 0;
}
