// The compiler's operand stack and its output.
#include "sim/rules/wasm/compiler.h"

#include <stdlib.h>

// How far down set_local looks for the local's old value, before it settles everything.
#define MAX_UNSETTLED 16

static const char mismatch[] = "an instruction's operands are missing or of the wrong type";

static bool has_constant(const compiler *c)
{
    return c->next.constant_slot != c->local_count;
}

uint32_t emit(compiler *c, instruction in)
{
    wasm_module *module = c->module;
    if (module->code_count == module->code_capacity) {
        uint32_t capacity = 2 * module->code_capacity + 64;
        instruction *code = realloc(module->code, capacity * sizeof *code);
        if (!code)
            return require(&c->in, false, wasm_no_memory);
        module->code = code;
        module->code_capacity = capacity;
    }
    in.constant = c->next.constant;
    in.constant_slot = c->next.constant_slot;
    c->next = (instruction){.constant_slot = (uint16_t)c->local_count};
    c->last_result = NOWHERE;
    module->code[module->code_count] = in;
    return module->code_count++;
}

uint32_t place_label(compiler *c)
{
    if (has_constant(c))
        emit(c, (instruction){.op = OP_NOP});
    c->last_result = NOWHERE;
    return c->module->code_count;
}

void push_operand(compiler *c, operand value)
{
    if (!require(&c->in, c->height < MAX_OPERANDS, "a function holds more than 10000 operands at once"))
        return;
    c->operands[c->height++] = value;
    c->max_height = c->height > c->max_height ? c->height : c->max_height;
}

uint16_t push(compiler *c, uint8_t type)
{
    uint16_t slot = own_slot(c, c->height);
    push_operand(c, (operand){type, slot});
    return slot;
}

void push_all(compiler *c, wasm_bytes types)
{
    handle_values(c, types.size);
    for (uint32_t i = 0; i < types.size; i++)
        push(c, types.bytes[i]);
}

void push_constant(compiler *c, uint8_t type, uint64_t value)
{
    place_label(c);
    c->next = (instruction){.constant = value, .constant_slot = push(c, type)};
}

void push_result(compiler *c, uint8_t type, instruction in)
{
    in.to = push(c, type);
    c->last_result = emit(c, in);
}

static bool matches(uint8_t a, uint8_t b)
{
    return a == b || a == ANY_TYPE || b == ANY_TYPE;
}

operand pop(compiler *c, uint8_t type)
{
    const control *block = &c->controls[c->depth - 1];
    if (c->height == block->height) {
        require(&c->in, block->unreachable, mismatch);
        return (operand){ANY_TYPE, own_slot(c, c->height)};
    }
    operand top = c->operands[--c->height];
    c->settled = c->settled < c->height ? c->settled : c->height;
    require(&c->in, matches(top.type, type), mismatch);
    return top;
}

static void settle_one(compiler *c, uint32_t height)
{
    operand *value = &c->operands[height];
    if (value->slot != own_slot(c, height))
        emit(c, (instruction){.op = OP_COPY, .to = own_slot(c, height), .a = value->slot});
    value->slot = own_slot(c, height);
}

void settle(compiler *c, uint32_t count)
{
    bool all = count >= c->height - c->settled;
    for (uint32_t height = all ? c->settled : c->height - count; height < c->height; height++)
        settle_one(c, height);
    c->settled = all ? c->height : c->settled;
}

uint16_t pop_all(compiler *c, wasm_bytes types)
{
    handle_values(c, types.size);
    settle(c, types.size);
    for (uint32_t i = types.size; i > 0; i--)
        pop(c, types.bytes[i - 1]);
    return own_slot(c, c->height);
}

void check_top(compiler *c, wasm_bytes types)
{
    const control *block = &c->controls[c->depth - 1];
    uint32_t held = c->height - block->height;
    handle_values(c, types.size);
    require(&c->in, held >= types.size || block->unreachable, mismatch);
    for (uint32_t i = 1; i <= types.size && i <= held; i++)
        require(&c->in, matches(c->operands[c->height - i].type, types.bytes[types.size - i]), mismatch);
}

void set_local(compiler *c, uint32_t local)
{
    operand value = pop(c, c->locals[local]);
    if (c->height - c->settled > MAX_UNSETTLED)
        settle(c, c->height);
    for (uint32_t height = c->settled; height < c->height; height++)
        if (c->operands[height].slot == local)
            settle_one(c, height);
    bool is_temporary = value.slot > c->local_count && !has_failed(&c->in);
    if (is_temporary && c->next.constant_slot == value.slot)
        c->next.constant_slot = (uint16_t)local;
    else if (is_temporary && c->last_result != NOWHERE && c->module->code[c->last_result].to == value.slot)
        c->module->code[c->last_result].to = (uint16_t)local;
    else
        emit(c, (instruction){.op = OP_COPY, .to = (uint16_t)local, .a = value.slot});
}
