// Bytes added at the back and taken from the front. Start from zeroes.
#pragma once

#include <stddef.h>

typedef struct byte_queue {
    char *memory;
    size_t start, size, capacity;
} byte_queue;

void byte_queue_add(byte_queue *queue, const void *bytes, size_t size);
void byte_queue_add_text(byte_queue *queue, const char *text);
void byte_queue_printf(byte_queue *queue, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The first of `size` bytes. What was dropped stays readable until the next add or trim.
char *byte_queue_front(const byte_queue *queue);
void byte_queue_drop(byte_queue *queue, size_t size);

// Gives back a large block if it is empty, so that idle connections stay small.
void byte_queue_trim(byte_queue *queue);
void byte_queue_free(byte_queue *queue);
