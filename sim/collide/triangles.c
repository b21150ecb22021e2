#include "sim/collide/triangles.h"

#include "sim/collide/mesh.h"
#include "sim/collide/terrain.h"

void visit_triangles(const collider *c, const aabb *box, triangle_cache *cache, triangle_visitor *visit,
                     void *context)
{
    if (c->shape->type == SHAPE_TERRAIN)
        visit_terrain(c, box, cache, visit, context);
    else
        visit_mesh(c, box, visit, context);
}

double altitude_over(const collider *planet, vec3 point)
{
    vec3 offset = sub(point, planet->position);
    return length(offset) - surface_radius(planet->shape, offset);
}
