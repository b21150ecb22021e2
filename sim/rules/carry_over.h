#pragma once

#include "sim/rules/rules.h"

// Rewrites the world's rows for other rules. A field keeps its values where the name and type are the same,
// and a timer goes on if its event still exists. If refused, nothing has changed.
orr_status carry_over(const rules *from, const rules *to, orr_error *error);
