// Sleep, platforms, players as obstacles, lifetimes, hits and the list of contacts.
#include "sim/state/record.h"
#include "sim/world/world.h"
#include "tests/support/props.h"

static bool sleeps(const yard *y, orr_id id)
{
    return entity_on(&y->site, id).asleep;
}

// Two crates high, with consecutive ids. Returns the lower.
static orr_id put_pair(yard *y, vec3 foot)
{
    orr_id lower = put_crate(y, splat(1), 20, add_scaled(foot, Y_AXIS, 0.5));
    put_crate(y, splat(1), 20, add_scaled(foot, Y_AXIS, 1.5));
    return lower;
}

START_TEST(sleepers_do_not_change)
{
    yard y = open_yard(yard_mix(_i));
    orr_id id = put_pair(&y, ZERO);
    run_yard(&y, 0.4);
    ck_assert(!sleeps(&y, id));
    run_yard(&y, 1);
    body before[2] = {y.site.world->bodies[0], y.site.world->bodies[1]};
    run_yard(&y, 2);
    ck_assert(sleeps(&y, id));
    ck_assert_mem_eq(before, y.site.world->bodies, sizeof before);
    ck_assert_uint_eq(row_count(y.site.world, TABLE_CONTACTS), 0);
    close_yard(&y);
}

START_TEST(an_island_wakes_whole_and_alone)
{
    yard y = open_yard(yard_mix(_i));
    orr_id lower = put_crate(&y, splat(1), 20, (vec3){0, 0.5, 0});
    orr_id apart = put_pair(&y, (vec3){5, 0, 0});
    orr_id upper = put_crate(&y, splat(1), 20, (vec3){0, 1.5, 0});
    run_yard(&y, 2);
    do_in_yard(&y, (orr_command){ORR_IMPULSE, upper, .vector = {1, 0, 0}});
    step_yard(&y);
    ck_assert(!sleeps(&y, lower) && !sleeps(&y, upper) && sleeps(&y, apart) && sleeps(&y, apart + 1));
    close_yard(&y);
}

START_TEST(a_blow_wakes_a_sleeper_in_the_same_tick)
{
    for (int striker_first = 0; striker_first < 2; striker_first++) {
        yard_def def = yard_mix(_i);
        def.icy = true;
        yard y = open_yard(def);
        orr_id ids[] = {put_crate(&y, splat(1), 20, (vec3){0, 0.5, 0}),
                        put_crate(&y, splat(1), 20, (vec3){3, 0.5, 0})};
        run_yard(&y, 1);
        ck_assert(sleeps(&y, ids[0]) && sleeps(&y, ids[1]));
        double speed = striker_first ? 8 : -8;
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, ids[!striker_first], .velocity = {speed, 0, 0}});
        double least_apart = 3;
        for (int left = ticks_in(&y, 0.5); step_on(&y, &left);)
            least_apart = minimum(least_apart, entity_on(&y.site, ids[1]).position.x -
                                                   entity_on(&y.site, ids[0]).position.x);
        ck_assert_double_gt(least_apart, 0.99);
        ck_assert_double_eq_tol(entity_on(&y.site, ids[striker_first]).velocity.x, speed / 2, 0.3);
        close_yard(&y);
    }
}

START_TEST(sleepers_fall_when_their_support_goes)
{
    for (int i = 0; i < 4; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_id support =
            i % 2 ? put_wall(&y, splat(2), (vec3){0, 1, 0}) : put_crate(&y, splat(2), 50, (vec3){0, 1, 0});
        orr_id id = put_pair(&y, (vec3){0, 2, 0});
        run_yard(&y, 2);
        ck_assert(sleeps(&y, id));
        do_in_yard(&y, (orr_command){i / 2 ? ORR_TELEPORT : ORR_DESPAWN, support,
                                     .place = {ORR_PLACE_POSITION, {20, 1, 0}, UNROTATED}});
        run_yard(&y, 2);
        ck_assert_double_lt(entity_on(&y.site, id).position.y, 0.6);
        close_yard(&y);
    }
}

START_TEST(sleepers_feel_a_change_of_gravity)
{
    static const orr_command_type changes[] = {ORR_DESPAWN, ORR_TELEPORT, ORR_RETUNE};
    for (int i = 0; i < 3; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def def = box_def(ORR_ZONE, splat(20));
        def.zone.gravity = ORR_GRAVITY_NONE;
        orr_id zone = put_in_yard(&y, &def, ZERO, UNROTATED, ZERO);
        orr_id id = put_crate(&y, splat(1), 20, (vec3){0, 3, 0});
        run_yard(&y, 1);
        ck_assert(sleeps(&y, id));
        def.zone.gravity = ORR_GRAVITY_UNCHANGED;
        do_in_yard(&y, (orr_command){changes[i], zone, .def = &def,
                                     .place = {ORR_PLACE_POSE, {50, 0, 0}, UNROTATED}});
        run_yard(&y, 1);
        ck_assert_double_lt(place_of(&y, id).y, 0.51);
        close_yard(&y);
    }
}

