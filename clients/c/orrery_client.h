// A client of an Orrery server over TCP or TLS, and datagrams where they are offered. It rebuilds snapshots,
// keeps the connection alive, and resumes after a drop. It has no threads: everything happens inside these
// calls, and one thread uses a client at a time. Link with -lorrery-client -lcjson; it loads GnuTLS when it
// first needs it.
#ifndef ORRERY_CLIENT_H
#define ORRERY_CLIENT_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define ORR_CLIENT_API __attribute__((visibility("default")))
#else
#define ORR_CLIENT_API
#endif

#define ORR_CLIENT_MAX_MESSAGE_BYTES (512u << 20)
#define ORR_CLIENT_MAX_UNSENT_BYTES (4u << 20)
#define ORR_CLIENT_AXIS_COUNT 8
#define ORR_CLIENT_FOREVER (-1.0)

typedef struct orr_client orr_client;

// Zeroes are the defaults. None of its texts is needed after orr_client_open.
typedef struct orr_client_def {
    const char *address; // HOST:PORT; NULL is 127.0.0.1:7777
    const char *name, *room, *token, *role;
    const char *hello; // a JSON object of more fields for the hello, such as {"cameras":false}
    bool deltas;       // ask for fewer bytes; the caller still gets whole snapshots
    bool skim;         // for load tests: parse only `tick` and `ack` of snapshots, and no welcome's world
    bool never_resume;
    double timeout;        // seconds to wait for a welcome or for the answer to a ping; 10 unless positive
    double resume_timeout; // seconds for which to try to come back after a drop; 30 unless positive
    bool rejoin;           // if a resume is refused, join as a new player rather than close
    // Called inside orr_client_next when the server refuses the token. The client stays in ORR_CLIENT_JOINING
    // until orr_client_set_token answers, in this call or later.
    void (*need_token)(orr_client *client, void *user);
    void *user;
    bool compact;     // ask for the compact form, even where there are no datagrams
    bool stream_only; // decline datagrams
    // Give a snapshot as soon as its datagram comes, though the events before it may not have.
    bool early_snapshots;
    bool tls;
    const char *authorities; // with `tls`, a PEM file of certificates to trust in place of the system's
} orr_client_def;

typedef enum orr_client_message_type {
    ORR_CLIENT_WELCOME, // comes again after each resume
    ORR_CLIENT_SNAPSHOT,
    ORR_CLIENT_EVENTS,
    ORR_CLIENT_ERROR,
    ORR_CLIENT_OTHER, // such as a result, a pong, a turn or private data: see its "type"
} orr_client_message_type;

// Valid until the next call of orr_client_next.
typedef struct orr_client_message {
    orr_client_message_type type;
    uint64_t tick;
    uint32_t ack;
    const cJSON *json;   // the whole message, with a delta turned into a snapshot; NULL if it was skimmed
    const cJSON *events; // a list, in a snapshot or on its own; otherwise NULL
    size_t size;         // on the wire
} orr_client_message;

typedef struct orr_client_entity {
    uint32_t id;
    const char *kind, *name; // the name may be NULL
    double position[3], rotation[4], velocity[3];
    const cJSON *json; // with the fields of its kind
} orr_client_entity;

// Zeroes hold nothing.
typedef struct orr_client_input {
    uint64_t tick;  // unless 0, the tick that it is for
    double move[2]; // right, forward
    double look[2]; // radians to turn right and up
    double aim[3];  // unless zero, a world direction in place of `look`
    double brake;
    bool jump, interact, handbrake;
    const char *const *buttons;         // the game's own that are held, ending in NULL; or NULL
    double axes[ORR_CLIENT_AXIS_COUNT]; // the game's own, each -1 to 1, in the order of the scenario's
    uint64_t seen; // unless 0, the tick that the player was looking at, for rules that compensate for lag
} orr_client_input;

