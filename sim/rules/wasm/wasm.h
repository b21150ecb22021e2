// WebAssembly 2.0 without SIMD: a validator and an interpreter that give the same bits on every machine.
// Arithmetic makes only the canonical NaN, and time, memory and the stack are all bounded.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WASM_MAX_MODULE_BYTES (4u << 20)
#define WASM_PAGE_BYTES 65536u

// A value of any type is 64 bits: a number's own with zeroes above them, or 0 for a null reference.
typedef enum wasm_value_type {
    WASM_I32 = 0x7f,
    WASM_I64 = 0x7e,
    WASM_F32 = 0x7d,
    WASM_F64 = 0x7c,
    WASM_FUNCREF = 0x70,
    WASM_EXTERNREF = 0x6f,
} wasm_value_type;

typedef enum wasm_space {
    WASM_FUNCTION,
    WASM_TABLE,
    WASM_MEMORY,
    WASM_GLOBAL,
    WASM_SPACE_COUNT,
} wasm_space;

// Names, and lists of wasm_value_type.
typedef struct wasm_bytes {
    const unsigned char *bytes;
    uint32_t size;
} wasm_bytes;

typedef struct wasm_signature {
    wasm_bytes parameters, results;
} wasm_signature;

typedef struct wasm_import {
    wasm_bytes module, name;
    wasm_space space;
    uint32_t index; // in that space
} wasm_import;

#define WASM_NO_FUNCTION UINT32_MAX

typedef struct wasm_error {
    const char *reason; // a static phrase
    uint32_t function;  // that is invalid or that trapped, or WASM_NO_FUNCTION
    uint32_t offset;    // in the module's bytes, if it was refused
} wasm_error;

// Two reasons that a host may compare with.
extern const char wasm_no_memory[], wasm_no_fuel[];

// ---- Modules: immutable, so instances on any thread may share one ----

typedef struct wasm_module wasm_module;

// Copies the bytes. NULL on failure.
wasm_module *wasm_load(const void *bytes, size_t size, wasm_error *error);
void wasm_free_module(wasm_module *module);

wasm_bytes wasm_source(const wasm_module *module);
// NULL past the last.
const wasm_import *wasm_import_at(const wasm_module *module, uint32_t i);
// `bytes` is NULL past the last.
wasm_bytes wasm_export_name(const wasm_module *module, uint32_t i);
bool wasm_find_export(const wasm_module *module, wasm_bytes name, wasm_space space, uint32_t *index);
const wasm_signature *wasm_signature_of(const wasm_module *module, uint32_t function);
// From the name section or else an export, and empty if it has neither. It may hold any bytes.
wasm_bytes wasm_function_name(const wasm_module *module, uint32_t function);

bool wasm_bytes_equal(wasm_bytes a, wasm_bytes b);
bool wasm_is_utf8(wasm_bytes text);

// ---- Instances ----

typedef struct wasm_instance wasm_instance;

typedef struct wasm_host {
    // Runs the imported function with that index. `values` holds its arguments and takes its results. Returns
    // NULL, or a static reason to trap. It may not call into the same instance.
    const char *(*call)(void *user, wasm_instance *instance, uint32_t function, uint64_t *values);
    void *user;
    const uint64_t *globals; // the values of imported ones, by index
    uint32_t max_pages;      // all reserved at once, so that a call allocates nothing
    uint32_t max_table_size;
} wasm_host;

// The host has checked the imports' types. An imported table, memory or global is the instance's own, and not
// shared. Runs the start function on `fuel`. NULL on failure.
wasm_instance *wasm_instantiate(const wasm_module *module, const wasm_host *host, uint64_t *fuel,
                                wasm_error *error);
void wasm_free_instance(wasm_instance *self);

// `values` holds the arguments and takes the results. Entering a function, or a pass of a loop, takes a unit
// of `*fuel` for each of its instructions outside inner loops. Bulk instructions pay by the 8 bytes, and a
// first write pays for being restored. False after a trap.
bool wasm_call(wasm_instance *self, uint32_t function, uint64_t *values, uint64_t *fuel, wasm_error *error);

// Keeps the memory, globals and tables as they are now, once. False if there is no memory for that.
bool wasm_save(wasm_instance *self);
// Goes back to what was kept, in a time that follows what has been written since.
void wasm_restore(wasm_instance *self);

uint64_t wasm_global(const wasm_instance *self, uint32_t index);

// For a host's functions. The memory is little-endian. Each is NULL, or false, if there is not that much.
const unsigned char *wasm_readable(const wasm_instance *self, uint32_t address, uint64_t size);
unsigned char *wasm_writable(wasm_instance *self, uint32_t address, uint64_t size);
bool wasm_spend(wasm_instance *self, uint64_t fuel);
