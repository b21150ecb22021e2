#include "proto/assets/gltf_mesh.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_JOINT_SETS 16

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP,
    MODE_FAN,
};

// One primitive's vertices on their way into the scene.
typedef struct vertices {
    gltf_document *document;
    const cJSON *primitive, *attributes;
    double *positions;
    uint32_t count;
    bool mirrored;
} vertices;

static orr_vec3 position_of(const vertices *v, size_t i)
{
    return (orr_vec3){v->positions[3 * i], v->positions[3 * i + 1], v->positions[3 * i + 2]};
}

static bool add_morph(vertices *v, const cJSON *target, double weight)
{
    const cJSON *accessor = gltf_follow(v->document, target, "POSITION", GLTF_ACCESSORS);
    if (!accessor || (!json_get(accessor, "bufferView") && !json_get(accessor, "sparse")))
        return accessor; // such an accessor holds zeroes
    double *shifts = gltf_read_attribute(v->document, target, "POSITION", 3, &v->count);
    bool read = shifts;
    for (size_t i = 0; read && i < 3 * (size_t)v->count; i++)
        v->positions[i] += weight * shifts[i];
    free(shifts);
    return read;
}

static bool morph(vertices *v, const cJSON *weights)
{
    const cJSON *targets = json_get(v->primitive, "targets");
    for (const cJSON *target = targets ? targets->child : NULL, *value = weights ? weights->child : NULL;
         target && value; target = target->next, value = value->next) {
        double weight = 0;
        if (!gltf_spend(v->document, 0) ||
            !json_read_double(&v->document->in, value, -FLT_MAX, FLT_MAX, &weight) ||
            (weight != 0 && json_get(target, "POSITION") && !add_morph(v, target, weight)))
            return false;
    }
    return true;
}

// A vertex's weighted sum over its joints.
typedef struct blend {
    orr_vec3 position;
    double weight;
} blend;

// A set has four joints for each vertex.
static bool blend_set(vertices *v, const gltf_placement *placement, const char *joints_key,
                      const char *weights_key, blend *blends, double *handedness)
{
    double *joints = gltf_read_attribute(v->document, v->attributes, joints_key, 4, &v->count);
    double *weights =
        joints ? gltf_read_attribute(v->document, v->attributes, weights_key, 4, &v->count) : NULL;
    bool read = weights;
    for (size_t i = 0; read && i < 4 * (size_t)v->count; i++) {
        if (weights[i] == 0)
            continue;
        read = (joints[i] >= 0 && joints[i] < placement->joint_count) ||
               json_fail(&v->document->in, json_get(v->attributes, joints_key),
                         "holds the joint %g, but the skin has %u", joints[i], placement->joint_count);
        const transform *joint = &placement->joints[read ? (size_t)joints[i] : 0];
        blend *sum = &blends[i / 4];
        sum->position =
            vec3_add(sum->position, vec3_scale(transform_point(joint, position_of(v, i / 4)), weights[i]));
        sum->weight += weights[i];
        *handedness += weights[i] * transform_determinant(joint);
    }
    free(joints);
    free(weights);
    return read;
}

// Linear blend skinning. Weights are divided by their sum, since quantised ones miss 1.
static bool add_skinned_points(vertices *v, const gltf_placement *placement, triangle_mesh *mesh)
{
    blend *blends = allocate(v->count, sizeof *blends);
    double handedness = 0;
    bool added = true;
    for (unsigned set = 0; added; set++) {
        char joints_key[24], weights_key[24];
        snprintf(joints_key, sizeof joints_key, "JOINTS_%u", set);
        snprintf(weights_key, sizeof weights_key, "WEIGHTS_%u", set);
        if (!json_get(v->attributes, joints_key))
            break;
        added = set < MAX_JOINT_SETS ? blend_set(v, placement, joints_key, weights_key, blends, &handedness)
                                     : json_fail(&v->document->in, v->attributes,
                                                 "has more than %d sets of joints", MAX_JOINT_SETS);
    }
    for (size_t i = 0; added && i < v->count; i++)
        added = mesh_add_point(mesh,
                               blends[i].weight != 0 ? vec3_scale(blends[i].position, 1 / blends[i].weight)
                                                     : position_of(v, i),
                               v->document->in.error);
    v->mirrored = handedness < 0;
    free(blends);
    return added;
}

