// Sliders, rods, ropes, springs, motors and joints that break, against the values that mechanics gives.
#include "sim/dynamics/scratch.h"
#include "tests/support/props.h"

#define HOOK ((vec3){0, 30, 0})
#define MASS 10.0
// Its Y lies along the yard's Z.
#define LEVEL_AXIS turn_about(X_AXIS, PI / 2)

static orr_joint_def joint_of(orr_joint_type type)
{
    orr_joint_def def = orr_default_entity_def(ORR_JOINT).joint;
    def.type = type;
    return def;
}

static orr_joint_def motor_of(orr_joint_type type, double speed, double strength)
{
    orr_joint_def def = joint_of(type);
    def.motor_speed = speed;
    def.motor_strength = strength;
    return def;
}

static orr_id put_weight(yard *y, vec3 size, vec3 from_hook)
{
    orr_entity_def def = box_def(ORR_BODY, size);
    def.body = (orr_body_def){MASS};
    return put_in_yard(y, &def, add(HOOK, from_hook), UNROTATED, ZERO);
}

static orr_id hang(yard *y, orr_joint_def def, double drop, orr_id *joint_id)
{
    orr_id weight = put_weight(y, splat(0.2), (vec3){0, -drop, 0});
    *joint_id = join_in_yard(y, def, weight, 0, HOOK, UNROTATED);
    return weight;
}

static double drop_of(const yard *y, orr_id id)
{
    return HOOK.y - place_of(y, id).y;
}

static void retune(yard *y, orr_id id, orr_joint_def to)
{
    orr_entity_def def = orr_default_entity_def(ORR_JOINT);
    def.joint = to;
    do_in_yard(y, (orr_command){ORR_RETUNE, id, .def = &def});
}

static bool sleeps(const yard *y, orr_id id)
{
    return entity_on(&y->site, id).asleep;
}

START_TEST(a_spring_keeps_its_period_and_swing)
{
    yard y = open_yard(yard_mix(_i));
    orr_joint_def def = joint_of(ORR_JOINT_DISTANCE);
    def.stiffness = MASS * square(2 * PI); // once a second
    orr_id spring, weight = hang(&y, def, 2, &spring);
    double sag = MASS * y.gravity / def.stiffness;
    run_yard(&y, 4.5);
    ck_assert_double_eq_tol(drop_of(&y, weight), 2 + 2 * sag, 0.01 * sag);
    run_yard(&y, 0.5);
    ck_assert_double_eq_tol(drop_of(&y, weight), 2, 0.01 * sag);
    close_yard(&y);
}

START_TEST(a_damped_spring_rests_where_it_bears_the_weight)
{
    for (int i = 0; i < 4; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_joint_def def = joint_of(ORR_JOINT_DISTANCE);
        def.stiffness = (double[]){1e3, 1e3, 1e6, 1e12}[i];
        def.damping = 150;
        def.length = 2;
        def.rope = i == 1;
        orr_id spring, weight = hang(&y, def, i == 1 ? 1.5 : 2, &spring);
        run_yard(&y, 4);
        ck_assert_double_eq_tol(drop_of(&y, weight), 2 + MASS * y.gravity / def.stiffness, 0.001);
        ck_assert(sleeps(&y, weight));
        close_yard(&y);
    }
}

START_TEST(a_slack_rope_does_nothing_until_it_is_taut)
{
    yard y = open_yard(yard_mix(_i));
    orr_joint_def def = joint_of(ORR_JOINT_DISTANCE);
    def.rope = true;
    def.length = 6;
    orr_id rope, weight = hang(&y, def, 1, &rope), loose = put_weight(&y, splat(0.2), (vec3){3, -1, 0});
    run_yard(&y, 0.5);
    ck_assert_double_eq_tol(drop_of(&y, weight), drop_of(&y, loose), 1e-3);
    for (int left = ticks_in(&y, 2); step_on(&y, &left);)
        ck_assert_double_lt(drop_of(&y, weight), 6.001);
    ck_assert(sleeps(&y, weight));
    def.length = 4;
    retune(&y, rope, def);
    run_yard(&y, 1);
    ck_assert_double_eq_tol(drop_of(&y, weight), 4, 0.001);
    close_yard(&y);
}

