// Convex hulls of a model's points.
#pragma once

#include "proto/assets/mesh.h"

// Writes at most ORR_MAX_HULL_POINTS of `points` and returns how many: all if they fit, else the outermost
// in some two hundred directions.
uint32_t choose_hull_points(const orr_vec3 *points, uint32_t count, orr_vec3 *chosen);

// Replaces the mesh's points and triangles from these on with their hull's. Flat ones are left as they are.
bool mesh_make_convex(triangle_mesh *mesh, size_t first_point, size_t first_triangle, json_error *error);
