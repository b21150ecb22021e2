// A welcome's world. Most of it is scenery that never changes, and joins share a thread with ticks.
#include "proto/wire/encode.h"

#include "proto/base/memory.h"
#include "proto/scenario/expectation.h"
#include "proto/scenario/parts.h"

#include <stdlib.h>
#include <string.h>

// With the entity's id and game data, all that its text depends on.
typedef struct entity_state {
    const orr_entity_def *def;
    orr_vec3 position, velocity, angular_velocity;
    orr_quat rotation;
    uint64_t driver;
} entity_state;

typedef struct cached_entity {
    orr_id id;
    entity_state state;
    char *data, *text;
    size_t size;
} cached_entity;

static void forget(cached_entity *cached)
{
    free(cached->data);
    free(cached->text);
}

void world_cache_free(world_cache *cache)
{
    for (uint32_t i = 0; i < cache->count; i++)
        forget(&cache->entities[i]);
    free(cache->entities);
    json_writer_free(&cache->settings);
}

// Gives each label its entry, in the same order. New entities have the highest ids.
static void follow_labels(world_cache *cache, const match_label *labels, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cache->count; i++) {
        if (kept < count && cache->entities[i].id == labels[kept].id)
            cache->entities[kept++] = cache->entities[i];
        else
            forget(&cache->entities[i]);
    }
    cache->entities = reallocate(cache->entities, count + 1, sizeof *cache->entities);
    for (cache->count = kept; cache->count < count; cache->count++)
        cache->entities[cache->count] = (cached_entity){.id = labels[cache->count].id};
}

static bool is_current(const cached_entity *cached, const entity_state *state, const char *data)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the text is exact, so it is the bits that count
    return cached->text && memcmp(&cached->state, state, sizeof *state) == 0 &&
           (data && cached->data ? strcmp(data, cached->data) == 0 : data == cached->data);
}

static void write_entity(json_writer *out, const match *game, const match_label *label, cached_entity *cached)
{
    orr_entity entity;
    orr_car car = {.driver = 0};
    if (!orr_get_entity(match_world(game), label->id, &entity))
        return;
    if (entity.kind == ORR_CAR)
        orr_get_car(match_world(game), label->id, &car);
    entity_state state = {entity.def,      entity.position, entity.velocity, entity.angular_velocity,
                          entity.rotation, car.driver};
    if (is_current(cached, &state, label->data)) {
        json_splice(out, cached->text, cached->size);
        return;
    }
    size_t start = out->size;
    entity_write(out, NULL, match_scenario(game),
                 &(entity_spec){.id = label->id,
                                .name = label->name,
                                .looks = label->looks,
                                .data = label->data,
                                .def = entity.def,
                                .place = {ORR_PLACE_POSE, entity.position, entity.rotation},
                                .velocity = entity.velocity,
                                .angular_velocity = entity.angular_velocity,
                                .driver.id = car.driver,
                                .between = {{.id = entity.joined[0]}, {.id = entity.joined[1]}}});
    start += out->text[start] == ',';
    forget(cached);
    cached->state = state;
    cached->data = copy_text(label->data);
    cached->text = copy_text(json_text(out) + start);
    cached->size = out->size - start;
}

void encode_world_again(json_writer *out, const char *key, const match *game, world_cache *cache)
{
    uint32_t count;
    const match_label *labels = match_labels(game, &count);
    follow_labels(cache, labels, count);
    if (cache->settings.size == 0)
        settings_write(&cache->settings, match_scenario(game));
    json_begin_object(out, key);
    json_splice(out, cache->settings.text, cache->settings.size);
    labels_write(out, NULL, NULL, match_room_data(game));
    json_begin_array(out, "entities");
    for (uint32_t i = 0; i < count; i++)
        write_entity(out, game, &labels[i], &cache->entities[i]);
    json_end_array(out);
    json_end_object(out);
}

void encode_world(json_writer *out, const char *key, const match *game)
{
    world_cache cache = {0};
    encode_world_again(out, key, game, &cache);
    world_cache_free(&cache);
}
