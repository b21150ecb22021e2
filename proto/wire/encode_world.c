// Entities with their definitions, as a welcome lists them.
#include "proto/scenario/parts.h"
#include "proto/wire/encode.h"

void encode_definition(json_writer *out, const match *game, const match_label *label, size_t *shape_at)
{
    orr_entity entity;
    orr_car car = {.driver = 0};
    if (!orr_get_entity(match_world(game), label->id, &entity))
        return;
    if (entity.kind == ORR_CAR)
        orr_get_car(match_world(game), label->id, &car);
    entity_write(out, NULL, match_scenario(game),
                 &(entity_spec){.id = label->id,
                                .name = label->name,
                                .looks = label->looks,
                                .data = label->data,
                                .def = entity.def,
                                .place = {ORR_PLACE_POSE, entity.position, entity.rotation},
                                .velocity = entity.velocity,
                                .angular_velocity = entity.angular_velocity,
                                .driver.id = car.driver,
                                .between = {{.id = entity.joined[0]}, {.id = entity.joined[1]}},
                                .shape_at = shape_at});
}

void encode_world(json_writer *out, const char *key, const match *game)
{
    uint32_t count;
    const match_label *labels = match_labels(game, &count);
    json_begin_object(out, key);
    settings_write(out, match_scenario(game));
    labels_write(out, NULL, NULL, match_room_data(game));
    json_begin_array(out, "entities");
    for (uint32_t i = 0; i < count; i++)
        encode_definition(out, game, &labels[i], NULL);
    json_end_array(out);
    json_end_object(out);
}
