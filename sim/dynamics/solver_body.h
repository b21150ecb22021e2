// What the solver's rows know of a body and of time, at any width.
#pragma once

#include "sim/dynamics/quad.h"

// In world axes, about the centre of mass. What no force moves has no inverse mass or inertia.
typedef struct solver_body {
    quad velocity, spin;
    quad shift, turn;          // the integrals of those two since the tick began
    quad rotation;             // since the tick began
    quad inertia_diagonal;     // of the inverse: xx, yy, zz; w: the inverse mass
    quad inertia_products;     // xy, xz, yz; w: the share of its warm start that it took
    quad acceleration;         // w: the share of velocity that damping leaves in a sub-step
    quad angular_acceleration; // w: likewise
} solver_body;

// A spring and damper as a row. With `speed` and `error` along it, and `mass` its effective mass:
// change of impulse = -mass * mass_scale * (speed + bias_rate * error) - impulse_scale * impulse.
typedef struct softness {
    float bias_rate, mass_scale, impulse_scale;
} softness;

typedef struct sub_steps {
    uint32_t count; // in a tick
    float h, per_h; // the length of one, and its inverse
    softness contact, joint;
} sub_steps;

static inline mat3 tensor_to_world(const mat3 *axes, const mat3 *local)
{
    mat3 half = {to_world(axes, local->x), to_world(axes, local->y), to_world(axes, local->z)};
    return (mat3){to_world(&half, (vec3){axes->x.x, axes->y.x, axes->z.x}),
                  to_world(&half, (vec3){axes->x.y, axes->y.y, axes->z.y}),
                  to_world(&half, (vec3){axes->x.z, axes->y.z, axes->z.z})};
}
