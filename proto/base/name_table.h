// A hash table from text to a number that is not 0.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct name_slot {
    const char *name; // NULL if the slot is free
    uint32_t value;
} name_slot;

// Start from zeroes. Names are borrowed.
typedef struct name_table {
    name_slot *slots;
    size_t capacity, count;
} name_table;

// 0 if there is none.
uint32_t name_table_get(const name_table *table, const char *name);
void name_table_set(name_table *table, const char *name, uint32_t value);
void name_table_remove(name_table *table, const char *name);
void name_table_free(name_table *table);

// `; did you mean "name"?` or nothing, written to `phrase`, which is returned.
const char *name_table_suggest(const name_table *table, const char *typed, char *phrase, size_t capacity);
