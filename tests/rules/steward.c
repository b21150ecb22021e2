// A small game that needs what a scenario and a match give: a named entity, templates, first values and
// requests.
#include "orrery_rules.h"

// A score at which nothing may enter.
#define CLOSED (-7)

static int crate, score, seen, lag, ammo, side, rivals, home, pellet, walker, fire, ask, fail, reloaded;

void on_setup(void)
{
    crate = declare_named("crate");
    score = declare_int("score", FOR_ROOM, TO_ALL, 0);
    seen = declare_int("seen", FOR_ROOM, TO_ALL, 0);
    lag = declare_int("lag", FOR_PLAYER, TO_ALL, 0);
    ammo = declare_int("ammo", FOR_PLAYER, TO_OWNER, 3);
    side = declare_choice("side", FOR_PLAYER, TO_ALL, "none|red|blue");
    rivals = declare_field("rivals", FOR_PLAYER, TO_ALL, TYPE_ENTITY, 2, 0);
    home = declare_vector("home", FOR_PLAYER | FOR_BODY, TO_ALL);
    pellet = declare_template("pellet");
    walker = declare_template("player");
    fire = declare_event("fire", TO_ALL);
    ask = declare_event("ask", TO_NOBODY);
    fail = declare_event("fail", TO_NOBODY);
    reloaded = declare_event("reloaded", TO_ALL);
}

void on_start(void)
{
    increase(ROOM, score, 100);
}

void on_frame(int player, int held, int pressed)
{
    (void)held, (void)pressed;
    Input frame;
    read_frame(&frame);
    set(player, lag, frame.lag);
}

static void shoot(int player, double points, Vec3 from)
{
    increase(player, ammo, -1);
    increase(ROOM, score, points);
    draft_template(pellet);
    spawn(0, at_position(from), ZERO, ZERO, 0);
    schedule(reloaded, player, 40);
}

void on_event(int type, int entity, int other, double amount)
{
    (void)other;
    Event event;
    char text[256] = {0};
    read_event(&event);
    read_event_text(text, sizeof text - 1);
    if (type == EVENT_SPAWN && entity_of(entity).kind == KIND_PLAYER)
        set(ROOM, seen, get(entity, ammo));
    if (type == EVENT_SPAWN && get(ROOM, score) == CLOSED)
        despawn(entity);
    if (type == fire)
        shoot(entity, amount, event.vector);
    if (type == reloaded)
        increase(entity, ammo, 1);
    if (type == ask)
        request(entity, text);
    if (type == fail) {
        print_number(text, amount);
        set(entity, ammo, 0.5);
    }
}
