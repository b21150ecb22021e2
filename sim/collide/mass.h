#pragma once

#include "sim/collide/shape.h"

// In the shape's own axes. The inertias are symmetric, and about the centre of mass.
typedef struct mass_properties {
    double mass, inverse_mass;
    vec3 center;
    mat3 inertia, inverse_inertia;
} mass_properties;

// Of a convex or compound shape of even density.
mass_properties mass_of(const shape *s, double mass);

// A mesh is only a surface, and has none.
double volume_of(const shape *s);

// The radius of the largest ball inside a convex shape, around a point in its own axes. A compound's is that
// of its thickest part, around that part's centroid.
double inner_radius(const shape *s, vec3 center);
