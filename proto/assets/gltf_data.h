// A glTF document's container, buffers and accessors: from indices to numbers.
#pragma once

#include "proto/assets/mesh.h"
#include "proto/base/memory.h"

typedef enum gltf_list {
    GLTF_SCENES,
    GLTF_NODES,
    GLTF_MESHES,
    GLTF_SKINS,
    GLTF_ACCESSORS,
    GLTF_VIEWS,
    GLTF_BUFFERS,
    GLTF_SHAPES, // of OMI_physics_shape, and only if colliders are wanted
    GLTF_LIST_COUNT,
} gltf_list;

typedef struct gltf_document {
    json_reader in;
    cJSON *root;
    const char *path;
    const cJSON **items[GLTF_LIST_COUNT]; // because cJSON finds an array's item by walking to it
    uint32_t counts[GLTF_LIST_COUNT];
    const char *chunk; // a GLB's binary part
    size_t chunk_size;
    byte_buffer *buffers; // each is loaded when it is first used
    uint64_t work;        // see gltf_spend
    arena memory;
} gltf_document;

// Close it whatever the result.
bool gltf_open(const mesh_source *source, gltf_document *document, json_error *error);
void gltf_close(gltf_document *document);

static inline const cJSON *gltf_extension(const cJSON *object, const char *name)
{
    return json_get(json_get(object, "extensions"), name);
}

// Reads `value` as an index into a list.
bool gltf_index(const gltf_document *document, gltf_list list, const cJSON *value, uint32_t *index);
// The object that `object[key]` is the index of, or NULL after failing.
const cJSON *gltf_follow(const gltf_document *document, const cJSON *object, const char *key, gltf_list list);

// Counts numbers read against a limit, since instances and morph targets let a small file ask for many.
bool gltf_spend(gltf_document *document, uint64_t numbers);

// The `width` numbers of each of an accessor's elements, or NULL after failing. Free them.
double *gltf_read_accessor(gltf_document *document, const cJSON *accessor, uint32_t width, uint32_t *count);
// Likewise for the accessor that `object[key]` is the index of. Unless `*count` is 0, it must have that many.
double *gltf_read_attribute(gltf_document *document, const cJSON *object, const char *key, uint32_t width,
                            uint32_t *count);
