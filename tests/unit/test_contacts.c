// How bodies rest, slide, bounce and are stopped. Each test runs at every mix of tick rate, gravity and tilt.
#include "sim/world/world.h"
#include "tests/support/props.h"

START_TEST(stacks_stand_on_bare_spheres)
{
    static const double radii[] = {6, 30, 200, 6371000};
    for (int i = 0; i < 4; i++) {
        yard_def def = yard_mix(_i);
        def.radius = radii[i];
        yard y = open_yard(def);
        orr_id top = 0;
        for (int level = 0; level < 8; level++)
            top = put_crate(&y, splat(1), 20, (vec3){0, 0.5 + level, 0});
        run_yard(&y, 5);
        orr_entity seen = entity_on(&y.site, top);
        ck_assert_msg(seen.asleep, "awake at radius %g", radii[i]);
        ck_assert_double_lt(length(sub(seen.position, (vec3){0, 7.5, 0})), 0.03);
        close_yard(&y);
    }
}

START_TEST(untidy_stacks_stand_awake)
{
    yard_def def = yard_mix(_i);
    def.sleepless = true;
    def.radius = 200;
    yard y = open_yard(def);
    test_random dice = {(uint64_t)_i};
    orr_id top = 0;
    for (int level = 0; level < 8; level++) {
        orr_entity_def crate = prop_def(ORR_BOX);
        vec3 place = random_vector(&dice, 0.08);
        place.y = 0.5 + level;
        top = put_in_yard(&y, &crate, place, turn_about(Y_AXIS, random_between(&dice, -1, 1)), ZERO);
    }
    run_yard(&y, 5);
    vec3 settled = entity_on(&y.site, top).position;
    run_yard(&y, 10);
    ck_assert_double_eq_tol(settled.y, 7.5, 0.03);
    ck_assert_double_lt(length(sub(entity_on(&y.site, top).position, settled)), 0.005);
    close_yard(&y);
}

START_TEST(a_heavy_crate_rests_on_a_light_one)
{
    yard y = open_yard(yard_mix(_i));
    put_crate(&y, splat(1), 10, (vec3){0, 0.5, 0});
    orr_id heavy = put_crate(&y, splat(1), 500, (vec3){0.1, 1.5, 0});
    run_yard(&y, 5);
    ck_assert(entity_on(&y.site, heavy).asleep);
    ck_assert_double_lt(length(sub(entity_on(&y.site, heavy).position, (vec3){0.1, 1.5, 0})), 0.04);
    close_yard(&y);
}

START_TEST(a_great_pyramid_settles)
{
    enum {
        ROWS = 20
    };
    yard y = open_roomy_yard(_i, 1024);
    orr_id top = 0;
    for (int level = 0; level < ROWS; level++)
        for (int i = 0; i < ROWS - level; i++)
            top = put_crate(&y, splat(1), 20, (vec3){1.05 * (i - (ROWS - 1 - level) / 2.0), 0.5 + level, 0});
    run_yard(&y, 2);
    ck_assert(entity_on(&y.site, top).asleep);
    ck_assert_double_lt(length(sub(place_of(&y, top), (vec3){0, ROWS - 0.5, 0})), 0.03);
    close_yard(&y);
}

START_TEST(a_light_crate_is_no_spring)
{
    yard y = open_yard(yard_mix(_i));
    put_crate(&y, splat(1), 10, (vec3){0, 0.5, 0});
    orr_id heavy = put_crate(&y, splat(1), 400, (vec3){0, 1.8, 0});
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, heavy, .velocity = {0, -6, 0}});
    double fastest_rise = 0;
    for (int left = ticks_in(&y, 2); step_on(&y, &left);)
        fastest_rise = maximum(fastest_rise, entity_on(&y.site, heavy).velocity.y);
    ck_assert_double_lt(fastest_rise, 0.6);
    ck_assert(entity_on(&y.site, heavy).asleep);
    close_yard(&y);
}

