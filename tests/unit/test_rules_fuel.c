// What takes longer must take more fuel, so that a tank bounds the time of a tick.
#include <string.h>

#include "tests/rules/spender.h"
#include "tests/support/modules.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

static orr_world *open_world(uint32_t bodies, bool has_terrain)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = 5000;
    planet.terrain.type = has_terrain ? ORR_TERRAIN_NOISE : planet.terrain.type;
    planet.terrain.height = has_terrain ? 8 : planet.terrain.height;
    planet.terrain.cell_size = 2;
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.limits.bodies = bodies + 1;
    orr_world *world = orr_create_world(&def, NULL);
    orr_entity_def body = orr_default_entity_def(ORR_BODY);
    for (uint32_t i = 0; i < bodies; i++)
        must_apply(world, (orr_command){ORR_SPAWN, .def = &body,
                                        .place = {.type = ORR_PLACE_GROUND, .lon_deg = i * 0.1}});
    orr_step(with_rules(world, "spender"), NULL, 0);
    return world;
}

// How often a tank lets it be done.
static double passes(orr_world *world, double action)
{
    ck_assert_int_eq(orr_set_values(world, 0, field_named(world, "action"), &action, NULL), ORR_OK);
    ck_assert_int_eq(orr_set_values(world, 0, field_named(world, "count"), &(double){0}, NULL), ORR_OK);
    orr_clear_events(world);
    orr_step(world, NULL, 0);
    ck_assert_uint_eq(count_events(world, ORR_EVENT_TRAP), 1);
    return value_of(world, 0, "count");
}

START_TEST(calls_cost_more_in_a_fuller_world)
{
    static const int actions[] = {SPEND_ON_SHORT_RAYS, SPEND_ON_OVERLAPS, SPEND_ON_TELEPORTS, SPEND_ON_SPAWNS,
                                  SPEND_ON_TIMERS};
    orr_world *few = open_world(1, false), *many = open_world(1000, false);
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        ck_assert_msg(passes(many, actions[i]) < 0.85 * passes(few, actions[i]), "action %d", actions[i]);
    ck_assert_double_lt(10 * passes(many, SPEND_ON_PAST_RAYS), passes(many, SPEND_ON_SHORT_RAYS));
    orr_destroy_world(few);
    orr_destroy_world(many);
}
END_TEST

// The rules ask at the north pole.
static void add_statics(orr_world *world, uint32_t count, double lat_deg)
{
    orr_entity_def block = orr_default_entity_def(ORR_STATIC);
    for (uint32_t i = 0; i < count; i++)
        must_apply(world,
                   (orr_command){ORR_SPAWN, .def = &block,
                                 .place = {.type = ORR_PLACE_GROUND, .lat_deg = lat_deg, .height = 2.5}});
}

START_TEST(a_query_pays_for_a_large_level_only_if_much_of_it_is_near)
{
    orr_world *world = open_world(1, false);
    add_statics(world, 300, 0);
    double rays = passes(world, SPEND_ON_SHORT_RAYS), overlaps = passes(world, SPEND_ON_OVERLAPS);
    add_statics(world, 8000, 0);
    ck_assert_double_eq(passes(world, SPEND_ON_SHORT_RAYS), rays);
    ck_assert_double_eq(passes(world, SPEND_ON_OVERLAPS), overlaps);
    add_statics(world, 300, 90);
    ck_assert_double_lt(5 * passes(world, SPEND_ON_SHORT_RAYS), rays);
    ck_assert_double_lt(5 * passes(world, SPEND_ON_OVERLAPS), overlaps);
    orr_destroy_world(world);
}
END_TEST

START_TEST(a_sweep_pays_for_the_terrain_under_it)
{
    orr_world *world = open_world(1, true);
    double long_rays = passes(world, SPEND_ON_LONG_RAYS);
    ck_assert_double_gt(passes(world, SPEND_ON_SHORT_RAYS), 20 * long_rays);
    ck_assert_double_gt(long_rays, 5 * passes(world, SPEND_ON_WIDE_SWEEPS));
    orr_destroy_world(world);
}
END_TEST

START_TEST(a_store_pays_for_being_undone)
{
    orr_world *world = open_world(1, false);
    ck_assert_double_lt(1.5 * passes(world, SPEND_ON_SCATTERED_STORES), passes(world, SPEND_ON_STORES));
    orr_destroy_world(world);
}
END_TEST

