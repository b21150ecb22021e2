#include "server/hosting/mailbox.h"

#include "proto/base/memory.h"

#include <stdlib.h>

typedef struct task {
    void (*call)(void *argument);
    void *argument;
    STAILQ_ENTRY(task) in_box;
} task;

static void deliver(uv_async_t *wakeup)
{
    mailbox *box = wakeup->data;
    uv_mutex_lock(&box->lock);
    task *posted = STAILQ_FIRST(&box->tasks);
    STAILQ_INIT(&box->tasks);
    uv_mutex_unlock(&box->lock);
    for (task *next; posted; posted = next) {
        next = STAILQ_NEXT(posted, in_box);
        posted->call(posted->argument);
        free(posted);
    }
}

void mailbox_start(mailbox *box, uv_loop_t *loop)
{
    *box = (mailbox){0};
    STAILQ_INIT(&box->tasks);
    uv_mutex_init(&box->lock);
    uv_async_init(loop, &box->wakeup, deliver);
    box->wakeup.data = box;
}

// The wakeup is sent under the lock, so that the task cannot close the mailbox first.
void mailbox_post(mailbox *box, void (*call)(void *argument), void *argument)
{
    task *posted = allocate_or_abort(sizeof *posted);
    *posted = (task){call, argument};
    uv_mutex_lock(&box->lock);
    STAILQ_INSERT_TAIL(&box->tasks, posted, in_box);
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
