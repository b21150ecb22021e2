// The shipped simulation, through its public interface and with its default settings.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/ops/thread_pool.h"
#include "tests/bench/sim/engine.h"

struct engine {
    scene layout;
    orr_world *world;
    thread_pool *pool;
    orr_checkpoint *checkpoint;
    orr_id *ids[THING_KINDS]; // for PYRAMIDS, of crates
    orr_input *inputs;        // walkers, then drivers
};

static void fail(const orr_error *error)
{
    fprintf(stderr, "orrery: %s %s\n", error->field, error->reason);
    exit(2);
}

static orr_id apply(engine *self, orr_command command)
{
    orr_error error;
    orr_id id = orr_apply(self->world, &command, &error);
    if (!id)
        fail(&error);
    return id;
}

static orr_id spawn_at(engine *self, const orr_entity_def *def, orr_vec3 position, orr_quat rotation)
{
    orr_place pose = {.type = ORR_PLACE_POSE, .position = position, .rotation = rotation};
    return apply(self, (orr_command){.type = ORR_SPAWN, .def = def, .place = pose});
}

static orr_id spawn(engine *self, const orr_entity_def *def, const spot *place, orr_vec3 offset)
{
    double ground = self->layout.terrain ? orr_surface_radius(self->world, 0, place->up)
                                         : standing_radius(&self->layout, place);
    return spawn_at(self, def, point_at(place, ground, offset), place->rotation);
}

static void add_level(engine *self, const level *mesh)
{
    orr_entity_def def = orr_default_entity_def(ORR_STATIC);
    def.shape = (orr_shape){.type = ORR_MESH,
                            .points = mesh->points,
                            .point_count = mesh->point_count,
                            .triangles = mesh->triangles,
                            .triangle_count = mesh->triangle_count};
    spawn_at(self, &def, (orr_vec3){0}, (orr_quat){0, 0, 0, 1});
}

static orr_entity_def box_def(orr_kind kind, orr_vec3 size)
{
    orr_entity_def def = orr_default_entity_def(kind);
    def.shape = (orr_shape){.type = ORR_BOX, .size = size};
    if (kind == ORR_BODY)
        def.body.mass = CRATE_MASS;
    return def;
}

static orr_id spawn_box(engine *self, orr_kind kind, orr_vec3 size, const spot *place, orr_vec3 offset)
{
    orr_entity_def def = box_def(kind, size);
    return spawn(self, &def, place, offset);
}

static orr_id spawn_player(engine *self, const spot *place)
{
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    return spawn(self, &def, place, (orr_vec3){0, def.player.height / 2 + 0.02, 0});
}

static void add_pyramid(engine *self, const spot *place, orr_id *crates)
{
    spawn_box(self, ORR_STATIC, pad_size, place, pad_offset);
    for (uint32_t i = 0; i < CRATES_PER_PYRAMID; i++)
        crates[i] = spawn_box(self, ORR_BODY, (orr_vec3){1, 1, 1}, place, crate_offset(i));
}

static orr_id add_heaped_crate(engine *self, const spot *place, uint32_t index)
{
    orr_entity_def def = box_def(ORR_BODY, (orr_vec3){1, 1, 1});
    return spawn_at(self, &def, point_at(&pole, self->layout.radius, heaped_offset(index)), place->rotation);
}

static orr_id add_car(engine *self, const spot *place, orr_input *input)
{
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    orr_id car =
        spawn(self, &def, place, (orr_vec3){0, self->layout.terrain || self->layout.mesh ? 1.3 : 0.9, 0});
    if (!self->layout.asleep) {
        input->entity = spawn_player(self, place);
        apply(self, (orr_command){.type = ORR_SEAT, .entity = input->entity, .other = car});
    }
    return car;
}

static orr_id add_ragdoll(engine *self, const spot *place)
{
    orr_vec3 push = add_scaled((orr_vec3){0}, place->back, RAGDOLL_PUSH);
    orr_id id = spawn_player(self, place);
    return apply(self, (orr_command){.type = ORR_KNOCK_DOWN, .entity = id, .vector = push, .hold = true});
}

