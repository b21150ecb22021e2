#include "sim/controllers/encounters.h"

#include "sim/controllers/car/car.h"
#include "sim/controllers/modes/mode.h"
#include "sim/controllers/modes/ragdoll.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/world/colliders.h"
#include "sim/world/gravity.h"

// A body carries at most this many times its own mass: more would sink a light one into the ground.
#define MAX_LOAD_RATIO 8.0
#define PUSH_REACH 0.01
// What comes at a player faster than this is turned by its contact, and a push as well would count twice.
#define ONCOMING_SPEED 0.5
// Sines of the angle by which a face leans back, and of that by which it hangs over.
#define SHEER 0.14
#define OVERHEAD 0.9
// The longest row of players that a car shoves along. A longer one stops it.
#define MAX_SHOVED_ROW 5
// How many shoves one car passes on in a tick. In a crowd, rows branch at every player.
#define MAX_PASSED_SHOVES 64
// How far beyond its needs a shove must be free to go, or else the player is pinned.
#define PIN_SLACK 0.03
// Of the closing speed: how much faster than the car a player flies off, and how much of it goes upward.
#define KNOCK_BOUNCE 0.15
#define KNOCK_LIFT 0.25
#define MAX_KNOCK_LIFT 5.0

static const orr_player_def *walker_def(const orr_world *world, const player *p)
{
    return &tuned_definition(world, p->id, p->def)->def.player;
}

// The change of speed along `direction` at `point`, for a unit impulse there.
static double mobility_at(const orr_world *world, const collider *c, vec3 point, vec3 direction)
{
    assert(c->kind & COLLIDERS_BODIES);
    const mass_properties *mass = &solid_of(world, &world->bodies[c->row])->mass;
    vec3 moment = to_local(&c->axes, cross(sub(point, point_to_world(c, mass->center)), direction));
    return mass->inverse_mass + dot(moment, to_world(&mass->inverse_inertia, moment));
}

// ---- Players on bodies ----

// As near the height of the body's centre of mass as the player reaches, so that it slides and doesn't tip.
static vec3 push_point(const orr_world *world, const player *p, const collider *c, vec3 touched)
{
    double reach = walker_def(world, p)->height / 2;
    vec3 center = point_to_world(c, solid_of(world, &world->bodies[c->row])->mass.center);
    double height = clamp(dot(sub(center, p->position), p->up), -reach, reach);
    return add_scaled(touched, p->up, height - dot(sub(touched, p->position), p->up));
}

static bool is_pushed(const player_tick *tick, orr_id id)
{
    for (uint32_t i = 0; i < tick->push_count; i++)
        if (tick->pushes[i].body == id)
            return true;
    return false;
}

// Not what it would step onto or walk up, nor what lies on its head.
static bool is_pushable(const orr_world *world, const player *p, const gap *g)
{
    const orr_player_def *def = walker_def(world, p);
    double upward = dot(g->normal, p->up);
    double height = dot(sub(g->point, p->position), p->up) + def->height / 2;
    double steepest =
        height > def->step_height ? tuned_definition(world, p->id, p->def)->player.slope_cos : SHEER;
    return upward < steepest && upward > -OVERHEAD;
}

// A body that slides away doesn't block its pusher in every tick, but the push goes on.
static void keep_pushing(orr_world *world, uint32_t row)
{
    const player *p = &world->players[row];
    player_tick *tick = &world->player_ticks[row];
    const collider *own = &world->broad.players[row];
    double reach = walker_def(world, p)->skin + PUSH_REACH;
    if (is_alone_within(&world->broad, own, reach))
        return;
    collider_list nearby;
    find_near_mover(&world->broad, own, aabb_grown(own->bounds, reach), COLLIDER_CRATE | COLLIDER_CAR,
                    &nearby);
    for (uint32_t i = 0; i < nearby.count && tick->push_count < MAX_PUSHES; i++) {
        const collider *c = nearby.items[i];
        if (world->bodies[c->row].asleep || is_pushed(tick, c->id))
            continue;
        capsule self = player_capsule(world, p, p->position);
        gap g = capsule_gap(&self, (piece){c, NULL});
        vec3 inward = unit_or(flatten(negate(g.normal), p->up), ZERO);
        if (g.distance < reach && is_pushable(world, p, &g) && dot(tick->wish, inward) > 0)
            tick->pushes[tick->push_count++] = (push){c->id, g.point, inward, dot(tick->wish, inward)};
    }
}

