// Hits as events, and contacts for a debug view.
#include "sim/dynamics/scratch.h"

// Makes `hit` this manifold's fastest point, if that is faster.
static void find_hit(const body_tick *tick, const manifold *m, orr_event *hit)
{
    for (int i = 0; i < PATCH_POINTS; i++) {
        if (lane_of(m->pushes, i) > 0 && lane_of(m->speeds, i) > hit->amount) {
            hit->amount = lane_of(m->speeds, i);
            hit->position = point_on_other(tick, m, &m->points[i]);
            hit->vector = vector_of(m->normal);
        }
    }
}

// One for each thing that it hit. Returns how many more the tick has room for.
static uint32_t report_hits_of(orr_world *world, uint32_t row, uint32_t room)
{
    const body_tick *tick = &world->dynamics->ticks[row];
    const manifold *end = tick->manifolds + tick->manifold_count;
    for (const manifold *m = tick->manifolds; m < end && room > 0;) {
        const collider *other = m->other;
        orr_event hit = {ORR_EVENT_HIT, world->bodies[row].owner, other->owner,
                         .amount = world->def.hit_speed};
        for (; m < end && m->other == other; m++)
            find_hit(tick, m, &hit);
        if (hit.amount > world->def.hit_speed && hit.entity != hit.other) {
            emit_event(world, hit);
            room--;
        }
    }
    return room;
}

void report_hits(orr_world *world)
{
    const dynamics *d = world->dynamics;
    uint32_t room = MAX_HITS_A_TICK;
    for (uint32_t i = 0; i < d->awake_count; i++)
        if (d->ticks[d->awake[i]].hit)
            room = report_hits_of(world, d->awake[i], room);
}

// A restore or a load changes the table and leaves the manifolds as they were.
static bool is_in_table(const orr_world *world, const manifold *m, uint32_t row)
{
    const contact *c = &world->contacts[row];
    return row < row_count(world, TABLE_CONTACTS) && c->part == m->part && c->impulse[0] == m->impulse.x &&
           c->impulse[1] == m->impulse.y && c->impulse[2] == m->impulse.z;
}

static orr_contact_point describe_point(const orr_world *world, const body_tick *tick, uint32_t index,
                                        int point)
{
    const manifold *m = &tick->manifolds[index];
    const contact *c = &world->contacts[tick->first_contact + index];
    return (orr_contact_point){
        orr_owner(world, c->b), orr_owner(world, c->a), point_on_other(tick, m, &m->points[point]),
        vector_of(m->normal),   -m->points[point].w,    lane_of(m->pushes, point)};
}

uint32_t orr_list_contacts(const orr_world *world, orr_contact_point *points, uint32_t capacity)
{
    const dynamics *d = world->dynamics;
    uint32_t count = 0;
    for (uint32_t i = 0; i < d->awake_count; i++) {
        const body_tick *tick = &d->ticks[d->awake[i]];
        for (uint32_t m = 0; m < tick->manifold_count; m++) {
            if (!is_in_table(world, &tick->manifolds[m], tick->first_contact + m))
                return 0;
            for (int p = 0; p < PATCH_POINTS && tick->manifolds[m].points[p].w < NO_POINT; p++, count++)
                if (count < capacity)
                    points[count] = describe_point(world, tick, m, p);
        }
    }
    return count;
}
