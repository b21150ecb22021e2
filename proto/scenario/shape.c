#include "proto/assets/mesh.h"
#include "proto/scenario/parts.h"

#include <stdlib.h>
#include <string.h>

#define MIN_SIZE 0.001
#define MAX_MESHES 4096
#define MAX_PATH_BYTES 4096

// Indexed by orr_shape_type, and then the shapes that are short for a hull.
static const char *const shape_keys[] = {"box", "sphere", "capsule", "hull", "mesh", "ramp", NULL};

bool kind_has_tuning(int32_t kind)
{
    return kind == ORR_PLAYER || kind == ORR_CAR;
}

bool kind_has_shape(int32_t kind)
{
    return !kind_has_tuning(kind) && kind != ORR_JOINT;
}

char *asset_path(const part_reader *in, const cJSON *value)
{
    const char *name = NULL;
    if (!json_read_string(in->json, value, MAX_PATH_BYTES, &name))
        return NULL;
    if (in->path)
        return path_beside(in->path, name);
    json_fail(in->json, value, "\"%.128s\" is not in the scenario, and no file may be read here", name);
    return NULL;
}

bool asset_fail(const part_reader *in, const cJSON *value, const char *path, json_error *cause)
{
    json_error_name_file(cause, path);
    return json_fail(in->json, value, "%s", cause->message);
}

static bool read_points(const part_reader *in, const cJSON *list, uint32_t min, uint32_t max,
                        orr_shape *shape)
{
    if (!json_read_array(in->json, list, min, max, &shape->point_count))
        return false;
    orr_vec3 *point = arena_allocate(in->memory, shape->point_count, sizeof *point);
    shape->points = point;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        if (!json_read_vec3(in->json, item, MESH_MAX_COORDINATE, point++))
            return false;
    return true;
}

static bool read_triangles(const part_reader *in, const cJSON *list, orr_shape *shape)
{
    const orr_field corners = {.type = ORR_U32, .count = 3, .max = shape->point_count - 1};
    if (!json_read_array(in->json, list, 1, ORR_MAX_MESH_TRIANGLES, &shape->triangle_count))
        return false;
    orr_triangle *triangle = arena_allocate(in->memory, shape->triangle_count, sizeof *triangle);
    shape->triangles = triangle;
    for (const cJSON *item = list->child; item; item = item->next)
        if (!json_read_field(in->json, item, &corners, triangle++, NULL))
            return false;
    return true;
}

static bool load_mesh(const part_reader *in, const cJSON *file, const char *object, orr_vec3 scale,
                      orr_shape *shape)
{
    char *path = asset_path(in, file);
    if (!path)
        return false;
    json_error cause;
    byte_buffer contents;
    triangle_mesh mesh = {0};
    bool loaded = (read_file(path, &contents, &cause) &&
                   mesh_parse(&(mesh_source){contents.bytes, contents.size, path, object}, &mesh, &cause)) ||
                  asset_fail(in, file, path, &cause);
    mesh_scale(&mesh, scale);
    shape->points = arena_copy(in->memory, mesh.points, mesh.point_count, sizeof *mesh.points);
    shape->point_count = (uint32_t)mesh.point_count;
    shape->triangles = arena_copy(in->memory, mesh.triangles, mesh.triangle_count, sizeof *mesh.triangles);
    shape->triangle_count = (uint32_t)mesh.triangle_count;
    mesh_free(&mesh);
    free(contents.bytes);
    free(path);
    return loaded;
}

static bool read_scale(const json_reader *in, const cJSON *value, orr_vec3 *scale)
{
    if (!cJSON_IsNumber(value))
        return json_read_vec3(in, value, MESH_MAX_COORDINATE, scale);
    *scale = (orr_vec3){value->valuedouble, value->valuedouble, value->valuedouble};
    return json_read_double(in, value, -MESH_MAX_COORDINATE, MESH_MAX_COORDINATE, &scale->x);
}

// A file's name, {"file", "object", "scale"} or {"points", "triangles"}.
static bool read_geometry(const part_reader *in, const cJSON *value, orr_shape *shape)
{
    const json_reader *json = in->json;
    const cJSON *file = cJSON_IsString(value) ? value : json_get(value, "file");
    *shape = (orr_shape){.type = ORR_MESH};
    if (!file)
        return json_check_keys(json, value, WORDS("points", "triangles", "file")) &&
               json_require(json, value, "points") && json_require(json, value, "triangles") &&
               read_points(in, json_get(value, "points"), 3, MESH_MAX_POINTS, shape) &&
               read_triangles(in, json_get(value, "triangles"), shape);
    const char *object = NULL;
    orr_vec3 scale = {1, 1, 1};
    return (file == value || json_check_keys(json, value, WORDS("file", "object", "scale"))) &&
           json_read_string(json, json_get(value, "object"), MAX_PATH_BYTES, &object) &&
           read_scale(json, json_get(value, "scale"), &scale) && load_mesh(in, file, object, scale, shape);
}

