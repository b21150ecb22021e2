#include "server/room/level.h"

#include "proto/base/digest.h"
#include "proto/base/memory.h"
#include "proto/base/search.h"
#include "proto/scenario/parts.h"
#include "proto/wire/encode.h"
#include "proto/wire/splice.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef struct cached_level {
    level shared;
    const orr_shape **meshes; // each once
    size_t mesh_count;
    const scenario *plan;
    uint32_t rooms;
    LIST_ENTRY(cached_level) in_cache;
} cached_level;

static LIST_HEAD(, cached_level) cache;
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

// A match starts with the scenario's entities, in their order.
static void write_entity(json_writer *out, const match *game, const match_label *label,
                         const orr_shape *shape, level_entity *entity)
{
    json_writer rest = {0};
    FREE_ON_UNWIND(rest.text);
    size_t shape_at = 0;
    encode_definition(&rest, game, label, &shape_at);
    *entity = (level_entity){.id = label->id, .shape = shape, .begin = out->size};
    json_append(out, rest.text, shape_at);
    entity->shape_begin = out->size;
    if (shape_at)
        shape_write(out, "shape", match_scenario(game), shape);
    entity->shape_end = out->size;
    json_append(out, rest.text + shape_at, rest.size - shape_at);
    entity->end = out->size;
    json_writer_free(&rest);
}

static void encode_text(level *made, const match *game)
{
    const scenario *plan = match_scenario(game);
    const match_label *labels = match_labels(game, &made->entity_count);
    made->entities = allocate(made->entity_count + 1, sizeof *made->entities);
    json_writer out = {0};
    FREE_ON_UNWIND(out.text);
    json_begin_object(&out, NULL);
    settings_write(&out, plan);
    size_t settings_end = out.size;
    json_begin_array(&out, "entities");
    for (uint32_t i = 0; i < made->entity_count; i++) {
        json_append(&out, ",", i > 0);
        write_entity(&out, game, &labels[i], &plan->entities[i].def->shape, &made->entities[i]);
    }
    json_append(&out, "]}", 2);
    made->text = json_take(&out);
    made->settings = shared_slice(made->text, 1, settings_end - 1);
}

static void encode_image(level *made, orr_world *world)
{
    made->image_size = orr_save_public_image(world, NULL, 0);
    void *bytes = reallocate(NULL, made->image_size + 1, 1);
    FREE_ON_UNWIND(bytes);
    if (made->image_size == 0 || orr_save_public_image(world, bytes, made->image_size) != made->image_size)
        out_of_memory();
    made->image = shared_base64(bytes, made->image_size);
    free(bytes);
}

// Half of the text's SHA-256, and half of the image's.
static void make_digest(level *made)
{
    uint8_t digests[2][SHA256_BYTES];
    digest_sha256(digests[0], made->text.bytes);
    digest_sha256(digests[1], made->image.bytes);
    for (size_t i = 0; i < SHA256_BYTES; i++)
        snprintf(made->digest + 2 * i, 3, "%02x", digests[2 * i / SHA256_BYTES][i]);
}

static int compare_points(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)(*(const orr_shape *const *)a)->points;
    uintptr_t second = (uintptr_t)(*(const orr_shape *const *)b)->points;
    return (first > second) - (first < second);
}

static void list_meshes(cached_level *made)
{
    size_t count = 0;
    made->meshes = allocate(made->shared.entity_count + 1, sizeof(orr_shape *));
    for (uint32_t i = 0; i < made->shared.entity_count; i++)
        if (made->shared.entities[i].shape->type == ORR_MESH)
            made->meshes[count++] = made->shared.entities[i].shape;
    qsort(made->meshes, count, sizeof(orr_shape *), compare_points);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || made->meshes[i]->points != made->meshes[made->mesh_count - 1]->points)
            made->meshes[made->mesh_count++] = made->meshes[i];
}

static void free_level(void *argument)
{
    cached_level *cached = argument;
    shared_release(&cached->shared.text);
    shared_release(&cached->shared.image);
    free(cached->shared.entities);
    free(cached->meshes);
    free(cached);
}

static cached_level *make_level(const match *game)
{
    // A scenario that has started one match can fail to start another only for want of memory.
    bool at_start = orr_tick(match_world(game)) == 0 && match_event_seq(game) == 0;
    match *fresh = at_start ? NULL : match_create(match_scenario(game), &(json_error){0});
    if (!at_start && !fresh)
        out_of_memory();
    cached_level *made = allocate(1, sizeof *made);
    ON_UNWIND(free_level, made);
    made->plan = match_scenario(game);
    made->rooms = 1;
    encode_text(&made->shared, fresh ? fresh : game);
    encode_image(&made->shared, match_world(fresh ? fresh : game));
    make_digest(&made->shared);
    list_meshes(made);
    if (fresh)
        match_destroy(fresh);
    return made;
}

const level *level_acquire(const match *game)
{
    pthread_mutex_lock(&cache_lock);
    cached_level *found = LIST_FIRST(&cache);
    while (found && found->plan != match_scenario(game))
        found = LIST_NEXT(found, in_cache);
    if (found)
        found->rooms++;
    pthread_mutex_unlock(&cache_lock);
    if (found)
        return &found->shared;
    // Outside the lock, so that no other thread waits. Two that race each get a level of their own.
    found = make_level(game);
    pthread_mutex_lock(&cache_lock);
    LIST_INSERT_HEAD(&cache, found, in_cache);
    pthread_mutex_unlock(&cache_lock);
    return &found->shared;
}

void level_release(const level *shared)
{
    cached_level *cached = (cached_level *)shared;
    pthread_mutex_lock(&cache_lock);
    bool last = --cached->rooms == 0;
    if (last)
        LIST_REMOVE(cached, in_cache);
    pthread_mutex_unlock(&cache_lock);
    if (last)
        free_level(cached);
}

uint32_t level_position(const level *shared, orr_id id)
{
    return (uint32_t)lower_bound(shared->entities, shared->entity_count, sizeof *shared->entities, id);
}

const level_entity *level_find(const level *shared, orr_id id)
{
    uint32_t at = level_position(shared, id);
    return at < shared->entity_count && shared->entities[at].id == id ? &shared->entities[at] : NULL;
}

static bool same_items(const void *a, const void *b, size_t size)
{
    return a == b || size == 0 || memcmp(a, b, size) == 0;
}

static bool same_points(const orr_shape *a, const orr_shape *b)
{
    return a->type == b->type && a->point_count == b->point_count && a->triangle_count == b->triangle_count &&
           a->parts == b->parts && a->part_count == b->part_count &&
           same_items(a->points, b->points, a->point_count * sizeof *a->points) &&
           same_items(a->triangles, b->triangles, a->triangle_count * sizeof *a->triangles);
}

shared_text level_shape(const level *shared, orr_id id, const orr_shape *shape)
{
    const level_entity *entity = level_find(shared, id);
    if (!entity || !same_points(entity->shape, shape))
        return (shared_text){0};
    return shared_slice(shared->text, entity->shape_begin, entity->shape_end - entity->shape_begin);
}

bool level_has_mesh(const level *shared, const orr_shape *mesh)
{
    const cached_level *cached = (const cached_level *)shared;
    for (size_t i = 0; i < cached->mesh_count; i++)
        if (same_points(cached->meshes[i], mesh))
            return true;
    return false;
}
