// The solver's results owe nothing to its width, its threads, its scratch or what goes on elsewhere.
#include <pthread.h>
#include <stdlib.h>

#include "sim/dynamics/scratch.h"
#include "tests/support/props.h"

#define THREADS 3
#define HEAP_BODIES 24
#define HEAPS 4
#define MOST_WIDTHS 3

// Shapes of all masses, about to fall on each other. With an even seed some are jointed together, which takes
// them to the direct solver.
static void put_heap(yard *y, uint64_t seed, vec3 foot, double restitution)
{
    test_random dice = {seed};
    orr_id last = 0;
    for (int i = 0; i < HEAP_BODIES; i++) {
        orr_entity_def def = prop_def((int)random_below(&dice, PROP_SHAPES));
        def.body.mass = random_between(&dice, 5, 100);
        def.restitution = i % 3 ? 0 : restitution;
        vec3 place = add(foot, (vec3){i % 2 * 1.8, 1 + (i >> 2) * 1.8, (i >> 1) % 2 * 1.8});
        quat rotation = random_rotation(&dice);
        orr_id id = put_in_yard(y, &def, place, rotation, random_vector(&dice, 1));
        if (i % 8 == 1 && seed % 2 == 0)
            join_in_yard(y, (orr_joint_def){(int32_t)random_below(&dice, 3), -40, 60, 50, i / 4.0}, id, last,
                         add(place, (vec3){-0.9, 0, 0}), random_rotation(&dice));
        last = id;
    }
}

// A slab with more on it than there are colours, and more than its own room for manifolds.
static void put_crowded_slab(yard *y, vec3 foot)
{
    for (int row = 0; row < 7; row++)
        for (int column = 0; column < 7; column++)
            put_crate(y, splat(0.5), 5, add(foot, (vec3){row - 3, 0.75, column - 3}));
    put_crate(y, (vec3){8, 0.5, 8}, 400, add_scaled(foot, Y_AXIS, 0.25));
}

static void put_vehicles(yard *y)
{
    put_crate(y, (vec3){6, 0.1, 6}, 300, (vec3){0, 0.05, -5});
    put_car(y, NULL, 5).input->move[1] = ORR_MOVE_STEPS / 2;
    do_in_yard(y, (orr_command){ORR_KNOCK_DOWN, put_player(y, (vec3){5, 0, 0})->entity, .vector = {100, 0, 0},
                                .hold = true});
    step_yard(y); // in which its bones take their ids
}

static void put_heaps(yard *y, int count)
{
    for (int i = 0; i < count; i++)
        put_heap(y, (uint64_t)i, (vec3){40 + 14 * (i % 4), 0, 14 * (i >> 2)}, 0.5);
}

static yard open_busy_yard(int mix)
{
    yard y = open_roomy_yard(mix, 4096);
    put_vehicles(&y);
    put_crowded_slab(&y, (vec3){-30, 0, 0});
    put_heaps(&y, HEAPS);
    orr_entity_def deck = box_def(ORR_PLATFORM, (vec3){8, 0.4, 8});
    put_moving(&y.site, &deck, (vec3){40, 0.2, 0}, UNROTATED, X_AXIS, Y_AXIS);
    return y;
}

typedef struct share {
    orr_task *task;
    void *context;
    uint32_t first, count;
} share;

static void *run_share(void *argument)
{
    const share *s = argument;
    for (uint32_t i = s->first; i < s->count; i += THREADS)
        s->task(s->context, i, i + 1);
    return NULL;
}

