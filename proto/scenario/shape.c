#include "proto/scenario/geometry.h"

#define MIN_SIZE 0.001

// Indexed by orr_shape_type, and then the shapes that are short for a hull.
static const char *const shape_keys[] = {"box",  "sphere",   "capsule", "hull",
                                         "mesh", "compound", "ramp",    NULL};

// Half of a box: it rises toward its forward, -Z.
static void make_ramp(const part_reader *in, const double size[3], orr_shape *shape)
{
    double x = size[0] / 2, y = size[1] / 2, z = size[2] / 2;
    orr_vec3 points[] = {{-x, -y, z}, {x, -y, z}, {-x, -y, -z}, {x, -y, -z}, {-x, y, -z}, {x, y, -z}};
    *shape = (orr_shape){.type = ORR_HULL, .point_count = COUNT_OF(points)};
    shape->points = arena_copy(in->memory, points, COUNT_OF(points), sizeof *points);
}

static bool read_sizes(const part_reader *in, const cJSON *value, orr_shape *shape)
{
    double size[3];
    if (shape->type == ORR_SPHERE)
        return json_read_double(in->json, value, MIN_SIZE, MESH_MAX_COORDINATE, &shape->radius);
    if (!json_read_doubles(in->json, value, shape->type == ORR_CAPSULE ? 2 : 3, MIN_SIZE, MESH_MAX_COORDINATE,
                           size))
        return false;
    if (shape->type == ORR_CAPSULE)
        *shape = (orr_shape){.type = ORR_CAPSULE, .radius = size[0], .height = size[1]};
    else if (shape->type == ORR_BOX)
        shape->size = (orr_vec3){size[0], size[1], size[2]};
    else
        make_ramp(in, size, shape);
    return true;
}

static bool read_part(const part_reader *in, const cJSON *object, orr_part *part)
{
    if (!json_check_keys(in->json, object, WORDS("shape", "position", "rotation", "rotation_deg")) ||
        !json_require(in->json, object, "shape"))
        return false;
    const cJSON *shape = json_get(object, "shape");
    if (json_get(shape, "compound"))
        return json_fail(in->json, shape, "a part can't be a compound: list its parts in this one");
    if (json_get(shape, "mesh"))
        return json_fail(in->json, shape, "a part can't be a mesh; \"hull\" takes the same file");
    return shape_read(in, shape, &part->shape) &&
           json_read_vec3(in->json, json_get(object, "position"), MESH_MAX_COORDINATE, &part->position) &&
           rotation_read(in->json, object, &part->rotation);
}

static bool read_compound(const part_reader *in, const cJSON *list, orr_shape *shape)
{
    if (!json_read_array(in->json, list, 1, ORR_MAX_PARTS, &shape->part_count))
        return false;
    orr_part *part = arena_allocate(in->memory, shape->part_count, sizeof *part);
    shape->parts = part;
    for (const cJSON *item = list->child; item; item = item->next)
        if (!read_part(in, item, part++))
            return false;
    return true;
}

bool shape_read(const part_reader *in, const cJSON *value, orr_shape *shape)
{
    if (!value || !json_check_keys(in->json, value, shape_keys))
        return !value;
    const cJSON *member = value->child;
    *shape = (orr_shape){.type = member && !member->next ? find_word(shape_keys, member->string) : -1};
    if (shape->type < 0) {
        char list[96];
        return json_fail(in->json, value, "must have one key: %s", list_words(shape_keys, list, sizeof list));
    }
    if (shape->type == ORR_COMPOUND)
        return read_compound(in, member, shape);
    if (shape->type == ORR_MESH)
        return mesh_read(in, member, shape);
    return shape->type == ORR_HULL ? hull_read(in, member, shape) : read_sizes(in, member, shape);
}

static void write_compound(json_writer *out, const orr_shape *shape)
{
    json_begin_array(out, "compound");
    for (const orr_part *part = shape->parts; part < shape->parts + shape->part_count; part++) {
        json_begin_object(out, NULL);
        shape_write(out, "shape", NULL, &part->shape);
        json_vec3(out, "position", part->position, JSON_EXACT);
        json_quat(out, "rotation", part->rotation, JSON_EXACT);
        json_end_object(out);
    }
    json_end_array(out);
}

void shape_write(json_writer *out, const char *key, const scenario *plan, const orr_shape *shape)
{
    json_begin_object(out, key);
    if (shape->type == ORR_BOX)
        json_vec3(out, "box", shape->size, JSON_EXACT);
    else if (shape->type == ORR_SPHERE)
        json_double(out, "sphere", shape->radius);
    else if (shape->type == ORR_CAPSULE)
        json_numbers(out, "capsule", (double[]){shape->radius, shape->height}, 2, JSON_EXACT);
    else if (shape->type == ORR_HULL)
        points_write(out, "hull", shape);
    else if (shape->type == ORR_COMPOUND)
        write_compound(out, shape);
    else
        mesh_write(out, plan, shape);
    json_end_object(out);
}
