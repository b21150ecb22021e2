// Gives a running match other rules, in place of a reset to a scenario that differs in nothing else.
#include "proto/match/internal.h"
#include "proto/scenario/rules.h"

#include <string.h>

// All but what a module brings with it, and the ids that a match has given the entities.
static void write_without_rules(json_writer *out, const scenario *plan)
{
    arena memory = {0};
    scenario rest = *plan;
    field_list all = plan->rules.room_fields, *given = &rest.rules.room_fields;
    *given = (field_list){arena_allocate(&memory, all.count + 1, sizeof *all.items)};
    for (uint32_t i = 0; i < all.count; i++)
        if (!plan->rules.fields[all.items[i].field].is_named)
            given->items[given->count++] = all.items[i];
    rest.rules.def.module = NULL;
    rest.ids = NULL;
    scenario_write(out, NULL, &rest);
    arena_free(&memory);
}

static bool are_written_alike(const scenario *a, const scenario *b,
                              void (*write)(json_writer *, const scenario *))
{
    json_writer texts[2] = {0};
    write(&texts[0], a);
    write(&texts[1], b);
    bool same = strcmp(json_text(&texts[0]), json_text(&texts[1])) == 0;
    json_writer_free(&texts[0]);
    json_writer_free(&texts[1]);
    return same;
}

bool differs_only_in_rules(const scenario *a, const scenario *b)
{
    return a->rules.def.module && b->rules.def.module && !are_written_alike(a, b, rules_write) &&
           are_written_alike(a, b, write_without_rules);
}

static bool was_named(const scenario_rules *earlier, const char *name)
{
    for (uint32_t i = 0; i < earlier->field_count; i++)
        if (earlier->fields[i].is_named && strcmp(earlier->fields[i].name, name) == 0)
            return true;
    return false;
}

// The others are carried over, since the rules may have changed them.
static void set_new_named_fields(match *game, const scenario_rules *earlier)
{
    const scenario_rules *rules = &game->plan->rules;
    for (uint32_t i = 0; i < rules->room_fields.count; i++) {
        const field_setting *setting = &rules->room_fields.items[i];
        const orr_rule_field *field = &rules->fields[setting->field];
        if (field->is_named && !was_named(earlier, field->name))
            orr_set_values(game->world, 0, setting->field, &(double){match_resolve(game, setting->refs[0])},
                           NULL);
    }
}

// The world borrows its planets and meshes from the scenario that it was made from, which must then stay.
static void take_scenario(match *game, scenario *loaded, match *retired)
{
    const orr_id *ids = game->plan->ids;
    loaded->ids = ids ? arena_copy(&loaded->memory, ids, loaded->entity_count, sizeof *ids) : NULL;
    *(game->has_swapped ? &retired->loaded : &game->lender) = game->loaded;
    game->has_swapped = true;
    game->retired = retired;
    game->plan = game->loaded = loaded;
    game->loads++;
}

bool swap_rules(match *game, scenario *loaded, const cJSON *object, json_error *error)
{
    const scenario *earlier = game->plan;
    orr_error refusal;
    if (orr_set_rules(game->world, &loaded->rules.def, &refusal) != ORR_OK) {
        scenario_destroy(loaded);
        return json_error_set(error, refusal.status, "the new rules are refused: %s%s%s", refusal.field,
                              refusal.field[0] ? " " : "", refusal.reason);
    }
    begin_tick(game);
    take_scenario(game, loaded, allocate(1, sizeof(match)));
    set_new_named_fields(game, &earlier->rules);
    record_replacement(game, MATCH_SET_RULES, object);
    return true;
}
