#include "proto/replay/dump.h"

#include "proto/json/record.h"
#include "proto/log/build_info.h"
#include "proto/log/declared.h"
#include "proto/log/labels.h"

// A definition's index depends on how the world was loaded, and not on its state.
void dump_write_row(json_writer *out, const orr_record *record, const void *row)
{
    json_begin_object(out, NULL);
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
        if (!(field->flags & ORR_FIELD_DEFINITION))
            json_field(out, field->name, field, row);
    json_end_object(out);
}

static void write_table(json_writer *out, const orr_table *table, orr_rows rows)
{
    json_begin_array(out, table->name);
    for (size_t row = 0; row < rows.count; row++)
        dump_write_row(out, table->record, (const char *)rows.rows + row * table->record->size);
    json_end_array(out);
}

static void write_labels(json_writer *out, const match *game)
{
    uint32_t count;
    const match_label *labels = match_labels(game, &count);
    json_begin_array(out, "labels");
    for (uint32_t i = 0; i < count; i++)
        label_write(out, &labels[i]);
    json_end_array(out);
}

void dump_write(json_writer *out, const match *game)
{
    const match_record *record = match_last_record(game);
    json_begin_object(out, NULL);
    json_string(out, "type", "dump");
    json_uint(out, "tick", record->tick);
    json_hash(out, "hash", record->hash);
    json_begin_object(out, "tables");
    for (uint32_t table = 0; table < orr_table_count(); table++)
        write_table(out, orr_get_table(table), orr_get_rows(match_world(game), table));
    json_end_object(out);
    write_labels(out, game);
    room_state_write(out, game);
    declared_write(out, match_world(game));
    json_uint(out, "physics", ORR_PHYSICS_REVISION);
    build_info_write(out, "build", this_build());
    json_end_object(out);
}

cJSON *dump_tree(const match *game)
{
    json_writer out = {0};
    json_error ignored;
    dump_write(&out, game);
    cJSON *tree = json_parse(out.text, out.size, &ignored);
    json_writer_free(&out);
    return tree;
}
