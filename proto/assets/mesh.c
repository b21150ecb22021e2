// Building and tidying a mesh, whatever file it came from.
#include "proto/assets/mesh.h"

#include "proto/base/memory.h"
#include "proto/base/vector.h"

#include <stdlib.h>
#include <string.h>

typedef struct ranked_point {
    orr_vec3 point;
    uint32_t index;
} ranked_point;

bool mesh_add_point(triangle_mesh *mesh, orr_vec3 point, json_error *error)
{
    if (!(fabs(point.x) <= MESH_MAX_COORDINATE && fabs(point.y) <= MESH_MAX_COORDINATE &&
          fabs(point.z) <= MESH_MAX_COORDINATE))
        return json_error_set(error, ORR_INVALID, "a vertex is not within %g m of the origin",
                              MESH_MAX_COORDINATE);
    if (mesh->point_count == MESH_MAX_POINTS)
        return json_error_set(error, ORR_INVALID, "there are more than %zu vertices", MESH_MAX_POINTS);
    mesh->points = grow_array(mesh->points, &mesh->point_capacity, mesh->point_count + 1, sizeof point);
    mesh->points[mesh->point_count++] = vec3_add(point, (orr_vec3){0}); // which makes -0 into 0
    return true;
}

bool mesh_add_triangle(triangle_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, json_error *error)
{
    if (mesh->triangle_count == ORR_MAX_MESH_TRIANGLES)
        return json_error_set(error, ORR_INVALID, "there are more than %d triangles", ORR_MAX_MESH_TRIANGLES);
    mesh->triangles = grow_array(mesh->triangles, &mesh->triangle_capacity, mesh->triangle_count + 1,
                                 sizeof *mesh->triangles);
    mesh->triangles[mesh->triangle_count++] = (orr_triangle){{a, b, c}};
    return true;
}

size_t mesh_begin_part(triangle_mesh *mesh, const char *name)
{
    if (!name)
        return 0;
    mesh->parts = grow_array(mesh->parts, &mesh->part_capacity, mesh->part_count + 1, sizeof *mesh->parts);
    mesh->parts[mesh->part_count] = (mesh_part){copy_text(name), mesh->triangle_count, mesh->triangle_count};
    return ++mesh->part_count;
}

void mesh_end_part(triangle_mesh *mesh, size_t part)
{
    if (part)
        mesh->parts[part - 1].end = mesh->triangle_count;
}

// Positive if a, b and c turn counter-clockwise about `normal`.
static double turning(orr_vec3 a, orr_vec3 b, orr_vec3 c, orr_vec3 normal)
{
    return vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), normal);
}

static int compare_vectors(orr_vec3 a, orr_vec3 b)
{
    double difference = a.x != b.x ? a.x - b.x : a.y != b.y ? a.y - b.y : a.z - b.z;
    return (difference > 0) - (difference < 0);
}

// Whether the corner can be cut off: it is convex, and no other corner lies in its triangle.
static bool is_ear(const orr_vec3 *points, const uint32_t *corners, size_t count, size_t tip, orr_vec3 normal)
{
    orr_vec3 a = points[corners[(tip + count - 1) % count]], b = points[corners[tip]],
             c = points[corners[(tip + 1) % count]];
    if (turning(a, b, c, normal) <= 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        orr_vec3 p = points[corners[i]];
        bool own = !compare_vectors(p, a) || !compare_vectors(p, b) || !compare_vectors(p, c);
        if (!own && turning(a, b, p, normal) >= 0 && turning(b, c, p, normal) >= 0 &&
            turning(c, a, p, normal) >= 0)
            return false;
    }
    return true;
}

bool mesh_add_polygon(triangle_mesh *mesh, uint32_t *corners, size_t count, json_error *error)
{
    const orr_vec3 *points = mesh->points;
    orr_vec3 normal = {0}, first = points[corners[0]];
    for (size_t i = 2; i < count; i++)
        normal = vec3_add(
            normal, vec3_cross(vec3_sub(points[corners[i - 1]], first), vec3_sub(points[corners[i]], first)));
    bool tangled = false; // with no ear left, the rest becomes a fan
    for (size_t tip = 1; count > 3; count--) {
        for (size_t tried = 1; !tangled && !is_ear(points, corners, count, tip % count, normal);
             tried++, tip++)
            tangled = tried == count;
        tip %= count;
        if (!mesh_add_triangle(mesh, corners[(tip + count - 1) % count], corners[tip],
                               corners[(tip + 1) % count], error))
            return false;
        memmove(corners + tip, corners + tip + 1, (count - tip - 1) * sizeof *corners);
    }
    return mesh_add_triangle(mesh, corners[0], corners[1], corners[2], error);
}

