#include "sim/collide/triangles.h"

#include "sim/collide/triangle_cache.h"

void visit_triangles(const collider *c, const swept_volume *v, triangle_cache *cache, triangle_visitor *visit,
                     void *context)
{
    trail *read = cache ? &cache->last_search : NULL;
    if (c->shape->type == SHAPE_TERRAIN)
        visit_terrain(c, v, cache ? &cache->corners : NULL, read, visit, context);
    else
        visit_mesh(c, v, cache ? &cache->meshes : NULL, read, visit, context);
}

double altitude_over(const collider *planet, vec3 point)
{
    vec3 offset = sub(point, planet->position);
    return length(offset) - surface_radius(planet->shape, offset);
}
