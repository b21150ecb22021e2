// A listening socket that feeds a reactor.
#pragma once

#include "server/net/connection.h"

typedef struct listener {
    uv_poll_t poll;
    uv_timer_t retry;
    int socket_fd;
    int spare_fd; // given up to accept, and so refuse, a client when descriptors have run out
    address bound;
    reactor *io;
    connection_def def;
} listener;

// Binds to HOST:PORT. False, having said why, if it cannot.
bool listener_bind(listener *self, const char *host_and_port);

void listener_start(listener *self, reactor *io, const connection_def *def);
// Whether it was started or only bound.
void listener_close(listener *self);

// The line on standard output that scripts wait for.
void listener_announce(const listener *self);

// Raises the process's limit on descriptors as far as it may, and returns it.
uint64_t raise_descriptor_limit(void);
