// Heavy things on light ones, and tall stacks.
#include "sim/world/world.h"
#include "tests/support/props.h"

START_TEST(a_hundred_to_one_holds_from_six_metres)
{
    static const vec3 sizes[] = {{1, 1, 1}, {0.2, 0.2, 0.2}, {0.05, 0.05, 0.05}, {1, 0.05, 1}};
    for (int i = 0; i < 8; i++) {
        yard y = open_yard(yard_mix(_i));
        vec3 size = sizes[i / 2];
        int layers = 1 + i % 2;
        orr_id light = 0;
        for (int layer = 0; layer < layers; layer++)
            light = put_crate(&y, size, 1, (vec3){0, (layer + 0.5) * size.y, 0});
        vec3 rest = {0.05 * size.x, layers * size.y + size.x / 2, 0.02 * size.x};
        orr_id heavy = put_crate(&y, splat(size.x), 100, add_scaled(rest, Y_AXIS, 6));
        ck_assert_double_lt(top_speed_of(&y, light, 2), 0.2);
        ck_assert_double_lt(length(sub(place_of(&y, heavy), rest)), 0.001);
        close_yard(&y);
    }
}

START_TEST(an_untidy_column_of_any_size_stands_and_sleeps)
{
    static const struct {
        int count;
        double size;
    } columns[] = {{5, 0.01}, {20, 0.05}, {12, 0.3}, {60, 1}, {30, 20}};
    for (size_t c = 0; c < sizeof columns / sizeof *columns; c++) {
        yard y = open_roomy_yard(_i, 512);
        test_random dice = {c};
        double size = columns[c].size;
        orr_id top = 0;
        vec3 place = ZERO;
        for (int level = 0; level < columns[c].count; level++) {
            orr_entity_def def = box_def(ORR_BODY, splat(size));
            place = scale(add_scaled(flatten(random_vector(&dice, 0.05), Y_AXIS), Y_AXIS, level + 0.5), size);
            top = put_in_yard(&y, &def, place, turn_degrees(Y_AXIS, random_between(&dice, -15, 15)), ZERO);
        }
        run_yard(&y, 1.5);
        ck_assert_double_lt(length(sub(place_of(&y, top), place)), 0.01 * size);
        ck_assert(y.site.world->bodies[0].asleep);
        close_yard(&y);
    }
}

START_TEST(a_light_slab_bears_a_wheel_as_the_road_does)
{
    double heights[2];
    for (int loose = 0; loose < 2; loose++) {
        yard y = open_yard(yard_mix(_i));
        vec3 size = {0.5, 0.1, 0.5}, place = {0.8, 0.05, -1.3};
        orr_id slab = loose ? put_crate(&y, size, 2, place) : put_wall(&y, size, place);
        orr_id id = put_posed_car(&y, NULL, (vec3){0, 1, 0}, UNROTATED, ZERO).id;
        heights[loose] = DBL_MAX;
        for (int left = ticks_in(&y, 1); step_on(&y, &left);) {
            orr_entity seen = entity_on(&y.site, id);
            heights[loose] = minimum(heights[loose], add(seen.position, rotate(seen.rotation, place)).y);
            ck_assert_double_eq_tol(place_of(&y, slab).y, 0.05, 0.002);
        }
        close_yard(&y);
    }
    ck_assert_double_eq_tol(heights[1], heights[0], 0.01);
}

START_TEST(a_swept_wheel_does_not_flip_a_light_slab)
{
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    def.car.wheels = ORR_WHEEL_SWEPT;
    def.car.top_speed = 1.2;
    orr_id slab = put_crate(&y, (vec3){0.5, 0.1, 0.5}, 2, (vec3){0.8, 0.05, -2.5});
    driven_car driven = put_car(&y, &def, 0);
    driven.input->move[1] = ORR_MOVE_STEPS;
    ck_assert_double_lt(top_speed_of(&y, slab, 5), 3);
    ck_assert_double_lt(place_of(&y, driven.id).z, -4.5);
    close_yard(&y);
}

START_TEST(a_rammed_crate_does_not_jam_under_the_bumper)
{
    for (int speed = 4; speed < 30; speed += 8) {
        yard y = open_yard(yard_mix(_i));
        put_crate(&y, splat(0.6), 10, (vec3){0, 0.3, -4});
        orr_id id = put_car(&y, NULL, speed).id;
        run_yard(&y, 0.8);
        ck_assert_double_gt(speed_of(&y, id), 0.95 * speed - 0.5);
        close_yard(&y);
    }
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "loads", a_hundred_to_one_holds_from_six_metres, an_untidy_column_of_any_size_stands_and_sleeps,
        a_light_slab_bears_a_wheel_as_the_road_does, a_swept_wheel_does_not_flip_a_light_slab,
        a_rammed_crate_does_not_jam_under_the_bumper);
}
