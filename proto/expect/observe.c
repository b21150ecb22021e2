#include "proto/expect/observe.h"

#include "proto/base/vector.h"

// Below this, the way something goes is noise.
#define SLIP_MIN_SPEED 0.1

typedef struct axes {
    orr_vec3 right, up, forward;
} axes;

static double angle_deg(double opposite, double adjacent)
{
    return atan2(opposite, adjacent) * (180 / M_PI);
}

static orr_vec3 level(orr_vec3 v, orr_vec3 up)
{
    return vec3_sub(v, vec3_scale(up, vec3_dot(v, up)));
}

static orr_vec3 unit_or(orr_vec3 v, orr_vec3 fallback)
{
    double length = vec3_length(v);
    return length > 1e-9 ? vec3_scale(v, 1 / length) : fallback;
}

// Returns the direction away from the planet whose ground is nearest.
static orr_vec3 measure_height(const orr_world *world, orr_vec3 position, double *values)
{
    const orr_world_def *def = orr_get_world_def(world);
    orr_vec3 up = {0, 1, 0};
    for (uint32_t i = 0; i < def->planet_count; i++) {
        orr_vec3 offset = vec3_sub(position, def->planets[i].center),
                 direction = unit_or(offset, (orr_vec3){0, 1, 0});
        double height = vec3_length(offset) - orr_surface_radius(world, i, direction);
        if (i == 0 || height < values[MEASURE_HEIGHT]) {
            values[MEASURE_HEIGHT] = height;
            values[MEASURE_PLANET] = i;
            up = direction;
        }
    }
    return up;
}

static void measure_motion(const axes *own, orr_vec3 up, orr_vec3 velocity, double *values)
{
    orr_vec3 travel = level(velocity, up), heading = level(own->forward, up);
    values[MEASURE_SPEED] = vec3_length(velocity);
    values[MEASURE_FORWARD_SPEED] = vec3_dot(velocity, own->forward);
    values[MEASURE_SIDEWAYS_SPEED] = fabs(vec3_dot(velocity, own->right));
    values[MEASURE_VERTICAL_SPEED] = vec3_dot(velocity, up);
    values[MEASURE_SLIP] =
        vec3_length(travel) < SLIP_MIN_SPEED
            ? 0
            : angle_deg(vec3_length(vec3_cross(heading, travel)), fabs(vec3_dot(heading, travel)));
    values[MEASURE_PITCH] = angle_deg(vec3_dot(own->forward, up), vec3_length(heading));
    values[MEASURE_ROLL] = angle_deg(-vec3_dot(own->right, up), vec3_dot(own->up, up));
    values[MEASURE_TILT] = angle_deg(vec3_length(vec3_cross(own->up, up)), vec3_dot(own->up, up));
}

static void follow(trail *past, orr_vec3 position, const axes *own, orr_vec3 up, double *values)
{
    if (!past->started)
        *past = (trail){true, position, unit_or(vec3_cross(own->forward, up), own->right), position,
                        own->forward};
    orr_vec3 before = level(past->forward, up), now = level(own->forward, up);
    past->turn_deg += angle_deg(vec3_dot(vec3_cross(now, before), up), vec3_dot(now, before));
    past->travelled += vec3_length(vec3_sub(position, past->position));
    past->position = position;
    past->forward = own->forward;
    values[MEASURE_DISTANCE] = vec3_length(vec3_sub(position, past->origin));
    values[MEASURE_DRIFT] = fabs(vec3_dot(vec3_sub(position, past->origin), past->right));
    values[MEASURE_TRAVELLED] = past->travelled;
    values[MEASURE_TURN] = past->turn_deg;
}

static void measure_wheels(const orr_car *car, double *values)
{
    values[MEASURE_WHEELS_DOWN] = 0;
    for (size_t i = 0; i < COUNT_OF(car->wheels); i++)
        values[MEASURE_WHEELS_DOWN] += car->wheels[i].contact;
    values[MEASURE_GROUNDED] = values[MEASURE_WHEELS_DOWN] > 0;
}

static void measure_player(const orr_player *player, const orr_player_def *def, observation *seen)
{
    seen->values[MEASURE_GROUNDED] = player->grounded;
    seen->values[MEASURE_MODE] = player->mode;
    seen->values[MEASURE_HEIGHT] -= player->mode == ORR_WALKING ? def->height / 2 : 0;
    seen->ground = player->grounded ? player->ground : 0;
}

void observe(const orr_world *world, orr_id id, trail *past, observation *seen)
{
    orr_entity entity;
    orr_player player;
    orr_car car;
    double *values = seen->values;
    *seen = (observation){0};
    for (int i = 0; i < MEASURE_TOTAL; i++)
        values[i] = NAN;
    values[MEASURE_EXISTS] = 0;
    if (!orr_get_entity(world, id, &entity))
        return;
    seen->position = entity.position;
    values[MEASURE_EXISTS] = 1;
    values[MEASURE_X] = entity.position.x;
    values[MEASURE_Y] = entity.position.y;
    values[MEASURE_Z] = entity.position.z;
    values[MEASURE_ASLEEP] = entity.asleep;
    orr_vec3 up = measure_height(world, entity.position, values);
    if (orr_get_car(world, id, &car))
        measure_wheels(&car, values);
    if (orr_get_player(world, id, &player)) {
        measure_player(&player, &entity.def->player, seen);
        up = player.up;
    }
    axes own = {quat_rotate(entity.rotation, (orr_vec3){1, 0, 0}),
                quat_rotate(entity.rotation, (orr_vec3){0, 1, 0}),
                quat_rotate(entity.rotation, (orr_vec3){0, 0, -1})};
    measure_motion(&own, up, entity.velocity, values);
    follow(past, entity.position, &own, up, values);
}
