// Steps, slopes, corners, seams and ceilings, at many speeds, angles and tick rates, on every material.
#include "tests/support/blocks.h"
#include "tests/support/suite.h"

static const uint32_t tick_rates[] = {20, 30, 60, 144, 240};

typedef struct trial {
    site site;
    test_random dice;
    material made_of;
    orr_entity_def def;
} trial;

static trial begin_trial(uint32_t seed)
{
    return (trial){open_site(FLAT_RADIUS, tick_rates[seed % 5], seed),
                   {seed},
                   seed % MATERIAL_COUNT,
                   orr_default_entity_def(ORR_PLAYER)};
}

static bool climbs(uint32_t seed, double over_limit, double headroom)
{
    trial t = begin_trial(seed);
    orr_player_def *def = &t.def.player;
    def->step_height = random_between(&t.dice, 0.03, 0.7);
    def->radius = random_between(&t.dice, 0.2, 0.6);
    def->height = 2 * def->radius + random_between(&t.dice, 0, 1);
    def->move_speed = 0.2 + 25 * square(random_between(&t.dice, 0, 1));
    def->acceleration = 200;
    double height = def->step_height + over_limit;
    double front = -def->radius - random_between(&t.dice, 0.01, 0.05 * def->move_speed + 0.02);
    put_block(&t.site, t.made_of, (vec3){200, height + 1, 100}, (vec3){0, (height - 1) / 2, front - 50},
              UNROTATED);
    put_block(&t.site, t.made_of, (vec3){200, 1, 100},
              (vec3){0, height + def->height + headroom + 0.5, front - (seed % 2 ? 50 : 40)}, UNROTATED);
    orr_id p = put_walker(&t.site, &t.def);
    angle approach = angle_of_degrees(random_between(&t.dice, -75, 75));
    double seconds = 0.3 + 1.5 / (def->move_speed * approach.cos);
    step_with(&t.site, stick(p, approach.sin, approach.cos), (uint32_t)(seconds * t.site.tick_rate));
    vec3 end = entity_on(&t.site, p).position;
    bool on_top = end.y > height + def->height / 2 - 0.002 && end.z < front;
    ck_assert_msg(on_top || end.y < def->height / 2 + def->skin, "seed %u ended half way, at %f", seed,
                  end.y);
    close_site(&t.site);
    return on_top;
}

START_TEST(step_height_is_exact)
{
    for (uint32_t seed = 0; seed < trials(300); seed++) {
        ck_assert_msg(climbs(seed, 0, 5), "seed %u is blocked at the limit", seed);
        ck_assert_msg(climbs(seed, -0.02, 0.03), "seed %u is blocked under a low ceiling", seed);
        ck_assert_msg(!climbs(seed, 0.004, 5), "seed %u climbs 4 mm over the limit", seed);
    }
}
END_TEST

static double height_gained(uint32_t seed, double over_limit, bool jumping)
{
    trial t = begin_trial(seed);
    t.def.player.max_slope_deg = random_between(&t.dice, 15, 70);
    t.def.player.move_speed = random_between(&t.dice, 2, 15);
    put_ramp(&t.site, t.made_of, t.def.player.max_slope_deg + over_limit);
    orr_id p = put_walker(&t.site, &t.def);
    angle approach = angle_of_degrees(random_between(&t.dice, -60, 60));
    orr_input input = stick(p, approach.sin, approach.cos);
    double highest_y = 0;
    for (uint32_t tick = 0; tick < 6 * t.site.tick_rate; tick++) {
        input.buttons = jumping && tick % 2 ? ORR_BUTTON_JUMP : 0;
        step_with(&t.site, input, 1);
        highest_y = maximum(highest_y, entity_on(&t.site, p).position.y - 0.505);
    }
    close_site(&t.site);
    return highest_y;
}

START_TEST(max_slope_is_exact_and_jumping_does_not_beat_it)
{
    double double_jump = square(9.8 + 7.5) / (2 * 24);
    for (uint32_t seed = 0; seed < trials(90); seed++) {
        ck_assert_msg(height_gained(seed, -0.1, false) > 0.8, "seed %u is blocked under the limit", seed);
        ck_assert_msg(height_gained(seed, 0.1, false) < 0.01, "seed %u climbs over the limit", seed);
        ck_assert_msg(height_gained(seed, 0.1, true) < double_jump, "seed %u jumps up a cliff", seed);
    }
}
END_TEST

