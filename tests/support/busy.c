#include "tests/support/busy.h"

#include <check.h>
#include <stdlib.h>

#include "sim/math/mix.h"
#include "tests/support/blocks.h"

#define RADIUS 30.0
#define INPUT_TICKS 25 // for which a player keeps to one input

static const orr_vec3 wedge[] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {-1, 0.8, -1}, {1, 0.8, -1}};
static const orr_triangle wedge_sides[] = {{{0, 1, 2}}, {{0, 2, 3}}, {{3, 2, 5}}, {{3, 5, 4}},
                                           {{0, 4, 5}}, {{0, 5, 1}}, {{0, 3, 4}}, {{1, 5, 2}}};

static const orr_part stool[] = {
    {{ORR_BOX, .size = {1.2, 0.15, 1}}, {0, 0.3, 0}, {0, 0, 0, 1}},
    {{ORR_CAPSULE, .radius = 0.1, .height = 0.9}, {-0.4, 0, 0}, {0.6, 0, 0, 0.8}},
    {{ORR_SPHERE, .radius = 0.25}, {0.4, 0, 0.2}, {0, 0, 0, 1}},
    {{ORR_HULL, .points = wedge, .point_count = 6}, {0, 0.3, -1}, {0, 1, 0, 0}}};

static orr_place random_place(test_random *dice, double height)
{
    orr_place place = {.type = ORR_PLACE_GROUND, .height = height};
    place.lat_deg = random_between(dice, 20, 55);
    place.lon_deg = random_between(dice, -22, 22);
    place.heading_deg = random_between(dice, 0, 360);
    return place;
}

static orr_shape random_shape(test_random *dice, int32_t last_type)
{
    switch (random_below(dice, (uint32_t)last_type + 1)) {
    case ORR_BOX:
        return (orr_shape){.type = ORR_BOX, .size = random_in_cube(dice, 0.3, 1.6)};
    case ORR_SPHERE:
        return (orr_shape){.type = ORR_SPHERE, .radius = random_between(dice, 0.2, 0.7)};
    case ORR_CAPSULE:
        return (orr_shape){.type = ORR_CAPSULE, .radius = 0.3, .height = random_between(dice, 0.6, 2)};
    case ORR_HULL:
        return (orr_shape){.type = ORR_HULL, .points = wedge, .point_count = 6};
    default:
        return (orr_shape){.type = ORR_MESH,
                           .points = wedge,
                           .point_count = 6,
                           .triangles = wedge_sides,
                           .triangle_count = 8};
    }
}

static void vary_joint(orr_joint_def *def, test_random *dice)
{
    def->type = (int32_t)random_below(dice, ORR_JOINT_DISTANCE + 1);
    def->break_force = random_below(dice, 3) ? 0 : random_between(dice, 100, 5000);
    def->min_travel = -1;
    def->max_travel = 2;
    if (def->type == ORR_JOINT_HINGE || def->type == ORR_JOINT_SLIDER) {
        def->motor_speed = random_between(dice, -3, 3);
        def->motor_strength = 200 * random_below(dice, 3);
    } else if (def->type == ORR_JOINT_DISTANCE) {
        def->rope = random_below(dice, 2);
        def->stiffness = 500 * random_below(dice, 2);
        def->damping = def->stiffness / 50;
        def->anchor = random_in_cube(dice, -0.3, 0.3);
    }
}

