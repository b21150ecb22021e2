#include "proto/scenario/repeat.h"

#include "proto/base/vector.h"

#include <string.h>

static bool read_offset(const json_reader *in, const cJSON *object, int32_t place_type, orr_place *offset)
{
    spelled_record spelled;
    const orr_record *ground = spell_ground_place(&spelled);
    const cJSON *position = json_get(object, "position");
    if (!json_read_record(in, object, ground, WORDS("count", "position"), offset, NULL) ||
        !json_read_vec3(in, position, MAX_COORDINATE, &offset->position))
        return false;
    for (const cJSON *member = object->child; member; member = member->next) {
        bool fits = member == position ? place_type == ORR_PLACE_POSITION || place_type == ORR_PLACE_POSE
                                       : place_type == ORR_PLACE_GROUND;
        if (!fits && strcmp(member->string, "count") != 0)
            return json_fail(in, member, "needs an entity that is placed with \"%s\"",
                             member == position ? "position" : "at");
    }
    return place_type == ORR_PLACE_ANYWHERE || cJSON_GetArraySize(object) > 1 ||
           json_fail(in, object, "needs a step from one copy to the next, such as \"%s\"",
                     place_type == ORR_PLACE_GROUND ? "lon_deg" : "position");
}

bool repeat_read(const json_reader *in, const cJSON *list, const entity_spec *entity, repetition *repeat)
{
    *repeat = (repetition){.copies = 1};
    if (!list || !json_read_array(in, list, 1, REPEAT_MAX_STEPS, &repeat->step_count))
        return !list;
    const orr_entity_def *def = entity->def;
    if (def->kind == ORR_JOINT || (def->kind == ORR_PLATFORM && def->platform.waypoint_count))
        return json_fail(in, list, "can't copy a joint, or a platform with waypoints");
    repeat_step *step = repeat->steps;
    double north = entity->place.lat_deg, south = north;
    for (const cJSON *item = list->child; item; item = item->next, step++) {
        if (!json_require(in, item, "count") ||
            !json_read_u32(in, json_get(item, "count"), 1, SCENARIO_MAX_ENTITIES / repeat->copies,
                           &step->count) ||
            !read_offset(in, item, entity->place.type, &step->offset))
            return false;
        repeat->copies *= step->count;
        double span = step->offset.lat_deg * (step->count - 1);
        *(span > 0 ? &north : &south) += span;
        if (north > 90 || south < -90)
            return json_fail(in, json_get(item, "lat_deg"), "takes a copy past a pole");
    }
    return true;
}

orr_place repeat_place(const repetition *repeat, orr_place first, uint32_t copy)
{
    orr_place place = first;
    for (const repeat_step *step = repeat->steps; copy; copy /= step->count, step++) {
        double times = copy % step->count;
        place.position = vec3_add(place.position, vec3_scale(step->offset.position, times));
        place.lat_deg += step->offset.lat_deg * times;
        // fmod is exact, so it is the same on every machine.
        place.lon_deg = fmod(place.lon_deg + step->offset.lon_deg * times, 360);
        place.heading_deg = fmod(place.heading_deg + step->offset.heading_deg * times, 360);
        place.height += step->offset.height * times;
    }
    return place;
}
