// Finds each awake body's manifolds, and wakes what they touch.
//
// A pair of bodies belongs to the one with the higher id, and any other pair to its body. So each body's
// manifolds, in the order of the broad phase, are a run of the table of contacts.
#include "sim/dynamics/manifolds.h"

#include "sim/world/gravity.h"
#include <string.h>

// A blow is followed across this many gaps between bodies in one tick.
#define KNOCK_ROUNDS 8
// The neighbours that all rounds together may look at again: so many for each awake body, and some more.
#define KNOCK_WORK_A_BODY 16
#define KNOCK_WORK 4096

static void link_car(orr_world *world, uint32_t row, body_tick *tick)
{
    wheel_link *link = tick->link;
    *link = (wheel_link){0};
    link_wheels(world, row, link);
    tick->force = quad_of(link->force, 0);
    tick->torque = quad_of(link->torque, 0);
    tick->restless = link->restless;
    for (int i = 0; i < 4; i++) {
        tick->held |= link->grounds[i] != NULL;
        tick->wakes |= is_body(link->grounds[i]) && world->bodies[link->grounds[i]->row].asleep;
    }
}

static void begin_body(orr_world *world, uint32_t row)
{
    body *b = &world->bodies[row];
    const collider *self = &world->broad.bodies[row];
    body_tick *tick = &world->dynamics->ticks[row];
    vec3 local_center = solid_of(world, b)->mass.center;
    tick->center = point_to_world(self, local_center);
    tick->inner_radius = (float)inner_radius(self->shape, local_center);
    tick->parent = tick->last = row;
    tick->wakes = tick->squeezed = tick->hit = tick->held = tick->restless = false;
    tick->level_overlap = 0;
    tick->force = tick->torque = (quad){0};

    // Taken where the body is in the middle sub-step. Anywhere else, an orbit would gain or lose energy.
    double middle = (world->dt - world->dynamics->steps.h) / 2;
    gravity g = gravity_at(world, self, add_scaled(tick->center, b->velocity, middle), &b->planet);
    tick->gravity = quad_of(scale(g.up, -g.strength), magnitude(g.strength) * square(world->dt) / 2);
    if (tick->link)
        link_car(world, row, tick);
}

// The bodies at `first`..`end` of the awake list.
typedef struct wave {
    orr_world *world;
    uint32_t first, end;
} wave;

static void find_in_chunks(void *context, uint32_t begin, uint32_t end)
{
    const wave *w = context;
    dynamics *d = w->world->dynamics;
    const broad_phase *broad = &w->world->broad;
    for (uint32_t chunk = begin; chunk < end; chunk++) {
        uint32_t first = w->first + chunk * CHUNK_BODIES;
        uint32_t count = w->end - first < CHUNK_BODIES ? w->end - first : CHUNK_BODIES;
        finder f = start_finder(w->world, d->awake[first], d->manifolds + (size_t)first * MANIFOLDS_A_BODY,
                                count * MANIFOLDS_A_BODY);
        for (uint32_t i = first; i < first + count; i++) {
            if (i > first && d->awake[i] < d->awake[i - 1])
                f = start_finder(w->world, d->awake[i], f.room, (uint32_t)(f.room_end - f.room));
            if (i + 2 < first + count && broad->triangles.started) {
                expect_search(broad, &broad->bodies[d->awake[i + 2]]);
                expect_triangles(broad, &broad->bodies[d->awake[i + 1]]);
            }
            begin_body(w->world, d->awake[i]);
            find_manifolds(&f, d->awake[i]);
            f.tick->crowded = f.crowded;
        }
    }
}

// If even the shared room is full, the body keeps what did fit.
static void find_again(orr_world *world, uint32_t row)
{
    dynamics *d = world->dynamics;
    body_tick *tick = &d->ticks[row];
    uint32_t room = world->def.limits.contacts - d->spill_count;
    if (room > tick->manifold_count) {
        finder f = start_finder(world, row, d->spill + d->spill_count, room);
        find_manifolds(&f, row);
        d->spill_count += tick->manifold_count;
    }
    tick->squeezed |= tick->spilled;
}

