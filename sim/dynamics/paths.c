#include "sim/dynamics/paths.h"

#include "sim/world/colliders.h"

// A knock finds nothing new in a patch whose normal has a cosine over this with another's.
#define LIKE_NORMAL 0.996

// With no room left, it takes the place of the furthest, if that is further.
static uint32_t add_patch(patch patches[MAX_PATCHES], uint32_t count, const patch *added)
{
    uint32_t at = 0;
    for (uint32_t i = 1; i < count; i++)
        at = least_gap_of(&patches[i]) > least_gap_of(&patches[at]) ? i : at;
    if (count < MAX_PATCHES)
        patches[count++] = *added;
    else if (least_gap_of(added) < least_gap_of(&patches[at]))
        patches[at] = *added;
    sort_patches(patches, count);
    return count;
}

// ---- Knocks ----

static bool has_like(const patch *patches, uint32_t count, const patch *p)
{
    for (uint32_t i = 0; i < count; i++)
        if (dot(patches[i].normal, p->normal) > LIKE_NORMAL)
            return true;
    return false;
}

// One plane keeps two convex shapes apart, whatever their paths.
static uint32_t add_along(shape_pair m, vec3 knocked, triangle_cache *cache, patch *patches, uint32_t count)
{
    if (is_zero(knocked) || (count > 0 && !has_triangles(m.b.collider->shape)))
        return count;
    patch found[MAX_PATCHES];
    m.travel = add(m.travel, knocked);
    for (uint32_t i = 0, more = find_patches(&m, cache, found); i < more; i++)
        if (!has_like(patches, count, &found[i]) && !is_under_supports(&m, &found[i]))
            count = add_patch(patches, count, &found[i]);
    return count;
}

// One at a time, since each knock is only the most that may come, and two such would cancel.
static uint32_t add_knocked_patches(const orr_world *world, const shape_pair *m, triangle_cache *cache,
                                    patch patches[MAX_PATCHES], uint32_t count)
{
    const knock *knocks = world->dynamics->knocks;
    count = add_along(*m, knocks[m->a->row].travel, cache, patches, count);
    if (is_body(m->b.collider))
        count = add_along(*m, negate(knocks[m->b.collider->row].travel), cache, patches, count);
    return count;
}

// ---- Turns ----

// A body turns about its centre of mass, unless a joint ties it to something that is heavier or fixed.
static void pivot_on_joints(const orr_world *world, const collider *c, rigid_motion *motion)
{
    const dynamics *d = world->dynamics;
    double least = solid_of(world, &world->bodies[c->row])->mass.inverse_mass;
    for (uint32_t at = first_joint_edge_of(d, c->row); at != NO_ROW; at = d->joint_edges[at].next) {
        const joint *j = &world->joints[d->joint_edges[at].joint];
        const collider *other = collider_by_id(world, d->joint_edges[at].other);
        double inverse_mass =
            is_body(other) ? solid_of(world, &world->bodies[other->row])->mass.inverse_mass : 0;
        if (inverse_mass >= least || definition_at(world, j->def)->def.joint.type == ORR_JOINT_SLIDER)
            continue;
        least = inverse_mass;
        motion->pivot = point_to_world(c, j->a == c->id ? j->anchor_a : j->anchor_b);
        motion->travel = other ? scale(velocity_at(world, other, motion->pivot), world->dt) : ZERO;
    }
}

// A part moves as its whole does.
static rigid_motion motion_of(const orr_world *world, const collider *c)
{
    c = is_body(c) ? &world->broad.bodies[c->row] : collider_at_start(world, c);
    if (!is_body(c)) {
        vec3 velocity, spin;
        steady_motion(world, c, &velocity, &spin);
        return (rigid_motion){c->position, c->position, scale(velocity, world->dt), scale(spin, world->dt)};
    }
    const body *b = &world->bodies[c->row];
    vec3 center = center_of_mass(world, c);
    rigid_motion motion = {center, center, scale(b->velocity, world->dt),
                           scale(b->angular_velocity, world->dt)};
    pivot_on_joints(world, c, &motion);
    return motion;
}

// Further ones would be taken along straight lines, into things that the turn misses.
static uint32_t keep_near_points(patch *patches, uint32_t count, double margin)
{
    uint32_t kept = 0;
    for (patch *p = patches; p < patches + count; p++) {
        uint32_t near = 0;
        for (uint32_t i = 0; i < p->count; i++)
            if (p->points[i].gap <= margin)
                p->points[near++] = p->points[i];
        p->count = near;
        if (near > 0)
            patches[kept++] = *p;
    }
    return kept;
}

// Returns whether the turn leaves no use for a straight path: it has found the meeting, or goes round a
// joint.
static bool follow_turn(const orr_world *world, shape_pair *m, triangle_cache *cache, patch *patches,
                        uint32_t *count)
{
    const collider *other = m->b.collider;
    quad gravity = world->dynamics->ticks[m->a->row].gravity;
    rigid_motion a = motion_of(world, m->a), b = motion_of(world, other);
    bool is_free = is_zero(sub(a.pivot, a.center));
    if (is_free && !is_body(other))
        a.travel = add_scaled(a.travel, vector_of(gravity), square(world->dt) / 2);
    patch found[MAX_PATCHES];
    uint32_t more;
    if (!find_turning_patches(m, &a, &b, cache, found, &more))
        return false;
    m->margin = SPECULATIVE_MARGIN + gravity.w;
    *count = keep_near_points(patches, *count, m->margin);
    for (patch *p = found; p < found + more; p++) {
        p->key = has_triangles(other->shape) ? p->key ^ PATCH_KEYS / 2 : KEY_TURN;
        if (!is_under_supports(m, p))
            *count = add_patch(patches, *count, p);
    }
    return more > 0 || (!is_free && !is_body(other));
}

uint32_t follow_paths(const orr_world *world, const shape_pair *m, bool turning, triangle_cache *cache,
                      patch patches[MAX_PATCHES], uint32_t count)
{
    shape_pair pair = *m;
    if (turning && follow_turn(world, &pair, cache, patches, &count))
        return count;
    return world->dynamics->any_knock ? add_knocked_patches(world, &pair, cache, patches, count) : count;
}
