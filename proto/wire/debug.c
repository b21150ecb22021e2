#include "proto/wire/debug.h"

#include "proto/base/memory.h"
#include "proto/wire/encode.h"
#include "proto/wire/ids.h"

#include <stdlib.h>

static void write_contact(json_writer *out, const orr_contact_point *point)
{
    json_begin_object(out, NULL);
    json_uint(out, "a", point->a);
    json_uint(out, "b", point->b);
    json_vec3(out, "position", point->position, WIRE_LENGTH_DECIMALS);
    json_vec3(out, "normal", point->normal, WIRE_DIRECTION_DECIMALS);
    json_fixed(out, "depth", point->depth, WIRE_LENGTH_DECIMALS);
    json_fixed(out, "impulse", point->impulse, WIRE_LENGTH_DECIMALS);
    json_end_object(out);
}

static void write_contacts(json_writer *out, const orr_world *world, const orr_id *ids, uint32_t id_count)
{
    uint32_t count = orr_list_contacts(world, NULL, 0), written = 0;
    orr_contact_point *points = allocate(count + 1, sizeof *points);
    orr_list_contacts(world, points, count);
    json_begin_array(out, "contacts");
    for (orr_contact_point *point = points; point < points + count && written < DEBUG_MAX_CONTACTS; point++) {
        point->a = orr_owner(world, point->a);
        point->b = orr_owner(world, point->b);
        if (!ids || ids_contain(ids, id_count, point->a) || ids_contain(ids, id_count, point->b)) {
            write_contact(out, point);
            written++;
        }
    }
    json_end_array(out);
    free(points);
}

static void write_wheel(json_writer *out, orr_id car, size_t index, const orr_wheel *wheel)
{
    json_begin_object(out, NULL);
    json_uint(out, "car", car);
    json_uint(out, "wheel", index);
    json_bool(out, "contact", wheel->contact);
    json_vec3(out, "ray_origin", wheel->ray_origin, WIRE_LENGTH_DECIMALS);
    json_vec3(out, "ray_end", wheel->ray_end, WIRE_LENGTH_DECIMALS);
    json_vec3(out, "normal", wheel->normal, WIRE_DIRECTION_DECIMALS);
    json_vec3(out, "forward", wheel->forward, WIRE_DIRECTION_DECIMALS);
    json_fixed(out, "grip", wheel->grip, WIRE_FORCE_DECIMALS);
    json_fixed(out, "load", wheel->load, WIRE_FORCE_DECIMALS);
    json_begin_array(out, "force");
    for (size_t i = 0; i < COUNT_OF(wheel->force); i++)
        json_fixed(out, NULL, wheel->force[i], WIRE_FORCE_DECIMALS);
    json_end_array(out);
    json_end_object(out);
}

static void write_wheels(json_writer *out, const orr_world *world, const orr_id *ids, uint32_t count)
{
    orr_id *cars = NULL;
    if (!ids) {
        count = orr_list_entities(world, ORR_CAR, NULL, 0);
        ids = cars = allocate(count + 1, sizeof *cars);
        orr_list_entities(world, ORR_CAR, cars, count);
    }
    json_begin_array(out, "wheels");
    for (uint32_t i = 0; i < count; i++) {
        orr_car car;
        if (orr_get_car(world, ids[i], &car))
            for (size_t wheel = 0; wheel < COUNT_OF(car.wheels); wheel++)
                write_wheel(out, ids[i], wheel, &car.wheels[wheel]);
    }
    json_end_array(out);
    free(cars);
}

void debug_write(json_writer *out, const char *key, const orr_world *world, const orr_id *ids, uint32_t count)
{
    json_begin_object(out, key);
    write_contacts(out, world, ids, count);
    write_wheels(out, world, ids, count);
    json_end_object(out);
}
