// How the default car behaves, at every mix of tick rate, gravity, planet and tilt.
#include "tests/support/yard.h"

#define FULL ORR_MOVE_STEPS

static yard y;

static double pitch_deg(orr_id id)
{
    return rotate(entity_on(&y.site, id).rotation, negate(Z_AXIS)).y / RADIANS_PER_DEGREE;
}

static double slip_deg(orr_id id)
{
    orr_entity seen = entity_on(&y.site, id);
    vec3 local = rotate(inverse(seen.rotation), seen.velocity);
    return magnitude(arc_tangent(local.x, -local.z)) / RADIANS_PER_DEGREE;
}

START_TEST(rests_on_its_springs_and_sleeps)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 0);
    vec3 start = place_of(&y, car.id);
    run_yard(&y, 2);
    ck_assert(entity_on(&y.site, car.id).asleep);
    ck_assert_double_lt(length(sub(place_of(&y, car.id), start)), 0.002);
    orr_car told = car_in_yard(&y, car.id);
    for (int i = 0; i < 4; i++) {
        ck_assert(told.wheels[i].contact);
        ck_assert_double_eq_tol(told.wheels[i].load, 300 * y.gravity, 3 * y.gravity);
        ck_assert_double_eq_tol(told.wheels[i].compression * 50000, 300 * y.gravity, 3 * y.gravity);
        ck_assert_double_eq_tol(to_site(&y.site, told.wheels[i].ray_end).y, 0, 0.002);
    }
    car.input->move[1] = FULL;
    step_yard(&y);
    ck_assert_double_gt(speed_of(&y, car.id), 0);
    close_yard(&y);
}
END_TEST

START_TEST(sleeps_only_once_stiff_dampers_have_let_it_down)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    def.car.damping = 30000;
    driven_car car = put_posed_car(&y, &def, (vec3){0, 0.8, 0}, UNROTATED, ZERO);
    run_yard(&y, 5);
    ck_assert(entity_on(&y.site, car.id).asleep);
    double borne = car_in_yard(&y, car.id).wheels[0].compression * def.car.stiffness;
    ck_assert_double_eq_tol(borne, 300 * y.gravity, 6 * y.gravity);
    close_yard(&y);
}
END_TEST

START_TEST(runs_straight_to_its_top_speed)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 0);
    car.input->move[1] = FULL;
    run_yard(&y, 5);
    ck_assert_double_gt(speed_of(&y, car.id), 25);
    ck_assert_double_lt(magnitude(place_of(&y, car.id).x), 0.02);
    run_yard(&y, 10);
    ck_assert_double_eq_tol(speed_of(&y, car.id), 34.5, 1.5);
    orr_wheel wheel = car_in_yard(&y, car.id).wheels[0];
    ck_assert_double_eq_tol(wheel.spin_rate * 0.35, speed_of(&y, car.id), 0.5);
    step_yard(&y);
    double turned = car_in_yard(&y, car.id).wheels[0].spin - wheel.spin;
    ck_assert_double_eq_tol(wrap_radians(turned - wheel.spin_rate / y.site.tick_rate), 0, 0.01);
    close_yard(&y);
}
END_TEST

START_TEST(dives_and_stops_dead)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 25);
    car.input->brake = FULL;
    run_yard(&y, 0.5);
    ck_assert_double_lt(pitch_deg(car.id), -0.8);
    run_yard(&y, 3.5);
    vec3 stopped = place_of(&y, car.id);
    double shortest = square(25) / (2 * minimum(1.2 * y.gravity, 10000 / 0.35 / 1200));
    ck_assert_double_gt(-stopped.z, 0.95 * shortest);
    ck_assert_double_lt(-stopped.z, 1.25 * shortest);
    ck_assert_double_lt(magnitude(stopped.x), 0.02);
    ck_assert(entity_on(&y.site, car.id).asleep);
    close_yard(&y);
}
END_TEST

START_TEST(brakes_and_then_reverses)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 15);
    car.input->move[1] = -FULL;
    run_yard(&y, 6);
    ck_assert_double_eq_tol(entity_on(&y.site, car.id).velocity.z, 9.5, 0.5);
    close_yard(&y);
}
END_TEST

