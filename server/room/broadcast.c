// Snapshots and events. A congested client is sent neither: its events wait in the room's log, and its next
// snapshot is the newest.
#include "proto/wire/debug.h"
#include "proto/wire/ids.h"
#include "server/room/internal.h"

#include <math.h>

#define EVENT_BATCH_BYTES ((size_t)64 << 10)
#define USUAL_RELEASE_BYTES 192
// An exact state holds what a predictor may touch before the next few arrive.
#define EXACT_REACH 15.0
#define EXACT_REACH_SECONDS 0.5
// Each costs a pass over all the contacts of the world.
#define MAX_DEBUG_VIEWERS 16

static const logged_release *next_release(const room *self, const session *link)
{
    return link->view.releases ? release_log_at(&self->releases, link->next_release) : NULL;
}

static size_t unsent_bytes(const room *self, const session *link)
{
    uint64_t releases = link->view.releases ? self->releases.end - link->next_release : 0;
    return event_log_bytes_after(&self->events, link->last_event) + (size_t)releases * USUAL_RELEASE_BYTES;
}

bool is_behind(const room *self, const session *link)
{
    return link->last_event != event_log_newest(&self->events) ||
           (link->view.releases && link->next_release != self->releases.end);
}

static bool has_lost_events(const room *self, const session *link)
{
    return link->last_event < self->events.forgotten ||
           (link->view.releases && link->next_release < self->releases.first);
}

// Each release comes after the event whose seq it has.
static void write_items(room *self, session *link, size_t max_bytes, event_filter *filter)
{
    json_writer *out = &self->out;
    for (size_t start = out->size; out->size - start <= max_bytes; link->next_release++) {
        const logged_release *release = next_release(self, link);
        filter->until = release ? release->seq : event_log_newest(&self->events);
        link->last_event =
            event_log_write(&self->events, out, &self->splices, link->last_event, max_bytes, filter);
        if (!release || link->last_event < release->seq)
            return;
        if (filter->far_events || ids_contain(filter->ids, filter->count, release->entity))
            json_raw(out, NULL, release->text);
    }
}

static orr_audience audience_of(const room_member *member)
{
    return member->role == WIRE_REFEREE ? ORR_TO_REFEREES : ORR_TO_ALL;
}

// True if the list is not empty.
static bool write_events(room *self, room_member *member, size_t max_bytes)
{
    session *link = &member->session;
    json_writer *out = &self->out;
    event_filter filter = {link->view.far_events, link->viewer.seen.ids, link->viewer.seen.count,
                           link->has_level,       audience_of(member),   member->entity};
    json_begin_array(out, "events");
    size_t empty = out->size;
    write_items(self, link, max_bytes, &filter);
    bool any = out->size > empty;
    json_end_array(out);
    return any;
}

// In lockstep every tick is wanted, so output may pile up to the limit.
static bool is_ready(const room *self, const room_member *member)
{
    return self->def.options.lockstep ? member_has_room(self, member) : !member_is_congested(self, member);
}

static void send_batch(room *self, room_member *member, size_t max_bytes)
{
    json_uint(message_begin(self, "events"), "tick", self->stats.tick);
    if (!write_events(self, member, max_bytes))
        return;
    message_end(self);
    if (member->session.channel)
        member->session.channel->marks.events++;
    member_send(self, member);
}

// Sends events on their own until those that are left fit in `spared_bytes`. False if it could not.
static bool send_events(room *self, room_member *member, size_t spared_bytes)
{
    session *link = &member->session;
    while (member->presence == CONNECTED && unsent_bytes(self, link) > spared_bytes) {
        if (!is_ready(self, member)) {
            room_schedule_housekeeping(self, self->now_ns + RETRY_NS);
            return false;
        }
        send_batch(self, member, EVENT_BATCH_BYTES);
    }
    return member->presence == CONNECTED;
}

