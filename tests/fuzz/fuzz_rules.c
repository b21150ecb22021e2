// Modules: any bytes are refused with a reason, or run in a world that stays valid and gives the same hash
// again.
#include "sim/orrery.h"

#include <stdio.h>
#include <stdlib.h>

#define TICKS 3
#define FUEL 20000
#define MOST_ACTIONS 16

static orr_id spawn(orr_world *world, orr_kind kind, double lon_deg)
{
    orr_entity_def def = orr_default_entity_def(kind);
    orr_place place = {.type = ORR_PLACE_GROUND, .lon_deg = lon_deg};
    orr_id id = orr_apply(world, &(orr_command){ORR_SPAWN, .def = &def, .place = place}, NULL);
    if (!id)
        abort();
    return id;
}

static orr_world *create_world(orr_id *player)
{
    orr_planet_def planet = orr_default_planet_def();
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.limits = (orr_limits){.players = 3,
                              .cars = 2,
                              .bodies = 26,
                              .statics = 2,
                              .platforms = 1,
                              .zones = 2,
                              .joints = 22,
                              .contacts = 64,
                              .occupants = 8};
    orr_world *world = orr_create_world(&def, NULL);
    *player = spawn(world, ORR_PLAYER, 0);
    spawn(world, ORR_CAR, 5);
    spawn(world, ORR_BODY, -2);
    spawn(world, ORR_STATIC, -5);
    return world;
}

static uint64_t play(orr_world *world, orr_id player)
{
    for (uint32_t tick = 0; tick < TICKS; tick++)
        orr_step(world, &(orr_input){player, {300, 1000}, .buttons = (tick & 1) * 0xf00}, 1);
    return orr_hash(world);
}

static void require_valid(orr_world *world)
{
    orr_rows tables[32];
    for (uint32_t i = 0; i < orr_table_count(); i++)
        tables[i] = orr_get_rows(world, i);
    orr_error error;
    if (orr_set_rows(world, tables, &error) != ORR_OK) {
        fprintf(stderr, "after stepping, %s %s\n", error.field, error.reason);
        abort();
    }
}

static void exercise(orr_world *world, orr_id player)
{
    orr_checkpoint *start = orr_create_checkpoint();
    orr_save_checkpoint(world, start);
    uint64_t hash = play(world, player);
    orr_restore_checkpoint(world, start);
    if (play(world, player) != hash)
        abort();
    orr_destroy_checkpoint(start);
    // The seed probe.c does what an event's amount says.
    for (int action = 0; action < MOST_ACTIONS; action++)
        orr_send_event(world, &(orr_event){.entity = player, .amount = action, .text = "text"}, NULL);
    require_valid(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    orr_id player;
    orr_world *world = create_world(&player);
    orr_entity_def pellet = orr_default_entity_def(ORR_BODY);
    pellet.shape = (orr_shape){.type = ORR_SPHERE, .radius = 0.2};
    orr_rules_def def = {bytes, size, &(orr_template){"pellet", &pellet}, 1, FUEL};
    orr_error error = {0};
    if (orr_set_rules(world, &def, &error) == ORR_OK)
        exercise(world, player);
    else if (!error.reason)
        abort();
    orr_destroy_world(world);
    return 0;
}
