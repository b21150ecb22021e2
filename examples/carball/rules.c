// Car-ball: two teams of cars push a ball into each other's goal. Bots drive the cars that nobody has taken.
#include "orrery_rules.h"

#define TEAM_SIZE 2 // at least
#define BOOST GAME_BUTTON(0)
#define BOOST_SECONDS 2.5
#define REFILL_SECONDS 10.0
#define PITCH_REACH 55 // metres from the centre spot, past which something has got over the wall

enum {
    RED,
    BLUE
};
enum {
    KICK_OFF,
    PLAY,
    GOAL,
    OVER
};

static int match_seconds, phase, clock, scores[2], last_touch, ball, goals[2]; // the room's fields
static int team, is_bot, own_car, boost;                                       // players' and cars'
static int line_up, whistle, second, goal, won, stuck, backing, flipped;       // events
static int bot_template, car_templates[2], drive_torque, top_speed;

void on_setup(void)
{
    match_seconds = declare_int("match_seconds", FOR_ROOM, TO_REFEREES, 180);
    phase = declare_choice("phase", FOR_ROOM, TO_ALL, "kick-off|play|goal|over");
    clock = declare_int("clock", FOR_ROOM, TO_ALL, 0);
    scores[RED] = declare_int("red", FOR_ROOM, TO_ALL, 0);
    scores[BLUE] = declare_int("blue", FOR_ROOM, TO_ALL, 0);
    last_touch = declare_entity("last_touch", FOR_ROOM, TO_NOBODY);
    ball = declare_named("ball");
    goals[RED] = declare_named("red_goal");
    goals[BLUE] = declare_named("blue_goal");

    team = declare_choice("team", FOR_PLAYER, TO_ALL, "red|blue");
    is_bot = declare_bool("is_bot", FOR_PLAYER, TO_NOBODY);
    own_car = declare_entity("car", FOR_PLAYER, TO_NOBODY);
    boost = declare_number("boost", FOR_CAR, TO_OWNER, 1);

    goal = declare_event("goal", TO_ALL);
    won = declare_event("match won", TO_ALL);
    whistle = declare_event("go", TO_ALL);
    line_up = declare_event("line_up", TO_NOBODY);
    second = declare_event("second", TO_NOBODY);
    stuck = declare_event("stuck", TO_NOBODY);
    backing = declare_event("backing", TO_NOBODY);
    flipped = declare_event("flipped", TO_NOBODY);

    bot_template = declare_template("player");
    car_templates[RED] = declare_template("red_car");
    car_templates[BLUE] = declare_template("blue_car");
    drive_torque = declare_property("car.drive_torque");
    top_speed = declare_property("car.top_speed");
}

// ---- Teams ----

// Among those who have a car and a lower id than `before`, or any id with 0.
static int count_team(int side, bool with_bots, int before)
{
    int count = 0;
    FOR_EACH (player, KIND_PLAYER)
        count += get(player, own_car) && get(player, team) == side && (with_bots || !get(player, is_bot)) &&
                 (!before || player < before);
    return count;
}

// Red starts in the west. Rows of four fill up from the middle.
static Place starting_place(int player)
{
    static const double lanes[] = {1, -1, 3, -3};
    int side = get_int(player, team), rank = count_team(side, true, player);
    double east = side == RED ? -1 : 1, back = 5 + rank % 2 + 1.6 * (rank / 4 % 3);
    return on_ground(east * lanes[rank % 4], east * back, -east * 90);
}

// The player goes first and on foot, which turns its camera the same way.
static void send_to_start(int player)
{
    int car = get_int(player, own_car);
    teleport(player, starting_place(player));
    teleport(car, starting_place(player));
    seat(player, car);
}

static void join_team(int player, int side)
{
    set(player, team, side);
    set(player, own_car, spawn_from(car_templates[side], starting_place(player), ZERO));
    send_to_start(player);
}

static void add_or_remove_bot(int side)
{
    int size = count_team(side, true, 0);
    if (size < TEAM_SIZE) {
        int bot = spawn_from(bot_template, at_spawn(), ZERO);
        set(bot, is_bot, true);
        if (bot)
            join_team(bot, side);
    }
    FOR_EACH (player, KIND_PLAYER)
        if (size > TEAM_SIZE && get(player, is_bot) && get(player, team) == side && despawn(player))
            return;
}

// ---- The match ----

static void kick_off(void)
{
    if (get(ROOM, clock) == 0 && get(ROOM, scores[RED]) != get(ROOM, scores[BLUE]) &&
        get(ROOM, phase) != OVER) {
        set(ROOM, phase, OVER);
        announce(won, ROOM, named(goals[get(ROOM, scores[RED]) > get(ROOM, scores[BLUE]) ? RED : BLUE]), 0);
        schedule(line_up, ROOM, ticks_in(6));
        return;
    }
    if (get(ROOM, phase) == OVER) {
        set(ROOM, clock, get(ROOM, match_seconds));
        set(ROOM, scores[RED], 0);
        set(ROOM, scores[BLUE], 0);
    }
    set(ROOM, phase, KICK_OFF);
    set(ROOM, last_touch, 0);
    teleport(named(ball), on_ground(random_between(-0.3, 0.3), 0, 0));
    FOR_EACH (player, KIND_PLAYER) {
        send_to_start(player);
        if (get(player, own_car))
            set(get_int(player, own_car), boost, 1);
    }
    schedule(whistle, ROOM, ticks_in(3));
}

void on_start(void)
{
    set(ROOM, phase, OVER);
    schedule(line_up, ROOM, TEAM_SIZE);
    schedule(second, ROOM, ticks_in(1));
}

