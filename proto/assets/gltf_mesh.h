// One glTF mesh's triangles, morphed, skinned and placed.
#pragma once

#include "proto/assets/gltf_data.h"
#include "proto/assets/gltf_transform.h"

typedef struct gltf_placement {
    transform world;         // not used for skinned vertices
    const cJSON *weights;    // the node's, of morph targets; NULL for the mesh's own
    const transform *joints; // each joint's world transform after its inverse bind matrix
    uint32_t joint_count;
} gltf_placement;

bool gltf_add_mesh(gltf_document *document, const cJSON *object, const gltf_placement *placement,
                   triangle_mesh *mesh);
