#include "proto/assets/file.h"
#include "proto/scenario/geometry.h"
#include "proto/scenario/loader.h"
#include "proto/scenario/populate.h"
#include "proto/scenario/rules.h"

#include <stdlib.h>
#include <string.h>

// Pairs that each body is given room for. A crate in the middle of a heap touches about a dozen others.
#define CONTACTS_PER_BODY 8
#define ZONES_PER_OCCUPANT 2

static bool read_version(const json_reader *in, const cJSON *value)
{
    uint32_t version = SCENARIO_VERSION;
    return json_read_u32(in, value, 1, UINT32_MAX, &version) &&
           (version == SCENARIO_VERSION || in->lenient ||
            json_fail(in, value, "this release reads version %d; %u needs a newer one", SCENARIO_VERSION,
                      version));
}

static bool read_controls(const part_reader *in, const cJSON *list, const char *noun, uint32_t most,
                          const char **names)
{
    if (!json_read_array(in->json, list, 0, most, NULL))
        return false;
    int count = 0;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next, count++) {
        if (!name_read(in, item, &names[count]))
            return false;
        if (find_word(names, item->valuestring) < count)
            return json_fail(in->json, item, "the %s \"%s\" is repeated", noun, item->valuestring);
    }
    return true;
}

static bool read_defaults(const part_reader *in, const cJSON *root, orr_entity_def *defaults)
{
    const cJSON *by_kind = json_get(root, "defaults");
    if (!json_check_keys(in->json, by_kind, kind_names))
        return false;
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++) {
        spelled_record spelled;
        defaults[kind] = orr_default_entity_def((orr_kind)kind);
        if (!json_read_record(in->json, json_get(by_kind, kind_names[kind]), spell_defaults(&spelled, kind),
                              NULL, &defaults[kind], in->memory) ||
            !waypoints_read(in, json_get(by_kind, kind_names[kind]), &defaults[kind]))
            return false;
    }
    const orr_record *record = orr_describe(ORR_DESCRIBE_ENTITY_DEF);
    return json_read_record(in->json, json_get(root, "player"), nested_record(record, "player"),
                            WORDS("bones"), &defaults[ORR_PLAYER].player, NULL) &&
           json_read_record(in->json, json_get(root, "camera"), nested_record(record, "camera"), NULL,
                            &defaults[ORR_PLAYER].camera, NULL) &&
           json_read_record(in->json, json_get(root, "car"), nested_record(record, "car"), NULL,
                            &defaults[ORR_CAR].car, in->memory);
}

static bool read_spawns(const part_reader *in, const cJSON *list, orr_world_def *world)
{
    uint32_t most = record_find_field(orr_describe(ORR_DESCRIBE_WORLD_DEF), "spawns")->count;
    if (!list || !json_read_array(in->json, list, 0, most, &world->spawn_count))
        return !list;
    orr_place *place = arena_allocate(in->memory, world->spawn_count, sizeof *place);
    world->spawns = place;
    for (const cJSON *item = list->child; item; item = item->next, place++) {
        if (!json_check_keys(in->json, item, WORDS(PLACE_KEYS)) || !place_read(in, item, place))
            return false;
        if (place->type == ORR_PLACE_ANYWHERE)
            return json_fail(in->json, item, "a spawn needs \"position\" or \"at\"");
    }
    return true;
}

// What the file holds comes on top of the room that an empty world has for joiners and a referee's spawns.
static orr_limits fit_limits(const uint32_t *counts)
{
    uint32_t movers = counts[ORR_PLAYER] + counts[ORR_CAR] + counts[ORR_BODY];
    orr_limits limits = orr_default_world_def().limits;
    limits.players += counts[ORR_PLAYER];
    limits.cars += counts[ORR_CAR];
    limits.bodies += counts[ORR_CAR] + counts[ORR_BODY] + counts[ORR_PLAYER] * ORR_BONE_COUNT;
    limits.statics += counts[ORR_STATIC];
    limits.platforms += counts[ORR_PLATFORM];
    limits.zones += counts[ORR_ZONE];
    limits.joints += counts[ORR_JOINT] + counts[ORR_PLAYER] * (ORR_BONE_COUNT - 1);
    limits.contacts += (movers + counts[ORR_PLAYER] * 2) * CONTACTS_PER_BODY;
    limits.occupants += counts[ORR_ZONE] ? movers * ZONES_PER_OCCUPANT : 0;
    return limits;
}