// No push takes a body past the speed at which the player wants to go.
static void push_bodies(orr_world *world, const player *p, const player_tick *tick)
{
    assert(tick->push_count <= MAX_PUSHES);
    vec3 points[MAX_PUSHES];
    double forces[MAX_PUSHES];
    double total = 0;
    double most = walker_def(world, p)->push_force;
    const collider *ground = collider_by_id(world, p->ground);
    for (uint32_t i = 0; i < tick->push_count; i++) {
        const push *wish = &tick->pushes[i];
        const collider *c = collider_by_id(world, wish->body);
        points[i] = push_point(world, p, c, wish->point);
        vec3 velocity =
            sub(velocity_at(world, c, points[i]), ground ? velocity_at(world, ground, points[i]) : ZERO);
        double going = dot(velocity, wish->direction);
        bool pushes = wish->speed > 0 && wish->body != p->ground && going >= -ONCOMING_SPEED;
        double shortfall = pushes ? wish->speed - going : 0;
        forces[i] =
            clamp(shortfall / (mobility_at(world, c, points[i], wish->direction) * world->dt), 0, most);
        total += forces[i];
    }
    double share = total > most ? most / total : 1;
    for (uint32_t i = 0; i < tick->push_count; i++) {
        if (forces[i] == 0)
            continue;
        body *b = &world->bodies[collider_by_id(world, tick->pushes[i].body)->row];
        wake_body(world, b);
        apply_body_force(world, b, scale(tick->pushes[i].direction, forces[i] * share), points[i], 0);
    }
}

vec3 velocity_into(const orr_world *world, uint32_t player_row, orr_id body_id)
{
    const player_tick *tick = &world->player_ticks[player_row];
    vec3 velocity = world->players[player_row].velocity;
    for (const push *p = tick->pushes; p < tick->pushes + tick->push_count; p++)
        if (p->body == body_id)
            return add_scaled(velocity, p->direction, p->lost);
    return velocity;
}

// A player who stands still lets the body under it fall asleep.
static void apply_weight(orr_world *world, const player *p, const player_tick *tick, const collider *ground)
{
    assert(ground->kind & COLLIDERS_BODIES);
    body *b = &world->bodies[ground->row];
    if (length_squared(sub(p->position, tick->start)) > square(0.05 * world->dt))
        wake_body(world, b);
    if (b->asleep)
        return;
    uint32_t planet = p->planet;
    gravity pull = gravity_at(world, collider_by_id(world, p->id), p->position, &planet);
    double mass = tick->carried && tick->base == (uint32_t)(p - world->players) ? tick->stack_mass
                                                                                : walker_def(world, p)->mass;
    mass = minimum(mass, MAX_LOAD_RATIO * solid_of(world, b)->mass.mass);
    // Through the core of a ball or a log, which would otherwise be driven along for as long as it carried.
    capsule self = player_capsule(world, p, p->position);
    gap under = capsule_gap(&self, (piece){ground, NULL});
    vec3 point = add_scaled(under.point, under.normal, -ground->shape->radius);
    apply_body_force(world, b, scale(pull.up, -mass * pull.strength), point, mass);
}

void press_on_bodies(orr_world *world)
{
    if (row_count(world, TABLE_BODIES) == 0)
        return;
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++) {
        const player *p = &world->players[row];
        const player_tick *tick = &world->player_ticks[row];
        if (p->mode != ORR_WALKING)
            continue;
        if (!is_zero(tick->wish))
            keep_pushing(world, row);
        if (tick->push_count > 0)
            push_bodies(world, p, tick);
        const collider *ground = p->ground ? collider_by_id(world, p->ground) : NULL;
        if (ground && ground->kind & COLLIDERS_BODIES)
            apply_weight(world, p, tick, ground);
    }
}