// Up a flight or a ramp for a while, a rest, and back down.
static void goes_up_rests_and_comes_down(trial *t, uint32_t seed)
{
    t->def.player.move_speed = random_between(&t->dice, 1, 10);
    orr_id p = put_walker(&t->site, &t->def);
    uint32_t rate = t->site.tick_rate;
    uint32_t leg = (uint32_t)(6 / t->def.player.move_speed * rate);
    double sideways = random_between(&t->dice, -0.4, 0.4);
    vec3 rested = ZERO;
    for (uint32_t tick = 0; tick < 2 * leg + 3 * rate; tick++) {
        double way = tick < leg ? 1 : tick < leg + 2 * rate ? 0 : -1;
        step_with(&t->site, stick(p, way * sideways, way), 1);
        ck_assert_msg(player_on(&t->site, p).grounded, "seed %u lost the ground at tick %u", seed, tick);
        vec3 position = entity_on(&t->site, p).position;
        if (tick == leg + rate)
            rested = position;
        if (tick == leg + 2 * rate - 1) {
            ck_assert_msg(position.y > 0.7, "seed %u got only to %f", seed, position.y);
            ck_assert_msg(length(sub(position, rested)) < 1e-6, "seed %u creeps", seed);
        }
    }
    ck_assert_double_lt(entity_on(&t->site, p).position.y, 0.52);
    close_site(&t->site);
}

START_TEST(stays_grounded_on_stairs)
{
    for (uint32_t seed = 0; seed < trials(90); seed++) {
        trial t = begin_trial(seed);
        double rise = random_between(&t.dice, 0.08, 0.3);
        double tread = random_between(&t.dice, maximum(0.2, rise), 0.5);
        for (int i = 0; i < 30; i++)
            put_block(&t.site, t.made_of, (vec3){30, 1, 2}, (vec3){0, (i + 1) * rise - 0.5, -2 - i * tread},
                      UNROTATED);
        goes_up_rests_and_comes_down(&t, seed);
    }
}
END_TEST

START_TEST(stays_grounded_on_slopes)
{
    for (uint32_t seed = 0; seed < trials(60); seed++) {
        trial t = begin_trial(seed);
        put_ramp(&t.site, t.made_of, random_between(&t.dice, 8, 49.9));
        goes_up_rests_and_comes_down(&t, seed);
    }
}
END_TEST

START_TEST(rests_in_corners)
{
    for (uint32_t seed = 0; seed < trials(90); seed++) {
        trial t = begin_trial(seed);
        double half = random_between(&t.dice, 8, 80);
        double lean = seed % 2 ? random_between(&t.dice, -25, 25) : 0;
        for (int side = -1; side <= 1; side += 2) {
            quat turn = compose(turn_degrees(Y_AXIS, side * half), turn_degrees(Z_AXIS, side * lean));
            put_block(&t.site, t.made_of, (vec3){0.5, 6, 20},
                      add((vec3){0, 0, -5}, rotate(turn, (vec3){side * 0.25, 0, 6})), turn);
        }
        orr_id p = put_walker(&t.site, NULL);
        orr_input input = stick(p, random_between(&t.dice, -0.1, 0.1), 1);
        step_with(&t.site, input, 6 * t.site.tick_rate);
        vec3 rested = entity_on(&t.site, p).position;
        for (int tick = 0; tick < 30; tick++) {
            step_with(&t.site, input, 1);
            ck_assert_msg(length(sub(entity_on(&t.site, p).position, rested)) < 1e-6, "seed %u jitters",
                          seed);
            ck_assert(player_on(&t.site, p).grounded);
        }
        close_site(&t.site);
    }
}
END_TEST

START_TEST(glides_over_seams_and_gains_no_speed_along_walls)
{
    for (uint32_t seed = 0; seed < trials(30); seed++) {
        trial t = begin_trial(seed);
        for (int i = 0; i < 30; i++) {
            put_block(&t.site, t.made_of, splat(1), (vec3){0, 0.5, -i}, UNROTATED);
            put_block(&t.site, t.made_of, splat(1), (vec3){1, 1.5, -i}, UNROTATED);
        }
        orr_id p = put(&t.site, &t.def, (vec3){0, 1.505, 0}, UNROTATED);
        angle approach = angle_of_degrees(random_between(&t.dice, 10, 70));
        orr_input input = stick(p, approach.sin, approach.cos);
        step_with(&t.site, input, 2 * t.site.tick_rate);
        for (uint32_t tick = 0; tick < 3 * t.site.tick_rate; tick++) {
            double before = entity_on(&t.site, p).position.z;
            step_with(&t.site, input, 1);
            ck_assert_double_eq_tol((before - entity_on(&t.site, p).position.z) * t.site.tick_rate,
                                    5 * approach.cos, 0.01);
        }
        close_site(&t.site);
    }
}
END_TEST

START_TEST(a_ceiling_ends_a_jump)
{
    for (uint32_t seed = 0; seed < trials(15); seed++) {
        trial t = begin_trial(seed);
        put_block(&t.site, t.made_of, (vec3){10, 1, 10}, (vec3){0, 2, 0}, UNROTATED);
        orr_id p = put_walker(&t.site, NULL);
        step_with(&t.site, (orr_input){.entity = p, .buttons = ORR_BUTTON_JUMP}, 1);
        uint32_t ticks = 0;
        for (; !player_on(&t.site, p).grounded; ticks++) {
            ck_assert_double_lt(entity_on(&t.site, p).position.y, 1);
            step_with(&t.site, stick(p, 0, 0), 1);
        }
        ck_assert_double_lt(ticks, 0.33 * t.site.tick_rate);
        close_site(&t.site);
    }
}
END_TEST

