// Differences in the rules' fields and timers, by the names that each state gives them.
#pragma once

#include "proto/replay/differences.h"

// Of two dumps or expanded keyframes. False if `table` is neither of the two, or nothing differs by name.
bool find_rule_differences(difference_list *list, const char *table, const cJSON *const states[2]);
