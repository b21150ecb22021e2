// Does one thing on request. The event `do` names it by its amount, and the room's `answer` takes any result.
#include "probe.h"

#include "orrery_rules.h"

static int act, alarm, answer, heard, starts, ticks, team, ammo, ace, crate, mass, speed, height;
static int remembered;

void on_setup(void)
{
    answer = declare_number("answer", FOR_ROOM, TO_ALL, 0);
    heard = declare_int("heard", FOR_ROOM, TO_ALL, 0);
    starts = declare_int("starts", FOR_ROOM, TO_ALL, 0);
    ticks = declare_int("ticks", FOR_ROOM, TO_ALL, 0);
    team = declare_choice("team", FOR_PLAYER, TO_ALL, "none|red|blue");
    ammo = declare_int("ammo", FOR_PLAYER, TO_OWNER, 3);
    ace = declare_bool("ace", FOR_PLAYER, TO_NOBODY);
    act = declare_event("do", TO_REFEREES);
    alarm = declare_event("alarm", TO_ALL);
    crate = declare_template("pellet");
    mass = declare_property("body.mass");
    speed = declare_property("player.move_speed");
    height = declare_property("player.height");
    keep_history(20, FOR_PLAYER);
}

void on_start(void)
{
    increase(ROOM, starts, 1);
}

void on_tick(void)
{
    increase(ROOM, ticks, 1);
}

__attribute__((noinline)) static int divide(int a, int b)
{
    return a / b;
}

__attribute__((noinline)) static int recurse(int depth)
{
    return depth < 0 ? 0 : recurse(depth + 1) * recurse(depth + 2) + 1;
}

static double carry_out(int action, int entity, int other, Vec3 vector)
{
    Hit hit;
    char text[8];
    switch (action) {
    case REMEMBER:
        return remembered += 5;
    case DIVIDE:
        set(ROOM, answer, 1);
        return divide(entity + 100, other);
    case SPIN:
        for (volatile int forever = 1; forever;)
            continue;
        return 0;
    case RECURSE:
        return recurse(other);
    case SET_AMMO:
        set(entity, ammo, vector.x);
        return get(entity, ammo);
    case MIX_HANDLES:
        if (other == 0)
            draft_template(answer);
        return other == 0   ? 0
               : other == 1 ? get_property(entity, starts)
                            : get(entity, other == 2 ? crate : speed);
    case SET_ALARM:
        schedule(alarm, entity, other);
        return ticks_left(alarm, entity);
    case SPAWN_CRATE:
        draft_template(crate);
        set_draft(mass, other);
        return spawn(0, at_position(vector), ZERO, ZERO, 0);
    case SHOOT:
        return cast(entity_of(entity).position, vector, 0, ALL_LAYERS, entity, other, &hit) ? hit.entity : 0;
    case DRAW:
        return random();
    case TUNE_LATE:
        tune(entity, speed, 1);
        return 0;
    case READ_TEXT:
        return read_event_text(text, sizeof text) * 1000 + text[0];
    case CHATTER:
        for (int i = 0; i < other; i++)
            print_number("count", i);
        return other;
    case ECHO:
        announce(act, entity, other, ECHO);
        return 0;
    case FACE:
        return teleport(entity, at_pose(entity_of(entity).position, facing(vector, entity_of(other).up)));
    default:
        return -1;
    }
}

void on_frame(int player, int held, int pressed)
{
    if (held & GAME_BUTTON(0))
        tune(player, height, 0.2);
    if (pressed & GAME_BUTTON(1))
        set(player, team, 2);
}

void on_event(int type, int entity, int other, double amount)
{
    Event event;
    read_event(&event);
    if (type == act)
        set(ROOM, answer, carry_out((int)amount, entity, other, event.vector));
    else if (type == alarm)
        set(ROOM, answer, now());
    else if (type == EVENT_SPAWN && entity_of(entity).kind == KIND_PLAYER)
        increase(ROOM, heard, 1);
    else if (type == EVENT_DESPAWN)
        set(ROOM, answer, get(entity, ammo));
}
