#include "server/net/reception.h"

#include "proto/base/memory.h"
#include "server/cli/command.h"

#include <signal.h>

static const int signal_numbers[] = {SIGINT, SIGTERM, SIGHUP};

static void settle(uv_prepare_t *before_waiting)
{
    hub_settle(before_waiting->data);
}

static void relay_signal(uv_signal_t *handle, int number)
{
    reception *desk = handle->data;
    if (!desk->hub.stopping)
        desk->on_signal(desk->user, number);
}

bool reception_start(reception *desk, void (*on_signal)(void *user, int number), void *user)
{
    *desk = (reception){.on_signal = on_signal, .user = user};
    int status = uv_loop_init(&desk->loop);
    if (status != 0) {
        cli_warn("cannot start an event loop: %s", uv_strerror(status));
        return false;
    }
    signal(SIGPIPE, SIG_IGN);
    hub_start(&desk->hub, &desk->loop);
    uv_prepare_init(&desk->loop, &desk->before_waiting);
    desk->before_waiting.data = &desk->hub;
    uv_prepare_start(&desk->before_waiting, settle);
    uv_unref((uv_handle_t *)&desk->before_waiting);
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        uv_signal_init(&desk->loop, &desk->signals[i]);
        desk->signals[i].data = desk;
        uv_signal_start(&desk->signals[i], relay_signal, signal_numbers[i]);
        uv_unref((uv_handle_t *)&desk->signals[i]);
    }
    return true;
}

void reception_run(reception *desk)
{
    uv_run(&desk->loop, UV_RUN_DEFAULT);

    // Closing a handler restores the default, and a signal that came now would hide the exit status.
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        uv_close((uv_handle_t *)&desk->signals[i], NULL);
        signal(signal_numbers[i], SIG_IGN);
    }
    uv_close((uv_handle_t *)&desk->before_waiting, NULL);
    uv_run(&desk->loop, UV_RUN_DEFAULT);
    uv_loop_close(&desk->loop);
}

void reception_stop(reception *desk)
{
    hub_stop(&desk->hub);
}
