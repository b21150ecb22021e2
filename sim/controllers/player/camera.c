#include "sim/controllers/player/camera.h"

#include "sim/collide/sweep.h"
#include "sim/controllers/player/rest.h"
#include "sim/math/hints.h"
#include "sim/world/scan.h"

// A car that goes this fast pulls the camera round at the full rate; a parked one leaves it free.
#define FULL_FOLLOW_SPEED 5.0
#define ROWS_AHEAD 4 // about as long as a load from memory takes

static bool has_aim(const orr_input *input)
{
    return input->aim[0] != 0 || input->aim[1] != 0 || input->aim[2] != 0;
}

static void turn_right(player *p, double radians)
{
    angle turn = angle_of(radians);
    vec3 heading = p->camera.heading;
    p->camera.heading = add_scaled(scale(heading, turn.cos), cross(heading, p->up), turn.sin);
}

void turn_camera(player *p, const player_constants *limits, const orr_input *input)
{
    assert(limits->min_pitch <= limits->max_pitch);
    double pitch = p->camera.pitch + input->look[1] * (1.0 / ORR_LOOK_STEPS);
    if (has_aim(input)) {
        vec3 aim = unit_or((vec3){input->aim[0], input->aim[1], input->aim[2]}, p->camera.heading);
        vec3 level = flatten(aim, p->up);
        pitch = arc_tangent(dot(aim, p->up), length(level));
        // Within a few of an aim's steps of straight up, its heading is rounding.
        if (length_squared(level) > square(4.0 / ORR_LOOK_STEPS))
            p->camera.heading = unit_or(level, p->camera.heading);
    } else if (input->look[0] != 0) {
        turn_right(p, input->look[0] * (1.0 / ORR_LOOK_STEPS));
    }
    p->camera.pitch = clamp(pitch, limits->min_pitch, limits->max_pitch);
}

NEVER_INLINE static void follow_car(const orr_world *world, player *p, const orr_camera_def *def,
                                    const orr_input *input)
{
    assert(p->mode == ORR_DRIVING);
    const collider *chassis = collider_by_id(world, p->car);
    if (!chassis || has_aim(input) || input->look[0] != 0)
        return;
    vec3 forward = negate(chassis->axes.z);
    double ahead = dot(forward, p->camera.heading);
    double to_the_right = dot(forward, cross(p->camera.heading, p->up));
    // A car that points at the sky has little heading to follow.
    double pull =
        minimum(length(p->velocity) / FULL_FOLLOW_SPEED, 1) * (square(ahead) + square(to_the_right));
    turn_right(p, arc_tangent(to_the_right, ahead) * minimum(def->follow_rate * world->dt, 1) * pull);
}

// Any wider, and it would start inside the wall that the capsule touches.
static capsule camera_sphere(const definition *d, vec3 pivot)
{
    return (capsule){pivot, pivot, minimum(d->def.camera.radius, d->def.player.radius)};
}

// The share of `offset` that is free.
static double free_extent(orr_world *world, const collider *own, const definition *d, vec3 offset)
{
    capsule sphere = camera_sphere(d, own->position);
    aabb box = aabb_swept(capsule_bounds(&sphere), offset);
    player_tick *tick = &world->player_ticks[own->row];
    if (tick->is_still)
        tick->seen = aabb_merged(tick->seen, box);
    collider_list nearby;
    find_near_mover(&world->broad, own, box, COLLIDERS_LEVEL, &nearby);
    cast_hit first = {.fraction = 1};
    for (uint32_t i = 0; i < nearby.count; i++)
        sweep_capsule_at(nearby.items[i], nearby.triangles, &sphere, offset, 0, &first);
    return first.fraction;
}

static void move_camera(orr_world *world, uint32_t row)
{
    player *p = &world->players[row];
    const definition *d = tuned_definition(world, p->id, p->def);
    const orr_camera_def *def = &d->def.camera;
    p->flags &= ~(uint32_t)PLAYER_CAMERA_UNSWEPT;
    if (p->mode == ORR_DRIVING)
        follow_car(world, p, def, &world->player_ticks[row].input);
    vec3 offset = camera_offset(def, p);
    if (def->radius == 0 || is_zero(offset)) {
        p->camera.extent = 1;
        return;
    }
    mat3 rig = camera_axes(p);
    double free = free_extent(world, &world->broad.players[row], d, to_world(&rig, offset));
    if (free > p->camera.extent)
        free = minimum(free, p->camera.extent + def->ease_speed * world->dt / length(offset));
    assert(free >= 0 && free <= 1);
    if (free != p->camera.extent)
        wake_player(world, row);
    p->camera.extent = free;
}

ALL_INLINE static void move_camera_range(void *context, uint32_t begin, uint32_t end)
{
    orr_world *world = context;
    FOR_AWAKE (row, world, begin, end) {
        if (row + ROWS_AHEAD < end)
            expect_search(&world->broad, &world->broad.players[row + ROWS_AHEAD]);
        move_camera(world, row);
    }
}

void move_cameras(orr_world *world)
{
    for_each_player(world, move_camera_range);
}

typedef struct camera_sweep {
    collider own;
    capsule sphere;
    vec3 offset;
    cast_hit first;
} camera_sweep;

static void sweep_camera_at(void *context, const collider *c)
{
    camera_sweep *sweep = context;
    if (layers_meet(c, &sweep->own))
        sweep_capsule_at(c, NULL, &sweep->sphere, sweep->offset, 0, &sweep->first);
}

// A command can't sweep it: the wall may be the next thing to be spawned.
vec3 camera_position(const orr_world *world, const player *p, const mat3 *rig)
{
    const definition *d = tuned_definition(world, p->id, p->def);
    vec3 offset = to_world(rig, camera_offset(&d->def.camera, p));
    if (!(p->flags & PLAYER_CAMERA_UNSWEPT) || d->def.camera.radius == 0)
        return add_scaled(p->position, offset, p->camera.extent);
    camera_sweep sweep = {
        collider_of_row(world, TABLE_PLAYERS, p), camera_sphere(d, p->position), offset, {.fraction = 1}};
    capsule path = {p->position, add(p->position, offset), sweep.sphere.radius};
    scan_present(world, COLLIDERS_LEVEL, &path, sweep_camera_at, &sweep);
    return add_scaled(p->position, offset, minimum(p->camera.extent, sweep.first.fraction));
}