static void wake_other(orr_world *world, const collider *other)
{
    dynamics *d = world->dynamics;
    if (is_body(other) && world->bodies[other->row].asleep)
        d->awake_count += wake_island(world, other->row, d->awake + d->awake_count);
}

// A manifold with a sleeper of a higher id has done its job once that wakes and finds the pair itself.
static void wake_touched(orr_world *world, uint32_t row)
{
    body_tick *tick = &world->dynamics->ticks[row];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tick->manifold_count; i++) {
        const manifold *m = &tick->manifolds[i];
        wake_other(world, m->other);
        if (m->other_row == NO_ROW || m->other_row < row)
            tick->manifolds[kept++] = *m;
    }
    tick->manifold_count = kept;
    for (int i = 0; tick->link && i < 4; i++)
        wake_other(world, tick->link->grounds[i]);
}

static void find_wave(orr_world *world, uint32_t first, uint32_t end)
{
    dynamics *d = world->dynamics;
    for (uint32_t i = first; i < end; i++) {
        uint32_t row = d->awake[i];
        bool is_car = world->broad.bodies[row].kind == COLLIDER_CAR;
        d->ticks[row].link = is_car ? &d->links[d->link_count++] : NULL;
    }
    parallel_for(world, find_in_chunks, &(wave){world, first, end},
                 (end - first + CHUNK_BODIES - 1) / CHUNK_BODIES, 2);
    for (uint32_t i = first; i < end; i++)
        if (d->ticks[d->awake[i]].spilled)
            find_again(world, d->awake[i]);
    for (uint32_t i = first; i < end; i++)
        if (d->ticks[d->awake[i]].wakes)
            wake_touched(world, d->awake[i]);
}

// In the shared room, and then back in its own if they fit there. If the shared room is full, the old ones
// stay.
// Returns how many neighbours it looked at.
static uint32_t find_after_knock(orr_world *world, uint32_t row)
{
    dynamics *d = world->dynamics;
    body_tick *tick = &d->ticks[row], before = *tick;
    finder f =
        start_finder(world, row, d->spill + d->spill_count, world->def.limits.contacts - d->spill_count);
    find_manifolds(&f, row);
    if (tick->spilled)
        *tick = before;
    else if (tick->manifold_count > before.manifold_count)
        d->spill_count += tick->manifold_count;
    else
        tick->manifolds = memcpy(before.manifolds, tick->manifolds, tick->manifold_count * sizeof(manifold));
    return f.neighbour_count;
}

static void find_outdated(orr_world *world, int64_t *work_left)
{
    dynamics *d = world->dynamics;
    uint32_t count = d->awake_count;
    for (uint32_t i = 0; i<count && * work_left> 0; i++)
        if (d->knocks[d->awake[i]].outdates_manifolds)
            *work_left -= find_after_knock(world, d->awake[i]);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = d->awake[i];
        if (d->knocks[row].outdates_manifolds && d->ticks[row].wakes)
            wake_touched(world, row);
        d->knocks[row].outdates_manifolds = false;
    }
}

void find_contacts(orr_world *world)
{
    dynamics *d = world->dynamics;
    uint32_t at_first = d->awake_count;
    d->link_count = d->spill_count = 0;
    d->any_knock = false;
    int64_t work_left = KNOCK_WORK + (int64_t)KNOCK_WORK_A_BODY * at_first;
    for (uint32_t round = 0, first = 0;; round++) {
        for (uint32_t end; first < d->awake_count; first = end) {
            end = d->awake_count;
            find_wave(world, first, end);
        }
        if (round == KNOCK_ROUNDS || work_left <= 0 || !foresee_knocks(world))
            break;
        find_outdated(world, &work_left);
    }
    if (d->awake_count > at_first)
        list_awake(world);
}
