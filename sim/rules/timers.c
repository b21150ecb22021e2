#include "sim/rules/timers.h"

#include "sim/rules/events.h"
#include "sim/rules/rows.h"

// `row` is where it is, or would go.
static timer *find_timer(const orr_world *world, orr_id entity, uint32_t event, uint32_t *row)
{
    timer *timers = world->tables[TABLE_TIMERS].rows;
    for (*row = first_row_from(world, TABLE_TIMERS, entity);
         *row < row_count(world, TABLE_TIMERS) && timers[*row].entity == entity; ++*row)
        if (timers[*row].event >= event)
            return timers[*row].event == event ? &timers[*row] : NULL;
    return NULL;
}

bool set_timer(rules *r, orr_id entity, uint32_t event, uint32_t ticks)
{
    uint32_t row, scope;
    timer *found = find_timer(r->world, entity, event, &row);
    if (ticks == 0) {
        close_rows(r->world, TABLE_TIMERS, row, row + (found != NULL));
        return true;
    }
    if (!found && !scope_of_entity(r->world, entity, &scope))
        return true;
    if (!found && free_rows(r->world, TABLE_TIMERS) == 0)
        return false;
    found = found ? found : open_rows(r->world, TABLE_TIMERS, row, 1);
    *found = (timer){entity, event, tick_in_progress(r) + ticks};
    return true;
}

uint32_t timer_ticks(const rules *r, orr_id entity, uint32_t event)
{
    uint32_t row;
    const timer *found = find_timer(r->world, entity, event, &row);
    uint64_t now = tick_in_progress(r);
    return !found || found->due <= now    ? 0
           : found->due - now > INT32_MAX ? INT32_MAX
                                          : (uint32_t)(found->due - now);
}

void fire_timers(rules *r)
{
    table *t = &r->world->tables[TABLE_TIMERS];
    timer *timers = t->rows;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        orr_event event = game_event(r, timers[i].event, timers[i].entity);
        if (timers[i].due > tick_in_progress(r) || !add_event(r->world, event, (wasm_bytes){0}))
            timers[kept++] = timers[i];
    }
    t->count = kept;
}
