// The main thread's event loop: its hub, and the signals that steer the process.
#pragma once

#include "server/net/connection.h"

typedef struct reception {
    uv_loop_t loop;
    hub hub;
    uv_prepare_t before_waiting;
    uv_signal_t signals[3];
    void (*on_signal)(void *user, int number); // SIGINT, SIGTERM or SIGHUP
    void *user;
} reception;

// False, having said why, if the system refuses.
bool reception_start(reception *desk, void (*on_signal)(void *user, int number), void *user);
// Returns after reception_stop, once the loop's other handles are closed too.
void reception_run(reception *desk);
void reception_stop(reception *desk);
