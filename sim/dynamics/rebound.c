#include "sim/dynamics/rebound.h"

// A rebound with less energy than this, in joules for each kg of the island, is let be.
#define SLIGHT_REBOUND 0.02

void note_velocities(rebound_guard *guards, const solver_body *bodies, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        guards[i].velocity = bodies[i].velocity;
        guards[i].spin = bodies[i].spin;
        guards[i].slope = guards[i].curvature = guards[i].island_mass = 0;
    }
}

static void add_energy_terms(rebound_guard *island, const rebound_guard *g, const solver_body *b)
{
    vec3 velocity = vector_of(g->velocity), spin = vector_of(g->spin);
    vec3 linear = sub(vector_of(b->velocity), velocity), angular = sub(vector_of(b->spin), spin);
    vec3 impulse = scale(linear, g->mass), moment = to_world(&g->inertia, angular);
    island->slope += dot(velocity, impulse) + dot(spin, moment);
    island->curvature += dot(linear, impulse) + dot(angular, moment);
    island->island_mass += g->mass;
}

static double share_for(const rebound_guard *island)
{
    if (island->slope + island->curvature / 2 <= SLIGHT_REBOUND * island->island_mass)
        return 1;
    return island->slope < 0 ? -island->slope / island->curvature : 0;
}

static quad part_way(quad from, quad to, double share)
{
    return quad_of(add_scaled(vector_of(from), sub(vector_of(to), vector_of(from)), share), 0);
}

void limit_warm_start(rebound_guard *guards, solver_body *bodies, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (guards[i].island)
            add_energy_terms(&guards[guards[i].island], &guards[i], &bodies[i]);
    for (uint32_t i = 0; i < count; i++) {
        double share = guards[i].island ? share_for(&guards[guards[i].island]) : 1;
        bodies[i].inertia_products.w = (float)share;
        if (share < 1) {
            bodies[i].velocity = part_way(guards[i].velocity, bodies[i].velocity, share);
            bodies[i].spin = part_way(guards[i].spin, bodies[i].spin, share);
        }
    }
}
