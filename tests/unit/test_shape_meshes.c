// A shape's mesh is closed, faces outward and lies on the surface that the simulation collides with.
#include "tests/support/random.h"
#include "tests/support/suite.h"
#include "tests/support/surfaces.h"

#include <stdlib.h>
#include <string.h>

#define NUMBERS(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)

static orr_mesh *mesh_of(int32_t convention, uint32_t level, int32_t solid, const double *numbers,
                         uint32_t count)
{
    orr_mesh *mesh = orr_mesh_create(convention, level);
    ck_assert_pstr_eq(orr_mesh_add(mesh, solid, numbers, count, NULL, 0, NULL), NULL);
    return mesh;
}

static uint32_t triangles_in(const orr_mesh *mesh)
{
    return orr_mesh_index_count(mesh) / 3;
}

static double volume_of(const orr_mesh *mesh)
{
    double volume = 0;
    for (uint32_t i = 0; i < triangles_in(mesh); i++)
        volume += dot(facet_at(mesh, i).a, area_of(facet_at(mesh, i))) / 6;
    return volume;
}

typedef struct edge {
    vec3 from, to;
} edge;

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(edge));
}

// Every edge is run once each way. Adding zero makes -0 and 0 alike.
static bool is_closed(const orr_mesh *mesh)
{
    uint32_t count = orr_mesh_index_count(mesh);
    edge *edges = malloc(count * sizeof *edges);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = orr_mesh_indices(mesh) + i - i % 3;
        edges[i] = (edge){add(floats_at(orr_mesh_positions(mesh), corners[i % 3]), ZERO),
                          add(floats_at(orr_mesh_positions(mesh), corners[(i + 1) % 3]), ZERO)};
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    bool closed = count > 0;
    for (uint32_t i = 0; i < count; i++)
        closed = closed && (i == 0 || compare_edges(&edges[i - 1], &edges[i]) != 0) &&
                 bsearch(&(edge){edges[i].to, edges[i].from}, edges, count, sizeof *edges, compare_edges);
    free(edges);
    return closed;
}

// `side` is 1 if front faces are counter-clockwise in the mesh's own numbers, and else -1.
static bool normals_agree(const orr_mesh *mesh, double side)
{
    bool agree = true;
    for (uint32_t i = 0; i < orr_mesh_index_count(mesh); i++) {
        vec3 normal = floats_at(orr_mesh_normals(mesh), orr_mesh_indices(mesh)[i]);
        agree = agree && fabs(length(normal) - 1) < 1e-6 &&
                side * dot(normal, unit_or(area_of(facet_at(mesh, i / 3)), ZERO)) > 0.5;
    }
    return agree;
}

static void check_solid(int32_t solid, const double *numbers, uint32_t count, double volume, double within)
{
    for (uint32_t level = 0; level < ORR_MESH_LEVELS; level++) {
        orr_mesh *mesh = mesh_of(ORR_FOR_OPENGL, level, solid, numbers, count);
        ck_assert_msg(is_closed(mesh) && normals_agree(mesh, 1), "solid %d at level %u", solid, level);
        ck_assert_double_eq_tol(volume_of(mesh) / volume, 1, within * (1 << 2 * level));
        orr_mesh_destroy(mesh);
    }
}

