// Reads a script. Each input entry is resolved to all that its player then holds, and each command is
// checked and kept as text, to be applied as a referee's would be.
#include "proto/scenario/command.h"
#include "proto/scenario/fields.h"
#include "proto/scenario/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct written_entry {
    uint64_t tick;
    uint32_t index;
    const cJSON *object;
    const char *copy; // the name that stands in for a repeated entity's, or NULL
} written_entry;

typedef struct script_reader {
    loader *load;
    arena scratch;
    written_entry *written;
    size_t written_capacity;
    name_table tracks; // 1 + the track's index, by a key that is the same for an entity's name and id
    orr_input *held;   // by track
    json_writer text;
    uint64_t copied_bytes;
} script_reader;

static int compare_entries(const void *left, const void *right)
{
    const written_entry *a = left, *b = right;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return a->index < b->index ? -1 : a->index > b->index;
}

static uint32_t find_track(script_reader *reader, entity_ref player)
{
    scenario *plan = reader->load->plan;
    if (!player.name && loader_find(reader->load, player) && plan->entities[player.id - 1].name)
        player = (entity_ref){.name = plan->entities[player.id - 1].name};
    char key[MATCH_MAX_NAME_BYTES + 16];
    snprintf(key, sizeof key, "%u %s", player.id, player.name ? player.name : "");
    uint32_t found = name_table_get(&reader->tracks, key);
    if (found)
        return found - 1;
    plan->tracks[plan->track_count] = (entity_ref){arena_text(&plan->memory, player.name), player.id};
    name_table_set(&reader->tracks, arena_text(&reader->scratch, key), ++plan->track_count);
    return plan->track_count - 1;
}

static bool read_input(script_reader *reader, const written_entry *written, script_entry *entry)
{
    const cJSON *object = written->object;
    const json_reader *in = reader->load->in.json;
    const cJSON *entity = json_get(object, "entity");
    entity_ref player;
    if (!json_check_keys(in, object, WORDS("tick", "entity", "command", "lag", INPUT_KEYS)) ||
        !json_require(in, object, "entity") ||
        !ref_read(&(part_reader){.json = in, .memory = &reader->scratch}, entity, &player))
        return false;
    player.name = written->copy ? written->copy : player.name;
    if (!loader_check_ref(reader->load, entity, player, ORR_PLAYER) || !input_check_ranges(in, object))
        return false;
    entry->track = find_track(reader, player);
    bool read = input_read_whole(in, object, &reader->load->plan->buttons, &reader->held[entry->track]);
    entry->input = reader->held[entry->track];
    return read;
}

// Where several kinds will do, a wrong one is left for the world to refuse when the command is applied.
static int32_t sole_kind(uint32_t kinds)
{
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++)
        if (kinds == 1u << kind)
            return kind;
    return ANY_KIND;
}

static bool check_field_ref(const void *load, const cJSON *value, entity_ref *ref)
{
    return loader_check_ref(load, value, *ref, ANY_KIND);
}

static bool check_new_values(const loader *load, const cJSON *object, const command_spec *command)
{
    const orr_entity_def *def = loader_find_def(load, command->entity);
    return (!def || fields_check_kind(load->in.json, load->plan, command->own.fields, object, def->kind)) &&
           fields_visit_refs(load->plan, command->own.fields, object, check_field_ref, load);
}

static bool check_refs(const loader *load, const cJSON *object, const command_spec *command)
{
    const orr_argument *other = command_argument(command->info, ORR_ARGUMENT_ENTITY);
    const cJSON *entity = json_get(object, "entity"), *ends = json_get(entity, "between");
    return loader_check_ref(load, entity, command->entity, sole_kind(command->info->kinds)) &&
           (!other || loader_check_ref(load, json_get(object, other->key), command->other,
                                       sole_kind(other->field.kinds))) &&
           loader_check_ref(load, json_get(entity, "driver"), command->spawn.driver, ORR_PLAYER) &&
           loader_check_ref(load, cJSON_GetArrayItem(ends, 0), command->spawn.between[0], ANY_KIND) &&
           loader_check_ref(load, cJSON_GetArrayItem(ends, 1), command->spawn.between[1], ANY_KIND) &&
           fields_visit_refs(load->plan, command->spawn.fields, json_get(entity, "fields"), check_field_ref,
                             load);
}

// What an id that is given out later will be is not known, so its retune is checked when it is applied.
static bool check_completion(loader *load, const cJSON *object, command_spec *command)
{
    const orr_entity_def *def = loader_find_def(load, command->entity);
    return !def || command_complete(&load->in, object, &(orr_entity){.def = def}, true, command);
}

// As it was written, since what it leaves out may depend on the state, but with no file named.
static bool write_as_given(script_reader *reader, const written_entry *written)
{
    const cJSON *object = written->object;
    json_begin_object(&reader->text, NULL);
    for (const cJSON *member = object->child; member; member = member->next) {
        orr_shape shape;
        if (strcmp(member->string, "tick") == 0)
            continue;
        json_key(&reader->text, member->string);
        if (written->copy && strcmp(member->string, "entity") == 0)
            json_string(&reader->text, NULL, written->copy);
        else if (strcmp(member->string, "shape") != 0)
            json_tree(&reader->text, NULL, member);
        else if (shape_read(&reader->load->in, member, &shape))
            shape_write(&reader->text, NULL, reader->load->plan, &shape);
        else
            return false;
    }
    json_end_object(&reader->text);
    return true;
}

