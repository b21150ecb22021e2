// Players who stand on players, and bodies that hit them.
#include "tests/support/yard.h"

static yard y;

// Three, each on the head of the last.
static void put_stack(vec3 feet, orr_id ids[3])
{
    for (int i = 0; i < 3; i++)
        ids[i] = put_player(&y, add_scaled(feet, Y_AXIS, 1.005 * i))->entity;
}

static void check_stack(const orr_id ids[3], double seconds)
{
    for (int left = ticks_in(&y, seconds); step_on(&y, &left);) {
        for (int i = 1; i < 3; i++) {
            vec3 apart = sub(place_of(&y, ids[i]), place_of(&y, ids[i - 1]));
            ck_assert_double_lt(length(sub(apart, (vec3){0, 1.005, 0})), 0.01);
            ck_assert_uint_eq(player_on(&y.site, ids[i]).ground, ids[i - 1]);
        }
    }
}

START_TEST(a_platform_carries_riders_of_riders)
{
    static const vec3 velocities[] = {{0, 3, 0}, {0, 20, 0}, {0, -8, 0}, {12, 2, -5}};
    for (int i = 0; i < 4; i++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def def = box_def(ORR_PLATFORM, (vec3){8, 0.4, 8});
        orr_id lift = put_in_yard(&y, &def, (vec3){0, 29.8, 0}, UNROTATED, ZERO), ids[3];
        put_stack((vec3){2, 30, 1}, ids);
        run_yard(&y, 0.3);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, lift, .velocity = velocities[i],
                                     .angular_velocity = {0, i % 2, 0}});
        check_stack(ids, 1.5);
        ck_assert_uint_eq(player_on(&y.site, ids[0]).ground, lift);
        ck_assert_double_lt(
            length(sub(entity_on(&y.site, ids[2]).velocity, entity_on(&y.site, ids[0]).velocity)), 0.2);
        close_yard(&y);
    }
}
END_TEST

START_TEST(a_stack_stays_upright_round_a_small_planet)
{
    yard_def small = yard_mix(_i);
    small.radius = 20;
    y = open_yard(small);
    orr_entity_def shell = orr_default_entity_def(ORR_PLATFORM);
    shell.shape = (orr_shape){ORR_SPHERE, .radius = 21};
    vec3 center = {0, -20, 0};
    put_moving(&y.site, &shell, center, UNROTATED, ZERO, (vec3){0.4, 0.3, 0});
    orr_id ids[3];
    put_stack(Y_AXIS, ids);
    run_yard(&y, 4);
    vec3 up = unit_or(sub(place_of(&y, ids[0]), center), ZERO);
    ck_assert_double_lt(up.y, 0.5);
    ck_assert_double_lt(length(sub(place_of(&y, ids[2]), add_scaled(place_of(&y, ids[0]), up, 2.01))), 0.02);
    close_yard(&y);
}
END_TEST

START_TEST(a_sliding_crate_carries_riders_of_riders)
{
    yard_def icy = yard_mix(_i);
    icy.icy = true;
    y = open_yard(icy);
    orr_id raft = put_crate(&y, (vec3){4, 0.5, 4}, 500, (vec3){0, 0.25, 0}), ids[3];
    put_stack((vec3){0, 0.5, 0}, ids);
    run_yard(&y, 0.3);
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, raft, .velocity = {4, 0, 0}});
    check_stack(ids, 1);
    ck_assert_double_eq_tol(place_of(&y, ids[2]).x, 4, 0.1);
    close_yard(&y);
}
END_TEST

START_TEST(a_rising_rider_catches_one_who_falls_on_it)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def def = box_def(ORR_PLATFORM, (vec3){8, 0.4, 8});
    put_in_yard(&y, &def, (vec3){0, 9.8, 0}, UNROTATED, (vec3){0, 5, 0});
    orr_id lower = put_player(&y, (vec3){0, 10, 0})->entity, upper = put_player(&y, (vec3){0, 14, 0})->entity;
    run_yard(&y, 2);
    ck_assert_uint_eq(player_on(&y.site, upper).ground, lower);
    ck_assert_double_lt(length(sub(place_of(&y, upper), add(place_of(&y, lower), Y_AXIS))), 0.02);
    close_yard(&y);
}
END_TEST

// With no gravity to bend its flight.
START_TEST(a_ball_bounces_off_a_player_by_its_restitution)
{
    static const struct {
        double radius, mass, restitution, speed;
    } throws[] = {{0.4, 1, 0.6, 10}, {0.05, 0.05, 0.9, 60}, {1.5, 900, 0.3, 5}, {0.2, 1, 0, 10}};
    for (int i = 0; i < 4; i++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def space = box_def(ORR_ZONE, splat(200)), ball = orr_default_entity_def(ORR_BODY);
        space.zone.gravity = ORR_GRAVITY_NONE;
        put_in_yard(&y, &space, ZERO, UNROTATED, ZERO);
        ball.shape = (orr_shape){ORR_SPHERE, .radius = throws[i].radius};
        ball.body = (orr_body_def){.mass = throws[i].mass};
        ball.restitution = throws[i].restitution;
        orr_id target = put_player(&y, (vec3){0, 10, 0})->entity;
        vec3 stood = place_of(&y, target);
        orr_id id =
            put_in_yard(&y, &ball, add(stood, (vec3){0, 0, -4}), UNROTATED, (vec3){0, 0, throws[i].speed});
        run_yard(&y, 0.8);
        ck_assert_double_eq_tol(entity_on(&y.site, id).velocity.z, -ball.restitution * throws[i].speed,
                                0.01 * throws[i].speed);
        ck_assert_double_lt(length(sub(place_of(&y, target), stood)), 1e-6);
        close_yard(&y);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "riders", a_platform_carries_riders_of_riders, a_stack_stays_upright_round_a_small_planet,
        a_sliding_crate_carries_riders_of_riders, a_rising_rider_catches_one_who_falls_on_it,
        a_ball_bounces_off_a_player_by_its_restitution);
}
