#include "sim/kinds.h"

#include "sim/controllers/car/car.h"
#include "sim/controllers/modes/ragdoll.h"
#include "sim/controllers/modes/seats.h"
#include "sim/controllers/player/player.h"
#include "sim/controllers/player/resize.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/joint_entities.h"
#include "sim/dynamics/joints.h"
#include "sim/state/bones.h"
#include "sim/state/record.h"

// The operations share signatures, and most need only part of them.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

// A body meets every triangle that it is near in every tick, so its size is what bounds that work.
#define MAX_BODY_REACH 200.0

// ---- Players ----

static void player_defaults(orr_entity_def *def)
{
    def->player = default_player_def();
    def->camera = default_camera_def();
}

static orr_status derive_player(definition *d, uint32_t tick_rate, orr_error *error)
{
    const orr_player_def *def = &d->def.player;
    d->player = player_constants_of(&d->def, tick_rate);
    d->solids[0].shape = capsule_shape(def->radius, def->height);

    orr_bone bones[ORR_BONE_COUNT];
    orr_standing_bones(def, bones);
    for (uint32_t i = 0; i < ORR_BONE_COUNT; i++) {
        solid *bone = &d->solids[1 + i];
        bone->shape = capsule_shape(bones[i].radius, bones[i].height);
        bone->mass = mass_of(&bone->shape, bone_mass(def, i));
    }
    return ORR_OK;
}

// It leaves its car or gets up, unless it is held down: then it falls afresh where it is put.
static void pose_player_anew(orr_world *world, void *row, const placement *to)
{
    player *p = row;
    bool held = p->flags & PLAYER_HELD_DOWN;
    remove_bones(world, p);
    if (p->mode == ORR_DRIVING)
        leave_seat(world, p);
    else if (p->mode == ORR_RAGDOLL && !held)
        stand_ragdoll(world, p, to->at.position, to->velocity);
    place_player(p, to->at.position, to->at.rotation, to->velocity);
    p->planet = to->at.planet;
    if (held) {
        p->mode = ORR_RAGDOLL;
        p->flags = PLAYER_HELD_DOWN | PLAYER_CAMERA_UNSWEPT;
    }
}

static orr_status check_player_retune(orr_world *world, const void *row, const orr_entity_def *def,
                                      orr_error *error)
{
    return prepare_resize(world, row, def, error);
}

static void retune_player(orr_world *world, void *row, const definition *before)
{
    resize_player(world, row, before);
    ((player *)row)->flags |= PLAYER_PLACED | PLAYER_CAMERA_UNSWEPT;
}

static void despawn_player(orr_world *world, void *row)
{
    if (((player *)row)->mode == ORR_DRIVING)
        leave_seat(world, row);
    remove_bones(world, row);
    remove_rows(world, TABLE_RESIZES, ((player *)row)->id, ((player *)row)->id);
    remove_rows(world, TABLE_HELD_INPUTS, ((player *)row)->id, ((player *)row)->id);
}

static void view_player(const orr_world *world, const void *row, orr_entity *entity)
{
    const player *p = row;
    const body *carrier = p->mode == ORR_WALKING
                              ? NULL
                              : find_row(world, TABLE_BODIES, p->mode == ORR_DRIVING ? p->car : p->pelvis);
    entity->position = p->position;
    entity->rotation = carrier ? carrier->rotation : facing(p->heading, p->up);
    entity->velocity = p->velocity;
}

static orr_status check_player(const orr_world *world, const void *row, orr_error *error)
{
    const player *p = row;
    if (p->planet >= world->def.planet_count)
        return refuse(error, ORR_INVALID, "planet", "is not one of the world's");
    if (magnitude(dot(p->heading, p->up)) > 1e-3 || magnitude(dot(p->camera.heading, p->up)) > 1e-3)
        return refuse(error, ORR_INVALID, "heading", "is not at right angles to up");
    if (!(p->flags & PLAYER_ESCAPING) && length(p->shift) > 2 * MAX_SPEED * world->dt)
        return refuse(error, ORR_INVALID, "shift", "is too fast");
    return ORR_OK;
}

// ---- Bodies ----

static void body_defaults(orr_entity_def *def)
{
    def->body = (orr_body_def){.mass = 20, .angular_damping = 0.05};
}

static orr_status derive_body(definition *d, uint32_t tick_rate, orr_error *error)
{
    if (d->solids[0].shape.reach > MAX_BODY_REACH)
        return refuse(error, ORR_INVALID, "shape", "reaches more than 200 m from a body's centre");
    d->solids[0].mass = mass_of(&d->solids[0].shape, d->def.body.mass);
    return ORR_OK;
}

static void spawn_body(orr_world *world, void *row, const orr_command *command)
{
    body *b = row;
    b->owner = b->id;
    start_lifetime(world, b);
}

