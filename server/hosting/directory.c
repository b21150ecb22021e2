#include "server/hosting/directory.h"

#include "proto/base/memory.h"
#include "server/hosting/client_limits.h"
#include "server/hosting/matchmaking.h"
#include "server/hosting/worker.h"
#include "server/ops/counters.h"
#include "server/ops/heap.h"
#include "server/ops/logger.h"
#include "server/ops/messages.h"

#include <string.h>
#include <unistd.h>

static void add_datagram_counts(datagram_stats *sum, const datagram_stats *stats)
{
    sum->sent += stats->sent;
    sum->received += stats->received;
    sum->sent_bytes += stats->sent_bytes;
    sum->received_bytes += stats->received_bytes;
    sum->lost_down += stats->lost_down;
    sum->lost_up += stats->lost_up;
    sum->repeated += stats->repeated;
    sum->reordered += stats->reordered;
    sum->malformed += stats->malformed;
    sum->fallbacks += stats->fallbacks;
    sum->backoffs += stats->backoffs;
    for (size_t i = 0; i < ROOM_ROUND_TRIP_BUCKETS; i++)
        sum->round_trips[i] += stats->round_trips[i];
    sum->round_trip_us += stats->round_trip_us;
}

static void add_counts(room_stats *sum, const room_stats *stats)
{
    sum->late_ticks += stats->late_ticks;
    sum->forgotten_ticks += stats->forgotten_ticks;
    sum->snapshots += stats->snapshots;
    sum->skipped_snapshots += stats->skipped_snapshots;
    sum->frames += stats->frames;
    sum->late_frames += stats->late_frames;
    sum->merged_frames += stats->merged_frames;
    sum->bad_messages += stats->bad_messages;
    sum->resumes += stats->resumes;
    sum->log_bytes += stats->log_bytes;
    add_datagram_counts(&sum->datagrams, &stats->datagrams);
}

room_stats directory_totals(const directory *rooms)
{
    room_stats sum = rooms->closed;
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        room_stats stats = worker_read_report(host).stats;
        add_counts(&sum, &stats);
        for (int role = 0; role < WIRE_ROLE_COUNT; role++)
            sum.members[role] += stats.members[role];
        sum.dropped += stats.dropped;
        sum.datagrams.members += stats.datagrams.members;
        sum.recording_failed |= stats.recording_failed;
    }
    return sum;
}

bool directory_has_stalled_room(const directory *rooms)
{
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        if (worker_read_report(host).made_ns + DIRECTORY_STALL_SECONDS * UINT64_C(1000000000) < uv_hrtime())
            return true;
    }
    return false;
}

// ---- Closing --------------------------------------------------------------------------------------------

static void on_finished(void *host)
{
    directory *rooms = ((hosted_room *)host)->directory;
    rooms->on_change(rooms->user);
}

static void on_closed(void *argument)
{
    hosted_room *host = argument;
    directory *rooms = host->directory;
    room_stats stats = worker_read_report(host).stats;
    log_event(LOGGER_INFO, "room_closed", {"room", host->name}, {"reason", host->closing.message},
              {"tick", .number = stats.tick});
    add_counts(&rooms->closed, &stats);
    rooms->recording_failed |= stats.recording_failed;
    if (host->is_default)
        rooms->ending = stats;
    TAILQ_REMOVE(&rooms->rooms, host, in_directory);
    hosted_room_free(host);
    heap_trim();
    rooms->on_change(rooms->user);
}

static void post_close_if_due(hosted_room *host)
{
    if (host->closing.code && host->joins_in_handoff == 0)
        worker_close_room(host);
}

void directory_close(hosted_room *host, const char *code, const char *message)
{
    if (host->closing.code)
        return;
    wire_fail(&host->closing, code, "%s", message);
    host->directory->open_count--;
    post_close_if_due(host);
}

void directory_close_all(directory *rooms, const char *code, const char *message)
{
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory))
        directory_close(host, code, message);
}

static bool has_clients(const hosted_room *host, const room_report *report)
{
    uint32_t members = 0;
    for (int role = 0; role < WIRE_ROLE_COUNT; role++)
        members += report->stats.members[role];
    return members || report->joins != host->joins;
}

bool directory_has_clients(hosted_room *host)
{
    room_report report = worker_read_report(host);
    return has_clients(host, &report);
}

static void postpone_closing(hosted_room *host)
{
    const directory *rooms = host->directory;
    host->keep_until_ms =
        reactor_now_ms(rooms->io) + to_milliseconds(rooms->factory->settings->empty_room_timeout);
}

static void sweep_room(directory *rooms, hosted_room *host)
{
    room_report report = worker_read_report(host);
    if (report.stats.out_of_memory)
        directory_close(host, "room_closed", "the server ran out of memory");
    else if (report.stats.finished)
        directory_close(host, "room_closed",
                        report.stats.recording_failed ? "it could no longer be recorded"
                                                      : "the match is over");
    else if (report.stats.recording && recordings_are_full(&rooms->factory->logs))
        worker_stop_recording(host);
    else if (has_clients(host, &report) || report.stats.dropped)
        postpone_closing(host);
    else if (!host->is_default && reactor_now_ms(rooms->io) >= host->keep_until_ms && !has_held_seats(host))
        directory_close(host, "room_closed", "it was empty");
}

void directory_sweep(directory *rooms)
{
    memory_refill_reserve();
    recordings_update(&rooms->factory->logs, directory_totals(rooms).log_bytes, reactor_now_ms(rooms->io));
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        if (!host->closing.code)
            sweep_room(rooms, host);
    }
}

// ---- Opening and joining --------------------------------------------------------------------------------

