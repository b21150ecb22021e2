// Rules that change how players and cars move, on the server and in a predictor.
#include <stdlib.h>

#include "tests/support/blocks.h"
#include "tests/support/busy.h"
#include "tests/support/modules.h"
#include "tests/support/suite.h"

enum {
    SPRINT = 1 << 8,
    DASH = 1 << 9,
    CROUCH = 1 << 10,
    JET = 1 << 11
};

#define ROUND_TRIP 9 // ticks
#define PACE (ORR_AXIS_COUNT - 1)

static orr_input running(orr_id player, uint32_t buttons)
{
    orr_input input = stick(player, 0, 1);
    input.buttons = buttons;
    return input;
}

static double speed_on(const site *s, orr_id id)
{
    return length(entity_on(s, id).velocity);
}

static orr_id put_driver(site *s, orr_id *car)
{
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    orr_id driver = put_walker(s, NULL);
    *car = put(s, &def, (vec3){5, 0.8, 0}, UNROTATED);
    return must_apply(s->world, (orr_command){.type = ORR_SEAT, .entity = driver, .other = *car});
}

START_TEST(a_sprint_lasts_while_it_is_asked_for_and_makes_no_definition)
{
    site s = open_site(200, 60, 1);
    orr_id p = put_walker(&s, NULL);
    with_rules(s.world, "athlete");
    step_with(&s, running(p, SPRINT), 40);
    ck_assert_double_eq_tol(speed_on(&s, p), 9, 0.05);
    ck_assert_double_eq_tol(value_of(s.world, p, "stamina"), 1 / 3.0, 1e-9);
    step_with(&s, running(p, SPRINT), 40);
    ck_assert_double_eq_tol(speed_on(&s, p), 5, 0.05);
    ck_assert_ptr_null(orr_get_definition(s.world, 1));
    close_site(&s);
}
END_TEST

START_TEST(an_axis_sets_the_pace)
{
    site s = open_site(200, 60, 4);
    orr_input frame = running(put_walker(&s, NULL), 0);
    with_rules(s.world, "athlete");
    frame.axes[PACE] = -ORR_MOVE_STEPS / 2;
    step_with(&s, frame, 40);
    ck_assert_double_eq_tol(speed_on(&s, frame.entity), 4, 0.05);
    close_site(&s);
}
END_TEST

START_TEST(a_crouched_player_stands_when_there_is_room)
{
    site s = open_site(FLAT_RADIUS, 60, 2);
    orr_id p = put_walker(&s, NULL);
    put_box(&s, (vec3){4, 1, 4}, (vec3){0, 1.2, -3}, UNROTATED);
    with_rules(s.world, "athlete");
    step_with(&s, running(p, 0), 30);
    ck_assert_double_gt(entity_on(&s, p).position.z, -1);
    step_with(&s, running(p, CROUCH | SPRINT), 20);
    ck_assert(player_on(&s, p).grounded);
    ck_assert_double_lt(entity_on(&s, p).position.z, -1.5);
    step_with(&s, stick(p, 0, 0), 30);
    ck_assert_double_eq(entity_on(&s, p).def->player.height, 0.6);
    ck_assert_double_eq_tol(entity_on(&s, p).position.y, 0.3, 0.02);
    step_with(&s, running(p, 0), 60);
    ck_assert_double_eq(entity_on(&s, p).def->player.height, 1);
    ck_assert_double_eq(entity_on(&s, p).def->player.move_speed, 5);
    ck_assert_double_eq_tol(entity_on(&s, p).position.y, 0.5, 0.02);
    close_site(&s);
}
END_TEST

START_TEST(boost_speeds_a_car_up)
{
    double speeds[2];
    for (int boosted = 0; boosted < 2; boosted++) {
        site s = open_site(FLAT_RADIUS, 60, 3);
        orr_id car, p = put_driver(&s, &car);
        with_rules(s.world, "athlete");
        step_with(&s, running(p, boosted ? SPRINT : 0), 60);
        speeds[boosted] = speed_on(&s, car);
        close_site(&s);
    }
    ck_assert_double_gt(speeds[1], 2 * speeds[0]);
}
END_TEST

typedef struct letter {
    orr_input frame;
    size_t size;
    unsigned char exported[4096];
} letter;

// Returns how far the player went, and fails on any correction.
static double predict(site *s, orr_id p, uint32_t seed)
{
    size_t size;
    void *image = save_image(with_rules(s->world, "athlete"), &size);
    orr_predictor *predictor = orr_create_predictor(image, size, p, NULL);
    static letter post[ROUND_TRIP];
    test_random dice = {seed};
    uint32_t buttons = 0;
    double travelled = 0;
    for (uint32_t seq = 1; seq <= 600; seq++) {
        letter *l = &post[seq % ROUND_TRIP];
        vec3 correction = ZERO;
        if (seq > ROUND_TRIP)
            ck_assert(orr_reconcile(predictor, seq - ROUND_TRIP, l->exported, l->size, &correction, NULL) ==
                      ORR_OK);
        ck_assert_msg(is_zero(correction), "seed %u, frame %u: corrected by %g", seed, seq,
                      length(correction));
        buttons ^= random_below(&dice, 5) ? 0 : (uint32_t)SPRINT << random_below(&dice, 4);
        l->frame = running(p, buttons);
        l->frame.axes[PACE] = (int32_t)random_below(&dice, 2 * ORR_MOVE_STEPS + 1) - ORR_MOVE_STEPS;
        orr_predict(predictor, seq, &l->frame);
        orr_step(s->world, &l->frame, 1);
        l->size = orr_export_entity(s->world, p, 4, l->exported, sizeof l->exported);
        travelled += speed_on(s, p) / 60;
    }
    ck_assert_double_eq(value_of(orr_predicted_world(predictor), p, "stamina"),
                        value_of(s->world, p, "stamina"));
    orr_destroy_predictor(predictor);
    free(image);
    return travelled;
}

START_TEST(none_of_it_causes_a_correction)
{
    for (uint32_t seed = 0; seed < 4; seed++) {
        site s = open_site(200, 60, seed);
        orr_id car, p = seed % 2 ? put_driver(&s, &car) : put_walker(&s, NULL);
        ck_assert_double_gt(predict(&s, p, seed), 60);
        close_site(&s);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("rules_movement", a_sprint_lasts_while_it_is_asked_for_and_makes_no_definition,
                    an_axis_sets_the_pace, a_crouched_player_stands_when_there_is_room, boost_speeds_a_car_up,
                    none_of_it_causes_a_correction);
}
