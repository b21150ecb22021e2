// Compound shapes: their mass, and everything that meets a shape.
#include <stdlib.h>

#include "sim/world/world.h"
#include "tests/support/busy.h"
#include "tests/support/props.h"

#define BOX_AT(w, h, d, x, y, z)                                                                             \
    {                                                                                                        \
        {ORR_BOX, .size = {w, h, d}}, {x, y, z},                                                             \
        {                                                                                                    \
            0, 0, 0, 1                                                                                       \
        }                                                                                                    \
    }
#define COMPOUND(kind, parts) compound_def(kind, parts, sizeof(parts) / sizeof *(parts))

// Its feet are at y = 0, and the top of it at 2.2.
static const orr_part table_parts[] = {BOX_AT(3, 0.2, 3, 0, 2.1, 0), BOX_AT(0.2, 2, 0.2, -1.4, 1, -1.4),
                                       BOX_AT(0.2, 2, 0.2, 1.4, 1, -1.4), BOX_AT(0.2, 2, 0.2, -1.4, 1, 1.4),
                                       BOX_AT(0.2, 2, 0.2, 1.4, 1, 1.4)};
// About the Y axis, with its centre of mass in the hole.
static const orr_part ring[] = {BOX_AT(2, 0.2, 0.2, 0, 0, -0.9), BOX_AT(2, 0.2, 0.2, 0, 0, 0.9),
                                BOX_AT(0.2, 0.2, 1.6, -0.9, 0, 0), BOX_AT(0.2, 0.2, 1.6, 0.9, 0, 0)};
static const orr_part pickup[] = {BOX_AT(1.8, 0.3, 4, 0, -0.2, 0), BOX_AT(1.8, 1, 1.5, 0, 0.45, -1.25),
                                  BOX_AT(0.1, 0.6, 2.5, -0.85, 0.25, 0.75),
                                  BOX_AT(0.1, 0.6, 2.5, 0.85, 0.25, 0.75),
                                  BOX_AT(1.6, 0.6, 0.1, 0, 0.25, 1.95)};
static const orr_kind solid_kinds[] = {ORR_STATIC, ORR_PLATFORM, ORR_BODY};

static orr_entity_def compound_def(orr_kind kind, const orr_part *parts, size_t count)
{
    orr_entity_def def = orr_default_entity_def(kind);
    def.shape = (orr_shape){ORR_COMPOUND, .parts = parts, .part_count = (uint32_t)count};
    return def;
}

static orr_id put_table(yard *y, orr_kind kind, vec3 feet)
{
    orr_entity_def def = COMPOUND(kind, table_parts);
    return put_in_yard(y, &def, feet, UNROTATED, ZERO);
}

// Toward +X.
static orr_id roll_ball(yard *y, double radius, vec3 place, double speed)
{
    orr_entity_def def = orr_default_entity_def(ORR_BODY);
    def.shape = (orr_shape){ORR_SPHERE, .radius = radius};
    def.body = (orr_body_def){.mass = 1};
    return put_moving(&y->site, &def, place, UNROTATED, (vec3){speed, 0, 0}, (vec3){0, 0, -speed / radius});
}

START_TEST(the_parts_of_a_box_have_its_mass)
{
    // Three quarters of it, and a quarter that is given turned.
    orr_part parts[] = {BOX_AT(3, 2, 1, 4.5, 1, 0), BOX_AT(2, 1, 1, 6.5, 1, 0)};
    parts[1].rotation = turn_about(Z_AXIS, PI / 2);
    test_random dice = {(uint32_t)_i};
    quat turn = random_rotation(&dice);
    for (int i = 0; i < 2; i++) {
        parts[i].position = rotate(turn, parts[i].position);
        parts[i].rotation = compose(turn, parts[i].rotation);
    }
    shape whole, box = box_shape((vec3){4, 2, 1});
    ck_assert_int_eq(build_shape(&(orr_shape){ORR_COMPOUND, .parts = parts, .part_count = 2}, &whole, NULL),
                     ORR_OK);
    mass_properties found = mass_of(&whole, 7), wanted = mass_of(&box, 7);
    ck_assert_double_lt(length(sub(found.center, rotate(turn, (vec3){5, 1, 0}))), 1e-9);
    for (int i = 0; i < 3; i++) {
        vec3 momentum = to_world(&found.inertia, rotate(turn, unit_axis(i)));
        ck_assert_double_lt(length(sub(momentum, rotate(turn, to_world(&wanted.inertia, unit_axis(i))))),
                            1e-9);
    }
    release_shape(&whole);
}

