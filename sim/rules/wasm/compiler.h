// One pass over a function validates it, by the algorithm in the specification's appendix, and translates it.
#pragma once

#include "sim/rules/wasm/module.h"

#define MAX_LOCALS 50000
#define MAX_OPERANDS 10000
#define MAX_NESTING 4096
// A few bytes can declare thousands of locals, or name a type of 128 values, so a module has a budget of
// them.
#define MAX_VALUES_HANDLED (1 << 24)
#define ANY_TYPE 0
#define NOWHERE UINT32_MAX

// One that local.get pushed stays in that local's slot for as long as it can.
typedef struct operand {
    uint8_t type;
    uint16_t slot;
} operand;

typedef struct control {
    uint8_t op;
    bool unreachable;
    wasm_signature signature;
    uint32_t height;
    uint32_t meter;     // the OP_FUEL that pays for it; a loop's is where the loop starts
    uint32_t jumps;     // to its end, linked through their `x`
    uint32_t else_jump; // of an `if`
} control;

typedef struct compiler {
    wasm_module *module;
    wasm_reader in;
    uint32_t local_count, height, max_height, depth;
    uint32_t values_handled;
    uint32_t settled;     // operands below this height are in their own slots
    uint32_t last_result; // the newest instruction, if local.set may change where it puts its result
    instruction next;     // holds the constant that the next instruction will carry
    uint8_t locals[MAX_LOCALS];
    operand operands[MAX_OPERANDS];
    control controls[MAX_NESTING];
} compiler;

// Of the operand at that height.
static inline uint16_t own_slot(const compiler *c, uint32_t height)
{
    return (uint16_t)(c->local_count + 1 + height);
}

static inline bool handle_values(compiler *c, uint32_t count)
{
    c->values_handled += count;
    return require(&c->in, c->values_handled <= MAX_VALUES_HANDLED,
                   "its locals, and the values that its blocks, branches and calls pass, are over 16777216");
}

// Returns its index. After a failure there may be none such.
uint32_t emit(compiler *c, instruction in);
// Makes the next instruction one that may be jumped to, and returns its index.
uint32_t place_label(compiler *c);

void push_operand(compiler *c, operand value);
// Returns its slot.
uint16_t push(compiler *c, uint8_t type);
void push_all(compiler *c, wasm_bytes types);
void push_constant(compiler *c, uint8_t type, uint64_t value);
// Emits an instruction whose one result goes to `to`.
void push_result(compiler *c, uint8_t type, instruction in);
operand pop(compiler *c, uint8_t type);
// Brings the top `count` operands to their own slots.
void settle(compiler *c, uint32_t count);
// Settles and pops them, and returns the first one's slot.
uint16_t pop_all(compiler *c, wasm_bytes types);
// Fails unless the top operands have these types.
void check_top(compiler *c, wasm_bytes types);
void set_local(compiler *c, uint32_t local);

// Any instruction that is not about control flow.
void compile_operation(compiler *c, uint8_t op);
