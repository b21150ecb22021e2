#include "sim/collide/mesh.h"

#include <stdlib.h>

#include "sim/collide/tree.h"
#include "sim/math/error.h"
#include "sim/math/mix.h"

// Two faces that fall away from each other by less than this, as a sine, meet in a seam.
#define FLAT_FOLD 0.02
#define RIM_FOLD 2

typedef struct mesh_face {
    vec3 normal;
    uint32_t corners[3];
    float folds[3];
} mesh_face;

struct mesh {
    const vec3 *points;
    mesh_face *faces; // the triangles that have an area
    uint32_t face_count;
    tree tree;
};

static vec3 corner_of(const mesh *m, uint32_t face, uint32_t corner)
{
    return m->points[m->faces[face].corners[corner % 3]];
}

static void add_face(mesh *m, const orr_triangle *t)
{
    vec3 a = m->points[t->corners[0]];
    vec3 b = m->points[t->corners[1]];
    vec3 c = m->points[t->corners[2]];
    vec3 area = cross(sub(b, a), sub(c, a));
    double longest = maximum(length_squared(sub(b, a)), length_squared(sub(c, a)));
    // A needle has no normal worth the name.
    if (length(area) <= maximum(1e-7 * longest, 1e-11))
        return;
    set_tree_item(&m->tree, m->face_count, bounds_of_corners(a, b, c));
    m->faces[m->face_count++] = (mesh_face){
        unit_or(area, Y_AXIS), {t->corners[0], t->corners[1], t->corners[2]}, {RIM_FOLD, RIM_FOLD, RIM_FOLD}};
}

// By position, since exporters repeat a point for each normal that it has. Adding 0 turns -0 into 0.
static uint64_t hash_point(vec3 p)
{
    return mix(mix(mix(0, bits_of(p.x + 0.0)), bits_of(p.y + 0.0)), bits_of(p.z + 0.0));
}

// An edge is 3 × its face + the corner that it starts from.
static bool edges_coincide(const mesh *m, uint32_t first, uint32_t second)
{
    vec3 a = corner_of(m, first / 3, first), b = corner_of(m, first / 3, first + 1);
    vec3 c = corner_of(m, second / 3, second), d = corner_of(m, second / 3, second + 1);
    return (is_zero(sub(a, d)) && is_zero(sub(b, c))) || (is_zero(sub(a, c)) && is_zero(sub(b, d)));
}

static void smooth_edge(mesh *m, uint32_t edge, uint32_t twin)
{
    mesh_face *face = &m->faces[edge / 3];
    vec3 start = corner_of(m, edge / 3, edge);
    vec3 along = unit_or(sub(corner_of(m, edge / 3, edge + 1), start), ZERO);
    vec3 beyond = unit_or(flatten(sub(corner_of(m, twin / 3, twin + 2), start), along), ZERO);
    double rise = dot(beyond, face->normal);
    double cosine = dot(beyond, cross(along, face->normal));
    double fold = rise > (cosine > 0 ? -FLAT_FOLD : FLAT_FOLD) ? 0 : 1 - cosine;
    face->folds[edge % 3] = (float)minimum(face->folds[edge % 3], fold);
}

static bool find_seams(mesh *m)
{
    size_t mask = 15;
    while (mask < 4 * (size_t)m->face_count)
        mask = 2 * mask + 1;
    uint32_t *slots = calloc(mask + 1, sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t edge = 0; edge < 3 * m->face_count; edge++) {
        size_t at = (size_t)(hash_point(corner_of(m, edge / 3, edge)) +
                             hash_point(corner_of(m, edge / 3, edge + 1))) &
                    mask;
        while (slots[at] && !edges_coincide(m, edge, slots[at] - 1))
            at = (at + 1) & mask;
        if (slots[at]) {
            smooth_edge(m, edge, slots[at] - 1);
            smooth_edge(m, slots[at] - 1, edge);
        }
        slots[at] = edge + 1;
    }
    free(slots);
    return true;
}

orr_status build_mesh(const orr_shape *def, mesh **built, orr_error *error)
{
    for (uint32_t i = 0; i < 3 * def->triangle_count; i++) {
        if (def->triangles[i / 3].corners[i % 3] >= def->point_count) {
            refuse(error, ORR_INVALID, NULL, "has a corner that is not among the points");
            return blame(error, "triangles", i / 3);
        }
    }
    mesh *m = *built = calloc(1, sizeof *m);
    if (!m)
        return out_of_memory(error);
    m->points = def->points;
    m->faces = malloc(((size_t)def->triangle_count + 1) * sizeof *m->faces);
    m->tree.nodes = malloc((tree_nodes_for(def->triangle_count) + 1) * sizeof *m->tree.nodes);
    if (!m->faces || !m->tree.nodes)
        return out_of_memory(error);
    for (uint32_t i = 0; i < def->triangle_count; i++)
        add_face(m, &def->triangles[i]);
    if (m->face_count == 0)
        return refuse(error, ORR_INVALID, "triangles", "has none with an area");
    build_tree(&m->tree, m->face_count);
    return find_seams(m) ? ORR_OK : out_of_memory(error);
}

void release_mesh(mesh *m)
{
    if (m) {
        free(m->faces);
        free(m->tree.nodes);
    }
    free(m);
}

aabb mesh_face_bounds(const collider *c, uint32_t key)
{
    const mesh *m = c->shape->mesh;
    return bounds_of_corners(corner_of(m, key, 0), corner_of(m, key, 1), corner_of(m, key, 2));
}

void visit_mesh(const collider *c, const aabb *box, triangle_visitor *visit, void *context)
{
    const mesh *m = c->shape->mesh;
    aabb local = mesh_search_box(c, box);
    uint32_t face;
    for (uint32_t cursor = 0; next_in_tree(&m->tree, &local, &cursor, &face);) {
        triangle t = {.normal = to_world(&c->axes, m->faces[face].normal), .key = face};
        for (uint32_t i = 0; i < 3; i++) {
            t.corners[i] = point_to_world(c, corner_of(m, face, i));
            t.folds[i] = m->faces[face].folds[i];
        }
        visit(context, c, &t);
    }
}