static void add_thing(engine *self, thing_kind kind, uint32_t index)
{
    const spot *place = &self->layout.spots[kind][index];
    orr_id *ids = self->ids[kind];
    if (kind == OBSTACLES)
        spawn_box(self, ORR_STATIC, (orr_vec3){OBSTACLE_WIDTH, place->height, OBSTACLE_WIDTH}, place,
                  (orr_vec3){0, place->height / 2, 0});
    else if (kind == PYRAMIDS)
        add_pyramid(self, place, &ids[index * CRATES_PER_PYRAMID]);
    else if (kind == HEAPED)
        ids[index] = add_heaped_crate(self, place, index);
    else if (kind == CARS)
        ids[index] = add_car(self, place, &self->inputs[self->layout.counts[WALKERS] + index]);
    else if (kind == RAGDOLLS)
        ids[index] = add_ragdoll(self, place);
    else
        ids[index] = self->inputs[index].entity = spawn_player(self, place);
}

static void raise_limit(uint32_t *limit, uint32_t needed)
{
    if (*limit < needed)
        *limit = needed;
}

static orr_world *create_world(const scene *layout)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = layout->radius;
    planet.gravity = GRAVITY;
    if (layout->terrain) {
        planet.terrain.type = ORR_TERRAIN_NOISE;
        planet.terrain.height = HILL_HEIGHT;
        planet.terrain.wavelength = HILL_LENGTH;
        planet.terrain.cell_size = 2;
    }
    const uint32_t *counts = layout->counts;
    uint32_t bones = counts[RAGDOLLS] * ORR_BONE_COUNT;
    uint32_t bodies = counts[CARS] + counts[PYRAMIDS] * CRATES_PER_PYRAMID + counts[HEAPED] + bones;
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.sleep = layout->asleep;
    raise_limit(&def.limits.players, counts[WALKERS] + counts[CARS] + counts[RAGDOLLS]);
    raise_limit(&def.limits.cars, counts[CARS]);
    raise_limit(&def.limits.statics, counts[OBSTACLES] + counts[PYRAMIDS]);
    raise_limit(&def.limits.bodies, bodies);
    raise_limit(&def.limits.joints, bones);
    raise_limit(&def.limits.contacts, 5 * bodies + 5 * counts[HEAPED]);
    orr_error error;
    orr_world *world = orr_create_world(&def, &error);
    if (!world)
        fail(&error);
    return world;
}

engine *create_engine(const scene *layout)
{
    engine *self = calloc(1, sizeof *self);
    self->layout = *layout;
    self->world = create_world(layout);
    self->checkpoint = orr_create_checkpoint();
    self->inputs = calloc(layout->counts[WALKERS] + layout->counts[CARS] + 1, sizeof *self->inputs);
    for (thing_kind kind = 0; kind < THING_KINDS; kind++) {
        self->ids[kind] = calloc(layout->counts[kind] * CRATES_PER_PYRAMID + 1, sizeof(orr_id));
        for (uint32_t i = 0; i < layout->counts[kind]; i++)
            add_thing(self, kind, i);
    }
    if (layout->counts[HEAPED])
        spawn_box(self, ORR_STATIC, heap_pad_size, &pole, heap_pad_offset);
    if (layout->mesh)
        add_level(self, &layout->level);
    if (layout->threads > 1) {
        self->pool = thread_pool_create(layout->threads);
        orr_set_host(self->world, thread_pool_host(self->pool));
    }
    return self;
}

void destroy_engine(engine *self)
{
    orr_destroy_checkpoint(self->checkpoint);
    orr_destroy_world(self->world);
    if (self->pool)
        thread_pool_destroy(self->pool);
    for (thing_kind kind = 0; kind < THING_KINDS; kind++)
        free(self->ids[kind]);
    free(self->inputs);
    free(self);
}

static void set_move(orr_input *input, double right, double forward)
{
    input->move[0] = (int32_t)(right * ORR_MOVE_STEPS);
    input->move[1] = (int32_t)(forward * ORR_MOVE_STEPS);
}

void step_engine(engine *self, const walker_control *walkers, const car_control *cars)
{
    orr_input *input = self->inputs;
    for (uint32_t i = 0; i < self->layout.counts[WALKERS]; i++, input++) {
        set_move(input, walkers[i].right, walkers[i].forward);
        input->buttons = walkers[i].jump ? ORR_BUTTON_JUMP : 0;
    }
    for (uint32_t i = 0; i < self->layout.counts[CARS]; i++, input++)
        set_move(input, cars[i].steer, cars[i].throttle);
    orr_step(self->world, self->inputs, self->layout.asleep ? 0 : (uint32_t)(input - self->inputs));
}