START_TEST(a_restore_wakes_a_world_that_all_slept)
{
    yard y = open_yard(yard_mix(_i));
    orr_id id = put_crate(&y, splat(1), 20, (vec3){0, 3, 0});
    orr_checkpoint *start = orr_create_checkpoint();
    ck_assert_int_eq(orr_save_checkpoint(y.site.world, start), ORR_OK);
    run_yard(&y, 2);
    ck_assert(sleeps(&y, id));
    uint64_t rested = orr_hash(y.site.world);
    ck_assert_int_eq(orr_restore_checkpoint(y.site.world, start), ORR_OK);
    run_yard(&y, 2);
    ck_assert_uint_eq(orr_hash(y.site.world), rested);
    orr_destroy_checkpoint(start);
    close_yard(&y);
}

START_TEST(nothing_sleeps_in_a_slow_fall)
{
    yard_def def = yard_mix(_i);
    def.gravity = 0.02;
    yard y = open_yard(def);
    orr_id id = put_crate(&y, splat(1), 20, (vec3){0, 10, 0});
    run_yard(&y, 2);
    ck_assert_double_eq_tol(entity_on(&y.site, id).velocity.y, -0.04, 1e-4);
    close_yard(&y);
}

START_TEST(platforms_wake_and_carry)
{
    static const vec3 velocities[] = {{2, 0, 0}, {0, 1.5, 0}, {0, -0.5, 0}, {0.02, 0, 0}, {0, 0, 0}};
    for (int i = 0; i < 5 * FLOOR_KINDS; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def def = floor_def(i / 5, ORR_PLATFORM);
        orr_id deck = put_floor_def(&y, &def, (vec3){0, 10, 0}, UNROTATED);
        orr_id id = put_crate(&y, (vec3){1, 0.5, 1}, 20, (vec3){3, 10.25, 0});
        run_yard(&y, 1.5);
        ck_assert(sleeps(&y, id));
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, deck, .velocity = velocities[i % 5],
                                     .angular_velocity = {0, i % 5 == 4 ? 0.5 : 0, 0}});
        vec3 aboard[2];
        for (int look = 0; look < 2; look++) {
            run_yard(&y, 2);
            orr_entity seen = entity_on(&y.site, deck);
            aboard[look] =
                rotate(inverse(seen.rotation), sub(entity_on(&y.site, id).position, seen.position));
        }
        ck_assert_msg(length(sub(aboard[0], aboard[1])) < 0.01, "case %d slipped %g", i,
                      length(sub(aboard[0], aboard[1])));
        ck_assert_double_eq_tol(aboard[1].y, 0.25 + def.shape.size.y / 2, 0.003);
        close_yard(&y);
    }
}

START_TEST(a_fast_thin_platform_bats_a_sleeper)
{
    yard y = open_yard(yard_mix(_i));
    orr_id id = put_crate(&y, splat(0.3), 1, (vec3){0, 0.15, 0});
    run_yard(&y, 1);
    orr_entity_def def = box_def(ORR_PLATFORM, (vec3){0.05, 20, 20});
    orr_id bat = put_in_yard(&y, &def, (vec3){-10, 0, 0}, UNROTATED, (vec3){150, 0, 0});
    run_yard(&y, 0.2);
    ck_assert_double_gt(entity_on(&y.site, id).position.x, entity_on(&y.site, bat).position.x);
    close_yard(&y);
}

// One floor past the last is the planet itself.
START_TEST(a_platform_presses_nothing_through_the_floor)
{
    for (int floor = 0; floor <= FLOOR_KINDS; floor++) {
        yard y = open_yard(yard_mix(_i));
        double top = floor < FLOOR_KINDS && put_floor(&y, floor) ? FLOOR_HEIGHT : 0;
        orr_entity_def press = box_def(ORR_PLATFORM, (vec3){16, 0.3, 16});
        put_in_yard(&y, &press, (vec3){0, top + 2, 0}, UNROTATED, (vec3){0, _i % 2 ? -1 : -8, 0});
        orr_id ids[PROP_SHAPES];
        for (int s = 0; s < PROP_SHAPES; s++) {
            orr_entity_def def = prop_def(s);
            ids[s] = put_in_yard(&y, &def, (vec3){3.0 * s - 4.5, top + 0.5, 0}, UNROTATED, ZERO);
        }
        double lowest_centre = 1, fastest = 0;
        for (int left = ticks_in(&y, 3.5); step_on(&y, &left);) {
            for (int s = 0; s < PROP_SHAPES; s++) {
                lowest_centre = minimum(lowest_centre, place_of(&y, ids[s]).y - top);
                fastest = maximum(fastest, speed_of(&y, ids[s]));
            }
        }
        ck_assert_msg(lowest_centre > -0.05, "pressed to %g in floor %d", lowest_centre, floor);
        ck_assert_msg(fastest < 25, "shot out at %g m/s on floor %d", fastest, floor);
        close_yard(&y);
    }
}

