#include "sim/controllers/modes/ragdoll.h"

#include "sim/controllers/modes/mode.h"
#include "sim/controllers/modes/seats.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/joints.h"
#include "sim/state/bones.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"
#include "sim/world/gravity.h"

// A ragdoll that went down exactly upright would stand there, so it starts with this spin, in rad/s.
#define TOPPLE_SPIN 1.5
#define LEAST_SECONDS_DOWN 1
#define MOST_SECONDS_DOWN 5
#define TRIES_A_SECOND 5
// No bone of a ragdoll at rest moves faster than this over the ground.
#define REST_SPEED 0.3
// How far a ragdoll that has lain its longest looks for room: enough to come out from under a car.
#define CRAWL_REACH 1.0
// Each removes rows, and so has every collider placed again. The rest wait for the next tick.
#define MAX_GET_UPS_A_TICK 16

static const orr_player_def *player_def_at(const orr_world *world, uint32_t def)
{
    return &definition_at(world, def)->def.player;
}

static bool is_falling(const player *p)
{
    return p->mode == ORR_RAGDOLL && !p->pelvis;
}

// Their ids follow each other, and so do their rows.
static body *bones_of(const orr_world *world, const player *p)
{
    assert(p->pelvis);
    return find_row(world, TABLE_BODIES, p->pelvis);
}

static void pose_from_capsule(const orr_world *world, const player *p, orr_bone bones[ORR_BONE_COUNT])
{
    quat rotation = facing(p->heading, p->up);
    orr_standing_bones(player_def_at(world, p->def), bones);
    for (int i = 0; i < ORR_BONE_COUNT; i++) {
        bones[i].position = add(p->position, rotate(rotation, bones[i].position));
        bones[i].rotation = unit_quat(compose(rotation, bones[i].rotation));
    }
}

bool orr_get_bones(const orr_world *world, orr_id ragdoll, orr_bone bones[ORR_BONE_COUNT])
{
    const player *p = find_row(world, TABLE_PLAYERS, ragdoll);
    if (!p || p->mode != ORR_RAGDOLL)
        return false;
    if (is_falling(p)) {
        pose_from_capsule(world, p, bones);
        return true;
    }
    const body *rows = bones_of(world, p);
    orr_standing_bones(player_def_at(world, rows->def), bones);
    for (int i = 0; i < ORR_BONE_COUNT; i++) {
        bones[i].position = rows[i].position;
        bones[i].rotation = rows[i].rotation;
    }
    return true;
}

// ---- Going down ----

static bool has_room_for(const orr_world *world, uint32_t ragdolls)
{
    return free_rows(world, TABLE_BODIES) >= ragdolls * ORR_BONE_COUNT &&
           free_rows(world, TABLE_JOINTS) >= ragdolls * (ORR_BONE_COUNT - 1) &&
           has_ids(world, ragdolls * ORR_BONE_COUNT);
}

bool has_room_for_ragdoll(const orr_world *world)
{
    uint32_t players = row_count(world, TABLE_PLAYERS);
    if (has_room_for(world, players))
        return true;
    if (!has_room_for(world, 1))
        return false;
    uint32_t falling = 0;
    for (uint32_t row = 0; row < players; row++)
        falling += is_falling(&world->players[row]);
    return has_room_for(world, falling + 1);
}

void start_ragdoll(orr_world *world, player *p, vec3 velocity, orr_id cause)
{
    assert(p->mode == ORR_WALKING);
    change_mode(world, p, ORR_RAGDOLL);
    p->velocity = cap_length(velocity, MAX_SPEED);
    update_player_collider(world, p);
    emit_event(world, (orr_event){.type = ORR_EVENT_KNOCK_DOWN, .entity = p->id, .other = cause});
}

static void sweep_falling_player(orr_world *world, player *p)
{
    gravity pull = gravity_at(world, collider_by_id(world, p->id), p->position, &p->planet);
    vec3 velocity = add_scaled(p->velocity, pull.up, -pull.strength * world->dt);
    vec3 moved = shove_player(world, p, scale(velocity, world->dt), 0);
    p->velocity = cap_length(scale(moved, world->def.tick_rate), length(velocity));
}

