#include "server/hosting/mailbox.h"

#include "proto/base/memory.h"

#include <stdlib.h>

typedef struct task {
    void (*call)(void *argument);
    void *argument;
} task;

static void deliver(uv_async_t *wakeup)
{
    mailbox *box = wakeup->data;
    uv_mutex_lock(&box->lock);
    task *tasks = box->tasks;
    size_t count = box->count;
    box->tasks = NULL;
    box->count = box->capacity = 0;
    uv_mutex_unlock(&box->lock);
    for (size_t i = 0; i < count; i++)
        tasks[i].call(tasks[i].argument);
    free(tasks);
}

void mailbox_start(mailbox *box, uv_loop_t *loop)
{
    *box = (mailbox){0};
    uv_mutex_init(&box->lock);
    uv_async_init(loop, &box->wakeup, deliver);
    box->wakeup.data = box;
}

// The wakeup is sent under the lock, so that the task cannot close the mailbox first.
void mailbox_post(mailbox *box, void (*call)(void *argument), void *argument)
{
    uv_mutex_lock(&box->lock);
    box->tasks = grow_array(box->tasks, &box->capacity, box->count + 1, sizeof *box->tasks);
    box->tasks[box->count++] = (task){call, argument};
    uv_async_send(&box->wakeup);
    uv_mutex_unlock(&box->lock);
}

static void free_lock(uv_handle_t *wakeup)
{
    uv_mutex_destroy(&((mailbox *)wakeup->data)->lock);
}

void mailbox_close(mailbox *box)
{
    uv_close((uv_handle_t *)&box->wakeup, free_lock);
}
