// Each knob does what its name says.
#include "sim/math/mix.h"
#include "sim/state/definitions.h"
#include "tests/support/yard.h"

#define FULL ORR_MOVE_STEPS

static yard y;
static orr_entity_def def;
static orr_car_def *const knobs = &def.car;
static driven_car tested;

// The default car in `def`, with some of its knobs set.
#define TUNED(...) (def = orr_default_entity_def(ORR_CAR), __VA_ARGS__)

static void clear_yard(void)
{
    close_yard(&y);
    y = open_yard((yard_def){.seed = 7, .sleepless = true});
}

static void drive(double speed, orr_input input, double seconds)
{
    clear_yard();
    tested = put_car(&y, &def, speed);
    input.entity = tested.input->entity;
    *tested.input = input;
    run_yard(&y, seconds);
}

static orr_wheel wheel_now(int index)
{
    return car_in_yard(&y, tested.id).wheels[index];
}

static double speed_now(void)
{
    return -entity_on(&y.site, tested.id).velocity.z;
}

START_TEST(mass_and_its_centre_share_the_load)
{
    TUNED(knobs->mass = 2000, knobs->center_of_mass.z = -0.5, knobs->wheelbase = 3, knobs->track = 1.2);
    drive(0, (orr_input){.brake = FULL}, 3);
    ck_assert_double_eq_tol(wheel_now(0).load, 2000 * 9.81 / 3, 100);
    ck_assert_double_eq_tol(wheel_now(3).load, 2000 * 9.81 / 6, 100);
    ck_assert_double_eq(wheel_now(3).hub.x, 0.6);
    ck_assert_double_eq(wheel_now(3).hub.z, 1.5);
}
END_TEST

START_TEST(a_high_centre_of_mass_tips_it)
{
    TUNED(knobs->center_of_mass.y = 0.5);
    drive(18, (orr_input){.move = {FULL, FULL / 2}}, 0);
    double worst_lean = 0;
    for (int left = ticks_in(&y, 4); step_on(&y, &left);)
        worst_lean = maximum(worst_lean, lean_deg(&y, tested.id));
    ck_assert_double_gt(worst_lean, 80);
}
END_TEST

START_TEST(it_stands_on_its_bump_stops_when_overloaded)
{
    TUNED(knobs->stiffness = 2000, knobs->travel = 0.2, knobs->wheel_radius = 0.5,
          knobs->anchor_height = -0.3);
    drive(0, (orr_input){0}, 3);
    ck_assert_double_eq_tol(place_of(&y, tested.id).y, 0.8, 0.01);
    ck_assert_double_eq_tol(wheel_now(0).compression, 0.2, 1e-6);
    ck_assert_double_lt(speed_of(&y, tested.id), 0.05);
}
END_TEST

START_TEST(wheels_far_below_the_chassis_come_back_out_of_the_ground)
{
    TUNED(knobs->anchor_height = -1.2);
    clear_yard();
    tested = put_posed_car(&y, &def, (vec3){0, 5, 0}, UNROTATED, (vec3){0, -80, 0});
    run_yard(&y, 6);
    ck_assert_double_eq_tol(place_of(&y, tested.id).y, 1.79, 0.01);
}
END_TEST

static double bounce_left(void)
{
    drive(0, (orr_input){0}, 0);
    do_in_yard(&y, (orr_command){ORR_IMPULSE, tested.id, .vector = {0, -600, 0}});
    run_yard(&y, 1);
    return top_speed_of(&y, tested.id, 0.5);
}

START_TEST(damping_ends_a_bounce)
{
    TUNED(knobs->damping = 0);
    ck_assert_double_gt(bounce_left(), 0.2);
    TUNED(knobs->damping = 4500);
    ck_assert_double_lt(bounce_left(), 0.002);
}
END_TEST

START_TEST(anti_roll_bars_lessen_roll)
{
    TUNED(knobs->anti_roll[0] = knobs->anti_roll[1] = 0);
    drive(12, (orr_input){.move = {FULL / 4, FULL / 7}}, 2);
    double free_roll = lean_deg(&y, tested.id);
    TUNED(knobs->anti_roll[0] = knobs->anti_roll[1] = 25000);
    drive(12, (orr_input){.move = {FULL / 4, FULL / 7}}, 2);
    ck_assert_double_eq_tol(lean_deg(&y, tested.id), free_roll / 2, free_roll / 10);
}
END_TEST

static double forward_slip(int index)
{
    return wheel_now(index).spin_rate * 0.35 / speed_now() - 1;
}