START_TEST(a_player_stops_a_crate_and_is_not_moved)
{
    yard_def def = yard_mix(_i);
    def.icy = true;
    yard y = open_yard(def);
    orr_id walker = put_player(&y, ZERO)->entity;
    orr_entity_def crate = prop_def(ORR_BOX);
    orr_id id = put_in_yard(&y, &crate, (vec3){-3, 0.5, 0}, UNROTATED, (vec3){5, 0, 0});
    run_yard(&y, 1);
    ck_assert_double_lt(entity_on(&y.site, id).position.x, -0.79);
    ck_assert_double_lt(magnitude(entity_on(&y.site, walker).position.x), 0.02);
    close_yard(&y);
}

START_TEST(a_crate_on_a_head_falls_when_the_player_goes)
{
    yard y = open_yard(yard_mix(_i));
    orr_input *input = put_player(&y, ZERO);
    orr_id id = put_crate(&y, splat(1), 20, (vec3){0, 1.51, 0});
    run_yard(&y, 0.8);
    ck_assert_double_gt(entity_on(&y.site, id).position.y, 1.45);
    input->move[1] = ORR_MOVE_STEPS;
    run_yard(&y, 3);
    ck_assert_double_lt(entity_on(&y.site, id).position.y, 0.51);
    close_yard(&y);
}

START_TEST(layers_keep_bodies_apart)
{
    yard y = open_yard(yard_mix(_i));
    put_floor(&y, FLOOR_BOX);
    orr_entity_def def = prop_def(ORR_BOX);
    def.mask = 0;
    orr_id id = put_in_yard(&y, &def, (vec3){0, 4, 0}, UNROTATED, ZERO);
    run_yard(&y, 2);
    ck_assert_double_eq_tol(entity_on(&y.site, id).position.y, 0.5, 0.01);
    close_yard(&y);
}

START_TEST(debris_goes_on_time_even_asleep)
{
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = prop_def(ORR_BOX);
    def.body.lifetime = 2;
    put_in_yard(&y, &def, (vec3){0, 0.5, 0}, UNROTATED, ZERO);
    put_in_yard(&y, &def, (vec3){0, 1.5, 0}, UNROTATED, ZERO);
    orr_id lasting = put_crate(&y, splat(1), 20, (vec3){0, 2.5, 0});
    run_yard(&y, 2 - 1.0 / y.site.tick_rate);
    ck_assert(sleeps(&y, lasting));
    ck_assert_uint_eq(y.events[ORR_EVENT_DESPAWN], 0);
    step_yard(&y);
    ck_assert_uint_eq(y.events[ORR_EVENT_DESPAWN], 2);
    run_yard(&y, 2);
    ck_assert_double_eq_tol(entity_on(&y.site, lasting).position.y, 0.5, 0.01);
    close_yard(&y);
}

START_TEST(a_hard_landing_is_one_hit_and_a_soft_one_none)
{
    yard y = open_yard(yard_mix(_i));
    orr_id floor = put_floor(&y, FLOOR_MESH);
    orr_id id = put_crate(&y, splat(1), 20, (vec3){0, FLOOR_HEIGHT + 3.5, 0});
    put_crate(&y, splat(1), 20, (vec3){5, FLOOR_HEIGHT + 0.6, 0});
    orr_event hit = {0};
    for (int left = ticks_in(&y, 2); step_on(&y, &left);) {
        uint32_t count;
        const orr_event *events = orr_events(y.site.world, &count);
        hit = count > 0 ? events[count - 1] : hit;
    }
    ck_assert_uint_eq(y.events[ORR_EVENT_HIT], 1);
    ck_assert(hit.type == ORR_EVENT_HIT && hit.entity == id && hit.other == floor);
    ck_assert_double_eq_tol(hit.amount, sqrt(6 * y.gravity), 0.1);
    ck_assert_double_eq_tol(to_site(&y.site, hit.position).y, FLOOR_HEIGHT, 0.05);
    ck_assert_double_gt(dot(hit.vector, rotate(y.site.tilt, Y_AXIS)), 0.999);
    close_yard(&y);
}

