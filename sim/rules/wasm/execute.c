// The interpreter's loop. It is one long function, so that its few variables stay in registers.
#include "sim/rules/wasm/instance.h"
#include "sim/rules/wasm/numerics.h"

const char wasm_no_fuel[] = "it ran out of fuel";
static const char too_deep[] = "calls are nested too deeply";

#define A slots[in->a]
#define B slots[in->b]

#define TRAP_UNLESS(condition, reason)                                                                       \
    if (!(condition))                                                                                        \
    return stop(self, in, reason)
#define GIVES(op, value)                                                                                     \
    case op:                                                                                                 \
        slots[in->to] = (value);                                                                             \
        continue

// clang-format off
#define LOAD(stored, widened)                                                                    \
    TRAP_UNLESS(A + in->x + sizeof(stored) <= memory_size, memory_out_of_bounds);                \
    slots[in->to] = (widened)(stored)load_bytes(memory + (size_t)(A + in->x), sizeof(stored));   \
    continue

#define STORE(size)                                                                              \
    TRAP_UNLESS(A + in->x + (size) <= memory_size, memory_out_of_bounds);                        \
    mark_dirty(self, (uint32_t)((A + in->x) >> BLOCK_SHIFT));                                    \
    store_bytes(memory + (size_t)(A + in->x), B, size);                                          \
    continue

// U and S are the unsigned and signed types of that many bits.
#define INTEGER_CASES(compare, arithmetic, U, S, bits)                                           \
    GIVES((compare) + INT_EQ, A == B);                                                           \
    GIVES((compare) + INT_NE, A != B);                                                           \
    GIVES((compare) + INT_LT_S, (S)A < (S)B);                                                    \
    GIVES((compare) + INT_LT_U, A < B);                                                          \
    GIVES((compare) + INT_GT_S, (S)A > (S)B);                                                    \
    GIVES((compare) + INT_GT_U, A > B);                                                          \
    GIVES((compare) + INT_LE_S, (S)A <= (S)B);                                                   \
    GIVES((compare) + INT_LE_U, A <= B);                                                         \
    GIVES((compare) + INT_GE_S, (S)A >= (S)B);                                                   \
    GIVES((compare) + INT_GE_U, A >= B);                                                         \
    GIVES((arithmetic) + INT_CLZ, (U)(A ? __builtin_clzll(A) - (64 - (bits)) : (bits)));         \
    GIVES((arithmetic) + INT_CTZ, (U)(A ? __builtin_ctzll(A) : (bits)));                         \
    GIVES((arithmetic) + INT_POPCNT, (U)__builtin_popcountll(A));                                \
    GIVES((arithmetic) + INT_ADD, (U)(A + B));                                                   \
    GIVES((arithmetic) + INT_SUB, (U)(A - B));                                                   \
    GIVES((arithmetic) + INT_MUL, (U)(A * B));                                                   \
    GIVES((arithmetic) + INT_AND, A & B);                                                        \
    GIVES((arithmetic) + INT_OR, A | B);                                                         \
    GIVES((arithmetic) + INT_XOR, A ^ B);                                                        \
    GIVES((arithmetic) + INT_SHL, (U)(A << B % (bits)));                                         \
    GIVES((arithmetic) + INT_SHR_S, (U)((S)A >> B % (bits)));                                    \
    GIVES((arithmetic) + INT_SHR_U, A >> B % (bits));                                            \
    GIVES((arithmetic) + INT_ROTL, (U)(A << B % (bits) | A >> -B % (bits)));                     \
    GIVES((arithmetic) + INT_ROTR, (U)(A >> B % (bits) | A << -B % (bits)));                     \
    case (arithmetic) + INT_DIV_S:                                                               \
        TRAP_UNLESS(B != 0, divided_by_zero);                                                    \
        TRAP_UNLESS((S)B != -1 || A != (U)1 << ((bits) - 1), "a signed division overflows");     \
        slots[in->to] = (U)((S)A / (S)B);                                                        \
        continue;                                                                                \
    case (arithmetic) + INT_REM_S:                                                               \
        TRAP_UNLESS(B != 0, divided_by_zero);                                                    \
        slots[in->to] = (S)B == -1 ? 0 : (U)((S)A % (S)B);                                       \
        continue;                                                                                \
    case (arithmetic) + INT_DIV_U:                                                               \
    case (arithmetic) + INT_REM_U:                                                               \
        TRAP_UNLESS(B != 0, divided_by_zero);                                                    \
        slots[in->to] = in->op == (arithmetic) + INT_DIV_U ? (U)A / (U)B : (U)A % (U)B;          \
        continue

