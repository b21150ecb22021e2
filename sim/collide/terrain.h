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
    uint64_t key; // 0 is empty
    vec3 point;
} cached_corner;

// The corners that one mover used lately, in a square that wraps round.
typedef struct corner_cache {
    cached_corner *slots;
    uint32_t side;   // a power of two
    uint32_t planet; // its row
} corner_cache;

#define BODY_CORNER_SIDE 8
#define PLAYER_CORNER_SIDE 16 // with its camera

// `cache` and `read` may be NULL.
void visit_terrain(const collider *planet, const swept_volume *v, corner_cache *cache, trail *read,
                   triangle_visitor *visit, void *context);

// The triangle that lies under or over the whole of a segment. False if it takes a search to tell.
bool find_sole_triangle(const collider *planet, corner_cache *cache, vec3 from, vec3 to, triangle *found);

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
