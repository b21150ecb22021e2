// Keeps an island from gaining energy. Iteration that is cut short, and contacts that stay as they were when
// the tick began, can each make some.
#pragma once

#include "sim/dynamics/solver_body.h"

// In joules for each kg of the island: old impulses that give back less than this are let be.
#define SLIGHT_REBOUND 0.02

// Of a whole island.
typedef struct energy_budget {
    // The velocity of what it touches, which does no work as seen from there. If it touches nothing, that of
    // its centre of mass.
    vec3 frame;
    bool supported;
    bool carried; // by things of different velocities, or that turn: it may rightly gain energy
    bool driven;  // it has a car, a running motor or a spring in it, and may too
    double mass;
    uint32_t joint_count;
    // Sums, for whichever check is being made
    double allowed, held;
    double slope, curvature; // with a share s of a change, it gains s × slope + s² × curvature / 2
} energy_budget;

// One for each slot of a body.
typedef struct energy_meter {
    energy_budget *budget; // the `own` of its island's first body
    energy_budget own;
    double mass;
    mat3 inertia; // as the solver has it
    bool jointed;
    quad start_velocity;
    double start_energy; // kinetic, in the frame
    quad velocity, spin; // as last noted
} energy_meter;

struct batch;

// Once the batch's constraints are in, and each meter has its budget, mass and inertia.
void start_meters(const struct batch *b);

// Before a change that one of the next two may cut back.
void note_velocities(const struct batch *b);

// Kinetic, in its island's frame.
double noted_energy(const energy_meter *m);

// When a light body is caught between heavy ones, impulses take several sub-steps to build up, and as many to
// die away. Applied again once the blow is over, they would throw the heavy bodies back as a spring does. So
// if its contacts' warm start would speed an island up, it takes only the share that leaves it slowest. That
// share is left in each body, for its rows to scale themselves by.
void limit_warm_start(const struct batch *b);

// A bounce gives back no more than the tick has lost.
void limit_bounce(const struct batch *b);

// The last check, on bodies as the tick leaves them. Begin, add every body, and then scale every body.
void begin_energy_check(const struct batch *b);
void add_to_energy_check(const struct batch *b, uint32_t slot, vec3 shift, vec3 velocity, double spin_energy);
void scale_to_budget(const energy_budget *island, vec3 *velocity, vec3 *spin);

// The solver keeps a body's inertia as it was when the tick began. A rod that has turned since would take the
// cheap spin about its old axis as a tumble, at many times the energy. Returns the nearest spin with no more
// than the solver gave it. `inertia` is in the body's own axes.
vec3 spin_after_turning(vec3 spin, const mat3 *inertia, const mat3 *old_axes, const mat3 *new_axes);
