// JSON deltas that the host has parsed: see docs/protocol.md.
#include <string.h>

#include "clients/core/session.h"

typedef struct tracked {
    orr_id id;
    uint32_t layout;
    double numbers[]; // its row, and then its trend
} tracked;

void core_deltas_restart(core_deltas *deltas, const core_welcome *welcome)
{
    core_list_reset(&deltas->entities,
                    (uint32_t)(sizeof(tracked) + 2 * sizeof(double) * welcome->longest_row));
    deltas->open = false;
}

static bool is_reading(const orr_session *session)
{
    return session->deltas.open && !session->deltas.fault;
}

static uint32_t row_length(const orr_session *session, uint32_t layout)
{
    return ((const core_layout *)core_at(&session->welcome.layouts, layout))->count;
}

static bool are_within(const double *numbers, uint32_t count, double limit)
{
    bool within = true;
    for (uint32_t i = 0; i < count; i++)
        within &= magnitude(numbers[i]) <= limit;
    return within;
}

void orr_session_begin_delta(orr_session *session, double tick, uint32_t reset)
{
    core_deltas *deltas = &session->deltas;
    deltas->open = true;
    deltas->tick = tick;
    deltas->lead = NAN;
    deltas->fault = session->open ? NULL : "a delta came before the welcome";
    if (!reset || deltas->fault)
        return;
    deltas->entities.count = 0;
    deltas->fault = core_fields_unset_all(&session->fields, &session->past);
}

void orr_session_delta_remove(orr_session *session, uint32_t id)
{
    if (is_reading(session))
        core_remove(&session->deltas.entities, id);
}

void orr_session_delta_update(orr_session *session, const double *entry, uint32_t count)
{
    if (!is_reading(session))
        return;
    tracked *entity = count > 0 ? core_find(&session->deltas.entities, core_id_at(entry, 0)) : NULL;
    if (!entity || count - 1 > row_length(session, entity->layout) ||
        !are_within(entry, count, CORE_MAX_INTEGER)) {
        session->deltas.fault = "a delta updates an entity that none added, or past its row";
        return;
    }
    double *trend = entity->numbers + session->welcome.longest_row;
    for (uint32_t i = 1; i < count; i++)
        trend[i - 1] += entry[i];
}

static const char *add_entity(orr_session *session, const double *entry, uint32_t count)
{
    core_list *entities = &session->deltas.entities;
    if (count < 3 || core_id_at(entry, 0) == 0 ||
        !core_is_count(entry[1], session->welcome.layouts.count - 1) ||
        count - 3 > row_length(session, (uint32_t)entry[1]) ||
        !are_within(entry + 3, count - 3, CORE_MAX_INTEGER))
        return "a delta adds an entity that fits none of the welcome's layouts";
    if (entities->count == CORE_MAX_ENTITIES)
        return "a delta has more than 65,536 entities";
    tracked *entity = core_find_or_insert(entities, core_id_at(entry, 0));
    if (!entity)
        return CORE_NO_MEMORY;
    entity->layout = (uint32_t)entry[1];
    memset(entity->numbers, 0, entities->size - sizeof *entity);
    memcpy(entity->numbers, entry + 3, (count - 3) * sizeof *entry);
    return NULL;
}

void orr_session_delta_add(orr_session *session, const double *entry, uint32_t count)
{
    if (is_reading(session))
        session->deltas.fault = add_entity(session, entry, count);
}

void orr_session_delta_unset(orr_session *session, uint32_t id)
{
    if (is_reading(session))
        session->deltas.fault = core_fields_unset(&session->fields, &session->past, id);
}

void orr_session_delta_set(orr_session *session, uint32_t id, uint32_t field, const double *values,
                           uint32_t count)
{
    if (!is_reading(session))
        return;
    core_field_values set = {id, field, values, count, core_find(&session->deltas.entities, id) != NULL};
    session->deltas.fault = core_fields_set(&session->fields, &session->welcome, &session->past, set);
}

void orr_session_delta_pace(orr_session *session, const char *key, double value)
{
    if (!(magnitude(value) <= CORE_MAX_INTEGER))
        return;
    if (strcmp(key, "lead") == 0)
        session->deltas.lead = floor(value);
    else if (strcmp(key, "late") == 0)
        session->counts.late = value;
    else if (strcmp(key, "repeated") == 0)
        session->counts.repeated = value;
}

// An entity that was just added has no trend, so this may come after the additions.
static const char *follow_trends(orr_session *session)
{
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < session->deltas.entities.count; i++) {
        tracked *entity = core_at(&session->deltas.entities, i);
        const double *trend = entity->numbers + session->welcome.longest_row;
        for (uint32_t j = row_length(session, entity->layout); j-- > 0;)
            entity->numbers[j] += trend[j];
        fault = core_add_entity(session, entity->id, session->deltas.tick, entity->layout, entity->numbers);
    }
    return fault;
}

int32_t orr_session_end_delta(orr_session *session, double now, const uint8_t *exact, uint32_t size)
{
    core_deltas *deltas = &session->deltas;
    core_set_time(session, now);
    session->silence = 0;
    const char *fault = deltas->open ? deltas->fault : "a delta was ended that had not begun";
    deltas->open = false;
    fault = fault ? fault : core_begin_snapshot(session, deltas->tick);
    fault = fault ? fault : follow_trends(session);
    if (!fault)
        core_end_snapshot(session, deltas->lead, (core_exact){deltas->tick, exact, exact ? size : 0});
    return core_refuse(session, fault);
}
