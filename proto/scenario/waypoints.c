// A platform's waypoints, each with a `position` or an `at`.
#include "proto/scenario/parts.h"

static const orr_field *waypoints_field(void)
{
    return record_find_field(nested_record(orr_describe(ORR_DESCRIBE_ENTITY_DEF), "platform"), "waypoints");
}

static bool read_waypoint(const part_reader *in, const cJSON *object, orr_waypoint *waypoint)
{
    const cJSON *at = json_get(object, "at");
    spelled_record spelled;
    orr_place place;
    if (!json_read_record(in->json, object, spell_waypoint(&spelled), WORDS("at"), waypoint, NULL))
        return false;
    if (!at || !place_read(in, object, &place))
        return !at;
    *waypoint = (orr_waypoint){.wait = waypoint->wait,
                               .on_ground = true,
                               .has_heading = json_get(at, "heading_deg"),
                               .planet = place.planet,
                               .lat_deg = place.lat_deg,
                               .lon_deg = place.lon_deg,
                               .heading_deg = place.heading_deg,
                               .height = place.height};
    return true;
}

bool waypoints_read(const part_reader *in, const cJSON *object, orr_entity_def *def)
{
    const cJSON *list = def->kind == ORR_PLATFORM ? json_get(object, "waypoints") : NULL;
    uint32_t count = 0;
    if (!list || !json_read_array(in->json, list, 0, waypoints_field()->count, &count))
        return !list;
    orr_waypoint *waypoint = count ? default_records(in->memory, waypoints_field()->record, count) : NULL;
    def->platform.waypoints = waypoint;
    def->platform.waypoint_count = count;
    for (const cJSON *item = list->child; item && waypoint; item = item->next)
        if (!read_waypoint(in, item, waypoint++))
            return false;
    return true;
}

static void write_at(json_writer *out, const scenario *plan, const orr_waypoint *waypoint)
{
    json_begin_object(out, "at");
    planet_ref_write(out, "planet", plan, waypoint->planet);
    json_double(out, "lat_deg", waypoint->lat_deg);
    json_double(out, "lon_deg", waypoint->lon_deg);
    if (waypoint->has_heading)
        json_double(out, "heading_deg", waypoint->heading_deg);
    json_double(out, "height", waypoint->height);
    json_end_object(out);
}

void waypoints_write(json_writer *out, const scenario *plan, const orr_entity_def *def,
                     const orr_entity_def *base)
{
    if (def->kind != ORR_PLATFORM ||
        (base && field_equal(waypoints_field(), &def->platform, &base->platform)))
        return;
    json_begin_array(out, "waypoints");
    for (uint32_t i = 0; i < def->platform.waypoint_count; i++) {
        const orr_waypoint *waypoint = &def->platform.waypoints[i];
        json_begin_object(out, NULL);
        if (waypoint->on_ground)
            write_at(out, plan, waypoint);
        else
            json_vec3(out, "position", waypoint->position, JSON_EXACT);
        json_double(out, "wait", waypoint->wait);
        json_end_object(out);
    }
    json_end_array(out);
}
