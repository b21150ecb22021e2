// Platforms carry, hand over, push and crush.
#include "tests/support/blocks.h"
#include "tests/support/suite.h"

#define STANDING 0.505

static const uint32_t tick_rates[] = {20, 60, 144, 240};

static orr_id put_deck(site *s, vec3 size, vec3 position, vec3 velocity, vec3 spin)
{
    orr_entity_def def = box_def(ORR_PLATFORM, size);
    return put_moving(s, &def, position, UNROTATED, velocity, spin);
}

static orr_id put_player(site *s, vec3 feet)
{
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    return put(s, &def, add(feet, (vec3){0, STANDING, 0}), UNROTATED);
}

static vec3 place_on(const site *s, orr_id rider, orr_id deck)
{
    orr_entity d = entity_on(s, deck);
    return rotate(inverse(d.rotation), sub(entity_on(s, rider).position, d.position));
}

START_TEST(a_rider_keeps_its_place_and_its_view)
{
    for (uint32_t seed = 0; seed < 40; seed++) {
        test_random dice = {seed};
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        vec3 velocity = random_in_cube(&dice, -25, 25);
        vec3 spin = {0, random_between(&dice, -3, 3), 0};
        orr_id deck = put_deck(&s, (vec3){10, 1, 10}, (vec3){0, 100, 0}, velocity, spin);
        orr_id p = put_player(&s, (vec3){3, 100.5, -2});
        for (uint32_t tick = 0; tick < 3 * s.tick_rate; tick++) {
            step_with(&s, stick(p, 0, 0), 1);
            if (!player_on(&s, p).grounded)
                ck_abort_msg("seed %u: in the air at tick %u", seed, tick);
        }
        ck_assert_double_lt(length(sub(place_on(&s, p, deck), (vec3){3, 0.5 + STANDING, -2})), 0.003);
        vec3 deck_forward = rotate(entity_on(&s, deck).rotation, negate(Z_AXIS));
        ck_assert_double_gt(dot(player_on(&s, p).camera_heading, deck_forward), 0.9999);
        ck_assert_uint_eq(player_on(&s, p).ground, deck);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_jump_keeps_the_platforms_velocity)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        test_random dice = {seed};
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        vec3 velocity = random_in_cube(&dice, -8, 8);
        orr_id deck = put_deck(&s, (vec3){3, 1, 3}, (vec3){0, 100, 0}, velocity, ZERO);
        orr_id p = put_player(&s, (vec3){0, 100.5, 0});
        step_with(&s, stick(p, 0, 0), 5);
        step_with(&s, (orr_input){.entity = p, .buttons = ORR_BUTTON_JUMP}, 1);
        double highest = 0;
        for (uint32_t tick = 0; tick < s.tick_rate; tick++) {
            step_with(&s, stick(p, 0, 0), 1);
            highest = maximum(highest, place_on(&s, p, deck).y - 0.5 - STANDING);
        }
        ck_assert_double_eq_tol(highest, 2 - 4.9 / s.tick_rate, 0.02);
        ck_assert_double_lt(length(sub(place_on(&s, p, deck), (vec3){0, 0.5 + STANDING, 0})), 0.01);
        ck_assert_double_lt(length(sub(entity_on(&s, p).velocity, velocity)), 0.01);
        close_site(&s);
    }
}
END_TEST

// A jump and a push against the front wall, in a cabin of three slabs. Returns
// the rider's place in it at each tenth of a second.
static void jump_in_cabin(uint32_t seed, vec3 velocity, double headroom, vec3 places[10])
{
    site s = open_site(FLAT_RADIUS, 60, seed);
    orr_id deck = put_deck(&s, (vec3){12, 1, 12}, (vec3){0, 99.5, 0}, velocity, ZERO);
    put_deck(&s, (vec3){12, 1, 12}, (vec3){0, 101.5 + headroom, 0}, velocity, ZERO);
    put_deck(&s, (vec3){12, 12, 1}, (vec3){0, 100, -1.2}, velocity, ZERO);
    orr_id p = put_player(&s, (vec3){0, 100, 0});
    for (int i = 0; i < 10; i++) {
        orr_input input = stick(p, 0, i < 4);
        input.buttons = ORR_BUTTON_JUMP;
        step_with(&s, input, 6);
        places[i] = place_on(&s, p, deck);
    }
    ck_assert(player_on(&s, p).grounded);
    close_site(&s);
}

