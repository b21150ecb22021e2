#pragma once

#include "sim/orrery.h"

// If so, orr_export_entity fails only for want of memory.
bool can_export(orr_world *world, orr_id id);