START_TEST(solids_are_closed_and_have_their_volume)
{
    check_solid(ORR_SOLID_BOX, NUMBERS(1, 2, 3), 6, 1e-6);
    check_solid(ORR_SOLID_BOX, NUMBERS(0.001, 1e5, 0.001), 0.1, 1e-6);
    check_solid(ORR_SOLID_SPHERE, NUMBERS(0.001), 4e-9 / 3 * PI, 0.02);
    check_solid(ORR_SOLID_SPHERE, NUMBERS(3), 36 * PI, 0.006);
    check_solid(ORR_SOLID_CAPSULE, NUMBERS(1, 5), 4 * PI / 3 + 3 * PI, 0.01);
    check_solid(ORR_SOLID_CAPSULE, NUMBERS(1, 2), 4 * PI / 3, 0.02);
    check_solid(ORR_SOLID_CYLINDER, NUMBERS(2, 0.5), 2 * PI, 0.004);
    check_solid(ORR_SOLID_WHEEL, NUMBERS(1), 0.85 * PI, 0.007);
    // A ramp, with a point inside it, one on an edge and one twice.
    check_solid(ORR_SOLID_HULL,
                NUMBERS(0, 0, 0, 4, 0, 0, 0, 0, 3, 4, 0, 3, 0, 2, 0, 4, 2, 0, 1, 0.5, 1, 2, 0, 0, 0, 0, 0),
                12, 1e-6);
}
END_TEST

START_TEST(a_wheel_turns_about_x)
{
    orr_mesh *mesh = mesh_of(ORR_FOR_OPENGL, 0, ORR_SOLID_WHEEL, NUMBERS(2));
    vec3 reach = ZERO;
    for (uint32_t i = 0; i < orr_mesh_vertex_count(mesh); i++)
        reach = highest(reach, floats_at(orr_mesh_positions(mesh), i));
    ck_assert_double_lt(length(sub(reach, (vec3){0.85, 2, 2})), 1e-6);
    orr_mesh_destroy(mesh);
}
END_TEST

START_TEST(each_engine_gets_its_own_winding_and_axes)
{
    const double pose[] = {1, 2, 3, 0.1, 0.2, 0.3, 0.9};
    orr_mesh *meshes[3];
    for (int32_t i = 0; i < 3; i++) {
        meshes[i] = orr_mesh_create(i, 0);
        ck_assert_pstr_eq(orr_mesh_add(meshes[i], ORR_SOLID_BOX, NUMBERS(1, 2, 3), NULL, 0, pose), NULL);
    }
    ck_assert_double_eq_tol(volume_of(meshes[ORR_FOR_GODOT]), -6, 1e-5);
    ck_assert(normals_agree(meshes[ORR_FOR_GODOT], -1));
    // In Unity, the cross product of a front face's first two sides points out of it.
    ck_assert_double_eq_tol(volume_of(meshes[ORR_FOR_UNITY]), 6, 1e-5);
    ck_assert(normals_agree(meshes[ORR_FOR_UNITY], 1));
    vec3 right = facet_at(meshes[ORR_FOR_OPENGL], 0).a, left = facet_at(meshes[ORR_FOR_UNITY], 0).a;
    ck_assert(left.x == right.x && left.y == right.y && left.z == -right.z);
    for (int i = 0; i < 3; i++)
        orr_mesh_destroy(meshes[i]);
}
END_TEST

static vec3 random_vector(test_random *dice, double reach)
{
    return (vec3){random_between(dice, -reach, reach), random_between(dice, -reach, reach),
                  random_between(dice, -reach, reach)};
}

// The farthest that a ray at the middle of some triangles lands from it.
static double gap_to_collision(const orr_mesh *mesh, orr_shape shape)
{
    orr_planet_def planet = orr_default_planet_def();
    planet.center.y = -1e5;
    orr_world_def def = orr_default_world_def();
    def.limits = (orr_limits){.statics = 1};
    def.planets = &planet;
    def.planet_count = 1;
    orr_world *world = orr_create_world(&def, NULL);
    orr_entity_def solid = orr_default_entity_def(ORR_STATIC);
    solid.shape = shape;
    ck_assert(orr_apply(
        world, &(orr_command){.type = ORR_SPAWN, .def = &solid, .place.type = ORR_PLACE_POSITION}, NULL));
    orr_query query = orr_default_query();
    double gap = 0;
    for (uint32_t i = 0; i < triangles_in(mesh); i += 1 + triangles_in(mesh) / 200) {
        vec3 middle = centroid_of(facet_at(mesh, i)), normal = unit_or(area_of(facet_at(mesh, i)), ZERO);
        orr_hit hit;
        bool found = orr_cast(world, &query, add(middle, normal), scale(normal, -2), 0, &hit);
        gap = maximum(gap, found ? length(sub(hit.position, middle)) : DBL_MAX);
    }
    orr_destroy_world(world);
    return gap;
}