static void write_pace(json_writer *out, input_queue *inputs)
{
    json_begin_object(out, "pace");
    json_uint(out, "queue", inputs->count);
    json_uint(out, "late", inputs->counts.late);
    json_uint(out, "merged", inputs->counts.merged);
    json_uint(out, "repeated", inputs->counts.repeated);
    if (inputs->has_lead)
        json_int(out, "lead", inputs->lead);
    inputs->has_lead = false;
    json_end_object(out);
}

static void choose_range(interest_query *query, const room_options *options, wire_role role,
                         const wire_view *view)
{
    query->radius = view->radius > 0 ? view->radius : options->view_radius;
    if (role == WIRE_PLAYER && query->radius > options->view_radius)
        query->radius = options->view_radius;
    query->limit = role == WIRE_REFEREE ? UINT32_MAX : options->view_limit;
    if (view->limit > 0 && view->limit < query->limit)
        query->limit = view->limit;
}

static viewpoint choose_viewpoint(const room *self, room_member *member)
{
    wire_view *view = &member->session.view;
    viewpoint point = {.deltas = view->deltas, .all_cameras = view->cameras, .audience = audience_of(member)};
    choose_range(&point.query, &self->def.options, member->role, view);
    orr_entity focus;
    orr_player player;
    if (orr_get_entity(self->world, member->entity ? member->entity : view->follow, &focus)) {
        // Remembered, so that the view stays where a followed entity was last.
        view->has_center = true;
        view->center = focus.position;
        point.query.always[0] = focus.id;
        point.query.always[1] = orr_get_player(self->world, focus.id, &player) ? player.car : 0;
    }
    point.player = member->entity;
    point.car = member->entity ? point.query.always[1] : 0;
    point.everywhere = !view->has_center;
    point.query.center = view->center;
    return point;
}

size_t broadcast_export(room *self, const room_member *member)
{
    orr_entity entity;
    orr_id id = member->entity;
    if (!member->session.view.exact || !orr_get_entity(self->world, id, &entity))
        return 0;
    orr_vec3 v = entity.velocity;
    double reach = EXACT_REACH + EXACT_REACH_SECONDS * sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
    size_t size = orr_export_entity(self->world, id, reach, self->exported, self->exported_capacity);
    if (size > self->exported_capacity) {
        self->exported = grow_array(self->exported, &self->exported_capacity, size, 1);
        orr_export_entity(self->world, id, reach, self->exported, size);
    }
    return size;
}

void broadcast_write_extras(room *self, const room_member *member)
{
    const session *link = &member->session;
    if (link->view.inputs && member->role == WIRE_REFEREE)
        encode_inputs(&self->out, self->game);
    if (link->view.debug && self->debug_viewers++ < MAX_DEBUG_VIEWERS)
        debug_write(&self->out, "debug", self->world, link->viewer.seen.ids, link->viewer.seen.count);
}

static void send_snapshot(room *self, room_member *member)
{
    session *link = &member->session;
    json_writer *out = message_begin(self, link->view.deltas ? "delta" : "snapshot");
    json_uint(out, "tick", self->stats.tick);
    json_hash(out, "hash", self->stats.hash);
    json_uint(out, "ack", member->inputs.ack);
    json_uint(out, "ack_tick", member->inputs.ack_tick);
    if (member->entity)
        write_pace(out, &member->inputs);
    viewpoint point = choose_viewpoint(self, member);
    viewer_write(&link->viewer, &self->scene, &point, &self->scratch_viewer, out);
    write_events(self, member, SIZE_MAX);
    size_t exact_size = broadcast_export(self, member);
    if (exact_size > 0)
        message_base64(out, "exact", self->exported, exact_size);
    broadcast_write_extras(self, member);
    message_end(self);
    member_send(self, member);
    self->stats.snapshots++;
}

// Of events, which wait for its next snapshot.
static size_t spared_bytes(const room_member *member)
{
    return member->session.view.snapshots ? EVENT_BATCH_BYTES : 0;
}

// Sends all but that many bytes of its events. True if a snapshot may follow.
static bool catch_up(room *self, room_member *member, size_t spared)
{
    if (has_lost_events(self, &member->session)) {
        member_cut_off(self, member, "too_slow",
                       "the events that this client has not read are no longer held");
        return false;
    }
    return is_ready(self, member) && send_events(self, member, spared);
}

