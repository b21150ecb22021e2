// A glTF scene as one mesh: every node's triangles, where its transforms put them.
#include "proto/assets/gltf_mesh.h"
#include "proto/assets/gltf_shape.h"
#include "proto/assets/hull.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NODE_DEPTH 256
#define NOT_WRITTEN "as when Godot exports a height map or a polygon; Orrery's add-on can export those"
// What making a hull takes, in numbers read: see gltf_spend.
#define HULL_COST(points) (2048 + 64 * (uint64_t)(points))

typedef struct placed_node {
    bool in_scene;
    transform world;
} placed_node;

typedef struct scene_reader {
    gltf_document document;
    placed_node *nodes;
    bool suffixes, colliders;
    triangle_mesh *mesh;
} scene_reader;

typedef enum solidity {
    NOT_SOLID,
    SOLID,
    CONVEX,
} solidity;

// As Godot reads one: in any case, after - or _ and before a copy's number such as ".001", or anywhere after
// $.
static bool has_suffix(const cJSON *object, const char *suffix)
{
    const char *name = cJSON_GetStringValue(json_get(object, "name"));
    for (const char *mark = name; mark && (mark = strpbrk(mark, "-_$")); mark++) {
        if (strncasecmp(mark + 1, suffix, strlen(suffix)) != 0)
            continue;
        const char *rest = mark + 1 + strlen(suffix);
        if (*mark == '$' || !rest[strspn(rest, "0123456789._ ")])
            return true;
    }
    return false;
}

static solidity named_solidity(const cJSON *object)
{
    if (has_suffix(object, "convcol") || has_suffix(object, "convcolonly"))
        return CONVEX;
    return has_suffix(object, "col") || has_suffix(object, "colonly") ? SOLID : NOT_SOLID;
}

// A node's suffix goes before its mesh's. `node` may be NULL.
static solidity solidity_of(const scene_reader *reader, const cJSON *node, const cJSON *mesh)
{
    if (!reader->suffixes)
        return reader->colliders ? NOT_SOLID : SOLID;
    return named_solidity(named_solidity(node) ? node : mesh);
}

static bool add_mesh(scene_reader *reader, const cJSON *mesh, const gltf_placement *placement, solidity kind)
{
    size_t points = reader->mesh->point_count, triangles = reader->mesh->triangle_count;
    return kind == NOT_SOLID ||
           (gltf_add_mesh(&reader->document, mesh, placement, reader->mesh) &&
            (kind != CONVEX ||
             (gltf_spend(&reader->document, HULL_COST(reader->mesh->point_count - points)) &&
              mesh_make_convex(reader->mesh, points, triangles, reader->document.in.error))));
}