START_TEST(a_rod_swings_with_the_period_and_reach_of_a_pendulum)
{
    for (int rope = 0; rope < 2; rope++) {
        yard y = open_yard(yard_mix(_i));
        orr_id bob = put_weight(&y, splat(0.2), (vec3){sqrt(3), -1, 0}); // 60° out
        orr_joint_def def = joint_of(ORR_JOINT_DISTANCE);
        def.rope = rope;
        join_in_yard(&y, def, bob, 0, HOOK, UNROTATED);
        for (int left = ticks_in(&y, 2 * 1.07318 * 2 * PI * sqrt(2 / y.gravity)); step_on(&y, &left);)
            ck_assert_double_eq_tol(length(sub(place_of(&y, bob), HOOK)), 2, 0.001);
        ck_assert_double_eq_tol(place_of(&y, bob).x, sqrt(3), 0.02);
        close_yard(&y);
    }
}

START_TEST(light_links_swing_a_thousand_times_their_mass)
{
    yard y = open_roomy_yard(_i, 512);
    orr_joint_def def = joint_of(ORR_JOINT_DISTANCE);
    def.rope = _i % 2;
    orr_id link = 0;
    for (int i = 1; i <= 10; i++) {
        orr_id next = put_crate(&y, splat(0.1), i < 10 ? 1 : 1000, add_scaled(HOOK, X_AXIS, 0.5 * i));
        join_in_yard(&y, def, next, link, HOOK, UNROTATED);
        link = next;
    }
    double longest = 0, furthest = 0;
    for (int left = ticks_in(&y, 3); step_on(&y, &left);) {
        longest = maximum(longest, length(sub(place_of(&y, link), HOOK)));
        furthest = maximum(furthest, -place_of(&y, link).x);
    }
    ck_assert_double_lt(longest, 5.05);
    ck_assert_double_gt(furthest, 4.5);
    close_yard(&y);
}

START_TEST(a_distance_needs_only_its_ends_and_lets_them_collide)
{
    yard y = open_yard(yard_mix(_i));
    orr_id post = put_wall(&y, splat(1), HOOK), weight = put_weight(&y, splat(0.2), (vec3){0, -3, 0});
    orr_id above = put_weight(&y, splat(0.2), (vec3){0, 1, 0});
    orr_entity_def def = orr_default_entity_def(ORR_JOINT);
    def.joint.type = ORR_JOINT_DISTANCE;
    ck_assert(orr_apply(y.site.world, &(orr_command){ORR_SPAWN, post, weight, &def}, NULL));
    ck_assert(!orr_apply(y.site.world, &(orr_command){ORR_SPAWN, weight, 0, &def}, NULL));
    def.joint.rope = true;
    ck_assert(orr_apply(y.site.world, &(orr_command){ORR_SPAWN, above, post, &def}, NULL));
    run_yard(&y, 1.5);
    ck_assert_double_eq_tol(drop_of(&y, weight), 3, 0.001);
    ck_assert_double_eq_tol(drop_of(&y, above), -0.6, 0.01);
    close_yard(&y);
}

START_TEST(a_slider_runs_down_its_axis_to_its_limit)
{
    yard y = open_yard(yard_mix(_i));
    orr_id carriage = put_weight(&y, splat(0.4), Z_AXIS);
    quat tilt = turn_about(Z_AXIS, PI / 3);
    vec3 axis = rotate(tilt, Y_AXIS), start = place_of(&y, carriage);
    orr_joint_def def = joint_of(ORR_JOINT_SLIDER);
    def.min_travel = -4;
    orr_id rail = join_in_yard(&y, def, carriage, 0, HOOK, tilt);
    run_yard(&y, 0.5);
    ck_assert_double_eq_tol(speed_of(&y, carriage), y.gravity / 4, 0.01);
    run_yard(&y, 2);
    ck_assert_double_lt(length(sub(place_of(&y, carriage), add_scaled(start, axis, -4))), 0.002);
    ck_assert_double_lt(lean_deg(&y, carriage), 0.1);
    retune(&y, rail, joint_of(ORR_JOINT_FIXED));
    run_yard(&y, 0.5);
    ck_assert_double_lt(length(sub(place_of(&y, carriage), add_scaled(start, axis, -4))), 0.002);
    close_yard(&y);
}

START_TEST(a_slider_lifts_with_its_strength)
{
    static const double shares[] = {0.98, 1.02, 3, 1e6};
    for (int i = 0; i < 4; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_joint_def def = motor_of(ORR_JOINT_SLIDER, 1, shares[i] * MASS * y.gravity);
        def.max_travel = 1.5;
        orr_id lift, weight = hang(&y, def, 0, &lift);
        run_yard(&y, 1);
        ck_assert_double_eq_tol(entity_on(&y.site, weight).velocity.y,
                                minimum((shares[i] - 1) * y.gravity, 1), 0.005);
        run_yard(&y, 1.5);
        ck_assert(!sleeps(&y, weight));
        if (i >= 2)
            ck_assert_double_eq_tol(drop_of(&y, weight), -1.5, 0.001);
        close_yard(&y);
    }
}

