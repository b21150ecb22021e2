// The boxes, spheres, capsules and cylinders of OMI_physics_shape, as triangles.
#pragma once

#include "proto/assets/gltf_data.h"
#include "proto/assets/gltf_transform.h"

typedef enum gltf_shape_type {
    GLTF_BOX,
    GLTF_SPHERE,
    GLTF_CAPSULE,
    GLTF_CYLINDER,
    GLTF_CONVEX, // this and the next name a mesh
    GLTF_TRIMESH,
} gltf_shape_type;

// `sizes` is the shape's member that its type names.
bool gltf_add_primitive(gltf_document *document, gltf_shape_type type, const cJSON *sizes,
                        const transform *world, triangle_mesh *mesh);
