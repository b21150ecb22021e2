#include "proto/assets/gltf_data.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
    MAX_STRIDE = 252,
    MAX_NUMBERS = 1 << 27,
    LOOKUP_COST = 32, // finding an accessor or a primitive takes about as long as reading this many numbers
};

typedef enum component_type {
    SIGNED_BYTE = 5120,
    UNSIGNED_BYTE,
    SIGNED_SHORT,
    UNSIGNED_SHORT,
    UNSIGNED_INT = 5125,
    FLOAT,
} component_type;

// How numbers lie in a buffer view.
typedef struct layout {
    uint32_t type, count, width;
    bool normalized;
} layout;

static const char *const list_keys[GLTF_LIST_COUNT] = {"scenes",    "nodes",       "meshes",  "skins",
                                                       "accessors", "bufferViews", "buffers", "shapes"};

static uint32_t little_endian(const char *bytes, size_t size)
{
    uint32_t value = 0;
    while (size--)
        value = value << 8 | (unsigned char)bytes[size];
    return value;
}

static bool split_glb(const mesh_source *source, gltf_document *document)
{
    if (source->size < GLB_HEADER_SIZE || little_endian(source->bytes + 4, 4) != 2)
        return json_error_set(document->in.error, ORR_INVALID, "only version 2 of GLB is read");
    size_t declared = little_endian(source->bytes + 8, 4);
    document->in.text = NULL;
    for (size_t at = GLB_HEADER_SIZE, size; at < declared; at += CHUNK_HEADER_SIZE + size) {
        const char *header = source->bytes + at;
        if (source->size - at < CHUNK_HEADER_SIZE ||
            (size = little_endian(header, 4)) > source->size - at - CHUNK_HEADER_SIZE)
            return json_error_set(document->in.error, ORR_INVALID, "the file is cut short");
        if (memcmp(header + 4, "JSON", 4) == 0) {
            document->in.text = header + CHUNK_HEADER_SIZE;
            document->in.size = strnlen(document->in.text, size); // some exporters pad with zeroes
        } else if (memcmp(header + 4, "BIN", 4) == 0) {
            document->chunk = header + CHUNK_HEADER_SIZE;
            document->chunk_size = size;
        }
    }
    return document->in.text || json_error_set(document->in.error, ORR_INVALID, "the GLB has no JSON chunk");
}

static bool index_lists(gltf_document *document, bool colliders)
{
    const cJSON *physics = colliders ? gltf_extension(document->root, "OMI_physics_shape") : NULL;
    for (int list = 0; list < GLTF_LIST_COUNT; list++) {
        const cJSON *array = json_get(list == GLTF_SHAPES ? physics : document->root, list_keys[list]);
        if (!json_read_array(&document->in, array, 0, UINT32_MAX, &document->counts[list]))
            return false;
        const cJSON **item = arena_allocate(&document->memory, document->counts[list], sizeof(const cJSON *));
        document->items[list] = item;
        for (const cJSON *child = array ? array->child : NULL; child; child = child->next)
            if (!json_read_object(&document->in, *item++ = child))
                return false;
    }
    document->buffers =
        arena_allocate(&document->memory, document->counts[GLTF_BUFFERS], sizeof *document->buffers);
    return true;
}

