// The parts of a connection's output that it shares with others. Each waits in front of some byte of the
// connection's own queue, so that queue is empty only when everything has gone.
#pragma once

#include "proto/base/shared_text.h"
#include "server/net/byte_queue.h"

#include <sys/uio.h>

// Start from zeroes.
typedef struct shared_output {
    splice_list parts; // each `at` counts from `own_written`'s zero
    size_t first;      // of those that are not all written
    size_t own_written;
} shared_output;

// For a message whose own text starts `offset` bytes into the queue.
void shared_output_add(shared_output *shared, const splice_list *splices, size_t offset);

// Lists what to write next, from both, and returns how many pieces that is.
size_t shared_output_front(const shared_output *shared, const byte_queue *own, struct iovec *pieces,
                           size_t capacity);
// Takes what was written off both.
void shared_output_drop(shared_output *shared, byte_queue *own, size_t size);