START_TEST(a_ball_rolls_under_a_table_and_stops_at_its_leg)
{
    for (int i = 0; i < 3; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_id stand = put_table(&y, solid_kinds[i], ZERO);
        orr_id under = roll_ball(&y, 0.3, (vec3){-3, 0.3, 0}, 3);
        orr_id at_leg = roll_ball(&y, 0.3, (vec3){-3, 0.3, 1.4}, 1);
        run_yard(&y, 2);
        ck_assert_double_eq_tol(place_of(&y, under).x, 3, 0.05);
        ck_assert_double_lt(place_of(&y, at_leg).x, -1.7);
        ck_assert_double_lt(length(place_of(&y, stand)), 0.03);
        close_yard(&y);
    }
}

START_TEST(tables_stack_and_sleep)
{
    yard y = open_yard(yard_mix(_i));
    orr_id top = 0;
    for (int i = 0; i < 3; i++)
        top = put_table(&y, ORR_BODY, (vec3){0, 2.25 * i, 0});
    run_yard(&y, 10);
    ck_assert_double_lt(length(sub(place_of(&y, top), (vec3){0, 4.4, 0})), 0.02);
    ck_assert_double_lt(speed_of(&y, top), 0.001);
    close_yard(&y);
}

START_TEST(a_ball_rolls_smoothly_over_flush_parts)
{
    static const struct {
        double radius, speed;
    } rolls[] = {{0.03, 2}, {0.1, 8}, {0.5, 0.7}, {0.5, 20}};
    orr_part tiles[28];
    for (int i = 0; i < 28; i++)
        tiles[i] = (orr_part)BOX_AT(2, 1, 2, i - i % 2 - 13, 0.5, i % 2 * 2 - 1);
    for (int i = 0; i < 3 * 8; i++) {
        double radius = rolls[i % 4].radius, speed = rolls[i % 4].speed, hop = 0;
        yard y = open_yard(yard_mix(_i));
        orr_entity_def floor = COMPOUND(solid_kinds[i / 8], tiles);
        if (floor.kind == ORR_BODY)
            floor.body.mass = 500;
        // Either may be the one that has the pair.
        vec3 start = {-12.3, 1 + radius, 0.01};
        orr_id ball = i / 4 % 2 ? roll_ball(&y, radius, start, speed) : 0;
        put_in_yard(&y, &floor, ZERO, UNROTATED, ZERO);
        ball = ball ? ball : roll_ball(&y, radius, start, speed);
        for (int left = ticks_in(&y, 1); step_on(&y, &left);)
            hop = maximum(hop, place_of(&y, ball).y - start.y);
        ck_assert_msg(hop < 0.002 && magnitude(speed_of(&y, ball) / speed - 1) < 0.005,
                      "case %d: hop %g, speed %g for %g", i, hop, speed_of(&y, ball), speed);
        close_yard(&y);
    }
}

START_TEST(what_lands_at_a_seam_slides_on)
{
    orr_part tiles[30];
    for (int i = 0; i < 30; i++)
        tiles[i] = (orr_part)BOX_AT(1, 1, 4, i - 14, 0.5, 0);
    for (int i = 0; i < 64; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def floor = COMPOUND(i % 2 ? ORR_BODY : ORR_STATIC, tiles),
                       def = box_def(ORR_BODY, splat(0.4));
        floor.friction = 0;
        if (floor.kind == ORR_BODY)
            floor.body.mass = 5e4;
        if (i & 2)
            def.shape = (orr_shape){ORR_SPHERE, .radius = 0.2};
        vec3 start = {-12 - 0.125 * (i >> 3), 1.6, 0}, velocity = {20, -6, 0};
        orr_id id = i & 4 ? put_in_yard(&y, &def, start, UNROTATED, velocity) : 0;
        put_in_yard(&y, &floor, ZERO, UNROTATED, ZERO);
        id = id ? id : put_in_yard(&y, &def, start, UNROTATED, velocity);
        run_yard(&y, 0.4);
        ck_assert_msg(magnitude(speed_of(&y, id) - 20) < 0.1 && magnitude(place_of(&y, id).y - 1.2) < 0.02,
                      "case %d: speed %g, height %g", i, speed_of(&y, id), place_of(&y, id).y);
        close_yard(&y);
    }
}

