// Joint entities: what they hold, and what commands and loads do to them.
#include <string.h>

#include "sim/world/world.h"
#include "tests/support/props.h"

#define PIVOT ((vec3){0, 20, 0})
#define FREE_BALL ((orr_joint_def){ORR_JOINT_BALL, -180, 180, 180})
// Its Y, the axis of a hinge, lies along the yard's Z.
#define LEVEL_AXIS turn_about(X_AXIS, PI / 2)

// Level, from the pivot along X.
static orr_id put_arm(yard *y, int link)
{
    return put_crate(y, (vec3){1, 0.2, 0.2}, 10, add(PIVOT, (vec3){0.5 + link, 0, 0}));
}

static vec3 point_of(const yard *y, orr_id id, vec3 local)
{
    orr_entity seen = entity_on(&y->site, id);
    return add(seen.position, rotate(seen.rotation, local));
}

static double droop_deg(const yard *y, orr_id arm)
{
    vec3 along = rotate(entity_on(&y->site, arm).rotation, X_AXIS);
    return arc_tangent(-along.y, along.x) / RADIANS_PER_DEGREE;
}

START_TEST(a_pendulum_keeps_its_length_and_period)
{
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = small_prop_def(ORR_SPHERE);
    def.body.angular_damping = 0;
    orr_id bob = put_in_yard(&y, &def, add(PIVOT, (vec3){0.2, -2, 0}), UNROTATED, ZERO);
    join_in_yard(&y, FREE_BALL, bob, 0, PIVOT, UNROTATED);
    run_yard(&y, 4 * PI * sqrt(2.0145 / y.gravity));
    vec3 arm = sub(entity_on(&y.site, bob).position, PIVOT);
    ck_assert_double_eq_tol(length(arm), sqrt(4.04), 0.001);
    ck_assert(arm.x > 0.18 && arm.x < 0.201);
    close_yard(&y);
}

START_TEST(a_falling_chain_holds_together)
{
    yard y = open_yard(yard_mix(_i));
    orr_id links[8];
    for (int i = 0; i < 8; i++) {
        links[i] = put_arm(&y, i);
        join_in_yard(&y, FREE_BALL, links[i], i ? links[i - 1] : 0, add(PIVOT, (vec3){i, 0, 0}), UNROTATED);
    }
    double start = energy_of(&y), most_energy = 0, widest = 0;
    for (int left = ticks_in(&y, 6); step_on(&y, &left);) {
        most_energy = maximum(most_energy, energy_of(&y));
        for (int i = 1; i < 8; i++)
            widest = maximum(widest, length(sub(point_of(&y, links[i], (vec3){-0.5, 0, 0}),
                                                point_of(&y, links[i - 1], (vec3){0.5, 0, 0}))));
    }
    ck_assert_double_lt(widest, 0.05);
    ck_assert_double_lt(most_energy, start + 1);
    close_yard(&y);
}

START_TEST(a_hinge_turns_one_way_and_stops_at_its_limits)
{
    yard y = open_yard(yard_mix(_i));
    orr_id arm = put_arm(&y, 0);
    join_in_yard(&y, (orr_joint_def){ORR_JOINT_HINGE, -30, 100}, arm, 0, PIVOT, LEVEL_AXIS);
    do_in_yard(&y,
               (orr_command){ORR_SET_VELOCITY, arm, .velocity = {0, 20, 5}, .angular_velocity = {5, 0, 0}});
    double highest_deg = 0, aside = 0;
    for (int left = ticks_in(&y, 0.3); step_on(&y, &left);) {
        highest_deg = maximum(highest_deg, -droop_deg(&y, arm));
        aside = maximum(aside, magnitude(entity_on(&y.site, arm).position.z));
    }
    ck_assert(highest_deg > 90 && highest_deg < 102);
    ck_assert_double_lt(aside, 0.04);
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, arm, .velocity = {3, 0, 0}});
    run_yard(&y, 4);
    ck_assert_double_eq_tol(droop_deg(&y, arm), 30, 1);
    ck_assert(entity_on(&y.site, arm).asleep);
    close_yard(&y);
}

