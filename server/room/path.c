#include "server/room/path.h"

#include "proto/base/memory.h"

#include <math.h>

#define LEAST_RATE 4e3 // a player's own entity still fits in each snapshot
#define MOST_RATE 256e3
#define BURST_SECONDS 0.1
#define PERIOD_NS 500000000u
#define STALL_NS (PERIOD_NS / 2)
#define PERIODS_IN_SPAN 30 // a route that has got longer looks like a queue for at most two spans
#define SHORT_QUEUE 0.03   // seconds
#define LONG_QUEUE 0.06
#define HEAVY_LOSS 0.35
#define LOSS_MEMORY 64 // datagrams
#define REORDERING 16  // a datagram is lost once the one this much later has come

void path_start(datagram_path *way, uint64_t now_ns)
{
    *way = (datagram_path){.rate = MOST_RATE, .allowed_ns = now_ns, .period.began_ns = now_ns};
    way->allowance = MOST_RATE * BURST_SECONDS;
    way->empty_trips[0] = way->empty_trips[1] = INFINITY;
}

static sent_datagram *datagram_at(datagram_path *way, uint64_t number)
{
    return &way->datagrams[number % PATH_HELD_DATAGRAMS];
}

static void settle_through(datagram_path *way, uint64_t number, datagram_stats *stats)
{
    while (way->settled < number) {
        bool lost = !datagram_at(way, ++way->settled)->arrived;
        stats->lost_down += lost;
        if (way->settled > way->excused)
            way->loss += (lost - way->loss) / LOSS_MEMORY;
    }
}

uint64_t path_note_sent(datagram_path *way, size_t size, uint64_t now_ns, datagram_stats *stats)
{
    if (!way->datagrams)
        way->datagrams = allocate(PATH_HELD_DATAGRAMS, sizeof *way->datagrams);
    if (++way->sent > PATH_HELD_DATAGRAMS)
        settle_through(way, way->sent - PATH_HELD_DATAGRAMS, stats);
    *datagram_at(way, way->sent) = (sent_datagram){now_ns, (uint32_t)size};
    way->allowance -= (double)size;
    if (!way->works)
        way->excused = way->sent;
    stats->sent++;
    stats->sent_bytes += size;
    return way->sent;
}

static void note_round_trip(datagram_path *way, double seconds, datagram_stats *stats)
{
    static const double bounds_ms[ROOM_ROUND_TRIP_BUCKETS - 1] = {ROOM_ROUND_TRIP_BOUNDS};
    round_trip_add(&way->trip, seconds);
    way->empty_trips[0] = fmin(way->empty_trips[0], seconds);
    if (way->period.least_trip == 0 || seconds < way->period.least_trip)
        way->period.least_trip = seconds;
    uint32_t bucket = 0;
    while (bucket < ROOM_ROUND_TRIP_BUCKETS - 1 && 1000 * seconds > bounds_ms[bucket])
        bucket++;
    stats->round_trips[bucket]++;
    stats->round_trip_us += (uint64_t)(1e6 * seconds);
}

void path_note_receipts(datagram_path *way, receipts got, uint32_t delay_ms, uint64_t now_ns,
                        datagram_stats *stats)
{
    if (got.newest <= way->acked || got.newest <= way->settled)
        return;
    for (uint64_t age = 0; age <= RECEIPT_BITS && got.newest - age > way->settled; age++) {
        sent_datagram *datagram = datagram_at(way, got.newest - age);
        if (datagram->arrived || (age > 0 && got.missing >> (age - 1) & 1))
            continue;
        datagram->arrived = true;
        way->period.arrived_bytes += datagram->size;
    }
    double seconds = (double)(now_ns - datagram_at(way, got.newest)->sent_ns) / 1e9 - delay_ms / 1e3;
    note_round_trip(way, fmax(seconds, 1e-6), stats);
    way->acked = got.newest;
    way->works = true;
    if (got.newest > REORDERING)
        settle_through(way, got.newest - REORDERING, stats);
}

// Below what got through, so that the queue drains. While it does, the rate holds.
static void adjust_rate(datagram_path *way, double seconds, datagram_stats *stats)
{
    double empty = fmin(way->empty_trips[0], way->empty_trips[1]);
    double queue = way->period.least_trip - empty, last_queue = way->last_least_trip - empty;
    // Jitter can make one period look like a short queue.
    bool is_queued = queue > 2 * LONG_QUEUE || (queue > LONG_QUEUE && last_queue > SHORT_QUEUE);
    bool is_draining = queue < last_queue - SHORT_QUEUE / 2;
    if ((is_queued && !is_draining) || way->loss > HEAVY_LOSS) {
        way->rate = fmax(LEAST_RATE, 0.8 * fmin(way->rate, (double)way->period.arrived_bytes / seconds));
        way->loss = fmin(way->loss, 0.8 * HEAVY_LOSS);
        stats->backoffs++;
    } else if (queue < SHORT_QUEUE) {
        way->rate = fmin(MOST_RATE, 1.06 * way->rate + 100);
    }
    way->last_least_trip = way->period.least_trip;
}

static void end_period(datagram_path *way, uint64_t now_ns, datagram_stats *stats)
{
    if (way->period.least_trip > 0)
        adjust_rate(way, (double)(now_ns - way->period.began_ns) / 1e9, stats);
    way->period = (path_period){now_ns};
    if (++way->periods % PERIODS_IN_SPAN != 0)
        return;
    way->empty_trips[1] = way->empty_trips[0];
    way->empty_trips[0] = INFINITY;
}

uint64_t path_patience_ns(const datagram_path *way)
{
    return (uint64_t)(1e9 * round_trip_patience(&way->trip));
}

static bool is_silent(datagram_path *way, uint64_t now_ns)
{
    return way->acked < way->sent &&
           (way->sent - way->acked >= PATH_HELD_DATAGRAMS ||
            now_ns - datagram_at(way, way->acked + 1)->sent_ns > path_patience_ns(way));
}

void path_update(datagram_path *way, uint64_t now_ns, datagram_stats *stats)
{
    if (way->works && is_silent(way, now_ns)) {
        way->works = false;
        way->excused = way->sent;
    }
    // Receipts that waited for the room look like a queue.
    if (now_ns - way->allowed_ns > STALL_NS)
        way->period = (path_period){now_ns};
    if (now_ns - way->period.began_ns >= PERIOD_NS)
        end_period(way, now_ns, stats);
    double most = fmax(way->rate * BURST_SECONDS, COMPACT_MAX_DATAGRAM);
    way->allowance = fmin(most, way->allowance + way->rate * (double)(now_ns - way->allowed_ns) / 1e9);
    way->allowed_ns = now_ns;
}
