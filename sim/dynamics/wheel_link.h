// How a car's wheels join the solver. All four are one constraint, in one lane, between the chassis and
// whatever each stands on; those bodies share an island and are coloured together.
#pragma once

#include "sim/dynamics/solver_body.h"
#include "sim/world/world.h"

typedef struct wheel_link {
    const collider *grounds[4]; // NULL in the air. A sleeping body among them is woken.
    void *rig;                  // the controller's own record, which its rows gather from and scatter to
    vec3 force, torque;         // on the chassis for this tick, about its centre of mass
    bool restless;              // its island may not sleep
} wheel_link;

// The controller's. Called once a tick for each car that is or becomes awake, from the task that has its
// collider, with a zeroed link. It may write only to that car's own row and scratch.
void link_wheels(orr_world *world, uint32_t body_row, wheel_link *link);