// EXT_mesh_gpu_instancing: copies within the node's axes, in place of the mesh itself.
static bool add_instances(scene_reader *reader, const cJSON *attributes, const cJSON *mesh,
                          gltf_placement placement, solidity kind)
{
    static const struct {
        const char *key;
        uint32_t width;
        double absent[4];
    } parts[] = {{"TRANSLATION", 3, {0}}, {"ROTATION", 4, {0, 0, 0, 1}}, {"SCALE", 3, {1, 1, 1}}};
    double *values[COUNT_OF(parts)] = {0};
    uint32_t count = 0;
    bool added = true;
    for (size_t i = 0; added && i < COUNT_OF(parts); i++) {
        if (!json_get(attributes, parts[i].key))
            continue;
        values[i] = gltf_read_attribute(&reader->document, attributes, parts[i].key, parts[i].width, &count);
        added = values[i];
    }
    transform world = placement.world;
    for (size_t copy = 0; added && copy < (count ? count : 1); copy++) {
        const double *own[COUNT_OF(parts)];
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            own[i] = values[i] ? values[i] + copy * parts[i].width : parts[i].absent;
        placement.world = transform_product(&world, transform_of_parts(own[0], own[1], own[2]));
        added = add_mesh(reader, mesh, &placement, kind);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        free(values[i]);
    return added;
}

static bool place_joints(scene_reader *reader, const cJSON *list, const double *inverse_binds,
                         transform *joints)
{
    for (const cJSON *item = list->child; item; item = item->next) {
        uint32_t index = 0;
        if (!gltf_index(&reader->document, GLTF_NODES, item, &index))
            return false;
        if (!reader->nodes[index].in_scene)
            return json_fail(&reader->document.in, item, "node %u is a joint, but is not in the scene",
                             index);
        *joints++ =
            transform_product(&reader->nodes[index].world,
                              inverse_binds ? transform_of_matrix(inverse_binds) : IDENTITY_TRANSFORM);
        inverse_binds = inverse_binds ? inverse_binds + 16 : NULL;
    }
    return true;
}

// Each joint's transform of a vertex, or NULL after failing. Free them.
static transform *read_skin(scene_reader *reader, const cJSON *node, uint32_t *count)
{
    gltf_document *document = &reader->document;
    const cJSON *skin = gltf_follow(document, node, "skin", GLTF_SKINS), *list = json_get(skin, "joints");
    if (!skin || !json_require(&document->in, skin, "joints") ||
        !json_read_array(&document->in, list, 1, UINT32_MAX, count) ||
        !gltf_spend(document, 16 * (uint64_t)*count))
        return NULL;
    uint32_t matrix_count = 0;
    bool bound = json_get(skin, "inverseBindMatrices");
    double *matrices =
        bound ? gltf_read_attribute(document, skin, "inverseBindMatrices", 16, &matrix_count) : NULL;
    bool read = !bound ||
                (matrices && (matrix_count >= *count ||
                              json_fail(&document->in, skin, "has fewer inverse bind matrices than joints")));
    transform *joints = allocate(*count, sizeof *joints);
    read = read && place_joints(reader, list, matrices, joints);
    free(matrices);
    if (read)
        return joints;
    free(joints);
    return NULL;
}

static bool add_node_mesh(scene_reader *reader, const cJSON *node, const transform *world)
{
    const cJSON *mesh = gltf_follow(&reader->document, node, "mesh", GLTF_MESHES);
    const cJSON *instancing = gltf_extension(node, "EXT_mesh_gpu_instancing");
    gltf_placement placement = {*world, json_get(node, "weights")};
    solidity kind = solidity_of(reader, node, mesh);
    if (!mesh || kind == NOT_SOLID)
        return mesh;
    if (!json_get(node, "skin"))
        return instancing ? add_instances(reader, json_get(instancing, "attributes"), mesh, placement, kind)
                          : add_mesh(reader, mesh, &placement, kind);
    if (instancing)
        return json_fail(&reader->document.in, node,
                         "is both skinned and instanced, which glTF does not define");
    transform *joints = read_skin(reader, node, &placement.joint_count);
    placement.joints = joints;
    bool added = joints && add_mesh(reader, mesh, &placement, kind);
    free(joints);
    return added;
}

static const cJSON *physics_of(const cJSON *node, const char *key)
{
    return json_get(gltf_extension(node, "OMI_physics_body"), key);
}

static const char *name_of(const cJSON *node)
{
    const char *name = cJSON_GetStringValue(json_get(node, "name"));
    return name ? name : "";
}

static bool add_collider(scene_reader *reader, const cJSON *node, const transform *world)
{
    gltf_document *document = &reader->document;
    const cJSON *shape = gltf_follow(document, physics_of(node, "collider"), "shape", GLTF_SHAPES);
    if (!shape)
        return false;
    const char *name = cJSON_GetStringValue(json_get(shape, "type"));
    int type =
        name ? find_word(WORDS("box", "sphere", "capsule", "cylinder", "convex", "trimesh"), name) : -1;
    if (type < 0)
        return json_fail(&document->in, node, "\"%.64s\" has a shape of no known type, " NOT_WRITTEN,
                         name_of(node));
    if (type < GLTF_CONVEX)
        return gltf_add_primitive(document, type, json_get(shape, name), world, reader->mesh);
    const cJSON *mesh = json_require(&document->in, shape, name)
                            ? gltf_follow(document, json_get(shape, name), "mesh", GLTF_MESHES)
                            : NULL;
    return mesh && add_mesh(reader, mesh, &(gltf_placement){*world}, type == GLTF_CONVEX ? CONVEX : SOLID);
}

// Of a body. Godot writes its shapes as its children.
static bool check_has_collider(const scene_reader *reader, const cJSON *node)
{
    const cJSON *children = json_get(node, "children");
    bool found = physics_of(node, "collider");
    for (const cJSON *item = children ? children->child : NULL; item && !found; item = item->next)
        found = physics_of(reader->document.items[GLTF_NODES][item->valueint], "collider");
    return found || json_fail(&reader->document.in, node, "the body \"%.64s\" has no collider, " NOT_WRITTEN,
                              name_of(node));
}

// A body that moves is no part of a level's mesh. `*is_fixed` says so of the nearest one above, and is
// updated.
static bool add_node_physics(scene_reader *reader, const cJSON *node, const transform *world, bool *is_fixed)
{
    const char *motion = cJSON_GetStringValue(json_get(physics_of(node, "motion"), "type"));
    if (motion)
        *is_fixed = strcmp(motion, "static") == 0;
    return !*is_fixed ||
           ((!motion || check_has_collider(reader, node)) &&
            (!json_get(physics_of(node, "collider"), "shape") || add_collider(reader, node, world)));
}

static size_t begin_part(const scene_reader *reader, const cJSON *object)
{
    return mesh_begin_part(reader->mesh, cJSON_GetStringValue(json_get(object, "name")));
}

// The list has been through place_nodes.
static bool add_nodes(scene_reader *reader, const cJSON *list, bool under_fixed)
{
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const cJSON *node = reader->document.items[GLTF_NODES][item->valueint];
        if (reader->suffixes && has_suffix(node, "noimp"))
            continue;
        size_t part = begin_part(reader, node);
        const transform *world = &reader->nodes[item->valueint].world;
        bool is_fixed = under_fixed;
        if ((json_get(node, "mesh") && !add_node_mesh(reader, node, world)) ||
            (reader->colliders && !add_node_physics(reader, node, world, &is_fixed)) ||
            !add_nodes(reader, json_get(node, "children"), is_fixed))
            return false;
        mesh_end_part(reader->mesh, part);
    }
    return true;
}

