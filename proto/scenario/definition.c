#include "proto/scenario/parts.h"

#include <stdlib.h>
#include <string.h>

// A key that is right, but in the wrong place, deserves better than "unknown".
static bool check_misplaced(const json_reader *in, const cJSON *object, const orr_record *own, int32_t kind)
{
    const orr_field *tuning = record_find_field(own, "tuning");
    for (const cJSON *member = object->child; member && !in->lenient; member = member->next) {
        if (record_find_field(own, member->string))
            continue;
        if (tuning && record_find_field(tuning->record, member->string))
            return json_fail(in, member, "belongs in the %s's \"tuning\"", kind_names[kind]);
        for (int32_t other = 0; other < ORR_KIND_COUNT; other++) {
            spelled_record spelled;
            if (record_find_field(spell_definition(&spelled, other), member->string) &&
                strcmp(member->string, "type") != 0)
                return json_fail(in, member, "a %s has no such key, though a %s does", kind_names[kind],
                                 kind_names[other]);
        }
    }
    return false;
}

bool definition_patch(const part_reader *in, const cJSON *object, const char *const *other_keys,
                      orr_entity_def *def)
{
    spelled_record spelled;
    const orr_record *record = spell_definition(&spelled, def->kind);
    const cJSON *shape = json_get(object, "shape");
    if (shape && def->kind == ORR_CAR && !json_get(shape, "compound"))
        return json_fail(
            in->json, shape,
            "a car has no shape: its size is in its \"tuning\", unless its chassis is a \"compound\"");
    if (shape && !kind_has_key(def->kind, "shape"))
        return json_fail(in->json, shape, "a %s has no shape%s", kind_names[def->kind],
                         syntax_of(def->kind)->has_tuning ? ": its size is in its \"tuning\"" : "");
    if (!json_read_record(in->json, object, record, other_keys, def, in->memory))
        return check_misplaced(in->json, object, record, def->kind);
    if (!shape_read(in, shape, &def->shape) || !waypoints_read(in, object, def))
        return false;
    if (shape && def->shape.type == ORR_MESH && !syntax_of(def->kind)->takes_mesh)
        return json_fail(in->json, shape, "a %s can't be a mesh; \"hull\" takes the same file",
                         kind_names[def->kind]);
    return true;
}

bool definition_read(const json_reader *in, const cJSON *object, orr_entity_def *def, arena *memory)
{
    int32_t kind = 0;
    if (!object)
        return json_error_set(in->error, ORR_INVALID, "a definition is missing");
    if (!json_require(in, object, "kind") ||
        !json_read_choice(in, json_get(object, "kind"), kind_names, &kind))
        return false;
    *def = orr_default_entity_def((orr_kind)kind);
    return definition_patch(&(part_reader){.json = in, .memory = memory}, object, WORDS("kind", "shape"),
                            def);
}

void bones_write(json_writer *out, const orr_player_def *player)
{
    orr_bone bones[ORR_BONE_COUNT];
    orr_standing_bones(player, bones);
    json_begin_array(out, "bones");
    for (int i = 0; i < ORR_BONE_COUNT; i++) {
        json_begin_object(out, NULL);
        json_string(out, "name", bones[i].name);
        json_fixed(out, "radius", bones[i].radius, 4);
        json_fixed(out, "height", bones[i].height, 4);
        json_end_object(out);
    }
    json_end_array(out);
}

void definition_write_members(json_writer *out, const scenario *plan, const orr_entity_def *def, bool whole)
{
    if (needs_shape(def->kind) || def->shape.type == ORR_COMPOUND)
        shape_write(out, "shape", plan, &def->shape);
    definition_write_fields(out, plan, def, whole);
}

void definition_write_fields(json_writer *out, const scenario *plan, const orr_entity_def *def, bool whole)
{
    orr_entity_def base = whole ? *def : plan->defaults[def->kind];
    if (def->kind == ORR_BODY)
        base.body.mass = -1; // so that a body always shows its mass
    spelled_record spelled;
    json_fields(out, spell_definition(&spelled, def->kind), def, whole ? NULL : &base);
    waypoints_write(out, plan, def, whole ? NULL : &base);
}

void definition_write(json_writer *out, const char *key, const orr_entity_def *def)
{
    json_begin_object(out, key);
    json_string(out, "kind", kind_names[def->kind]);
    definition_write_members(out, NULL, def, true);
    json_end_object(out);
}

static const cJSON *find_member(const cJSON *value, const char *key)
{
    const cJSON *found = json_get(value, key);
    for (const cJSON *child = cJSON_IsObject(value) ? value->child : NULL; child && !found;
         child = child->next)
        if (find_word(WORDS("data", "appearance"), child->string) < 0)
            found = find_member(child, key);
    return found;
}

// The simulation's paths and the scenario's differ, but their last or last but one names agree.
bool blame_refusal(const json_reader *in, const cJSON *object, const orr_error *refusal)
{
    char path[sizeof refusal->field];
    memcpy(path, refusal->field, sizeof path);
    char *dot = strrchr(path, '.'), *leaf = dot ? dot + 1 : path;
    leaf[strcspn(leaf, "[")] = '\0';
    const cJSON *shape = strstr(refusal->field, "shape") ? find_member(object, "shape") : NULL;
    const char *part = strstr(refusal->field, "parts[");
    if (shape && part)
        shape = cJSON_GetArrayItem(json_get(shape, "compound"), (int)strtol(strchr(part, '[') + 1, NULL, 10));
    const cJSON *member = shape ? NULL : find_member(object, leaf);
    if (member || !leaf[0])
        json_fail(in, member ? member : object, "%s", refusal->reason);
    else
        json_fail(in, shape ? shape : object, "%s %s", leaf, refusal->reason);
    in->error->status = refusal->status;
    return false;
}
