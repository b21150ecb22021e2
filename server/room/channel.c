// A member's compact snapshots: what each stands on, and which way it goes.
#include "server/room/internal.h"

#include <math.h>
#include <stdlib.h>

#define MARK_NS NS_PER_SECOND // so that a client on datagrams can tell that its stream lives
#define EXACT_PART_HEAD 12    // at most
#define LEAST_SNAPSHOT_BYTES 100
// Exact states take what snapshots leave of a path's rate, and at least this share. Some snapshots have none.
#define EXACT_SHARE 0.4
#define BUDGET_SLACK_SECONDS 0.25
#define LONGEST_EXACT_GAP_NS (NS_PER_SECOND / 4 - NS_PER_SECOND / 100) // whatever the budget

void channel_scratch_free(channel_scratch *scratch)
{
    compact_view_free(&scratch->view);
    free(scratch->snapshot.bytes);
    free(scratch->exact.bytes);
    free(scratch->packet.bytes);
}

void channel_end(room *self, session *link)
{
    channel *own = link->channel;
    if (!own)
        return;
    self->stats.datagrams.members -= own->by_datagram;
    baselines_clear(&own->snapshots);
    baselines_clear(&own->exacts);
    free(own->times.items);
    free(own->way.datagrams);
    free(own);
}

// ---- On the stream --------------------------------------------------------------------------------------

static packer *restart(packer *out)
{
    out->size = 0;
    pack_reserve(out, (size_t)16 * MAX_VARINT_BYTES); // for any head
    return out;
}

static packer *begin_packet(room *self, uint8_t kind)
{
    packer *out = restart(&self->compact.packet);
    pack_byte(out, kind);
    return out;
}

static void send_packet(room *self, room_member *member)
{
    const packer *packet = &self->compact.packet;
    message_base64(message_begin(self, "compact"), "data", packet->bytes, packet->size);
    message_end(self);
    member->session.channel->pacing.budget_debt += (double)self->out.size;
    member_send(self, member);
}

void channel_send_schema(room *self, room_member *member)
{
    session *link = &member->session;
    if (!link->channel)
        link->channel = allocate(1, sizeof *link->channel);
    channel *own = link->channel;
    baselines_clear(&own->snapshots);
    baselines_clear(&own->exacts);
    own->has_begun = false;
    packer *out = begin_packet(self, PACKET_SCHEMA);
    pack_varint(out, ++own->epoch);
    pack_varint(out, self->tick_rate);
    pack_varint(out, self->def.options.snapshot_rate);
    pack_schema(out, self->world, self->buttons);
    send_packet(self, member);
}

// Events that it is still owed are not marked.
static void pack_marks(room *self, session *link, packer *out)
{
    channel *own = link->channel;
    own->marked =
        (channel_marks){is_behind(self, link) ? own->marked.events : own->marks.events, own->marks.scenery};
    own->marked_ns = self->now_ns;
    pack_varint(out, own->marked.events);
    pack_varint(out, own->marked.scenery);
}

void channel_mark(room *self, room_member *member)
{
    session *link = &member->session;
    const channel *own = link->channel;
    if (!own || !own->had_path)
        return;
    bool is_news = own->marked.scenery != own->marks.scenery ||
                   (own->marked.events != own->marks.events && !is_behind(self, link));
    if (!is_news && (self->now_ns - own->marked_ns < MARK_NS || member_is_congested(self, member)))
        return;
    pack_marks(self, link, begin_packet(self, PACKET_MARK));
    send_packet(self, member);
}

// Either may be NULL.
static void send_state(room *self, room_member *member, const packer *exact, const packer *snapshot)
{
    packer *out = begin_packet(self, PACKET_STATE);
    pack_reserve(out, 5 * MAX_VARINT_BYTES + (exact ? exact->size : 0) + (snapshot ? snapshot->size : 0));
    pack_marks(self, &member->session, out);
    pack_byte(out, (exact ? HOLDS_EXACT : 0) | (snapshot ? HOLDS_SNAPSHOT : 0));
    if (exact)
        pack_block(out, exact->bytes, exact->size);
    if (snapshot)
        pack_block(out, snapshot->bytes, snapshot->size);
    send_packet(self, member);
}