START_TEST(compounds_lie_on_what_is_collided_with)
{
    for (uint32_t seed = 0; seed < trials(10); seed++) {
        test_random dice = {seed};
        vec3 points[ORR_MAX_HULL_POINTS], size = add(splat(2), random_vector(&dice, 1.9));
        uint32_t count = 4 + 28 * seed;
        for (uint32_t i = 0; i < count; i++)
            points[i] = seed % 2 ? unit_or(random_vector(&dice, 1), ZERO) : random_vector(&dice, 3);
        orr_part parts[] = {{{ORR_BOX, .size = size}},
                            {{ORR_SPHERE, .radius = size.x}},
                            {{ORR_CAPSULE, .radius = size.y, .height = 2 * size.y + size.z}},
                            {{ORR_HULL, .points = points, .point_count = count}}};
        const double *numbers[] = {&size.x, &size.x, (double[]){size.y, 2 * size.y + size.z}, &points->x};
        const uint32_t counts[] = {3, 1, 2, 3 * count};
        orr_mesh *mesh = orr_mesh_create(ORR_FOR_OPENGL, 0);
        for (int32_t i = 0; i < 4; i++) {
            vec3 at = parts[i].position = add((vec3){20 * i, 0, 0}, random_vector(&dice, 1));
            vec3 axis = random_vector(&dice, 1);
            quat turn = parts[i].rotation = unit_quat((quat){axis.x, axis.y, axis.z, 0.5});
            const double pose[] = {at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w};
            ck_assert_pstr_eq(orr_mesh_add(mesh, i, numbers[i], counts[i], NULL, 0, pose), NULL);
        }
        ck_assert_msg(is_closed(mesh) && normals_agree(mesh, 1), "seed %u", seed);
        ck_assert_double_lt(
            gap_to_collision(mesh, (orr_shape){ORR_COMPOUND, .parts = parts, .part_count = 4}), 0.01);
        orr_mesh_destroy(mesh);
    }
}
END_TEST

START_TEST(a_levels_distance_hides_its_error)
{
    for (uint32_t level = 0; level < ORR_MESH_LEVELS; level++) {
        orr_mesh *mesh = mesh_of(ORR_FOR_OPENGL, level, ORR_SOLID_SPHERE, NUMBERS(20));
        double sag = 0;
        for (uint32_t i = 0; i < triangles_in(mesh); i++)
            sag = maximum(sag, 20 - length(centroid_of(facet_at(mesh, i))));
        ck_assert(level > 0 || sag < 0.01);
        ck_assert_double_eq_tol(sag / orr_mesh_distance(mesh), 0.00075, 0.00025);
        orr_mesh_destroy(mesh);
    }
    orr_mesh *box = mesh_of(ORR_FOR_OPENGL, ORR_MESH_LEVELS - 1, ORR_SOLID_BOX, NUMBERS(1, 2, 3));
    ck_assert(orr_mesh_distance(box) == 0 && orr_mesh_vertex_count(box) == 24);
    orr_mesh_destroy(box);
}
END_TEST

