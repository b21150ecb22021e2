// Changes to statics and zones, for a predictor: a signature, the physics revision, the next id, definitions,
// which of those belong to entities that move, the ids that are gone, and the rows of each table that are new
// or changed.
#include <assert.h>
#include <stdlib.h>

#include "sim/carrying.h"
#include "sim/export_definitions.h"
#include "sim/kinds.h"
#include "sim/rules/rows.h"
#include "sim/state/layout.h"
#include "sim/state/record.h"
#include "sim/world/world.h"

#define SCENERY_SIGNATURE "orrery scenery"

static const struct {
    table_id table;
    orr_kind kind;
} scenery[] = {{TABLE_STATICS, ORR_STATIC}, {TABLE_ZONES, ORR_ZONE}};

static const row_head *find_head(const orr_world *world, orr_id id)
{
    const row_head *head = NULL;
    for (table_id t = 0; t < TABLE_COUNT && !head; t++)
        head = has_definitions(t) ? find_row(world, t, id) : NULL;
    return head;
}

// `known` has room for one a change.
static void write_definitions(byte_writer *writer, const orr_world *world, const orr_scenery_change *changes,
                              uint32_t count, definition_list *list, int32_t *known)
{
    for (const orr_scenery_change *change = changes; change < changes + count; change++) {
        const row_head *head = find_head(world, change->id);
        if (!head)
            continue;
        list_definition(list, head->def);
        uint32_t number = list->numbers[head->def] - 1;
        assert(number < count);
        if (change->known > known[number] && change->known <= ORR_KNOWS_DEFINITION)
            known[number] = change->known;
    }
    write_unsigned(writer, list->count, 4);
    for (uint32_t i = 0; i < list->count; i++)
        export_definition(writer, definition_at(world, list->indices[i]), (orr_knowledge)known[i]);
}

// A predictor has no row for these until they come near, and must not collect their meshes before then.
static void write_holders(byte_writer *writer, const orr_world *world, const orr_scenery_change *changes,
                          uint32_t count, const definition_list *list)
{
    byte_writer at_count = *writer;
    write_unsigned(writer, 0, 4);
    for (uint32_t i = 0; i < count; i++) {
        const row_head *head = find_head(world, changes[i].id);
        if (!head || is_scenery(entity_kinds[definition_at(world, head->def)->def.kind].table))
            continue;
        write_unsigned(writer, head->id, 4);
        write_unsigned(writer, list->numbers[head->def] - 1, 4);
    }
    write_unsigned(&at_count, (writer->size - at_count.size - 4) / 8, 4);
}

static void write_removals(byte_writer *writer, const orr_world *world, const orr_scenery_change *changes,
                           uint32_t count)
{
    byte_writer at_count = *writer;
    write_unsigned(writer, 0, 4);
    for (uint32_t i = 0; i < count; i++)
        if (!find_head(world, changes[i].id))
            write_unsigned(writer, changes[i].id, 4);
    write_unsigned(&at_count, (writer->size - at_count.size) / 4 - 1, 4);
}

static void write_rows(byte_writer *writer, const orr_world *world, table_id id,
                       const orr_scenery_change *changes, uint32_t count, const definition_list *list)
{
    byte_writer at_count = *writer;
    uint32_t written = 0;
    write_unsigned(writer, 0, 4);
    for (uint32_t i = 0; i < count; i++) {
        const void *row = find_row(world, id, changes[i].id);
        if (row)
            write_row(writer, id, row, list);
        written += row != NULL;
    }
    write_unsigned(&at_count, written, 4);
}

