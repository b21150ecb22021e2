// Edits of statics and zones, which are followed row by row, must leave what a fresh world would have.
#include "sim/world/colliders.h"
#include "tests/support/props.h"

#define MOST_FIXTURES 150
#define CHECKPOINTS 4

static orr_world *create_small_world(void)
{
    orr_world_def def = orr_default_world_def();
    orr_planet_def planet = orr_default_planet_def();
    planet.center = (vec3){0, -1000, 0};
    def.planets = &planet;
    def.planet_count = 1;
    def.limits = (orr_limits){
        .bodies = 8, .statics = MOST_FIXTURES, .zones = MOST_FIXTURES, .contacts = 256, .occupants = 256};
    orr_world *world = orr_create_world(&def, NULL);
    ck_assert_ptr_nonnull(world);
    for (int size = 1; size <= 8; size++) {
        uint32_t index;
        orr_entity_def fixture_def = box_def(size % 2 ? ORR_STATIC : ORR_ZONE, splat(size * size / 8.0));
        ck_assert_int_eq(orr_define(world, &fixture_def, &index, NULL), ORR_OK);
    }
    orr_entity_def crate = prop_def(ORR_BOX);
    for (int i = 0; i < 8; i++)
        must_apply(world, (orr_command){ORR_SPAWN, .def = &crate,
                                        .place = {ORR_PLACE_POSE, {2 * i - 8, 0, 0}, UNROTATED}});
    return world;
}

static void edit_at_random(orr_world *world, test_random *dice)
{
    uint32_t zone = random_below(dice, 2), size = 1 + zone + 2 * random_below(dice, 4);
    table_id which = zone ? TABLE_ZONES : TABLE_STATICS;
    orr_entity_def def = box_def(zone ? ORR_ZONE : ORR_STATIC, splat(size * size / 8.0));
    static const int32_t types[] = {ORR_SPAWN, ORR_SPAWN, ORR_DESPAWN, ORR_TELEPORT, ORR_RETUNE};
    orr_command command = {types[random_below(dice, 5)], .def = &def,
                           .place = {ORR_PLACE_POSE, random_vector(dice, 20), random_rotation(dice)}};
    if (row_count(world, which) == 0)
        command.type = ORR_SPAWN;
    else if (free_rows(world, which) == 0)
        command.type = ORR_DESPAWN;
    if (command.type != ORR_SPAWN)
        command.entity = ((row_head *)row_at(world, which, random_below(dice, row_count(world, which))))->id;
    must_apply(world, command);
}

static void give_rows(orr_world *to, const orr_world *from)
{
    orr_rows tables[TABLE_COUNT];
    for (table_id id = 0; id < TABLE_COUNT; id++)
        tables[id] = orr_get_rows(from, id);
    ck_assert_int_eq(orr_set_rows(to, tables, NULL), ORR_OK);
}

// The body's own caches are asked too, with a box that stays where it is.
static void check_against_rows(orr_world *world, test_random *dice)
{
    sync_colliders(world);
    uint32_t mover = random_below(dice, 8);
    aabb box = aabb_around((vec3){4.0 * mover - 16, 0, 0}, splat(0.5 + mover));
    collider_list found;
    find_near_mover(&world->broad, &world->broad.bodies[mover], box, COLLIDER_STATIC | COLLIDER_ZONE, &found);
    uint32_t wanted = 0, right = 0;
    for (table_id which = TABLE_STATICS; which <= TABLE_ZONES; which++) {
        for (uint32_t row = 0; row < row_count(world, which); row++) {
            collider c = collider_of_row(world, which, row_at(world, which, row));
            const collider *kept = collider_by_id(world, c.id);
            if (!kept || kept->shape != c.shape || !is_zero(sub(kept->position, c.position)))
                ck_abort_msg("the collider of %u is not its row's", c.id);
            wanted += aabb_overlaps(&c.bounds, &box);
            for (uint32_t i = 0; i < found.count; i++)
                right += found.items[i] == kept && aabb_overlaps(&c.bounds, &box);
        }
    }
    ck_assert(found.count == wanted && right == wanted);
}

static uint64_t hash_in_fresh_world(const orr_world *world)
{
    orr_world *fresh = create_small_world();
    give_rows(fresh, world);
    uint64_t hash = orr_hash(fresh);
    orr_destroy_world(fresh);
    return hash;
}

START_TEST(edits_and_rollbacks_leave_what_a_fresh_world_has)
{
    test_random dice = {1};
    orr_world *world = create_small_world(), *follower = create_small_world();
    orr_checkpoint *saved[CHECKPOINTS];
    uint64_t hashes[CHECKPOINTS];
    for (int i = 0; i < CHECKPOINTS; i++) {
        ck_assert_int_eq(orr_save_checkpoint(world, saved[i] = orr_create_checkpoint()), ORR_OK);
        hashes[i] = orr_hash(world);
    }
    for (unsigned round = 0; round < trials(1500); round++) {
        // Now and then, more than the journal holds.
        for (uint32_t edits = random_below(&dice, round % 50 ? 4 : 400); edits > 0; edits--)
            edit_at_random(world, &dice);
        uint32_t slot = random_below(&dice, 4 * CHECKPOINTS);
        if (slot < CHECKPOINTS) {
            ck_assert_int_eq(orr_restore_checkpoint(world, saved[slot]), ORR_OK);
            ck_assert_uint_eq(orr_hash(world), hashes[slot]);
        } else if (slot >= 2 * CHECKPOINTS) {
            ck_assert_int_eq(orr_save_checkpoint(world, saved[slot % CHECKPOINTS]), ORR_OK);
            hashes[slot % CHECKPOINTS] = orr_hash(world);
        }
        check_against_rows(world, &dice);
        ck_assert_uint_eq(orr_hash(world), hash_in_fresh_world(world));
        give_rows(follower, world);
        check_against_rows(follower, &dice);
        ck_assert_uint_eq(orr_hash(follower), orr_hash(world));
    }
    for (int i = 0; i < CHECKPOINTS; i++)
        orr_destroy_checkpoint(saved[i]);
    orr_destroy_world(world);
    orr_destroy_world(follower);
}
END_TEST

START_TEST(an_edit_touches_only_its_own_collider)
{
    test_random dice = {2};
    orr_world *world = create_small_world();
    for (int i = 0; i < 600; i++)
        edit_at_random(world, &dice);
    orr_checkpoint *before = orr_create_checkpoint();
    for (int i = 0; i < 20; i++) {
        sync_colliders(world);
        ck_assert_int_eq(orr_save_checkpoint(world, before), ORR_OK);
        uint64_t changes = world->broad.static_change_count, edits = world->edits;
        edit_at_random(world, &dice);
        sync_colliders(world);
        ck_assert_uint_eq(world->edits, edits);
        ck_assert_int_eq(orr_restore_checkpoint(world, before), ORR_OK);
        sync_colliders(world);
        ck_assert_uint_le(world->broad.static_change_count - changes, 4);
    }
    orr_destroy_checkpoint(before);
    orr_destroy_world(world);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("scenery", edits_and_rollbacks_leave_what_a_fresh_world_has,
                    an_edit_touches_only_its_own_collider);
}