// Whatever a keyboard does to the steering, the throttle and the brake, only the handbrake spins it.
START_TEST(neither_spins_nor_tips)
{
    for (int run = 0; run < 12; run++) {
        y = open_yard(yard_mix(_i));
        driven_car car = put_car(&y, NULL, run % 2 ? 34 : 20);
        car.input->move[1] = run % 3 == 0 ? FULL : 0;
        double worst_slip = 0, worst_lean = 0;
        for (int swerve = 0; swerve < 3; swerve++) {
            car.input->move[0] = (swerve % 2 ? -FULL : FULL) / (run < 6 ? 1 : 2);
            car.input->brake = run % 3 == 1 && swerve > 0 ? FULL : 0;
            for (int left = ticks_in(&y, 1); step_on(&y, &left);) {
                worst_slip = maximum(worst_slip, speed_of(&y, car.id) > 10 ? slip_deg(car.id) : 0);
                worst_lean = maximum(worst_lean, lean_deg(&y, car.id));
            }
        }
        ck_assert_msg(worst_slip < 25, "run %d slid at %.1f degrees", run, worst_slip);
        ck_assert_double_lt(worst_lean, 10);
        close_yard(&y);
    }
}
END_TEST

START_TEST(drifts_within_the_friction_circle)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_car(&y, NULL, 25);
    car.input->move[0] = FULL;
    run_yard(&y, 0.5);
    ck_assert_double_lt(entity_on(&y.site, car.id).angular_velocity.y, -0.2);
    car.input->buttons = ORR_BUTTON_HANDBRAKE;
    double worst_slip = 0, most_used = 0;
    for (int left = ticks_in(&y, 1); step_on(&y, &left);) {
        orr_car told = car_in_yard(&y, car.id);
        for (const orr_wheel *w = told.wheels; w < told.wheels + 4; w++)
            most_used = maximum(most_used, length((vec3){w->force[0], w->force[1]}) / (w->load + 1e-6));
        worst_slip = maximum(worst_slip, slip_deg(car.id));
    }
    ck_assert_double_gt(worst_slip, 25);
    ck_assert_double_gt(most_used, 1);
    ck_assert_double_lt(most_used, 1.2001);
    close_yard(&y);
}
END_TEST

START_TEST(holds_a_slope_awake)
{
    for (int heading = 0; heading < 360; heading += 135) {
        yard_def def = yard_mix(_i);
        def.sleepless = true;
        y = open_yard(def);
        put_slope(&y, 20, 20);
        quat turn = compose(turn_degrees(X_AXIS, 20), turn_degrees(Y_AXIS, heading));
        driven_car car = put_posed_car(&y, NULL, (vec3){0, 20.85, 0}, turn, ZERO);
        car.input->brake = heading ? FULL : 0;
        car.input->buttons = heading ? 0 : ORR_BUTTON_HANDBRAKE;
        run_yard(&y, 3);
        vec3 start = place_of(&y, car.id);
        run_yard(&y, 10);
        ck_assert_double_lt(length(sub(place_of(&y, car.id), start)), 0.0005);
        *car.input = (orr_input){car.input->entity};
        run_yard(&y, 1);
        ck_assert(heading == 270 || speed_of(&y, car.id) > 1);
        close_yard(&y);
    }
}
END_TEST

static vec3 place_on(orr_id deck, orr_id rider)
{
    orr_entity seen = entity_on(&y.site, deck);
    return rotate(inverse(seen.rotation), sub(place_of(&y, rider), seen.position));
}

START_TEST(holds_a_moving_deck)
{
    static const vec3 motions[][2] = {{{4, 0, 2}}, {{0, 3, 0}}, {{0, -3, 0}}, {{1, 0, 0}, {0, 0.6, 0}}};
    for (int i = 0; i < 4; i++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def def = box_def(ORR_PLATFORM, (vec3){30, 1, 30});
        orr_id deck = do_in_yard(
            &y, (orr_command){ORR_SPAWN, .def = &def, .place = {ORR_PLACE_POSE, {0, 59.5, 0}, UNROTATED},
                              .velocity = motions[i][0], .angular_velocity = motions[i][1]});
        driven_car car = put_posed_car(&y, NULL, (vec3){6, 60.8, 0}, turn_about(Y_AXIS, 0.5), motions[i][0]);
        car.input->buttons = ORR_BUTTON_HANDBRAKE;
        run_yard(&y, 4);
        vec3 start = place_on(deck, car.id);
        run_yard(&y, 10);
        ck_assert_double_lt(length(sub(place_on(deck, car.id), start)), 0.002);
        ck_assert_double_eq_tol(start.y, 0.5 + 0.8 - 300 * y.gravity / 50000, 0.01);
        close_yard(&y);
    }
}
END_TEST

