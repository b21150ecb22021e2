// Ties a connection to its place in a room, on the room's thread.
#pragma once

#include "server/hosting/hosted_room.h"

extern const room_transport member_transport;

// Joins the room, or refuses the connection.
void member_admit(const join_request *join, reactor *io);
