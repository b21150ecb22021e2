// Triangles to draw, for planets and for every shape: see docs/meshes.md.
//
// All that goes in is in a welcome's scenario and definitions, so it needs no session or image and serves a
// server of any physics revision. Numbers go in as Orrery has them: metres, right-handed, +Y up.
//
// A function that returns a `const char *` gives NULL, or else a static phrase that says why it was refused.
#ifndef ORRERY_MESH_H
#define ORRERY_MESH_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(ORR_CORE_DLL)
#define ORR_MESH_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define ORR_MESH_API __attribute__((visibility("default")))
#else
#define ORR_MESH_API
#endif

// How vertices and triangles come out.
typedef enum orr_convention {
    ORR_FOR_OPENGL, // front faces are counter-clockwise, as in glTF and three.js
    ORR_FOR_GODOT,  // clockwise
    ORR_FOR_UNITY,  // clockwise, and left-handed: Z is negated
} orr_convention;

// ---- Meshes ---------------------------------------------------------------------------------------------

typedef struct orr_mesh orr_mesh;

// Level 0 is the finest, and each next one may stray four times as far from the true surface.
#define ORR_MESH_LEVELS 4

// Empty. NULL if memory runs out or an argument is out of range.
ORR_MESH_API orr_mesh *orr_mesh_create(int32_t convention, uint32_t level);
ORR_MESH_API void orr_mesh_destroy(orr_mesh *mesh);

// Each with the numbers that it takes, which are those of its key in a `shape`, flattened.
typedef enum orr_solid {
    ORR_SOLID_BOX,      // width, height, depth
    ORR_SOLID_SPHERE,   // radius
    ORR_SOLID_CAPSULE,  // radius, height from end to end; along Y
    ORR_SOLID_HULL,     // x, y, z of each point
    ORR_SOLID_MESH,     // the same, and `corners`: three indices of points for each triangle
    ORR_SOLID_CYLINDER, // radius, height; along Y
    ORR_SOLID_WHEEL,    // radius; a tyre whose axle is X
} orr_solid;

// A compound is one call for each part. `pose` is NULL, or the part's position and rotation as x, y, z and
// x, y, z, w. If refused, the mesh is as it was.
ORR_MESH_API const char *orr_mesh_add(orr_mesh *mesh, int32_t solid, const double *numbers,
                                      uint32_t number_count, const uint32_t *corners, uint32_t corner_count,
                                      const double *pose);

// The arrays last until the mesh next changes.
ORR_MESH_API uint32_t orr_mesh_vertex_count(const orr_mesh *mesh);
ORR_MESH_API const float *orr_mesh_positions(const orr_mesh *mesh); // 3 for each vertex
ORR_MESH_API const float *orr_mesh_normals(const orr_mesh *mesh);   // 3
ORR_MESH_API const float *orr_mesh_uvs(const orr_mesh *mesh);       // 2, in metres
// 2, each from 0 to 1, and 0 but on terrain: the share of the terrain's height, and 1 - cos(slope).
ORR_MESH_API const float *orr_mesh_relief(const orr_mesh *mesh);
ORR_MESH_API uint32_t orr_mesh_index_count(const orr_mesh *mesh);
ORR_MESH_API const uint32_t *orr_mesh_indices(const orr_mesh *mesh); // 3 for each triangle

// From this far on, a shape's mesh strays from the true surface by under a thousandth of a radian, so it may
// take over from the level before. 0 if it is exact, and then no finer level is needed.
ORR_MESH_API double orr_mesh_distance(const orr_mesh *mesh);

// ---- Ground ---------------------------------------------------------------------------------------------
// The planets of one scenario, as patches that are finest near the eye. Make another when the scenario's
// `seed` or `planets` change.

typedef struct orr_ground orr_ground;

// NULL if memory runs out or the convention is unknown.
ORR_MESH_API orr_ground *orr_ground_create(int32_t convention, uint32_t scenario_seed);
ORR_MESH_API void orr_ground_destroy(orr_ground *ground);

// A planet's numbers, by their keys. A bare one ends after its radius.
enum {
    ORR_PLANET_CENTER, // and the next two
    ORR_PLANET_RADIUS = 3,
    ORR_PLANET_HEIGHT, // from here on, keys of its `terrain`
    ORR_PLANET_CELL_SIZE,
    ORR_PLANET_SEED,
    ORR_PLANET_OCTAVES,
    ORR_PLANET_WAVELENGTH,
    ORR_PLANET_ROUGHNESS,
    ORR_PLANET_COLUMNS, // of its `height_map`, or 0 for noise
    ORR_PLANET_NUMBERS,
};

// Planets are numbered from 0 as they are added. `samples` is the height map's, decoded from base64.
ORR_MESH_API const char *orr_ground_add_planet(orr_ground *ground, const double *numbers,
                                               uint32_t number_count, const uint8_t *samples,
                                               uint32_t byte_count);

// The distance from a planet's centre to the ground that is walked on, along a direction of any length.
ORR_MESH_API double orr_ground_radius(const orr_ground *ground, uint32_t planet, double x, double y,
                                      double z);

// The least budget, which also suits a frame.
#define ORR_GROUND_BUDGET 8

// Call it each frame with the eye's place in the world. It meshes at most `budget` patches, and returns how
// many changes there are, which is 0 once the ground suits the eye. Make them all before drawing, and the
// ground never has a hole. UINT32_MAX does all the work at once.
ORR_MESH_API uint32_t orr_ground_update(orr_ground *ground, double x, double y, double z, uint32_t budget);

// The last update's changes, from 0. What these return lasts until the next update.
ORR_MESH_API uint32_t orr_ground_patch(const orr_ground *ground, uint32_t change); // an id, never used again
ORR_MESH_API uint32_t orr_ground_planet(const orr_ground *ground, uint32_t change);
// NULL if the patch is to be removed.
ORR_MESH_API const orr_mesh *orr_ground_mesh(const orr_ground *ground, uint32_t change);
// Where in the world the mesh's own origin is: x, y, z in Orrery's axes, like a pose. It is never rotated.
ORR_MESH_API const double *orr_ground_position(const orr_ground *ground, uint32_t change);
// The longest side of its cells.
ORR_MESH_API double orr_ground_spacing(const orr_ground *ground, uint32_t change);

// ---- Floating origin ------------------------------------------------------------------------------------

// An engine's floats resolve only half a metre at Earth's radius, so draw everything at its position less
// `origin`, subtracted in doubles. Start that at zero and call this each frame. It is true if the eye was
// over 1,024 m away along an axis and the origin has moved to it, by multiples of 1,024 m: place everything
// again.
ORR_MESH_API bool orr_origin_follow(double origin[3], double x, double y, double z);

#ifdef __cplusplus
}
#endif

#endif
