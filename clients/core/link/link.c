// A link's life, and what arrives.
#include "clients/core/link/internal.h"

#include <stdlib.h>

_Static_assert(LINK_MAX_DATAGRAM == COMPACT_MAX_DATAGRAM, "hosts size their buffers by it");

client_link *link_create(link_options options)
{
    client_link *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->options = options;
    self->decoder.skims = options.skims;
    return self;
}

void link_destroy(client_link *self)
{
    if (!self)
        return;
    compact_decoder_clear(&self->decoder);
    free(self->parts.bytes.bytes);
    free(self->packet.bytes);
    free(self);
}

void link_restart(client_link *self)
{
    compact_decoder_clear(&self->decoder);
    memset(&self->now, 0, sizeof self->now);
    self->parts.number = 0;
}

const compact_schema *link_schema(const client_link *self)
{
    return self->decoder.schema;
}

link_stats link_get_stats(const client_link *self)
{
    link_stats stats = self->stats;
    stats.on_datagrams = self->now.path.works && self->now.came_by_datagram;
    stats.round_trip = self->now.path.trip.mean;
    return stats;
}

// ---- Snapshots and exact states, from either way --------------------------------------------------------

static compact_result take_snapshot(client_link *self, unpacker in, uint64_t events, bool by_datagram)
{
    compact_result result = compact_decode_snapshot(&self->decoder, in);
    if (result != COMPACT_DECODED)
        return result;
    link_frames_acknowledge(&self->now.queue, self->decoder.newest.ack);
    self->now.newest_events = self->options.waits_for_events ? events : 0;
    self->now.has_newer = true;
    self->now.came_by_datagram = by_datagram;
    return result;
}

static compact_result take_exact(client_link *self, unpacker in, uint64_t scenery)
{
    compact_result result = compact_decode_exact(&self->decoder, in);
    if (result == COMPACT_DECODED)
        self->now.exact_scenery = scenery;
    return result;
}

// One that waits is not replaced by another that must, or a stream that lags would let none through.
const compact_snapshot *link_next_snapshot(client_link *self)
{
    link_stream *stream = &self->now;
    if (stream->has_newer && (!stream->has_shown || stream->newest_events <= stream->marked.events)) {
        // An exact state fits only a predictor whose scenery is of the same tick.
        bool has_scenery = stream->exact_scenery == stream->marked.scenery;
        stream->has_shown = compact_show(&self->decoder, has_scenery, &self->shown);
        stream->failed |= !stream->has_shown;
        stream->shown_events = stream->newest_events;
        stream->has_newer = false;
    }
    if (!stream->has_shown || stream->shown_events > stream->marked.events)
        return NULL;
    stream->has_shown = false;
    self->shown.size = stream->taken_bytes;
    stream->taken_bytes = 0;
    return &self->shown;
}

// ---- The stream -----------------------------------------------------------------------------------------

static stream_marks read_marks(unpacker *in)
{
    stream_marks marks = {unpack_varint(in)};
    marks.scenery = unpack_varint(in);
    return marks;
}

static bool take_state(client_link *self, unpacker *in)
{
    self->now.marked = read_marks(in);
    uint8_t holds = unpack_byte(in);
    compact_result exact =
        holds & HOLDS_EXACT ? take_exact(self, unpack_block(in), self->now.marked.scenery) : COMPACT_DECODED;
    compact_result snapshot =
        holds & HOLDS_SNAPSHOT ? take_snapshot(self, unpack_block(in), 0, false) : COMPACT_DECODED;
    return exact >= COMPACT_OLD && snapshot >= COMPACT_OLD && unpack_is_done(in);
}

static bool take_packet(client_link *self, unpacker *in)
{
    switch (unpack_byte(in)) {
    case PACKET_SCHEMA:
        self->now.has_newer = self->now.has_shown = false;
        return compact_decode_schema(&self->decoder, *in);
    case PACKET_MARK:
        self->now.marked = read_marks(in);
        return !in->failed;
    case PACKET_STATE:
        return take_state(self, in);
    default: // of a later release
        return !in->failed;
    }
}

link_verdict link_take_packet(client_link *self, double now, const uint8_t *bytes, size_t size)
{
    unpacker in = unpacker_of(bytes, size);
    self->now.heard_at = now;
    self->now.taken_bytes += size;
    return take_packet(self, &in) ? LINK_TAKEN : LINK_MALFORMED;
}

link_verdict link_take_message(client_link *self, double now, const char *text, size_t size)
{
    const size_t before = sizeof COMPACT_PREFIX - 1, after = sizeof COMPACT_SUFFIX - 1, whole = size;
    self->now.heard_at = now;
    if (size < before || memcmp(text, COMPACT_PREFIX, before) != 0)
        return LINK_OTHER;
    while (text[size - 1] == '\n' || text[size - 1] == '\r')
        size--;
    if (size < before + after || memcmp(text + size - after, COMPACT_SUFFIX, after) != 0 ||
        !compact_read_base64(&self->packet, text + before, size - before - after))
        return LINK_MALFORMED;
    self->now.taken_bytes += whole - self->packet.size;
    return link_take_packet(self, now, self->packet.bytes, self->packet.size);
}

