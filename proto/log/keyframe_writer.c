#include "proto/log/keyframe_writer.h"

#include "proto/log/declared.h"
#include "proto/log/labels.h"
#include "proto/log/row_set.h"
#include "proto/log/tick_line.h"
#include "proto/scenario/definition.h"

#include <stdlib.h>
#include <string.h>

// Shorter tables stay whole in every keyframe, where they are easier to read.
#define MIN_BASE_ROWS 64
// A new base is due when a keyframe repeats this much of the last one, plus a quarter of the base's size.
#define REPEATED_BYTES_ALLOWED (16u << 10)

// The world's tables come after these.
enum {
    LIST_DEFINITIONS,
    LIST_LABELS,
    FIRST_TABLE
};

typedef struct row_list {
    row_set base;
    row_set literals, last_literals; // the rows that this keyframe and the last one wrote in full
} row_list;

struct keyframe_writer {
    const match *game;
    json_writer out, label;
    row_list lists[FIRST_TABLE + LOG_MAX_TABLES];
    row_set definitions; // those in use; the fingerprint is the index
    bool base_is_due;
    uint64_t base_tick, base_scenario;
    size_t base_bytes, repeated_bytes;
};

keyframe_writer *keyframe_writer_create(const match *game)
{
    keyframe_writer *writer = allocate(1, sizeof *writer);
    writer->game = game;
    writer->base_is_due = true;
    return writer;
}

void keyframe_writer_destroy(keyframe_writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(writer->lists); i++) {
        free(writer->lists[i].base.rows);
        free(writer->lists[i].literals.rows);
        free(writer->lists[i].last_literals.rows);
    }
    free(writer->definitions.rows);
    json_writer_free(&writer->out);
    json_writer_free(&writer->label);
    free(writer);
}

// ---- The rows of each list ------------------------------------------------------------------------------

static const char *table_row(const orr_world *world, uint32_t table, uint32_t row)
{
    return (const char *)orr_get_rows(world, table).rows + (size_t)row * orr_get_table(table)->record->size;
}

static void add_definitions(row_set *set, const orr_world *world, uint32_t table, const orr_field *field)
{
    for (uint32_t row = 0, count = orr_get_rows(world, table).count; row < count; row++) {
        uint32_t index;
        memcpy(&index, table_row(world, table, row) + field->offset, sizeof index);
        if (!set->count || set->rows[set->count - 1].fingerprint != index)
            row_set_add(set, index, 0);
    }
}

static void find_definitions(keyframe_writer *writer)
{
    writer->definitions.count = 0;
    for (uint32_t table = 0; table < orr_table_count(); table++) {
        const orr_record *record = orr_get_table(table)->record;
        for (uint32_t i = 0; i < record->field_count; i++)
            if (record->fields[i].flags & ORR_FIELD_DEFINITION)
                add_definitions(&writer->definitions, match_world(writer->game), table, &record->fields[i]);
    }
    row_set_sort(&writer->definitions);
}

static uint32_t count_rows(const keyframe_writer *writer, uint32_t list)
{
    uint32_t count = (uint32_t)writer->definitions.count;
    if (list == LIST_LABELS)
        match_labels(writer->game, &count);
    return list < FIRST_TABLE ? count : orr_get_rows(match_world(writer->game), list - FIRST_TABLE).count;
}

static void write_definition(json_writer *out, const orr_world *world, uint32_t index)
{
    json_begin_object(out, NULL);
    json_uint(out, "index", index);
    definition_write(out, "definition", orr_get_definition(world, index));
    json_end_object(out);
}

static void write_row(json_writer *out, const keyframe_writer *writer, uint32_t list, uint32_t row)
{
    const orr_world *world = match_world(writer->game);
    uint32_t count, table = list - FIRST_TABLE;
    if (list == LIST_DEFINITIONS)
        write_definition(out, world, (uint32_t)writer->definitions.rows[row].fingerprint);
    else if (list == LIST_LABELS)
        label_write(out, &match_labels(writer->game, &count)[row]);
    else
        json_record(out, NULL, orr_get_table(table)->record, table_row(world, table, row));
}

static uint64_t fingerprint_row(keyframe_writer *writer, uint32_t list, uint32_t row)
{
    if (list == LIST_DEFINITIONS) {
        // An index may have passed to another definition since the base.
        uint64_t index = writer->definitions.rows[row].fingerprint;
        uint64_t parts[] = {index, orr_definition_hash(match_world(writer->game), (uint32_t)index)};
        return fingerprint_bytes((const char *)parts, sizeof parts);
    }
    if (list == LIST_LABELS) {
        writer->label.size = 0;
        write_row(&writer->label, writer, list, row);
        return fingerprint_bytes(writer->label.text, writer->label.size);
    }
    uint32_t table = list - FIRST_TABLE;
    return fingerprint_bytes(table_row(match_world(writer->game), table, row),
                             orr_get_table(table)->record->size);
}