void sweep_falling_players(orr_world *world)
{
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++)
        if (is_falling(&world->players[row]))
            sweep_falling_player(world, &world->players[row]);
}

static void join_bones(orr_world *world, const player *p)
{
    for (uint32_t bone = 1; bone < ORR_BONE_COUNT; bone++) {
        bone_joint link = joint_of_bone(player_def_at(world, p->def), bone);
        add_joint(world, p->pelvis + bone, p->def, &link.limits,
                  (joint_end){p->pelvis + bone, link.anchor, link.frame},
                  (joint_end){p->pelvis + link.parent, link.parent_anchor, link.parent_frame});
    }
}

// It topples the way that it is going, or else backward.
static void make_bones(orr_world *world, player *p)
{
    assert(is_falling(p) && has_room_for(world, 1));
    orr_bone posed[ORR_BONE_COUNT];
    pose_from_capsule(world, p, posed);
    vec3 way = unit_or(add_scaled(flatten(p->velocity, p->up), p->heading, -0.1), p->heading);
    vec3 spin = scale(cross(p->up, way), TOPPLE_SPIN);
    p->pelvis = take_ids(world, ORR_BONE_COUNT);
    for (uint32_t bone = 0; bone < ORR_BONE_COUNT; bone++) {
        body *b = insert_row(world, TABLE_BODIES, p->pelvis + bone, p->def);
        b->position = posed[bone].position;
        b->rotation = posed[bone].rotation;
        b->velocity = add(p->velocity, cross(spin, sub(b->position, p->position)));
        b->angular_velocity = spin;
        b->owner = p->id;
        b->part = 1 + bone;
        b->planet = p->planet;
    }
    join_bones(world, p);
}

// ---- Getting up ----

void remove_bones(orr_world *world, player *p)
{
    if (!p->pelvis)
        return;
    orr_id last = p->pelvis + ORR_BONE_COUNT - 1;
    wake_body(world, bones_of(world, p));
    remove_joints_of(world, p->pelvis, last);
    remove_rows(world, TABLE_BODIES, p->pelvis, last);
    p->pelvis = 0;
    p->ragdoll_ticks = 0;
}

void end_ragdoll(orr_world *world, player *p)
{
    remove_bones(world, p);
    emit_event(world, (orr_event){.type = ORR_EVENT_GET_UP, .entity = p->id});
}

void stand_ragdoll(orr_world *world, player *p, vec3 position, vec3 velocity)
{
    assert(p->mode == ORR_RAGDOLL);
    end_ragdoll(world, p);
    change_mode(world, p, ORR_WALKING);
    stand_player(p, position, velocity);
    update_player_collider(world, p);
}

static bool is_at_rest(const orr_world *world, const player *p, const collider *ground)
{
    const body *bones = bones_of(world, p);
    for (int i = 0; i < ORR_BONE_COUNT; i++) {
        vec3 ground_velocity = ground ? velocity_at(world, ground, bones[i].position) : ZERO;
        if (length_squared(sub(bones[i].velocity, ground_velocity)) > square(REST_SPEED))
            return false;
    }
    return true;
}

// On the ground under the pelvis if it can, and never beyond a wall or a ceiling.
static bool find_standing_spot(const orr_world *world, const player *p, const cast_hit *floor, double reach,
                               vec3 *found)
{
    vec3 origin = p->position;
    if (floor->collider) {
        vec3 standing = standing_over(world, p, floor);
        if (is_line_clear(world, p, p->position, standing, COLLIDERS_LEVEL))
            origin = standing;
    }
    *found = origin;
    return capsule_fits(world, p, origin) || find_free_spot(world, p, origin, reach, found);
}

static bool try_to_get_up(orr_world *world, player *p, bool overdue)
{
    const orr_player_def *def = player_def_at(world, p->def);
    cast_hit floor;
    cast_for_player(world, p, p->position, add_scaled(p->position, p->up, -0.6 * def->height),
                    COLLIDERS_FLOORS, &floor);
    bool resting = (floor.collider || bones_of(world, p)->asleep) && is_at_rest(world, p, floor.collider);
    double reach = 2 * def->radius + (overdue ? CRAWL_REACH : 0);
    vec3 spot;
    if (!(resting || overdue) || !find_standing_spot(world, p, &floor, reach, &spot))
        return false;
    stand_ragdoll(world, p, spot, p->velocity);
    sync_colliders(world);
    return true;
}