static bool read_limits(loader *load, const cJSON *object)
{
    const orr_record *record = nested_record(orr_describe(ORR_DESCRIBE_WORLD_DEF), "limits");
    orr_limits *limits = &load->plan->world.limits;
    *limits = fit_limits(load->counts);
    for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++) {
        uint32_t *limit = (uint32_t *)((char *)limits + field->offset);
        *limit = *limit > field->max ? (uint32_t)field->max : *limit;
    }
    return json_read_record(load->in.json, object, record, NULL, limits, NULL);
}

static bool read_length(loader *load, const cJSON *value)
{
    uint64_t least = (uint64_t)DEFAULT_RUN_SECONDS * load->plan->world.tick_rate;
    load->plan->ticks = load->last_tick > least ? load->last_tick : least;
    return loader_read_tick(load, value, 0, &load->plan->ticks);
}

static bool read_ids(const part_reader *in, const cJSON *list, scenario *plan)
{
    if (!list || !json_read_array(in->json, list, plan->entity_count, plan->entity_count, NULL))
        return !list;
    orr_id *id = arena_allocate(in->memory, plan->entity_count + 1, sizeof *id), last = 0;
    plan->ids = id;
    for (const cJSON *item = list->child; item; item = item->next, last = *id++)
        if (!json_read_u32(in->json, item, last + 1, INT32_MAX, id))
            return false;
    return true;
}

static bool read_parts(loader *load, const cJSON *root)
{
    static const char *const keys[] = {
        "$schema",  "rules",  "templates", "fields", "version",    "description", "ticks", "planets",
        "spawns",   "player", "camera",    "car",    "defaults",   "buttons",     "axes",  "meshes",
        "entities", "script", "expect",    "data",   "entity_ids", LOOKS_KEYS,    NULL};
    const part_reader *in = &load->in;
    scenario *plan = load->plan;
    spelled_record spelled;
    const char *ignored = NULL;
    plan->world = orr_default_world_def();
    return read_version(in->json, json_get(root, "version")) &&
           json_read_record(in->json, root, spell_world(&spelled), keys, &plan->world, NULL) &&
           json_read_string(in->json, json_get(root, "description"), MATCH_MAX_DATA_BYTES, &ignored) &&
           json_require(in->json, root, "planets") && planets_read(in, json_get(root, "planets"), plan) &&
           read_spawns(in, json_get(root, "spawns"), &plan->world) &&
           read_defaults(in, root, plan->defaults) &&
           read_controls(in, json_get(root, "buttons"), "button", ORR_GAME_BUTTON_COUNT,
                         plan->buttons.names) &&
           read_controls(in, json_get(root, "axes"), "axis", ORR_AXIS_COUNT, plan->buttons.axes) &&
           looks_read(in, root, &plan->looks) && data_read(in, json_get(root, "data"), &plan->data) &&
           meshes_read(in, json_get(root, "meshes"), plan) && rules_read(in, root, &plan->rules) &&
           entities_read(load, json_get(root, "entities")) && room_fields_read(load, root) &&
           script_read(load, json_get(root, "script")) && expectations_read(load, json_get(root, "expect")) &&
           read_limits(load, json_get(root, "limits")) && read_ids(in, json_get(root, "entity_ids"), plan) &&
           read_length(load, json_get(root, "ticks"));
}

static bool blame_world(const json_reader *in, const cJSON *root, const orr_error *refusal)
{
    const char *bracket = strchr(refusal->field, '[');
    const cJSON *list = json_get(root, strncmp(refusal->field, "spawns", 6) == 0 ? "spawns" : "planets");
    const cJSON *item = bracket ? cJSON_GetArrayItem(list, (int)strtol(bracket + 1, NULL, 10)) : NULL;
    return blame_refusal(in, item ? item : root, refusal);
}

