#include "clients/core/welcome.h"

#include <math.h>
#include <string.h>

#define MAX_TICK_RATE 10000

static const char *const kinds_by_name[] = {"player",   "car",  "body",  "static",
                                            "platform", "zone", "joint", NULL};
static const char *const modes_by_name[] = {"walking", "driving", "ragdoll", NULL};
_Static_assert(sizeof kinds_by_name / sizeof *kinds_by_name == ORR_KIND_COUNT + 1, "a kind has no name");

#define VALUE(name) #name, offsetof(core_welcome, name)
static const struct {
    const char *key;
    size_t offset;
    double most;
} values[] = {
    {VALUE(physics), UINT32_MAX},          {VALUE(entity), UINT32_MAX},
    {VALUE(tick), CORE_MAX_INTEGER / 2},   {VALUE(tick_rate), MAX_TICK_RATE},
    {VALUE(snapshot_rate), MAX_TICK_RATE}, {VALUE(lockstep), 1},
    {VALUE(event_seq), CORE_MAX_INTEGER},  {VALUE(history_ticks), ORR_MAX_HISTORY_TICKS},
};

void core_welcome_init(core_welcome *welcome)
{
    *welcome = (core_welcome){.layouts = CORE_LIST(core_layout),
                              .slots = CORE_LIST(core_slot),
                              .rule_fields = CORE_LIST(core_rule_field),
                              .initial = CORE_LIST(double)};
}

void core_welcome_free(core_welcome *welcome)
{
    core_list_free(&welcome->layouts);
    core_list_free(&welcome->slots);
    core_list_free(&welcome->rule_fields);
    core_list_free(&welcome->initial);
}

void core_welcome_clear(core_welcome *welcome)
{
    core_welcome_free(welcome);
    core_welcome_init(welcome);
}

void core_welcome_set(core_welcome *welcome, const char *key, double value)
{
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        if (strcmp(values[i].key, key) != 0)
            continue;
        if (core_is_count(value, values[i].most))
            memcpy((char *)welcome + values[i].offset, &value, sizeof value);
        else
            welcome->fault = "a number of the welcome is out of range";
    }
}

static int32_t index_of(const char *const *names, const char *text, size_t size)
{
    for (int32_t i = 0; names[i]; i++)
        if (strlen(names[i]) == size && memcmp(names[i], text, size) == 0)
            return i;
    return -1;
}

void core_welcome_add_layout(core_welcome *welcome, const char *kind, const char *mode)
{
    core_layout layout = {index_of(kinds_by_name, kind, strlen(kind)),
                          index_of(modes_by_name, mode, strlen(mode)), welcome->slots.count};
    if (welcome->layouts.count == CORE_MAX_LAYOUTS)
        welcome->fault = "the welcome has too many layouts";
    else if (!core_append(&welcome->layouts, &layout, 1))
        welcome->fault = CORE_NO_MEMORY;
}

static const char *add_slots(core_welcome *welcome, const core_span *span, double scale, uint32_t count)
{
    if (welcome->layouts.count == 0)
        return "a layout's field came before any layout";
    core_layout *layout = core_at(&welcome->layouts, welcome->layouts.count - 1);
    if (!(scale >= 1 && scale <= CORE_MAX_INTEGER) || count > CORE_MAX_ROW - layout->count)
        return "a layout's scale or length is out of range";
    core_slot *slots = core_insert(&welcome->slots, welcome->slots.count, count);
    if (!slots)
        return CORE_NO_MEMORY;
    bool known = span && span->first >= OWN_COLUMN_COUNT && span->count == count;
    for (uint32_t i = 0; i < count; i++)
        slots[i] = (core_slot){known ? (int32_t)(span->first + i) : -1, scale};
    layout->count += count;
    if (layout->count > welcome->longest_row)
        welcome->longest_row = layout->count;
    return NULL;
}

void core_welcome_add_slots(core_welcome *welcome, const char *path, double scale, uint32_t count)
{
    if (!welcome->fault)
        welcome->fault = add_slots(welcome, core_find_span(path), scale, count);
}

static uint32_t kind_bits(const char *names)
{
    uint32_t bits = 0;
    while (*names) {
        size_t size = strcspn(names, " ");
        int32_t kind = index_of(kinds_by_name, names, size);
        bits |= kind >= 0 ? 1U << kind : 0;
        names += size + (names[size] != 0);
    }
    return bits;
}

void core_welcome_add_rule_field(core_welcome *welcome, const char *kinds, const char *audience,
                                 uint32_t count, double initial)
{
    bool told = strcmp(audience, "all") == 0 || strcmp(audience, "owner") == 0;
    core_rule_field field = {welcome->initial.count, count, told ? kind_bits(kinds) : 0};
    if (count == 0 || count > CORE_MAX_RULE_NUMBERS - field.first || !isfinite(initial)) {
        welcome->fault = "a field of the rules is out of range";
        return;
    }
    double *numbers = core_insert(&welcome->initial, field.first, count);
    for (uint32_t i = 0; numbers && i < count; i++)
        numbers[i] = initial;
    if (!numbers || !core_append(&welcome->rule_fields, &field, 1))
        welcome->fault = CORE_NO_MEMORY;
}

const char *core_welcome_check(const core_welcome *welcome)
{
    if (welcome->fault)
        return welcome->fault;
    if (welcome->tick_rate < 1 || welcome->snapshot_rate < 1)
        return "the welcome lacks tick_rate or snapshot_rate";
    return welcome->layouts.count == 0 ? "the welcome has no layouts: say hello with \"deltas\":true" : NULL;
}

double core_snapshot_interval(const core_welcome *welcome)
{
    return welcome->lockstep != 0 ? 1 : ceil(welcome->tick_rate / welcome->snapshot_rate);
}

void core_decode_row(const core_welcome *welcome, orr_id id, uint32_t layout, const double *integers,
                     double *row)
{
    const core_layout *form = core_at(&welcome->layouts, layout);
    row[COLUMN_ID] = id;
    row[COLUMN_KIND] = form->kind;
    row[COLUMN_MODE] = form->mode;
    row[COLUMN_LAYOUT] = layout;
    for (uint32_t i = 0; i < form->count; i++) {
        const core_slot *slot = core_at(&welcome->slots, form->first + i);
        if (slot->column >= 0)
            row[slot->column] = integers[i] / slot->scale;
    }
}
