// An image is: a signature, its format and its physics revision; the world's definition; the entities'
// definitions; its rules, if any; and each table under its name, with its size in bytes. A layout precedes
// each kind of record.
//
// If SHARED_GEOMETRY comes before the definitions, a number precedes each: 0, or 1 + the number of an earlier
// one whose points and triangles it has in place of its own. Release 0.1.0 wrote neither.
#include "sim/world/image.h"

#include <stdlib.h>
#include <string.h>

#include "sim/math/mix.h"
#include "sim/state/layout.h"
#include "sim/state/record.h"
#include "sim/world/world.h"

#define IMAGE_SIGNATURE "orrery image"
#define IMAGE_FORMAT 1
#define RULES "rules"
#define SHARED_GEOMETRY "shared geometry"
#define MAX_IMAGE_DEFINITIONS (1u << 22) // more than the rows of any world

bool begin_definition_list(definition_list *list, const orr_world *world)
{
    size_t most = (size_t)world->definitions.count + 1;
    *list = (definition_list){calloc(most, sizeof(uint32_t)), calloc(most, sizeof(uint32_t)), 0};
    return list->numbers && list->indices;
}

void list_definition(definition_list *list, uint32_t index)
{
    if (list->numbers[index] == 0) {
        list->indices[list->count++] = index;
        list->numbers[index] = list->count;
    }
}

void release_definition_list(definition_list *list)
{
    free(list->numbers);
    free(list->indices);
}

void write_row(byte_writer *writer, table_id id, const void *row, const definition_list *list)
{
    byte_writer at_def = {writer->bytes, writer->capacity, writer->size + offsetof(row_head, def)};
    write_record(writer, orr_get_table(id)->record, row);
    if (has_definitions(id))
        write_unsigned(&at_def, list->numbers[((const row_head *)row)->def] - 1, 4);
}

static void write_table(byte_writer *writer, const orr_world *world, table_id id, const definition_list *list)
{
    write_name(writer, orr_get_table(id)->name);
    byte_writer at_size = *writer;
    write_unsigned(writer, 0, 4);
    write_layout(writer, orr_get_table(id)->record);
    write_unsigned(writer, row_count(world, id), 4);
    for (uint32_t i = 0; i < row_count(world, id); i++)
        write_row(writer, id, row_at(world, id, i), list);
    write_unsigned(&at_size, writer->size - at_size.size - 4, 4);
}

// False if there is no memory.
static bool write_definitions(byte_writer *writer, const orr_world *world, const definition_list *list)
{
    write_name(writer, SHARED_GEOMETRY);
    write_layout(writer, &entity_def_record);
    write_unsigned(writer, list->count, 4);
    hash_index first_users = {0};
    uint32_t number = 0;
    for (; number < list->count && make_room_in_hash_index(&first_users); number++) {
        definition *d = world->definitions.items[list->indices[number]];
        // This is one to one, so nothing need be compared.
        uint64_t key = scramble((uintptr_t)d->geometry);
        const definition *first = next_in_hash_index(&first_users, key, &(uint32_t){0});
        orr_entity_def def = d->def;
        if (first)
            set_lists(&def.shape, NULL);
        else if (d->geometry)
            add_to_hash_index(&first_users, key, d);
        write_unsigned(writer, first ? list->numbers[first->index] : 0, 4);
        write_record(writer, &entity_def_record, &def);
    }
    free(first_users.slots);
    return number == list->count;
}

static uint32_t index_of(const orr_entity_def *stored)
{
    return ((const definition *)stored)->index;
}

static void write_rules(byte_writer *writer, const orr_rules_def *def, const definition_list *list)
{
    write_name(writer, RULES);
    write_unsigned(writer, def->fuel, 4);
    write_unsigned(writer, def->size, 4);
    for (size_t i = 0; i < def->size; i++)
        write_unsigned(writer, ((const unsigned char *)def->module)[i], 1);
    write_unsigned(writer, def->template_count, 1);
    for (uint32_t i = 0; i < def->template_count; i++) {
        write_name(writer, def->templates[i].name);
        write_unsigned(writer, list->numbers[index_of(def->templates[i].def)] - 1, 4);
    }
}

size_t orr_save_image(orr_world *world, void *bytes, size_t capacity)
{
    definition_list list;
    byte_writer writer = {bytes, capacity, 0};
    const orr_rules *rules = orr_get_rules(world);
    bool has_memory = begin_definition_list(&list, world);
    if (has_memory) {
        for (uint32_t i = 0; rules && i < rules->def.template_count; i++)
            list_definition(&list, index_of(rules->def.templates[i].def));
        for (table_id id = 0; id < TABLE_COUNT; id++)
            for (uint32_t i = 0; has_definitions(id) && i < row_count(world, id); i++)
                list_definition(&list, ((const row_head *)row_at(world, id, i))->def);
        write_name(&writer, IMAGE_SIGNATURE);
        write_unsigned(&writer, IMAGE_FORMAT, 4);
        write_unsigned(&writer, ORR_PHYSICS_REVISION, 4);
        write_layout(&writer, &world_def_record);
        write_record(&writer, &world_def_record, &world->def);
        has_memory = write_definitions(&writer, world, &list);
        if (rules)
            write_rules(&writer, &rules->def, &list);
        write_unsigned(&writer, TABLE_COUNT, 4);
        for (table_id id = 0; id < TABLE_COUNT; id++)
            write_table(&writer, world, id, &list);
    }
    release_definition_list(&list);
    return has_memory ? writer.size : 0;
}

