// What rolls, slides or lands on a floor of many parts moves as it would on a floor of one.
#include "sim/world/world.h"
#include "tests/support/props.h"

#define TOP 20.0
#define CYLINDER_SIDES 24

enum {
    ONE_BOX,
    BOXES,
    THIN_BOXES,
    HULLS,
    ONE_MESH,
    MESHES,
    PLATFORMS,
    PAVINGS,
};

enum {
    BALL,
    LOG,
    CYLINDER,
    CRATE,
};

static orr_entity_def tile_def(int paving)
{
    static const vec3 wedge[] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, -1, 0}};
    orr_entity_def def = box_def(paving == PLATFORMS ? ORR_PLATFORM : ORR_STATIC,
                                 (vec3){2, paving == THIN_BOXES ? 0.02 : 1, 2});
    if (paving == ONE_BOX)
        def.shape.size = (vec3){40, 1, 40};
    else if (paving == HULLS)
        def.shape = (orr_shape){ORR_HULL, .points = wedge, .point_count = 5};
    else if (paving == ONE_MESH || paving == MESHES)
        def.shape = paving == MESHES ? sheet(2, 1, NULL) : sheet(40, 0.8, NULL);
    return def;
}

// Two rows of tiles, from x = -14 to 14, turned about the middle of their top.
static yard open_paved_yard(int mix, int paving, quat tilt)
{
    yard y = open_yard(yard_mix(mix));
    orr_world_def world = *orr_get_world_def(y.site.world);
    world.limits.statics = world.limits.platforms = 32;
    remake_yard(&y, &world);
    orr_entity_def def = tile_def(paving);
    bool whole = paving == ONE_BOX || paving == ONE_MESH;
    for (int i = 0; i < (whole ? 1 : 28); i++) {
        int column = i / 2;
        vec3 place = whole ? ZERO : (vec3){2 * column - 13, 0, i % 2 * 2 - 1};
        put_floor_def(&y, &def, add((vec3){0, TOP, 0}, rotate(tilt, place)), tilt);
    }
    return y;
}

// Its axis is Y.
static orr_entity_def roller_def(int kind, double radius)
{
    static vec3 rim[2 * CYLINDER_SIDES];
    orr_entity_def def = box_def(ORR_BODY, splat(2 * radius));
    def.body.angular_damping = 0;
    for (int i = 0; i < 2 * CYLINDER_SIDES; i++) {
        angle around = angle_of_degrees(360.0 * (i % CYLINDER_SIDES) / CYLINDER_SIDES);
        rim[i] = scale((vec3){around.cos, i < CYLINDER_SIDES ? -1 : 1, around.sin}, radius);
    }
    if (kind == BALL)
        def.shape = (orr_shape){ORR_SPHERE, .radius = radius};
    else if (kind == LOG)
        def.shape = (orr_shape){ORR_CAPSULE, .radius = radius, .height = 5 * radius};
    else if (kind == CYLINDER)
        def.shape = (orr_shape){ORR_HULL, .points = rim, .point_count = 2 * CYLINDER_SIDES};
    return def;
}

// Toward +X, turned about Y by `heading`.
static orr_id set_rolling(yard *y, const orr_entity_def *def, vec3 place, double heading, double speed,
                          double spin)
{
    quat turn = turn_about(Y_AXIS, heading);
    orr_id id = put_in_yard(y, def, place, compose(turn, turn_about(X_AXIS, PI / 2)), ZERO);
    do_in_yard(y, (orr_command){ORR_SET_VELOCITY, id, .velocity = rotate(turn, (vec3){speed, 0, 0}),
                                .angular_velocity = rotate(turn, (vec3){0, 0, -spin})});
    return id;
}

START_TEST(balls_and_logs_roll_level_and_keep_their_speed)
{
    static const struct {
        double radius, speed;
    } rolls[] = {{0.03, 2}, {0.1, 8}, {0.5, 0.7}, {0.5, 20}, {2, 40}};
    for (int i = 0; i < PAVINGS * 10; i++) {
        int paving = i / 10, kind = i % 2;
        double radius = rolls[i / 2 % 5].radius, speed = rolls[i / 2 % 5].speed, hop = 0;
        yard y = open_paved_yard(_i, paving, UNROTATED);
        orr_entity_def def = roller_def(kind, radius);
        vec3 start = {-12.3, TOP + radius, 0.01 * (i % 3)};
        orr_id id = set_rolling(&y, &def, start, 0.02 * (i % 4), speed, speed / radius);
        for (int left = ticks_in(&y, minimum(20 / speed, 1)); step_on(&y, &left);)
            hop = maximum(hop, magnitude(place_of(&y, id).y - start.y));
        ck_assert_msg(hop < 0.002 && magnitude(speed_of(&y, id) / speed - 1) < 0.003,
                      "kind %d of %g m at %g m/s on paving %d: hop %g, speed %g", kind, radius, speed, paving,
                      hop, speed_of(&y, id));
        close_yard(&y);
    }
}

