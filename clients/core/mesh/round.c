// Spheres, capsules and cylinders, as outlines that are turned about Y.
#include "clients/core/mesh/solids.h"

// At the finest level, in metres. Large spheres get more segments, since players walk on them.
#define TOLERANCE 0.01
#define FEWEST_SEGMENTS 32
#define MOST_SEGMENTS 256

// A point of an outline, in the XY plane. Outlines run from top to bottom.
typedef struct ring {
    vec3 point, normal;
    double along; // the outline
} ring;

// A multiple of four, so that a vertex lies on each axis.
static uint32_t segments_for(const orr_mesh *mesh, double radius)
{
    double finest = clamp(PI * sqrt(radius / TOLERANCE), FEWEST_SEGMENTS, MOST_SEGMENTS);
    return 4 * (uint32_t)ceil(finest / (4 << mesh->level));
}

static void put_ring(orr_mesh *mesh, ring r, uint32_t segments, double radius)
{
    for (uint32_t i = 0; i <= segments; i++) {
        // The seam's two vertices differ only in their UVs.
        double turn = 2 * PI * (i % segments) / segments, x = sin(turn), z = cos(turn);
        mesh_put_vertex(mesh, &(mesh_vertex){{r.point.x * x, r.point.y, r.point.x * z},
                                             {r.normal.x * x, r.normal.y, r.normal.x * z},
                                             {2 * PI * radius * i / segments, r.along}});
    }
}

static bool put_turned(orr_mesh *mesh, const ring *rings, uint32_t count, uint32_t segments, double radius)
{
    if (!mesh_reserve(mesh, count * (segments + 1), 2 * count * segments))
        return false;
    put_ring(mesh, rings[0], segments, radius);
    for (uint32_t i = 1; i < count; i++) {
        uint32_t below = mesh->vertex_count, above = below - (segments + 1);
        put_ring(mesh, rings[i], segments, radius);
        // Two rings in one place make a crease, or are a sphere's equator.
        if (is_zero(sub(rings[i].point, rings[i - 1].point)))
            continue;
        for (uint32_t j = 0; j < segments; j++) {
            if (rings[i].point.x > 0)
                mesh_put_triangle(mesh, above + j, below + j, below + j + 1);
            if (rings[i - 1].point.x > 0)
                mesh_put_triangle(mesh, above + j, below + j + 1, above + j + 1);
        }
    }
    mesh->error = maximum(mesh->error, radius * square(sin(PI / segments)));
    return true;
}

bool mesh_put_capsule(orr_mesh *mesh, double radius, double height)
{
    ring rings[MOST_SEGMENTS / 2 + 2];
    uint32_t segments = segments_for(mesh, radius), quarter = segments / 4, last = 2 * quarter + 1;
    double half_axis = maximum(height / 2 - radius, 0);
    for (uint32_t i = 0; i <= quarter; i++) {
        double from_pole = PI / 2 * i / quarter, along = radius * from_pole;
        vec3 normal = {sin(from_pole), i < quarter ? cos(from_pole) : 0, 0};
        vec3 point = {radius * normal.x, half_axis + radius * normal.y, 0};
        rings[i] = (ring){point, normal, along};
        rings[last - i] =
            (ring){{point.x, -point.y, 0}, {normal.x, -normal.y, 0}, PI * radius + 2 * half_axis - along};
    }
    return put_turned(mesh, rings, last + 1, segments, radius);
}

bool mesh_put_cylinder(orr_mesh *mesh, double radius, double height)
{
    double top = height / 2;
    const ring rings[] = {
        {{0, top, 0}, {0, 1, 0}, 0},
        {{radius, top, 0}, {0, 1, 0}, radius},
        {{radius, top, 0}, {1, 0, 0}, radius},
        {{radius, -top, 0}, {1, 0, 0}, radius + height},
        {{radius, -top, 0}, {0, -1, 0}, radius + height},
        {{0, -top, 0}, {0, -1, 0}, 2 * radius + height},
    };
    return put_turned(mesh, rings, sizeof rings / sizeof *rings, segments_for(mesh, radius), radius);
}
