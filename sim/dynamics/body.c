#include "sim/collide/compound.h"
#include "sim/dynamics/scratch.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

void start_lifetime(const orr_world *world, body *b)
{
    const orr_entity_def *def = &definition_at(world, b->def)->def;
    bool expires = def->kind == ORR_BODY && def->body.lifetime > 0;
    b->ticks_left = expires ? (uint32_t)maximum(def->body.lifetime * world->def.tick_rate + 0.5, 1) : 0;
}

vec3 center_of_mass(const orr_world *world, const collider *c)
{
    if (!is_body(c))
        return collider_at_start(world, c)->position;
    return point_to_world(c, solid_of(world, &world->bodies[c->row])->mass.center);
}

vec3 core_offset(const solid *s)
{
    const compound *c = s->shape.compound;
    if (!c)
        return ZERO;
    const compound_part *part = &c->parts[c->thickest];
    return sub(add(part->position, to_world(&part->axes, part->centroid)), s->mass.center);
}

vec3 core_of(const orr_world *world, const collider *c)
{
    if (c->shape->is_part)
        return point_to_world(c, as_part(c->shape)->centroid);
    const solid *s = solid_of(world, &world->bodies[c->row]);
    return point_to_world(c, add(s->mass.center, core_offset(s)));
}

const collider *collider_at_start(const orr_world *world, const collider *c)
{
    return c->kind == COLLIDER_PLATFORM ? &world->dynamics->platform_starts[c->row] : c;
}

bool steady_motion(const orr_world *world, const collider *c, vec3 *velocity, vec3 *spin)
{
    *velocity = *spin = ZERO;
    if (c && c->kind == COLLIDER_PLATFORM) {
        *velocity = world->platforms[c->row].velocity;
        *spin = world->platforms[c->row].angular_velocity;
    } else if (c && c->kind == COLLIDER_PLAYER) {
        const player *p = &world->players[c->row];
        const collider *ground = collider_by_id(world, p->ground);
        if (ground && ground->kind == COLLIDER_PLATFORM)
            *velocity = velocity_at(world, ground, c->position);
        else if (ground && ground->kind == COLLIDER_PLAYER)
            *velocity = sub(p->velocity, p->motion); // that of the ground under its stack
    }
    return !is_zero(*velocity) || !is_zero(*spin);
}

void apply_body_impulse(orr_world *world, body *b, vec3 impulse, vec3 point)
{
    const mass_properties *mass = &solid_of(world, b)->mass;
    mat3 axes = axes_of(b->rotation);
    vec3 arm = sub(sub(point, b->position), to_world(&axes, mass->center));
    vec3 spin = to_world(&axes, to_world(&mass->inverse_inertia, to_local(&axes, cross(arm, impulse))));
    b->velocity = cap_length(add_scaled(b->velocity, impulse, mass->inverse_mass), MAX_SPEED);
    b->angular_velocity = cap_length(add(b->angular_velocity, spin), MAX_SPIN);
    wake_body(world, b);
}

void apply_body_force(orr_world *world, const body *b, vec3 force, vec3 point, double rider)
{
    dynamics *d = world->dynamics;
    if (d->force_count < MAX_FORCES_A_PLAYER * world->def.limits.players)
        d->forces[d->force_count++] = (body_force){(uint32_t)(b - world->bodies), force, point,
                                                   rider * solid_of(world, b)->mass.inverse_mass};
}