static void deal_to_threads(void *calls, orr_task *task, void *context, uint32_t count, uint32_t grain)
{
    (void)grain;
    ++*(int *)calls;
    pthread_t threads[THREADS];
    share shares[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        shares[i] = (share){task, context, i, count};
        if (pthread_create(&threads[i], NULL, run_share, &shares[i]) != 0)
            abort();
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

// Each is compared with one world, at the widest kernel and on one thread. The last width has the threads
// too.
START_TEST(width_threads_and_far_bodies_change_nothing)
{
    yard first = open_busy_yard(_i), quiet = open_roomy_yard(_i, 512), others[MOST_WIDTHS];
    put_vehicles(&quiet);
    int count = 0, calls = 0;
    for (const kernel *k = widest_kernel()->narrower; k; k = k->narrower, count++) {
        others[count] = open_busy_yard(_i);
        others[count].site.world->dynamics->kernel = k;
    }
    ck_assert_int_gt(count, 0);
    orr_set_host(others[count - 1].site.world, (orr_host){deal_to_threads, .user = &calls});
    for (int left = ticks_in(&first, 1); step_on(&first, &left);) {
        step_yard(&quiet);
        for (yard *y = others; y < others + count; y++) {
            step_yard(y);
            if (orr_hash(y->site.world) != orr_hash(first.site.world))
                ck_abort_msg("%d lanes differ at tick %d", (int)y->site.world->dynamics->kernel->lanes,
                             (int)orr_tick(first.site.world));
        }
    }
    ck_assert_int_gt(calls, 10);
    ck_assert_uint_gt(first.site.world->dynamics->batch_count, 1);
    ck_assert_uint_gt(first.events[ORR_EVENT_HIT], 0);
    ck_assert_mem_eq(first.site.world->bodies, quiet.site.world->bodies,
                     row_count(quiet.site.world, TABLE_BODIES) * sizeof(body));
    for (yard *y = others; y < others + count; y++) {
        ck_assert_uint_eq(y->events[ORR_EVENT_HIT], first.events[ORR_EVENT_HIT]);
        close_yard(y);
    }
    close_yard(&first);
    close_yard(&quiet);
}

START_TEST(a_fresh_world_carries_on_from_any_tick)
{
    yard y = open_roomy_yard(_i, 512);
    put_vehicles(&y);
    put_heaps(&y, 1);
    for (int i = 0; i < 20; i++) {
        run_yard(&y, 0.1);
        size_t size = orr_save_image(y.site.world, NULL, 0);
        void *image = malloc(size);
        orr_save_image(y.site.world, image, size);
        yard copy = y;
        copy.site.world = orr_load_image(image, size, NULL);
        free(image);
        ck_assert_ptr_nonnull(copy.site.world);
        step_yard(&y);
        step_yard(&copy);
        ck_assert_uint_eq(orr_hash(copy.site.world), orr_hash(y.site.world));
        close_yard(&copy);
    }
    close_yard(&y);
}

START_TEST(heaps_gain_no_energy_and_stay_above_ground)
{
    for (uint64_t seed = 0; seed < trials(2); seed++) {
        yard y = open_roomy_yard(_i, 512);
        put_heap(&y, 100 * (uint64_t)_i + seed, ZERO, 0.5);
        double start = energy_of(&y), least = start, gain = 0, lowest_y = 0;
        for (int left = ticks_in(&y, 3); step_on(&y, &left);) {
            least = minimum(least, energy_of(&y));
            gain = maximum(gain, energy_of(&y) - least);
            for (uint32_t row = 0; row < HEAP_BODIES; row++)
                lowest_y = minimum(lowest_y, lowest_point(&y, y.site.world->bodies[row].id));
        }
        ck_assert_double_lt(gain, 0.002 * start);
        ck_assert_double_gt(lowest_y, -0.1);
        close_yard(&y);
    }
}

START_TEST(a_full_table_keeps_the_ground)
{
    yard y = open_roomy_yard(_i, 6);
    orr_id ids[8];
    for (int i = 0; i < 8; i++)
        ids[i] = put_crate(&y, splat(1), 20, (vec3){3 * (i >> 1), 0.5 + i % 2, 0});
    run_yard(&y, sqrt(0.7 / y.gravity));
    ck_assert_uint_eq(row_count(y.site.world, TABLE_CONTACTS), 6);
    for (int i = 0; i < 8; i++) {
        double sunk = 0.5 + i % 2 - place_of(&y, ids[i]).y;
        ck_assert_msg(i == 5 || i == 7 ? sunk > 0.25 : sunk < 0.01, "crate %d sank %g", i, sunk);
    }
    close_yard(&y);
}

Suite *test_suite(void)
{
    Suite *suite =
        SUITE_OVER_MIXES("solver", a_fresh_world_carries_on_from_any_tick,
                         heaps_gain_no_energy_and_stay_above_ground, a_full_table_keeps_the_ground);
    // The costly one, in which the tick rate has little part: 60 Hz on the Earth, and 20 Hz.
    TCase *busy = tcase_create("busy");
    tcase_add_loop_test(busy, width_threads_and_far_bodies_change_nothing, 1, 3);
    suite_add_tcase(suite, busy);
    return suite;
}
