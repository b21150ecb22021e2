#include "server/hosting/room_factory.h"

#include "proto/base/memory.h"
#include "proto/log/torn_start.h"
#include "proto/replay/resume.h"
#include "server/hosting/member.h"
#include "server/ops/counters.h"
#include "server/ops/heap.h"
#include "server/ops/logger.h"
#include "server/ops/messages.h"
#include "server/ops/open_scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    // Ten a tick are promised, and the rest is room for pings and for the bytes that they take.
    MESSAGES_PER_TICK = 15,
    LEAST_TICK_RATE = 60,
    // How long to wait for a new log's first lines, so that a bad path is refused and not just reported.
    START_WAIT_MS = 2000,
    OPEN_WAIT_MS = 100,
    SLOW_DISK_WAIT_MS = 2, // after a wait that ran out
};

connection_limits player_limits(const server_settings *settings, uint32_t tick_rate)
{
    int64_t rate = MESSAGES_PER_TICK * (int64_t)(tick_rate > LEAST_TICK_RATE ? tick_rate : LEAST_TICK_RATE);
    if (settings->max_message_rate != OPTION_ABSENT)
        rate = settings->max_message_rate;
    else if (settings->lockstep)
        rate = 0;
    return (connection_limits){
        .message_bytes = (size_t)settings->max_line,
        .messages_per_second = (double)rate,
        .silence_ms = to_milliseconds(settings->idle_timeout),
        .stall_ms = to_milliseconds(settings->idle_timeout),
    };
}

static void set_limits(hosted_room *host, const server_settings *settings, uint32_t tick_rate)
{
    connection_limits limits = host->limits[WIRE_PLAYER] = player_limits(settings, tick_rate);
    limits.silence_ms = 0; // the others have good reason only to listen
    host->limits[WIRE_SPECTATOR] = limits;
    limits.message_bytes *= REFEREE_ALLOWANCE;
    limits.messages_per_second *= REFEREE_ALLOWANCE;
    host->limits[WIRE_REFEREE] = limits;
}

room_options server_room_options(const server_settings *settings)
{
    room_options options = room_default_options();
    options.snapshot_rate = (uint32_t)settings->snapshot_rate;
    options.lockstep = settings->lockstep;
    options.max_players = (uint32_t)settings->max_players;
    options.max_spectators = (uint32_t)settings->max_spectators;
    options.view_radius = settings->view_radius;
    options.view_limit = (uint32_t)settings->view_limit;
    options.grace_seconds = settings->grace;
    options.stop_if_unrecorded = settings->on_record_failure == RECORD_FAILURE_STOP;
    return options;
}

static room_options options_for(const server_settings *settings, const room_request *request, bool is_default)
{
    room_options options = request->options ? *request->options : server_room_options(settings);
    if (settings->ticks != OPTION_ABSENT && is_default)
        options.tick_limit = (uint64_t)settings->ticks;
    if (request->max_players)
        options.max_players = request->max_players;
    return options;
}

static void on_tick(void *user, uint64_t duration_ns)
{
    (void)user;
    count_tick(duration_ns);
}

// Takes the match, the recorder and its queue, and copies the path. A path with no recorder is a failure.
static hosted_room *host_match(room_factory *factory, const room_request *request, const catalog_entry *entry,
                               match *game, recorder *log, write_queue *queue, const char *log_path,
                               const log_backlog *backlog)
{
    hosted_room *host = allocate(1, sizeof *host);
    FREE_ON_UNWIND(host);
    FREE_ON_UNWIND(host->log_path);
    host->is_default = strcmp(request->name, factory->default_room) == 0;
    room_options options = options_for(factory->settings, request, host->is_default);
    room_def def = {request->name, options, &member_transport, game, log, on_tick, .backlog = backlog};
    def.lacks_log = log_path && !log;
    snprintf(host->name, sizeof host->name, "%s", request->name);
    snprintf(host->queue, sizeof host->queue, "%s", request->queue ? request->queue : "");
    def.scenario_name = host->scenario_name = entry->name;
    host->first_plan = entry->plan;
    host->log_path = log ? copy_text(log_path) : NULL;
    host->log = (write_ahead){queue, host->name, options.stop_if_unrecorded};
    host->max_players = def.options.max_players;
    host->started = (double)time(NULL);
    host->opener = request->opener;
    host->lockstep = def.options.lockstep;
    set_limits(host, factory->settings, scenario_world(match_scenario(game))->tick_rate);
    uv_mutex_init(&host->lock);
    orr_set_host(match_world(game), thread_pool_host(factory->pool));
    host->room = room_create(&def, uv_hrtime());
    return host;
}

void hosted_room_free(hosted_room *host)
{
    if (host->log.queue)
        write_queue_wait(host->log.queue, START_WAIT_MS);
    write_queue_release(host->log.queue);
    uv_mutex_destroy(&host->lock);
    free(host->log_path);
    free(host->holds);
    free(host);
}