START_TEST(a_free_hinge_spins_on)
{
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = box_def(ORR_BODY, (vec3){1, 1, 0.2});
    def.body.angular_damping = 0;
    orr_id id = put_in_yard(&y, &def, PIVOT, UNROTATED, ZERO);
    join_in_yard(&y, (orr_joint_def){ORR_JOINT_HINGE, -180, 180}, id, 0, PIVOT, LEVEL_AXIS);
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, id, .angular_velocity = {3, 0, 40}});
    run_yard(&y, 3);
    ck_assert_double_lt(length(sub(entity_on(&y.site, id).angular_velocity, (vec3){0, 0, 40})), 0.2);
    close_yard(&y);
}

START_TEST(a_ball_keeps_within_its_cone_and_twist)
{
    yard y = open_yard(yard_mix(_i));
    orr_id arm = put_arm(&y, 0);
    join_in_yard(&y, (orr_joint_def){ORR_JOINT_BALL, -10, 25, 40}, arm, 0, PIVOT,
                 turn_about(Z_AXIS, -PI / 2));
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, arm, .angular_velocity = {10, 0, 0}});
    run_yard(&y, 0.1);
    vec3 side = rotate(entity_on(&y.site, arm).rotation, Z_AXIS);
    ck_assert_double_eq_tol(arc_tangent(-side.y, side.z) / RADIANS_PER_DEGREE, 25, 2);
    run_yard(&y, 3);
    ck_assert_double_eq_tol(rotate(entity_on(&y.site, arm).rotation, X_AXIS).x, angle_of_degrees(40).cos,
                            0.01);
    close_yard(&y);
}

START_TEST(fixed_joints_and_friction_hold_an_arm_level)
{
    for (int i = 0; i < 3; i++) {
        yard y = open_yard(yard_mix(_i));
        // It overlaps the arm, which passes through what it is jointed to.
        orr_id post = put_wall(&y, splat(0.6), PIVOT), arm = put_arm(&y, 0);
        double weight_torque = 5 * y.gravity;
        orr_joint_def def = {i ? ORR_JOINT_HINGE : ORR_JOINT_FIXED, -180, 180, 0,
                             weight_torque * (1.6 - 0.4 * i)};
        join_in_yard(&y, def, post, arm, PIVOT, LEVEL_AXIS);
        run_yard(&y, 3);
        if (i < 2)
            ck_assert_double_lt(magnitude(droop_deg(&y, arm)), 2);
        else
            ck_assert_double_gt(droop_deg(&y, arm), 35);
        close_yard(&y);
    }
}

START_TEST(a_platform_tows_what_is_tied_to_it)
{
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = box_def(ORR_PLATFORM, splat(1));
    orr_id crane = put_in_yard(&y, &def, add(PIVOT, (vec3){-10, 0, 0}), UNROTATED, ZERO),
           arm = put_arm(&y, 0);
    orr_id id = join_in_yard(&y, (orr_joint_def){ORR_JOINT_FIXED}, arm, crane, PIVOT, UNROTATED);
    run_yard(&y, 2);
    ck_assert(entity_on(&y.site, arm).asleep);
    do_in_yard(
        &y, (orr_command){ORR_SET_VELOCITY, crane, .velocity = {0, 2, 0}, .angular_velocity = {0, 0.5, 0}});
    run_yard(&y, 2);
    ck_assert_double_lt(length(sub(point_of(&y, arm, ZERO), point_of(&y, crane, (vec3){10.5, 0, 0}))), 0.02);
    ck_assert_double_lt(length(sub(point_of(&y, id, ZERO), point_of(&y, crane, (vec3){10, 0, 0}))), 1e-6);
    close_yard(&y);
}

