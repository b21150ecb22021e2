#include "sim/rules/wasm/instance.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES ((1 << BLOCK_SHIFT) + BLOCK_OVERLAP)

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static const char *check_sizes(const wasm_module *module, const wasm_host *host)
{
    for (uint32_t i = 0; i < module->counts[WASM_TABLE]; i++)
        if (module->tables[i].limits.min > host->max_table_size)
            return "a table starts larger than the limit";
    return module->memory.min > host->max_pages ? "its memory starts larger than the limit" : NULL;
}

// Pages that are never touched cost nothing.
static bool reserve_memory(wasm_instance *self)
{
    self->max_pages = lesser(self->module->memory.max, self->host.max_pages);
    self->memory_size = (uint64_t)self->module->memory.min * WASM_PAGE_BYTES;
    size_t size = (size_t)self->max_pages * WASM_PAGE_BYTES, blocks = (size >> BLOCK_SHIFT) + 1;
    self->memory = calloc(size + BLOCK_OVERLAP, 1);
    self->is_dirty = calloc(blocks, sizeof *self->is_dirty);
    self->dirty_blocks = malloc(blocks * sizeof *self->dirty_blocks);
    return self->memory && self->is_dirty && self->dirty_blocks;
}

static bool reserve_tables(wasm_instance *self)
{
    const wasm_module *module = self->module;
    uint32_t count = module->counts[WASM_TABLE];
    self->tables = calloc(count + 1, sizeof *self->tables);
    size_t word_count = self->size_count = (size_t)count + module->element_count + module->data_count;
    for (uint32_t i = 0; self->tables && i < count; i++) {
        self->tables[i].capacity = lesser(module->tables[i].limits.max, self->host.max_table_size);
        word_count += self->tables[i].capacity;
    }
    self->words = calloc(word_count + 1, sizeof *self->words);
    if (!self->tables || !self->words)
        return false;
    self->table_sizes = self->words;
    self->element_sizes = self->table_sizes + count;
    self->data_sizes = self->element_sizes + module->element_count;
    uint32_t *items = self->data_sizes + module->data_count;
    for (uint32_t i = 0; i < count; items += self->tables[i++].capacity) {
        self->tables[i].items = items;
        self->table_sizes[i] = module->tables[i].limits.min;
    }
    return true;
}

static bool reserve_globals(wasm_instance *self)
{
    const wasm_module *module = self->module;
    uint32_t count = module->counts[WASM_GLOBAL];
    self->globals = calloc(2 * count + 1, sizeof *self->globals);
    if (!self->globals)
        return false;
    self->saved_globals = self->globals + count;
    for (uint32_t i = 0; i < count; i++)
        self->globals[i] = i < module->imported[WASM_GLOBAL] ? self->host.globals[i]
                                                             : evaluate(self, module->globals[i].initial);
    return true;
}

static const char *apply_segments(wasm_instance *self, const segment *segments, uint32_t count,
                                  uint32_t *sizes, opcode init)
{
    const char *trap = NULL;
    self->fuel = UINT64_MAX; // the module's size bounds this work
    for (uint32_t i = 0; i < count && !trap; i++) {
        const segment *s = &segments[i];
        sizes[i] = s->size;
        if (s->mode == SEGMENT_ACTIVE)
            trap = run_bulk(self, &(instruction){.op = (uint16_t)init, .c = (uint16_t)s->table, .x = i},
                            (uint64_t[]){evaluate(self, s->offset), 0, s->size});
        sizes[i] = s->mode == SEGMENT_PASSIVE ? s->size : 0;
    }
    return trap;
}

static const char *set_up(wasm_instance *self)
{
    const wasm_module *module = self->module;
    const char *fault = check_sizes(module, &self->host);
    if (fault)
        return fault;
    self->stack = malloc(STACK_SLOTS * sizeof *self->stack);
    self->frames = malloc(MAX_CALL_DEPTH * sizeof *self->frames);
    if (!self->stack || !self->frames || !reserve_memory(self) || !reserve_tables(self) ||
        !reserve_globals(self))
        return wasm_no_memory;
    fault = apply_segments(self, module->elements, module->element_count, self->element_sizes, OP_TABLE_INIT);
    return fault ? fault
                 : apply_segments(self, module->data, module->data_count, self->data_sizes, OP_MEMORY_INIT);
}

