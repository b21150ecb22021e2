// Whether datagrams get through, when to send one, and when to try another session or another stream.
#include "clients/core/link/internal.h"

#define RESEND_SECONDS 0.05 // for frames that no later one has followed
#define PROBE_SECONDS 0.1
// Most silences are only a run of losses, so frames go both ways for this long after the last datagram came.
#define BOTH_WAYS_SECONDS 1.0
#define IDLE_SECONDS 0.25
#define REOPEN_SECONDS 2.0 // after the path last worked
#define FIRST_RETRY_SECONDS 4.0
#define LONGEST_RETRY_SECONDS 32.0
// A server that sends datagrams says something on the stream every second.
#define DEAD_STREAM_SECONDS 6.0 // before that, TCP may only be waiting to resend
#define OUTAGE_SECONDS 2.0      // of silence on both
#define RETURN_SECONDS 0.5      // for the stream to follow datagrams back after one
#define PAUSE_SECONDS 0.5       // a longer gap between two questions was the host's own

void link_take_offer(client_link *self, double now)
{
    link_path *path = &self->now.path;
    if (!path->is_offered && path->phase == PATH_NONE)
        path->retry_at = now;
    path->is_offered = true;
}

void link_open_path(client_link *self, double now, const char *ticket)
{
    link_path *path = &self->now.path;
    size_t length = strlen(ticket);
    link_close_path(self, now);
    if (length == 0 || length > LINK_MAX_TICKET)
        return;
    memcpy(path->ticket, ticket, length + 1);
    path->phase = PATH_SHOWING_TICKET;
    path->last_sent_at = -LINK_NEVER;
    if (path->retry_at < now + REOPEN_SECONDS)
        path->retry_at = now + REOPEN_SECONDS;
}

void link_close_path(client_link *self, double now)
{
    self->now.path.phase = PATH_NONE;
    link_path_check(self, now);
}

bool link_path_take_ticket(link_path *path, const uint8_t *bytes, size_t size)
{
    if (size != strlen(path->ticket) || memcmp(bytes, path->ticket, size) != 0)
        return false;
    if (path->phase == PATH_SHOWING_TICKET) {
        path->phase = PATH_TIED;
        path->last_sent_at = -LINK_NEVER;
    }
    return true;
}

void link_path_note_ack(client_link *self, double now, uint64_t number, double delay)
{
    link_path *path = &self->now.path;
    if (number <= path->acked || path->sent - number >= LINK_TIMED_DATAGRAMS)
        return;
    double sample = now - path->sent_at[number % LINK_TIMED_DATAGRAMS] - delay;
    round_trip_add(&path->trip, sample > 1e-6 ? sample : 1e-6);
    path->acked = number;
    path->works = path->has_worked = true;
    path->retry_at = now + REOPEN_SECONDS;
    path->retry_delay = 0;
}

void link_path_note_arrival(client_link *self, double now)
{
    link_path *path = &self->now.path;
    if (now - path->got_at > OUTAGE_SECONDS)
        path->returned_at = now;
    path->got_at = now;
}

static double silent_at(const link_path *path)
{
    if (path->acked == path->sent)
        return LINK_NEVER;
    if (path->sent - path->acked > LINK_TIMED_DATAGRAMS)
        return -LINK_NEVER;
    return path->sent_at[(path->acked + 1) % LINK_TIMED_DATAGRAMS] + round_trip_patience(&path->trip);
}

bool link_path_check(client_link *self, double now)
{
    link_path *path = &self->now.path;
    if (path->works && (path->phase != PATH_TIED || now >= silent_at(path))) {
        path->works = false;
        self->stats.fallbacks++;
    }
    return path->works && link_frames_fit(&self->now.queue);
}

// A player's next frame carries the acknowledgement.
static double sending_at(const client_link *self)
{
    const link_path *path = &self->now.path;
    const frame_queue *queue = &self->now.queue;
    if (path->phase == PATH_NONE)
        return LINK_NEVER;
    bool carries_frames =
        path->works || (path->has_worked && path->framed_at < path->got_at + BOTH_WAYS_SECONDS);
    if (path->phase == PATH_TIED && ((carries_frames && path->framed != queue->end) ||
                                     (path->owes_ack && path->got_at > path->framed_at + RESEND_SECONDS)))
        return -LINK_NEVER;
    bool is_owing = path->owes_ack || queue->first < queue->end;
    return path->last_sent_at + (!path->works ? PROBE_SECONDS : is_owing ? RESEND_SECONDS : IDLE_SECONDS);
}

static void pack_datagram(client_link *self, double now, packer *out)
{
    link_path *path = &self->now.path;
    double delay = path->got.newest && now > path->got_at ? now - path->got_at : 0;
    path->sent_at[++path->sent % LINK_TIMED_DATAGRAMS] = now;
    pack_byte(out, PACKET_UP);
    pack_varint(out, path->sent);
    pack_varint(out, path->got.newest);
    pack_varint(out, path->got.missing);
    pack_varint(out, (uint64_t)(1000 * (delay < 1000 ? delay : 1000)));
    pack_varint(out, self->decoder.snapshots.newest);
    pack_varint(out, self->decoder.exacts.newest);
    link_frames_pack(&self->now.queue, out);
    path->framed = self->now.queue.end;
    path->owes_ack = false;
    self->stats.sent++;
}

const uint8_t *link_next_datagram(client_link *self, double now, size_t *size)
{
    link_path *path = &self->now.path;
    link_path_check(self, now);
    if (now < sending_at(self))
        return NULL;
    packer out = {self->output, sizeof self->output};
    if (path->phase == PATH_SHOWING_TICKET)
        pack_bytes(&out, path->ticket, strlen(path->ticket));
    else
        pack_datagram(self, now, &out);
    path->last_sent_at = now;
    *size = out.size;
    return self->output;
}

double link_deadline(const client_link *self)
{
    const link_stream *stream = &self->now;
    double soonest = sending_at(self);
    if (stream->path.works && silent_at(&stream->path) < soonest)
        soonest = silent_at(&stream->path);
    if (stream->path.is_offered && stream->advised_at + IDLE_SECONDS < soonest)
        soonest = stream->advised_at + IDLE_SECONDS;
    return soonest;
}

// Silence on both may be a server that has stalled, so only a datagram shows that the stream is dead.
static bool is_stream_dead(const link_stream *stream)
{
    const link_path *path = &stream->path;
    bool had_outage = path->returned_at > stream->heard_at + OUTAGE_SECONDS;
    return path->got_at >
           (had_outage ? path->returned_at + RETURN_SECONDS : stream->heard_at + DEAD_STREAM_SECONDS);
}

link_advice link_advise(client_link *self, double now)
{
    link_stream *stream = &self->now;
    link_path *path = &stream->path;
    if (now - stream->advised_at > PAUSE_SECONDS)
        stream->heard_at = now;
    stream->advised_at = now;
    link_path_check(self, now);
    if (stream->failed || is_stream_dead(stream)) {
        stream->heard_at = now;
        return LINK_RESUME;
    }
    if (!path->is_offered || path->works || now < path->retry_at)
        return LINK_CARRY_ON;
    path->retry_delay = path->retry_delay < FIRST_RETRY_SECONDS     ? FIRST_RETRY_SECONDS
                        : path->retry_delay < LONGEST_RETRY_SECONDS ? 2 * path->retry_delay
                                                                    : LONGEST_RETRY_SECONDS;
    path->retry_at = now + path->retry_delay;
    path->phase = PATH_NONE;
    return LINK_OPEN_PATH;
}