// ---- Writing --------------------------------------------------------------------------------------------

static const sent_state *begin_state(room *self, channel *own, baselines *sent, packer *out)
{
    uint64_t overdue_ns = own->by_datagram ? self->now_ns - path_patience_ns(&own->way) : 0;
    const sent_state *base = baselines_choose(sent, own->number, overdue_ns);
    pack_varint(restart(out), own->number);
    pack_varint(out, base->number ? own->number - base->number : 0);
    pack_varint(out, self->stats.tick);
    return base;
}

static void pack_pace(packer *out, input_queue *inputs)
{
    pack_varint(out, inputs->count);
    pack_varint(out, inputs->counts.late);
    pack_varint(out, inputs->counts.merged);
    pack_varint(out, inputs->counts.repeated);
    if (inputs->has_lead)
        pack_varint(out, zigzag((uint64_t)inputs->lead));
    inputs->has_lead = false;
}

// All but its items, which are only planned.
static packer *begin_snapshot(room *self, room_member *member, const sighted *seen)
{
    channel *own = member->session.channel;
    input_queue *inputs = &member->inputs;
    packer *out = &self->compact.snapshot;
    const sent_state *base = begin_state(self, own, &own->snapshots, out);
    json_writer *extra = &self->out;
    extra->size = 0;
    json_begin_object(extra, NULL);
    broadcast_write_extras(self, member);
    json_end_object(extra);
    bool has_extra = extra->size > 2;
    pack_fixed(out, self->stats.hash, 8);
    pack_varint(out, inputs->ack);
    if (inputs->ack)
        pack_varint(out, self->stats.tick - inputs->ack_tick);
    pack_byte(out, (member->entity ? HAS_PACE : 0) | (inputs->has_lead ? HAS_LEAD : 0) |
                       (has_extra ? HAS_EXTRA : 0));
    if (member->entity)
        pack_pace(out, inputs);
    if (has_extra) {
        pack_reserve(out, MAX_VARINT_BYTES + extra->size);
        pack_block(out, extra->text, extra->size);
    }
    compact_view_plan(&self->compact.view, &self->scene, &seen->point, seen->indices, seen->count, base);
    return out;
}

static void remember_snapshot(room *self, channel *own, bool by_stream)
{
    const compact_view *view = &self->compact.view;
    sent_state state = {own->number, view->held, view->count * sizeof *view->held};
    baselines_add(&own->snapshots, state, by_stream, self->now_ns);
    send_times_update(&own->times, view, self->stats.tick);
    self->stats.snapshots++;
}

// NULL if it has none. It is remembered as going on the stream if it takes more than `most` bytes.
static const packer *write_exact(room *self, room_member *member, size_t most)
{
    channel *own = member->session.channel;
    size_t size = broadcast_export(self, member);
    if (size == 0)
        return NULL;
    packer *out = &self->compact.exact;
    const sent_state *base = begin_state(self, own, &own->exacts, out);
    pack_varint(out, member->inputs.ack);
    pack_varint(out, size);
    pack_patch(out, self->exported, size, base->bytes, base->size);
    if (out->size > most && own->by_datagram && member_is_congested(self, member))
        return NULL;
    own->pacing.sent_ns = self->now_ns;
    own->pacing.path_debt = (double)(own->pacing.size = out->size);
    baselines_add(&own->exacts, (sent_state){own->number, self->exported, size}, out->size > most,
                  self->now_ns);
    return out;
}

