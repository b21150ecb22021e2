// The ground that is drawn is the ground that is walked on, and is whole after every frame's bounded work.
#include "tests/support/random.h"
#include "tests/support/suite.h"
#include "tests/support/surfaces.h"

#include <stdlib.h>
#include <string.h>

#define SEED 7
#define MAX_PATCHES 512
#define MAX_RIM 128
#define EARTH 6371000

// A piece of a patch's outline, from the planet's centre, with how low the skirt under each end hangs.
typedef struct hem {
    vec3 tops[2], feet[2];
} hem;

typedef struct patch {
    uint32_t id, planet, hem_count;
    vec3 middle;
    double reach, spacing, solid_angle;
    double stray; // from the ground that is collided with
    hem hems[MAX_RIM];
} patch;

// What a host would be drawing.
typedef struct stage {
    orr_ground *ground;
    orr_world *world;
    orr_planet_def planet;
    uint32_t count, meshed;
    patch *patches;
} stage;

static uint16_t cliffs[32 * 16];

static orr_planet_def planet_of(int kind)
{
    test_random dice = {1};
    for (size_t i = 0; i < sizeof cliffs / sizeof *cliffs; i++)
        cliffs[i] = (uint16_t)(random_below(&dice, 2) ? random_below(&dice, 65536) : 0);
    const orr_planet_def planets[] = {
        {.radius = 0.5},
        {.radius = 200, .center = {1e9, -3e8, 5}},
        {.radius = 130, .terrain = {ORR_TERRAIN_NOISE, 30, 2, 3, 4, 20, 0.7}},
        {.radius = 40, .terrain = {ORR_TERRAIN_HEIGHT_MAP, 160, 1.5, 0, 1, 1, 0, cliffs, 32 * 16, 32}},
        {.radius = EARTH, .terrain = {ORR_TERRAIN_NOISE, 900, 16, 0, 2, 3000, 0.5}},
        {.radius = 1e8},
    };
    return planets[kind];
}

static const char *add_planet(orr_ground *ground, const orr_planet_def *p)
{
    const orr_terrain_def *t = &p->terrain;
    const double numbers[] = {p->center.x, p->center.y, p->center.z,   p->radius,    t->height, t->cell_size,
                              t->seed,     t->octaves,  t->wavelength, t->roughness, t->columns};
    uint8_t bytes[sizeof cliffs];
    for (uint32_t i = 0; i < 2 * t->sample_count; i++)
        bytes[i] = (uint8_t)(t->samples[i / 2] >> i % 2 * 8);
    return orr_ground_add_planet(ground, numbers, t->type ? ORR_PLANET_NUMBERS : 4, bytes,
                                 2 * t->sample_count);
}

static stage open_stage(int kind)
{
    stage s = {orr_ground_create(ORR_FOR_OPENGL, SEED), .planet = planet_of(kind),
               .patches = malloc(MAX_PATCHES * sizeof(patch))};
    ck_assert_pstr_eq(add_planet(s.ground, &s.planet), NULL);
    if (!s.planet.terrain.type)
        s.planet.terrain = orr_default_planet_def().terrain;
    orr_world_def def = orr_default_world_def();
    def.seed = SEED;
    def.limits = (orr_limits){0};
    def.planets = &s.planet;
    def.planet_count = 1;
    s.world = orr_create_world(&def, NULL);
    return s;
}

static void close_stage(stage *s)
{
    orr_ground_destroy(s->ground);
    orr_destroy_world(s->world);
    free(s->patches);
}

static double stray_of(const stage *s, vec3 point)
{
    return fabs(length(point) - orr_surface_radius(s->world, 0, point));
}

// Van Oosterom and Strackee's formula. It is negative for a triangle that faces the centre.
static double solid_angle_of(facet f)
{
    f = (facet){unit_or(f.a, ZERO), unit_or(f.b, ZERO), unit_or(f.c, ZERO)};
    return 2 * atan2(dot(f.a, area_of(f)), 1 + dot(f.a, f.b) + dot(f.b, f.c) + dot(f.c, f.a));
}

static facet placed(const orr_mesh *mesh, uint32_t index, vec3 middle)
{
    facet f = facet_at(mesh, index);
    return (facet){add(f.a, middle), add(f.b, middle), add(f.c, middle)};
}

static bool is_below(vec3 foot, vec3 top, double within)
{
    return length(flatten(sub(foot, top), unit_or(top, ZERO))) < within && length(foot) < length(top);
}

