// The client core: clock sync, pacing, interpolation, prediction and smoothing for any host. See
// docs/core.md.
//
// It has no I/O, clock or JSON parser. The host owns the sockets, hands over what arrives, sends what the
// core gives it, and draws the picture. `now` is the host's steady clock in seconds, from any origin.
//
// For bindings: there are no structs and no callbacks. Parameters are int32_t, uint32_t, double and pointers,
// and text is UTF-8 that ends in 0. Later releases only add functions, keys and columns. Nothing that is
// passed in is kept. What is returned lasts until the next call of the same function, unless it says
// otherwise. One session is used by one thread at a time.
#ifndef ORRERY_CORE_H
#define ORRERY_CORE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(ORR_CORE_DLL)
#define ORR_CORE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define ORR_CORE_API __attribute__((visibility("default")))
#else
#define ORR_CORE_API
#endif

// ---- Sessions -------------------------------------------------------------------------------------------

// One stay in a room. Keep it across reconnections: it holds the level and the place in the events.
typedef struct orr_session orr_session;

// NULL if memory ran out.
ORR_CORE_API orr_session *orr_session_create(void);
ORR_CORE_API void orr_session_destroy(orr_session *session);

// Why the last call that returned a negative number was refused, or why there is no prediction.
ORR_CORE_API const char *orr_session_error(const orr_session *session);

enum {                             // what ORR_SESSION_PREDICTION may be
    ORR_PREDICTION_LOADING,        // it waits for the welcome, the level or the first exact state
    ORR_PREDICTION_ON,             //
    ORR_PREDICTION_OFF,            // by ORR_SESSION_PREDICT, or there is no player
    ORR_PREDICTION_OTHER_REVISION, // the server has other physics. Play goes on: tell the player.
    ORR_PREDICTION_FAILED,         // the level or an exact state could not be read. Play goes on.
};

enum { // keys
    // Settings, with their defaults
    ORR_SESSION_PREDICT = 0,        // 1. It counts from the next welcome.
    ORR_SESSION_PING_INTERVAL = 1,  // 1 s. With 0 the host pings, and sets ORR_SESSION_ROUND_TRIP.
    ORR_SESSION_FOLLOW = 2,         // 0: the player whose view orr_session_eye gives, if not its own
    ORR_SESSION_SMOOTHING = 3,      // 0.1 s, in which a correction falls to 1/e; 0 shows it at once
    ORR_SESSION_EVENTS_IN_STEP = 4, // 1. With 0, events are due as they arrive.
    ORR_SESSION_MIN_PITCH_DEG = 5,  // the camera's limits while there is no prediction to give them
    ORR_SESSION_MAX_PITCH_DEG = 6,  //
    ORR_SESSION_ROUND_TRIP = 7,     // seconds
    ORR_SESSION_BYTE_BUDGET = 8,    // 24000 a second, past which exact states come less often; 0 is no limit

    // Only to read
    ORR_SESSION_PREDICTION = 32,         //
    ORR_SESSION_ENTITY = 33,             // the player's id, or 0
    ORR_SESSION_MODE = 34,               // the player's newest, for choosing controls: as the column "mode"
    ORR_SESSION_SERVER_TICK = 35,        // of the newest snapshot
    ORR_SESSION_PICTURE_TICK = 36,       // at which others are drawn; it has a fraction
    ORR_SESSION_FRAME_TICK = 37,         // that the last frame named
    ORR_SESSION_SNAPSHOTS = 38,          // these five count from the last welcome
    ORR_SESSION_CORRECTIONS = 39,        // snapshots that moved the predicted player at all
    ORR_SESSION_LAST_CORRECTION = 40,    // metres
    ORR_SESSION_LATE_FRAMES = 41,        //
    ORR_SESSION_FRAMES = 42,             // sent
    ORR_SESSION_SINCE = 43,              // for a hello: the last event's seq; -1 to leave `since` out
    ORR_SESSION_SILENCE = 44,            // seconds in which the host has run and nothing has arrived
    ORR_SESSION_RETRY_DELAY = 45,        // seconds to wait after ORR_CLOSED_RETRY
    ORR_SESSION_PHYSICS = 46,            // this library's revision
    ORR_SESSION_SERVER_PHYSICS = 47,     //
    ORR_SESSION_HASH_HIGH = 48,          // the halves of the newest compact snapshot's hash
    ORR_SESSION_HASH_LOW = 49,           //
    ORR_SESSION_ON_DATAGRAMS = 50,       // 1 while frames and snapshots go by datagram
    ORR_SESSION_LEVEL_SIZE = 51,         // of orr_session_level, in bytes
    ORR_SESSION_REPEATED_TICKS = 52,     // for which the server had no frame
    ORR_SESSION_DATAGRAMS_RECEIVED = 53, //
    ORR_SESSION_DATAGRAMS_LOST = 54,     // on the way down
};

