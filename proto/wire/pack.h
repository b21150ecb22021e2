// Writes the parts of the compact form, and reads a client's datagram. See docs/compact.md.
#pragma once

#include "proto/base/memory.h"
#include "proto/wire/compact.h"
#include "proto/wire/frame.h"
#include "proto/wire/row.h"

// For a packer that owns its bytes: makes room for that many more.
static inline void pack_reserve(packer *out, size_t more)
{
    if (out->size + more > out->capacity)
        out->bytes = grow_array(out->bytes, &out->capacity, out->size + more, 1);
}

// ---- pack_schema.c

// The index of the rules' fields that a kind, or RULE_ROOM_KIND, shows an audience.
static inline uint32_t field_set_of(int32_t kind, orr_audience audience)
{
    return (uint32_t)kind * ORR_TO_NOBODY + audience;
}

// All of a PACKET_SCHEMA after its rates.
void pack_schema(packer *out, const orr_world *world, const button_names *buttons);

// ---- pack_row.c

// How a layout's row is cut into fields.
typedef struct row_shape {
    uint32_t field_count;
    uint8_t counts[WIRE_MAX_ROW];
} row_shape;

void row_shape_of(uint32_t layout, row_shape *shape);

typedef struct row_baseline {
    const int64_t *values; // NULL for zeros
    const int64_t *before; // `span` ticks before those, or NULL
    uint64_t elapsed;
    uint32_t span;
} row_baseline;

// Each needs MAX_VARINT_BYTES of room for a value.
void pack_row(packer *out, const row_shape *shape, const int64_t *values, const row_baseline *base);
void pack_rule_number(packer *out, double value);

// ---- pack_patch.c

// What turns `base`, followed by zeros, into `bytes`. It makes its own room.
void pack_patch(packer *out, const uint8_t *bytes, size_t size, const uint8_t *base, size_t base_size);

// ---- unpack_datagram.c

typedef struct client_datagram {
    uint64_t number;
    receipts got;
    uint32_t delay_ms;        // since the newest of those came
    uint64_t snapshot, exact; // the newest of each that it has decoded
    uint32_t frame_count;
    wire_frame frames[COMPACT_MAX_FRAMES];
} client_datagram;

// Keeps only the frames after `known_seq`. False if it is malformed or cut short.
bool unpack_client_datagram(const uint8_t *bytes, size_t size, uint32_t known_seq, client_datagram *read);
