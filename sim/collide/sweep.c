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
#define MOST_PUT_OFF 8

// A ray is a cast whose capsule is a point.
typedef struct cast {
    capsule start;
    vec3 displacement;
    double stop; // the gap at which it has arrived
    cast_hit *first;
} cast;

// A sweep that ends just beside a seam may arrive at the edge before the face, and that counts as the face.
static bool is_face_normal(piece p, vec3 normal, double radius)
{
    const double aligned = 1 - 2 * ARRIVED / maximum(radius, 0.01);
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
    *c->first = (cast_hit){share,      g.point,    g.normal,
                           p.collider, g.distance, is_face_normal(p, g.normal, c->start.radius),
                           false};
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
// other triangle is in reach, so those that it does not start over are put off.
typedef struct ordered_sweep {
    cast *cast;
    uint32_t count;
    triangle later[MOST_PUT_OFF];
} ordered_sweep;

ALL_INLINE static void advance_or_put_off(void *context, const collider *owner, const triangle *t)
{
    ordered_sweep *sweep = context;
    const cast *c = sweep->cast;
    if (misses_triangle(&c->start, scale(c->displacement, c->first->fraction), t, c->stop))
        return;
    if (sweep->count < MOST_PUT_OFF && !is_over_triangle(t, c->start.a, 0))
        sweep->later[sweep->count++] = *t;
    else
        advance(c, (piece){owner, t});
}

static void cast_along_leg(cast *c, const collider *owner, triangle_cache *cache, double from, double to,
                           bool is_ray)
{
    vec3 moved = scale(c->displacement, from);
    swept_volume leg;
    set_capsule_volume(&leg, &(capsule){add(c->start.a, moved), add(c->start.b, moved), c->start.radius},
                       scale(c->displacement, to - from), c->stop + EDGE_SLACK);
    if (is_ray) {
        visit_triangles(owner, &leg, cache, ray_to_triangle, c);
        return;
    }
    ordered_sweep sweep; // large, and starts unset
    sweep.cast = c;
    sweep.count = 0;
    visit_triangles(owner, &leg, cache, advance_or_put_off, &sweep);
    for (uint32_t i = 0; i < sweep.count; i++)
        advance_to_triangle(c, owner, &sweep.later[i]);
}

// A camera's sweep is long, but is soon above all the ground near it.
static double share_near_ground(const cast *c, const collider *owner, triangle_cache *cache)
{
    if (!cache || c->stop != 0 || c->start.radius == 0 || !is_zero(sub(c->start.b, c->start.a)) ||
        length_squared(c->displacement) <= square(SHORTEST_LEG))
        return 1;
    if (owner->shape->mesh)
        return is_in_clearing(owner, &cache->meshes, &c->start, c->displacement) ? 0 : 1;
    return share_under_ceiling(&cache->ceiling, owner, &cache->corners, &c->start, c->displacement);
}

// A long cast goes in legs, so that it meets the triangles along it and not all in its bounds.
NEVER_INLINE static void cast_at_triangles(cast *c, const collider *owner, triangle_cache *cache, bool is_ray)
{
    // It comes from a cache, so it only skips whole legs: a shorter one would meet triangles in another
    // order.
    double until = is_ray ? 1 : share_near_ground(c, owner, cache);
    if (until == 0)
        return;
    const shape *s = owner->shape;
    double leg =
        s->terrain ? 2 * s->terrain->def->cell_size : maximum(4 * mesh_face_size(s->mesh), s->reach / 64);
    leg = maximum(leg, maximum(SHORTEST_LEG, 2 * c->start.radius));
    if (length_squared(c->displacement) <= square(leg)) {
        cast_along_leg(c, owner, cache, 0, c->first->fraction, is_ray);
        return;
    }
    aabb body = aabb_grown(capsule_bounds(&c->start), c->stop + EDGE_SLACK);
    vec3 half = aabb_half(body);
    span within = span_in_box(aabb_center(body), c->displacement,
                              (aabb){sub(owner->bounds.low, half), add(owner->bounds.high, half)});
    double step = leg / length(c->displacement);
    for (int32_t i = 0;; i++) {
        double from = within.enter + i * step;
        double to = minimum(from + step, minimum(within.leave, c->first->fraction));
        if (from > to || from >= until)
            return;
        cast_along_leg(c, owner, cache, from, to, is_ray);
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

// As a wheel's mostly is.
static bool is_over_one_triangle(const cast *ray, const collider *planet, triangle_cache *cache)
{
    triangle t;
    if (!find_sole_triangle(planet, &cache->corners, ray->start.a, add(ray->start.a, ray->displacement), &t))
        return false;
    double closing = -dot(ray->displacement, t.normal);
    if (closing > 0)
        ray_hits(ray, planet, dot(sub(ray->start.a, t.corners[0]), t.normal) / closing, t.normal);
    return true;
}

ALL_INLINE void cast_ray_at(const collider *c, triangle_cache *cache, vec3 origin, vec3 displacement,
                            cast_hit *first)
{
    cast ray = {{origin, origin, 0}, displacement, 0, first};
    if (cache && c->shape->terrain && is_over_one_triangle(&ray, c, cache))
        return;
    if (has_triangles(c->shape))
        cast_at_triangles(&ray, c, cache, true);
    else if (is_compound(c->shape))
        cast_at_parts(ray, c, true);
    else
        cast_ray_at_convex(&ray, c);
}

// Most sweeps are away from the planet, or wide of a box or a player.
static bool plainly_misses(const collider *c, const capsule *start, vec3 displacement, double stop)
{
    if (c->shape->type == ORR_SPHERE)
        return minimum(dot(sub(start->a, c->position), displacement),
                       dot(sub(start->b, c->position), displacement)) >= 0;
    if (c->shape->type == ORR_CAPSULE)
        return misses_side(start, displacement, c, stop + ARRIVED);
    return c->shape->type == ORR_BOX && misses_box(start, displacement, c, stop);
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
    else
        cast_at_triangles(&swept, c, cache, false);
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

typedef struct clearance {
    const capsule *body;
    double margin;
    bool holds;
} clearance;

static void check_clearance(void *context, const collider *c, const triangle *t)
{
    (void)c;
    clearance *wanted = context;
    wanted->holds &= misses_triangle(wanted->body, ZERO, t, wanted->margin);
}

bool keeps_clear(const collider *c, triangle_cache *cache, const capsule *body, double margin)
{
    clearance wanted = {body, margin, true};
    swept_volume v;
    set_capsule_volume(&v, body, ZERO, margin);
    visit_triangles(c, &v, cache, check_clearance, &wanted);
    return wanted.holds;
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
    if (t && misses_triangle(search->body, ZERO, t, search->margin))
        return;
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
    if (has_triangles(c->shape)) {
        swept_volume v;
        set_capsule_volume(&v, body, ZERO, margin);
        visit_triangles(c, &v, cache, measure_piece, &search);
    } else if (is_compound(c->shape)) {
        measure_parts(&search, c, box);
    } else {
        measure_piece(&search, c, NULL);
    }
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