static orr_world *world_of_one(const orr_entity_def *def)
{
    orr_world *world = open_world(0, false);
    must_apply(world, (orr_command){ORR_SPAWN, .def = def, .place = {.type = ORR_PLACE_GROUND}});
    return world;
}

static double retunes_of(const orr_entity_def *def)
{
    orr_world *world = world_of_one(def);
    double count = passes(world, SPEND_ON_RETUNES);
    orr_destroy_world(world);
    return count;
}

START_TEST(a_definition_pays_for_its_parts_and_its_path)
{
    orr_entity_def body = orr_default_entity_def(ORR_BODY), lift = orr_default_entity_def(ORR_PLATFORM);
    double plain = retunes_of(&body);
    static orr_part parts[100];
    static orr_waypoint path[200];
    for (int i = 0; i < 100; i++)
        parts[i] = (orr_part){body.shape, {i, 0, 0}, {0, 0, 0, 1}};
    body.shape.type = ORR_COMPOUND;
    body.shape.parts = parts;
    body.shape.part_count = 100;
    ck_assert_double_lt(2 * retunes_of(&body), plain);
    ck_assert_double_gt(1.1 * retunes_of(&lift), plain);
    lift.platform.waypoints = path;
    lift.platform.waypoint_count = 200;
    ck_assert_double_lt(2 * retunes_of(&lift), plain);
}
END_TEST

START_TEST(a_draft_of_another_shape_leaves_the_mesh_behind)
{
    orr_entity_def floor = orr_default_entity_def(ORR_STATIC);
    floor.shape.type = ORR_MESH;
    floor.shape.points = (orr_vec3[]){{0, 0, 0}, {0, 0, 1}, {1, 0, 0}};
    floor.shape.point_count = 3;
    floor.shape.triangles = &(orr_triangle){{0, 1, 2}};
    floor.shape.triangle_count = 1;
    orr_world *world = world_of_one(&floor);
    ck_assert_double_gt(passes(world, SPEND_ON_MAKING_A_BOX), 100);
    const orr_shape *now = &orr_wanted_def(world, 1)->shape;
    ck_assert(now->type == ORR_BOX && now->point_count == 0 && now->triangle_count == 0);
    orr_destroy_world(world);
}
END_TEST

// In two bytes of LEB128.
static unsigned char *put_size(unsigned char *at, unsigned size)
{
    *at++ = (unsigned char)(size | 0x80);
    *at++ = (unsigned char)(size >> 7);
    return at;
}

// Why a module of that many empty functions, each with 50000 locals, is refused.
static const char *refusal_of_functions(unsigned count)
{
    static const unsigned char head[] = {0, 'a', 's', 'm', 1, 0, 0, 0, 1, 4, 1, 0x60, 0, 0, 3};
    static const unsigned char code[] = {6, 1, 0xd0, 0x86, 3, 0x7f, 0x0b};
    unsigned char bytes[4096] = {0}, *at = (unsigned char *)memcpy(bytes, head, sizeof head) + sizeof head;
    at = put_size(put_size(at, 2 + count), count) + count;
    *at++ = 10;
    at = put_size(put_size(at, 2 + count * (unsigned)sizeof code), count);
    for (unsigned i = 0; i < count; i++, at += sizeof code)
        memcpy(at, code, sizeof code);
    site s = open_site(200, 60, 1);
    orr_error error;
    ck_assert_int_eq(
        orr_set_rules(s.world, &(orr_rules_def){bytes, (size_t)(at - bytes), .fuel = 1000}, &error),
        ORR_INVALID);
    close_site(&s);
    return error.reason;
}

START_TEST(a_small_module_cannot_make_loading_slow)
{
    ck_assert_ptr_nonnull(strstr(refusal_of_functions(300), "exports none"));
    ck_assert_ptr_nonnull(strstr(refusal_of_functions(400), "16777216"));
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("rules_fuel", calls_cost_more_in_a_fuller_world,
                    a_query_pays_for_a_large_level_only_if_much_of_it_is_near,
                    a_sweep_pays_for_the_terrain_under_it, a_store_pays_for_being_undone,
                    a_definition_pays_for_its_parts_and_its_path,
                    a_draft_of_another_shape_leaves_the_mesh_behind, a_small_module_cannot_make_loading_slow);
}
