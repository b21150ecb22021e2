#include <assert.h>
#include <stdlib.h>

#include "sim/export.h"
#include "sim/math/vector.h"
#include "sim/rules/predicted.h"
#include "sim/state/record.h"
#include "sim/world/image.h"

#define FIRST_REACH 4.0 // metres of the image that are stepped until the first export arrives

typedef struct frame {
    uint32_t seq;
    orr_input input;
} frame;

struct orr_predictor {
    orr_world *world;
    orr_id player;
    bool from_level; // its images may be older than the player, and it collects definitions
    bool has_present;
    vec3 present;                           // where the player was last predicted to be
    frame frames[ORR_MAX_PREDICTED_FRAMES]; // a ring of the unacknowledged ones
    uint32_t first, count;
};

static frame *frame_at(orr_predictor *predictor, uint32_t i)
{
    assert(i < predictor->count && predictor->count <= ORR_MAX_PREDICTED_FRAMES);
    return &predictor->frames[(predictor->first + i) % ORR_MAX_PREDICTED_FRAMES];
}

static void drop_oldest(orr_predictor *predictor)
{
    assert(predictor->count > 0);
    predictor->first = (predictor->first + 1) % ORR_MAX_PREDICTED_FRAMES;
    predictor->count--;
}

static void note_present(orr_predictor *predictor)
{
    orr_entity entity;
    if (!orr_get_entity(predictor->world, predictor->player, &entity))
        return;
    predictor->present = entity.position;
    predictor->has_present = true;
}

// A client has no use for the far side of a crowded world, and no time to step it.
static orr_status keep_only_what_is_near(orr_world *world, orr_id player, orr_error *error)
{
    if (!can_export(world, player))
        return refuse(error, ORR_NO_ENTITY, "player", "is not in the image");
    size_t size = orr_export_entity(world, player, FIRST_REACH, NULL, 0);
    void *bytes = size > 0 ? malloc(size) : NULL;
    orr_status status = bytes && orr_export_entity(world, player, FIRST_REACH, bytes, size) == size
                            ? orr_import_entity(world, bytes, size, error)
                            : out_of_memory(error);
    free(bytes);
    return status;
}

static orr_status keep_only_scenery(orr_world *world, orr_error *error)
{
    orr_rows tables[TABLE_COUNT] = {{0}};
    for (table_id id = 0; id < TABLE_COUNT; id++)
        if (id == TABLE_CLOCK || is_scenery(id))
            tables[id] = orr_get_rows(world, id);
    return orr_set_rows(world, tables, error);
}

orr_status orr_reload_predictor(orr_predictor *predictor, const void *image, size_t size, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    uint32_t revision = image_revision(image, size);
    if (revision != 0 && revision != ORR_PHYSICS_REVISION)
        return refuse(error, ORR_OTHER_REVISION, NULL, "comes from another physics revision");
    orr_world *world = orr_load_image(image, size, error);
    if (!world ||
        (predictor->from_level ? keep_only_scenery(world, error)
                               : keep_only_what_is_near(world, predictor->player, error)) != ORR_OK) {
        assert(error->status != ORR_OK);
        orr_destroy_world(world);
        return error->status;
    }
    orr_destroy_world(predictor->world);
    predictor->world = world;
    predict_only(world, predictor->player);
    note_present(predictor);
    return ORR_OK;
}

static orr_predictor *create(const void *image, size_t size, orr_id player, bool from_level, orr_error *error)
{
    orr_error unread;
    orr_predictor *predictor = calloc(1, sizeof *predictor);
    if (!predictor) {
        out_of_memory(error ? error : &unread);
        return NULL;
    }
    predictor->player = player;
    predictor->from_level = from_level;
    if (orr_reload_predictor(predictor, image, size, error) == ORR_OK)
        return predictor;
    free(predictor);
    return NULL;
}

orr_predictor *orr_create_predictor(const void *image, size_t size, orr_id player, orr_error *error)
{
    return create(image, size, player, false, error);
}

orr_predictor *orr_create_level_predictor(const void *image, size_t size, orr_id player, orr_error *error)
{
    return create(image, size, player, true, error);
}

void orr_destroy_predictor(orr_predictor *predictor)
{
    if (predictor)
        orr_destroy_world(predictor->world);
    free(predictor);
}

void orr_predict(orr_predictor *predictor, uint32_t seq, const orr_input *input)
{
    if (predictor->count == ORR_MAX_PREDICTED_FRAMES)
        drop_oldest(predictor);
    frame *sent = frame_at(predictor, predictor->count++);
    *sent = (frame){seq, *input};
    sent->input.entity = predictor->player;
    orr_step(predictor->world, &sent->input, 1);
    note_present(predictor);
}

orr_status orr_reconcile(orr_predictor *predictor, uint32_t ack, const void *exported, size_t size,
                         orr_vec3 *correction, orr_error *error)
{
    vec3 predicted = predictor->present;
    bool had_present = predictor->has_present;
    orr_status status = orr_import_entity(predictor->world, exported, size, error);
    if (status == ORR_OK) {
        while (predictor->count > 0 && frame_at(predictor, 0)->seq <= ack)
            drop_oldest(predictor);
        for (uint32_t i = 0; i < predictor->count; i++)
            orr_step(predictor->world, &frame_at(predictor, i)->input, 1);
        note_present(predictor);
    }
    if (predictor->from_level)
        orr_collect_definitions(predictor->world);
    if (correction)
        *correction = had_present ? sub(predictor->present, predicted) : ZERO;
    return status;
}

orr_world *orr_predicted_world(orr_predictor *predictor)
{
    return predictor->world;
}