static double fastest_rise(orr_id id, double seconds)
{
    double fastest = 0;
    for (int left = ticks_in(&y, seconds); step_on(&y, &left);)
        fastest = maximum(fastest, entity_on(&y.site, id).velocity.y);
    return fastest;
}

START_TEST(kerbs_do_not_launch_it)
{
    static const double speeds[] = {3, 16, 30};
    for (int run = 0; run < 6; run++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def def = orr_default_entity_def(ORR_CAR);
        def.car.wheels = run % 2 ? ORR_WHEEL_SWEPT : ORR_WHEEL_RAY;
        put_wall(&y, (vec3){20, 0.3, 200}, (vec3){0, 0, -104});
        driven_car car = put_car(&y, &def, speeds[run / 2]);
        ck_assert_double_lt(fastest_rise(car.id, 3), 1.2);
        // The climb takes most of what the slowest has.
        ck_assert_double_lt(place_of(&y, car.id).z, run < 2 ? -4.5 : -2.2 * speeds[run / 2]);
        close_yard(&y);
    }
}
END_TEST

START_TEST(lands_without_bouncing)
{
    y = open_yard(yard_mix(_i));
    driven_car car = put_posed_car(&y, NULL, (vec3){0, 3, 0}, UNROTATED, (vec3){0, -25, 0});
    ck_assert_double_lt(fastest_rise(car.id, 3), 3);
    ck_assert_double_lt(lean_deg(&y, car.id), 0.1);
    ck_assert_double_lt(length(flatten(place_of(&y, car.id), Y_AXIS)), 0.5);
    close_yard(&y);
}
END_TEST

START_TEST(neither_tunnels_nor_rebounds_from_any_fall)
{
    for (int speed = 60; speed <= 150; speed += 30) {
        y = open_yard(yard_mix(_i));
        put_wall(&y, (vec3){200, 0.05, 200}, (vec3){0, 10, 0});
        driven_car car = put_posed_car(&y, NULL, (vec3){0, 15, 0}, UNROTATED, (vec3){0, -speed, 0});
        ck_assert_double_lt(fastest_rise(car.id, 1), 0.07 * speed);
        ck_assert_double_gt(place_of(&y, car.id).y, 10);
        close_yard(&y);
    }
}
END_TEST

START_TEST(stiff_springs_never_throw_it_higher_than_it_fell_from)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    def.car.stiffness = 1e7;
    def.car.damping = 1000;
    driven_car car = put_posed_car(&y, &def, (vec3){0, 1.2, 0}, turn_degrees((vec3){1, 0, 2}, 5), ZERO);
    for (int left = ticks_in(&y, 6); step_on(&y, &left);)
        ck_assert_double_lt(place_of(&y, car.id).y, 1.2);
    ck_assert(entity_on(&y.site, car.id).asleep);
    close_yard(&y);
}
END_TEST

START_TEST(laps_a_small_planet)
{
    yard_def def = yard_mix(_i);
    def.radius = 40;
    y = open_yard(def);
    driven_car car = put_car(&y, NULL, 0);
    car.input->move[1] = FULL / 5;
    double travelled = 0, least_upright = 1;
    for (int left = ticks_in(&y, 30); step_on(&y, &left);) {
        orr_entity seen = entity_on(&y.site, car.id);
        vec3 up = unit_or(add_scaled(seen.position, Y_AXIS, 40), ZERO);
        travelled += length(seen.velocity) / y.site.tick_rate;
        least_upright = minimum(least_upright, dot(rotate(seen.rotation, Y_AXIS), up));
    }
    ck_assert_double_gt(travelled, 2 * PI * 41);
    ck_assert_double_gt(least_upright, 0.999);
    ck_assert_double_lt(magnitude(place_of(&y, car.id).x), 0.5);
    close_yard(&y);
}
END_TEST