// A room weighs as much as a few players, even while it is empty.
static uint32_t load_of(const directory *rooms, const worker *thread)
{
    uint32_t load = 0;
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        if (host->worker == thread)
            load += 8 + worker_read_report(host).stats.members[WIRE_PLAYER];
    }
    return load;
}

// libuv counts them only from 1.44, and Ubuntu 22.04 has 1.43.
static int64_t count_processors(void)
{
#if UV_VERSION_HEX >= 0x012c00
    return uv_available_parallelism();
#else
    return sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

// The least loaded, or a new one if all are in use and more are allowed. NULL if there is none at all.
static worker *choose_worker(directory *rooms)
{
    worker *best = NULL;
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i < rooms->worker_count; i++) {
        uint32_t load = load_of(rooms, rooms->workers[i]);
        if (load < least) {
            least = load;
            best = rooms->workers[i];
        }
    }
    int64_t allowed = rooms->factory->settings->room_threads;
    if (allowed == OPTION_ABSENT)
        allowed = count_processors();
    if (least == 0 || rooms->worker_count >= allowed || rooms->worker_count == DIRECTORY_MAX_WORKERS)
        return best;
    worker *fresh = worker_start((worker_callbacks){&rooms->box, on_finished, on_closed}, rooms->datagrams,
                                 thread_pool_host(rooms->factory->pool));
    return fresh ? rooms->workers[rooms->worker_count++] = fresh : best;
}

static void register_room(directory *rooms, hosted_room *host, worker *thread)
{
    host->directory = rooms;
    host->worker = thread;
    TAILQ_INSERT_TAIL(&rooms->rooms, host, in_directory);
    rooms->open_count++;
    counter_add(COUNTER_ROOMS_OPENED, 1);
    log_event(LOGGER_INFO, "room_opened", {"room", host->name}, {"scenario", host->scenario_name},
              {host->log_path ? "log" : NULL, host->log_path});
    worker_open_room(host);
}

bool directory_check_memory(const directory *rooms, wire_error *error)
{
    if (heap_has_headroom(rooms->memory_limit))
        return true;
    *error = *count_memory_shortage();
    return false;
}

hosted_room *directory_open(directory *rooms, const room_request *request, uint64_t wait_ms,
                            wire_error *error)
{
    if (!catalog_find(&rooms->factory->scenarios, request->scenario)) {
        wire_fail(error, "no_room", "the server has no such scenario; GET /rooms lists them");
        return NULL;
    }
    if (!directory_check_memory(rooms, error) || !find_room_slot(rooms, &request->opener, error))
        return NULL;
    worker *thread = choose_worker(rooms); // first, since nothing may fail once the room is made
    hosted_room *host = room_factory_make(rooms->factory, request, error);
    if (host) {
        host->keep_until_ms = reactor_now_ms(rooms->io) + wait_ms;
        register_room(rooms, host, thread);
    }
    return host;
}

hosted_room *directory_find(const directory *rooms, const char *name)
{
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); host; host = TAILQ_NEXT(host, in_directory)) {
        if (!host->closing.code && strcmp(host->name, name) == 0)
            return host;
    }
    return NULL;
}

static void post_join(void *argument)
{
    join_request *join = argument;
    hosted_room *host = join->host;
    worker_admit(join);
    host->joins_in_handoff--;
    post_close_if_due(host);
}

void directory_send(hosted_room *host, connection *client, const wire_hello *hello,
                    const client_identity *who)
{
    join_request *join = allocate(1, sizeof *join);
    *join = (join_request){client, host, *hello, *who};
    if (hello->role == WIRE_PLAYER && !hello->resume[0])
        claim_seat(host, who);
    host->joins++;
    host->joins_in_handoff++;
    postpone_closing(host);
    connection_leave(client, post_join, join);
}

// ---- Starting and stopping ------------------------------------------------------------------------------

// False after a message.
static bool resume_room(directory *rooms, const char *path)
{
    hosted_room *host = room_factory_resume(rooms->factory, path);
    if (!host)
        return false;
    if (directory_find(rooms, host->name)) {
        cli_warn("cannot resume %s: a room named %s is open already", path, host->name);
        room_destroy(host->room, "shutting_down", "");
        hosted_room_free(host);
        return false;
    }
    register_room(rooms, host, choose_worker(rooms));
    postpone_closing(host);
    return true;
}

bool directory_resume_rooms(directory *rooms)
{
    const option_texts *paths = &rooms->factory->settings->resume_rooms;
    for (size_t i = 0; i < paths->count; i++)
        if (!resume_room(rooms, paths->items[i]))
            return false;
    return true;
}

bool directory_start(directory *rooms, room_factory *factory, const reactor *io,
                     struct datagram_port *datagrams, void (*on_change)(void *user), void *user)
{
    *rooms = (directory){
        .factory = factory, .io = io, .datagrams = datagrams, .on_change = on_change, .user = user};
    TAILQ_INIT(&rooms->rooms);
    int64_t max_memory = factory->settings->max_memory;
    rooms->memory_limit = max_memory == OPTION_ABSENT ? uv_get_constrained_memory() : (uint64_t)max_memory;
    mailbox_start(&rooms->box, io->loop);
    worker *first = choose_worker(rooms);
    if (!first)
        cli_warn("cannot start a thread and its event loop");
    hosted_room *host = first ? room_factory_make_default(factory) : NULL;
    if (host)
        register_room(rooms, host, first);
    return host;
}

void directory_stop(directory *rooms)
{
    for (uint32_t i = 0; i < rooms->worker_count; i++)
        worker_stop(rooms->workers[i]);
    mailbox_close(&rooms->box);
}

void directory_join(directory *rooms)
{
    for (uint32_t i = 0; i < rooms->worker_count; i++)
        worker_join(rooms->workers[i]);
}
