#include "sim/collide/sweep.h"

#include <assert.h>

#include "sim/collide/compound.h"
#include "sim/collide/triangle_cache.h"
#include "sim/math/hints.h"

#define MAX_ADVANCES 32
#define ARRIVED 1e-7    // metres
#define GRAZING 1e-7    // a sine: anything shallower is a slide along a surface, bent by rounding
#define EDGE_SLACK 1e-7 // metres, so that no ray slips between two triangles
#define SHORTEST_LEG 2.0
#define OVERSHOOT 1e-3 // metres

// A ray is a cast whose capsule is a point.
typedef struct cast {
    capsule start;
    vec3 displacement;
    double stop; // the gap at which it has arrived
    cast_hit *first;
} cast;

static bool is_face_normal(piece p, vec3 normal)
{
    const double aligned = 1 - 1e-9;
    const shape *s = p.collider->shape;
    if (p.triangle)
        return magnitude(dot(normal, p.triangle->normal)) > aligned;
    if (is_round(s))
        return true;
    vec3 local = to_local(&p.collider->axes, normal);
    if (s->type == ORR_BOX)
        return magnitude(component(local, longest_axis(local))) > aligned;
    for (uint32_t i = 0; i < s->hull->face_count; i++)
        if (dot(local, s->hull->faces[i].normal) > aligned)
            return true;
    return false;
}

// The plane between the closest points has the whole piece behind it, so it is safe to go that far.
NEVER_INLINE ALL_INLINE static void advance(const cast *c, piece p)
{
    double share = 0;
    gap g = capsule_gap(&c->start, p);
    for (int step = 0; step < MAX_ADVANCES; step++) {
        double closing = -dot(g.normal, c->displacement);
        if (closing <= 0 || g.distance - closing * (c->first->fraction - share) >= c->stop)
            return;
        if (g.distance <= c->stop + ARRIVED) {
            if (square(closing) <= square(GRAZING) * length_squared(c->displacement) ||
                share >= c->first->fraction)
                return;
            break;
        }
        share += (g.distance - c->stop) / closing;
        vec3 moved = scale(c->displacement, share);
        g = capsule_gap(&(capsule){add(c->start.a, moved), add(c->start.b, moved), c->start.radius}, p);
    }
    *c->first =
        (cast_hit){share, g.point, g.normal, p.collider, g.distance, is_face_normal(p, g.normal), false};
}

ALL_INLINE static void advance_to_triangle(void *context, const collider *owner, const triangle *t)
{
    const cast *c = context;
    if (!misses_triangle(&c->start, scale(c->displacement, c->first->fraction), t, c->stop))
        advance(c, (piece){owner, t});
}

static void ray_hits(const cast *c, const collider *owner, double share, vec3 normal)
{
    if (share >= 0 && share < c->first->fraction)
        *c->first =
            (cast_hit){share, add_scaled(c->start.a, c->displacement, share), normal, owner, 0, true, false};
}

static void ray_to_triangle(void *context, const collider *owner, const triangle *t)
{
    const cast *c = context;
    double closing = -dot(c->displacement, t->normal);
    if (closing == 0 || (closing < 0 && owner->shape->type == SHAPE_TERRAIN))
        return;
    double share = dot(sub(c->start.a, t->corners[0]), t->normal) / closing;
    if (share >= 0 && share < c->first->fraction &&
        is_over_triangle(t, add_scaled(c->start.a, c->displacement, share), EDGE_SLACK)) {
        ray_hits(c, owner, share, closing > 0 ? t->normal : negate(t->normal));
        c->first->from_behind = closing < 0;
    }
}

// The shares of a ray that are behind every plane so far.
typedef struct span {
    double enter, leave;
    vec3 normal; // of the plane where it enters
} span;

static void clip_span(span *s, vec3 normal, double height, double rate)
{
    if (rate < 0 && height >= -rate * s->enter) {
        s->enter = -height / rate;
        s->normal = normal;
    } else if (rate > 0) {
        s->leave = minimum(s->leave, -height / rate);
    } else if (rate == 0 && height > 0) {
        s->leave = -1;
    }
}

