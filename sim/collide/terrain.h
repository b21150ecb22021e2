// Terrain is a grid on each face of a cube, seen from the planet's centre. Corners are computed when they
// are needed and nothing is stored, so a planet of any size takes the same memory. Faces share the corners
// along their edges, so there are no seams, and no place is a pole.
#pragma once

#include "sim/collide/triangles.h"

typedef struct terrain {
    const orr_terrain_def *def;
    double radius;
    uint64_t seed;
    double poles[2];
    int32_t half_cells; // from the middle of a face to its edge
} terrain;

// `room` holds the terrain, if the planet has any.
shape planet_shape(const orr_planet_def *planet, uint32_t world_seed, terrain *room);

// From the planet's centre, along a direction of any length.
double surface_radius(const shape *planet, vec3 direction);

void visit_terrain(const collider *planet, const aabb *box, triangle_cache *cache, triangle_visitor *visit,
                   void *context);
