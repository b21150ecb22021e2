// Tells of a reset in the events that every client knows, and only of what it changed: most of a level's
// statics stay as they were.
#include "proto/match/internal.h"

#include <string.h>

// An entity in one of the two worlds.
typedef struct incarnation {
    const match_label *label; // NULL if that world has none with the id
    orr_entity entity;
    uint64_t def_hash;
} incarnation;

static incarnation find(const match *game, orr_id id)
{
    incarnation found = {.label = match_find_label(game, id)};
    uint32_t index;
    if (!found.label || !orr_get_entity(game->world, id, &found.entity))
        return (incarnation){0};
    if (orr_define(game->world, found.entity.def, &index, NULL) != ORR_OK)
        out_of_memory();
    found.def_hash = orr_definition_hash(game->world, index);
    return found;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_pose(const orr_entity *a, const orr_entity *b)
{
    // NOLINTBEGIN(bugprone-suspicious-memory-comparison): a predictor's scenery must have the same bits
    return memcmp(&a->position, &b->position, sizeof a->position) == 0 &&
           memcmp(&a->rotation, &b->rotation, sizeof a->rotation) == 0;
    // NOLINTEND(bugprone-suspicious-memory-comparison)
}

// Otherwise it is despawned, and spawned again under its id. That would end a joined player's connection.
static bool stays(const incarnation *old, const incarnation *new)
{
    if (!old->label || !new->label)
        return false;
    const orr_entity *a = &old->entity, *b = &new->entity;
    return old->label->joined ||
           (old->def_hash == new->def_hash &&same_text(old->label->name, new->label->name) &&
            same_text(old->label->looks, new->label->looks) &&
            (a->kind != ORR_JOINT ||
             (a->joined[0] == b->joined[0] && a->joined[1] == b->joined[1] && same_pose(a, b))));
}

static void record_change(match *game, int32_t type, const orr_entity *entity)
{
    record_event(game, &(orr_event){.type = type,
                                    .entity = entity->id,
                                    .def = entity->def,
                                    .position = entity->position,
                                    .vector = entity->velocity,
                                    .rotation = entity->rotation});
}

void record_departures(match *game, const match *next)
{
    for (size_t i = 0; i < game->labels.count; i++) {
        incarnation old = find(game, game->labels.items[i].id), new = find(next, old.entity.id);
        if (old.label && !stays(&old, &new))
            record_change(game, ORR_EVENT_DESPAWN, &old.entity);
    }
}

static void record_data(match *game, orr_id id, const char *old, const char *new)
{
    if (!same_text(old, new))
        record_event(game, &(orr_event){.type = MATCH_EVENT_DATA, .entity = id})->label.data =
            arena_text(&game->tick_memory, new);
}

static void record_return(match *game, const incarnation *old, const incarnation *new)
{
    if (old->def_hash != new->def_hash || !same_text(old->label->looks, new->label->looks))
        record_change(game, ORR_EVENT_RETUNE, &new->entity);
    if (!same_pose(&old->entity, &new->entity))
        record_change(game, ORR_EVENT_TELEPORT, &new->entity);
    record_data(game, new->entity.id, old->label->data, new->label->data);
}

void record_arrivals(match *game, const match *previous)
{
    for (size_t i = 0; i < game->labels.count; i++) {
        incarnation new = find(game, game->labels.items[i].id), old = find(previous, new.entity.id);
        if (old.label && new.label && stays(&old, &new))
            record_return(game, &old, &new);
        else if (new.label)
            record_change(game, ORR_EVENT_SPAWN, &new.entity);
    }
    record_data(game, 0, previous->room_data, game->room_data);
}
