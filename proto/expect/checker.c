#include "proto/expect/checker.h"

#include "proto/base/vector.h"
#include "proto/expect/observe.h"
#include "proto/expect/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct watch {
    bool decided, failed, sampled;
    sample found; // the breach, or for `by`, the nearest miss so far
    trail past;
    double event_count;
    orr_id *occupants; // of its `inside` zone
    size_t occupant_count, occupant_capacity;
} watch;

struct checker {
    const match *game;
    const scenario *plan;
    watch *watches;
};

// One expectation at one tick.
typedef struct inspection {
    const match *game;
    const expectation *expected;
    watch *state;
    observation seen;
    orr_id culprit;
} inspection;

// By the event's own copy of the name, since its entity may be gone.
static bool is_meant(entity_ref ref, orr_id id, const char *name)
{
    return ref.name ? name && strcmp(ref.name, name) == 0 : !ref.id || ref.id == id;
}

static bool concerns(const expectation *expected, const match_event *event)
{
    const orr_event *what = &event->what;
    if (is_meant(expected->entity, what->entity, event->label.name) &&
        is_meant(expected->other, what->other, event->other_name))
        return true;
    // A hit is told once, from either side.
    return what->type == ORR_EVENT_HIT && is_meant(expected->entity, what->other, event->other_name) &&
           is_meant(expected->other, what->entity, event->label.name);
}

static const condition *find_condition(const expectation *expected, measure what)
{
    for (uint32_t i = 0; i < expected->condition_count; i++)
        if (expected->conditions[i].what == what)
            return &expected->conditions[i];
    return NULL;
}

static size_t find_occupant(const watch *state, orr_id id)
{
    size_t index = 0;
    while (index < state->occupant_count && state->occupants[index] != id)
        index++;
    return index;
}

static void track_occupants(watch *state, const match_record *record, entity_ref zone)
{
    for (const match_event *event = record->events; event && event < record->events + record->event_count;
         event++) {
        int32_t type = event->what.type;
        bool here = is_meant(zone, event->what.other, event->other_name);
        if (type == ORR_EVENT_ZONE_ENTER && here) {
            state->occupants = grow_array(state->occupants, &state->occupant_capacity,
                                          state->occupant_count + 1, sizeof(orr_id));
            state->occupants[state->occupant_count++] = event->what.entity;
        } else if (type == ORR_EVENT_DESPAWN && is_meant(zone, event->what.entity, event->label.name)) {
            state->occupant_count = 0;
        } else if ((type == ORR_EVENT_ZONE_EXIT && here) || type == ORR_EVENT_DESPAWN) {
            size_t index = find_occupant(state, event->what.entity);
            if (index < state->occupant_count)
                state->occupants[index] = state->occupants[--state->occupant_count];
        }
    }
}

static bool is_of_type(const orr_event *event, double wanted)
{
    return event->type == wanted ||
           (event->type == ORR_EVENT_GAME && FIRST_GAME_EVENT + event->rule_event == wanted);
}

static void measure_events(inspection *look, const condition *wanted)
{
    const match_record *record = match_last_record(look->game);
    // With a count, it is the count that decides.
    bool happened = find_condition(look->expected, MEASURE_EVENT_COUNT);
    for (uint32_t i = 0; i < record->event_count; i++) {
        if (is_of_type(&record->events[i].what, wanted->min) &&
            concerns(look->expected, &record->events[i])) {
            happened = true;
            look->state->event_count++;
            look->culprit = record->events[i].what.entity;
        }
    }
    look->seen.values[MEASURE_EVENT] = happened ? wanted->min : -1;
    look->seen.values[MEASURE_EVENT_COUNT] = look->state->event_count;
}

static void measure_distance(inspection *look)
{
    const expectation *expected = look->expected;
    orr_entity target = {.position = expected->to_point};
    bool found =
        expected->has_to_point ||
        orr_get_entity(match_world(look->game), match_resolve(look->game, expected->to_entity), &target);
    bool exists = look->seen.values[MEASURE_EXISTS] != 0;
    look->seen.values[MEASURE_DISTANCE] =
        found && exists ? vec3_length(vec3_sub(target.position, look->seen.position)) : NAN;
}

// `on` and `inside` are 1 or 0.
static void measure_all(inspection *look)
{
    const expectation *expected = look->expected;
    const condition *on = find_condition(expected, MEASURE_ON),
                    *event = find_condition(expected, MEASURE_EVENT);
    orr_id id = match_resolve(look->game, expected->entity);
    watch *state = look->state;
    observe(match_world(look->game), id, &state->past, &look->seen);
    if (expected->has_to_point || expected->to_entity.name || expected->to_entity.id)
        measure_distance(look);
    if (on && id)
        look->seen.values[MEASURE_ON] =
            look->seen.ground && look->seen.ground == match_resolve(look->game, on->entity);
    bool anyone = !expected->entity.name && !expected->entity.id;
    look->seen.values[MEASURE_INSIDE] = (anyone ? 0 : find_occupant(state, id)) < state->occupant_count;
    look->culprit = anyone && state->occupant_count ? state->occupants[0] : 0;
    if (event)
        measure_events(look, event);
    look->culprit = anyone ? look->culprit : 0;
}

