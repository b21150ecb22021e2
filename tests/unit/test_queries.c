#include "tests/support/blocks.h"
#include "tests/support/suite.h"

#define EVERY_LAYER UINT32_MAX

// Along -Z from above the site's origin. The entity is UINT32_MAX if nothing is hit.
static orr_hit cast_ahead(site *s, orr_query query, double height, double radius)
{
    orr_hit hit = {.entity = UINT32_MAX};
    bool found = orr_cast(s->world, &query, from_site(s, (vec3){0, height, 0}),
                          rotate(s->tilt, (vec3){0, 0, -50}), radius, &hit);
    ck_assert_int_eq(found, hit.entity != UINT32_MAX);
    return hit;
}

START_TEST(a_cast_finds_the_first_solid_on_its_layers)
{
    site s = open_site(FLAT_RADIUS, 60, 1);
    orr_entity_def zone = box_def(ORR_ZONE, splat(2)), glass = box_def(ORR_STATIC, splat(2));
    glass.layer = 2;
    orr_id wall = put_block(&s, AS_MESH, splat(2), (vec3){0, 1, -20}, UNROTATED);
    orr_id pane = put(&s, &glass, (vec3){0, 1, -10}, UNROTATED);
    put(&s, &zone, (vec3){0, 1, -5}, UNROTATED);
    uint64_t hash = orr_hash(s.world);
    orr_hit hit = cast_ahead(&s, orr_default_query(), 1, 0);
    ck_assert_uint_eq(hit.entity, pane);
    ck_assert_double_eq_tol(hit.distance, 9, 1e-6);
    ck_assert_double_gt(dot(hit.normal, rotate(s.tilt, Z_AXIS)), 0.999999);
    hit = cast_ahead(&s, (orr_query){1}, 1, 0.5);
    ck_assert_uint_eq(hit.entity, wall);
    ck_assert_double_eq_tol(hit.distance, 18.5, 1e-6);
    ck_assert_uint_eq(cast_ahead(&s, orr_default_query(), 2.1, 0).entity, UINT32_MAX);
    ck_assert_uint_eq(orr_hash(s.world), hash);
    close_site(&s);
}
END_TEST

START_TEST(a_query_passes_its_own_car_and_bones)
{
    site s = open_site(FLAT_RADIUS, 60, 2);
    orr_entity_def car = orr_default_entity_def(ORR_CAR);
    orr_id p = put_walker(&s, NULL), buggy = put(&s, &car, (vec3){0, 1, -10}, UNROTATED);
    must_apply(s.world, (orr_command){.type = ORR_SEAT, .entity = p, .other = buggy});
    ck_assert_uint_eq(cast_ahead(&s, orr_default_query(), 1, 0).entity, buggy);
    ck_assert_uint_eq(cast_ahead(&s, (orr_query){EVERY_LAYER, p}, 1, 0).entity, UINT32_MAX);

    orr_id fallen = put_walker(&s, NULL), found[4];
    must_apply(s.world, (orr_command){.type = ORR_KNOCK_DOWN, .entity = fallen, .hold = true});
    step_with(&s, stick(p, 0, 0), 20);
    ck_assert_uint_eq(orr_overlap(s.world, &(orr_query){EVERY_LAYER}, s.origin, 3, found, 4), 1);
    ck_assert_uint_eq(found[0], fallen);
    ck_assert_uint_eq(orr_overlap(s.world, &(orr_query){EVERY_LAYER, fallen}, s.origin, 3, found, 4), 0);
    close_site(&s);
}
END_TEST

START_TEST(an_overlap_lists_the_lowest_ids_and_counts_all)
{
    site s = open_site(200, 60, 3);
    orr_id first = put_walker(&s, NULL), found[2];
    for (int i = 0; i < 5; i++)
        put_box(&s, splat(1), (vec3){2.0 * i, 0, 0}, UNROTATED);
    ck_assert_uint_eq(orr_overlap(s.world, &(orr_query){EVERY_LAYER}, s.origin, 5.6, found, 2), 5);
    ck_assert(found[0] == first && found[1] == first + 1);
    ck_assert_uint_eq(orr_overlap(s.world, &(orr_query){EVERY_LAYER}, s.origin, NAN, found, 2), 0);
    close_site(&s);
}
END_TEST

