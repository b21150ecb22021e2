// A member's datagrams, both ways.
#include "server/room/internal.h"

#include <assert.h>

// While no snapshots go by datagram, one with nothing in it answers the client this often.
#define ANSWER_NS (NS_PER_SECOND / 14)

static void follow_path(room *self, channel *own)
{
    bool works = own->has_path && own->way.works;
    self->stats.datagrams.members += (uint32_t)(works - own->by_datagram);
    self->stats.datagrams.fallbacks += own->by_datagram && !works;
    own->by_datagram = works;
}

// In lockstep every snapshot is owed, so a stream is all that it needs.
void room_set_path(room *self, room_member *member, bool has_path, uint64_t now_ns)
{
    channel *own = member->session.channel;
    self->now_ns = now_ns;
    if (!own || self->def.options.lockstep)
        return;
    if (has_path && !own->had_path)
        path_start(&own->way, now_ns);
    own->has_path = has_path;
    own->had_path |= has_path;
    own->way.works = false;
    follow_path(self, own);
}

// ---- Up -------------------------------------------------------------------------------------------------

static uint32_t newest_seq(const room_member *member)
{
    uint32_t by_datagram = member->session.channel->received_seq;
    return by_datagram > member->inputs.newest_seq ? by_datagram : member->inputs.newest_seq;
}

// A frame that is refused counts as received, or it would come again for ever. A datagram gets one error at
// most, since a frame may take a byte and an error takes a hundred.
static void take_frames(room *self, room_member *member, const client_datagram *read)
{
    for (uint32_t i = 0, refused = 0; i < read->frame_count; i++) {
        wire_error error;
        member->session.channel->received_seq = read->frames[i].seq;
        if (input_queue_push(&member->inputs, &read->frames[i], room_next_tick(self), &error)) {
            self->stats.frames++;
            continue;
        }
        self->stats.bad_messages++;
        if (refused++ == 0 && !member_is_congested(self, member))
            member_send_error(self, member, &error, false);
    }
}

static bool is_possible(const room_member *member, const client_datagram *read)
{
    const channel *own = member->session.channel;
    return read->got.newest <= own->way.sent && read->snapshot <= own->number && read->exact <= own->number &&
           (member->entity || read->frame_count == 0);
}

typedef struct datagram_call {
    room *self;
    room_member *member;
    const uint8_t *bytes;
    size_t size;
} datagram_call;

// One that comes late says nothing that the later one did not.
static void receive(void *argument)
{
    const datagram_call *call = argument;
    room *self = call->self;
    channel *own = call->member->session.channel;
    datagram_stats *stats = &self->stats.datagrams;
    client_datagram read;
    if (!own || !own->has_path ||
        !unpack_client_datagram(call->bytes, call->size, newest_seq(call->member), &read) ||
        !is_possible(call->member, &read)) {
        stats->malformed++;
        return;
    }
    arrival how = receipts_add(&own->got, read.number, &stats->lost_up);
    stats->repeated += how == ARRIVES_AGAIN;
    stats->reordered += how == ARRIVES_LATE;
    if (how != ARRIVES_IN_ORDER)
        return;
    own->got_ns = self->now_ns;
    own->owes_ack = true;
    path_note_receipts(&own->way, read.got, read.delay_ms, self->now_ns, stats);
    baselines_acknowledge(&own->snapshots, read.snapshot);
    baselines_acknowledge(&own->exacts, read.exact);
    take_frames(self, call->member, &read);
}

void room_receive_datagram(room *self, room_member *member, const uint8_t *bytes, size_t size,
                           uint64_t now_ns)
{
    self->now_ns = now_ns;
    self->stats.datagrams.received++;
    self->stats.datagrams.received_bytes += size;
    room_try(self, receive, &(datagram_call){self, member, bytes, size});
}

// ---- Down -----------------------------------------------------------------------------------------------

static void pack_head(const room *self, const room_member *member, packer *out)
{
    const channel *own = member->session.channel;
    pack_byte(out, PACKET_DOWN);
    pack_varint(out, own->way.sent + 1);
    pack_varint(out, own->got.newest);
    pack_varint(out, (self->now_ns - own->got_ns) / 1000000);
    pack_varint(out, newest_seq(member));
    pack_varint(out, own->epoch);
    pack_varint(out, own->marks.events);
    pack_varint(out, own->marks.scenery);
}

size_t datagram_room(const room *self, const room_member *member)
{
    packer head = {0};
    pack_head(self, member, &head);
    // Its number may grow while the parts of an exact state go first. Then come what it holds and a size.
    size_t taken = head.size + 1 + 1 + 2,
           size = self->def.transport->datagram_size(member->session.connection);
    size = size < COMPACT_MAX_DATAGRAM ? size : COMPACT_MAX_DATAGRAM;
    return size > taken ? size - taken : 0;
}

void datagram_send(room *self, room_member *member, const exact_part *part, const packer *snapshot)
{
    channel *own = member->session.channel;
    uint8_t bytes[COMPACT_MAX_DATAGRAM];
    packer out = {bytes, sizeof bytes};
    pack_head(self, member, &out);
    pack_byte(&out, (part ? HOLDS_EXACT : 0) | (snapshot ? HOLDS_SNAPSHOT : 0));
    if (part) {
        size_t size = part->whole->size, each = (size + part->count - 1) / part->count,
               at = each * part->index;
        pack_varint(&out, own->number);
        pack_varint(&out, size);
        pack_byte(&out, (part->count - 1) << 4 | part->index);
        pack_bytes(&out, part->whole->bytes + at, size - at < each ? size - at : each);
    }
    if (snapshot)
        pack_block(&out, snapshot->bytes, snapshot->size);
    assert(out.size <= sizeof bytes);
    path_note_sent(&own->way, out.size, self->now_ns, &self->stats.datagrams);
    own->pacing.budget_debt += (double)out.size;
    own->sent_ns = self->now_ns;
    own->owes_ack = false;
    self->def.transport->send_datagram(member->session.connection, bytes, out.size);
}

void datagrams_update(room *self, room_member *member)
{
    channel *own = member->session.channel;
    if (!own || !own->has_path)
        return;
    path_update(&own->way, self->now_ns, &self->stats.datagrams);
    follow_path(self, own);
}

// A path too narrow for an answer gets none, so its client stays on the stream.
void datagrams_answer(room *self, room_member *member)
{
    const channel *own = member->session.channel;
    if (own && own->has_path && own->owes_ack && self->now_ns - own->sent_ns >= ANSWER_NS &&
        datagram_room(self, member) > 0)
        datagram_send(self, member, NULL, NULL);
}