// An exact state fits only a predictor whose scenery is of the same tick. False if the member was cut off.
static bool update_scenery(room *self, room_member *member)
{
    if (scenery_is_behind(self, &member->session))
        scenery_send(self, member, false);
    return member->presence == CONNECTED;
}

// Before events, so that a referee knows who a player is when it reads of the join. False if it was cut off.
static bool update_private(room *self, room_member *member)
{
    if (member->session.private_change != match_private_changes(self->game) && is_ready(self, member))
        private_send(self, member);
    return member->presence == CONNECTED;
}

static void prune_changes(room *self)
{
    uint64_t oldest = self->changes.scenery_seq;
    for (size_t i = 0; i < self->member_count; i++) {
        const image_transfer *transfer = &self->members[i]->session.transfer;
        if (transfer->follows_scenery && transfer->scenery_seq < oldest)
            oldest = transfer->scenery_seq;
    }
    level_changes_prune(&self->changes, oldest);
}

// Its events go on their own, once it is known what it sees. A datagram does not wait for the stream.
static void send_compact(room *self, room_member *member, bool is_owed)
{
    session *link = &member->session;
    bool by_datagram = link->channel->by_datagram;
    sighted seen = {choose_viewpoint(self, member)};
    seen.indices = viewer_look(&link->viewer, &self->scene, &seen.point, &seen.count);
    bool is_current = catch_up(self, member, 0);
    if (member->presence == CONNECTED && is_owed && !is_current)
        send_batch(self, member, SIZE_MAX);
    if (member->presence == CONNECTED && (is_current || is_owed))
        update_scenery(self, member);
    channel_mark(self, member);
    if (member->presence == CONNECTED && (is_current || is_owed || by_datagram))
        channel_send_snapshot(self, member, &seen);
    else
        self->stats.skipped_snapshots++;
}

static void serve_member(room *self, room_member *member, bool snapshot_due)
{
    if (!update_private(self, member))
        return;
    bool wants_snapshot = snapshot_due && member->session.view.snapshots;
    if (snapshot_due && !wants_snapshot && is_ready(self, member) && !update_scenery(self, member))
        return;
    if (!wants_snapshot && !is_behind(self, &member->session))
        return;
    // A lockstep tick waited until its players had room, and each is owed the snapshot.
    bool owed = wants_snapshot && self->def.options.lockstep && member->entity &&
                !has_lost_events(self, &member->session);
    if (wants_snapshot && member->session.channel)
        send_compact(self, member, owed);
    else if ((owed || (catch_up(self, member, spared_bytes(member)) && wants_snapshot)) &&
             update_scenery(self, member))
        send_snapshot(self, member);
    else
        self->stats.skipped_snapshots += wants_snapshot;
}

void broadcast_tick(room *self, bool snapshot_due)
{
    self->debug_viewers = 0;
    scene_note_retunes(&self->scene, match_last_record(self->game));
    if (snapshot_due && self->member_count > 0)
        scene_update(&self->scene, self->game);
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        datagrams_update(self, member);
        if (member->presence == CONNECTED)
            serve_member(self, member, snapshot_due);
        channel_mark(self, member);
        datagrams_answer(self, member);
        if (snapshot_due && member->session.input_ended && member->inputs.count == 0)
            member_disconnect(self, member);
    }
    if (level_changes_need_pruning(&self->changes))
        prune_changes(self);
}

void broadcast_backlog(room *self)
{
    for (size_t i = 0; i < self->member_count; i++) {
        room_member *member = self->members[i];
        if (member->presence != CONNECTED || !is_behind(self, &member->session))
            continue;
        // With a running clock the next tick tries again.
        if (update_private(self, member) && !catch_up(self, member, spared_bytes(member)) &&
            self->def.options.lockstep)
            room_schedule_housekeeping(self, self->now_ns + RETRY_NS);
    }
}