static span span_in_box(vec3 origin, vec3 displacement, aabb box)
{
    span s = {0, 1, ZERO};
    for (int axis = 0; axis < 3; axis++) {
        double at = component(origin, axis), rate = component(displacement, axis);
        clip_span(&s, unit_axis(axis), at - component(box.high, axis), rate);
        clip_span(&s, negate(unit_axis(axis)), component(box.low, axis) - at, -rate);
    }
    return s;
}

static void ray_to_planes(const cast *c, const collider *solid)
{
    vec3 origin = point_to_local(solid, c->start.a);
    vec3 displacement = to_local(&solid->axes, c->displacement);
    const hull *h = solid->shape->hull;
    span s = h ? (span){0, 1, ZERO} : span_in_box(origin, displacement, solid->shape->bounds);
    for (uint32_t i = 0; h && i < h->face_count; i++) {
        vec3 normal = h->faces[i].normal;
        clip_span(&s, normal, dot(normal, origin) - h->faces[i].offset, dot(normal, displacement));
    }
    if (s.enter <= s.leave && !is_zero(s.normal))
        ray_hits(c, solid, s.enter, to_world(&solid->axes, s.normal));
}

static void ray_to_sphere(const cast *c, const collider *sphere)
{
    vec3 offset = sub(c->start.a, sphere->position);
    double outside = length_squared(offset) - square(sphere->shape->radius);
    double closing = -dot(offset, c->displacement);
    double discriminant = square(closing) - length_squared(c->displacement) * outside;
    if (outside < 0 || closing <= 0 || discriminant < 0)
        return;
    // This form of the root subtracts nothing, so it holds its digits on a huge planet.
    double share = outside / (closing + sqrt(discriminant));
    ray_hits(c, sphere, share, unit_or(add_scaled(offset, c->displacement, share), Y_AXIS));
}

// Finding the gap to a triangle's edge is slow. A capsule that comes down on a face mostly stops before any
// other triangle is in reach, and then their order doesn't matter.
static bool lands_on_one(const cast *c, const selection *near)
{
    selection others = *near;
    const triangle *t = take_facing(&others, c->start.a);
    cast_hit hit = {.fraction = c->first->fraction};
    if (!t || !others.chosen_blocks)
        return false;
    advance_to_triangle(&(cast){c->start, c->displacement, c->stop, &hit}, near->collider, t);
    double closing = -dot(hit.normal, c->displacement);
    if (!hit.collider || closing < OVERSHOOT)
        return false;
    drop_missed(&others, &c->start, scale(c->displacement, hit.fraction + OVERSHOOT / closing), c->stop);
    if (others.chosen_blocks)
        return false;
    *c->first = hit;
    return true;
}

static void cast_in_box(cast *c, const collider *owner, triangle_cache *cache, const aabb *box,
                        triangle_visitor *visit)
{
    selection near;
    if (!select_triangles(cache, owner, box, &near)) {
        find_triangles(owner, box, corners_of(cache), visit, c);
        return;
    }
    drop_missed(&near, &c->start, scale(c->displacement, c->first->fraction), c->stop);
    if (near.chosen_blocks && (visit == ray_to_triangle || !lands_on_one(c, &near)))
        visit_selection(&near, visit, c);
}

// A long cast goes in legs, so that it meets the triangles along it and not all in its bounds.
NEVER_INLINE static void cast_at_triangles(cast *c, const collider *owner, triangle_cache *cache,
                                           triangle_visitor *visit)
{
    aabb body = aabb_grown(capsule_bounds(&c->start), c->stop + EDGE_SLACK);
    const shape *s = owner->shape;
    double leg = maximum(SHORTEST_LEG, s->terrain ? 2 * s->terrain->def->cell_size : s->reach / 64);
    leg = maximum(leg, 2 * c->start.radius);
    span within = {0, 1, ZERO};
    double step = 1;
    if (length_squared(c->displacement) > square(leg)) {
        vec3 half = aabb_half(body);
        within = span_in_box(aabb_center(body), c->displacement,
                             (aabb){sub(owner->bounds.low, half), add(owner->bounds.high, half)});
        step = leg / length(c->displacement);
    }
    for (int32_t i = 0;; i++) {
        double from = within.enter + i * step;
        double to = minimum(from + step, minimum(within.leave, c->first->fraction));
        if (from > to || from >= 1)
            return;
        vec3 moved = scale(c->displacement, from);
        aabb box = aabb_swept((aabb){add(body.low, moved), add(body.high, moved)},
                              scale(c->displacement, to - from));
        cast_in_box(c, owner, cache, &box, visit);
    }
}

