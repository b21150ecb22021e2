// The tick is cut into slices of little turn, and each is searched as a straight move.
#include "sim/dynamics/narrow/turning.h"

#include "sim/collide/compound.h"
#include "sim/dynamics/narrow/rolling.h"

#define MAX_SLICES 48
// A straight move falls short of the arc, so each slice looks this much further than it lasts.
#define OVERLAP 1.25
// The search goes this share of the way to a meeting, until that is within this share of a slice.
#define APPROACH 0.85
#define MET 0.2

// A collider at some time of the tick.
typedef struct moved {
    collider collider;
    vec3 center;
    vec3 shift;    // of the centre, until then
    vec3 velocity; // of the centre, in a tick
    vec3 turn;
} moved;

double visible_turn(const collider *c, vec3 turn)
{
    if (!is_round(c->shape) || c->shape->is_part)
        return length(turn);
    return c->shape->half_length > 0 ? length(flatten(turn, c->axes.y)) : 0;
}

static moved move_by(const collider *c, const rigid_motion *motion, double time)
{
    mat3 turned = axes_of(turn_by(scale(motion->turn, time)));
    vec3 pivot = add_scaled(motion->pivot, motion->travel, time);
    vec3 arm = to_world(&turned, sub(motion->center, motion->pivot));
    moved then = {*c, add(pivot, arm), .turn = motion->turn};
    then.shift = sub(then.center, motion->center);
    then.velocity = add(motion->travel, cross(motion->turn, arm));
    then.collider.position = add(pivot, to_world(&turned, sub(c->position, motion->pivot)));
    then.collider.axes =
        (mat3){to_world(&turned, c->axes.x), to_world(&turned, c->axes.y), to_world(&turned, c->axes.z)};
    return then;
}

// How far a's turn can move its points that are within reach of b.
static double swing_near(const moved *a, const moved *b)
{
    double own = a->collider.shape->reach + length(sub(a->center, a->collider.position));
    double lever = minimum(own, length(sub(a->center, b->collider.position)) + b->collider.shape->reach);
    return visible_turn(&a->collider, a->turn) * lever;
}

typedef struct turning_search {
    moved a, b;
    double time, slice; // as shares of the tick
    double graze;
    double soonest; // from `time`, that any point meets
} turning_search;

// Keeps the points that meet within a slice, and takes them back to the start of the tick.
static bool keep_meeting_points(turning_search *s, patch *found)
{
    const moved *a = &s->a, *b = &s->b;
    if (a->collider.shape->type == ORR_HULL && (b->collider.kind & COLLIDERS_LEVEL))
        follow_corners(found, &a->collider, a->center, a->turn, sub(a->velocity, b->velocity));
    vec3 shift = sub(a->shift, b->shift), center = add(a->center, found->advance);
    uint32_t kept = 0;
    double closed[PATCH_POINTS], least = DBL_MAX;
    for (uint32_t i = 0; i < found->count; i++) {
        patch_point p = found->points[i];
        vec3 swing = sub(cross(a->turn, sub(p.position, center)), cross(b->turn, sub(p.position, b->center)));
        double closing = -dot(add(swing, sub(a->velocity, b->velocity)), found->normal);
        double room = maximum(p.gap, 0);
        if (closing * s->slice * OVERLAP - room <= s->graze)
            continue;
        s->soonest = minimum(s->soonest, room / closing);
        closed[kept] = maximum(-dot(add_scaled(shift, swing, s->time), found->normal), 0);
        least = minimum(least, closed[kept]);
        found->points[kept] = (patch_point){sub(p.position, b->shift), room + closed[kept]};
        kept++;
    }
    // A patch has one `closed` for all its points. A move along the normal makes up for it, and changes no
    // row.
    for (uint32_t i = 0; i < kept; i++)
        found->points[i].position = add_scaled(found->points[i].position, found->normal, closed[i] - least);
    found->count = kept;
    found->advance = add(found->advance, shift);
    found->closed += least;
    return kept > 0;
}

static uint32_t search_slice(turning_search *s, triangle_cache *cache, patch patches[MAX_PATCHES])
{
    const shape *own = s->a.collider.shape;
    shape_pair then = {&s->a.collider,
                       {&s->b.collider, NULL},
                       own->is_part ? point_to_world(&s->a.collider, as_part(own)->centroid) : s->a.center,
                       scale(sub(s->a.velocity, s->b.velocity), s->slice),
                       (swing_near(&s->a, &s->b) + swing_near(&s->b, &s->a)) * s->slice * OVERLAP,
                       s->graze};
    uint32_t count = find_patches(&then, cache, patches), kept = 0;
    s->soonest = DBL_MAX;
    for (uint32_t i = 0; i < count; i++)
        if (keep_meeting_points(s, &patches[i]))
            patches[kept++] = patches[i];
    return kept;
}

bool find_turning_patches(const shape_pair *m, const rigid_motion *a, const rigid_motion *b,
                          triangle_cache *cache, patch patches[MAX_PATCHES], uint32_t *count)
{
    double turn = visible_turn(m->a, a->turn) + visible_turn(m->b.collider, b->turn);
    if (turn <= TURN_SLICE)
        return false;
    turning_search s = {.slice = maximum(TURN_SLICE / turn, 1.0 / MAX_SLICES), .graze = m->graze};
    while (s.time < 1) {
        s.a = move_by(m->a, a, s.time);
        s.b = move_by(m->b.collider, b, s.time);
        *count = search_slice(&s, cache, patches);
        if (s.soonest < MET * s.slice)
            return s.time > 0;
        s.time += minimum(APPROACH * s.soonest, s.slice);
    }
    *count = 0;
    return true;
}
