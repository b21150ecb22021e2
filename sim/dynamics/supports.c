#include "sim/dynamics/supports.h"

#include "sim/dynamics/paths.h"

#define MOST_RANKED 32

static bool is_with_level(const manifold *m)
{
    return m->other->kind & COLLIDERS_LEVEL;
}

static const quad *nearest_point(const manifold *m)
{
    const quad *nearest = m->points;
    for (const quad *p = m->points + 1; p < m->points + PATCH_POINTS; p++)
        nearest = p->w < nearest->w ? p : nearest;
    return nearest;
}

static vec3 travel_past(const orr_world *world, uint32_t row, const collider *other)
{
    vec3 velocity, spin, arm = sub(world->dynamics->ticks[row].center, center_of_mass(world, other));
    steady_motion(world, other, &velocity, &spin);
    return scale(sub(world->bodies[row].velocity, add(velocity, cross(spin, arm))), world->dt);
}

// In ticks. It is taken to close a little faster than it does, so that what it rests on comes first.
static double time_to_meet(const orr_world *world, uint32_t row, const manifold *m)
{
    double closing = -dot(travel_past(world, row, m->other), vector_of(m->normal));
    if (!turns_fast(world, &world->broad.bodies[row]))
        return nearest_point(m)->w / (maximum(closing, 0) + SPECULATIVE_MARGIN);
    // The gaps of a fast turn's patches include what the turn closes.
    vec3 lever = scale(cross(vector_of(m->normal), world->bodies[row].angular_velocity), world->dt);
    closing -=
        dot(vector_of(world->dynamics->ticks[row].gravity), vector_of(m->normal)) * square(world->dt) / 2;
    double soonest = DBL_MAX;
    for (const quad *p = m->points; p < m->points + PATCH_POINTS && p->w < NO_POINT; p++)
        soonest =
            minimum(soonest, p->w / (maximum(closing - dot(vector_of(*p), lever), 0) + SPECULATIVE_MARGIN));
    return soonest;
}

// A plank that leans on a step hangs below the plane of its top, and may meet what is there. A blade swings
// past the plane of a post that it is not going toward.
static bool find_plane(const orr_world *world, uint32_t row, const manifold *m, support_plane *plane)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    const collider *self = &world->broad.bodies[row];
    const quad *nearest = nearest_point(m);
    vec3 normal = vector_of(m->normal);
    *plane = (support_plane){normal, point_on_other(tick, m, nearest),
                             dot(travel_past(world, row, m->other), normal)};
    double height = dot(sub(self->position, plane->point), normal) - extent_along(self, negate(normal));
    return nearest->w + minimum(plane->rise, 0) <= SPECULATIVE_MARGIN + tick->gravity.w &&
           height >= minimum(nearest->w, 0) - graze_of(tick);
}

// By the points that touch first. The others are not yet where they will touch.
static bool is_hidden(const body_tick *tick, const manifold *m, const support_list *supports)
{
    double graze = graze_of(tick), touching = nearest_point(m)->w + graze;
    for (const support_plane *s = supports->items; s < supports->items + supports->count; s++) {
        bool under = dot(vector_of(m->normal), s->normal) < SAME_NORMAL;
        for (const quad *p = m->points; under && p < m->points + PATCH_POINTS; p++)
            under = p->w > touching || dot(sub(point_on_other(tick, m, p), s->point), s->normal) <= graze;
        if (under)
            return true;
    }
    return false;
}

static bool has_like(const support_list *supports, const manifold *m)
{
    for (const support_plane *s = supports->items; s < supports->items + supports->count; s++)
        if (dot(vector_of(m->normal), s->normal) >= SAME_NORMAL)
            return true;
    return false;
}

// Lists the first that it meets of the level, in that order, and returns how many.
static uint32_t rank_manifolds(const orr_world *world, uint32_t row, const manifold *ranked[MOST_RANKED + 1])
{
    const body_tick *tick = &world->dynamics->ticks[row];
    double times[MOST_RANKED + 1];
    uint32_t count = 0;
    for (const manifold *m = tick->manifolds; m < tick->manifolds + tick->manifold_count; m++) {
        if (!is_with_level(m))
            continue;
        double time = time_to_meet(world, row, m);
        uint32_t at = count;
        for (; at > 0 && times[at - 1] > time; at--) {
            ranked[at] = ranked[at - 1];
            times[at] = times[at - 1];
        }
        ranked[at] = m;
        times[at] = time;
        count += count < MOST_RANKED;
    }
    return count;
}

bool find_supports(const orr_world *world, uint32_t row, support_list *found)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    const manifold *ranked[MOST_RANKED + 1];
    uint32_t count = rank_manifolds(world, row, ranked);
    bool any_hidden = false;
    found->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const manifold *m = ranked[i];
        if (is_hidden(tick, m, found))
            any_hidden |= world->dynamics->any_knock ||
                          dot(travel_past(world, row, m->other), vector_of(m->normal)) < 0;
        else if (found->count < MAX_SUPPORTS && !has_like(found, m))
            found->count += find_plane(world, row, m, &found->items[found->count]);
    }
    return any_hidden;
}
