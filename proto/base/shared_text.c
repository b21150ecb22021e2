#include "proto/base/shared_text.h"

#include "proto/base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct shared_block {
    atomic_size_t references;
    char *bytes;
} shared_block;

shared_text shared_adopt(char *bytes, size_t size)
{
    shared_block *block = allocate(1, sizeof *block);
    atomic_init(&block->references, 1);
    block->bytes = bytes;
    return (shared_text){block, bytes, size};
}

shared_text shared_retain(shared_text text)
{
    if (text.block)
        atomic_fetch_add(&text.block->references, 1);
    return text;
}

void shared_release(shared_text *text)
{
    if (text->block && atomic_fetch_sub(&text->block->references, 1) == 1) {
        free(text->block->bytes);
        free(text->block);
    }
    *text = (shared_text){0};
}

void splices_add(splice_list *list, size_t at, shared_text text)
{
    list->items = grow_array(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (shared_part){at, shared_retain(text)};
    list->bytes += text.size;
}

void splices_clear(splice_list *list)
{
    while (list->count > 0)
        shared_release(&list->items[--list->count].text);
    list->bytes = 0;
}

void splices_free(splice_list *list)
{
    splices_clear(list);
    free(list->items);
    *list = (splice_list){0};
}
