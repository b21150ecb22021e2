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

typedef struct histogram {
    const char *name;
    const uint64_t *bounds; // of all buckets but the last
    double units_per_second;
    const uint64_t *counts;
    size_t bucket_count;
    double sum_seconds;
} histogram;

static void write_histogram(byte_queue *out, const histogram *of, const char *help)
{
    describe(out, of->name, "histogram", help);
    uint64_t count = 0;
    for (size_t i = 0; i < of->bucket_count - 1; i++) {
        count += of->counts[i];
        byte_queue_printf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", of->name,
                          (double)of->bounds[i] / of->units_per_second, count);
    }
    count += of->counts[of->bucket_count - 1];
    byte_queue_printf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", of->name, count);
    byte_queue_printf(out, "%s_sum %.6f\n%s_count %" PRIu64 "\n", of->name, of->sum_seconds, of->name, count);
}

static void write_ticks(byte_queue *out, const room_stats *totals)
{
    uint64_t counts[TICK_BUCKET_COUNT];
    for (size_t i = 0; i < TICK_BUCKET_COUNT; i++)
        counts[i] = ticks_in_bucket(i);
    histogram ticks = {"orrery_tick_seconds",
                       tick_bucket_bounds_ns,
                       1e9,
                       counts,
                       TICK_BUCKET_COUNT,
                       (double)counter_get(COUNTER_TICK_NS) / 1e9};
    write_histogram(out, &ticks, "Time that a tick took, with its recording and snapshots");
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

static void write_drops(byte_queue *out, const datagram_stats *rooms, uint64_t overflows)
{
    const uint64_t elsewhere[DROP_CAUSE_COUNT] = {[DROP_MALFORMED] = rooms->malformed,
                                                  [DROP_REPEATED] = rooms->repeated,
                                                  [DROP_REORDERED] = rooms->reordered,
                                                  [DROP_OVERFLOW] = overflows};
    describe(out, "orrery_dropped_packets_total", "counter", "UDP packets that the server dropped");
    for (drop_cause cause = 0; cause < DROP_CAUSE_COUNT; cause++)
        byte_queue_printf(out, "orrery_dropped_packets_total{cause=\"%s\"} %" PRIu64 "\n",
                          drop_cause_names[cause], drops_by(cause) + elsewhere[cause]);
}

static void write_both_ways(byte_queue *out, const char *name, uint64_t up, uint64_t down, const char *help)
{
    describe(out, name, "counter", help);
    byte_queue_printf(out, "%s{direction=\"up\"} %" PRIu64 "\n%s{direction=\"down\"} %" PRIu64 "\n", name, up,
                      name, down);
}

static void write_datagrams(byte_queue *out, datagram_port *port, const datagram_stats *rooms)
{
    datagram_port_stats stats = port ? datagram_port_get_stats(port) : (datagram_port_stats){0};
    describe(out, "orrery_datagram_sessions", "gauge", "Sessions that are tied to a client");
    for (int transport = 0; transport < TRANSPORT_COUNT; transport++)
        byte_queue_printf(out, "orrery_datagram_sessions{transport=\"%s\"} %u\n",
                          datagram_transport_names[transport], stats.sessions[transport]);
    write_gauge(out, "orrery_datagram_clients", rooms->members, "Clients whose snapshots go by datagram");
    write_gauge(out, "orrery_datagram_handshakes", stats.handshakes,
                "Sessions that have shown no ticket yet");
    write_counter(out, "orrery_datagram_sessions_begun_total", counter_get(COUNTER_HANDSHAKES),
                  "Handshakes begun with a verified address");
    write_counter(out, "orrery_address_checks_total", counter_get(COUNTER_ADDRESS_CHECKS),
                  "Cookies and Retry packets sent");
    write_both_ways(out, "orrery_packets_total", counter_get(COUNTER_RECEIVED_PACKETS),
                    counter_get(COUNTER_SENT_PACKETS), "UDP packets of every kind");
    write_both_ways(out, "orrery_datagrams_total", rooms->received, rooms->sent, "Datagrams of play");
    write_both_ways(out, "orrery_datagram_bytes_total", rooms->received_bytes, rooms->sent_bytes,
                    "What those held");
    write_both_ways(out, "orrery_lost_datagrams_total", rooms->lost_up, rooms->lost_down,
                    "Datagrams that never arrived");
    write_counter(out, "orrery_datagram_fallbacks_total", rooms->fallbacks,
                  "Returns to the stream from a path that went silent");
    write_counter(out, "orrery_datagram_backoffs_total", rooms->backoffs, "Cuts in a client's rate");
    write_drops(out, rooms, stats.overflows);

    histogram trips = {
        "orrery_round_trip_seconds", (const uint64_t[]){ROOM_ROUND_TRIP_BOUNDS}, 1e3, rooms->round_trips,
        ROOM_ROUND_TRIP_BUCKETS,     (double)rooms->round_trip_us / 1e6};
    write_histogram(out, &trips, "Round trips of datagrams");
}

static void write_tls(byte_queue *out, const keyring *keys)
{
    const certificate *shown = keyring_public(keys);
    write_counter(out, "orrery_tls_connections_total", counter_get(COUNTER_TLS_CONNECTIONS),
                  "Connections that began with TLS");
    write_gauge(out, "orrery_certificate_expiry_timestamp_seconds", shown ? (uint64_t)shown->expires : 0,
                "When the certificate that TLS shows expires, or 0");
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
    write_datagrams(out, lobby->transports.port, &totals.datagrams);
    write_tls(out, &lobby->transports.keys);
    write_rooms(out, &lobby->rooms, &totals);
    write_process(out, lobby);
}
