#include "server/hosting/worker.h"

#include "proto/base/memory.h"
#include "server/hosting/member.h"

#include <stdlib.h>
#include <time.h>

enum {
    NS_PER_MS = 1000000,
    MAX_SLEEP_NS = 20 * NS_PER_MS, // so that a slow tick rate does not hold up joins and pings
    // A sleep is at most this divided by the connections, so that little is left to read when a tick is due.
    SLEEP_MS_FOR_ALL = 4000,
    SLICE_NS = 2 * NS_PER_MS, // of other work between two reads of the sockets
    MAX_JOIN_WAIT_NS = 500 * NS_PER_MS,
};

struct worker {
    uv_thread_t thread;
    uv_loop_t loop;
    uv_prepare_t before_waiting;
    uv_timer_t timer;
    mailbox box;
    reactor reactor;
    datagram_hub *datagrams; // or NULL
    worker_callbacks callbacks;
    LIST_HEAD(, hosted_room) rooms;
    STAILQ_HEAD(, join_request) joins;
    uint64_t lost_ms; // of the reactor's, that the rooms have been told of
};

static void publish(hosted_room *host)
{
    host->latest.made_ns = uv_hrtime();
    uv_mutex_lock(&host->lock);
    host->published = host->latest;
    uv_mutex_unlock(&host->lock);
}

room_report worker_read_report(hosted_room *host)
{
    uv_mutex_lock(&host->lock);
    room_report report = host->published;
    uv_mutex_unlock(&host->lock);
    return report;
}

