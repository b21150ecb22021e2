#include "proto/scenario/expectation.h"
#include "proto/scenario/parts.h"
#include "proto/wire/encode.h"

#include <string.h>

// The keys under which an event shows the fields that it uses.
typedef struct event_keys {
    const char *other, *other_name, *position, *vector, *amount;
} event_keys;

static const event_keys keys_by_type[] = {
    [ORR_EVENT_ZONE_ENTER] = {"zone", "zone_name"},
    [ORR_EVENT_ZONE_EXIT] = {"zone", "zone_name"},
    [ORR_EVENT_HIT] = {"other", "other_name", "position", "normal", "speed"},
    [ORR_EVENT_CRUSHED] = {"platform", "platform_name", "position"},
    [ORR_EVENT_KNOCK_DOWN] = {"car", "car_name"},
    [ORR_EVENT_CAR_ENTER] = {"car", "car_name"},
    [ORR_EVENT_CAR_EXIT] = {"car", "car_name"},
    [ORR_EVENT_EXIT_REFUSED] = {"car", "car_name"},
    [ORR_EVENT_JOINT_BREAK] = {"other", "other_name", "position", .amount = "force"},
    [ORR_EVENT_BUTTON] = {.position = "position", .vector = "aim"},
    [ORR_EVENT_RELEASE] = {.position = "position", .vector = "aim"},
};

static const char *event_kind_name(int32_t type)
{
    static const char *const own_names[] = {"join", "leave", "data", "reset"};
    if (type == ORR_EVENT_RELEASE)
        return "release";
    return type >= MATCH_EVENT_JOIN ? own_names[type - MATCH_EVENT_JOIN] : event_names[type];
}

bool event_changes_world(int32_t type)
{
    return type <= ORR_EVENT_RETUNE || type >= MATCH_EVENT_JOIN;
}

event_audience audience_of_event(const orr_world *world, const orr_event *event)
{
    if (event->type == ORR_EVENT_PRINT || event->type == ORR_EVENT_TRAP)
        return (event_audience){ORR_TO_REFEREES};
    if (event->type != ORR_EVENT_GAME)
        return (event_audience){event->type == ORR_EVENT_REQUEST ? ORR_TO_NOBODY : ORR_TO_ALL};
    // By name, since other rules may have been swapped in since it happened.
    const orr_rule_event *declared;
    uint32_t i = 0;
    while ((declared = orr_get_rule_event(world, i)) && strcmp(declared->name, event->name) != 0)
        i++;
    event_audience audience = {declared ? (orr_audience)declared->audience : ORR_TO_NOBODY, {event->entity}};
    orr_car car;
    if (orr_get_car(world, event->entity, &car)) {
        audience.owners[0] = car.driver;
        memcpy(audience.owners + 1, car.passengers, sizeof car.passengers);
    }
    return audience;
}

static void write_definition(json_writer *out, const match *game, const match_event *event, size_t *shape_at)
{
    const orr_event *what = &event->what;
    entity_spec spec = {what->entity, event->label.name, event->label.looks, event->label.data, what->def};
    spec.shape_at = shape_at;
    if (what->type == ORR_EVENT_SPAWN || what->type == ORR_EVENT_TELEPORT)
        spec.place = (orr_place){ORR_PLACE_POSE, what->position, what->rotation};
    if (what->type == ORR_EVENT_SPAWN)
        spec.velocity = what->vector;
    orr_entity entity;
    if (what->def->kind == ORR_JOINT && orr_get_entity(match_world(game), what->entity, &entity)) {
        spec.between[0].id = entity.joined[0];
        spec.between[1].id = entity.joined[1];
    }
    entity_write(out, "definition", match_scenario(game), &spec);
}

