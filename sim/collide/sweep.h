// Rays and capsules against a list of colliders.
#pragma once

#include "sim/collide/broad_phase.h"
#include "sim/collide/distance.h"

typedef struct cast_hit {
    double fraction; // of the displacement
    vec3 point;      // on what was touched
    vec3 normal;     // out of it
    const collider *collider;
    double distance;  // the gap left at `fraction`
    bool on_face;     // or on a smooth surface: not on an edge or a corner
    bool from_behind; // a ray met the back of a mesh's triangle
} cast_hit;

// Each lowers `first->fraction`, which the caller starts at 1, if this collider is met sooner.
// A ray passes out of what it starts in, which of a compound is one part.
void cast_ray_at(const collider *c, triangle_cache *cache, vec3 origin, vec3 displacement, cast_hit *first);
// Stops with a gap of `stop`. What is already that near blocks only a move toward it.
void sweep_capsule_at(const collider *c, triangle_cache *cache, const capsule *start, vec3 displacement,
                      double stop, cast_hit *first);
void sweep_capsule_at_triangle(const collider *c, const triangle *t, const capsule *start, vec3 displacement,
                               cast_hit *first);

bool cast_ray(const collider_list *nearby, vec3 origin, vec3 displacement, cast_hit *first);
// Stops with a gap of `margin`. To count, something must come nearer than half of that, so that a capsule
// gliding at the margin passes over seams.
bool sweep_capsule(const collider_list *nearby, const capsule *start, vec3 displacement, double margin,
                   cast_hit *first);

// True only if a capsule has a gap of over `margin` from every triangle of a mesh or of terrain.
bool keeps_clear(const collider *c, triangle_cache *cache, const capsule *body, double margin);

typedef void gap_visitor(void *context, const collider *c, const gap *g);
// Visits each piece of a collider that is nearer to the capsule than `margin`.
void visit_gaps(const collider *c, triangle_cache *cache, const capsule *body, double margin,
                gap_visitor *visit, void *context);
// The least of those gaps, or `margin` if there is none.
double least_gap(const collider *c, triangle_cache *cache, const capsule *body, double margin);

// Whether a point is under terrain or within a closed mesh, where no surface need be near to tell of it.
bool is_buried(const collider *c, vec3 point);
