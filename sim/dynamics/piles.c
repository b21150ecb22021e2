#include "sim/dynamics/piles.h"

#include "sim/collide/compound.h"
#include "sim/dynamics/scratch.h"
#include "sim/math/mix.h"

// As shares of the two inner radii: how near the centres are, and how far each is taken to be off its place.
#define DEEP_SHARE 0.6
#define SCATTER_SHARE 0.05

// A body is in a pile if so many of the neighbours tried overlap it by this share of the lesser inner radius.
#define DEEP_NEIGHBOURS 3
#define NEIGHBOURS_TRIED 16
#define OVERLAP_SHARE 0.6

// The same for a body in all of its pairs, so that those at the very same point each have their own way out.
static vec3 scatter_of(orr_id id)
{
    uint64_t bits = scramble(id);
    vec3 whole = {(double)(bits & 0xffff), (double)(bits >> 16 & 0xffff), (double)(bits >> 32 & 0xffff)};
    return sub(scale(whole, 1.0 / 0x10000), splat(0.5));
}

static double inner_radius_of(const orr_world *world, const collider *c)
{
    return inner_radius(c->shape, solid_of(world, &world->bodies[c->row])->mass.center);
}

// A compound is in a pile if its thickest part is.
static const collider *convex_of(const collider *c, collider *room)
{
    if (!is_compound(c->shape))
        return c;
    *room = part_collider(c, c->shape->compound->thickest);
    return room;
}

bool is_in_pile(const orr_world *world, uint32_t row, const collider_list *nearby)
{
    collider parts[2];
    const collider *self = convex_of(&world->broad.bodies[row], &parts[0]);
    vec3 core = core_of(world, self);
    const body_tick *tick = &world->dynamics->ticks[row];
    uint32_t deep = 0, tried = 0;
    for (uint32_t i = 0; i < nearby->count && tried < NEIGHBOURS_TRIED && deep < DEEP_NEIGHBOURS; i++) {
        const collider *other = nearby->items[i];
        if (!is_body(other) || other->owner == self->owner || are_jointed(world->dynamics, row, other->id))
            continue;
        patch found[MAX_PATCHES];
        tried++;
        deep +=
            find_patches(&(shape_pair){self, {convex_of(other, &parts[1]), NULL}, core}, NULL, found) > 0 &&
            -least_gap_of(found) > OVERLAP_SHARE * minimum(tick->inner_radius, inner_radius_of(world, other));
    }
    return deep == DEEP_NEIGHBOURS;
}

bool part_as_balls(const orr_world *world, const shape_pair *m, patch *found)
{
    double inner_radii = inner_radius_of(world, m->a) + inner_radius_of(world, m->b.collider);
    vec3 core = core_of(world, m->a), apart = sub(core, core_of(world, m->b.collider));
    if (length_squared(apart) >= square(DEEP_SHARE * inner_radii))
        return false;
    vec3 scatter = sub(scatter_of(m->a->id), scatter_of(m->b.collider->id));
    *found = (patch){unit_or(add_scaled(apart, scatter, SCATTER_SHARE * inner_radii), Y_AXIS), .count = 1};
    found->points[0] = (patch_point){add_scaled(core, apart, -0.5), length(apart) - inner_radii};
    return true;
}