static bool add_points(vertices *v, const gltf_placement *placement, triangle_mesh *mesh)
{
    if (placement->joint_count)
        return add_skinned_points(v, placement, mesh);
    v->mirrored = transform_determinant(&placement->world) < 0;
    for (size_t i = 0; i < v->count; i++)
        if (!mesh_add_point(mesh, transform_point(&placement->world, position_of(v, i)),
                            v->document->in.error))
            return false;
    return true;
}

// The primitive's corners in order, as indices of its own points, or NULL after failing. Free them.
static double *read_corners(gltf_document *document, const cJSON *primitive, uint32_t point_count,
                            uint32_t *count)
{
    if (!json_get(primitive, "indices")) {
        double *corners = allocate(point_count, sizeof *corners);
        for (*count = 0; *count < point_count; ++*count)
            corners[*count] = *count;
        return corners;
    }
    const cJSON *accessor = gltf_follow(document, primitive, "indices", GLTF_ACCESSORS);
    double *corners = accessor ? gltf_read_accessor(document, accessor, 1, count) : NULL;
    for (uint32_t i = 0; corners && i < *count; i++) {
        if (!(corners[i] >= 0 && corners[i] < point_count)) {
            json_fail(&document->in, accessor, "holds the index %g, but there are %u vertices", corners[i],
                      point_count);
            free(corners);
            return NULL;
        }
    }
    return corners;
}

static bool add_triangles(gltf_document *document, triangle_mesh *mesh, const cJSON *primitive, uint32_t mode,
                          uint32_t point_count, bool mirrored)
{
    uint32_t count = 0, base = (uint32_t)mesh->point_count - point_count;
    double *corners = read_corners(document, primitive, point_count, &count);
    bool added = corners;
    for (uint32_t i = 0; added && i + 2 < count; i += mode == MODE_TRIANGLES ? 3 : 1) {
        bool flipped = mirrored != (mode == MODE_STRIP && i % 2);
        added = mesh_add_triangle(mesh, base + (uint32_t)corners[mode == MODE_FAN ? 0 : i],
                                  base + (uint32_t)corners[i + 1 + flipped],
                                  base + (uint32_t)corners[i + 2 - flipped], document->in.error);
    }
    free(corners);
    return added;
}

static bool add_primitive(gltf_document *document, const cJSON *primitive, const gltf_placement *placement,
                          const cJSON *weights, triangle_mesh *mesh)
{
    vertices v = {document, primitive, json_get(primitive, "attributes")};
    uint32_t mode = MODE_TRIANGLES;
    if (!gltf_spend(document, 0) ||
        !json_read_u32(&document->in, json_get(primitive, "mode"), 0, MODE_FAN, &mode))
        return false;
    if (mode < MODE_TRIANGLES || !json_get(v.attributes, "POSITION"))
        return true; // points and lines are not solid
    v.positions = gltf_read_attribute(document, v.attributes, "POSITION", 3, &v.count);
    bool added = v.positions && morph(&v, weights) && add_points(&v, placement, mesh) &&
                 add_triangles(document, mesh, primitive, mode, v.count, v.mirrored);
    free(v.positions);
    return added;
}

bool gltf_add_mesh(gltf_document *document, const cJSON *object, const gltf_placement *placement,
                   triangle_mesh *mesh)
{
    const cJSON *primitives = json_get(object, "primitives");
    const cJSON *weights = placement->weights ? placement->weights : json_get(object, "weights");
    if (!gltf_spend(document, 0) || !json_read_array(&document->in, primitives, 0, UINT32_MAX, NULL))
        return false;
    for (const cJSON *primitive = primitives ? primitives->child : NULL; primitive;
         primitive = primitive->next)
        if (!add_primitive(document, primitive, placement, weights, mesh))
            return false;
    return true;
}
