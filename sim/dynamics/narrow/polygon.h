// The faces of boxes and hulls, and clipping one by another.
#pragma once

#include "sim/dynamics/narrow/narrow_phase.h"

// A face with more corners than this is thinned evenly.
#define MAX_FACE_CORNERS 32

// Counter-clockwise about `normal`. Two corners make a segment. There is room for what clipping adds.
typedef struct polygon {
    vec3 normal;
    uint32_t count;
    vec3 corners[2 * MAX_FACE_CORNERS];
} polygon;

// The face that holds the piece's furthest point along `direction`, and looks most nearly that way.
void face_toward(piece p, vec3 direction, polygon *face);

// Keeps the part of `subject` that lies over or under `face`, looking along `along`, which is on its front.
void clip_to_face(polygon *subject, const polygon *face, vec3 along);

// Keeps the points that the body rests on, and then those that it would tip onto first.
void reduce_points(patch *found, const patch_point *points, uint32_t count, vec3 center);

// A face of a box. Its normal is axes.z.
typedef struct rectangle {
    vec3 middle;
    mat3 axes;
    double half_x, half_y;
} rectangle;

// The face that looks most along a direction in the box's own axes.
rectangle box_rectangle(const collider *c, vec3 local);
// All but the normal. The corners are middle ± u ± v.
void set_parallelogram(polygon *face, vec3 middle, vec3 u, vec3 v);
// As clip_to_face, for a subject that is in the rectangle's axes.
void clip_to_rectangle(polygon *subject, double half_x, double half_y);
