#include "proto/scenario/rules.h"

#include "proto/assets/file.h"
#include "proto/base/digest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TEMPLATES 1024

// One that is named for a kind is of that kind, unless it says otherwise.
static bool read_template(const part_reader *in, const cJSON *object, entity_spec *entity)
{
    int32_t kind = find_word(kind_names, object->string);
    if (!json_read_object(in->json, object) || (kind < 0 && !json_require(in->json, object, "kind")) ||
        !json_read_choice(in->json, json_get(object, "kind"), kind_names, &kind))
        return false;
    orr_entity_def *def = arena_copy(in->memory, &in->plan->defaults[kind], 1, sizeof *def);
    *entity = (entity_spec){.name = arena_text(in->memory, object->string), .def = def};
    return definition_patch(in, object, WORDS("kind", "shape", "data", "bones", LOOKS_KEYS), def) &&
           (!needs_shape(kind) || json_require(in->json, object, "shape")) &&
           looks_read(in, object, &entity->looks) && data_read(in, json_get(object, "data"), &entity->data);
}

// The kinds' defaults come last, so that a template of the same name is found first.
static bool read_templates(const part_reader *in, const cJSON *object, scenario_rules *rules)
{
    size_t count = (size_t)cJSON_GetArraySize(object);
    if (!json_read_object(in->json, object))
        return false;
    if (count > MAX_TEMPLATES)
        return json_fail(in->json, object, "a scenario holds at most %d templates", MAX_TEMPLATES);
    rules->templates = arena_allocate(in->memory, count + 1, sizeof *rules->templates);
    orr_template *next = arena_allocate(in->memory, count + ORR_KIND_COUNT, sizeof *next);
    rules->def.templates = next;
    rules->def.template_count = (uint32_t)count + ORR_KIND_COUNT;
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next) {
        entity_spec *entity = &rules->templates[rules->template_count++];
        if (!read_template(in, member, entity))
            return false;
        *next++ = (orr_template){entity->name, entity->def};
    }
    for (int32_t kind = 0; kind < ORR_KIND_COUNT; kind++)
        *next++ = (orr_template){kind_names[kind], &in->plan->defaults[kind]};
    return true;
}

static bool read_module_file(const part_reader *in, const cJSON *value, byte_buffer *module)
{
    char *path = asset_path(in, value);
    json_error cause;
    bool read = path && (read_file(path, module, &cause) || asset_fail(in, value, path, &cause));
    free(path);
    return read;
}

static bool read_module_text(const json_reader *in, const cJSON *value, byte_buffer *module)
{
    return (cJSON_IsString(value) && decode_base64(value->valuestring, module)) ||
           json_fail(in, value, "must be base64 of a WebAssembly module");
}

static bool read_module(const part_reader *in, const cJSON *value, orr_rules_def *def)
{
    const cJSON *file = cJSON_IsString(value) ? value : json_get(value, "file");
    const cJSON *text = json_get(value, "module");
    if (cJSON_IsObject(value) && !json_check_keys(in->json, value, WORDS("file", "module", "fuel")))
        return false;
    if (!file == !text)
        return json_fail(in->json, value,
                         "must be a .wasm file's path, or an object with one as its \"file\"");
    byte_buffer module = {0};
    if (!json_read_u32(in->json, json_get(value, "fuel"), ORR_MIN_FUEL, ORR_MAX_FUEL, &def->fuel) ||
        !(file ? read_module_file(in, file, &module) : read_module_text(in->json, text, &module)))
        return false;
    def->module = arena_copy(in->memory, module.bytes, module.size + 1, 1);
    def->size = module.size;
    free(module.bytes);
    return true;
}

static const char *const *copy_words(arena *memory, const char *const *words, uint32_t count)
{
    const char **copy = arena_allocate(memory, count + 1, sizeof *copy);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = arena_text(memory, words[i]);
    return copy;
}

void rules_keep_declarations(arena *memory, const orr_world *world, scenario_rules *rules)
{
    uint32_t events = 0;
    while (orr_get_rule_field(world, rules->field_count))
        rules->field_count++;
    while (orr_get_rule_event(world, events))
        events++;
    rules->fields = arena_allocate(memory, rules->field_count + 1, sizeof *rules->fields);
    for (uint32_t i = 0; i < rules->field_count; i++) {
        orr_rule_field *field = &rules->fields[i];
        *field = *orr_get_rule_field(world, i);
        field->name = arena_text(memory, field->name);
        field->choices = field->choices ? copy_words(memory, field->choices, field->choice_count) : NULL;
    }
    rules->event_names = arena_allocate(memory, events + 1, sizeof *rules->event_names);
    for (uint32_t i = 0; i < events; i++)
        rules->event_names[i] = arena_text(memory, orr_get_rule_event(world, i)->name);
}

