// The server's state in Prometheus's text format.
#pragma once

#include "server/net/lobby.h"

void metrics_write(byte_queue *out, const lobby *hall);
