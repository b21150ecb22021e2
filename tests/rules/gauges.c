// The benchmark's small hook on seven fields. tests/bench/hook/lua_side.c has the same in Lua.
#include "orrery_rules.h"

static int stamina, cooldown, ammo, heat, health, shots, walked;

void on_setup(void)
{
    stamina = declare_number("stamina", FOR_PLAYER, TO_OWNER, 1);
    cooldown = declare_number("cooldown", FOR_PLAYER, TO_OWNER, 0);
    ammo = declare_number("ammo", FOR_PLAYER, TO_OWNER, 30);
    heat = declare_number("heat", FOR_PLAYER, TO_OWNER, 0);
    health = declare_number("health", FOR_PLAYER, TO_ALL, 50);
    shots = declare_number("shots", FOR_PLAYER, TO_ALL, 0);
    walked = declare_number("walked", FOR_PLAYER, TO_ALL, 0);
}

void on_frame(int player, int held, int pressed)
{
    (void)pressed;
    const double dt = 1.0 / 60;
    double left = get(player, stamina), wait = get(player, cooldown) - dt, hot = get(player, heat) * 0.99;
    bool sprints = held & GAME_BUTTON(0) && left > 0;
    double rounds = get(player, ammo), fired = get(player, shots);
    if (held & GAME_BUTTON(1) && wait <= 0) {
        wait = rounds > 1 ? 0.1 : 1.5;
        rounds = rounds > 1 ? rounds - 1 : 30;
        hot += 1;
        fired += 1;
    }
    set(player, stamina, clamp(left + (sprints ? -0.5 : 0.25) * dt, 0, 1));
    set(player, cooldown, wait > 0 ? wait : 0);
    set(player, ammo, rounds);
    set(player, heat, hot);
    set(player, health, clamp(get(player, health) + (hot > 5 ? -3 : 1) * dt, 0, 100));
    set(player, shots, fired);
    set(player, walked, get(player, walked) + (sprints ? 9 : 5) * dt);
}
