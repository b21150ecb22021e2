#include "tests/support/hills.h"

#define SIDE 24

site open_hills(uint32_t seed)
{
    static const double radii[] = {12, 60, 200, 6371000}, cells[] = {2, 0.5, 5};
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = radii[seed % 4];
    planet.terrain = (orr_terrain_def){ORR_TERRAIN_NOISE, 5, cells[seed % 3], seed, 3, 20, 0.5, NULL, 0, 0};
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.limits = (orr_limits){16, 4, 64, 16, 4, 4, 64, 512, 16};
    return open_site_in(&def, seed);
}

orr_id put_sheet(site *s, test_random *dice)
{
    static vec3 points[(SIDE + 1) * (SIDE + 1)];
    static orr_triangle triangles[2 * SIDE * SIDE];
    orr_entity_def def = orr_default_entity_def(ORR_STATIC);
    def.shape = (orr_shape){.type = ORR_MESH, .points = points, .triangles = triangles};
    double cell = random_between(dice, 0.3, 3);
    for (uint32_t z = 0; z <= SIDE; z++) {
        for (uint32_t x = 0; x <= SIDE; x++) {
            uint32_t at = def.shape.point_count++;
            points[at] = scale((vec3){x - SIDE / 2.0, random_between(dice, 0, 0.2), z - SIDE / 2.0}, cell);
            if (x == SIDE || z == SIDE)
                continue;
            triangles[def.shape.triangle_count++] = (orr_triangle){{at, at + SIDE + 1, at + 1}};
            triangles[def.shape.triangle_count++] = (orr_triangle){{at + 1, at + SIDE + 1, at + SIDE + 2}};
        }
    }
    return put(s, &def, random_in_cube(dice, 0, 1), turn_degrees(X_AXIS, random_between(dice, -8, 8)));
}
