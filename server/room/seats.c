// Who may take a seat in a room. A player who may still resume holds one, but gives it up sooner than let one
// address or token keep others out.
#include "server/ops/counters.h"
#include "server/room/internal.h"

// Those of one address or token.
typedef struct held_seats {
    uint32_t count, dropped;
    room_member *longest_dropped;
} held_seats;

static held_seats count_seats(const room *self, wire_role role, identity_kind kind, uint64_t key)
{
    held_seats held = {0};
    for (size_t i = 0; key && i < self->member_count; i++) {
        room_member *member = self->members[i];
        if (member->presence == GONE || member->role != role || member->identity.keys[kind] != key)
            continue;
        held.count++;
        if (member->presence != DROPPED)
            continue;
        held.dropped++;
        if (!held.longest_dropped || member->expires_ns < held.longest_dropped->expires_ns)
            held.longest_dropped = member;
    }
    return held;
}

static bool check_own_limits(const room *self, wire_role role, const client_identity *who, wire_error *error)
{
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        held_seats held = count_seats(self, role, kind, who->keys[kind]);
        uint32_t limit = who->limits[kind].seats;
        if (limit && held.count - held.dropped >= limit)
            return wire_fail(error, "too_many_seats", "one %s may have %u %ss in a room",
                             identity_kind_name(kind), limit, wire_role_names[role]);
    }
    return true;
}

static void reclaim(room *self, room_member *dropped)
{
    member_remove(self, dropped, "dropped", NULL);
    counter_add(COUNTER_RECLAIMED_SEATS, 1);
}

static void reclaim_own(room *self, wire_role role, const client_identity *who)
{
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        held_seats held = count_seats(self, role, kind, who->keys[kind]);
        if (who->limits[kind].seats && held.count >= who->limits[kind].seats && held.longest_dropped)
            reclaim(self, held.longest_dropped);
    }
}

static uint32_t seats_taken(const room *self, wire_role role)
{
    return self->stats.members[role] + (role == WIRE_PLAYER ? self->stats.dropped : 0);
}

bool seat_reclaim(room *self, const client_identity *who)
{
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        majority_vote vote = {0};
        for (size_t i = 0; i < self->member_count; i++)
            if (self->members[i]->presence == DROPPED)
                vote_for(&vote, self->members[i]->identity.keys[kind]);
        held_seats held = count_seats(self, WIRE_PLAYER, kind, vote.key);
        if (vote.key != who->keys[kind] && held.dropped > 1 &&
            2 * held.dropped > seats_taken(self, WIRE_PLAYER)) {
            reclaim(self, held.longest_dropped);
            return true;
        }
    }
    return false;
}

bool seat_find(room *self, wire_role role, const client_identity *who, wire_error *error)
{
    const room_options *options = &self->def.options;
    const uint32_t limits[] = {options->max_players, options->max_spectators, options->max_referees};
    if (!check_own_limits(self, role, who, error))
        return false;
    reclaim_own(self, role, who);
    if (role == WIRE_PLAYER && seats_taken(self, role) == limits[role])
        seat_reclaim(self, who);
    return seats_taken(self, role) < limits[role] ||
           wire_fail(error, "room_full", "the room's limit on %ss is %u", wire_role_names[role],
                     limits[role]);
}
