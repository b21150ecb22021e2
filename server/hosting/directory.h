// The open rooms and the threads that run them. For the main thread alone: since it posts a room's joins and
// its closing in order, no client can arrive at a room that is gone.
#pragma once

#include "server/hosting/room_factory.h"

#define DIRECTORY_MAX_WORKERS 256
#define DIRECTORY_STALL_SECONDS 10

typedef struct directory {
    room_factory *factory;
    const reactor *io;               // for its clock
    struct datagram_port *datagrams; // or NULL
    mailbox box;
    TAILQ_HEAD(, hosted_room) rooms; // oldest first, with those that are closing
    uint32_t open_count;
    uint64_t memory_limit; // or 0
    worker *workers[DIRECTORY_MAX_WORKERS];
    uint32_t worker_count;
    room_stats closed; // the sum of the counts of rooms that are gone
    room_stats ending; // of the default room, once it is gone
    bool recording_failed;
    void (*on_change)(void *user); // a room has finished or is gone
    void *user;
} directory;

// Opens the default room. False after a message; then too, stop it and join it.
bool directory_start(directory *rooms, room_factory *factory, const reactor *io,
                     struct datagram_port *datagrams, void (*on_change)(void *user), void *user);
// Opens those of --resume-room. False after a message.
bool directory_resume_rooms(directory *rooms);
// When no room is left.
void directory_stop(directory *rooms);
// Waits for the threads.
void directory_join(directory *rooms);

// Whether there is memory for a new client or room.
bool directory_check_memory(const directory *rooms, wire_error *error);
// NULL unless it is open.
hosted_room *directory_find(const directory *rooms, const char *name);
// It stays for `wait_ms` even if nobody comes.
hosted_room *directory_open(directory *rooms, const room_request *request, uint64_t wait_ms,
                            wire_error *error);
// From the connection's `message` callback.
void directory_send(hosted_room *host, connection *client, const wire_hello *hello,
                    const client_identity *who);
// Whether any is connected or on its way.
bool directory_has_clients(hosted_room *host);
void directory_close(hosted_room *host, const char *code, const char *message);
void directory_close_all(directory *rooms, const char *code, const char *message);

// Closes rooms that have finished or stood empty, and keeps to the recording quota. Call it often.
void directory_sweep(directory *rooms);

// Whether some room's thread has not come round for DIRECTORY_STALL_SECONDS.
bool directory_has_stalled_room(const directory *rooms);

// Members are those of now, and the counts take in rooms that are gone.
room_stats directory_totals(const directory *rooms);
