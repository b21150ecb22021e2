// Which limits act, and which frictions stick or slide.
#pragma once

#include "sim/dynamics/direct/system.h"

// From the rows' speeds and the impulses that they had. Returns the most by which a speed is wrong.
double guess_active_rows(direct_constraint *c, double tolerance);
// From the speeds and impulses that the last guess led to. Returns whether that was wrong.
bool revise_active_rows(direct_constraint *c, double tolerance, bool late);
// From the loads of a right guess. Returns whether that makes it wrong.
bool revise_friction_bounds(direct_constraint *c, double tolerance);

static inline vec3 slip_of(const direct_friction *f)
{
    const direct_row *r = f->rows;
    return (vec3){r[0].speed - r[0].least, f->count > 1 ? r[1].speed - r[1].least : 0,
                  f->count > 2 ? r[2].speed - r[2].least : 0};
}
