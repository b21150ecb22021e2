#include "server/routes/metrics.h"

#include "server/ops/counters.h"

#include <inttypes.h>

static void describe(byte_queue *out, const char *name, const char *type, const char *help)
{
    byte_queue_printf(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, type);
}

static void write_counter(byte_queue *out, const char *name, uint64_t value, const char *help)
{
    describe(out, name, "counter", help);
    byte_queue_printf(out, "%s %" PRIu64 "\n", name, value);
}

static void write_gauge(byte_queue *out, const char *name, uint64_t value, const char *help)
{
    describe(out, name, "gauge", help);
    byte_queue_printf(out, "%s %" PRIu64 "\n", name, value);
}

static void write_ticks(byte_queue *out, const room_stats *totals)
{
    describe(out, "orrery_tick_seconds", "histogram",
             "Time that a tick took, with its recording and snapshots");
    uint64_t count = 0;
    for (size_t i = 0; i < TICK_BUCKET_COUNT - 1; i++) {
        count += ticks_in_bucket(i);
        byte_queue_printf(out, "orrery_tick_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
                          (double)tick_bucket_bounds_ns[i] / 1e9, count);
    }
    count += ticks_in_bucket(TICK_BUCKET_COUNT - 1);
    byte_queue_printf(out, "orrery_tick_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", count);
    byte_queue_printf(out, "orrery_tick_seconds_sum %.6f\n", (double)counter_get(COUNTER_TICK_NS) / 1e9);
    byte_queue_printf(out, "orrery_tick_seconds_count %" PRIu64 "\n", count);
    write_counter(out, "orrery_late_ticks_total", totals->late_ticks, "Ticks begun over a tick late");
    write_counter(out, "orrery_forgotten_ticks_total", totals->forgotten_ticks,
                  "Ticks of time given up after stalls too long to catch up");
}

static void write_clients(byte_queue *out, const lobby_state *lobby, const room_stats *totals)
{
    write_gauge(out, "orrery_connections", quota_connections(lobby->quota), "Connections to the public port");
    write_counter(out, "orrery_accepted_connections_total", counter_get(COUNTER_CONNECTIONS),
                  "Connections accepted");
    describe(out, "orrery_clients", "gauge", "Clients in rooms");
    for (int role = 0; role < WIRE_ROLE_COUNT; role++)
        byte_queue_printf(out, "orrery_clients{role=\"%s\"} %u\n", wire_role_names[role],
                          totals->members[role]);
    write_gauge(out, "orrery_dropped_players", totals->dropped, "Players who may still resume");
    write_counter(out, "orrery_resumes_total", totals->resumes, "Players who resumed");
    write_counter(out, "orrery_reclaimed_seats_total", counter_get(COUNTER_RECLAIMED_SEATS),
                  "Grace periods ended early to make room");

    refusal_count refusals[MAX_REFUSAL_CODES];
    describe(out, "orrery_refusals_total", "counter", "Connections and admin requests refused");
    for (size_t i = 0, count = list_refusals(refusals); i < count; i++)
        byte_queue_printf(out, "orrery_refusals_total{code=\"%s\"} %" PRIu64 "\n", refusals[i].code,
                          refusals[i].count);
}

static void write_traffic(byte_queue *out, const room_stats *totals)
{
    write_counter(out, "orrery_received_bytes_total", counter_get(COUNTER_RECEIVED_BYTES), "Bytes read");
    write_counter(out, "orrery_sent_bytes_total", counter_get(COUNTER_SENT_BYTES), "Bytes written");
    write_counter(out, "orrery_received_messages_total", counter_get(COUNTER_RECEIVED_MESSAGES),
                  "Messages read");
    write_counter(out, "orrery_bad_messages_total", totals->bad_messages, "Messages that got an error");
    write_counter(out, "orrery_frames_total", totals->frames, "Input frames taken");
    write_counter(out, "orrery_late_frames_total", totals->late_frames,
                  "Frames that missed their named tick");
    write_counter(out, "orrery_merged_frames_total", totals->merged_frames, "Frames merged into others");
    write_counter(out, "orrery_snapshots_total", totals->snapshots, "Snapshots and deltas sent");
    write_counter(out, "orrery_skipped_snapshots_total", totals->skipped_snapshots,
                  "Snapshots that slow readers were not sent");
}

static void write_rooms(byte_queue *out, const directory *rooms, const room_stats *totals)
{
    write_gauge(out, "orrery_rooms", rooms->open_count, "Open rooms");
    write_counter(out, "orrery_opened_rooms_total", counter_get(COUNTER_ROOMS_OPENED), "Rooms opened");
    write_counter(out, "orrery_reclaimed_rooms_total", counter_get(COUNTER_RECLAIMED_ROOMS),
                  "Abandoned rooms closed early to make room");
    write_counter(out, "orrery_rule_traps_total", counter_get(COUNTER_RULE_TRAPS), "Traps in games' rules");
    write_gauge(out, "orrery_room_threads", rooms->worker_count, "Threads that run rooms");
    write_counter(out, "orrery_recorded_bytes_total", totals->log_bytes, "Bytes of logs written");
    write_gauge(out, "orrery_recording_failed", totals->recording_failed || rooms->recording_failed,
                "1 if any room has lost its recording");
    write_counter(out, "orrery_recording_stalls_total", counter_get(COUNTER_RECORDING_STALLS),
                  "Times that a write to a log has taken a second");
    write_gauge(out, "orrery_recordings_bytes", rooms->factory->logs.used,
                "Bytes that count toward the quota");
    write_gauge(out, "orrery_recordings_quota_bytes", rooms->factory->logs.quota, "The quota, or 0");
}

static void write_process(byte_queue *out, const lobby_state *lobby)
{
    describe(out, "orrery_build_info", "gauge", "The release and its physics revision");
    byte_queue_printf(out, "orrery_build_info{version=\"%s\",physics=\"%d\"} 1\n", ORR_VERSION,
                      ORR_PHYSICS_REVISION);
    write_gauge(out, "orrery_draining", lobby->draining, "1 while the server is stopping");
    write_counter(out, "orrery_dropped_log_lines_total", counter_get(COUNTER_DROPPED_LOG_LINES),
                  "Lines that standard error was too slow for");
    write_counter(out, "orrery_memory_shortages_total", counter_get(COUNTER_MEMORY_SHORTAGES),
                  "Clients and rooms refused or closed for want of memory");

    size_t resident = 0;
    uv_resident_set_memory(&resident);
    write_gauge(out, "process_resident_memory_bytes", resident, "Resident memory");
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    describe(out, "process_cpu_seconds_total", "counter", "User and system CPU time");
    byte_queue_printf(out, "process_cpu_seconds_total %.6f\n",
                      (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                          (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
}

// No label holds anything that a client chose, so the number of series is fixed.
void metrics_write(byte_queue *out, const lobby_state *lobby)
{
    room_stats totals = directory_totals(&lobby->rooms);
    write_ticks(out, &totals);
    write_clients(out, lobby, &totals);
    write_traffic(out, &totals);
    write_rooms(out, &lobby->rooms, &totals);
    write_process(out, lobby);
}