static void place_body(orr_world *world, void *row, const placement *to)
{
    body *b = row;
    b->position = to->at.position;
    b->rotation = to->at.rotation;
    b->planet = to->at.planet;
    b->velocity = cap_length(to->velocity, MAX_SPEED);
    b->angular_velocity = cap_length(to->spin, MAX_SPIN);
    wake_body(world, b);
}

static void retune_body(orr_world *world, void *row, const definition *before)
{
    if (definition_at(world, ((body *)row)->def)->def.body.lifetime != before->def.body.lifetime)
        start_lifetime(world, row);
}

static void view_body(const orr_world *world, const void *row, orr_entity *entity)
{
    const body *b = row;
    entity->position = b->position;
    entity->rotation = b->rotation;
    entity->velocity = b->velocity;
    entity->angular_velocity = b->angular_velocity;
    entity->asleep = b->asleep == BODY_ASLEEP;
    if (b->asleep == BODY_CARRIED)
        entity->carrier = ((const attachment *)find_row(world, TABLE_ATTACHMENTS, b->id))->carrier;
}

static orr_status check_body(const orr_world *world, const void *row, orr_error *error)
{
    const body *b = row;
    bool is_bone = definition_at(world, b->def)->def.kind == ORR_PLAYER;
    if (b->planet >= world->def.planet_count)
        return refuse(error, ORR_INVALID, "planet", "is not one of the world's");
    if (is_bone != (b->part > 0))
        return refuse(error, ORR_INVALID, "part", "is not one of its definition's");
    if (is_bone ? !find_row(world, TABLE_PLAYERS, b->owner) : b->owner != b->id)
        return refuse(error, ORR_INVALID, "owner", "is neither the body nor a bone's player");
    if (b->asleep && (b->id < b->island[0] || b->id > b->island[1]))
        return refuse(error, ORR_INVALID, "island", "does not take in the body's own id");
    if ((b->asleep == BODY_CARRIED) != (find_row(world, TABLE_ATTACHMENTS, b->id) != NULL))
        return refuse(error, ORR_INVALID, "asleep", "disagrees with the attachments");
    if (is_bone && b->ticks_left > 0)
        return refuse(error, ORR_INVALID, "ticks_left", "is not 0, as a bone's must be");
    return ORR_OK;
}

// ---- Cars, whose row is their chassis's ----

static void car_defaults(orr_entity_def *def)
{
    def->car = default_car_def();
}

static orr_status derive_car(definition *d, uint32_t tick_rate, orr_error *error)
{
    solid *own = &d->solids[0];
    if (!is_compound(&own->shape))
        own->shape = box_shape(d->def.car.size);
    if (own->shape.reach > MAX_BODY_REACH)
        return refuse(error, ORR_INVALID, "shape", "reaches more than 200 m from a car's centre");
    if (d->def.car.anchor_height - d->def.car.travel - d->def.car.wheel_radius >= own->shape.bounds.low.y)
        return refuse(error, ORR_INVALID, "car.anchor_height",
                      "keeps the wheels from reaching below the chassis");
    own->mass = mass_of(&own->shape, d->def.car.mass);
    own->mass.center = d->def.car.center_of_mass;
    return ORR_OK;
}

static orr_status check_car_spawn(const orr_world *world, const orr_command *command, orr_error *error)
{
    // With no room for the chassis either, that is what is reported.
    return free_rows(world, TABLE_BODIES) > 0 ? need_row(world, TABLE_CARS, error) : ORR_OK;
}

static void spawn_car(orr_world *world, void *row, const orr_command *command)
{
    spawn_body(world, row, command);
    add_car(world, ((body *)row)->id);
    fit_seats(world, row);
}

static void place_car(orr_world *world, void *row, const placement *to)
{
    place_body(world, row, to);
    reset_car(world, ((body *)row)->id);
}

static void retune_car(orr_world *world, void *row, const definition *before)
{
    fit_seats(world, row);
    reset_car(world, ((body *)row)->id);
}

static void despawn_car(orr_world *world, void *row)
{
    remove_car(world, ((body *)row)->id);
}

// ---- Statics, zones and platforms ----

static void place_fixture(orr_world *world, void *row, const placement *to)
{
    fixture *f = row;
    f->position = to->at.position;
    f->rotation = to->at.rotation;
    note_row_changed(world, entity_kinds[definition_at(world, f->def)->def.kind].table, f->id);
}

static void view_fixture(const orr_world *world, const void *row, orr_entity *entity)
{
    entity->position = ((const fixture *)row)->position;
    entity->rotation = ((const fixture *)row)->rotation;
}

static void zone_defaults(orr_entity_def *def)
{
    def->zone = (orr_zone_def){.strength = 24, .direction = {0, -1, 0}};
}

