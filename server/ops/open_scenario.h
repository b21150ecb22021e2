#pragma once

#include "proto/scenario/scenario.h"

// Loads a scenario file, or with a NULL path the built-in one, and proves that a match can start from it.
// NULL after a message.
scenario *open_scenario(const char *path);