START_TEST(a_hinge_stalls_at_its_strength)
{
    for (int strong = 0; strong < 2; strong++) {
        yard y = open_yard(yard_mix(_i));
        orr_id arm = put_weight(&y, (vec3){2, 0.2, 0.2}, X_AXIS);
        orr_joint_def def = motor_of(ORR_JOINT_HINGE, 0, (strong ? 1.02 : 0.98) * MASS * y.gravity);
        join_in_yard(&y, def, arm, 0, HOOK, LEVEL_AXIS);
        run_yard(&y, 0.5);
        double inertia = MASS * (1 + 4.04 / 12);
        ck_assert_double_eq_tol(entity_on(&y.site, arm).angular_velocity.z,
                                strong ? 0 : -0.01 * MASS * y.gravity / inertia, 0.005);
        close_yard(&y);
    }
}

START_TEST(a_motor_wakes_spins_up_and_stays_awake)
{
    yard y = open_yard(yard_mix(_i));
    orr_id rotor = put_weight(&y, splat(1), ZERO);
    orr_id axle = join_in_yard(&y, joint_of(ORR_JOINT_HINGE), rotor, 0, HOOK, LEVEL_AXIS);
    run_yard(&y, 1);
    ck_assert(sleeps(&y, rotor));
    retune(&y, axle, motor_of(ORR_JOINT_HINGE, 8, MASS)); // 6 rad/s²
    run_yard(&y, 1);
    ck_assert_double_eq_tol(entity_on(&y.site, rotor).angular_velocity.z, 6, 0.01);
    run_yard(&y, 1);
    ck_assert_double_eq_tol(entity_on(&y.site, rotor).angular_velocity.z, 8, 0.001);
    retune(&y, axle, motor_of(ORR_JOINT_HINGE, -0.01, 1000));
    run_yard(&y, 2);
    ck_assert_double_eq_tol(entity_on(&y.site, rotor).angular_velocity.z, -0.01, 1e-4);
    retune(&y, axle, motor_of(ORR_JOINT_HINGE, 0, 1000));
    run_yard(&y, 1);
    ck_assert(sleeps(&y, rotor));
    close_yard(&y);
}

START_TEST(every_type_breaks_at_its_force)
{
    for (int type = 0; type <= ORR_JOINT_DISTANCE; type++) {
        yard y = open_yard(yard_mix(_i));
        orr_joint_def def = joint_of(type);
        def.min_travel = 0;
        def.break_force = 1.02 * MASS * y.gravity;
        orr_id id, weight = hang(&y, def, 1, &id);
        run_yard(&y, 1);
        ck_assert_uint_eq(y.events[ORR_EVENT_JOINT_BREAK], 0);
        def.break_force = 0.98 * MASS * y.gravity;
        retune(&y, id, def);
        step_yard(&y);
        uint32_t count;
        const orr_event *last = orr_events(y.site.world, &count);
        last += count - 1;
        ck_assert(count >= 2 && last->type == ORR_EVENT_DESPAWN && last->entity == id);
        ck_assert(last[-1].type == ORR_EVENT_JOINT_BREAK && last[-1].entity == id &&
                  last[-1].other == weight);
        ck_assert_double_eq_tol(last[-1].amount, MASS * y.gravity, 0.1);
        run_yard(&y, 0.5);
        ck_assert_double_gt(drop_of(&y, weight), 2);
        close_yard(&y);
    }
}

START_TEST(a_weak_rope_does_not_stop_what_snaps_it)
{
    yard y = open_yard(yard_mix(_i));
    orr_joint_def def = joint_of(ORR_JOINT_DISTANCE);
    def.rope = true;
    def.length = 3;
    def.break_force = 2 * MASS * y.gravity;
    orr_id rope, weight = hang(&y, def, 1, &rope);
    run_yard(&y, 1);
    ck_assert_uint_eq(y.events[ORR_EVENT_JOINT_BREAK], 1);
    ck_assert_double_eq_tol(speed_of(&y, weight), y.gravity, 0.02 * y.gravity);
    close_yard(&y);
}