// It tries at intervals that end on its longest time down, and the count then goes round the last interval.
static void count_time_down(orr_world *world, player *p, uint32_t *got_up)
{
    uint32_t rate = world->def.tick_rate;
    uint32_t longest = MOST_SECONDS_DOWN * rate - 1;
    uint32_t interval = rate / TRIES_A_SECOND + 1;
    uint32_t ticks = p->ragdoll_ticks < longest + interval - 1 ? p->ragdoll_ticks + 1 : longest;
    bool due = ticks >= LEAST_SECONDS_DOWN * rate && ticks % interval == longest % interval &&
               !(p->flags & PLAYER_HELD_DOWN);
    if (due && *got_up == MAX_GET_UPS_A_TICK)
        return;
    p->ragdoll_ticks = ticks;
    *got_up += due && try_to_get_up(world, p, ticks >= longest);
}

static void follow_pelvis(orr_world *world, player *p)
{
    const collider *pelvis = collider_by_id(world, p->pelvis);
    p->position = pelvis->position;
    p->velocity = world->bodies[pelvis->row].velocity;
    place_player_collider(world, (uint32_t)(p - world->players));
}

void finish_ragdolls(orr_world *world)
{
    uint32_t count = row_count(world, TABLE_PLAYERS);
    uint32_t got_up = 0;
    bool any_falling = false;
    for (player *p = world->players; p < world->players + count; p++) {
        any_falling |= is_falling(p);
        if (p->pelvis) {
            follow_pelvis(world, p);
            count_time_down(world, p, &got_up);
        }
    }
    for (player *p = world->players; any_falling && p < world->players + count; p++) {
        if (is_falling(p) && has_room_for(world, 1))
            make_bones(world, p);
        else if (is_falling(p)) // a spawn since it was knocked down has taken the room
            stand_ragdoll(world, p, p->position, p->velocity);
    }
    sync_colliders(world);
}

// ---- Commands ----

static void kick_ragdoll(orr_world *world, player *p, vec3 change)
{
    assert(p->mode == ORR_RAGDOLL);
    p->velocity = cap_length(add(p->velocity, change), MAX_SPEED);
    if (is_falling(p))
        return;
    body *bones = bones_of(world, p);
    wake_body(world, bones);
    for (int i = 0; i < ORR_BONE_COUNT; i++)
        bones[i].velocity = cap_length(add(bones[i].velocity, change), MAX_SPEED);
}

void set_ragdoll_velocity(orr_world *world, player *p, vec3 velocity)
{
    body *bones = is_falling(p) ? NULL : bones_of(world, p);
    for (int i = 0; bones && i < ORR_BONE_COUNT; i++)
        bones[i].velocity = bones[i].angular_velocity = ZERO;
    p->velocity = ZERO;
    kick_ragdoll(world, p, velocity);
}

orr_status knock_down(orr_world *world, player *p, vec3 impulse, bool hold, orr_error *error)
{
    if (p->mode != ORR_RAGDOLL && !has_room_for_ragdoll(world))
        return refuse(error, ORR_FULL, "entity", "needs more bodies or joints than the limits leave");
    orr_status status = p->mode == ORR_DRIVING ? seat_player(world, p, 0, error) : ORR_OK;
    if (status != ORR_OK)
        return status;
    if (p->mode == ORR_WALKING)
        start_ragdoll(world, p, p->velocity, 0);
    kick_ragdoll(world, p, scale(impulse, 1 / player_def_at(world, p->def)->mass));
    p->ragdoll_ticks = 0;
    p->flags |= hold ? PLAYER_HELD_DOWN : 0;
    return ORR_OK;
}

orr_status let_up(const orr_world *world, player *p, orr_error *error)
{
    if (p->mode != ORR_RAGDOLL)
        return refuse(error, ORR_WRONG_KIND, "entity", "is not a ragdoll");
    p->flags &= ~(uint32_t)PLAYER_HELD_DOWN;
    p->ragdoll_ticks = MOST_SECONDS_DOWN * world->def.tick_rate - 2;
    return ORR_OK;
}