START_TEST(a_jump_in_a_moving_cabin_is_as_in_a_still_one)
{
    const vec3 velocities[] = {{0, 0, -10}, {0, 8, 0}, {0, 30, 0}, {0, -15, 0}, {5, 0, 10}};
    for (uint32_t seed = 0; seed < 10; seed++) {
        vec3 still[10], moving[10];
        jump_in_cabin(seed, ZERO, seed < 5 ? 4 : 1, still);
        jump_in_cabin(seed, velocities[seed % 5], seed < 5 ? 4 : 1, moving);
        for (int i = 0; i < 10; i++)
            ck_assert_msg(length(sub(still[i], moving[i])) < 0.05, "seed %u, at %d: %f %f and not %f %f",
                          seed, i, moving[i].y, moving[i].z, still[i].y, still[i].z);
    }
}
END_TEST

// The waypoints are at x = 0, 4 and 6, with half a second's wait at the second.
static double x_after(orr_path_mode path, uint32_t tick_rate, double seconds)
{
    site s = open_site(FLAT_RADIUS, tick_rate, 1);
    orr_waypoint waypoints[] = {{from_site(&s, (vec3){0, 2, 0}), 0},
                                {from_site(&s, (vec3){4, 2, 0}), 0.5},
                                {from_site(&s, (vec3){6, 2, 0}), 0}};
    orr_entity_def def = box_def(ORR_PLATFORM, (vec3){2, 0.2, 2});
    def.platform = (orr_platform_def){waypoints, 3, 2, path};
    orr_id deck = put(&s, &def, (vec3){0, 2, 0}, UNROTATED);
    orr_id p = put_player(&s, (vec3){0, 2.1, 0});
    step_with(&s, stick(p, 0, 0), (uint32_t)(seconds * tick_rate));
    ck_assert_double_lt(magnitude(place_on(&s, p, deck).x), 1e-4);
    double x = entity_on(&s, deck).position.x;
    close_site(&s);
    return x;
}

START_TEST(waypoints_keep_time_at_any_tick_rate)
{
    for (int i = 0; i < 4; i++) {
        ck_assert_double_eq_tol(x_after(ORR_PATH_LOOP, tick_rates[i], 2.25), 4, 1e-6);
        ck_assert_double_eq_tol(x_after(ORR_PATH_LOOP, tick_rates[i], 5.5), 2, 1e-6);
        ck_assert_double_eq_tol(x_after(ORR_PATH_LOOP, tick_rates[i], 7.5), 2, 1e-6);
        ck_assert_double_eq_tol(x_after(ORR_PATH_BACK_AND_FORTH, tick_rates[i], 5.5), 3, 1e-6);
        ck_assert_double_eq_tol(x_after(ORR_PATH_ONCE, tick_rates[i], 9), 6, 1e-6);
    }
}
END_TEST

START_TEST(a_thin_wall_pushes_at_any_speed)
{
    for (uint32_t seed = 0; seed < 16; seed++) {
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        double speed = 0.5 + seed * seed * 0.5;
        orr_id wall = put_deck(&s, (vec3){0.05, 4, 6}, (vec3){-0.6, 2, 0}, (vec3){speed, 0, 0}, ZERO);
        orr_id p = put_walker(&s, NULL);
        for (uint32_t tick = 0; tick < s.tick_rate; tick++) {
            step_with(&s, stick(p, 0, 0), 1);
            if (place_on(&s, p, wall).x < 0.315 || count_events(s.world, ORR_EVENT_CRUSHED) > 0)
                ck_abort_msg("seed %u, tick %u: %f from the wall", seed, tick, place_on(&s, p, wall).x);
        }
        ck_assert_double_gt(entity_on(&s, p).position.x, 0.1);
        close_site(&s);
    }
}
END_TEST

