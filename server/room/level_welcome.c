// A welcome's world: slices of the level's text, and between them the entities that differ from it.
#include "proto/base/memory.h"
#include "proto/scenario/parts.h"
#include "proto/wire/encode.h"
#include "proto/wire/splice.h"
#include "server/room/level_changes.h"

#include <stdlib.h>
#include <string.h>

// What an entity's text shows that can change with no event.
typedef struct entity_state {
    const orr_entity_def *def;
    orr_vec3 position, velocity, angular_velocity;
    orr_quat rotation;
    uint64_t driver;
} entity_state;

typedef struct entity_text {
    entity_state state;
    size_t size, shape_at;
    char text[];
} entity_text;

static const entity_text *current_text(const match *game, changed_entity *changed, const orr_entity *entity)
{
    orr_car car = {.driver = 0};
    if (entity->kind == ORR_CAR)
        orr_get_car(match_world(game), entity->id, &car);
    entity_state state = {entity->def,      entity->position, entity->velocity, entity->angular_velocity,
                          entity->rotation, car.driver};
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the text is exact, so it is the bits that count
    if (changed->encoded && memcmp(&changed->encoded->state, &state, sizeof state) == 0)
        return changed->encoded;
    json_writer out = {0};
    size_t shape_at = 0;
    encode_definition(&out, game, match_find_label(game, entity->id), &shape_at);
    changed->encoded = reallocate(changed->encoded, 1, sizeof(entity_text) + out.size);
    *changed->encoded = (entity_text){state, out.size, shape_at};
    memcpy(changed->encoded->text, out.text, out.size);
    json_writer_free(&out);
    return changed->encoded;
}

static void write_entity(level_changes *changes, json_writer *out, splice_list *splices,
                         changed_entity *changed, bool has_level)
{
    orr_entity entity;
    if (!orr_get_entity(match_world(changes->game), changed->id, &entity))
        return;
    const entity_text *own = current_text(changes->game, changed, &entity);
    json_splice(out, own->text, own->shape_at ? own->shape_at : own->size);
    if (!own->shape_at)
        return;
    shared_text shape = level_changes_shape(changes, entity.id, &entity.def->shape, changes->seq);
    if (!has_level || shape.block != changes->base->text.block)
        json_share(out, splices, shape);
    shared_release(&shape);
    json_append(out, own->text + own->shape_at, own->size - own->shape_at);
}

static void write_unchanged(const level *base, json_writer *out, splice_list *splices, uint32_t first,
                            uint32_t end)
{
    if (first >= end)
        return;
    size_t begin = base->entities[first].begin;
    json_splice(out, "{", 1);
    json_share(out, splices, shared_slice(base->text, begin + 1, base->entities[end - 1].end - begin - 1));
}

void level_write_world(level_changes *changes, json_writer *out, splice_list *splices)
{
    const level *base = changes->base;
    json_begin_object(out, "scenario");
    json_share(out, splices, base->settings);
    labels_write(out, NULL, NULL, match_room_data(changes->game));
    json_begin_array(out, "entities");
    uint32_t next = 0;
    for (size_t i = 0; i < changes->count; i++) {
        uint32_t at = level_position(base, changes->entities[i].id);
        write_unchanged(base, out, splices, next, at);
        write_entity(changes, out, splices, &changes->entities[i], false);
        // After a reload, a player's id may lie between two of the level's.
        next = at + (level_find(base, changes->entities[i].id) != NULL);
    }
    write_unchanged(base, out, splices, next, base->entity_count);
    json_end_array(out);
    json_end_object(out);
}

void level_write_changes(level_changes *changes, json_writer *out, splice_list *splices, const char *digest)
{
    const level *base = changes->base;
    json_begin_object(out, "level");
    json_string(out, "digest", base->digest);
    json_begin_array(out, "removed");
    for (size_t i = 0; i < changes->count; i++)
        if (changes->entities[i].gone && level_find(base, changes->entities[i].id))
            json_uint(out, NULL, changes->entities[i].id);
    json_end_array(out);
    if (strcmp(digest, base->digest) != 0) {
        json_key(out, "scenario");
        json_share(out, splices, base->text);
    }
    json_end_object(out);

    json_begin_object(out, "scenario");
    labels_write(out, NULL, NULL, match_room_data(changes->game));
    json_begin_array(out, "entities");
    for (size_t i = 0; i < changes->count; i++)
        write_entity(changes, out, splices, &changes->entities[i], true);
    json_end_array(out);
    json_end_object(out);
}

bool level_shows(const level *base, const match *game, const match_label *label)
{
    const level_entity *first = level_find(base, label->id);
    orr_entity now;
    if (!first || !orr_get_entity(match_world(game), label->id, &now))
        return false;
    json_writer out = {0};
    size_t shape_at = 0;
    encode_definition(&out, game, label, &shape_at);
    bool same = shape_at == first->shape_begin - first->begin &&
                out.size - shape_at == first->end - first->shape_end &&
                memcmp(out.text, base->text.bytes + first->begin, shape_at) == 0 &&
                memcmp(out.text + shape_at, base->text.bytes + first->shape_end, out.size - shape_at) == 0 &&
                (shape_at == 0 || level_shape(base, now.id, &now.def->shape).size > 0);
    json_writer_free(&out);
    return same;
}
