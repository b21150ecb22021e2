// The rule for players and bodies.
#include "tests/support/yard.h"

#define FULL ORR_MOVE_STEPS

static yard y;

// The furthest that either moves in a tick, over a second.
static double jitter_of(orr_id a, orr_id b)
{
    vec3 last[2] = {place_of(&y, a), place_of(&y, b)};
    double most = 0;
    for (int left = ticks_in(&y, 1); step_on(&y, &left);) {
        vec3 now[2] = {place_of(&y, a), place_of(&y, b)};
        for (int i = 0; i < 2; i++) {
            most = maximum(most, length(sub(now[i], last[i])));
            last[i] = now[i];
        }
    }
    return most;
}

START_TEST(a_push_is_at_most_push_force_in_all)
{
    for (int crates = 1; crates <= 2; crates++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def def = box_def(ORR_BODY, splat(1));
        def.friction = 0;
        def.body = (orr_body_def){.mass = 400};
        orr_id ids[2];
        for (int i = 0; i < crates; i++)
            ids[i] =
                put_in_yard(&y, &def, (vec3){crates == 1 ? 0 : 1.1 * i - 0.55, 0.5, -0.81}, UNROTATED, ZERO);
        put_player(&y, ZERO)->move[1] = FULL;
        run_yard(&y, 1);
        double momentum = 0;
        for (int i = 0; i < crates; i++)
            momentum -= 400 * entity_on(&y.site, ids[i]).velocity.z;
        ck_assert_double_lt(momentum, 401);
        ck_assert_double_gt(momentum, 320);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_light_crate_is_pushed_smoothly_and_no_faster_than_a_walk)
{
    for (int i = 0; i < 2; i++) {
        y = open_yard(yard_mix(_i));
        orr_id crate = put_crate(&y, splat(1), i ? 10 : 0.2, (vec3){0, 0.5, -2});
        put_player(&y, ZERO)->move[1] = FULL;
        run_yard(&y, 1.5);
        double slowest = 99, fastest = 0;
        for (int left = ticks_in(&y, 1); step_on(&y, &left);) {
            slowest = minimum(slowest, -entity_on(&y.site, crate).velocity.z);
            fastest = maximum(fastest, speed_of(&y, crate));
        }
        ck_assert_double_lt(fastest, 5.1);
        ck_assert_double_gt(slowest, fastest - 0.3);
        ck_assert_double_gt(slowest, 3.5);
        ck_assert_double_lt(lean_deg(&y, crate), 1);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_ball_that_overhangs_is_pushed_in_every_tick)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def def = orr_default_entity_def(ORR_BODY);
    def.shape = (orr_shape){ORR_SPHERE, .radius = 1};
    def.body = (orr_body_def){.mass = 200};
    orr_id ball = put_in_yard(&y, &def, (vec3){0, 1, -1.28}, UNROTATED, ZERO);
    put_player(&y, ZERO)->move[1] = FULL;
    run_yard(&y, 2);
    // Rolling, a ball resists as 1.4 times its mass.
    ck_assert_double_gt(speed_of(&y, ball), 0.9 * 2 * 400 / (1.4 * 200));
    close_yard(&y);
}
END_TEST

START_TEST(a_crate_that_leans_on_players_never_moves_them)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def pad = box_def(ORR_ZONE, (vec3){0.5, 0.5, 0.5}), def = box_def(ORR_BODY, (vec3){3, 1, 1});
    pad.zone.boost = (vec3){0, 0, 20};
    def.friction = 0;
    put_in_yard(&y, &pad, (vec3){0, 0.5, -1}, UNROTATED, ZERO);
    orr_id crate = put_in_yard(&y, &def, (vec3){0, 0.5, -1}, UNROTATED, ZERO);
    orr_id walker = put_player(&y, (vec3){-1, 0, 0})->entity;
    put_player(&y, (vec3){1, 0, 0});
    run_yard(&y, 3);
    ck_assert_double_eq_tol(place_of(&y, crate).z, -0.8, 0.005);
    ck_assert_double_eq_tol(place_of(&y, walker).z, 0, 1e-4);
    close_yard(&y);
}
END_TEST

