#include "server/room/level_changes.h"

#include "proto/base/memory.h"
#include "proto/base/search.h"
#include "proto/scenario/parts.h"
#include "proto/wire/splice.h"

#include <stdlib.h>
#include <string.h>

#define MIN_PRUNED 16

static size_t position_of(const level_changes *changes, orr_id id)
{
    return lower_bound(changes->entities, changes->count, sizeof *changes->entities, id);
}

static changed_entity *find(const level_changes *changes, orr_id id)
{
    size_t at = position_of(changes, id);
    return at < changes->count && changes->entities[at].id == id ? &changes->entities[at] : NULL;
}

static changed_entity *find_or_add(level_changes *changes, orr_id id)
{
    changed_entity *entity = find(changes, id);
    if (entity)
        return entity;
    size_t at = position_of(changes, id);
    changes->entities = grow_array(changes->entities, &changes->capacity, changes->count + 1, sizeof *entity);
    entity = &changes->entities[at];
    memmove(entity + 1, entity, (changes->count++ - at) * sizeof *entity);
    *entity = (changed_entity){.id = id};
    return entity;
}

static bool is_scenery(int32_t kind)
{
    return kind == ORR_STATIC || kind == ORR_ZONE;
}

// Exact states name a platform's mesh and never carry it, so predictors need that too.
static void note_definition(level_changes *changes, changed_entity *entity, const orr_entity_def *def,
                            uint64_t seq)
{
    entity->defined_seq = seq;
    shared_release(&entity->shape);
    if (is_scenery(def->kind) || def->shape.type == ORR_MESH)
        entity->changed_seq = changes->scenery_seq = seq;
}

// A resumed match has no events to tell what happened to it.
static void compare_with_level(level_changes *changes)
{
    uint32_t count, next = 0;
    const match_label *labels = match_labels(changes->game, &count);
    const level *base = changes->base;
    for (uint32_t i = 0; i <= count; i++) {
        for (; next < base->entity_count && (i == count || base->entities[next].id <= labels[i].id); next++) {
            if (i < count && base->entities[next].id == labels[i].id)
                continue;
            changed_entity *removed = find_or_add(changes, base->entities[next].id);
            removed->gone = true;
            removed->defined_seq = removed->changed_seq = changes->scenery_seq = changes->seq;
        }
        orr_entity now;
        if (i == count || !orr_get_entity(match_world(changes->game), labels[i].id, &now))
            continue;
        if (!is_scenery(now.kind) || (changes->seq > 0 && !level_shows(base, changes->game, &labels[i])))
            note_definition(changes, find_or_add(changes, now.id), now.def, changes->seq);
    }
}

void level_changes_start(level_changes *changes, const match *game)
{
    *changes = (level_changes){.base = level_acquire(game), .game = game, .seq = match_event_seq(game)};
    compare_with_level(changes);
}

static void forget(changed_entity *entity)
{
    shared_release(&entity->shape);
    free(entity->encoded);
}

void level_changes_free(level_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        forget(&changes->entities[i]);
    for (size_t i = 0; i < COUNT_OF(changes->patches); i++)
        shared_release(&changes->patches[i].base64);
    free(changes->entities);
    if (changes->base)
        level_release(changes->base);
}

static void follow(level_changes *changes, const match_event *event)
{
    const orr_event *what = &event->what;
    if (!what->entity || (what->type > ORR_EVENT_RETUNE && what->type != MATCH_EVENT_DATA))
        return;
    changed_entity *entity = find_or_add(changes, what->entity);
    free(entity->encoded);
    entity->encoded = NULL;
    if (what->type == ORR_EVENT_SPAWN && entity->gone) { // a reset has brought it back
        entity->gone = false;
        changes->gone_count -= !level_find(changes->base, entity->id);
    }
    if (what->type == ORR_EVENT_SPAWN || what->type == ORR_EVENT_RETUNE)
        note_definition(changes, entity, what->def, event->seq);
    else if (what->type != MATCH_EVENT_DATA && is_scenery(what->def->kind))
        entity->changed_seq = changes->scenery_seq = event->seq;
    if (what->type == ORR_EVENT_DESPAWN) {
        // Predictors that were sent its mesh hold that until they hear of this.
        if (entity->changed_seq > 0)
            entity->changed_seq = changes->scenery_seq = event->seq;
        entity->gone = true;
        changes->gone_count += !level_find(changes->base, entity->id);
    }
}

void level_changes_follow(level_changes *changes)
{
    const match_record *record = match_last_record(changes->game);
    uint32_t first = record->event_count;
    while (first > 0 && record->events[first - 1].seq > changes->seq)
        first--;
    for (uint32_t i = first; i < record->event_count; i++) {
        follow(changes, &record->events[i]);
        changes->seq = record->events[i].seq;
    }
}

bool level_changes_need_pruning(const level_changes *changes)
{
    return changes->gone_count >= MIN_PRUNED + changes->count / 8;
}

void level_changes_prune(level_changes *changes, uint64_t seq)
{
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        changed_entity *entity = &changes->entities[i];
        if (entity->gone && entity->changed_seq <= seq && !level_find(changes->base, entity->id))
            forget(entity);
        else
            changes->entities[kept++] = *entity;
    }
    changes->gone_count -= changes->count - kept;
    changes->count = kept;
}

static shared_text encode_shape(const level_changes *changes, orr_id id, const orr_shape *shape)
{
    shared_text text = level_shape(changes->base, id, shape);
    if (text.size > 0)
        return shared_retain(text);
    json_writer out = {0};
    json_append(&out, ",", 1);
    shape_write(&out, "shape", match_scenario(changes->game), shape);
    return json_take(&out);
}

shared_text level_changes_shape(level_changes *changes, orr_id id, const orr_shape *shape, uint64_t seq)
{
    changed_entity *entity = find(changes, id);
    if (!entity || seq < entity->defined_seq)
        return encode_shape(changes, id, shape);
    if (entity->shape.size == 0)
        entity->shape = encode_shape(changes, id, shape);
    return shared_retain(entity->shape);
}
