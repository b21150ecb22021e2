// What keeps a predictor's statics and zones up to date. Clients that are equally far behind share one.
#include "proto/base/memory.h"
#include "proto/wire/splice.h"
#include "server/room/level_changes.h"

#include <stdlib.h>

static orr_knowledge knowledge_of(const level_changes *changes, const changed_entity *changed, uint64_t seq)
{
    orr_entity entity;
    if (changed->defined_seq <= seq)
        return ORR_KNOWS_DEFINITION;
    bool known = orr_get_entity(match_world(changes->game), changed->id, &entity) &&
                 entity.def->shape.type == ORR_MESH && level_has_mesh(changes->base, &entity.def->shape);
    return known ? ORR_KNOWS_MESH : ORR_KNOWS_NOTHING;
}

static shared_text encode_patch(const level_changes *changes, uint64_t seq)
{
    orr_scenery_change *list = reallocate(NULL, changes->count + 1, sizeof *list);
    FREE_ON_UNWIND(list);
    uint32_t count = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const changed_entity *changed = &changes->entities[i];
        if (changed->changed_seq > seq)
            list[count++] = (orr_scenery_change){changed->id, knowledge_of(changes, changed, seq)};
    }
    orr_world *world = match_world(changes->game);
    size_t size = orr_export_scenery(world, list, count, NULL, 0);
    void *bytes = reallocate(NULL, size + 1, 1);
    FREE_ON_UNWIND(bytes);
    if (size == 0 || orr_export_scenery(world, list, count, bytes, size) != size)
        out_of_memory();
    shared_text text = shared_base64(bytes, size);
    free(bytes);
    free(list);
    return text;
}

shared_text level_patch(level_changes *changes, uint64_t seq)
{
    scenery_patch *patch = &changes->patches[seq > 0];
    if (patch->base64.size == 0 || patch->from_seq != seq || patch->to_seq != changes->scenery_seq) {
        shared_release(&patch->base64);
        *patch = (scenery_patch){seq, changes->scenery_seq, encode_patch(changes, seq)};
    }
    return patch->base64;
}
