#include "proto/log/write_queue.h"

#include "proto/base/memory.h"
#include "proto/json/writer.h"
#include "proto/log/log_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FLUSH_BYTES = 256 << 10,
    LARGEST_IDLE_BUFFER = 32 << 10,
    STACK_BYTES = 256 << 10,
};

struct write_queue {
    // The thread's, once it has started.
    char *path;
    int file;
    bool overwrite;
    json_writer batch;
    json_error failure; // anyone's to read once `failed` is set

    // The caller's. Once it is closing, the thread takes what is still unflushed.
    json_writer unflushed;
    uint64_t added, flushed;

    // These change under the lock, which is never held over a call on the file.
    pthread_mutex_t lock;
    pthread_cond_t changed;
    json_writer waiting;
    _Atomic uint64_t written;
    atomic_bool failed, finished;
    bool running, closing, released;
    void (*wake)(void *user);
    void *user;
};

static atomic_uint abandoned_count;

write_queue *write_queue_create(void)
{
    write_queue *queue = allocate(1, sizeof *queue);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&queue->lock, NULL);
    return queue;
}

static void destroy(write_queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    json_writer_free(&queue->batch);
    json_writer_free(&queue->unflushed);
    json_writer_free(&queue->waiting);
    free(queue->path);
    free(queue);
}

static void swap(json_writer *a, json_writer *b)
{
    json_writer first = *a;
    *a = *b;
    *b = first;
}

// ---- The thread -----------------------------------------------------------------------------------------

// With the lock held.
static void announce_progress(write_queue *queue)
{
    if (queue->wake)
        queue->wake(queue->user);
    queue->wake = NULL;
    pthread_cond_broadcast(&queue->changed);
}

// Counts the last batch as written, and waits for another. False if none will come.
static bool take_batch(write_queue *queue)
{
    size_t done = queue->batch.size;
    queue->batch.size = 0;
    if (queue->batch.capacity > LARGEST_IDLE_BUFFER)
        json_writer_free(&queue->batch);
    pthread_mutex_lock(&queue->lock);
    queue->written += done;
    announce_progress(queue);
    while (!queue->waiting.size && !queue->closing)
        pthread_cond_wait(&queue->changed, &queue->lock);
    swap(&queue->batch, queue->waiting.size ? &queue->waiting : &queue->unflushed);
    pthread_mutex_unlock(&queue->lock);
    return queue->batch.size > 0;
}

// After a failure the batch's size is what the file took of it.
static bool write_batches(write_queue *queue)
{
    while (take_batch(queue)) {
        size_t size = queue->batch.size;
        queue->batch.size = log_file_write(queue->file, queue->batch.text, size);
        if (queue->batch.size < size)
            return log_file_fail(queue->path, strerror(errno), &queue->failure);
    }
    return true;
}

static void finish(write_queue *queue, bool ok)
{
    pthread_mutex_lock(&queue->lock);
    queue->written += queue->batch.size;
    queue->failed = !ok;
    queue->finished = true;
    queue->running = false;
    announce_progress(queue);
    bool abandoned = queue->released;
    pthread_mutex_unlock(&queue->lock);
    if (abandoned) {
        abandoned_count--;
        destroy(queue);
    }
}

static void *run(void *argument)
{
    write_queue *queue = argument;
    if (queue->file < 0)
        queue->file = log_file_create(queue->path, queue->overwrite, &queue->failure);
    bool ok = queue->file >= 0 && write_batches(queue);
    if (queue->file >= 0 && close(queue->file) != 0 && ok)
        ok = log_file_fail(queue->path, strerror(errno), &queue->failure);
    finish(queue, ok);
    return NULL;
}

// ---- The caller -----------------------------------------------------------------------------------------

// NULL, or why it can't be done. Nobody joins the thread, since it may never return.
static const char *start_thread(write_queue *queue)
{
    if (abandoned_count >= WRITE_QUEUE_MAX_ABANDONED)
        return "too many earlier logs are still waiting for their disk";
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int status = pthread_create(&(pthread_t){0}, &attributes, run, queue);
    pthread_attr_destroy(&attributes);
    return status ? strerror(status) : NULL;
}

void write_queue_start(write_queue *queue, const char *path, int file, bool overwrite)
{
    queue->path = copy_text(path);
    queue->file = file;
    queue->overwrite = overwrite;
    queue->running = true;
    const char *problem = start_thread(queue);
    if (!problem)
        return;
    if (file >= 0)
        close(file);
    finish(queue, log_file_fail(path, problem, &queue->failure));
}

void write_queue_release(write_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    bool abandoned = queue->released = queue->running;
    abandoned_count += abandoned;
    queue->wake = NULL;
    pthread_mutex_unlock(&queue->lock);
    if (!abandoned)
        destroy(queue);
}

void write_queue_add(write_queue *queue, const char *bytes, size_t size)
{
    json_append(&queue->unflushed, bytes, size);
    queue->added += size;
    if (queue->unflushed.size >= FLUSH_BYTES)
        write_queue_flush(queue);
}

// With the lock held, and so not through `allocate`, which does not return if it fails.
static bool hand_over(json_writer *from, json_writer *to)
{
    size_t size = to->size + from->size;
    if (!to->size) {
        swap(to, from);
        return true;
    }
    if (size > to->capacity) {
        char *text = realloc(to->text, 2 * size);
        if (!text)
            return false;
        *to = (json_writer){text, to->size, 2 * size};
    }
    memcpy(to->text + to->size, from->text, from->size);
    to->size = size;
    from->size = 0;
    return true;
}

void write_queue_flush(write_queue *queue)
{
    if (queue->flushed == queue->added)
        return;
    pthread_mutex_lock(&queue->lock);
    if (hand_over(&queue->unflushed, &queue->waiting))
        queue->flushed = queue->added;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
}

void write_queue_close(write_queue *queue)
{
    queue->flushed = queue->added;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

write_progress write_queue_progress(const write_queue *queue)
{
    bool finished = queue->finished; // first, so that `written` is then final
    return (write_progress){queue->added, queue->flushed, queue->written, finished};
}

const json_error *write_queue_failure(const write_queue *queue)
{
    return queue->failed ? &queue->failure : NULL;
}

void write_queue_notify(write_queue *queue, write_progress seen, void (*wake)(void *user), void *user)
{
    pthread_mutex_lock(&queue->lock);
    queue->wake = wake;
    queue->user = user;
    if (queue->written != seen.written || queue->finished != seen.finished)
        announce_progress(queue);
    pthread_mutex_unlock(&queue->lock);
}

// With the lock held.
static bool is_settled(const write_queue *queue)
{
    return !queue->running || (queue->written == queue->added && !queue->closing);
}

bool write_queue_wait(write_queue *queue, uint32_t milliseconds)
{
    write_queue_flush(queue);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t ns = now.tv_nsec + (int64_t)milliseconds * 1000000;
    struct timespec deadline = {now.tv_sec + ns / 1000000000, ns % 1000000000};
    pthread_mutex_lock(&queue->lock);
    while (!is_settled(queue) && pthread_cond_timedwait(&queue->changed, &queue->lock, &deadline) == 0)
        continue;
    bool settled = is_settled(queue);
    pthread_mutex_unlock(&queue->lock);
    return settled;
}
