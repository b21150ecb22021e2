// Writes each large mesh once, in a `mesh` line that fills a slot. Any line that holds the mesh, however it
// came to, then names the slot instead. mesh_reader.h undoes this, so nothing above the two sees it.
#pragma once

#include "proto/json/writer.h"

#define LOG_MESH_SLOTS 4096

typedef struct mesh_writer mesh_writer;

mesh_writer *mesh_writer_create(void);
void mesh_writer_destroy(mesh_writer *writer);

// The header keeps its meshes, and a `mesh` line then gives only the digest of one.
void mesh_writer_note_header(mesh_writer *writer, const char *header);
// Takes the meshes out of any other whole line. Adds to `mesh_lines` the lines that must be written before
// it.
void mesh_writer_share(mesh_writer *writer, json_writer *line, json_writer *mesh_lines);

// For a log that is continued: notes that its next slot, from 0, holds this.
void mesh_writer_adopt(mesh_writer *writer, const char *mesh);