// ---- Cars into players ----

typedef struct impact {
    vec3 point, normal; // on the car, and out of it
    double speed;       // of that point along the normal
    double overrun;     // how far along the normal the player must go to stay clear
} impact;

// The car's motion over the ground that the player stands on: a platform has already carried its riders.
static bool find_impact(const orr_world *world, const collider *chassis, const player *p, impact *found)
{
    double margin = walker_def(world, p)->skin / 2;
    capsule self = player_capsule(world, p, p->position);
    const collider *ground = collider_by_id(world, p->ground);
    gap now = capsule_gap(&self, (piece){chassis, NULL});
    vec3 velocity = velocity_at(world, chassis, now.point);
    cast_hit first = {0, now.point, now.normal};
    if (now.distance > PIN_SLACK) {
        first.fraction = 1;
        sweep_capsule_at(chassis, NULL, &self, scale(velocity, -world->dt), margin, &first);
        if (first.fraction >= 1)
            return false;
    }
    double speed = dot(velocity, first.normal);
    double clearance = now.distance > PIN_SLACK ? speed * world->dt * first.fraction : now.distance - margin;
    if (ground && ground->kind & COLLIDERS_BODIES)
        clearance += dot(velocity_at(world, ground, p->position), first.normal) * world->dt;
    *found = (impact){first.point, first.normal, speed, speed * world->dt - clearance};
    return true;
}

// Momentum is kept, so a light car is slowed and a heavy one hardly is.
static void knock_over(orr_world *world, const collider *chassis, player *p, const impact *hit,
                       double closing)
{
    assert(closing > 0);
    double mass = walker_def(world, p)->mass;
    double change =
        (1 + KNOCK_BOUNCE) * closing / (1 + mass * mobility_at(world, chassis, hit->point, hit->normal));
    double lift = minimum(KNOCK_LIFT * change, MAX_KNOCK_LIFT) * length(flatten(hit->normal, p->up));
    apply_body_impulse(world, &world->bodies[chassis->row], scale(hit->normal, -mass * change), hit->point);
    place_body_collider(world, chassis->row);
    emit_event(world, (orr_event){.type = ORR_EVENT_HIT,
                                  .entity = p->id,
                                  .other = chassis->id,
                                  .position = hit->point,
                                  .vector = hit->normal,
                                  .amount = closing});
    start_ragdoll(world, p, add_scaled(add_scaled(p->velocity, hit->normal, change), p->up, lift),
                  chassis->id);
}

// Along the ground, unless the car comes from above.
static vec3 shove_way(const player *p, vec3 normal)
{
    vec3 level = flatten(normal, p->flags & PLAYER_GROUNDED ? p->ground_normal : p->up);
    double share = length_squared(level);
    return share > 0.25 ? scale(level, 1 / share) : normal;
}

typedef struct shove {
    orr_id car;
    bool trial;       // everyone is put back
    uint32_t *passed; // how many the car has passed on so far, in trials or in earnest
} shove;

static vec3 shove_row(orr_world *world, shove how, player *p, vec3 displacement, int place_in_row);

// Moves on those whom `p` now overlaps ahead of it. Returns how far back they leave it to go.
static vec3 pass_shove_on(orr_world *world, shove how, const player *p, vec3 way, int place_in_row)
{
    capsule self = player_capsule(world, p, p->position);
    collider_list others;
    find_near_mover(&world->broad, &world->broad.players[p - world->players], capsule_bounds(&self),
                    COLLIDER_PLAYER, &others);
    vec3 back = ZERO;
    for (uint32_t i = 0; i < others.count; i++) {
        player *next = &world->players[others.items[i]->row];
        double depth = -capsule_gap(&self, (piece){others.items[i], NULL}).distance;
        vec3 apart = unit_or(flatten(sub(next->position, p->position), p->up), ZERO);
        if (depth <= 0 || dot(apart, way) <= 0 || (next->flags & PLAYER_ESCAPING))
            continue;
        if (place_in_row < MAX_SHOVED_ROW && *how.passed < MAX_PASSED_SHOVES) {
            ++*how.passed;
            depth -= dot(shove_row(world, how, next, scale(apart, depth), place_in_row + 1), apart);
        }
        back = add_scaled(back, apart, -maximum(depth + dot(back, apart), 0));
    }
    return back;
}

