// What commands and other controllers do to a walking player.
#include "sim/controllers/player/camera.h"
#include "sim/controllers/player/mover.h"
#include "sim/controllers/player/rest.h"
#include "sim/state/record.h"

// A kick that is flatter than this, as a sine, runs along the ground.
#define LIFT_OFF 0.1

static void leave_ground(player *p)
{
    p->flags &= ~(uint32_t)PLAYER_GROUNDED;
    p->ground = 0;
    p->coyote_ticks = 0;
}

void stand_player(player *p, vec3 position, vec3 velocity)
{
    assert(is_finite(position) && is_finite(velocity));
    p->mode = ORR_WALKING;
    p->position = position;
    p->velocity = p->motion = cap_length(velocity, MAX_SPEED);
    p->drift = p->shift = ZERO;
    p->ground_normal = p->up;
    p->ground_rise = 0;
    p->flags = PLAYER_PLACED | PLAYER_CAMERA_UNSWEPT;
    p->shift_ticks = p->jumps = p->buffer_ticks = 0;
    leave_ground(p);
}

void place_player(player *p, vec3 position, quat rotation, vec3 velocity)
{
    p->up = rotate(rotation, Y_AXIS);
    p->heading = p->camera.heading = rotate(rotation, negate(Z_AXIS));
    p->camera.extent = 1;
    stand_player(p, position, velocity);
}

void set_player_up(player *p, vec3 up)
{
    assert(is_unit(up));
    bool opposite = dot(p->up, up) < -0.9;
    p->heading = level_heading(opposite ? p->heading : transport(p->heading, p->up, up), up);
    p->camera.heading =
        level_heading(opposite ? p->camera.heading : transport(p->camera.heading, p->up, up), up);
    p->up = up;
}

void kick_player(player *p, vec3 change)
{
    assert(p->mode == ORR_WALKING && is_finite(change));
    if ((p->flags & PLAYER_GROUNDED) && dot(change, p->up) > LIFT_OFF * length(change) + 1e-9) {
        // What it had beyond its own motion was the ground's.
        p->drift = p->ground ? cap_length(sub(p->velocity, p->motion), MAX_SPEED) : ZERO;
        leave_ground(p);
    }
    p->motion = cap_length(add(p->motion, change), MAX_SPEED);
    p->velocity = cap_length(add(p->velocity, change), 2 * MAX_SPEED);
}

void launch_player(player *p, vec3 velocity)
{
    assert(p->mode == ORR_WALKING && is_finite(velocity));
    p->velocity = cap_length(velocity, MAX_SPEED);
    if ((p->flags & PLAYER_GROUNDED) && dot(p->velocity, p->up) <= LIFT_OFF * length(p->velocity)) {
        p->motion = p->velocity;
        return;
    }
    p->drift = flatten(p->velocity, p->up);
    p->motion = sub(p->velocity, p->drift);
    p->jumps = 1;
    leave_ground(p);
}

vec3 shove_player(orr_world *world, player *p, vec3 displacement, orr_id ignored)
{
    assert(p >= world->players && p < world->players + row_count(world, TABLE_PLAYERS));
    wake_player(world, (uint32_t)(p - world->players));
    mover m;
    begin_mover(&m, world, p);
    find_near_mover(&world->broad, &world->broad.players[p - world->players],
                    mover_bounds(&m, length(displacement)), COLLIDERS_BLOCKING & ~COLLIDER_PLAYER, &m.nearby);
    drop_from_list(&m.nearby, ignored);
    slide_mover(&m, displacement);
    vec3 moved = sub(m.position, p->position);
    p->position = m.position;
    return moved;
}

void unsettle_players_in(orr_world *world, aabb box)
{
    for (player *p = world->players; p < world->players + row_count(world, TABLE_PLAYERS); p++) {
        const definition *d = definition_at(world, p->def);
        aabb bounds = aabb_around(p->position, splat(d->solids[0].shape.reach));
        if (p->mode == ORR_WALKING && aabb_overlaps(&bounds, &box))
            p->flags |= PLAYER_PLACED;
        if (aabb_distance_squared(&box, p->position) <=
            square(length(camera_offset(&d->def.camera, p)) + d->def.camera.radius))
            p->flags |= PLAYER_CAMERA_UNSWEPT;
    }
}
