#include "sim/collide/triangles.h"

#include "sim/collide/mesh.h"
#include "sim/collide/triangle_cache.h"

void find_triangles(const collider *c, const aabb *box, corner_cache *corners, triangle_visitor *visit,
                    void *context)
{
    if (c->shape->type == SHAPE_TERRAIN)
        visit_terrain(c, box, corners, visit, context);
    else
        visit_mesh(c, box, visit, context);
}

void visit_triangles(const collider *c, const aabb *box, triangle_cache *cache, triangle_visitor *visit,
                     void *context)
{
    selection near;
    if (select_triangles(cache, c, box, &near))
        visit_selection(&near, visit, context);
    else
        find_triangles(c, box, corners_of(cache), visit, context);
}

double altitude_over(const collider *planet, vec3 point)
{
    vec3 offset = sub(point, planet->position);
    return length(offset) - surface_radius(planet->shape, offset);
}
