#include "server/net/udp/route_table.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

void route_table_start(route_table *table, size_t expected)
{
    table->bits = 1;
    while ((size_t)1 << table->bits < expected)
        table->bits++;
    table->buckets = allocate((size_t)1 << table->bits, sizeof *table->buckets);
}

void route_table_free(route_table *table)
{
    free(table->buckets);
}

// Vector multiply-shift hashing, which is universal.
static size_t bucket_of(const route_table *table, const route_key *key)
{
    uint32_t words[ROUTE_KEY_WORDS];
    memcpy(words, key, sizeof words);
    uint64_t sum = 0;
    for (size_t i = 0; i < ROUTE_KEY_WORDS; i++)
        sum += table->multipliers[i] * words[i];
    return (size_t)(sum >> (64 - table->bits));
}

route *route_find(const route_table *table, const route_key *key)
{
    route *found = LIST_FIRST(&table->buckets[bucket_of(table, key)]);
    while (found && memcmp(&found->key, key, sizeof *key) != 0)
        found = LIST_NEXT(found, in_bucket);
    return found;
}

void route_insert(route_table *table, route *fresh)
{
    size_t bucket = bucket_of(table, &fresh->key);
    LIST_INSERT_HEAD(&table->buckets[bucket], fresh, in_bucket);
}

void route_remove(route *old)
{
    LIST_REMOVE(old, in_bucket);
}
