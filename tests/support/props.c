#include "tests/support/props.h"

#include "sim/dynamics/narrow/polygon.h"
#include "sim/world/colliders.h"

// A lopsided rock, whose centre of mass is not its origin.
#define ROCK(s)                                                                                              \
    {                                                                                                        \
        {-0.5 * (s), -0.4 * (s), -0.4 * (s)}, {0.5 * (s), -0.4 * (s), -0.3 * (s)},                           \
            {0.4 * (s), -0.4 * (s), 0.5 * (s)}, {-0.4 * (s), -0.4 * (s), 0.4 * (s)},                         \
            {-0.3 * (s), 0.4 * (s), -0.2 * (s)}, {0.3 * (s), 0.4 * (s), -0.3 * (s)},                         \
            {0.1 * (s), 0.4 * (s), 0.4 * (s)}, {0.5 * (s), 0.1 * (s), 0.1 * (s)},                            \
    }
static const vec3 rock[8] = ROCK(1), pebble[8] = ROCK(0.3);

static orr_entity_def sized_prop(int shape_type, double size, const vec3 *points)
{
    orr_entity_def def = box_def(ORR_BODY, splat(size));
    if (shape_type == ORR_SPHERE)
        def.shape = (orr_shape){ORR_SPHERE, .radius = size / 2};
    else if (shape_type == ORR_CAPSULE)
        def.shape = (orr_shape){ORR_CAPSULE, .radius = size / 4, .height = size};
    else if (shape_type == ORR_HULL)
        def.shape = (orr_shape){ORR_HULL, .points = points, .point_count = 8};
    return def;
}

orr_entity_def prop_def(int shape_type)
{
    return sized_prop(shape_type, 1, rock);
}

orr_entity_def small_prop_def(int shape_type)
{
    return sized_prop(shape_type, 0.3, pebble);
}

orr_shape sheet(uint32_t cells, double cell_size, double (*height)(double x, double z))
{
    static vec3 points[(MOST_SHEET_CELLS + 1) * (MOST_SHEET_CELLS + 1)];
    static orr_triangle triangles[2 * MOST_SHEET_CELLS * MOST_SHEET_CELLS];
    uint32_t count = 0;
    for (uint32_t i = 0; i <= cells; i++) {
        for (uint32_t k = 0; k <= cells; k++) {
            uint32_t at = i * (cells + 1) + k, next = at + cells + 1;
            double x = (i - cells / 2.0) * cell_size, z = (k - cells / 2.0) * cell_size;
            points[at] = (vec3){x, height ? height(x, z) : 0, z};
            if (i < cells && k < cells) {
                triangles[count++] = (orr_triangle){{at, at + 1, next}};
                triangles[count++] = (orr_triangle){{next, at + 1, next + 1}};
            }
        }
    }
    return (orr_shape){ORR_MESH, .points = points, (cells + 1) * (cells + 1), triangles, count};
}

orr_entity_def floor_def(int kind, orr_kind entity_kind)
{
    static const vec3 slab[] = {{-20, 0, -20},     {20, 0, -20},     {20, 0, 20},     {-20, 0, 20},
                                {-19, -0.05, -19}, {19, -0.05, -19}, {19, -0.05, 19}, {-19, -0.05, 19}};
    orr_entity_def def = box_def(entity_kind, (vec3){40, 0.05, 40});
    if (kind == FLOOR_HULL)
        def.shape = (orr_shape){ORR_HULL, .points = slab, .point_count = 8};
    else if (kind == FLOOR_MESH)
        def.shape = sheet(20, 2, NULL);
    return def;
}

orr_id put_floor_def(yard *y, const orr_entity_def *def, vec3 top, quat rotation)
{
    return put_in_yard(y, def, add(top, rotate(rotation, (vec3){0, -def->shape.size.y / 2, 0})), rotation,
                       ZERO);
}

orr_id put_floor(yard *y, int kind)
{
    orr_entity_def def = floor_def(kind, ORR_STATIC);
    return put_floor_def(y, &def, (vec3){0, FLOOR_HEIGHT, 0}, UNROTATED);
}

void remake_yard(yard *y, const orr_world_def *def)
{
    orr_world *world = orr_create_world(def, NULL);
    ck_assert_ptr_nonnull(world);
    orr_destroy_world(y->site.world);
    y->site.world = world;
}

yard open_roomy_yard(int mix, uint32_t contacts)
{
    yard y = open_yard(yard_mix(mix));
    orr_world_def def = *orr_get_world_def(y.site.world);
    def.limits.bodies = 512;
    def.limits.joints = 128;
    def.limits.contacts = contacts;
    remake_yard(&y, &def);
    return y;
}

void raise_hills(yard *y, double height)
{
    orr_world_def def = *orr_get_world_def(y->site.world);
    orr_planet_def planet = def.planets[0];
    planet.terrain.type = ORR_TERRAIN_NOISE;
    planet.terrain.height = height;
    planet.terrain.cell_size = 1.5;
    planet.terrain.wavelength = 8 * height;
    def.planets = &planet;
    remake_yard(y, &def);
}

orr_id join_in_yard(yard *y, orr_joint_def limits, orr_id entity, orr_id other, vec3 position, quat rotation)
{
    orr_entity_def def = orr_default_entity_def(ORR_JOINT);
    def.joint = limits;
    return do_in_yard(y, (orr_command){ORR_SPAWN, entity, other, &def, {ORR_PLACE_POSE, position, rotation}});
}

vec3 random_vector(test_random *dice, double most)
{
    return random_in_cube(dice, -most, most);
}

double lowest_point(const yard *y, orr_id id)
{
    collider c = collider_of_row(y->site.world, TABLE_BODIES, find_row(y->site.world, TABLE_BODIES, id));
    vec3 down = rotate(y->site.tilt, negate(Y_AXIS));
    double reach = is_round(c.shape) ? c.shape->radius + c.shape->half_length * magnitude(dot(c.axes.y, down))
                                     : extent_along(&c, down);
    return to_site(&y->site, c.position).y - reach;
}

double energy_of(const yard *y)
{
    const orr_planet_def *planet = &y->site.world->def.planets[0];
    double energy = 0;
    for (const body *b = y->site.world->bodies;
         b < y->site.world->bodies + row_count(y->site.world, TABLE_BODIES); b++) {
        const mass_properties *mass = &solid_of(y->site.world, b)->mass;
        vec3 spin = rotate(inverse(b->rotation), b->angular_velocity);
        vec3 center = add(b->position, rotate(b->rotation, mass->center));
        double height = length(sub(center, planet->center)) - planet->radius;
        energy += mass->mass * (length_squared(b->velocity) / 2 + planet->gravity * height) +
                  dot(spin, to_world(&mass->inertia, spin)) / 2;
    }
    return energy;
}
