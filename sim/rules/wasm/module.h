// A module once it is decoded and validated.
#pragma once

#include "sim/rules/wasm/code.h"
#include "sim/rules/wasm/reader.h"

typedef struct function_type {
    wasm_signature signature;
    uint32_t id; // the same for equal ones
} function_type;

typedef struct wasm_function {
    const function_type *type;
    wasm_bytes name;
    uint32_t start, local_count, frame_size; // unless it is imported; `start` is an index of `code`
    bool declared;                           // ref.func may name it
} wasm_function;

// Of a table, or in pages of the memory.
typedef struct size_limits {
    uint32_t min, max;
} size_limits;

typedef struct table_type {
    uint8_t type;
    size_limits limits;
} table_type;

typedef struct constant {
    uint64_t value; // or the index of an imported global
    bool from_global;
} constant;

typedef struct global_type {
    uint8_t type;
    bool is_mutable;
    constant initial;
} global_type;

typedef struct wasm_export {
    wasm_bytes name;
    wasm_space space;
    uint32_t index;
} wasm_export;

typedef enum segment_mode {
    SEGMENT_ACTIVE,
    SEGMENT_PASSIVE,
    SEGMENT_DECLARATIVE,
} segment_mode;

// Of elements, or of data.
typedef struct segment {
    segment_mode mode;
    uint8_t type;
    uint32_t table, size;
    constant offset;
    const constant *elements;
    const unsigned char *bytes;
} segment;

struct wasm_module {
    wasm_bytes source;
    struct allocation *allocations;
    function_type *types;
    wasm_import *imports;
    wasm_export *exports;
    segment *elements, *data;
    uint32_t type_count, import_count, export_count, element_count, data_count;
    bool has_data_count;

    // Imported ones come first.
    wasm_function *functions;
    table_type *tables;
    size_limits memory;
    global_type *globals;
    uint32_t counts[WASM_SPACE_COUNT], imported[WASM_SPACE_COUNT];
    uint32_t start;

    instruction *code;
    uint32_t code_count, code_capacity;
};

// Validates and translates the code section.
void compile_functions(wasm_module *module, wasm_reader *in);
// Of a valid module, so that a trap need not search for a name.
void name_functions(wasm_module *module);