static bool holds_any(const char *name, const char *const *words)
{
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

// Names follow a convention, so one that is not known yet can still be seen to concern only looks or sound.
static bool can_be_read(const char *extension)
{
    if (find_word(WORDS("KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility",
                        "KHR_node_hoverability", "KHR_node_selectability", "KHR_interactivity", "MSFT_lod",
                        "GODOT_single_root"),
                  extension) >= 0)
        return true;
    return !holds_any(extension, WORDS("mesh", "geometry", "primitive", "vertex", "accessor", "buffer")) &&
           holds_any(extension,
                     WORDS("material", "texture", "_image", "_light", "_shader", "_technique", "_packing",
                           "_blend", "_environment", "_camera", "_audio", "_animation", "_xmp"));
}

static bool check_features(const gltf_document *document)
{
    const char *version = cJSON_GetStringValue(json_get(json_get(document->root, "asset"), "version"));
    if (!version || strncmp(version, "2.", 2) != 0)
        return json_error_set(document->in.error, ORR_INVALID, "it is JSON, but not glTF 2");
    const cJSON *required = json_get(document->root, "extensionsRequired");
    for (const cJSON *item = required ? required->child : NULL; item; item = item->next)
        if (cJSON_IsString(item) && !can_be_read(item->valuestring))
            return json_fail(&document->in, item,
                             strstr(item->valuestring, "compression")
                                 ? "%.64s is not read; export without compression"
                                 : "%.64s is not read, and may change the geometry; export without it",
                             item->valuestring);
    return true;
}

bool gltf_open(const mesh_source *source, gltf_document *document, json_error *error)
{
    *document = (gltf_document){.in = {.error = error, .text = source->bytes, .size = source->size},
                                .path = source->path};
    if (source->bytes[0] == 'g' && !split_glb(source, document))
        return false;
    document->in.root = document->root = json_parse(document->in.text, document->in.size, error);
    return document->root && check_features(document) && index_lists(document, source->colliders);
}

void gltf_close(gltf_document *document)
{
    for (uint32_t i = 0; document->buffers && i < document->counts[GLTF_BUFFERS]; i++)
        free(document->buffers[i].bytes);
    arena_free(&document->memory);
    cJSON_Delete(document->root);
}

bool gltf_index(const gltf_document *document, gltf_list list, const cJSON *value, uint32_t *index)
{
    if (!document->counts[list])
        return json_fail(&document->in, value, "refers to \"%s\", but there are none", list_keys[list]);
    return json_read_u32(&document->in, value, 0, document->counts[list] - 1, index);
}

const cJSON *gltf_follow(const gltf_document *document, const cJSON *object, const char *key, gltf_list list)
{
    uint32_t index = 0;
    bool found =
        json_require(&document->in, object, key) && gltf_index(document, list, json_get(object, key), &index);
    return found ? document->items[list][index] : NULL;
}

static char *decode_uri(arena *memory, const char *uri)
{
    char *name = arena_text(memory, uri), *end = name;
    for (; *uri; uri++) {
        bool escaped = uri[0] == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *end++ = (char)(escaped ? strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16) : *uri);
        uri += escaped ? 2 : 0;
    }
    *end = '\0';
    return name;
}

// A model may come from anywhere, and what it names ends up in every welcome, so it stays in its folder.
static bool load_beside(gltf_document *document, const cJSON *uri, const char *text, byte_buffer *buffer)
{
    const char *name = decode_uri(&document->memory, text);
    bool leaves =
        name[0] == '/' || name[0] == '\\' || strstr(name, "../") || strstr(name, "..\\") || strchr(name, ':');
    if (!document->path || leaves)
        return json_fail(&document->in, uri, "\"%.128s\" is not a file beside the model or below it", name);
    char *path = path_beside(document->path, name);
    json_error cause;
    bool loaded =
        read_file(path, buffer, &cause) || json_fail(&document->in, uri, "%s: %s", path, cause.cause);
    free(path);
    return loaded;
}

static bool load_buffer(gltf_document *document, const cJSON *object, byte_buffer *buffer)
{
    const cJSON *uri = json_get(object, "uri");
    const char *text = "";
    if (!uri && document->chunk) {
        *buffer = (byte_buffer){allocate(document->chunk_size, 1), document->chunk_size};
        memcpy(buffer->bytes, document->chunk, buffer->size);
        return true;
    }
    if (!json_require(&document->in, object, "uri") || !json_read_string(&document->in, uri, SIZE_MAX, &text))
        return false;
    if (strncmp(text, "data:", 5) != 0)
        return load_beside(document, uri, text, buffer);
    const char *marker = strstr(text, ";base64,");
    return (marker && decode_base64(marker + 8, buffer)) ||
           json_fail(&document->in, uri, "the data is not base64");
}

static size_t component_size(uint32_t type)
{
    return type >= UNSIGNED_INT ? 4 : type >= SIGNED_SHORT ? 2 : 1;
}

