// The functions that a module may import. Their table is the one description of the interface: the check of a
// module's imports, the SDKs and the manual's list all come from it.
#pragma once

#include <string.h>

#include "sim/rules/rules.h"

// What imports are from. A later interface has another name, and this one stays.
#define INTERFACE_NAME "orrery_1"

// Takes its arguments from `values`, and leaves its result in the first. Returns NULL, or why the hook traps.
typedef const char *call_function(rules *r, uint64_t *values);

// A parameter is a type and a name. An `int` or a `bool` is an i32, a `number` an f64 and a `vector` three.
// The rest are an address and a size in bytes, as two i32: `text` and `numbers` that the call reads, a
// `buffer` for text and `ids` that it writes, and the records that rules_records names.
typedef struct rules_call {
    const char *name;
    const char *result; // "int", "bool", "number" or ""
    const char *parameters;
    uint32_t hooks; // 1 << hook_id for each that may call it
    uint32_t fuel;
    call_function *run;
    const char *help;
} rules_call;

#define IN_SETUP (1U << HOOK_SETUP)
#define IN_FRAME (1U << HOOK_FRAME)
#define IN_EVENT (1U << HOOK_EVENT)
#define IN_ANY ((1U << HOOK_COUNT) - 1)
#define IN_PLAY (IN_ANY & ~IN_SETUP)

// Each group is in the file of that name, and ends in a call whose name is NULL.
extern const rules_call declare_calls[], state_calls[], frame_calls[], view_calls[], command_calls[],
    event_calls[], math_calls[];
// These end in NULL.
extern const rules_call *const call_groups[];
extern const orr_record *const rules_records[];
extern const orr_record entity_view_record, hit_view_record, event_view_record;

// Their `run` is NULL: a module exports them.
extern const rules_call rules_hooks[HOOK_COUNT];

const rules_call *find_call(wasm_bytes name);
bool has_signature(const rules_call *call, const wasm_signature *signature);

// The host's side of every import.
const char *run_call(void *r, wasm_instance *instance, uint32_t function, uint64_t *values);

// ---- Arguments and results ----

static inline double number_of(uint64_t value)
{
    double number;
    memcpy(&number, &value, sizeof number);
    return number;
}

static inline vec3 vector_of(const uint64_t *values)
{
    return (vec3){number_of(values[0]), number_of(values[1]), number_of(values[2])};
}

// Processors differ in the bits of a NaN.
static inline uint64_t canonical_bits(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return number == number ? bits : UINT64_C(0x7ff8) << 48;
}

static inline const char *give_number(uint64_t *values, double number)
{
    values[0] = canonical_bits(number);
    return NULL;
}

static inline const char *give_int(uint64_t *values, uint32_t whole)
{
    values[0] = whole;
    return NULL;
}

extern const char bad_address[], bad_handle[];

// Each `span` is two arguments: an address and a size.

// UTF-8 with no zero, of at most MAX_TEXT_BYTES.
const char *read_text(const rules *r, const uint64_t *span, wasm_bytes *text);
// Writes as much of a record as fits, so that it can grow at its end. It has no padding.
const char *write_struct(rules *r, const uint64_t *span, const orr_record *record, const void *value);

// Traps with a refusal's reason, after the name of its field.
const char *trap_with(rules *r, const orr_error *refusal);

// Stores a number in a field's type. False if it is out of range, or not whole where it must be.
bool store_number(const orr_field *field, void *item, double number);
const char *set_property(rules *r, const property *changed, orr_entity_def *def, double value);

// What follows the place among the numbers of an ORR_ARGUMENT_NEW_ENTITY.
#define NEW_ENTITY_FIELD_COUNT 3
extern const orr_field new_entity_fields[NEW_ENTITY_FIELD_COUNT];
