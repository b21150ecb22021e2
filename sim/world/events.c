#include <assert.h>
#include <stdlib.h>

#include "sim/world/world.h"

// Besides its buttons: growing, getting out of a car and into another, being knocked down, crushed and
// getting up.
#define OTHER_EVENTS_A_PLAYER 7

// The most that one command and then one step can cause. Either may take every joint with it, and
// one that breaks is reported twice.
static uint32_t most_new_events(const orr_limits *limits)
{
    return limits->players * (ORR_GAME_BUTTON_COUNT + OTHER_EVENTS_A_PLAYER) + 2 * limits->occupants +
           limits->bodies + 2 * limits->joints + MAX_HITS_A_TICK + OTHER_EVENTS_A_PLAYER + ORR_MAX_SEATS;
}

bool make_room_for_events(orr_world *world)
{
    event_list *events = &world->events;
    uint32_t most = most_new_events(&world->def.limits);
    if (events->capacity - events->count >= most)
        return true;
    size_t capacity = (size_t)most + 2 * (size_t)events->count + 256;
    orr_event *items =
        capacity < INT32_MAX / sizeof *items ? realloc(events->items, capacity * sizeof *items) : NULL;
    if (!items)
        return false;
    events->items = items;
    events->capacity = (uint32_t)capacity;
    return true;
}

void drop_reported_events(orr_world *world)
{
    if (world->events.reported)
        orr_clear_events(world);
}

void orr_report_releases(orr_world *world, bool report)
{
    world->events.keeps_releases = report;
}

void report_events(orr_world *world)
{
    event_list *events = &world->events;
    events->reported = true;
    if (events->keeps_releases)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < events->count; i++)
        if (events->items[i].type != ORR_EVENT_RELEASE)
            events->items[kept++] = events->items[i];
    events->count = kept;
}

void emit_event(orr_world *world, orr_event event)
{
    assert(world->events.count < world->events.capacity);
    if (event.def)
        keep_definition(&world->definitions, (definition *)event.def);
    world->events.items[world->events.count++] = event;
}

const orr_event *orr_events(const orr_world *world, uint32_t *count)
{
    *count = world->events.count;
    return world->events.items;
}

void orr_clear_events(orr_world *world)
{
    event_list *events = &world->events;
    for (uint32_t i = 0; events->has_texts && i < events->count; i++)
        free((void *)events->items[i].text);
    events->count = 0;
    events->reported = events->has_texts = false;
}
