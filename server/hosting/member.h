// Ties a connection to its place in a room, on the room's thread.
#pragma once

#include "server/hosting/hosted_room.h"
#include "server/net/udp/datagrams.h"

extern const room_transport member_transport;

// Joins the room, or refuses the connection.
void member_admit(const join_request *join, reactor *io, datagram_hub *datagrams);

// Sends the output that no longer waits for the room's log, and closes the connections that it ends.
void members_release_output(hosted_room *host);
