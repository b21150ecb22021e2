#include "sim/controllers/player/player.h"
#include "sim/state/bones.h"
#include "tests/support/yard.h"

static yard y;
static orr_bone bones[ORR_BONE_COUNT];

static void knock(orr_id id, vec3 velocity, bool hold)
{
    do_in_yard(&y, (orr_command){ORR_KNOCK_DOWN, id, .vector = scale(velocity, 70), .hold = hold});
}

static orr_mode mode_of(orr_id id)
{
    return player_on(&y.site, id).mode;
}

// Fills `bones`, and returns how far their centres reach along a direction of the yard.
static double reach_along(orr_id id, vec3 direction)
{
    if (!orr_get_bones(y.site.world, id, bones))
        ck_abort_msg("not a ragdoll");
    double most = -DBL_MAX;
    for (int i = 0; i < ORR_BONE_COUNT; i++)
        most = maximum(most, dot(to_site(&y.site, bones[i].position), direction));
    return most;
}

static double widest_joint(const orr_player_def *def)
{
    double widest = 0;
    for (uint32_t i = 1; i < ORR_BONE_COUNT; i++) {
        bone_joint tie = joint_of_bone(def, i);
        const orr_bone *parent = &bones[tie.parent];
        vec3 own_end = add(bones[i].position, rotate(bones[i].rotation, tie.anchor));
        vec3 other_end = add(parent->position, rotate(parent->rotation, tie.parent_anchor));
        widest = maximum(widest, length(sub(own_end, other_end)));
    }
    return widest;
}

START_TEST(standing_bones_fit_any_capsule)
{
    orr_player_def def = orr_default_entity_def(ORR_PLAYER).player;
    def.radius = 0.05 + 0.13 * _i;
    def.height = 2 * def.radius + 0.4 * (YARD_MIXES - 1 - _i);
    orr_standing_bones(&def, bones);
    double mass = 0, half_axis = def.height / 2 - def.radius;
    for (uint32_t i = 0; i < ORR_BONE_COUNT; i++) {
        mass += bone_mass(&def, i);
        ck_assert_double_ge(bones[i].height, 2 * bones[i].radius);
        for (int end = -1; end <= 1; end += 2) {
            vec3 tip = add_scaled(bones[i].position, rotate(bones[i].rotation, Y_AXIS),
                                  end * (bones[i].height / 2 - bones[i].radius));
            tip.y -= clamp(tip.y, -half_axis, half_axis);
            ck_assert_double_le(length(tip) + bones[i].radius, def.radius);
        }
    }
    ck_assert_double_eq_tol(mass, def.mass, 1e-9);
    ck_assert_double_lt(widest_joint(&def), 1e-12);
}
END_TEST

START_TEST(it_falls_calmly_lies_whole_and_waits_for_get_up)
{
    for (int tall = 0; tall < 2; tall++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        def.player.height = tall ? 1.8 : 1;
        orr_id id = put_in_yard(&y, &def, (vec3){0, def.player.height / 2 + 0.005, 0}, UNROTATED, ZERO);
        knock(id, ZERO, true);
        ck_assert_double_lt(top_speed_of(&y, id, 7), sqrt(y.gravity * def.player.height));
        ck_assert_double_lt(reach_along(id, Y_AXIS), 0.3 * def.player.height);
        ck_assert_double_lt(reach_along(id, negate(Y_AXIS)), -0.02);
        ck_assert_double_lt(widest_joint(&def.player), 0.015);
        ck_assert_double_lt(speed_of(&y, id), 0.001);
        vec3 pelvis = place_of(&y, id);
        do_in_yard(&y, (orr_command){ORR_GET_UP, id});
        step_yard(&y);
        ck_assert_int_eq(mode_of(id), ORR_WALKING);
        ck_assert(!orr_get_bones(y.site.world, id, bones));
        ck_assert_double_lt(length(flatten(sub(place_of(&y, id), pelvis), Y_AXIS)), 0.001);
        step_yard(&y);
        ck_assert(player_on(&y.site, id).grounded);
        close_yard(&y);
    }
}
END_TEST

START_TEST(it_inherits_velocity_and_gets_up_once_at_rest)
{
    y = open_yard(yard_mix(_i));
    orr_input *walker = put_player(&y, ZERO);
    walker->move[1] = ORR_MOVE_STEPS;
    run_yard(&y, 1);
    knock(walker->entity, (vec3){2, 0, 0}, false);
    step_yard(&y);
    ck_assert_double_lt(length(sub(entity_on(&y.site, walker->entity).velocity, (vec3){2, 0, -5})), 0.2);
    run_yard(&y, 0.9);
    ck_assert_int_eq(mode_of(walker->entity), ORR_RAGDOLL);
    run_yard(&y, 2.5);
    ck_assert_int_eq(mode_of(walker->entity), ORR_WALKING);
    ck_assert_uint_eq(y.events[ORR_EVENT_KNOCK_DOWN], 1);
    ck_assert_uint_eq(y.events[ORR_EVENT_GET_UP], 1);
    close_yard(&y);
}
END_TEST

START_TEST(it_does_not_tunnel_in_its_first_tick_or_later)
{
    for (int i = 0; i < 5; i++) {
        y = open_yard(yard_mix(_i));
        double wall = 0.32 + i * i;
        put_wall(&y, (vec3){400, 400, 0.05}, (vec3){0, 200, -wall - 0.025});
        orr_id id = put_player(&y, ZERO)->entity;
        knock(id, (vec3){0, 5, -140}, true);
        double furthest = 0;
        for (int left = ticks_in(&y, 1.5); step_on(&y, &left);)
            furthest = maximum(furthest, reach_along(id, negate(Z_AXIS)));
        ck_assert_double_lt(furthest, wall);
        ck_assert_double_lt(widest_joint(&entity_on(&y.site, id).def->player), 0.03);
        close_yard(&y);
    }
}
END_TEST

