// An island's rows, solved all at once. Gauss-Seidel passes a load on by one body a pass, and between unequal
// masses by only their ratio; this carries it through any number of bodies in one step.
//
// Each row that acts is a very stiff damper about the impulse that it already gives (an augmented
// Lagrangian), so that redundant rows are no trouble. That makes one sparse linear system in the bodies'
// velocities, which is solved again until the right rows act (a primal-dual active set method).
//
// Nothing here knows a contact from a joint: both are limits and friction.
#pragma once

#include "sim/dynamics/direct/ordering.h"
#include "sim/math/rotation.h"

#define UNBOUNDED 1e30f
#define MAX_LOADS 4

typedef struct direct_row {
    float jacobian[2][DOF]; // its speed is these times the velocities and spins of a and b
    float least, most;      // a limit keeps its speed between these; friction draws it to `least`
    float applied;          // the impulse that the velocities already hold
    float mass;             // effective, were it the only row
    void *source;           // the caller's
    double stiffness;
    bool is_spring;     // its impulse is that times its speed short of `least`, whatever was applied
    bool is_suspension; // the caller's
    // The solver's own
    double start_speed, speed;
    double impulse; // the result
    int8_t side;    // a limit acts at `least` (1), at `most` (-1) or not at all
} direct_row;

// One to three rows whose impulses, as a vector, have a greatest length.
typedef struct direct_friction {
    direct_row *rows;
    uint32_t count;
    float constant, per_load[MAX_LOADS]; // that length: the second, for the impulses of the first limits
    bool is_exact;                       // it may not pass that length by a few percent to save an iteration
    // The solver's own
    bool sticks;
    uint8_t releases;
    double bound;   // that length, for now
    vec3 direction; // of its impulse while it slides,
    double drag;    // and how stiffly it resists slip across that
} direct_friction;

// Between two slots: limits, and then the rows of its frictions.
typedef struct direct_constraint {
    uint32_t slots[2];
    direct_row *rows;
    uint32_t limit_count, row_count, friction_count;
    direct_friction frictions[2];
} direct_constraint;

typedef struct direct_body {
    double mass;
    mat3 inertia, inverse_inertia;
    mat3 spin_drag; // an angular impulse of this times its new spin opposes it
    quat turned;    // the caller's
} direct_body;

// Slots 1 to matrix.size are its bodies. The others keep their velocities.
typedef struct direct_system {
    elimination_graph graph;
    sparse_matrix matrix;
    direct_body *bodies; // by slot
    vec6 *velocities;    // by slot
    vec6 *changes;       // by rank: the result
    direct_constraint *constraints;
    direct_row *rows;
    uint32_t constraint_count, row_count;
    double tolerance; // of a speed
} direct_system;

typedef struct direct_sizes {
    uint32_t bodies, slots, constraints;
    size_t rows;
} direct_sizes;

direct_system take_direct_system(arena *memory, direct_sizes sizes);

static inline bool is_solved_for(const direct_system *s, uint32_t slot)
{
    return slot > 0 && slot <= s->matrix.size;
}

static inline vec3 linear_part(const vec6 *v)
{
    return (vec3){v->at[0], v->at[1], v->at[2]};
}

static inline vec3 angular_part(const vec6 *v)
{
    return (vec3){v->at[3], v->at[4], v->at[5]};
}

static inline vec6 vec6_of(vec3 linear, vec3 angular)
{
    return (vec6){{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
}

static inline const vec6 *change_of(const direct_system *s, uint32_t slot)
{
    return &s->changes[s->matrix.ranks[slot - 1]];
}

// Adds each row's `applied` to the velocities.
void apply_direct_impulses(direct_system *s);

// Notes each row's speed, for solve_direct. Returns the most by which one is wrong.
double measure_direct_rows(direct_system *s);

// Sets `changes` and each row's impulse. False if the search for the rows that act was cut short.
bool solve_direct(direct_system *s);
