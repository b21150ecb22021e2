// Times a small hook: a step with it, less a step of the same world with no rules, beside the same logic in
// Lua.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/bench/hook/lua_side.h"

#define MOST_TICKS 3000
#define WARM_UP 20

static void fail(const orr_error *error)
{
    fprintf(stderr, "orrery: %s %s\n", error->field, error->reason);
    exit(2);
}

static orr_world *create_world(orr_input *inputs)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = 200;
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.limits.players = PLAYERS;
    orr_error error;
    orr_world *world = orr_create_world(&def, &error);
    if (!world)
        fail(&error);
    orr_entity_def player = orr_default_entity_def(ORR_PLAYER);
    for (int i = 0; i < PLAYERS; i++) {
        orr_place place = {.type = ORR_PLACE_GROUND, .lon_deg = i * 360.0 / PLAYERS - 180};
        inputs[i].entity =
            orr_apply(world, &(orr_command){ORR_SPAWN, .def = &player, .place = place}, &error);
        if (!inputs[i].entity)
            fail(&error);
    }
    return world;
}

static void set_rules(orr_world *world, const char *path)
{
    static unsigned char bytes[65536];
    FILE *file = fopen(path, "rb");
    if (!file)
        fail(&(orr_error){.reason = "the module can't be read"});
    orr_rules_def def = orr_default_rules_def();
    def.module = bytes;
    def.size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    orr_error error;
    if (orr_set_rules(world, &def, &error) != ORR_OK)
        fail(&error);
}

static void start_lua(const orr_world *world)
{
    open_lua(orr_get_rules(world)->def.fuel);
    for (int i = 0; i < PLAYERS; i++)
        for (uint32_t field = 0; field < FIELDS; field++)
            lua_fields[i][field] = orr_get_rule_field(world, field)->initial;
}

// Each button goes down or up about once a second.
static void press_buttons(orr_input *inputs)
{
    static uint64_t state = 1;
    for (int i = 0; i < PLAYERS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        uint32_t button = (uint32_t)(state >> 33) % 60;
        inputs[i].buttons ^= button < 2 ? 1U << (ORR_FIRST_GAME_BUTTON_BIT + button) : 0;
    }
}

// Since the last call.
static double ns_a_player(void)
{
    static struct timespec then;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double ns = (double)(now.tv_sec - then.tv_sec) * 1e9 + (double)(now.tv_nsec - then.tv_nsec);
    then = now;
    return ns / PLAYERS;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times, int ticks)
{
    qsort(times + WARM_UP, (size_t)(ticks - WARM_UP), sizeof *times, compare_numbers);
    return times[(WARM_UP + ticks) / 2];
}

static int count_differences(const orr_world *world, const orr_input *inputs)
{
    int count = 0;
    for (int i = 0; i < PLAYERS; i++) {
        for (uint32_t field = 0; field < FIELDS; field++) {
            double value;
            orr_get_values(world, inputs[i].entity, field, &value);
            count += value != lua_fields[i][field];
        }
    }
    return count;
}

int main(int argc, char **argv)
{
    static orr_input inputs[PLAYERS];
    static double steps[MOST_TICKS], hooks[MOST_TICKS], lua_hooks[MOST_TICKS];
    int ticks = argc == 3 ? (int)strtol(argv[2], NULL, 10) : MOST_TICKS;
    if (argc < 2 || ticks <= WARM_UP || ticks > MOST_TICKS)
        fail(&(orr_error){.reason = "usage: hook MODULE [TICKS, from 21 to 3000]"});
    orr_world *plain = create_world(inputs), *ruled = create_world(inputs);
    set_rules(ruled, argv[1]);
    start_lua(ruled);
    for (int tick = 0; tick < ticks; tick++) {
        press_buttons(inputs);
        ns_a_player();
        orr_step(plain, inputs, PLAYERS);
        steps[tick] = ns_a_player();
        orr_step(ruled, inputs, PLAYERS);
        hooks[tick] = ns_a_player() - steps[tick];
        run_lua_frames(inputs);
        lua_hooks[tick] = ns_a_player();
    }
    printf("{\"ns\": %.1f, \"lua_ns\": %.1f, \"step_ns\": %.1f, \"differences\": %d}\n", median(hooks, ticks),
           median(lua_hooks, ticks), median(steps, ticks), count_differences(ruled, inputs));
    close_lua();
    orr_destroy_world(plain);
    orr_destroy_world(ruled);
    return 0;
}
