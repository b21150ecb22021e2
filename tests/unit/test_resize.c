// A player changes size from its feet, and grows only where there is room.
#include "tests/support/blocks.h"
#include "tests/support/yard.h"

#define FULL ORR_MOVE_STEPS

static yard y;

static void resize(orr_id id, double radius, double height)
{
    orr_entity_def def = *orr_wanted_def(y.site.world, id);
    def.player.radius = radius;
    def.player.height = height;
    do_in_yard(&y, (orr_command){ORR_RETUNE, id, .def = &def});
}

static double height_of(orr_id id)
{
    return entity_on(&y.site, id).def->player.height;
}

static double feet_of(orr_id id)
{
    return place_of(&y, id).y - height_of(id) / 2;
}

// Its underside is 1.2 m up, from z = 2 to -2.
static orr_id put_roof(material made_of)
{
    return put_block(&y.site, made_of, (vec3){4, 0.2, 4}, (vec3){0, 1.3, 0}, UNROTATED);
}

START_TEST(the_feet_stay_where_they_are)
{
    static const double sizes[][2] = {{0.3, 1.8}, {0.3, 0.6}, {1, 6}, {0.1, 0.3}, {0.5, 1}};
    y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){6, 1, 6}, (vec3){0, 0.5, 0});
    orr_id id = put_player(&y, Y_AXIS)->entity;
    run_yard(&y, 0.2);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        resize(id, sizes[i][0], sizes[i][1]);
        ck_assert_double_eq(height_of(id), sizes[i][1]);
        ck_assert_double_eq_tol(feet_of(id), 1.005, 0.001);
        step_yard(&y);
        ck_assert(player_on(&y.site, id).grounded);
        ck_assert_double_eq_tol(feet_of(id), 1.005, 0.001);
    }
    close_yard(&y);
}
END_TEST

// Where the feet are after a second's walk up a slope and most of a jump.
static vec3 walk_and_jump(int mix, bool bobbing)
{
    y = open_yard(yard_mix(mix));
    put_ramp(&y.site, mix % MATERIAL_COUNT, 25);
    orr_input *input = put_player(&y, ZERO);
    input->move[1] = FULL;
    for (int tick = 0; tick < ticks_in(&y, 1.3); tick++) {
        if (bobbing)
            resize(input->entity, 0.3, tick % 2 ? 1 : 1.8);
        input->buttons = tick == ticks_in(&y, 1) ? ORR_BUTTON_JUMP : 0;
        step_yard(&y);
        ck_assert_int_eq(player_on(&y.site, input->entity).grounded, tick < ticks_in(&y, 1));
    }
    vec3 feet = place_of(&y, input->entity);
    feet.y = feet_of(input->entity);
    close_yard(&y);
    return feet;
}

START_TEST(a_new_height_in_every_tick_changes_no_walk_or_jump)
{
    ck_assert_double_lt(length(sub(walk_and_jump(_i, true), walk_and_jump(_i, false))), 0.02);
}
END_TEST

START_TEST(growing_waits_until_the_roof_ends)
{
    y = open_yard(yard_mix(_i));
    put_roof(_i % MATERIAL_COUNT);
    orr_input *input = put_player(&y, ZERO);
    run_yard(&y, 0.2);
    resize(input->entity, 0.3, 1.8);
    run_yard(&y, 0.5);
    ck_assert_double_eq(height_of(input->entity), 1);
    ck_assert_double_eq(orr_wanted_def(y.site.world, input->entity)->player.height, 1.8);
    uint32_t retunes = y.events[ORR_EVENT_RETUNE];
    input->move[1] = FULL;
    for (int left = ticks_in(&y, 1); step_on(&y, &left);) {
        ck_assert_double_eq_tol(feet_of(input->entity), 0.005, 0.002);
        ck_assert(height_of(input->entity) == 1 || place_of(&y, input->entity).z < -2.29);
    }
    ck_assert_double_eq(height_of(input->entity), 1.8);
    ck_assert_uint_eq(y.events[ORR_EVENT_RETUNE], retunes + 1);
    close_yard(&y);
}
END_TEST

START_TEST(a_wait_is_saved_and_a_later_retune_ends_it)
{
    y = open_yard(yard_mix(_i));
    orr_id roof = put_roof(AS_BOX), id = put_player(&y, ZERO)->entity;
    resize(id, 0.3, 1.8);
    step_yard(&y);
    orr_checkpoint *waiting = orr_create_checkpoint();
    ck_assert_int_eq(orr_save_checkpoint(y.site.world, waiting), ORR_OK);
    for (int cancelled = 1; cancelled >= 0; cancelled--) {
        ck_assert_int_eq(orr_restore_checkpoint(y.site.world, waiting), ORR_OK);
        if (cancelled)
            resize(id, 0.3, 1);
        do_in_yard(&y, (orr_command){ORR_DESPAWN, roof});
        step_yard(&y);
        ck_assert_double_eq(height_of(id), cancelled ? 1 : 1.8);
    }
    orr_destroy_checkpoint(waiting);
    close_yard(&y);
}
END_TEST

START_TEST(widening_steps_away_from_a_wall_and_waits_between_two)
{
    for (int walls = 1; walls <= 2; walls++) {
        y = open_yard(yard_mix(_i));
        for (int i = 0; i < walls; i++)
            put_wall(&y, (vec3){0.1, 4, 4}, (vec3){i ? 0.4 : -0.4, 2, 0});
        orr_id id = put_player(&y, ZERO)->entity;
        step_yard(&y);
        resize(id, 0.5, 1);
        run_yard(&y, 0.2);
        ck_assert_double_eq(entity_on(&y.site, id).def->player.radius, walls == 1 ? 0.5 : 0.3);
        ck_assert_double_eq_tol(place_of(&y, id).x, walls == 1 ? 0.155 : 0, 0.006);
        close_yard(&y);
    }
}
END_TEST

START_TEST(growing_lifts_whoever_stands_on_its_head_if_they_have_room)
{
    for (int roofed = 0; roofed < 2; roofed++) {
        y = open_yard(yard_mix(_i));
        put_wall(&y, (vec3){4, 0.2, 4}, (vec3){0, roofed ? 2.5 : 3, 0});
        orr_id lower = put_player(&y, ZERO)->entity, upper = put_player(&y, (vec3){0, 1.01, 0})->entity;
        run_yard(&y, 0.3);
        resize(lower, 0.3, 1.8);
        run_yard(&y, 0.3);
        ck_assert_double_eq(height_of(lower), roofed ? 1 : 1.8);
        ck_assert_double_eq_tol(feet_of(upper), height_of(lower) + 0.01, 0.006);
        ck_assert_uint_eq(player_on(&y.site, upper).ground, lower);
        close_yard(&y);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("resize", the_feet_stay_where_they_are,
                            a_new_height_in_every_tick_changes_no_walk_or_jump,
                            growing_waits_until_the_roof_ends, a_wait_is_saved_and_a_later_retune_ends_it,
                            widening_steps_away_from_a_wall_and_waits_between_two,
                            growing_lifts_whoever_stands_on_its_head_if_they_have_room);
}