static bool keep_mesh(const part_reader *in, const cJSON *value, scenario *plan, const char *name,
                      orr_shape shape)
{
    if (plan->mesh_count == MAX_MESHES)
        return json_fail(in->json, value, "a scenario holds at most %d named meshes", MAX_MESHES);
    plan->meshes = grow_array(plan->meshes, &plan->mesh_capacity, plan->mesh_count + 1, sizeof *plan->meshes);
    plan->meshes[plan->mesh_count++] = (named_mesh){arena_text(&plan->memory, name), shape};
    return true;
}

// A name is first a key of `meshes`, and else a file, which then joins them if `keep`.
static bool read_mesh(const part_reader *in, const cJSON *value, bool keep, orr_shape *shape)
{
    const char *name = cJSON_GetStringValue(value);
    if (!name)
        return read_geometry(in, value, shape);
    for (size_t i = 0; in->plan && i < in->plan->mesh_count; i++) {
        if (strcmp(in->plan->meshes[i].name, name) == 0) {
            *shape = in->plan->meshes[i].shape;
            return true;
        }
    }
    return read_geometry(in, value, shape) && (!keep || keep_mesh(in, value, in->building, name, *shape));
}

bool meshes_read(const part_reader *in, const cJSON *object, scenario *plan)
{
    if (!json_read_object(in->json, object))
        return false;
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next) {
        orr_shape shape;
        if (!read_geometry(in, member, &shape) || !keep_mesh(in, member, plan, member->string, shape))
            return false;
    }
    return true;
}

static bool read_hull(const part_reader *in, const cJSON *value, orr_shape *shape)
{
    orr_shape mesh = {0};
    if (!cJSON_IsString(value) && !cJSON_IsObject(value))
        return read_points(in, value, 4, ORR_MAX_HULL_POINTS, shape);
    if (!read_mesh(in, value, false, &mesh))
        return false;
    orr_vec3 chosen[ORR_MAX_HULL_POINTS];
    shape->point_count = choose_hull_points(mesh.points, mesh.point_count, chosen);
    shape->points = arena_copy(in->memory, chosen, shape->point_count, sizeof *chosen);
    return true;
}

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
    if (shape->type == ORR_MESH)
        return read_mesh(in, member, true, shape);
    return shape->type == ORR_HULL ? read_hull(in, member, shape) : read_sizes(in, member, shape);
}

static void write_points(json_writer *out, const char *key, const orr_shape *shape)
{
    json_begin_array(out, key);
    for (uint32_t i = 0; i < shape->point_count; i++)
        json_vec3(out, NULL, shape->points[i], JSON_EXACT);
    json_end_array(out);
}

static void write_geometry(json_writer *out, const char *key, const orr_shape *shape)
{
    const orr_field corners = {.type = ORR_U32, .count = 3};
    json_begin_object(out, key);
    write_points(out, "points", shape);
    json_begin_array(out, "triangles");
    for (uint32_t i = 0; i < shape->triangle_count; i++)
        json_field(out, NULL, &corners, &shape->triangles[i]);
    json_end_array(out);
    json_end_object(out);
}

static bool same_geometry(const orr_shape *a, const orr_shape *b)
{
    return a->point_count == b->point_count && a->triangle_count == b->triangle_count &&
           memcmp(a->points, b->points, a->point_count * sizeof *a->points) == 0 &&
           memcmp(a->triangles, b->triangles, a->triangle_count * sizeof *a->triangles) == 0;
}

static void write_mesh(json_writer *out, const scenario *plan, const orr_shape *shape)
{
    for (size_t i = 0; plan && i < plan->mesh_count; i++) {
        if (same_geometry(&plan->meshes[i].shape, shape)) {
            json_string(out, "mesh", plan->meshes[i].name);
            return;
        }
    }
    write_geometry(out, "mesh", shape);
}

void meshes_write(json_writer *out, const scenario *plan)
{
    json_begin_object(out, "meshes");
    for (size_t i = 0; i < plan->mesh_count; i++) {
        json_key(out, plan->meshes[i].name);
        write_geometry(out, NULL, &plan->meshes[i].shape);
    }
    json_end_object(out);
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
        write_points(out, "hull", shape);
    else
        write_mesh(out, plan, shape);
    json_end_object(out);
}
