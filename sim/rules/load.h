#pragma once

#include "sim/rules/rules.h"

void free_rules(rules *r);