START_TEST(the_slip_curve_rises_to_its_peak)
{
    for (int stiff = 0; stiff < 2; stiff++) {
        TUNED(knobs->peak_slip_ratio = stiff ? 0.05 : 0.2, knobs->peak_slip_deg = stiff ? 3 : 12);
        drive(15, (orr_input){.move = {0, FULL / 2}}, 1);
        orr_wheel w = wheel_now(0);
        ck_assert_double_eq_tol(forward_slip(0) / knobs->peak_slip_ratio, w.force[0] / w.grip, 0.04);
        drive(15, (orr_input){.move = {FULL / 6, FULL / 5}}, 3);
        w = wheel_now(0);
        orr_entity seen = entity_on(&y.site, tested.id);
        vec3 arm = rotate(seen.rotation, w.hub);
        vec3 slide = rotate(inverse(seen.rotation), add(seen.velocity, cross(seen.angular_velocity, arm)));
        double slip_deg = (arc_tangent(-slide.x, -slide.z) + w.steer) / RADIANS_PER_DEGREE;
        ck_assert_double_gt(w.force[1] / w.grip, 0.15);
        ck_assert_double_eq_tol(slip_deg / knobs->peak_slip_deg, w.force[1] / w.grip, 0.08);
    }
}
END_TEST

START_TEST(locked_wheels_slide_on_the_sliding_grip)
{
    TUNED(knobs->anti_lock = false, knobs->tire_friction = 0.8, knobs->sliding_grip = 0.5);
    drive(20, (orr_input){.brake = FULL}, 1);
    ck_assert_double_eq(wheel_now(2).spin_rate, 0);
    ck_assert_double_eq_tol(wheel_now(2).force[0], -0.4 * wheel_now(2).load, 1);
    knobs->anti_lock = true;
    drive(20, (orr_input){.brake = FULL}, 1);
    ck_assert_double_gt(forward_slip(2), -0.15);
    ck_assert_double_lt(wheel_now(2).force[0], -0.7 * wheel_now(2).load);
}
END_TEST

START_TEST(stability_keeps_a_swerve_from_becoming_a_spin)
{
    for (int stable = 0; stable < 2; stable++) {
        TUNED(knobs->stability = stable);
        drive(34, (orr_input){.move = {FULL, 0}}, 1);
        tested.input->move[0] = -FULL;
        run_yard(&y, 2);
        orr_entity seen = entity_on(&y.site, tested.id);
        double sideways = magnitude(rotate(inverse(seen.rotation), seen.velocity).x);
        ck_assert_msg(stable ? sideways < 4 : sideways > 10, "%d: %.1f m/s sideways", stable, sideways);
    }
}
END_TEST

START_TEST(traction_control_stops_wheelspin)
{
    TUNED(knobs->tire_friction = 0.4, knobs->traction_control = false);
    drive(5, (orr_input){.move = {0, FULL}}, 1);
    ck_assert_double_gt(forward_slip(0), 1);
    knobs->traction_control = true;
    drive(5, (orr_input){.move = {0, FULL}}, 1);
    ck_assert_double_lt(forward_slip(0), 0.15);
}
END_TEST

START_TEST(torque_reaches_the_driven_wheels)
{
    for (int driven = ORR_DRIVE_ALL; driven <= ORR_DRIVE_REAR; driven++) {
        TUNED(knobs->driven_wheels = driven, knobs->drive_torque = 700, knobs->rolling_resistance = 0,
              knobs->wheel_mass = 100);
        drive(0, (orr_input){.move = {0, FULL}}, 1);
        ck_assert_double_eq_tol(speed_now(), 700 / 0.35 / (1200 + 4 * 50), 0.02);
        ck_assert((wheel_now(0).force[0] > 0) == (driven != ORR_DRIVE_REAR));
        ck_assert((wheel_now(2).force[0] > 0) == (driven != ORR_DRIVE_FRONT));
    }
}
END_TEST

START_TEST(top_speeds_hold)
{
    TUNED(knobs->top_speed = 12, knobs->reverse_speed = 3);
    drive(0, (orr_input){.move = {0, FULL}}, 6);
    ck_assert_double_eq_tol(speed_now(), 11.8, 0.2);
    drive(0, (orr_input){.move = {0, -FULL}}, 3);
    ck_assert_double_eq_tol(speed_now(), -2.9, 0.1);
}
END_TEST

