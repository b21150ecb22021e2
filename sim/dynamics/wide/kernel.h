// Takes a batch through a tick: projected Gauss-Seidel with soft rows, in sub-steps that each solve once and
// relax once. Each kernel_*.c compiles this at its own width.
#pragma once

#include <assert.h>

#include "sim/dynamics/wide/contact_setup.h"
#include "sim/dynamics/wide/integrate.h"
#include "sim/dynamics/wide/joint_rows.h"
#include "sim/dynamics/wide/wheel_rows.h"

// A flat landing has to be shared among its points before it can come off straight.
#define BOUNCE_PASSES 6

// What the lanes that hold no constraint read and write.
typedef struct spares {
    manifold manifold;
    joint_pose joint;
    float rig[MAX_RIG_SIZE / sizeof(float)];
} spares;

typedef struct bundles {
    joint_bundle *joints, *joints_end;
    wheel_bundle *wheels, *wheels_end;
    contact_bundle *pairs, *statics, *statics_end;
    spares spare;
} bundles;

static void point_at_records(lane_records *lanes, const constraint *items, uint32_t count, void *spare)
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        lanes->at[lane] = lane < count ? items[lane].record : spare;
}

// Returns whether any lane has a body there.
static bool point_at_bodies(lane_records *lanes, const batch *b, const constraint *items, uint32_t count,
                            int end)
{
    uint32_t slots = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t slot = lane < count ? items[lane].slots[end] : 0;
        lanes->at[lane] = b->bodies + slot;
        slots |= slot;
    }
    return slots != 0;
}

// Fills the lanes of bundles that start with a pair_lanes, and returns their end.
static void *assign_pair_lanes(const batch *b, group_id id, char *bundle, size_t size, void *spare)
{
    const group *g = &b->groups[id];
    for (uint32_t at = 0, count; at < g->count; at += count, bundle += size) {
        count = bundle_length(g->items + at, g->count - at, LANES);
        pair_lanes *lanes = (pair_lanes *)bundle;
        point_at_records(&lanes->records, g->items + at, count, spare);
        point_at_bodies(&lanes->a, b, g->items + at, count, 0);
        point_at_bodies(&lanes->b, b, g->items + at, count, 1);
    }
    return bundle;
}

static wheel_bundle *assign_wheel_lanes(const batch *b, wheel_bundle *bundle, void *spare)
{
    const group *g = &b->groups[GROUP_WHEELS];
    for (uint32_t at = 0, count; at < g->count; at += count, bundle++) {
        count = bundle_length(g->items + at, g->count - at, LANES);
        wheel_lanes *lanes = &bundle->lanes;
        point_at_records(&lanes->rigs, g->items + at, count, spare);
        point_at_bodies(&lanes->chassis, b, g->items + at, count, 0);
        for (int i = 0; i < 4; i++)
            lanes->ground_moves[i] = point_at_bodies(&lanes->grounds[i], b, g->items + at, count, 1 + i);
    }
    return bundle;
}

static void assign_lanes(bundles *all, const batch *b)
{
    spares *spare = &all->spare;
    memset(spare, 0, sizeof *spare);
    for (int i = 0; i < PATCH_POINTS; i++)
        spare->manifold.points[i].w = NO_POINT;
    spare->joint.limits = (quad){0, 1, 1, 0};

    all->joints = b->bundles;
    all->joints_end = assign_pair_lanes(b, GROUP_JOINTS, b->bundles, sizeof(joint_bundle), &spare->joint);
    all->wheels = (wheel_bundle *)all->joints_end;
    all->wheels_end = assign_wheel_lanes(b, all->wheels, spare->rig);
    all->pairs = (contact_bundle *)all->wheels_end;
    all->statics =
        assign_pair_lanes(b, GROUP_PAIRS, (char *)all->pairs, sizeof(contact_bundle), &spare->manifold);
    all->statics_end =
        assign_pair_lanes(b, GROUP_STATIC, (char *)all->statics, sizeof(contact_bundle), &spare->manifold);
}

static void prepare_all(const bundles *all, const sub_steps *steps)
{
    for (joint_bundle *j = all->joints; j < all->joints_end; j++)
        prepare_joints(j, steps);
    for (wheel_bundle *w = all->wheels; w < all->wheels_end; w++)
        prepare_wheels(w, steps);
    for (contact_bundle *c = all->pairs; c < all->statics; c++)
        prepare_contacts(c, true);
    for (contact_bundle *c = all->statics; c < all->statics_end; c++)
        prepare_contacts(c, false);
}

