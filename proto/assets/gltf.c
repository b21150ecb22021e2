// A glTF scene as one mesh: every node's triangles, where its transforms put them.
#include "proto/assets/gltf_data.h"
#include "proto/base/vector.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NODE_DEPTH 256

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP,
    MODE_FAN,
};

typedef struct transform {
    orr_vec3 x, y, z, origin;
} transform;

typedef struct scene_reader {
    gltf_document document;
    bool *visited; // by node
    triangle_mesh *mesh;
} scene_reader;

static const transform identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};

static orr_vec3 turn(const transform *by, orr_vec3 v)
{
    return vec3_add(vec3_add(vec3_scale(by->x, v.x), vec3_scale(by->y, v.y)), vec3_scale(by->z, v.z));
}

static orr_vec3 move(const transform *by, orr_vec3 point)
{
    return vec3_add(turn(by, point), by->origin);
}

static bool read_transform(const json_reader *in, const cJSON *node, transform *local)
{
    double m[16], q[4] = {0, 0, 0, 1};
    if (json_get(node, "matrix")) {
        if (!json_read_doubles(in, json_get(node, "matrix"), 16, -FLT_MAX, FLT_MAX, m))
            return false;
        *local =
            (transform){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
        return true;
    }
    orr_vec3 scale = {1, 1, 1}, origin = {0};
    if (!json_read_vec3(in, json_get(node, "scale"), FLT_MAX, &scale) ||
        !json_read_vec3(in, json_get(node, "translation"), FLT_MAX, &origin) ||
        !json_read_doubles(in, json_get(node, "rotation"), 4, -1.01, 1.01, q))
        return false;
    orr_quat rotation = {q[0], q[1], q[2], q[3]};
    *local = (transform){quat_rotate(rotation, (orr_vec3){scale.x, 0, 0}),
                         quat_rotate(rotation, (orr_vec3){0, scale.y, 0}),
                         quat_rotate(rotation, (orr_vec3){0, 0, scale.z}), origin};
    return true;
}

static bool add_points(scene_reader *reader, const cJSON *attributes, const transform *world, uint32_t *count)
{
    const cJSON *accessor = gltf_follow(&reader->document, attributes, "POSITION", GLTF_ACCESSORS);
    double *numbers = accessor ? gltf_read_accessor(&reader->document, accessor, 3, count) : NULL;
    bool added = numbers;
    for (size_t i = 0; added && i < *count; i++)
        added = mesh_add_point(
            reader->mesh, move(world, (orr_vec3){numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]}),
            reader->document.in.error);
    free(numbers);
    return added;
}

// The primitive's corners in order, as indices of its own points, or NULL after failing. Free them.
static double *read_corners(scene_reader *reader, const cJSON *primitive, uint32_t point_count,
                            uint32_t *count)
{
    if (!json_get(primitive, "indices")) {
        double *corners = allocate(point_count, sizeof *corners);
        for (*count = 0; *count < point_count; ++*count)
            corners[*count] = *count;
        return corners;
    }
    const cJSON *accessor = gltf_follow(&reader->document, primitive, "indices", GLTF_ACCESSORS);
    double *corners = accessor ? gltf_read_accessor(&reader->document, accessor, 1, count) : NULL;
    for (uint32_t i = 0; corners && i < *count; i++) {
        if (!(corners[i] >= 0 && corners[i] < point_count)) {
            json_fail(&reader->document.in, accessor, "holds the index %g, but there are %u vertices",
                      corners[i], point_count);
            free(corners);
            return NULL;
        }
    }
    return corners;
}

static bool add_triangles(scene_reader *reader, const cJSON *primitive, uint32_t mode, uint32_t point_count,
                          bool mirrored)
{
    uint32_t count = 0, base = (uint32_t)reader->mesh->point_count - point_count;
    double *corners = read_corners(reader, primitive, point_count, &count);
    bool added = corners;
    for (uint32_t i = 0; added && i + 2 < count; i += mode == MODE_TRIANGLES ? 3 : 1) {
        bool flipped = mirrored != (mode == MODE_STRIP && i % 2);
        added = mesh_add_triangle(reader->mesh, base + (uint32_t)corners[mode == MODE_FAN ? 0 : i],
                                  base + (uint32_t)corners[i + 1 + flipped],
                                  base + (uint32_t)corners[i + 2 - flipped], reader->document.in.error);
    }
    free(corners);
    return added;
}

