// Random walks through random levels: nobody sinks in, falls through, turns to NaN or gets stuck.
#include <stdlib.h>

#include "sim/collide/sweep.h"
#include "sim/world/colliders.h"
#include "tests/support/blocks.h"
#include "tests/support/suite.h"

#define LEVELS 100
#define WALKERS 10
#define TICKS 1000 // a million player-ticks in all
#define SPREAD 7.0

typedef struct level {
    site site;
    test_random dice;
    uint32_t seed;
    double radius;
    orr_input inputs[WALKERS];
} level;

// On the ground near the site, and upright there.
static vec3 random_spot(level *l, double height, quat *upright)
{
    vec3 up =
        unit_or(from_site(&l->site, flatten(random_in_cube(&l->dice, -SPREAD, SPREAD), Y_AXIS)), Y_AXIS);
    vec3 local_up = rotate(inverse(l->site.tilt), up);
    *upright = facing(level_heading(random_in_cube(&l->dice, -1, 1), local_up), local_up);
    return to_site(&l->site, scale(up, orr_surface_radius(l->site.world, 0, up) + height));
}

static void put_obstacle(level *l)
{
    quat rotation;
    vec3 position = random_spot(l, random_between(&l->dice, -0.5, 1.2), &rotation);
    vec3 size = random_in_cube(&l->dice, 0.05, 3);
    if (random_below(&l->dice, 2))
        rotation = random_rotation(&l->dice);
    vec3 points[12];
    for (int i = 0; i < 12; i++)
        points[i] = random_in_cube(&l->dice, -1.3, 1.3);
    orr_entity_def def = box_def(ORR_STATIC, size);
    switch (random_below(&l->dice, 8)) {
    case 0:
        def.shape = (orr_shape){.type = ORR_CAPSULE, .radius = size.x / 3, .height = size.x + size.y};
        break;
    case 1:
        def.shape = (orr_shape){.type = ORR_SPHERE, .radius = size.x / 2};
        break;
    case 2:
        def.shape = (orr_shape){.type = ORR_HULL, .points = points, .point_count = 12};
        break;
    case 3:
        if (l->seed % 4 == 0) {
            def = box_def(ORR_PLATFORM, size);
            vec3 velocity = random_in_cube(&l->dice, -0.5, 0.5);
            put_moving(&l->site, &def, position, rotation, velocity, random_in_cube(&l->dice, -1, 1));
            return;
        }
        break;
    default:
        put_block(&l->site, random_below(&l->dice, MATERIAL_COUNT), size, position, rotation);
        return;
    }
    put(&l->site, &def, position, rotation);
}

static void open_level(level *l, uint32_t seed)
{
    static const double radii[] = {6, 40, 200, 5000, 6371000};
    static const uint32_t rates[] = {20, 60, 60, 120, 240, 30, 60};
    *l = (level){.dice = {seed}, .seed = seed, .radius = radii[seed % 5]};
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = l->radius;
    if (seed % 3 == 0)
        planet.terrain = (orr_terrain_def){ORR_TERRAIN_NOISE, 5, 1, seed, 3, 7, 0.5, NULL, 0, 0};
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.tick_rate = rates[seed % 7];
    l->site = open_site_in(&def, seed);
    for (int i = 0; i < 35; i++)
        put_obstacle(l);
    for (int i = 0; i < WALKERS; i++) {
        orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
        if (i % 2) {
            walker.player.radius = random_between(&l->dice, 0.15, 0.5);
            walker.player.height = 2 * walker.player.radius + random_between(&l->dice, 0, 1.2);
            walker.player.step_height = random_between(&l->dice, 0, 0.6);
            walker.player.max_slope_deg = random_between(&l->dice, 25, 70);
            walker.player.move_speed = random_between(&l->dice, 2, 15);
            walker.player.skin = random_between(&l->dice, 0.002, 0.03);
        }
        quat upright;
        vec3 position = random_spot(l, 6, &upright);
        l->inputs[i].entity = put(&l->site, &walker, position, upright);
    }
}

