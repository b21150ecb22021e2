// Private data and the roster. They are sent as state and never as events, so nothing that other clients can
// read holds them, and a slow client is sent only the newest.
#include "proto/wire/private.h"
#include "server/room/internal.h"

static uint64_t team_change(const room *self, const match_label *player)
{
    const match_team *team = match_find_team(self->game, player->team);
    return team ? team->private_change : 0;
}

static void note_sent(room *self, room_member *member, const match_label *player)
{
    member->session.private_change = match_private_changes(self->game);
    member->session.team_change = player ? team_change(self, player) : 0;
}

static void write_members(room *self, const room_member *member, const match_label *player)
{
    if (player)
        encode_private(&self->out, self->game, player);
    else
        encode_roster(&self->out, self->game, member->session.private_change);
}

void private_write_welcome(room *self, room_member *member)
{
    const match_label *player = match_find_label(self->game, member->entity);
    if (player ? player->team || player->private_data : member->role == WIRE_REFEREE) {
        json_begin_object(&self->out, player ? "private" : "roster");
        write_members(self, member, player);
        json_end_object(&self->out);
    }
    note_sent(self, member, player);
}

void private_send(room *self, room_member *member)
{
    const session *link = &member->session;
    if (link->private_change == match_private_changes(self->game))
        return;
    const match_label *player = match_find_label(self->game, member->entity);
    bool is_news = player ? player->private_change > link->private_change ||
                                team_change(self, player) != link->team_change
                          : member->role == WIRE_REFEREE;
    if (is_news) {
        json_uint(message_begin(self, player ? "private" : "roster"), "tick", self->stats.tick);
        write_members(self, member, player);
        message_end(self);
    }
    note_sent(self, member, player);
    if (is_news)
        member_send(self, member);
}
