// Running, jumping, turning and meeting each other, on bare ground.
#include "tests/support/blocks.h"
#include "tests/support/suite.h"

#define STANDING 0.505 // the height of a default player's centre

static orr_input pressing_jump(orr_input input)
{
    input.buttons |= ORR_BUTTON_JUMP;
    return input;
}

static double speed_of(const site *s, orr_id id)
{
    return length(entity_on(s, id).velocity);
}

START_TEST(it_reaches_full_speed_in_ten_ticks_and_stops_in_ten)
{
    site s = open_site(200, 60, 1);
    orr_id p = put_walker(&s, NULL);
    step_with(&s, stick(p, 1, 1), 9);
    ck_assert_double_eq_tol(speed_of(&s, p), 4.5, 1e-6);
    step_with(&s, stick(p, 1, 1), 30);
    ck_assert_double_eq_tol(speed_of(&s, p), 5, 1e-6);
    step_with(&s, stick(p, 0, 0.5), 30);
    ck_assert_double_eq_tol(speed_of(&s, p), 2.5, 1e-6);
    step_with(&s, stick(p, 0, 0), 6);
    vec3 stopped = entity_on(&s, p).position;
    step_with(&s, stick(p, 0, 0), 600);
    ck_assert(is_zero(sub(entity_on(&s, p).position, stopped)));
    close_site(&s);
}
END_TEST

START_TEST(a_lap_of_a_small_planet_comes_back_facing_the_same_way)
{
    for (uint32_t seed = 0; seed < 10; seed++) {
        site s = open_site(6, 60, seed);
        orr_id p = put_walker(&s, NULL);
        orr_input strafing = stick(p, seed % 2, 1 - seed % 2);
        step_with(&s, (orr_input){.entity = p, .look = {0, 40000}}, 1);
        step_with(&s, strafing, 495);
        ck_assert_double_lt(length(sub(entity_on(&s, p).position, (vec3){0, STANDING, 0})), 0.06);
        ck_assert_double_eq_tol(player_on(&s, p).camera_heading.z, -1, 1e-4);
        ck_assert_double_eq_tol(player_on(&s, p).camera_pitch, 0.4, 1e-12);
        close_site(&s);
    }
}
END_TEST

// With presses at those ticks.
static double apex(const orr_entity_def *def, uint32_t second, uint32_t third)
{
    site s = open_site(6, 60, 2);
    orr_id p = put_walker(&s, def);
    double highest = 0;
    for (uint32_t tick = 0; tick < 48; tick++) {
        bool pressed = tick == 0 || tick == second || tick == third;
        step_with(&s, (orr_input){.entity = p, .buttons = pressed}, 1);
        highest = maximum(highest, entity_on(&s, p).position.y - STANDING);
    }
    close_site(&s);
    return highest;
}

START_TEST(there_are_two_jumps_and_no_more)
{
    ck_assert_double_eq_tol(apex(NULL, 0, 0), 1.920, 0.001);
    ck_assert_double_eq_tol(apex(NULL, 24, 0), 3.092, 0.001);
    ck_assert_double_eq(apex(NULL, 24, 30), apex(NULL, 24, 0));
    ck_assert_double_eq(apex(NULL, 1, 2), apex(NULL, 0, 0));
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    def.player.jump_speeds[1] = 0;
    ck_assert_double_eq(apex(&def, 24, 0), apex(NULL, 0, 0));
}
END_TEST

static bool jumps_after_leaving_a_ledge(double coyote_time, uint32_t tick_rate, double delay)
{
    site s = open_site(FLAT_RADIUS, tick_rate, 3);
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    def.player.coyote_time = coyote_time;
    put_box(&s, (vec3){4, 10, 4}, (vec3){0, 5, 0}, UNROTATED);
    orr_id p = put(&s, &def, (vec3){0, 10 + STANDING, 0}, UNROTATED);
    do
        step_with(&s, stick(p, 0, 1), 1);
    while (player_on(&s, p).grounded);
    step_with(&s, stick(p, 0, 1), (uint32_t)(delay * tick_rate));
    step_with(&s, pressing_jump(stick(p, 0, 1)), 1);
    bool jumped = entity_on(&s, p).velocity.y > 8;
    close_site(&s);
    return jumped;
}

START_TEST(coyote_time_allows_a_late_jump)
{
    for (uint32_t rate = 20; rate <= 240; rate += 55) {
        ck_assert(!jumps_after_leaving_a_ledge(0, rate, 0));
        ck_assert(jumps_after_leaving_a_ledge(0.2, rate, 0.14));
        ck_assert(!jumps_after_leaving_a_ledge(0.2, rate, 0.26));
    }
}
END_TEST