static double measure_field(const inspection *look, const condition *wanted)
{
    const orr_world *world = match_world(look->game);
    const orr_rule_field *field = orr_get_rule_field(world, wanted->field);
    orr_entity holder = {0};
    double values[ORR_MAX_FIELD_NUMBERS];
    if (field->kinds && !(orr_get_entity(world, match_resolve(look->game, look->expected->entity), &holder) &&
                          field->kinds >> holder.kind & 1))
        return NAN;
    orr_get_values(world, holder.id, wanted->field, values);
    double value = values[wanted->index];
    if (field->type != ORR_VALUE_ENTITY)
        return value;
    orr_id id = wanted->entity.name ? match_resolve(look->game, wanted->entity) : wanted->entity.id;
    return value == id && (id || !wanted->entity.name) ? HOLDS_WANTED_ENTITY : value;
}

static sample take_sample(const inspection *look)
{
    sample taken = {.tick = match_last_record(look->game)->tick};
    for (uint32_t i = 0; i < look->expected->condition_count; i++) {
        const condition *wanted = &look->expected->conditions[i];
        double value = taken.values[i] =
            wanted->what == MEASURE_FIELD ? measure_field(look, wanted) : look->seen.values[wanted->what];
        if (condition_holds(wanted, value))
            continue;
        taken.unmet++;
        if (wanted->what == MEASURE_FIELD || measures[wanted->what].type == MEASURED_NUMBER)
            taken.shortfall += isnan(value) ? INFINITY : fmax(wanted->min - value, value - wanted->max);
    }
    const match_label *label = match_find_label(look->game, look->culprit);
    if (label && label->name)
        snprintf(taken.culprit, sizeof taken.culprit, "%s", label->name);
    else if (look->culprit)
        snprintf(taken.culprit, sizeof taken.culprit, "entity %u", look->culprit);
    return taken;
}

static void judge(const expectation *expected, watch *state, const sample *taken)
{
    bool met = !taken->unmet, last = taken->tick == expected->last;
    const sample *best = &state->found;
    bool nearer = !state->sampled || taken->unmet < best->unmet ||
                  (taken->unmet == best->unmet && taken->shortfall <= best->shortfall);
    if (expected->timing != EXPECT_BY || nearer)
        state->found = *taken;
    state->sampled = true;
    state->failed = expected->timing == EXPECT_NEVER ? met : !met && (last || expected->timing != EXPECT_BY);
    state->decided = state->failed || last || (met && expected->timing == EXPECT_BY);
}

void checker_update(checker *check)
{
    if (!check)
        return;
    const match_record *record = match_last_record(check->game);
    for (uint32_t i = 0; i < check->plan->expectation_count; i++) {
        const expectation *expected = &check->plan->expectations[i];
        const condition *inside = find_condition(expected, MEASURE_INSIDE);
        inspection look = {.game = check->game, .expected = expected, .state = &check->watches[i]};
        if (inside && !look.state->decided)
            track_occupants(look.state, record, inside->entity);
        if (look.state->decided || record->tick < expected->since)
            continue;
        measure_all(&look);
        if (record->tick >= expected->first) {
            sample taken = take_sample(&look);
            judge(expected, look.state, &taken);
        }
    }
}

checker *checker_create(const match *game)
{
    checker *check = allocate(1, sizeof *check);
    *check = (checker){.game = game, .plan = match_scenario(game)};
    check->watches = allocate(check->plan->expectation_count, sizeof *check->watches);
    checker_update(check);
    return check;
}

void checker_destroy(checker *check)
{
    for (uint32_t i = 0; check && i < check->plan->expectation_count; i++)
        free(check->watches[i].occupants);
    free(check ? check->watches : NULL);
    free(check);
}

uint32_t checker_count(const checker *check)
{
    return check ? check->plan->expectation_count : 0;
}

verdict checker_verdict(const checker *check, uint32_t index, char *line, size_t capacity)
{
    const watch *state = &check->watches[index];
    bool open_ended = check->plan->expectations[index].last == END_OF_RUN;
    if (!state->failed && (state->decided || (open_ended && state->sampled)))
        return VERDICT_HELD;
    describe_outcome(check->plan, index, state->failed ? &state->found : NULL,
                     match_last_record(check->game)->tick, line, capacity);
    return state->failed ? VERDICT_FAILED : VERDICT_UNDECIDED;
}