START_TEST(what_cannot_move_rests)
{
    for (int walled = 0; walled < 2; walled++) {
        y = open_yard(yard_mix(_i));
        orr_id crate = put_crate(&y, splat(1), walled ? 10 : 500, (vec3){0, 0.5, walled ? -2 : -3.5});
        put_wall(&y, (vec3){10, 3, 0.1}, (vec3){0, 1.5, walled ? -4.05 : -9});
        orr_input *walker = put_player(&y, ZERO);
        walker->move[1] = FULL;
        run_yard(&y, 4);
        ck_assert_double_eq_tol(place_of(&y, crate).z, -3.5, 0.01);
        ck_assert_double_lt(jitter_of(crate, walker->entity), 0.0002);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_player_stands_on_a_crate_of_any_weight)
{
    for (int i = 0; i < 3; i++) {
        y = open_yard(yard_mix(_i));
        orr_id crate = put_crate(&y, splat(1), 0.1 + 5 * i * i, (vec3){0, 0.5, 0});
        orr_input *walker = put_player(&y, (vec3){0.4, 1.5, 0.3});
        run_yard(&y, 3);
        ck_assert_uint_eq(player_on(&y.site, walker->entity).ground, crate);
        ck_assert_double_eq_tol(place_of(&y, walker->entity).y, 1.5, 0.015);
        ck_assert(entity_on(&y.site, crate).asleep);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_players_weight_tips_a_plank)
{
    y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){2, 0.5, 1}, (vec3){0, 0.25, 0});
    orr_id plank = put_crate(&y, (vec3){1, 0.1, 6}, 30, (vec3){0, 0.55, 0});
    orr_input *walker = put_player(&y, (vec3){0, 0.6, 0});
    run_yard(&y, 2);
    ck_assert(entity_on(&y.site, plank).asleep);
    walker->move[1] = FULL / 5;
    run_yard(&y, 2.2);
    ck_assert_double_gt(lean_deg(&y, plank), 8);
    close_yard(&y);
}
END_TEST

START_TEST(a_rider_does_not_speed_a_falling_crate)
{
    y = open_yard(yard_mix(_i));
    orr_id crate = put_crate(&y, splat(1), 10, (vec3){0, 99.5, 0});
    orr_id rider = put_player(&y, (vec3){0, 100, 0})->entity;
    run_yard(&y, 1);
    ck_assert_uint_eq(player_on(&y.site, rider).ground, crate);
    ck_assert_double_eq_tol(speed_of(&y, crate), y.gravity, 0.01);
    close_yard(&y);
}
END_TEST