START_TEST(a_mesh_is_exact_near_and_thinner_far)
{
    orr_mesh *ball = mesh_of(ORR_FOR_OPENGL, 0, ORR_SOLID_SPHERE, NUMBERS(30));
    uint32_t count = 3 * orr_mesh_vertex_count(ball), last = triangles_in(ball);
    double *points = malloc(count * sizeof *points);
    for (uint32_t i = 0; i < count; i++)
        points[i] = orr_mesh_positions(ball)[i];
    for (uint32_t level = 0; level < ORR_MESH_LEVELS; level++) {
        orr_mesh *mesh = orr_mesh_create(ORR_FOR_OPENGL, level);
        ck_assert_pstr_eq(orr_mesh_add(mesh, ORR_SOLID_MESH, points, count, orr_mesh_indices(ball),
                                       orr_mesh_index_count(ball), NULL),
                          NULL);
        double stray = 0;
        for (uint32_t i = 0; i < orr_mesh_vertex_count(mesh); i++)
            stray = maximum(stray, fabs(length(floats_at(orr_mesh_positions(mesh), i)) - 30));
        ck_assert(normals_agree(mesh, 1) && stray <= orr_mesh_distance(mesh) / 1000 + 1e-5);
        ck_assert(level > 0 || (is_closed(mesh) && triangles_in(mesh) == triangles_in(ball)));
        ck_assert_double_eq_tol(volume_of(mesh) / volume_of(ball), 1, 1e-6 + 0.004 * (1 << 2 * level));
        ck_assert_uint_le(triangles_in(mesh), last);
        last = triangles_in(mesh);
        orr_mesh_destroy(mesh);
    }
    ck_assert_uint_lt(last, triangles_in(ball) / 50);
    free(points);
    orr_mesh_destroy(ball);
}
END_TEST

START_TEST(bad_shapes_are_refused_and_leave_nothing)
{
    static const double many[3 * 257];
    const uint32_t corners[] = {0, 1, 3};
    orr_mesh *mesh = orr_mesh_create(ORR_FOR_OPENGL, 0);
    const char *refusals[][2] = {
        {orr_mesh_add(mesh, 99, NUMBERS(1), NULL, 0, NULL), "unknown type"},
        {orr_mesh_add(mesh, ORR_SOLID_BOX, NUMBERS(1, 2), NULL, 0, NULL), "too few"},
        {orr_mesh_add(mesh, ORR_SOLID_SPHERE, NUMBERS(NAN), NULL, 0, NULL), "size"},
        {orr_mesh_add(mesh, ORR_SOLID_CAPSULE, NUMBERS(1, -2), NULL, 0, NULL), "size"},
        {orr_mesh_add(mesh, ORR_SOLID_SPHERE, NUMBERS(1), NULL, 0, (double[7]){INFINITY}), "pose"},
        {orr_mesh_add(mesh, ORR_SOLID_HULL, NUMBERS(0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0), NULL, 0, NULL),
         "no volume"},
        {orr_mesh_add(mesh, ORR_SOLID_HULL, many, 3 * 257, NULL, 0, NULL), "256"},
        {orr_mesh_add(mesh, ORR_SOLID_MESH, many, 8, corners, 3, NULL), "whole points"},
        {orr_mesh_add(mesh, ORR_SOLID_MESH, many, 9, corners, 2, NULL), "whole triangles"},
        {orr_mesh_add(mesh, ORR_SOLID_MESH, many, 9, corners, 3, NULL), "lacks"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        ck_assert_msg(refusals[i][0] && strstr(refusals[i][0], refusals[i][1]), "%s", refusals[i][1]);
    ck_assert_pstr_eq(orr_mesh_add(mesh, ORR_SOLID_MESH, many, 12, corners, 3, NULL), NULL); // it has no area
    ck_assert(orr_mesh_vertex_count(mesh) == 0 && orr_mesh_index_count(mesh) == 0);
    ck_assert(!orr_mesh_create(3, 0) && !orr_mesh_create(ORR_FOR_GODOT, ORR_MESH_LEVELS));
    orr_mesh_destroy(mesh);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("shape_meshes", solids_are_closed_and_have_their_volume, a_wheel_turns_about_x,
                    each_engine_gets_its_own_winding_and_axes, compounds_lie_on_what_is_collided_with,
                    a_levels_distance_hides_its_error, a_mesh_is_exact_near_and_thinner_far,
                    bad_shapes_are_refused_and_leave_nothing);
}
