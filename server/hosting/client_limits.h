// What one address or one token may take of the server. For the main thread.
#pragma once

#include "server/hosting/directory.h"

// Referees are trusted, and are not counted.
client_identity identify_client(const server_settings *settings, const address *from, wire_role role,
                                const access_grant *grant);

typedef struct join_limiter join_limiter;

join_limiter *join_limiter_create(void);
void join_limiter_destroy(join_limiter *limiter);
// Counts a join, unless it is one too many. A resume may run as far again past the limit, so that new joins
// from its address cannot cost it its seat.
bool join_limiter_admit(join_limiter *limiter, const client_identity *who, bool resuming, uint64_t now_ns,
                        wire_error *error);

// Whether `who` may open another room. If the server is full, and another address or token opened over half
// of its rooms, one of those that has no client is closed.
bool find_room_slot(directory *rooms, const client_identity *who, wire_error *error);
