#include "sim/math/rotation.h"

quat facing(vec3 forward, vec3 up)
{
    vec3 x = cross(forward, up);
    vec3 y = up;
    vec3 z = negate(forward);
    // Each line is the quaternion times one of its own components; take one that is far from zero.
    if (x.x + y.y + z.z > 0)
        return unit_quat((quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x > y.y && x.x > z.z)
        return unit_quat((quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y > z.z)
        return unit_quat((quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return unit_quat((quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

vec3 turn_toward(vec3 from, vec3 to, angle limit, vec3 pivot)
{
    if (dot(from, to) >= limit.cos)
        return to;
    vec3 across = flatten(to, from);
    vec3 side = length_squared(across) > 1e-12 ? unit_or(across, pivot) : cross(pivot, from);
    return renormalize(add_scaled(scale(from, limit.cos), side, limit.sin));
}
