// Points are snapped to an integer grid, where "which side of this plane" has an exact answer, so the
// hull's topology is sound for any input. Its planes then come from the points as they were given.
#include "sim/collide/hull.h"

#include <stdlib.h>
#include <string.h>

#define MAX_POINTS ORR_MAX_HULL_POINTS
#define MAX_FACETS (2 * MAX_POINTS)
#define GRID_REACH 262144.0 // 2^18 each way, so that a determinant fits in 63 bits
#define FLAT_WITHIN 4.0     // grid steps
#define THINNEST 0.0005     // metres
#define UNMERGED UINT16_MAX

typedef struct facet {
    uint16_t corners[3];
    uint16_t face; // that it was merged into
} facet;

typedef struct builder {
    const vec3 *points;
    uint32_t point_count;
    vec3 snapped[MAX_POINTS]; // whole numbers, whose cross products a double holds exactly
    facet facets[MAX_FACETS];
    uint32_t facet_count;
    uint16_t facet_of[MAX_POINTS][MAX_POINTS]; // that has the edge from one point to another
    hull_face faces[MAX_FACETS];
    uint16_t corners[3 * MAX_FACETS];
    uint32_t face_count, corner_count;
} builder;

static vec3 area_of(const vec3 *points, const facet *f)
{
    vec3 first = points[f->corners[0]];
    return cross(sub(points[f->corners[1]], first), sub(points[f->corners[2]], first));
}

// Positive outside the facet, in units of its area.
static int64_t height_over(const builder *b, const facet *f, uint32_t point)
{
    vec3 area = area_of(b->snapped, f);
    vec3 offset = sub(b->snapped[point], b->snapped[f->corners[0]]);
    return (int64_t)area.x * (int64_t)offset.x + (int64_t)area.y * (int64_t)offset.y +
           (int64_t)area.z * (int64_t)offset.z;
}

// Returns the length of a grid step.
static double snap_points(builder *b)
{
    aabb bounds = EMPTY_AABB;
    for (uint32_t i = 0; i < b->point_count; i++)
        bounds = aabb_merged(bounds, (aabb){b->points[i], b->points[i]});
    vec3 half = aabb_half(bounds);
    double step = maximum(component(half, longest_axis(half)), THINNEST) / GRID_REACH;
    for (uint32_t i = 0; i < b->point_count; i++) {
        vec3 v = add_scaled(splat(0.5), sub(b->points[i], aabb_center(bounds)), 1 / step);
        b->snapped[i] = (vec3){floor_to_int(v.x), floor_to_int(v.y), floor_to_int(v.z)};
    }
    return step;
}

// The point furthest from `origin`, once the parts along two unit or zero vectors are taken away.
static uint16_t furthest_point(const builder *b, vec3 origin, vec3 first, vec3 second, vec3 *offset)
{
    uint16_t best = 0;
    *offset = ZERO;
    for (uint32_t i = 0; i < b->point_count; i++) {
        vec3 left = flatten(flatten(sub(b->snapped[i], origin), first), second);
        if (length_squared(left) > length_squared(*offset)) {
            *offset = left;
            best = (uint16_t)i;
        }
    }
    return best;
}

static bool begin_with_tetrahedron(builder *b, double step)
{
    vec3 along, across, out;
    uint16_t p = furthest_point(b, ZERO, ZERO, ZERO, &along);
    uint16_t q = furthest_point(b, b->snapped[p], ZERO, ZERO, &along);
    along = unit_or(along, ZERO);
    uint16_t r = furthest_point(b, b->snapped[p], along, ZERO, &across);
    uint16_t s = furthest_point(b, b->snapped[p], along, unit_or(across, ZERO), &out);
    if (length(out) < maximum(4 * FLAT_WITHIN, THINNEST / step))
        return false;
    if (height_over(b, &(facet){{p, q, r}, 0}, s) > 0) {
        uint16_t held = q;
        q = r;
        r = held;
    }
    const facet first[] = {
        {{p, q, r}, UNMERGED}, {{q, p, s}, UNMERGED}, {{r, q, s}, UNMERGED}, {{p, r, s}, UNMERGED}};
    memcpy(b->facets, first, sizeof first);
    b->facet_count = 4;
    return true;
}

