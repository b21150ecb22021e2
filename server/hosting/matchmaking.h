// Finds rooms with free seats. It runs on the main thread, as hellos do, and counts the seats that it has
// offered as taken, so two who ask at once are never offered the same one.
#pragma once

#include "server/hosting/directory.h"

#define SEAT_HOLD_SECONDS 10

// The oldest room of the request's queue and scenario, and of its `max_players` unless that is 0, that has
// that many seats for its opener. NULL if there is none.
hosted_room *find_free_room(const directory *rooms, const room_request *request, uint32_t seats);
// Until as many players have come, or SEAT_HOLD_SECONDS have passed.
void hold_seats(hosted_room *host, const client_identity *who, uint32_t seats);
bool has_held_seats(hosted_room *host);
// For a player who is on the way in: ends one hold, its own if it has any.
void claim_seat(hosted_room *host, const client_identity *who);
