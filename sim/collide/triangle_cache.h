// What one mover keeps between ticks to find the triangles near it sooner.
//
// Only the task that has the mover uses it. What it holds names its collider, so it stays true for any mover
// after any edit. A search gives the same triangles with it and without, in the same order.
#pragma once

#include "sim/collide/mesh.h"
#include "sim/collide/terrain.h"

struct triangle_cache {
    _Alignas(CACHE_LINE) trail last_search;
    corner_cache corners;
    terrain_ceiling ceiling;
    mesh_cache meshes;
};
