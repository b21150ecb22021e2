// What a running module holds.
#pragma once

#include "sim/rules/wasm/module.h"

#define MAX_CALL_DEPTH 1024
#define STACK_SLOTS 131072
// Memory is restored in blocks of 1 << BLOCK_SHIFT bytes. A store marks only the block where it begins.
#define BLOCK_SHIFT 8
#define BLOCK_OVERLAP 8
#define BYTES_A_FUEL 8
// These pay for being restored.
#define BLOCK_FUEL 32
#define WORDS_A_FUEL 4
#define GLOBALS_A_FUEL 8

typedef struct wasm_table {
    uint32_t *items; // a function's index + 1, or a host's number
    uint32_t capacity;
} wasm_table;

typedef struct call_frame {
    const instruction *resume;
    uint64_t *slots;
} call_frame;

struct wasm_instance {
    const wasm_module *module;
    wasm_host host;
    uint64_t fuel;
    wasm_error trap;

    unsigned char *memory, *saved_memory;
    uint64_t memory_size, saved_memory_size;
    uint32_t max_pages;
    bool *is_dirty; // by block
    uint32_t *dirty_blocks, dirty_count;

    uint64_t *globals, *saved_globals;
    bool globals_changed;

    // What seldom changes is one array: these sizes, and then room for the tables' items. All of it that was
    // in use is restored if any changes.
    uint32_t *words, *saved_words;
    size_t size_count, saved_word_count;
    bool words_changed;
    uint32_t *table_sizes, *element_sizes, *data_sizes; // a segment that is dropped has size 0
    wasm_table *tables;

    uint64_t *stack;
    call_frame *frames;
};

extern const char memory_out_of_bounds[], table_out_of_bounds[];

// An empty tank is noticed at the next call or loop.
static inline void mark_dirty(wasm_instance *self, uint32_t block)
{
    if (!self->is_dirty[block]) {
        wasm_spend(self, BLOCK_FUEL);
        self->is_dirty[block] = true;
        self->dirty_blocks[self->dirty_count++] = block;
    }
}

static inline void set_global(wasm_instance *self, uint32_t index, uint64_t value)
{
    if (!self->globals_changed)
        wasm_spend(self, self->module->counts[WASM_GLOBAL] / GLOBALS_A_FUEL);
    self->globals_changed = true;
    self->globals[index] = value;
}

static inline uint64_t evaluate(const wasm_instance *self, constant expression)
{
    return expression.from_global ? self->globals[expression.value] : expression.value;
}

// Any instruction on a table, a segment or the memory as a whole. Returns NULL, or why it traps.
const char *run_bulk(wasm_instance *self, const instruction *in, uint64_t *operands);