static double read_component(const char *bytes, const layout *form)
{
    size_t size = component_size(form->type);
    uint32_t bits = little_endian(bytes, size);
    if (form->type == FLOAT) {
        float number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    bool is_signed = form->type == SIGNED_BYTE || form->type == SIGNED_SHORT;
    double span = ldexp(1, 8 * (int)size), number = is_signed && bits >= span / 2 ? bits - span : bits;
    return form->normalized ? fmax(number / ((is_signed ? span / 2 : span) - 1), -1) : number;
}

static const byte_buffer *view_buffer(gltf_document *document, const cJSON *view)
{
    const cJSON *object = gltf_follow(document, view, "buffer", GLTF_BUFFERS);
    byte_buffer *buffer = object ? &document->buffers[json_get(view, "buffer")->valueint] : NULL;
    return buffer && (buffer->bytes || load_buffer(document, object, buffer)) ? buffer : NULL;
}

// `holder` has the "bufferView" and the "byteOffset".
static bool read_view(gltf_document *document, const cJSON *holder, const layout *form, double *numbers)
{
    const json_reader *in = &document->in;
    const cJSON *view = gltf_follow(document, holder, "bufferView", GLTF_VIEWS);
    const byte_buffer *buffer = view ? view_buffer(document, view) : NULL;
    uint32_t size = (uint32_t)component_size(form->type), stride = size * form->width, start = 0, offset = 0,
             length = 0;
    if (!buffer || !json_read_u32(in, json_get(view, "byteOffset"), 0, UINT32_MAX, &start) ||
        !json_read_u32(in, json_get(view, "byteLength"), 0, UINT32_MAX, &length) ||
        !json_read_u32(in, json_get(view, "byteStride"), stride, MAX_STRIDE, &stride) ||
        !json_read_u32(in, json_get(holder, "byteOffset"), 0, UINT32_MAX, &offset))
        return false;
    if ((uint64_t)start + length > buffer->size)
        return json_fail(in, view, "runs past the end of its buffer, which has %zu bytes", buffer->size);
    if (offset + (uint64_t)(form->count - 1) * stride + size * form->width > length)
        return json_fail(in, holder, "runs past the end of its buffer view");
    for (size_t i = 0; i < form->count; i++)
        for (size_t j = 0; j < form->width; j++)
            *numbers++ = read_component(buffer->bytes + start + offset + i * stride + j * size, form);
    return true;
}

static bool read_bounded(const json_reader *in, const cJSON *object, const char *key, uint32_t min,
                         uint32_t max, uint32_t *value)
{
    return json_require(in, object, key) && json_read_u32(in, json_get(object, key), min, max, value);
}

// Some elements are replaced by others that lie elsewhere.
static bool apply_sparse(gltf_document *document, const cJSON *sparse, const layout *form, double *numbers)
{
    const json_reader *in = &document->in;
    layout indices = {.width = 1}, values = *form;
    if (!read_bounded(in, sparse, "count", 1, form->count, &indices.count) ||
        !json_require(in, sparse, "indices") || !json_require(in, sparse, "values") ||
        !read_bounded(in, json_get(sparse, "indices"), "componentType", UNSIGNED_BYTE, UNSIGNED_INT,
                      &indices.type))
        return false;
    values.count = indices.count;
    double *places = allocate(values.count, (1 + form->width) * sizeof *places),
           *elements = places + values.count;
    bool read = read_view(document, json_get(sparse, "indices"), &indices, places) &&
                read_view(document, json_get(sparse, "values"), &values, elements);
    for (size_t i = 0; read && i < values.count; i++) {
        read = (places[i] >= 0 && places[i] < form->count) ||
               json_fail(in, sparse, "an index is past the last element");
        if (read)
            memcpy(numbers + (size_t)places[i] * form->width, elements + i * form->width,
                   form->width * sizeof *numbers);
    }
    free(places);
    return read;
}

bool gltf_spend(gltf_document *document, uint64_t numbers)
{
    document->work += numbers + LOOKUP_COST;
    return document->work <= MAX_NUMBERS ||
           json_error_set(document->in.error, ORR_INVALID,
                          "placing its meshes takes more than %d numbers; use fewer instances or vertices",
                          MAX_NUMBERS);
}

double *gltf_read_accessor(gltf_document *document, const cJSON *accessor, uint32_t width, uint32_t *count)
{
    const json_reader *in = &document->in;
    static const char *const types[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    const cJSON *sparse = json_get(accessor, "sparse");
    layout form = {.width = width};
    int32_t ignored;
    if (!json_read_choice(in, json_get(accessor, "type"), WORDS(types[width]), &ignored) ||
        !read_bounded(in, accessor, "componentType", SIGNED_BYTE, FLOAT, &form.type) ||
        !read_bounded(in, accessor, "count", 1, MESH_MAX_POINTS, &form.count) ||
        !json_read_bool(in, json_get(accessor, "normalized"), &form.normalized) ||
        !gltf_spend(document, (uint64_t)form.count * width))
        return NULL;
    double *numbers = allocate(form.count, width * sizeof *numbers);
    *count = form.count;
    if (((sparse && !json_get(accessor, "bufferView")) || read_view(document, accessor, &form, numbers)) &&
        (!sparse || apply_sparse(document, sparse, &form, numbers)))
        return numbers;
    free(numbers);
    return NULL;
}

double *gltf_read_attribute(gltf_document *document, const cJSON *object, const char *key, uint32_t width,
                            uint32_t *count)
{
    uint32_t wanted = *count;
    const cJSON *accessor = gltf_follow(document, object, key, GLTF_ACCESSORS);
    double *numbers = accessor ? gltf_read_accessor(document, accessor, width, count) : NULL;
    if (!numbers || !wanted || wanted == *count)
        return numbers;
    json_fail(&document->in, json_get(object, key), "has %u elements, but those beside it have %u", *count,
              wanted);
    free(numbers);
    return NULL;
}
