#include "server/net/byte_queue.h"

#include "proto/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_BLOCK = 256,
    LARGEST_IDLE_BLOCK = 1024,
};

// Returns where the next `size` bytes go.
static char *reserve(byte_queue *queue, size_t size)
{
    if (!queue->memory || queue->start + queue->size + size > queue->capacity) {
        // Half as much again, so that moving the contents to the front is paid for by later adds.
        size_t capacity = SMALLEST_BLOCK + queue->size + queue->size / 2 + size;
        char *memory = reallocate(NULL, capacity, 1);
        if (queue->memory)
            memcpy(memory, byte_queue_front(queue), queue->size);
        free(queue->memory);
        *queue = (byte_queue){memory, 0, queue->size, capacity};
    }
    return byte_queue_front(queue) + queue->size;
}

void byte_queue_add(byte_queue *queue, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    memcpy(reserve(queue, size), bytes, size);
    queue->size += size;
}

void byte_queue_add_text(byte_queue *queue, const char *text)
{
    byte_queue_add(queue, text, strlen(text));
}

void byte_queue_printf(byte_queue *queue, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    va_start(arguments, format);
    vsnprintf(reserve(queue, size + 1), size + 1, format, arguments);
    va_end(arguments);
    queue->size += size;
}

char *byte_queue_front(const byte_queue *queue)
{
    return queue->memory ? queue->memory + queue->start : NULL;
}

void byte_queue_drop(byte_queue *queue, size_t size)
{
    queue->size -= size;
    queue->start = queue->size ? queue->start + size : 0;
}

void byte_queue_trim(byte_queue *queue)
{
    if (queue->size == 0 && queue->capacity > LARGEST_IDLE_BLOCK)
        byte_queue_free(queue);
}

void byte_queue_free(byte_queue *queue)
{
    free(queue->memory);
    *queue = (byte_queue){0};
}
