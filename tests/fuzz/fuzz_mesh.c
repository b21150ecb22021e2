// OBJ, glTF and GLB: whatever is accepted has finite points, and triangles that index them.
#include "proto/assets/hull.h"

#include <math.h>
#include <stdlib.h>

static bool is_sound(const triangle_mesh *mesh)
{
    for (size_t i = 0; i < mesh->point_count; i++)
        if (!isfinite(mesh->points[i].x + mesh->points[i].y + mesh->points[i].z))
            return false;
    for (size_t i = 0; i < mesh->triangle_count * 3; i++)
        if (mesh->triangles[i / 3].corners[i % 3] >= mesh->point_count)
            return false;
    orr_vec3 hull[ORR_MAX_HULL_POINTS];
    return choose_hull_points(mesh->points, (uint32_t)mesh->point_count, hull) > 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_error error;
    triangle_mesh model = {0}, mesh = {0};
    mesh_source source = {(const char *)bytes, size, NULL, size % 2, size % 3 == 0};
    bool read =
        mesh_parse(&source, &model, &error) && mesh_select(&model, size % 5 ? NULL : "Cube", &mesh, &error);
    if (read ? !is_sound(&mesh) : !error.message[0])
        abort();
    mesh_free(&model);
    mesh_free(&mesh);
    return 0;
}
