#include "proto/log/row_set.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

static int by_fingerprint(const void *a, const void *b)
{
    uint64_t first = ((const known_row *)a)->fingerprint, second = ((const known_row *)b)->fingerprint;
    return (first > second) - (first < second);
}

void row_set_add(row_set *set, uint64_t fingerprint, uint32_t place)
{
    set->rows = grow_array(set->rows, &set->capacity, set->count + 1, sizeof *set->rows);
    set->rows[set->count++] = (known_row){fingerprint, place};
}

void row_set_sort(row_set *set)
{
    if (!set->count)
        return;
    qsort(set->rows, set->count, sizeof *set->rows, by_fingerprint);
    size_t kept = 1;
    for (size_t i = 1; i < set->count; i++)
        if (set->rows[i].fingerprint != set->rows[kept - 1].fingerprint)
            set->rows[kept++] = set->rows[i];
    set->count = kept;
}

const known_row *row_set_find(const row_set *set, uint64_t fingerprint)
{
    known_row wanted = {.fingerprint = fingerprint};
    return set->count ? bsearch(&wanted, set->rows, set->count, sizeof wanted, by_fingerprint) : NULL;
}

uint64_t fingerprint_bytes(const char *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
        hash ^= hash >> 29;
    }
    return hash;
}
