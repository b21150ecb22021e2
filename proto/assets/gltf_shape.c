#include "proto/assets/gltf_shape.h"

#include <math.h>

#define MOST_SIDES 64
#define MIN_SIZE 1e-6

// Rings about Y, from a pole at the top to one at the bottom: x is a radius, and y a height.
typedef struct outline {
    orr_vec3 rings[MOST_SIDES / 2 + 2];
    uint32_t count, sides;
} outline;

// The unit vector that is `index` of `count` equal turns from X toward Y, where `count` is a power of two.
// Halving takes only square roots, which give the same bits on every machine.
static orr_vec3 turned(uint32_t index, uint32_t count)
{
    static const orr_vec3 quarters[] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};
    if (count <= 4)
        return quarters[index % 4];
    if (index % 2 == 0)
        return turned(index / 2, count / 2);
    orr_vec3 sum = vec3_add(turned(index / 2, count / 2), turned(index / 2 + 1, count / 2));
    return vec3_scale(sum, 1 / vec3_length(sum));
}

static outline drum(double radius, double height, uint32_t sides)
{
    return (outline){
        {{0, height / 2}, {radius, height / 2}, {radius, -height / 2}, {0, -height / 2}}, 4, sides};
}

static outline capsule(double radius, double height, uint32_t sides)
{
    outline made = {.count = sides / 2 + 2, .sides = sides};
    for (uint32_t i = 0; i <= sides / 4; i++) {
        orr_vec3 way = turned(sides / 4 - i, sides);
        made.rings[i] = (orr_vec3){radius * way.x, fmax(height / 2 - radius, 0) + radius * way.y};
        made.rings[made.count - 1 - i] = (orr_vec3){made.rings[i].x, -made.rings[i].y};
    }
    return made;
}

// Triangles that collapse at a pole, or at a sphere's equator, are dropped later with all such.
static bool add_outline(gltf_document *document, const outline *form, const transform *world,
                        triangle_mesh *mesh)
{
    uint32_t base = (uint32_t)mesh->point_count, sides = form->sides;
    bool mirrored = transform_determinant(world) < 0;
    bool added = gltf_spend(document, 16 * (uint64_t)form->count * sides);
    for (uint32_t i = 0; added && i < form->count * sides; i++) {
        orr_vec3 ring = form->rings[i / sides], way = turned(i % sides, sides);
        added =
            mesh_add_point(mesh, transform_point(world, (orr_vec3){ring.x * way.y, ring.y, ring.x * way.x}),
                           document->in.error);
    }
    for (uint32_t i = 0; added && i < (form->count - 1) * sides; i++) {
        uint32_t here = base + i, next = here - i % sides + (i + 1) % sides;
        uint32_t left = mirrored ? next : here, right = mirrored ? here : next;
        added = mesh_add_triangle(mesh, left, left + sides, right + sides, document->in.error) &&
                mesh_add_triangle(mesh, left, right + sides, right, document->in.error);
    }
    return added;
}

// A drum of four sides, whose corners are taken from the axes to the diagonals.
static bool add_box(gltf_document *document, const cJSON *sizes, const transform *world, triangle_mesh *mesh)
{
    double size[3] = {1, 1, 1};
    if (!json_check_keys(&document->in, sizes, WORDS("size", "extensions", "extras")) ||
        !json_read_doubles(&document->in, json_get(sizes, "size"), 3, 0, MESH_MAX_COORDINATE, size))
        return false;
    outline form = drum(0.5, size[1], 4);
    transform place =
        transform_product(world, (transform){{size[0], 0, -size[2]}, {0, 1, 0}, {size[0], 0, size[2]}});
    return add_outline(document, &form, &place, mesh);
}

bool gltf_add_primitive(gltf_document *document, gltf_shape_type type, const cJSON *sizes,
                        const transform *world, triangle_mesh *mesh)
{
    if (type == GLTF_BOX)
        return add_box(document, sizes, world, mesh);
    // As Godot writes them: a capsule's height is from end to end.
    const json_reader *in = &document->in;
    double radius = 0.5, height = type == GLTF_SPHERE ? 0 : 2;
    if (!json_check_keys(in, sizes, WORDS("radius", "height", "extensions", "extras")) ||
        !json_read_double(in, json_get(sizes, "radius"), MIN_SIZE, MESH_MAX_COORDINATE, &radius) ||
        !json_read_double(in, json_get(sizes, "height"), 0, MESH_MAX_COORDINATE, &height))
        return false;
    uint32_t sides =
        radius * fmax(vec3_length(world->x), vec3_length(world->z)) > 1 ? MOST_SIDES : MOST_SIDES / 2;
    outline form = (type == GLTF_CYLINDER ? drum : capsule)(radius, height, sides);
    return add_outline(document, &form, world, mesh);
}