orr_status refuse_bytes(orr_error *error, const char *part)
{
    return refuse(error, ORR_INVALID, part, "is cut short, malformed, or from a later release");
}

orr_status refuse_record(const byte_reader *reader, const char *part, orr_error *error)
{
    return reader->no_memory ? out_of_memory(error) : refuse_bytes(error, part);
}

orr_status read_rows(byte_reader *reader, table_id id, const orr_record *stored, const definition_list *list,
                     orr_rows *rows, orr_error *error)
{
    const char *name = orr_get_table(id)->name;
    uint32_t count = (uint32_t)read_unsigned(reader, 4);
    if (reader->failed || count > (reader->size - reader->at) / 4)
        return refuse_bytes(error, name);
    unsigned char *row = calloc((size_t)count + 1, stored->size);
    if (!row)
        return out_of_memory(error);
    *rows = (orr_rows){row, count};
    set_defaults(stored, row, count);
    for (uint32_t i = 0; i < count && !reader->failed; i++, row += stored->size) {
        read_record(reader, stored, row);
        row_head *head = (row_head *)row;
        if (has_definitions(id))
            head->def = head->def < list->count ? list->indices[head->def] : UINT32_MAX;
    }
    return reader->failed ? refuse_bytes(error, name) : ORR_OK;
}

// `lists` is NULL, or what the definition has in place of points and triangles of its own.
static orr_status read_definition_with(byte_reader *reader, const orr_record *stored, const orr_shape *lists,
                                       orr_world *world, uint32_t *index, orr_error *error)
{
    byte_reader ahead = *reader;
    uint64_t kind = read_unsigned(&ahead, 4);
    if (kind >= ORR_KIND_COUNT)
        return refuse_bytes(error, "kind");
    orr_entity_def def = orr_default_entity_def((orr_kind)kind);
    read_record(reader, stored, &def);
    orr_entity_def whole = def;
    if (lists) {
        reader->failed |= def.shape.type != lists->type;
        set_lists(&whole.shape, lists);
    }
    orr_status status =
        reader->failed ? refuse_record(reader, NULL, error) : orr_define(world, &whole, index, error);
    release_record(&entity_def_record, &def);
    return status;
}

orr_status read_definition(byte_reader *reader, const orr_record *stored, orr_world *world, uint32_t *index,
                           orr_error *error)
{
    return read_definition_with(reader, stored, NULL, world, index, error);
}

typedef struct loader {
    byte_reader reader;
    bool same_revision;
    layout_pool pool;
    orr_world *world;
    definition_list definitions;
    orr_rows tables[TABLE_COUNT];
} loader;

static orr_status read_world_def(loader *load, orr_error *error)
{
    const orr_record *stored = read_layout(&load->reader, &world_def_record, &load->pool);
    if (!stored)
        return refuse_bytes(error, "world");
    orr_world_def def = orr_default_world_def();
    read_record(&load->reader, stored, &def);
    if (load->reader.failed)
        refuse_record(&load->reader, "world", error);
    else
        load->world = orr_create_world(&def, error);
    release_record(&world_def_record, &def);
    return load->world ? ORR_OK : error->status;
}

static orr_status read_next_definition(loader *load, const orr_record *stored, bool may_share,
                                       orr_error *error)
{
    definition_list *list = &load->definitions;
    uint64_t source = may_share ? read_unsigned(&load->reader, 4) : 0;
    const geometry *g = source > 0 && source <= list->count
                            ? definition_at(load->world, list->indices[source - 1])->geometry
                            : NULL;
    if (source > 0 && !g)
        return refuse_bytes(error, "shape");
    uint32_t *index = &list->indices[list->count];
    if (read_definition_with(&load->reader, stored, g ? &g->lists : NULL, load->world, index, error) !=
        ORR_OK)
        return error->status;
    // An export names a mesh and does not hold it, so a world that imports must keep those of its image.
    definition *d = load->world->definitions.items[*index];
    d->is_pinned = d->def.shape.triangle_count > 0;
    return ORR_OK;
}

