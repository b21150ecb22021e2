#include "sim/controllers/platform/arcs.h"

#include "sim/collide/terrain.h"
#include "sim/math/latitude.h"

// In rad/s: to its heading or upright, and round the planet. A leg takes longer rather than turn faster.
#define MAX_TURN_RATE (PI / 2)
#define MAX_ORBIT_RATE 10.0

typedef struct turn {
    vec3 axis;
    double radians;
} turn;

// The least that takes one unit vector to another. If they are opposite, it goes `toward` that side.
static turn turn_between(vec3 from, vec3 to, vec3 toward)
{
    vec3 axis = flatten(cross(from, to), from);
    double sine = length(axis);
    return (turn){sine > 1e-12 ? scale(axis, 1 / sine) : cross(from, level_heading(toward, from)),
                  arc_tangent(sine, dot(from, to))};
}

static quat part_of(turn whole, double share)
{
    return turn_about(whole.axis, whole.radians * share);
}

// About `up`, from one direction's heading to another's.
static turn yaw_between(vec3 from, vec3 to, vec3 up)
{
    return (turn){up, arc_tangent(dot(cross(from, to), up), dot(flatten(from, up), to))};
}

double advance_on_arc(const orr_world *world, platform *p, const orr_waypoint *to, double seconds)
{
    assert(to->on_ground && to->planet < world->def.planet_count && seconds >= 0);
    const definition *d = definition_at(world, p->def);
    const collider *planet = &world->broad.planets[to->planet];
    angle longitude = angle_of_degrees(to->lon_deg);
    vec3 end_up = direction_at(angle_of_degrees(to->lat_deg), longitude);
    double end_radius =
        maximum(surface_radius(planet->shape, end_up) - d->solids[0].shape.bounds.low.y + to->height, 0);

    vec3 outward = sub(p->position, planet->position), up = unit_or(outward, end_up);
    double radius = length(outward);
    mat3 axes = axes_of(p->rotation);
    vec3 forward = negate(axes.z);
    turn orbit = turn_between(up, end_up, forward), tilt = turn_between(axes.y, up, forward), yaw = {up, 0};
    if (to->has_heading) {
        vec3 end_forward = heading_at(end_up, longitude, angle_of_degrees(to->heading_deg));
        yaw = yaw_between(rotate(part_of(tilt, 1), forward), rotate(part_of(orbit, -1), end_forward), up);
    }

    double distance = sqrt(square(orbit.radians * radius) + square(end_radius - radius));
    double righting = tilt.radians / MAX_TURN_RATE;
    double needed = maximum(maximum(distance / d->def.platform.speed, orbit.radians / MAX_ORBIT_RATE),
                            maximum(magnitude(yaw.radians) / MAX_TURN_RATE, righting));
    // What is left after arriving is rounding, and a platform that kept chasing it would let nothing sleep.
    if (distance < 1e-6 && magnitude(yaw.radians) + tilt.radians < 1e-6)
        return 0;
    if (seconds == 0)
        return needed;
    double share = minimum(seconds / needed, 1);
    quat round = part_of(orbit, share), righted = part_of(tilt, seconds < righting ? seconds / righting : 1);
    p->position = add_scaled(planet->position, rotate(round, up), radius + (end_radius - radius) * share);
    p->rotation = unit_quat(compose(compose(round, part_of(yaw, share)), compose(righted, p->rotation)));
    return needed;
}
