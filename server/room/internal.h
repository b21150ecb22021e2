// What the files of a room share.
#pragma once

#include "proto/base/memory.h"
#include "proto/log/recorder.h"
#include "proto/wire/encode.h"
#include "proto/wire/message.h"
#include "server/room/channel.h"
#include "server/room/event_log.h"
#include "server/room/input_queue.h"
#include "server/room/release_log.h"
#include "server/room/room.h"
#include "server/room/viewer.h"

#define NS_PER_SECOND 1000000000u
// How soon to look again at a connection that had no room for more.
#define RETRY_NS 4000000u

typedef enum presence {
    CONNECTED,
    DROPPED, // a player who may still resume
    GONE,    // freed by the next housekeeping, so that any loop over members may close any of them
} presence;

typedef enum image_wish {
    WANTS_NOTHING,
    WANTS_PRESENT, // an image of the world as it is
    WANTS_LEVEL,   // the level's image, and then the scenery
    WANTS_SCENERY, // only what has changed since
} image_wish;

typedef struct image_transfer {
    image_wish wanted;
    uint64_t wanted_after; // the count of images made when it asked
    uint64_t not_before_ns;
    bool sending;
    struct room_image *image; // that is being sent; NULL for the level's
    size_t part;
    uint64_t moved_ns;
    bool follows_scenery;
    uint64_t scenery_seq; // up to which it has been sent that
} image_transfer;

// What lasts as long as one connection.
typedef struct session {
    void *connection;
    size_t largest_message;
    bool input_ended; // it is dropped after the snapshot that shows its last frame
    uint32_t errors_in_a_row;
    uint32_t round_trip_us; // as the client reported it
    uint64_t last_event, next_release;
    uint64_t private_change, team_change; // the last that it was sent
    bool takes_turns;
    uint64_t turn_offered, turn_ended; // the ticks that they came before
    bool has_level;                    // so that the level's shapes can be left out
    wire_view view;
    viewer viewer;
    channel *channel; // NULL unless it reads the compact form
    image_transfer transfer;
    image_wish last_wish;
    char secret[WIRE_RESUME_DIGITS + 1]; // as its welcome gave it
} session;

struct room_member {
    presence presence;
    wire_role role;
    orr_id entity;            // 0 unless a player
    client_identity identity; // as it joined
    uint64_t expires_ns;
    uint64_t renames_paid_ns; // when its changes of name so far will no longer count against it
    session session;
    input_queue inputs;
    input_counts noted; // those of `inputs` when the last tick ended
};

typedef struct command_queue {
    struct queued_command *commands; // in order of arrival
    size_t count, capacity;
    size_t bytes;
    size_t early_count, early_bytes; // of those that were applied ahead of the coming tick
} command_queue;

typedef struct image_store {
    struct room_image *newest; // they are a list
    uint64_t made;
    uint64_t next_ns;
} image_store;

// The states of the last second. Tick t is at t % count.
typedef struct history {
    orr_checkpoint **checkpoints;
    uint32_t count;
    uint64_t first_tick; // no earlier one was saved
} history;

struct room {
    room_def def;
    char *name;
    match *game;
    orr_world *world;
    uint32_t tick_rate;
    const button_names *buttons;

    uint64_t now_ns;
    uint64_t clock_start_ns, clock_ticks; // the next tick is due after clock_ticks + 1 periods
    uint64_t housekeeping_ns;

    room_member **members;
    size_t member_count, member_capacity;
    orr_input *inputs;
    frame_note *notes;

    level_changes changes;
    scene scene;
    viewer scratch_viewer;
    channel_scratch compact;
    uint32_t debug_viewers; // who have asked, so far in this broadcast
    event_log events;
    release_log releases;
    command_queue commands;
    image_store images;
    history history;
    struct {
        char *text;  // of a scenario for the next tick, or NULL
        char *error; // why the newest was not taken, or NULL
    } reload;

    json_writer out;     // the message being written
    splice_list splices; // and its shared parts
    uint8_t *exported;
    size_t exported_capacity;
    uint64_t rule_lines[2]; // prints and traps, in this second of game time
    room_stats stats;
};

static inline uint64_t room_next_tick(const room *self)
{
    return self->stats.tick + 1;
}

static inline void room_schedule_housekeeping(room *self, uint64_t when_ns)
{
    if (when_ns < self->housekeeping_ns)
        self->housekeeping_ns = when_ns;
}

// ---- output.c

// Starts a message in self->out. It can be sent to any number of members.
json_writer *message_begin(room *self, const char *type);
void message_end(room *self);
void message_base64(json_writer *out, const char *key, const uint8_t *bytes, size_t size);
// Sends self->out to a member if it is connected, or cuts it off if it is too far behind.
void member_send(room *self, room_member *member);
void member_send_error(room *self, room_member *member, const wire_error *error, bool fatal);
// Whether it is connected, with under half of its allowance waiting.
bool member_has_room(const room *self, const room_member *member);
// Whether the kernel has refused some of what it was sent.
bool member_is_congested(const room *self, const room_member *member);

// ---- members.c

void members_restore(room *self);
// Repeats what recording_write_action kept.
bool members_restore_action(room *self, const match_action *action, json_error *error);
// Sends the error and closes. A player may resume.
void member_cut_off(room *self, room_member *member, const char *code, const char *message);
// The same, with no error, for one that has no more to send.
void member_disconnect(room *self, room_member *member);
// The same, with a grace period of at most `seconds`.
void member_step_out(room *self, room_member *member, double seconds);
// Ends it for good. `reason` goes into a player's leave event. With no `error`, it said goodbye.
void member_remove(room *self, room_member *member, const char *reason, const wire_error *error);
void members_remove_despawned(room *self, const match_record *record);
// Ends grace periods, and frees those that are gone.
void members_sweep(room *self);
void members_free(room *self, const char *code, const char *message);

