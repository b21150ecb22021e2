#include "server/viewer/inspect.h"

#include "proto/json/record.h"
#include "proto/log/labels.h"
#include "proto/replay/dump.h"
#include "proto/scenario/parts.h"
#include "proto/wire/rule_fields.h"
#include "server/viewer/commentary.h"

#include <stdio.h>
#include <string.h>

#define KEY_BYTES 128
#define MAX_OWNER_FIELDS 3

static uint32_t whole_at(const orr_field *field, const char *row)
{
    uint32_t value;
    memcpy(&value, row + field->offset, sizeof value);
    return value;
}

// The fields that say whose a row is. In a contact or a joint, 0 is a planet and not the room.
static size_t find_owner_fields(const orr_record *record, orr_id id, const orr_field *found[MAX_OWNER_FIELDS])
{
    size_t count = 0;
    for (const char *const *name = id ? WORDS("id", "entity", "zone", "a", "b") : WORDS("entity"); *name;
         name++)
        if (count < MAX_OWNER_FIELDS && (found[count] = record_find_field(record, *name)))
            count++;
    return count;
}

static const char *name_row(char key[KEY_BYTES], const orr_table *table, const char *row, orr_id id)
{
    const orr_field *fields = table->record->fields;
    int size = snprintf(key, KEY_BYTES, "%s", table->name);
    if (table->key_fields == 0 || (table->key_fields == 1 && whole_at(fields, row) == id))
        return key;
    for (uint32_t i = 0; i < table->key_fields; i++)
        size += snprintf(key + size, KEY_BYTES - (size_t)size, "%s%s %u%s", i ? ", " : "[", fields[i].name,
                         whole_at(&fields[i], row), i + 1 == table->key_fields ? "]" : "");
    return key;
}

// A timer goes by its event's name, and its value is the tick at which it is due.
static void write_row(json_writer *out, const orr_world *world, const orr_table *table, const char *row,
                      orr_id id)
{
    char key[KEY_BYTES];
    if (strcmp(table->name, "timers") == 0) {
        uint32_t event = whole_at(record_find_field(table->record, "event"), row);
        snprintf(key, sizeof key, "timers.%s", orr_get_rule_event(world, event)->name);
        json_key(out, key);
        json_field(out, NULL, record_find_field(table->record, "due"), row);
        return;
    }
    json_key(out, name_row(key, table, row, id));
    dump_write_row(out, table->record, row);
}

static void write_rows(json_writer *out, const orr_world *world, uint32_t index, orr_id id, bool has_bones)
{
    const orr_table *table = orr_get_table(index);
    const orr_field *owners[MAX_OWNER_FIELDS];
    size_t owner_count = find_owner_fields(table->record, id, owners), found = 0;
    orr_rows rows = orr_get_rows(world, index);
    for (size_t i = 0; i < rows.count; i++) {
        const char *row = (const char *)rows.rows + i * table->record->size;
        bool is_own = !id && table->key_fields == 0;
        for (size_t f = 0; f < owner_count && !is_own; f++)
            is_own =
                (has_bones ? orr_owner(world, whole_at(owners[f], row)) : whole_at(owners[f], row)) == id;
        if (is_own && found++ < INSPECT_MAX_ROWS)
            write_row(out, world, table, row, id);
    }
    if (found > INSPECT_MAX_ROWS) {
        char key[KEY_BYTES];
        snprintf(key, sizeof key, "%s (rows not shown)", table->name);
        json_key(out, key);
        json_uint(out, NULL, found - INSPECT_MAX_ROWS);
    }
}

// With every field, and not only those that hold something.
static void write_frame(json_writer *out, const playback *play, orr_id id)
{
    orr_input frame = applied_frame(play, id), other;
    const unsigned char *bytes = (const unsigned char *)&frame;
    for (size_t i = 0; i < sizeof other; i++)
        ((unsigned char *)&other)[i] = (unsigned char)~bytes[i];
    json_begin_object(out, "input");
    input_write(out, &frame, &other, scenario_buttons(match_scenario(playback_match(play))));
    json_end_object(out);
}

void inspect_entity(json_writer *out, const playback *play, orr_id id)
{
    const match *game = playback_match(play);
    const orr_world *world = match_world(game);
    orr_entity entity = {.kind = RULE_ROOM_KIND};
    orr_player player = {0};
    if (id && (!match_find_label(game, id) || !orr_get_entity(world, id, &entity)))
        return;
    bool is_player = id && orr_get_player(world, id, &player);
    rule_fields_write(out, world, id, entity.kind, ORR_TO_NOBODY);
    for (uint32_t table = 0; table < orr_table_count(); table++)
        if (strcmp(orr_get_table(table)->name, "fields") != 0)
            write_rows(out, world, table, id, is_player && player.mode == ORR_RAGDOLL);
    if (is_player && playback_logged(play)->json)
        write_frame(out, play, id);
    if (id) {
        json_key(out, "labels");
        label_write(out, match_find_label(game, id));
    }
    json_begin_object(out, id ? "definitions" : "room");
    if (id)
        definition_write_fields(out, match_scenario(game), entity.def, true);
    else
        room_state_write(out, game);
    json_end_object(out);
}
