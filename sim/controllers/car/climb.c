#include "sim/controllers/car/climb.h"

// As a tangent. Much steeper, and a car could not drive up it with all its weight on the springs.
#define RAMP_SLOPE 0.5
// A rise as gentle as this is the error of following the ground in straight lines.
#define FREE_SLOPE 0.01
#define ROUNDING 1e-6 // metres

// What it takes to compress one wheel's spring and its half of the anti-roll bar, with the other wheel of the
// axle at `other`. Past the bump stop the force no longer grows, but it is at least `load`.
static double work_to_compress(const orr_car_def *def, int index, double from, double to, double other,
                               double load)
{
    double start = minimum(from, def->travel), end = minimum(to, def->travel);
    double bar = def->anti_roll[index / 2], twist = -clamp(other, 0, def->travel);
    double middle = (start + end) / 2;
    double at_stop = maximum(def->stiffness * def->travel + bar * (def->travel + twist), load);
    return (def->stiffness * middle + bar * (middle + twist)) * (end - start) +
           at_stop * ((to - end) - (from - start));
}

// Takes each spring back to where it was, and gives how far it may rise from there in this tick.
static bool find_rises(const car *c, double travelled, climb *state, double rises[WHEEL_COUNT])
{
    bool any = false;
    for (int i = 0; i < WHEEL_COUNT; i++) {
        const wheel *w = &c->wheels[i];
        double rise = state->compressions[i] - spring_compression(w);
        rise = state->still ? minimum(rise, w->lag) : rise;
        rises[i] = 0;
        if (rise > FREE_SLOPE * travelled + ROUNDING) {
            state->compressions[i] -= rise;
            rises[i] = minimum(rise, RAMP_SLOPE * travelled);
            any = true;
        }
    }
    return any;
}

vec3 climb_steps(const orr_car_def *def, const car *c, double dt, climb *state)
{
    double speed = length(state->velocity);
    double rises[WHEEL_COUNT];
    if (!find_rises(c, speed * dt, state, rises) || speed == 0)
        return ZERO;
    double *springs = state->compressions;
    double work = 0;
    for (int i = 0; i < WHEEL_COUNT; i++)
        work += work_to_compress(def, i, springs[i], springs[i] + rises[i],
                                 springs[i ^ 1] + (i & 1 ? rises[i ^ 1] : 0), c->wheels[i].load);
    // Work is convex in the rises, so a share of them costs no more than that share of it.
    double kinetic = def->mass * square(speed) / 2;
    double share = work > kinetic ? kinetic / work : 1;
    for (int i = 0; i < WHEEL_COUNT; i++)
        springs[i] += share * rises[i];
    double slowed = sqrt(maximum(square(speed) - 2 * maximum(work, 0) / def->mass, 0));
    return scale(state->velocity, def->mass * (slowed / speed - 1) / dt);
}