// Steps until the event, and returns where the player was put.
static vec3 crush(site *s, orr_id p, orr_id deck)
{
    for (uint32_t tick = 0; count_events(s->world, ORR_EVENT_CRUSHED) == 0; tick++) {
        if (tick > 10 * s->tick_rate)
            ck_abort_msg("nobody was crushed");
        step_with(s, stick(p, 0, 0), 1);
    }
    uint32_t count;
    const orr_event *event = orr_events(s->world, &count);
    ck_assert(count == 1 && event->entity == p && event->other == deck);
    ck_assert_double_lt(length(sub(to_site(s, event->position), entity_on(s, p).position)), 1e-6);
    return entity_on(s, p).position;
}

START_TEST(a_crushed_player_is_put_out_at_the_nearest_room)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        orr_id press = put_deck(&s, (vec3){2, 4, 6}, (vec3){0.5, 3.5, 0}, (vec3){0, -0.3 - seed, 0}, ZERO);
        vec3 out = crush(&s, put_walker(&s, NULL), press);
        ck_assert_double_eq_tol(out.x, -0.66, 0.16); // past the edge, by a radius at most
        ck_assert_double_gt(out.y, 0.49);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_fast_plate_crushes_too)
{
    for (uint32_t seed = 0; seed < 24; seed++) {
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 2], seed);
        orr_id plate = put_deck(&s, (vec3){6, 0.1, 6}, (vec3){0, 4, 0}, (vec3){0, -10.0 - 2 * seed, 0}, ZERO);
        ck_assert_double_gt(crush(&s, put_walker(&s, NULL), plate).y, 0.49);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_crushed_player_never_goes_through_the_level)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        site s = open_site(FLAT_RADIUS, tick_rates[seed % 4], seed);
        put_block(&s, seed % MATERIAL_COUNT, (vec3){0.02, 20, 20}, (vec3){1, 0, 0}, UNROTATED);
        orr_id ram = put_deck(&s, (vec3){2, 6, 6}, (vec3){-2, 2, 0}, (vec3){0.4 + seed, 0, 0}, ZERO);
        ck_assert_double_lt(crush(&s, put_walker(&s, NULL), ram).x, 0.7);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_wall_scrapes_a_rider_off)
{
    site s = open_site(FLAT_RADIUS, 60, 1);
    put_deck(&s, (vec3){2, 0.2, 2}, (vec3){0, 2, 0}, (vec3){2, 0, 0}, ZERO);
    put_box(&s, (vec3){0.2, 2, 6}, (vec3){2, 3.15, 0}, UNROTATED);
    orr_id p = put_player(&s, (vec3){0, 2.1, 0});
    for (int tick = 0; tick < 180; tick++) {
        step_with(&s, stick(p, 0, 0), 1);
        ck_assert_uint_eq(count_events(s.world, ORR_EVENT_CRUSHED), 0);
    }
    ck_assert_double_eq_tol(entity_on(&s, p).position.y, STANDING, 0.01);
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("platforms", a_rider_keeps_its_place_and_its_view, a_jump_keeps_the_platforms_velocity,
                    a_jump_in_a_moving_cabin_is_as_in_a_still_one, a_fast_plate_crushes_too,
                    waypoints_keep_time_at_any_tick_rate, a_thin_wall_pushes_at_any_speed,
                    a_crushed_player_is_put_out_at_the_nearest_room,
                    a_crushed_player_never_goes_through_the_level, a_wall_scrapes_a_rider_off);
}
