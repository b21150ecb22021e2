// Copies a record from one release's layout to another's, matching their field tables by name.
#pragma once

// The adapter is built with the earlier release's orrery.h and with today's, in which `orr_` reads `now_`.
#include "now/orrery.h"
#include "release/orrery.h"

// Many allocations that are freed together. Start from NULL.
typedef struct block {
    struct block *next;
    max_align_t bytes[];
} block;

// Zeroed, or NULL.
void *add_block(block **blocks, size_t count, size_t size);
void free_blocks(block *blocks);

// NULL if there is none.
const orr_field *find_field(const orr_record *record, const char *name);

// Leaves alone the fields that `from` lacks. A list is shared if its items have one layout on both sides,
// and otherwise copied into `blocks`. False if there was no memory for that.
bool convert(const orr_record *from_record, const void *from, const orr_record *to_record, void *to,
             block **blocks);
