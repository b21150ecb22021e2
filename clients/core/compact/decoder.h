// Decodes the compact form: the schema, snapshots and exact states. See docs/compact.md.
#pragma once

#include "clients/core/compact/snapshot.h"
#include "proto/wire/compact.h"

// Of all the baselines of one kind together, so that a faulty server can't take all memory.
#define COMPACT_MAX_HELD_BYTES ((size_t)256 << 20)

// ---- buffer.c

// It keeps its memory, so that nothing is allocated in a steady frame. Start from zeroes.
typedef struct compact_buffer {
    uint8_t *bytes;
    size_t size, capacity;
} compact_buffer;

// Returns the new bytes, which are not cleared, or NULL if memory ran out.
void *compact_append(compact_buffer *buffer, size_t size);

typedef struct compact_state {
    uint64_t number;
    compact_buffer items, data;
} compact_state;

// The states that the server may still stand on, oldest first. After them come spare ones.
typedef struct compact_history {
    compact_state states[COMPACT_WINDOW + 1];
    uint32_t count;
    uint64_t newest;
} compact_history;

// The worst first.
typedef enum compact_result {
    COMPACT_MALFORMED, // or memory ran out
    COMPACT_NO_BASELINE,
    COMPACT_OLD, // a newer one has been decoded
    COMPACT_DECODED,
} compact_result;

typedef struct compact_step {
    const compact_state *base; // empty if it stands on nothing
    compact_state *next;
    size_t allowance; // of bytes for `next`
} compact_step;

// Reads a number and its baseline. With COMPACT_DECODED, fill `next` and then keep it, unless it is
// malformed.
compact_result compact_history_begin(compact_history *past, unpacker *in, compact_step *step);
void compact_history_keep(compact_history *past, const compact_step *step);
void compact_history_free(compact_history *past);

static inline const compact_state *compact_history_newest(const compact_history *past)
{
    return &past->states[past->count - 1];
}

// ---- schema.c

// NULL if it is malformed. Free it with compact_schema_free.
compact_schema *compact_schema_read(unpacker *in);
void compact_schema_free(compact_schema *schema);

// ---- items.c

// An entity, the room or a static, as a state holds it.
typedef struct compact_item {
    uint32_t id;
    uint32_t layout, set; // 1 more than their indices, or 0
    uint32_t span;        // the ticks that its steps took; 0 if it has none
    uint64_t tick;        // 0 if it is only awaited
    size_t offset, size;  // in `data`: its row, its steps, its fields and its name
} compact_item;

// Reads a snapshot's ops into step->next.
bool compact_items_read(unpacker *in, const compact_schema *schema, uint64_t tick, const compact_step *step);

// The newest version of each item in view.
typedef struct compact_picture {
    compact_state now, before;
    compact_buffer entities, holders;
} compact_picture;

// Fills the snapshot's entities and holders. False if memory ran out.
bool compact_picture_update(compact_picture *picture, const compact_state *state, compact_snapshot *snapshot);
void compact_picture_free(compact_picture *picture);

// ---- decoder.c

// Start from zeroes.
typedef struct compact_decoder {
    bool skims;
    compact_schema *schema;
    compact_history snapshots, exacts;
    compact_snapshot newest; // but for what the next two hold
    compact_buffer extra;
    compact_picture picture;
    uint64_t exact_tick; // these three are of the newest exact state
    uint32_t exact_ack;
    bool exact_is_new;
    compact_buffer shown_extra, shown_exact;
} compact_decoder;

// Leaves it as it started.
void compact_decoder_clear(compact_decoder *decoder);
// Each takes all of its input.
bool compact_decode_schema(compact_decoder *decoder, unpacker in);
compact_result compact_decode_snapshot(compact_decoder *decoder, unpacker in);
compact_result compact_decode_exact(compact_decoder *decoder, unpacker in);
// The newest snapshot, which lasts until the next call of this or a new schema. False if memory ran out.
bool compact_show(compact_decoder *decoder, bool with_exact, compact_snapshot *snapshot);

// Decodes the `data` of a `compact` message. False unless it is padded base64.
bool compact_read_base64(compact_buffer *bytes, const char *text, size_t length);