// One floor past the last is the planet itself.
START_TEST(every_shape_comes_to_rest_on_every_floor)
{
    test_random dice = {(uint64_t)_i};
    for (int floor = 0; floor <= FLOOR_KINDS; floor++) {
        yard y = open_yard(yard_mix(_i));
        double top = floor < FLOOR_KINDS && put_floor(&y, floor) ? FLOOR_HEIGHT : 0;
        orr_id ids[PROP_SHAPES];
        for (int s = 0; s < PROP_SHAPES; s++) {
            orr_entity_def def = prop_def(s);
            def.body.angular_damping = s == ORR_SPHERE || s == ORR_CAPSULE ? 4 : 0;
            ids[s] = put_in_yard(&y, &def, (vec3){6.0 * s - 9, top + 2, 0}, random_rotation(&dice), ZERO);
        }
        double deepest = 0;
        for (int left = ticks_in(&y, 7); step_on(&y, &left);)
            for (int s = 0; s < PROP_SHAPES; s++)
                deepest = maximum(deepest, top - lowest_point(&y, ids[s]));
        ck_assert_msg(deepest < 0.03, "sank %g into floor %d", deepest, floor);
        for (int s = 0; s < PROP_SHAPES; s++) {
            ck_assert_msg(entity_on(&y.site, ids[s]).asleep, "shape %d is awake on floor %d", s, floor);
            ck_assert_double_eq_tol(lowest_point(&y, ids[s]), top, 0.004);
        }
        close_yard(&y);
    }
}

START_TEST(every_pair_of_shapes_keeps_momentum_and_loses_energy)
{
    test_random dice = {(uint64_t)_i};
    for (int pair = 0; pair < PROP_SHAPES * PROP_SHAPES; pair++) {
        yard_def def = yard_mix(_i);
        def.gravity = 1e-9;
        yard y = open_yard(def);
        orr_entity_def first = prop_def(pair / PROP_SHAPES), second = prop_def(pair % PROP_SHAPES);
        second.body.mass = 60;
        double speed = pair % 3 == 0 ? 150 : 6;
        orr_id a = put_in_yard(&y, &first, (vec3){-3, 100, 0}, random_rotation(&dice), (vec3){speed, 0, 0});
        orr_id b = put_in_yard(&y, &second, (vec3){0, 100.1, 0}, random_rotation(&dice), ZERO);
        double before = energy_of(&y);
        run_yard(&y, 0.7);
        vec3 struck = entity_on(&y.site, b).velocity;
        vec3 momentum = add_scaled(scale(entity_on(&y.site, a).velocity, 20), struck, 60);
        ck_assert_msg(struck.x > 0.04 * speed, "pair %d passed through", pair);
        ck_assert_double_lt(length(sub(momentum, (vec3){20 * speed, 0, 0})), 0.01 * speed);
        ck_assert_double_lt(energy_of(&y), before);
        close_yard(&y);
    }
}

START_TEST(friction_is_the_geometric_mean)
{
    for (int floor = 0; floor < FLOOR_KINDS; floor++) {
        // The mean is 0.4, whose angle is 21.8°.
        for (int degrees = 21; degrees <= 23; degrees += 2) {
            yard y = open_yard(yard_mix(_i));
            orr_entity_def ground = floor_def(floor, ORR_STATIC),
                           crate = box_def(ORR_BODY, (vec3){1, 0.5, 1});
            ground.friction = 0.2;
            crate.friction = 0.8;
            angle slope = angle_of_degrees(degrees);
            quat tilt = turn_about(X_AXIS, degrees * RADIANS_PER_DEGREE);
            put_floor_def(&y, &ground, (vec3){0, 20, 0}, tilt);
            orr_id id = put_in_yard(&y, &crate, add((vec3){0, 20, 0}, rotate(tilt, (vec3){0, 0.25, 0})),
                                    compose(tilt, turn_about(Y_AXIS, 0.4)), ZERO);
            run_yard(&y, 1);
            double before = speed_of(&y, id);
            run_yard(&y, 2);
            double expected = maximum(2 * y.gravity * (slope.sin - 0.4 * slope.cos), 0);
            ck_assert_double_eq_tol(speed_of(&y, id) - before, expected, 0.01 + 0.03 * expected);
            ck_assert(entity_on(&y.site, id).asleep == (degrees == 21));
            close_yard(&y);
        }
    }
}

START_TEST(a_ball_rolls_at_five_sevenths_and_a_spinning_crate_stops)
{
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = prop_def(ORR_SPHERE);
    def.body.angular_damping = 0;
    orr_id ball = put_in_yard(&y, &def, (vec3){0, 0.5, 0}, UNROTATED, (vec3){7, 0, 0});
    orr_id crate = put_crate(&y, splat(1), 20, (vec3){0, 0.5, 5});
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, crate, .angular_velocity = {0, 8, 0}});
    run_yard(&y, 2);
    ck_assert_double_eq_tol(speed_of(&y, ball), 5, 0.05);
    ck_assert(entity_on(&y.site, crate).asleep);
    ck_assert_double_lt(length(sub(entity_on(&y.site, crate).position, (vec3){0, 0.5, 5})), 0.02);
    close_yard(&y);
}

