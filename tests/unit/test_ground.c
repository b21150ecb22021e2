// Ground that is curved, or made of many triangles, is as good to walk and stand on as a box.
#include "tests/support/blocks.h"
#include "tests/support/suite.h"

#define CELLS 40

static const uint32_t tick_rates[] = {20, 60, 144, 240};

typedef struct stroll {
    double slowest, fastest;
    uint32_t ticks_in_the_air;
} stroll;

static stroll walk_for(site *s, orr_input input, double seconds)
{
    stroll found = {DBL_MAX, 0, 0};
    step_with(s, input, s->tick_rate / 4);
    for (uint32_t tick = 0; tick < seconds * s->tick_rate; tick++) {
        vec3 before = entity_on(s, input.entity).position;
        step_with(s, input, 1);
        double speed = length(sub(entity_on(s, input.entity).position, before)) * s->tick_rate;
        found.slowest = minimum(found.slowest, speed);
        found.fastest = maximum(found.fastest, speed);
        found.ticks_in_the_air += !player_on(s, input.entity).grounded;
    }
    return found;
}

static void check_stroll(site *s, orr_input input, double seconds, double speed, double tolerance)
{
    stroll walked = walk_for(s, input, seconds);
    ck_assert_msg(walked.ticks_in_the_air == 0 && walked.slowest > speed * (1 - tolerance) &&
                      walked.fastest < speed * (1 + tolerance),
                  "%u Hz: %f to %f m/s, %u ticks in the air", s->tick_rate, walked.slowest, walked.fastest,
                  walked.ticks_in_the_air);
    stroll stood = walk_for(s, stick(input.entity, 0, 0), 0.5);
    ck_assert_msg(stood.ticks_in_the_air == 0 && stood.fastest < 1e-4, "%u Hz: creeps at %g m/s",
                  s->tick_rate, stood.fastest);
}

START_TEST(rolling_terrain_keeps_its_walker)
{
    static const double radii[] = {20, 200, 6371000};
    for (uint32_t seed = 0; seed < 24; seed++) {
        orr_planet_def planet = orr_default_planet_def();
        planet.radius = radii[seed % 3];
        planet.terrain =
            (orr_terrain_def){ORR_TERRAIN_NOISE, 3, seed % 2 ? 2 : 0.5, seed, 2, 14, 0.4, NULL, 0, 0};
        orr_world_def def = orr_default_world_def();
        def.planets = &planet;
        def.planet_count = 1;
        def.tick_rate = tick_rates[seed % 4];
        site s = open_site_in(&def, seed);
        orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
        orr_id p = put(&s, &walker, (vec3){0, 0.8, 0}, UNROTATED);
        check_stroll(&s, stick(p, 0, 1), 8, 5, 0.08);
        close_site(&s);
    }
}
END_TEST

// A flat sheet 20 m wide, cut into uneven triangles.
static void put_sheet(site *s, orr_kind kind, test_random *dice, quat rotation, vec3 velocity)
{
    static vec3 points[(CELLS + 1) * (CELLS + 1)];
    static orr_triangle triangles[2 * CELLS * CELLS];
    uint32_t point_count = 0, triangle_count = 0;
    for (uint32_t row = 0; row <= CELLS; row++) {
        for (uint32_t column = 0; column <= CELLS; column++) {
            uint32_t at = point_count++, back = at + CELLS + 1;
            vec3 even = {20.0 * column / CELLS - 10, 0, 20.0 * row / CELLS - 10};
            points[at] = add(even, flatten(random_in_cube(dice, -0.1, 0.1), Y_AXIS));
            if (row < CELLS && column < CELLS) {
                triangles[triangle_count++] = (orr_triangle){{at, back, at + 1}};
                triangles[triangle_count++] = (orr_triangle){{at + 1, back, back + 1}};
            }
        }
    }
    orr_entity_def def = orr_default_entity_def(kind);
    def.shape = (orr_shape){ORR_MESH, .points = points, point_count, triangles, triangle_count};
    put_moving(s, &def, (vec3){0, 20, 0}, rotation, velocity, ZERO);
}