// ---- Lines ----------------------------------------------------------------------------------------------

static void write_base_list(keyframe_writer *writer, const char *name, uint32_t list)
{
    row_set *base = &writer->lists[list].base;
    uint32_t count = count_rows(writer, list);
    base->count = 0;
    if (count < MIN_BASE_ROWS && list != LIST_DEFINITIONS)
        return;
    json_begin_array(&writer->out, name);
    for (uint32_t row = 0; row < count; row++) {
        write_row(&writer->out, writer, list, row);
        row_set_add(base, fingerprint_row(writer, list, row), row);
    }
    json_end_array(&writer->out);
    row_set_sort(base);
}

// Places in the base.
typedef struct row_run {
    uint32_t first, end;
} row_run;

static void end_run(json_writer *out, row_run *run)
{
    if (run->first == run->end)
        return;
    json_begin_array(out, NULL);
    json_uint(out, NULL, run->first);
    json_uint(out, NULL, run->end - run->first);
    json_end_array(out);
    run->first = run->end;
}

static void write_literal(keyframe_writer *writer, uint32_t list, uint32_t row, uint64_t fingerprint)
{
    size_t start = writer->out.size;
    write_row(&writer->out, writer, list, row);
    row_set_add(&writer->lists[list].literals, fingerprint, row);
    if (row_set_find(&writer->lists[list].last_literals, fingerprint))
        writer->repeated_bytes += writer->out.size - start;
}

static void remember_literals(row_list *rows, bool could_be_in_base)
{
    row_set spare = rows->last_literals;
    rows->last_literals = rows->literals;
    rows->literals = spare;
    rows->literals.count = 0;
    if (!could_be_in_base)
        rows->last_literals.count = 0;
    row_set_sort(&rows->last_literals);
}

static void write_keyframe_list(keyframe_writer *writer, const char *name, uint32_t list)
{
    uint32_t count = count_rows(writer, list);
    row_run run = {0};
    json_begin_array(&writer->out, name);
    for (uint32_t row = 0; row < count; row++) {
        uint64_t fingerprint = fingerprint_row(writer, list, row);
        const known_row *known = row_set_find(&writer->lists[list].base, fingerprint);
        if (!known || known->place != run.end)
            end_run(&writer->out, &run);
        if (!known || known->place < run.end)
            write_literal(writer, list, row, fingerprint);
        else
            run = (row_run){known->place == run.end ? run.first : known->place, known->place + 1};
    }
    end_run(&writer->out, &run);
    json_end_array(&writer->out);
    remember_literals(&writer->lists[list], count >= MIN_BASE_ROWS || list == LIST_DEFINITIONS);
}

// Ends the line too.
static void write_lists(keyframe_writer *writer,
                        void (*write_list)(keyframe_writer *, const char *, uint32_t))
{
    json_begin_object(&writer->out, "tables");
    for (uint32_t table = 0; table < orr_table_count(); table++)
        write_list(writer, orr_get_table(table)->name, FIRST_TABLE + table);
    json_end_object(&writer->out);
    write_list(writer, "labels", LIST_LABELS);
    write_list(writer, "definitions", LIST_DEFINITIONS);
    json_end_object(&writer->out);
    json_end_line(&writer->out);
}

static void write_base(keyframe_writer *writer, log_sink *sink)
{
    writer->base_tick = match_last_record(writer->game)->tick;
    json_begin_object(&writer->out, NULL);
    json_string(&writer->out, "type", "base");
    json_uint(&writer->out, "id", writer->base_tick);
    writer->base_scenario = match_loaded_number(writer->game);
    if (writer->base_scenario)
        scenario_write(&writer->out, "scenario", match_scenario(writer->game));
    write_lists(writer, write_base_list);
    writer->base_bytes = writer->out.size;
    sink_write(sink, &writer->out, true);
    json_writer_free(&writer->out);
}

bool keyframe_write(keyframe_writer *writer, log_sink *sink)
{
    find_definitions(writer);
    if (writer->base_is_due || writer->base_scenario != match_loaded_number(writer->game))
        write_base(writer, sink);
    writer->repeated_bytes = 0;
    json_begin_object(&writer->out, NULL);
    write_tick_stamp(&writer->out, "keyframe", match_last_record(writer->game));
    json_uint(&writer->out, "base", writer->base_tick);
    room_state_write(&writer->out, writer->game);
    declared_write(&writer->out, match_world(writer->game));
    write_lists(writer, write_keyframe_list);
    writer->base_is_due = writer->repeated_bytes > REPEATED_BYTES_ALLOWED + writer->base_bytes / 4;
    bool written = sink_write(sink, &writer->out, true);
    json_writer_free(&writer->out);
    return written;
}
