// The state is all that a step reads: whatever else differs between two worlds, equal states stay equal.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/state/player.h"
#include "sim/world/rows.h"
#include "tests/support/blocks.h"
#include "tests/support/busy.h"
#include "tests/support/modules.h"
#include "tests/support/suite.h"

static void require_same(orr_world *a, orr_world *b, uint32_t seed)
{
    uint64_t first[TABLE_COUNT], second[TABLE_COUNT];
    orr_hash_tables(a, first);
    orr_hash_tables(b, second);
    unsigned tick = (unsigned)orr_tick(a);
    for (uint32_t i = 0; i < TABLE_COUNT; i++)
        if (first[i] != second[i])
            ck_abort_msg("seed %u, tick %u: %s differ", seed, tick, orr_get_table(i)->name);
}

static void require_same_events(const orr_world *a, const orr_world *b)
{
    uint32_t count, other_count;
    const orr_event *first = orr_events(a, &count), *second = orr_events(b, &other_count);
    bool same = count == other_count;
    for (uint32_t i = 0; same && i < count; i++)
        same = first[i].type == second[i].type && first[i].entity == second[i].entity &&
               first[i].other == second[i].other && first[i].amount == second[i].amount &&
               is_zero(sub(first[i].position, second[i].position));
    if (!same)
        ck_abort_msg("tick %u: the events differ", (unsigned)orr_tick(a));
}

static orr_world *copy_by_image(orr_world *world)
{
    size_t size;
    void *image = save_image(world, &size);
    orr_error error;
    orr_world *copy = orr_load_image(image, size, &error);
    if (!copy)
        ck_abort_msg("tick %u: %s %s", (unsigned)orr_tick(world), error.field, error.reason);
    free(image);
    return copy;
}

// SEEDS=n tries more.
static uint32_t seeds(uint32_t usual)
{
    const char *more = getenv("SEEDS");
    return more ? (uint32_t)strtoul(more, NULL, 10) : usual;
}

static void step_beside_a_copy(orr_world *world, uint32_t seed)
{
    // Fills new memory with a byte, so that the copy's scratch is poisoned, differently each time.
    mallopt(M_PERTURB, (int)(1 + orr_tick(world) * 37 % 254));
    orr_world *copy = copy_by_image(world);
    require_same(world, copy, seed);
    step_busy_world(world, seed);
    step_busy_world(copy, seed);
    require_same(world, copy, seed);
    require_same_events(world, copy);
    orr_destroy_world(copy);
}

// Returns a bit for each type of event that there was.
static uint32_t restore_at_every_tick(orr_world *world, uint32_t seed, unsigned ticks)
{
    uint32_t seen = 0;
    for (unsigned tick = 0; tick < ticks; tick++) {
        orr_clear_events(world);
        // A sanitizer gets fewer copies, not fewer ticks, so that every event still happens.
        if (tick % 5 < trials(5))
            step_beside_a_copy(world, seed);
        else
            step_busy_world(world, seed);
        uint32_t count;
        const orr_event *events = orr_events(world, &count);
        for (uint32_t i = 0; i < count; i++)
            seen |= 1U << events[i].type;
    }
    orr_destroy_world(world);
    return seen;
}

START_TEST(a_fresh_world_restored_at_every_tick_steps_the_same)
{
    uint32_t seen = 0;
    for (uint32_t seed = 0; seed < seeds(2); seed++)
        seen |= restore_at_every_tick(create_busy_world(seed, 16), seed, 700);
    uint32_t rare = 1 << ORR_EVENT_CRUSHED | 1 << ORR_EVENT_EXIT_REFUSED, all = (2U << ORR_EVENT_BUTTON) - 1;
    ck_assert_uint_eq((seen | rare) & all, all);
}
END_TEST

START_TEST(so_does_one_with_rules)
{
    uint32_t seen = 0, wanted = 1 << ORR_EVENT_GAME | 1 << ORR_EVENT_TRAP;
    for (uint32_t seed = 0; seed < seeds(2); seed++)
        seen |= restore_at_every_tick(with_rules(create_busy_world(seed, 16), "meddler"), seed, 150);
    ck_assert_uint_eq(seen & wanted, wanted);
}
END_TEST