static bool add_mesh(scene_reader *reader, const cJSON *mesh, const transform *world)
{
    const json_reader *in = &reader->document.in;
    const cJSON *primitives = json_get(mesh, "primitives");
    bool mirrored = vec3_dot(vec3_cross(world->x, world->y), world->z) < 0;
    if (!json_read_array(in, primitives, 0, UINT32_MAX, NULL))
        return false;
    for (const cJSON *primitive = primitives ? primitives->child : NULL; primitive;
         primitive = primitive->next) {
        const cJSON *attributes = json_get(primitive, "attributes");
        uint32_t mode = MODE_TRIANGLES, point_count = 0;
        if (!json_read_u32(in, json_get(primitive, "mode"), 0, MODE_FAN, &mode))
            return false;
        if (mode < MODE_TRIANGLES || !json_get(attributes, "POSITION"))
            continue; // points and lines are not solid
        if (!add_points(reader, attributes, world, &point_count) ||
            !add_triangles(reader, primitive, mode, point_count, mirrored))
            return false;
    }
    return true;
}

static size_t begin_part(const scene_reader *reader, const cJSON *object)
{
    return mesh_begin_part(reader->mesh, cJSON_GetStringValue(json_get(object, "name")));
}

static bool add_nodes(scene_reader *reader, const cJSON *list, const transform *parent, int depth);

static bool add_node(scene_reader *reader, const cJSON *node, const transform *parent, int depth)
{
    transform local;
    if (!read_transform(&reader->document.in, node, &local))
        return false;
    transform world = {turn(parent, local.x), turn(parent, local.y), turn(parent, local.z),
                       move(parent, local.origin)};
    size_t part = begin_part(reader, node);
    if (json_get(node, "mesh")) {
        const cJSON *mesh = gltf_follow(&reader->document, node, "mesh", GLTF_MESHES);
        // A skinned mesh is in the scene's axes already.
        if (!mesh || !add_mesh(reader, mesh, json_get(node, "skin") ? &identity : &world))
            return false;
    }
    bool added = add_nodes(reader, json_get(node, "children"), &world, depth + 1);
    mesh_end_part(reader->mesh, part);
    return added;
}

static bool add_nodes(scene_reader *reader, const cJSON *list, const transform *parent, int depth)
{
    const gltf_document *document = &reader->document;
    if (!json_read_array(&document->in, list, 0, UINT32_MAX, NULL))
        return false;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        uint32_t index = 0;
        if (!gltf_index(document, GLTF_NODES, item, &index))
            return false;
        if (reader->visited[index] || depth == MAX_NODE_DEPTH)
            return json_fail(&document->in, item, "node %u has two parents, or more than %d ancestors", index,
                             MAX_NODE_DEPTH);
        reader->visited[index] = true;
        if (!add_node(reader, document->items[GLTF_NODES][index], parent, depth))
            return false;
    }
    return true;
}

// A file with no scene is a library of meshes.
static bool add_library(scene_reader *reader)
{
    for (uint32_t i = 0; i < reader->document.counts[GLTF_MESHES]; i++) {
        const cJSON *mesh = reader->document.items[GLTF_MESHES][i];
        size_t part = begin_part(reader, mesh);
        if (!add_mesh(reader, mesh, &identity))
            return false;
        mesh_end_part(reader->mesh, part);
    }
    return true;
}

static bool add_scene(scene_reader *reader)
{
    gltf_document *document = &reader->document;
    if (!document->counts[GLTF_SCENES])
        return add_library(reader);
    uint32_t scene = 0;
    reader->visited =
        arena_allocate(&document->memory, document->counts[GLTF_NODES], sizeof *reader->visited);
    return gltf_index(document, GLTF_SCENES, json_get(document->root, "scene"), &scene) &&
           add_nodes(reader, json_get(document->items[GLTF_SCENES][scene], "nodes"), &identity, 0);
}

bool gltf_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error)
{
    scene_reader reader = {.mesh = mesh};
    bool parsed = gltf_open(source, &reader.document, error) && add_scene(&reader);
    gltf_close(&reader.document);
    return parsed;
}
