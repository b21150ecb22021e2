// Groups awake bodies into islands, and islands into batches.
#include <assert.h>

#include "sim/dynamics/scratch.h"

static uint32_t island_of(body_tick *ticks, uint32_t row)
{
    while (ticks[row].parent != row)
        row = ticks[row].parent = ticks[ticks[row].parent].parent;
    return row;
}

static void unite(body_tick *ticks, uint32_t a, uint32_t b)
{
    a = island_of(ticks, a);
    b = island_of(ticks, b);
    ticks[a > b ? a : b].parent = a > b ? b : a;
}

// Keeps what it can of one body's manifolds: all those with the level that fit, and then those with bodies.
static void refuse_manifolds(body_tick *tick, uint32_t *level_room, uint32_t *body_room)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tick->manifold_count; i++) {
        uint32_t *room = tick->manifolds[i].other_row == NO_ROW ? level_room : body_room;
        if (*room > 0) {
            --*room;
            tick->manifolds[kept++] = tick->manifolds[i];
        }
    }
    tick->squeezed |= kept < tick->manifold_count;
    tick->manifold_count = kept;
}

// When the table is full, pairs of bodies go before pairs with the level, and higher ids before lower.
static void fit_contacts(orr_world *world)
{
    dynamics *d = world->dynamics;
    uint32_t total = 0, with_level = 0, limit = world->def.limits.contacts;
    for (uint32_t i = 0; i < d->awake_count; i++)
        total += d->ticks[d->awake[i]].manifold_count;
    if (total <= limit)
        return;
    for (uint32_t i = 0; i < d->awake_count; i++) {
        const body_tick *tick = &d->ticks[d->awake[i]];
        for (uint32_t m = 0; m < tick->manifold_count; m++)
            with_level += tick->manifolds[m].other_row == NO_ROW;
    }
    uint32_t level_room = with_level < limit ? with_level : limit, body_room = limit - level_room;
    for (uint32_t i = 0; i < d->awake_count; i++)
        refuse_manifolds(&d->ticks[d->awake[i]], &level_room, &body_room);
}

static void build_islands(orr_world *world)
{
    dynamics *d = world->dynamics;
    uint32_t contacts = 0;
    for (uint32_t i = 0; i < d->awake_count; i++) {
        uint32_t row = d->awake[i];
        body_tick *tick = &d->ticks[row];
        tick->first_contact = contacts;
        contacts += tick->manifold_count;
        tick->held |= tick->manifold_count > 0;
        for (uint32_t m = 0; m < tick->manifold_count; m++)
            if (tick->manifolds[m].other_row != NO_ROW)
                unite(d->ticks, row, tick->manifolds[m].other_row);
        for (int w = 0; tick->link && w < 4; w++)
            if (is_body(tick->link->grounds[w]))
                unite(d->ticks, row, tick->link->grounds[w]->row);
    }
    assert(contacts <= world->def.limits.contacts);
    world->tables[TABLE_CONTACTS].count = contacts;
    for (const joint_tick *j = d->joints; j < d->joints + d->joint_count; j++) {
        d->ticks[j->body_row].held = true;
        if (is_body(j->a) && is_body(j->b))
            unite(d->ticks, j->a->row, j->b->row);
    }
}

// Links each island's bodies, and leaves its weight in the `place` of its lowest row.
static void weigh_islands(dynamics *d)
{
    for (uint32_t i = 0; i < d->awake_count; i++) {
        uint32_t row = d->awake[i];
        body_tick *tick = &d->ticks[row];
        assert(tick->parent <= row && (i == 0 || d->awake[i - 1] < row));
        // Parents are lower rows, which already point at their island's lowest.
        tick->parent = d->ticks[tick->parent].parent;
        body_tick *island = &d->ticks[tick->parent];
        tick->place = 0;
        island->place += tick->link ? CAR_WEIGHT : 1;
        island->held |= tick->held;
        d->ticks[island->last].next = row;
        tick->next = NO_ROW;
        island->last = row;
    }
}

typedef struct open_batch {
    uint32_t index, weight;
} open_batch;

static void fill_batches(dynamics *d)
{
    open_batch open_batches[EFFORT_DIRECT + 1][2] = {{{0}}};
    d->batch_count = 0;
    for (uint32_t i = 0; i < d->awake_count; i++) {
        body_tick *tick = &d->ticks[d->awake[i]];
        if (tick->parent == d->awake[i]) {
            open_batch *open = &open_batches[tick->effort][tick->bounces];
            if (open->weight == 0 || open->weight >= BATCH_WEIGHT || tick->effort == EFFORT_DIRECT) {
                *open = (open_batch){d->batch_count++};
                d->batches[open->index] = (batch_plan){.effort = tick->effort, .bounces = tick->bounces};
            }
            open->weight += tick->place;
            tick->place = open->index;
        }
        tick->place = d->ticks[tick->parent].place;
        batch_plan *plan = &d->batches[tick->place];
        plan->body_count++;
        plan->car_count += tick->link != NULL;
        plan->manifold_count += tick->manifold_count;
    }
    for (uint32_t i = 0; i < d->joint_count; i++)
        d->batches[d->ticks[d->joints[i].body_row].place].joint_count++;
}

// Each batch gets its bodies and joints in order of id.
static void list_batches(dynamics *d)
{
    batch_plan next = {0};
    for (batch_plan *plan = d->batches; plan < d->batches + d->batch_count; plan++) {
        plan->first_body = next.first_body;
        plan->first_joint = next.first_joint;
        plan->memory_offset = next.memory_offset;
        next.first_body += plan->body_count;
        next.first_joint += plan->joint_count;
        next.memory_offset += batch_memory_for(plan);
        plan->body_count = plan->joint_count = 0;
    }
    assert(next.first_body == d->awake_count && next.first_joint == d->joint_count);
    for (uint32_t i = 0; i < d->awake_count; i++) {
        batch_plan *plan = &d->batches[d->ticks[d->awake[i]].place];
        d->batch_rows[plan->first_body + plan->body_count++] = d->awake[i];
    }
    for (uint32_t i = 0; i < d->joint_count; i++) {
        batch_plan *plan = &d->batches[d->ticks[d->joints[i].body_row].place];
        d->batch_joints[plan->first_joint + plan->joint_count++] = d->joints[i];
    }
}

void plan_batches(orr_world *world)
{
    fit_contacts(world);
    build_islands(world);
    weigh_islands(world->dynamics);
    choose_efforts(world);
    fill_batches(world->dynamics);
    list_batches(world->dynamics);
}
