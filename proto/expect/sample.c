#include "proto/expect/sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct sentence {
    char *text;
    size_t capacity;
    const scenario *plan;
} sentence;

bool condition_holds(const condition *wanted, double value)
{
    return wanted->inclusive ? value >= wanted->min && value <= wanted->max
                             : value > wanted->min && value < wanted->max;
}

PRINTF_LIKE(2, 3) static void say(const sentence *line, const char *format, ...)
{
    size_t length = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + length, line->capacity - length, format, arguments);
    va_end(arguments);
}

static void say_ref(const sentence *line, const char *before, entity_ref ref)
{
    if (ref.name)
        say(line, "%s%s", before, ref.name);
    else if (ref.id)
        say(line, "%sentity %u", before, ref.id);
}

static void say_field_value(const sentence *line, const condition *wanted, double value)
{
    const orr_rule_field *field = &line->plan->rules.fields[wanted->field];
    entity_ref held = wanted->entity;
    if (field->type == ORR_VALUE_ENTITY && value != HOLDS_WANTED_ENTITY)
        held = (entity_ref){.id = (orr_id)value};
    if (field->type == ORR_VALUE_ENTITY && (held.name || held.id))
        say_ref(line, " ", held);
    else if (field->type == ORR_VALUE_ENTITY)
        say(line, " nobody");
    else if (field->type == ORR_VALUE_BOOL)
        say(line, " %s", value != 0 ? "true" : "false");
    else if (field->choices)
        say(line, " %s", field->choices[(int)value]);
    else
        say(line, " %.15g", value);
}

static void say_subject(const sentence *line, const condition *wanted)
{
    const orr_rule_field *field =
        wanted->what == MEASURE_FIELD ? &line->plan->rules.fields[wanted->field] : NULL;
    say(line, " %s", field ? field->name : measures[wanted->what].key);
    if (field && field->count > 1)
        say(line, "[%u]", wanted->index);
}

static bool names_entity(const condition *wanted)
{
    return wanted->what != MEASURE_FIELD && measures[wanted->what].type == MEASURED_ENTITY;
}

static void say_measured(const sentence *line, measure what, double value)
{
    const char *planet =
        measures[what].type == MEASURED_PLANET ? line->plan->planet_labels[(int)value].name : NULL;
    if (measures[what].type == MEASURED_FLAG)
        say(line, " %s", value != 0 ? "true" : "false");
    else if (measures[what].type == MEASURED_CHOICE || planet)
        say(line, " %s", planet ? planet : measures[what].choices[(int)value]);
    else
        say(line, " %.6g", value);
}

static void say_value(const sentence *line, const condition *wanted, double value)
{
    if (wanted->what == MEASURE_FIELD)
        say_field_value(line, wanted, value);
    else if (wanted->what == MEASURE_EVENT && value >= FIRST_GAME_EVENT)
        say(line, " %s", line->plan->rules.event_names[(int)value - FIRST_GAME_EVENT]);
    else
        say_measured(line, wanted->what, value);
}

static void say_condition(const sentence *line, const expectation *expected, const condition *wanted)
{
    say_subject(line, wanted);
    if (wanted->what == MEASURE_DISTANCE)
        say_ref(line, " to ", expected->to_entity);
    if (names_entity(wanted))
        say_ref(line, " ", wanted->entity);
    else if (wanted->min == wanted->max)
        say_value(line, wanted, wanted->min);
    else if (wanted->inclusive)
        say(line, " from %.6g to %.6g", wanted->min, wanted->max);
    if (!wanted->inclusive && isfinite(wanted->min))
        say(line, " above %.6g", wanted->min);
    if (!wanted->inclusive && isfinite(wanted->max))
        say(line, "%s below %.6g", isfinite(wanted->min) ? " and" : "", wanted->max);
    if (wanted->what == MEASURE_EVENT)
        say_ref(line, " with ", expected->other);
}

static void say_ticks(const sentence *line, const expectation *expected)
{
    static const char *const how_often[] = {
        [EXPECT_BY] = "some", [EXPECT_ALWAYS] = "every", [EXPECT_NEVER] = "no"};
    if (expected->timing == EXPECT_AT || (expected->timing == EXPECT_BY && expected->first == 1)) {
        say(line, " %s tick %" PRIu64, timing_names[expected->timing], expected->last);
        return;
    }
    say(line, " at %s tick", how_often[expected->timing]);
    if (expected->last != END_OF_RUN)
        say(line, " from %" PRIu64 " to %" PRIu64, expected->first, expected->last);
}

static void say_wanted(const sentence *line, const expectation *expected)
{
    say(line, ": wanted");
    say_ref(line, " ", expected->entity);
    for (uint32_t i = 0; i < expected->condition_count; i++) {
        say(line, "%s", i ? "," : "");
        say_condition(line, expected, &expected->conditions[i]);
    }
    say_ticks(line, expected);
}

static void say_finding(const sentence *line, const condition *wanted, double value)
{
    if (wanted->what == MEASURE_EVENT) {
        say(line, value == wanted->min ? " it happened" : " it did not happen");
    } else if (isnan(value)) {
        say(line, " there was no");
        say_subject(line, wanted);
        say(line, " to measure");
    } else if (names_entity(wanted)) {
        say(line, " it was %s%s", value == wanted->min ? "" : "not ", measures[wanted->what].key);
        say_ref(line, " ", wanted->entity);
    } else {
        say_subject(line, wanted);
        say(line, " was");
        say_value(line, wanted, value);
    }
}

static void say_found(const sentence *line, const expectation *expected, const sample *found)
{
    say(line, "; at %stick %" PRIu64, expected->timing == EXPECT_BY ? "its nearest, " : "", found->tick);
    const char *separator = ",";
    for (uint32_t i = 0; i < expected->condition_count; i++) {
        const condition *wanted = &expected->conditions[i];
        if (expected->timing == EXPECT_NEVER || !condition_holds(wanted, found->values[i])) {
            say(line, "%s", separator);
            say_finding(line, wanted, found->values[i]);
            separator = " and";
        }
    }
    if (found->culprit[0] && expected->timing == EXPECT_NEVER)
        say(line, " (%s)", found->culprit);
}

void describe_outcome(const scenario *plan, uint32_t index, const sample *found, uint64_t tick, char *text,
                      size_t capacity)
{
    const expectation *expected = &plan->expectations[index];
    const sentence line = {text, capacity, plan};
    snprintf(text, capacity, "expect[%u]", index);
    if (expected->name)
        say(&line, " \"%s\"", expected->name);
    say_wanted(&line, expected);
    if (found)
        say_found(&line, expected, found);
    else
        say(&line, "; the run ended at tick %" PRIu64, tick);
    make_printable(text);
}
