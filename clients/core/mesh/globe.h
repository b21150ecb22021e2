// A planet's surface, as the simulation's grid on each face of a cube.
#pragma once

#include "clients/core/mesh/mesh.h"

#define PATCH_CELLS 32

typedef struct globe {
    orr_world *world; // of this planet alone, so that heights come from the code that players walk on
    vec3 center;
    double radius, height;
    int32_t cells; // along a face
} globe;

// Up to PATCH_CELLS cells each way from (u, v), each `step` of the grid's wide. The face's edge may cut it
// short.
typedef struct tile {
    int32_t face; // twice its axis, and 1 more if it looks along the negative
    int32_t u, v, step;
} tile;

const char *globe_open(globe *g, uint32_t seed, const double *numbers, uint32_t number_count,
                       const uint8_t *samples, uint32_t byte_count);
void globe_close(globe *g);

// From the planet's centre. The coordinates may lie beyond the face.
vec3 globe_point(const globe *g, int32_t face, double u, double v);
vec3 tile_middle(const globe *g, tile t);
// The grid's cell that lies just beyond one of a tile's four sides, maybe on another face.
tile cell_beyond(const globe *g, tile t, int side);

// Where the tile that starts at a coordinate ends.
static inline int32_t tile_end(const globe *g, int32_t start, int32_t step)
{
    return (int32_t)minimum(start + (double)step * PATCH_CELLS, g->cells);
}

static inline double tile_spacing(const globe *g, tile t)
{
    return 2 * (g->radius + g->height) * t.step / g->cells;
}

// Writes the tile's triangles, from `origin`, into an empty mesh. False if memory runs out.
bool mesh_put_patch(orr_mesh *mesh, const globe *g, tile t, vec3 origin);