static bool read_command(script_reader *reader, const written_entry *written, script_entry *entry)
{
    const cJSON *object = written->object;
    loader *load = reader->load;
    command_spec command;
    if (!command_read(&load->in, object, true, &command))
        return false;
    command.entity.name = written->copy ? written->copy : command.entity.name;
    if (!check_refs(load, object, &command) ||
        !check_new_values(load, json_get(object, "fields"), &command) ||
        !check_completion(load, object, &command))
        return false;
    reader->text.size = 0;
    if (command.values.type == ORR_SPAWN)
        command_write(&reader->text, load->plan, &command);
    else if (!write_as_given(reader, written))
        return false;
    entry->command = arena_text(load->in.memory, json_text(&reader->text));
    return true;
}

// An entry may steer a name from before its spawn, so spawns are declared ahead of the rest.
static bool declare_spawn(loader *load, const cJSON *object)
{
    const cJSON *command = json_get(object, "command"), *entity = json_get(object, "entity");
    entity_spec spawn;
    if (!entity || !cJSON_IsString(command) || strcmp(command->valuestring, "spawn") != 0)
        return true;
    if (!entity_read(&load->in, entity, &spawn))
        return false;
    load->counts[spawn.def->kind]++;
    loader_declare(load, spawn.name, spawn.def, entity);
    return true;
}

// Each copy keeps a command's text, so a small file could ask for any amount of memory.
static bool count_copied_bytes(script_reader *reader, const cJSON *object, uint32_t copies)
{
    if (!copies || !json_get(object, "command"))
        return true;
    reader->text.size = 0;
    json_tree(&reader->text, NULL, object);
    reader->copied_bytes += (uint64_t)reader->text.size * copies;
    return reader->copied_bytes <= (uint64_t)SCENARIO_MAX_COPIED_MIB << 20 ||
           json_fail(reader->load->in.json, object,
                     "a script's commands to repeated entities come to at most %d MiB, counting each copy's",
                     SCENARIO_MAX_COPIED_MIB);
}

// One for each copy, if it names a repeated entity.
static bool list_entry(script_reader *reader, const cJSON *object, uint64_t tick)
{
    scenario *plan = reader->load->plan;
    uint32_t first,
        copies = loader_find_group(reader->load, cJSON_GetStringValue(json_get(object, "entity")), &first);
    uint32_t count = copies ? copies : 1;
    if (plan->script_count + count > SCENARIO_MAX_SCRIPT_ENTRIES)
        return json_fail(reader->load->in.json, object,
                         "a script holds at most %d entries, counting each copy's",
                         SCENARIO_MAX_SCRIPT_ENTRIES);
    if (!count_copied_bytes(reader, object, copies))
        return false;
    reader->written = grow_array(reader->written, &reader->written_capacity, plan->script_count + count,
                                 sizeof *reader->written);
    for (uint32_t i = 0; i < count; i++, plan->script_count++)
        reader->written[plan->script_count] =
            (written_entry){tick, plan->script_count, object, copies ? plan->entities[first + i].name : NULL};
    return true;
}

static bool list_entries(script_reader *reader, const cJSON *list)
{
    loader *load = reader->load;
    for (const cJSON *item = list->child; item; item = item->next) {
        uint64_t tick = 0;
        if (!json_require(load->in.json, item, "tick") ||
            !loader_read_tick(load, json_get(item, "tick"), 1, &tick) || !declare_spawn(load, item) ||
            !list_entry(reader, item, tick))
            return false;
    }
    if (reader->written)
        qsort(reader->written, load->plan->script_count, sizeof *reader->written, compare_entries);
    return true;
}

static bool read_entries(script_reader *reader)
{
    scenario *plan = reader->load->plan;
    plan->script = arena_allocate(&plan->memory, plan->script_count, sizeof *plan->script);
    plan->tracks = arena_allocate(&plan->memory, plan->script_count, sizeof *plan->tracks);
    reader->held = arena_allocate(&reader->scratch, plan->script_count, sizeof *reader->held);
    for (uint32_t i = 0; reader->written && i < plan->script_count; i++) {
        const written_entry *written = &reader->written[i];
        plan->script[i].tick = written->tick;
        if (!(json_get(written->object, "command") ? read_command : read_input)(reader, written,
                                                                                &plan->script[i]))
            return false;
    }
    return true;
}

bool script_read(loader *load, const cJSON *list)
{
    if (!list || !json_read_array(load->in.json, list, 0, SCENARIO_MAX_SCRIPT_ENTRIES, NULL))
        return !list;
    script_reader reader = {.load = load};
    bool read = list_entries(&reader, list) && read_entries(&reader);
    free(reader.written);
    json_writer_free(&reader.text);
    name_table_free(&reader.tracks);
    arena_free(&reader.scratch);
    return read;
}
