// Players who stand still come to rest, and a world in which they do is at every tick the same as one in
// which they never can.
#include "sim/controllers/player/rest.h"
#include "sim/math/mix.h"
#include "tests/support/blocks.h"
#include "tests/support/modules.h"
#include "tests/support/suite.h"

#define CUE 40 // the tick from which a scene may disturb its player
#define TICKS 260
#define FRAMES 2

typedef struct scene {
    site site;
    uint32_t tick;
    orr_id idler, prop;
    orr_input frames[FRAMES];
    orr_checkpoint *saved;
} scene;

// Called before each tick. The idler stands at the origin and faces -Z.
typedef void script(scene *s);

static orr_id put_player(site *s, vec3 feet)
{
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    return put(s, &def, add_scaled(feet, Y_AXIS, 0.505), UNROTATED);
}

static scene open_scene(uint32_t seed)
{
    scene s = {open_site(200, 60, seed), .saved = orr_create_checkpoint()};
    s.idler = put_player(&s.site, ZERO);
    return s;
}

static void close_scene(scene *s)
{
    orr_destroy_checkpoint(s->saved);
    close_site(&s->site);
}

static uint64_t hash_with_events(orr_world *world)
{
    uint32_t count;
    const orr_event *events = orr_events(world, &count);
    uint64_t hash = orr_hash(world);
    for (const orr_event *e = events; e < events + count; e++)
        hash = mix(mix(mix(hash, (uint32_t)e->type), e->entity), e->other);
    return hash;
}

// An edit wakes everybody.
static void step_both(orr_world *world, orr_world *sleepless, const orr_input *frames, uint32_t count)
{
    note_state_changed(sleepless);
    orr_step(world, frames, count);
    orr_step(sleepless, frames, count);
    if (hash_with_events(world) != hash_with_events(sleepless))
        ck_abort_msg("they differ after tick %u", (unsigned)orr_tick(world));
}

static void play(script *direct)
{
    for (uint32_t seed = 0; seed < trials(5); seed++) {
        scene s = open_scene(seed), twin = open_scene(seed);
        bool has_woken = false;
        for (; s.tick < TICKS; s.tick++, twin.tick++) {
            ck_assert(s.tick != CUE || is_resting(s.site.world, 0));
            direct(&s);
            direct(&twin);
            player before = s.site.world->players[0];
            step_both(s.site.world, twin.site.world, s.frames, FRAMES);
            const player *after = &s.site.world->players[0];
            has_woken |=
                s.tick >= CUE && hash_row(TABLE_PLAYERS, &before, 0) != hash_row(TABLE_PLAYERS, after, 0);
        }
        ck_assert(has_woken);
        close_scene(&s);
        close_scene(&twin);
    }
}

static void command(scene *s, orr_command c)
{
    must_apply(s->site.world, command_from_site(&s->site, c));
}

static void frames(scene *s)
{
    const orr_input in_turn[] = {{s->idler},
                                 {s->idler, .look = {0, 900}},
                                 {s->idler, .aim = {500, 100, 900}},
                                 {s->idler, .aim = {500, 100, 300}},
                                 {s->idler, .buttons = 1U << ORR_FIRST_GAME_BUTTON_BIT},
                                 {0},
                                 {s->idler, .move = {300, 0}},
                                 {0},
                                 {s->idler, .buttons = ORR_BUTTON_JUMP}};
    s->frames[0] = in_turn[s->tick < CUE ? 0 : (s->tick - CUE) / 15 % 9];
}

static void held_frame(scene *s)
{
    if (s->tick == CUE)
        command(s, (orr_command){ORR_INPUT, s->idler, .input = stick(s->idler, 0, 1)});
    s->frames[0] = (orr_input){s->tick < 2 * CUE ? s->idler : 0};
}

// The platform is too narrow to touch it.
static void carried_player(scene *s)
{
    orr_entity_def tray = box_def(ORR_PLATFORM, (vec3){0.2, 0.1, 0.2});
    if (s->tick == 0) {
        put_moving(&s->site, &tray, (vec3){0.56, 0, -12}, UNROTATED, (vec3){0, 0, 4}, ZERO);
        put_player(&s->site, (vec3){0.56, 0.05, -12});
    }
}

