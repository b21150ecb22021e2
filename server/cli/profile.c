#include "server/cli/profile.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define MAX_PHASES 64

typedef struct phase_time {
    const char *name;
    uint64_t total_ns, worst_ns, this_tick_ns;
} phase_time;

struct profile {
    orr_host threads;
    phase_time phases[MAX_PHASES], whole;
    size_t phase_count;
    phase_time *current;
    uint64_t marked_ns, ticks;
};

profile *profile_create(orr_host threads)
{
    profile *times = allocate(1, sizeof *times);
    times->threads = threads;
    times->whole.name = "tick";
    return times;
}

void profile_destroy(profile *times)
{
    free(times);
}

static phase_time *find_phase(profile *times, const char *name)
{
    for (size_t i = 0; i < times->phase_count; i++)
        if (times->phases[i].name == name || strcmp(times->phases[i].name, name) == 0)
            return &times->phases[i];
    if (times->phase_count < MAX_PHASES)
        times->phases[times->phase_count++].name = name;
    return &times->phases[times->phase_count - 1];
}

void profile_mark(profile *times, const char *phase)
{
    if (!times)
        return;
    uint64_t now = uv_hrtime();
    if (times->current)
        times->current->this_tick_ns += now - times->marked_ns;
    times->current = phase ? find_phase(times, phase) : NULL;
    times->marked_ns = now;
}

static void close_phase(phase_time *phase)
{
    phase->total_ns += phase->this_tick_ns;
    phase->worst_ns = phase->this_tick_ns > phase->worst_ns ? phase->this_tick_ns : phase->worst_ns;
    phase->this_tick_ns = 0;
}

void profile_end_tick(profile *times, bool counts)
{
    if (!times)
        return;
    profile_mark(times, NULL);
    for (size_t i = 0; i < times->phase_count; i++) {
        times->phases[i].this_tick_ns *= counts;
        times->whole.this_tick_ns += times->phases[i].this_tick_ns;
        close_phase(&times->phases[i]);
    }
    close_phase(&times->whole);
    times->ticks += counts;
}

static void on_phase(void *user, const char *phase)
{
    profile_mark(user, phase ? phase : "hash");
}

static void on_parallel_for(void *user, orr_task *task, void *context, uint32_t count, uint32_t grain)
{
    const profile *times = user;
    times->threads.parallel_for(times->threads.user, task, context, count, grain);
}

orr_host profile_host(profile *times)
{
    return (orr_host){times->threads.parallel_for ? on_parallel_for : NULL, on_phase, times};
}

static double mean_us(const profile *times, const phase_time *phase)
{
    return times->ticks ? (double)phase->total_ns / (double)times->ticks / 1e3 : 0;
}

// The last is the whole tick.
static const phase_time *row(const profile *times, size_t index)
{
    return index < times->phase_count ? &times->phases[index] : &times->whole;
}

void profile_print(const profile *times, FILE *out, uint32_t tick_rate)
{
    if (!times || !times->whole.total_ns)
        return;
    double whole_us = mean_us(times, &times->whole);
    fprintf(out, "%-20s %10s %7s %10s\n", "phase", "mean us", "share", "worst us");
    for (size_t i = 0; i <= times->phase_count; i++) {
        const phase_time *phase = row(times, i);
        fprintf(out, "%-20s %10.1f %6.1f%% %10.1f\n", phase->name, mean_us(times, phase),
                100 * mean_us(times, phase) / whole_us, (double)phase->worst_ns / 1e3);
    }
    fprintf(out, "A tick takes %.2f%% of the %.1f ms that it has at %u Hz.\n", whole_us * tick_rate / 1e4,
            1e3 / tick_rate, tick_rate);
}

void profile_write(const profile *times, json_writer *out, const char *key)
{
    if (!times)
        return;
    json_begin_object(out, key);
    for (size_t i = 0; i <= times->phase_count; i++) {
        const phase_time *phase = row(times, i);
        json_key(out, phase->name);
        json_begin_object(out, NULL);
        json_fixed(out, "mean_us", mean_us(times, phase), 3);
        json_fixed(out, "worst_us", (double)phase->worst_ns / 1e3, 3);
        json_end_object(out);
    }
    json_end_object(out);
}