static void cast_ray_at_convex(const cast *ray, const collider *c)
{
    if (c->shape->type == ORR_SPHERE)
        ray_to_sphere(ray, c);
    else if (c->shape->type != ORR_CAPSULE)
        ray_to_planes(ray, c);
    else if (capsule_gap(&ray->start, (piece){c, NULL}).distance >= 0)
        advance(ray, (piece){c, NULL});
}

NEVER_INLINE static void cast_at_parts(cast c, const collider *whole, bool is_ray)
{
    aabb box =
        aabb_swept(aabb_grown(capsule_bounds(&c.start), c.stop), scale(c.displacement, c.first->fraction));
    cast_hit *first = c.first, own = {.fraction = first->fraction};
    c.first = &own;
    for (part_walk walk = walk_parts(whole, box); next_part(&walk);) {
        if (is_ray)
            cast_ray_at_convex(&c, &walk.part);
        else
            sweep_capsule_at(&walk.part, NULL, &c.start, c.displacement, c.stop, &own);
    }
    if (own.collider) {
        own.collider = whole;
        *first = own;
    }
}

ALL_INLINE void cast_ray_at(const collider *c, triangle_cache *cache, vec3 origin, vec3 displacement,
                            cast_hit *first)
{
    cast ray = {{origin, origin, 0}, displacement, 0, first};
    if (has_triangles(c->shape))
        cast_at_triangles(&ray, c, cache, ray_to_triangle);
    else if (is_compound(c->shape))
        cast_at_parts(ray, c, true);
    else
        cast_ray_at_convex(&ray, c);
}

// Most sweeps are away from the planet or wide of a box.
static bool plainly_misses(const collider *c, const capsule *start, vec3 displacement, double stop)
{
    if (c->shape->type == ORR_SPHERE)
        return minimum(dot(sub(start->a, c->position), displacement),
                       dot(sub(start->b, c->position), displacement)) >= 0;
    return c->shape->type == ORR_BOX && misses_box(start, displacement, c, stop);
}

static bool is_long_and_clear(const cast *c, const collider *owner, triangle_cache *cache)
{
    return length_squared(c->displacement) > square(SHORTEST_LEG) && is_zero(sub(c->start.b, c->start.a)) &&
           c->stop == 0 && sweeps_clear(cache, owner, &c->start, c->displacement);
}

void sweep_capsule_at(const collider *c, triangle_cache *cache, const capsule *start, vec3 displacement,
                      double stop, cast_hit *first)
{
    assert(start->radius >= 0 && first->fraction >= 0 && first->fraction <= 1);
    if (plainly_misses(c, start, displacement, stop))
        return;
    cast swept = {*start, displacement, stop, first};
    if (is_compound(c->shape))
        cast_at_parts(swept, c, false);
    else if (!has_triangles(c->shape))
        advance(&swept, (piece){c, NULL});
    else if (!is_long_and_clear(&swept, c, cache))
        cast_at_triangles(&swept, c, cache, advance_to_triangle);
}

void sweep_capsule_at_triangle(const collider *c, const triangle *t, const capsule *start, vec3 displacement,
                               cast_hit *first)
{
    advance_to_triangle(&(cast){*start, displacement, 0, first}, c, t);
}

bool cast_ray(const collider_list *nearby, vec3 origin, vec3 displacement, cast_hit *first)
{
    aabb box = aabb_between(origin, add(origin, displacement));
    first->fraction = 1;
    for (uint32_t i = 0; i < nearby->count; i++)
        if (aabb_overlaps(&nearby->items[i]->bounds, &box))
            cast_ray_at(nearby->items[i], nearby->triangles, origin, displacement, first);
    return first->fraction < 1;
}

