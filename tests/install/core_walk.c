// Walks a player with the client core as a library. A world in this program stands in for the server.
#include <orrery.h>
#include <orrery_core.h>

#include <stdio.h>

#define RATE 60.0
#define TICKS 240

static uint8_t bytes[1 << 16];

static void welcome(orr_session *session, orr_world *world, orr_id player)
{
    orr_session_begin_welcome(session);
    orr_session_welcome_value(session, "physics", ORR_PHYSICS_REVISION);
    orr_session_welcome_value(session, "entity", player);
    orr_session_welcome_value(session, "tick_rate", RATE);
    orr_session_welcome_value(session, "snapshot_rate", RATE);
    orr_session_add_layout(session, "player", "walking");
    orr_session_end_welcome(session, 0, 0.1);
    uint32_t size = (uint32_t)orr_save_image(world, bytes, sizeof bytes);
    orr_session_take_image(session, "0", size, 0, bytes, size);
    size = (uint32_t)orr_export_scenery(world, NULL, 0, bytes, sizeof bytes);
    orr_session_take_scenery(session, 0, 0, "0", bytes, size);
}

int main(void)
{
    orr_planet_def planet = orr_default_planet_def();
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    orr_world *world = orr_create_world(&def, NULL);
    orr_entity_def body = orr_default_entity_def(ORR_PLAYER);
    orr_id player = orr_apply(world, &(orr_command){.type = ORR_SPAWN, .def = &body}, NULL);
    orr_session *session = orr_session_create();
    welcome(session, world, player);

    static orr_input inputs[2 * TICKS];
    for (int tick = 1; tick <= TICKS; tick++) {
        for (int due; (due = (int)orr_session_due(session, tick / RATE)) > 0; orr_session_step(session)) {
            inputs[due] = (orr_input){player, {0, ORR_MOVE_STEPS}, {due, 0}};
            orr_session_control(session, ORR_CONTROL_FORWARD, 1);
            orr_session_turn(session, (double)due / ORR_LOOK_STEPS, 0);
        }
        orr_step(world, &inputs[tick], 1);
        orr_session_begin_delta(session, tick, 1);
        orr_session_delta_add(session, (double[]){player, 0, 0}, 3);
        uint32_t size = (uint32_t)orr_export_entity(world, player, 15, bytes, sizeof bytes);
        orr_session_end_delta(session, tick / RATE, bytes, size);
    }

    const double *row = orr_session_draw(session, TICKS / RATE) ? orr_session_picture(session) : NULL;
    double walked = row ? -row[orr_core_column("position") + 2] : 0;
    double corrections = orr_session_get(session, ORR_SESSION_CORRECTIONS);
    printf("predicted %.1f m with %.0f corrections %s\n", walked, corrections, orr_session_error(session));
    orr_session_destroy(session);
    orr_destroy_world(world);
    return walked > 10 && corrections == 0 ? 0 : 1;
}
