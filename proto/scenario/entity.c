#include "proto/base/vector.h"
#include "proto/scenario/fields.h"

static bool read_optional_ref(const part_reader *in, const cJSON *value, entity_ref *ref)
{
    return cJSON_IsNull(value) || ref_read(in, value, ref);
}

static bool read_ends(const part_reader *in, const cJSON *object, entity_spec *entity)
{
    const cJSON *list = json_get(object, "between");
    if (!json_require(in->json, object, "between") || !json_read_array(in->json, list, 1, 2, NULL))
        return false;
    bool spans = entity->def->joint.type == ORR_JOINT_DISTANCE;
    bool to_world = !list->child->next || cJSON_IsNull(list->child->next);
    if (entity->place.type == ORR_PLACE_ANYWHERE && !spans)
        return json_fail(in->json, object, "a joint needs a \"position\", which is its pivot");
    if (entity->place.type == ORR_PLACE_ANYWHERE && to_world)
        return json_fail(in->json, object, "a distance to the world needs a \"position\" to hang from");
    return ref_read(in, list->child, &entity->between[0]) &&
           read_optional_ref(in, list->child->next, &entity->between[1]);
}

static bool read_motion(const part_reader *in, const cJSON *object, entity_spec *entity)
{
    const orr_record *command = orr_describe(ORR_DESCRIBE_COMMAND);
    double speed = record_find_field(command, "velocity")->max,
           spin = record_find_field(command, "angular_velocity")->max;
    return json_read_vec3(in->json, json_get(object, "velocity"), speed, &entity->velocity) &&
           json_read_vec3(in->json, json_get(object, "angular_velocity"), spin, &entity->angular_velocity);
}

// A mistyped "kind" should be answered with a suggestion, not with its absence.
static bool read_kind(const json_reader *in, const cJSON *object, int32_t *kind)
{
    if (!json_read_object(in, object))
        return false;
    const cJSON *value = json_get(object, "kind");
    for (const cJSON *member = object->child; member && !value; member = member->next) {
        suggestion guess = {.typed = member->string};
        suggestion_offer(&guess, "kind");
        if (guess.nearest && !json_unknown_key(in, member, WORDS("kind")))
            return false;
    }
    return json_require(in, object, "kind") && json_read_choice(in, value, kind_names, kind);
}

static bool check_still(const json_reader *in, const cJSON *object, int32_t kind)
{
    const cJSON *velocity = json_get(object, "velocity");
    const cJSON *motion = velocity ? velocity : json_get(object, "angular_velocity");
    return !motion || kind_has_key(kind, "velocity") ||
           json_fail(in, motion, "a %s does not move; a platform does", kind_names[kind]);
}

bool entity_read(const part_reader *in, const cJSON *object, entity_spec *entity)
{
    int32_t kind = 0;
    if (!read_kind(in->json, object, &kind) || !check_still(in->json, object, kind))
        return false;
    orr_entity_def *def = arena_copy(in->memory, &in->plan->defaults[kind], 1, sizeof *def);
    *entity = (entity_spec){.def = def};
    return definition_patch(in, object, syntax_of(kind)->keys, def) &&
           (!needs_shape(kind) || json_require(in->json, object, "shape")) &&
           name_read(in, json_get(object, "name"), &entity->name) && looks_read(in, object, &entity->looks) &&
           data_read(in, json_get(object, "data"), &entity->data) && place_read(in, object, &entity->place) &&
           read_motion(in, object, entity) &&
           fields_read(in, json_get(object, "fields"), kind, &entity->fields) &&
           read_optional_ref(in, json_get(object, "driver"), &entity->driver) &&
           (!kind_has_key(kind, "between") || read_ends(in, object, entity));
}

// A negative zero is written, because it is other bits.
static void write_motion(json_writer *out, const char *key, orr_vec3 motion)
{
    if (!vec3_is_zero(motion) || signbit(motion.x) || signbit(motion.y) || signbit(motion.z))
        json_vec3(out, key, motion, JSON_EXACT);
}

static bool has_own_bones(const scenario *plan, const orr_entity_def *def)
{
    const orr_player_def *usual = &plan->defaults[ORR_PLAYER].player;
    return def->kind == ORR_PLAYER &&
           (def->player.radius != usual->radius || def->player.height != usual->height);
}

void entity_write(json_writer *out, const char *key, const scenario *plan, const entity_spec *entity)
{
    json_begin_object(out, key);
    if (entity->id)
        json_uint(out, "id", entity->id);
    json_string(out, "kind", kind_names[entity->def->kind]);
    labels_write(out, entity->name, entity->looks, entity->data);
    fields_write(out, plan, entity->fields);
    place_write(out, plan, &entity->place);
    write_motion(out, "velocity", entity->velocity);
    write_motion(out, "angular_velocity", entity->angular_velocity);
    if (entity->shape_at && (entity->def->shape.point_count > 0 || entity->def->shape.part_count > 0)) {
        *entity->shape_at = out->size;
        definition_write_fields(out, plan, entity->def, false);
    } else {
        definition_write_members(out, plan, entity->def, false);
    }
    if (has_own_bones(plan, entity->def))
        bones_write(out, &entity->def->player);
    if (ref_is_set(entity->driver))
        ref_write(out, "driver", entity->driver);
    if (ref_is_set(entity->between[0])) {
        json_begin_array(out, "between");
        ref_write(out, NULL, entity->between[0]);
        ref_write(out, NULL, entity->between[1]);
        json_end_array(out);
    }
    json_end_object(out);
}
