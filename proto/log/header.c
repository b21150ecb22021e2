#include "proto/log/header.h"

#include "proto/log/tree.h"

#include <string.h>

#define MAX_TEXT_BYTES 4096

void header_write(json_writer *out, const log_header *header)
{
    json_begin_object(out, NULL);
    json_string(out, "type", "header");
    json_uint(out, "format", LOG_FORMAT);
    json_uint(out, "physics", ORR_PHYSICS_REVISION);
    json_uint(out, "first_tick", header->first_tick);
    json_uint(out, "keyframe_ticks", header->keyframe_ticks);
    json_int(out, "started_ms", header->started_ms);
    if (header->room)
        json_string(out, "room", header->room);
    if (header->scenario_name)
        json_string(out, "scenario_name", header->scenario_name);
    if (header->source)
        json_string(out, "source", header->source);
    build_info_write(out, "build", this_build());
    json_begin_array(out, "parts");
    for (uint32_t table = 0; table < orr_table_count(); table++)
        json_string(out, NULL, orr_get_table(table)->name);
    json_end_array(out);
    scenario_write(out, "scenario", header->plan);
    json_end_object(out);
    json_end_line(out);
}

static bool read_format(const json_reader *in, const build_info *build)
{
    uint32_t format = 0;
    if (!json_require(in, in->root, "format") ||
        !json_read_u32(in, json_get(in->root, "format"), 1, UINT32_MAX, &format))
        return false;
    return format <= LOG_FORMAT ||
           json_error_set(
               in->error, ORR_INVALID,
               "the log is in format %u and this release reads up to %d: open it with orrery %s or "
               "later",
               format, LOG_FORMAT, build->facts[BUILD_VERSION]);
}

static bool read_tables(const json_reader *in, log_header *header)
{
    const cJSON *names = json_get(in->root, "parts");
    if (!json_read_array(in, names, 0, LOG_MAX_TABLES, &header->table_count))
        return false;
    const char **next = header->tables;
    for (const cJSON *name = first_item(names); name; name = name->next)
        if (!json_read_string(in, name, MAX_TEXT_BYTES, next++))
            return false;
    return true;
}

static scenario *read_without(const json_reader *in, const cJSON *object, const char *const *skipped)
{
    cJSON *rest = cJSON_CreateObject();
    for (cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next)
        if (find_word(skipped, member->string) < 0)
            cJSON_AddItemReferenceToObject(rest, member->string, member);
    json_error ignored;
    scenario *plan =
        scenario_read(&(json_reader){.root = rest, .error = &ignored, .lenient = in->lenient}, rest);
    cJSON_Delete(rest);
    return plan;
}

// Another release may know more kinds and commands. A replay can do without the lists that hold them, since
// the ticks have the script's effects and the first keyframe has the entities.
static scenario *read_plan(const json_reader *in, log_header *header)
{
    const cJSON *object = json_get(in->root, "scenario");
    scenario *plan = scenario_read(in, object);
    if (plan || !in->lenient || (plan = read_without(in, object, WORDS("expect"))))
        return plan;
    header->lacks_script = true;
    if ((plan = read_without(in, object, WORDS("expect", "script"))))
        return plan;
    header->lacks_entities = true;
    return read_without(in, object, WORDS("expect", "script", "entities"));
}

bool header_read(const cJSON *line, log_header *header, scenario **plan, json_error *error)
{
    json_reader in = {.root = line, .error = error};
    *header = (log_header){.json = line};
    build_info_read(json_get(line, "build"), &header->build);
    bool ok =
        read_format(&in, &header->build) && json_require(&in, line, "physics") &&
        json_read_u32(&in, json_get(line, "physics"), 0, UINT32_MAX, &header->physics) &&
        json_read_u64(&in, json_get(line, "first_tick"), &header->first_tick) &&
        json_read_u64(&in, json_get(line, "keyframe_ticks"), &header->keyframe_ticks) &&
        json_read_int(&in, json_get(line, "started_ms"), 0, JSON_MAX_INTEGER, &header->started_ms) &&
        json_read_string(&in, json_get(line, "room"), MAX_TEXT_BYTES, &header->room) &&
        json_read_string(&in, json_get(line, "scenario_name"), MAX_TEXT_BYTES, &header->scenario_name) &&
        json_read_string(&in, json_get(line, "source"), MAX_TEXT_BYTES, &header->source) &&
        read_tables(&in, header) && json_require(&in, line, "scenario");
    in.lenient = header_is_foreign(header);
    header->plan = *plan = ok ? read_plan(&in, header) : NULL;
    return *plan != NULL;
}

bool header_is_verifiable(const log_header *header)
{
    return header->physics == ORR_PHYSICS_REVISION;
}

bool header_is_foreign(const log_header *header)
{
    return !header_is_verifiable(header) || strcmp(header->build.facts[BUILD_VERSION], ORR_VERSION) != 0;
}

bool header_starts_from_scenario(const log_header *header)
{
    return header->first_tick == 0 && !header->source && !header->lacks_entities;
}
