// Runs one workload on the engine that it is linked with, and prints its figures as one JSON object.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/bench/sim/engine.h"

enum {
    WARM_UP_TICKS = 60,
    FALL_TICKS = 120,  // more, for ragdolls to lie down
    SLEEP_TICKS = 600, // more, for everything to come to rest
    REPEATED_TICKS = 60,
    HASH_EVERY = 10,
    QUERIES_A_TICK = 100,
};

typedef struct workload {
    const char *name;
    uint32_t counts[THING_KINDS];
    bool mesh, packed;
} workload;

static const workload workloads[] = {
    {"walkers", {[OBSTACLES] = 4000, [WALKERS] = 1000}},
    {"traffic", {[OBSTACLES] = 4000, [CARS] = 250}},
    {"walkers-mesh", {[OBSTACLES] = 4000, [WALKERS] = 1000}, .mesh = true},
    {"traffic-mesh", {[OBSTACLES] = 4000, [CARS] = 250}, .mesh = true},
    {"crowd", {[OBSTACLES] = 4000, [WALKERS] = 1000}, .packed = true},
    {"queries", {[OBSTACLES] = 1600}},
    {"heap", {[HEAPED] = 5000}},
    {"crates", {[PYRAMIDS] = 200}},
    {"ragdolls", {[RAGDOLLS] = 100}},
    {"rollback", {[OBSTACLES] = 4000, [WALKERS] = 1000, [CARS] = 250, [PYRAMIDS] = 200, [RAGDOLLS] = 100}},
};

typedef struct bench {
    scene layout;
    uint32_t ticks;
    uint32_t warm_up; // 0 for the workload's own
    uint32_t turns;   // that it takes with other processes, or 0
    engine *engine;
    uint64_t random;
    walker_control *walkers;
    car_control *cars;
} bench;

// Sums over every measured tick.
typedef struct motion {
    orr_vec3 *last_positions;
    double travelled, contact, upright, asleep, widest_gap, samples;
} motion;

