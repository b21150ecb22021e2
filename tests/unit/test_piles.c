// Many things at one point: each meets only a few, they come apart, and no cache changes the result.
#include "sim/dynamics/scratch.h"
#include "sim/world/colliders.h"
#include "tests/support/props.h"

static yard open_large_yard(int mix)
{
    yard y = open_yard(yard_mix(mix));
    orr_world_def def = *orr_get_world_def(y.site.world);
    def.limits = orr_default_world_def().limits;
    remake_yard(&y, &def);
    return y;
}

static uint32_t count_near(orr_world *world, uint32_t mover, double margin, uint32_t kinds)
{
    sync_colliders(world);
    const collider *c = &world->broad.movers[mover];
    collider_list cached, searched;
    find_near_mover(&world->broad, c, aabb_grown(c->bounds, margin), kinds, &cached);
    find_nearby(&world->broad, c, aabb_grown(c->bounds, margin), kinds, &searched);
    bool same = cached.count == searched.count;
    for (uint32_t i = 0; same && i < cached.count; i++)
        same =
            cached.items[i] == searched.items[i] && (i == 0 || cached.items[i - 1]->id < cached.items[i]->id);
    ck_assert(same);
    return cached.count;
}

START_TEST(a_search_takes_few_of_a_pile_and_all_else)
{
    yard y = open_large_yard(_i);
    orr_entity_def ball = prop_def(ORR_SPHERE), lift = box_def(ORR_PLATFORM, splat(2));
    for (int i = 0; i < 600; i++) {
        put_in_yard(&y, &ball, (vec3){0, 5, 0}, UNROTATED, ZERO);
        put_in_yard(&y, &lift, (vec3){0, 5, 0}, UNROTATED, ZERO);
        put_wall(&y, splat(2), (vec3){0, 5, 0});
    }
    put_crate(&y, (vec3){9, 0.2, 9}, 100, (vec3){3, 4.4, 0});
    put_wall(&y, (vec3){0.1, 40, 40}, (vec3){0.5, 5, 9});
    for (uint32_t mover = 0; mover < 600; mover += 37) {
        ck_assert_uint_eq(count_near(y.site.world, mover, 0, COLLIDERS_BODIES), PILE_MOVERS + 1);
        ck_assert_uint_eq(count_near(y.site.world, mover, 0, COLLIDER_STATIC), PILE_LEVEL + 1);
        ck_assert_uint_eq(count_near(y.site.world, mover, 0, COLLIDER_PLATFORM), PILE_LEVEL);
    }
    close_yard(&y);
}

START_TEST(a_search_takes_all_of_a_tight_block)
{
    enum {
        SIDE = 11
    };
    yard y = open_large_yard(_i);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        int row = i / SIDE % SIDE, layer = i / SIDE / SIDE;
        put_crate(&y, splat(_i % 2 ? 0.2 : 1), 1,
                  add(scale((vec3){i % SIDE, layer, row}, _i % 2 ? 0.2 : 1), Y_AXIS));
    }
    orr_world *world = y.site.world;
    sync_colliders(world);
    for (uint32_t mover = 0; mover < world->broad.mover_count; mover += 13) {
        double margin = mover % 5 ? 0.05 * (mover % 7) : 20;
        aabb box = aabb_grown(world->broad.movers[mover].bounds, margin);
        uint32_t overlaps = 0;
        for (uint32_t i = 0; i < world->broad.mover_count; i++)
            overlaps += i != mover && aabb_overlaps(&world->broad.movers[i].bounds, &box);
        ck_assert_uint_eq(count_near(world, mover, margin, COLLIDERS_BODIES),
                          overlaps < MAX_NEARBY ? overlaps : MAX_NEARBY);
    }
    close_yard(&y);
}

static void pile_up(yard *y, int count)
{
    for (int i = 0; i < count; i++) {
        orr_entity_def def = i % 3 ? prop_def(i % ORR_HULL) : small_prop_def(i % PROP_SHAPES);
        put_in_yard(y, &def, (vec3){0, 1, 0}, UNROTATED, ZERO);
    }
}

START_TEST(a_pile_steps_the_same_with_fresh_caches)
{
    yard y = open_large_yard(_i), twin = open_large_yard(_i);
    for (yard *each = &y; each; each = each == &y ? &twin : NULL) {
        pile_up(each, 60);
        for (int i = 0; i < YARD_PLAYERS; i++)
            put_player(each, (vec3){0, 0.5, 0})->move[1] = 1;
    }
    for (unsigned tick = 0; tick < trials(40); tick++) {
        note_row_changed(twin.site.world, TABLE_BODIES, 0);
        step_yard(&y);
        step_yard(&twin);
        ck_assert_uint_eq(orr_hash(y.site.world), orr_hash(twin.site.world));
    }
    close_yard(&y);
    close_yard(&twin);
}

START_TEST(a_pile_comes_apart_gently)
{
    enum {
        COUNT = 100
    };
    yard y = open_large_yard(_i);
    orr_entity_def def = prop_def(_i % ORR_HULL);
    for (int i = 0; i < COUNT; i++)
        put_in_yard(&y, &def, (vec3){0, 1, 0}, UNROTATED, ZERO);
    const orr_world *world = y.site.world;
    double fastest = 0, deepest = 0;
    uint32_t most_contacts = 0;
    for (int left = ticks_in(&y, 4); step_on(&y, &left);) {
        most_contacts = (uint32_t)maximum(most_contacts, row_count(world, TABLE_CONTACTS));
        for (int i = 0; i < COUNT; i++)
            fastest = maximum(fastest, length(world->bodies[i].velocity));
    }
    static orr_contact_point points[4096];
    uint32_t count = orr_list_contacts(world, points, 4096);
    for (uint32_t i = 0; i < count && i < 4096; i++)
        deepest = maximum(deepest, points[i].depth);
    ck_assert_uint_lt(most_contacts, 16 * COUNT);
    ck_assert_double_lt(square(fastest), 2 * y.gravity * 12);
    ck_assert_double_lt(deepest, 0.05);
    close_yard(&y);
}

START_TEST(plates_through_each_other_are_not_solved_directly)
{
    yard tangle = open_large_yard(_i);
    test_random dice = {(uint64_t)_i};
    orr_entity_def def = box_def(ORR_BODY, (vec3){3, 0.02, 3});
    for (int i = 0; i < 40; i++)
        put_in_yard(&tangle, &def, add((vec3){0, 50, 0}, random_vector(&dice, 0.5)), random_rotation(&dice),
                    ZERO);
    step_yard(&tangle);
    ck_assert_int_eq(tangle.site.world->dynamics->ticks[0].effort, EFFORT_PASSES);
    close_yard(&tangle);
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("piles", a_search_takes_few_of_a_pile_and_all_else,
                            a_search_takes_all_of_a_tight_block, a_pile_steps_the_same_with_fresh_caches,
                            a_pile_comes_apart_gently, plates_through_each_other_are_not_solved_directly);
}
