// Directions on a sphere whose north is +Y. Longitude 0 is +Z, and east from there is +X.
#pragma once

#include "sim/math/vector.h"

static inline vec3 direction_at(angle latitude, angle longitude)
{
    return (vec3){latitude.cos * longitude.sin, latitude.sin, latitude.cos * longitude.cos};
}

// Level, at `heading` clockwise from north. `up` is the direction_at that longitude.
static inline vec3 heading_at(vec3 up, angle longitude, angle heading)
{
    vec3 east = {longitude.cos, 0, -longitude.sin};
    return add_scaled(scale(cross(up, east), heading.cos), east, heading.sin);
}
