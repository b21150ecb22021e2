// A move over faces ends where the sweeps would have, and is clear of everything there.
#include "sim/controllers/player/mover.h"
#include "sim/world/colliders.h"
#include "tests/support/hills.h"
#include "tests/support/suite.h"

#define TICKS 400

static void check_against_sweeps(const mover *quick, mover *swept, vec3 level, double rise)
{
    if (rise > 0)
        raise_mover(swept, rise);
    walk_mover(swept, level);
    if (rise < 0)
        lower_mover(swept, -rise);
    ck_assert(quick->grounded == swept->grounded);
    ck_assert_double_le(length(sub(quick->position, swept->position)),
                        quick->def->skin + 0.1 * length(level));
    capsule self = mover_capsule(quick);
    for (uint32_t i = 0; i < swept->nearby.count; i++)
        ck_assert_double_ge(least_gap(swept->nearby.items[i], NULL, &self, quick->margin),
                            0.49 * quick->margin);
}

// From where the only player is, without moving it.
static bool try_shortcut(orr_world *world, test_random *dice)
{
    static mover quick, swept;
    sync_colliders(world);
    begin_mover(&quick, world, world->players);
    vec3 level = flatten(random_in_cube(dice, -0.07, 0.07), quick.up);
    double rise = quick.grounded ? 0 : random_between(dice, -0.2, 0.2),
           travel = length(level) + magnitude(rise);
    swept = quick;
    find_near_mover(&world->broad, world->broad.players, mover_bounds(&quick, travel), COLLIDERS_BLOCKING,
                    &quick.nearby);
    find_nearby(&world->broad, world->broad.players, mover_bounds(&swept, 2), COLLIDERS_BLOCKING,
                &swept.nearby);
    if (!move_over_faces(&quick, level, rise, travel)) {
        ck_assert(is_zero(sub(quick.position, swept.position)));
        return false;
    }
    check_against_sweeps(&quick, &swept, level, rise);
    return true;
}

START_TEST(most_moves_on_rough_ground_need_no_sweep)
{
    uint32_t tried[2] = {0}, taken[2] = {0};
    for (uint32_t seed = 0; seed < trials(36); seed++) {
        test_random dice = {seed};
        site s = open_hills(seed);
        if (seed / 12 % 2)
            put_sheet(&s, &dice);
        orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
        orr_input frame = {put(&s, &def, (vec3){0, 6, 0}, UNROTATED)};
        for (uint32_t tick = 0; tick < TICKS; tick++) {
            if (tick % 40 == 0)
                frame = stick(frame.entity, random_between(&dice, -1, 1), random_between(&dice, -1, 1));
            frame.buttons = tick % 150 == 149 ? ORR_BUTTON_JUMP : 0;
            step_with(&s, frame, 1);
            bool grounded = s.world->players->flags & PLAYER_GROUNDED;
            tried[grounded]++;
            taken[grounded] += try_shortcut(s.world, &dice);
        }
        close_site(&s);
    }
    ck_assert_uint_gt(taken[false], tried[false] / 2);
    ck_assert_uint_gt(taken[true], tried[true] / 2);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("shortcuts", most_moves_on_rough_ground_need_no_sweep);
}