START_TEST(listed_contacts_bear_the_weight)
{
    yard y = open_yard(yard_mix(_i));
    orr_checkpoint *start = orr_create_checkpoint();
    orr_id id = put_crate(&y, splat(1), 20, (vec3){0, 0.5, 0});
    ck_assert_int_eq(orr_save_checkpoint(y.site.world, start), ORR_OK);
    run_yard(&y, 0.4);
    orr_contact_point points[4];
    ck_assert_uint_eq(orr_list_contacts(y.site.world, NULL, 0), 4);
    ck_assert_uint_eq(orr_list_contacts(y.site.world, points, 4), 4);
    double impulse = 0;
    for (int i = 0; i < 4; i++) {
        ck_assert(points[i].a == 0 && points[i].b == id);
        ck_assert_double_gt(dot(points[i].normal, rotate(y.site.tilt, Y_AXIS)), 0.999);
        ck_assert_double_eq_tol(length(to_site(&y.site, points[i].position)), sqrt(0.5), 0.01);
        ck_assert(points[i].depth > 0 && points[i].depth < 0.002);
        impulse += points[i].impulse;
    }
    ck_assert_double_eq_tol(impulse * y.site.tick_rate / (20 * y.gravity), 1, 0.01);
    ck_assert_int_eq(orr_restore_checkpoint(y.site.world, start), ORR_OK);
    ck_assert_uint_eq(orr_list_contacts(y.site.world, points, 4), 0);
    orr_destroy_checkpoint(start);
    close_yard(&y);
}

START_TEST(speeds_are_capped_and_damped)
{
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = prop_def(ORR_BOX);
    def.body.angular_damping = 0;
    orr_id fast = put_in_yard(&y, &def, (vec3){0, 5000, 0}, UNROTATED, ZERO);
    do_in_yard(&y, (orr_command){ORR_IMPULSE, fast, .vector = {0, -1e6, 0},
                                 .point = from_site(&y.site, (vec3){0.5, 5000, 0}), .has_point = true});
    def.body.linear_damping = def.body.angular_damping = 1;
    orr_id damped = put_in_yard(&y, &def, (vec3){0, 100, 0}, UNROTATED, ZERO);
    do_in_yard(
        &y, (orr_command){ORR_SET_VELOCITY, damped, .velocity = {10, 0, 0}, .angular_velocity = {0, 10, 0}});
    run_yard(&y, 1);
    ck_assert_double_eq_tol(length(entity_on(&y.site, fast).velocity), MAX_SPEED, 1e-6);
    ck_assert_double_eq_tol(length(entity_on(&y.site, fast).angular_velocity), MAX_SPIN, 1e-3);
    ck_assert_double_eq_tol(entity_on(&y.site, damped).velocity.x, 3.68, 0.02);
    ck_assert_double_eq_tol(entity_on(&y.site, damped).angular_velocity.y, 3.68, 0.02);
    close_yard(&y);
}

START_TEST(an_orbit_gains_no_energy)
{
    yard_def def = yard_mix(_i);
    def.radius = 6;
    yard y = open_yard(def);
    orr_entity_def ball = prop_def(ORR_SPHERE);
    put_in_yard(&y, &ball, (vec3){0, 14, 0}, UNROTATED, (vec3){sqrt(20 * y.gravity), 0, 0});
    double before = energy_of(&y);
    run_yard(&y, 60);
    ck_assert_double_eq_tol(energy_of(&y) / before, 1, 0.005);
    close_yard(&y);
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES(
        "bodies", sleepers_do_not_change, an_island_wakes_whole_and_alone,
        a_blow_wakes_a_sleeper_in_the_same_tick, sleepers_fall_when_their_support_goes,
        sleepers_feel_a_change_of_gravity, a_restore_wakes_a_world_that_all_slept,
        nothing_sleeps_in_a_slow_fall, platforms_wake_and_carry, a_fast_thin_platform_bats_a_sleeper,
        a_platform_presses_nothing_through_the_floor, a_player_stops_a_crate_and_is_not_moved,
        a_crate_on_a_head_falls_when_the_player_goes, layers_keep_bodies_apart,
        debris_goes_on_time_even_asleep, a_hard_landing_is_one_hit_and_a_soft_one_none,
        listed_contacts_bear_the_weight, speeds_are_capped_and_damped, an_orbit_gains_no_energy);
}