START_TEST(a_rollback_undoes_another_future)
{
    for (uint32_t seed = 0; seed < seeds(2); seed++) {
        orr_world *steady = create_busy_world(seed, 16), *rewound = create_busy_world(seed, 16);
        if (seed % 2) {
            with_rules(steady, "meddler");
            with_rules(rewound, "meddler");
        }
        orr_checkpoint *checkpoint = orr_create_checkpoint();
        for (uint32_t tick = 0; tick < trials(400); tick++) {
            if (orr_save_checkpoint(rewound, checkpoint) != ORR_OK)
                ck_abort_msg("could not save");
            for (uint32_t ahead = 0; ahead < tick % 7; ahead++)
                step_busy_world(rewound, seed + 1000 + tick);
            orr_restore_checkpoint(rewound, checkpoint);
            step_busy_world(steady, seed);
            step_busy_world(rewound, seed);
            require_same(steady, rewound, seed);
        }
        ck_assert_int_eq(orr_restore_checkpoint(steady, checkpoint), ORR_INVALID);
        orr_destroy_checkpoint(checkpoint);
        orr_destroy_world(steady);
        orr_destroy_world(rewound);
    }
}
END_TEST

// Placing a player reads the zones, before the next step has brought anything else up to date.
START_TEST(a_rollback_leaves_no_zone_behind)
{
    site s = open_site(200, 60, 1);
    orr_id p = put_walker(&s, NULL);
    orr_step(s.world, NULL, 0);
    orr_checkpoint *before = orr_create_checkpoint();
    ck_assert_int_eq(orr_save_checkpoint(s.world, before), ORR_OK);
    orr_entity_def zone = box_def(ORR_ZONE, splat(20));
    zone.zone = (orr_zone_def){.gravity = ORR_GRAVITY_DIRECTION, .strength = 24, .direction = Y_AXIS};
    put(&s, &zone, ZERO, UNROTATED);
    put_walker(&s, NULL);
    orr_restore_checkpoint(s.world, before);
    step_with(&s, stick(p, 0, 0), 30);
    ck_assert_double_lt(entity_on(&s, p).position.y, 0.51);
    orr_destroy_checkpoint(before);
    close_site(&s);
}
END_TEST

// Any order of ranges is one that threads might take.
static void backward_one_by_one(void *calls, orr_task *task, void *context, uint32_t count, uint32_t grain)
{
    (void)grain;
    ++*(uint32_t *)calls;
    for (uint32_t end = count; end > 0; end--)
        task(context, end - 1, end);
}

START_TEST(the_order_of_parallel_work_changes_nothing)
{
    for (uint32_t seed = 0; seed < seeds(2); seed++) {
        orr_world *plain = create_busy_world(seed, 76), *split = create_busy_world(seed, 76);
        uint32_t calls = 0;
        orr_set_host(split, (orr_host){.parallel_for = backward_one_by_one, .user = &calls});
        for (unsigned tick = 0; tick < trials(400); tick++) {
            step_busy_world(plain, seed);
            step_busy_world(split, seed);
            require_same(plain, split, seed);
            require_same_events(plain, split);
        }
        ck_assert_uint_gt(calls, trials(400));
        orr_destroy_world(plain);
        orr_destroy_world(split);
    }
}
END_TEST

static void grow_under_a_roof(orr_world *world)
{
    orr_entity_def roof = box_def(ORR_STATIC, (vec3){2, 0.4, 2}), def = orr_default_entity_def(ORR_PLAYER);
    must_apply(world, (orr_command){ORR_SPAWN, .def = &roof,
                                    .place = {ORR_PLACE_POSITION, .position = {0, -101, 0}}});
    orr_id id = must_apply(world, (orr_command){ORR_SPAWN, .def = &def,
                                                .place = {ORR_PLACE_POSITION, .position = {0, -100, 0}}});
    def.player.height = 2;
    must_apply(world, (orr_command){ORR_RETUNE, id, .def = &def});
}

// With a row in every table.
static orr_world *after_a_while(void)
{
    orr_world *world = with_rules(create_busy_world(1, 8), "meddler");
    while (orr_tick(world) < 60 || orr_get_rows(world, TABLE_OCCUPANTS).count == 0 ||
           orr_get_rows(world, TABLE_TIMERS).count == 0)
        step_busy_world(world, 1);
    grow_under_a_roof(world);
    orr_step(world, NULL, 0);
    return world;
}