START_TEST(restitution_sets_the_height_of_a_bounce)
{
    static const double restitutions[] = {0, 0.5, 1};
    for (int i = 0; i < 6; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def def = prop_def(i % 2 ? ORR_BOX : ORR_SPHERE);
        def.restitution = restitutions[i / 2];
        orr_id id = put_in_yard(&y, &def, (vec3){0, 4.5, 0}, UNROTATED, ZERO);
        double fall_time = sqrt(8 / y.gravity), highest_point = 0;
        run_yard(&y, fall_time + 0.1);
        for (int left = ticks_in(&y, 1.2 * fall_time); step_on(&y, &left);)
            highest_point = maximum(highest_point, entity_on(&y.site, id).position.y - 0.5);
        ck_assert_double_le(highest_point, 4 * square(def.restitution) + 0.01);
        ck_assert_double_ge(highest_point, 3.8 * square(def.restitution) - 0.01);
        close_yard(&y);
    }
}

static void lay_tiles(yard *y)
{
    for (int i = -10; i < 10; i++)
        put_wall(y, (vec3){2, 1, 10}, (vec3){2 * i + 1, FLOOR_HEIGHT - 0.5, 0});
}

START_TEST(nothing_catches_on_seams)
{
    static const double speeds[] = {0.2, 3, 30};
    for (int i = 0; i < 2 * 3 * PROP_SHAPES; i++) {
        yard y = open_yard(yard_mix(_i));
        if (i % 2)
            lay_tiles(&y);
        else
            put_floor(&y, FLOOR_MESH);
        int shape_type = i / 6;
        double speed = speeds[i / 2 % 3];
        orr_entity_def def = prop_def(shape_type);
        def.friction = 0;
        quat lying = shape_type == ORR_CAPSULE ? turn_about(Z_AXIS, PI / 2) : UNROTATED;
        double height = shape_type == ORR_CAPSULE ? 0.25 : shape_type == ORR_HULL ? 0.4 : 0.5;
        orr_id id = put_in_yard(&y, &def, (vec3){-16.7, FLOOR_HEIGHT + height, 0.3},
                                compose(turn_about(Y_AXIS, _i % 2 * 0.3), lying), (vec3){speed, 0, 0});
        double jolt = 0;
        for (int left = ticks_in(&y, minimum(30 / speed, 5)); step_on(&y, &left);)
            jolt = maximum(jolt, length(sub(entity_on(&y.site, id).velocity, (vec3){speed, 0, 0})));
        ck_assert_msg(jolt < 0.05, "shape %d at %g m/s on %s: %g", shape_type, speed,
                      i % 2 ? "tiles" : "a mesh", jolt);
        close_yard(&y);
    }
}

START_TEST(nothing_tunnels_at_150_metres_a_second)
{
    test_random dice = {(uint64_t)_i};
    for (int i = 0; i < 6 * FLOOR_KINDS * PROP_SHAPES; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def wall = floor_def(i % FLOOR_KINDS, i % 5 ? ORR_STATIC : ORR_PLATFORM);
        orr_entity_def def = small_prop_def(i / FLOOR_KINDS % PROP_SHAPES);
        put_floor_def(&y, &wall, (vec3){0, 100, 0}, turn_about(X_AXIS, i % 2 ? PI / 2 : -PI / 2));
        vec3 aim = random_vector(&dice, 0.4);
        aim.z = -1;
        vec3 start = {0, 100, random_between(&dice, 0.4, 9)};
        orr_id id = put_in_yard(&y, &def, start, random_rotation(&dice), ZERO);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, id, .velocity = scale(unit_or(aim, ZERO), 150),
                                     .angular_velocity = random_vector(&dice, 30)});
        double furthest = 1;
        for (int left = ticks_in(&y, 0.2); step_on(&y, &left);)
            furthest = minimum(furthest, entity_on(&y.site, id).position.z);
        ck_assert_msg(furthest > 0, "shot %d reached %g", i, furthest);
        ck_assert_uint_gt(y.events[ORR_EVENT_HIT], 0);
        close_yard(&y);
    }
}

