#pragma once

#include "sim/world/world.h"

// Applies a frame's `look` or `aim`.
void turn_camera(player *p, const player_constants *limits, const orr_input *input);

// Swings drivers' cameras behind their cars, and keeps every camera out of ground and walls.
void move_cameras(orr_world *world);
// After move_cameras. `rig` is camera_axes.
vec3 camera_position(const orr_world *world, const player *p, const mat3 *rig);

static inline mat3 camera_axes(const player *p)
{
    angle pitch = angle_of(p->camera.pitch);
    vec3 heading = p->camera.heading;
    return (mat3){cross(heading, p->up), add_scaled(scale(p->up, pitch.cos), heading, -pitch.sin),
                  add_scaled(scale(heading, -pitch.cos), p->up, -pitch.sin)};
}

static inline vec3 camera_offset(const orr_camera_def *def, const player *p)
{
    return p->mode == ORR_DRIVING ? def->driving_offset : def->offset;
}
