#include "proto/scenario/geometry.h"

#include "proto/assets/hull.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MESHES 4096
#define MAX_PATH_BYTES 4096
#define MAX_COPIED_ELEMENTS 4096 // points and triangles, over all copies of an inline mesh but the first

// What is wanted of a file.
typedef struct mesh_choice {
    const cJSON *file;
    const char *object;
    orr_vec3 scale;
    bool suffixes, colliders;
    char name[2 * MAX_PATH_BYTES + 128]; // such as "level.glb#Bridge*2,2,2"
} mesh_choice;

struct geometry_cache {
    scenario *plan;
    arena memory;                       // of the tables' names
    name_table model_paths, hull_names; // 1 + an index
    triangle_mesh *models;
    orr_shape *hulls;
    size_t model_capacity, hull_capacity;
};

geometry_cache *geometry_cache_create(scenario *plan)
{
    geometry_cache *cache = allocate(1, sizeof *cache);
    cache->plan = plan;
    return cache;
}

void geometry_cache_destroy(geometry_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->model_paths.count; i++)
        mesh_free(&cache->models[i]);
    free(cache->models);
    free(cache->hulls);
    name_table_free(&cache->model_paths);
    name_table_free(&cache->hull_names);
    arena_free(&cache->memory);
    free(cache);
}

// Returns the index that the name now stands for.
static size_t add_name(geometry_cache *cache, name_table *table, const char *name)
{
    name_table_set(table, arena_text(&cache->memory, name), (uint32_t)table->count + 1);
    return table->count - 1;
}

// ---- Files ----------------------------------------------------------------------------------------------

char *asset_path(const part_reader *in, const cJSON *value)
{
    const char *name = NULL;
    if (!json_read_string(in->json, value, MAX_PATH_BYTES, &name))
        return NULL;
    if (in->geometry)
        return path_beside(in->path, name);
    json_fail(in->json, value, "\"%.128s\" is not in the scenario, and no file may be read here", name);
    return NULL;
}

bool asset_fail(const part_reader *in, const cJSON *value, const char *path, json_error *cause)
{
    json_error_name_file(cause, path);
    return json_fail(in->json, value, "%s", cause->message);
}

static const triangle_mesh *load_model(geometry_cache *cache, const char *path, const mesh_choice *choice,
                                       json_error *error)
{
    char key[2 * MAX_PATH_BYTES + 8];
    snprintf(key, sizeof key, "%d%d%s", choice->suffixes, choice->colliders, path);
    uint32_t found = name_table_get(&cache->model_paths, key);
    if (found)
        return &cache->models[found - 1];
    size_t index = add_name(cache, &cache->model_paths, key);
    cache->models = grow_array(cache->models, &cache->model_capacity, index + 1, sizeof *cache->models);
    cache->models[index] = (triangle_mesh){0};
    byte_buffer contents;
    bool loaded =
        read_file(path, &contents, error) &&
        mesh_parse(&(mesh_source){contents.bytes, contents.size, path, choice->suffixes, choice->colliders},
                   &cache->models[index], error);
    free(contents.bytes);
    return loaded ? &cache->models[index] : NULL;
}

static bool load_mesh(const part_reader *in, const mesh_choice *choice, orr_shape *shape)
{
    char *path = asset_path(in, choice->file);
    if (!path)
        return false;
    json_error cause;
    triangle_mesh mesh = {0};
    const triangle_mesh *model = load_model(in->geometry, path, choice, &cause);
    bool loaded = (model && mesh_select(model, choice->object, &mesh, &cause)) ||
                  asset_fail(in, choice->file, path, &cause);
    mesh_scale(&mesh, choice->scale);
    *shape = (orr_shape){
        .type = ORR_MESH,
        .points = arena_copy(in->memory, mesh.points, mesh.point_count, sizeof *mesh.points),
        .point_count = (uint32_t)mesh.point_count,
        .triangles = arena_copy(in->memory, mesh.triangles, mesh.triangle_count, sizeof *mesh.triangles),
        .triangle_count = (uint32_t)mesh.triangle_count};
    mesh_free(&mesh);
    free(path);
    return loaded;
}

// ---- Reading --------------------------------------------------------------------------------------------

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

static bool is_inline(const cJSON *value)
{
    return !cJSON_IsString(value) && !json_get(value, "file");
}

static bool read_inline(const part_reader *in, const cJSON *value, orr_shape *shape)
{
    *shape = (orr_shape){.type = ORR_MESH};
    return json_check_keys(in->json, value, WORDS("points", "triangles", "file")) &&
           json_require(in->json, value, "points") && json_require(in->json, value, "triangles") &&
           read_points(in, json_get(value, "points"), 3, MESH_MAX_POINTS, shape) &&
           read_triangles(in, json_get(value, "triangles"), shape);
}

