#pragma once

#include "sim/collide/shape.h"

// In the shape's own axes. The inertias are symmetric, and about the centre of mass.
typedef struct mass_properties {
    double mass, inverse_mass;
    vec3 center;
    mat3 inertia, inverse_inertia;
} mass_properties;

// Of a convex shape of even density.
mass_properties mass_of(const shape *s, double mass);