// Skirts come last, as pairs of triangles whose first has a foot under its second corner.
static void read_patch(const stage *s, const orr_mesh *mesh, patch *p)
{
    uint32_t count = orr_mesh_index_count(mesh) / 3;
    for (facet first;
         first = placed(mesh, count - 2, p->middle), is_below(first.c, first.b, 1e-4 * p->spacing);
         count -= 2) {
        p->hems[p->hem_count++] = (hem){{first.b, first.a}, {first.c, placed(mesh, count - 1, p->middle).c}};
        p->reach = maximum(p->reach, length(sub(unit_or(first.a, ZERO), unit_or(p->middle, ZERO))));
        if (dot(area_of(first), sub(first.a, p->middle)) <= 0)
            ck_abort_msg("a skirt faces inward");
    }
    for (uint32_t i = 0; i < count; i++) {
        facet f = placed(mesh, i, p->middle);
        p->solid_angle += solid_angle_of(f);
        if (i % 61 == 0)
            p->stray = maximum(p->stray, maximum(stray_of(s, centroid_of(f)), stray_of(s, f.b)));
    }
}

static uint32_t update(stage *s, vec3 eye, uint32_t budget)
{
    eye = add(eye, s->planet.center);
    uint32_t changes = orr_ground_update(s->ground, eye.x, eye.y, eye.z, budget), meshed = 0;
    for (uint32_t i = 0; i < changes; i++) {
        uint32_t id = orr_ground_patch(s->ground, i), at = 0;
        while (at < s->count && s->patches[at].id != id)
            at++;
        const orr_mesh *mesh = orr_ground_mesh(s->ground, i);
        ck_assert((at == s->count) == (mesh != NULL) && at < MAX_PATCHES);
        if (!mesh) {
            s->patches[at] = s->patches[--s->count];
            continue;
        }
        const double *place = orr_ground_position(s->ground, i);
        s->patches[s->count++] =
            (patch){id, .middle = sub((vec3){place[0], place[1], place[2]}, s->planet.center),
                    .spacing = orr_ground_spacing(s->ground, i)};
        read_patch(s, mesh, &s->patches[at]);
        meshed++;
    }
    ck_assert_uint_le(meshed, budget);
    s->meshed += meshed;
    double covered = 0;
    for (uint32_t i = 0; i < s->count; i++)
        covered += s->patches[i].solid_angle;
    ck_assert_double_eq_tol(covered, 4 * PI, 1e-5);
    return changes;
}

// Where the ray from the centre through a point crosses the line from a to b, as a share of the point's
// distance.
static double crossing(vec3 point, vec3 a, vec3 b)
{
    return length(cross(a, sub(b, a))) / length(cross(point, sub(b, a)));
}

// Whether this patch's outline runs under or over the point, with its skirt's foot lower.
static bool reaches_under(const patch *p, vec3 point)
{
    vec3 up = unit_or(point, ZERO);
    if (length(sub(up, unit_or(p->middle, ZERO))) > 1.001 * p->reach)
        return false;
    for (const hem *h = p->hems; h < p->hems + p->hem_count; h++) {
        vec3 from = flatten(h->tops[0], up), to = flatten(h->tops[1], up);
        if (length(from) + length(to) < length(sub(to, from)) * (1 + 1e-4) + 1e-4 * p->spacing)
            return crossing(point, h->feet[0], h->feet[1]) < 1;
    }
    return false;
}

// Along every outline there is another patch, whose skirt hangs lower. So neither can be seen under.
static void check_seams(const stage *s, test_random *dice)
{
    for (const patch *p = s->patches; p < s->patches + s->count; p++) {
        for (uint32_t i = random_below(dice, 5); i < p->hem_count; i += 5) {
            vec3 point = add(scale(p->hems[i].tops[0], 0.98), scale(p->hems[i].tops[1], 0.02));
            bool sealed = false;
            for (uint32_t j = 0; j < s->count && !sealed; j++)
                sealed = &s->patches[j] != p && reaches_under(&s->patches[j], point);
            if (!sealed)
                ck_abort_msg("a crack beside patch %u of a planet of %g m", p->id, s->planet.radius);
        }
    }
}

static vec3 standing(const stage *s, vec3 direction)
{
    return scale(unit_or(direction, ZERO), orr_surface_radius(s->world, 0, direction) + 2);
}

static void check_underfoot(const stage *s, vec3 eye)
{
    uint32_t found = 0;
    for (const patch *p = s->patches; p < s->patches + s->count; p++) {
        if (length(sub(unit_or(eye, ZERO), unit_or(p->middle, ZERO))) > 1.001 * p->reach)
            continue;
        ck_assert_double_lt(p->stray, s->planet.terrain.type ? 1e-3 : 3e-3);
        found++;
    }
    ck_assert_uint_gt(found, 0);
}

static void check_planet(int kind, vec3 direction)
{
    stage s = open_stage(kind);
    vec3 eye = standing(&s, direction);
    update(&s, eye, UINT32_MAX);
    ck_assert(s.meshed == s.count && update(&s, eye, UINT32_MAX) == 0);
    check_underfoot(&s, eye);
    check_seams(&s, &(test_random){kind});
    ck_assert_double_eq_tol(orr_ground_radius(s.ground, 0, eye.x, eye.y, eye.z), length(eye) - 2, 1e-6);
    close_stage(&s);
}

