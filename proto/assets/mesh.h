// Triangle meshes from OBJ, glTF and GLB files.
#pragma once

#include "proto/assets/file.h"

#define MESH_MAX_COORDINATE 1e5
#define MESH_MAX_POINTS (3 * (size_t)ORR_MAX_MESH_TRIANGLES)

// Start from zeroes.
typedef struct triangle_mesh {
    orr_vec3 *points;
    orr_triangle *triangles;
    size_t point_count, triangle_count;
    size_t point_capacity, triangle_capacity;
} triangle_mesh;

typedef struct mesh_source {
    const char *bytes;
    size_t size;
    const char *path;   // where a glTF's buffers are looked for; NULL allows none outside it
    const char *object; // the one object, group or node to take, or NULL for all
} mesh_source;

// Tells the format by the content. Equal points are merged, and unused points and triangles that repeat a
// corner are dropped. Free the mesh whatever the result.
bool mesh_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error);
void mesh_free(triangle_mesh *mesh);

// A negative factor mirrors the mesh, which stays right side out.
void mesh_scale(triangle_mesh *mesh, orr_vec3 factors);

// Writes at most ORR_MAX_HULL_POINTS of `points` and returns how many: all if they fit, else the outermost
// in some two hundred directions.
uint32_t choose_hull_points(const orr_vec3 *points, uint32_t count, orr_vec3 *chosen);

// For the readers of each format. Corners are indices of points that have been added.
bool mesh_add_point(triangle_mesh *mesh, orr_vec3 point, json_error *error);
bool mesh_add_triangle(triangle_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, json_error *error);
// A polygon may be concave. `corners` is used up.
bool mesh_add_polygon(triangle_mesh *mesh, uint32_t *corners, size_t count, json_error *error);
bool obj_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error);
bool gltf_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error);
