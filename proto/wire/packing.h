// Bytes, varints and bits for the compact form. Clients use it too, so it is all inline.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MAX_VARINT_BYTES 10

// What does not fit is left out, and `size` still counts it.
typedef struct packer {
    uint8_t *bytes;
    size_t capacity, size;
    uint32_t bits, bit_count; // that do not yet make a byte
} packer;

// After a failure every read gives zeros.
typedef struct unpacker {
    const uint8_t *at, *end;
    bool failed;
    uint32_t bits, bit_count;
} unpacker;

static inline uint64_t zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

static inline void pack_byte(packer *out, uint64_t value)
{
    if (out->size < out->capacity)
        out->bytes[out->size] = (uint8_t)value;
    out->size++;
}

static inline void pack_bytes(packer *out, const void *bytes, size_t size)
{
    if (size > 0 && out->size + size <= out->capacity)
        memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static inline void pack_varint(packer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        pack_byte(out, value | 0x80);
    pack_byte(out, value);
}

static inline void pack_fixed(packer *out, uint64_t value, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++)
        pack_byte(out, value >> 8 * i);
}

static inline void pack_block(packer *out, const void *bytes, size_t size)
{
    pack_varint(out, size);
    pack_bytes(out, bytes, size);
}

static inline void pack_text(packer *out, const char *text)
{
    pack_bytes(out, text, strlen(text) + 1);
}

// `value` must fit in `count` bits, which may be 64.
static inline void pack_bits(packer *out, uint64_t value, uint32_t count)
{
    uint64_t low = value << out->bit_count | out->bits;
    uint64_t high = value >> 1 >> (63 - out->bit_count % 8);
    for (count += out->bit_count; count >= 8; count -= 8) {
        pack_byte(out, low);
        low = low >> 8 | high << 56;
        high = 0;
    }
    out->bits = (uint32_t)low;
    out->bit_count = count;
}

static inline void pack_end_bits(packer *out)
{
    pack_bits(out, 0, (8 - out->bit_count) % 8);
}

static inline unpacker unpacker_of(const uint8_t *bytes, size_t size)
{
    return (unpacker){bytes, size ? bytes + size : bytes, false, 0, 0};
}

// Always false.
static inline bool unpack_fail(unpacker *in)
{
    in->failed = true;
    in->at = in->end;
    return false;
}

static inline size_t unpack_left(const unpacker *in)
{
    return (size_t)(in->end - in->at);
}

static inline bool unpack_is_done(const unpacker *in)
{
    return !in->failed && in->at == in->end;
}

static inline uint8_t unpack_byte(unpacker *in)
{
    return in->at < in->end ? *in->at++ : unpack_fail(in);
}

static inline uint64_t unpack_varint(unpacker *in)
{
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 64; shift += 7) {
        uint8_t byte = unpack_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return in->failed ? 0 : value;
    }
    return unpack_fail(in);
}

static inline uint32_t unpack_up_to(unpacker *in, uint64_t most)
{
    uint64_t value = unpack_varint(in);
    return value <= most && value <= UINT32_MAX ? (uint32_t)value : unpack_fail(in);
}

static inline uint64_t unpack_fixed(unpacker *in, uint32_t size)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; i++)
        value |= (uint64_t)unpack_byte(in) << 8 * i;
    return value;
}

static inline unpacker unpack_bytes(unpacker *in, uint64_t size)
{
    if (size > unpack_left(in))
        size = unpack_fail(in);
    unpacker part = unpacker_of(in->at, (size_t)size);
    part.failed = in->failed;
    in->at = part.end;
    return part;
}

static inline unpacker unpack_block(unpacker *in)
{
    return unpack_bytes(in, unpack_varint(in));
}

// It points into the input.
static inline const char *unpack_text(unpacker *in)
{
    const char *text = (const char *)in->at;
    while (unpack_byte(in))
        continue;
    return in->failed ? "" : text;
}

static inline uint64_t unpack_bits(unpacker *in, uint32_t count)
{
    uint64_t value = 0;
    for (uint32_t done = 0; done < count;) {
        if (in->bit_count == 0) {
            in->bits = unpack_byte(in);
            in->bit_count = 8;
        }
        uint32_t taken = count - done < in->bit_count ? count - done : in->bit_count;
        value |= (uint64_t)(in->bits & ((1u << taken) - 1)) << done;
        in->bits >>= taken;
        in->bit_count -= taken;
        done += taken;
    }
    return value;
}

static inline void unpack_end_bits(unpacker *in)
{
    in->bit_count = 0;
}
