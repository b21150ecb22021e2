// Opens, writes and closes one log on a thread of its own, so that a hung disk or a full pipe holds up
// nothing else. A sink adds the bytes, and the queue's owner watches how far they have got and bounds what
// waits. One thread at a time calls these, and only write_queue_wait ever waits for the file.
#pragma once

#include "proto/json/reader.h"

// Of queues that were released with their thread still at work. No other starts while there are this many.
#define WRITE_QUEUE_MAX_ABANDONED 64

typedef struct write_queue write_queue;

// The counts are of bytes, from the queue's start.
typedef struct write_progress {
    uint64_t added;
    uint64_t flushed; // the thread has been asked to write these
    uint64_t written; // these are with the operating system
    bool finished;    // the file is closed, or has failed
} write_progress;

write_queue *write_queue_create(void);
// After write_queue_close, if it was started. What is left is still written, should the file ever take it.
void write_queue_release(write_queue *queue);

// Takes over `file`, or if that is negative calls log_file_create.
void write_queue_start(write_queue *queue, const char *path, int file, bool overwrite);
// They wait for a flush, unless many have gathered.
void write_queue_add(write_queue *queue, const char *bytes, size_t size);
void write_queue_flush(write_queue *queue);
// Flushes, and then closes the file.
void write_queue_close(write_queue *queue);

write_progress write_queue_progress(const write_queue *queue);
// Why the file could not be opened, written or closed, or NULL.
const json_error *write_queue_failure(const write_queue *queue);

// Has `wake` called once, on any thread, when `written` or `finished` is no longer as in `seen`. It must not
// use the queue, and is not called after write_queue_release.
void write_queue_notify(write_queue *queue, write_progress seen, void (*wake)(void *user), void *user);
// Flushes, and waits until all is written or has failed. False if the time ran out.
bool write_queue_wait(write_queue *queue, uint32_t milliseconds);
