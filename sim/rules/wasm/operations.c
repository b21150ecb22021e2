// Compiles the instructions that compute, load and store.
#include "sim/rules/wasm/compiler.h"

#define PREFIX 0xfc
#define SIMD_PREFIX 0xfd

enum {
    I32 = WASM_I32,
    I64 = WASM_I64,
    F32 = WASM_F32,
    F64 = WASM_F64
};

#define TYPES(...)                                                                                           \
    (wasm_bytes)                                                                                             \
    {                                                                                                        \
        (const unsigned char[]){__VA_ARGS__}, sizeof(const unsigned char[])                                  \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

// Each row holds for the opcodes up to the next one's. A `result` of 0 marks those that are not numeric.
static const struct numeric_run {
    uint8_t first, result, operand, operand_count;
} numeric_runs[] = {
    // clang-format off
    {0},
    {OP_I32_EQZ, I32, I32, 1}, {OP_I32_COMPARE, I32, I32, 2}, {OP_I64_EQZ, I32, I64, 1}, {OP_I64_COMPARE, I32, I64, 2},
    {OP_F32_COMPARE, I32, F32, 2}, {OP_F64_COMPARE, I32, F64, 2},
    {OP_I32_ARITHMETIC, I32, I32, 1}, {OP_I32_ARITHMETIC + INT_ADD, I32, I32, 2},
    {OP_I64_ARITHMETIC, I64, I64, 1}, {OP_I64_ARITHMETIC + INT_ADD, I64, I64, 2},
    {OP_F32_ARITHMETIC, F32, F32, 1}, {OP_F32_ARITHMETIC + FLOAT_ADD, F32, F32, 2},
    {OP_F64_ARITHMETIC, F64, F64, 1}, {OP_F64_ARITHMETIC + FLOAT_ADD, F64, F64, 2},
    {OP_I32_WRAP, I32, I64, 1}, {OP_I32_TRUNC, I32, F32, 1}, {OP_I32_TRUNC + 2, I32, F64, 1},
    {OP_I64_EXTEND_S, I64, I32, 1}, {OP_I64_TRUNC, I64, F32, 1}, {OP_I64_TRUNC + 2, I64, F64, 1},
    {OP_F32_CONVERT, F32, I32, 1}, {OP_F32_CONVERT + 2, F32, I64, 1}, {OP_F32_DEMOTE, F32, F64, 1},
    {OP_F64_CONVERT, F64, I32, 1}, {OP_F64_CONVERT + 2, F64, I64, 1}, {OP_F64_PROMOTE, F64, F32, 1},
    {OP_I32_REINTERPRET, I32, F32, 1}, {OP_I64_REINTERPRET, I64, F64, 1},
    {OP_F32_REINTERPRET, F32, I32, 1}, {OP_F64_REINTERPRET, F64, I64, 1},
    {OP_I32_EXTEND8, I32, I32, 1}, {OP_I64_EXTEND8, I64, I64, 1}, {OP_I64_EXTEND32 + 1},
    {OP_I32_TRUNC_SAT, I32, F32, 1}, {OP_I32_TRUNC_SAT + 2, I32, F64, 1},
    {OP_I64_TRUNC_SAT, I64, F32, 1}, {OP_I64_TRUNC_SAT + 2, I64, F64, 1}, {OP_MEMORY_INIT},
    // clang-format on
};

static bool compile_numeric(compiler *c, uint8_t op)
{
    const struct numeric_run *run = numeric_runs + sizeof numeric_runs / sizeof *run - 1;
    while (run->first > op)
        run--;
    if (!run->result)
        return false;
    operand b = pop(c, run->operand), a = run->operand_count == 2 ? pop(c, run->operand) : b;
    if (op == OP_I64_EXTEND_U || (op >= OP_I32_REINTERPRET && op <= OP_F64_REINTERPRET))
        push_operand(c, (operand){run->result, a.slot}); // the bits stay as they are
    else
        push_result(c, run->result, (instruction){.op = op, .a = a.slot, .b = b.slot});
    return true;
}

static void require_memory(compiler *c)
{
    require(&c->in, c->module->counts[WASM_MEMORY], "it uses a memory, but has none");
}

static void compile_access(compiler *c, uint8_t op)
{
    static const struct {
        uint8_t type, log2_size;
    } accesses[] = {
        {I32, 2}, {I64, 3}, {F32, 2}, {F64, 3}, {I32, 0}, {I32, 0}, {I32, 1}, {I32, 1},
        {I64, 0}, {I64, 0}, {I64, 1}, {I64, 1}, {I64, 2}, {I64, 2}, {I32, 2}, {I64, 3},
        {F32, 2}, {F64, 3}, {I32, 0}, {I32, 1}, {I64, 0}, {I64, 1}, {I64, 2},
    };
    uint8_t type = accesses[op - OP_I32_LOAD].type;
    require_memory(c);
    read_index(&c->in, accesses[op - OP_I32_LOAD].log2_size + 1u,
               "an access is aligned to more than its size");
    instruction access = {.op = op, .x = read_u32(&c->in)};
    access.b = op >= OP_I32_STORE ? pop(c, type).slot : 0;
    access.a = pop(c, I32).slot;
    if (op >= OP_I32_STORE)
        emit(c, access);
    else
        push_result(c, type, access);
}

static void compile_select(compiler *c, uint8_t op)
{
    wasm_reader *in = &c->in;
    require(in, op == OP_SELECT || read_u32(in) == 1, "a select has other than one type");
    uint8_t type = op == OP_SELECT ? ANY_TYPE : read_value_type(in);
    operand condition = pop(c, I32), b = pop(c, type), a = pop(c, type ? type : b.type);
    type = type ? type : b.type ? b.type : a.type;
    require(in, op != OP_SELECT || !is_reference(type), "a select of references has no type");
    push_result(c, type, (instruction){.op = OP_SELECT, .a = a.slot, .b = b.slot, .c = condition.slot});
}

static void compile_local(compiler *c, uint8_t op)
{
    uint32_t local = read_index(&c->in, c->local_count, "a local does not exist");
    if (has_failed(&c->in))
        return;
    if (op != OP_LOCAL_GET)
        set_local(c, local);
    if (op != OP_LOCAL_SET)
        push_operand(c, (operand){c->locals[local], (uint16_t)local});
}

static void compile_global(compiler *c, uint8_t op)
{
    uint32_t index = read_index(&c->in, c->module->counts[WASM_GLOBAL], "a global does not exist");
    if (has_failed(&c->in))
        return;
    const global_type *global = &c->module->globals[index];
    if (op == OP_GLOBAL_GET)
        push_result(c, global->type, (instruction){.op = op, .x = index});
    else if (require(&c->in, global->is_mutable, "a constant global is set"))
        emit(c, (instruction){.op = op, .a = pop(c, global->type).slot, .x = index});
}

static void compile_reference(compiler *c, uint8_t op)
{
    wasm_reader *in = &c->in;
    if (op == OP_REF_NULL) {
        push_constant(c, read_reference_type(in), 0);
    } else if (op == OP_REF_FUNC) {
        uint32_t function = read_index(in, c->module->counts[WASM_FUNCTION], "a function does not exist");
        require(in, c->module->functions[function].declared,
                "ref.func names a function that is not declared");
        push_constant(c, WASM_FUNCREF, function + 1);
    } else {
        operand value = pop(c, ANY_TYPE);
        require(in, value.type == ANY_TYPE || is_reference(value.type), "ref.is_null is given a number");
        push_result(c, I32, (instruction){.op = OP_I64_EQZ, .a = value.slot});
    }
}

// The rarer instructions take their operands from `a` on, and leave any result there.
static void emit_bulk(compiler *c, instruction in, wasm_bytes operands, uint8_t result)
{
    in.a = pop_all(c, operands);
    emit(c, in);
    if (result)
        push(c, result);
}

static void compile_memory(compiler *c, uint8_t op)
{
    wasm_reader *in = &c->in;
    instruction bulk = {.op = op};
    if (op == OP_MEMORY_INIT || op == OP_DATA_DROP) {
        require(in, c->module->has_data_count, "it has no data count section");
        bulk.x = read_index(in, c->module->data_count, "a data segment does not exist");
    }
    for (int memories = op == OP_MEMORY_COPY ? 2 : op != OP_DATA_DROP; memories > 0; memories--) {
        require_memory(c);
        require(in, read_byte(in) == 0, "it uses a second memory");
    }
    wasm_bytes operands = TYPES(I32, I32, I32);
    operands.size = op == OP_MEMORY_SIZE || op == OP_DATA_DROP ? 0 : op == OP_MEMORY_GROW ? 1 : 3;
    emit_bulk(c, bulk, operands, op == OP_MEMORY_SIZE || op == OP_MEMORY_GROW ? I32 : 0);
}

// `c` is the table, and `x` the segment or table that is copied from.
static void compile_table(compiler *c, uint8_t op)
{
    static const char no_table[] = "a table does not exist";
    const wasm_module *module = c->module;
    instruction bulk = {.op = op};
    if (op == OP_TABLE_INIT || op == OP_ELEM_DROP)
        bulk.x = read_index(&c->in, module->element_count, "an element segment does not exist");
    if (op != OP_ELEM_DROP)
        bulk.c = (uint16_t)read_index(&c->in, module->counts[WASM_TABLE], no_table);
    if (op == OP_TABLE_COPY)
        bulk.x = read_index(&c->in, module->counts[WASM_TABLE], no_table);
    if (has_failed(&c->in))
        return;
    uint8_t type = op == OP_ELEM_DROP ? 0 : module->tables[bulk.c].type;
    if (op == OP_TABLE_INIT || op == OP_TABLE_COPY) {
        require(&c->in,
                type == (op == OP_TABLE_INIT ? module->elements[bulk.x].type : module->tables[bulk.x].type),
                "a table is given elements of another type");
        emit_bulk(c, bulk, TYPES(I32, I32, I32), 0);
    } else if (op == OP_TABLE_GROW) {
        emit_bulk(c, bulk, TYPES(type, I32), I32);
    } else {
        wasm_bytes operands = TYPES(I32, type, I32);
        operands.size = op == OP_TABLE_GET ? 1 : op == OP_TABLE_SET ? 2 : op == OP_TABLE_FILL ? 3 : 0;
        emit_bulk(c, bulk, operands, op == OP_TABLE_GET ? type : op == OP_TABLE_SIZE ? I32 : 0);
    }
}

static bool is_within(uint8_t op, opcode first, opcode last)
{
    return op >= first && op <= last;
}

void compile_operation(compiler *c, uint8_t op)
{
    static const char unknown[] = "an instruction is not one of WebAssembly 2.0";
    uint8_t type;
    require(&c->in, op != SIMD_PREFIX, "it uses SIMD; build it without");
    require(&c->in, op < OP_PREFIXED || op == PREFIX, unknown);
    if (op == PREFIX)
        op = (uint8_t)(OP_PREFIXED + read_index(&c->in, OP_TABLE_FILL - OP_PREFIXED + 1, unknown));
    if (has_failed(&c->in) || compile_numeric(c, op))
        return;
    if (op == OP_DROP) {
        pop(c, ANY_TYPE);
    } else if (is_within(op, OP_I32_CONST, OP_F64_CONST)) {
        uint64_t value = read_number(&c->in, op, &type);
        push_constant(c, type, value);
    } else if (is_within(op, OP_LOCAL_GET, OP_LOCAL_TEE)) {
        compile_local(c, op);
    } else if (is_within(op, OP_GLOBAL_GET, OP_GLOBAL_SET)) {
        compile_global(c, op);
    } else if (is_within(op, OP_I32_LOAD, OP_I64_STORE32)) {
        compile_access(c, op);
    } else if (is_within(op, OP_SELECT, OP_SELECT_TYPED)) {
        compile_select(c, op);
    } else if (is_within(op, OP_REF_NULL, OP_REF_FUNC)) {
        compile_reference(c, op);
    } else if (is_within(op, OP_MEMORY_SIZE, OP_MEMORY_GROW) ||
               is_within(op, OP_MEMORY_INIT, OP_MEMORY_FILL)) {
        compile_memory(c, op);
    } else if (require(&c->in,
                       is_within(op, OP_TABLE_GET, OP_TABLE_SET) ||
                           is_within(op, OP_TABLE_INIT, OP_TABLE_FILL),
                       unknown)) {
        compile_table(c, op);
    }
}
