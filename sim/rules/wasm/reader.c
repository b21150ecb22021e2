#include "sim/rules/wasm/reader.h"

#include "sim/rules/wasm/code.h"

#include <string.h>

#define TYPE_V128 0x7b

static const char cut_short[] = "something runs past the end of its section or of the module";

bool wasm_bytes_equal(wasm_bytes a, wasm_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

bool require(const wasm_reader *in, bool condition, const char *reason)
{
    if (!condition && !has_failed(in)) {
        in->error->reason = reason;
        in->error->offset = (uint32_t)(in->at - in->start);
    }
    return condition && !has_failed(in);
}

uint8_t read_byte(wasm_reader *in)
{
    return require(in, in->at < in->end, cut_short) ? *in->at++ : 0;
}

static uint64_t read_leb128(wasm_reader *in, unsigned bits, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = read_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        bool negative = is_signed && byte & 0x40;
        if (shift + 7 >= bits) {
            // The last byte's spare bits repeat the sign.
            unsigned used = bits - shift - is_signed;
            if (!require(in, byte >> used == (negative ? 0x7f >> used : 0),
                         "an integer is too long or too large"))
                return 0;
        }
        if (!(byte & 0x80))
            return negative && shift + 7 < 64 ? value | UINT64_MAX << (shift + 7) : value;
    }
}

uint32_t read_u32(wasm_reader *in)
{
    return (uint32_t)read_leb128(in, 32, false);
}

int64_t read_signed(wasm_reader *in, unsigned bits)
{
    return (int64_t)read_leb128(in, bits, true);
}

uint64_t read_little_endian(wasm_reader *in, uint32_t size)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; i++)
        value |= (uint64_t)read_byte(in) << 8 * i;
    return value;
}

uint32_t read_count(wasm_reader *in, uint32_t most, const char *too_many)
{
    uint32_t count = read_u32(in);
    return require(in, count <= (size_t)(in->end - in->at), cut_short) && require(in, count <= most, too_many)
               ? count
               : 0;
}

uint32_t read_index(wasm_reader *in, uint32_t count, const char *unknown)
{
    uint32_t index = read_u32(in);
    return require(in, index < count, unknown) ? index : 0;
}

wasm_bytes read_bytes(wasm_reader *in)
{
    uint32_t size = read_count(in, UINT32_MAX, cut_short);
    in->at += size;
    return (wasm_bytes){in->at - size, size};
}

wasm_reader read_part(wasm_reader *in)
{
    wasm_bytes part = read_bytes(in);
    return (wasm_reader){in->start, part.bytes, part.bytes + part.size, in->error};
}

bool wasm_is_utf8(wasm_bytes text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    for (uint32_t i = 0; i < text.size;) {
        uint32_t lead = text.bytes[i++], tail = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        uint32_t code = tail ? lead & 0x7fu >> tail : lead;
        if (lead >> 6 == 2 || lead >= 0xf8 || tail > text.size - i)
            return false;
        for (uint32_t end = i + tail; i < end; i++) {
            if (text.bytes[i] >> 6 != 2)
                return false;
            code = code << 6 | (text.bytes[i] & 0x3f);
        }
        if (code < least[tail] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            return false;
    }
    return true;
}

wasm_bytes read_name(wasm_reader *in)
{
    wasm_bytes name = read_bytes(in);
    require(in, wasm_is_utf8(name), "a name is not UTF-8");
    return name;
}

uint8_t read_value_type(wasm_reader *in)
{
    uint8_t type = read_byte(in);
    require(in, type != TYPE_V128, "it uses SIMD; build it without");
    require(in, (type >= WASM_F64 && type <= WASM_I32) || is_reference(type),
            "a type is not one of WebAssembly 2.0");
    return type;
}

uint8_t read_reference_type(wasm_reader *in)
{
    uint8_t type = read_byte(in);
    require(in, is_reference(type), "a type is not funcref or externref");
    return type;
}

uint64_t read_number(wasm_reader *in, uint8_t op, uint8_t *type)
{
    *type = (uint8_t)(WASM_I32 - (op - OP_I32_CONST));
    if (op == OP_I32_CONST)
        return (uint32_t)read_signed(in, 32);
    return op == OP_I64_CONST ? (uint64_t)read_signed(in, 64)
                              : read_little_endian(in, op == OP_F32_CONST ? 4 : 8);
}
