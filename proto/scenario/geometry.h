// The shapes that are made of points: written inline, named in `meshes`, or taken from a file.
#pragma once

#include "proto/assets/mesh.h"
#include "proto/scenario/parts.h"

// While a scenario's file is read: each model and each hull is made once, however many entities use it.
typedef struct geometry_cache geometry_cache;

// Meshes from files join the named ones of `plan`.
geometry_cache *geometry_cache_create(scenario *plan);
void geometry_cache_destroy(geometry_cache *cache);

bool mesh_read(const part_reader *in, const cJSON *value, orr_shape *shape);
// A list of points, or any mesh.
bool hull_read(const part_reader *in, const cJSON *value, orr_shape *shape);

// Once the scenario is read: builds each hull and mesh once, for all its matches, and names the inline meshes
// whose copies would be bulky, so that those are written once too.
void share_geometry(scenario *plan);

void points_write(json_writer *out, const char *key, const orr_shape *shape);
// The member "mesh": its name if `plan` holds it. `plan` may be NULL.
void mesh_write(json_writer *out, const scenario *plan, const orr_shape *shape);
