// When rules run. Hooks run only at a step's two ends and after a command, where the world is as it is
// between steps, so they may give any command.
#pragma once

#include "sim/rules/rules.h"

// Once the tick has been counted: start, timers and frames. Replaces the inputs with those that the rules
// leave.
void begin_rules_tick(rules *r, const orr_input **inputs, uint32_t *count);
// Once the step has made its events.
void end_rules_tick(rules *r);

// Passes on the events that a command from outside has caused, which begin at `first`.
void hear_command(rules *r, uint32_t first);
