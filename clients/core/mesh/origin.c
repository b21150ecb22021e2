#include "clients/core/mesh/mesh.h"

// A float resolves an eighth of a millimetre this far out. Textures whose period divides it stay in place.
#define STRIDE 1024.0

bool orr_origin_follow(double origin[3], double x, double y, double z)
{
    vec3 eye = {x, y, z}, away = magnitudes(sub(eye, (vec3){origin[0], origin[1], origin[2]}));
    if (!is_finite(eye) || component(away, longest_axis(away)) <= STRIDE)
        return false;
    for (int i = 0; i < 3; i++)
        origin[i] = STRIDE * round(component(eye, i) / STRIDE);
    return true;
}
