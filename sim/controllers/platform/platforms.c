#include "sim/controllers/platform/platforms.h"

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

// Time left over at a waypoint goes into the next leg, so a round takes as long at any tick rate.
static void follow_waypoints(platform *p, const orr_platform_def *def, double dt)
{
    assert(def->waypoint_count > 0 && def->speed > 0);
    vec3 start = p->position;
    double left = dt;
    p->waypoint %= def->waypoint_count;
    for (uint32_t legs = 0; legs <= def->waypoint_count; legs++) {
        double waited = minimum(p->wait, left);
        p->wait -= waited;
        left -= waited;
        vec3 target = def->waypoints[p->waypoint].position;
        double needed = length(sub(target, p->position)) / def->speed;
        p->position = move_toward(p->position, target, def->speed * left);
        if (left == 0 || needed > left || has_ended(p, def))
            break;
        left -= needed;
        head_for_next(p, def);
    }
    p->velocity = scale(sub(p->position, start), 1 / dt);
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
        const orr_platform_def *def = &definition_at(world, p->def)->def.platform;
        if (def->waypoint_count > 0)
            follow_waypoints(p, def, world->dt);
        else
            p->position = add_scaled(p->position, p->velocity, world->dt);
        if (!is_zero(p->angular_velocity))
            p->rotation = unit_quat(compose(platform_turn(world, p), p->rotation));
    }
    place_platform_colliders(world);
}
