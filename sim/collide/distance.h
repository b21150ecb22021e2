// How far apart two convex things are.
#pragma once

#include "sim/collide/triangles.h"

typedef struct gap {
    double distance; // negative when they overlap
    vec3 normal;     // from the obstacle toward what was measured against it
    vec3 point;      // on the obstacle
} gap;

// A convex piece of an obstacle: a whole collider, or one of its triangles. A compound stands for
// whichever of its parts is nearest.
typedef struct piece {
    const collider *collider;
    const triangle *triangle; // or NULL
} piece;

// Exact while the capsule's axis stays outside the piece. Past that, it gives a way out through a face.
gap capsule_gap(const capsule *c, piece obstacle);

// True only if the capsule keeps a gap of `margin` all the way. They look at a few planes alone, which is
// far quicker than finding a gap.
bool misses_box(const capsule *c, vec3 displacement, const collider *box, double margin);
bool misses_side(const capsule *c, vec3 displacement, const collider *round, double margin); // a capsule's
bool misses_triangle(const capsule *c, vec3 displacement, const triangle *t, double margin);

// Whether two colliders without triangles touch.
bool solids_touch(const collider *a, const collider *b);

// Between any two pieces but compounds, with `moved` displaced by `offset`. Once the shapes overlap by more
// than their radii it says no more than that they do.
gap convex_gap(piece moved, vec3 offset, piece obstacle);

// The share of `displacement` that `moved` can go, without turning, before it is within `margin` of the
// obstacle: 1 if it never is, and 0 if it starts that near and gets nearer. `at` is the gap there.
double convex_sweep(piece moved, vec3 displacement, piece obstacle, double margin, gap *at);

// Where two segments are closest: shares of the way from a0 to a1, and from b0 to b1.
void closest_on_segments(vec3 a0, vec3 a1, vec3 b0, vec3 b1, double *along_a, double *along_b);

// Whether a point lies along the triangle's normal from it, give or take `slack`.
bool is_over_triangle(const triangle *t, vec3 point, double slack);

// Stands for the convex hull of its points.
typedef struct point_set {
    const vec3 *points;
    uint32_t count;
} point_set;

// False if the two overlap.
bool closest_points(const point_set *first, const point_set *second, vec3 *on_first, vec3 *on_second);
