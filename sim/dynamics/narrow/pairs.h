// Each kind of pair has two steps: find the direction that parts the two best, and then the points.
#pragma once

#include "sim/dynamics/narrow/polygon.h"

#define FOLD_SLACK 1.5
#define SPIKE_DIP 0.3 // as a share of the body's reach

typedef struct separation {
    gap gap;     // its distance is never more than the true one; only round pairs have its point
    vec3 normal; // to push along: the gap's, unless that would catch on a seam
    bool glides; // the two only brush past each other, so there is nothing to push
} separation;

// How much nearer the travel brings the two along a normal; never negative.
static inline double closing_along(const shape_pair *m, vec3 normal)
{
    return maximum(-dot(m->travel, normal), 0);
}

// Makes a patch of a against b into one of b against a.
static inline void swap_sides(patch *found)
{
    found->normal = negate(found->normal);
    found->advance = negate(found->advance);
    for (patch_point *p = found->points; p < found->points + found->count; p++)
        p->position = add_scaled(add(p->position, found->advance), found->normal, p->gap - found->closed);
}

static inline bool has_faces(piece p)
{
    return p.triangle || !is_round(p.collider->shape);
}

// Whether a gap along a normal stays open, or all but, through the tick.
static inline bool stays_clear(const shape_pair *m, vec3 normal, double distance)
{
    return distance - closing_along(m, normal) > -m->graze;
}

// Whether a triangle's edge may push along a normal: only as the surface turns there, or a body would catch
// on gentle ridges. The tip of a spike turns further than any of its edges, and shows by how far the body
// dips under the triangle's plane: `face_gap` is its height over that.
static inline bool edge_may_push(const shape_pair *m, uint32_t edge, vec3 normal, double face_gap)
{
    const triangle *t = m->b.triangle;
    return t->folds[edge] > 0 && (1 - dot(normal, t->normal) <= FOLD_SLACK * t->folds[edge] ||
                                  face_gap < -SPIKE_DIP * m->a->shape->reach);
}

// An edge that lies under a support is inside the level, as between flush boxes, and must not push. If the
// patch is on one, this gives the normal of the surface there. `m` is the pair where the patch was found.
bool is_on_inner_edge(const shape_pair *m, vec3 whole_travel, const patch *found, vec3 *surface_normal);

// The patch's normal is set before its points are asked for, and those with a gap over `reach` are left out.

// Boxes, hulls and triangles
separation separate_boxes(const shape_pair *m);
separation separate_hulls(const shape_pair *m);
separation separate_from_triangle(const shape_pair *m);
void points_of_boxes(const shape_pair *m, const separation *p, double reach, patch *found);
void points_of_faces(const shape_pair *m, const separation *p, double reach, patch *found);

// A sphere or capsule as a, against anything convex
separation separate_round(const shape_pair *m);
void points_of_round(const shape_pair *m, const separation *p, double reach, patch *found);

// Anything against a bare planet, or another sphere of the level
separation separate_from_sphere(const shape_pair *m);
void points_on_sphere(const shape_pair *m, const separation *p, double reach, patch *found);
