#include "sim/colliders.h"
#include "sim/dynamics/dynamics.h"
#include "sim/state/record.h"

void wake_body(orr_world *world, body *b)
{
    (void)world;
    b->asleep = 0;
}

void wake_bodies_in(orr_world *world, aabb box)
{
    for (body *b = world->bodies; b < world->bodies + row_count(world, TABLE_BODIES); b++) {
        aabb bounds = aabb_around(b->position, splat(solid_of(world, b)->shape.reach));
        if (b->asleep && aabb_overlaps(&bounds, &box))
            wake_body(world, b);
    }
}

void apply_body_impulse(orr_world *world, body *b, vec3 impulse, vec3 point)
{
    const mass_properties *mass = &solid_of(world, b)->mass;
    mat3 axes = axes_of(b->rotation);
    vec3 arm = sub(to_local(&axes, sub(point, b->position)), mass->center);
    vec3 spin = to_world(&axes, to_world(&mass->inverse_inertia, cross(arm, to_local(&axes, impulse))));
    wake_body(world, b);
    b->velocity = cap_length(add_scaled(b->velocity, impulse, mass->inverse_mass), MAX_SPEED);
    b->angular_velocity = cap_length(add(b->angular_velocity, spin), MAX_SPIN);
}
