// Platforms whose waypoints are on the ground.
#include "tests/support/site.h"
#include "tests/support/suite.h"

static orr_id put_ferry(site *s, orr_waypoint *stops, uint32_t count, double speed, orr_place from)
{
    orr_entity_def def = box_def(ORR_PLATFORM, (vec3){4, 0.4, 6});
    def.platform = (orr_platform_def){stops, count, speed, count > 1 ? ORR_PATH_LOOP : ORR_PATH_ONCE};
    for (uint32_t i = 0; i < count; i++)
        stops[i].on_ground = true;
    return must_apply(s->world, (orr_command){.type = ORR_SPAWN, .def = &def, .place = from});
}

static orr_place ground(double lat_deg, double lon_deg, double heading_deg, double height)
{
    return (orr_place){.type = ORR_PLACE_GROUND,
                       .lat_deg = lat_deg,
                       .lon_deg = lon_deg,
                       .heading_deg = heading_deg,
                       .height = height};
}

static orr_entity entity_of(const site *s, orr_id id)
{
    orr_entity entity;
    ck_assert(orr_get_entity(s->world, id, &entity));
    return entity;
}

static double tilt_of(orr_entity e)
{
    return length(sub(rotate(e.rotation, Y_AXIS), unit_or(e.position, ZERO)));
}

START_TEST(a_ferry_follows_the_curve_upright_with_its_rider)
{
    const uint32_t tick_rates[] = {20, 60, 240};
    for (uint32_t seed = 0; seed < 12; seed++) {
        test_random dice = {seed};
        double radius = random_between(&dice, 20, 60), speed = random_between(&dice, 8, 14);
        site s = open_site(radius, tick_rates[seed % 3], seed);
        orr_place from = ground(random_between(&dice, -90, 90), random_between(&dice, -180, 180), 40, 2);
        orr_waypoint stop = {.has_heading = true, .heading_deg = 100, .height = 2};
        // The first go to the far side, to which every way is as short.
        stop.lat_deg = seed < 3 ? -from.lat_deg : random_between(&dice, -90, 90);
        stop.lon_deg = from.lon_deg + (seed < 3 ? 180 : random_between(&dice, 90, 270));
        orr_id ferry = put_ferry(&s, &stop, 1, speed, from);
        orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
        from.height += 0.4;
        orr_id rider = must_apply(s.world, (orr_command){.type = ORR_SPAWN, .def = &walker, .place = from});
        uint32_t ticks = (uint32_t)(PI * (radius + 3) / speed * s.tick_rate) + 2;
        for (uint32_t tick = 0; tick < ticks; tick++) {
            step_with(&s, stick(rider, 0, 0), 1);
            orr_entity now = entity_of(&s, ferry);
            if (fabs(length(now.position) - radius - 2.2) > 1e-6 || tilt_of(now) > 1e-6 ||
                length(now.velocity) > speed + 1e-6 || player_on(&s, rider).ground != ferry)
                ck_abort_msg("seed %u, tick %u: radius %f, tilt %g", seed, tick, length(now.position),
                             tilt_of(now));
            if (tick == 1)
                ck_assert_double_eq_tol(length(now.velocity), speed, 0.01);
        }
        orr_entity end = entity_of(&s, ferry);
        ck_assert(is_zero(end.velocity) && is_zero(end.angular_velocity));
        ck_assert_double_lt(
            length(flatten(sub(entity_of(&s, rider).position, end.position), unit_or(end.position, ZERO))),
            0.05);
        orr_entity twin =
            entity_of(&s, put_ferry(&s, &stop, 1, 1, ground(stop.lat_deg, stop.lon_deg, 100, 2)));
        ck_assert_double_lt(length(sub(end.position, twin.position)), 1e-5);
        ck_assert_double_lt(length(sub(rotate(end.rotation, Z_AXIS), rotate(twin.rotation, Z_AXIS))), 1e-5);
        close_site(&s);
    }
}
END_TEST

START_TEST(a_round_keeps_time_and_does_not_yaw)
{
    site s = open_site(49.8, 30, 1);
    orr_waypoint stops[] = {{.lon_deg = 120, .wait = 1}, {.lon_deg = 240}, {.lon_deg = 0}};
    orr_id ferry = put_ferry(&s, stops, 3, 10 * PI, ground(0, 0, 25, 0));
    orr_entity start = entity_of(&s, ferry);
    step_with(&s, (orr_input){0}, 11 * 30);
    orr_entity end = entity_of(&s, ferry);
    ck_assert_double_lt(length(sub(end.position, start.position)), 1e-5);
    ck_assert_double_lt(length(sub(rotate(end.rotation, Z_AXIS), rotate(start.rotation, Z_AXIS))), 1e-6);
    close_site(&s);
}
END_TEST

START_TEST(one_that_starts_on_its_side_rights_itself_as_it_climbs)
{
    site s = open_site(100, 60, 1);
    orr_waypoint stop = {.lon_deg = 90, .height = 20};
    orr_id ferry = put_ferry(&s, &stop, 1, 20, (orr_place){ORR_PLACE_POSITION, {0, 0, 105}});
    step_with(&s, (orr_input){0}, 30);
    ck_assert_double_lt(length(entity_of(&s, ferry).angular_velocity), 2);
    step_with(&s, (orr_input){0}, 31);
    ck_assert_double_lt(tilt_of(entity_of(&s, ferry)), 1e-6);
    ck_assert_double_eq_tol(length(entity_of(&s, ferry).velocity), 20, 0.01);
    step_with(&s, (orr_input){0}, 600);
    ck_assert_double_lt(length(sub(entity_of(&s, ferry).position, (vec3){120.2, 0, 0})), 1e-5);
    close_site(&s);
}
END_TEST

START_TEST(a_waypoint_needs_a_planet_of_the_world)
{
    site s = open_site(100, 60, 1);
    orr_entity_def def = orr_default_entity_def(ORR_PLATFORM);
    def.platform.waypoints = (orr_waypoint[]){{.on_ground = true}, {.on_ground = true, .planet = 1}};
    def.platform.waypoint_count = 2;
    orr_error error;
    ck_assert_uint_eq(orr_apply(s.world, &(orr_command){.type = ORR_SPAWN, .def = &def}, &error), 0);
    ck_assert_str_eq(error.field, "platform.waypoints[1].planet");
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF(
        "ferries", a_ferry_follows_the_curve_upright_with_its_rider, a_round_keeps_time_and_does_not_yaw,
        one_that_starts_on_its_side_rights_itself_as_it_climbs, a_waypoint_needs_a_planet_of_the_world);
}