static orr_status read_definitions(loader *load, orr_error *error)
{
    bool may_share = read_name_if(&load->reader, SHARED_GEOMETRY);
    const orr_record *stored = read_layout(&load->reader, &entity_def_record, &load->pool);
    uint32_t count = (uint32_t)read_unsigned(&load->reader, 4);
    if (!stored || load->reader.failed || count > MAX_IMAGE_DEFINITIONS)
        return refuse_bytes(error, "definitions");
    definition_list *list = &load->definitions;
    list->indices = calloc((size_t)count + 1, sizeof *list->indices);
    if (!list->indices)
        return out_of_memory(error);
    load->world->definitions.is_unlimited = true;
    for (; list->count < count; list->count++)
        if (read_next_definition(load, stored, may_share, error) != ORR_OK)
            return blame(error, "definitions", list->count);
    load->world->definitions.is_unlimited = false;
    return ORR_OK;
}

// NULL if they run past the end.
static const void *take_bytes(byte_reader *reader, size_t size)
{
    reader->failed |= size > reader->size - reader->at;
    reader->at += reader->failed ? 0 : size;
    return reader->failed ? NULL : reader->bytes + reader->at - size;
}

static orr_status read_rules(loader *load, orr_error *error)
{
    byte_reader *reader = &load->reader;
    if (!read_name_if(reader, RULES))
        return ORR_OK;
    orr_template templates[UINT8_MAX];
    orr_rules_def def = {.templates = templates, .fuel = (uint32_t)read_unsigned(reader, 4)};
    def.size = (size_t)read_unsigned(reader, 4);
    def.module = take_bytes(reader, def.size);
    def.template_count = (uint32_t)read_unsigned(reader, 1);
    for (uint32_t i = 0; i < def.template_count && !reader->failed; i++) {
        templates[i].name = (const char *)reader->bytes + reader->at;
        while (read_unsigned(reader, 1) != 0)
            continue;
        uint64_t number = read_unsigned(reader, 4);
        reader->failed |= number >= load->definitions.count;
        if (!reader->failed)
            templates[i].def = orr_get_definition(load->world, load->definitions.indices[number]);
    }
    if (reader->failed)
        return refuse_bytes(error, RULES);
    return orr_set_rules(load->world, &def, error) == ORR_OK ? ORR_OK : blame(error, RULES, NO_INDEX);
}

static orr_status read_table(loader *load, orr_error *error)
{
    byte_reader *reader = &load->reader;
    table_id id = 0;
    while (!read_name_if(reader, orr_get_table(id)->name))
        if (++id == TABLE_COUNT)
            return refuse_bytes(error, "tables");
    const orr_table *about = orr_get_table(id);
    size_t size = (size_t)read_unsigned(reader, 4);
    if (reader->failed || size > reader->size - reader->at || load->tables[id].rows)
        return refuse_bytes(error, about->name);
    byte_reader part = {reader->bytes + reader->at, size, 0, false};
    reader->at += size;
    if (about->cache && !load->same_revision)
        return ORR_OK;

    load->pool.field_count = load->pool.record_count = 0;
    const orr_record *stored = read_layout(&part, about->record, &load->pool);
    if (!stored)
        return refuse_bytes(error, about->name);
    if (read_rows(&part, id, stored, &load->definitions, &load->tables[id], error) != ORR_OK)
        return error->status;
    return part.at == size ? ORR_OK : refuse_bytes(error, about->name);
}

static uint32_t read_revision(byte_reader *reader)
{
    if (!read_name_if(reader, IMAGE_SIGNATURE) || read_unsigned(reader, 4) != IMAGE_FORMAT)
        return 0;
    return (uint32_t)read_unsigned(reader, 4);
}

uint32_t image_revision(const void *bytes, size_t size)
{
    return read_revision(&(byte_reader){bytes, size, 0, false});
}

static orr_status read_image(loader *load, orr_error *error)
{
    uint32_t revision = read_revision(&load->reader);
    if (revision == 0)
        return refuse(error, ORR_INVALID, NULL,
                      "is not an image of a world in a format that this release reads");
    load->same_revision = revision == ORR_PHYSICS_REVISION;
    if (read_world_def(load, error) != ORR_OK || read_definitions(load, error) != ORR_OK ||
        read_rules(load, error) != ORR_OK)
        return error->status;
    for (uint64_t tables = read_unsigned(&load->reader, 4); tables > 0; tables--)
        if (read_table(load, error) != ORR_OK)
            return error->status;
    if (load->reader.failed || load->reader.at != load->reader.size)
        return refuse_bytes(error, "tables");
    return orr_set_rows(load->world, load->tables, error);
}

orr_world *orr_load_image(const void *bytes, size_t size, orr_error *error)
{
    orr_error unread;
    error = error ? error : &unread;
    loader *load = calloc(1, sizeof *load);
    if (!load) {
        out_of_memory(error);
        return NULL;
    }
    load->reader = (byte_reader){bytes, size, 0, false};
    if (read_image(load, error) != ORR_OK) {
        orr_destroy_world(load->world);
        load->world = NULL;
    }
    orr_world *world = load->world;
    for (table_id id = 0; id < TABLE_COUNT; id++)
        free((void *)load->tables[id].rows);
    release_definition_list(&load->definitions);
    free(load);
    return world;
}