static int compare_points(const void *left, const void *right)
{
    const ranked_point *a = left, *b = right;
    int order = compare_vectors(a->point, b->point);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

// For each point, the first one that equals it. Exporters split a vertex for each of its normals.
static uint32_t *find_twins(const triangle_mesh *mesh)
{
    ranked_point *sorted = allocate(mesh->point_count, sizeof *sorted);
    uint32_t *twins = allocate(mesh->point_count, sizeof *twins);
    for (uint32_t i = 0; i < mesh->point_count; i++)
        sorted[i] = (ranked_point){mesh->points[i], i};
    qsort(sorted, mesh->point_count, sizeof *sorted, compare_points);
    for (size_t i = 0, first = 0; i < mesh->point_count; i++) {
        first = compare_vectors(sorted[first].point, sorted[i].point) ? i : first;
        twins[sorted[i].index] = sorted[first].index;
    }
    free(sorted);
    return twins;
}

static void merge_twins(triangle_mesh *mesh)
{
    uint32_t *twins = find_twins(mesh);
    for (size_t i = 0; i < mesh->triangle_count * 3; i++) {
        uint32_t *corner = &mesh->triangles[i / 3].corners[i % 3];
        *corner = twins[*corner];
    }
    free(twins);
}

static bool parse_text(mesh_source source, triangle_mesh *model, json_error *error)
{
    byte_buffer text;
    bool parsed = decode_text(source.bytes, source.size, &text, error);
    source.bytes = text.bytes;
    source.size = text.size;
    parsed = parsed &&
             (text.bytes[strspn(text.bytes, " \t\n")] == '{' ? gltf_parse : obj_parse)(&source, model, error);
    free(text.bytes);
    return parsed;
}

bool mesh_parse(const mesh_source *source, triangle_mesh *model, json_error *error)
{
    bool binary = source->size >= 4 && memcmp(source->bytes, "glTF", 4) == 0;
    bool parsed = binary ? gltf_parse(source, model, error) : parse_text(*source, model, error);
    if (parsed)
        merge_twins(model);
    return parsed;
}

static void take_triangles(const triangle_mesh *model, size_t first, size_t end, triangle_mesh *mesh)
{
    json_error never; // a part is no larger than its model
    for (size_t i = first; i < end; i++) {
        const uint32_t *corners = model->triangles[i].corners;
        if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
            mesh_add_triangle(mesh, corners[0], corners[1], corners[2], &never);
    }
}

// One part may lie within another of the same name.
static void take_parts(const triangle_mesh *model, const char *name, triangle_mesh *mesh)
{
    size_t taken = 0;
    for (size_t i = 0; i < model->part_count; i++) {
        const mesh_part *part = &model->parts[i];
        if (part->end > taken && strcmp(part->name, name) == 0) {
            take_triangles(model, part->first > taken ? part->first : taken, part->end, mesh);
            taken = part->end;
        }
    }
}

static int compare_indices(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

// In the model's order, and in a time that does not depend on the model's size.
static void take_points(const triangle_mesh *model, triangle_mesh *mesh)
{
    size_t corner_count = mesh->triangle_count * 3, count = 0;
    uint32_t *used = allocate(corner_count, sizeof *used);
    memcpy(used, mesh->triangles, corner_count * sizeof *used);
    qsort(used, corner_count, sizeof *used, compare_indices);
    for (size_t i = 0; i < corner_count; i++)
        if (!count || used[i] != used[count - 1])
            used[count++] = used[i];
    mesh->points = allocate(count, sizeof *mesh->points);
    mesh->point_count = mesh->point_capacity = count;
    for (size_t i = 0; i < count; i++)
        mesh->points[i] = model->points[used[i]];
    for (size_t i = 0; i < corner_count; i++) {
        uint32_t *corner = &mesh->triangles[i / 3].corners[i % 3];
        *corner = (uint32_t)((uint32_t *)bsearch(corner, used, count, sizeof *used, compare_indices) - used);
    }
    free(used);
}

static bool refuse_object(const triangle_mesh *model, const char *object, json_error *error)
{
    suggestion guess = {.typed = object};
    const char *first = NULL;
    for (size_t i = 0; i < model->part_count; i++) {
        if (model->parts[i].end == model->parts[i].first || strcmp(model->parts[i].name, object) == 0)
            continue;
        suggestion_offer(&guess, model->parts[i].name);
        first = first ? first : model->parts[i].name;
    }
    if (first && !guess.nearest)
        return json_error_set(error, ORR_INVALID,
                              "it has no object named \"%.128s\" with faces; its first is \"%.128s\"", object,
                              first);
    return json_error_set(error, ORR_INVALID, "it has no object named \"%.128s\" with faces%s", object,
                          suggestion_phrase(&guess));
}

bool mesh_select(const triangle_mesh *model, const char *object, triangle_mesh *mesh, json_error *error)
{
    if (object)
        take_parts(model, object, mesh);
    else
        take_triangles(model, 0, model->triangle_count, mesh);
    if (!mesh->triangle_count && object)
        return refuse_object(model, object, error);
    if (!mesh->triangle_count)
        return json_error_set(error, ORR_INVALID, "it has no faces; a mesh is read from OBJ, glTF or GLB");
    take_points(model, mesh);
    return true;
}

void mesh_free(triangle_mesh *mesh)
{
    for (size_t i = 0; i < mesh->part_count; i++)
        free(mesh->parts[i].name);
    free(mesh->parts);
    free(mesh->points);
    free(mesh->triangles);
    *mesh = (triangle_mesh){0};
}

void mesh_scale(triangle_mesh *mesh, orr_vec3 factors)
{
    for (size_t i = 0; i < mesh->point_count; i++) {
        orr_vec3 *point = &mesh->points[i];
        *point = (orr_vec3){point->x * factors.x, point->y * factors.y, point->z * factors.z};
    }
    for (size_t i = 0; factors.x * factors.y * factors.z < 0 && i < mesh->triangle_count; i++) {
        const uint32_t *old = mesh->triangles[i].corners;
        mesh->triangles[i] = (orr_triangle){{old[0], old[2], old[1]}};
    }
}