// A prism thumps along on any floor, by chance more or less on each, but leaves it at no more than its speed
// times the sine of half a side. A seam would stop it or throw it higher.
START_TEST(a_cylinder_rolls_as_on_one_box)
{
    for (int pace = 2; pace < 20; pace *= 3) {
        double speed = pace, hops[PAVINGS] = {0}, speeds[PAVINGS];
        for (int paving = 0; paving < PAVINGS; paving++) {
            yard y = open_paved_yard(_i, paving, UNROTATED);
            orr_entity_def def = roller_def(CYLINDER, 0.5);
            orr_id id = set_rolling(&y, &def, (vec3){-12.3, TOP + 0.5, 0.9}, 0, speed, speed / 0.5);
            for (int left = ticks_in(&y, 0.6); step_on(&y, &left);)
                hops[paving] = maximum(hops[paving], place_of(&y, id).y - TOP - 0.5);
            speeds[paving] = (place_of(&y, id).x + 12.3) / 0.6;
            double rigid = square(speed * angle_of(PI / CYLINDER_SIDES).sin) / (2 * y.gravity);
            double most = 1.1 * rigid + 0.005 + y.gravity * square(y.site.world->dt) / 2;
            ck_assert_msg(hops[paving] < most && magnitude(speeds[paving] - speeds[ONE_BOX]) < 0.02 * speed,
                          "at %g m/s on paving %d: hop %g for %g, speed %g for %g", speed, paving,
                          hops[paving], most, speeds[paving], speeds[ONE_BOX]);
            close_yard(&y);
        }
    }
}

// Its straight path runs through one tile into the side of the next.
START_TEST(a_landing_before_a_seam_goes_straight_on)
{
    for (int i = 0; i < PAVINGS * 16; i++) {
        int paving = i / 16, kind = i % 4;
        yard y = open_paved_yard(_i, paving, UNROTATED);
        orr_entity_def def = roller_def(kind, 0.2);
        def.friction = 0;
        vec3 start = {-8.6 - 0.13 * (i / 4 % 4), TOP + 0.3, 0.1};
        orr_id id = put_in_yard(&y, &def, start, turn_about(X_AXIS, PI / 2), (vec3){30, -8, 0});
        run_yard(&y, 0.2);
        vec3 velocity = entity_on(&y.site, id).velocity;
        ck_assert_msg(length(sub(velocity, (vec3){30, 0, 0})) < 0.3,
                      "shot %d, kind %d on paving %d: %g, %g, %g", i, kind, paving, velocity.x, velocity.y,
                      velocity.z);
        close_yard(&y);
    }
}

// The triangles at the wall's rims may push along it, but not on what comes at them from its face.
START_TEST(a_car_scrapes_along_a_low_mesh_wall_as_along_a_box)
{
    enum {
        POSTS = 20
    };
    vec3 points[3 * POSTS];
    orr_triangle triangles[4 * (POSTS - 1)];
    for (uint32_t i = 0, count = 0; i < 3 * POSTS; i++) {
        uint32_t post = i / 3;
        points[i] = (vec3){0, square(i % 3) / 2, 2.0 * post - 26};
        if (i % 3 < 2 && post < POSTS - 1) {
            triangles[count++] = (orr_triangle){{i, i + 1, i + 3}};
            triangles[count++] = (orr_triangle){{i + 1, i + 4, i + 3}};
        }
    }
    for (int i = 0; i < 12; i++) {
        double speeds[2];
        for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
            yard y = open_yard(yard_mix(_i));
            orr_entity_def wall = box_def(ORR_STATIC, (vec3){0.002, 4, 80}),
                           racer = orr_default_entity_def(ORR_CAR);
            if (is_mesh)
                wall.shape = (orr_shape){ORR_MESH, .points = points, 3 * POSTS, triangles, 4 * (POSTS - 1)};
            wall.friction = 0.1;
            racer.car.wheels = i % 2 ? ORR_WHEEL_RAY : ORR_WHEEL_SWEPT;
            put_in_yard(&y, &wall, (vec3){0.01 + racer.car.size.x / 2, 0, 0}, UNROTATED, ZERO);
            orr_id id = put_in_yard(&y, &racer, (vec3){0, 0.75, 5 + 0.45 * (i % 4)}, UNROTATED,
                                    (vec3){0.5 + square(i / 4.0) / 2, 0, -12});
            run_yard(&y, 0.5);
            speeds[is_mesh] = -entity_on(&y.site, id).velocity.z;
            ck_assert_double_lt(place_of(&y, id).x, 0.03);
            close_yard(&y);
        }
        ck_assert_msg(speeds[1] > speeds[0] - 0.12, "run %d: %g for %g", i, speeds[1], speeds[0]);
    }
}