static void fast_player(scene *s)
{
    if (s->tick == 0)
        s->prop = put_player(&s->site, (vec3){0.2, 0, 10});
    s->frames[0] = stick(s->prop, 0, s->tick > CUE);
    if (s->tick == 2 * TICKS / 3)
        command(s, (orr_command){ORR_TELEPORT, s->prop, .place = {ORR_PLACE_POSE, {0.3, 0.5, 0}, UNROTATED}});
}

static void crate(scene *s)
{
    orr_entity_def def = box_def(ORR_BODY, splat(1));
    def.body.mass = 2000;
    if (s->tick == 0)
        put(&s->site, &def, (vec3){0.6, 15, 0}, turn_degrees((vec3){1, 0, 1}, 30));
}

static void drive_at_it(scene *s, double from)
{
    if (s->tick == 0) {
        orr_entity_def def = orr_default_entity_def(ORR_CAR);
        s->prop = put_player(&s->site, (vec3){3, 0, from});
        command(s, (orr_command){ORR_SEAT, s->prop, put(&s->site, &def, (vec3){0, 0.7, from}, UNROTATED)});
    }
    s->frames[0] = stick(s->prop, 0, s->tick > CUE ? from / 12 : 0);
}

static void slow_car(scene *s)
{
    drive_at_it(s, 6);
}

static void fast_car(scene *s)
{
    drive_at_it(s, 12);
}

static void pass_platform(scene *s, vec3 through)
{
    orr_entity_def def = box_def(ORR_PLATFORM, splat(1));
    if (s->tick == 0)
        put_moving(&s->site, &def, add(through, (vec3){10, 0, 0}), UNROTATED, (vec3){-5, 0, 0}, ZERO);
}

static void platform_at_its_feet(scene *s)
{
    pass_platform(s, (vec3){0, 0.5, 0});
}

static void platform_at_its_camera(scene *s)
{
    pass_platform(s, (vec3){0, 1.8, 2.6});
}

static void zones(scene *s)
{
    orr_entity_def def = box_def(ORR_ZONE, splat(4));
    if (s->tick == 0)
        s->prop = put(&s->site, &def, ZERO, UNROTATED);
    if (s->tick == CUE)
        command(s, (orr_command){ORR_DESPAWN, s->prop});
    def.zone.boost = (vec3){0, 10, 0};
    if (s->tick == 2 * CUE)
        put(&s->site, &def, ZERO, UNROTATED);
    def.zone = (orr_zone_def){ORR_GRAVITY_DIRECTION, 20, X_AXIS};
    if (s->tick == 3 * CUE)
        put(&s->site, &def, ZERO, UNROTATED);
}

static void floor_goes(scene *s)
{
    if (s->tick == 0) {
        s->prop = put_box(&s->site, splat(2), ZERO, UNROTATED);
        command(s, (orr_command){ORR_TELEPORT, s->idler, .place = {ORR_PLACE_POSE, {0, 1.51, 0}, UNROTATED}});
    }
    if (s->tick == CUE)
        command(s, (orr_command){ORR_DESPAWN, s->prop});
}

static void wall_at_its_camera(scene *s)
{
    if (s->tick == CUE)
        s->prop = put_box(&s->site, (vec3){4, 6, 0.2}, (vec3){0, 0, 2}, UNROTATED);
    if (s->tick == 2 * CUE)
        command(s, (orr_command){ORR_DESPAWN, s->prop});
}

static void commands_and_a_rollback(scene *s)
{
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    def.camera.min_pitch_deg = 10;
    if (s->tick == CUE)
        command(s, (orr_command){ORR_IMPULSE, s->idler, .vector = {300, 300, 0}});
    if (s->tick == CUE + 5)
        ck_assert_int_eq(orr_save_checkpoint(s->site.world, s->saved), ORR_OK);
    if (s->tick == 3 * CUE)
        ck_assert_int_eq(orr_restore_checkpoint(s->site.world, s->saved), ORR_OK);
    if (s->tick == 5 * CUE)
        command(s, (orr_command){ORR_RETUNE, s->idler, .def = &def});
}

