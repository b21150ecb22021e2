// The server's state in Prometheus's text format.
#pragma once

#include "server/hosting/lobby.h"

void metrics_write(byte_queue *out, const lobby_state *lobby);
