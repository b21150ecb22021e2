#include "proto/log/mesh_reader.h"

#include "proto/base/digest.h"
#include "proto/log/mesh_writer.h"
#include "proto/log/tree.h"

#include <stdlib.h>
#include <string.h>

// As text, which is a tenth of the size of a tree.
typedef struct logged_mesh {
    json_writer text;
    uint64_t line; // 0 if the slot is empty
} logged_mesh;

typedef struct header_mesh {
    const cJSON *mesh;
    char digest[BASE64_LENGTH(SHA256_BYTES) + 1];
} header_mesh;

void mesh_reader_free(mesh_reader *reader)
{
    for (size_t i = 0; i < reader->count; i++)
        json_writer_free(&reader->slots[i].text);
    free(reader->slots);
    free(reader->header_meshes);
}

static logged_mesh *get_slot(mesh_reader *reader, uint32_t slot)
{
    reader->slots = grow_array(reader->slots, &reader->capacity, slot + 1, sizeof *reader->slots);
    while (reader->count <= slot)
        reader->slots[reader->count++] = (logged_mesh){0};
    return &reader->slots[slot];
}

static void list_header_meshes(mesh_reader *reader, const cJSON *value)
{
    for (const cJSON *child = value->child; child; child = child->next)
        list_header_meshes(reader, child);
    if (!json_get(value, "points") || !json_get(value, "triangles") || cJSON_GetArraySize(value) != 2)
        return;
    json_writer text = {0};
    uint8_t digest[SHA256_BYTES];
    json_tree(&text, NULL, value);
    digest_sha256(digest, json_text(&text));
    json_writer_free(&text);
    reader->header_meshes = grow_array(reader->header_meshes, &reader->header_capacity,
                                       reader->header_count + 1, sizeof(header_mesh));
    header_mesh *found = &reader->header_meshes[reader->header_count++];
    found->mesh = value;
    base64_write(found->digest, digest, sizeof digest);
}

// NULL after an error.
static const cJSON *find_geometry(mesh_reader *reader, const json_reader *in)
{
    const cJSON *own = json_get(in->root, "mesh");
    const char *digest = cJSON_GetStringValue(json_get(in->root, "in_header"));
    if (!digest)
        return json_require(in, in->root, "mesh") && json_read_object(in, own) ? own : NULL;
    if (!reader->header_count)
        list_header_meshes(reader, reader->header);
    for (size_t i = 0; i < reader->header_count; i++)
        if (strcmp(reader->header_meshes[i].digest, digest) == 0)
            return reader->header_meshes[i].mesh;
    json_fail(in, json_get(in->root, "in_header"), "no mesh of the header has this digest");
    return NULL;
}

bool mesh_reader_add(mesh_reader *reader, const json_reader *in, uint64_t line)
{
    uint32_t slot = 0;
    const cJSON *geometry = find_geometry(reader, in);
    if (!geometry || !json_require(in, in->root, "slot") ||
        !json_read_u32(in, json_get(in->root, "slot"), 0, LOG_MESH_SLOTS - 1, &slot))
        return false;
    logged_mesh *mesh = get_slot(reader, slot);
    json_writer_free(&mesh->text);
    json_tree(&mesh->text, NULL, geometry);
    mesh->line = line;
    return true;
}

const char *mesh_reader_find(mesh_reader *reader, uint32_t slot, uint64_t line)
{
    uint64_t known = get_slot(reader, slot)->line, least = 1;
    source_position place;
    if (reader->index && index_find_mesh(reader->index, slot, line, &place))
        least = place.line + 1;
    if (least > 1 && (known < least || known >= line)) {
        json_error ignored;
        cJSON *object = index_read_line(reader->index, place, &ignored);
        if (object)
            mesh_reader_add(reader, &(json_reader){.root = object, .error = &ignored}, least);
        cJSON_Delete(object);
    }
    logged_mesh *mesh = get_slot(reader, slot);
    return mesh->line >= least && mesh->line < line ? json_text(&mesh->text) : NULL;
}

typedef struct expansion {
    mesh_reader *reader;
    json_reader in;
    uint64_t line, bytes_left;
} expansion;

static bool expand_reference(expansion *job, cJSON *reference)
{
    uint32_t slot = 0;
    if (!json_read_u32(&job->in, reference->child, 0, LOG_MESH_SLOTS - 1, &slot))
        return false;
    const char *text = mesh_reader_find(job->reader, slot, job->line);
    if (!text)
        return json_error_set(job->in.error, ORR_INVALID,
                              "a line is missing or damaged: none before this has the mesh of slot %u", slot);
    size_t size = strlen(text);
    if (size > job->bytes_left)
        return json_error_set(job->in.error, ORR_INVALID, "with its meshes, is longer than 1 GiB");
    job->bytes_left -= size;
    cJSON *mesh = parse_line(text, size, job->in.error);
    if (!mesh)
        return false;
    cJSON *slot_member = reference->child;
    reference->child = mesh->child;
    mesh->child = slot_member;
    cJSON_Delete(mesh);
    return true;
}

static bool expand_children(expansion *job, cJSON *value)
{
    for (cJSON *child = value->child; child; child = child->next) {
        bool is_reference = json_get(child, "mesh_slot") && !child->child->next;
        if (!(is_reference ? expand_reference(job, child) : expand_children(job, child)))
            return false;
    }
    return true;
}

bool mesh_reader_expand(mesh_reader *reader, cJSON *object, uint64_t line, json_error *error)
{
    expansion job = {reader, {.root = object, .error = error}, line, SOURCE_MAX_LINE_BYTES};
    if (!json_get(object, "mesh_bytes"))
        return true;
    cJSON_DeleteItemFromObjectCaseSensitive(object, "mesh_bytes");
    return expand_children(&job, object);
}
