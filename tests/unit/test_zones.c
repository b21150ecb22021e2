// Zones, and gravity changing hands.
#include "tests/support/blocks.h"
#include "tests/support/suite.h"

static orr_entity_def gravity_zone(orr_gravity_type type, vec3 direction, double strength)
{
    orr_entity_def def = box_def(ORR_ZONE, splat(40));
    def.zone.gravity = type;
    def.zone.direction = direction;
    def.zone.strength = strength;
    return def;
}

static orr_id put_kind(site *s, orr_kind kind, vec3 position)
{
    orr_entity_def def = orr_default_entity_def(kind);
    if (kind == ORR_BODY)
        def.body.linear_damping = 0;
    return put(s, &def, position, UNROTATED);
}

// Of something that starts at rest at (3, 4, 0) from the zones' centre.
static vec3 acceleration_in(const orr_entity_def *zones, uint32_t count, orr_kind kind)
{
    site s = open_site(FLAT_RADIUS, 60, kind);
    for (uint32_t i = 0; i < count; i++)
        put(&s, &zones[i], (vec3){0, 100, 0}, turn_degrees(Y_AXIS, 90));
    orr_id id = put_kind(&s, kind, (vec3){3, 104, 0});
    orr_step(s.world, NULL, 0);
    vec3 acceleration = scale(entity_on(&s, id).velocity, 60);
    close_site(&s);
    return acceleration;
}

// A car is pulled at its centre of mass, which is a little lower.
static void check_pull(const orr_entity_def *zones, uint32_t count, vec3 expected)
{
    for (orr_kind kind = ORR_PLAYER; kind <= ORR_BODY; kind++) {
        vec3 found = acceleration_in(zones, count, kind);
        ck_assert_msg(length(sub(found, expected)) < (kind == ORR_CAR ? 0.35 : 0.01), "kind %d: %f %f %f",
                      kind, found.x, found.y, found.z);
    }
}

