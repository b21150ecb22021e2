// Keeps a warm start from giving energy.
//
// When a light body is caught between heavy ones, impulses take several sub-steps to build up, and as many to
// die away. Applied again once the blow is over, they would throw the heavy bodies back as a spring does. So
// if its contacts' warm start would speed an island up, it takes only the share that leaves it slowest.
#pragma once

#include "sim/dynamics/solver_body.h"

// One for each slot.
typedef struct rebound_guard {
    uint32_t island;     // its first slot, or 0 to leave the body alone
    quad velocity, spin; // before the warm start
    mat3 inertia;
    double mass;
    // In an island's first slot. With a share s, its kinetic energy changes by s × slope + s² × curvature
    // / 2.
    double slope, curvature, island_mass;
} rebound_guard;

void note_velocities(rebound_guard *guards, const solver_body *bodies, uint32_t count);
// Takes back the excess, and leaves the share that stays in each body, for its rows to scale themselves by.
void limit_warm_start(rebound_guard *guards, solver_body *bodies, uint32_t count);
