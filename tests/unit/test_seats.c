#include "tests/support/yard.h"

static yard y;

static orr_id put_empty_car(vec3 position, quat rotation)
{
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    return put_in_yard(&y, &def, position, rotation, ZERO);
}

static vec3 get_out(driven_car car)
{
    press_in_yard(&y, car.input, ORR_BUTTON_INTERACT);
    ck_assert_int_eq(player_on(&y.site, car.input->entity).mode, ORR_WALKING);
    ck_assert_uint_eq(car_in_yard(&y, car.id).driver, 0);
    return sub(place_of(&y, car.input->entity), place_of(&y, car.id));
}

START_TEST(a_press_takes_the_nearest_empty_seat_in_reach)
{
    y = open_yard(yard_mix(_i));
    orr_id further = put_empty_car((vec3){-2.9, 0.8, 0}, UNROTATED);
    orr_id nearer = put_empty_car((vec3){2.5, 0.8, 0}, UNROTATED);
    orr_input *first = put_player(&y, ZERO), *second = put_player(&y, (vec3){0, 0, 0.65});
    orr_input *distant = put_player(&y, (vec3){5.6, 0, 0});
    run_yard(&y, 1);
    press_in_yard(&y, distant, ORR_BUTTON_INTERACT);
    ck_assert_uint_eq(y.events[ORR_EVENT_CAR_ENTER], 0);
    first->buttons = second->buttons = ORR_BUTTON_INTERACT;
    run_yard(&y, 1);
    ck_assert_uint_eq(car_in_yard(&y, nearer).driver, first->entity);
    ck_assert_uint_eq(player_on(&y.site, second->entity).car, further);
    ck_assert_uint_eq(y.events[ORR_EVENT_CAR_ENTER], 2);
    ck_assert_uint_eq(y.events[ORR_EVENT_CAR_EXIT], 0);
    close_yard(&y);
}
END_TEST

START_TEST(nobody_gets_in_through_a_wall)
{
    y = open_yard(yard_mix(_i));
    put_empty_car((vec3){2, 0.8, 0}, UNROTATED);
    put_wall(&y, (vec3){0.05, 3, 10}, (vec3){0.6, 1.5, 0});
    press_in_yard(&y, put_player(&y, ZERO), ORR_BUTTON_INTERACT);
    ck_assert_uint_eq(y.events[ORR_EVENT_CAR_ENTER], 0);
    close_yard(&y);
}
END_TEST

START_TEST(a_driver_rides_along_and_leaves_at_the_cars_speed)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 20);
    run_yard(&y, 1);
    ck_assert(is_zero(sub(place_of(&y, car.input->entity), place_of(&y, car.id))));
    ck_assert_double_eq_tol(get_out(car).x, -1.4, 0.1);
    ck_assert_double_lt(entity_on(&y.site, car.input->entity).velocity.z, -15);
    run_yard(&y, 5);
    ck_assert(entity_on(&y.site, car.id).asleep);
    ck_assert_uint_eq(y.events[ORR_EVENT_KNOCK_DOWN], 0);
    close_yard(&y);
}
END_TEST

START_TEST(exits_are_never_beyond_a_wall_and_run_out)
{
    static const vec3 walls[4][2] = {{{0.04, 4, 9}, {-1, 2, 0}},
                                     {{0.04, 4, 9}, {1, 2, 0}},
                                     {{2, 4, 0.04}, {0, 2, 2.1}},
                                     {{2, 4, 0.04}, {0, 2, -2.1}}};
    static const vec3 ways[3] = {{1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 0);
    for (int i = 0; i < 3; i++) {
        put_wall(&y, walls[i][0], walls[i][1]);
        ck_assert_double_gt(dot(get_out(car), ways[i]), 1.2);
        ck_assert(player_on(&y.site, car.input->entity).grounded);
        do_in_yard(&y, (orr_command){ORR_SEAT, car.input->entity, car.id});
    }
    put_wall(&y, walls[3][0], walls[3][1]);
    get_out(car);
    ck_assert_uint_eq(player_on(&y.site, car.input->entity).ground, car.id);
    do_in_yard(&y, (orr_command){ORR_SEAT, car.input->entity, car.id});
    put_wall(&y, (vec3){2, 0.04, 4}, (vec3){0, 1.3, 0});
    press_in_yard(&y, car.input, ORR_BUTTON_INTERACT);
    ck_assert_uint_eq(y.events[ORR_EVENT_EXIT_REFUSED], 1);
    ck_assert_int_eq(try_in_yard(&y, (orr_command){ORR_SEAT, car.input->entity}), ORR_BLOCKED);
    ck_assert_uint_eq(car_in_yard(&y, car.id).driver, car.input->entity);
    do_in_yard(&y, (orr_command){ORR_DESPAWN, car.id});
    run_yard(&y, 1);
    ck_assert(player_on(&y.site, car.input->entity).grounded);
    ck_assert_double_lt(length(place_of(&y, car.input->entity)), 0.6);
    close_yard(&y);
}
END_TEST

START_TEST(a_door_over_a_drop_is_the_last_choice)
{
    y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){6, 30, 10}, (vec3){2.05, 15, 0});
    ck_assert_double_gt(get_out(put_posed_car(&y, NULL, (vec3){0, 30.75, 0}, UNROTATED, ZERO)).x, 1.2);
    ck_assert_double_lt(get_out(put_posed_car(&y, NULL, (vec3){0, 90, 0}, UNROTATED, ZERO)).x, -1.2);
    close_yard(&y);
}
END_TEST