// NaN for a key that this release lacks.
ORR_CORE_API double orr_session_get(const orr_session *session, int32_t key);
// Returns 0, or -1 if the key is no setting or the value is out of its range.
ORR_CORE_API int32_t orr_session_set(orr_session *session, int32_t key, double value);

enum {                    // what to do when a connection has ended
    ORR_CLOSED_STOP,      // tell the game why
    ORR_CLOSED_RETRY,     // connect again after ORR_SESSION_RETRY_DELAY, with `resume` and `since`
    ORR_CLOSED_JOIN_ANEW, // connect again at once, with neither
    ORR_CLOSED_NEW_TOKEN, // ask the game for a token, and connect again with it; stop if it has none
};

// `code` is that of the server's fatal error, or "" if there was none. Frames stop until the next welcome.
ORR_CORE_API int32_t orr_session_closed(orr_session *session, double now, const char *code);

// ---- The welcome ----------------------------------------------------------------------------------------
// On every welcome: begin, describe it in any order, and end. A fault shows in what the end returns.

ORR_CORE_API void orr_session_begin_welcome(orr_session *session);
// Each number and bool at the top of the welcome and of its `rules`, by its key. Unknown keys are ignored.
ORR_CORE_API void orr_session_welcome_value(orr_session *session, const char *key, double value);
// Each of `layouts`, in order, by its base's `kind` and `mode` ("" if it has none); and after it each of its
// fields. `path` is joined with dots, as "wheels.0.hub". `scale` and `count` are 1 if absent.
ORR_CORE_API void orr_session_add_layout(orr_session *session, const char *kind, const char *mode);
ORR_CORE_API void orr_session_add_layout_field(orr_session *session, const char *path, double scale,
                                               uint32_t count);
// Each of `rules.fields`, in order, which gives it its index. `kinds` is joined with spaces. `count` is 1 if
// absent, and `initial` is the first number of its initial value: see orr_session_delta_set.
ORR_CORE_API void orr_session_add_rule_field(orr_session *session, const char *kinds, const char *audience,
                                             uint32_t count, double initial);
// `round_trip` is the time since the hello was sent, or 0 for a later welcome on the same connection.
// Returns 0, or -1 if the welcome is malformed.
ORR_CORE_API int32_t orr_session_end_welcome(orr_session *session, double now, double round_trip);

// ---- What arrives ---------------------------------------------------------------------------------------
// Those that return a number return -1 for a malformed message: close the connection. Bytes are decoded from
// base64 by the host.

// An `image` message that has a `level`. A host that kept the level gives it whole, before it connects.
ORR_CORE_API int32_t orr_session_take_image(orr_session *session, const char *level, uint32_t size,
                                            uint32_t offset, const uint8_t *bytes, uint32_t count);
// For the hello's `have_image`: the digest of the level that it holds whole, or "".
ORR_CORE_API const char *orr_session_level_digest(const orr_session *session);
// That level's image, to keep, until the next orr_session_take_image. NULL if it has none.
ORR_CORE_API const uint8_t *orr_session_level(const orr_session *session);

// A `scenery` message. `level` is "" if it has none.
ORR_CORE_API int32_t orr_session_take_scenery(orr_session *session, double now, double tick,
                                              const char *level, const uint8_t *bytes, uint32_t size);

ORR_CORE_API void orr_session_take_pong(orr_session *session, double now, double id);

