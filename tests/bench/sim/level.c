// The mesh level: hills all round the planet, with the obstacles built in.

#include <math.h>
#include <stdlib.h>

#include "tests/bench/sim/scene.h"

// Along a side of the cube that is blown up into the ground. With 4,000 obstacles, 100,492 triangles.
#define CELLS 71
#define FOOTING 1.0 // how far an obstacle goes into the ground

double hill_height(const scene *layout, orr_vec3 up)
{
    orr_vec3 phase = add_scaled((orr_vec3){0}, up, layout->radius * 2 * M_PI / HILL_LENGTH);
    return 1 + HILL_HEIGHT * (3 + sin(phase.x) + sin(phase.y + 1) + sin(phase.z + 2)) / 6;
}

// Counter-clockwise from outside.
static void add_quad(level *mesh, orr_vec3 *points, const uint32_t corners[4])
{
    uint32_t first = (uint32_t)(points - mesh->points);
    for (int half = 1; half <= 2; half++)
        mesh->triangles[mesh->triangle_count++] =
            (orr_triangle){{first + corners[0], first + corners[half], first + corners[half + 1]}};
}

static orr_vec3 ground_point(const scene *layout, uint32_t face, double u, double v, uint32_t cells)
{
    double along[3], side = face < 3 ? 1 : -1;
    along[face % 3] = side * tan(M_PI / 4);
    along[(face + 1) % 3] = side * tan(M_PI / 4 * ((2 * u - cells) / cells));
    along[(face + 2) % 3] = tan(M_PI / 4 * ((2 * v - cells) / cells));
    orr_vec3 up = unit((orr_vec3){along[0], along[1], along[2]});
    return add_scaled((orr_vec3){0}, up, layout->radius + hill_height(layout, up));
}

static void add_ground(scene *layout, uint32_t face, uint32_t cells)
{
    level *mesh = &layout->level;
    for (uint32_t u = 0; u <= cells; u++) {
        for (uint32_t v = 0; v <= cells; v++) {
            orr_vec3 *point = &mesh->points[mesh->point_count++];
            *point = ground_point(layout, face, u, v, cells);
            if (u < cells && v < cells)
                add_quad(mesh, point, (uint32_t[]){0, cells + 1, cells + 2, 1});
        }
    }
}

static void add_obstacle(scene *layout, const spot *place)
{
    static const uint32_t sides[][4] = {{2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    level *mesh = &layout->level;
    orr_vec3 *points = &mesh->points[mesh->point_count];
    const double half = OBSTACLE_WIDTH / 2;
    for (int i = 0; i < 8; i++)
        points[i] = point_at(
            place, layout->radius + hill_height(layout, place->up),
            (orr_vec3){i & 1 ? half : -half, i & 2 ? place->height : -FOOTING, i & 4 ? half : -half});
    mesh->point_count += 8;
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++)
        add_quad(mesh, points, sides[i]);
}

void build_level(scene *layout)
{
    uint32_t cells = (uint32_t)(CELLS * layout->radius / PLANET_RADIUS);
    size_t most = 12 * (size_t)(cells + 1) * (cells + 1) + 10 * (size_t)layout->counts[OBSTACLES];
    layout->level.points = calloc(most, sizeof(orr_vec3));
    layout->level.triangles = calloc(most, sizeof(orr_triangle));
    for (uint32_t face = 0; face < 6; face++)
        add_ground(layout, face, cells);
    for (uint32_t i = 0; i < layout->counts[OBSTACLES]; i++)
        add_obstacle(layout, &layout->spots[OBSTACLES][i]);
    layout->counts[OBSTACLES] = 0;
}
