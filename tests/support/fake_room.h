// A room whose clock and connections belong to the test. JSON is written with ' for ".
#pragma once

#include "proto/json/reader.h"
#include "server/room/room.h"

#define FAKE_MAX_CLIENTS 64
#define FAKE_SECOND UINT64_C(1000000000)

typedef struct fake_client {
    room_member *member; // NULL once closed or dropped
    cJSON *inbox;        // every message that it was sent
    cJSON *read;         // the last that fake_next gave
    cJSON *welcome;
    orr_id entity;
    const char *refused, *closed; // error codes
    bool stalled;
    size_t pending, received_bytes;
    size_t copied_bytes; // those that did not come by reference
    size_t path_size;
    void (*on_datagram)(void *user, const uint8_t *bytes, size_t size);
    void *user;
} fake_client;

typedef struct fake_room {
    room *room;
    struct scenario *plan;
    struct match *game;
    uint64_t now_ns, due_ns;
    client_identity joiner; // of the next fake_join
    fake_client clients[FAKE_MAX_CLIENTS];
    size_t client_count;
} fake_room;

// One planet with spawns 5 m apart along X near its north pole. `more` adds members, each after a comma.
fake_room *fake_open(const char *more, room_options options, const char *log_path);
fake_room *fake_reopen(const char *log_path, room_options options);
// As room_destroy.
bool fake_close(fake_room *fake);

// `fields` go into the hello, each after a comma. Check `refused` if it may fail.
PRINTF_LIKE(2, 3) fake_client *fake_join(fake_room *fake, const char *fields, ...);
PRINTF_LIKE(3, 4) void fake_send(fake_room *fake, fake_client *client, const char *message, ...);
void fake_drop(fake_room *fake, fake_client *client);

// Calls the room once at the present time, and then lets clients that are not stalled read.
void fake_advance(fake_room *fake);
// Does all that falls due in that time.
void fake_wait(fake_room *fake, uint64_t ns);
void fake_ticks(fake_room *fake, uint64_t count);
uint64_t fake_tick(const fake_room *fake);

// The next unread message of that type, or the last. NULL if there is none, when nothing is skipped.
const cJSON *fake_next(fake_client *client, const char *type);
const cJSON *fake_last(fake_client *client, const char *type);
// The first event of that kind that it was ever sent, or NULL.
const cJSON *fake_event(const fake_client *client, const char *kind);
// Fails unless the events it was sent are those after `seq`, in order. Returns the last one's.
uint64_t fake_check_events(const fake_client *client, uint64_t seq);

// Paths are like "pace.queue" or "position.1". The last two fail the test if there is no such value.
const cJSON *value_at(const cJSON *value, const char *path);
double number_at(const cJSON *value, const char *path);
const char *text_at(const cJSON *value, const char *path);
// Of a snapshot or a welcome's scenario, or NULL.
const cJSON *entity_in(const cJSON *holder, orr_id id);