// A snapshot of this size is about to go.
static bool is_exact_due(const room *self, session *link, size_t snapshot_size)
{
    channel *own = link->channel;
    exact_pacing *pacing = &own->pacing;
    double seconds = (double)(self->now_ns - pacing->paid_ns) / NS_PER_SECOND,
           budget = link->view.byte_budget;
    pacing->paid_ns = self->now_ns;
    pacing->path_debt = fmax(0, pacing->path_debt - EXACT_SHARE * own->way.rate * seconds);
    pacing->budget_debt = fmin(budget, fmax(0, pacing->budget_debt - budget * seconds));
    bool is_in_budget = pacing->budget_debt <= budget * BUDGET_SLACK_SECONDS ||
                        self->now_ns - pacing->sent_ns >= LONGEST_EXACT_GAP_NS;
    bool is_in_rate = !own->by_datagram || pacing->path_debt == 0 ||
                      own->way.allowance >= (double)(snapshot_size + pacing->size);
    return is_in_budget && is_in_rate && !scenery_is_behind(self, link);
}

static void send_by_stream(room *self, room_member *member, const sighted *seen)
{
    packer *snapshot = begin_snapshot(self, member, seen);
    compact_view_write(&self->compact.view, &self->scene, snapshot);
    remember_snapshot(self, member->session.channel, true);
    bool has_exact = is_exact_due(self, &member->session, snapshot->size);
    send_state(self, member, has_exact ? write_exact(self, member, 0) : NULL, snapshot);
}

// ---- By datagram ----------------------------------------------------------------------------------------

// The exact state goes first, so that it is there when its snapshot is shown. Either may be NULL.
static void send_datagrams(room *self, room_member *member, const packer *exact, const packer *snapshot,
                           size_t size)
{
    if (exact && snapshot && EXACT_PART_HEAD + exact->size + snapshot->size <= size) {
        datagram_send(self, member, &(exact_part){exact, 1, 0}, snapshot);
        return;
    }
    size_t each = size - EXACT_PART_HEAD, count = exact ? (exact->size + each - 1) / each : 0;
    for (uint32_t i = 0; i < count; i++)
        datagram_send(self, member, &(exact_part){exact, (uint32_t)count, i}, NULL);
    if (snapshot)
        datagram_send(self, member, NULL, snapshot);
}

// What is too large for datagrams goes on the stream.
static void send_by_datagram(room *self, room_member *member, const sighted *seen)
{
    session *link = &member->session;
    channel *own = link->channel;
    own->marks.events += is_behind(self, link);
    size_t size = datagram_room(self, member);
    size_t most_exact = size > LEAST_SNAPSHOT_BYTES ? COMPACT_MAX_EXACT_PARTS * (size - EXACT_PART_HEAD) : 0;
    packer *snapshot = begin_snapshot(self, member, seen);
    size_t wanted = (size_t)fmin((double)size, fmax(own->way.allowance, LEAST_SNAPSHOT_BYTES));
    bool fits = compact_view_write_part(&self->compact.view, &self->scene, &seen->point, &own->times, wanted,
                                        size, snapshot);
    if (!fits && (member_is_congested(self, member) || is_behind(self, link))) {
        self->stats.skipped_snapshots++;
        return;
    }
    remember_snapshot(self, own, !fits);
    const packer *exact =
        is_exact_due(self, link, fits ? snapshot->size : 0) ? write_exact(self, member, most_exact) : NULL;
    bool exact_fits = !exact || exact->size <= most_exact;
    send_datagrams(self, member, exact_fits ? exact : NULL, fits ? snapshot : NULL, size);
    if (!fits || !exact_fits)
        send_state(self, member, exact_fits ? NULL : exact, fits ? NULL : snapshot);
}

void channel_send_snapshot(room *self, room_member *member, const sighted *seen)
{
    channel *own = member->session.channel;
    if (own->by_datagram && own->way.allowance < -own->way.rate / 4) {
        self->stats.skipped_snapshots++;
        return;
    }
    own->number++;
    // The first is large, and datagrams would bring the world in a little at a time.
    bool is_first =
        !own->has_begun && !member_is_congested(self, member) && !is_behind(self, &member->session);
    own->has_begun = true;
    (own->by_datagram && !is_first ? send_by_datagram : send_by_stream)(self, member, seen);
}
