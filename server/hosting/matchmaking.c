#include "server/hosting/matchmaking.h"

#include "proto/base/memory.h"
#include "server/hosting/worker.h"

#include <string.h>

typedef struct seat_hold {
    uint64_t keys[IDENTITY_KIND_COUNT];
    uint64_t until_ms;
    uint32_t seats;
} seat_hold;

static void drop_ended_holds(hosted_room *host)
{
    uint64_t now_ms = reactor_now_ms(host->directory->io);
    size_t kept = 0;
    for (size_t i = 0; i < host->hold_count; i++)
        if (host->holds[i].seats && host->holds[i].until_ms > now_ms)
            host->holds[kept++] = host->holds[i];
    host->hold_count = kept;
}

static bool is_within_own_limits(const hosted_room *host, const client_identity *who, uint32_t seats)
{
    for (identity_kind kind = 0; kind < IDENTITY_KIND_COUNT; kind++) {
        uint64_t own = seats;
        for (size_t i = 0; i < host->hold_count; i++)
            own += host->holds[i].keys[kind] == who->keys[kind] ? host->holds[i].seats : 0;
        if (who->limits[kind].seats && own > who->limits[kind].seats)
            return false;
    }
    return true;
}

static bool has_seats(hosted_room *host, const client_identity *who, uint32_t seats)
{
    drop_ended_holds(host);
    room_report report = worker_read_report(host);
    uint64_t on_their_way = host->joins - report.joins;
    uint64_t taken = report.stats.members[WIRE_PLAYER] + report.stats.dropped + on_their_way;
    for (size_t i = 0; i < host->hold_count; i++)
        taken += host->holds[i].seats;
    return !report.stats.finished && taken + seats <= host->max_players &&
           is_within_own_limits(host, who, seats);
}

hosted_room *find_free_room(const directory *rooms, const room_request *request, uint32_t seats)
{
    const catalog_entry *wanted = catalog_find(&rooms->factory->scenarios, request->scenario);
    for (hosted_room *host = TAILQ_FIRST(&rooms->rooms); wanted && host;
         host = TAILQ_NEXT(host, in_directory)) {
        if (!host->closing.code && strcmp(host->queue, request->queue) == 0 &&
            strcmp(host->scenario_name, wanted->name) == 0 &&
            (!request->max_players || request->max_players == host->max_players) &&
            has_seats(host, &request->opener, seats))
            return host;
    }
    return NULL;
}

void hold_seats(hosted_room *host, const client_identity *who, uint32_t seats)
{
    seat_hold hold = {.until_ms = reactor_now_ms(host->directory->io) + to_milliseconds(SEAT_HOLD_SECONDS),
                      .seats = seats};
    memcpy(hold.keys, who->keys, sizeof hold.keys);
    host->holds = grow_array(host->holds, &host->hold_capacity, host->hold_count + 1, sizeof hold);
    host->holds[host->hold_count++] = hold;
}

bool has_held_seats(hosted_room *host)
{
    drop_ended_holds(host);
    return host->hold_count > 0;
}

void claim_seat(hosted_room *host, const client_identity *who)
{
    drop_ended_holds(host);
    size_t own = 0;
    while (own < host->hold_count && host->holds[own].keys[BY_ADDRESS] != who->keys[BY_ADDRESS])
        own++;
    // A party's members, and those for whom an admin asked, come from other addresses.
    if (host->hold_count)
        host->holds[own < host->hold_count ? own : 0].seats--;
}