static bool read_scale(const json_reader *in, const cJSON *value, orr_vec3 *scale)
{
    if (!cJSON_IsNumber(value))
        return json_read_vec3(in, value, MESH_MAX_COORDINATE, scale);
    *scale = (orr_vec3){value->valuedouble, value->valuedouble, value->valuedouble};
    return json_read_double(in, value, -MESH_MAX_COORDINATE, MESH_MAX_COORDINATE, &scale->x);
}

// A name, or {"file", "object", "scale", "suffixes", "colliders"}.
static bool read_choice(const json_reader *in, const cJSON *value, mesh_choice *choice)
{
    const char *file = "";
    choice->file = cJSON_IsString(value) ? value : json_get(value, "file");
    choice->object = NULL;
    choice->suffixes = choice->colliders = false;
    choice->scale = (orr_vec3){1, 1, 1};
    if ((choice->file != value &&
         !json_check_keys(in, value, WORDS("file", "object", "scale", "suffixes", "colliders"))) ||
        !json_read_bool(in, json_get(value, "suffixes"), &choice->suffixes) ||
        !json_read_bool(in, json_get(value, "colliders"), &choice->colliders) ||
        !json_read_string(in, choice->file, MAX_PATH_BYTES, &file) ||
        !json_read_string(in, json_get(value, "object"), MAX_PATH_BYTES, &choice->object) ||
        !read_scale(in, json_get(value, "scale"), &choice->scale))
        return false;
    size_t length =
        (size_t)snprintf(choice->name, sizeof choice->name, "%s%s%s%s%s", file,
                         choice->suffixes ? "?suffixes" : "", choice->colliders ? "?colliders" : "",
                         choice->object ? "#" : "", choice->object ? choice->object : "");
    if (json_get(value, "scale"))
        snprintf(choice->name + length, sizeof choice->name - length, "*%.17g,%.17g,%.17g", choice->scale.x,
                 choice->scale.y, choice->scale.z);
    return true;
}

static void keep_mesh(scenario *plan, const char *name, orr_shape shape)
{
    plan->meshes = grow_array(plan->meshes, &plan->mesh_capacity, plan->mesh_count + 1, sizeof *plan->meshes);
    plan->meshes[plan->mesh_count] = (named_mesh){arena_text(&plan->memory, name), shape};
    name_table_set(&plan->mesh_names, plan->meshes[plan->mesh_count].name, (uint32_t)plan->mesh_count + 1);
    plan->mesh_count++;
}

static bool find_mesh(const scenario *plan, const char *name, orr_shape *shape)
{
    uint32_t found = plan ? name_table_get(&plan->mesh_names, name) : 0;
    if (found)
        *shape = plan->meshes[found - 1].shape;
    return found;
}

// A name with no dot is more likely a mistyped key of `meshes` than a file.
static bool load_unnamed(const part_reader *in, const mesh_choice *choice, orr_shape *shape)
{
    char phrase[128];
    return load_mesh(in, choice, shape) ||
           (in->plan && !strchr(choice->name, '.') &&
            json_fail(in->json, choice->file, "\"%.128s\" is not a key of \"meshes\", or a model's file%s",
                      choice->name,
                      name_table_suggest(&in->plan->mesh_names, choice->name, phrase, sizeof phrase)));
}

bool mesh_read(const part_reader *in, const cJSON *value, orr_shape *shape)
{
    mesh_choice choice;
    if (is_inline(value))
        return read_inline(in, value, shape);
    if (!read_choice(in->json, value, &choice))
        return false;
    if (find_mesh(in->plan, choice.name, shape))
        return true;
    if (!load_unnamed(in, &choice, shape))
        return false;
    if (in->plan->mesh_count < MAX_MESHES)
        keep_mesh(in->geometry->plan, choice.name, *shape);
    return true;
}

bool meshes_read(const part_reader *in, const cJSON *object, scenario *plan)
{
    if (!json_read_object(in->json, object))
        return false;
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next) {
        orr_shape shape;
        mesh_choice choice;
        if (plan->mesh_count == MAX_MESHES)
            return json_fail(in->json, member, "a scenario holds at most %d named meshes", MAX_MESHES);
        if (is_inline(member) ? !read_inline(in, member, &shape)
                              : !read_choice(in->json, member, &choice) || !load_mesh(in, &choice, &shape))
            return false;
        keep_mesh(plan, member->string, shape);
    }
    return true;
}