size_t orr_export_scenery(orr_world *world, const orr_scenery_change *changes, uint32_t count, void *bytes,
                          size_t capacity)
{
    byte_writer writer = {bytes, capacity, 0};
    definition_list list;
    int32_t *known = calloc((size_t)count + 1, sizeof *known);
    if (begin_definition_list(&list, world) && known) {
        write_name(&writer, SCENERY_SIGNATURE);
        write_unsigned(&writer, ORR_PHYSICS_REVISION, 4);
        write_unsigned(&writer, world->clock->next_id, 4);
        write_definitions(&writer, world, changes, count, &list, known);
        write_holders(&writer, world, changes, count, &list);
        write_removals(&writer, world, changes, count);
        for (size_t i = 0; i < COUNT_OF(scenery); i++)
            write_rows(&writer, world, scenery[i].table, changes, count, &list);
    }
    release_definition_list(&list);
    free(known);
    return writer.size;
}

typedef struct scenery_import {
    orr_id next_id;
    definition_list definitions;
    byte_reader holders, removals; // each at its first
    uint32_t holder_count, removal_count;
    orr_rows tables[COUNT_OF(scenery)];
} scenery_import;

static bool read_holders(byte_reader *reader, scenery_import *in)
{
    in->holder_count = (uint32_t)read_unsigned(reader, 4);
    in->holders = *reader;
    for (uint32_t i = 0; i < in->holder_count && !reader->failed; i++)
        if (read_unsigned(reader, 4) >= in->next_id || read_unsigned(reader, 4) >= in->definitions.count)
            return false;
    return !reader->failed;
}

static orr_status read_changes(byte_reader *reader, orr_world *world, scenery_import *in, orr_error *error)
{
    if (!read_name_if(reader, SCENERY_SIGNATURE))
        return refuse(error, ORR_INVALID, NULL, "is not exported scenery");
    uint64_t revision = read_unsigned(reader, 4);
    in->next_id = (orr_id)read_unsigned(reader, 4);
    if (reader->failed || in->next_id > MAX_ID + 1)
        return refuse_bytes(error, NULL);
    if (revision != ORR_PHYSICS_REVISION)
        return refuse(error, ORR_OTHER_REVISION, NULL, "comes from another physics revision");
    if (import_definitions(reader, world, &in->definitions, error) != ORR_OK)
        return error->status;
    if (!read_holders(reader, in))
        return refuse_bytes(error, "holders");
    in->removal_count = (uint32_t)read_unsigned(reader, 4);
    if (reader->failed || in->removal_count > (reader->size - reader->at) / 4)
        return refuse_bytes(error, "removals");
    in->removals = *reader;
    reader->at += 4 * (size_t)in->removal_count;
    for (size_t i = 0; i < COUNT_OF(scenery); i++) {
        table_id id = scenery[i].table;
        if (read_rows(reader, id, orr_get_table(id)->record, &in->definitions, &in->tables[i], error) !=
            ORR_OK)
            return error->status;
    }
    return reader->at == reader->size ? ORR_OK : refuse_bytes(error, NULL);
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const orr_id *)a > *(const orr_id *)b) - (*(const orr_id *)a < *(const orr_id *)b);
}

static orr_status check_fixture(const orr_world *world, const scenery_import *in, size_t listed, uint32_t i,
                                orr_error *error)
{
    const fixture *rows = in->tables[listed].rows, *row = &rows[i];
    if (check_record(&fixture_record, row, error) != ORR_OK)
        return error->status;
    if (row->id <= (i > 0 ? rows[i - 1].id : 0) || row->id >= in->next_id)
        return refuse(error, ORR_INVALID, "id", "is out of order, or has not been given out");
    if (find_head(world, row->id) != find_row(world, scenery[listed].table, row->id) ||
        (listed > 0 && bsearch(&row->id, in->tables[0].rows, in->tables[0].count, sizeof *row, compare_ids)))
        return refuse(error, ORR_INVALID, "id", "is that of another entity");
    const orr_entity_def *def = orr_get_definition(world, row->def);
    if (!def || def->kind != (int32_t)scenery[listed].kind)
        return refuse(error, ORR_INVALID, "def", "is not defined, or is of another kind");
    return ORR_OK;
}