START_TEST(pushes_back_on_a_loose_slab)
{
    yard_def def = yard_mix(_i);
    def.icy = true;
    y = open_yard(def);
    orr_id slab = put_crate(&y, (vec3){6, 0.2, 30}, 2400, (vec3){0, 0.1, 0});
    driven_car car = put_posed_car(&y, NULL, (vec3){0, 1, 0}, UNROTATED, ZERO);
    run_yard(&y, 2);
    car.input->move[1] = FULL / 2;
    run_yard(&y, 1);
    double speed = -entity_on(&y.site, car.id).velocity.z;
    ck_assert_double_gt(speed, 3);
    ck_assert_double_eq_tol(entity_on(&y.site, slab).velocity.z, speed / 2, 0.02);
    close_yard(&y);
}
END_TEST

START_TEST(stands_on_and_drives_over_light_crates)
{
    y = open_yard(yard_mix(_i));
    orr_id crate = put_crate(&y, (vec3){0.6, 0.15, 0.6}, 10, (vec3){0.8, 0.075, -1.3});
    driven_car car = put_posed_car(&y, NULL, (vec3){0, 0.95, 0}, UNROTATED, ZERO);
    car.input->brake = FULL;
    run_yard(&y, 4);
    ck_assert(entity_on(&y.site, car.id).asleep);
    ck_assert_double_eq_tol(place_of(&y, crate).y, 0.075, 0.02);
    orr_car told = car_in_yard(&y, car.id);
    ck_assert_double_gt(told.wheels[1].load, 1.2 * told.wheels[0].load);
    *car.input = (orr_input){car.input->entity, .move = {0, FULL / 4}};
    ck_assert_double_lt(top_speed_of(&y, crate, 3), 5);
    ck_assert_double_lt(place_of(&y, car.id).z, -6);
    close_yard(&y);
}
END_TEST

START_TEST(falls_when_its_ground_goes)
{
    y = open_yard(yard_mix(_i));
    orr_id block = put_wall(&y, (vec3){6, 1, 6}, (vec3){0, 0.5, 0});
    driven_car car = put_posed_car(&y, NULL, (vec3){0, 1.8, 0}, UNROTATED, ZERO);
    run_yard(&y, 3);
    ck_assert(entity_on(&y.site, car.id).asleep);
    do_in_yard(&y, (orr_command){ORR_DESPAWN, block});
    run_yard(&y, 2);
    ck_assert_double_lt(place_of(&y, car.id).y, 0.8);
    close_yard(&y);
}
END_TEST

static orr_entity drive_a_while(bool crowded, int mix)
{
    y = open_yard(yard_mix(mix));
    for (int i = 0; crowded && i < 3; i++) {
        put_crate(&y, splat(1), 10, (vec3){100 + 10 * i, 0.5, 0});
        put_posed_car(&y, NULL, (vec3){100.8 + 10 * i, 1.9, 1.3}, UNROTATED, ZERO).input->move[1] = FULL;
    }
    driven_car car = put_car(&y, NULL, 0);
    *car.input = (orr_input){car.input->entity, .move = {-FULL / 2, FULL}};
    run_yard(&y, 3);
    orr_entity seen = entity_on(&y.site, car.id);
    close_yard(&y);
    return seen;
}

START_TEST(owes_nothing_to_distant_cars)
{
    orr_entity alone = drive_a_while(false, _i), crowded = drive_a_while(true, _i);
    ck_assert(is_zero(sub(alone.position, crowded.position)));
    ck_assert(is_zero(sub(alone.angular_velocity, crowded.angular_velocity)));
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "car", rests_on_its_springs_and_sleeps, sleeps_only_once_stiff_dampers_have_let_it_down,
        runs_straight_to_its_top_speed, dives_and_stops_dead, brakes_and_then_reverses,
        neither_spins_nor_tips, drifts_within_the_friction_circle, holds_a_slope_awake, holds_a_moving_deck,
        kerbs_do_not_launch_it, lands_without_bouncing, neither_tunnels_nor_rebounds_from_any_fall,
        stiff_springs_never_throw_it_higher_than_it_fell_from, laps_a_small_planet,
        pushes_back_on_a_loose_slab, stands_on_and_drives_over_light_crates, falls_when_its_ground_goes,
        owes_nothing_to_distant_cars);
}