// With the scores level, play goes on until the next goal.
static void count_second(void)
{
    schedule(second, ROOM, ticks_in(1));
    if (get(ROOM, phase) == PLAY && get(ROOM, clock) > 0 && increase(ROOM, clock, -1) == 0 &&
        get(ROOM, scores[RED]) != get(ROOM, scores[BLUE]))
        kick_off();
}

static void score(int side)
{
    set(ROOM, phase, GOAL);
    announce(goal, get_int(ROOM, last_touch), 0, increase(ROOM, scores[side], 1));
    schedule(line_up, ROOM, ticks_in(2));
}

static bool is_out(int entity)
{
    Vec3 goal_line = add(entity_of(named(goals[RED])).position, entity_of(named(goals[BLUE])).position);
    return distance(entity_of(entity).position, scale(goal_line, 0.5)) > PITCH_REACH;
}

// Holds a timer off for as long as all is well.
static void unless_soon(bool all_is_well, int event, int entity, double seconds)
{
    if (all_is_well || !ticks_left(event, entity))
        schedule(event, entity, all_is_well ? 0 : ticks_in(seconds));
}

// Pinched between two cars, it would leave the stadium.
static void limit_ball_speed(void)
{
    Entity it = entity_of(named(ball));
    Vec3 along = level(it.velocity, it.up);
    double rise = dot(it.velocity, it.up);
    if (rise > 11 || length(along) > 26)
        set_velocity(it.id,
                     add(scale(unit(along), minimum(length(along), 26)), scale(it.up, minimum(rise, 11))),
                     ABSENT);
}

void on_tick(void)
{
    limit_ball_speed();
    add_or_remove_bot(RED);
    add_or_remove_bot(BLUE);
    if (get(ROOM, phase) == PLAY && is_out(named(ball)))
        kick_off();
    FOR_EACH (player, KIND_PLAYER) {
        Entity car = entity_of(get_int(player, own_car));
        if (car.id)
            unless_soon(dot(up_of(car.rotation), car.up) > 0.5 && !is_out(car.id), flipped, player, 2);
    }
}

void on_event(int type, int entity, int other, double amount)
{
    if (type == EVENT_SPAWN && entity_of(entity).kind == KIND_PLAYER && !get(entity, is_bot))
        join_team(entity, count_team(BLUE, false, 0) < count_team(RED, false, 0) ? BLUE : RED);
    else if (type == EVENT_DESPAWN)
        despawn(get_int(entity, own_car));
    else if (type == EVENT_HIT && (entity == named(ball) || other == named(ball))) {
        int driver = entity_of(entity == named(ball) ? other : entity).driver;
        if (driver)
            set(ROOM, last_touch, driver);
    } else if (type == EVENT_ZONE_ENTER && entity == named(ball) && get(ROOM, phase) == PLAY)
        score(other == named(goals[RED]) ? BLUE : RED);
    else if (type == line_up)
        kick_off();
    else if (type == whistle)
        set(ROOM, phase, PLAY);
    else if (type == second)
        count_second();
    else if (type == stuck)
        schedule(backing, entity, ticks_in(random_between(0.7, 1.3)));
    else if (type == flipped)
        send_to_start(entity);
}

// ---- Driving ----

// It gets behind the ball, as seen from the goal, and then drives through it.
static void drive_bot(int bot, Entity car, Input *frame)
{
    Entity target = entity_of(named(ball));
    Vec3 goal_mouth = entity_of(named(goals[1 - get_int(bot, team)])).position;
    Vec3 shot = unit(level(sub(goal_mouth, target.position), target.up));
    Vec3 ahead = add(target.position, scale(target.velocity, 0.3)), to_ball = sub(ahead, car.position);
    double lined_up = dot(unit(to_ball), shot);
    Vec3 aim = sub(to_ball, scale(shot, lined_up > 0.5 ? 1.5 + 0.15 * length(to_ball) : 9));
    double turn = turn_toward(forward_of(car.rotation), aim, car.up);
    bool is_backing = ticks_left(backing, bot);
    unless_soon(is_backing || length(car.velocity) > 1.5, stuck, bot, 0.7);
    frame->move[0] = (int)(MOVE_STEPS * clamp(is_backing ? -3 * turn : 3 * turn, -1, 1));
    frame->move[1] = is_backing                                         ? -MOVE_STEPS
                     : absolute(turn) > 0.8 && length(car.velocity) > 9 ? 0
                                                                        : MOVE_STEPS;
    frame->buttons = !is_backing && absolute(turn) < 0.15 && lined_up > 0.5 ? BOOST : 0;
}

void on_frame(int player, int held, int pressed)
{
    Entity car = entity_of(entity_of(player).car);
    if (!car.id)
        return;
    Input frame;
    read_frame(&frame);
    if (get(ROOM, phase) == KICK_OFF) {
        frame.move[1] = frame.buttons = 0;
        frame.brake = MOVE_STEPS;
    } else if (get(player, is_bot)) {
        drive_bot(player, car, &frame);
    }
    frame.buttons &= ~BUTTON_INTERACT; // nobody gets out
    write_frame(&frame);

    double left = get(car.id, boost),
           change = frame.buttons & BOOST ? -1 / BOOST_SECONDS : 1 / REFILL_SECONDS;
    set(car.id, boost, clamp(left + change * tick_seconds(), 0, 1));
    if (frame.buttons & BOOST && left > 0) {
        tune(car.id, drive_torque, 2.5 * get_property(car.id, drive_torque));
        tune(car.id, top_speed, 1.6 * get_property(car.id, top_speed));
    }
}
