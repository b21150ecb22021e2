// The instructions on tables, segments and the memory as a whole. Each pays for all that it touches.
#include "sim/rules/wasm/instance.h"

#include <string.h>

#define FAILED_TO_GROW UINT32_MAX

const char memory_out_of_bounds[] = "an access is outside the memory";
const char table_out_of_bounds[] = "an index is outside its table";

// Comes before the change. The first pays for restoring them all.
static bool change_words(wasm_instance *self, uint64_t count)
{
    uint64_t restoring = self->words_changed ? 0 : self->saved_word_count / WORDS_A_FUEL;
    bool paid = wasm_spend(self, count + restoring);
    self->words_changed |= paid;
    return paid;
}

static const char *write_memory(wasm_instance *self, const instruction *in, const uint64_t *operands)
{
    uint64_t from = operands[1], size = operands[2];
    uint64_t source_size = in->op == OP_MEMORY_INIT ? self->data_sizes[in->x] : self->memory_size;
    if (operands[0] + size > self->memory_size || (in->op != OP_MEMORY_FILL && from + size > source_size))
        return memory_out_of_bounds;
    if (!wasm_spend(self, size / BYTES_A_FUEL))
        return wasm_no_fuel;
    unsigned char *to = wasm_writable(self, (uint32_t)operands[0], size);
    if (in->op == OP_MEMORY_FILL)
        memset(to, (unsigned char)from, (size_t)size);
    else
        memmove(to, (in->op == OP_MEMORY_INIT ? self->module->data[in->x].bytes : self->memory) + from,
                (size_t)size);
    return NULL;
}

static uint64_t grow_memory(wasm_instance *self, uint64_t more)
{
    uint64_t pages = self->memory_size / WASM_PAGE_BYTES;
    if (pages + more > self->max_pages)
        return FAILED_TO_GROW;
    self->memory_size += more * WASM_PAGE_BYTES;
    return pages;
}

// `from` is the value, unless it copies.
static const char *write_table(wasm_instance *self, const instruction *in, uint64_t to, uint64_t from,
                               uint64_t count)
{
    if (to + count > self->table_sizes[in->c] ||
        (in->op == OP_TABLE_INIT && from + count > self->element_sizes[in->x]) ||
        (in->op == OP_TABLE_COPY && from + count > self->table_sizes[in->x]))
        return table_out_of_bounds;
    if (!change_words(self, count))
        return wasm_no_fuel;
    uint32_t *items = self->tables[in->c].items + to;
    if (in->op == OP_TABLE_COPY)
        memmove(items, self->tables[in->x].items + from, (size_t)count * sizeof *items);
    for (size_t i = 0; in->op != OP_TABLE_COPY && i < count; i++)
        items[i] = (uint32_t)(in->op == OP_TABLE_INIT
                                  ? evaluate(self, self->module->elements[in->x].elements[from + i])
                                  : from);
    return NULL;
}

static const char *grow_table(wasm_instance *self, const instruction *in, uint64_t *operands)
{
    uint64_t value = operands[0], more = operands[1], size = self->table_sizes[in->c];
    operands[0] = size + more > self->tables[in->c].capacity ? FAILED_TO_GROW : size;
    if (operands[0] == FAILED_TO_GROW)
        return NULL;
    if (!change_words(self, 0))
        return wasm_no_fuel;
    self->table_sizes[in->c] += (uint32_t)more;
    return write_table(self, in, size, value, more);
}

const char *run_bulk(wasm_instance *self, const instruction *in, uint64_t *operands)
{
    switch (in->op) {
    case OP_MEMORY_SIZE:
    case OP_MEMORY_GROW:
        operands[0] = grow_memory(self, in->op == OP_MEMORY_GROW ? operands[0] : 0);
        return NULL;
    case OP_MEMORY_INIT:
    case OP_MEMORY_COPY:
    case OP_MEMORY_FILL:
        return write_memory(self, in, operands);
    case OP_DATA_DROP:
    case OP_ELEM_DROP:
        if (!change_words(self, 0))
            return wasm_no_fuel;
        (in->op == OP_DATA_DROP ? self->data_sizes : self->element_sizes)[in->x] = 0;
        return NULL;
    case OP_TABLE_SIZE:
        operands[0] = self->table_sizes[in->c];
        return NULL;
    case OP_TABLE_GET:
        if (operands[0] >= self->table_sizes[in->c])
            return table_out_of_bounds;
        operands[0] = self->tables[in->c].items[operands[0]];
        return NULL;
    case OP_TABLE_GROW:
        return grow_table(self, in, operands);
    default:
        return write_table(self, in, operands[0], operands[1], in->op == OP_TABLE_SET ? 1 : operands[2]);
    }
}