// Scenery is hashed as its colliders are made, which needs rows that are valid.
static uint64_t hash_with_first_row(orr_world *world, table_id id)
{
    return is_scenery(id) ? hash_row(id, row_at(world, id, 0), 0) : orr_hash(world);
}

START_TEST(every_bit_of_every_field_is_hashed)
{
    orr_world *world = after_a_while();
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        ck_assert_msg(orr_get_rows(world, id).count > 0, "no %s", orr_get_table(id)->name);
        unsigned char *row = row_at(world, id, 0);
        uint64_t hash = hash_with_first_row(world, id);
        for (uint32_t bit = 0; bit < 8 * orr_get_table(id)->record->size; bit++) {
            bool is_definition = has_definitions(id) && bit / 32 == 1;
            row[bit / 8] ^= 1 << bit % 8;
            if ((hash_with_first_row(world, id) == hash) != is_definition)
                ck_abort_msg("bit %u of %s", bit, orr_get_table(id)->name);
            row[bit / 8] ^= 1 << bit % 8;
        }
    }
    orr_destroy_world(world);
}
END_TEST

START_TEST(a_cut_image_is_refused)
{
    orr_world *world = after_a_while();
    size_t size;
    void *image = save_image(world, &size);
    for (size_t cut = 0; cut < size; cut += 1 + cut / 40) {
        orr_error error = {0};
        ck_assert_ptr_null(orr_load_image(image, cut, &error));
        ck_assert_int_eq(error.status, ORR_INVALID);
    }
    ck_assert_ptr_null(orr_load_image(image, size - 1, NULL));
    free(image);
    orr_destroy_world(world);
}
END_TEST

START_TEST(a_bad_state_is_refused_by_name_and_changes_nothing)
{
    orr_world *world = after_a_while();
    uint64_t hash = orr_hash(world);
    orr_rows tables[TABLE_COUNT];
    for (table_id id = 0; id < TABLE_COUNT; id++)
        tables[id] = orr_get_rows(world, id);
    const orr_record *record = orr_get_table(TABLE_PLAYERS)->record;
    size_t size = (size_t)tables[TABLE_PLAYERS].count * record->size;
    unsigned char *rows = malloc(size);
    tables[TABLE_PLAYERS].rows = rows;
    // All ones is a NaN, or an index or id that there is none of.
    const char *const spoiled[] = {"def", "position", "up", "mode", "planet", "car", "pelvis"};
    // A driver's car would be blamed first.
    uint32_t tried = 0, walker = 1;
    while (((const player *)orr_get_rows(world, TABLE_PLAYERS).rows)[walker].mode != ORR_WALKING)
        ck_assert_uint_lt(++walker, tables[TABLE_PLAYERS].count);
    char blamed[32];
    snprintf(blamed, sizeof blamed, "players[%u].", walker);
    for (const orr_field *f = record->fields; f < record->fields + record->field_count; f++) {
        if (tried == 7 || strcmp(f->name, spoiled[tried]) != 0)
            continue;
        memcpy(rows, orr_get_rows(world, TABLE_PLAYERS).rows, size);
        memset(rows + (size_t)walker * record->size + f->offset, 0xff, f->type == ORR_F64 ? 8 : 4);
        orr_error error;
        ck_assert_int_eq(orr_set_rows(world, tables, &error), ORR_INVALID);
        ck_assert_msg(strstr(error.field, blamed) && strstr(error.field, f->name), "%s", error.field);
        ck_assert_uint_eq(orr_hash(world), hash);
        tried++;
    }
    ck_assert_uint_eq(tried, 7);
    free(rows);
    orr_destroy_world(world);
}
END_TEST

START_TEST(this_build_passes_its_own_check)
{
    ck_assert_pstr_eq(orr_selftest(), NULL);
    ck_assert_str_eq(orr_version(), ORR_VERSION);
    ck_assert_uint_eq(orr_physics_revision(), ORR_PHYSICS_REVISION);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("state", a_fresh_world_restored_at_every_tick_steps_the_same, so_does_one_with_rules,
                    a_rollback_undoes_another_future, a_rollback_leaves_no_zone_behind,
                    the_order_of_parallel_work_changes_nothing, every_bit_of_every_field_is_hashed,
                    a_cut_image_is_refused, a_bad_state_is_refused_by_name_and_changes_nothing,
                    this_build_passes_its_own_check);
}