static bool read_transform(const json_reader *in, const cJSON *node, transform *local)
{
    double matrix[16] = {0}, translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (json_get(node, "matrix")) {
        bool read = json_read_doubles(in, json_get(node, "matrix"), 16, -FLT_MAX, FLT_MAX, matrix);
        *local = transform_of_matrix(matrix);
        return read;
    }
    bool read = json_read_doubles(in, json_get(node, "scale"), 3, -FLT_MAX, FLT_MAX, scale) &&
                json_read_doubles(in, json_get(node, "translation"), 3, -FLT_MAX, FLT_MAX, translation) &&
                json_read_doubles(in, json_get(node, "rotation"), 4, -1.01, 1.01, rotation);
    *local = transform_of_parts(translation, rotation, scale);
    return read;
}

// All before any mesh, since a skin's joints may come after the node that uses it.
static bool place_nodes(scene_reader *reader, const cJSON *list, const transform *parent, int depth)
{
    const gltf_document *document = &reader->document;
    if (!json_read_array(&document->in, list, 0, UINT32_MAX, NULL))
        return false;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        uint32_t index = 0;
        transform local;
        if (!gltf_index(document, GLTF_NODES, item, &index))
            return false;
        const cJSON *node = document->items[GLTF_NODES][index];
        if (reader->nodes[index].in_scene || depth == MAX_NODE_DEPTH)
            return json_fail(&document->in, item, "node %u has two parents, or more than %d ancestors", index,
                             MAX_NODE_DEPTH);
        if (!read_transform(&document->in, node, &local))
            return false;
        reader->nodes[index] = (placed_node){true, transform_product(parent, local)};
        if (!place_nodes(reader, json_get(node, "children"), &reader->nodes[index].world, depth + 1))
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
        if (!add_mesh(reader, mesh, &(gltf_placement){IDENTITY_TRANSFORM}, solidity_of(reader, NULL, mesh)))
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
    if (!gltf_index(document, GLTF_SCENES, json_get(document->root, "scene"), &scene))
        return false;
    const cJSON *roots = json_get(document->items[GLTF_SCENES][scene], "nodes");
    reader->nodes = arena_allocate(&document->memory, document->counts[GLTF_NODES], sizeof *reader->nodes);
    return place_nodes(reader, roots, &IDENTITY_TRANSFORM, 0) && add_nodes(reader, roots, true);
}

// NULL if there is no more to say than that it has no faces.
static const char *why_empty(const scene_reader *reader)
{
    if (reader->colliders)
        return "it has no colliders of OMI_physics_body, but for triggers and bodies that move";
    if (reader->suffixes)
        return "no mesh in it is named with -col, -colonly, -convcol or -convcolonly";
    return gltf_extension(reader->document.root, "OMI_physics_shape")
               ? "it has no faces, but has collision shapes, which \"colliders\": true reads"
               : NULL;
}

bool gltf_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error)
{
    scene_reader reader = {.mesh = mesh, .suffixes = source->suffixes, .colliders = source->colliders};
    bool parsed = gltf_open(source, &reader.document, error) && add_scene(&reader);
    const char *cause = parsed && !mesh->triangle_count ? why_empty(&reader) : NULL;
    gltf_close(&reader.document);
    return cause ? json_error_set(error, ORR_INVALID, "%s", cause) : parsed;
}