// ---- rename.c

bool rename_receive(room *self, room_member *player, const json_reader *in, wire_error *error);

// ---- shortage.c

// False if there was no memory for `work`, or for earlier work, which finishes the room.
bool room_try(room *self, void (*work)(void *context), void *context);

// ---- seats.c

// Whether a newcomer may join. It may end a grace period to make room.
bool seat_find(room *self, wire_role role, const client_identity *who, wire_error *error);
// Ends one, if over half of the room's players are the dropped ones of another address or token.
bool seat_reclaim(room *self, const client_identity *who);

// ---- welcome.c

// The level's changes must be up to date. It changes nothing that other members see.
void welcome_send(room *self, room_member *member, const wire_hello *hello, const char *secret);

// ---- broadcast.c

// Whether it has yet to be sent some event or release.
bool is_behind(const room *self, const session *link);
// After a tick.
void broadcast_tick(room *self, bool snapshot_due);
// Between ticks, to those who are behind on events.
void broadcast_backlog(room *self);
// Adds a snapshot's `inputs` and `debug` to self->out, if the member has asked for them.
void broadcast_write_extras(room *self, const room_member *member);
// Puts its exact state in self->exported, and returns its size: 0 unless it wants one and has one.
size_t broadcast_export(room *self, const room_member *member);

// ---- channel.c

typedef struct sighted {
    viewpoint point;
    const uint32_t *indices; // in the scene
    uint32_t count;
} sighted;

// After each welcome. The first gives the member its channel.
void channel_send_schema(room *self, room_member *member);
// After its events and scenery.
void channel_send_snapshot(room *self, room_member *member, const sighted *seen);
// Tells a member with datagrams how far its stream has come, if that is news. It takes any member.
void channel_mark(room *self, room_member *member);
void channel_end(room *self, session *link);
void channel_scratch_free(channel_scratch *scratch);

// ---- datagrams.c

typedef struct exact_part {
    const packer *whole;
    uint32_t count, index;
} exact_part;

// Before a tick's output, and after it. They take any member.
void datagrams_update(room *self, room_member *member);
void datagrams_answer(room *self, room_member *member);
// The bytes that a datagram has for a snapshot.
size_t datagram_room(const room *self, const room_member *member);
// Either may be NULL.
void datagram_send(room *self, room_member *member, const exact_part *part, const packer *snapshot);

// ---- private.c

void private_write_welcome(room *self, room_member *member);
// What has changed for this member, if anything has.
void private_send(room *self, room_member *member);

// ---- turns.c

// Offers those that are due. If false, `retry_ns` is when to ask again though no message has come.
bool turns_are_over(room *self, uint64_t *retry_ns);
bool turn_end(room_member *referee, const json_reader *in, wire_error *error);

// ---- images.c

void image_request(room *self, room_member *member, const wire_digest *held);
void image_cancel(room *self, room_member *member);
// Sends a new level's image to a member that has ever asked for one.
void image_restart(room *self, room_member *member);
void images_send(room *self);
// The changes since the level, or else since the last that this member was sent.
void scenery_send(room *self, room_member *member, bool from_level);

static inline bool scenery_is_behind(const room *self, const session *link)
{
    return link->transfer.follows_scenery && link->transfer.scenery_seq != self->changes.scenery_seq;
}

// ---- reload.c

// Call after anything that may have reset the match.
void reload_follow_world(room *self);
// Gives the match the scenario that waits, before a tick's commands. If true, call the next two once the tick
// is in the log, before and after its events are added.
bool reload_apply(room *self);
void reload_renew_level(room *self);
void reload_welcome_again(room *self);
void reload_tell_newcomer(room *self, room_member *member);

// ---- rule_reports.c

void rules_report(room *self, const match_record *record);

// ---- recording.c

// Of the tick about to run, once the member's input has been taken.
frame_note recording_note(const room *self, const room_member *member);
void recording_write(room *self, uint32_t note_count);
// A command that is not yet in a tick, so that a resumed room has it too.
void recording_write_waiting(room *self, const cJSON *command, uint64_t due, bool answered);
// The same for what a client has just done to the match. In lockstep its tick may be long in coming.
void recording_write_action(room *self);
bool recording_end(room *self);

// ---- results.c

bool result_check_id(const cJSON *request, wire_error *error);
// Begins the answer to a command or query, for message_end.
json_writer *result_begin(room *self, const cJSON *request, bool ok);
void result_refuse(room *self, room_member *referee, const cJSON *request, const char *code,
                   const char *message);
const char *result_code(orr_status status);

// ---- commands.c

// Takes over `object`.
// Takes the tree, and leaves NULL in its place.
void command_receive(room *self, room_member *referee, cJSON **message, size_t size);
void commands_restore(room *self, const log_backlog *backlog);
// Before a step, and then once it has been recorded.
void commands_apply(room *self);
void commands_answer(room *self);
void commands_forget(room *self, const room_member *referee);
void commands_free(room *self);

// ---- queries.c

void query_receive(room *self, room_member *referee, const cJSON *query);
void history_start(room *self);
void history_save(room *self);
void history_free(room *self);
// For a new world, while the old one is still there.
void history_restart(room *self);
