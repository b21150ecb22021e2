// Has a field of each type and scope, and a field and an event for each audience. Whatever only referees or
// nobody may see is a number that begins with 7770.
#include "orrery_rules.h"

enum {
    SPEAK = GAME_BUTTON(0),
    MEND = GAME_BUTTON(1),
    STOOP = GAME_BUTTON(2),
    FAIL = GAME_BUTTON(3)
};

static int wall, gate, score, leader, plan, seed, team, ready, home, hand, lag, rank, fate, tank, damage;
static int cheer, hint, report, omen, height;

void on_setup(void)
{
    wall = declare_named("wall");
    gate = declare_named("gate");
    score = declare_field("score", FOR_ROOM, TO_ALL, TYPE_INT, 2, 0);
    leader = declare_entity("<i>leader", FOR_ROOM, TO_ALL);
    plan = declare_int("plan", FOR_ROOM, TO_REFEREES, 0);
    seed = declare_int("seed", FOR_ROOM, TO_NOBODY, 0);
    team = declare_choice("team", FOR_PLAYER, TO_ALL, "<b>red|blue");
    ready = declare_bool("ready", FOR_PLAYER, TO_ALL);
    home = declare_vector("home", FOR_PLAYER, TO_ALL);
    hand = declare_int("hand", FOR_PLAYER, TO_OWNER, 3);
    lag = declare_int("lag", FOR_PLAYER, TO_OWNER, 0);
    rank = declare_int("rank", FOR_PLAYER | FOR_CAR | FOR_STATIC, TO_REFEREES, 0);
    fate = declare_int("fate", FOR_PLAYER | FOR_CAR | FOR_STATIC, TO_NOBODY, 0);
    tank = declare_number("tank", FOR_CAR, TO_OWNER, 1);
    damage = declare_number("damage", FOR_CAR | FOR_STATIC | FOR_ZONE, TO_ALL, 0);
    cheer = declare_event("cheer", TO_ALL);
    hint = declare_event("hint", TO_OWNER);
    report = declare_event("report", TO_REFEREES);
    omen = declare_event("omen", TO_NOBODY);
    height = declare_property("player.height");
    keep_history(10, FOR_PLAYER);
}

static void hide(int entity)
{
    set(entity, rank, 777001);
    set(entity, fate, 777002);
}

void on_start(void)
{
    set(ROOM, plan, 777003);
    set(ROOM, seed, 777004);
    hide(get_int(ROOM, wall));
}

static void speak(int player, int subject)
{
    set_at(ROOM, score, 1, get_at(ROOM, score, 1) + 1);
    set(ROOM, leader, player);
    set(player, ready, true);
    set_vector(player, home, (Vec3){1, 0.1, -3});
    increase(player, hand, 1);
    increase(get_int(ROOM, wall), damage, 0.25);
    increase(get_int(ROOM, gate), damage, 0.5);
    hide(subject);
    emit(cheer, player, get_int(ROOM, wall), 2.5, (Vec3){1, 2, 3}, "<b>Hurrah");
    emit(hint, subject, 0, get(player, hand), ZERO, "");
    emit(report, player, 0, 777005, ZERO, "");
    emit(omen, player, 0, 777006, ZERO, "");
    print_number("said", 777007);
}

void on_frame(int player, int held, int pressed)
{
    Input frame;
    read_frame(&frame);
    set(player, lag, frame.lag);
    set(player, team, player % 2);
    int car = entity_of(player).car;
    if (held & STOOP)
        tune(player, height, 0.6);
    if (pressed & SPEAK)
        speak(player, car ? car : player);
    if (pressed & SPEAK && car)
        increase(car, tank, -0.5);
    if (pressed & MEND)
        set(get_int(ROOM, wall), damage, 0);
    if (pressed & FAIL)
        set(player, hand, 0.5);
}
