#include "proto/replay/keyframe_check.h"

#include "proto/json/record.h"
#include "proto/log/keyframe_tables.h"

static bool rows_agree(const orr_record *record, orr_rows a, orr_rows b)
{
    if (a.count != b.count)
        return false;
    for (size_t at = 0; at < (size_t)a.count * record->size; at += record->size)
        for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
            if (!(field->flags & ORR_FIELD_DEFINITION) &&
                !field_equal(field, (const char *)a.rows + at, (const char *)b.rows + at))
                return false;
    return true;
}

bool keyframe_agrees(const match *game, const cJSON *keyframe, const log_header *header, json_error *error)
{
    keyframe_tables state;
    bool ok = keyframe_tables_read(&state, keyframe, header, error);
    for (uint32_t table = 0; ok && table < orr_table_count(); table++) {
        const orr_table *about = orr_get_table(table);
        ok = rows_agree(about->record, state.tables[table], orr_get_rows(match_world(game), table)) ||
             json_error_set(error, ORR_INVALID, "the keyframe is damaged: its %s do not give the tick's hash",
                            about->name);
    }
    arena_free(&state.memory);
    return ok;
}
