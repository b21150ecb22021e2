#include "clients/core/rule_fields.h"

#include <string.h>

#define MAX_WAITING_NUMBERS (1U << 24)

enum {
    UNSET = -1,     // in place of a field: all of the entity's
    UNSET_ALL = -2, // all of every entity's
};

typedef struct change {
    double after; // the tick of the snapshot before its own
    orr_id entity;
    int32_t field;
    bool moves;
} change;

typedef struct holder {
    orr_id id;
    bool moves;
    bool outdated; // what is shown may differ from what is known
    // The numbers of all fields as the server has them, and then as they are shown. A field that is not set
    // begins with NaN.
    double numbers[];
} holder;

void core_fields_init(core_fields *fields)
{
    *fields = (core_fields){{CORE_LIST(change)}, {CORE_LIST(double)}, CORE_LIST(holder), CORE_LIST(uint32_t)};
}

void core_fields_free(core_fields *fields)
{
    core_list_free(&fields->changes.list);
    core_list_free(&fields->values.list);
    core_list_free(&fields->holders);
    core_list_free(&fields->reports);
}

void core_fields_restart(core_fields *fields, const core_welcome *welcome)
{
    core_clear(&fields->changes);
    core_clear(&fields->values);
    core_list_reset(&fields->holders,
                    (uint32_t)(sizeof(holder) + 2 * sizeof(double) * welcome->initial.count));
    fields->reports.count = 0;
}

static const char *queue_change(core_fields *fields, const core_interpolation *past, change queued)
{
    queued.after = past->started ? past->newest : -INFINITY;
    if (core_waiting(&fields->changes) + core_waiting(&fields->values) > MAX_WAITING_NUMBERS)
        return "too many changes of fields are waiting";
    return core_append(&fields->changes.list, &queued, 1) ? NULL : CORE_NO_MEMORY;
}

const char *core_fields_set(core_fields *fields, const core_welcome *welcome, const core_interpolation *past,
                            core_field_values set)
{
    if (set.field >= welcome->rule_fields.count ||
        set.count != ((const core_rule_field *)core_at(&welcome->rule_fields, set.field))->count)
        return "a snapshot's field is not as the welcome describes it";
    for (uint32_t i = 0; i < set.count; i++)
        if (!isfinite(set.values[i]))
            return "a snapshot's field is not a number";
    if (!core_append(&fields->values.list, set.values, set.count))
        return CORE_NO_MEMORY;
    const char *fault = queue_change(fields, past, (change){0, set.entity, (int32_t)set.field, set.moves});
    fields->values.list.count -= fault ? set.count : 0;
    return fault;
}

const char *core_fields_unset(core_fields *fields, const core_interpolation *past, orr_id entity)
{
    return queue_change(fields, past, (change){.entity = entity, .field = UNSET});
}

const char *core_fields_unset_all(core_fields *fields, const core_interpolation *past)
{
    return queue_change(fields, past, (change){.field = UNSET_ALL});
}

static void forget(holder *one, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        one->numbers[i] = NAN;
    one->outdated = true;
}

static holder *obtain(core_fields *fields, const core_welcome *welcome, orr_id entity)
{
    holder *one = core_find(&fields->holders, entity);
    if (!one && (one = core_find_or_insert(&fields->holders, entity)))
        forget(one, 2 * welcome->initial.count);
    return one;
}

// What moves is sent all of its fields again, and keeps them until it has left the picture.
static void unset(holder *one, const core_welcome *welcome)
{
    if (one && !one->moves)
        forget(one, welcome->initial.count);
}

static void apply(core_fields *fields, const core_welcome *welcome, const change *next)
{
    if (next->field == UNSET)
        unset(core_find(&fields->holders, next->entity), welcome);
    for (uint32_t i = 0; next->field == UNSET_ALL && i < fields->holders.count; i++)
        unset(core_at(&fields->holders, i), welcome);
    if (next->field < 0)
        return;
    const core_rule_field *field = core_at(&welcome->rule_fields, (uint32_t)next->field);
    holder *one = obtain(fields, welcome, next->entity);
    if (one) {
        memcpy(one->numbers + field->first, core_peek(&fields->values, 0), field->count * sizeof(double));
        one->moves = next->moves;
        one->outdated = true;
    }
    core_pop(&fields->values, field->count);
}

