// The modules of tests/rules, which are built beside the program.
#pragma once

#include "sim/orrery.h"

#include <limits.h>

void test_module_path(const char *name, char path[PATH_MAX]);
// With a template named "pellet". The caller frees its module.
orr_rules_def read_test_rules(const char *name);
orr_world *with_rules(orr_world *world, const char *name);

// These fail the test if the rules have no such field.
uint32_t field_named(const orr_world *world, const char *name);
double value_of(const orr_world *world, orr_id entity, const char *name);