static void index_edges(builder *b)
{
    for (uint32_t i = 0; i < b->facet_count; i++)
        for (int side = 0; side < 3; side++)
            b->facet_of[b->facets[i].corners[side]][b->facets[i].corners[(side + 1) % 3]] = (uint16_t)i;
}

static facet *facet_across(builder *b, const facet *f, int side)
{
    return &b->facets[b->facet_of[f->corners[(side + 1) % 3]][f->corners[side]]];
}

// Replaces the facets that the point sees with a cone from their rim to it.
static void add_point(builder *b, uint16_t point)
{
    facet kept[MAX_FACETS];
    uint32_t count = 0;
    for (const facet *f = b->facets; f < b->facets + b->facet_count; f++) {
        if (height_over(b, f, point) <= 0) {
            kept[count++] = *f;
            continue;
        }
        for (int side = 0; side < 3; side++)
            if (height_over(b, facet_across(b, f, side), point) <= 0)
                kept[count++] = (facet){{f->corners[side], f->corners[(side + 1) % 3], point}, UNMERGED};
    }
    memcpy(b->facets, kept, count * sizeof *kept);
    b->facet_count = count;
    index_edges(b);
}

// Outermost first, so that a point on an edge or a face finds it already there.
static void add_points(builder *b)
{
    bool added[MAX_POINTS] = {false};
    for (uint32_t round = 0; round < b->point_count; round++) {
        uint32_t next = MAX_POINTS;
        for (uint32_t i = 0; i < b->point_count; i++)
            if (!added[i] &&
                (next == MAX_POINTS || length_squared(b->snapped[i]) > length_squared(b->snapped[next])))
                next = i;
        added[next] = true;
        add_point(b, (uint16_t)next);
    }
}

// Grows a face's outline across each edge whose far facet lies in the plane and brings a new corner, or
// fills a notch. The outline so stays one loop.
static uint32_t grow_outline(builder *b, const facet *seed, uint16_t *outline)
{
    vec3 normal = unit_or(area_of(b->snapped, seed), Y_AXIS);
    bool used[MAX_POINTS] = {false};
    uint32_t count = 3;
    for (int i = 0; i < 3; i++)
        used[outline[i] = seed->corners[i]] = true;
    for (uint32_t at = 0, unchanged = 0; unchanged < count; at = (at + 1) % count) {
        uint32_t next = (at + 1) % count;
        facet *f = &b->facets[b->facet_of[outline[next]][outline[at]]];
        uint16_t tip =
            (uint16_t)(f->corners[0] + f->corners[1] + f->corners[2] - outline[at] - outline[next]);
        bool flat = magnitude(dot(normal, sub(b->snapped[tip], b->snapped[outline[0]]))) <= FLAT_WITHIN &&
                    dot(normal, area_of(b->snapped, f)) > 0;
        bool fills_notch = count > 3 && tip == outline[(next + 1) % count];
        if (f->face != UNMERGED || !flat || (used[tip] && !fills_notch)) {
            unchanged++;
            continue;
        }
        if (fills_notch) {
            memmove(outline + next, outline + next + 1, (--count - next) * sizeof *outline);
        } else {
            memmove(outline + at + 2, outline + at + 1, (count++ - at - 1) * sizeof *outline);
            used[outline[at + 1] = tip] = true;
        }
        f->face = seed->face;
        unchanged = 0;
    }
    return count;
}

static void add_face(builder *b, facet *seed)
{
    seed->face = (uint16_t)b->face_count;
    hull_face *face = &b->faces[b->face_count++];
    face->first = (uint16_t)b->corner_count;
    face->count = (uint16_t)grow_outline(b, seed, &b->corners[b->corner_count]);
    b->corner_count += face->count;
    // A sliver's true normal may point anywhere; the grid's is then the one that agrees with the topology.
    vec3 snapped = unit_or(area_of(b->snapped, seed), Y_AXIS);
    vec3 exact = unit_or(area_of(b->points, seed), snapped);
    face->normal = dot(exact, snapped) > 1 - 1e-8 ? exact : snapped;
    face->offset = -DBL_MAX;
    for (uint32_t i = 0; i < b->point_count; i++)
        face->offset = maximum(face->offset, dot(face->normal, b->points[i]));
}

