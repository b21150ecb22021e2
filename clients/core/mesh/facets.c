// Boxes, hulls and meshes. Coarse levels come from vertex clustering (Rossignac and Borrel, 1993): points
// snap to a grid, and the triangles that collapse are left out.
#include "clients/core/mesh/solids.h"

#include <stdlib.h>

// Along the diagonal of the bounds, at level 0. Each level has a quarter as many.
#define GRID_CELLS 512
// Under this many triangles, or unless a quarter of them go, a coarse level is not worth its error.
#define FEWEST_THINNED 64

// A grid of 0 leaves points where they are.
static vec3 snapped(vec3 point, double grid)
{
    if (grid == 0)
        return point;
    return (vec3){grid * round(point.x / grid), grid * round(point.y / grid), grid * round(point.z / grid)};
}

// False if it has no area.
static bool read_triangle(const facets *surface, uint32_t index, double grid, vec3 points[3], vec3 *normal)
{
    for (size_t i = 0; i < 3; i++)
        points[i] = snapped(vector_at(surface->points, surface->corners[3 * (size_t)index + i]), grid);
    *normal = unit_or(cross(sub(points[1], points[0]), sub(points[2], points[0])), ZERO);
    return !is_zero(*normal);
}

static uint32_t count_triangles(const facets *surface, double grid)
{
    uint32_t count = 0;
    vec3 points[3], normal;
    for (uint32_t i = 0; i < surface->triangle_count; i++)
        count += read_triangle(surface, i, grid, points, &normal);
    return count;
}

static double grid_for(const facets *surface, uint32_t level)
{
    if (level == 0 || surface->triangle_count < FEWEST_THINNED)
        return 0;
    aabb bounds = EMPTY_AABB;
    for (uint32_t i = 0; i < surface->point_count; i++)
        bounds = aabb_merged(bounds, aabb_around(vector_at(surface->points, i), ZERO));
    double grid = length(sub(bounds.high, bounds.low)) / (GRID_CELLS >> 2 * level);
    uint32_t left = count_triangles(surface, grid);
    return left > 0 && left <= surface->triangle_count / 4 * 3 ? grid : 0;
}

// A texture lies on the two axes that are most nearly in the face, upright on walls.
static mesh_vertex flat_vertex(vec3 point, vec3 normal)
{
    int axis = longest_axis(normal);
    double side = component(normal, axis) < 0 ? -1 : 1;
    return (mesh_vertex){
        point, normal, {side * (axis == 0 ? -point.z : point.x), axis == 1 ? point.z : -point.y}};
}

// The vertex that a point last became, which the next triangle shares if it lies in the same plane.
typedef struct last_use {
    vec3 normal;
    uint32_t vertex;
} last_use;

static uint32_t put_corner(orr_mesh *mesh, last_use *last, vec3 point, vec3 normal)
{
    if (dot(last->normal, normal) < 1 - 1e-12) {
        mesh_vertex vertex = flat_vertex(point, normal);
        *last = (last_use){normal, mesh_put_vertex(mesh, &vertex)};
    }
    return last->vertex;
}

bool mesh_put_facets(orr_mesh *mesh, const facets *surface)
{
    double grid = grid_for(surface, mesh->level);
    uint32_t count = count_triangles(surface, grid);
    last_use *uses = calloc((size_t)surface->point_count + 1, sizeof *uses);
    if (!uses || !mesh_reserve(mesh, 3 * count, count)) {
        free(uses);
        return false;
    }
    for (uint32_t i = 0; i < surface->triangle_count; i++) {
        vec3 points[3], normal;
        uint32_t vertices[3];
        if (!read_triangle(surface, i, grid, points, &normal))
            continue;
        for (size_t j = 0; j < 3; j++)
            vertices[j] = put_corner(mesh, &uses[surface->corners[3 * (size_t)i + j]], points[j], normal);
        mesh_put_triangle(mesh, vertices[0], vertices[1], vertices[2]);
    }
    free(uses);
    mesh->error = maximum(mesh->error, grid * sqrt(3) / 2);
    return true;
}