static bool wrap_in_hull(const part_reader *in, orr_shape *shape)
{
    orr_vec3 chosen[ORR_MAX_HULL_POINTS];
    uint32_t count = choose_hull_points(shape->points, shape->point_count, chosen);
    *shape = (orr_shape){.type = ORR_HULL,
                         .points = arena_copy(in->memory, chosen, count, sizeof *chosen),
                         .point_count = count};
    return true;
}

static bool read_chosen_hull(const part_reader *in, const mesh_choice *choice, orr_shape *shape)
{
    geometry_cache *cache = in->geometry;
    uint32_t found = cache ? name_table_get(&cache->hull_names, choice->name) : 0;
    if (found) {
        *shape = cache->hulls[found - 1];
        return true;
    }
    if (!find_mesh(in->plan, choice->name, shape) && !load_unnamed(in, choice, shape))
        return false;
    wrap_in_hull(in, shape);
    if (cache) {
        size_t index = add_name(cache, &cache->hull_names, choice->name);
        cache->hulls = grow_array(cache->hulls, &cache->hull_capacity, index + 1, sizeof *cache->hulls);
        cache->hulls[index] = *shape;
    }
    return true;
}

bool hull_read(const part_reader *in, const cJSON *value, orr_shape *shape)
{
    mesh_choice choice;
    if (!cJSON_IsString(value) && !cJSON_IsObject(value))
        return read_points(in, value, 4, ORR_MAX_HULL_POINTS, shape);
    if (is_inline(value))
        return read_inline(in, value, shape) && wrap_in_hull(in, shape);
    return read_choice(in->json, value, &choice) && read_chosen_hull(in, &choice, shape);
}

// ---- Sharing --------------------------------------------------------------------------------------------

// Returns whether this use takes the mesh's copies past the limit, which only one does.
static bool count_use(name_table *uses, arena *memory, const orr_shape *shape, bool named)
{
    char key[32];
    snprintf(key, sizeof key, "%p", (const void *)shape->triangles);
    uint32_t copies = name_table_get(uses, key);
    if (copies == UINT32_MAX)
        return false;
    bool past = (uint64_t)copies * (shape->point_count + shape->triangle_count) > MAX_COPIED_ELEMENTS;
    name_table_set(uses, arena_text(memory, key), named || past ? UINT32_MAX : copies + 1);
    return past;
}

// Small ones stay inline, where their author put them and a game's client may look for them.
static void name_repeated_meshes(scenario *plan)
{
    name_table uses = {0};
    arena memory = {0};
    for (size_t i = 0; i < plan->mesh_count; i++)
        count_use(&uses, &memory, &plan->meshes[i].shape, true);
    for (uint32_t i = 0; i < plan->entity_count && plan->mesh_count < MAX_MESHES; i++) {
        const orr_shape *shape = &plan->entities[i].def->shape;
        if (shape->type != ORR_MESH || !count_use(&uses, &memory, shape, false))
            continue;
        char name[32];
        snprintf(name, sizeof name, "#%016" PRIx64, orr_geometry_hash(NULL, shape));
        if (!name_table_get(&plan->mesh_names, name))
            keep_mesh(plan, name, *shape);
    }
    name_table_free(&uses);
    arena_free(&memory);
}

// A shape that is refused here is refused again, with its entity's line, by a world that meets it.
void share_geometry(scenario *plan)
{
    if (!(plan->assets = orr_create_assets()))
        return;
    for (size_t i = 0; i < plan->mesh_count; i++)
        orr_share_shape(plan->assets, &plan->meshes[i].shape, NULL);
    for (uint32_t i = 0; i < plan->entity_count; i++)
        if (orr_share_shape(plan->assets, (orr_shape *)&plan->entities[i].def->shape, NULL) != ORR_OK)
            break;
    name_repeated_meshes(plan);
}

// ---- Writing --------------------------------------------------------------------------------------------

void points_write(json_writer *out, const char *key, const orr_shape *shape)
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
    points_write(out, "points", shape);
    json_begin_array(out, "triangles");
    for (uint32_t i = 0; i < shape->triangle_count; i++)
        json_field(out, NULL, &corners, &shape->triangles[i]);
    json_end_array(out);
    json_end_object(out);
}

static bool same_geometry(const orr_shape *a, const orr_shape *b)
{
    return a->point_count == b->point_count && a->triangle_count == b->triangle_count &&
           (a->points == b->points ||
            memcmp(a->points, b->points, a->point_count * sizeof *a->points) == 0) &&
           (a->triangles == b->triangles ||
            memcmp(a->triangles, b->triangles, a->triangle_count * sizeof *a->triangles) == 0);
}

void mesh_write(json_writer *out, const scenario *plan, const orr_shape *shape)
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
