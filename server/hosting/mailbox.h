// Calls made on another thread's event loop, in the order in which they were posted.
#pragma once

#include <sys/queue.h>
#include <uv.h>

typedef struct mailbox {
    uv_async_t wakeup;
    uv_mutex_t lock;
    STAILQ_HEAD(, task) tasks;
} mailbox;

void mailbox_start(mailbox *box, uv_loop_t *loop);
// From any thread.
void mailbox_post(mailbox *box, void (*call)(void *argument), void *argument);
// On its own thread, when nothing more will be posted.
void mailbox_close(mailbox *box);
