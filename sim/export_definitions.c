#include "sim/export_definitions.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/state/record.h"
#include "sim/world/world.h"

void export_definition(byte_writer *writer, const definition *d, orr_knowledge known)
{
    assert(known <= ORR_KNOWS_DEFINITION);
    known = d->def.shape.triangle_count > 0 ? known : ORR_KNOWS_NOTHING;
    write_unsigned(writer, known, 1);
    if (known == ORR_KNOWS_DEFINITION) {
        write_unsigned(writer, d->hash, 8);
        return;
    }
    orr_entity_def def = d->def;
    if (known == ORR_KNOWS_MESH) {
        write_unsigned(writer, d->geometry->hash, 8);
        def.shape = (orr_shape){.type = ORR_MESH};
    }
    write_record(writer, &entity_def_record, &def);
}

static orr_status refuse_mesh(orr_error *error)
{
    return refuse(error, ORR_STALE, NULL, "has a mesh that this world has not");
}

static const orr_shape *find_mesh(const definition_store *store, uint64_t hash)
{
    const geometry *g = next_in_hash_index(&store->own.by_content, hash, &(uint32_t){0});
    if (!g && store->shared)
        g = next_in_hash_index(&store->shared->by_content, hash, &(uint32_t){0});
    return g ? &g->lists : NULL;
}

static orr_status import_around_mesh(byte_reader *reader, orr_world *world, uint32_t *index, orr_error *error)
{
    const orr_shape *mesh = find_mesh(&world->definitions, read_unsigned(reader, 8));
    orr_entity_def rest = {0};
    read_record(reader, &entity_def_record, &rest);
    orr_entity_def def = rest;
    def.shape = mesh ? *mesh : def.shape;
    orr_status status = reader->failed ? refuse_record(reader, NULL, error)
                        : mesh         ? orr_define(world, &def, index, error)
                                       : refuse_mesh(error);
    release_record(&entity_def_record, &rest);
    return status;
}

static orr_status import_definition(byte_reader *reader, orr_world *world, uint32_t *index, orr_error *error)
{
    switch (read_unsigned(reader, 1)) {
    case ORR_KNOWS_NOTHING:
        return read_definition(reader, &entity_def_record, world, index, error);
    case ORR_KNOWS_MESH:
        return import_around_mesh(reader, world, index, error);
    case ORR_KNOWS_DEFINITION:
        if (find_definition(&world->definitions, read_unsigned(reader, 8), index))
            return ORR_OK;
        return reader->failed ? refuse_bytes(error, NULL) : refuse_mesh(error);
    default:
        return refuse_bytes(error, NULL);
    }
}

orr_status import_definitions(byte_reader *reader, orr_world *world, definition_list *list, orr_error *error)
{
    assert(!list->indices && list->count == 0);
    uint32_t count = (uint32_t)read_unsigned(reader, 4);
    if (reader->failed || count > ORR_MAX_DEFINITIONS)
        return refuse_bytes(error, "definitions");
    list->indices = calloc((size_t)count + 1, sizeof *list->indices);
    if (!list->indices)
        return out_of_memory(error);
    for (; list->count < count; list->count++)
        if (import_definition(reader, world, &list->indices[list->count], error) != ORR_OK)
            return blame(error, "definitions", list->count);
    return ORR_OK;
}
