#include "proto/assets/hull.h"

#include "proto/base/memory.h"
#include "proto/base/vector.h"

#include <stdlib.h>
#include <string.h>

// A cube's surface with this many steps from its centre to a face has 218 grid points.
#define HULL_GRID 3

// Points are rounded to this many steps across their box, so that every test of sides is exact in 64 bits.
#define LATTICE (1 << 19)
#define MAX_FACES (2 * ORR_MAX_HULL_POINTS)

static uint32_t outermost(const orr_vec3 *points, uint32_t count, orr_vec3 direction)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        best = vec3_dot(points[i], direction) > vec3_dot(points[best], direction) ? i : best;
    return best;
}

static double extent(const orr_vec3 *points, uint32_t count, orr_vec3 axis)
{
    orr_vec3 high = points[outermost(points, count, axis)],
             low = points[outermost(points, count, vec3_scale(axis, -1))];
    return fmax(vec3_dot(vec3_sub(high, low), axis), 1e-9);
}

static orr_vec3 box_size(const orr_vec3 *points, uint32_t count)
{
    return (orr_vec3){extent(points, count, (orr_vec3){1, 0, 0}), extent(points, count, (orr_vec3){0, 1, 0}),
                      extent(points, count, (orr_vec3){0, 0, 1})};
}

uint32_t choose_hull_points(const orr_vec3 *points, uint32_t count, orr_vec3 *chosen)
{
    if (count <= ORR_MAX_HULL_POINTS) {
        memcpy(chosen, points, count * sizeof *points);
        return count;
    }
    // Directions are stretched to the bounding box, or those of a long shape would all find its ends.
    orr_vec3 size = box_size(points, count);
    bool *taken = allocate(count, sizeof *taken);
    uint32_t total = 0;
    for (int side = 2 * HULL_GRID + 1, i = 0; i < side * side * side; i++) {
        int x = i % side - HULL_GRID, y = i / side % side - HULL_GRID, z = i / (side * side) - HULL_GRID;
        if (abs(x) < HULL_GRID && abs(y) < HULL_GRID && abs(z) < HULL_GRID)
            continue;
        uint32_t best = outermost(points, count, (orr_vec3){x / size.x, y / size.y, z / size.z});
        if (!taken[best])
            chosen[total++] = points[best];
        taken[best] = true;
    }
    free(taken);
    return total;
}

typedef struct hull_builder {
    int64_t lattice[ORR_MAX_HULL_POINTS][3];
    orr_triangle faces[MAX_FACES];
    uint32_t face_count;
    uint16_t removed_by[ORR_MAX_HULL_POINTS][ORR_MAX_HULL_POINTS]; // of each edge: 1 + the point that hid it
} hull_builder;

static void round_points(hull_builder *hull, const orr_vec3 *points, uint32_t count)
{
    orr_vec3 size = box_size(points, count);
    double steps = LATTICE / fmax(size.x, fmax(size.y, size.z));
    for (uint32_t i = 0; i < count; i++) {
        orr_vec3 p = vec3_scale(vec3_sub(points[i], points[0]), steps);
        memcpy(hull->lattice[i], (int64_t[]){llround(p.x), llround(p.y), llround(p.z)},
               sizeof hull->lattice[i]);
    }
}

// Positive if the point is outside the face.
static int64_t side(const hull_builder *hull, orr_triangle face, uint32_t point)
{
    const int64_t *a = hull->lattice[face.corners[0]], *b = hull->lattice[face.corners[1]],
                  *c = hull->lattice[face.corners[2]], *p = hull->lattice[point];
    int64_t volume = 0;
    for (int i = 0, j = 1, k = 2; i < 3; i++, j = k, k = i - 1)
        volume += (p[i] - a[i]) * ((b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]));
    return volume;
}

// Starts from both sides of a large triangle, and returns the point furthest from its plane, or 0 if all is
// flat.
static uint32_t start_hull(hull_builder *hull, const orr_vec3 *points, uint32_t count)
{
    uint32_t b = 0, c = 0, apex = 0;
    double widest = 0;
    for (uint32_t i = 0; i < count; i++) {
        orr_vec3 to = vec3_sub(points[i], points[0]), best = vec3_sub(points[b], points[0]);
        b = vec3_dot(to, to) > vec3_dot(best, best) ? i : b;
    }
    for (uint32_t i = 0; i < count; i++) {
        orr_vec3 area = vec3_cross(vec3_sub(points[b], points[0]), vec3_sub(points[i], points[0]));
        c = vec3_dot(area, area) > widest ? i : c;
        widest = fmax(widest, vec3_dot(area, area));
    }
    hull->faces[0] = (orr_triangle){{0, b, c}};
    hull->faces[1] = (orr_triangle){{0, c, b}};
    hull->face_count = 2;
    for (uint32_t i = 0; i < count; i++)
        apex = llabs(side(hull, hull->faces[0], i)) > llabs(side(hull, hull->faces[0], apex)) ? i : apex;
    return apex;
}

// The incremental algorithm: the faces that the point sees give way to a fan from it to their horizon.
static void add_to_hull(hull_builder *hull, uint32_t point)
{
    orr_triangle seen[MAX_FACES];
    uint32_t seen_count = 0, kept = 0;
    for (uint32_t i = 0; i < hull->face_count; i++) {
        if (side(hull, hull->faces[i], point) > 0)
            seen[seen_count++] = hull->faces[i];
        else
            hull->faces[kept++] = hull->faces[i];
    }
    for (uint32_t i = 0; i < 3 * seen_count; i++)
        hull->removed_by[seen[i / 3].corners[i % 3]][seen[i / 3].corners[(i + 1) % 3]] =
            (uint16_t)(point + 1);
    for (uint32_t i = 0; i < 3 * seen_count; i++) {
        uint32_t from = seen[i / 3].corners[i % 3], to = seen[i / 3].corners[(i + 1) % 3];
        if (hull->removed_by[to][from] != point + 1)
            hull->faces[kept++] = (orr_triangle){{from, to, point}};
    }
    hull->face_count = kept;
}

static bool replace_with_hull(triangle_mesh *mesh, const hull_builder *hull, const orr_vec3 *points,
                              uint32_t count, json_error *error)
{
    uint32_t base = (uint32_t)mesh->point_count;
    for (uint32_t i = 0; i < count; i++)
        mesh->points[mesh->point_count++] = points[i];
    for (const orr_triangle *face = hull->faces; face < hull->faces + hull->face_count; face++)
        if (!mesh_add_triangle(mesh, base + face->corners[0], base + face->corners[1],
                               base + face->corners[2], error))
            return false;
    return true;
}

bool mesh_make_convex(triangle_mesh *mesh, size_t first_point, size_t first_triangle, json_error *error)
{
    if (mesh->point_count - first_point < 4)
        return true;
    orr_vec3 points[ORR_MAX_HULL_POINTS];
    uint32_t count =
        choose_hull_points(mesh->points + first_point, (uint32_t)(mesh->point_count - first_point), points);
    hull_builder *hull = allocate(1, sizeof *hull);
    round_points(hull, points, count);
    uint32_t apex = start_hull(hull, points, count);
    bool made = true;
    if (apex) {
        add_to_hull(hull, apex);
        for (uint32_t i = 0; i < count; i++)
            add_to_hull(hull, i);
        mesh->point_count = first_point;
        mesh->triangle_count = first_triangle;
        made = replace_with_hull(mesh, hull, points, count, error);
    }
    free(hull);
    return made;
}
