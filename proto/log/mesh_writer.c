#include "proto/log/mesh_writer.h"

#include "proto/base/digest.h"
#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

// A smaller one stays where it is, and is easier to read there.
#define MIN_MESH_BYTES 1024
// Slots are filled in turn, and from the first again after this much, which bounds what a reader holds.
#define BYTES_PER_ROUND (64u << 20)

#define REFERENCE_START "{\"mesh_slot\":"
#define NUMBER_LIST_BYTES "0123456789,.-+eE[]"

typedef struct mesh_slot {
    uint8_t digest[SHA256_BYTES];
    uint64_t last_line; // that named it
} mesh_slot;

struct mesh_writer {
    mesh_slot *slots;
    size_t count, capacity, next;
    uint8_t (*header_digests)[SHA256_BYTES];
    size_t header_count, header_capacity;
    size_t round_bytes;
    uint64_t line; // counts those that hold a mesh
    json_writer mesh, shared;
};

mesh_writer *mesh_writer_create(void)
{
    return allocate(1, sizeof(mesh_writer));
}

void mesh_writer_destroy(mesh_writer *writer)
{
    if (!writer)
        return;
    free(writer->slots);
    free(writer->header_digests);
    json_writer_free(&writer->mesh);
    json_writer_free(&writer->shared);
    free(writer);
}

// NULL unless `text` starts with `prefix`.
static const char *skip(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// A list of numbers under either key, with the comma after it. NULL if there is none.
static const char *skip_member(const char *text)
{
    const char *list = skip(text, "\"points\":[");
    if (!list)
        list = skip(text, "\"triangles\":[");
    return list ? list + strspn(list, NUMBER_LIST_BYTES) : NULL;
}

// The next object of only `points` and `triangles`, or NULL. Such text can't be inside a string, where its
// quotes would be escaped.
static const char *find_mesh(const char *text, const char **end)
{
    for (const char *at = text; (at = strstr(at, "s\":[[")); at++) {
        const char *start = memrchr(text, '{', (size_t)(at - text));
        const char *second = start ? skip_member(start + 1) : NULL;
        const char *close = second ? skip_member(second) : NULL;
        if (close && *close == '}' && close - start >= MIN_MESH_BYTES) {
            *end = close + 1;
            return start;
        }
        text = at;
    }
    return NULL;
}

static size_t fill_next_slot(mesh_writer *writer, const uint8_t *digest, size_t mesh_bytes)
{
    size_t slot = writer->next;
    if (slot == writer->count) {
        writer->slots = grow_array(writer->slots, &writer->capacity, slot + 1, sizeof *writer->slots);
        writer->slots[writer->count++].last_line = 0;
    }
    memcpy(writer->slots[slot].digest, digest, SHA256_BYTES);
    writer->round_bytes += mesh_bytes;
    if (++writer->next == LOG_MESH_SLOTS || writer->round_bytes > BYTES_PER_ROUND)
        writer->next = writer->round_bytes = 0;
    return slot;
}

void mesh_writer_adopt(mesh_writer *writer, const char *mesh)
{
    uint8_t digest[SHA256_BYTES];
    digest_sha256(digest, mesh);
    writer->next = writer->count;
    fill_next_slot(writer, digest, strlen(mesh));
}

static void take_mesh(mesh_writer *writer, const char *start, const char *end)
{
    writer->mesh.size = 0;
    json_append(&writer->mesh, start, (size_t)(end - start));
}

void mesh_writer_note_header(mesh_writer *writer, const char *header)
{
    for (const char *mesh, *end = header; (mesh = find_mesh(end, &end));) {
        take_mesh(writer, mesh, end);
        writer->header_digests = grow_array(writer->header_digests, &writer->header_capacity,
                                            writer->header_count + 1, SHA256_BYTES);
        digest_sha256(writer->header_digests[writer->header_count++], json_text(&writer->mesh));
    }
    json_writer_free(&writer->mesh);
}

static bool is_in_header(const mesh_writer *writer, const uint8_t *digest)
{
    for (size_t i = 0; i < writer->header_count; i++)
        if (memcmp(writer->header_digests[i], digest, SHA256_BYTES) == 0)
            return true;
    return false;
}

static void write_mesh_line(json_writer *out, mesh_writer *writer, size_t slot)
{
    json_begin_object(out, NULL);
    json_string(out, "type", "mesh");
    json_uint(out, "slot", slot);
    if (is_in_header(writer, writer->slots[slot].digest)) {
        char digest[BASE64_LENGTH(SHA256_BYTES) + 1];
        base64_write(digest, writer->slots[slot].digest, SHA256_BYTES);
        json_string(out, "in_header", digest);
    } else {
        json_raw(out, "mesh", json_text(&writer->mesh));
    }
    json_end_object(out);
    json_end_line(out);
}

// False if the present line needs every slot for other meshes.
static bool find_slot(mesh_writer *writer, json_writer *mesh_lines, size_t *slot)
{
    uint8_t digest[SHA256_BYTES];
    digest_sha256(digest, json_text(&writer->mesh));
    for (*slot = 0; *slot < writer->count; ++*slot)
        if (memcmp(writer->slots[*slot].digest, digest, sizeof digest) == 0)
            return true;
    while (writer->next < writer->count && writer->slots[writer->next].last_line == writer->line)
        writer->next++;
    if (writer->next == LOG_MESH_SLOTS) {
        writer->next = 0;
        return false;
    }
    *slot = fill_next_slot(writer, digest, writer->mesh.size);
    write_mesh_line(mesh_lines, writer, *slot);
    return true;
}

// Returns how many bytes the reference stands for.
static size_t write_reference(mesh_writer *writer, json_writer *mesh_lines)
{
    size_t slot;
    if (!find_slot(writer, mesh_lines, &slot)) {
        json_append(&writer->shared, writer->mesh.text, writer->mesh.size);
        return 0;
    }
    writer->slots[slot].last_line = writer->line;
    json_append(&writer->shared, REFERENCE_START, strlen(REFERENCE_START));
    json_uint(&writer->shared, NULL, slot);
    json_end_object(&writer->shared);
    return writer->mesh.size;
}

void mesh_writer_share(mesh_writer *writer, json_writer *line, json_writer *mesh_lines)
{
    if (line->size < MIN_MESH_BYTES)
        return;
    const char *rest = json_text(line), *end, *mesh = find_mesh(rest, &end);
    // Game data may look like a reference, and then the line is left as it is.
    if (!mesh || strstr(rest, REFERENCE_START))
        return;
    writer->line++;
    size_t mesh_bytes = 0;
    for (; mesh; rest = end, mesh = find_mesh(rest, &end)) {
        json_append(&writer->shared, rest, (size_t)(mesh - rest));
        take_mesh(writer, mesh, end);
        mesh_bytes += write_reference(writer, mesh_lines);
    }
    json_append(&writer->shared, rest, strlen(rest) - strlen("}\n"));
    json_uint(&writer->shared, "mesh_bytes", mesh_bytes);
    json_end_object(&writer->shared);
    json_end_line(&writer->shared);
    json_writer_free(line);
    json_writer_free(&writer->mesh);
    *line = writer->shared;
    writer->shared = (json_writer){0};
}
