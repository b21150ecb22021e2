// Rows, known by a hash of their contents, and where each stands in its list.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct known_row {
    uint64_t fingerprint;
    uint32_t place;
} known_row;

// Sorted by fingerprint, once complete.
typedef struct row_set {
    known_row *rows;
    size_t count, capacity;
} row_set;

void row_set_add(row_set *set, uint64_t fingerprint, uint32_t place);
// Also drops repeats.
void row_set_sort(row_set *set);
// NULL if there is none.
const known_row *row_set_find(const row_set *set, uint64_t fingerprint);

// Never stored, so byte order does not matter.
uint64_t fingerprint_bytes(const char *bytes, size_t size);