START_TEST(a_query_of_the_past_finds_who_was_there)
{
    site s = open_site(FLAT_RADIUS, 60, 4);
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    orr_id p = put(&s, &def, (vec3){0, 0.505, -8}, UNROTATED);
    orr_checkpoint *then = orr_create_checkpoint();
    ck_assert_int_eq(orr_save_checkpoint(s.world, then), ORR_OK);
    step_with(&s, stick(p, 1, 0), 30);
    ck_assert_uint_eq(cast_ahead(&s, orr_default_query(), 0.5, 0).entity, UINT32_MAX);
    must_apply(s.world, (orr_command){.type = ORR_DESPAWN, .entity = p});
    orr_hit hit = cast_ahead(&s, (orr_query){EVERY_LAYER, 0, then}, 0.5, 0);
    ck_assert_uint_eq(hit.entity, p);
    ck_assert_double_eq_tol(hit.distance, 7.7, 1e-5);
    orr_destroy_checkpoint(then);
    close_site(&s);
}
END_TEST

// The query of a checkpoint whose statics are not the present ones scans their rows.
static bool compare_tree_with_rows(site *s, const orr_checkpoint *saved, test_random *dice)
{
    orr_query queries[] = {{EVERY_LAYER}, {EVERY_LAYER, .at = saved}};
    vec3 origin = from_site(s, random_in_cube(dice, 0, 30)), way = random_in_cube(dice, -40, 40);
    double radius = random_below(dice, 2) * random_between(dice, 0, 2), wide = random_between(dice, 0, 30);
    orr_hit hits[2] = {{0}};
    orr_id ids[2][8] = {{0}};
    uint32_t counts[2];
    for (int i = 0; i < 2; i++) {
        orr_cast(s->world, &queries[i], origin, way, radius, &hits[i]);
        counts[i] = orr_overlap(s->world, &queries[i], origin, wide, ids[i], 8);
    }
    ck_assert(hits[0].entity == hits[1].entity && hits[0].distance == hits[1].distance &&
              counts[0] == counts[1]);
    ck_assert_mem_eq(ids[0], ids[1], sizeof ids[0]);
    return hits[0].entity != 0;
}

START_TEST(the_tree_of_statics_answers_as_their_rows_do_after_any_edit)
{
    test_random dice = {1};
    site s = open_site(FLAT_RADIUS, 60, 1);
    orr_id blocks[400];
    for (uint32_t i = 0; i < 400; i++)
        blocks[i] = put_block(&s, i % MATERIAL_COUNT, random_in_cube(&dice, 0.5, 3),
                              random_in_cube(&dice, 0, 30), random_rotation(&dice));
    orr_id far = put_box(&s, splat(1), splat(1000), UNROTATED);
    orr_checkpoint *saved = orr_create_checkpoint();
    uint32_t hits = 0;
    for (uint32_t round = 0; round < 100; round++) {
        orr_place place = {ORR_PLACE_POSITION, .position = from_site(&s, random_in_cube(&dice, 0, 30))};
        must_apply(s.world, (orr_command){ORR_TELEPORT, blocks[random_below(&dice, 400)], .place = place});
        ck_assert_int_eq(orr_save_checkpoint(s.world, saved), ORR_OK);
        place.position = from_site(&s, splat(1001 + round));
        must_apply(s.world, (orr_command){ORR_TELEPORT, far, .place = place});
        for (int i = 0; i < 10; i++)
            hits += compare_tree_with_rows(&s, saved, &dice);
    }
    ck_assert_uint_gt(hits, 300);
    orr_destroy_checkpoint(saved);
    close_site(&s);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("queries", a_cast_finds_the_first_solid_on_its_layers,
                    a_query_passes_its_own_car_and_bones, an_overlap_lists_the_lowest_ids_and_counts_all,
                    a_query_of_the_past_finds_who_was_there,
                    the_tree_of_statics_answers_as_their_rows_do_after_any_edit);
}
