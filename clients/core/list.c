#include "clients/core/list.h"

#include <stdlib.h>
#include <string.h>

#define MAX_BYTES ((uint64_t)INT32_MAX) // what a 32-bit host can hold

void core_list_free(core_list *list)
{
    free(list->items);
    *list = (core_list){.size = list->size};
}

void core_list_reset(core_list *list, uint32_t size)
{
    if (size != list->size)
        core_list_free(list);
    list->size = size;
    list->count = 0;
}

static bool reserve(core_list *list, uint64_t count)
{
    if (count <= list->capacity && list->items)
        return true;
    uint64_t most = MAX_BYTES / list->size;
    uint64_t capacity = 2 * count + 16 < most ? 2 * count + 16 : most;
    void *items = count <= most ? realloc(list->items, (size_t)(capacity * list->size)) : NULL;
    if (!items)
        return false;
    list->items = items;
    list->capacity = (uint32_t)capacity;
    return true;
}

void *core_insert(core_list *list, uint32_t index, uint32_t count)
{
    if (!reserve(list, (uint64_t)list->count + count))
        return NULL;
    memmove(core_at(list, index + count), core_at(list, index), (size_t)(list->count - index) * list->size);
    list->count += count;
    return memset(core_at(list, index), 0, (size_t)count * list->size);
}

void *core_push(core_list *list)
{
    return core_insert(list, list->count, 1);
}

bool core_append(core_list *list, const void *items, uint32_t count)
{
    if (!reserve(list, (uint64_t)list->count + count))
        return false;
    if (count > 0)
        memcpy(core_at(list, list->count), items, (size_t)count * list->size);
    list->count += count;
    return true;
}

void core_erase(core_list *list, uint32_t index, uint32_t count)
{
    if (count == 0)
        return;
    list->count -= count;
    memmove(core_at(list, index), core_at(list, index + count), (size_t)(list->count - index) * list->size);
}

void core_filter(core_list *list, bool (*keep)(void *item, void *context), void *context)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (!keep(core_at(list, i), context))
            continue;
        if (kept != i)
            memcpy(core_at(list, kept), core_at(list, i), list->size);
        kept++;
    }
    list->count = kept;
}

static uint32_t id_at(const core_list *list, uint32_t index)
{
    return *(const uint32_t *)core_at(list, index);
}

// Sets `index` to where the id is or would be.
static bool search(const core_list *list, uint32_t id, uint32_t *index)
{
    uint32_t low = 0;
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (id_at(list, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    return low < list->count && id_at(list, low) == id;
}

void *core_find(const core_list *list, uint32_t id)
{
    uint32_t index;
    return search(list, id, &index) ? core_at(list, index) : NULL;
}

void *core_find_or_insert(core_list *list, uint32_t id)
{
    uint32_t index;
    uint32_t *item = search(list, id, &index) ? core_at(list, index) : core_insert(list, index, 1);
    if (item)
        *item = id;
    return item;
}

void core_remove(core_list *list, uint32_t id)
{
    uint32_t index;
    if (search(list, id, &index))
        core_erase(list, index, 1);
}

void core_pop(core_queue *queue, uint32_t count)
{
    queue->head += count;
    if (queue->head < core_waiting(queue))
        return;
    core_erase(&queue->list, 0, queue->head);
    queue->head = 0;
}

void core_clear(core_queue *queue)
{
    queue->list.count = queue->head = 0;
}
