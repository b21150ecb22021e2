// Terrain is a grid on each face of a cube, seen from the planet's centre. Corners are computed when they
// are needed and only those near movers are kept, so a planet of any size takes the same memory. Faces share
// the corners along their edges, so there are no seams, and no place is a pole.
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

typedef struct cached_corner {
    uint64_t key;    // 0 is empty
    double distance; // from the planet's centre
} cached_corner;

// The corners that one mover used lately, in a square that wraps round. It starts zeroed.
#define CORNER_CACHE_SIDE 16
struct corner_cache {
    cached_corner corners[CORNER_CACHE_SIDE][CORNER_CACHE_SIDE];
};

// A search meets the triangles whose bounds overlap its box, in the cells that the box may cover.
void visit_terrain(const collider *planet, const aabb *box, corner_cache *cache, triangle_visitor *visit,
                   void *context);
// For the key of a triangle near the box.
bool is_in_searched_cells(const collider *planet, const aabb *box, uint32_t key);

// A plane over all the ground round one sweep, which serves for later sweeps near it. It starts zeroed.
typedef struct terrain_ceiling {
    uint64_t version; // the planet's
    capsule region;
    vec3 normal;
    double height; // over the region's `a`
} terrain_ceiling;

#define CEILING_CLEARANCE 0.02 // more than rounding, anywhere

// After this share of its way a sphere is clear of the ground, and stays so. 0 if it always is, and 1 if it
// may never be.
double share_under_ceiling(terrain_ceiling *ceiling, const collider *planet, corner_cache *cache,
                           const capsule *sphere, vec3 displacement);