START_TEST(zones_set_gravity_for_players_cars_and_bodies)
{
    const struct {
        orr_entity_def zone;
        vec3 pull;
    } cases[] = {
        {gravity_zone(ORR_GRAVITY_UNCHANGED, Y_AXIS, 10), {0, -24, 0}},
        {gravity_zone(ORR_GRAVITY_NONE, Y_AXIS, 10), ZERO},
        {gravity_zone(ORR_GRAVITY_POINT, Y_AXIS, 10), {-6, -8, 0}},
        {gravity_zone(ORR_GRAVITY_POINT, Y_AXIS, -10), {6, 8, 0}},
        {gravity_zone(ORR_GRAVITY_DIRECTION, (vec3){0, 0, 7}, 10), {10, 0, 0}},
        {gravity_zone(ORR_GRAVITY_AXIS, Y_AXIS, 10), {-10, 0, 0}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_pull(&cases[i].zone, 1, cases[i].pull);
}
END_TEST

START_TEST(the_highest_priority_rules_and_then_the_first)
{
    orr_entity_def zones[] = {gravity_zone(ORR_GRAVITY_DIRECTION, Y_AXIS, 1),
                              gravity_zone(ORR_GRAVITY_DIRECTION, Y_AXIS, 2)};
    check_pull(zones, 2, Y_AXIS);
    zones[1].zone.priority = 1;
    check_pull(zones, 2, scale(Y_AXIS, 2));
    zones[1].mask = 0;
    check_pull(zones, 2, Y_AXIS);
}
END_TEST

START_TEST(a_player_walks_round_a_pole)
{
    site s = open_site(FLAT_RADIUS, 60, 1);
    orr_entity_def zone = gravity_zone(ORR_GRAVITY_AXIS, Y_AXIS, 24), pole = box_def(ORR_STATIC, splat(1));
    pole.shape = (orr_shape){.type = ORR_CAPSULE, .radius = 2, .height = 30};
    put(&s, &zone, (vec3){0, 100, 0}, turn_degrees(Z_AXIS, 90));
    put(&s, &pole, (vec3){0, 100, 0}, turn_degrees(Z_AXIS, 90));
    orr_id p = put_kind(&s, ORR_PLAYER, (vec3){0, 102.505, 0});
    double lowest_y = 200;
    for (int tick = 0; tick < 400; tick++) {
        step_with(&s, stick(p, 0, 1), 1);
        ck_assert(player_on(&s, p).grounded);
        lowest_y = minimum(lowest_y, entity_on(&s, p).position.y);
    }
    ck_assert_double_eq_tol(lowest_y, 97.495, 0.01);
    ck_assert_double_eq_tol(entity_on(&s, p).position.x, 0, 1e-3);
    close_site(&s);
}
END_TEST

START_TEST(entry_and_exit_are_reported_once_even_at_speed)
{
    for (int fast = 0; fast < 2; fast++) {
        site s = open_site(FLAT_RADIUS, 60, 2);
        orr_entity_def gate = box_def(ORR_ZONE, (vec3){4, 4, 0.02}),
                       runner = orr_default_entity_def(ORR_PLAYER);
        runner.player.move_speed = fast ? 150 : 5;
        runner.player.acceleration = 1e5;
        put(&s, &gate, (vec3){0, 0, -3.7}, UNROTATED);
        orr_id p = put_walker(&s, &runner);
        uint32_t entries = 0, exits = 0;
        for (int tick = 0; tick < 70; tick++) {
            step_with(&s, stick(p, 0, 1), 1);
            entries += count_events(s.world, ORR_EVENT_ZONE_ENTER);
            exits += count_events(s.world, ORR_EVENT_ZONE_EXIT);
            ck_assert_uint_le(exits, entries);
        }
        ck_assert(entries == 1 && exits == 1);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_dash_does_not_skip_a_zone)
{
    site s = open_site(FLAT_RADIUS, 60, 5);
    orr_entity_def gate = box_def(ORR_ZONE, (vec3){0.02, 4, 4});
    put(&s, &gate, (vec3){2, 0, 0}, UNROTATED);
    orr_id p = put_walker(&s, NULL);
    vec3 dash = rotate(s.tilt, (vec3){4, 0, 0});
    must_apply(s.world, (orr_command){.type = ORR_DISPLACE, .entity = p, .vector = dash, .ticks = 1});
    orr_step(s.world, NULL, 0);
    ck_assert_uint_eq(count_events(s.world, ORR_EVENT_ZONE_ENTER), 1);
    close_site(&s);
}
END_TEST

START_TEST(a_boost_lifts_a_player_only_if_it_beats_gravity)
{
    for (int upward = 22; upward <= 26; upward += 4) {
        site s = open_site(6, 60, 6);
        orr_entity_def wind = box_def(ORR_ZONE, splat(9));
        wind.zone.boost = (vec3){0, upward, 0};
        put(&s, &wind, ZERO, UNROTATED);
        orr_id p = put_walker(&s, NULL);
        step_with(&s, stick(p, 0, 0), 20);
        ck_assert_int_eq(player_on(&s, p).grounded, upward < 24);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_despawn_is_an_exit)
{
    for (int zone_goes = 0; zone_goes < 2; zone_goes++) {
        site s = open_site(200, 60, 3);
        orr_id zone = put_kind(&s, ORR_ZONE, ZERO), p = put_walker(&s, NULL);
        orr_step(s.world, NULL, 0);
        must_apply(s.world, (orr_command){.type = ORR_DESPAWN, .entity = zone_goes ? zone : p});
        orr_step(s.world, NULL, 0);
        ck_assert_uint_eq(count_events(s.world, ORR_EVENT_ZONE_EXIT), 1);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_pad_launches_once_and_a_boost_keeps_pushing)
{
    for (orr_kind kind = ORR_PLAYER; kind <= ORR_BODY; kind++) {
        site s = open_site(FLAT_RADIUS, 60, 4);
        orr_entity_def pad = box_def(ORR_ZONE, splat(40));
        pad.zone.launch = (vec3){3, 12, 0};
        pad.zone.boost = (vec3){0, 14, 0};
        put(&s, &pad, ZERO, UNROTATED);
        orr_id id = kind == ORR_PLAYER ? put_walker(&s, NULL) : put_kind(&s, kind, (vec3){0, 2, 0});
        step_with(&s, stick(id, 0, 0), 30);
        ck_assert_double_lt(length(sub(entity_on(&s, id).velocity, (vec3){3, 7.4, 0})), 0.1);
        close_site(&s);
    }
}
END_TEST

static site two_planets(double gap)
{
    orr_planet_def planets[] = {orr_default_planet_def(), orr_default_planet_def()};
    planets[0].radius = 6371000;
    planets[1].radius = 6;
    planets[1].center = (vec3){0, 6371006 + gap, 0};
    orr_world_def def = orr_default_world_def();
    def.planets = planets;
    def.planet_count = 2;
    return (site){orr_create_world(&def, NULL), UNROTATED, {0, 6371000, 0}, 60};
}

START_TEST(up_turns_smoothly_and_once_between_planets)
{
    site s = two_planets(4);
    orr_id p = put_walker(&s, NULL);
    vec3 up = Y_AXIS;
    for (int tick = 0; tick < 120; tick++) {
        step_with(&s, (orr_input){.entity = p, .buttons = ORR_BUTTON_JUMP}, 1);
        vec3 now = player_on(&s, p).up;
        ck_assert_double_gt(dot(now, up), angle_of_degrees(9.01).cos);
        ck_assert_double_le(now.y, up.y + 1e-4);
        up = now;
    }
    ck_assert_double_lt(up.y, -0.99);
    ck_assert(player_on(&s, p).grounded);
    close_site(&s);
}
END_TEST

START_TEST(a_planet_keeps_a_player_within_the_margin)
{
    // The jump's apex is 2.425 m up, where the moon's surface is nearer by 0.15 m.
    site s = two_planets(4.7);
    orr_id p = put_walker(&s, NULL);
    for (int tick = 0; tick < 60; tick++) {
        step_with(&s, (orr_input){.entity = p, .buttons = ORR_BUTTON_JUMP}, 1);
        ck_assert_double_gt(player_on(&s, p).up.y, 0.999);
    }
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("zones", zones_set_gravity_for_players_cars_and_bodies,
                    the_highest_priority_rules_and_then_the_first, a_player_walks_round_a_pole,
                    entry_and_exit_are_reported_once_even_at_speed, a_dash_does_not_skip_a_zone,
                    a_boost_lifts_a_player_only_if_it_beats_gravity, a_despawn_is_an_exit,
                    a_pad_launches_once_and_a_boost_keeps_pushing, up_turns_smoothly_and_once_between_planets,
                    a_planet_keeps_a_player_within_the_margin);
}