static bool blame_rules(const json_reader *in, const cJSON *root, const orr_error *refusal)
{
    static const char list[] = "templates[";
    const cJSON *value = json_get(root, "rules"),
                *file = cJSON_IsString(value) ? value : json_get(value, "file");
    const cJSON *culprit = strncmp(refusal->field, list, strlen(list)) != 0
                               ? NULL
                               : cJSON_GetArrayItem(json_get(root, "templates"),
                                                    (int)strtol(refusal->field + strlen(list), NULL, 10));
    if (culprit)
        return blame_refusal(in, culprit, refusal);
    return json_fail(in, value, "%.100s is refused: %s%s%s", file ? file->valuestring : "the module",
                     refusal->field, refusal->field[0] ? " " : "", refusal->reason);
}

static bool set_up(const part_reader *in, const cJSON *root, scenario_rules *rules)
{
    orr_planet_def planet = orr_default_planet_def();
    orr_world_def empty = orr_default_world_def();
    empty.tick_rate = in->plan->world.tick_rate;
    empty.planets = &planet;
    empty.planet_count = 1;
    orr_error refusal;
    orr_world *world = orr_create_world(&empty, &refusal);
    if (!world)
        out_of_memory();
    bool works =
        orr_set_rules(world, &rules->def, &refusal) == ORR_OK || blame_rules(in->json, root, &refusal);
    if (works)
        rules_keep_declarations(in->memory, world, rules);
    orr_destroy_world(world);
    return works;
}

bool rules_read(const part_reader *in, const cJSON *root, scenario_rules *rules)
{
    const cJSON *value = json_get(root, "rules"), *templates = json_get(root, "templates");
    if (!value)
        return !templates || json_fail(in->json, templates, "are for \"rules\", and the scenario has none");
    rules->def = orr_default_rules_def();
    return read_templates(in, templates, rules) && read_module(in, value, &rules->def) &&
           set_up(in, root, rules);
}

void rules_write(json_writer *out, const scenario *plan)
{
    const scenario_rules *rules = &plan->rules;
    if (!rules->def.module)
        return;
    byte_buffer text = encode_base64(rules->def.module, rules->def.size);
    json_begin_object(out, "rules");
    json_uint(out, "fuel", rules->def.fuel);
    json_string(out, "module", text.bytes);
    json_end_object(out);
    free(text.bytes);
    json_begin_object(out, "templates");
    for (uint32_t i = 0; i < rules->template_count; i++) {
        entity_spec nameless = rules->templates[i];
        json_key(out, nameless.name);
        nameless.name = NULL;
        entity_write(out, NULL, plan, &nameless);
    }
    json_end_object(out);
}

const char *module_describe(const void *bytes, size_t size, char text[MODULE_DESCRIPTION_BYTES])
{
    uint8_t digest[SHA256_BYTES];
    char start[17];
    digest_sha256_bytes(digest, bytes, size);
    hex_write(start, digest, 8);
    snprintf(text, MODULE_DESCRIPTION_BYTES, "%zu bytes, sha256 %s", size, start);
    return text;
}

const entity_spec *find_template(const scenario *plan, const char *name)
{
    for (uint32_t i = 0; name && i < plan->rules.template_count; i++)
        if (strcmp(plan->rules.templates[i].name, name) == 0)
            return &plan->rules.templates[i];
    return NULL;
}

static bool refuse_name(const part_reader *in, const cJSON *value, const char *noun, suggestion *guess)
{
    if (!in->plan->rules.def.module)
        return json_fail(in->json, value, "there is no %s \"%.64s\": the scenario has no \"rules\"", noun,
                         guess->typed);
    return json_fail(in->json, value, "the rules declare no %s \"%.64s\"%s", noun, guess->typed,
                     suggestion_phrase(guess));
}

bool rule_field_find(const part_reader *in, const cJSON *value, const char *name, uint32_t *field)
{
    const scenario_rules *rules = &in->plan->rules;
    suggestion guess = {.typed = name};
    for (*field = 0; *field < rules->field_count; ++*field)
        if (strcmp(rules->fields[*field].name, name) == 0)
            return true;
    for (uint32_t i = 0; i < rules->field_count; i++)
        suggestion_offer(&guess, rules->fields[i].name);
    return refuse_name(in, value, "field", &guess);
}

bool rule_event_find(const part_reader *in, const cJSON *value, const char *name, uint32_t *event)
{
    const char *const *names = in->plan->rules.event_names;
    int found = names ? find_word(names, name) : -1;
    suggestion guess = {.typed = name};
    *event = (uint32_t)found;
    if (found < 0 && names)
        suggestion_offer_all(&guess, names);
    return found >= 0 || refuse_name(in, value, "event", &guess);
}
