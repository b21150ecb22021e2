#include "tests/support/site.h"

#include <check.h>

vec3 random_in_cube(test_random *dice, double low, double high)
{
    double x = random_between(dice, low, high);
    double y = random_between(dice, low, high);
    return (vec3){x, y, random_between(dice, low, high)};
}

quat random_rotation(test_random *dice)
{
    double parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = random_between(dice, -1, 1);
    return unit_quat((quat){parts[0], parts[1], parts[2], parts[3]});
}

quat turn_degrees(vec3 axis, double degrees)
{
    return turn_about(unit_or(axis, Y_AXIS), degrees * RADIANS_PER_DEGREE);
}

site open_site_in(const orr_world_def *def, uint32_t seed)
{
    test_random dice = {seed};
    orr_error error;
    site s = {orr_create_world(def, &error), random_rotation(&dice), ZERO, def->tick_rate};
    ck_assert_msg(s.world, "%s %s", error.field, error.reason);
    vec3 up = rotate(s.tilt, Y_AXIS);
    s.origin = scale(up, orr_surface_radius(s.world, 0, up));
    return s;
}

site open_site(double radius, uint32_t tick_rate, uint32_t seed)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = radius;
    orr_world_def def = orr_default_world_def();
    def.planets = &planet;
    def.planet_count = 1;
    def.tick_rate = tick_rate;
    def.limits = (orr_limits){64, 16, 512, 512, 32, 32, 256, 2048, 256};
    return open_site_in(&def, seed);
}

void close_site(site *s)
{
    orr_destroy_world(s->world);
}

vec3 from_site(const site *s, vec3 point)
{
    return add(s->origin, rotate(s->tilt, point));
}

vec3 to_site(const site *s, vec3 point)
{
    return rotate(inverse(s->tilt), sub(point, s->origin));
}

orr_id must_apply(orr_world *world, orr_command command)
{
    orr_error error;
    orr_id id = orr_apply(world, &command, &error);
    if (id == 0)
        ck_abort_msg("refused: %s %s", error.field, error.reason);
    return id;
}

orr_command command_from_site(const site *s, orr_command command)
{
    command.place.position = from_site(s, command.place.position);
    command.place.rotation = compose(s->tilt, command.place.rotation);
    command.velocity = rotate(s->tilt, command.velocity);
    command.angular_velocity = rotate(s->tilt, command.angular_velocity);
    command.vector = rotate(s->tilt, command.vector);
    return command;
}

orr_id put_moving(site *s, const orr_entity_def *def, vec3 position, quat rotation, vec3 velocity, vec3 spin)
{
    orr_command spawn = {ORR_SPAWN, .def = def, .place = {ORR_PLACE_POSE, position, rotation},
                         .velocity = velocity, .angular_velocity = spin};
    return must_apply(s->world, command_from_site(s, spawn));
}

orr_id put(site *s, const orr_entity_def *def, vec3 position, quat rotation)
{
    return put_moving(s, def, position, rotation, ZERO, ZERO);
}

orr_id put_box(site *s, vec3 size, vec3 position, quat rotation)
{
    orr_entity_def def = box_def(ORR_STATIC, size);
    return put(s, &def, position, rotation);
}

orr_entity_def box_def(orr_kind kind, vec3 size)
{
    orr_entity_def def = orr_default_entity_def(kind);
    def.shape.size = size;
    return def;
}

orr_entity entity_on(const site *s, orr_id id)
{
    orr_entity e;
    if (!orr_get_entity(s->world, id, &e))
        ck_abort_msg("there is no entity %u", id);
    quat back = inverse(s->tilt);
    e.position = to_site(s, e.position);
    e.rotation = compose(back, e.rotation);
    e.velocity = rotate(back, e.velocity);
    e.angular_velocity = rotate(back, e.angular_velocity);
    return e;
}

orr_player player_on(const site *s, orr_id id)
{
    orr_player p;
    if (!orr_get_player(s->world, id, &p))
        ck_abort_msg("there is no player %u", id);
    quat back = inverse(s->tilt);
    p.up = rotate(back, p.up);
    p.camera_position = to_site(s, p.camera_position);
    p.camera_forward = rotate(back, p.camera_forward);
    p.camera_heading = rotate(back, p.camera_heading);
    return p;
}

orr_input stick(orr_id player, double right, double forward)
{
    return (orr_input){
        .entity = player,
        .move = {floor_to_int(right * ORR_MOVE_STEPS + 0.5), floor_to_int(forward * ORR_MOVE_STEPS + 0.5)}};
}

void step_with(site *s, orr_input input, uint32_t ticks)
{
    for (uint32_t i = 0; i < ticks; i++)
        orr_step(s->world, &input, 1);
}

uint32_t count_events(const orr_world *world, orr_event_type type)
{
    uint32_t count, found = 0;
    const orr_event *events = orr_events(world, &count);
    for (uint32_t i = 0; i < count; i++)
        found += events[i].type == (int32_t)type;
    return found;
}
