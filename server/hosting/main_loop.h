// The main thread's event loop: its reactor, and the signals that steer the process.
#pragma once

#include "server/net/connection.h"

typedef struct main_loop {
    uv_loop_t loop;
    reactor reactor;
    uv_prepare_t before_waiting;
    uv_signal_t signals[3];
    void (*on_signal)(void *user, int number); // SIGINT, SIGTERM or SIGHUP
    void *user;
} main_loop;

// If the process began with SIGHUP ignored, as under nohup, it stays so unless `hangup_reloads`. False,
// having said why, if the system refuses.
bool main_loop_start(main_loop *self, bool hangup_reloads, void (*on_signal)(void *user, int number),
                     void *user);
// Returns after main_loop_stop, once the loop's other handles are closed too.
void main_loop_run(main_loop *self);
// After other threads have ended. libuv closes its descriptors by raw system calls, so to ThreadSanitizer a
// thread that was given one's number would seem to race with the loop.
void main_loop_close(main_loop *self);
void main_loop_stop(main_loop *self);