START_TEST(comes_out_of_things_gently)
{
    for (uint32_t seed = 0; seed < trials(60); seed++) {
        trial t = begin_trial(seed);
        vec3 center = {random_between(&t.dice, -1, 1), random_between(&t.dice, 0, 1.2), 0};
        // Something may also appear around a player who is already there.
        orr_id p = put_walker(&t.site, NULL);
        step_with(&t.site, stick(p, 0, 0), seed % 2);
        put_block(&t.site, t.made_of, splat(3), center, UNROTATED);
        for (uint32_t tick = 0; tick < 2 * t.site.tick_rate; tick++) {
            vec3 before = entity_on(&t.site, p).position;
            step_with(&t.site, stick(p, 0, 0), 1);
            vec3 moved = sub(entity_on(&t.site, p).position, before);
            moved.y = maximum(moved.y, 0);
            ck_assert_msg(length(moved) * t.site.tick_rate < 4.5, "seed %u is thrown out at tick %u", seed,
                          tick);
        }
        vec3 offset = magnitudes(sub(entity_on(&t.site, p).position, center));
        ck_assert_msg(maximum(offset.x, maximum(offset.y - 0.2, offset.z)) > 1.7, "seed %u is still inside",
                      seed);
        ck_assert(player_on(&t.site, p).grounded);
        close_site(&t.site);
    }
}
END_TEST

START_TEST(walks_off_a_ledge_without_being_pulled_down)
{
    for (uint32_t seed = 0; seed < trials(30); seed++) {
        trial t = begin_trial(seed);
        double height = random_between(&t.dice, 0.65, 2);
        put_block(&t.site, t.made_of, (vec3){4, height, 4}, (vec3){0, height / 2, 0}, UNROTATED);
        orr_id p = put(&t.site, &t.def, (vec3){0, height + 0.505, 0}, UNROTATED);
        while (player_on(&t.site, p).grounded || orr_tick(t.site.world) == 0) {
            step_with(&t.site, stick(p, 0, 1), 1);
            ck_assert_uint_lt(orr_tick(t.site.world), t.site.tick_rate);
        }
        ck_assert_double_gt(entity_on(&t.site, p).position.y, height + 0.3);
        ck_assert_double_eq_tol(entity_on(&t.site, p).velocity.z, -5, 0.01);
        close_site(&t.site);
    }
}
END_TEST

static bool stays_grounded_over_drop(uint32_t seed, double over_limit)
{
    trial t = begin_trial(seed);
    orr_player_def *def = &t.def.player;
    def->step_height = random_between(&t.dice, 0.1, 0.7);
    def->radius = random_between(&t.dice, 0.2, 0.6);
    def->height = 2 * def->radius + random_between(&t.dice, 0, 1);
    def->move_speed = random_between(&t.dice, 1, 12);
    double height = def->step_height + over_limit, edge = random_between(&t.dice, 0.5, 1);
    put_block(&t.site, t.made_of, (vec3){40, height + 1, 2 * edge}, (vec3){0, (height - 1) / 2, 0},
              UNROTATED);
    orr_id p = put(&t.site, &t.def, (vec3){0, height + def->height / 2 + 0.005, 0}, UNROTATED);
    angle approach = angle_of_degrees(random_between(&t.dice, -60, 60));
    bool grounded = true;
    while (grounded && entity_on(&t.site, p).position.z > -edge - 2 * def->radius) {
        step_with(&t.site, stick(p, approach.sin, approach.cos), 1);
        grounded = player_on(&t.site, p).grounded;
    }
    close_site(&t.site);
    return grounded;
}

START_TEST(a_drop_over_step_height_is_a_fall)
{
    for (uint32_t seed = 0; seed < trials(300); seed++) {
        ck_assert_msg(stays_grounded_over_drop(seed, 0), "seed %u: a step is a fall", seed);
        ck_assert_msg(!stays_grounded_over_drop(seed, 0.005 + 0.02 * (seed % 11)), "seed %u: no fall", seed);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("steps", step_height_is_exact, max_slope_is_exact_and_jumping_does_not_beat_it,
                    stays_grounded_on_stairs, stays_grounded_on_slopes, rests_in_corners,
                    glides_over_seams_and_gains_no_speed_along_walls, a_ceiling_ends_a_jump,
                    comes_out_of_things_gently, walks_off_a_ledge_without_being_pulled_down,
                    a_drop_over_step_height_is_a_fall);
}