#define WAKES_FOR(name)                                                                                      \
    START_TEST(it_wakes_for_##name)                                                                          \
    {                                                                                                        \
        play(name);                                                                                          \
    }                                                                                                        \
    END_TEST

WAKES_FOR(frames)
WAKES_FOR(held_frame)
WAKES_FOR(carried_player)
WAKES_FOR(fast_player)
WAKES_FOR(crate)
WAKES_FOR(slow_car)
WAKES_FOR(fast_car)
WAKES_FOR(platform_at_its_feet)
WAKES_FOR(platform_at_its_camera)
WAKES_FOR(zones)
WAKES_FOR(floor_goes)
WAKES_FOR(wall_at_its_camera)
WAKES_FOR(commands_and_a_rollback)

START_TEST(one_whom_the_rules_tune_is_awake)
{
    scene s = open_scene(1);
    with_rules(s.site.world, "athlete");
    orr_input frame = {s.idler};
    for (int32_t pace = 0; pace < 3; pace++) {
        step_with(&s.site, frame, CUE);
        ck_assert(is_resting(s.site.world, 0) == (pace != 1));
        frame.axes[ORR_AXIS_COUNT - 1] = !pace;
    }
    close_scene(&s);
}
END_TEST

// ---- Random lobbies ----

enum {
    LOBBY = 40
};

static site open_lobby(uint32_t seed, orr_input frames[LOBBY])
{
    test_random dice = {seed};
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = seed % 3 ? 200 : 6371000;
    if (seed % 2)
        planet.terrain = (orr_terrain_def){ORR_TERRAIN_NOISE, 3, 2, seed, 3, 30, 0.5, NULL, 0, 0};
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.limits.occupants = seed % 4 ? 256 : 3;
    site s = open_site_in(&def, seed);
    double spread = 3 + 2 * (4 * seed % 5);
    for (int i = 0; i < LOBBY; i++) {
        vec3 spot = flatten(random_in_cube(&dice, -spread, spread), Y_AXIS);
        frames[i] = (orr_input){put_player(&s, add_scaled(spot, Y_AXIS, 3))};
        spot = flatten(random_in_cube(&dice, -spread, spread), Y_AXIS);
        orr_entity_def prop = box_def(i % 8 ? ORR_BODY : ORR_ZONE, splat(i % 8 ? 0.6 : 5));
        if (i % 4 == 0)
            put(&s, &prop, add_scaled(spot, Y_AXIS, i % 8 ? 5 : 0), UNROTATED);
        else if (i % 4 == 1)
            put_block(&s, random_below(&dice, MATERIAL_COUNT), random_in_cube(&dice, 0.3, 2), spot,
                      UNROTATED);
    }
    return s;
}

START_TEST(in_a_lobby_most_rest_while_a_few_wander)
{
    uint32_t rested = 0, asked = 0;
    for (uint32_t seed = 0; seed < trials(10); seed++) {
        test_random dice = {seed};
        orr_input frames[LOBBY];
        site s = open_lobby(seed, frames), twin = open_lobby(seed, frames);
        orr_input *busy = frames;
        for (uint32_t tick = 0; tick < 900; tick++) {
            if (tick % 60 == 30)
                *busy = (orr_input){busy->entity};
            if (tick % 60 == 0) {
                busy = &frames[random_below(&dice, LOBBY)];
                *busy = stick(busy->entity, random_between(&dice, -1, 1), random_between(&dice, -1, 1));
                busy->buttons = random_below(&dice, 3) ? 0 : ORR_BUTTON_JUMP;
            }
            step_both(s.world, twin.world, frames, LOBBY);
            for (uint32_t row = 0; tick > 200 && row < LOBBY; row++, asked++)
                rested += is_resting(s.world, row);
        }
        close_site(&s);
        close_site(&twin);
    }
    ck_assert_uint_gt(rested, asked / 2);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("rest", it_wakes_for_frames, it_wakes_for_held_frame, it_wakes_for_carried_player,
                    it_wakes_for_fast_player, it_wakes_for_crate, it_wakes_for_slow_car,
                    it_wakes_for_fast_car, it_wakes_for_platform_at_its_feet,
                    it_wakes_for_platform_at_its_camera, it_wakes_for_zones, it_wakes_for_floor_goes,
                    it_wakes_for_wall_at_its_camera, it_wakes_for_commands_and_a_rollback,
                    one_whom_the_rules_tune_is_awake, in_a_lobby_most_rest_while_a_few_wander);
}
