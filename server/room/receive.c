// What a room does with each message.
#include "proto/base/memory_guard.h"
#include "server/room/internal.h"

#include <float.h>

#define MAX_ERRORS_IN_A_ROW 100
#define MAX_GAME_MESSAGE_BYTES 4096
#define MAX_ROUND_TRIP_SECONDS 3600

enum {
    PLAYERS = 1 << WIRE_PLAYER,
    SPECTATORS = 1 << WIRE_SPECTATOR,
    REFEREES = 1 << WIRE_REFEREE,
    ANYONE = PLAYERS | SPECTATORS | REFEREES,
};

static const unsigned senders[WIRE_TYPE_COUNT] = {
    [WIRE_INPUT] = PLAYERS,    [WIRE_VIEW] = ANYONE,    [WIRE_IMAGE] = ANYONE,
    [WIRE_PING] = ANYONE,      [WIRE_BYE] = ANYONE,     [WIRE_MESSAGE] = PLAYERS | SPECTATORS,
    [WIRE_COMMAND] = REFEREES, [WIRE_QUERY] = REFEREES, [WIRE_DONE] = REFEREES,
    [WIRE_RENAME] = PLAYERS,
};

static bool queue_frame(room *self, room_member *member, const wire_frame *frame, wire_error *error)
{
    // A client that changes between the stream and datagrams sends some frames both ways.
    const channel *own = member->session.channel;
    if (own && frame->seq && frame->seq <= own->received_seq)
        return true;
    if (!input_queue_push(&member->inputs, frame, room_next_tick(self), error))
        return false;
    self->stats.frames++;
    return true;
}

static bool on_input(room *self, room_member *member, const json_reader *in, wire_error *error)
{
    wire_frame frame;
    return wire_read_frame(in, self->buttons, &frame) ? queue_frame(self, member, &frame, error)
                                                      : wire_bad_field(in, error);
}

static bool on_view(room *self, room_member *member, const json_reader *in, wire_error *error)
{
    session *link = &member->session;
    wire_view old = link->view;
    if (!wire_read_view(in, &link->view))
        return wire_bad_field(in, error);
    self->releases.is_wanted |= link->view.releases;
    if (!old.releases)
        link->next_release = self->releases.end;
    // Other cameras mean other layouts.
    if (link->view.cameras != old.cameras || link->view.follow != old.follow)
        link->viewer.last_snapshot = 0;
    return true;
}

static bool on_image(room *self, room_member *member, const json_reader *in, wire_error *error)
{
    wire_digest held;
    if (!wire_read_digest(in, "have_image", &held))
        return wire_bad_field(in, error);
    image_request(self, member, &held);
    return true;
}

static bool on_ping(room *self, room_member *member, const json_reader *in, wire_error *error)
{
    const cJSON *id = json_get(in->root, "id");
    double number = 0, round_trip = 0;
    if (!json_read_double(in, id, -DBL_MAX, DBL_MAX, &number) ||
        !json_read_double(in, json_get(in->root, "round_trip"), 0, MAX_ROUND_TRIP_SECONDS, &round_trip))
        return wire_bad_field(in, error);
    if (round_trip > 0)
        member->session.round_trip_us = (uint32_t)json_to_steps(round_trip, 6);
    json_writer *out = message_begin(self, "pong");
    if (id)
        json_double(out, "id", number);
    json_uint(out, "tick", self->stats.tick);
    message_end(self);
    member_send(self, member);
    return true;
}