static orr_entity_def random_def(test_random *dice, int32_t kind)
{
    static const orr_waypoint round[] = {
        {{-5, 20, 27}, 0.3},
        {{5, 21, 25}, 0},
        {{0, 26, 22}, 0.1},
        {.on_ground = true, .lat_deg = 45, .lon_deg = 5, .height = 1},
        {.wait = 0.2, .on_ground = true, .has_heading = true, .lat_deg = 35, .heading_deg = 70}};
    static const orr_vec3 seats[] = {{-0.4, 0.4, 0}, {0.4, 0.4, 0}, {0, 0.5, 1}};
    orr_entity_def def = orr_default_entity_def((orr_kind)kind);
    if (kind == ORR_PLAYER) {
        def.player.coyote_time = def.player.jump_buffer_time = 0.1;
        def.player.facing = (int32_t)random_below(dice, 3);
        def.player.height += 0.4 * def.player.facing;
    } else if (kind == ORR_CAR) {
        def.car.wheels = (int32_t)random_below(dice, 2);
        def.car.air_righting = random_below(dice, 2);
        def.car.seats = seats;
        def.car.seat_count = random_below(dice, 4);
    } else if (kind == ORR_BODY) {
        def.shape = random_shape(dice, ORR_HULL);
        def.body.lifetime = random_below(dice, 5) ? 0 : 2;
    } else if (kind == ORR_ZONE) {
        def.shape = (orr_shape){.type = ORR_SPHERE, .radius = 2};
        def.zone.gravity = (int32_t)random_below(dice, ORR_GRAVITY_NONE + 1);
        *(random_below(dice, 2) ? &def.zone.launch : &def.zone.boost) = (vec3){2, 9, 0};
    } else if (kind == ORR_JOINT) {
        vary_joint(&def.joint, dice);
    } else {
        def.shape = random_shape(dice, ORR_MESH);
    }
    if (kind != ORR_PLAYER && kind != ORR_JOINT && random_below(dice, 6) == 0)
        def.shape = (orr_shape){ORR_COMPOUND, .parts = stool, .part_count = 3 + random_below(dice, 2)};
    if (kind == ORR_PLATFORM && random_below(dice, 2))
        def.platform = (orr_platform_def){round, 3, 3, (int32_t)random_below(dice, ORR_PATH_ONCE + 1)};
    if (kind == ORR_PLATFORM && def.platform.waypoints && random_below(dice, 2))
        def.platform.waypoints += 2;
    return def;
}

// 0 if there is none of that kind.
static orr_id random_entity(const orr_world *world, test_random *dice, int32_t kind)
{
    orr_id ids[256];
    uint32_t count = orr_list_entities(world, (orr_kind)kind, ids, 256);
    return count > 0 ? ids[random_below(dice, count < 256 ? count : 256)] : 0;
}

static void spawn(orr_world *world, test_random *dice, int32_t kind)
{
    orr_entity_def def = random_def(dice, kind);
    orr_command command = {.type = ORR_SPAWN, .def = &def};
    command.place = random_place(dice, kind == ORR_BODY || kind == ORR_CAR ? 1 : 0);
    orr_entity tied;
    if (kind == ORR_PLATFORM)
        command.angular_velocity = random_in_cube(dice, -0.5, 0.5);
    if (kind == ORR_JOINT && orr_get_entity(world, random_entity(world, dice, ORR_BODY), &tied)) {
        command.entity = tied.id;
        command.other = random_below(dice, 2) ? random_entity(world, dice, ORR_BODY) : 0;
        command.place = (orr_place){.type = ORR_PLACE_POSITION, .position = add(tied.position, X_AXIS)};
    }
    orr_apply(world, &command, NULL);
}

orr_world *create_busy_world(uint32_t seed, uint32_t players)
{
    test_random dice = {seed};
    orr_planet_def planets[] = {orr_default_planet_def(), orr_default_planet_def()};
    planets[0].radius = RADIUS;
    if (seed % 2)
        planets[0].terrain = (orr_terrain_def){ORR_TERRAIN_NOISE, 2, 1.5, seed, 2, 14, 0.5, NULL, 0, 0};
    planets[1].radius = 4;
    planets[1].center = (vec3){0, 25, 31};
    orr_world_def def = orr_default_world_def();
    def.planets = planets;
    def.planet_count = 2;
    def.limits = (orr_limits){BUSY_PLAYERS, 6, 400, 40, 8, 8, 300, 2048, 128};
    orr_world *world = orr_create_world(&def, NULL);
    ck_assert_ptr_nonnull(world);
    const uint32_t counts[ORR_KIND_COUNT] = {
        [ORR_PLAYER] = players, [ORR_CAR] = 3,  [ORR_BODY] = 40, [ORR_STATIC] = 15,
        [ORR_PLATFORM] = 3,     [ORR_ZONE] = 4, [ORR_JOINT] = 8};
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++)
        for (uint32_t i = 0; i < counts[kind]; i++)
            spawn(world, &dice, kind);
    return world;
}