START_TEST(brakes_share_their_torque)
{
    TUNED(knobs->brake_torque = 1400, knobs->brake_bias = 0.75, knobs->handbrake_torque = 700,
          knobs->rolling_resistance = 0, knobs->wheel_mass = 1);
    drive(20, (orr_input){.brake = FULL}, 1);
    ck_assert_double_eq_tol(wheel_now(0).force[0], -1500, 10);
    ck_assert_double_eq_tol(wheel_now(2).force[0], -500, 10);
    drive(20, (orr_input){.buttons = ORR_BUTTON_HANDBRAKE}, 1);
    ck_assert_double_eq_tol(wheel_now(0).force[0], 0, 10);
    ck_assert_double_eq_tol(wheel_now(2).force[0], -1000, 10);
}
END_TEST

static double steer_deg(void)
{
    return (wheel_now(0).steer + wheel_now(1).steer) / 2 / RADIANS_PER_DEGREE;
}

START_TEST(steering_has_a_rate_and_narrows_with_speed)
{
    TUNED(knobs->max_steer_deg = 10, knobs->steer_rate_deg = 10, knobs->steer_half_speed = 5);
    drive(0, (orr_input){.move = {FULL, 0}}, 0.5);
    ck_assert_double_eq_tol(steer_deg(), 5, 0.05);
    run_yard(&y, 1);
    ck_assert_double_eq_tol(steer_deg(), 10, 0.05);
    ck_assert_double_gt(wheel_now(1).steer, wheel_now(0).steer);
    ck_assert_double_eq(wheel_now(2).steer, 0);
    drive(5, (orr_input){.move = {-FULL, 0}}, 0.6);
    ck_assert_double_eq_tol(steer_deg(), -5, 0.25);
}
END_TEST

// The left wheels are on ice. Returns how hard the right rear one pushes, as a multiple of the left.
static double push_ratio_on_split_ice(void)
{
    clear_yard();
    orr_entity_def ice = box_def(ORR_STATIC, (vec3){10, 1, 40});
    ice.friction = 0.006;
    put_in_yard(&y, &ice, (vec3){-5, -0.499, 0}, UNROTATED, ZERO);
    tested = put_car(&y, &def, 0);
    tested.input->move[1] = FULL;
    run_yard(&y, 0.5);
    return wheel_now(3).force[0] / wheel_now(2).force[0];
}

START_TEST(a_limited_slip_drives_the_wheel_that_grips)
{
    TUNED(knobs->differential = ORR_DIFFERENTIAL_OPEN, knobs->drive_torque = 1500);
    ck_assert_double_eq_tol(push_ratio_on_split_ice(), 1, 0.2);
    TUNED(knobs->torque_bias = 1.5, knobs->drive_torque = 1500);
    double mild = push_ratio_on_split_ice();
    ck_assert_double_gt(mild, 1.5);
    knobs->torque_bias = 4;
    ck_assert_double_gt(push_ratio_on_split_ice(), mild + 1);
}
END_TEST

START_TEST(drag_and_rolling_resistance_slow_it)
{
    TUNED(knobs->drag = 0, knobs->rolling_resistance = 0);
    drive(20, (orr_input){0}, 1);
    ck_assert_double_eq_tol(speed_now(), 20, 0.01);
    TUNED(knobs->drag = 3, knobs->rolling_resistance = 0);
    drive(20, (orr_input){0}, 1);
    ck_assert_double_eq_tol(speed_now(), 20 / (1 + 20 * 3.0 / 1250), 0.02);
    TUNED(knobs->drag = 0, knobs->rolling_resistance = 0.1);
    drive(20, (orr_input){0}, 1);
    ck_assert_double_eq_tol(speed_now(), 20 - 0.981 * 1200 / 1250, 0.02);
}
END_TEST

START_TEST(a_swept_wheel_bridges_a_gap_that_a_ray_falls_into)
{
    for (int swept = 0; swept < 2; swept++) {
        TUNED(knobs->wheels = swept ? ORR_WHEEL_SWEPT : ORR_WHEEL_RAY);
        clear_yard();
        put_wall(&y, (vec3){10, 2, 10}, (vec3){0, 1, -1.35 - 5});
        put_wall(&y, (vec3){10, 2, 10}, (vec3){0, 1, -1.25 + 5});
        tested = put_posed_car(&y, &def, (vec3){0, 2.74, 0}, UNROTATED, ZERO);
        run_yard(&y, 0.1);
        ck_assert(wheel_now(0).contact == swept);
    }
}
END_TEST