START_TEST(thin_bodies_do_not_swing_through_a_loose_wall)
{
    static const vec3 sizes[] = {{2, 0.05, 0.3}, {1, 0.02, 1}, {0.05, 0.05, 3}};
    test_random dice = {(uint64_t)_i};
    for (int i = 0; i < 30; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_id wall = i % 2 ? put_crate(&y, (vec3){30, 30, 0.05}, 5000, (vec3){0, 100, 0}) : 0;
        orr_entity_def def = box_def(ORR_BODY, sizes[i % 3]);
        vec3 start = {0, 100, random_between(&dice, 2, 9)};
        orr_id id = put_in_yard(&y, &def, start, random_rotation(&dice), (vec3){0, 0, -150});
        wall = wall ? wall : put_crate(&y, (vec3){30, 30, 0.05}, 5000, (vec3){0, 100, 0});
        run_yard(&y, 0.2);
        ck_assert_msg(place_of(&y, id).z > place_of(&y, wall).z, "shot %d went through", i);
        close_yard(&y);
    }
}

// Its contacts were found while it stood still, so only the sweep of its core can stop it.
START_TEST(a_struck_body_does_not_tunnel)
{
    for (int floor = 0; floor < FLOOR_KINDS; floor++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def wall = floor_def(floor, ORR_STATIC), hammer = prop_def(ORR_BOX);
        hammer.body.mass = 2000;
        put_floor_def(&y, &wall, (vec3){0, 100, 0}, turn_about(X_AXIS, PI / 2));
        orr_id nail = put_crate(&y, splat(0.3), 1, (vec3){0, 100, 0.5});
        orr_id id = put_in_yard(&y, &hammer, (vec3){0, 100, 1.3}, UNROTATED, (vec3){0, 0, -150});
        run_yard(&y, 0.5);
        ck_assert_double_gt(entity_on(&y.site, nail).position.z, 0);
        ck_assert_double_gt(entity_on(&y.site, id).position.z, 0);
        close_yard(&y);
    }
}

START_TEST(a_fast_body_flies_past_a_corner)
{
    for (int s = 0; s < PROP_SHAPES; s++) {
        yard_def mix = yard_mix(_i);
        mix.gravity = 1e-9;
        yard y = open_yard(mix);
        put_wall(&y, splat(2), (vec3){0, 100, 0});
        orr_entity_def def = small_prop_def(s);
        // Diagonally, clearing the edge at x = 1, z = 1 by 5 cm or more.
        vec3 velocity = {106, 0, -106};
        orr_id id = put_in_yard(&y, &def, (vec3){-2, 100, 4.38}, UNROTATED, velocity);
        run_yard(&y, 0.2);
        ck_assert_double_lt(length(sub(entity_on(&y.site, id).velocity, velocity)), 1e-3);
        close_yard(&y);
    }
}

START_TEST(overlaps_come_apart_gently)
{
    yard y = open_yard(yard_mix(_i));
    orr_id ids[2 * PROP_SHAPES];
    for (int i = 0; i < 2 * PROP_SHAPES; i++) {
        orr_entity_def def = prop_def(i / 2);
        ids[i] = put_in_yard(&y, &def, (vec3){2.0 * (i & ~1), 0.2, 0}, UNROTATED, ZERO);
    }
    double fastest = 0;
    for (int left = ticks_in(&y, 3); step_on(&y, &left);)
        for (int i = 0; i < 2 * PROP_SHAPES; i++)
            fastest = maximum(fastest, entity_on(&y.site, ids[i]).velocity.y);
    ck_assert_double_lt(fastest, 2.5);
    for (int i = 0; i < 2 * PROP_SHAPES; i += 2) {
        ck_assert_double_gt(lowest_point(&y, ids[i]), -0.01);
        ck_assert_double_gt(
            length(sub(entity_on(&y.site, ids[i]).position, entity_on(&y.site, ids[i + 1]).position)), 0.48);
    }
    close_yard(&y);
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "contacts", stacks_stand_on_bare_spheres, untidy_stacks_stand_awake,
        a_heavy_crate_rests_on_a_light_one, every_shape_comes_to_rest_on_every_floor, a_great_pyramid_settles,
        a_light_crate_is_no_spring, thin_bodies_do_not_swing_through_a_loose_wall,
        every_pair_of_shapes_keeps_momentum_and_loses_energy, friction_is_the_geometric_mean,
        a_ball_rolls_at_five_sevenths_and_a_spinning_crate_stops, restitution_sets_the_height_of_a_bounce,
        nothing_catches_on_seams, nothing_tunnels_at_150_metres_a_second, a_struck_body_does_not_tunnel,
        a_fast_body_flies_past_a_corner, overlaps_come_apart_gently);
}
