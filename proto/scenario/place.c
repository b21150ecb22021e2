#include "proto/base/vector.h"
#include "proto/scenario/parts.h"

#include <string.h>

// Typed quaternions such as [0, 0.7, 0, 0.7] are scaled to length 1; those already there keep their bits.
#define UNIT_TOLERANCE 1e-12

bool planet_ref_read(const part_reader *in, const cJSON *value, uint32_t *planet)
{
    if (!cJSON_IsString(value) || !in->plan)
        return json_read_u32(in->json, value, 0,
                             (in->plan ? in->plan->world.planet_count : ORR_MAX_PLANETS) - 1, planet);
    suggestion guess = {.typed = value->valuestring};
    for (uint32_t i = 0; i < in->plan->world.planet_count; i++) {
        const char *name = in->plan->planet_labels[i].name;
        if (name && strcmp(name, guess.typed) == 0) {
            *planet = i;
            return true;
        }
        if (name)
            suggestion_offer(&guess, name);
    }
    return json_fail(in->json, value, "no planet is named \"%.128s\"%s", guess.typed,
                     suggestion_phrase(&guess));
}

void planet_ref_write(json_writer *out, const char *key, const scenario *plan, uint32_t planet)
{
    if (plan && planet < plan->world.planet_count && plan->planet_labels[planet].name)
        json_string(out, key, plan->planet_labels[planet].name);
    else
        json_uint(out, key, planet);
}

static bool read_ground_place(const part_reader *in, const cJSON *at, orr_place *place)
{
    spelled_record spelled;
    place->type = ORR_PLACE_GROUND;
    return json_read_record(in->json, at, spell_ground_place(&spelled), WORDS("planet"), place, NULL) &&
           planet_ref_read(in, json_get(at, "planet"), &place->planet);
}

static bool read_quaternion(const json_reader *in, const cJSON *value, orr_quat *rotation)
{
    double q[4];
    if (cJSON_IsArray(value) && cJSON_GetArraySize(value) == 3)
        return json_fail(in, value, "must be a quaternion [x, y, z, w]; three angles go in \"rotation_deg\"");
    if (!json_read_doubles(in, value, 4, -MAX_COORDINATE, MAX_COORDINATE, q))
        return false;
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (length < 0.5 || length > 2)
        return json_fail(in, value, "must be a quaternion of length 1, not %.3g", length);
    double divisor = fabs(length - 1) > UNIT_TOLERANCE ? length : 1;
    *rotation = (orr_quat){q[0] / divisor, q[1] / divisor, q[2] / divisor, q[3] / divisor};
    return true;
}

// Of half an angle within ±360°. A series, because libm's last bit differs between machines.
static void half_angle(double degrees, double *sine, double *cosine)
{
    double x = degrees * (M_PI / 360), sine_over_x = 1;
    *cosine = 1;
    for (int n = 32; n > 0; n -= 2) {
        sine_over_x = 1 - sine_over_x * x * x / (n * (n + 1));
        *cosine = 1 - *cosine * x * x / (n * (n - 1));
    }
    *sine = x * sine_over_x;
}

// About Z, then X, then Y, as in Godot.
static bool read_angles(const json_reader *in, const cJSON *value, orr_quat *rotation)
{
    orr_vec3 degrees, s, c;
    if (!json_read_vec3(in, value, 360, &degrees))
        return false;
    half_angle(degrees.x, &s.x, &c.x);
    half_angle(degrees.y, &s.y, &c.y);
    half_angle(degrees.z, &s.z, &c.z);
    *rotation = (orr_quat){s.x * c.y * c.z + c.x * s.y * s.z, c.x * s.y * c.z - s.x * c.y * s.z,
                           c.x * c.y * s.z - s.x * s.y * c.z, c.x * c.y * c.z + s.x * s.y * s.z};
    return true;
}

bool rotation_read(const json_reader *in, const cJSON *object, orr_quat *rotation)
{
    const cJSON *quaternion = json_get(object, "rotation"), *angles = json_get(object, "rotation_deg");
    *rotation = (orr_quat){0, 0, 0, 1};
    if (quaternion && angles)
        return json_fail(in, angles, "stands in place of \"rotation\": give one or the other");
    return quaternion ? read_quaternion(in, quaternion, rotation)
                      : !angles || read_angles(in, angles, rotation);
}

bool place_read(const part_reader *in, const cJSON *object, orr_place *place)
{
    const cJSON *position = json_get(object, "position"), *at = json_get(object, "at");
    const cJSON *quaternion = json_get(object, "rotation"), *angles = json_get(object, "rotation_deg");
    const cJSON *rotation = quaternion ? quaternion : angles;
    *place = (orr_place){.rotation = {0, 0, 0, 1}};
    if (at && (position || rotation))
        return json_fail(in->json, at,
                         "stands in place of \"position\" and \"rotation\": give one or the other");
    if (at)
        return read_ground_place(in, at, place);
    if (!position)
        return !rotation || json_fail(in->json, rotation, "needs a \"position\" beside it");
    place->type = rotation ? ORR_PLACE_POSE : ORR_PLACE_POSITION;
    return json_read_vec3(in->json, position, MAX_COORDINATE, &place->position) &&
           rotation_read(in->json, object, &place->rotation);
}

void place_write(json_writer *out, const scenario *plan, const orr_place *place)
{
    if (place->type == ORR_PLACE_POSITION || place->type == ORR_PLACE_POSE)
        json_vec3(out, "position", place->position, JSON_EXACT);
    if (place->type == ORR_PLACE_POSE)
        json_quat(out, "rotation", place->rotation, JSON_EXACT);
    if (place->type == ORR_PLACE_GROUND) {
        spelled_record spelled;
        json_begin_object(out, "at");
        planet_ref_write(out, "planet", plan, place->planet);
        json_fields(out, spell_ground_place(&spelled), place, NULL);
        json_end_object(out);
    }
}
