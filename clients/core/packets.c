// The compact form and datagrams, which link/ reads.
#include <string.h>

#include "clients/core/session.h"

static const char *add_entities(orr_session *session, const compact_snapshot *snapshot)
{
    const core_list *layouts = &session->welcome.layouts;
    double integers[CORE_MAX_ROW];
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < snapshot->entity_count; i++) {
        const compact_entity *entity = &snapshot->entities[i];
        uint32_t count = snapshot->schema->layouts[entity->layout].row_size;
        if (entity->layout >= layouts->count ||
            count != ((const core_layout *)core_at(layouts, entity->layout))->count)
            return "a snapshot's layout is not as the welcome describes it";
        for (uint32_t j = 0; j < count; j++)
            integers[j] = (double)entity->row[j];
        double tick = minimum((double)entity->tick, session->past.newest);
        fault = core_add_entity(session, entity->id, tick, entity->layout, integers);
    }
    return fault;
}

static const char *set_fields(orr_session *session, const compact_snapshot *snapshot)
{
    const char *fault = core_fields_unset_all(&session->fields, &session->past);
    uint32_t entity = 0;
    for (uint32_t i = 0; i < snapshot->holder_count; i++) {
        const compact_holder *holder = &snapshot->holders[i];
        while (entity < snapshot->entity_count && snapshot->entities[entity].id < holder->id)
            entity++;
        core_field_values set = {.entity = holder->id, .values = holder->values};
        set.moves = entity < snapshot->entity_count && snapshot->entities[entity].id == holder->id;
        for (uint32_t j = 0; !fault && j < holder->set->field_count; j++, set.values += set.count) {
            set.field = holder->set->fields[j];
            set.count = snapshot->schema->rule_fields[set.field].count;
            fault = core_fields_set(&session->fields, &session->welcome, &session->past, set);
        }
    }
    return fault;
}

static const char *take_snapshot(orr_session *session, const compact_snapshot *snapshot)
{
    const char *fault = set_fields(session, snapshot);
    fault = fault ? fault : core_begin_snapshot(session, (double)snapshot->tick);
    fault = fault ? fault : add_entities(session, snapshot);
    if (fault)
        return fault;
    session->hash = snapshot->hash;
    session->extra.count = 0;
    if (snapshot->extra)
        core_append(&session->extra, snapshot->extra, (uint32_t)strlen(snapshot->extra) + 1);
    const compact_pace *pace = &snapshot->pace;
    if (snapshot->has_pace) {
        session->counts.late = (double)pace->late;
        session->counts.repeated = (double)pace->repeated;
    }
    core_exact exact = {(double)snapshot->exact_tick, snapshot->exact,
                        snapshot->exact ? (uint32_t)snapshot->exact_size : 0};
    core_end_snapshot(session, snapshot->has_pace && pace->has_lead ? (double)pace->lead : NAN, exact);
    return NULL;
}

static int32_t take_any_snapshot(orr_session *session, int32_t otherwise)
{
    const compact_snapshot *snapshot = link_next_snapshot(session->link);
    // A datagram from before a reload may come after its welcome.
    if (!snapshot || !session->open || (double)snapshot->tick < session->past.newest + session->past.started)
        return otherwise;
    return core_refuse(session, take_snapshot(session, snapshot)) < 0 ? -1 : ORR_TAKEN_SNAPSHOT;
}

int32_t orr_session_take_message(orr_session *session, double now, const uint8_t *text, uint32_t size)
{
    link_verdict verdict =
        link_take_message(session->link, core_set_time(session, now), (const char *)text, size);
    session->silence = 0;
    if (verdict == LINK_MALFORMED)
        return core_refuse(session, "a compact message is malformed");
    return verdict == LINK_OTHER ? ORR_TAKEN_NOTHING : take_any_snapshot(session, ORR_TAKEN_PACKET);
}

int32_t orr_session_take_datagram(orr_session *session, double now, const uint8_t *bytes, uint32_t size)
{
    link_take_datagram(session->link, core_set_time(session, now), bytes, size);
    return take_any_snapshot(session, ORR_TAKEN_NOTHING) > 0 ? ORR_TAKEN_SNAPSHOT : ORR_TAKEN_NOTHING;
}

const char *orr_session_extra(const orr_session *session)
{
    return session->extra.count > 0 ? session->extra.items : "";
}

void orr_session_take_offer(orr_session *session, double now)
{
    link_take_offer(session->link, core_set_time(session, now));
}

void orr_session_open_datagrams(orr_session *session, double now, const char *ticket)
{
    link_open_path(session->link, core_set_time(session, now), ticket);
}

void orr_session_close_datagrams(orr_session *session)
{
    link_close_path(session->link, session->now);
}
