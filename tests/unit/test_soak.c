// 50 players, 10 cars and 300 crates mill about on terrain. SOAK_SECONDS and SOAK_SEED choose the run.
//
// The world is stirred for 40 s of every minute and then left alone. While it is left alone nothing does
// work on the bodies, so their energy may only fall.
#include <stdio.h>
#include <stdlib.h>

#include "sim/collide/triangles.h"
#include "sim/controllers/car/climb.h"
#include "sim/world/colliders.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

enum {
    PLAYERS = 50,
    CARS = 10,
    CRATES = 300,
    RATE = 60,
    STIRRED_TICKS = 40 * RATE,
    ROUND_TICKS = 60 * RATE,
};

#define GRAVITY 24.0
#define RADIUS 50.0
// Past what a car at its top speed can give anything that it hits.
#define SPEED_LIMIT 90.0
// What pushing overlaps apart may add, in joules for each kg in the world.
#define ENERGY_SLACK 0.02

typedef struct soak {
    orr_world *world;
    test_random dice;
    orr_input inputs[PLAYERS];
    orr_id cars[CARS];
    uint32_t events[ORR_EVENT_BUTTON + 1];
    double least_energy; // since the bodies were last worked on
    uint32_t quiet_ticks;
    double fastest, lowest, worst_gain;
} soak;

static uint32_t setting(const char *name, uint32_t usual)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : usual;
}

// On a spiral round the north pole, which leaves 3 m or more between neighbours.
static orr_id spawn_at_spot(soak *s, const orr_entity_def *def, uint32_t spot)
{
    orr_place place = {ORR_PLACE_GROUND, .lat_deg = 90 - 2.8 * sqrt(spot + 1),
                       .lon_deg = spot * 1375 % 3600 * 0.1 - 180, .height = 0.5};
    place.heading_deg = random_between(&s->dice, 0, 360);
    orr_id id = orr_apply(s->world, &(orr_command){ORR_SPAWN, .def = def, .place = place}, NULL);
    ck_assert(id);
    return id;
}

static orr_entity_def random_crate(soak *s)
{
    orr_entity_def def = orr_default_entity_def(ORR_BODY);
    double size = random_between(&s->dice, 0.3, 1.3);
    def.shape = (orr_shape){ORR_BOX, {size, size, size}};
    def.shape.size.y *= random_between(&s->dice, 0.3, 1);
    def.body.mass = random_between(&s->dice, 5, 80);
    return def;
}

static void populate(soak *s, uint32_t seed)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = RADIUS;
    planet.terrain.type = ORR_TERRAIN_NOISE;
    planet.terrain.height = 5;
    planet.terrain.wavelength = 35;
    planet.terrain.seed = seed;
    orr_world_def world = orr_default_world_def();
    world.planets = &planet;
    world.planet_count = 1;
    *s = (soak){orr_create_world(&world, NULL), {seed}, .lowest = DBL_MAX};
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER), vehicle = orr_default_entity_def(ORR_CAR);
    for (uint32_t i = 0; i < PLAYERS; i++)
        s->inputs[i].entity = spawn_at_spot(s, &walker, 7 * i);
    for (uint32_t i = 0; i < CARS; i++) {
        vehicle.car.wheels = i % 2 ? ORR_WHEEL_SWEPT : ORR_WHEEL_RAY;
        s->cars[i] = spawn_at_spot(s, &vehicle, 35 * i + 3);
    }
    for (uint32_t spot = 0, made = 0; made < CRATES; spot++) {
        if (spot < 7 * PLAYERS && (spot % 7 == 0 || spot % 35 == 3))
            continue;
        orr_entity_def crate = random_crate(s);
        spawn_at_spot(s, &crate, spot);
        made++;
    }
}

// As a referee would: overturned cars are put back on their wheels, and empty ones get a driver.
static void marshal_cars(soak *s)
{
    for (uint32_t i = 0; i < CARS; i++) {
        const collider *chassis = collider_by_id(s->world, s->cars[i]);
        vec3 up = unit_or(chassis->position, Y_AXIS);
        orr_place lifted = {ORR_PLACE_POSITION, add_scaled(chassis->position, up, 3)};
        if (dot(chassis->axes.y, up) < 0.5)
            orr_apply(s->world, &(orr_command){ORR_TELEPORT, s->cars[i], .place = lifted}, NULL);
        orr_apply(s->world,
                  &(orr_command){ORR_SEAT, s->inputs[random_below(&s->dice, PLAYERS)].entity, s->cars[i]},
                  NULL);
        sync_colliders(s->world);
    }
}

static void change_input(soak *s, orr_input *input)
{
    static const uint32_t buttons[16] = {ORR_BUTTON_JUMP, ORR_BUTTON_JUMP, ORR_BUTTON_HANDBRAKE,
                                         ORR_BUTTON_INTERACT};
    input->move[0] = (int32_t)random_below(&s->dice, 1601) - 800;
    input->move[1] = (int32_t)random_below(&s->dice, 1401) - 400;
    input->look[0] = (int32_t)random_below(&s->dice, 2001) - 1000;
    input->buttons = buttons[random_below(&s->dice, 16)];
}

static void choose_inputs(soak *s, uint32_t tick)
{
    bool stirred = tick % ROUND_TICKS < STIRRED_TICKS;
    if (stirred && tick % (5 * RATE) == 1)
        marshal_cars(s);
    for (orr_input *input = s->inputs; input < s->inputs + PLAYERS; input++) {
        if (!stirred)
            *input = (orr_input){input->entity};
        else if (random_below(&s->dice, 75) == 0)
            change_input(s, input);
    }
}

