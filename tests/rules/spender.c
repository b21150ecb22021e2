// Does one costly thing until the fuel runs out, and counts how often.
#include "orrery_rules.h"

#include "spender.h"

static int action, count, wide, alarm, pellet, shape_type;
static volatile char scratch[8 << 20];

void on_setup(void)
{
    action = declare_int("action", ROOM, TO_ALL, 0);
    count = declare_int("count", ROOM, TO_ALL, 0);
    wide = declare_field("wide", FOR_BODY, TO_ALL, TYPE_NUMBER, 256, 0);
    alarm = declare_event("alarm", TO_ALL);
    pellet = declare_template("pellet");
    shape_type = declare_property("shape.type");
    keep_history(2, FOR_BODY);
}

static void spend(int on, int pass, int first_body)
{
    Vec3 ground = above_ground(0, (Vec3){0, 1, 0}, 3);
    Hit hit;
    int id;
    switch (on) {
    case SPEND_ON_SHORT_RAYS:
    case SPEND_ON_PAST_RAYS:
        cast(ground, (Vec3){1, 0, 0}, 0, ALL_LAYERS, 0, on == SPEND_ON_PAST_RAYS, &hit);
        break;
    case SPEND_ON_LONG_RAYS:
    case SPEND_ON_WIDE_SWEEPS:
        cast(add(ground, (Vec3){0, 12, 0}), (Vec3){9000, 0, 0}, on == SPEND_ON_WIDE_SWEEPS ? 10 : 0,
             ALL_LAYERS, 0, 0, &hit);
        break;
    case SPEND_ON_OVERLAPS:
        overlap(ground, 1, ALL_LAYERS, 0, 0, &id, 1);
        break;
    case SPEND_ON_TELEPORTS:
        teleport(first_body, at_position(ground));
        break;
    case SPEND_ON_SPAWNS:
        despawn(spawn_from(pellet, at_position(ground), ZERO));
        break;
    case SPEND_ON_TIMERS:
        schedule(alarm, ROOM, pass % 2 * 100);
        break;
    case SPEND_ON_RETUNES:
    case SPEND_ON_MAKING_A_BOX:
        draft_entity(1);
        if (on == SPEND_ON_MAKING_A_BOX)
            set_draft(shape_type, 0);
        retune(1);
        break;
    default:
        for (int i = 0; i < 1000; i++)
            scratch[(pass * 1000 + i) * (on == SPEND_ON_SCATTERED_STORES ? 256 : 1) % sizeof scratch] = 1;
    }
}

void on_start(void)
{
    FOR_EACH (body, KIND_BODY) {
        set(body, wide, 1);
        schedule(alarm, body, 1000);
    }
}

void on_tick(void)
{
    int on = get_int(ROOM, action);
    if (!on)
        return;
    for (int pass = 1;; pass++) {
        spend(on, pass, next_entity(KIND_BODY, 0));
        set(ROOM, count, pass);
    }
}
