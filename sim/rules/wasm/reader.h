// The binary format's numbers, names and types.
#pragma once

#include "sim/rules/wasm/wasm.h"

// After a failure every read gives zero, and the first reason stands.
typedef struct wasm_reader {
    const unsigned char *start, *at, *end;
    wasm_error *error;
} wasm_reader;

static inline bool has_failed(const wasm_reader *in)
{
    return in->error->reason;
}

// Fails unless `condition` holds. Returns whether all is well so far.
bool require(const wasm_reader *in, bool condition, const char *reason);

uint8_t read_byte(wasm_reader *in);
uint32_t read_u32(wasm_reader *in);
// LEB128 of at most that many bits.
int64_t read_signed(wasm_reader *in, unsigned bits);
uint64_t read_little_endian(wasm_reader *in, uint32_t size);
// Of items that each take a byte or more.
uint32_t read_count(wasm_reader *in, uint32_t most, const char *too_many);
// Fails, and gives 0, unless it is below `count`.
uint32_t read_index(wasm_reader *in, uint32_t count, const char *unknown);
// With its size before it.
wasm_bytes read_bytes(wasm_reader *in);
wasm_reader read_part(wasm_reader *in);
wasm_bytes read_name(wasm_reader *in);
// What follows the opcode of one of the four numeric constants.
uint64_t read_number(wasm_reader *in, uint8_t op, uint8_t *type);
uint8_t read_value_type(wasm_reader *in);
uint8_t read_reference_type(wasm_reader *in);

static inline bool is_reference(uint8_t type)
{
    return type == WASM_FUNCREF || type == WASM_EXTERNREF;
}