// What moves by itself is in every snapshot, so its teleport or despawn needs no definition.
static void write_change(json_writer *out, const match *game, const match_event *event, size_t *shape_at)
{
    const orr_event *what = &event->what;
    bool scenery = what->def->kind == ORR_STATIC || what->def->kind == ORR_ZONE;
    if (what->type == ORR_EVENT_TELEPORT) {
        json_vec3(out, "position", what->position, JSON_EXACT);
        json_quat(out, "rotation", what->rotation, JSON_EXACT);
    }
    if (scenery || what->type == ORR_EVENT_SPAWN || what->type == ORR_EVENT_RETUNE)
        write_definition(out, game, event, shape_at);
}

static void write_happening(json_writer *out, const match *game, const match_event *event, bool exact)
{
    const orr_event *what = &event->what;
    const event_keys *keys = &keys_by_type[what->type];
    bool of_button = what->type == ORR_EVENT_BUTTON || what->type == ORR_EVENT_RELEASE;
    if (of_button)
        button_write(out, "button", scenario_buttons(match_scenario(game)), (uint32_t)what->amount);
    if (keys->other)
        ref_write(out, keys->other, (entity_ref){.id = what->other});
    if (keys->other && event->other_name)
        json_string(out, keys->other_name, event->other_name);
    if (keys->position)
        json_vec3(out, keys->position, what->position, exact ? JSON_EXACT : WIRE_LENGTH_DECIMALS);
    if (keys->vector)
        json_vec3(out, keys->vector, what->vector, exact ? JSON_EXACT : WIRE_DIRECTION_DECIMALS);
    if (of_button)
        json_vec3(out, "camera", what->camera, exact ? JSON_EXACT : WIRE_LENGTH_DECIMALS);
    if (keys->amount)
        json_fixed(out, keys->amount, what->amount, exact ? JSON_EXACT : WIRE_LENGTH_DECIMALS);
}

static void write_game_event(json_writer *out, const match_event *event)
{
    const orr_event *what = &event->what;
    json_string(out, "event", what->name);
    ref_write(out, "other", (entity_ref){.id = what->other});
    if (event->other_name)
        json_string(out, "other_name", event->other_name);
    json_double(out, "amount", what->amount);
    json_vec3(out, "vector", what->vector, JSON_EXACT);
}

static void write_rules_event(json_writer *out, const match_event *event)
{
    const orr_event *what = &event->what;
    if (what->type == ORR_EVENT_GAME)
        write_game_event(out, event);
    else if (what->type != ORR_EVENT_REQUEST)
        json_string(out, "hook", what->name);
    if (what->type == ORR_EVENT_PRINT)
        json_numbers(out, "numbers", (double[]){what->vector.x, what->vector.y, what->vector.z},
                     (size_t)what->amount, JSON_EXACT);
    json_string(out, "text", what->text ? what->text : "");
}

static void write_event(json_writer *out, const match *game, const match_event *event,
                        encode_precision precision, size_t *shape_at)
{
    int32_t type = event->what.type;
    json_begin_object(out, NULL);
    json_uint(out, "seq", event->seq);
    json_uint(out, "tick", event->tick);
    json_string(out, "kind", event_kind_name(type));
    ref_write(out, "entity", (entity_ref){.id = event->what.entity});
    labels_write(out, event->label.name, NULL, NULL);
    if (type == MATCH_EVENT_DATA)
        json_raw(out, "data", event->label.data ? event->label.data : "null");
    else if (event->reason)
        json_string(out, "reason", event->reason);
    else if (type <= ORR_EVENT_RETUNE)
        write_change(out, game, event, shape_at);
    else if (type >= ORR_EVENT_GAME && type <= ORR_EVENT_REQUEST)
        write_rules_event(out, event);
    else if (type < MATCH_EVENT_JOIN)
        write_happening(out, game, event, precision == ENCODE_EXACT);
    json_end_object(out);
}

void encode_event(json_writer *out, const match *game, const match_event *event, encode_precision precision)
{
    write_event(out, game, event, precision, NULL);
}

void encode_event_apart(json_writer *out, const match *game, const match_event *event, size_t *shape_at)
{
    write_event(out, game, event, ENCODE_WIRE, shape_at);
}
