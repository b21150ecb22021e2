#pragma once

#include <stddef.h>
#include <stdint.h>

// Where `key` is, or would go, among items that each begin with a uint32_t and rise by it.
static inline size_t lower_bound(const void *items, size_t count, size_t item_size, uint32_t key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * item_size) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// For qsort and bsearch, on such items.
static inline int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}
