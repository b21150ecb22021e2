// Lockstep waits for the referees that ask. Their turn comes once every player's frame is in, so that they
// have the last tick's events and all that players said before those frames.
#include "server/room/internal.h"

#include <inttypes.h>

static void offer_turn(room *self, room_member *referee)
{
    referee->session.turn_offered = room_next_tick(self);
    private_send(self, referee);
    json_uint(message_begin(self, "turn"), "tick", room_next_tick(self));
    message_end(self);
    member_send(self, referee);
}

bool turns_are_over(room *self, uint64_t *retry_ns)
{
    bool over = true;
    *retry_ns = ROOM_NEVER;
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        const session *link = &member->session;
        if (!link->takes_turns || link->turn_ended == room_next_tick(self))
            continue;
        over = false;
        if (is_behind(self, link))
            *retry_ns = self->now_ns + RETRY_NS;
        else if (link->turn_offered != room_next_tick(self))
            offer_turn(self, member);
        if (member->presence != CONNECTED) // it was too slow even for that
            *retry_ns = self->now_ns;
    }
    return over;
}

bool turn_end(room_member *referee, const json_reader *in, wire_error *error)
{
    session *link = &referee->session;
    uint64_t tick = link->turn_offered;
    if (!json_read_u64(in, json_get(in->root, "tick"), &tick))
        return wire_bad_field(in, error);
    if (link->turn_ended == link->turn_offered)
        return wire_fail(error, "not_allowed", "\"done\" answers a \"turn\", and none is open");
    if (tick != link->turn_offered)
        return wire_fail(error, "bad_field", "tick: the open turn is of tick %" PRIu64, link->turn_offered);
    link->turn_ended = tick;
    return true;
}