static double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double cpu_ms(void)
{
    return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

// Not getrusage, whose figure is never less than that of the process that started this one.
static double peak_mb(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    double kilobytes = NAN;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kilobytes = strtod(line + 6, NULL);
    if (status)
        fclose(status);
    return kilobytes / 1024;
}

static void report(const char *name, double value)
{
    printf("\"%s\":%.6g,", name, value);
}

static uint32_t moving_count(const bench *run, thing_kind kind)
{
    return run->layout.counts[kind] * (kind == PYRAMIDS ? CRATES_PER_PYRAMID : 1);
}

static void choose_inputs(bench *run)
{
    for (uint32_t i = 0; i < run->layout.counts[WALKERS]; i++)
        control_walker(&run->walkers[i], &run->random);
    for (uint32_t i = 0; i < run->layout.counts[CARS]; i++) {
        observation car = observe(run->engine, CARS, i);
        double speed = dot(car.velocity, rotate(car.rotation, (orr_vec3){0, 0, -1}));
        control_car(&run->cars[i], speed, &run->random);
    }
}

static double timed_step(bench *run)
{
    double start = cpu_ms();
    step_engine(run->engine, run->walkers, run->cars);
    return cpu_ms() - start;
}

static void advance(bench *run, uint32_t ticks)
{
    for (uint32_t tick = 0; tick < ticks; tick++) {
        choose_inputs(run);
        step_engine(run->engine, run->walkers, run->cars);
    }
}

// Where a turn is due, it ends the line, waits for a byte and then warms the caches with a tick.
static bool begin_turn(bench *run, uint32_t done, uint32_t total)
{
    if (run->turns == 0 || done * run->turns % total >= run->turns)
        return false;
    putchar('\n');
    fflush(stdout);
    if (getchar() == EOF)
        exit(2);
    advance(run, 1);
    return true;
}

static orr_vec3 *positions_of(bench *run, thing_kind kind)
{
    orr_vec3 *positions = calloc(moving_count(run, kind) + 1, sizeof *positions);
    for (uint32_t i = 0; i < moving_count(run, kind); i++)
        positions[i] = observe(run->engine, kind, i).position;
    return positions;
}

static void watch(bench *run, thing_kind kind, motion *sums)
{
    for (uint32_t i = 0; i < moving_count(run, kind); i++) {
        observation seen = observe(run->engine, kind, i);
        orr_vec3 up = unit(seen.position);
        sums->travelled += distance(up, unit(sums->last_positions[i])) * run->layout.radius;
        sums->contact += seen.contact;
        sums->upright += dot(up, rotate(seen.rotation, (orr_vec3){0, 1, 0})) > 0.5;
        sums->asleep += seen.asleep;
        sums->widest_gap = fmax(sums->widest_gap, seen.joint_gap);
        sums->samples++;
        sums->last_positions[i] = seen.position;
    }
}

static void report_crates(bench *run, const orr_vec3 *before)
{
    double drift = 0, standing = 0;
    for (uint32_t i = 0; i < moving_count(run, PYRAMIDS); i++) {
        drift = fmax(drift, distance(before[i], observe(run->engine, PYRAMIDS, i).position));
        uint32_t in_pyramid = i % CRATES_PER_PYRAMID;
        orr_vec3 first = observe(run->engine, PYRAMIDS, i - in_pyramid).position;
        const spot *place = &run->layout.spots[PYRAMIDS][i / CRATES_PER_PYRAMID];
        double rise = dot(add_scaled(observe(run->engine, PYRAMIDS, i).position, first, -1), place->up);
        standing += fabs(rise - (crate_offset(in_pyramid).y - crate_offset(0).y)) < 0.2;
    }
    report("standing", standing / moving_count(run, PYRAMIDS));
    report("drift_mm", drift * 1e3);
}

static void report_heap(bench *run)
{
    double sum = 0, lowest = INFINITY;
    for (uint32_t i = 0; i < run->layout.counts[HEAPED]; i++) {
        double height = observe(run->engine, HEAPED, i).position.y - run->layout.radius - HEAP_FLOOR;
        sum += height;
        lowest = fmin(lowest, height);
    }
    report("height", sum / run->layout.counts[HEAPED]);
    report("sunk_mm", fmax(0.5 - lowest, 0) * 1e3);
}

static void report_crowd(bench *run)
{
    uint32_t count = run->layout.counts[WALKERS];
    orr_vec3 *positions = positions_of(run, WALKERS);
    double fenced = 0, neighbours = 0;
    for (uint32_t i = 0; i < count; i++) {
        fenced += distance(positions[i], (orr_vec3){0, run->layout.radius, 0}) < FENCE_RADIUS;
        for (uint32_t k = 0; k < i; k++)
            neighbours += 2 * (distance(positions[i], positions[k]) < 1);
    }
    report("fenced", fenced / count);
    report("neighbours", neighbours / count);
    free(positions);
}

static void report_sanity(bench *run, thing_kind kind, const motion *sums, const orr_vec3 *before)
{
    report("asleep", sums->asleep / sums->samples);
    double speed = sums->travelled / sums->samples * TICK_RATE;
    if (run->layout.packed) {
        report("jostling", speed);
        report_crowd(run);
    } else if (kind == HEAPED) {
        report("creep", speed);
        report_heap(run);
    } else if (kind == WALKERS || kind == CARS) {
        report("speed", speed);
        report("contact", sums->contact / sums->samples);
    }
    if (kind == CARS)
        report("upright", sums->upright / sums->samples);
    if (kind == RAGDOLLS)
        report("joint_gap_mm", sums->widest_gap * 1e3);
    if (kind == PYRAMIDS)
        report_crates(run, before);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Frees `times`.
static void report_times(double *times, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += times[i];
    qsort(times, count, sizeof *times, compare_times);
    report("ms", sum / count);
    report("p99_ms", times[count - 1 - count / 100]);
    free(times);
}

static void measure_steps(bench *run)
{
    thing_kind kind = THING_KINDS - 1;
    while (run->layout.counts[kind] == 0)
        kind--;
    orr_vec3 *before = positions_of(run, kind);
    motion sums = {.last_positions = positions_of(run, kind)};
    double *times = calloc(run->ticks, sizeof *times), wall = 0, hash = 0, hashes = 0;
    for (uint32_t tick = 0; tick < run->ticks; tick++) {
        if (begin_turn(run, tick, run->ticks))
            watch(run, kind, &sums);
        choose_inputs(run);
        double start = clock_ms(CLOCK_MONOTONIC);
        times[tick] = timed_step(run);
        wall += clock_ms(CLOCK_MONOTONIC) - start;
        if (tick % HASH_EVERY == 0) {
            start = cpu_ms();
            hash_engine(run->engine);
            hash += cpu_ms() - start;
            hashes++;
        }
        watch(run, kind, &sums);
    }
    report_times(times, run->ticks);
    report("wall_ms", wall / run->ticks);
    report("hash_ms", hash / hashes);
    report_sanity(run, kind, &sums, before);
    free(before);
    free(sums.last_positions);
}

static void measure_queries(bench *run)
{
    double casting = 0, overlapping = 0, reached = 0, found = 0, count = (double)run->ticks * QUERIES_A_TICK;
    for (uint32_t tick = 0; tick < run->ticks; tick++) {
        begin_turn(run, tick, run->ticks);
        advance(run, 1);
        ray rays[QUERIES_A_TICK];
        for (int i = 0; i < QUERIES_A_TICK; i++)
            rays[i] = random_ray(&run->layout, &run->random);
        double start = cpu_ms();
        for (int i = 0; i < QUERIES_A_TICK; i++)
            reached += cast_in_engine(run->engine, rays[i]);
        casting += cpu_ms() - start;
        // Elsewhere, so that the rays have warmed no cache for them.
        for (int i = 0; i < QUERIES_A_TICK; i++)
            rays[i] = random_ray(&run->layout, &run->random);
        start = cpu_ms();
        for (int i = 0; i < QUERIES_A_TICK; i++)
            found += overlap_in_engine(run->engine, rays[i].origin);
        overlapping += cpu_ms() - start;
    }
    report("ray_us", casting / count * 1e3);
    report("overlap_us", overlapping / count * 1e3);
    report("reach", reached / count);
    report("found", found / count);
}

// The hash after REPEATED_TICKS, leaving the run's own inputs as they were.
static uint64_t hash_of_future(const bench *run)
{
    size_t walker_bytes = run->layout.counts[WALKERS] * sizeof *run->walkers;
    size_t car_bytes = run->layout.counts[CARS] * sizeof *run->cars;
    bench copy = *run;
    copy.walkers = memcpy(malloc(walker_bytes), run->walkers, walker_bytes);
    copy.cars = memcpy(malloc(car_bytes), run->cars, car_bytes);
    advance(&copy, REPEATED_TICKS);
    free(copy.walkers);
    free(copy.cars);
    return hash_engine(run->engine);
}

// Each round saves, steps, restores and steps again, so that the copies meet the caches a game's would.
static void measure_rollback(bench *run)
{
    uint32_t rounds = run->ticks / 10 + 1;
    double *times = calloc(rounds, sizeof *times);
    double save = 0, restore = 0, first_step = 0, second_step = 0;
    save_engine(run->engine); // the first one allocates
    for (uint32_t round = 0; round < rounds; round++) {
        begin_turn(run, round, rounds);
        choose_inputs(run);
        double start = cpu_ms();
        save_engine(run->engine);
        save += times[round] = cpu_ms() - start;
        first_step += timed_step(run);
        start = cpu_ms();
        restore_engine(run->engine);
        double restoring = cpu_ms() - start;
        restore += restoring;
        times[round] += restoring;
        second_step += timed_step(run);
    }
    report_times(times, rounds);
    report("save_ms", save / rounds);
    report("restore_ms", restore / rounds);
    report("step_ms", first_step / rounds);
    report("step_after_restore_ms", second_step / rounds);

    save_engine(run->engine);
    uint64_t present = hash_engine(run->engine), future = hash_of_future(run);
    restore_engine(run->engine);
    report("repeats", future != present && hash_of_future(run) == future);
}

static bool read_option(bench *run, const char *option, uint32_t *scale)
{
    const char *equals = strchr(option, '=');
    uint32_t number = equals ? (uint32_t)strtoul(equals + 1, NULL, 10) : 0;
    if (strcmp(option, "terrain") == 0)
        return run->layout.terrain = true;
    if (strcmp(option, "asleep") == 0)
        return run->layout.asleep = true;
    if (strncmp(option, "scale=", 6) == 0)
        *scale = number;
    else if (strncmp(option, "threads=", 8) == 0)
        run->layout.threads = number;
    else if (strncmp(option, "ticks=", 6) == 0)
        run->ticks = number;
    else if (strncmp(option, "turns=", 6) == 0)
        run->turns = number;
    else if (strncmp(option, "warm=", 5) == 0)
        run->warm_up = number;
    else
        return false;
    return number > 0;
}

static bool read_arguments(bench *run, int argc, char **argv)
{
    uint32_t scale = 1;
    for (int i = 2; i < argc; i++)
        if (!read_option(run, argv[i], &scale))
            return false;
    run->layout.radius = PLANET_RADIUS * sqrt(scale);
    for (size_t i = 0; argc > 1 && i < sizeof workloads / sizeof *workloads; i++) {
        if (strcmp(argv[1], workloads[i].name) != 0)
            continue;
        for (thing_kind kind = 0; kind < THING_KINDS; kind++)
            run->layout.counts[kind] = workloads[i].counts[kind] * scale;
        run->layout.mesh = workloads[i].mesh;
        run->layout.packed = workloads[i].packed;
        return true;
    }
    return false;
}

static void print_usage(const char *program)
{
    fprintf(stderr, "usage: %s ", program);
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        fprintf(stderr, "%s%s", i ? "|" : "", workloads[i].name);
    fputs(" [terrain] [asleep] [scale=N] [threads=N] [ticks=N] [warm=N] [turns=N]\n", stderr);
}

static uint32_t warm_up_ticks(const scene *layout)
{
    return WARM_UP_TICKS + (layout->counts[RAGDOLLS] ? FALL_TICKS : 0) + (layout->asleep ? SLEEP_TICKS : 0);
}

int main(int argc, char **argv)
{
    bench run = {.ticks = 600, .random = 1, .layout.threads = 1};
    if (!read_arguments(&run, argc, argv)) {
        print_usage(argv[0]);
        return 2;
    }
    lay_out(&run.layout);
    run.engine = create_engine(&run.layout);
    run.walkers = calloc(run.layout.counts[WALKERS] + 1, sizeof *run.walkers);
    run.cars = calloc(run.layout.counts[CARS] + 1, sizeof *run.cars);
    advance(&run, run.warm_up ? run.warm_up : warm_up_ticks(&run.layout));

    putchar('{');
    if (strcmp(argv[1], "queries") == 0)
        measure_queries(&run);
    else
        (strcmp(argv[1], "rollback") == 0 ? measure_rollback : measure_steps)(&run);
    report("peak_mb", peak_mb());
    printf("\"hash\":\"%016llx\"}\n", (unsigned long long)hash_engine(run.engine));

    destroy_engine(run.engine);
    free(run.walkers);
    free(run.cars);
    free_layout(&run.layout);
    return 0;
}
