#include "proto/base/name_table.h"

#include "proto/base/memory.h"
#include "proto/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A referee's mistake must not cost a room its tick.
#define MAX_SUGGESTED_SLOTS 4096

static size_t home_slot(const name_table *table, const char *name)
{
    uint32_t hash = 2166136261u; // FNV-1a
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619u;
    return (hash ^ hash >> 16) & (table->capacity - 1);
}

// The name's slot, or the free one where it would go.
static name_slot *find_slot(const name_table *table, const char *name)
{
    size_t index = home_slot(table, name);
    while (table->slots[index].name && strcmp(table->slots[index].name, name) != 0)
        index = (index + 1) & (table->capacity - 1);
    return &table->slots[index];
}

static void grow(name_table *table)
{
    name_table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 16;
    table->slots = allocate(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name)
            *find_slot(table, old.slots[i].name) = old.slots[i];
    free(old.slots);
}

uint32_t name_table_get(const name_table *table, const char *name)
{
    return table->count ? find_slot(table, name)->value : 0;
}

void name_table_set(name_table *table, const char *name, uint32_t value)
{
    if (table->count * 2 >= table->capacity)
        grow(table);
    name_slot *slot = find_slot(table, name);
    table->count += !slot->name;
    *slot = (name_slot){name, value};
}

void name_table_remove(name_table *table, const char *name)
{
    if (!name_table_get(table, name))
        return;
    size_t mask = table->capacity - 1, index = (size_t)(find_slot(table, name) - table->slots);
    table->slots[index] = (name_slot){0};
    table->count--;
    // Names further on may have been pushed past the gap.
    for (index = (index + 1) & mask; table->slots[index].name; index = (index + 1) & mask) {
        name_slot moved = table->slots[index];
        table->slots[index] = (name_slot){0};
        *find_slot(table, moved.name) = moved;
    }
}

void name_table_free(name_table *table)
{
    free(table->slots);
    *table = (name_table){0};
}

const char *name_table_suggest(const name_table *table, const char *typed, char *phrase, size_t capacity)
{
    suggestion guess = {.typed = typed};
    for (size_t i = 0; i < table->capacity && i < MAX_SUGGESTED_SLOTS; i++)
        if (table->slots[i].name)
            suggestion_offer(&guess, table->slots[i].name);
    snprintf(phrase, capacity, "%s", suggestion_phrase(&guess));
    return phrase;
}