// Returns the time, having told the rooms of any part of it in which this thread did not run.
static uint64_t read_clock(worker *self)
{
    uint64_t now_ns = uv_hrtime();
    uv_update_time(&self->loop);
    uint64_t lost_ms = reactor_lost_ms(&self->reactor) - self->lost_ms;
    self->lost_ms += lost_ms;
    if (lost_ms == 0)
        return now_ns;
    now_ns = uv_hrtime();
    for (hosted_room *host = LIST_FIRST(&self->rooms); host; host = LIST_NEXT(host, in_worker))
        if (host->room)
            room_discount_time(host->room, lost_ms * NS_PER_MS, now_ns);
    return now_ns;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool is_holding_output(const hosted_room *host)
{
    return !LIST_EMPTY(&host->holding);
}

static void on_log_progress(void *self)
{
    uv_async_send(&((worker *)self)->box.wakeup);
}

// Returns when it is next due.
static uint64_t follow_log(hosted_room *host)
{
    uint64_t due_ns = write_ahead_update(&host->log, host->room, uv_hrtime());
    members_release_output(host);
    if (is_holding_output(host) || (!host->room && host->log.queue))
        write_queue_notify(host->log.queue, host->log.seen, on_log_progress, host->worker);
    return due_ns;
}

// Returns when it is next due.
static uint64_t advance(hosted_room *host)
{
    reactor *sockets = &host->worker->reactor;
    if (is_holding_output(host)) {
        sockets->busy_from_ns = host->output_deadline_ns;
        members_release_output(host);
    }
    sockets->busy_from_ns = host->output_deadline_ns = room_output_deadline(host->room);
    bool was_finished = host->latest.stats.finished;
    uint64_t due_ns = was_finished ? ROOM_NEVER : room_advance(host->room, read_clock(host->worker));
    due_ns = least(due_ns, follow_log(host));
    host->latest.stats = room_get_stats(host->room);
    publish(host);
    if (host->latest.stats.finished && !was_finished)
        mailbox_post(host->worker->callbacks.box, host->worker->callbacks.finished, host);
    return due_ns;
}

// A room is closed once its log is. Returns when it is next due.
static uint64_t advance_closing(hosted_room *host)
{
    uint64_t due_ns = follow_log(host);
    host->latest.stats.recording_failed |= host->log.failed;
    publish(host);
    if (!write_ahead_is_done(&host->log))
        return due_ns;
    write_queue_release(host->log.queue);
    host->log.queue = NULL;
    LIST_REMOVE(host, in_worker);
    mailbox_post(host->worker->callbacks.box, host->worker->callbacks.closed, host);
    return ROOM_NEVER;
}

static void wake(uv_timer_t *timer)
{
    (void)timer;
}

static void wait_until(worker *self, uint64_t due_ns, bool batch)
{
    uint64_t now_ns = uv_hrtime(), wait_ns = due_ns > now_ns ? due_ns - now_ns : 0;
    if (batch && wait_ns) {
        uint64_t sleep_ns = least(MAX_SLEEP_NS, (uint64_t)SLEEP_MS_FOR_ALL * NS_PER_MS / self->reactor.count);
        nanosleep(&(struct timespec){.tv_nsec = (long)least(wait_ns, sleep_ns)}, NULL);
        wait_ns = 0;
    }
    uv_update_time(&self->loop);
    if (due_ns == ROOM_NEVER)
        uv_timer_stop(&self->timer);
    else
        uv_timer_start(&self->timer, wake, (wait_ns + NS_PER_MS - 1) / NS_PER_MS, 0);
}

static void admit_next(worker *self)
{
    join_request *join = STAILQ_FIRST(&self->joins);
    STAILQ_REMOVE_HEAD(&self->joins, in_worker);
    member_admit(join, &self->reactor, self->datagrams);
    join->host->latest.joins++;
    free(join);
}

static bool may_admit(const join_request *join, uint64_t until_ns)
{
    uint64_t now_ns = uv_hrtime();
    return join && (now_ns < until_ns || now_ns > join->overdue_ns);
}

// Snapshots for a thousand sockets, or a crowd's welcomes, can take longer than a tick. They get the time
// until `due_ns`, and enough beyond it to keep moving. False if the loop must turn again at once.
static bool work_until(worker *self, uint64_t due_ns)
{
    uint64_t until_ns = least(due_ns, uv_hrtime() + SLICE_NS);
    self->reactor.busy_from_ns = until_ns;
    bool done = reactor_write_delayed(&self->reactor);
    self->reactor.busy_from_ns = 0;
    if (STAILQ_EMPTY(&self->joins))
        return done;
    do {
        admit_next(self);
    } while (may_admit(STAILQ_FIRST(&self->joins), until_ns));
    return false;
}

static void flush(worker *self)
{
    reactor_flush(&self->reactor);
    if (self->datagrams)
        datagram_hub_flush(self->datagrams);
}

// Every turn of the loop is: read what is waiting, then this.
static void run_rooms(uv_prepare_t *before_waiting)
{
    worker *self = before_waiting->data;
    reactor *sockets = &self->reactor;
    uint64_t due_ns = ROOM_NEVER;
    bool may_batch = true;
    if (self->datagrams)
        datagram_hub_read(self->datagrams);
    flush(self);
    for (hosted_room *host = LIST_FIRST(&self->rooms), *next; host; host = next) {
        next = LIST_NEXT(host, in_worker);
        if (host->room) {
            due_ns = least(due_ns, advance(host));
            may_batch = may_batch && !host->lockstep && !is_holding_output(host);
        } else {
            due_ns = least(due_ns, advance_closing(host));
        }
        flush(self);
    }
    bool done = work_until(self, due_ns);
    if (reactor_resume(sockets) || !done)
        due_ns = 0;
    flush(self);
    may_batch = may_batch && due_ns != ROOM_NEVER && sockets->count >= WORKER_BATCH_CONNECTIONS;
    if (self->datagrams && datagram_hub_has_sessions(self->datagrams))
        due_ns = least(due_ns, uv_hrtime() + (uint64_t)DATAGRAM_TURN_MS * NS_PER_MS);
    wait_until(self, due_ns, may_batch);
}

static void run_loop(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
}

static void close_handles(void *argument)
{
    worker *self = argument;
    reactor_stop(&self->reactor);
    if (self->datagrams)
        datagram_hub_stop(self->datagrams);
    self->datagrams = NULL;
    mailbox_close(&self->box);
    uv_unref((uv_handle_t *)&self->before_waiting);
}

static void free_worker(worker *done)
{
    uv_close((uv_handle_t *)&done->before_waiting, NULL);
    uv_close((uv_handle_t *)&done->timer, NULL);
    run_loop(&done->loop);
    uv_loop_close(&done->loop);
    free(done);
}

worker *worker_start(worker_callbacks callbacks, datagram_port *datagrams, orr_host helpers)
{
    worker *self = allocate(1, sizeof *self);
    if (uv_loop_init(&self->loop) != 0) {
        free(self);
        return NULL;
    }
    self->callbacks = callbacks;
    STAILQ_INIT(&self->joins);
    mailbox_start(&self->box, &self->loop);
    reactor_start(&self->reactor, &self->loop);
    self->reactor.helpers = helpers;
    self->datagrams = datagrams ? datagram_hub_start(datagrams, &self->loop) : NULL;
    uv_timer_init(&self->loop, &self->timer);
    uv_prepare_init(&self->loop, &self->before_waiting);
    self->before_waiting.data = self;
    uv_prepare_start(&self->before_waiting, run_rooms);
    if (uv_thread_create(&self->thread, run_loop, &self->loop) == 0)
        return self;
    close_handles(self);
    free_worker(self);
    return NULL;
}

void worker_stop(worker *thread)
{
    mailbox_post(&thread->box, close_handles, thread);
}

void worker_join(worker *thread)
{
    uv_thread_join(&thread->thread);
    free_worker(thread);
}

static void open_room(void *argument)
{
    hosted_room *host = argument;
    LIST_INSERT_HEAD(&host->worker->rooms, host, in_worker);
}

void worker_open_room(hosted_room *host)
{
    host->latest.stats = room_get_stats(host->room);
    publish(host);
    mailbox_post(&host->worker->box, open_room, host);
}

static void enqueue_join(void *argument)
{
    join_request *join = argument;
    join->overdue_ns = uv_hrtime() + MAX_JOIN_WAIT_NS;
    STAILQ_INSERT_TAIL(&join->host->worker->joins, join, in_worker);
}

void worker_admit(join_request *join)
{
    mailbox_post(&join->host->worker->box, enqueue_join, join);
}

typedef struct reload_request {
    hosted_room *host;
    char *text, *error;
} reload_request;

static void reload_room(void *argument)
{
    reload_request *request = argument;
    room_reload(request->host->room, request->text, request->error);
    free(request->text);
    free(request->error);
    free(request);
}

void worker_reload_room(hosted_room *host, const char *text, const char *error)
{
    reload_request *request = allocate(1, sizeof *request);
    *request = (reload_request){host, copy_text(text), copy_text(error)};
    mailbox_post(&host->worker->box, reload_room, request);
}

static void stop_recording(void *argument)
{
    hosted_room *host = argument;
    if (room_get_stats(host->room).recording)
        room_stop_recording(host->room, "the recording quota is used up");
}

void worker_stop_recording(hosted_room *host)
{
    mailbox_post(&host->worker->box, stop_recording, host);
}

static void close_room(void *argument)
{
    hosted_room *host = argument;
    while (host->latest.joins < host->joins) // which no longer changes
        admit_next(host->worker);
    host->latest.stats = room_get_stats(host->room);
    host->latest.stats.recording_failed =
        !room_destroy(host->room, host->closing.code, host->closing.message);
    host->room = NULL;
}

void worker_close_room(hosted_room *host)
{
    mailbox_post(&host->worker->box, close_room, host);
}
