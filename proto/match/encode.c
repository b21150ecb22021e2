// Entities as snapshots and welcomes show them.
#include "proto/match/encode.h"

#include "proto/scenario/expectation.h"
#include "proto/scenario/parts.h"

typedef struct entity_encoder {
    json_writer *out;
    const orr_world *world;
    int length, direction, force; // decimals
    entity_spans spans;
    int started; // members whose starts are known
} entity_encoder;

// Returns the writer, to write the member with. Those that were passed over are empty.
static json_writer *begin(entity_encoder *encoder, entity_member member)
{
    while (encoder->started <= (int)member)
        encoder->spans.starts[encoder->started++] = (uint32_t)encoder->out->size;
    return encoder->out;
}

static void write_wheel(const entity_encoder *encoder, const orr_wheel *wheel)
{
    json_writer *out = encoder->out;
    json_begin_object(out, NULL);
    json_bool(out, "contact", wheel->contact);
    json_fixed(out, "compression", wheel->compression, encoder->length);
    json_fixed(out, "load", wheel->load, encoder->force);
    json_numbers(out, "force", wheel->force, 2, encoder->force);
    json_fixed(out, "steer", wheel->steer, encoder->direction);
    json_fixed(out, "spin", wheel->spin, encoder->direction);
    json_vec3(out, "hub", wheel->hub, encoder->length);
    json_end_object(out);
}

static void write_car(entity_encoder *encoder, const orr_car *car)
{
    ref_write(begin(encoder, MEMBER_DRIVER), "driver", (entity_ref){.id = car->driver});
    json_begin_array(begin(encoder, MEMBER_WHEELS), "wheels");
    for (size_t i = 0; i < COUNT_OF(car->wheels); i++)
        write_wheel(encoder, &car->wheels[i]);
    json_end_array(encoder->out);
}

static void write_bones(entity_encoder *encoder, const orr_bone *bones)
{
    json_writer *out = begin(encoder, MEMBER_BONES);
    json_begin_array(out, "bones");
    for (int i = 0; i < ORR_BONE_COUNT; i++) {
        json_begin_object(out, NULL);
        json_vec3(out, "position", bones[i].position, encoder->length);
        json_quat(out, "rotation", bones[i].rotation, encoder->direction);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_player(entity_encoder *encoder, orr_id id, const orr_player *player)
{
    orr_bone bones[ORR_BONE_COUNT];
    json_string(begin(encoder, MEMBER_MODE), "mode", mode_names[player->mode]);
    json_bool(begin(encoder, MEMBER_GROUNDED), "grounded", player->grounded);
    json_vec3(begin(encoder, MEMBER_UP), "up", player->up, encoder->direction);
    if (player->mode == ORR_RAGDOLL && orr_get_bones(encoder->world, id, bones))
        write_bones(encoder, bones);
    json_begin_object(begin(encoder, MEMBER_CAMERA), "camera");
    json_vec3(encoder->out, "position", player->camera_position, encoder->length);
    json_vec3(encoder->out, "forward", player->camera_forward, encoder->direction);
    json_end_object(encoder->out);
}

static void write_members(entity_encoder *encoder, const orr_entity *entity, const char *name)
{
    bool dynamic = entity->kind == ORR_BODY || entity->kind == ORR_CAR;
    orr_player player;
    orr_car car;
    json_uint(encoder->out, "id", entity->id);
    json_string(begin(encoder, MEMBER_KIND), "kind", kind_names[entity->kind]);
    if (name)
        json_string(begin(encoder, MEMBER_NAME), "name", name);
    json_vec3(begin(encoder, MEMBER_POSITION), "position", entity->position, encoder->length);
    json_quat(begin(encoder, MEMBER_ROTATION), "rotation", entity->rotation, encoder->direction);
    json_vec3(begin(encoder, MEMBER_VELOCITY), "velocity", entity->velocity, encoder->length);
    if (dynamic || entity->kind == ORR_PLATFORM)
        json_vec3(begin(encoder, MEMBER_ANGULAR_VELOCITY), "angular_velocity", entity->angular_velocity,
                  encoder->length);
    if (dynamic)
        json_bool(begin(encoder, MEMBER_ASLEEP), "asleep", entity->asleep);
    if (entity->kind == ORR_CAR && orr_get_car(encoder->world, entity->id, &car))
        write_car(encoder, &car);
    if (entity->kind == ORR_PLAYER && orr_get_player(encoder->world, entity->id, &player))
        write_player(encoder, entity->id, &player);
}

bool encode_entity(json_writer *out, const match *game, orr_id id, encode_precision precision,
                   entity_spans *spans)
{
    bool exact = precision == ENCODE_EXACT;
    entity_encoder encoder = {.out = out,
                              .world = match_world(game),
                              .length = exact ? JSON_EXACT : WIRE_LENGTH_DECIMALS,
                              .direction = exact ? JSON_EXACT : WIRE_DIRECTION_DECIMALS,
                              .force = exact ? JSON_EXACT : WIRE_FORCE_DECIMALS};
    const match_label *label = match_find_label(game, id);
    orr_entity entity;
    if (!label || !orr_get_entity(encoder.world, id, &entity))
        return false;
    json_begin_object(out, NULL);
    encoder.spans.starts[encoder.started++] = (uint32_t)out->size - 1;
    write_members(&encoder, &entity, label->name);
    json_end_object(begin(&encoder, MEMBER_COUNT));
    if (spans)
        *spans = encoder.spans;
    return true;
}

void encode_trace(json_writer *out, const match *game)
{
    const match_record *record = match_last_record(game);
    uint32_t count;
    const match_label *labels = match_labels(game, &count);
    json_begin_object(out, NULL);
    json_string(out, "type", "snapshot");
    json_uint(out, "tick", record->tick);
    json_hash(out, "hash", record->hash ? record->hash : orr_hash(match_world(game)));
    json_begin_array(out, "entities");
    for (uint32_t i = 0; i < count; i++)
        encode_entity(out, game, labels[i].id, ENCODE_EXACT, NULL);
    json_end_array(out);
    json_begin_array(out, "events");
    for (uint32_t i = 0; i < record->event_count; i++)
        encode_event(out, game, &record->events[i], ENCODE_EXACT);
    json_end_array(out);
    json_end_object(out);
}
