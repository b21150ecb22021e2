// Each kind of pair has two steps: find the direction that parts the two best, and then the points.
#pragma once

#include "sim/dynamics/touch/polygon.h"

typedef struct parting {
    gap gap;     // its distance is never more than the true one; only round pairs have its point
    vec3 normal; // to push along: the gap's, unless that would catch on a seam
    bool glides; // the two only brush past each other, so there is nothing to push
} parting;

// How much nearer the travel brings the two along a normal; never negative.
static inline double closing_along(const meeting *m, vec3 normal)
{
    return maximum(-dot(m->travel, normal), 0);
}

// Whether a gap along a normal stays open, or all but, through the tick.
static inline bool stays_clear(const meeting *m, vec3 normal, double distance)
{
    return distance - closing_along(m, normal) > -m->graze;
}

// The patch's normal is set before its points are asked for, and those with a gap over `reach` are left out.

// Boxes, hulls and triangles
parting part_boxes(const meeting *m);
parting part_hulls(const meeting *m);
parting part_from_triangle(const meeting *m);
void touch_faces(const meeting *m, const parting *p, double reach, patch *found);

// A sphere or capsule as a, against anything convex
parting part_round(const meeting *m);
void touch_round(const meeting *m, const parting *p, double reach, patch *found);

// Anything against a bare planet, or another sphere of the level
parting part_from_globe(const meeting *m);
void touch_globe(const meeting *m, const parting *p, double reach, patch *found);