static bool is_in_view(void *item, void *tracks)
{
    const holder *one = item;
    return !one->moves || core_find(tracks, one->id);
}

void core_fields_advance(core_fields *fields, const core_welcome *welcome, const core_interpolation *past,
                         double tick)
{
    for (; core_waiting(&fields->changes) > 0; core_pop(&fields->changes, 1)) {
        const change *next = core_peek(&fields->changes, 0);
        if (next->after >= tick)
            break;
        apply(fields, welcome, next);
    }
    core_list tracks = past->tracks;
    core_filter(&fields->holders, is_in_view, &tracks);
}

static void show_field(core_fields *fields, const core_welcome *welcome, holder *one, uint32_t index,
                       const double *values)
{
    const core_rule_field *field = core_at(&welcome->rule_fields, index);
    double *shown = one->numbers + welcome->initial.count + field->first;
    if (isnan(*values) && isnan(*shown))
        return;
    values = isnan(*values) ? core_at(&welcome->initial, field->first) : values;
    bool same = true;
    for (uint32_t i = 0; i < field->count; i++) {
        same &= shown[i] == values[i];
        shown[i] = values[i];
    }
    if (!same)
        core_append(&fields->reports, (uint32_t[]){one->id, index}, 2);
}

// False unless the predictor has the field as the welcome describes it.
static bool predict_field(const core_welcome *welcome, const orr_world *world, const double *row,
                          uint32_t index, double *values)
{
    const core_rule_field *field = core_at(&welcome->rule_fields, index);
    const orr_rule_field *predicted = orr_get_rule_field(world, index);
    if (!(field->owner_kinds >> core_id_at(row, COLUMN_KIND) & 1) || !predicted ||
        predicted->count != field->count || field->count > ORR_MAX_FIELD_NUMBERS)
        return false;
    orr_get_values(world, core_id_at(row, COLUMN_ID), index, values);
    return true;
}

void core_fields_show(core_fields *fields, const core_welcome *welcome, const core_prediction *prediction,
                      const core_list *picture)
{
    const double *own = core_own_row(prediction);
    const orr_world *world = own ? orr_predicted_world(prediction->predictor) : NULL;
    double values[ORR_MAX_FIELD_NUMBERS];
    fields->reports.count = 0;
    for (uint32_t i = 0; i < fields->holders.count; i++) {
        holder *one = core_at(&fields->holders, i);
        bool owned = own && one->id && (one->id == prediction->player || one->id == own[core_columns.car]);
        const double *predicted = owned ? core_find_row(&prediction->present, one->id) : NULL;
        if (!(one->outdated || predicted) || (one->moves && !core_find_row(picture, one->id)))
            continue;
        for (uint32_t index = 0; index < welcome->rule_fields.count; index++) {
            const core_rule_field *field = core_at(&welcome->rule_fields, index);
            bool ahead = predicted && predict_field(welcome, world, predicted, index, values);
            show_field(fields, welcome, one, index, ahead ? values : one->numbers + field->first);
        }
        one->outdated = predicted != NULL;
    }
}

const double *core_field(const core_fields *fields, const core_welcome *welcome, orr_id entity,
                         uint32_t field)
{
    if (field >= welcome->rule_fields.count)
        return NULL;
    uint32_t first = ((const core_rule_field *)core_at(&welcome->rule_fields, field))->first;
    const holder *one = core_find(&fields->holders, entity);
    const double *shown = one ? one->numbers + welcome->initial.count + first : NULL;
    return shown && !isnan(*shown) ? shown : core_at(&welcome->initial, first);
}
