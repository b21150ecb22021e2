// Embeds the simulation: walks for a second, rolls back, and walks the same second again.
#include <orrery.h>
#include <stdio.h>

static uint64_t walk(orr_world *world, orr_id player)
{
    for (int tick = 0; tick < 60; tick++)
        orr_step(world, &(orr_input){.entity = player, .move = {0, ORR_MOVE_STEPS}}, 1);
    return orr_hash(world);
}

int main(void)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = 50;
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    orr_world *world = orr_create_world(&def, NULL);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    orr_id player = orr_apply(world, &(orr_command){.type = ORR_SPAWN, .def = &walker}, NULL);

    orr_checkpoint *start = orr_create_checkpoint();
    orr_save_checkpoint(world, start);
    uint64_t before = orr_hash(world), first = walk(world, player);
    orr_restore_checkpoint(world, start);
    puts(first != before && walk(world, player) == first ? "the same second, twice" : "rollback failed");
    orr_destroy_checkpoint(start);
    orr_destroy_world(world);
}
