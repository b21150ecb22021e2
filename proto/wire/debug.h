// The debug stream: contacts and wheel rays as the solver saw them in the last step.
#pragma once

#include "proto/json/writer.h"

#define DEBUG_MAX_CONTACTS 2048

// For the entities with these ids, which rise. With NULL, for all.
void debug_write(json_writer *out, const char *key, const orr_world *world, const orr_id *ids,
                 uint32_t count);