// A fall from 3 m takes 30 ticks.
static bool bounces(double buffer_time, uint32_t press_tick)
{
    site s = open_site(200, 60, 4);
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    def.player.jump_buffer_time = buffer_time;
    orr_id p = put(&s, &def, (vec3){0, 3 + STANDING, 0}, UNROTATED);
    for (uint32_t tick = 0; tick < 36; tick++)
        step_with(&s, (orr_input){.entity = p, .buttons = tick == press_tick}, 1);
    bool jumped = !player_on(&s, p).grounded;
    close_site(&s);
    return jumped;
}

START_TEST(a_buffered_press_jumps_on_landing)
{
    ck_assert(!bounces(0, 27));
    ck_assert(bounces(0.1, 27));
    ck_assert(!bounces(0.1, 20));
}
END_TEST

START_TEST(air_control_scales_steering)
{
    for (int quarters = 0; quarters <= 4; quarters += 2) {
        site s = open_site(FLAT_RADIUS, 60, 5);
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        def.player.air_control = quarters / 4.0;
        orr_id p = put(&s, &def, (vec3){0, 50, 0}, UNROTATED);
        step_with(&s, stick(p, 1, 0), 6);
        ck_assert_double_eq_tol(entity_on(&s, p).velocity.x, 3 * def.player.air_control, 1e-4);
        close_site(&s);
    }
}
END_TEST

