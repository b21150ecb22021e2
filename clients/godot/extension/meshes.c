// OrreryMesher and OrreryGround: the calls of orrery_mesh.h. Each does nothing until its `begin`.
#include "clients/godot/extension/binding.h"

#include "clients/core/mesh/orrery_mesh.h"

#define POSE_NUMBERS 7
#define NOT_BEGUN "begin has not succeeded"

static const char *add_solid(orr_mesh *mesh, const value *a)
{
    if (!mesh)
        return NOT_BEGUN;
    if (a[3].count != 0 && a[3].count != POSE_NUMBERS)
        return "a pose has 7 numbers";
    return orr_mesh_add(mesh, a[0].integer, a[1].data, a[1].count, a[2].data, a[2].count, a[3].data);
}

static void destroy_mesh(void *mesh)
{
    if (mesh)
        orr_mesh_destroy(mesh);
}

static void destroy_ground(void *ground)
{
    if (ground)
        orr_ground_destroy(ground);
}

// clang-format off
#define MESHER(X) \
    X(mesh_begin, "void begin(int level)", \
      destroy_mesh(*self), *self = orr_mesh_create(ORR_FOR_GODOT, a[0].integer)) \
    X(mesh_add, "String add(int solid, floats numbers, ints corners, floats pose)", r.data = add_solid(*self, a)) \
    X(mesh_arrays, "mesh arrays()", r.data = *self) \
    X(mesh_distance, "float distance()", if (*self) r.number = orr_mesh_distance(*self))

#define GROUND(X) \
    X(ground_begin, "void begin(int seed)", \
      destroy_ground(*self), *self = orr_ground_create(ORR_FOR_GODOT, a[0].integer)) \
    X(ground_add, "String add_planet(floats numbers, bytes samples)", \
      r.data = *self ? orr_ground_add_planet(*self, a[0].data, a[0].count, a[1].data, a[1].count) : NOT_BEGUN) \
    X(ground_radius, "float radius(int planet, float x, float y, float z)", \
      if (*self) r.number = orr_ground_radius(*self, a[0].integer, a[1].number, a[2].number, a[3].number)) \
    X(ground_update, "int update(float x, float y, float z, int budget)", \
      if (*self) r.integer = orr_ground_update(*self, a[0].number, a[1].number, a[2].number, a[3].integer)) \
    X(ground_patch, "int patch(int change)", if (*self) r.integer = orr_ground_patch(*self, a[0].integer)) \
    X(ground_planet, "int planet(int change)", if (*self) r.integer = orr_ground_planet(*self, a[0].integer)) \
    X(ground_arrays, "mesh arrays(int change)", if (*self) r.data = orr_ground_mesh(*self, a[0].integer)) \
    X(ground_position, "floats position(int change)", \
      if (*self) r = array_of(orr_ground_position(*self, a[0].integer), 3))
// clang-format on

MESHER(DEFINE_METHOD)
GROUND(DEFINE_METHOD)

const class_table mesher_class = {"OrreryMesher", NULL, destroy_mesh,
                                  (const method[]){MESHER(LIST_METHOD){0}}};
const class_table ground_class = {"OrreryGround", NULL, destroy_ground,
                                  (const method[]){GROUND(LIST_METHOD){0}}};
