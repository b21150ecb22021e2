// A solver_body in each lane. No two lanes of a bundle share a body that can be moved.
#pragma once

#include "sim/dynamics/solver_body.h"
#include "sim/dynamics/wide/algebra.h"

typedef struct wide_motion {
    wide3 linear, angular;
} wide_motion;

typedef struct wide_mass {
    wide inverse;
    wide_symmetric inverse_inertia;
} wide_mass;

WIDE wide_motion load_velocity(const lane_records *bodies)
{
    return (wide_motion){GATHER(bodies, solver_body, velocity).v, GATHER(bodies, solver_body, spin).v};
}

WIDE void store_velocity(const lane_records *bodies, wide_motion motion)
{
    SCATTER(bodies, solver_body, velocity, ((wide4){motion.linear, WIDE_ZERO}));
    SCATTER(bodies, solver_body, spin, ((wide4){motion.angular, WIDE_ZERO}));
}

// Since the tick began. A row's Jacobian times this is how far its error has changed.
WIDE wide_motion load_travel(const lane_records *bodies)
{
    return (wide_motion){GATHER(bodies, solver_body, shift).v, GATHER(bodies, solver_body, turn).v};
}

WIDE wide_mass load_mass(const lane_records *bodies)
{
    wide4 diagonal = GATHER(bodies, solver_body, inertia_diagonal);
    wide3 products = GATHER(bodies, solver_body, inertia_products).v;
    return (wide_mass){diagonal.w,
                       {diagonal.v.x, diagonal.v.y, diagonal.v.z, products.x, products.y, products.z}};
}

// How a row that pushes along a direction, at an arm from the centre of mass, turns one body.
typedef struct lever {
    wide3 moment;   // arm × direction
    wide3 response; // the change of spin for a unit impulse
} lever;

WIDE lever lever_of(const wide_mass *mass, wide3 arm, wide3 direction)
{
    wide3 moment = cross3(arm, direction);
    return (lever){moment, times3(&mass->inverse_inertia, moment)};
}

// The body's share of the row's inverse effective mass.
WIDE wide mobility(const wide_mass *mass, const lever *l)
{
    return mass->inverse + dot3(l->moment, l->response);
}
