// Checks a shape's numbers, and hands them to what meshes it.
#include "clients/core/mesh/solids.h"

// Beyond anything that a world takes, and well within a float.
#define MAX_NUMBER 1e9
#define MAX_POINTS (3 * ORR_MAX_MESH_TRIANGLES)
#define TYRE_WIDTH 0.85 // in radii

static bool all_within(const double *numbers, uint32_t count, double low, double high)
{
    for (uint32_t i = 0; i < count; i++)
        if (!(numbers[i] >= low && numbers[i] <= high))
            return false;
    return true;
}

static bool put_box(orr_mesh *mesh, const double size[3])
{
    // Bit i of a corner's index says at which end of axis i it is.
    static const uint32_t corners[] = {1, 3, 7, 1, 7, 5, 0, 4, 6, 0, 6, 2, 2, 6, 7, 2, 7, 3,
                                       0, 1, 5, 0, 5, 4, 4, 5, 7, 4, 7, 6, 0, 2, 3, 0, 3, 1};
    double points[8 * 3];
    for (int i = 0; i < 8 * 3; i++)
        points[i] = size[i % 3] * ((i / 3 >> i % 3 & 1) - 0.5);
    return mesh_put_facets(mesh, &(facets){points, 8, corners, 12});
}

static bool put_wheel(orr_mesh *mesh, double radius)
{
    mesh->rotation = compose(mesh->rotation, (quat){0, 0, sqrt(0.5), sqrt(0.5)});
    return mesh_put_cylinder(mesh, radius, TYRE_WIDTH * radius);
}

static const char *put_primitive(orr_mesh *mesh, int32_t solid, const double *sizes, uint32_t count)
{
    uint32_t wanted = solid == ORR_SOLID_BOX                                  ? 3
                      : solid == ORR_SOLID_SPHERE || solid == ORR_SOLID_WHEEL ? 1
                                                                              : 2;
    if (count != wanted)
        return "the shape has too many or too few numbers";
    if (!all_within(sizes, count, DBL_MIN, MAX_NUMBER))
        return "a size is out of range";
    bool made = solid == ORR_SOLID_BOX        ? put_box(mesh, sizes)
                : solid == ORR_SOLID_WHEEL    ? put_wheel(mesh, sizes[0])
                : solid == ORR_SOLID_CYLINDER ? mesh_put_cylinder(mesh, sizes[0], sizes[1])
                                              : mesh_put_capsule(mesh, sizes[0], sizes[count - 1]);
    return made ? NULL : NO_MEMORY;
}

static const char *put_hull(orr_mesh *mesh, const double *numbers, uint32_t count)
{
    vec3 points[ORR_MAX_HULL_POINTS];
    uint32_t corners[3 * ORR_MAX_HULL_TRIANGLES], triangle_count;
    if (count > ORR_MAX_HULL_POINTS)
        return "a hull has more than 256 points";
    for (uint32_t i = 0; i < count; i++)
        points[i] = vector_at(numbers, i);
    orr_status status = orr_triangulate_hull(points, count, corners, &triangle_count);
    if (status == ORR_INVALID)
        return "a hull encloses no volume";
    return status == ORR_OK && mesh_put_facets(mesh, &(facets){numbers, count, corners, triangle_count})
               ? NULL
               : NO_MEMORY;
}

static const char *put_triangles(orr_mesh *mesh, const double *points, uint32_t point_count,
                                 const uint32_t *corners, uint32_t corner_count)
{
    if (corner_count % 3 != 0)
        return "a mesh's corners are not whole triangles";
    if (corner_count / 3 > ORR_MAX_MESH_TRIANGLES)
        return "a mesh has more than 2,000,000 triangles";
    for (uint32_t i = 0; i < corner_count; i++)
        if (corners[i] >= point_count)
            return "a triangle has a point that its mesh lacks";
    return mesh_put_facets(mesh, &(facets){points, point_count, corners, corner_count / 3}) ? NULL
                                                                                            : NO_MEMORY;
}

const char *orr_mesh_add(orr_mesh *mesh, int32_t solid, const double *numbers, uint32_t number_count,
                         const uint32_t *corners, uint32_t corner_count, const double *pose)
{
    if (solid < ORR_SOLID_BOX || solid > ORR_SOLID_WHEEL)
        return "the shape is of an unknown type";
    if (pose && !all_within(pose, 7, -MAX_NUMBER, MAX_NUMBER))
        return "the pose is out of range";
    mesh->position = pose ? vector_at(pose, 0) : ZERO;
    mesh->rotation = pose ? unit_quat((quat){pose[3], pose[4], pose[5], pose[6]}) : UNROTATED;
    if (solid != ORR_SOLID_HULL && solid != ORR_SOLID_MESH)
        return put_primitive(mesh, solid, numbers, number_count);
    if (number_count % 3 != 0)
        return "the shape's numbers are not whole points";
    if (number_count / 3 > MAX_POINTS)
        return "the shape has more than 6,000,000 points";
    if (!all_within(numbers, number_count, -MAX_NUMBER, MAX_NUMBER))
        return "a point is out of range";
    return solid == ORR_SOLID_HULL ? put_hull(mesh, numbers, number_count / 3)
                                   : put_triangles(mesh, numbers, number_count / 3, corners, corner_count);
}
