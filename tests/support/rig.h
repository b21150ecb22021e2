// A room, and hosts of the client core that reach it over slow links, all on made-up time. JSON is written
// with ' for ".
#pragma once

#include "clients/core/orrery_core.h"
#include "proto/json/reader.h"
#include "server/room/room.h"
#include "tests/support/random.h"

#define RIG_MAX_HOSTS 72
#define RIG_PICTURE_RATE 60

typedef enum rig_form {
    RIG_DELTAS,
    RIG_COMPACT,
    RIG_DATAGRAMS,
} rig_form;

// Seconds each way, and the share of datagrams that are lost.
typedef struct rig_link {
    rig_form form;
    double delay, jitter, loss;
} rig_link;

typedef struct rig_parcel rig_parcel;
typedef struct rig_host rig_host;

struct rig_host {
    struct rig *rig;
    rig_link link;
    orr_session *session;
    // All optional: before each frame; after each picture; around each spell in the core.
    void (*control)(rig_host *host, uint32_t frame);
    void (*look)(rig_host *host, uint32_t rows);
    void (*mark)(rig_host *host, bool in_core);
    void *user;
    double physics; // unless 0, in place of the welcome's
    bool lenient;   // it goes on after either side has refused a message
    bool asleep;    // it neither reads nor draws

    room_member *member;
    rig_parcel *up, *down;
    const char *hello;
    double hello_time;
    uint32_t frames, images_asked;
    size_t bytes_down;
    cJSON *welcome;
    cJSON *waiting, *told; // events; the latter have `news` and `picture_tick` too
};

typedef struct rig {
    room *room;
    struct scenario *plan;
    uint64_t now_ns, pictures;
    test_random dice;
    rig_host hosts[RIG_MAX_HOSTS];
    uint32_t host_count;
} rig;

// Files that the scenario names are looked for beside `path`, which may be NULL. With "" it reads that file.
rig *rig_open(const char *scenario, const char *path, room_options options, uint64_t seed);
void rig_close(rig *self);
double rig_now(const rig *self);
void rig_run(rig *self, double seconds);

// `hello` adds members, each after a comma, and must last.
rig_host *rig_join(rig *self, const char *hello, rig_link link);
// One with no core and no delay, that is sent no snapshots. It speaks only by rig_say.
rig_host *rig_join_bare(rig *self, const char *hello);
void rig_say(rig_host *host, const char *message);
// Loses the connection and all that is on its way; and makes another.
void rig_cut(rig_host *host);
void rig_resume(rig_host *host);

// rig_host.c: what a host does with a message of the stream, and in each picture.
void rig_take_message(rig_host *host, const char *line, size_t size);
void rig_draw(rig_host *host);
void rig_mark(rig_host *host, bool in_core);
void rig_send(rig_host *host, const void *bytes, size_t size, bool is_datagram);
// Unlike Check's, this works in a benchmark too.
void rig_require(bool holds, const char *what);