NEVER_INLINE ALL_INLINE bool sweep_capsule(const collider_list *nearby, const capsule *start,
                                           vec3 displacement, double margin, cast_hit *first)
{
    aabb box = aabb_swept(aabb_grown(capsule_bounds(start), margin), displacement);
    first->fraction = 1;
    for (uint32_t i = 0; i < nearby->count; i++)
        if (aabb_overlaps(&nearby->items[i]->bounds, &box))
            sweep_capsule_at(nearby->items[i], nearby->triangles, start, displacement, margin / 2, first);
    if (first->fraction >= 1)
        return false;
    double closing = -dot(first->normal, displacement);
    double too_near = margin - first->distance;
    if (too_near > 0)
        first->fraction = too_near < closing * first->fraction ? first->fraction - too_near / closing : 0;
    return true;
}

typedef struct reach_search {
    const capsule *body;
    vec3 displacement;
    double margin;
    triangle_visitor *visit;
    void *context;
} reach_search;

static void visit_if_reached(void *context, const collider *c, const triangle *t)
{
    const reach_search *search = context;
    if (!misses_triangle(search->body, search->displacement, t, search->margin))
        search->visit(search->context, c, t);
}

NEVER_INLINE void visit_reached_triangles(const collider *c, triangle_cache *cache, const capsule *body,
                                          vec3 displacement, double margin, triangle_visitor *visit,
                                          void *context)
{
    reach_search search = {body, displacement, margin, visit, context};
    aabb box = aabb_swept(aabb_grown(capsule_bounds(body), maximum(margin, 0)), displacement);
    selection near;
    if (!select_triangles(cache, c, &box, &near)) {
        find_triangles(c, &box, corners_of(cache), visit_if_reached, &search);
        return;
    }
    drop_missed(&near, body, displacement, margin);
    visit_selection(&near, visit_if_reached, &search);
}

typedef struct gap_search {
    const capsule *body;
    double margin;
    gap_visitor *visit;
    void *context;
} gap_search;

static void measure_piece(void *context, const collider *c, const triangle *t)
{
    const gap_search *search = context;
    gap g = capsule_gap(search->body, (piece){c, t});
    if (g.distance < search->margin)
        search->visit(search->context, c, &g);
}

NEVER_INLINE static void measure_parts(const gap_search *search, const collider *whole, aabb box)
{
    for (part_walk walk = walk_parts(whole, box); next_part(&walk);) {
        gap g = capsule_gap(search->body, (piece){&walk.part, NULL});
        if (g.distance < search->margin)
            search->visit(search->context, whole, &g);
    }
}

void visit_gaps(const collider *c, triangle_cache *cache, const capsule *body, double margin,
                gap_visitor *visit, void *context)
{
    gap_search search = {body, margin, visit, context};
    aabb box = aabb_grown(capsule_bounds(body), maximum(margin, 0));
    if (!aabb_overlaps(&c->bounds, &box))
        return;
    if (has_triangles(c->shape))
        visit_reached_triangles(c, cache, body, ZERO, margin, measure_piece, &search);
    else if (is_compound(c->shape))
        measure_parts(&search, c, box);
    else
        measure_piece(&search, c, NULL);
}

static void keep_least(void *least, const collider *c, const gap *g)
{
    (void)c;
    *(double *)least = minimum(*(double *)least, g->distance);
}

double least_gap(const collider *c, triangle_cache *cache, const capsule *body, double margin)
{
    double least = margin;
    visit_gaps(c, cache, body, margin, keep_least, &least);
    return least;
}

bool is_buried(const collider *c, vec3 point)
{
    if (c->shape->type == SHAPE_TERRAIN)
        return altitude_over(c, point) < 0;
    if (c->shape->type != ORR_MESH || !aabb_contains(&c->bounds, &(aabb){point, point}))
        return false;
    // Inside a solid, the first thing seen in every direction is the back of a triangle.
    for (int i = 0; i < 6; i++) {
        cast_hit first = {.fraction = 1};
        vec3 direction = to_world(&c->axes, unit_axis(i / 2));
        cast_ray_at(c, NULL, point, scale(direction, (i % 2 ? -4 : 4) * c->shape->reach), &first);
        if (!first.from_behind)
            return false;
    }
    return true;
}