// One field of every row of a table of the state.
typedef struct column {
    const char *first;
    size_t stride;
} column;

static column column_of(const orr_world *world, const char *table_name, const char *field_name)
{
    for (uint32_t table = 0; table < orr_table_count(); table++) {
        const orr_record *record = orr_get_table(table)->record;
        if (strcmp(orr_get_table(table)->name, table_name) != 0)
            continue;
        for (const orr_field *field = record->fields; field < record->fields + record->field_count; field++)
            if (strcmp(field->name, field_name) == 0)
                return (column){(const char *)orr_get_rows(world, table).rows + field->offset, record->size};
    }
    abort();
}

static const void *cell(column c, uint32_t row)
{
    return c.first + row * c.stride;
}

// The world holds nothing else, so each ragdoll has a run of bodies and one of joints.
static void observe_ragdoll(const engine *self, uint32_t index, observation *seen)
{
    const orr_world *world = self->world;
    orr_bone bones[ORR_BONE_COUNT];
    if (!orr_get_bones(world, self->ids[RAGDOLLS][index], bones))
        abort();
    orr_id pelvis = *(const orr_id *)cell(column_of(world, "bodies", "id"), index * ORR_BONE_COUNT);
    seen->asleep = *(const uint32_t *)cell(column_of(world, "bodies", "asleep"), index * ORR_BONE_COUNT);
    column ids[] = {column_of(world, "joints", "a"), column_of(world, "joints", "b")};
    column anchors[] = {column_of(world, "joints", "anchor_a"), column_of(world, "joints", "anchor_b")};
    for (uint32_t row = index * (ORR_BONE_COUNT - 1); row < (index + 1) * (ORR_BONE_COUNT - 1); row++) {
        orr_vec3 ends[2];
        for (int end = 0; end < 2; end++) {
            const orr_bone *bone = &bones[*(const orr_id *)cell(ids[end], row) - pelvis];
            const orr_vec3 *anchor = cell(anchors[end], row);
            ends[end] = add_scaled(bone->position, rotate(bone->rotation, *anchor), 1);
        }
        seen->joint_gap = fmax(seen->joint_gap, distance(ends[0], ends[1]));
    }
}

observation observe(engine *self, thing_kind kind, uint32_t index)
{
    orr_id id = self->ids[kind][index];
    orr_entity entity;
    orr_player player;
    orr_car car;
    orr_get_entity(self->world, id, &entity);
    observation seen = {entity.position, entity.velocity, entity.rotation, .asleep = entity.asleep};
    if (kind == WALKERS && orr_get_player(self->world, id, &player))
        seen.contact = player.grounded;
    if (kind == CARS && orr_get_car(self->world, id, &car))
        for (int wheel = 0; wheel < 4; wheel++)
            seen.contact += car.wheels[wheel].contact / 4.0;
    if (kind == RAGDOLLS)
        observe_ragdoll(self, index, &seen);
    return seen;
}

double cast_in_engine(engine *self, ray line)
{
    orr_query query = orr_default_query();
    orr_hit hit;
    return orr_cast(self->world, &query, line.origin, line.displacement, 0, &hit)
               ? hit.distance
               : sqrt(dot(line.displacement, line.displacement));
}

uint32_t overlap_in_engine(engine *self, orr_vec3 center)
{
    orr_query query = orr_default_query();
    orr_id ids[16];
    return orr_overlap(self->world, &query, center, OVERLAP_RADIUS, ids, sizeof ids / sizeof *ids);
}

void save_engine(engine *self)
{
    if (orr_save_checkpoint(self->world, self->checkpoint) != ORR_OK)
        fail(&(orr_error){.field = "checkpoint", .reason = "was not saved"});
}

void restore_engine(engine *self)
{
    if (orr_restore_checkpoint(self->world, self->checkpoint) != ORR_OK)
        fail(&(orr_error){.field = "checkpoint", .reason = "was not restored"});
}

uint64_t hash_engine(engine *self)
{
    return orr_hash(self->world);
}
