#include "tests/support/yard.h"

#include "sim/controllers/car/car.h"

yard open_yard(yard_def def)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.radius = def.radius > 0 ? def.radius : FLAT_RADIUS;
    planet.gravity = def.gravity > 0 ? def.gravity : 9.81;
    planet.friction = def.icy ? 0 : planet.friction;
    orr_world_def world = orr_default_world_def();
    world.tick_rate = def.rate ? def.rate : 60;
    world.sleep = !def.sleepless;
    world.limits = (orr_limits){8, 4, def.bodies ? def.bodies : 64, 32, 4, 4, 64, 512, 16};
    world.planets = &planet;
    world.planet_count = 1;
    return (yard){open_site_in(&world, def.seed), planet.gravity};
}

void close_yard(yard *y)
{
    close_site(&y->site);
}

yard_def yard_mix(int index)
{
    static const yard_def mixes[YARD_MIXES] = {
        {1, 60, 9.81},           {2, 60, 24, 6371000}, {3, 20, 24},
        {4, 240, 9.81, 6371000}, {5, 30, 9.81},        {6, 128, 24},
    };
    return mixes[index];
}

Suite *suite_over_mixes(const char *name, const TTest *const *tests)
{
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    for (; *tests; tests++)
        tcase_add_loop_test(all, *tests, 0, YARD_MIXES);
    suite_add_tcase(suite, all);
    return suite;
}

orr_status try_in_yard(yard *y, orr_command command)
{
    orr_error error;
    command = command_from_site(&y->site, command);
    return orr_apply(y->site.world, &command, &error) ? ORR_OK : error.status;
}

orr_id do_in_yard(yard *y, orr_command command)
{
    return must_apply(y->site.world, command_from_site(&y->site, command));
}

orr_id put_in_yard(yard *y, const orr_entity_def *def, vec3 position, quat rotation, vec3 velocity)
{
    return put_moving(&y->site, def, position, rotation, velocity, ZERO);
}

orr_id put_wall(yard *y, vec3 size, vec3 position)
{
    return put_box(&y->site, size, position, UNROTATED);
}

orr_id put_crate(yard *y, vec3 size, double mass, vec3 position)
{
    orr_entity_def def = box_def(ORR_BODY, size);
    def.body.mass = mass;
    return put_in_yard(y, &def, position, UNROTATED, ZERO);
}

orr_id put_slope(yard *y, double degrees, double height)
{
    quat turn = turn_degrees(X_AXIS, degrees);
    vec3 center = add_scaled(rotate(turn, (vec3){0, -0.5, 0}), Y_AXIS, height);
    return put_box(&y->site, (vec3){60, 1, 60}, center, turn);
}

orr_input *put_player(yard *y, vec3 feet)
{
    ck_assert_uint_lt(y->player_count, YARD_PLAYERS);
    orr_entity_def def = orr_default_entity_def(ORR_PLAYER);
    orr_input *input = &y->inputs[y->player_count++];
    input->entity = put_in_yard(y, &def, add_scaled(feet, Y_AXIS, 0.505), UNROTATED, ZERO);
    return input;
}

driven_car put_posed_car(yard *y, const orr_entity_def *def, vec3 position, quat rotation, vec3 velocity)
{
    orr_entity_def usual = orr_default_entity_def(ORR_CAR);
    orr_input *input = put_player(y, (vec3){0, 500, 0});
    orr_id id = put_in_yard(y, def ? def : &usual, position, rotation, velocity);
    do_in_yard(y, (orr_command){ORR_SEAT, input->entity, id});
    return (driven_car){id, input};
}

driven_car put_car(yard *y, const orr_entity_def *def, double speed)
{
    orr_car_def tuning = def ? def->car : default_car_def();
    return put_posed_car(y, def, (vec3){0, car_rest_height(&tuning, y->gravity), 0}, UNROTATED,
                         (vec3){0, 0, -speed});
}

void step_yard(yard *y)
{
    orr_step(y->site.world, y->inputs, y->player_count);
    uint32_t count;
    const orr_event *events = orr_events(y->site.world, &count);
    for (uint32_t i = 0; i < count; i++)
        y->events[events[i].type]++;
}

int ticks_in(const yard *y, double seconds)
{
    return floor_to_int(seconds * y->site.tick_rate + 0.5);
}

bool step_on(yard *y, int *left)
{
    if (*left == 0)
        return false;
    --*left;
    step_yard(y);
    return true;
}

void run_yard(yard *y, double seconds)
{
    for (int left = ticks_in(y, seconds); left > 0; left--)
        step_yard(y);
}

double top_speed_of(yard *y, orr_id id, double seconds)
{
    double fastest = 0;
    for (int left = ticks_in(y, seconds); step_on(y, &left);)
        fastest = maximum(fastest, speed_of(y, id));
    return fastest;
}

void press_in_yard(yard *y, orr_input *input, uint32_t button)
{
    input->buttons |= button;
    step_yard(y);
    input->buttons &= ~button;
    step_yard(y);
}

vec3 place_of(const yard *y, orr_id id)
{
    return entity_on(&y->site, id).position;
}

double speed_of(const yard *y, orr_id id)
{
    return length(entity_on(&y->site, id).velocity);
}

orr_car car_in_yard(const yard *y, orr_id id)
{
    orr_car seen;
    if (!orr_get_car(y->site.world, id, &seen))
        ck_abort_msg("car %u is gone", id);
    return seen;
}

double lean_deg(const yard *y, orr_id id)
{
    vec3 up = rotate(entity_on(&y->site, id).rotation, Y_AXIS);
    return arc_tangent(length(flatten(up, Y_AXIS)), up.y) / RADIANS_PER_DEGREE;
}
