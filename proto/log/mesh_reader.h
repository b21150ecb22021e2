// Puts meshes back into the lines that name them by slot. See mesh_writer.h.
#pragma once

#include "proto/log/index.h"

// Start from zeroes, and the header.
typedef struct mesh_reader {
    const cJSON *header;
    struct header_mesh *header_meshes; // listed when one is first needed
    size_t header_count, header_capacity;
    struct logged_mesh *slots;
    size_t count, capacity;
    log_index *index; // set it once lines have been skipped, whose meshes it then finds
} mesh_reader;

void mesh_reader_free(mesh_reader *reader);

// Notes a `mesh` line, which has that number.
bool mesh_reader_add(mesh_reader *reader, const json_reader *in, uint64_t line);
// What a slot holds just before that line, as JSON, or NULL.
const char *mesh_reader_find(mesh_reader *reader, uint32_t slot, uint64_t line);
// Changes any other line's tree to what it was before its meshes were taken out.
bool mesh_reader_expand(mesh_reader *reader, cJSON *object, uint64_t line, json_error *error);