// So many bodies, each roped to every other, that the direct solver leaves them to the passes.
#define WEB_BODIES 24

static yard open_web(int mix, orr_id weights[4])
{
    yard y = open_roomy_yard(mix, 512);
    orr_world_def world = *orr_get_world_def(y.site.world);
    world.limits.joints = WEB_BODIES * WEB_BODIES;
    remake_yard(&y, &world);
    orr_joint_def slack = joint_of(ORR_JOINT_DISTANCE), spring = slack;
    orr_joint_def weak = joint_of(ORR_JOINT_BALL);
    slack.rope = true;
    slack.length = 1000;
    spring.stiffness = 4000;
    spring.damping = 400;
    weak.break_force = MASS;
    orr_joint_def holds[] = {motor_of(ORR_JOINT_SLIDER, 1, 1e4), motor_of(ORR_JOINT_HINGE, 2, 1e4), spring,
                             weak};
    orr_id ids[WEB_BODIES];
    for (int i = 0; i < WEB_BODIES; i++) {
        ids[i] = weights[i % 4] = put_weight(&y, splat(0.2), (vec3){i, -1, 0});
        join_in_yard(&y, holds[i % 4], ids[i], 0, add(HOOK, (vec3){i, 0, 0}), UNROTATED);
        for (int k = 0; k < i; k++)
            join_in_yard(&y, slack, ids[i], ids[k], HOOK, UNROTATED);
    }
    return y;
}

START_TEST(the_passes_agree_at_every_width)
{
    orr_id weights[4];
    yard wide = open_web(_i, weights), narrow = open_web(_i, weights);
    const kernel *k = widest_kernel();
    narrow.site.world->dynamics->kernel = _i % 2 && k->narrower ? k->narrower : &kernel_1;
    run_yard(&wide, 0.3);
    run_yard(&narrow, 0.3);
    ck_assert_uint_eq(orr_hash(wide.site.world), orr_hash(narrow.site.world));
    ck_assert_double_eq_tol(entity_on(&wide.site, weights[0]).velocity.y, 1, 0.01);
    ck_assert_double_eq_tol(entity_on(&wide.site, weights[1]).angular_velocity.y, 2, 0.01);
    ck_assert_double_eq_tol(drop_of(&wide, weights[2]), 1 + MASS * wide.gravity / 4000, 0.003);
    ck_assert_uint_eq(wide.events[ORR_EVENT_JOINT_BREAK], WEB_BODIES / 4);
    close_yard(&wide);
    close_yard(&narrow);
}

START_TEST(a_key_of_another_type_is_refused_by_name)
{
    yard y = open_yard(yard_mix(_i));
    static const struct {
        orr_joint_def def;
        const char *key;
    } bad[YARD_MIXES] = {
        {{ORR_JOINT_BALL, .motor_speed = 1}, "joint.motor_speed"},
        {{ORR_JOINT_DISTANCE, .motor_strength = 1}, "joint.motor_strength"},
        {{ORR_JOINT_SLIDER, .stiffness = 1}, "joint.stiffness"},
        {{ORR_JOINT_DISTANCE, .damping = 1}, "joint.damping"},
        {{ORR_JOINT_HINGE, .rope = true}, "joint.rope"},
        {{ORR_JOINT_FIXED, .break_force = -1}, "joint.break_force"},
    };
    orr_entity_def def = orr_default_entity_def(ORR_JOINT);
    def.joint = bad[_i].def;
    orr_command spawn = {ORR_SPAWN, put_weight(&y, splat(1), ZERO), 0, &def, {ORR_PLACE_POSITION}};
    orr_error error;
    ck_assert(!orr_apply(y.site.world, &spawn, &error));
    ck_assert_str_eq(error.field, bad[_i].key);
    close_yard(&y);
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "mechanisms", a_spring_keeps_its_period_and_swing, a_damped_spring_rests_where_it_bears_the_weight,
        a_slack_rope_does_nothing_until_it_is_taut, a_rod_swings_with_the_period_and_reach_of_a_pendulum,
        a_distance_needs_only_its_ends_and_lets_them_collide, a_slider_runs_down_its_axis_to_its_limit,
        a_slider_lifts_with_its_strength, a_hinge_stalls_at_its_strength,
        a_motor_wakes_spins_up_and_stays_awake, every_type_breaks_at_its_force,
        a_weak_rope_does_not_stop_what_snaps_it, the_passes_agree_at_every_width,
        a_key_of_another_type_is_refused_by_name, light_links_swing_a_thousand_times_their_mass);
}