typedef enum orr_client_state {
    ORR_CLIENT_JOINING, // or resuming
    ORR_CLIENT_JOINED,
    ORR_CLIENT_CLOSED, // for good: see orr_client_error
} orr_client_state;

// Starts to connect, and blocks only to look up a host's name. NULL if memory ran out; any other failure
// leaves the client closed.
ORR_CLIENT_API orr_client *orr_client_open(const orr_client_def *def);
// Says bye, so that its player leaves at once, and frees it.
ORR_CLIENT_API void orr_client_close(orr_client *client);
// Frees it with no bye, as a crash would: its player stays for the room's grace period.
ORR_CLIENT_API void orr_client_abandon(orr_client *client);

// Waits up to `seconds` for a message: 0 never blocks, and ORR_CLIENT_FOREVER returns false only once the
// client is closed. Call it at least every few seconds. It also blocks to look up a host that an offer names.
ORR_CLIENT_API bool orr_client_next(orr_client *client, double seconds, orr_client_message *message);

ORR_CLIENT_API orr_client_state orr_client_get_state(const orr_client *client);
// Why the connection last ended, as "code: message", or "". Control characters are taken out.
ORR_CLIENT_API const char *orr_client_error(const orr_client *client);
// Its player's id, or 0.
ORR_CLIENT_API uint32_t orr_client_id(const orr_client *client);
// How frames and snapshots go now: "tcp", "tls" or "datagrams".
ORR_CLIENT_API const char *orr_client_transport(const orr_client *client);

// Neither blocks. They fail unless the client is joined, or when ORR_CLIENT_MAX_UNSENT_BYTES are waiting.
// The first returns the frame's seq, or 0; the second takes one JSON object with no newline in it.
ORR_CLIENT_API uint32_t orr_client_send_input(orr_client *client, const orr_client_input *input);
ORR_CLIENT_API bool orr_client_send(orr_client *client, const char *json);

// The token for later hellos. In answer to `need_token` it tries again, or with NULL closes.
ORR_CLIENT_API void orr_client_set_token(orr_client *client, const char *token);

// Drops the connection and resumes on a new one, for example when the network has changed.
ORR_CLIENT_API void orr_client_reconnect(orr_client *client);

// False if the snapshot has no such entity.
ORR_CLIENT_API bool orr_client_find(const orr_client_message *snapshot, uint32_t id,
                                    orr_client_entity *entity);

// The fields that the game's rules show this client, of an entity or, with 0, of the room. NULL if there are
// none, and for a static whose fields all have their initial values. The next two take NULL.
ORR_CLIENT_API const cJSON *orr_client_fields(const orr_client_message *snapshot, uint32_t id);
// A number, an int, a bool or an entity's id, or that item of an array or a vector. NaN if there is none.
ORR_CLIENT_API double orr_client_number(const cJSON *fields, const char *name, int index);
// "" if there is none.
ORR_CLIENT_API const char *orr_client_choice(const cJSON *fields, const char *name);

// Its texts last as long as its message.
typedef struct orr_client_game_event {
    uint64_t tick;
    const char *name, *text;
    uint32_t entity, other; // or 0
    double amount, vector[3];
} orr_client_game_event;

// Takes an item of a message's `events`. False unless it is one that the game's rules made.
ORR_CLIENT_API bool orr_client_read_game_event(const cJSON *event, orr_client_game_event *read);

// For the caller's own event loop: when the socket has one of these poll(2) events or the time is up, call
// orr_client_next with 0 seconds until it returns false. Ask again each time, since the socket can change.
typedef struct orr_client_wait {
    int socket; // -1 if there is none
    short events;
    int timeout_ms;
    int datagram_socket; // or -1. Wait for POLLIN on it too, or a snapshot may wait up to 10 ms.
} orr_client_wait;

ORR_CLIENT_API orr_client_wait orr_client_get_wait(const orr_client *client);

#ifdef __cplusplus
}
#endif

#endif
