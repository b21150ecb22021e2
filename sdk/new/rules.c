// Sprint while your stamina lasts, and kick a ball round a planet.
// Variables hold only what on_setup puts in them. What must last from one hook to the next goes in a field.
#include "orrery_rules.h"

// In the order of the scenario's `buttons`.
enum {
    SPRINT = GAME_BUTTON(0),
    KICK = GAME_BUTTON(1),
};

static int stamina, ball, move_speed;

void on_setup(void)
{
    stamina = declare_number("stamina", FOR_PLAYER, TO_OWNER, 1);
    ball = declare_named("ball");
    move_speed = declare_property("player.move_speed");
}

static void kick(int player)
{
    Entity me = entity_of(player), target = entity_of(named(ball));
    if (target.id && distance(me.position, target.position) < 2)
        set_velocity(target.id, add(scale(me.camera_heading, 12), scale(me.up, 5)), ZERO);
}

// Clients predict this hook, so whatever it does is felt at once.
void on_frame(int player, int held, int pressed)
{
    double left = get(player, stamina);
    set(player, stamina, clamp(left + (held & SPRINT ? -0.5 : 0.25) * tick_seconds(), 0, 1));
    if (held & SPRINT && left > 0)
        tune(player, move_speed, 9);
    if (pressed & KICK)
        kick(player);
}
