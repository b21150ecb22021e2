#include "sim/carrying.h"
#include "sim/controllers/car/car.h"
#include "sim/controllers/encounters.h"
#include "sim/controllers/modes/ragdoll.h"
#include "sim/controllers/modes/seats.h"
#include "sim/controllers/platform/platforms.h"
#include "sim/controllers/player/camera.h"
#include "sim/controllers/player/player.h"
#include "sim/controllers/player/resize.h"
#include "sim/controllers/player/rest.h"
#include "sim/controllers/zones.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/joints.h"
#include "sim/entities.h"
#include "sim/rules/hooks.h"
#include "sim/world/colliders.h"

static void expire_bodies(orr_world *world)
{
    uint32_t row = 0;
    orr_id id = next_expired_body(world, &row);
    if (id == 0)
        return;
    for (; id != 0; id = next_expired_body(world, &row))
        despawn_entity(world, find_entity(world, id));
    sync_colliders(world);
}

void orr_step(orr_world *world, const orr_input *inputs, uint32_t input_count)
{
    begin_phase(world, "inputs");
    drop_reported_events(world);
    world->clock->tick++;
    if (world->rules)
        begin_rules_tick(world->rules, &inputs, &input_count);
    sync_colliders(world);
    grow_players(world);
    read_inputs(world, inputs, input_count);
    use_seats(world);

    begin_phase(world, "platforms");
    move_platforms(world);
    wake_players_near_platforms(world);
    carry_platform_riders(world);
    begin_dynamics(world);

    begin_phase(world, "players");
    move_players(world);

    begin_phase(world, "separation");
    separate_players(world);

    begin_phase(world, "encounters");
    control_cars(world);
    press_on_bodies(world);
    run_cars_into_players(world);
    sweep_falling_players(world);

    step_bodies(world);

    begin_phase(world, "riders");
    finish_cars(world);
    carry_body_riders(world);
    finish_ragdolls(world);
    carry_bodies(world);

    begin_phase(world, "cameras");
    move_cameras(world);

    begin_phase(world, "events");
    if (remove_broken_joints(world))
        sync_colliders(world);
    expire_bodies(world);
    update_zones(world);
    report_players(world);
    put_players_to_rest(world);
    if (world->rules)
        end_rules_tick(world->rules);
    report_events(world);
    begin_phase(world, NULL);
}
