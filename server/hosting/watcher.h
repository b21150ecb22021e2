// `serve --watch`: loads each scenario again when one of its files is saved, and passes it to its rooms.
#pragma once

#include "server/hosting/directory.h"

// For the main thread, ten times a second.
void watcher_poll(directory *rooms);