START_TEST(its_limbs_hold_together_on_thin_obstacles)
{
    static const vec3 pole_rail_and_fin[] = {{0.05, 30, 0.05}, {30, 0.05, 0.05}, {0.02, 30, 2}};
    for (int i = 0; i < 12; i++) {
        y = open_yard(yard_mix(_i));
        put_wall(&y, pole_rail_and_fin[i % 3], (vec3){0.03 * _i, 9.6 + 0.1 * _i, -2 - 0.1 * i});
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        def.player.height = i % 2 ? 1.8 : 1;
        orr_id id = put_in_yard(&y, &def, (vec3){0, 10, 0}, UNROTATED, ZERO);
        knock(id, (vec3){0, 0, -10 - 5 * i}, true);
        for (int left = ticks_in(&y, 0.6); step_on(&y, &left);) {
            ck_assert(orr_get_bones(y.site.world, id, bones));
            ck_assert_double_lt(widest_joint(&def.player), 0.1);
        }
        close_yard(&y);
    }
}
END_TEST

START_TEST(it_gets_up_on_a_moving_deck_and_after_five_seconds_anywhere)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def def = box_def(ORR_PLATFORM, (vec3){20, 1, 20});
    orr_id deck = put_in_yard(&y, &def, (vec3){0, 4.5, 0}, UNROTATED, (vec3){6, 1, 0});
    orr_id rider = put_player(&y, (vec3){0, 5, 0})->entity,
           faller = put_player(&y, (vec3){-50, 900, 0})->entity;
    run_yard(&y, 0.5);
    knock(rider, ZERO, false);
    knock(faller, ZERO, false);
    run_yard(&y, 4);
    ck_assert_uint_eq(player_on(&y.site, rider).ground, deck);
    ck_assert_int_eq(mode_of(faller), ORR_RAGDOLL);
    run_yard(&y, 1);
    ck_assert_int_eq(mode_of(faller), ORR_WALKING);
    ck_assert_double_lt(entity_on(&y.site, faller).velocity.y, -30);
    close_yard(&y);
}
END_TEST

START_TEST(it_stays_down_until_there_is_room)
{
    y = open_yard(yard_mix(_i));
    orr_id id = put_player(&y, ZERO)->entity;
    knock(id, ZERO, true);
    run_yard(&y, 2);
    orr_id roof = put_wall(&y, (vec3){20, 0.05, 20}, (vec3){0, 0.6, 0});
    do_in_yard(&y, (orr_command){ORR_GET_UP, id});
    run_yard(&y, 6);
    ck_assert_int_eq(mode_of(id), ORR_RAGDOLL);
    do_in_yard(&y, (orr_command){ORR_DESPAWN, roof});
    orr_entity_def vehicle = orr_default_entity_def(ORR_CAR);
    put_in_yard(&y, &vehicle, add_scaled(place_of(&y, id), Y_AXIS, 0.7), UNROTATED, ZERO);
    run_yard(&y, 1.5);
    ck_assert(player_on(&y.site, id).grounded);
    ck_assert(capsule_fits(y.site.world, y.site.world->players, y.site.world->players->position));
    close_yard(&y);
}
END_TEST

START_TEST(commands_reach_every_bone)
{
    yard_def def = yard_mix(_i);
    def.bodies = ORR_BONE_COUNT + 1;
    y = open_yard(def);
    orr_id id = put_player(&y, ZERO)->entity, other = put_player(&y, (vec3){9, 0, 0})->entity;
    ck_assert_int_eq(try_in_yard(&y, (orr_command){ORR_GET_UP, id}), ORR_WRONG_KIND);
    knock(id, ZERO, true);
    ck_assert_double_eq_tol(reach_along(id, Y_AXIS), 0.88, 0.01);
    ck_assert_int_eq(try_in_yard(&y, (orr_command){ORR_KNOCK_DOWN, other}), ORR_FULL);
    run_yard(&y, 3);
    do_in_yard(&y, (orr_command){ORR_IMPULSE, id, .vector = {0, 70 * y.gravity / 2, 0}});
    run_yard(&y, 0.5);
    ck_assert_double_lt(reach_along(id, negate(Y_AXIS)), -y.gravity / 10);
    do_in_yard(&y, (orr_command){ORR_TELEPORT, id, .place = {ORR_PLACE_POSITION, {-30, 0.6, 0}}});
    run_yard(&y, 6);
    ck_assert_double_eq_tol(reach_along(id, X_AXIS), -30, 1);
    do_in_yard(&y, (orr_command){ORR_DESPAWN, id});
    knock(other, ZERO, false);
    step_yard(&y);
    ck_assert_int_eq(mode_of(other), ORR_RAGDOLL);
    close_yard(&y);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "ragdoll", standing_bones_fit_any_capsule, it_falls_calmly_lies_whole_and_waits_for_get_up,
        it_inherits_velocity_and_gets_up_once_at_rest, it_does_not_tunnel_in_its_first_tick_or_later,
        its_limbs_hold_together_on_thin_obstacles,
        it_gets_up_on_a_moving_deck_and_after_five_seconds_anywhere, it_stays_down_until_there_is_room,
        commands_reach_every_bone);
}
