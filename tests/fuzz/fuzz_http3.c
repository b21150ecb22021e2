// Pieces of a client's streams: each is a byte for the stream and its end, a byte of length, and the bytes.
#include "server/net/udp/http3.h"
#include "server/net/udp/packet.h"

#include <stdlib.h>
#include <string.h>

// Returns the first error. Each piece is fed `step` bytes at a time.
static uint64_t feed(http3_reader *reader, const uint8_t *data, size_t size, size_t step)
{
    uint64_t error = 0;
    for (size_t at = 0; !error && at + 2 <= size;) {
        uint8_t choice = data[at];
        size_t end = at + 2 + data[at + 1] < size ? at + 2 + data[at + 1] : size;
        for (at += 2; !error && at < end; at += step < end - at ? step : end - at)
            error = http3_read(reader, choice & 63, data + at, step < end - at ? step : end - at, false);
        if (!error && choice & 128)
            error = http3_read(reader, choice & 63, NULL, 0, true);
    }
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    http3_reader whole = {0}, split = {0};
    uint64_t error = feed(&whole, data, size, SIZE_MAX), split_error = feed(&split, data, size, 1);
    const char *ticket = http3_find_ticket(&whole);
    if (!error != !split_error || (!error && memcmp(whole.fields, split.fields, sizeof whole.fields) != 0) ||
        (ticket && strlen(ticket) != TICKET_DIGITS) || http3_datagram_prefix(data, size) > size)
        abort();
    http3_reader_free(&whole);
    http3_reader_free(&split);
    return 0;
}
