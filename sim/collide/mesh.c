#include "sim/collide/mesh_faces.h"

#include <stdlib.h>

#include "sim/math/error.h"
#include "sim/math/mix.h"

// Two faces that fall away from each other by less than this, as a sine, meet in a seam.
#define FLAT_FOLD 0.02
#define RIM_FOLD 2

static vec3 corner_of(const mesh *m, uint32_t face, uint32_t corner)
{
    return m->points[m->faces[face].corners[corner % 3]];
}

// Twice its area long, or ZERO for a needle, which has no normal worth the name.
static vec3 area_of(const orr_shape *def, uint32_t index)
{
    const uint32_t *corners = def->triangles[index].corners;
    vec3 ab = sub(def->points[corners[1]], def->points[corners[0]]);
    vec3 ac = sub(def->points[corners[2]], def->points[corners[0]]);
    vec3 area = cross(ab, ac);
    return length(area) > maximum(1e-7 * maximum(length_squared(ab), length_squared(ac)), 1e-11) ? area
                                                                                                 : ZERO;
}

static aabb bounds_of(const vec3 *points, const uint32_t corners[3])
{
    return aabb_merged(aabb_between(points[corners[0]], points[corners[1]]),
                       (aabb){points[corners[2]], points[corners[2]]});
}

static bool list_faces(mesh *m, const orr_shape *def)
{
    tree_item *items = malloc(((size_t)def->triangle_count + 1) * sizeof *items);
    m->faces = malloc(((size_t)def->triangle_count + 1) * sizeof *m->faces);
    if (!items || !m->faces) {
        free(items);
        return false;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < def->triangle_count; i++)
        if (!is_zero(area_of(def, i)))
            items[count++] = (tree_item){aabb_center(bounds_of(def->points, def->triangles[i].corners)), i};
    order_for_tree(items, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = def->triangles[items[i].index].corners;
        vec3 area = area_of(def, items[i].index);
        m->faces[i] = (mesh_face){
            unit_or(area, Y_AXIS), {corners[0], corners[1], corners[2]}, {RIM_FOLD, RIM_FOLD, RIM_FOLD}};
        m->face_size += sqrt(length(area)) / count;
    }
    m->face_count = count;
    free(items);
    return true;
}

static void set_plane(four_planes *to, uint32_t lane, vec3 normal, vec3 point)
{
    set_lane(&to->normal, lane, normal);
    to->offset[lane] = (float)dot(normal, point);
}

static bool index_faces(mesh *m)
{
    char *memory = m->plane_memory = calloc(m->face_count / 4 + 2, sizeof *m->planes);
    if (!memory || !reserve_tree_for(&m->tree, m->face_count))
        return false;
    m->planes = (void *)(memory + CACHE_LINE - (uintptr_t)memory % CACHE_LINE);
    for (uint32_t i = 0; i < m->face_count; i++) {
        vec3 normal = m->faces[i].normal;
        set_tree_item(&m->tree, i, bounds_of(m->points, m->faces[i].corners));
        set_plane(&m->planes[i / 4].face, i % 4, normal, corner_of(m, i, 0));
        for (uint32_t edge = 0; edge < 3; edge++) {
            vec3 outward = cross(sub(corner_of(m, i, edge + 1), corner_of(m, i, edge)), normal);
            set_plane(&m->planes[i / 4].edges[edge], i % 4, unit_or(outward, ZERO), corner_of(m, i, edge));
        }
    }
    finish_tree(&m->tree);
    return true;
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
    if (!list_faces(m, def))
        return out_of_memory(error);
    if (m->face_count == 0)
        return refuse(error, ORR_INVALID, "triangles", "has none with an area");
    return index_faces(m) && find_seams(m) ? ORR_OK : out_of_memory(error);
}

void release_mesh(mesh *m)
{
    if (m) {
        free(m->faces);
        free(m->plane_memory);
        release_tree(&m->tree);
    }
    free(m);
}

double mesh_face_size(const mesh *m)
{
    return m->face_size;
}
