// Bodies on terrain and on meshes that are not flat.
#include "sim/world/world.h"
#include "tests/support/props.h"

#define SHEET_HEIGHT 5.0

START_TEST(bodies_stay_on_top_of_terrain)
{
    yard_def def = yard_mix(_i);
    def.radius = 200;
    yard y = open_yard(def);
    raise_hills(&y, 4);
    test_random dice = {(uint64_t)_i};
    orr_id ids[12];
    for (int i = 0; i < 12; i++) {
        orr_entity_def prop = small_prop_def(i % PROP_SHAPES);
        prop.body.angular_damping = 5;
        // The last four start buried.
        ids[i] = put_in_yard(&y, &prop, (vec3){3.0 * i - 18, i < 8 ? 6 : -3, 0}, random_rotation(&dice),
                             (vec3){0, i < 4 ? -150 : 0, 0});
    }
    run_yard(&y, 6);
    for (int i = 0; i < 12; i++) {
        const body *b = find_row(y.site.world, TABLE_BODIES, ids[i]);
        double altitude = altitude_over(&y.site.world->broad.planets[0], b->position);
        ck_assert_msg(altitude > 0.06 && altitude < 0.25, "body %d is %g over the ground", i, altitude);
    }
    close_yard(&y);
}

START_TEST(towers_sleep_on_terrain)
{
    for (uint32_t place = 0; place < 6; place++) {
        yard_def def = yard_mix(_i);
        def.radius = 40;
        def.seed += 10 * place;
        yard y = open_yard(def);
        raise_hills(&y, 0.4);
        double ground = -altitude_over(&y.site.world->broad.planets[0], y.site.origin);
        orr_id top = 0;
        for (int level = 0; level < 3; level++)
            top = put_crate(&y, (vec3){1.2, 0.6, 1.2}, 10, (vec3){0, ground + 0.45 + 0.61 * level, 0});
        run_yard(&y, 5);
        ck_assert_msg(entity_on(&y.site, top).asleep, "awake at place %u", place);
        ck_assert_double_gt(place_of(&y, top).y, ground + 1.4);
        close_yard(&y);
    }
}

static void put_sheet(yard *y, double cell_size, double (*height)(double x, double z))
{
    orr_entity_def def = orr_default_entity_def(ORR_STATIC);
    def.shape = sheet(MOST_SHEET_CELLS, cell_size, height);
    put_in_yard(y, &def, (vec3){0, SHEET_HEIGHT, 0}, UNROTATED, ZERO);
}

static double downs(double x, double z)
{
    return 0.5 * angle_of_degrees(17 * x).sin * angle_of_degrees(11 * z).cos;
}

static double ripples(double x, double z)
{
    return 0.08 * angle_of_degrees(120 * x).sin * angle_of_degrees(97 * z).cos;
}

static double kerb(double x, double z)
{
    (void)z;
    return x > 0.001 ? 0.2 : 0;
}

static double spike(double x, double z)
{
    return magnitude(x) + magnitude(z) < 0.01 ? 1 : 0;
}

START_TEST(nothing_catches_on_gentle_ridges)
{
    for (int i = 0; i < 3 * PROP_SHAPES; i++) {
        yard y = open_yard(yard_mix(_i));
        put_sheet(&y, 1, downs);
        orr_entity_def def = prop_def(i % PROP_SHAPES);
        def.friction = 0;
        put_in_yard(&y, &def, (vec3){-21, SHEET_HEIGHT + 0.6, i >> 2}, UNROTATED, (vec3){10, 0, 0});
        run_yard(&y, 0.5);
        double last = energy_of(&y), jolt = 0;
        for (int left = ticks_in(&y, 3); step_on(&y, &left);) {
            jolt = maximum(jolt, last - energy_of(&y));
            last = energy_of(&y);
        }
        // Of 1,000 J. A capsule's fall onto its side takes 35.
        ck_assert_msg(jolt < 50, "case %d lost %g J in a tick", i, jolt);
        close_yard(&y);
    }
}

START_TEST(a_plank_comes_to_rest_across_ripples)
{
    test_random dice = {(uint64_t)_i};
    for (int i = 0; i < 3; i++) {
        yard y = open_yard(yard_mix(_i));
        put_sheet(&y, 0.2, ripples);
        orr_entity_def def = box_def(ORR_BODY, (vec3){2, 0.1, 1.5});
        orr_id id = put_in_yard(&y, &def, (vec3){0, SHEET_HEIGHT + 2, 0}, random_rotation(&dice), ZERO);
        run_yard(&y, 10);
        ck_assert(entity_on(&y.site, id).asleep);
        ck_assert_double_eq_tol(place_of(&y, id).y, SHEET_HEIGHT + 0.09, 0.07);
        close_yard(&y);
    }
}

START_TEST(a_kerb_stops_a_crate_and_bears_one_on_its_edge)
{
    yard y = open_yard(yard_mix(_i));
    put_sheet(&y, 0.05, kerb);
    orr_entity_def def = box_def(ORR_BODY, (vec3){0.6, 0.3, 0.6});
    def.friction = 0;
    orr_id slider = put_in_yard(&y, &def, (vec3){-0.7, SHEET_HEIGHT + 0.15, -0.6}, UNROTATED, X_AXIS);
    orr_id sitter = put_crate(&y, splat(0.6), 20, (vec3){0.1, SHEET_HEIGHT + 0.5, 0.6});
    run_yard(&y, 1.5);
    ck_assert_double_lt(place_of(&y, slider).x, -0.28);
    ck_assert_double_lt(length(sub(place_of(&y, sitter), (vec3){0.1, SHEET_HEIGHT + 0.5, 0.6})), 0.005);
    close_yard(&y);
}

START_TEST(a_spike_does_not_pierce)
{
    for (int s = ORR_BOX; s <= ORR_CAPSULE; s++) {
        yard y = open_yard(yard_mix(_i));
        put_sheet(&y, 0.1, spike);
        orr_entity_def def = prop_def(s);
        orr_id id = put_in_yard(&y, &def, (vec3){0, SHEET_HEIGHT + 1.7, 0}, UNROTATED, ZERO);
        run_yard(&y, sqrt(1.5 / y.gravity));
        ck_assert_double_eq_tol(lowest_point(&y, id), SHEET_HEIGHT + 1, 0.03);
        close_yard(&y);
    }
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("uneven ground", bodies_stay_on_top_of_terrain, towers_sleep_on_terrain,
                            nothing_catches_on_gentle_ridges, a_plank_comes_to_rest_across_ripples,
                            a_kerb_stops_a_crate_and_bears_one_on_its_edge, a_spike_does_not_pierce);
}
