// Refusals. Inside the simulation, an `error` is never NULL.
#pragma once

#include "sim/orrery.h"

// Fills `error` and returns its status. `field` may be NULL.
orr_status refuse(orr_error *error, orr_status status, const char *field, const char *reason);
orr_status out_of_memory(orr_error *error);
// Puts `name`, and `[index]` unless that is NO_INDEX, before the error's path.
#define NO_INDEX UINT32_MAX
orr_status blame(orr_error *error, const char *name, uint32_t index);