static bool on_message(room *self, const room_member *member, const json_reader *in, size_t size,
                       wire_error *error)
{
    if (!json_require(in, in->root, "data"))
        return wire_bad_field(in, error);
    if (size > MAX_GAME_MESSAGE_BYTES)
        return wire_fail(error, "bad_field", "a game message may have at most %d bytes",
                         MAX_GAME_MESSAGE_BYTES);
    json_writer *out = message_begin(self, "message");
    json_uint(out, "tick", self->stats.tick);
    if (member->entity)
        json_uint(out, "from", member->entity);
    else
        json_null(out, "from");
    json_tree(out, "data", json_get(in->root, "data"));
    message_end(self);
    // What players say may fill half of a referee's allowance, and so never gets it cut off.
    for (size_t i = 0; i < self->member_count; i++)
        if (self->members[i]->role == WIRE_REFEREE && member_has_room(self, self->members[i]))
            member_send(self, self->members[i]);
    return true;
}

static bool on_bye(room *self, room_member *member, const json_reader *in, wire_error *error)
{
    double grace = 0;
    if (!json_read_double(in, json_get(in->root, "grace"), 0, DBL_MAX, &grace))
        return wire_bad_field(in, error);
    if (grace > 0)
        member_step_out(self, member, grace);
    else
        member_remove(self, member, "left", NULL);
    return true;
}

// May take over the object, and then clears the pointer.
static bool dispatch(room *self, room_member *member, wire_type type, cJSON **object, size_t size,
                     wire_error *error)
{
    json_error cause;
    json_reader in = {.root = *object, .error = &cause};
    if (!(senders[type] & 1u << member->role))
        return wire_fail(error, "not_allowed", "a %s that has joined cannot send \"%s\"",
                         wire_role_names[member->role], wire_type_names[type]);
    if ((type == WIRE_COMMAND || type == WIRE_QUERY) && !result_check_id(*object, error))
        return false;
    switch (type) {
    case WIRE_INPUT:
        return on_input(self, member, &in, error);
    case WIRE_VIEW:
        return on_view(self, member, &in, error);
    case WIRE_PING:
        return on_ping(self, member, &in, error);
    case WIRE_MESSAGE:
        return on_message(self, member, &in, size, error);
    case WIRE_IMAGE:
        return on_image(self, member, &in, error);
    case WIRE_DONE:
        return turn_end(member, &in, error);
    case WIRE_QUERY:
        query_receive(self, member, *object);
        return true;
    case WIRE_COMMAND:
        command_receive(self, member, object, size);
        return true;
    case WIRE_RENAME:
        return rename_receive(self, member, &in, error);
    default:
        return on_bye(self, member, &in, error);
    }
}

static void delete_tree_at(void *place)
{
    cJSON_Delete(*(cJSON **)place);
}

static bool handle(room *self, room_member *member, const char *text, size_t size, wire_error *error)
{
    wire_frame frame;
    if (member->role == WIRE_PLAYER && wire_scan_frame(text, size, self->buttons, &frame))
        return queue_frame(self, member, &frame, error);
    wire_type type;
    cJSON *object = wire_parse(text, size, &type, error);
    ON_UNWIND(delete_tree_at, &object);
    bool ok = object && dispatch(self, member, type, &object, size, error);
    cJSON_Delete(object);
    return ok;
}

typedef struct receive_call {
    room *self;
    room_member *member;
    const char *text;
    size_t size;
} receive_call;

static void receive(void *argument)
{
    const receive_call *call = argument;
    room *self = call->self;
    room_member *member = call->member;
    wire_error error;
    if (handle(self, member, call->text, call->size, &error)) {
        member->session.errors_in_a_row = 0;
        return;
    }
    self->stats.bad_messages++;
    member_send_error(self, member, &error, false);
    if (++member->session.errors_in_a_row == MAX_ERRORS_IN_A_ROW)
        member_cut_off(self, member, "too_many_errors", "too many messages in a row were refused");
}

void room_receive(room *self, room_member *member, const char *text, size_t size, uint64_t now_ns)
{
    self->now_ns = now_ns;
    room_try(self, receive, &(receive_call){self, member, text, size});
}

bool room_wants_input(const room *self, const room_member *member)
{
    return !self->def.options.lockstep || member->inputs.count < INPUT_LOCKSTEP_PAUSE;
}
