#pragma once

#include "sim/rules/rules.h"

// Turns this tick's calls of `tune` into what tuned_definition gives, and sizes players by them.
void apply_tweaks(rules *r);
