// An exact state is patched as plain bytes, so a client of another physics revision still rebuilds it. Rows
// that rest, and the high bytes of numbers that move, are copied. When rows come or go, the rest shifts.
#include "proto/wire/pack.h"

#define BLOCK 48 // bytes that are judged together, for whether the shift still holds
#define INDEX_BITS 11
#define MIN_COPY 2 // a shorter one would not pay for its token

typedef struct patcher {
    packer *out;
    const uint8_t *bytes, *base;
    size_t size, base_size;
    size_t shift;        // what is at i is compared with the base's i + shift, which may wrap
    size_t copy, copied; // where the open token begins, and how many bytes it copies
    bool is_indexed;
    uint32_t index[1 << INDEX_BITS]; // places in the base, by the hash of the eight bytes there
} patcher;

static uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t hash_at(const uint8_t *bytes)
{
    return (uint32_t)(word_at(bytes) * 0x9e3779b97f4a7c15u >> (64 - INDEX_BITS));
}

static uint8_t base_byte(const patcher *p, size_t at)
{
    return at < p->base_size ? p->base[at] : 0;
}

static size_t run_length(const patcher *p, size_t at, size_t end)
{
    size_t from = at;
    while (at + 8 <= end && at + p->shift < p->base_size && p->base_size - (at + p->shift) >= 8 &&
           word_at(p->bytes + at) == word_at(p->base + (at + p->shift)))
        at += 8;
    while (at < end && p->bytes[at] == base_byte(p, at + p->shift))
        at++;
    return at - from;
}

static uint32_t count_misses(const patcher *p, size_t at, size_t end, size_t shift)
{
    uint32_t misses = 0;
    for (; at < end; at++)
        misses += p->bytes[at] != base_byte(p, at + shift);
    return misses;
}

// Looks further than the block, so that a chance likeness does not win.
static size_t best_shift(patcher *p, size_t at)
{
    for (size_t i = 0; !p->is_indexed && i + 8 <= p->base_size; i += 4)
        p->index[hash_at(p->base + i)] = (uint32_t)i;
    p->is_indexed = true;
    size_t end = at + 2 * BLOCK < p->size ? at + 2 * BLOCK : p->size, best = p->shift, tried = best;
    uint32_t fewest = count_misses(p, at, end, best);
    for (size_t i = at; i + 8 <= end; i++) {
        size_t found = p->index[hash_at(p->bytes + i)], shift = found - i;
        if (i == at)
            shift = p->base_size - p->size; // as if all the rest were unchanged in size
        else if (found + 8 > p->base_size || word_at(p->base + found) != word_at(p->bytes + i) ||
                 word_at(p->bytes + i) == 0)
            continue;
        if (shift == tried || shift == p->shift)
            continue;
        uint32_t misses = count_misses(p, at, end, tried = shift) + 8; // a jump has its price
        if (misses < fewest) {
            fewest = misses;
            best = shift;
        }
    }
    return best;
}

static void end_token(patcher *p, size_t end)
{
    size_t copied = p->copied, fresh = end - p->copy - copied;
    if (end == p->copy)
        return;
    pack_reserve(p->out, 1 + 2 * MAX_VARINT_BYTES + fresh);
    pack_byte(p->out,
              (copied < PATCH_LONG ? copied : PATCH_LONG) << 4 | (fresh < PATCH_LONG ? fresh : PATCH_LONG));
    if (copied >= PATCH_LONG)
        pack_varint(p->out, copied - PATCH_LONG);
    if (fresh >= PATCH_LONG)
        pack_varint(p->out, fresh - PATCH_LONG);
    pack_bytes(p->out, p->bytes + end - fresh, fresh);
    p->copy = end;
    p->copied = 0;
}

static void follow_shift(patcher *p, size_t at)
{
    size_t end = at + BLOCK < p->size ? at + BLOCK : p->size;
    if (p->base_size < 8 || count_misses(p, at, end, p->shift) < BLOCK / 4)
        return;
    size_t shift = best_shift(p, at);
    if (shift == p->shift)
        return;
    end_token(p, at);
    pack_reserve(p->out, 1 + MAX_VARINT_BYTES);
    pack_byte(p->out, PATCH_JUMP);
    pack_varint(p->out, zigzag((uint64_t)(int64_t)(ptrdiff_t)(shift - p->shift)));
    p->shift = shift;
}

void pack_patch(packer *out, const uint8_t *bytes, size_t size, const uint8_t *base, size_t base_size)
{
    patcher p = {out, bytes, base, size, base_size};
    for (size_t at = 0, judged = 0; at < size;) {
        size_t run = run_length(&p, at, size);
        if (run >= MIN_COPY) {
            end_token(&p, at);
            p.copied = run;
            at += run;
        } else if (at >= judged) {
            follow_shift(&p, at);
            judged = at + BLOCK;
        } else {
            at++;
        }
    }
    end_token(&p, size);
}
