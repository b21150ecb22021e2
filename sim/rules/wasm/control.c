// Compiles functions, and their blocks, branches and calls.
#include "sim/rules/wasm/compiler.h"

#include <stdlib.h>
#include <string.h>

#define EMPTY_BLOCK 0x40
#define LOCALS_A_FUEL 4
#define MOVES_A_FUEL 2

static control *innermost(compiler *c)
{
    return &c->controls[c->depth - 1];
}

static wasm_signature read_block_type(compiler *c)
{
    wasm_reader *in = &c->in;
    const unsigned char *first = in->at;
    int64_t index = read_signed(in, 33);
    if (has_failed(in) || *first == EMPTY_BLOCK)
        return (wasm_signature){0};
    if (index >= 0)
        return require(in, index < c->module->type_count, "a type does not exist")
                   ? c->module->types[index].signature
                   : (wasm_signature){0};
    in->at = first;
    read_value_type(in);
    return (wasm_signature){.results = {first, 1}};
}

static void open_block(compiler *c, uint8_t op)
{
    control block = {op, .signature = read_block_type(c), .meter = innermost(c)->meter, .jumps = NOWHERE,
                     .else_jump = NOWHERE};
    operand condition = op == OP_IF ? pop(c, WASM_I32) : (operand){0};
    settle(c, c->height); // a local may change on only some paths through the block
    pop_all(c, block.signature.parameters);
    block.height = c->height;
    if (op == OP_IF)
        block.else_jump = emit(c, (instruction){.op = OP_JUMP_UNLESS, .a = condition.slot, .x = NOWHERE});
    if (op == OP_LOOP) {
        place_label(c);
        block.meter = emit(c, (instruction){.op = OP_FUEL});
    }
    if (require(&c->in, c->depth < MAX_NESTING, "blocks are nested more than 4096 deep"))
        c->controls[c->depth++] = block;
    push_all(c, block.signature.parameters);
}

static void land_jumps(compiler *c, uint32_t jump)
{
    uint32_t here = jump == NOWHERE ? 0 : place_label(c);
    while (jump != NOWHERE && !has_failed(&c->in)) {
        uint32_t next = c->module->code[jump].x;
        c->module->code[jump].x = here;
        jump = next;
    }
}

static void take_results(compiler *c)
{
    pop_all(c, innermost(c)->signature.results);
    require(&c->in, c->height == innermost(c)->height, "a block leaves more operands than its type says");
}

static void pay_for_moves(compiler *c, uint32_t count)
{
    if (!has_failed(&c->in))
        c->module->code[innermost(c)->meter].x += count / MOVES_A_FUEL;
}

static void jump_to(compiler *c, control *target, instruction jump)
{
    jump.x = target->op == OP_LOOP ? target->meter : target->jumps;
    uint32_t at = emit(c, jump);
    target->jumps = target->op == OP_LOOP ? NOWHERE : at;
}

static void begin_else(compiler *c)
{
    control *block = innermost(c);
    take_results(c);
    if (!require(&c->in, block->op == OP_IF, "an else has no if"))
        return;
    jump_to(c, block, (instruction){.op = OP_JUMP});
    land_jumps(c, block->else_jump);
    block->op = OP_ELSE;
    block->else_jump = NOWHERE;
    block->unreachable = false;
    push_all(c, block->signature.parameters);
}

static void close_block(compiler *c)
{
    const control *block = innermost(c);
    const wasm_signature *type = &block->signature;
    take_results(c);
    require(&c->in, block->op != OP_IF || wasm_bytes_equal(type->parameters, type->results),
            "an if that has results has no else");
    land_jumps(c, block->else_jump);
    land_jumps(c, block->jumps);
    push_all(c, type->results);
    pay_for_moves(c, c->depth == 1 ? type->results.size : 0);
    if (--c->depth == 0)
        emit(c, (instruction){.op = OP_RETURN, .a = own_slot(c, 0), .b = (uint16_t)type->results.size});
}

static void end_reach(compiler *c)
{
    innermost(c)->unreachable = true;
    c->settled = c->height = innermost(c)->height;
}

static control *read_target(compiler *c)
{
    return innermost(c) - read_index(&c->in, c->depth, "a branch has no such label");
}

static wasm_bytes label_types(const control *target)
{
    return target->op == OP_LOOP ? target->signature.parameters : target->signature.results;
}

// A plain jump if the values that it takes along, which are settled, are where the target wants them.
static instruction branch_to(compiler *c, const control *target)
{
    uint32_t count = label_types(target).size;
    check_top(c, label_types(target));
    if (count == 0 || c->height <= target->height + count)
        return (instruction){.op = OP_JUMP};
    return (instruction){.op = OP_BR,
                         .to = own_slot(c, target->height),
                         .a = own_slot(c, c->height - count),
                         .b = (uint16_t)count};
}

static void compile_br(compiler *c, control *target)
{
    settle(c, label_types(target).size);
    pay_for_moves(c, label_types(target).size);
    jump_to(c, target, branch_to(c, target));
    end_reach(c);
}