// Those that the first state does not use.
static bool try_definitions(const loader *load, const cJSON *root, orr_world *world)
{
    orr_error refusal;
    uint32_t index;
    for (int32_t kind = ORR_PLAYER; kind <= ORR_CAR; kind++) {
        if (orr_define(world, &load->plan->defaults[kind], &index, &refusal) != ORR_OK) {
            const cJSON *block =
                json_get(root, strstr(refusal.field, "camera") ? "camera" : kind_names[kind]);
            return blame_refusal(load->in.json, block ? block : root, &refusal);
        }
    }
    for (size_t i = load->plan->entity_count; i < load->declaration_count; i++)
        if (orr_define(world, load->declarations[i].def, &index, &refusal) != ORR_OK)
            return blame_refusal(load->in.json, load->declarations[i].source, &refusal);
    return true;
}

// Some faults, such as a flat hull, only a world can find. Making one here gives them a line.
static bool try_world(const loader *load, const cJSON *root)
{
    orr_error refusal;
    orr_world *world = scenario_create_world(load->plan, &refusal);
    if (!world)
        return blame_world(load->in.json, root, &refusal);
    orr_id *ids = allocate(load->plan->entity_count, sizeof *ids);
    uint32_t refused = 0;
    bool works = try_definitions(load, root, world) &&
                 (scenario_populate(load->plan, world, ids, &refused, &refusal) ||
                  blame_refusal(load->in.json, load->declarations[refused].source, &refusal));
    free(ids);
    orr_destroy_world(world);
    return works;
}

static scenario *read_scenario(const json_reader *in, const cJSON *root, const char *path, bool trial)
{
    scenario *plan = allocate(1, sizeof *plan);
    loader load = {.in = {in, &plan->memory, plan, path, path ? geometry_cache_create(plan) : NULL},
                   .plan = plan};
    bool read = read_parts(&load, root);
    if (read)
        share_geometry(plan);
    read = read && (!trial || try_world(&load, root));
    geometry_cache_destroy(load.in.geometry);
    free(load.declarations);
    name_table_free(&load.names);
    name_table_free(&load.groups);
    if (read)
        return plan;
    scenario_destroy(plan);
    return NULL;
}

scenario *scenario_read(const json_reader *in, const cJSON *object)
{
    if (object)
        return read_scenario(in, object, NULL, false);
    json_error_set(in->error, ORR_INVALID, "the scenario is missing");
    return NULL;
}

scenario *scenario_parse(const char *bytes, size_t size, const char *path, json_error *error)
{
    byte_buffer text;
    bool clean = decode_text(bytes, size, &text, error) && blank_json_extras(&text, error);
    cJSON *root = clean ? json_parse(text.bytes, text.size, error) : NULL;
    json_reader in = {.root = root, .error = error, .text = text.bytes, .size = text.size};
    scenario *plan = root ? read_scenario(&in, root, path, true) : NULL;
    if (!plan && path)
        json_error_name_file(error, path);
    cJSON_Delete(root);
    free(text.bytes);
    return plan;
}

static bool check_not_log(const byte_buffer *contents, json_error *error)
{
    static const char header[] = "{\"type\":\"header\"", zstd[] = "\x28\xb5\x2f\xfd";
    return (strncmp(contents->bytes, header, strlen(header)) != 0 &&
            strncmp(contents->bytes, zstd, strlen(zstd)) != 0) ||
           json_error_set(error, ORR_INVALID,
                          "this is a log, not a scenario; `orrery replay` plays it, and with --from TICK "
                          "`run` and `serve` start from it");
}

scenario *scenario_load(const char *path, json_error *error)
{
    bool piped = strcmp(path, "-") == 0;
    const char *name = piped ? "standard input" : path;
    byte_buffer contents;
    scenario *plan = NULL;
    if (read_file(piped ? NULL : path, &contents, error) && check_not_log(&contents, error))
        plan = scenario_parse(contents.bytes, contents.size, name, error);
    else
        json_error_name_file(error, name);
    free(contents.bytes);
    return plan;
}

void scenario_destroy(scenario *plan)
{
    if (!plan)
        return;
    orr_destroy_assets(plan->assets);
    arena_free(&plan->memory);
    name_table_free(&plan->mesh_names);
    free(plan->meshes);
    free(plan->entities);
    free(plan);
}

const orr_world_def *scenario_world(const scenario *plan)
{
    return &plan->world;
}

const button_names *scenario_buttons(const scenario *plan)
{
    return &plan->buttons;
}

uint64_t scenario_ticks(const scenario *plan)
{
    return plan->ticks;
}