static void warm_start_all(const bundles *all, const batch *b, const sub_steps *steps)
{
    for (joint_bundle *j = all->joints; j < all->joints_end; j++)
        warm_start_joints(j);
    for (wheel_bundle *w = all->wheels; w < all->wheels_end; w++)
        warm_start_wheels(w, steps);
    if (b->meters)
        note_velocities(b);
    for (contact_bundle *c = all->pairs; c < all->statics; c++)
        warm_start_contacts(c, true);
    for (contact_bundle *c = all->statics; c < all->statics_end; c++)
        warm_start_contacts(c, false);
    if (!b->meters)
        return;
    limit_warm_start(b);
    for (contact_bundle *c = all->pairs; c < all->statics_end; c++)
        scale_warm_start(c);
}

static void solve_all(const bundles *all, const sub_steps *steps)
{
    for (joint_bundle *j = all->joints; j < all->joints_end; j++)
        solve_joints(j, steps, &steps->joint);
    for (contact_bundle *c = all->pairs; c < all->statics; c++)
        solve_contacts(c, steps, true);
    for (contact_bundle *c = all->statics; c < all->statics_end; c++)
        solve_contacts(c, steps, false);
}

static void relax_all(const bundles *all, const sub_steps *steps, bool ends_tick)
{
    for (joint_bundle *j = all->joints; j < all->joints_end; j++) {
        break_strained_joints(j);
        measure_joints(j);
        solve_joints(j, steps, NULL);
    }
    for (contact_bundle *c = all->pairs; c < all->statics; c++)
        relax_contacts(c, steps, ends_tick, true);
    for (contact_bundle *c = all->statics; c < all->statics_end; c++)
        relax_contacts(c, steps, ends_tick, false);
}

static void finish_all(const bundles *all)
{
    for (joint_bundle *j = all->joints; j < all->joints_end; j++)
        store_joint_impulses(j);
    for (wheel_bundle *w = all->wheels; w < all->wheels_end; w++)
        finish_wheels(w);
    for (contact_bundle *c = all->pairs; c < all->statics_end; c++)
        store_contact_impulses(c);
}

// After finish_all, so that the next tick doesn't start from a bounce.
static void begin_bounce(const bundles *all, const batch *b, const sub_steps *steps)
{
    note_velocities(b);
    for (contact_bundle *c = all->pairs; c < all->statics_end; c++)
        aim_bounces(c, steps);
}

// Every row takes part, so that what is struck pushes back with all that holds it.
static void bounce_all(const bundles *all, const sub_steps *steps)
{
    for (int pass = 0; pass < BOUNCE_PASSES; pass++) {
        for (joint_bundle *j = all->joints; j < all->joints_end; j++)
            solve_joints(j, steps, NULL);
        for (contact_bundle *c = all->pairs; c < all->statics; c++)
            bounce_contacts(c, steps, true);
        for (contact_bundle *c = all->statics; c < all->statics_end; c++)
            bounce_contacts(c, steps, false);
    }
}

static void accelerate_all(const batch *b, const sub_steps *steps)
{
    for (uint32_t i = 0; i < b->body_count; i += LANES)
        accelerate(b->bodies + i, steps);
}

static void advance_all(const batch *b, const sub_steps *steps)
{
    for (uint32_t i = 0; i < b->body_count; i += LANES)
        advance(b->bodies + i, steps);
}

// Once the wheels are solved.
static void finish_sub_step(const bundles *all, const batch *b, const sub_steps *steps, bool ends_tick)
{
    for (uint32_t pass = 0; pass < b->passes; pass++)
        solve_all(all, steps);
    advance_all(b, steps);
    relax_all(all, steps, ends_tick);
}

static void sub_step(const bundles *all, const batch *b, const sub_steps *steps, bool ends_tick)
{
    accelerate_all(b, steps);
    warm_start_all(all, b, steps);
    // A tyre's rows are a model of it, which a second pass would change.
    for (wheel_bundle *w = all->wheels; w < all->wheels_end; w++)
        solve_wheels(w, steps);
    finish_sub_step(all, b, steps, ends_tick);
}

static void run_kernel(const batch *b)
{
    assert(b->body_count % LANES == 0 && (uintptr_t)b->bundles % 64 == 0);
    // A copy, which the compiler can tell that no store changes.
    const sub_steps steps = *b->steps;
    bundles all;
    assign_lanes(&all, b);
    prepare_all(&all, &steps);
    for (uint32_t step = 1; step <= steps.count; step++)
        sub_step(&all, b, &steps, step == steps.count);
    finish_all(&all);
    if (!b->bounces)
        return;
    begin_bounce(&all, b, &steps);
    bounce_all(&all, &steps);
    limit_bounce(b);
}

#define KERNEL(run, next)                                                                                    \
    {                                                                                                        \
        LANES, {sizeof(joint_bundle), sizeof(wheel_bundle), sizeof(contact_bundle), sizeof(contact_bundle)}, \
            run, next                                                                                        \
    }