START_TEST(a_ball_underfoot_slings_nobody)
{
    for (int i = 0; i < 4; i++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def def = orr_default_entity_def(ORR_BODY);
        def.shape = (orr_shape){ORR_SPHERE, .radius = 0.14};
        def.body.mass = 0.4;
        double rolling = i < 2 ? 0 : 3;
        vec3 center = {0.1 * (i % 2), 0.14, rolling ? 0 : -2};
        put_moving(&y.site, &def, center, UNROTATED, (vec3){0, 0, -rolling}, (vec3){-rolling / 0.14, 0, 0});
        orr_input *walker = put_player(&y, (vec3){0, rolling ? 0.28 : 0, 0});
        walker->move[1] = rolling ? 0 : FULL;
        ck_assert_double_lt(top_speed_of(&y, walker->entity, 2), 6.5);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_crate_that_is_struck_does_not_pass_through_a_player)
{
    for (int speed = 20; speed < 150; speed += 60) {
        y = open_yard(yard_mix(_i));
        orr_id walker = put_player(&y, ZERO)->entity;
        orr_id crate = put_crate(&y, splat(1), 5, (vec3){0, 0.5, -1.3});
        orr_id hammer = put_crate(&y, splat(1), 300, (vec3){0, 0.5, -2.5});
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, hammer, .velocity = {0, 0, speed}});
        // Crushed, it may squirt out to one side.
        for (int left = ticks_in(&y, 0.5); step_on(&y, &left);) {
            vec3 offset = sub(place_of(&y, crate), place_of(&y, walker));
            ck_assert(offset.z < -0.3 || length(flatten(offset, Z_AXIS)) > 0.8);
        }
        ck_assert_double_lt(place_of(&y, walker).z, 0.5);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_flying_crate_stops_at_a_player_by_a_wall)
{
    y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){10, 3, 0.1}, (vec3){0, 1.5, 0.36});
    orr_id walker = put_player(&y, ZERO)->entity;
    orr_id crate = put_crate(&y, splat(1), 300, (vec3){0, 0.5, -6});
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, crate, .velocity = {0, 0, 60}});
    for (int left = ticks_in(&y, 1); step_on(&y, &left);) {
        ck_assert_double_lt(place_of(&y, walker).z, 0.011);
        ck_assert_double_lt(place_of(&y, crate).z, -0.7);
    }
    close_yard(&y);
}
END_TEST

START_TEST(a_slow_car_shoves_a_player_ahead_of_it)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 3);
    orr_id walker = put_player(&y, (vec3){0.2, 0, -3})->entity;
    car.input->move[1] = 30;
    double least_lead = 9;
    for (int left = ticks_in(&y, 2); step_on(&y, &left);)
        least_lead = minimum(least_lead, place_of(&y, car.id).z - place_of(&y, walker).z);
    ck_assert_double_eq_tol(least_lead, 2.3, 0.02);
    ck_assert_double_lt(place_of(&y, walker).z, -7);
    ck_assert(player_on(&y.site, walker).grounded);
    ck_assert_uint_eq(y.events[ORR_EVENT_KNOCK_DOWN], 0);
    close_yard(&y);
}
END_TEST

START_TEST(a_car_is_stopped_by_a_player_against_a_wall)
{
    y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){10, 3, 0.1}, (vec3){0, 1.5, -3.35});
    driven_car car = put_car(&y, NULL, 0);
    orr_input *walker = put_player(&y, (vec3){0, 0, -2.6});
    car.input->move[1] = FULL;
    run_yard(&y, 3);
    ck_assert_double_eq_tol(place_of(&y, walker->entity).z, -2.995, 0.006);
    ck_assert_double_eq_tol(place_of(&y, car.id).z, -0.695, 0.03);
    ck_assert_double_lt(jitter_of(car.id, walker->entity), 0.001);
    walker->move[0] = FULL;
    run_yard(&y, 2);
    ck_assert_double_gt(place_of(&y, walker->entity).x, 3);
    close_yard(&y);
}
END_TEST

START_TEST(a_shove_is_passed_along_a_row_until_a_wall_stops_the_car)
{
    y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){10, 3, 0.1}, (vec3){0, 1.5, -7.05});
    driven_car car = put_car(&y, NULL, 4.5);
    orr_id row[3];
    for (int i = 0; i < 3; i++)
        row[i] = put_player(&y, (vec3){0, 0, -3 - 0.7 * i})->entity;
    for (int left = ticks_in(&y, 1.2); step_on(&y, &left);)
        for (int i = 0; i < 2; i++)
            ck_assert_double_gt(length(sub(place_of(&y, row[i]), place_of(&y, row[i + 1]))), 0.59);
    ck_assert_double_eq_tol(place_of(&y, row[2]).z, -6.695, 0.006);
    // The row may buckle, and leave them all along the wall.
    ck_assert_double_gt(place_of(&y, car.id).z, -4.405);
    close_yard(&y);
}
END_TEST