START_TEST(only_air_righting_turns_it_in_the_air)
{
    for (int righting = 0; righting < 2; righting++) {
        TUNED(knobs->air_righting = righting);
        clear_yard();
        tested = put_posed_car(&y, &def, (vec3){0, 50, 0}, turn_about((vec3){0.6, 0, 0.8}, 2.5), ZERO);
        *tested.input = (orr_input){tested.input->entity, .move = {FULL, FULL}};
        run_yard(&y, 2);
        ck_assert_double_eq_tol(lean_deg(&y, tested.id), righting ? 0 : 2.5 / RADIANS_PER_DEGREE,
                                righting ? 3 : 0.01);
        orr_wheel w = wheel_now(0);
        ck_assert(!w.contact && w.load == 0 && w.force[0] == 0 && w.force[1] == 0);
    }
}
END_TEST

START_TEST(a_retuned_car_changes_at_once)
{
    TUNED(knobs->wheel_radius = 0.35);
    drive(20, (orr_input){.move = {0, FULL}}, 1);
    TUNED(knobs->wheel_radius = 0.45, knobs->drive_torque = 0);
    double speed = speed_now();
    do_in_yard(&y, (orr_command){ORR_RETUNE, tested.id, .def = &def});
    run_yard(&y, 2);
    ck_assert_double_eq_tol(speed_now(), speed - 1, 0.5);
    ck_assert_double_eq_tol(place_of(&y, tested.id).y, 0.84, 0.01);
}
END_TEST

START_TEST(a_car_that_could_not_stand_is_refused)
{
    clear_yard();
    orr_command spawn = {ORR_SPAWN, .def = &def};
    orr_error error;
    TUNED(knobs->center_of_mass.x = 0.9);
    ck_assert(!orr_apply(y.site.world, &spawn, &error));
    ck_assert_ptr_nonnull(strstr(error.field, "car.center_of_mass"));
    TUNED(knobs->anchor_height = 0.5);
    ck_assert(!orr_apply(y.site.world, &spawn, &error));
    ck_assert_ptr_nonnull(strstr(error.field, "car.anchor_height"));
}
END_TEST

// Sets about one knob in four to an end of its range.
static void tune_wildly(uint32_t seed)
{
    def = orr_default_entity_def(ORR_CAR);
    for (uint32_t i = 0; i < car_def_record.field_count; i++) {
        const orr_field *field = &car_def_record.fields[i];
        uint64_t dice = mix(seed, i);
        void *knob = (char *)knobs + field->offset;
        if (field->type == ORR_F64 && field->min >= 0 && dice % 4 == 0)
            *(double *)knob = dice & 16 ? field->min : field->max;
        else if (field->type == ORR_BOOL)
            *(bool *)knob = dice & 1;
        else if (field->type == ORR_I32)
            *(int32_t *)knob = (int32_t)(dice % 2);
    }
}

START_TEST(any_tuning_leaves_a_valid_state)
{
    int accepted = 0;
    clear_yard();
    for (uint32_t seed = 0; seed < 300; seed++) {
        tune_wildly(seed);
        orr_error error = {.reason = ""};
        if (orr_define(y.site.world, &def, &(uint32_t){0}, &error) != ORR_OK)
            continue;
        accepted++;
        drive(10, (orr_input){.move = {FULL, FULL}}, 1);
        tested.input->move[1] = -FULL;
        run_yard(&y, 1);
        static unsigned char image[1 << 16];
        orr_world *copy = orr_load_image(image, orr_save_image(y.site.world, image, sizeof image), &error);
        ck_assert_msg(copy, "seed %u: %s %s", seed, error.field, error.reason);
        orr_destroy_world(copy);
    }
    ck_assert_int_gt(accepted, 200);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("car knobs", mass_and_its_centre_share_the_load, a_high_centre_of_mass_tips_it,
                    it_stands_on_its_bump_stops_when_overloaded,
                    wheels_far_below_the_chassis_come_back_out_of_the_ground, damping_ends_a_bounce,
                    anti_roll_bars_lessen_roll, the_slip_curve_rises_to_its_peak,
                    locked_wheels_slide_on_the_sliding_grip, stability_keeps_a_swerve_from_becoming_a_spin,
                    traction_control_stops_wheelspin, torque_reaches_the_driven_wheels, top_speeds_hold,
                    brakes_share_their_torque, steering_has_a_rate_and_narrows_with_speed,
                    a_limited_slip_drives_the_wheel_that_grips, drag_and_rolling_resistance_slow_it,
                    a_swept_wheel_bridges_a_gap_that_a_ray_falls_into, only_air_righting_turns_it_in_the_air,
                    a_retuned_car_changes_at_once, a_car_that_could_not_stand_is_refused,
                    any_tuning_leaves_a_valid_state);
}
