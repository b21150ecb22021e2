#include "clients/core/compact/decoder.h"

#include <stdlib.h>

#define MAX_EXACT_BYTES ((size_t)16 << 20)

void compact_decoder_clear(compact_decoder *decoder)
{
    compact_schema_free(decoder->schema);
    compact_history_free(&decoder->snapshots);
    compact_history_free(&decoder->exacts);
    compact_picture_free(&decoder->picture);
    free(decoder->extra.bytes);
    free(decoder->shown_extra.bytes);
    free(decoder->shown_exact.bytes);
    bool skims = decoder->skims;
    memset(decoder, 0, sizeof *decoder);
    decoder->skims = skims;
}

bool compact_decode_schema(compact_decoder *decoder, unpacker in)
{
    compact_decoder_clear(decoder);
    decoder->schema = compact_schema_read(&in);
    return decoder->schema != NULL;
}

// With a zero after them.
static bool copy_bytes(compact_buffer *to, const uint8_t *bytes, size_t size)
{
    to->size = 0;
    if (!compact_append(to, size))
        return false;
    if (size > 0)
        memcpy(to->bytes, bytes, size);
    to->bytes[size] = 0;
    return true;
}

// ---- Snapshots ------------------------------------------------------------------------------------------

// Returns its extra text.
static unpacker read_head(unpacker *in, compact_snapshot *head)
{
    head->tick = unpack_varint(in);
    head->hash = unpack_fixed(in, 8);
    head->ack = unpack_up_to(in, UINT32_MAX);
    head->ack_tick = head->ack ? head->tick - unpack_varint(in) : 0;
    uint8_t has = unpack_byte(in);
    head->has_pace = has & HAS_PACE;
    head->pace.has_lead = has & HAS_LEAD;
    uint64_t *counts[] = {&head->pace.queue, &head->pace.late, &head->pace.merged, &head->pace.repeated};
    for (size_t i = 0; head->has_pace && i < sizeof counts / sizeof *counts; i++)
        *counts[i] = unpack_varint(in);
    if (head->pace.has_lead)
        head->pace.lead = (int64_t)unzigzag(unpack_varint(in));
    return unpack_bytes(in, has & HAS_EXTRA ? unpack_varint(in) : 0);
}

compact_result compact_decode_snapshot(compact_decoder *decoder, unpacker in)
{
    compact_step step;
    compact_result result =
        decoder->schema ? compact_history_begin(&decoder->snapshots, &in, &step) : COMPACT_MALFORMED;
    if (result != COMPACT_DECODED)
        return result;
    compact_snapshot head = {.schema = decoder->schema};
    unpacker extra = read_head(&in, &head);
    if (in.failed || head.tick <= decoder->newest.tick)
        return COMPACT_MALFORMED;
    if (!decoder->skims &&
        !(compact_items_read(&in, decoder->schema, head.tick, &step) && unpack_is_done(&in) &&
          copy_bytes(&decoder->extra, extra.at, unpack_left(&extra))))
        return COMPACT_MALFORMED;
    compact_history_keep(&decoder->snapshots, &step);
    decoder->newest = head;
    return COMPACT_DECODED;
}

bool compact_show(compact_decoder *decoder, bool with_exact, compact_snapshot *snapshot)
{
    *snapshot = decoder->newest;
    if (decoder->skims)
        return true;
    if (!copy_bytes(&decoder->shown_extra, decoder->extra.bytes, decoder->extra.size))
        return false;
    snapshot->extra = decoder->extra.size ? (const char *)decoder->shown_extra.bytes : NULL;
    if (with_exact && decoder->exact_is_new && decoder->exact_tick <= snapshot->tick) {
        const compact_buffer *exact = &compact_history_newest(&decoder->exacts)->data;
        if (!copy_bytes(&decoder->shown_exact, exact->bytes, exact->size))
            return false;
        snapshot->exact = decoder->shown_exact.bytes;
        snapshot->exact_size = exact->size;
        snapshot->exact_tick = decoder->exact_tick;
        snapshot->exact_ack = decoder->exact_ack;
        decoder->exact_is_new = false;
    }
    return compact_picture_update(&decoder->picture, compact_history_newest(&decoder->snapshots), snapshot);
}

// ---- Exact states ---------------------------------------------------------------------------------------

static size_t read_length(unpacker *in, uint32_t nibble)
{
    return nibble + (nibble == PATCH_LONG ? unpack_up_to(in, MAX_EXACT_BYTES) : 0);
}

static bool apply_patch(unpacker *in, const compact_buffer *base, uint8_t *bytes, size_t size)
{
    uint64_t shift = 0;
    for (size_t at = 0; at < size && !in->failed;) {
        uint8_t token = unpack_byte(in);
        if (token == PATCH_JUMP)
            shift += unzigzag(unpack_varint(in));
        size_t copied = read_length(in, token >> 4), fresh = read_length(in, token & 15);
        unpacker part = unpack_bytes(in, fresh);
        if (in->failed || copied + fresh > size - at)
            return false;
        for (; copied > 0; copied--, at++)
            bytes[at] = at + shift < base->size ? base->bytes[at + shift] : 0;
        memcpy(bytes + at, part.at, fresh);
        at += fresh;
    }
    return unpack_is_done(in);
}

compact_result compact_decode_exact(compact_decoder *decoder, unpacker in)
{
    compact_step step;
    compact_result result = compact_history_begin(&decoder->exacts, &in, &step);
    if (result != COMPACT_DECODED)
        return result;
    uint64_t tick = unpack_varint(&in);
    uint32_t ack = unpack_up_to(&in, UINT32_MAX);
    size_t size = unpack_up_to(&in, step.allowance < MAX_EXACT_BYTES ? step.allowance : MAX_EXACT_BYTES);
    if (!decoder->skims && !(compact_append(&step.next->data, size) &&
                             apply_patch(&in, &step.base->data, step.next->data.bytes, size)))
        return COMPACT_MALFORMED;
    compact_history_keep(&decoder->exacts, &step);
    decoder->exact_tick = tick;
    decoder->exact_ack = ack;
    decoder->exact_is_new = true;
    return COMPACT_DECODED;
}