START_TEST(a_driver_squeezes_out_in_a_low_and_narrow_garage)
{
    y = open_yard(yard_mix(_i));
    for (int side = -1; side <= 1; side += 2) {
        put_wall(&y, (vec3){0.1, 3, 9}, (vec3){1.62 * side, 1.5, 0});
        put_wall(&y, (vec3){4, 3, 0.1}, (vec3){0, 1.5, 2.1 * side});
    }
    put_wall(&y, (vec3){4, 0.1, 9}, (vec3){0, 1.17, 0});
    driven_car car = put_car(&y, NULL, 0);
    ck_assert_double_eq_tol(get_out(car).x, -1.22, 0.02);
    ck_assert(player_on(&y.site, car.input->entity).grounded);
    close_yard(&y);
}
END_TEST

START_TEST(an_overturned_car_lets_its_driver_out_upright)
{
    const quat turns[] = {turn_about(Z_AXIS, PI), turn_about(Z_AXIS, PI / 2), turn_about(X_AXIS, PI / 2)};
    const double heights[] = {0.35, 0.9, 2};
    for (int i = 0; i < 3; i++) {
        y = open_yard(yard_mix(_i));
        driven_car car = put_posed_car(&y, NULL, (vec3){0, heights[i], 0}, turns[i], ZERO);
        run_yard(&y, 0.5);
        get_out(car);
        ck_assert_double_eq_tol(place_of(&y, car.input->entity).y, 0.505, 0.006);
        ck_assert_double_lt(lean_deg(&y, car.input->entity), 0.01);
        close_yard(&y);
    }
}
END_TEST

START_TEST(commands_keep_seats_consistent)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 0);
    orr_id driver = car.input->entity, other = put_player(&y, (vec3){9, 0, 0})->entity;
    ck_assert_int_eq(try_in_yard(&y, (orr_command){ORR_SEAT, other, car.id}), ORR_BLOCKED);
    ck_assert_int_eq(try_in_yard(&y, (orr_command){ORR_SEAT, other, driver}), ORR_NO_ENTITY);
    ck_assert_int_eq(try_in_yard(&y, (orr_command){ORR_SEAT, other}), ORR_WRONG_KIND);
    do_in_yard(&y, (orr_command){ORR_TELEPORT, car.id, .place = {ORR_PLACE_POSITION, {40, 1, 0}}});
    ck_assert_double_eq_tol(place_of(&y, driver).x, 40, 1e-6);
    do_in_yard(&y, (orr_command){ORR_TELEPORT, driver, .place = {ORR_PLACE_POSITION, {-40, 1, 0}}});
    ck_assert_int_eq(player_on(&y.site, driver).mode, ORR_WALKING);
    do_in_yard(&y, (orr_command){ORR_SEAT, other, car.id});
    do_in_yard(&y, (orr_command){ORR_KNOCK_DOWN, other});
    run_yard(&y, 0.2);
    do_in_yard(&y, (orr_command){ORR_SEAT, other, car.id});
    step_yard(&y);
    ck_assert_uint_eq(y.events[ORR_EVENT_GET_UP], 1);
    ck_assert_uint_eq(car_in_yard(&y, car.id).driver, other);
    do_in_yard(&y, (orr_command){ORR_SEAT, other});
    do_in_yard(&y, (orr_command){ORR_SEAT, driver, car.id});
    do_in_yard(&y, (orr_command){ORR_DESPAWN, driver});
    run_yard(&y, 0.5);
    ck_assert_uint_eq(car_in_yard(&y, car.id).driver, 0);
    close_yard(&y);
}
END_TEST

START_TEST(an_empty_car_parks_itself_on_a_slope)
{
    y = open_yard(yard_mix(_i));
    put_slope(&y, 25, 20);
    orr_id id = put_empty_car((vec3){0, 20.85, 0}, turn_degrees(X_AXIS, 25));
    run_yard(&y, 3);
    ck_assert(entity_on(&y.site, id).asleep);
    ck_assert_double_lt(place_of(&y, id).z, 0.6);
    do_in_yard(&y, (orr_command){ORR_SEAT, put_player(&y, (vec3){90, 0, 0})->entity, id});
    run_yard(&y, 1);
    ck_assert_double_gt(entity_on(&y.site, id).velocity.z, 2);
    close_yard(&y);
}
END_TEST

START_TEST(an_empty_car_put_on_a_turntable_stays_on_it)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def def = box_def(ORR_PLATFORM, (vec3){30, 1, 30});
    put_moving(&y.site, &def, (vec3){0, 4.5, 0}, UNROTATED, ZERO, (vec3){0, 0.5, 0});
    orr_id id = put_empty_car((vec3){5, 5.75, 0}, UNROTATED);
    run_yard(&y, 6);
    ck_assert_double_eq_tol(length(flatten(place_of(&y, id), Y_AXIS)), 5, 0.3);
    close_yard(&y);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "seats", a_press_takes_the_nearest_empty_seat_in_reach, nobody_gets_in_through_a_wall,
        a_driver_rides_along_and_leaves_at_the_cars_speed, exits_are_never_beyond_a_wall_and_run_out,
        a_door_over_a_drop_is_the_last_choice, a_driver_squeezes_out_in_a_low_and_narrow_garage,
        an_overturned_car_lets_its_driver_out_upright, commands_keep_seats_consistent,
        an_empty_car_parks_itself_on_a_slope, an_empty_car_put_on_a_turntable_stays_on_it);
}
