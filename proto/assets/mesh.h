// Triangle meshes from OBJ, glTF and GLB files.
#pragma once

#include "proto/assets/file.h"

#define MESH_MAX_COORDINATE 1e5
#define MESH_MAX_POINTS (3 * (size_t)ORR_MAX_MESH_TRIANGLES)

// The triangles of one object, group or node, with its children's.
typedef struct mesh_part {
    char *name;
    size_t first, end;
} mesh_part;

// Start from zeroes.
typedef struct triangle_mesh {
    orr_vec3 *points;
    orr_triangle *triangles;
    mesh_part *parts; // by rising `first`
    size_t point_count, triangle_count, part_count;
    size_t point_capacity, triangle_capacity, part_capacity;
} triangle_mesh;

typedef struct mesh_source {
    const char *bytes;
    size_t size;
    const char *path; // where a glTF's buffers are looked for; NULL allows none outside it
    bool suffixes;    // only what Godot's suffixes on a glTF's names make solid
    bool colliders;   // only a glTF's collision shapes, and what `suffixes` adds
} mesh_source;

// Tells the format by the content, and merges equal points. Free the model whatever the result.
bool mesh_parse(const mesh_source *source, triangle_mesh *model, json_error *error);
// Copies the parts named `object`, or with NULL everything, but for unused points and triangles that repeat a
// corner. Free the mesh whatever the result.
bool mesh_select(const triangle_mesh *model, const char *object, triangle_mesh *mesh, json_error *error);
void mesh_free(triangle_mesh *mesh);

// A negative factor mirrors the mesh, which stays right side out.
void mesh_scale(triangle_mesh *mesh, orr_vec3 factors);

// For the readers of each format. Corners are indices of points that have been added.
bool mesh_add_point(triangle_mesh *mesh, orr_vec3 point, json_error *error);
bool mesh_add_triangle(triangle_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, json_error *error);
// A polygon may be concave. `corners` is used up.
bool mesh_add_polygon(triangle_mesh *mesh, uint32_t *corners, size_t count, json_error *error);
// What is added between these two has the name. The first returns a number for the second, which for a NULL
// name is 0 and does nothing.
size_t mesh_begin_part(triangle_mesh *mesh, const char *name);
void mesh_end_part(triangle_mesh *mesh, size_t part);
bool obj_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error);
bool gltf_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error);