// ---- Datagrams ------------------------------------------------------------------------------------------

typedef struct server_datagram {
    uint64_t number, ack;
    uint32_t delay_ms, received_seq, epoch;
    stream_marks marks;
    uint8_t holds;
    struct {
        uint64_t number;
        uint32_t size, count, index;
        size_t offset;
        unpacker bytes;
    } part;
    unpacker snapshot;
} server_datagram;

// All parts but the last are of one size.
static void read_part(unpacker *in, server_datagram *read)
{
    read->part.number = unpack_varint(in);
    read->part.size = unpack_up_to(in, (uint64_t)COMPACT_MAX_EXACT_PARTS * COMPACT_MAX_DATAGRAM);
    uint8_t place = unpack_byte(in);
    read->part.count = (place >> 4) + 1u;
    read->part.index = place & 15u;
    size_t each = (read->part.size + read->part.count - 1) / read->part.count;
    read->part.offset = each * read->part.index;
    if (read->part.index >= read->part.count || read->part.offset >= read->part.size) {
        unpack_fail(in);
        return;
    }
    size_t left = read->part.size - read->part.offset;
    read->part.bytes = unpack_bytes(in, each < left ? each : left);
}

static bool read_datagram(unpacker *in, server_datagram *read)
{
    if (unpack_byte(in) != PACKET_DOWN)
        return false;
    read->number = unpack_up_to(in, UINT32_MAX);
    read->ack = unpack_varint(in);
    read->delay_ms = unpack_up_to(in, UINT32_MAX);
    read->received_seq = unpack_up_to(in, UINT32_MAX);
    read->epoch = unpack_up_to(in, UINT32_MAX);
    read->marks = read_marks(in);
    read->holds = unpack_byte(in);
    if (read->holds & HOLDS_EXACT)
        read_part(in, read);
    if (read->holds & HOLDS_SNAPSHOT)
        read->snapshot = unpack_block(in);
    return unpack_is_done(in) && read->number > 0;
}

static compact_result take_part(client_link *self, const server_datagram *read)
{
    exact_parts *parts = &self->parts;
    if (read->part.number < parts->number)
        return COMPACT_OLD;
    if (read->part.number > parts->number) {
        parts->bytes.size = parts->held = 0;
        parts->number = read->part.number;
        parts->count = read->part.count;
        compact_append(&parts->bytes, read->part.size);
    }
    if (parts->count != read->part.count || parts->bytes.size != read->part.size)
        return COMPACT_MALFORMED;
    memcpy(parts->bytes.bytes + read->part.offset, read->part.bytes.at, unpack_left(&read->part.bytes));
    parts->held |= 1u << read->part.index;
    if (parts->held != (1u << parts->count) - 1)
        return COMPACT_DECODED;
    return take_exact(self, unpacker_of(parts->bytes.bytes, parts->bytes.size), read->marks.scenery);
}

// Returns the worse of what became of its two halves.
static compact_result take_contents(client_link *self, const server_datagram *read)
{
    if (!self->decoder.schema || read->epoch != self->decoder.schema->epoch)
        return COMPACT_NO_BASELINE;
    compact_result exact = read->holds & HOLDS_EXACT ? take_part(self, read) : COMPACT_DECODED;
    compact_result snapshot = read->holds & HOLDS_SNAPSHOT
                                  ? take_snapshot(self, read->snapshot, read->marks.events, true)
                                  : COMPACT_DECODED;
    return exact < snapshot ? exact : snapshot;
}

void link_take_datagram(client_link *self, double now, const uint8_t *bytes, size_t size)
{
    link_path *path = &self->now.path;
    if (path->phase == PATH_NONE || (size > 0 && link_path_take_ticket(path, bytes, size)))
        return;
    self->stats.received++;
    self->now.taken_bytes += size;
    unpacker in = unpacker_of(bytes, size);
    server_datagram read = {0};
    if (!read_datagram(&in, &read) || read.ack > path->sent) {
        self->stats.malformed++;
        return;
    }
    arrival how = receipts_add(&path->got, read.number, &self->stats.lost);
    if (how == ARRIVES_AGAIN) {
        self->stats.repeated++;
        return;
    }
    if (how == ARRIVES_IN_ORDER)
        link_path_note_arrival(self, now);
    // A welcome is on its way, and a large one takes long. The host's own timeout bounds the wait.
    if (self->decoder.schema && read.epoch > self->decoder.schema->epoch)
        self->now.heard_at = now;
    path->owes_ack = true;
    if (path->phase == PATH_TIED)
        link_path_note_ack(self, now, read.ack, read.delay_ms / 1000.0);
    link_frames_acknowledge(&self->now.queue, read.received_seq);
    compact_result result = take_contents(self, &read);
    self->stats.malformed += result == COMPACT_MALFORMED;
    self->stats.reordered += result == COMPACT_OLD || result == COMPACT_NO_BASELINE;
}