// Many of these are refused, which is part of the test.
static void meddle(orr_world *world, test_random *dice)
{
    int32_t type = (int32_t)random_below(dice, ORR_RETUNE + 1);
    bool for_players = type >= ORR_DISPLACE && type <= ORR_SEAT;
    int32_t kind = for_players ? ORR_PLAYER : (int32_t)random_below(dice, ORR_KIND_COUNT);
    if (type == ORR_SPAWN) {
        spawn(world, dice, kind);
        return;
    }
    orr_entity_def def = random_def(dice, kind);
    orr_command command = {.type = type, .def = &def, .ticks = 10};
    command.entity = random_entity(world, dice, kind);
    command.other = random_below(dice, 3) ? random_entity(world, dice, ORR_CAR) : 0;
    command.place = random_place(dice, 0.5);
    command.velocity = random_in_cube(dice, -4, 4);
    command.vector = scale(random_in_cube(dice, -3, 3), type == ORR_DISPLACE ? 1 : 100);
    command.hold = random_below(dice, 4) == 0;
    orr_apply(world, &command, NULL);
}

static orr_input random_input(orr_id player, test_random *dice)
{
    double right = random_between(dice, -1, 1);
    orr_input input = stick(player, right, random_between(dice, -0.6, 1));
    input.look[0] = (int32_t)random_below(dice, 6000) - 3000;
    input.look[1] = (int32_t)random_below(dice, 1000) - 500;
    input.buttons = random_bits(dice);
    input.buttons &= random_bits(dice) & 0x107;
    return input;
}

static void carry_or_steer(orr_world *world, test_random *dice)
{
    orr_command command = {.type = ORR_INPUT + (int32_t)random_below(dice, 3)};
    command.entity = random_entity(world, dice, command.type == ORR_INPUT ? ORR_PLAYER : ORR_BODY);
    command.other = random_entity(world, dice, (int32_t)random_below(dice, ORR_KIND_COUNT));
    command.vector = random_in_cube(dice, -1.5, 1.5);
    command.place.rotation = random_rotation(dice);
    command.input = random_input(0, dice);
    orr_entity e;
    // Few bodies are carried, so it tries those that follow too.
    while (command.type == ORR_DETACH && orr_get_entity(world, command.entity, &e) && !e.carrier)
        command.entity++;
    orr_apply(world, &command, NULL);
}

void step_busy_world(orr_world *world, uint32_t seed)
{
    test_random dice = {mix(seed, orr_tick(world))};
    if (random_below(&dice, 4) == 0)
        meddle(world, &dice);
    if (random_below(&dice, 8) == 0)
        carry_or_steer(world, &dice);
    orr_id ids[BUSY_PLAYERS];
    orr_input inputs[BUSY_PLAYERS];
    uint32_t count = orr_list_entities(world, ORR_PLAYER, ids, BUSY_PLAYERS);
    for (uint32_t i = 0; i < count; i++) {
        test_random own = {mix(mix(seed, ids[i]), (orr_tick(world) + ids[i]) / INPUT_TICKS)};
        orr_input held;
        bool has_frame = !orr_get_held_input(world, ids[i], &held) || random_below(&own, 2);
        inputs[i] = random_input(has_frame ? ids[i] : 0, &own);
    }
    orr_step(world, inputs, count);
}

void *save_image(orr_world *world, size_t *size)
{
    *size = orr_save_image(world, NULL, 0);
    void *image = malloc(*size);
    if (!image || orr_save_image(world, image, *size) != *size)
        ck_abort_msg("could not save an image of %zu bytes", *size);
    return image;
}
