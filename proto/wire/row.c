#include "proto/wire/row.h"

#include "proto/base/memory.h"
#include "proto/match/encode.h"
#include "proto/scenario/definition.h"

static const char *const modes[] = {"walking", "driving", "ragdoll"};

// Each mode has a layout without its camera and one with it. The other kinds follow.
#define PLAYER_LAYOUTS (2 * (uint32_t)COUNT_OF(modes))
#define LAYOUT_COUNT (PLAYER_LAYOUTS + ORR_KIND_COUNT - 1)
#define NO_INDEX (-1)

typedef struct subject {
    const orr_entity *entity;
    bool has_camera;
    orr_player player;
    orr_car car;
    orr_bone bones[ORR_BONE_COUNT];
} subject;

// One walk over an entity gives either its row or its layout's fields, so the two cannot disagree.
typedef struct walk {
    wire_row *row;
    json_writer *fields;
    const char *parent; // the container that the next fields are in, or NULL
    int index;
} walk;

static void describe(const walk *w, const char *key, const char *type, uint32_t count, int decimals)
{
    json_writer *out = w->fields;
    json_begin_object(out, NULL);
    json_begin_array(out, "path");
    if (w->parent)
        json_string(out, NULL, w->parent);
    if (w->parent && w->index != NO_INDEX)
        json_int(out, NULL, w->index);
    json_string(out, NULL, key);
    json_end_array(out);
    json_string(out, "type", type);
    if (decimals > 0)
        json_int(out, "scale", json_to_steps(1, decimals));
    if (count > 1)
        json_uint(out, "count", count);
    json_end_object(out);
}

static void numbers(walk *w, const char *key, const double *values, uint32_t count, int decimals)
{
    if (!w->row)
        describe(w, key, "number", count, decimals);
    else
        for (uint32_t i = 0; i < count; i++)
            w->row->values[w->row->count++] = json_to_steps(values[i], decimals);
}

static void whole(walk *w, const char *key, const char *type, uint32_t value)
{
    if (!w->row)
        describe(w, key, type, 1, 0);
    else
        w->row->values[w->row->count++] = value;
}

static void vector(walk *w, const char *key, orr_vec3 v, int decimals)
{
    numbers(w, key, (const double[]){v.x, v.y, v.z}, 3, decimals);
}

static void pose(walk *w, orr_vec3 position, orr_quat q)
{
    vector(w, "position", position, WIRE_LENGTH_DECIMALS);
    numbers(w, "rotation", (const double[]){q.x, q.y, q.z, q.w}, 4, WIRE_DIRECTION_DECIMALS);
}

static void enter(walk *w, const char *parent, int index)
{
    w->parent = parent;
    w->index = index;
}

static void walk_player(walk *w, const subject *s)
{
    vector(w, "up", s->player.up, WIRE_DIRECTION_DECIMALS);
    whole(w, "grounded", "bool", s->player.grounded);
    for (int i = 0; s->player.mode == ORR_RAGDOLL && i < ORR_BONE_COUNT; i++) {
        enter(w, "bones", i);
        pose(w, s->bones[i].position, s->bones[i].rotation);
    }
    if (s->has_camera) {
        enter(w, "camera", NO_INDEX);
        vector(w, "position", s->player.camera_position, WIRE_LENGTH_DECIMALS);
        vector(w, "forward", s->player.camera_forward, WIRE_DIRECTION_DECIMALS);
    }
}

static void walk_car(walk *w, const orr_car *car)
{
    whole(w, "driver", "id", car->driver);
    for (int i = 0; i < (int)COUNT_OF(car->wheels); i++) {
        const orr_wheel *wheel = &car->wheels[i];
        enter(w, "wheels", i);
        whole(w, "contact", "bool", wheel->contact);
        numbers(w, "compression", &wheel->compression, 1, WIRE_LENGTH_DECIMALS);
        numbers(w, "load", &wheel->load, 1, WIRE_FORCE_DECIMALS);
        numbers(w, "force", wheel->force, 2, WIRE_FORCE_DECIMALS);
        numbers(w, "steer", &wheel->steer, 1, WIRE_DIRECTION_DECIMALS);
        numbers(w, "spin", &wheel->spin, 1, WIRE_DIRECTION_DECIMALS);
        vector(w, "hub", wheel->hub, WIRE_LENGTH_DECIMALS);
    }
}

