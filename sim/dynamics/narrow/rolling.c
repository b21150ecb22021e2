#include "sim/dynamics/narrow/rolling.h"

#include "sim/dynamics/narrow/turning.h"

// In radians: a corner is followed a little further than a slice of a turn.
#define MOST_TURN (1.25 * TURN_SLICE)
// A wheel that turns this far in a tick may end it sunk, by up to the second.
#define SINKING_TURN 0.1
#define MOST_SUNK 0.012

// Its point on the other's surface stays put.
static void widen_gap(patch_point *p, vec3 normal, double by)
{
    p->position = add_scaled(p->position, normal, by);
    p->gap += by;
}

// The gap is taken as a parabola in time, and the row as its tangent, which never overstates it.
static void follow_arc(patch_point *p, vec3 normal, vec3 along, vec3 turn, vec3 travel)
{
    vec3 inward = cross(turn, along);
    double closing = -dot(add(travel, along), normal), bend = dot(inward, normal);
    if (p->gap <= 0 || closing <= 0 || bend <= 0)
        return;
    double root = sqrt(maximum(square(closing) - 2 * bend * p->gap, 0));
    double time = minimum(2 * p->gap / (closing + root), closing / bend);
    time = minimum(time, MOST_TURN / maximum(length(turn), MOST_TURN));
    p->position = add(p->position, flatten(add_scaled(scale(along, time), inward, square(time) / 2), normal));
    widen_gap(p, normal, -bend * square(time) / 2);
}

void follow_corners(patch *found, const collider *wheel, vec3 center, vec3 turn, vec3 travel)
{
    vec3 normal = found->normal;
    bool may_sink = length_squared(turn) > square(SINKING_TURN);
    double extent = may_sink ? extent_along(wheel, negate(normal)) : 0;
    for (patch_point *p = found->points; p < found->points + found->count; p++) {
        vec3 now = sub(p->position, found->advance), along = cross(turn, sub(now, center));
        // With backspin, a point at a seam would be moved up out of the floor, and be taken for a kerb.
        if (dot(along, flatten(travel, normal)) >= 0)
            continue;
        // However it has sunk, no corner lands until it is the lowest.
        double rise = dot(sub(now, wheel->position), normal) + extent, sunk = rise - p->gap;
        if (may_sink && rise > 1e-6 && sunk > 0 && sunk < MOST_SUNK)
            widen_gap(p, normal, sunk);
        follow_arc(p, normal, along, turn, travel);
    }
}