START_TEST(a_meshs_inner_edges_are_not_felt)
{
    for (uint32_t seed = 0; seed < 32; seed++) {
        test_random dice = {seed};
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        double slope = seed * 1.55;
        put_sheet(&s, seed % 3 ? ORR_STATIC : ORR_PLATFORM, &dice, turn_degrees(X_AXIS, slope), ZERO);
        orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
        orr_id p = put(&s, &walker, (vec3){0, 20.21 + 0.3 / angle_of_degrees(slope).cos, 0}, UNROTATED);
        angle way = angle_of_degrees(random_between(&dice, 0, 360));
        check_stroll(&s, stick(p, way.sin, way.cos), 1.2, 5, 0.01);
        close_site(&s);
    }
}
END_TEST

// The slope grows from the top down, so the place where it lets go is the slope's limit.
START_TEST(a_dome_holds_until_it_is_too_steep)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        orr_entity_def dome = orr_default_entity_def(ORR_STATIC), walker = orr_default_entity_def(ORR_PLAYER);
        dome.shape = (orr_shape){.type = ORR_SPHERE, .radius = 10};
        walker.player.max_slope_deg = 20 + 6 * seed;
        put(&s, &dome, ZERO, UNROTATED);
        orr_id p = put(&s, &walker, (vec3){0, 10.505, 0}, UNROTATED);
        do
            step_with(&s, stick(p, 0.2, 0), 1);
        while (player_on(&s, p).grounded && orr_tick(s.world) < 30 * s.tick_rate);
        vec3 end = entity_on(&s, p).position;
        ck_assert_double_eq_tol(arc_tangent(end.x, end.y - 0.2) / RADIANS_PER_DEGREE,
                                walker.player.max_slope_deg, 1);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_tilting_platform_keeps_its_rider_until_it_is_too_steep)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        orr_entity_def deck = box_def(ORR_PLATFORM, (vec3){12, 0.2, 12}),
                       walker = orr_default_entity_def(ORR_PLAYER);
        double rate = (seed < 4 ? 20 : -20) * RADIANS_PER_DEGREE;
        orr_id seesaw = put_moving(&s, &deck, (vec3){0, 20, 0}, UNROTATED, ZERO, (vec3){0, 0, rate});
        orr_id p = put(&s, &walker, (vec3){4, 20.605, 0}, UNROTATED);
        ck_assert_uint_eq(walk_for(&s, stick(p, 0, 0), 2.1).ticks_in_the_air, 0);
        vec3 foot = sub(entity_on(&s, p).position, (vec3){0, 20.2, 0});
        ck_assert_double_eq_tol(rotate(inverse(entity_on(&s, seesaw).rotation), foot).x, 4, 0.005);
        step_with(&s, stick(p, 0, 0), s.tick_rate / 3);
        ck_assert(!player_on(&s, p).grounded);
        close_site(&s);
    }
}
END_TEST

// A step is as high as it stands over the curved ground in front of it.
static bool climbs_on_a_small_planet(uint32_t seed, double height)
{
    site s = open_site(6, tick_rates[seed % 4], seed);
    quat round = turn_degrees(X_AXIS, -20);
    vec3 center = add((vec3){0, -6, 0}, rotate(round, (vec3){0, 6 + height - 1, -1}));
    put_block(&s, seed % MATERIAL_COUNT, splat(2), center, round);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    walker.player.radius = 0.2 + 0.025 * seed;
    orr_id p = put_walker(&s, &walker);
    step_with(&s, stick(p, 0, 0.5), 3 * s.tick_rate / 2);
    bool climbed = player_on(&s, p).ground != 0;
    close_site(&s);
    return climbed;
}

START_TEST(steps_are_exact_on_a_small_planet)
{
    for (uint32_t seed = 0; seed < 12; seed++)
        ck_assert_msg(climbs_on_a_small_planet(seed, 0.295) && !climbs_on_a_small_planet(seed, 0.305),
                      "seed %u", seed);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("ground", rolling_terrain_keeps_its_walker, a_meshs_inner_edges_are_not_felt,
                    a_dome_holds_until_it_is_too_steep,
                    a_tilting_platform_keeps_its_rider_until_it_is_too_steep,
                    steps_are_exact_on_a_small_planet);
}