START_TEST(a_fast_car_never_skips_a_player_nor_hits_one_that_it_misses)
{
    for (int i = 0; i < 8; i++) {
        y = open_yard(yard_mix(_i));
        double speed = 8 + 20 * i;
        driven_car car = put_car(&y, NULL, speed);
        orr_id hit = put_player(&y, (vec3){0.5, 0, -8 - 0.7 * i})->entity;
        orr_id missed = put_player(&y, (vec3){-1.3, 0, -2.6})->entity;
        ck_assert_double_lt(top_speed_of(&y, hit, 0.9), 1.5 * speed);
        ck_assert_int_eq(player_on(&y.site, hit).mode, ORR_RAGDOLL);
        ck_assert_double_gt(speed_of(&y, car.id), 0.75 * speed);
        ck_assert_double_eq_tol(place_of(&y, missed).x, -1.3, 1e-3);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_fast_car_presses_nobody_through_a_wall)
{
    static const double gaps[] = {0, 0.4, 2};
    for (int i = 0; i < 6; i++) {
        y = open_yard(yard_mix(_i));
        put_wall(&y, (vec3){200, 100, 0.1}, (vec3){0, 50, -10.05});
        put_car(&y, NULL, i % 2 ? 35 : 12).input->move[1] = FULL;
        orr_id walker = put_player(&y, (vec3){0.1 * i, 0, -9.69 + gaps[i / 2]})->entity;
        double furthest = 0;
        for (int left = ticks_in(&y, 2); step_on(&y, &left);) {
            orr_bone bones[ORR_BONE_COUNT];
            for (int bone = 0; bone < ORR_BONE_COUNT && orr_get_bones(y.site.world, walker, bones); bone++)
                furthest = minimum(furthest, to_site(&y.site, bones[bone].position).z);
        }
        ck_assert_uint_ge(y.events[ORR_EVENT_KNOCK_DOWN], 1);
        ck_assert_msg(furthest > -10, "run %d: a bone reached %.3f", i, furthest);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_parked_car_harms_nobody_and_a_roof_carries)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 0);
    car.input->brake = FULL;
    orr_input *runner = put_player(&y, (vec3){0, 0, 6});
    orr_id rider = put_player(&y, (vec3){0, 1.2, 0})->entity;
    runner->move[1] = FULL;
    run_yard(&y, 3);
    ck_assert_double_lt(magnitude(place_of(&y, car.id).z), 0.02);
    ck_assert_double_lt(jitter_of(car.id, runner->entity), 0.0005);
    *car.input = (orr_input){car.input->entity, .move = {FULL / 4, FULL}};
    run_yard(&y, 4);
    ck_assert_uint_eq(player_on(&y.site, rider).ground, car.id);
    ck_assert_uint_eq(y.events[ORR_EVENT_KNOCK_DOWN], 0);
    close_yard(&y);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "encounters", a_push_is_at_most_push_force_in_all,
        a_light_crate_is_pushed_smoothly_and_no_faster_than_a_walk, what_cannot_move_rests,
        a_ball_that_overhangs_is_pushed_in_every_tick, a_crate_that_leans_on_players_never_moves_them,
        a_shove_is_passed_along_a_row_until_a_wall_stops_the_car, a_player_stands_on_a_crate_of_any_weight,
        a_players_weight_tips_a_plank, a_rider_does_not_speed_a_falling_crate, a_ball_underfoot_slings_nobody,
        a_crate_that_is_struck_does_not_pass_through_a_player, a_flying_crate_stops_at_a_player_by_a_wall,
        a_slow_car_shoves_a_player_ahead_of_it, a_car_is_stopped_by_a_player_against_a_wall,
        a_fast_car_never_skips_a_player_nor_hits_one_that_it_misses, a_fast_car_presses_nobody_through_a_wall,
        a_parked_car_harms_nobody_and_a_roof_carries);
}
