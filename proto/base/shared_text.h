// Immutable bytes with a reference count, which any threads may share, and messages that include them.
#pragma once

#include <stddef.h>

// Part or all of a block. Zeroes are empty.
typedef struct shared_text {
    struct shared_block *block;
    const char *bytes;
    size_t size;
} shared_text;

// Takes over memory from malloc.
shared_text shared_adopt(char *bytes, size_t size);
shared_text shared_retain(shared_text text);
// Leaves it empty.
void shared_release(shared_text *text);

// Takes no reference of its own.
static inline shared_text shared_slice(shared_text text, size_t offset, size_t size)
{
    return (shared_text){text.block, text.bytes + offset, size};
}

typedef struct shared_part {
    size_t at; // the byte of the message's own text that it goes before
    shared_text text;
} shared_part;

// The shared parts of a message, in order. Start from zeroes.
typedef struct splice_list {
    shared_part *items;
    size_t count, capacity;
    size_t bytes;
} splice_list;

// Retains the text.
void splices_add(splice_list *list, size_t at, shared_text text);
void splices_clear(splice_list *list);
void splices_free(splice_list *list);
