#include "sim/controllers/platform/platforms.h"

#include "sim/controllers/platform/arcs.h"
#include "sim/world/colliders.h"

static bool has_ended(const platform *p, const orr_platform_def *def)
{
    return p->waypoint + 1 == def->waypoint_count && (def->path == ORR_PATH_ONCE || def->waypoint_count == 1);
}

static void head_for_next(platform *p, const orr_platform_def *def)
{
    assert(p->waypoint < def->waypoint_count);
    p->wait = def->waypoints[p->waypoint].wait;
    if (def->path != ORR_PATH_BACK_AND_FORTH) {
        p->waypoint = (p->waypoint + 1) % def->waypoint_count;
        return;
    }
    if (p->waypoint == 0 || p->waypoint + 1 == def->waypoint_count)
        p->returning = p->waypoint != 0;
    p->waypoint = p->returning ? p->waypoint - 1 : p->waypoint + 1;
}

// As advance_on_arc.
static double advance_on_line(platform *p, vec3 target, double speed, double seconds)
{
    double needed = length(sub(target, p->position)) / speed;
    p->position = move_toward(p->position, target, speed * seconds);
    return needed;
}

static vec3 spin_between(quat from, quat to, double dt)
{
    if (from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w)
        return ZERO;
    quat turn = compose(to, inverse(from));
    vec3 axis = scale((vec3){turn.x, turn.y, turn.z}, turn.w < 0 ? -1 : 1);
    return scale(unit_or(axis, ZERO), 2 * arc_tangent(length(axis), magnitude(turn.w)) / dt);
}

// Time left over at a waypoint goes into the next leg, so a round takes as long at any tick rate.
static void follow_waypoints(const orr_world *world, platform *p, const orr_platform_def *def)
{
    assert(def->waypoint_count > 0 && def->speed > 0);
    vec3 start = p->position;
    double left = world->dt;
    p->waypoint %= def->waypoint_count;
    for (uint32_t legs = 0; legs <= def->waypoint_count; legs++) {
        double waited = minimum(p->wait, left);
        p->wait -= waited;
        left -= waited;
        const orr_waypoint *to = &def->waypoints[p->waypoint];
        double needed = to->on_ground ? advance_on_arc(world, p, to, left)
                                      : advance_on_line(p, to->position, def->speed, left);
        if (left == 0 || needed > left || has_ended(p, def))
            break;
        left -= needed;
        head_for_next(p, def);
    }
    p->velocity = scale(sub(p->position, start), 1 / world->dt);
}

quat platform_turn(const orr_world *world, const platform *p)
{
    return turn_by(scale(p->angular_velocity, world->dt));
}

vec3 platform_shift(const orr_world *world, const platform *p, vec3 point)
{
    vec3 travel = scale(p->velocity, world->dt);
    if (is_zero(p->angular_velocity))
        return travel;
    vec3 arm = add(sub(point, p->position), travel);
    return add(travel, sub(rotate(platform_turn(world, p), arm), arm));
}

void move_platforms(orr_world *world)
{
    for (platform *p = world->platforms; p < world->platforms + row_count(world, TABLE_PLATFORMS); p++) {
        const definition *d = definition_at(world, p->def);
        quat before = p->rotation;
        if (d->def.platform.waypoint_count > 0)
            follow_waypoints(world, p, &d->def.platform);
        else
            p->position = add_scaled(p->position, p->velocity, world->dt);
        if (d->has_ground_waypoint)
            p->angular_velocity = spin_between(before, p->rotation, world->dt);
        else if (!is_zero(p->angular_velocity))
            p->rotation = unit_quat(compose(platform_turn(world, p), p->rotation));
    }
    place_platform_colliders(world);
}