wasm_instance *wasm_instantiate(const wasm_module *module, const wasm_host *host, uint64_t *fuel,
                                wasm_error *error)
{
    wasm_instance *self = malloc(sizeof *self);
    if (self)
        *self = (wasm_instance){.module = module, .host = *host};
    *error = (wasm_error){self ? set_up(self) : wasm_no_memory, WASM_NO_FUNCTION};
    if (!error->reason &&
        (module->start == WASM_NO_FUNCTION || wasm_call(self, module->start, NULL, fuel, error)))
        return self;
    wasm_free_instance(self);
    return NULL;
}

void wasm_free_instance(wasm_instance *self)
{
    if (!self)
        return;
    void *owned[] = {self->memory, self->saved_memory, self->is_dirty, self->dirty_blocks, self->globals,
                     self->words,  self->saved_words,  self->tables,   self->stack,        self->frames,
                     self};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        free(owned[i]);
}

bool wasm_save(wasm_instance *self)
{
    assert(!self->saved_memory);
    uint32_t table_count = self->module->counts[WASM_TABLE];
    self->saved_word_count = self->size_count;
    for (uint32_t i = 0; i < table_count; i++)
        self->saved_word_count += self->table_sizes[i];
    self->saved_memory = calloc((size_t)self->memory_size + BLOCK_OVERLAP, 1);
    uint32_t *saved = self->saved_words = malloc((self->saved_word_count + 1) * sizeof *saved);
    if (!self->saved_memory || !saved)
        return false;
    self->saved_memory_size = self->memory_size;
    while (self->dirty_count > 0) { // the rest are still zero
        uint32_t block = self->dirty_blocks[--self->dirty_count];
        size_t start = (size_t)block << BLOCK_SHIFT;
        memcpy(self->saved_memory + start, self->memory + start, BLOCK_BYTES);
        self->is_dirty[block] = false;
    }
    memcpy(self->saved_globals, self->globals, self->module->counts[WASM_GLOBAL] * sizeof *self->globals);
    memcpy(saved, self->words, self->size_count * sizeof *saved);
    saved += self->size_count;
    for (uint32_t i = 0; i < table_count; saved += self->table_sizes[i++])
        memcpy(saved, self->tables[i].items, self->table_sizes[i] * sizeof *saved);
    self->words_changed = self->globals_changed = false;
    return true;
}

// Items past a table's size need no restoring, as growing it writes them.
static void restore_words(wasm_instance *self)
{
    const uint32_t *saved = self->saved_words;
    memcpy(self->words, saved, self->size_count * sizeof *saved);
    saved += self->size_count;
    for (uint32_t i = 0; i < self->module->counts[WASM_TABLE]; saved += self->table_sizes[i++])
        memcpy(self->tables[i].items, saved, self->table_sizes[i] * sizeof *saved);
}

void wasm_restore(wasm_instance *self)
{
    while (self->dirty_count > 0) {
        uint32_t block = self->dirty_blocks[--self->dirty_count];
        size_t start = (size_t)block << BLOCK_SHIFT;
        if (start < self->saved_memory_size)
            memcpy(self->memory + start, self->saved_memory + start, BLOCK_BYTES);
        else
            memset(self->memory + start, 0, BLOCK_BYTES);
        self->is_dirty[block] = false;
    }
    self->memory_size = self->saved_memory_size;
    if (self->globals_changed)
        memcpy(self->globals, self->saved_globals, self->module->counts[WASM_GLOBAL] * sizeof *self->globals);
    if (self->words_changed)
        restore_words(self);
    self->words_changed = self->globals_changed = false;
}

uint64_t wasm_global(const wasm_instance *self, uint32_t index)
{
    return self->globals[index];
}

const unsigned char *wasm_readable(const wasm_instance *self, uint32_t address, uint64_t size)
{
    return size <= self->memory_size && address <= self->memory_size - size ? self->memory + address : NULL;
}

unsigned char *wasm_writable(wasm_instance *self, uint32_t address, uint64_t size)
{
    if (!wasm_readable(self, address, size))
        return NULL;
    for (uint32_t block = address >> BLOCK_SHIFT; size > 0 && (uint64_t)block << BLOCK_SHIFT < address + size;
         block++)
        mark_dirty(self, block);
    return self->memory + address;
}

bool wasm_spend(wasm_instance *self, uint64_t fuel)
{
    bool enough = fuel <= self->fuel;
    self->fuel = enough ? self->fuel - fuel : 0;
    return enough;
}
