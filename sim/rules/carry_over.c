#include "sim/rules/carry_over.h"

#include <stdlib.h>
#include <string.h>

#include "sim/math/error.h"
#include "sim/rules/fields.h"

// A choice goes by its word, which may now stand elsewhere in the list.
static double carried_value(const orr_rule_field *from, const orr_rule_field *to, double value)
{
    for (uint32_t i = 0; i < to->choice_count; i++)
        if (strcmp(to->choices[i], from->choices[(uint32_t)value]) == 0)
            return i;
    return to->choices ? to->initial : value;
}

static void carry_field(const declared_field *from, const declared_field *to, const field_value *old,
                        field_value *new)
{
    uint32_t scope = old->slot >> SCOPE_SHIFT;
    if (from->slots[scope] == NO_SLOT || to->slots[scope] == NO_SLOT || from->about.type != to->about.type ||
        strcmp(from->about.name, to->about.name) != 0)
        return;
    for (uint32_t i = 0; i < from->about.count && i < to->about.count; i++)
        new[to->slots[scope] + i].value =
            carried_value(&from->about, &to->about, old[from->slots[scope] + i].value);
}

static orr_status carry_fields(const rules *from, const rules *to, orr_error *error)
{
    table *t = &from->world->tables[TABLE_FIELDS];
    const field_value *old = t->rows, *end = old + t->count;
    size_t count = 0;
    for (const field_value *block = old; block < end; block += from->scope_sizes[block->slot >> SCOPE_SHIFT])
        count += to->scope_sizes[block->slot >> SCOPE_SHIFT];
    if (count > t->capacity)
        return refuse(error, ORR_FULL, NULL, "its fields would be past their limit");
    field_value *rows = malloc((count + 1) * sizeof *rows), *new = rows;
    if (!rows)
        return out_of_memory(error);
    for (uint32_t scope; old < end; old += from->scope_sizes[scope], new += to->scope_sizes[scope]) {
        scope = old->slot >> SCOPE_SHIFT;
        fill_block(to, old->entity, scope, new);
        for (uint32_t i = 0; i < from->field_count; i++)
            for (uint32_t j = 0; j < to->field_count; j++)
                carry_field(&from->fields[i], &to->fields[j], old, new);
    }
    memcpy(t->rows, rows, count * sizeof *rows);
    t->count = (uint32_t)count;
    free(rows);
    return ORR_OK;
}

static int compare_timers(const void *left, const void *right)
{
    const timer *a = left, *b = right;
    return a->entity != b->entity ? (a->entity > b->entity) - (a->entity < b->entity)
                                  : (int)a->event - (int)b->event;
}

static void carry_timers(const rules *from, const rules *to)
{
    table *t = &from->world->tables[TABLE_TIMERS];
    timer *timers = t->rows;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        timer old = timers[i];
        for (uint32_t event = 0; event < to->event_count; event++)
            if (strcmp(to->events[event].name, from->events[old.event].name) == 0)
                timers[kept++] = (timer){old.entity, event, old.due};
    }
    t->count = kept;
    qsort(timers, kept, sizeof *timers, compare_timers);
}

orr_status carry_over(const rules *from, const rules *to, orr_error *error)
{
    if (carry_fields(from, to, error) != ORR_OK)
        return error->status;
    carry_timers(from, to);
    return ORR_OK;
}
