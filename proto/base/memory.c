#include "proto/base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_UNITS = 256
};

typedef struct arena_block {
    struct arena_block *next;
    size_t used, capacity;
    max_align_t units[];
} arena_block;

static size_t size_of_items(size_t count, size_t item_size)
{
    if (item_size && count > SIZE_MAX / 2 / item_size)
        out_of_memory();
    size_t size = count * item_size;
    return size ? size : 1;
}

void *allocate(size_t count, size_t item_size)
{
    size_t size = size_of_items(count, item_size);
    void *items = memory_may_allocate(size) ? calloc(1, size) : NULL;
    if (!items && !(memory_spend_reserve(size) && (items = calloc(1, size))))
        out_of_memory();
    return items;
}

void *reallocate(void *items, size_t count, size_t item_size)
{
    size_t size = size_of_items(count, item_size);
    void *moved = memory_may_allocate(size) ? realloc(items, size) : NULL;
    if (!moved && !(memory_spend_reserve(size) && (moved = realloc(items, size))))
        out_of_memory();
    return moved;
}

char *copy_text(const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(allocate(size, 1), text, size);
}

void *grow_array(void *items, size_t *capacity, size_t count, size_t item_size)
{
    if (items && count <= *capacity)
        return items;
    size_t doubled = *capacity < 4 ? 8 : *capacity * 2;
    size_t grown = count > doubled ? count : doubled;
    items = reallocate(items, grown, item_size);
    *capacity = grown;
    return items;
}

void *arena_allocate(arena *memory, size_t count, size_t item_size)
{
    size_t units = (size_of_items(count, item_size) + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    arena_block *block = memory->blocks;
    if (!block || block->capacity - block->used < units) {
        size_t capacity = units > BLOCK_UNITS ? units : BLOCK_UNITS;
        block = allocate(1, sizeof *block + capacity * sizeof(max_align_t));
        block->next = memory->blocks;
        block->capacity = capacity;
        memory->blocks = block;
    }
    block->used += units;
    return block->units + block->used - units;
}

void *arena_copy(arena *memory, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_allocate(memory, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

char *arena_text(arena *memory, const char *text)
{
    return text ? arena_copy(memory, text, strlen(text) + 1, 1) : NULL;
}

void arena_free(arena *memory)
{
    while (memory->blocks) {
        arena_block *next = memory->blocks->next;
        free(memory->blocks);
        memory->blocks = next;
    }
}