static void compile_br_if(compiler *c)
{
    control *target = read_target(c);
    operand condition = pop(c, WASM_I32);
    pop_all(c, label_types(target));
    push_all(c, label_types(target));
    instruction branch = branch_to(c, target);
    if (branch.op == OP_JUMP) {
        jump_to(c, target, (instruction){.op = OP_JUMP_IF, .a = condition.slot});
        return;
    }
    pay_for_moves(c, branch.b);
    uint32_t skip = emit(c, (instruction){.op = OP_JUMP_UNLESS, .a = condition.slot, .x = NOWHERE});
    jump_to(c, target, branch);
    land_jumps(c, skip);
}

// It is followed by one branch for each label.
static void compile_br_table(compiler *c)
{
    uint32_t count = read_count(&c->in, UINT32_MAX, ""), arity = 0;
    operand index = pop(c, WASM_I32);
    settle(c, c->height);
    emit(c, (instruction){.op = OP_BR_TABLE, .a = index.slot, .x = count});
    for (uint32_t i = 0; i <= count && !has_failed(&c->in); i++) {
        control *target = read_target(c);
        require(&c->in, i == 0 || arity == label_types(target).size, "a br_table's labels differ in arity");
        arity = label_types(target).size;
        jump_to(c, target, branch_to(c, target));
    }
    pay_for_moves(c, arity);
    end_reach(c);
}

// The callee's frame begins at its first argument, and its results are left there.
static void compile_call(compiler *c, uint8_t op)
{
    const wasm_module *module = c->module;
    instruction call = {.op = op};
    if (op == OP_CALL) {
        call.x = read_index(&c->in, module->counts[WASM_FUNCTION], "a function does not exist");
    } else {
        call.x = read_index(&c->in, module->type_count, "a type does not exist");
        call.c = (uint16_t)read_index(&c->in, module->counts[WASM_TABLE], "a table does not exist");
        call.b = pop(c, WASM_I32).slot;
    }
    if (has_failed(&c->in) || !require(&c->in, op == OP_CALL || module->tables[call.c].type == WASM_FUNCREF,
                                       "call_indirect's table does not hold functions"))
        return;
    const function_type *type = op == OP_CALL ? module->functions[call.x].type : &module->types[call.x];
    call.x = op == OP_CALL ? call.x : type->id;
    call.a = pop_all(c, type->signature.parameters);
    emit(c, call);
    push_all(c, type->signature.results);
}

static void compile_instruction(compiler *c, uint8_t op)
{
    switch (op) {
    case OP_UNREACHABLE:
        emit(c, (instruction){.op = op});
        end_reach(c);
        break;
    case OP_NOP:
        break;
    case OP_BLOCK:
    case OP_LOOP:
    case OP_IF:
        open_block(c, op);
        break;
    case OP_ELSE:
        begin_else(c);
        break;
    case OP_END:
        close_block(c);
        break;
    case OP_BR:
    case OP_RETURN:
        compile_br(c, op == OP_BR ? read_target(c) : c->controls);
        break;
    case OP_BR_IF:
        compile_br_if(c);
        break;
    case OP_BR_TABLE:
        compile_br_table(c);
        break;
    case OP_CALL:
    case OP_CALL_INDIRECT:
        compile_call(c, op);
        break;
    default:
        compile_operation(c, op);
    }
}

static void read_locals(compiler *c, wasm_bytes parameters)
{
    memcpy(c->locals, parameters.bytes, parameters.size);
    c->local_count = parameters.size;
    for (uint32_t runs = read_count(&c->in, UINT32_MAX, ""); runs > 0; runs--) {
        uint32_t count = read_u32(&c->in);
        uint8_t type = read_value_type(&c->in);
        if (!require(&c->in, count <= MAX_LOCALS - c->local_count, "a function has more than 50000 locals"))
            return;
        memset(c->locals + c->local_count, type, count);
        c->local_count += count;
    }
    handle_values(c, c->local_count);
}

static void compile_function(compiler *c, wasm_function *function)
{
    const wasm_signature *signature = &function->type->signature;
    read_locals(c, signature->parameters);
    c->height = c->max_height = c->settled = 0;
    c->next = (instruction){.constant_slot = (uint16_t)c->local_count};
    function->start = emit(c, (instruction){.op = OP_FUEL, .x = c->local_count / LOCALS_A_FUEL});
    c->controls[0] = (control){OP_BLOCK, .signature.results = signature->results, .meter = function->start,
                               .jumps = NOWHERE, .else_jump = NOWHERE};
    for (c->depth = 1; c->depth > 0 && !has_failed(&c->in);) {
        c->module->code[innermost(c)->meter].x++;
        compile_instruction(c, read_byte(&c->in));
    }
    require(&c->in, c->in.at == c->in.end, "a function goes on past its end");
    function->local_count = c->local_count;
    function->frame_size = own_slot(c, c->max_height);
}

void compile_functions(wasm_module *module, wasm_reader *in)
{
    uint32_t first = module->imported[WASM_FUNCTION], end = module->counts[WASM_FUNCTION];
    compiler *c = calloc(1, sizeof *c);
    require(in, read_u32(in) == end - first, "it has another number of functions than of bodies");
    for (uint32_t i = first; require(in, c, wasm_no_memory) && c && i < end; i++) {
        c->module = module;
        c->in = read_part(in);
        compile_function(c, &module->functions[i]);
        in->error->function = has_failed(in) ? i : WASM_NO_FUNCTION;
    }
    free(c);
}