// A `delta` message: begin, give each of its parts in this order, and end. Its events go first, as below.
ORR_CORE_API void orr_session_begin_delta(orr_session *session, double tick, uint32_t reset);
ORR_CORE_API void orr_session_delta_remove(orr_session *session, uint32_t id);
// One entry of `update` as it stands, and one of `add` with any number in place of its name.
ORR_CORE_API void orr_session_delta_update(orr_session *session, const double *entry, uint32_t count);
ORR_CORE_API void orr_session_delta_add(orr_session *session, const double *entry, uint32_t count);
ORR_CORE_API void orr_session_delta_unset(orr_session *session, uint32_t id);
// One field of an entry of `set`, by its index. A bool is 0 or 1, a choice is its index, and null is 0.
ORR_CORE_API void orr_session_delta_set(orr_session *session, uint32_t id, uint32_t field,
                                        const double *values, uint32_t count);
// Each number of `pace`, by its key.
ORR_CORE_API void orr_session_delta_pace(orr_session *session, const char *key, double value);
// `exact` may be NULL, with a size of 0.
ORR_CORE_API int32_t orr_session_end_delta(orr_session *session, double now, const uint8_t *exact,
                                           uint32_t size);

enum {
    ORR_TAKEN_NOTHING,  // a message that the host must parse, or a datagram that gave no snapshot
    ORR_TAKEN_PACKET,   // the core has taken it
    ORR_TAKEN_SNAPSHOT, // and it gave a new snapshot
};

// Offer every message of the stream here first, with or without its newline. It takes the compact form.
ORR_CORE_API int32_t orr_session_take_message(orr_session *session, double now, const uint8_t *text,
                                              uint32_t size);
// As DTLS or WebTransport gives it. One that can't be read is only dropped.
ORR_CORE_API int32_t orr_session_take_datagram(orr_session *session, double now, const uint8_t *bytes,
                                               uint32_t size);
// The newest compact snapshot's `debug`, in a JSON object; "" unless it was asked for.
ORR_CORE_API const char *orr_session_extra(const orr_session *session);

// ---- Datagrams ------------------------------------------------------------------------------------------
// The host makes the DTLS or WebTransport sessions. The core says when, shows the ticket, moves to datagrams
// once they get through, and goes back to the stream while they don't.

// A `datagrams` message has come. Keep it.
ORR_CORE_API void orr_session_take_offer(orr_session *session, double now);

enum {
    ORR_ADVICE_NONE,
    ORR_ADVICE_OPEN,      // drop any datagram session, and start one for the newest offer from a new socket
    ORR_ADVICE_RECONNECT, // the stream is dead: close it, and call orr_session_closed with "timeout"
};

// Ask once a frame, when all that has arrived has been taken.
ORR_CORE_API int32_t orr_session_advice(orr_session *session, double now);
// The handshake is done, for the offer with this `ticket`.
ORR_CORE_API void orr_session_open_datagrams(orr_session *session, double now, const char *ticket);
// That session has failed or ended. So has it when the stream does.
ORR_CORE_API void orr_session_close_datagrams(orr_session *session);

// ---- Events ---------------------------------------------------------------------------------------------
// The host keeps the events themselves, in a queue. The core says which to add, and when to take the oldest.

// Call it for each event as it arrives, with 0 for an `entity` that is null. Returns 1 to add it to the
// queue, 0 if it has come before, or -1.
ORR_CORE_API int32_t orr_session_take_event(orr_session *session, double now, double seq, double tick,
                                            const char *kind, uint32_t entity);

enum {
    ORR_DUE_NOTHING,
    ORR_DUE_CHANGE, // take the oldest, apply it to the definitions, and tell the game
    ORR_DUE_NEWS,   // take the oldest and tell the game; the last welcome already shows its effect
};

// After orr_session_draw, or orr_session_advance where nothing is drawn, call it until nothing is due.
ORR_CORE_API int32_t orr_session_next_event(orr_session *session);

// Optional, for the column "height": a player's, from the welcome and from each definition as it arrives.
ORR_CORE_API void orr_session_take_height(orr_session *session, uint32_t entity, double height);

// ---- Controls and frames --------------------------------------------------------------------------------
// Set the controls at any rate. They hold until they are set again, and each frame takes them as they are.

