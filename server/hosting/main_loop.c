#include "server/hosting/main_loop.h"

#include "proto/base/memory.h"
#include "server/ops/messages.h"

#include <signal.h>

static const int signal_numbers[] = {SIGINT, SIGTERM, SIGHUP};

static void flush(uv_prepare_t *before_waiting)
{
    reactor_flush(before_waiting->data);
}

static void relay_signal(uv_signal_t *handle, int number)
{
    main_loop *self = handle->data;
    if (!self->reactor.stopping)
        self->on_signal(self->user, number);
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool main_loop_start(main_loop *self, bool hangup_reloads, void (*on_signal)(void *user, int number),
                     void *user)
{
    *self = (main_loop){.on_signal = on_signal, .user = user};
    int status = uv_loop_init(&self->loop);
    if (status != 0) {
        cli_warn("cannot start an event loop: %s", uv_strerror(status));
        return false;
    }
    signal(SIGPIPE, SIG_IGN);
    reactor_start(&self->reactor, &self->loop);
    uv_prepare_init(&self->loop, &self->before_waiting);
    self->before_waiting.data = &self->reactor;
    uv_prepare_start(&self->before_waiting, flush);
    uv_unref((uv_handle_t *)&self->before_waiting);
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        self->signals[i].data = self;
        if (signal_numbers[i] != SIGHUP || hangup_reloads || !is_ignored(SIGHUP))
            uv_signal_start(&self->signals[i], relay_signal, signal_numbers[i]);
        uv_unref((uv_handle_t *)&self->signals[i]);
    }
    return true;
}

void main_loop_run(main_loop *self)
{
    uv_run(&self->loop, UV_RUN_DEFAULT);

    // Closing a handler restores the default, and a signal that came now would hide the exit status.
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        uv_close((uv_handle_t *)&self->signals[i], NULL);
        signal(signal_numbers[i], SIG_IGN);
    }
    uv_close((uv_handle_t *)&self->before_waiting, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
}

void main_loop_close(main_loop *self)
{
    uv_loop_close(&self->loop);
}

void main_loop_stop(main_loop *self)
{
    reactor_stop(&self->reactor);
}
