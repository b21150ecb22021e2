// Many players at one point.
#include "sim/world/colliders.h"
#include "tests/support/props.h"

#define CROWD 150

static yard open_crowded_yard(int mix)
{
    yard y = open_yard(yard_mix(mix));
    orr_world_def def = *orr_get_world_def(y.site.world);
    def.limits.players = CROWD;
    remake_yard(&y, &def);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    for (int i = 0; i < CROWD; i++)
        put_in_yard(&y, &walker, (vec3){0, 0.505, 0}, UNROTATED, ZERO);
    return y;
}

START_TEST(each_meets_a_few_and_no_cache_changes_which)
{
    yard y = open_crowded_yard(0), twin = open_crowded_yard(0);
    orr_world *world = y.site.world;
    sync_colliders(world);
    for (const collider *c = world->broad.players; c < world->broad.players + CROWD; c++) {
        collider_list others;
        find_near_mover(&world->broad, c, c->bounds, COLLIDER_PLAYER, &others);
        ck_assert_uint_eq(others.count, PILE_MOVERS);
    }
    for (unsigned tick = 0; tick < trials(10); tick++) {
        note_row_changed(twin.site.world, TABLE_PLAYERS, 0);
        step_yard(&y);
        step_yard(&twin);
        ck_assert_uint_eq(orr_hash(world), orr_hash(twin.site.world));
    }
    close_yard(&y);
    close_yard(&twin);
}
END_TEST

START_TEST(they_come_apart_on_the_ground)
{
    yard y = open_crowded_yard(2);
    run_yard(&y, 10);
    const player *all = y.site.world->players;
    double nearest = DBL_MAX;
    for (int i = 0; i < CROWD; i++) {
        ck_assert_double_eq_tol(place_of(&y, all[i].id).y, 0.505, 0.006);
        for (int j = 0; j < i; j++)
            nearest = minimum(nearest, length(sub(all[i].position, all[j].position)));
    }
    ck_assert_double_gt(nearest, 0.58);
    close_yard(&y);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("crowds", each_meets_a_few_and_no_cache_changes_which, they_come_apart_on_the_ground);
}