enum {
    ORR_CONTROL_RIGHT,                // -1 to 1; steering in a car
    ORR_CONTROL_FORWARD,              // -1 to 1; throttle in a car
    ORR_CONTROL_BRAKE,                // 0 to 1
    ORR_CONTROL_JUMP,                 // A button is held unless 0. A tap between two frames is not lost.
    ORR_CONTROL_INTERACT,             //
    ORR_CONTROL_HANDBRAKE,            //
    ORR_CONTROL_AIM,                  // x, y and z of a direction that replaces turning, unless all are 0
    ORR_CONTROL_FIRST_BUTTON = 16,    // and 15 more, in the order of the scenario's `buttons`
    ORR_CONTROL_FIRST_AXIS = 16 + 16, // and 7 more, in the order of its `axes`; -1 to 1
};

ORR_CORE_API void orr_session_control(orr_session *session, int32_t control, double value);
// Adds to the turn that the next frames take, in radians. orr_session_eye shows it at once.
ORR_CORE_API void orr_session_turn(orr_session *session, double right, double up);

// Makes and predicts every frame that is due, and returns how many. Call it at least at the tick rate, and
// then send what there is to send.
ORR_CORE_API uint32_t orr_session_advance(orr_session *session, double now);
// For a host that reads its controls once a frame: while this gives a tick, and not 0, set the controls and
// call orr_session_step.
ORR_CORE_API double orr_session_due(orr_session *session, double now);
ORR_CORE_API void orr_session_step(orr_session *session);

// The next message for the stream: a frame, a ping or a request. It is JSON that ends in a newline, for TCP
// and WebSocket alike. Returns its size in bytes, or 0 if there is none, and orr_session_output has it.
ORR_CORE_API uint32_t orr_session_next_message(orr_session *session);
// The same for the next datagram.
ORR_CORE_API uint32_t orr_session_next_datagram(orr_session *session, double now);
// Valid until the next call of either. A 0 follows a message.
ORR_CORE_API const uint8_t *orr_session_output(const orr_session *session);

// ---- The picture ----------------------------------------------------------------------------------------
// Everything that moves, as it should be drawn: a row of orr_core_columns() doubles for each entity, by
// rising id. Look each column up once. The names are those of a snapshot's fields, as "position",
// "camera.forward", "wheels.2.hub" and "bones.10.rotation"; a vector takes the columns that follow too. There
// are also:
//
//   id, kind     0 player, 1 car, 2 body, 3 static, 4 platform, 5 zone, 6 joint; -1 for a later release's
//   mode         of a player: 0 walking, 1 driving, 2 ragdoll; else -1
//   layout       an index of the welcome's `layouts`, which says what else it has; the rest is 0
//   predicted    1 if it is drawn in the predicted present, 0 if in the interpolated past
//   height       of a player, in step with its pose; 0 if unknown
//   ground       what a predicted player stands on

ORR_CORE_API uint32_t orr_core_columns(void);
// -1 if there is none of that name.
ORR_CORE_API int32_t orr_core_column(const char *name);

// Advances, makes the picture for `now`, and returns its count of rows. Skip an entity whose definition has
// not come yet.
ORR_CORE_API uint32_t orr_session_draw(orr_session *session, double now);
// The rows, and one entity's or NULL. Valid until the next orr_session_draw.
ORR_CORE_API const double *orr_session_picture(const orr_session *session);
ORR_CORE_API const double *orr_session_entity(const orr_session *session, uint32_t id);

// Nine numbers: the camera's position, forward and up in that picture. The player's own is swung by all of
// the turn so far, so it answers at the display's rate. NULL if there is no such player in the picture.
ORR_CORE_API const double *orr_session_eye(orr_session *session);

// The numbers of one of the rules' fields in that picture, with 0 for the room. Those of the player and its
// car are predicted. It is the initial value until another is known; NULL if there is no such field. Valid
// until the next call that changes the session.
ORR_CORE_API const double *orr_session_field(const orr_session *session, uint32_t entity, uint32_t field);
// How many numbers that is; 0 if there is no such field.
ORR_CORE_API uint32_t orr_session_field_count(const orr_session *session, uint32_t field);
// The fields that the last orr_session_draw changed or first showed: how many, and an entity and a field's
// index for each.
ORR_CORE_API uint32_t orr_session_change_count(const orr_session *session);
ORR_CORE_API const uint32_t *orr_session_changes(const orr_session *session);

// For a host with a timeline of its own: the row `share` of the way from one to another, `seconds` later.
ORR_CORE_API void orr_core_blend(const double *from, const double *to, double share, double seconds,
                                 double *row);

#ifdef __cplusplus
}
#endif

#endif