START_TEST(the_body_faces_as_it_is_told_and_never_turns_the_camera)
{
    const vec3 fronts[] = {
        [ORR_FACE_TRAVEL] = Z_AXIS, [ORR_FACE_CAMERA] = X_AXIS, [ORR_FACE_FIXED] = {0, 0, -1}};
    for (int32_t facing = 0; facing <= ORR_FACE_FIXED; facing++) {
        site s = open_site(FLAT_RADIUS, 60, 6);
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        def.player.facing = facing;
        orr_id p = put_walker(&s, &def);
        step_with(&s, (orr_input){.entity = p, .look = {157080, 0}}, 1);
        step_with(&s, stick(p, 1, 0), 60);
        ck_assert_double_gt(dot(rotate(entity_on(&s, p).rotation, negate(Z_AXIS)), fronts[facing]), 0.9999);
        ck_assert_double_gt(player_on(&s, p).camera_forward.x, 0.9999);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_displacement_is_exact_and_swept)
{
    site s = open_site(FLAT_RADIUS, 60, 7);
    put_box(&s, (vec3){0.02, 4, 4}, (vec3){8, 2, 0}, UNROTATED);
    orr_id p = put_walker(&s, NULL);
    orr_command dash = {
        .type = ORR_DISPLACE, .entity = p, .vector = rotate(s.tilt, (vec3){6, 0, 0}), .ticks = 3};
    must_apply(s.world, dash);
    step_with(&s, stick(p, 0, 0), 10);
    ck_assert_double_eq_tol(entity_on(&s, p).position.x, 6, 1e-4);
    must_apply(s.world, dash);
    step_with(&s, stick(p, 0, 0), 10);
    ck_assert_double_eq_tol(entity_on(&s, p).position.x, 7.685, 0.006);
    ck_assert(player_on(&s, p).grounded);
    close_site(&s);
}
END_TEST

// Returns where the one from the left ends.
static vec3 meet(bool left_joins_first, double offset, uint32_t right_layer)
{
    site s = open_site(FLAT_RADIUS, 60, 8);
    orr_entity_def defs[] = {orr_default_entity_def(ORR_PLAYER), orr_default_entity_def(ORR_PLAYER)};
    defs[0].mask = 1;
    defs[1].layer = right_layer;
    orr_input inputs[2];
    for (int i = 0; i < 2; i++) {
        int side = left_joins_first ? i : 1 - i;
        vec3 position = {side ? 2 : -2, STANDING, side ? offset : 0};
        inputs[side] = stick(put(&s, &defs[side], position, UNROTATED), side ? -1 : 1, 0);
    }
    for (int tick = 0; tick < 90; tick++) {
        orr_step(s.world, inputs, 2);
        vec3 apart = sub(entity_on(&s, inputs[0].entity).position, entity_on(&s, inputs[1].entity).position);
        ck_assert(right_layer != 1 || length(apart) > 0.59);
    }
    vec3 end = entity_on(&s, inputs[0].entity).position;
    close_site(&s);
    return end;
}

START_TEST(players_block_each_other_whoever_joined_first)
{
    ck_assert_double_eq_tol(meet(true, 0, 1).x, -0.3, 0.01);
    ck_assert_double_lt(length(sub(meet(true, 0.2, 1), meet(false, 0.2, 1))), 1e-6);
    ck_assert_double_gt(meet(true, 0.2, 1).x, 1);
    ck_assert_double_gt(meet(true, 0, 2).x, 5);
}
END_TEST

START_TEST(fast_players_do_not_change_sides)
{
    for (uint32_t seed = 0; seed < 40; seed++) {
        site s = open_site(FLAT_RADIUS, 20, seed);
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        def.player.move_speed = seed % 2 ? 15 : 60;
        def.player.acceleration = 1e4;
        orr_input inputs[] = {stick(put_walker(&s, &def), 1, 0),
                              stick(put(&s, &def, (vec3){3 + 0.17 * seed, STANDING, 0}, UNROTATED), -1, 0)};
        for (int tick = 0; tick < 9; tick++) {
            orr_step(s.world, inputs, 2);
            ck_assert_double_gt(entity_on(&s, inputs[1].entity).position.x -
                                    entity_on(&s, inputs[0].entity).position.x,
                                0.59);
        }
        close_site(&s);
    }
}
END_TEST

START_TEST(a_long_fall_ends_on_a_floor_of_many_tiles)
{
    orr_planet_def planet = orr_default_planet_def();
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.tick_rate = 20;
    site s = open_site_in(&def, 16);
    for (int row = -30; row < 10; row++)
        for (int column = -20; column < 20; column++)
            put_box(&s, (vec3){1, 0.2, 1}, (vec3){column, 50, row}, UNROTATED);
    orr_entity_def faller = orr_default_entity_def(ORR_PLAYER);
    orr_id p = put_moving(&s, &faller, (vec3){0, 100, 0}, UNROTATED, (vec3){0, -150, 0}, ZERO);
    step_with(&s, stick(p, 0, 0), 20);
    ck_assert_double_eq_tol(entity_on(&s, p).position.y, 50.1 + STANDING, 0.01);
    close_site(&s);
}
END_TEST

START_TEST(players_on_one_spot_part_gently)
{
    site s = open_site(200, 60, 9);
    orr_id ids[6];
    for (int i = 0; i < 6; i++)
        ids[i] = put_walker(&s, NULL);
    for (int tick = 0; tick < 90; tick++) {
        vec3 before = entity_on(&s, ids[0]).position;
        orr_step(s.world, NULL, 0);
        ck_assert_double_lt(length(sub(entity_on(&s, ids[0]).position, before)), 3.1 / 60);
    }
    for (int i = 0; i < 6; i++) {
        ck_assert(player_on(&s, ids[i]).grounded);
        for (int j = 0; j < i; j++)
            ck_assert_double_gt(length(sub(entity_on(&s, ids[i]).position, entity_on(&s, ids[j]).position)),
                                0.59);
    }
    close_site(&s);
}
END_TEST

START_TEST(a_crowd_spreads_out_from_its_spawn_but_not_through_walls)
{
    orr_planet_def planet = orr_default_planet_def();
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.spawns = &(orr_place){.type = ORR_PLACE_GROUND, .lat_deg = 90};
    def.planet_count = def.spawn_count = 1;
    site s = {orr_create_world(&def, NULL), UNROTATED, {0, 200, 0}, 60};
    put_box(&s, (vec3){0.1, 20, 200}, (vec3){3, 0, 0}, UNROTATED);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    vec3 places[300];
    uint32_t overlaps = 0;
    for (int i = 0; i < 300; i++) {
        places[i] =
            entity_on(&s, must_apply(s.world, (orr_command){.type = ORR_SPAWN, .def = &walker})).position;
        ck_assert(places[i].x < 2.7 && length(places[i]) < (i < 4 ? 0.51 : 30));
        for (int j = 0; j < i; j++)
            overlaps += length(sub(places[i], places[j])) < 0.59;
    }
    ck_assert_uint_eq(overlaps, 6); // among the first four
    close_site(&s);
}
END_TEST

START_TEST(a_wall_on_another_layer_stops_neither_player_nor_camera)
{
    site s = open_site(FLAT_RADIUS, 60, 10);
    orr_entity_def wall = box_def(ORR_STATIC, (vec3){9, 9, 0.2}), ghost = orr_default_entity_def(ORR_PLAYER);
    wall.layer = 4;
    ghost.mask = ~4U;
    put(&s, &wall, (vec3){0, 0, -2}, UNROTATED);
    orr_id p = put_walker(&s, &ghost);
    step_with(&s, stick(p, 0, 1), 45);
    ck_assert_double_lt(entity_on(&s, p).position.z, -3);
    ck_assert_double_gt(player_on(&s, p).camera_position.z, -1);
    close_site(&s);
}
END_TEST

START_TEST(the_camera_stays_out_of_a_wall_and_eases_back)
{
    for (material made_of = 0; made_of < MATERIAL_COUNT; made_of++) {
        site s = open_site(FLAT_RADIUS, 60, 11 + made_of);
        orr_id wall = put_block(&s, made_of, (vec3){9, 9, 0.02}, (vec3){0, 0, 1.01}, UNROTATED);
        orr_id p = put_walker(&s, NULL);
        step_with(&s, stick(p, 0, 0), 1);
        ck_assert_double_eq_tol(player_on(&s, p).camera_position.z, 0.8, 1e-4);
        must_apply(s.world, (orr_command){.type = ORR_DESPAWN, .entity = wall});
        vec3 before = player_on(&s, p).camera_position;
        step_with(&s, stick(p, 0, 0), 1);
        ck_assert_double_eq_tol(length(sub(player_on(&s, p).camera_position, before)), 0.1, 1e-4);
        step_with(&s, stick(p, 0, 0), 30);
        ck_assert_double_lt(length(sub(player_on(&s, p).camera_position, (vec3){0, STANDING + 1.5, 3})),
                            1e-4);
        close_site(&s);
    }
}
END_TEST

START_TEST(the_camera_is_out_of_a_wall_before_any_step)
{
    for (material made_of = 0; made_of < MATERIAL_COUNT; made_of++) {
        site s = open_site(FLAT_RADIUS, 60, 21 + made_of);
        orr_id first = put_walker(&s, NULL);
        put_block(&s, made_of, (vec3){9, 9, 4}, (vec3){0, 0, 3}, UNROTATED);
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        orr_id later = put(&s, &def, (vec3){2, STANDING, 0}, UNROTATED);
        ck_assert_double_eq_tol(player_on(&s, first).camera_position.z, 0.8, 1e-4);
        ck_assert_double_eq_tol(player_on(&s, later).camera_position.z, 0.8, 1e-4);
        close_site(&s);
    }
}
END_TEST

START_TEST(the_camera_stays_out_of_the_ground)
{
    site s = open_site(FLAT_RADIUS, 60, 14);
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    def.camera.max_pitch_deg = 80;
    orr_id p = put_walker(&s, &def);
    step_with(&s, (orr_input){.entity = p, .look = {0, 5000}}, 60);
    ck_assert_double_eq_tol(player_on(&s, p).camera_pitch, 80 * RADIANS_PER_DEGREE, 1e-12);
    ck_assert_double_eq_tol(player_on(&s, p).camera_position.y, def.camera.radius, 1e-4);
    close_site(&s);
}
END_TEST

START_TEST(an_aim_sets_heading_and_pitch)
{
    site s = open_site(200, 60, 15);
    orr_id p = put_walker(&s, NULL);
    vec3 wanted = unit_or((vec3){3, -1, 2}, ZERO);
    vec3 aim = scale(rotate(s.tilt, wanted), ORR_LOOK_STEPS);
    step_with(&s, (orr_input){.entity = p, .aim = {(int32_t)aim.x, (int32_t)aim.y, (int32_t)aim.z}}, 1);
    ck_assert_double_lt(length(sub(player_on(&s, p).camera_forward, wanted)), 3e-5);
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("player", it_reaches_full_speed_in_ten_ticks_and_stops_in_ten,
                    a_lap_of_a_small_planet_comes_back_facing_the_same_way, there_are_two_jumps_and_no_more,
                    coyote_time_allows_a_late_jump, a_buffered_press_jumps_on_landing,
                    air_control_scales_steering, the_body_faces_as_it_is_told_and_never_turns_the_camera,
                    a_displacement_is_exact_and_swept, players_block_each_other_whoever_joined_first,
                    fast_players_do_not_change_sides, a_long_fall_ends_on_a_floor_of_many_tiles,
                    players_on_one_spot_part_gently, a_crowd_spreads_out_from_its_spawn_but_not_through_walls,
                    a_wall_on_another_layer_stops_neither_player_nor_camera,
                    the_camera_stays_out_of_a_wall_and_eases_back, the_camera_stays_out_of_the_ground,
                    the_camera_is_out_of_a_wall_before_any_step, an_aim_sets_heading_and_pitch);
}
