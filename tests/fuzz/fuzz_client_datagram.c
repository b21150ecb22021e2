// Raw bytes for the server's parser of datagrams, and what it reads for a queue of frames. Each block is one.
#include "proto/wire/pack.h"
#include "server/room/input_queue.h"
#include "server/room/path.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static client_datagram read;
    input_queue queue = input_queue_create(60, false);
    datagram_stats stats = {0};
    datagram_path way;
    receipts got = {0};
    uint64_t tick = 1;
    path_start(&way, 0);
    for (unpacker in = unpacker_of(data, size); unpack_left(&in) > 0; tick++) {
        unpacker block = unpack_block(&in);
        uint64_t now_ns = tick * 100000000;
        for (int i = 0; i < 20; i++)
            path_note_sent(&way, 500, now_ns, &stats);
        path_update(&way, now_ns, &stats);
        if (!unpack_client_datagram(block.at, unpack_left(&block), queue.newest_seq, &read))
            continue;
        if (receipts_add(&got, read.number, &stats.lost_up) == ARRIVES_IN_ORDER &&
            read.got.newest <= way.sent)
            path_note_receipts(&way, read.got, read.delay_ms, now_ns, &stats);
        for (uint32_t i = 0; i < read.frame_count; i++)
            input_queue_push(&queue, &read.frames[i], tick, &(wire_error){0});
        input_queue_take(&queue, tick);
        if (!(way.rate > 0) || stats.lost_down > way.sent || stats.lost_up > got.newest)
            abort();
    }
    input_queue_free(&queue);
    free(way.datagrams);
    return 0;
}
