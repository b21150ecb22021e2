// What the page needs beyond sim/orrery.h, whose functions it calls directly: structs become plain numbers.
// clients/web/src/sim.ts reads the numbers back in the order in which they are put here.
#include <stdlib.h>

#include "sim/orrery.h"

#define MAX_LISTED 512
#define MAX_NUMBERS 128

ORR_API const double *web_numbers(void);
ORR_API orr_error *web_error(void);
ORR_API const char *web_error_reason(void);
ORR_API double web_surface_radius(const orr_world *world, uint32_t planet, double x, double y, double z);
ORR_API void web_predict(orr_predictor *predictor, uint32_t seq, int32_t right, int32_t forward, int32_t turn,
                         int32_t pitch, int32_t brake, uint32_t buttons);
ORR_API const orr_id *web_list(const orr_world *world, orr_kind kind);
ORR_API bool web_read_entity(const orr_world *world, orr_id id);

static double numbers[MAX_NUMBERS];
static size_t number_count;
static orr_error last_error;

const double *web_numbers(void)
{
    return numbers;
}

orr_error *web_error(void)
{
    return &last_error;
}

const char *web_error_reason(void)
{
    return last_error.reason;
}

static void put(double number)
{
    if (number_count == MAX_NUMBERS)
        abort();
    numbers[number_count++] = number;
}

static void put_vector(orr_vec3 vector)
{
    put(vector.x);
    put(vector.y);
    put(vector.z);
}

static void put_pose(orr_vec3 position, orr_quat rotation)
{
    put_vector(position);
    put_vector((orr_vec3){rotation.x, rotation.y, rotation.z});
    put(rotation.w);
}

double web_surface_radius(const orr_world *world, uint32_t planet, double x, double y, double z)
{
    return orr_surface_radius(world, planet, (orr_vec3){x, y, z});
}

void web_predict(orr_predictor *predictor, uint32_t seq, int32_t right, int32_t forward, int32_t turn,
                 int32_t pitch, int32_t brake, uint32_t buttons)
{
    orr_input input = {.move = {right, forward}, .look = {turn, pitch}, .brake = brake, .buttons = buttons};
    orr_predict(predictor, seq, &input);
}

// The list ends in 0.
const orr_id *web_list(const orr_world *world, orr_kind kind)
{
    static orr_id ids[MAX_LISTED + 1];
    uint32_t count = orr_list_entities(world, kind, ids, MAX_LISTED);
    ids[count < MAX_LISTED ? count : MAX_LISTED] = 0;
    return ids;
}

static void put_player(const orr_world *world, orr_id id, const orr_player *player)
{
    put(player->mode);
    put(player->grounded);
    put(player->ground);
    put_vector(player->up);
    put_vector(player->camera_position);
    put_vector(player->camera_forward);
    orr_bone bones[ORR_BONE_COUNT];
    int bone_count = orr_get_bones(world, id, bones) ? ORR_BONE_COUNT : 0;
    put(bone_count);
    for (int i = 0; i < bone_count; i++)
        put_pose(bones[i].position, bones[i].rotation);
}

static void put_car(const orr_car *car)
{
    put(car->driver);
    for (int i = 0; i < 4; i++) {
        const orr_wheel *wheel = &car->wheels[i];
        put(wheel->contact);
        put(wheel->compression);
        put(wheel->load);
        put(wheel->force[0]);
        put(wheel->force[1]);
        put(wheel->steer);
        put(wheel->spin);
        put_vector(wheel->hub);
    }
}

bool web_read_entity(const orr_world *world, orr_id id)
{
    orr_entity entity;
    orr_player player;
    orr_car car;
    if (!orr_get_entity(world, id, &entity))
        return false;
    number_count = 0;
    put_pose(entity.position, entity.rotation);
    put_vector(entity.velocity);
    put(entity.asleep);
    if (orr_get_player(world, id, &player))
        put_player(world, id, &player);
    if (orr_get_car(world, id, &car))
        put_car(&car);
    return true;
}
