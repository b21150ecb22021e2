// What functions are translated to. A frame is an array of values: the locals, a spare slot, and then the
// operand stack, whose height is known at every instruction. So operands are named by slot, and none is
// pushed.
#pragma once

#include <stdint.h>

// Those of the binary format, and a few of our own.
// clang-format off
typedef enum opcode {
    OP_UNREACHABLE, OP_NOP, OP_BLOCK, OP_LOOP, OP_IF, OP_ELSE,
    OP_END = 0x0b, OP_BR, OP_BR_IF, OP_BR_TABLE, OP_RETURN, OP_CALL, OP_CALL_INDIRECT,
    OP_DROP = 0x1a, OP_SELECT, OP_SELECT_TYPED,
    OP_LOCAL_GET = 0x20, OP_LOCAL_SET, OP_LOCAL_TEE, OP_GLOBAL_GET, OP_GLOBAL_SET, OP_TABLE_GET, OP_TABLE_SET,
    OP_I32_LOAD = 0x28, OP_I64_LOAD, OP_F32_LOAD, OP_F64_LOAD,
    OP_I32_LOAD8_S, OP_I32_LOAD8_U, OP_I32_LOAD16_S, OP_I32_LOAD16_U,
    OP_I64_LOAD8_S, OP_I64_LOAD8_U, OP_I64_LOAD16_S, OP_I64_LOAD16_U, OP_I64_LOAD32_S, OP_I64_LOAD32_U,
    OP_I32_STORE, OP_I64_STORE, OP_F32_STORE, OP_F64_STORE,
    OP_I32_STORE8, OP_I32_STORE16, OP_I64_STORE8, OP_I64_STORE16, OP_I64_STORE32,
    OP_MEMORY_SIZE, OP_MEMORY_GROW, OP_I32_CONST, OP_I64_CONST, OP_F32_CONST, OP_F64_CONST,

    // Each of these begins a run, in the order of one of the enums below.
    OP_I32_EQZ = 0x45, OP_I32_COMPARE, OP_I64_EQZ = 0x50, OP_I64_COMPARE, OP_F32_COMPARE = 0x5b, OP_F64_COMPARE = 0x61,
    OP_I32_ARITHMETIC = 0x67, OP_I64_ARITHMETIC = 0x79, OP_F32_ARITHMETIC = 0x8b, OP_F64_ARITHMETIC = 0x99,

    // Each TRUNC or CONVERT begins four: from 32 bits and then from 64, each signed and then unsigned.
    OP_I32_WRAP = 0xa7, OP_I32_TRUNC, OP_I64_EXTEND_S = 0xac, OP_I64_EXTEND_U, OP_I64_TRUNC,
    OP_F32_CONVERT = 0xb2, OP_F32_DEMOTE = 0xb6, OP_F64_CONVERT, OP_F64_PROMOTE = 0xbb,
    OP_I32_REINTERPRET, OP_I64_REINTERPRET, OP_F32_REINTERPRET, OP_F64_REINTERPRET,
    OP_I32_EXTEND8, OP_I32_EXTEND16, OP_I64_EXTEND8, OP_I64_EXTEND16, OP_I64_EXTEND32,
    OP_REF_NULL = 0xd0, OP_REF_IS_NULL, OP_REF_FUNC,

    // These follow the prefix 0xfc in the binary format, where they count from 0.
    OP_PREFIXED = 0xe0, OP_I32_TRUNC_SAT = OP_PREFIXED, OP_I64_TRUNC_SAT = OP_PREFIXED + 4,
    OP_MEMORY_INIT = OP_PREFIXED + 8, OP_DATA_DROP, OP_MEMORY_COPY, OP_MEMORY_FILL,
    OP_TABLE_INIT, OP_ELEM_DROP, OP_TABLE_COPY, OP_TABLE_GROW, OP_TABLE_SIZE, OP_TABLE_FILL,

    OP_COPY, OP_FUEL, OP_JUMP, OP_JUMP_IF, OP_JUMP_UNLESS,
} opcode;

enum { INT_EQ, INT_NE, INT_LT_S, INT_LT_U, INT_GT_S, INT_GT_U, INT_LE_S, INT_LE_U, INT_GE_S, INT_GE_U };
enum { FLOAT_EQ, FLOAT_NE, FLOAT_LT, FLOAT_GT, FLOAT_LE, FLOAT_GE };
enum {
    INT_CLZ, INT_CTZ, INT_POPCNT, INT_ADD, INT_SUB, INT_MUL, INT_DIV_S, INT_DIV_U, INT_REM_S, INT_REM_U,
    INT_AND, INT_OR, INT_XOR, INT_SHL, INT_SHR_S, INT_SHR_U, INT_ROTL, INT_ROTR,
};
enum {
    FLOAT_ABS, FLOAT_NEG, FLOAT_CEIL, FLOAT_FLOOR, FLOAT_TRUNC, FLOAT_NEAREST, FLOAT_SQRT,
    FLOAT_ADD, FLOAT_SUB, FLOAT_MUL, FLOAT_DIV, FLOAT_MIN, FLOAT_MAX, FLOAT_COPYSIGN,
};
// clang-format on

// Every instruction first puts `constant` in a slot, the spare one if it has no use. So constants take no
// dispatch, and no operation needs a second form for them.
typedef struct instruction {
    uint64_t constant;
    uint16_t op, constant_slot;
    uint16_t to, a, b; // slots; for a branch or return, `b` values move from `a` on to `to` on
    uint16_t c;        // select's condition, or a table's index
    uint32_t x;        // a branch's target, an offset, an index or an amount of fuel
} instruction;