START_TEST(nothing_fast_passes_through_a_thin_part)
{
    for (int i = 0; i < 3; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_id stand = put_table(&y, solid_kinds[i], ZERO);
        orr_id ball = roll_ball(&y, 0.05, (vec3){0.4, 9, 0.3}, 0);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, ball, .velocity = {0, -300, 0}});
        run_yard(&y, 0.3);
        ck_assert_double_gt(place_of(&y, ball).y - place_of(&y, stand).y, 2.2);
        close_yard(&y);
    }
    yard y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){0.05, 60, 60}, (vec3){10, 30, 0});
    orr_entity_def def = COMPOUND(ORR_BODY, ring);
    orr_id thrown =
        put_moving(&y.site, &def, (vec3){0, 20, 0}, UNROTATED, (vec3){200, 0, 0}, (vec3){9, 30, 20});
    for (int left = ticks_in(&y, 0.5); step_on(&y, &left);)
        ck_assert_double_lt(place_of(&y, thrown).x, 10);
    close_yard(&y);
}

START_TEST(a_ring_drops_over_a_peg)
{
    yard y = open_yard(yard_mix(_i));
    put_wall(&y, (vec3){0.4, 3, 0.4}, (vec3){0, 1.5, 0});
    orr_entity_def def = COMPOUND(ORR_BODY, ring);
    orr_id id = put_moving(&y.site, &def, (vec3){0, 4, 0}, UNROTATED, (vec3){0, -20, 0}, (vec3){0, 20, 0});
    run_yard(&y, 1.5);
    ck_assert_double_lt(length(sub(place_of(&y, id), (vec3){0, 0.1, 0})), 0.1);
    close_yard(&y);
}

START_TEST(players_walk_under_it_stand_on_it_and_push_it)
{
    for (int i = 0; i < 3; i++) {
        yard y = open_yard(yard_mix(_i));
        orr_id stand = put_table(&y, solid_kinds[i], ZERO);
        orr_input *under = put_player(&y, (vec3){0, 0, 3}), *on = put_player(&y, (vec3){0.5, 2.2, 0});
        *under = stick(under->entity, 0, 1);
        run_yard(&y, 2);
        ck_assert_double_lt(place_of(&y, under->entity).z, -3);
        ck_assert_uint_eq(player_on(&y.site, on->entity).ground, stand);
        ck_assert_double_lt(length(place_of(&y, stand)), 0.01);
        close_yard(&y);
    }
    static const orr_part bench[] = {BOX_AT(3, 0.8, 0.3, 0, 0.4, -1), BOX_AT(0.3, 0.8, 2, -1.35, 0.4, 0.15),
                                     BOX_AT(0.3, 0.8, 2, 1.35, 0.4, 0.15)};
    yard y = open_yard(yard_mix(_i));
    orr_entity_def def = COMPOUND(ORR_BODY, bench);
    def.body.mass = 10;
    orr_id pushed = put_in_yard(&y, &def, ZERO, UNROTATED, ZERO);
    orr_input *pusher = put_player(&y, (vec3){0, 0, 2});
    *pusher = stick(pusher->entity, 0, 0.5);
    run_yard(&y, 3);
    ck_assert_double_lt(place_of(&y, pushed).z, -1);
    ck_assert_double_lt(place_of(&y, pusher->entity).z, place_of(&y, pushed).z);
    close_yard(&y);
}

START_TEST(rays_and_zones_see_the_gaps)
{
    yard y = open_yard(yard_mix(_i));
    orr_id stand = put_table(&y, solid_kinds[_i % 3], ZERO);
    orr_query query = orr_default_query();
    orr_hit hit;
    vec3 east = rotate(y.site.tilt, (vec3){10, 0, 0});
    ck_assert(!orr_cast(y.site.world, &query, from_site(&y.site, (vec3){-5, 1, 0}), east, 0.5, &hit));
    for (int i = 0; i < 2; i++) {
        ck_assert(
            orr_cast(y.site.world, &query, from_site(&y.site, (vec3){-5, 1, 1.4}), east, 0.05 * i, &hit));
        ck_assert_uint_eq(hit.entity, stand);
        ck_assert_double_eq_tol(to_site(&y.site, hit.position).x, -1.5, 1e-4);
    }
    close_yard(&y);

    y = open_yard(yard_mix(_i));
    put_table(&y, ORR_BODY, ZERO);
    orr_entity_def zone = box_def(ORR_ZONE, splat(1)), hoop = COMPOUND(ORR_ZONE, ring);
    put_in_yard(&y, &zone, Y_AXIS, UNROTATED, ZERO);
    put_in_yard(&y, &hoop, Y_AXIS, UNROTATED, ZERO);
    run_yard(&y, 0.1);
    ck_assert_uint_eq(y.events[ORR_EVENT_ZONE_ENTER], 0);
    put_in_yard(&y, &zone, (vec3){1, 1, 1}, UNROTATED, ZERO);
    put_in_yard(&y, &hoop, (vec3){0.5, 1, 0.5}, UNROTATED, ZERO);
    run_yard(&y, 0.1);
    ck_assert_uint_eq(y.events[ORR_EVENT_ZONE_ENTER], 2);
    close_yard(&y);
}

