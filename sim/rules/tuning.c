#include "sim/rules/tuning.h"

#include <stdlib.h>

#include "sim/controllers/player/resize.h"
#include "sim/rules/calls.h"
#include "sim/rules/events.h"

static int compare_tweaks(const void *left, const void *right)
{
    const tweak *a = left, *b = right;
    return a->entity != b->entity ? (a->entity > b->entity) - (a->entity < b->entity) : a->order - b->order;
}

static void sort_tweaks(rules *r)
{
    for (uint32_t i = 1; i < r->tweak_count; i++) {
        if (r->tweaks[i - 1].entity > r->tweaks[i].entity) {
            qsort(r->tweaks, r->tweak_count, sizeof *r->tweaks, compare_tweaks);
            return;
        }
    }
}

static orr_status tune_player(orr_world *world, player *p, definition *tuned, orr_error *error)
{
    if (check_player_def(&tuned->def, error) != ORR_OK || want_size(world, p, tuned, error) != ORR_OK)
        return error->status;
    tuned->player = player_constants_of(&tuned->def, world->def.tick_rate);
    return ORR_OK;
}

static void tune_entity(rules *r, const tweak *first, const tweak *end)
{
    orr_world *world = r->world;
    const orr_entity_def *wanted = orr_wanted_def(world, first->entity);
    if (!wanted)
        return;
    definition *tuned = tuned_slot(&world->tuned, world->tuned.count);
    memcpy(tuned, wanted, TUNED_SLOT_BYTES); // a stored definition begins with its `def`
    for (const tweak *t = first; t < end; t++)
        set_property(r, &r->properties[t->property], &tuned->def, t->value);
    player *p = find_row(world, TABLE_PLAYERS, first->entity);
    orr_error error;
    if ((p ? tune_player(world, p, tuned, &error) : check_car_def(&tuned->def, &error)) != ORR_OK) {
        r->hook = HOOK_FRAME;
        report_trap(r, first->entity, WASM_NO_FUNCTION, trap_with(r, &error));
        return;
    }
    world->tuned.ids[world->tuned.count++] = first->entity;
}

void apply_tweaks(rules *r)
{
    sort_tweaks(r);
    r->world->tuned.count = 0;
    for (uint32_t begin = 0, end = 0; begin < r->tweak_count; begin = end) {
        while (end < r->tweak_count && r->tweaks[end].entity == r->tweaks[begin].entity)
            end++;
        tune_entity(r, &r->tweaks[begin], &r->tweaks[end]);
    }
}
