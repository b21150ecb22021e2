// What the rows of the tables "fields" and "timers" stand for. A keyframe or dump says so itself, so that two
// can be compared by name without the modules that made them.
#pragma once

#include "proto/json/writer.h"

// The member "declared", unless the world has no rules.
void declared_write(json_writer *out, const orr_world *world);