// Returns how many of the removals are rows of this table, or UINT32_MAX if they don't rise or are not
// removals.
static uint32_t count_removals(const orr_world *world, const scenery_import *in, size_t listed)
{
    byte_reader removals = in->removals;
    uint32_t found = 0;
    for (orr_id i = 0, last = 0; i < in->removal_count; i++) {
        orr_id id = (orr_id)read_unsigned(&removals, 4);
        if (id <= last ||
            bsearch(&id, in->tables[listed].rows, in->tables[listed].count, sizeof(fixture), compare_ids))
            return UINT32_MAX;
        found += find_row(world, scenery[listed].table, id) != NULL;
        last = id;
    }
    return found;
}

static orr_status check_changes(const orr_world *world, const scenery_import *in, size_t listed,
                                orr_error *error)
{
    table_id id = scenery[listed].table;
    uint32_t added = 0;
    for (uint32_t i = 0; i < in->tables[listed].count; i++) {
        if (check_fixture(world, in, listed, i, error) != ORR_OK)
            return blame(error, orr_get_table(id)->name, i);
        added += !find_row(world, id, ((const fixture *)in->tables[listed].rows)[i].id);
    }
    uint32_t removed = count_removals(world, in, listed);
    if (removed == UINT32_MAX)
        return refuse_bytes(error, "removals");
    if (added > free_rows(world, id) + removed)
        return refuse(error, ORR_FULL, orr_get_table(id)->name, "has more rows than the world's limit");
    return ORR_OK;
}

static orr_status hold_definitions(definition_store *store, const scenery_import *in, orr_error *error)
{
    byte_reader holders = in->holders, removals = in->removals;
    for (uint32_t i = 0; i < in->holder_count; i++) {
        orr_id id = (orr_id)read_unsigned(&holders, 4);
        if (!hold_definition(store, id, store->items[in->definitions.indices[read_unsigned(&holders, 4)]]))
            return out_of_memory(error);
    }
    for (uint32_t i = 0; i < in->removal_count; i++)
        hold_definition(store, (orr_id)read_unsigned(&removals, 4), NULL);
    return ORR_OK;
}

static void remove_fixture(orr_world *world, table_id id, orr_id gone)
{
    if (!find_row(world, id, gone))
        return;
    drop_all(world, gone);
    if (world->rules)
        forget_entity(world->rules, gone);
    remove_rows(world, id, gone, gone);
    for (uint32_t row = row_count(world, TABLE_JOINTS); row-- > 0;) {
        const joint *j = &world->joints[row];
        if (j->a == gone || j->b == gone)
            remove_rows(world, TABLE_JOINTS, j->id, j->id);
    }
}

static void apply_changes(orr_world *world, const scenery_import *in, size_t listed)
{
    table_id id = scenery[listed].table;
    byte_reader removals = in->removals;
    for (uint32_t i = 0; i < in->removal_count; i++)
        remove_fixture(world, id, (orr_id)read_unsigned(&removals, 4));
    const fixture *rows = in->tables[listed].rows;
    for (const fixture *row = rows; row < rows + in->tables[listed].count; row++) {
        fixture *own = find_row(world, id, row->id);
        assert(own || free_rows(world, id) > 0);
        own = own ? own : insert_row(world, id, row->id, row->def);
        *own = *row;
        note_row_changed(world, id, row->id);
    }
}

orr_status orr_import_scenery(orr_world *world, const void *bytes, size_t size, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    scenery_import in = {0};
    orr_status status = read_changes(&(byte_reader){bytes, size, 0, false}, world, &in, error);
    for (size_t i = 0; status == ORR_OK && i < COUNT_OF(scenery); i++)
        status = check_changes(world, &in, i, error);
    if (status == ORR_OK)
        status = hold_definitions(&world->definitions, &in, error);
    for (size_t i = 0; status == ORR_OK && i < COUNT_OF(scenery); i++)
        apply_changes(world, &in, i);
    if (status == ORR_OK && in.next_id > world->clock->next_id)
        world->clock->next_id = in.next_id;
    for (size_t i = 0; i < COUNT_OF(scenery); i++)
        free((void *)in.tables[i].rows);
    release_definition_list(&in.definitions);
    return status;
}
