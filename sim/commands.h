#pragma once

#include "sim/orrery.h"

// Every member of an orr_command but `def`, whichever command uses it.
extern const orr_record command_record;
