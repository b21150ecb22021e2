// Many players at one point.
#include <stdlib.h>

#include "sim/controllers/player/rest.h"
#include "tests/support/busy.h"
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

// ---- Whether a mover is in the grid or among the dense is history, and changes nothing ----

static site open_ground(uint32_t seed)
{
    return open_site(FLAT_RADIUS, 60, seed);
}

// Steps it beside a copy that has no history.
static void step_beside_copy(site *s, const orr_input *inputs, uint32_t count)
{
    size_t size;
    void *image = save_image(s->world, &size);
    orr_world *copy = orr_load_image(image, size, NULL);
    orr_step(s->world, inputs, count);
    orr_step(copy, inputs, count);
    ck_assert_uint_eq(orr_hash(s->world), orr_hash(copy));
    orr_destroy_world(copy);
    free(image);
}

static void move_to(site *s, orr_id id, vec3 position)
{
    orr_place place = {ORR_PLACE_POSITION, .position = from_site(s, position)};
    must_apply(s->world, (orr_command){ORR_TELEPORT, id, .place = place});
}

enum {
    HEAP = 30
};

// A heap that is then spread out along x, which leaves its last few among the dense.
static void scatter_heap(site *s, const orr_entity_def *def, orr_id ids[HEAP])
{
    for (int i = 0; i < HEAP; i++)
        ids[i] = put(s, def, (vec3){i % 5 * 0.1, 0.5 + i * 0.01, 20}, UNROTATED);
    orr_step(s->world, NULL, 0);
    for (int i = 0; i < HEAP; i++)
        move_to(s, ids[i], (vec3){5 * (HEAP - 1 - i), 0.51, 0});
}

START_TEST(the_smallest_pile_is_one_however_it_is_found)
{
    for (uint32_t seed = 0; seed < trials(10); seed++) {
        test_random dice = {seed};
        site s = open_ground(seed);
        orr_entity_def walker = orr_default_entity_def(ORR_PLAYER), crate = box_def(ORR_BODY, splat(1));
        orr_input inputs[16];
        for (int i = 0; i < 16; i++) {
            vec3 at = rotate(turn_degrees(Y_AXIS, 22.5 * i), (vec3){random_between(&dice, 1.5, 3), 0.51, 0});
            inputs[i] = stick(put(&s, &walker, at, UNROTATED), random_between(&dice, -1, 1), 1);
        }
        for (int i = 0; i <= PILE_MOVERS; i++)
            put(&s, &crate, (vec3){0, 0.5, 0}, UNROTATED);
        for (int tick = 0; tick < 8; tick++)
            step_beside_copy(&s, inputs, 16);
        close_site(&s);
    }
}
END_TEST

START_TEST(thick_skinned_players_push_crates_from_a_heap)
{
    site s = open_ground(0);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER), crate = box_def(ORR_BODY, splat(1));
    // Along the world's axes, where bounds are tight.
    s.tilt = UNROTATED;
    s.origin = (vec3){0, FLAT_RADIUS, 0};
    walker.player.skin = 0.08;
    orr_input inputs[HEAP];
    for (int i = 0; i < HEAP; i++)
        inputs[i] = stick(put(&s, &walker, (vec3){5 * i, 0.55, 0.9}, UNROTATED), 0, 1);
    orr_id ids[HEAP];
    scatter_heap(&s, &crate, ids);
    for (int tick = 0; tick < 30; tick++)
        step_beside_copy(&s, inputs, HEAP);
    ck_assert_double_lt(entity_on(&s, ids[HEAP - 1]).position.z, -0.01);
    close_site(&s);
}
END_TEST

START_TEST(one_from_a_heap_dashes_past_another)
{
    for (uint32_t seed = 0; seed < trials(40); seed++) {
        test_random dice = {seed};
        site s = open_ground(seed);
        orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
        orr_id ids[HEAP];
        scatter_heap(&s, &walker, ids);
        orr_step(s.world, NULL, 0);
        move_to(&s, ids[0], (vec3){0, 0.505, 0});
        move_to(&s, ids[HEAP - 1],
                (vec3){random_between(&dice, 0.605, 0.63), 0.505, -random_between(&dice, 0.7, 1)});
        orr_step(s.world, NULL, 0);
        vec3 moves[] = {{0.06, 0, -0.06}, {0, 0, random_between(&dice, 1.3, 1.6)}};
        for (int i = 0; i < 2; i++)
            must_apply(s.world, (orr_command){ORR_DISPLACE, ids[i * (HEAP - 1)],
                                              .vector = rotate(s.tilt, moves[i]), .ticks = 1});
        step_beside_copy(&s, NULL, 0);
        close_site(&s);
    }
}
END_TEST

START_TEST(all_who_have_left_a_heap_come_to_rest)
{
    site s = open_ground(0);
    orr_entity_def walker = orr_default_entity_def(ORR_PLAYER);
    orr_id ids[HEAP];
    scatter_heap(&s, &walker, ids);
    step_with(&s, (orr_input){0}, 240);
    for (uint32_t row = 0; row < HEAP; row++)
        ck_assert(is_resting(s.world, row));
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("crowds", each_meets_a_few_and_no_cache_changes_which, they_come_apart_on_the_ground,
                    the_smallest_pile_is_one_however_it_is_found,
                    thick_skinned_players_push_crates_from_a_heap, one_from_a_heap_dashes_past_another,
                    all_who_have_left_a_heap_come_to_rest);
}
