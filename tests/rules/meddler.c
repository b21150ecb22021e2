// Uses every part of the interface at random, and keeps what it learns in fields, so that any of it which
// owed something to scratch would show in the hash.
#include "orrery_rules.h"

static int sum, secret, mark, pellet, ping, speed, height, grip, radius;
static int calls; // must be 0 as every hook begins

void on_setup(void)
{
    sum = declare_number("sum", FOR_ROOM, TO_ALL, 0);
    secret = declare_int("secret", FOR_PLAYER | FOR_BODY | FOR_CAR | FOR_ZONE, TO_NOBODY, 7);
    mark = declare_vector("mark", FOR_PLAYER, TO_OWNER);
    pellet = declare_template("pellet");
    ping = declare_event("ping", TO_ALL);
    speed = declare_property("player.move_speed");
    height = declare_property("player.height");
    grip = declare_property("car.tire_friction");
    radius = declare_property("shape.radius");
    keep_history(12, FOR_PLAYER | FOR_CAR | FOR_PLATFORM);
}

static void learn(double number)
{
    increase(ROOM, sum, sine(number) + calls++);
}

static void shoot(Entity me)
{
    Hit hit;
    int near[8], ago = (int)random_between(0, 16);
    if (cast(me.position, scale(me.camera_heading, 20), random() < 0.5 ? 0 : 0.2, ALL_LAYERS, me.id, ago,
             &hit))
        set_vector(me.id, mark, hit.position);
    for (int i = overlap(me.position, 3, ALL_LAYERS, me.id, ago, near, 8); i-- > 0;)
        learn(near[i]);
    draft_template(pellet);
    set_draft(radius, random_between(0.1, 0.3));
    set(spawn(0, at_position(add(me.position, me.up)), scale(me.camera_forward, 9), ZERO, 0), secret, me.id);
}

void on_frame(int player, int held, int pressed)
{
    Entity me = entity_of(player);
    Input frame;
    read_frame(&frame);
    frame.move[0] /= 2;
    write_frame(&frame);
    tune(player, speed, random_between(3, 9));
    if (held & BUTTON_HANDBRAKE)
        tune(player, height, player % 2 ? 0.6 : 2.2);
    tune(me.car, grip, random_between(0.5, 1.5));
    if (pressed & GAME_BUTTON(0))
        shoot(me);
}

void on_event(int type, int entity, int other, double amount)
{
    learn(type + get(entity, secret) + get(other, secret) + amount);
    if (type == EVENT_ZONE_ENTER) {
        increase(other, secret, 1);
        schedule(ping, entity, (int)random_between(1, 30));
    }
    if (type == ping && random() < 0.3)
        teleport(entity, on_ground(random_between(20, 55), random_between(-22, 22), 0));
    if (type == EVENT_KNOCK_DOWN)
        learn(*(volatile int *)0x7fffff00);
}

void on_tick(void)
{
    FOR_EACH (car, KIND_CAR)
        learn(entity_of(car).grounded + entity_of(car).velocity.x);
    FOR_EACH (body, KIND_BODY)
        if (get(body, secret) != 7 && random() < 0.02)
            despawn(body);
    if (random() < 0.1)
        emit(ping, next_entity(KIND_PLAYER, 0), 0, random(), ZERO, "hello");
}
