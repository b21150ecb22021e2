// The calls that read and write what outlives a hook: fields and timers.
#include "sim/math/hints.h"
#include "sim/rules/calls.h"
#include "sim/rules/events.h"
#include "sim/rules/fields.h"
#include "sim/rules/timers.h"

static const char *find_field(rules *r, const uint64_t *values, const declared_field **field)
{
    if (values[1] - 1 >= r->field_count)
        return bad_handle;
    *field = &r->fields[values[1] - 1];
    if (values[2] < (*field)->about.count)
        return NULL;
    r->subject = (*field)->about.name;
    return "has no number at that index";
}

// If the table has another count of rows than `before`, it has moved those from the entity's on.
static const char *pay_for_rows(rules *r, table_id id, uint32_t before, orr_id entity)
{
    uint32_t count = row_count(r->world, id);
    return count == before ||
                   wasm_spend(r->instance,
                              MOVE_ROWS_FUEL + (count - first_row_from(r->world, id, entity)) / ROWS_A_FUEL)
               ? NULL
               : wasm_no_fuel;
}

static const char *get(rules *r, uint64_t *values)
{
    const declared_field *field;
    const char *trap = find_field(r, values, &field);
    if (trap)
        return trap;
    const double *stored = cached_value(r, (orr_id)values[0], field, (uint32_t)values[2]);
    return give_number(values,
                       stored ? *stored : get_value(r, (orr_id)values[0], field, (uint32_t)values[2]));
}

NEVER_INLINE static const char *set_uncached(rules *r, const uint64_t *values, const declared_field *field)
{
    uint32_t rows = row_count(r->world, TABLE_FIELDS);
    orr_error error;
    orr_status status =
        set_value(r, (orr_id)values[0], field, (uint32_t)values[2], number_of(values[3]), &error);
    // An entity may have gone since its id was stored, and a predictor lacks most.
    return status == ORR_OK || status == ORR_NO_ENTITY
               ? pay_for_rows(r, TABLE_FIELDS, rows, (orr_id)values[0])
               : trap_with(r, &error);
}

ALL_INLINE static const char *set(rules *r, uint64_t *values)
{
    const declared_field *field;
    const char *trap = find_field(r, values, &field);
    if (trap)
        return trap;
    if (!fits_field(&field->about, number_of(values[3]))) {
        r->subject = field->about.name;
        return "can't hold the value that it is set to";
    }
    double *stored = cached_value(r, (orr_id)values[0], field, (uint32_t)values[2]);
    if (!stored)
        return set_uncached(r, values, field);
    *stored = number_of(values[3]) + 0.0; // as set_value does
    return NULL;
}

static const char *schedule(rules *r, uint64_t *values)
{
    if (!is_game_event(r, values[0]))
        return bad_handle;
    int32_t ticks = (int32_t)values[2];
    uint32_t rows = row_count(r->world, TABLE_TIMERS);
    return set_timer(r, (orr_id)values[1], (uint32_t)values[0] - FIRST_GAME_EVENT,
                     ticks > 0 ? (uint32_t)ticks : 0)
               ? pay_for_rows(r, TABLE_TIMERS, rows, (orr_id)values[1])
               : "there are more than 65536 timers";
}

static const char *ticks_left(rules *r, uint64_t *values)
{
    return is_game_event(r, values[0])
               ? give_int(values, timer_ticks(r, (orr_id)values[1], (uint32_t)values[0] - FIRST_GAME_EVENT))
               : bad_handle;
}

static const char *now(rules *r, uint64_t *values)
{
    return give_number(values, (double)tick_in_progress(r));
}

static const char *tick_rate(rules *r, uint64_t *values)
{
    return give_int(values, r->world->def.tick_rate);
}

static const char *is_predicting(rules *r, uint64_t *values)
{
    return give_int(values, r->world->predicted != 0);
}

const rules_call state_calls[] = {
    {"get_at", "number", "int entity, int field, int index", IN_PLAY, 4, get,
     "One number of a field. Entity 0 is the room. One that lacks the field, or is gone, has its initial "
     "value."},
    {"set_at", "", "int entity, int field, int index, number value", IN_PLAY, 4, set,
     "Sets it, unless the entity is gone. A value that the field's type can't hold is a trap."},
    {"schedule", "", "int type, int entity, int ticks", IN_PLAY, MOVE_ROWS_FUEL, schedule,
     "Has one of the game's events happen to an entity or the room, as the tick that many from now begins. "
     "It "
     "replaces their timer for that event, and 0 ticks cancels it."},
    {"ticks_left", "int", "int type, int entity", IN_PLAY, 20, ticks_left,
     "Of such a timer, or 0 if it is not set."},
    {"now", "number", "", IN_PLAY, 4, now, "The tick that is being made, from 1."},
    {"is_predicting", "bool", "", IN_PLAY, 4, is_predicting,
     "Whether a client's predictor runs this hook. Leave to the server what a client can't judge, such as a "
     "hit."},
    {"tick_rate", "int", "", IN_ANY, 4, tick_rate, "Ticks a second."},
    {0},
};