static void walk_entity(walk *w, const subject *s)
{
    const orr_entity *entity = s->entity;
    bool dynamic = entity->kind == ORR_BODY || entity->kind == ORR_CAR;
    pose(w, entity->position, entity->rotation);
    vector(w, "velocity", entity->velocity, WIRE_LENGTH_DECIMALS);
    if (dynamic || entity->kind == ORR_PLATFORM)
        vector(w, "angular_velocity", entity->angular_velocity, WIRE_LENGTH_DECIMALS);
    if (dynamic)
        whole(w, "asleep", "bool", entity->asleep);
    if (entity->kind == ORR_CAR)
        walk_car(w, &s->car);
    if (entity->kind == ORR_PLAYER)
        walk_player(w, s);
}

void wire_read_row(const orr_world *world, const orr_entity *entity, wire_row *row)
{
    subject s; // not zeroed: the walk reads only the parts of this kind
    s.entity = entity;
    s.has_camera = row->has_camera = entity->kind == ORR_PLAYER;
    row->layout = PLAYER_LAYOUTS + (uint32_t)entity->kind - 1;
    row->count = 0;
    if (entity->kind == ORR_CAR)
        orr_get_car(world, entity->id, &s.car);
    if (entity->kind == ORR_PLAYER) {
        orr_get_player(world, entity->id, &s.player);
        if (s.player.mode == ORR_RAGDOLL)
            orr_get_bones(world, entity->id, s.bones);
        row->layout = 2 * (uint32_t)s.player.mode + 1;
    }
    walk_entity(&(walk){.row = row}, &s);
}

static void write_empty_objects(json_writer *out, const char *key, size_t count)
{
    json_begin_array(out, key);
    for (size_t i = 0; i < count; i++)
        json_raw(out, NULL, "{}");
    json_end_array(out);
}

static void write_base(json_writer *out, const subject *s)
{
    json_begin_object(out, "base");
    json_string(out, "kind", kind_names[s->entity->kind]);
    if (s->entity->kind == ORR_CAR)
        write_empty_objects(out, "wheels", COUNT_OF(s->car.wheels));
    if (s->entity->kind == ORR_PLAYER)
        json_string(out, "mode", modes[s->player.mode]);
    if (s->player.mode == ORR_RAGDOLL)
        write_empty_objects(out, "bones", ORR_BONE_COUNT);
    if (s->has_camera)
        json_raw(out, "camera", "{}");
    json_end_object(out);
}

void wire_write_layouts(json_writer *out, const char *key)
{
    json_begin_array(out, key);
    for (uint32_t layout = 0; layout < LAYOUT_COUNT; layout++) {
        bool player = layout < PLAYER_LAYOUTS;
        orr_entity entity = {.kind = player ? ORR_PLAYER : (int32_t)(layout - PLAYER_LAYOUTS + 1)};
        subject s = {.entity = &entity, .has_camera = player && layout % 2};
        s.player.mode = player ? (int32_t)layout / 2 : ORR_WALKING;
        json_begin_object(out, NULL);
        write_base(out, &s);
        json_begin_array(out, "fields");
        walk_entity(&(walk){.fields = out}, &s);
        json_end_array(out);
        json_end_object(out);
    }
    json_end_array(out);
}

uint32_t wire_write_values(json_writer *out, const int64_t *values, uint32_t count)
{
    while (count > 0 && values[count - 1] == 0)
        count--;
    for (uint32_t i = 0; i < count; i++)
        json_int(out, NULL, values[i]);
    return count;
}