// Returns how far `p` went.
static vec3 shove_row(orr_world *world, shove how, player *p, vec3 displacement, int place_in_row)
{
    assert(place_in_row >= 1 && place_in_row <= MAX_SHOVED_ROW);
    vec3 start = p->position;
    shove_player(world, p, displacement, how.car);
    vec3 back = pass_shove_on(world, how, p, displacement, place_in_row);
    if (!is_zero(back))
        shove_player(world, p, cap_length(back, length(displacement)), how.car);
    vec3 moved = sub(p->position, start);
    if (how.trial)
        p->position = start;
    else
        update_player_collider(world, p);
    return moved;
}

static bool can_give_way(orr_world *world, player *p, const impact *hit, shove trial)
{
    double wanted = maximum(hit->overrun, 0) + PIN_SLACK;
    vec3 moved = shove_row(world, trial, p, scale(shove_way(p, hit->normal), wanted), 1);
    return dot(moved, hit->normal) > wanted - PIN_SLACK / 2;
}

static void collide_with_player(orr_world *world, const collider *chassis, player *p, uint32_t passed[2])
{
    impact hit;
    if (p->ground == chassis->id || (p->flags & PLAYER_ESCAPING) || !find_impact(world, chassis, p, &hit) ||
        dot(hit.normal, p->up) > tuned_definition(world, p->id, p->def)->player.slope_cos)
        return;
    double closing = hit.speed - dot(p->velocity, hit.normal);
    if (hit.overrun > 0 && minimum(hit.speed, closing) > walker_def(world, p)->knock_down_speed &&
        has_room_for_ragdoll(world)) {
        knock_over(world, chassis, p, &hit, closing);
        return;
    }
    if (!can_give_way(world, p, &hit, (shove){chassis->id, true, &passed[0]}))
        p->flags |= PLAYER_PINNED;
    if (hit.overrun <= 0)
        return;
    vec3 way = shove_way(p, hit.normal);
    shove_row(world, (shove){chassis->id, false, &passed[1]}, p, scale(way, hit.overrun), 1);
    if (closing > 0 && !(p->flags & PLAYER_PINNED))
        kick_player(p, scale(way, closing));
}

static void collide_with_players(orr_world *world, uint32_t chassis_row)
{
    const collider *chassis = &world->broad.bodies[chassis_row];
    const body *b = &world->bodies[chassis_row];
    double swing = length(b->angular_velocity) * chassis->shape->reach * world->dt;
    aabb path =
        aabb_grown(aabb_swept(tight_bounds(chassis), scale(b->velocity, world->dt)), swing + PIN_SLACK);
    collider_list nearby;
    find_near_mover(&world->broad, chassis, path, COLLIDER_PLAYER, &nearby);
    uint32_t passed[2] = {0, 0};
    for (uint32_t i = 0; i < nearby.count; i++)
        collide_with_player(world, chassis, &world->players[nearby.items[i]->row], passed);
}

void run_cars_into_players(orr_world *world)
{
    bool any_walking = false;
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++) {
        world->players[row].flags &= ~(uint32_t)PLAYER_PINNED;
        any_walking |= world->players[row].mode == ORR_WALKING;
    }
    for (uint32_t row = 0; any_walking && row < row_count(world, TABLE_CARS); row++) {
        uint32_t chassis_row = world->car_scratch->ticks[row].chassis_row;
        if (!world->bodies[chassis_row].asleep)
            collide_with_players(world, chassis_row);
    }
}