// `as` and `from` turn values into numbers of type T and back. Rounding, and the square root, give a float
// the same result through a double.
#define FLOAT_CASES(compare, arithmetic, convert, T, as, from, sign)                             \
    GIVES((compare) + FLOAT_EQ, as(A) == as(B));                                                 \
    GIVES((compare) + FLOAT_NE, as(A) != as(B));                                                 \
    GIVES((compare) + FLOAT_LT, as(A) < as(B));                                                  \
    GIVES((compare) + FLOAT_GT, as(A) > as(B));                                                  \
    GIVES((compare) + FLOAT_LE, as(A) <= as(B));                                                 \
    GIVES((compare) + FLOAT_GE, as(A) >= as(B));                                                 \
    GIVES((arithmetic) + FLOAT_ABS, A & ~(sign));                                                \
    GIVES((arithmetic) + FLOAT_NEG, A ^ (sign));                                                 \
    GIVES((arithmetic) + FLOAT_COPYSIGN, (A & ~(sign)) | (B & (sign)));                          \
    GIVES((arithmetic) + FLOAT_CEIL, from((T)ceil((double)as(A))));                              \
    GIVES((arithmetic) + FLOAT_FLOOR, from((T)floor((double)as(A))));                            \
    GIVES((arithmetic) + FLOAT_TRUNC, from((T)trunc((double)as(A))));                            \
    GIVES((arithmetic) + FLOAT_NEAREST, from((T)rint((double)as(A))));                           \
    GIVES((arithmetic) + FLOAT_SQRT, from((T)sqrt((double)as(A))));                              \
    GIVES((arithmetic) + FLOAT_ADD, from(as(A) + as(B)));                                        \
    GIVES((arithmetic) + FLOAT_SUB, from(as(A) - as(B)));                                        \
    GIVES((arithmetic) + FLOAT_MUL, from(as(A) * as(B)));                                        \
    GIVES((arithmetic) + FLOAT_DIV, from(as(A) / as(B)));                                        \
    GIVES((arithmetic) + FLOAT_MIN, from((T)float_min(as(A), as(B))));                           \
    GIVES((arithmetic) + FLOAT_MAX, from((T)-float_min(-as(A), -as(B))));                        \
    GIVES(convert, from((T)(int32_t)A));                                                         \
    GIVES((convert) + 1, from((T)(uint32_t)A));                                                  \
    GIVES((convert) + 2, from((T)(int64_t)A));                                                   \
    GIVES((convert) + 3, from((T)A))

#define TRUNCATION_CASES(first, bits, saturates)                                                 \
    case first: case (first) + 1: case (first) + 2: case (first) + 3:                            \
        TRAP_UNLESS(truncate_float((in->op - (first)) & 2 ? as_f64(A) : (double)as_f32(A), bits, \
                                   !((in->op - (first)) & 1), &slots[in->to]) || (saturates),    \
                    "a float is NaN or too large for an integer");                               \
        continue
// clang-format on

static bool stop(wasm_instance *self, const instruction *in, const char *reason)
{
    const wasm_module *module = self->module;
    uint32_t function = module->imported[WASM_FUNCTION];
    for (uint32_t count = module->counts[WASM_FUNCTION] - function; count > 1; count -= count / 2)
        function += module->code + module->functions[function + count / 2].start <= in ? count / 2 : 0;
    self->trap = (wasm_error){reason, function};
    return false;
}

// The arguments are in place. False if the stack has no room.
static inline bool enter(const wasm_instance *self, const wasm_function *function, uint64_t *slots)
{
    if ((ptrdiff_t)function->frame_size > self->stack + STACK_SLOTS - slots)
        return false;
    for (uint32_t i = function->type->signature.parameters.size; i < function->local_count; i++)
        slots[i] = 0;
    return true;
}

static inline void move_values(const instruction *in, uint64_t *slots)
{
    for (uint32_t i = 0; i < in->b; i++)
        slots[in->to + i] = slots[in->a + i];
}

