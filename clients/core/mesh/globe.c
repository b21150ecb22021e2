#include "clients/core/mesh/globe.h"

#include <stdlib.h>

// How far the finest triangles of a bare planet sag below its sphere, in metres.
#define BARE_SAG 0.002

static bool read_whole(double number, uint32_t *whole)
{
    *whole = (uint32_t)clamp(number, 0, UINT32_MAX);
    return *whole == number;
}

static bool read_terrain(const double *numbers, orr_terrain_def *terrain)
{
    terrain->type = numbers[ORR_PLANET_COLUMNS] > 0 ? ORR_TERRAIN_HEIGHT_MAP : ORR_TERRAIN_NOISE;
    terrain->height = numbers[ORR_PLANET_HEIGHT];
    terrain->cell_size = numbers[ORR_PLANET_CELL_SIZE];
    terrain->wavelength = numbers[ORR_PLANET_WAVELENGTH];
    terrain->roughness = numbers[ORR_PLANET_ROUGHNESS];
    return read_whole(numbers[ORR_PLANET_SEED], &terrain->seed) &&
           read_whole(numbers[ORR_PLANET_OCTAVES], &terrain->octaves) &&
           read_whole(numbers[ORR_PLANET_COLUMNS], &terrain->columns);
}

static const char *make_world(globe *g, uint32_t seed, orr_planet_def planet, const uint8_t *bytes,
                              uint32_t sample_count)
{
    uint16_t *samples = malloc(((size_t)sample_count + 1) * sizeof *samples);
    if (!samples)
        return NO_MEMORY;
    for (size_t i = 0; i < sample_count; i++)
        samples[i] = (uint16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8);
    planet.terrain.samples = samples;
    planet.terrain.sample_count = sample_count;
    orr_world_def def = orr_default_world_def();
    def.seed = seed;
    def.limits = (orr_limits){0};
    def.planets = &planet;
    def.planet_count = 1;
    orr_error error;
    g->world = orr_create_world(&def, &error);
    free(samples);
    if (g->world)
        return NULL;
    return error.status == ORR_NO_MEMORY
               ? NO_MEMORY
               : "the planet's numbers are out of range, or do not fit its height map";
}

const char *globe_open(globe *g, uint32_t seed, const double *numbers, uint32_t number_count,
                       const uint8_t *samples, uint32_t byte_count)
{
    bool is_bare = number_count == ORR_PLANET_RADIUS + 1;
    if (!is_bare && number_count != ORR_PLANET_NUMBERS)
        return "the planet has too many or too few numbers";
    if (byte_count % 2 != 0 || byte_count / 2 > ORR_MAX_HEIGHT_MAP_SAMPLES)
        return "the height map is too large, or is not 16-bit words";
    orr_planet_def planet = orr_default_planet_def();
    planet.center = (vec3){numbers[0], numbers[1], numbers[2]};
    planet.radius = numbers[ORR_PLANET_RADIUS];
    if (!is_bare && !read_terrain(numbers, &planet.terrain))
        return "the terrain's seed, octaves or columns is not a whole number";
    const char *refusal = make_world(g, seed, planet, samples, byte_count / 2);
    if (refusal)
        return refusal;
    g->center = planet.center;
    g->radius = planet.radius;
    g->height = is_bare ? 0 : planet.terrain.height;
    g->cells = is_bare ? 2 * (int32_t)ceil(sqrt(planet.radius / (4 * BARE_SAG)))
                       : (int32_t)orr_terrain_cells(g->world, 0);
    return NULL;
}

void globe_close(globe *g)
{
    orr_destroy_world(g->world);
}

// The axis of u, or of v. Swapping them on the far faces keeps triangles counter-clockwise from outside.
static int axis_of(int32_t face, int is_v)
{
    return (face / 2 + 1 + (face % 2 ^ is_v)) % 3;
}

// Each coordinate of the cube runs from 0 to `cells`.
static void on_cube(const globe *g, int32_t face, double u, double v, double point[3])
{
    point[face / 2] = face % 2 ? 0 : g->cells;
    point[axis_of(face, 0)] = u;
    point[axis_of(face, 1)] = v;
}

vec3 globe_point(const globe *g, int32_t face, double u, double v)
{
    double point[3] = {0};
    on_cube(g, face, u, v, point);
    vec3 direction = unit_or(sub((vec3){point[0], point[1], point[2]}, splat(g->cells / 2.0)), Y_AXIS);
    return scale(direction, orr_surface_radius(g->world, 0, direction));
}

vec3 tile_middle(const globe *g, tile t)
{
    return globe_point(g, t.face, (t.u + (double)tile_end(g, t.u, t.step)) / 2,
                       (t.v + (double)tile_end(g, t.v, t.step)) / 2);
}

tile cell_beyond(const globe *g, tile t, int side)
{
    int32_t at[2] = {t.u, t.v}, *moved = &at[side / 2];
    *moved = side % 2 ? *moved - 1 : tile_end(g, *moved, t.step);
    if (*moved >= 0 && *moved < g->cells)
        return (tile){t.face, at[0], at[1], 1};
    double point[3] = {0};
    on_cube(g, t.face, at[0], at[1], point);
    int32_t face = 2 * axis_of(t.face, side / 2) + side % 2;
    return (tile){face, (int32_t)minimum(point[axis_of(face, 0)], g->cells - 1),
                  (int32_t)minimum(point[axis_of(face, 1)], g->cells - 1), 1};
}