// False if the log has failed. One that is still being opened counts as good.
static bool await_log(room_factory *factory, write_queue *queue, uint32_t wait_ms, json_error *error)
{
    factory->disk_is_slow = !write_queue_wait(queue, factory->disk_is_slow ? SLOW_DISK_WAIT_MS : wait_ms);
    const json_error *failure = write_queue_failure(queue);
    if (failure)
        *error = *failure;
    return !failure;
}

// A room that is being made.
typedef struct room_parts {
    match *game;
    char *named; // a path that the server chose
    write_queue *queue;
    recorder *log;
} room_parts;

static void drop_log(room_parts *parts)
{
    recorder_close(parts->log, false, NULL);
    write_queue_release(parts->queue);
    parts->log = NULL;
    parts->queue = NULL;
}

// For want of memory. The log may be too short to read, and has no tick.
static void abandon_room(void *argument)
{
    room_parts *parts = argument;
    if (parts->queue && parts->named && write_queue_wait(parts->queue, OPEN_WAIT_MS))
        unlink(parts->named);
    drop_log(parts);
    match_destroy(parts->game);
    free(parts->named);
}

static bool check_quota(const room_factory *factory, json_error *error)
{
    return !recordings_are_full(&factory->logs) ||
           json_error_set(error, ORR_FULL, "the recording quota is used up");
}

static bool may_play_unrecorded(const room_factory *factory)
{
    return factory->settings->on_record_failure != RECORD_FAILURE_STOP;
}

static void report_unrecorded(const char *room_name, const json_error *error)
{
    log_event(LOGGER_ERROR, "recording_failed", {"room", room_name}, {"message", error->message});
}

// On failure the parts have no log and no queue.
static bool start_log(room_factory *factory, const char *path, recorder_options options, room_parts *parts,
                      json_error *error)
{
    if (!check_quota(factory, error))
        return false;
    uint32_t wait_ms = strcmp(options.room, factory->default_room) == 0 ? START_WAIT_MS : OPEN_WAIT_MS;
    options.queue = parts->queue = write_queue_create();
    parts->log = recorder_create(path, parts->game, &options, error);
    if (!parts->log || !await_log(factory, parts->queue, wait_ms, error))
        drop_log(parts);
    return parts->log;
}

// Its data is set by a command of the first tick, which waits in the log like any other.
static hosted_room *host_new_match(room_factory *factory, const room_request *request,
                                   const room_parts *parts, const char *path)
{
    json_writer text = {0};
    FREE_ON_UNWIND(text.text);
    json_begin_object(&text, NULL);
    json_string(&text, "command", "set_data");
    json_raw(&text, "data", request->data ? request->data : "null");
    json_end_object(&text);
    log_backlog first = {&(waiting_command){1, true, json_text(&text)}, 1};
    if (request->data && parts->log)
        recorder_write_backlog(parts->log, &first);
    hosted_room *host =
        host_match(factory, request, catalog_find(&factory->scenarios, request->scenario), parts->game,
                   parts->log, parts->queue, path, request->data ? &first : NULL);
    json_writer_free(&text);
    return host;
}

// With a NULL `path`, a log is named if there is a directory for it. With `must_record`, no room starts
// without the log that it should have.
static hosted_room *start_room(room_factory *factory, const room_request *request, const char *path,
                               recorder_options options, bool must_record, json_error *error)
{
    const catalog_entry *entry = catalog_find(&factory->scenarios, request->scenario);
    room_parts parts = {factory->saved ? factory->saved : match_create(entry->plan, error)};
    options.source = factory->saved ? factory->saved_path : NULL;
    factory->saved = NULL;
    if (!parts.game)
        return NULL;
    ON_UNWIND(abandon_room, &parts);
    parts.named = path ? NULL : recordings_new_path(&factory->logs);
    path = path ? path : parts.named;
    options.room = request->name;
    options.scenario_name = entry->name;
    options.keeps_events = true;
    bool recorded = !path || start_log(factory, path, options, &parts, error);
    if (!recorded && !must_record)
        report_unrecorded(request->name, error);

    hosted_room *host = recorded || !must_record ? host_new_match(factory, request, &parts, path) : NULL;
    if (!host)
        match_destroy(parts.game);
    free(parts.named);
    return host;
}

hosted_room *room_factory_make(room_factory *factory, const room_request *request, wire_error *error)
{
    json_error problem;
    hosted_room *host = start_room(factory, request, NULL, factory->settings->record.options,
                                   !may_play_unrecorded(factory), &problem);
    if (!host) {
        log_event(LOGGER_ERROR, "room_failed", {"room", request->name}, {"message", problem.message});
        if (problem.status == ORR_NO_MEMORY)
            *error = *count_memory_shortage();
        else
            wire_fail(error, "server_full", "the server cannot open another room now");
    }
    return host;
}