START_TEST(commands_act_on_joints)
{
    yard y = open_yard(yard_mix(_i));
    orr_id arm = put_arm(&y, 0), listed = 0;
    orr_id id = join_in_yard(&y, (orr_joint_def){ORR_JOINT_FIXED}, arm, 0, PIVOT, LEVEL_AXIS);
    ck_assert(orr_list_entities(y.site.world, ORR_JOINT, &listed, 1) == 1 && listed == id);
    ck_assert(entity_on(&y.site, id).joined[0] == arm && entity_on(&y.site, id).joined[1] == 0);
    run_yard(&y, 2);
    ck_assert(entity_on(&y.site, arm).asleep);

    orr_entity_def def = orr_default_entity_def(ORR_JOINT);
    def.joint = (orr_joint_def){ORR_JOINT_HINGE, -20, 20};
    do_in_yard(&y, (orr_command){ORR_RETUNE, id, .def = &def});
    run_yard(&y, 2);
    ck_assert_double_eq_tol(droop_deg(&y, arm), 20, 1);

    // Held at its other end, it swings back.
    vec3 tip = point_of(&y, arm, (vec3){0.5, 0, 0});
    do_in_yard(&y, (orr_command){ORR_TELEPORT, id, .place = {ORR_PLACE_POSE, tip, LEVEL_AXIS}});
    run_yard(&y, 2);
    ck_assert_double_eq_tol(droop_deg(&y, arm), 0, 2);

    do_in_yard(&y, (orr_command){ORR_DESPAWN, id});
    run_yard(&y, 3);
    ck_assert_uint_eq(y.events[ORR_EVENT_DESPAWN], 1);
    ck_assert_double_lt(entity_on(&y.site, arm).position.y, 1);
    close_yard(&y);
}

START_TEST(a_joint_follows_a_teleported_end_and_goes_with_it)
{
    yard y = open_yard(yard_mix(_i));
    orr_id post = put_wall(&y, splat(0.1), add(PIVOT, (vec3){-5, 0, 0})), arm = put_arm(&y, 0);
    join_in_yard(&y, (orr_joint_def){ORR_JOINT_FIXED}, arm, post, PIVOT, UNROTATED);
    run_yard(&y, 2);
    do_in_yard(&y, (orr_command){ORR_TELEPORT, post, .place = {ORR_PLACE_POSE, {-5, 30, 0}, UNROTATED}});
    run_yard(&y, 2);
    ck_assert_double_lt(length(sub(entity_on(&y.site, arm).position, (vec3){0.5, 30, 0})), 0.02);
    do_in_yard(&y, (orr_command){ORR_DESPAWN, post});
    run_yard(&y, 1);
    ck_assert_uint_eq(y.events[ORR_EVENT_DESPAWN], 2);
    ck_assert_uint_eq(orr_list_entities(y.site.world, ORR_JOINT, NULL, 0), 0);
    ck_assert_double_lt(entity_on(&y.site, arm).position.y, 26);
    close_yard(&y);
}

START_TEST(bad_ends_are_refused)
{
    yard y = open_yard(yard_mix(_i));
    orr_id arm = put_arm(&y, 0), wall = put_wall(&y, splat(1), ZERO), walker = put_player(&y, X_AXIS)->entity;
    const struct {
        orr_id entity, other;
        orr_status status;
    } cases[] = {{arm, 99, ORR_NO_ENTITY},      {99, arm, ORR_NO_ENTITY},  {arm, arm, ORR_INVALID},
                 {arm, walker, ORR_WRONG_KIND}, {wall, 0, ORR_WRONG_KIND}, {0, 0, ORR_WRONG_KIND}};
    orr_entity_def def = orr_default_entity_def(ORR_JOINT);
    uint64_t before = orr_hash(y.site.world);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ck_assert_int_eq(try_in_yard(&y, (orr_command){ORR_SPAWN,
                                                       cases[i].entity,
                                                       cases[i].other,
                                                       &def,
                                                       {ORR_PLACE_POSE, PIVOT, UNROTATED}}),
                         cases[i].status);
    ck_assert_uint_eq(orr_hash(y.site.world), before);
    close_yard(&y);
}

START_TEST(a_load_checks_joints)
{
    yard y = open_yard(yard_mix(_i));
    orr_id arm = put_arm(&y, 0);
    join_in_yard(&y, FREE_BALL, arm, 0, PIVOT, UNROTATED);
    orr_rows tables[TABLE_COUNT];
    for (uint32_t i = 0; i < TABLE_COUNT; i++)
        tables[i] = orr_get_rows(y.site.world, i);
    joint rows[6];
    for (int i = 0; i < 6; i++)
        rows[i] = y.site.world->joints[0];
    rows[0].b = 99;
    rows[1].b = arm;
    rows[2].is_entity = 0;
    rows[3].id = arm;
    memset(rows[4].frame_b, 0, sizeof rows[4].frame_b);
    for (int i = 0; i < 6; i++) {
        tables[TABLE_JOINTS].rows = &rows[i];
        ck_assert_int_eq(orr_set_rows(y.site.world, tables, NULL), i < 5 ? ORR_INVALID : ORR_OK);
    }
    close_yard(&y);
}