static orr_status check_zone_def(const orr_entity_def *def, orr_error *error)
{
    if (length_squared(def->zone.direction) < 1e-12)
        return refuse(error, ORR_INVALID, "zone.direction", "has no length");
    return ORR_OK;
}

static void platform_defaults(orr_entity_def *def)
{
    def->platform = (orr_platform_def){.speed = 2, .path = ORR_PATH_LOOP};
}

static orr_status derive_platform(definition *d, uint32_t tick_rate, orr_error *error)
{
    for (uint32_t i = 0; i < d->def.platform.waypoint_count; i++)
        d->has_ground_waypoint |= d->def.platform.waypoints[i].on_ground;
    return ORR_OK;
}

// The spin that kept it upright was the old path's.
static void retune_platform(orr_world *world, void *row, const definition *before)
{
    if (before->has_ground_waypoint)
        ((platform *)row)->angular_velocity = ZERO;
}

static void place_platform(orr_world *world, void *row, const placement *to)
{
    platform *p = row;
    p->position = to->at.position;
    p->rotation = to->at.rotation;
    p->velocity = to->velocity;
    p->angular_velocity = to->spin;
}

static void view_platform(const orr_world *world, const void *row, orr_entity *entity)
{
    const platform *p = row;
    entity->position = p->position;
    entity->rotation = p->rotation;
    entity->velocity = p->velocity;
    entity->angular_velocity = p->angular_velocity;
}

// ---- Joints ----

static void joint_defaults(orr_entity_def *def)
{
    def->joint = (orr_joint_def){.min_twist_deg = -180,
                                 .max_twist_deg = 180,
                                 .max_swing_deg = 180,
                                 .min_travel = -MAX_TRAVEL,
                                 .max_travel = MAX_TRAVEL};
}

static orr_status check_joint_spawn(const orr_world *world, const orr_command *command, orr_error *error)
{
    if (command->def->joint.type == ORR_JOINT_DISTANCE && command->place.type == ORR_PLACE_ANYWHERE &&
        !(command->entity && command->other))
        return refuse(error, ORR_INVALID, "place", "is needed, to say where the world holds the joint");
    return check_joint_ends(world, command->entity, command->other, error);
}

static void spawn_joint(orr_world *world, void *row, const orr_command *command)
{
    ((joint *)row)->a = command->entity;
    ((joint *)row)->b = command->other;
}

static void place_joint(orr_world *world, void *row, const placement *to)
{
    move_joint(world, row, to->at.position, to->at.rotation);
}

static void change_joint_limits(orr_world *world, void *row, const definition *before)
{
    retune_joint_entity(world, row, &before->def.joint);
}

static void despawn_joint(orr_world *world, void *row)
{
    wake_joint_ends(world, row);
}

const entity_kind entity_kinds[ORR_KIND_COUNT] = {
    [ORR_PLAYER] = {TABLE_PLAYERS, .bones = ORR_BONE_COUNT, .falls = true, .is_upright = true,
                    .set_defaults = player_defaults, .check_def = check_player_def, .derive = derive_player,
                    .place = pose_player_anew, .check_retune = check_player_retune, .retune = retune_player,
                    .despawn = despawn_player, .view = view_player, .check_row = check_player},
    [ORR_CAR] = {TABLE_BODIES, .falls = true, .is_upright = true, .set_defaults = car_defaults,
                 .check_def = check_car_def, .derive = derive_car, .check_spawn = check_car_spawn,
                 .spawn = spawn_car, .place = place_car, .retune = retune_car, .despawn = despawn_car,
                 .view = view_body, .check_row = check_body},
    [ORR_BODY] = {TABLE_BODIES, .falls = true, .set_defaults = body_defaults, .derive = derive_body,
                  .spawn = spawn_body, .place = place_body, .retune = retune_body, .view = view_body,
                  .check_row = check_body},
    [ORR_STATIC] = {TABLE_STATICS, .is_ground = true, .place = place_fixture, .view = view_fixture},
    [ORR_PLATFORM] = {TABLE_PLATFORMS, .is_ground = true, .set_defaults = platform_defaults,
                      .derive = derive_platform, .place = place_platform, .retune = retune_platform,
                      .view = view_platform},
    [ORR_ZONE] = {TABLE_ZONES, .set_defaults = zone_defaults, .check_def = check_zone_def,
                  .place = place_fixture, .view = view_fixture},
    [ORR_JOINT] = {TABLE_JOINTS, .set_defaults = joint_defaults, .check_def = check_joint_def,
                   .check_spawn = check_joint_spawn, .spawn = spawn_joint, .place = place_joint,
                   .retune = change_joint_limits, .despawn = despawn_joint, .view = view_joint,
                   .check_row = check_joint},
};
// NOLINTEND(misc-unused-parameters)
