#include "proto/log/keyframe_tables.h"

#include "proto/json/record.h"
#include "proto/log/tree.h"

static bool decode_table(keyframe_tables *decoded, uint32_t table)
{
    const orr_table *about = orr_get_table(table);
    const cJSON *tables = json_get(decoded->in.root, "tables"), *list = json_get(tables, about->name);
    orr_rows *rows = &decoded->tables[table];
    if (decoded->other_revision && about->cache)
        return true;
    if (!(decoded->other_revision || json_require(&decoded->in, tables, about->name)) ||
        !json_read_array(&decoded->in, list, 0, INT32_MAX, &rows->count))
        return false;
    char *next = default_records(&decoded->memory, about->record, rows->count);
    rows->rows = next;
    for (const cJSON *item = first_item(list); item; item = item->next) {
        if (!json_read_record(&decoded->in, item, about->record, NULL, next, &decoded->memory))
            return false;
        next += about->record->size;
    }
    return true;
}

bool keyframe_tables_read(keyframe_tables *decoded, const cJSON *keyframe, const log_header *header,
                          json_error *error)
{
    *decoded =
        (keyframe_tables){.in = {.root = keyframe, .error = error, .lenient = header_is_foreign(header)},
                          .other_revision = !header_is_verifiable(header)};
    for (uint32_t table = 0; table < orr_table_count(); table++)
        if (!decode_table(decoded, table))
            return false;
    return true;
}
