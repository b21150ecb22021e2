#include "sim/state/definitions.h"

#include <stdlib.h>

#include "sim/state/bones.h"
#include "sim/state/codec.h"
#include "sim/state/record.h"
#include "sim/world/world.h"

// A body meets every triangle that it is near in every tick, so its size is what bounds that work.
#define MAX_BODY_REACH 200.0

static uint32_t ticks_in(double seconds, uint32_t tick_rate)
{
    return (uint32_t)floor_to_int(seconds * tick_rate + 0.5);
}

static void derive_player(definition *d, uint32_t tick_rate)
{
    const orr_player_def *def = &d->def.player;
    // A hair of slack, so that ground built at exactly the limit is not lost to rounding or curvature.
    angle slope = angle_of_degrees(def->max_slope_deg + 0.01);
    d->player = (player_constants){
        .slope_cos = slope.cos,
        .slope_tan = slope.sin / slope.cos,
        .turn = angle_of_degrees(minimum(def->turn_rate_deg / tick_rate, 180)),
        .up_turn = angle_of_degrees(minimum(def->up_turn_rate_deg / tick_rate, 120)),
        .min_pitch = d->def.camera.min_pitch_deg * RADIANS_PER_DEGREE,
        .max_pitch = d->def.camera.max_pitch_deg * RADIANS_PER_DEGREE,
        .coyote_ticks = ticks_in(def->coyote_time, tick_rate),
        .buffer_ticks = ticks_in(def->jump_buffer_time, tick_rate),
    };
    d->solids[0].shape = capsule_shape(def->radius, def->height);

    orr_bone bones[ORR_BONE_COUNT];
    orr_standing_bones(def, bones);
    for (uint32_t i = 0; i < ORR_BONE_COUNT; i++) {
        solid *bone = &d->solids[1 + i];
        bone->shape = capsule_shape(bones[i].radius, bones[i].height);
        bone->mass = mass_of(&bone->shape, bone_mass(def, i));
    }
}

static orr_status derive(definition *d, uint32_t tick_rate, orr_error *error)
{
    solid *own = &d->solids[0];
    switch (d->def.kind) {
    case ORR_PLAYER:
        derive_player(d, tick_rate);
        return ORR_OK;
    case ORR_CAR:
        own->shape = box_shape(d->def.car.size);
        own->mass = mass_of(&own->shape, d->def.car.mass);
        own->mass.center = d->def.car.center_of_mass;
        return ORR_OK;
    case ORR_JOINT:
        return ORR_OK;
    default:
        break;
    }
    if (build_shape(&d->def.shape, &own->shape, error) != ORR_OK)
        return blame(error, "shape", NO_INDEX);
    if (d->def.kind != ORR_BODY)
        return ORR_OK;
    if (own->shape.reach > MAX_BODY_REACH)
        return refuse(error, ORR_INVALID, "shape", "reaches more than 200 m from a body's centre");
    own->mass = mass_of(&own->shape, d->def.body.mass);
    return ORR_OK;
}

static void release_definition(definition *d)
{
    release_shape(&d->solids[0].shape);
    release_record(&entity_def_record, &d->def);
    free(d);
}

static definition *make_definition(const orr_entity_def *def, uint32_t tick_rate, orr_error *error)
{
    size_t solids = def->kind == ORR_PLAYER ? 1 + ORR_BONE_COUNT : 1;
    definition *d = calloc(1, sizeof *d + solids * sizeof *d->solids);
    if (!d || !copy_record(&entity_def_record, def, &d->def))
        out_of_memory(error);
    else if (derive(d, tick_rate, error) == ORR_OK)
        return d;
    if (d)
        release_definition(d);
    return NULL;
}

// The slot that holds this hash, and `def` too unless that is NULL; or else the empty one where it belongs.
static uint32_t *slot_for(const definition_store *store, uint64_t hash, const orr_entity_def *def)
{
    uint32_t mask = 2 * store->capacity - 1;
    for (uint32_t at = (uint32_t)hash & mask;; at = (at + 1) & mask) {
        const definition *held = store->slots[at] ? store->items[store->slots[at] - 1] : NULL;
        if (!held || (held->hash == hash && (!def || records_equal(&entity_def_record, &held->def, def))))
            return &store->slots[at];
    }
}

static bool grow(definition_store *store)
{
    uint32_t capacity = store->capacity ? 2 * store->capacity : 16;
    definition **items = realloc(store->items, capacity * sizeof(definition *));
    if (items)
        store->items = items;
    uint32_t *slots = items ? calloc(2 * (size_t)capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    free(store->slots);
    store->slots = slots;
    store->capacity = capacity;
    for (uint32_t i = 0; i < store->count; i++)
        *slot_for(store, items[i]->hash, &items[i]->def) = i + 1;
    return true;
}

orr_status orr_define(orr_world *world, const orr_entity_def *def, uint32_t *index, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    if (!def)
        return refuse(error, ORR_INVALID, "def", "is NULL");
    definition_store *store = &world->definitions;
    // A mesh is slow to check and to hash, and one that the world holds needs neither.
    for (uint32_t held = 0; def->shape.type == ORR_MESH && held < store->count; held++) {
        if (def == &store->items[held]->def) {
            *index = held;
            return ORR_OK;
        }
    }
    if (check_entity_def(def, error) != ORR_OK)
        return error->status;
    if (store->count == store->capacity && !grow(store))
        return out_of_memory(error);

    uint64_t hash = hash_record(&entity_def_record, def);
    uint32_t *slot = slot_for(store, hash, def);
    if (*slot == 0) {
        if (store->count == ORR_MAX_DEFINITIONS)
            return refuse(error, ORR_FULL, NULL, "the world holds as many different definitions as it can");
        definition *made = make_definition(def, world->def.tick_rate, error);
        if (!made)
            return error->status;
        made->hash = hash;
        store->items[store->count++] = made;
        *slot = store->count;
    }
    *index = *slot - 1;
    return ORR_OK;
}

bool find_definition(const definition_store *store, uint64_t hash, uint32_t *index)
{
    uint32_t slot = store->count ? *slot_for(store, hash, NULL) : 0;
    *index = slot - 1;
    return slot != 0;
}

const orr_entity_def *orr_get_definition(const orr_world *world, uint32_t index)
{
    return index < world->definitions.count ? &definition_at(world, index)->def : NULL;
}

void release_definitions(definition_store *store)
{
    for (uint32_t i = 0; i < store->count; i++)
        release_definition(store->items[i]);
    free(store->items);
    free(store->slots);
}
