#include "server/net/worker.h"

#include "proto/base/memory.h"
#include "server/net/member.h"

#include <stdlib.h>
#include <time.h>

enum {
    NS_PER_MS = 1000000,
    MAX_NAP_NS = 20 * NS_PER_MS, // so that a slow tick rate does not hold up joins and pings
};

struct worker {
    uv_thread_t thread;
    uv_loop_t loop;
    uv_prepare_t before_waiting;
    uv_timer_t alarm;
    mailbox box;
    hub hub;
    worker_news news;
    LIST_HEAD(, hosted_room) rooms;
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

// Returns when it is next due.
static uint64_t advance(hosted_room *host)
{
    bool was_finished = host->latest.stats.finished;
    uint64_t due_ns = was_finished ? ROOM_NEVER : room_advance(host->room, uv_hrtime());
    host->latest.stats = room_get_stats(host->room);
    publish(host);
    if (host->latest.stats.finished && !was_finished)
        mailbox_post(host->worker->news.box, host->worker->news.finished, host);
    return due_ns;
}

static void wake(uv_timer_t *alarm)
{
    (void)alarm;
}

static void wait_until(worker *self, uint64_t due_ns, bool batch)
{
    uint64_t now_ns = uv_hrtime(), wait_ns = due_ns > now_ns ? due_ns - now_ns : 0;
    if (batch && wait_ns) {
        nanosleep(&(struct timespec){.tv_nsec = wait_ns < MAX_NAP_NS ? (long)wait_ns : MAX_NAP_NS}, NULL);
        wait_ns = 0;
    }
    uv_update_time(&self->loop);
    if (due_ns == ROOM_NEVER)
        uv_timer_stop(&self->alarm);
    else
        uv_timer_start(&self->alarm, wake, (wait_ns + NS_PER_MS - 1) / NS_PER_MS, 0);
}

// Every turn of the loop is: read what is waiting, then this. Writing a snapshot to a thousand sockets can
// take longer than a tick, so what is left of it when a tick falls due is written after that tick.
static void run_rooms(uv_prepare_t *before_waiting)
{
    worker *self = before_waiting->data;
    hub *sockets = &self->hub;
    uint64_t due_ns = ROOM_NEVER;
    bool lockstep = false;
    hub_settle(sockets);
    for (hosted_room *host = LIST_FIRST(&self->rooms); host; host = LIST_NEXT(host, in_worker)) {
        sockets->busy_from_ns = room_output_deadline(host->room);
        uint64_t room_due_ns = advance(host);
        due_ns = room_due_ns < due_ns ? room_due_ns : due_ns;
        lockstep |= host->lockstep;
        hub_settle(sockets);
    }
    sockets->busy_from_ns = due_ns;
    bool written = hub_write_delayed(sockets);
    sockets->busy_from_ns = 0;
    if (hub_resume(sockets) || !written)
        due_ns = 0;
    hub_settle(sockets);
    wait_until(self, due_ns, !lockstep && due_ns != ROOM_NEVER && sockets->count >= WORKER_BATCH_CONNECTIONS);
}

static void run_loop(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
}

static void close_handles(void *argument)
{
    worker *self = argument;
    hub_stop(&self->hub);
    mailbox_close(&self->box);
    uv_unref((uv_handle_t *)&self->before_waiting);
}

static void free_worker(worker *done)
{
    uv_close((uv_handle_t *)&done->before_waiting, NULL);
    uv_close((uv_handle_t *)&done->alarm, NULL);
    run_loop(&done->loop);
    uv_loop_close(&done->loop);
    free(done);
}

worker *worker_start(worker_news news)
{
    worker *self = allocate(1, sizeof *self);
    if (uv_loop_init(&self->loop) != 0) {
        free(self);
        return NULL;
    }
    self->news = news;
    mailbox_start(&self->box, &self->loop);
    hub_start(&self->hub, &self->loop);
    uv_timer_init(&self->loop, &self->alarm);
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

static void admit(void *argument)
{
    arrival *guest = argument;
    member_admit(guest, &guest->host->worker->hub);
    guest->host->latest.arrivals++;
    free(guest);
}

void worker_admit(arrival *guest)
{
    mailbox_post(&guest->host->worker->box, admit, guest);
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
    LIST_REMOVE(host, in_worker);
    host->latest.stats = room_get_stats(host->room);
    host->latest.stats.recording_failed =
        !room_destroy(host->room, host->closing.code, host->closing.message);
    publish(host);
    mailbox_post(host->worker->news.box, host->worker->news.closed, host);
}

void worker_close_room(hosted_room *host)
{
    mailbox_post(&host->worker->box, close_room, host);
}
