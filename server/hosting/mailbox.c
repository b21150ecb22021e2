#include "server/hosting/mailbox.h"

#include "proto/base/memory.h"

#include <stdlib.h>

typedef struct letter {
    void (*call)(void *argument);
    void *argument;
} letter;

static void deliver(uv_async_t *bell)
{
    mailbox *box = bell->data;
    uv_mutex_lock(&box->lock);
    letter *letters = box->letters;
    size_t count = box->count;
    box->letters = NULL;
    box->count = box->capacity = 0;
    uv_mutex_unlock(&box->lock);
    for (size_t i = 0; i < count; i++)
        letters[i].call(letters[i].argument);
    free(letters);
}

void mailbox_start(mailbox *box, uv_loop_t *loop)
{
    *box = (mailbox){0};
    uv_mutex_init(&box->lock);
    uv_async_init(loop, &box->bell, deliver);
    box->bell.data = box;
}

// The bell rings under the lock, so that the letter cannot close the mailbox before it has rung.
void mailbox_post(mailbox *box, void (*call)(void *argument), void *argument)
{
    uv_mutex_lock(&box->lock);
    box->letters = grow_array(box->letters, &box->capacity, box->count + 1, sizeof *box->letters);
    box->letters[box->count++] = (letter){call, argument};
    uv_async_send(&box->bell);
    uv_mutex_unlock(&box->lock);
}

static void free_lock(uv_handle_t *bell)
{
    uv_mutex_destroy(&((mailbox *)bell->data)->lock);
}

void mailbox_close(mailbox *box)
{
    uv_close((uv_handle_t *)&box->bell, free_lock);
}