START_TEST(a_beam_of_fixed_parts_is_rigid_and_rests)
{
    for (int heavy = 0; heavy < 2; heavy++) {
        yard y = open_yard(yard_mix(_i));
        double part = heavy ? 1 : 0.1;
        orr_id last = 0;
        for (int i = 0; i < 10; i++) {
            orr_id next = put_crate(&y, (vec3){part, part / 5, part / 5}, heavy && i == 9 ? 100 : 1,
                                    add_scaled(PIVOT, X_AXIS, part * (i + 0.5)));
            join_in_yard(&y, (orr_joint_def){ORR_JOINT_FIXED}, next, last,
                         add_scaled(PIVOT, X_AXIS, part * i), UNROTATED);
            last = next;
        }
        do_in_yard(&y, (orr_command){ORR_IMPULSE, last, .vector = {0, -20, 20}});
        run_yard(&y, 1);
        ck_assert_double_lt(length(sub(place_of(&y, last), add_scaled(PIVOT, X_AXIS, 9.5 * part))), 0.01);
        ck_assert_double_eq(speed_of(&y, last), 0);
        close_yard(&y);
    }
}

START_TEST(a_light_chain_bears_a_heavy_weight)
{
    yard y = open_yard(yard_mix(_i));
    orr_id last = 0;
    for (int i = 0; i < 10; i++) {
        orr_id next =
            put_crate(&y, (vec3){1, 0.2, 0.2}, i == 9 ? 100 : 1, add_scaled(PIVOT, X_AXIS, i + 0.5));
        join_in_yard(&y, FREE_BALL, next, last, add_scaled(PIVOT, X_AXIS, i), UNROTATED);
        last = next;
    }
    double lowest = PIVOT.y;
    for (int left = ticks_in(&y, 2.2); step_on(&y, &left);)
        lowest = minimum(lowest, place_of(&y, last).y);
    ck_assert_double_eq_tol(PIVOT.y - lowest, 9.49, 0.025);
    close_yard(&y);
}

START_TEST(limits_near_half_a_turn_hold_at_any_spin)
{
    static const double ranges[][2] = {{-179, 179}, {0, 179.9}, {-180, 170}};
    for (int i = 0; i < 12; i++) {
        yard y = open_yard(yard_mix(_i));
        const double *range = ranges[i % 3];
        double spin = (i % 2 ? -1 : 1) * (i < 6 ? 8 : 55), turned = 0, furthest = 0;
        orr_id door = put_arm(&y, 0);
        join_in_yard(&y, (orr_joint_def){ORR_JOINT_HINGE, range[0], range[1]}, door, 0, PIVOT, UNROTATED);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, door, .velocity = {0, 0, -spin / 2},
                                     .angular_velocity = {0, spin, 0}});
        vec3 was = X_AXIS;
        for (int left = ticks_in(&y, 0.7); step_on(&y, &left);) {
            vec3 now = rotate(entity_on(&y.site, door).rotation, X_AXIS);
            turned += arc_tangent(cross(was, now).y, dot(was, now)) / RADIANS_PER_DEGREE;
            furthest = maximum(furthest, magnitude(turned));
            was = now;
        }
        ck_assert_double_eq_tol(furthest, magnitude(range[spin > 0]), 0.5);
        close_yard(&y);
    }
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("joints", a_pendulum_keeps_its_length_and_period, a_falling_chain_holds_together,
                            a_hinge_turns_one_way_and_stops_at_its_limits, a_free_hinge_spins_on,
                            a_ball_keeps_within_its_cone_and_twist,
                            fixed_joints_and_friction_hold_an_arm_level, a_platform_tows_what_is_tied_to_it,
                            commands_act_on_joints, a_joint_follows_a_teleported_end_and_goes_with_it,
                            bad_ends_are_refused, a_load_checks_joints,
                            a_beam_of_fixed_parts_is_rigid_and_rests, a_light_chain_bears_a_heavy_weight,
                            limits_near_half_a_turn_hold_at_any_spin);
}
