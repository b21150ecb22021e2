#include "clients/core/mesh/mesh.h"

#include <stdlib.h>

// Keeps every array's size within 32 bits.
#define MAX_ITEMS (1u << 26)
// About a pixel on a screen that is 1,080 high.
#define UNSEEN_RADIANS 0.001

orr_mesh *orr_mesh_create(int32_t convention, uint32_t level)
{
    orr_mesh *mesh = is_convention(convention) && level < ORR_MESH_LEVELS ? malloc(sizeof *mesh) : NULL;
    if (mesh)
        *mesh = (orr_mesh){.convention = convention, .level = level, .rotation = UNROTATED};
    return mesh;
}

void orr_mesh_destroy(orr_mesh *mesh)
{
    if (!mesh)
        return;
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->uvs);
    free(mesh->relief);
    free(mesh->indices);
    free(mesh);
}

static bool grow_floats(float **array, size_t count)
{
    float *grown = realloc(*array, count * sizeof *grown);
    if (grown)
        *array = grown;
    return grown != NULL;
}

static bool reserve_vertices(orr_mesh *mesh, uint32_t more)
{
    if (more <= mesh->vertex_capacity - mesh->vertex_count)
        return true;
    size_t room = (size_t)mesh->vertex_count * 2 + more;
    if (room > MAX_ITEMS || !grow_floats(&mesh->positions, 3 * room) ||
        !grow_floats(&mesh->normals, 3 * room) || !grow_floats(&mesh->uvs, 2 * room) ||
        !grow_floats(&mesh->relief, 2 * room))
        return false;
    mesh->vertex_capacity = (uint32_t)room;
    return true;
}

static bool reserve_indices(orr_mesh *mesh, uint32_t more)
{
    if (more <= mesh->index_capacity - mesh->index_count)
        return true;
    size_t room = (size_t)mesh->index_count * 2 + more;
    uint32_t *grown = room <= 3 * MAX_ITEMS ? realloc(mesh->indices, room * sizeof *grown) : NULL;
    if (!grown)
        return false;
    mesh->indices = grown;
    mesh->index_capacity = (uint32_t)room;
    return true;
}

bool mesh_reserve(orr_mesh *mesh, uint32_t vertices, uint32_t triangles)
{
    return reserve_vertices(mesh, vertices) && reserve_indices(mesh, 3 * triangles);
}

static void put_vector(const orr_mesh *mesh, float *to, vec3 v)
{
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)(mesh->convention == ORR_FOR_UNITY ? -v.z : v.z);
}

uint32_t mesh_put_vertex(orr_mesh *mesh, const mesh_vertex *vertex)
{
    assert(mesh->vertex_count < mesh->vertex_capacity);
    size_t at = mesh->vertex_count;
    put_vector(mesh, mesh->positions + 3 * at, add(mesh->position, rotate(mesh->rotation, vertex->position)));
    put_vector(mesh, mesh->normals + 3 * at, rotate(mesh->rotation, vertex->normal));
    for (size_t i = 0; i < 2; i++) {
        mesh->uvs[2 * at + i] = (float)vertex->uv[i];
        mesh->relief[2 * at + i] = (float)vertex->relief[i];
    }
    return mesh->vertex_count++;
}

// Unity's mirrored axes show the same picture, so its order is Godot's.
void mesh_put_triangle(orr_mesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    assert(mesh->index_count + 3 <= mesh->index_capacity);
    bool clockwise = mesh->convention != ORR_FOR_OPENGL;
    mesh->indices[mesh->index_count++] = a;
    mesh->indices[mesh->index_count++] = clockwise ? c : b;
    mesh->indices[mesh->index_count++] = clockwise ? b : c;
}

uint32_t orr_mesh_vertex_count(const orr_mesh *mesh)
{
    return mesh->vertex_count;
}

const float *orr_mesh_positions(const orr_mesh *mesh)
{
    return mesh->positions;
}

const float *orr_mesh_normals(const orr_mesh *mesh)
{
    return mesh->normals;
}

const float *orr_mesh_uvs(const orr_mesh *mesh)
{
    return mesh->uvs;
}

const float *orr_mesh_relief(const orr_mesh *mesh)
{
    return mesh->relief;
}

uint32_t orr_mesh_index_count(const orr_mesh *mesh)
{
    return mesh->index_count;
}

const uint32_t *orr_mesh_indices(const orr_mesh *mesh)
{
    return mesh->indices;
}

double orr_mesh_distance(const orr_mesh *mesh)
{
    return mesh->error / UNSEEN_RADIANS;
}