START_TEST(a_ball_keeps_to_the_fall_line)
{
    angle slope = angle_of_degrees(20);
    quat tilt = turn_about(Z_AXIS, -20 * RADIANS_PER_DEGREE);
    for (int paving = 0; paving < PAVINGS; paving++) {
        yard y = open_paved_yard(_i, paving, tilt);
        orr_entity_def def = roller_def(BALL, 0.3);
        vec3 start = add((vec3){0, TOP, 0}, rotate(tilt, (vec3){-12.3, 0.3, 0.05}));
        orr_id id = put_in_yard(&y, &def, start, UNROTATED, ZERO);
        run_yard(&y, 2);
        double expected = 2 * y.gravity * slope.sin * 5 / 7;
        ck_assert_double_eq_tol(place_of(&y, id).z, start.z, 0.002);
        ck_assert_double_eq_tol(speed_of(&y, id), expected, 0.005 * expected);
        close_yard(&y);
    }
}

// Into a hollow it keeps the part of its velocity that is along the ramp, and over a ridge it flies level.
START_TEST(a_flush_ramp_turns_a_ball_by_its_own_angle)
{
    static const double degrees[] = {-50, -10, -1, 1, 3, 10};
    for (int i = 0; i < 6 * 4; i++) {
        yard y = open_yard(yard_mix(_i));
        angle slope = angle_of_degrees(degrees[i / 4]);
        quat tilt = turn_about(Z_AXIS, degrees[i / 4] * RADIANS_PER_DEGREE);
        orr_entity_def floor = floor_def(i % 2 ? FLOOR_MESH : FLOOR_BOX, ORR_STATIC),
                       def = roller_def(BALL, 0.3);
        put_floor_def(&y, &floor, (vec3){-20, TOP, 0}, UNROTATED);
        put_floor_def(&y, &floor, add((vec3){0, TOP, 0}, rotate(tilt, (vec3){20, 0, 0})), tilt);
        def.friction = 0;
        orr_id id = set_rolling(&y, &def, (vec3){-2.03 - 0.11 * (i % 4), TOP + 0.3, 0.3}, 0, 20, 60);
        double rise = 0, expected = maximum(20 * slope.cos * slope.sin, 0);
        for (int left = ticks_in(&y, 0.25); step_on(&y, &left);)
            rise = maximum(rise, entity_on(&y.site, id).velocity.y);
        ck_assert_msg(magnitude(rise - expected) < 0.03 + 0.02 * expected,
                      "case %d, %g degrees: rises at %g for %g", i, degrees[i / 4], rise, expected);
        close_yard(&y);
    }
}

START_TEST(a_low_kerb_is_no_seam)
{
    yard y = open_paved_yard(_i, BOXES, UNROTATED);
    put_wall(&y, (vec3){4, 0.04, 4}, (vec3){2, TOP, 0});
    orr_entity_def def = roller_def(BALL, 0.3);
    orr_id id = set_rolling(&y, &def, (vec3){-1, TOP + 0.3, 0.3}, 0, 0.3, 1);
    run_yard(&y, 4);
    ck_assert_double_lt(place_of(&y, id).x, -0.1);
    close_yard(&y);
}

START_TEST(a_ball_rolls_level_on_level_terrain)
{
    for (int kind = BALL; kind <= LOG; kind++) {
        yard y = open_yard(yard_mix(_i));
        raise_hills(&y, 0.2);
        orr_world_def world = *orr_get_world_def(y.site.world);
        orr_planet_def planet = world.planets[0];
        planet.terrain.wavelength = 1e4;
        world.planets = &planet;
        remake_yard(&y, &world);
        orr_entity_def def = roller_def(kind, 0.5);
        orr_id id = set_rolling(&y, &def, (vec3){0, 0.75, 0}, 0.3, 20, 40);
        run_yard(&y, 0.5);
        double height = place_of(&y, id).y, hop = 0;
        for (int left = ticks_in(&y, 1); step_on(&y, &left);)
            hop = maximum(hop, magnitude(place_of(&y, id).y - height));
        ck_assert_double_lt(hop, 0.003);
        ck_assert_double_eq_tol(speed_of(&y, id), 20, 0.06);
        close_yard(&y);
    }
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("seams", balls_and_logs_roll_level_and_keep_their_speed,
                            a_cylinder_rolls_as_on_one_box, a_landing_before_a_seam_goes_straight_on,
                            a_car_scrapes_along_a_low_mesh_wall_as_along_a_box, a_ball_keeps_to_the_fall_line,
                            a_flush_ramp_turns_a_ball_by_its_own_angle, a_low_kerb_is_no_seam,
                            a_ball_rolls_level_on_level_terrain);
}