static void merge_facets(builder *b)
{
    for (;;) {
        facet *largest = NULL;
        for (facet *f = b->facets; f < b->facets + b->facet_count; f++)
            if (f->face == UNMERGED && (!largest || length_squared(area_of(b->snapped, f)) >
                                                        length_squared(area_of(b->snapped, largest))))
                largest = f;
        if (!largest)
            return;
        add_face(b, largest);
    }
}

static uint32_t list_edges(const builder *b, const uint16_t *vertex_of, hull_edge *edges)
{
    uint32_t count = 0;
    for (uint32_t face = 0; face < b->face_count; face++) {
        const uint16_t *corners = &b->corners[b->faces[face].first];
        for (uint32_t i = 0; i < b->faces[face].count; i++) {
            uint16_t from = corners[i];
            uint16_t to = corners[(i + 1) % b->faces[face].count];
            if (from < to)
                edges[count++] = (hull_edge){{vertex_of[from], vertex_of[to]},
                                             {(uint16_t)face, b->facets[b->facet_of[to][from]].face}};
        }
    }
    return count;
}

// A pyramid on each face, from the origin.
static double volume_of(const hull *h)
{
    double volume = 0;
    for (const hull_face *face = h->faces; face < h->faces + h->face_count; face++) {
        const uint16_t *corners = h->corners + face->first;
        for (uint32_t i = 2; i < face->count; i++)
            volume +=
                dot(h->vertices[corners[0]], cross(h->vertices[corners[i - 1]], h->vertices[corners[i]]));
    }
    return volume / 6;
}

static hull *pack_hull(const builder *b)
{
    struct packed {
        hull head;
        vec3 vertices[];
    } *packed = malloc(sizeof *packed + b->point_count * sizeof(vec3) + b->face_count * sizeof(hull_face) +
                       b->corner_count * (sizeof(hull_edge) + sizeof(uint16_t)));
    if (!packed)
        return NULL;
    hull_face *faces = (hull_face *)(packed->vertices + b->point_count);
    hull_edge *edges = (hull_edge *)(faces + b->face_count);
    uint16_t *corners = (uint16_t *)(edges + b->corner_count);
    memcpy(faces, b->faces, b->face_count * sizeof *faces);

    uint16_t vertex_of[MAX_POINTS];
    memset(vertex_of, 0xff, sizeof vertex_of);
    uint32_t vertex_count = 0;
    for (uint32_t i = 0; i < b->corner_count; i++) {
        uint16_t point = b->corners[i];
        if (vertex_of[point] == UINT16_MAX) {
            vertex_of[point] = (uint16_t)vertex_count;
            packed->vertices[vertex_count++] = b->points[point];
        }
        corners[i] = vertex_of[point];
    }
    uint32_t edge_count = list_edges(b, vertex_of, edges);
    packed->head = (hull){packed->vertices, faces, edges, corners, vertex_count, b->face_count, edge_count};
    packed->head.volume = volume_of(&packed->head);
    return &packed->head;
}

// Free `*made`, even after a failure.
static orr_status find_facets(const vec3 *points, uint32_t count, builder **made)
{
    *made = NULL;
    if (count < 4 || count > MAX_POINTS)
        return ORR_INVALID;
    builder *b = *made = calloc(1, sizeof *b);
    if (!b)
        return ORR_NO_MEMORY;
    b->points = points;
    b->point_count = count;
    if (!begin_with_tetrahedron(b, snap_points(b)))
        return ORR_INVALID;
    index_edges(b);
    add_points(b);
    return ORR_OK;
}

orr_status build_hull(const vec3 *points, uint32_t count, hull **built)
{
    builder *b;
    orr_status status = find_facets(points, count, &b);
    if (status == ORR_OK) {
        merge_facets(b);
        *built = pack_hull(b);
        status = *built ? ORR_OK : ORR_NO_MEMORY;
    }
    free(b);
    return status;
}

orr_status orr_triangulate_hull(const orr_vec3 *points, uint32_t point_count,
                                uint32_t corners[3 * ORR_MAX_HULL_TRIANGLES], uint32_t *triangle_count)
{
    builder *b;
    orr_status status = find_facets(points, point_count, &b);
    *triangle_count = status == ORR_OK ? b->facet_count : 0;
    for (uint32_t i = 0; i < 3 * *triangle_count; i++)
        corners[i] = b->facets[i / 3].corners[i % 3];
    free(b);
    return status;
}