static void check_thing(soak *s, orr_id id, vec3 position, vec3 velocity)
{
    double altitude = altitude_over(&s->world->broad.planets[0], position), speed = length(velocity);
    // Written so that NaN fails.
    if (!(altitude > 0 && speed < SPEED_LIMIT))
        ck_abort_msg("tick %u: %u is %g m up at %g m/s", (unsigned)orr_tick(s->world), id, altitude, speed);
    s->lowest = minimum(s->lowest, altitude);
    s->fastest = maximum(s->fastest, speed);
}

static double body_energy(const orr_world *world, const body *b)
{
    const mass_properties *mass = &solid_of(world, b)->mass;
    vec3 spin = rotate(inverse(b->rotation), b->angular_velocity);
    double height = length(add(b->position, rotate(b->rotation, mass->center))) - RADIUS;
    return mass->mass * (GRAVITY * height + length_squared(b->velocity) / 2) +
           dot(spin, to_world(&mass->inertia, spin)) / 2;
}

// Past the bump stop, a spring pushes with a steady force.
static double wheel_energy(const car *c)
{
    orr_car_def def = default_car_def();
    double energy = 0;
    for (int i = 0; i < WHEEL_COUNT; i++) {
        double whole = spring_compression(&c->wheels[i]), sprung = minimum(whole, def.travel);
        double twist = sprung - minimum(spring_compression(&c->wheels[i ^ 1]), def.travel);
        energy += def.stiffness * sprung * (whole - sprung / 2) + def.anti_roll[i / 2] * square(twist) / 4 +
                  def.wheel_mass * square(c->wheels[i].tread_speed) / 4;
    }
    return energy;
}

// A ragdoll that comes or goes changes the sum, so the count starts again.
static void check_energy(soak *s, bool worked_on)
{
    double energy = 0, mass = 0;
    for (const body *b = s->world->bodies; b < s->world->bodies + row_count(s->world, TABLE_BODIES); b++) {
        energy += body_energy(s->world, b);
        mass += solid_of(s->world, b)->mass.mass;
    }
    for (uint32_t i = 0; i < CARS; i++)
        energy += wheel_energy(&s->world->cars[i]);
    s->least_energy = worked_on ? energy : minimum(s->least_energy, energy);
    s->quiet_ticks += !worked_on;
    s->worst_gain = maximum(s->worst_gain, (energy - s->least_energy) / mass);
    if (!(s->worst_gain < ENERGY_SLACK))
        ck_abort_msg("tick %u: %g J from nowhere", (unsigned)orr_tick(s->world), energy - s->least_energy);
}

static void check_state_is_valid(const soak *s)
{
    orr_rows tables[TABLE_COUNT];
    for (uint32_t i = 0; i < TABLE_COUNT; i++)
        tables[i] = orr_get_rows(s->world, i);
    orr_error error = {.reason = ""};
    ck_assert_msg(orr_set_rows(s->world, tables, &error) == ORR_OK, "%s %s", error.field, error.reason);
}

static void soak_one_tick(soak *s, uint32_t tick)
{
    choose_inputs(s, tick);
    orr_step(s->world, s->inputs, PLAYERS);
    uint32_t count;
    const orr_event *events = orr_events(s->world, &count);
    bool worked_on = tick % ROUND_TICKS < STIRRED_TICKS + RATE;
    for (uint32_t i = 0; i < count; i++) {
        s->events[events[i].type]++;
        worked_on |= events[i].type == ORR_EVENT_KNOCK_DOWN || events[i].type == ORR_EVENT_GET_UP;
    }
    for (const body *b = s->world->bodies; b < s->world->bodies + row_count(s->world, TABLE_BODIES); b++)
        check_thing(s, b->id, b->position, b->velocity);
    for (const player *p = s->world->players; p < s->world->players + PLAYERS; p++)
        check_thing(s, p->id, p->position, p->velocity);
    if (tick % ROUND_TICKS >= STIRRED_TICKS)
        check_energy(s, worked_on);
    if (tick % (5 * RATE) == 0)
        check_state_is_valid(s);
}

START_TEST(nothing_breaks_sinks_or_gains_energy)
{
    static soak s;
    populate(&s, setting("SOAK_SEED", 1));
    uint32_t seconds = setting("SOAK_SECONDS", 60);
    for (uint32_t tick = 0; tick < seconds * RATE; tick++)
        soak_one_tick(&s, tick);
    printf("%u s: %u hits, %u knock-downs, %u exits; fastest %.1f m/s; lowest centre %.3f m; most energy "
           "gained %.4f J/kg\n",
           seconds, s.events[ORR_EVENT_HIT], s.events[ORR_EVENT_KNOCK_DOWN], s.events[ORR_EVENT_CAR_EXIT],
           s.fastest, s.lowest, s.worst_gain);
    ck_assert(s.events[ORR_EVENT_KNOCK_DOWN] && s.events[ORR_EVENT_GET_UP] && s.events[ORR_EVENT_CAR_EXIT]);
    ck_assert_uint_gt(s.quiet_ticks, 0);
    orr_destroy_world(s.world);
}
END_TEST

// In each, within seconds, a car strikes a ragdoll whose limb is caught.
START_TEST(no_limb_is_flung)
{
    static soak s;
    static const uint32_t seeds[] = {16, 19};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) {
        populate(&s, seeds[i]);
        for (uint32_t tick = 0; tick < 5 * RATE; tick++)
            soak_one_tick(&s, tick);
        ck_assert_uint_gt(s.events[ORR_EVENT_KNOCK_DOWN], 0);
        orr_destroy_world(s.world);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("soak", nothing_breaks_sinks_or_gains_energy, no_limb_is_flung);
}
