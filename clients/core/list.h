// Arrays that grow and never shrink, so that a steady frame allocates nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CORE_NO_MEMORY "memory ran out"

typedef struct core_list {
    void *items;
    uint32_t size; // of an item, in bytes
    uint32_t count, capacity;
} core_list;

#define CORE_LIST(type) ((core_list){.size = sizeof(type)})

static inline void *core_at(const core_list *list, uint32_t index)
{
    return (char *)list->items + (size_t)index * list->size;
}

void core_list_free(core_list *list);
// Empties it, for items of this size.
void core_list_reset(core_list *list, uint32_t size);
// Each returns the first new item, which is zeroes, or NULL if memory ran out. Items may move.
void *core_insert(core_list *list, uint32_t index, uint32_t count);
void *core_push(core_list *list);
bool core_append(core_list *list, const void *items, uint32_t count);
void core_erase(core_list *list, uint32_t index, uint32_t count);
// Erases the items for which `keep` is false, in one pass.
void core_filter(core_list *list, bool (*keep)(void *item, void *context), void *context);

// For items that begin with a uint32_t id, and rise by it.
void *core_find(const core_list *list, uint32_t id);
void *core_find_or_insert(core_list *list, uint32_t id);
void core_remove(core_list *list, uint32_t id);

// A list that is read from its front.
typedef struct core_queue {
    core_list list;
    uint32_t head;
} core_queue;

static inline uint32_t core_waiting(const core_queue *queue)
{
    return queue->list.count - queue->head;
}

static inline void *core_peek(const core_queue *queue, uint32_t index)
{
    return core_at(&queue->list, queue->head + index);
}

void core_pop(core_queue *queue, uint32_t count);
void core_clear(core_queue *queue);
