// Meshes one tile of a planet. At a step of 1 its triangles are those that the simulation collides with.
#include "clients/core/mesh/globe.h"

#include <stdlib.h>

// UVs start again after so many metres, so that they fit floats on a planet of any size.
#define UV_PERIOD 1024
// In radii. No triangle of any level sags as low.
#define SKIRT_FLOOR 0.9

typedef struct patch {
    const globe *globe;
    tile tile;
    int32_t counts[2];                             // of cells along u and v
    vec3 points[PATCH_CELLS + 3][PATCH_CELLS + 3]; // with a border, for normals
} patch;

// The grid's coordinate of the patch's line `index`, across u or v.
static double line_at(const patch *p, int is_v, int32_t index)
{
    double start = is_v ? p->tile.v : p->tile.u, step = p->tile.step;
    int32_t within = index < p->counts[is_v] ? index : p->counts[is_v];
    return minimum(start + within * step, p->globe->cells) + (index - within) * step;
}

static vec3 point_at(const patch *p, int32_t i, int32_t j)
{
    return p->points[j + 1][i + 1];
}

static double uv_at(const patch *p, int is_v, int32_t index)
{
    double metres = 2 * p->globe->radius / p->globe->cells;
    return metres * line_at(p, is_v, index) - UV_PERIOD * floor(metres * line_at(p, is_v, 0) / UV_PERIOD);
}

static mesh_vertex vertex_at(const patch *p, int32_t i, int32_t j)
{
    const globe *g = p->globe;
    vec3 point = point_at(p, i, j), up = unit_or(point, Y_AXIS);
    mesh_vertex vertex = {point, up, {uv_at(p, 0, i), -uv_at(p, 1, j)}};
    if (g->height > 0) {
        vertex.normal = unit_or(cross(sub(point_at(p, i + 1, j), point_at(p, i - 1, j)),
                                      sub(point_at(p, i, j + 1), point_at(p, i, j - 1))),
                                up);
        vertex.relief[0] = clamp((length(point) - g->radius) / g->height, 0, 1);
        vertex.relief[1] = clamp(1 - dot(vertex.normal, up), 0, 1);
    }
    return vertex;
}

static uint32_t index_at(const patch *p, int32_t i, int32_t j)
{
    return (uint32_t)(j * (p->counts[0] + 1) + i);
}

static void put_surface(orr_mesh *mesh, const patch *p)
{
    for (int32_t j = 0; j <= p->counts[1]; j++) {
        for (int32_t i = 0; i <= p->counts[0]; i++) {
            mesh_vertex vertex = vertex_at(p, i, j);
            uint32_t last = mesh_put_vertex(mesh, &vertex);
            if (i == 0 || j == 0)
                continue;
            mesh_put_triangle(mesh, index_at(p, i - 1, j - 1), index_at(p, i, j - 1), last);
            mesh_put_triangle(mesh, index_at(p, i - 1, j - 1), last, index_at(p, i - 1, j));
        }
    }
}

// One of a patch's four edges: the line `fixed`, running along u or v.
typedef struct edge {
    int along_v;
    int32_t fixed;
} edge;

static vec3 edge_point(const patch *p, edge e, int32_t k)
{
    return e.along_v ? point_at(p, e.fixed, k) : point_at(p, k, e.fixed);
}

// How far a point is above the chord from a to b, which lies in one plane with it and the planet's centre.
static double height_over(vec3 point, vec3 a, vec3 b)
{
    vec3 chord = sub(b, a);
    return length(point) * (1 - length(cross(a, chord)) / length(cross(point, chord)));
}

// How far the edge stands over that of a neighbour one level coarser or finer, which is all that it can have.
static double widest_gap(const patch *p, edge e)
{
    double gap = 0, across = line_at(p, !e.along_v, e.fixed);
    for (int32_t k = 0; k < p->counts[e.along_v]; k++) {
        vec3 here = edge_point(p, e, k), next = edge_point(p, e, k + 1);
        if (k % 2)
            gap = maximum(gap, height_over(here, edge_point(p, e, k - 1), next));
        double middle = line_at(p, e.along_v, k) + p->tile.step / 2.0;
        if (p->tile.step > 1 && middle < p->globe->cells) {
            vec3 finer =
                globe_point(p->globe, p->tile.face, e.along_v ? across : middle, e.along_v ? middle : across);
            gap = maximum(gap, -height_over(finer, here, next));
        }
    }
    return gap;
}

// It is kept short, since a renderer may shade all of it. The margin covers rounding between patches.
static double skirt_depth(const patch *p, edge e)
{
    double depth = 1.1 * widest_gap(p, e) + 0.02 * tile_spacing(p->globe, p->tile);
    for (int32_t k = 0; k <= p->counts[e.along_v]; k++)
        if (length(edge_point(p, e, k)) - depth < SKIRT_FLOOR * p->globe->radius)
            return DBL_MAX;
    return depth;
}

// A strip that hangs from the edge and faces outward, and so closes the crack beside another level.
static void put_skirt(orr_mesh *mesh, const patch *p, edge e)
{
    double depth = skirt_depth(p, e);
    bool is_backward = (e.fixed > 0) != e.along_v;
    int32_t count = p->counts[e.along_v];
    for (int32_t n = 0, last_top = 0; n <= count; n++) {
        int32_t k = is_backward ? count - n : n, i = e.along_v ? e.fixed : k, j = e.along_v ? k : e.fixed;
        mesh_vertex vertex = vertex_at(p, i, j);
        double radius = length(vertex.position);
        vertex.position =
            scale(vertex.position, maximum(radius - depth, SKIRT_FLOOR * p->globe->radius) / radius);
        uint32_t top = index_at(p, i, j), foot = mesh_put_vertex(mesh, &vertex);
        if (n > 0) {
            mesh_put_triangle(mesh, top, (uint32_t)last_top, foot - 1);
            mesh_put_triangle(mesh, top, foot - 1, foot);
        }
        last_top = (int32_t)top;
    }
}

static int32_t cells_from(const globe *g, int32_t start, int32_t step)
{
    return (tile_end(g, start, step) - start + step - 1) / step;
}

bool mesh_put_patch(orr_mesh *mesh, const globe *g, tile t, vec3 origin)
{
    int32_t columns = cells_from(g, t.u, t.step), rows = cells_from(g, t.v, t.step),
            rim = 2 * (columns + rows);
    patch *p = calloc(1, sizeof *p);
    if (!p || !mesh_reserve(mesh, (uint32_t)((columns + 1) * (rows + 1) + rim + 4),
                            (uint32_t)(2 * (columns * rows + rim)))) {
        free(p);
        return false;
    }
    p->globe = g;
    p->tile = t;
    p->counts[0] = columns;
    p->counts[1] = rows;
    for (int32_t j = -1; j <= rows + 1; j++)
        for (int32_t i = -1; i <= columns + 1; i++)
            p->points[j + 1][i + 1] = globe_point(g, t.face, line_at(p, 0, i), line_at(p, 1, j));
    mesh->position = negate(origin);
    put_surface(mesh, p);
    for (int side = 0; side < 4; side++)
        put_skirt(mesh, p, (edge){side % 2, side < 2 ? 0 : p->counts[!(side % 2)]});
    free(p);
    return true;
}