START_TEST(small_planets_are_whole_and_exact_underfoot)
{
    for (int kind = 0; kind < 4; kind++) {
        check_planet(kind, (vec3){1, 1, 1}); // a corner of the cube
        check_planet(kind, (vec3){-1, 0.2, -0.99});
    }
}
END_TEST

START_TEST(large_planets_are_whole_and_exact_underfoot)
{
    check_planet(4, (vec3){0.3, -1, 0.99999});
    check_planet(5, (vec3){-1, -1, -1});
}
END_TEST

START_TEST(a_jumping_eye_costs_bounded_work_and_leaves_no_hole)
{
    for (int kind = 2; kind < 4; kind++) {
        stage s = open_stage(kind);
        test_random dice = {kind};
        vec3 eye = ZERO;
        for (int frame = 0; frame < 24; frame++) {
            if (frame % 6 == 0)
                eye = standing(
                    &s, (vec3){random_between(&dice, -1, 1), random_between(&dice, -1, 1), frame % 4 - 1});
            update(&s, eye, ORR_GROUND_BUDGET);
            if (frame % 4 == 3)
                check_seams(&s, &dice);
        }
        for (int frame = 0; update(&s, eye, ORR_GROUND_BUDGET) > 0; frame++)
            ck_assert_int_lt(frame, 100);
        check_underfoot(&s, eye);
        for (int frame = 0; update(&s, splat(1e7), ORR_GROUND_BUDGET) > 0; frame++)
            ck_assert_int_lt(frame, 100);
        ck_assert_uint_eq(s.count, 6);
        close_stage(&s);
    }
}
END_TEST

START_TEST(a_swaying_eye_makes_nothing_flicker)
{
    stage s = open_stage(1);
    for (int frame = 0; frame < 40; frame++) {
        uint32_t changes = update(&s, standing(&s, (vec3){3.0 * (frame % 2), 200, 50}), UINT32_MAX);
        ck_assert(frame < 2 || changes == 0);
    }
    close_stage(&s);
}
END_TEST

START_TEST(the_nearest_of_many_planets_comes_first)
{
    orr_ground *ground = orr_ground_create(ORR_FOR_GODOT, 0);
    for (int i = 0; i < ORR_MAX_PLANETS; i++)
        ck_assert_pstr_eq(add_planet(ground, &(orr_planet_def){.center.x = 100 * i, .radius = 1}), NULL);
    ck_assert_pstr_eq(add_planet(ground, &(orr_planet_def){.radius = 1}), "there are more than 256 planets");
    ck_assert_uint_eq(orr_ground_update(ground, 20000, 3, 0, 0), 6);
    ck_assert_uint_eq(orr_ground_planet(ground, 5), 200);
    ck_assert(orr_ground_update(ground, NAN, 0, 0, 100) == 0 && !orr_ground_mesh(ground, 0));
    orr_ground_destroy(ground);
}
END_TEST

START_TEST(bad_planets_are_refused)
{
    orr_ground *ground = orr_ground_create(ORR_FOR_OPENGL, 0);
    orr_planet_def ragged = planet_of(3), jagged = planet_of(2);
    ragged.terrain.columns = 33;
    jagged.terrain.wavelength = NAN;
    ck_assert(add_planet(ground, &ragged) && add_planet(ground, &jagged));
    ck_assert(add_planet(ground, &(orr_planet_def){.radius = -1}));
    ck_assert(orr_ground_add_planet(ground, (double[]){0, 0, 0, 9, 1}, 5, NULL, 0));
    ck_assert(orr_ground_add_planet(ground, (double[]){0, 0, 0, 9, 1, 1, -1, 1, 1, 1, 0}, 11, NULL, 0));
    ck_assert(orr_ground_update(ground, 0, 0, 0, 100) == 0 && orr_ground_radius(ground, 0, 0, 1, 0) == 0);
    orr_ground_destroy(ground);
}
END_TEST

START_TEST(the_origin_keeps_near_and_seldom_moves)
{
    double origin[3] = {0};
    uint32_t moves = 0;
    for (int step = 0; step <= 10000; step++) {
        double x = step + 300 * (step % 2);
        moves += orr_origin_follow(origin, x, EARTH, -5);
        if (fabs(x - origin[0]) > 1024 || fabs(EARTH - origin[1]) > 1024 || fmod(origin[1], 1024) != 0)
            ck_abort_msg("at step %d", step);
    }
    ck_assert_uint_eq(moves, 11);
    ck_assert(!orr_origin_follow(origin, NAN, 0, 0));
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("ground_meshes", small_planets_are_whole_and_exact_underfoot,
                    large_planets_are_whole_and_exact_underfoot,
                    a_jumping_eye_costs_bounded_work_and_leaves_no_hole, a_swaying_eye_makes_nothing_flicker,
                    the_nearest_of_many_planets_comes_first, bad_planets_are_refused,
                    the_origin_keeps_near_and_seldom_moves);
}
