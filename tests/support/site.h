// A building site for simulation tests: a patch of a planet with axes of its own, in which the ground is
// y = 0 at the origin and up is +Y. Where the patch lies, and which way it faces, follows from a seed, so
// that no test can lean on a world axis.
#pragma once

#include "sim/math/rotation.h"
#include "tests/support/random.h"

#define FLAT_RADIUS 1e6 // a planet whose ground drops half a millimetre in 30 m

typedef struct site {
    orr_world *world;
    quat tilt;
    vec3 origin;
    uint32_t tick_rate;
} site;

vec3 random_in_cube(test_random *dice, double low, double high);
quat random_rotation(test_random *dice);
quat turn_degrees(vec3 axis, double degrees);

// On the first planet of `def`, which is centred on the world's origin.
site open_site_in(const orr_world_def *def, uint32_t seed);
site open_site(double radius, uint32_t tick_rate, uint32_t seed);
void close_site(site *s);

vec3 from_site(const site *s, vec3 point);
vec3 to_site(const site *s, vec3 point);
orr_command command_from_site(const site *s, orr_command command);

// These fail the test if the world refuses. Places and velocities are in the site's axes.
orr_id must_apply(orr_world *world, orr_command command);
orr_id put_moving(site *s, const orr_entity_def *def, vec3 position, quat rotation, vec3 velocity, vec3 spin);
orr_id put(site *s, const orr_entity_def *def, vec3 position, quat rotation);
orr_id put_box(site *s, vec3 size, vec3 position, quat rotation);

orr_entity_def box_def(orr_kind kind, vec3 size);

// In the site's axes.
orr_entity entity_on(const site *s, orr_id id);
orr_player player_on(const site *s, orr_id id);

orr_input stick(orr_id player, double right, double forward);
void step_with(site *s, orr_input input, uint32_t ticks);
uint32_t count_events(const orr_world *world, orr_event_type type);