START_TEST(a_pickup_carries_a_crate_over_a_deck_and_lets_its_driver_out)
{
    static const orr_part deck[] = {BOX_AT(9, 1, 20, 0, 0.5, 0), BOX_AT(9, 1, 60, 0, 0.5, -40)};
    yard y = open_yard(yard_mix(_i));
    orr_entity_def road = COMPOUND(ORR_STATIC, deck), def = COMPOUND(ORR_CAR, pickup);
    put_in_yard(&y, &road, ZERO, UNROTATED, ZERO);
    driven_car truck = put_posed_car(&y, &def, (vec3){0, 1.75, -6}, UNROTATED, ZERO);
    orr_id crate = put_crate(&y, splat(0.5), 20, (vec3){0, 2, -5});
    *truck.input = stick(truck.input->entity, 0, 0.5);
    run_yard(&y, 3);
    vec3 at = place_of(&y, truck.id);
    ck_assert_double_lt(at.z, -11);
    ck_assert_double_eq_tol(place_of(&y, crate).y - at.y, 0.2, 0.05);
    do_in_yard(&y, (orr_command){ORR_SEAT, truck.input->entity});
    ck_assert_double_gt(magnitude(place_of(&y, truck.input->entity).x - at.x), 1);
    close_yard(&y);
}

START_TEST(it_is_placed_on_terrain_and_comes_back_from_an_image)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = 80;
    planet.terrain = (orr_terrain_def){ORR_TERRAIN_NOISE, 2, 1.5, (uint32_t)_i, 2, 25, 0.5};
    orr_world_def world_def = orr_default_world_def();
    world_def.planets = &planet;
    world_def.planet_count = 1;
    orr_world *world = orr_create_world(&world_def, NULL);
    orr_entity_def def = COMPOUND(ORR_BODY, table_parts);
    orr_id id =
        must_apply(world, (orr_command){ORR_SPAWN, .def = &def,
                                        .place = {ORR_PLACE_GROUND, .lat_deg = 11 * _i, .lon_deg = 70}});
    orr_step(world, NULL, 0);
    size_t size;
    void *image = save_image(world, &size);
    orr_world *copy = orr_load_image(image, size, NULL);
    ck_assert_ptr_nonnull(copy);
    orr_entity e;
    for (int tick = 0; tick < 240; tick++) {
        ck_assert(orr_get_entity(world, id, &e));
        ck_assert_double_lt(length(e.velocity), tick < 200 ? 3 : 0.01);
        orr_step(world, NULL, 0);
        orr_step(copy, NULL, 0);
    }
    ck_assert_uint_eq(orr_hash(copy), orr_hash(world));
    free(image);
    orr_destroy_world(copy);
    orr_destroy_world(world);
}

static void assert_refused(orr_world *world, const orr_part *parts, size_t count, const char *field)
{
    orr_entity_def def = compound_def(ORR_BODY, parts, count);
    orr_error error;
    ck_assert_int_eq(orr_define(world, &def, &(uint32_t){0}, &error), ORR_INVALID);
    ck_assert_str_eq(error.field, field);
}

START_TEST(a_bad_part_is_named)
{
    yard y = open_yard(yard_mix(_i));
    orr_part parts[] = {ring[0], ring[1]};
    assert_refused(y.site.world, parts, 0, "shape.parts");
    assert_refused(y.site.world, NULL, 1, "shape.parts");
    assert_refused(y.site.world, parts, ORR_MAX_PARTS + 1, "shape.parts");
    parts[1].shape.size.y = 0;
    assert_refused(y.site.world, parts, 2, "shape.parts[1].shape.size");
    parts[1].shape = (orr_shape){ORR_COMPOUND, .parts = parts, .part_count = 2};
    assert_refused(y.site.world, parts, 2, "shape.parts[1].shape");
    parts[0].rotation.w = 0;
    assert_refused(y.site.world, parts, 2, "shape.parts[0].rotation");
    close_yard(&y);
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("compounds", the_parts_of_a_box_have_its_mass,
                            a_ball_rolls_under_a_table_and_stops_at_its_leg, tables_stack_and_sleep,
                            a_ball_rolls_smoothly_over_flush_parts, what_lands_at_a_seam_slides_on,
                            nothing_fast_passes_through_a_thin_part, a_ring_drops_over_a_peg,
                            players_walk_under_it_stand_on_it_and_push_it, rays_and_zones_see_the_gaps,
                            a_pickup_carries_a_crate_over_a_deck_and_lets_its_driver_out,
                            it_is_placed_on_terrain_and_comes_back_from_an_image, a_bad_part_is_named);
}
