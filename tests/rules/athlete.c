// What a player must feel at once: sprint with stamina, a dash with a cooldown, crouch, a jetpack and boost.
#include "orrery_rules.h"

enum {
    SPRINT = GAME_BUTTON(0),
    DASH = GAME_BUTTON(1),
    CROUCH = GAME_BUTTON(2),
    JET = GAME_BUTTON(3)
};

#define PACE 7 // the last axis

static int stamina, fuel, boost, recharged, move_speed, height, drive_torque, top_speed;

void on_setup(void)
{
    stamina = declare_number("stamina", FOR_PLAYER, TO_OWNER, 1);
    fuel = declare_number("fuel", FOR_PLAYER, TO_ALL, 1);
    boost = declare_number("boost", FOR_CAR, TO_OWNER, 1);
    recharged = declare_event("recharged", TO_OWNER);
    move_speed = declare_property("player.move_speed");
    height = declare_property("player.height");
    drive_torque = declare_property("car.drive_torque");
    top_speed = declare_property("car.top_speed");
}

// A full gauge lasts for a second, and takes two to fill.
static bool spend(int entity, int gauge, bool wanted)
{
    double left = get(entity, gauge);
    set(entity, gauge, clamp(left + (wanted ? -1 : 0.5) * tick_seconds(), 0, 1));
    return wanted && left > 0;
}

void on_frame(int player, int held, int pressed)
{
    Entity me = entity_of(player);
    if (me.car && spend(me.car, boost, held & SPRINT)) {
        tune(me.car, drive_torque, 12000);
        tune(me.car, top_speed, 60);
    }
    if (me.mode != MODE_WALKING)
        return;
    Input frame;
    read_frame(&frame);
    if (frame.axes[PACE])
        tune(player, move_speed, 5 + 2.0 * frame.axes[PACE] / MOVE_STEPS);
    if (spend(player, stamina, held & SPRINT))
        tune(player, move_speed, 9);
    if (held & CROUCH)
        tune(player, height, 0.6);
    if (spend(player, fuel, held & JET))
        impulse(player, scale(me.up, 70 * 40 * tick_seconds()), ABSENT);
    if (pressed & DASH && !ticks_left(recharged, player)) {
        displace(player, scale(me.camera_heading, 3), ticks_in(0.1));
        schedule(recharged, player, ticks_in(1));
    }
}