static bool run(wasm_instance *self, const wasm_function *entry)
{
    static const char divided_by_zero[] = "an integer is divided by zero";
    const wasm_module *module = self->module;
    const instruction *const code = module->code, *next = code + entry->start;
    unsigned char *const memory = self->memory;
    uint64_t *slots = self->stack, memory_size = self->memory_size;
    call_frame *frame = self->frames;
    uint32_t callee;
    const char *trap;
    for (;;) {
        const instruction *in = next++;
        slots[in->constant_slot] = in->constant;
        // clang-format off
        switch (in->op) {
        case OP_UNREACHABLE: return stop(self, in, "it reached an unreachable instruction");
        case OP_NOP: continue;
        case OP_FUEL:
            if (self->fuel < in->x) {
                self->fuel = 0;
                return stop(self, in, wasm_no_fuel);
            }
            self->fuel -= in->x;
            continue;
        case OP_BR: move_values(in, slots); next = code + in->x; continue;
        case OP_JUMP: next = code + in->x; continue;
        case OP_JUMP_IF: if (A) next = code + in->x; continue;
        case OP_JUMP_UNLESS: if (!A) next = code + in->x; continue;
        case OP_BR_TABLE: next += A < in->x ? A : in->x; continue;
        case OP_RETURN:
            move_values(in, slots);
            if (frame == self->frames)
                return true;
            frame--;
            next = frame->resume;
            slots = frame->slots;
            continue;
        case OP_CALL: callee = in->x; break;
        case OP_CALL_INDIRECT:
            TRAP_UNLESS(B < self->table_sizes[in->c], table_out_of_bounds);
            callee = self->tables[in->c].items[B];
            TRAP_UNLESS(callee-- != 0, "a null function is called");
            TRAP_UNLESS(module->functions[callee].type->id == in->x, "a function is called with the wrong type");
            break;

        GIVES(OP_COPY, A);
        GIVES(OP_SELECT, slots[in->c] ? A : B);
        GIVES(OP_GLOBAL_GET, self->globals[in->x]);
        case OP_GLOBAL_SET: set_global(self, in->x, A); continue;

        case OP_I32_LOAD: case OP_F32_LOAD: case OP_I64_LOAD32_U: LOAD(uint32_t, uint32_t);
        case OP_I64_LOAD: case OP_F64_LOAD: LOAD(uint64_t, uint64_t);
        case OP_I32_LOAD8_U: case OP_I64_LOAD8_U: LOAD(uint8_t, uint32_t);
        case OP_I32_LOAD16_U: case OP_I64_LOAD16_U: LOAD(uint16_t, uint32_t);
        case OP_I32_LOAD8_S: LOAD(int8_t, uint32_t);
        case OP_I32_LOAD16_S: LOAD(int16_t, uint32_t);
        case OP_I64_LOAD8_S: LOAD(int8_t, uint64_t);
        case OP_I64_LOAD16_S: LOAD(int16_t, uint64_t);
        case OP_I64_LOAD32_S: LOAD(int32_t, uint64_t);
        case OP_I32_STORE8: case OP_I64_STORE8: STORE(1);
        case OP_I32_STORE16: case OP_I64_STORE16: STORE(2);
        case OP_I32_STORE: case OP_F32_STORE: case OP_I64_STORE32: STORE(4);
        case OP_I64_STORE: case OP_F64_STORE: STORE(8);

        case OP_I32_EQZ: GIVES(OP_I64_EQZ, A == 0);
        INTEGER_CASES(OP_I32_COMPARE, OP_I32_ARITHMETIC, uint32_t, int32_t, 32);
        INTEGER_CASES(OP_I64_COMPARE, OP_I64_ARITHMETIC, uint64_t, int64_t, 64);
        FLOAT_CASES(OP_F32_COMPARE, OP_F32_ARITHMETIC, OP_F32_CONVERT, float, as_f32, from_f32, UINT64_C(1) << 31);
        FLOAT_CASES(OP_F64_COMPARE, OP_F64_ARITHMETIC, OP_F64_CONVERT, double, as_f64, from_f64, UINT64_C(1) << 63);
        TRUNCATION_CASES(OP_I32_TRUNC, 32, false);
        TRUNCATION_CASES(OP_I64_TRUNC, 64, false);
        TRUNCATION_CASES(OP_I32_TRUNC_SAT, 32, true);
        TRUNCATION_CASES(OP_I64_TRUNC_SAT, 64, true);
        GIVES(OP_F32_DEMOTE, from_f32((float)as_f64(A)));
        GIVES(OP_F64_PROMOTE, from_f64((double)as_f32(A)));
        GIVES(OP_I32_WRAP, (uint32_t)A);
        GIVES(OP_I32_EXTEND8, (uint32_t)(int8_t)A);
        GIVES(OP_I32_EXTEND16, (uint32_t)(int16_t)A);
        GIVES(OP_I64_EXTEND8, (uint64_t)(int8_t)A);
        GIVES(OP_I64_EXTEND16, (uint64_t)(int16_t)A);
        case OP_I64_EXTEND_S: GIVES(OP_I64_EXTEND32, (uint64_t)(int32_t)A);

        default:
            trap = run_bulk(self, in, &A);
            TRAP_UNLESS(!trap, trap);
            memory_size = self->memory_size;
            continue;
        }
        // clang-format on
        if (callee < module->imported[WASM_FUNCTION]) {
            trap = self->host.call(self->host.user, self, callee, &A);
            TRAP_UNLESS(!trap, trap);
            continue;
        }
        TRAP_UNLESS(frame < self->frames + MAX_CALL_DEPTH && enter(self, &module->functions[callee], &A),
                    too_deep);
        *frame++ = (call_frame){next, slots};
        slots = &A;
        next = code + module->functions[callee].start;
    }
}

bool wasm_call(wasm_instance *self, uint32_t function, uint64_t *values, uint64_t *fuel, wasm_error *error)
{
    const wasm_function *entry = &self->module->functions[function];
    const wasm_signature *signature = &entry->type->signature;
    for (uint32_t i = 0; i < signature->parameters.size; i++)
        self->stack[i] = values[i];
    self->fuel = *fuel;
    self->trap = (wasm_error){.function = function};
    if (function < self->module->imported[WASM_FUNCTION])
        self->trap.reason = self->host.call(self->host.user, self, function, self->stack);
    else if (enter(self, entry, self->stack)) // as it must, since a frame has under 65536 slots
        run(self, entry);
    *fuel = self->fuel;
    *error = self->trap;
    for (uint32_t i = 0; !error->reason && i < signature->results.size; i++)
        values[i] = self->stack[i];
    return !error->reason;
}