// Players who stray are steered back, so that they spend their time among the obstacles.
static void steer(level *l, orr_input *input)
{
    if (random_below(&l->dice, l->site.tick_rate / 2) != 0)
        return;
    vec3 position = entity_on(&l->site, input->entity).position;
    vec3 aim =
        rotate(l->site.tilt, unit_or(sub(random_in_cube(&l->dice, -SPREAD, SPREAD), position), X_AXIS));
    *input = stick(input->entity, random_between(&l->dice, -0.5, 0.5), random_below(&l->dice, 8) ? 1 : 0);
    for (int axis = 0; axis < 3; axis++)
        input->aim[axis] = floor_to_int(component(aim, axis) * ORR_LOOK_STEPS);
    input->buttons = random_below(&l->dice, 4) == 0 ? ORR_BUTTON_JUMP : 0;
}

static void check_walker(level *l, uint32_t row)
{
    orr_world *world = l->site.world;
    const player *p = &world->players[row];
    const collider *own = &world->broad.players[row];
    uint32_t tick = (uint32_t)orr_tick(world);
    if (!(length(p->position) < 2 * l->radius + 200 && length(p->velocity) < 200 &&
          length(p->camera.heading) < 2))
        ck_abort_msg("level %u, tick %u: player %u has flown off", l->seed, tick, row);
    if (p->flags & PLAYER_ESCAPING)
        ck_abort_msg("level %u, tick %u: player %u had to be got out of something", l->seed, tick, row);
    if (altitude_over(&world->broad.planets[0], p->position) < 0)
        ck_abort_msg("level %u, tick %u: player %u is under the ground", l->seed, tick, row);
    capsule self = capsule_at(own->shape, p->position, p->up);
    collider_list nearby;
    find_near_mover(&world->broad, own, own->bounds, COLLIDERS_LEVEL, &nearby);
    for (uint32_t i = 0; i < nearby.count; i++) {
        double depth = -least_gap(nearby.items[i], nearby.triangles, &self, 0);
        if (depth > definition_at(world, p->def)->def.player.skin)
            ck_abort_msg("level %u, tick %u: player %u is %f deep in %u", l->seed, tick, row, depth,
                         nearby.items[i]->id);
    }
}

// Free if walking or jumping some way gets it a metre off. Each way is tried from the same moment: first
// straight ones, and then ones that turn.
static bool can_get_away(level *l, orr_id id, const orr_checkpoint *start)
{
    for (int attempt = 0; attempt < 200; attempt++) {
        orr_restore_checkpoint(l->site.world, start);
        for (int i = 0; i < WALKERS; i++)
            if (l->inputs[i].entity != id)
                must_apply(l->site.world, (orr_command){.type = ORR_DESPAWN, .entity = l->inputs[i].entity});
        vec3 from = entity_on(&l->site, id).position;
        angle way = angle_of_degrees(attempt * 22.5);
        orr_input input = stick(id, way.sin, way.cos);
        for (uint32_t tick = 0; tick < 2 * l->site.tick_rate; tick++) {
            if (attempt >= 32 && random_below(&l->dice, l->site.tick_rate / 3) == 0)
                input.move[random_below(&l->dice, 2)] = (int32_t)random_below(&l->dice, 2000) - 1000;
            input.buttons = attempt >= 16 && tick % 4 == 0 ? ORR_BUTTON_JUMP : 0;
            step_with(&l->site, input, 1);
            if (length(sub(entity_on(&l->site, id).position, from)) > 1)
                return true;
        }
    }
    return false;
}

static void wander(uint32_t seed)
{
    level l;
    open_level(&l, seed);
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < WALKERS; i++)
            steer(&l, &l.inputs[i]);
        orr_step(l.site.world, l.inputs, WALKERS);
        for (uint32_t row = 0; row < WALKERS; row++)
            check_walker(&l, row);
    }
    orr_checkpoint *end = orr_create_checkpoint();
    ck_assert_int_eq(orr_save_checkpoint(l.site.world, end), ORR_OK);
    for (int i = 0; i < WALKERS; i++)
        ck_assert_msg(can_get_away(&l, l.inputs[i].entity, end), "level %u: player %d is stuck", seed, i);
    orr_destroy_checkpoint(end);
    close_site(&l.site);
}

// ORRERY_FIRST_LEVEL picks another hundred.
START_TEST(a_million_player_ticks)
{
    const char *first = getenv("ORRERY_FIRST_LEVEL");
    for (uint32_t i = 0; i < trials(LEVELS); i++)
        wander((first ? (uint32_t)strtoul(first, NULL, 10) : 0) + i);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("wandering", a_million_player_ticks);
}
