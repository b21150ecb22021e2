// A thread that runs some rooms and their members' connections. These functions are for the main thread, and
// take effect in the order of their calls.
#pragma once

#include "server/hosting/hosted_room.h"
#include "server/net/udp/datagrams.h"

// With this many connections a worker sleeps until its next tick and then reads them all, which costs far
// less than waking for each frame.
#define WORKER_BATCH_CONNECTIONS 32

// Each is posted to `box` with the hosted_room.
typedef struct worker_callbacks {
    mailbox *box;
    void (*finished)(void *host);
    void (*closed)(void *host); // the worker is done with it
} worker_callbacks;

// NULL if the system refuses. `datagrams` may be NULL. `helpers` share its writes.
worker *worker_start(worker_callbacks callbacks, datagram_port *datagrams, orr_host helpers);
// Every room has been closed. Its connections may take CONNECTION_LINGER_MS to go.
void worker_stop(worker *thread);
void worker_join(worker *thread);

void worker_open_room(hosted_room *host);
// Takes the request, and frees it.
void worker_admit(join_request *join);
// Copies both: see room_reload.
void worker_reload_room(hosted_room *host, const char *text, const char *error);
void worker_stop_recording(hosted_room *host);
// Tells its members `host->closing`.
void worker_close_room(hosted_room *host);

room_report worker_read_report(hosted_room *host);