static hosted_room *resume_room(room_factory *factory, const char *path, const char *new_path,
                                bool as_default, json_error *error)
{
    bool records = check_quota(factory, error);
    if (!records && !may_play_unrecorded(factory))
        return NULL;
    recorder_options options = factory->settings->record.options;
    options.room = DEFAULT_ROOM;
    options.keeps_events = true;
    options.queue = records ? write_queue_create() : NULL;
    resumed_match resumed;
    if (!resume_match(path, new_path, records ? &options : NULL, &resumed, error) ||
        (records && !await_log(factory, options.queue, START_WAIT_MS, error))) {
        recorder_close(resumed.log, false, NULL);
        write_queue_release(options.queue);
        backlog_free(&resumed.backlog);
        match_destroy(resumed.game);
        if (resumed.plan)
            scenario_destroy(resumed.plan);
        return NULL;
    }
    const char *name = check_room_name(resumed.room, &(wire_error){0}) ? resumed.room : DEFAULT_ROOM;
    if (!resumed.scenario_name[0])
        snprintf(resumed.scenario_name, sizeof resumed.scenario_name, "resumed-%.*s", ROOM_MAX_NAME_BYTES,
                 name);
    if (as_default)
        snprintf(factory->default_room, sizeof factory->default_room, "%.*s", ROOM_MAX_NAME_BYTES, name);
    log_event(LOGGER_INFO, "match_resumed", {"room", name}, {"message", resumed.summary});
    if (!check_quota(factory, error))
        report_unrecorded(name, error);
    const catalog_entry *entry =
        catalog_add_resumed(&factory->scenarios, resumed.scenario_name, resumed.plan);
    hosted_room *host = host_match(factory, &(room_request){name}, entry, resumed.game, resumed.log,
                                   options.queue, new_path ? new_path : path, &resumed.backlog);
    backlog_free(&resumed.backlog);
    heap_trim(); // of the backlog and the log's lines
    host->started = (double)resumed.started_ms / 1000;
    return host;
}

hosted_room *room_factory_resume(room_factory *factory, const char *path)
{
    json_error error;
    hosted_room *host = resume_room(factory, path, NULL, false, &error);
    if (!host)
        cli_warn("%s", error.message);
    return host;
}

hosted_room *room_factory_make_default(room_factory *factory)
{
    const server_settings *settings = factory->settings;
    const char *path = settings->record.path;
    recorder_options options = settings->record.options;
    struct stat file;
    bool has_bytes = settings->resume_or_start && stat(path, &file) == 0 && file.st_size > 0;
    bool is_torn = settings->resume_or_start && log_is_torn_start(path);
    options.overwrite |= is_torn;
    if (has_bytes && is_torn && !recordings_are_full(&factory->logs))
        log_event(LOGGER_WARN, "torn_log_replaced", {"log", path},
                  {"message", "an earlier start died before its first keyframe, so it held no tick"});

    json_error error;
    hosted_room *host;
    if (settings->resume)
        host = resume_room(factory, settings->resume, path, true, &error);
    else if (has_bytes && !is_torn)
        host = resume_room(factory, path, NULL, true, &error);
    else
        host = start_room(factory, &(room_request){DEFAULT_ROOM, ""}, path, options, true, &error);
    if (!host)
        cli_warn("%s", error.message);
    match_destroy(factory->saved); // if a log was resumed in its place
    factory->saved = NULL;
    return host;
}

static bool load_default(room_factory *factory, const char *path)
{
    saved_state state;
    if (!names_saved_state(path, factory->settings->from))
        return catalog_load(&factory->scenarios, path);
    if (!open_saved_state(path, factory->settings->from, &state))
        return false;
    catalog_add_file(&factory->scenarios, path, state.plan);
    factory->saved = state.game;
    factory->saved_path = path;
    return true;
}

bool room_factory_start(room_factory *factory, const server_settings *settings, const char *scenario_path)
{
    *factory = (room_factory){.settings = settings,
                              .default_room = DEFAULT_ROOM,
                              .pool = thread_pool_create((uint32_t)settings->threads)};
    factory->scenarios.watches = settings->watch;
    factory->scenarios.outputs.log = settings->record.path;
    bool ok = (settings->resume && !scenario_path) || load_default(factory, scenario_path);
    for (size_t i = 0; ok && i < settings->scenarios.count; i++) {
        const char *path = settings->scenarios.items[i];
        ok = (scenario_path && strcmp(path, scenario_path) == 0) || catalog_load(&factory->scenarios, path);
    }
    heap_trim(); // of the parsed JSON
    return ok &&
           recordings_start(&factory->logs, settings->record_dir,
                            settings->record.path ? settings->record.path : settings->resume,
                            settings->record_quota == OPTION_ABSENT ? 0 : (uint64_t)settings->record_quota);
}

void room_factory_free(room_factory *factory)
{
    recordings_free(&factory->logs);
    match_destroy(factory->saved);
    catalog_free(&factory->scenarios);
    thread_pool_destroy(factory->pool);
}
