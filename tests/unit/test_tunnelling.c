// Nothing ends behind a wall: not by speed that it gains within a tick, and not by turning.
#include "sim/dynamics/scratch.h"
#include "tests/support/props.h"

#define HEIGHT 100.0

static yard open_weightless_yard(int mix)
{
    yard_def def = yard_mix(mix);
    def.gravity = 1e-9;
    return open_yard(def);
}

static vec3 aloft(double x, double z)
{
    return (vec3){x, HEIGHT, z};
}

// Over the plane of a wall, whose normal is its own Y.
static double height_over(const yard *y, orr_id wall, orr_id id)
{
    orr_entity seen = entity_on(&y->site, wall);
    return dot(sub(place_of(y, id), seen.position), rotate(seen.rotation, Y_AXIS));
}

// Across z = 0, facing +Z. One kind past the floors is a loose plate.
static orr_id put_plate(yard *y, int kind, double mass)
{
    orr_entity_def def = floor_def(kind % FLOOR_KINDS, kind == FLOOR_KINDS ? ORR_BODY : ORR_STATIC);
    if (kind == FLOOR_KINDS)
        def.body.mass = mass;
    return put_in_yard(y, &def, aloft(0, 0), turn_about(X_AXIS, PI / 2), ZERO);
}

START_TEST(nothing_that_is_struck_ends_behind_a_wall)
{
    test_random dice = {(uint64_t)_i};
    for (unsigned shot = 0; shot < trials(60); shot++) {
        yard y = open_weightless_yard(_i);
        int kind = shot % 2 ? FLOOR_KINDS : (int)(shot / 2 % FLOOR_KINDS);
        uint32_t count = 1 + shot / 2 % 4;
        orr_id ids[5], wall = shot / 8 % 2 ? put_plate(&y, kind, 500) : 0;
        double z = 0;
        for (uint32_t i = 0; i < count; i++) {
            orr_entity_def def = small_prop_def((int)random_between(&dice, 0, PROP_SHAPES));
            def.body.mass = random_between(&dice, 0.5, 4);
            def.restitution = shot % 5 ? 0 : 0.8;
            z += random_between(&dice, 0.5, 0.8);
            ids[i] = put_in_yard(&y, &def, aloft(random_between(&dice, -0.08, 0.08), z),
                                 random_rotation(&dice), ZERO);
        }
        wall = wall ? wall : put_plate(&y, kind, 500);
        run_yard(&y, shot % 3 ? 0 : 0.6); // long enough to fall asleep
        orr_entity_def hammer = small_prop_def((int)(shot % PROP_SHAPES));
        hammer.body.mass = random_between(&dice, 2, 60);
        double speed = random_between(&dice, 15, 150);
        ids[count] = put_in_yard(&y, &hammer, aloft(0, z + random_between(&dice, 0.6, 3)),
                                 random_rotation(&dice), (vec3){0, 0, -speed});
        for (int left = ticks_in(&y, 0.3); step_on(&y, &left);)
            for (uint32_t i = 0; i <= count; i++)
                ck_assert_msg(height_over(&y, wall, ids[i]) > -0.01 ||
                                  length(sub(place_of(&y, ids[i]), place_of(&y, wall))) > 20,
                              "shot %u: body %u of %u is behind wall %d, %d ticks from the end", shot, i,
                              count, kind, left);
        close_yard(&y);
    }
}

// With no bounce, all three end at the speed of their centre of mass.
START_TEST(a_blow_reaches_the_plate_behind_with_its_momentum)
{
    for (int phase = 0; phase < 8; phase++) {
        yard y = open_weightless_yard(_i);
        orr_entity_def ball = small_prop_def(ORR_SPHERE);
        ball.body.mass = 5;
        orr_id struck = put_in_yard(&y, &ball, aloft(0, 0.4), UNROTATED, ZERO);
        orr_id plate = put_crate(&y, (vec3){2, 2, 0.05}, 75, aloft(0, 0));
        ball.body.mass = 20;
        orr_id hammer = put_in_yard(&y, &ball, aloft(0, 3 + 0.17 * phase), UNROTATED, (vec3){0, 0, -50});
        run_yard(&y, 0.2);
        ck_assert_double_eq_tol(entity_on(&y.site, plate).velocity.z, -10, 0.5);
        ck_assert_double_gt(place_of(&y, struck).z, place_of(&y, plate).z + 0.16);
        ck_assert_double_gt(place_of(&y, hammer).z, place_of(&y, struck).z + 0.28);
        close_yard(&y);
    }
}

// They fall as one, so nothing closes until the lower one stops.
START_TEST(plates_that_fall_together_land_in_order)
{
    for (int phase = 0; phase < 8; phase++) {
        yard y = open_yard(yard_mix(_i));
        orr_entity_def def = box_def(ORR_BODY, (vec3){1, 0.05, 1});
        orr_id ids[3];
        for (int i = 0; i < 3; i++)
            ids[i] =
                put_in_yard(&y, &def, (vec3){0, 2 + 0.13 * phase + 0.2 * i, 0}, UNROTATED, (vec3){0, -60, 0});
        run_yard(&y, 0.6);
        for (int i = 0; i < 3; i++)
            ck_assert_msg(magnitude(place_of(&y, ids[i]).y - 0.025 - 0.05 * i) < 0.005,
                          "drop %d: plate %d is at %g", phase, i, place_of(&y, ids[i]).y);
        close_yard(&y);
    }
}

// The plate is beside the first body's path, and only the rod between the two swings the second at it.
START_TEST(a_body_that_a_joint_throws_does_not_pass_a_loose_plate)
{
    yard y = open_weightless_yard(_i);
    orr_entity_def def = box_def(ORR_BODY, (vec3){0.2, 0.2, 0.2});
    def.body.mass = 1;
    orr_id thrown = put_in_yard(&y, &def, aloft(0, 0.3), UNROTATED, ZERO);
    def.body.mass = 5;
    orr_id thrower = put_in_yard(&y, &def, aloft(0, 8), UNROTATED, ZERO);
    join_in_yard(&y, orr_default_entity_def(ORR_JOINT).joint, thrown, thrower, aloft(0, 0.3), UNROTATED);
    orr_id wall = put_plate(&y, FLOOR_KINDS, 500);
    do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, thrower, .velocity = {0, 0, -80}});
    for (int left = ticks_in(&y, 0.1); step_on(&y, &left);)
        ck_assert_double_gt(height_over(&y, wall, thrown), 0);
    close_yard(&y);
}

enum {
    FREE_BLADE,
    HINGED_BLADE,
    PLATFORM_BLADE,
    BLADE_KINDS,
};

// It reaches to x = 2, and turns toward -Z about the Y axis.
static orr_id put_blade(yard *y, int kind, int shape_type, double spin)
{
    double length = kind == HINGED_BLADE ? 2 : 4;
    orr_entity_def def = box_def(kind == PLATFORM_BLADE ? ORR_PLATFORM : ORR_BODY, (vec3){0.4, length, 0.04});
    if (shape_type == ORR_CAPSULE)
        def.shape = (orr_shape){ORR_CAPSULE, .radius = 0.03, .height = length};
    if (kind != PLATFORM_BLADE) {
        def.body.mass = 200;
        def.body.angular_damping = 0;
    }
    double x = 2 - length / 2;
    orr_id id = put_in_yard(y, &def, aloft(x, 0), turn_about(Z_AXIS, PI / 2), ZERO);
    orr_joint_def hinge = orr_default_entity_def(ORR_JOINT).joint;
    hinge.type = ORR_JOINT_HINGE;
    if (kind == HINGED_BLADE)
        join_in_yard(y, hinge, id, 0, aloft(0, 0), UNROTATED);
    do_in_yard(y, (orr_command){ORR_SET_VELOCITY, id, .velocity = {0, 0, -x * spin},
                                .angular_velocity = {0, spin, 0}});
    return id;
}

static vec3 on_circle(double radius, double radians)
{
    return rotate(turn_about(Y_AXIS, radians), aloft(radius, 0));
}

START_TEST(a_blade_hits_what_is_in_its_circle_and_nothing_else)
{
    test_random dice = {(uint64_t)_i};
    for (unsigned i = 0; i < trials(72); i++) {
        yard y = open_weightless_yard(_i);
        double spin = random_between(&dice, 10, i % BLADE_KINDS == PLATFORM_BLADE ? 60 : 90);
        double radius = random_between(&dice, 1, 1.9), radians = random_between(&dice, 0.4, 2.8);
        orr_entity_def def = small_prop_def((int)(i / 6 % PROP_SHAPES));
        def.body.mass = 1;
        if (i / 24 % 2)
            put_blade(&y, (int)(i % BLADE_KINDS), i / 3 % 2 ? ORR_CAPSULE : ORR_BOX, spin);
        orr_id id = put_in_yard(&y, &def, on_circle(radius, radians), random_rotation(&dice), ZERO);
        orr_id clear = put_in_yard(&y, &def, add(on_circle(1.5, 0.3), Y_AXIS), UNROTATED, ZERO);
        if (i / 24 % 2 == 0)
            put_blade(&y, (int)(i % BLADE_KINDS), i / 3 % 2 ? ORR_CAPSULE : ORR_BOX, spin);
        run_yard(&y, radians / spin + 1.5 * y.site.world->dt);
        // A glancing blow on a corner gives more spin than speed.
        ck_assert_msg(speed_of(&y, id) > 0.3 * spin * radius, "blade %u at %g rad/s, %g m and %g rad: %g m/s",
                      i, spin, radius, radians, speed_of(&y, id));
        // A free blade may be knocked out of its plane.
        ck_assert_msg(i % BLADE_KINDS == FREE_BLADE || speed_of(&y, clear) < 1e-6,
                      "blade %u hit what is over it", i);
        close_yard(&y);
    }
}

START_TEST(a_thin_post_stops_a_blade)
{
    static const vec3 corners[] = {{-0.03, -1, 0}, {0.03, -1, 0}, {0, 1, 0}};
    static const orr_triangle shard = {{0, 1, 2}};
    test_random dice = {(uint64_t)_i};
    for (unsigned i = 0; i < trials(36); i++) {
        yard y = open_weightless_yard(_i);
        orr_entity_def post = box_def(ORR_STATIC, (vec3){0.04, 2, 0.04});
        if (i % 3 == 1)
            post.shape = (orr_shape){ORR_CAPSULE, .radius = 0.02, .height = 2};
        else if (i % 3 == 2)
            post.shape = (orr_shape){ORR_MESH, .points = corners, 3, &shard, 1};
        double spin = random_between(&dice, 10, 90), radians = random_between(&dice, 0.3, 2.8);
        put_in_yard(&y, &post, on_circle(1.7, radians), UNROTATED, ZERO);
        orr_id blade = put_blade(&y, (int)(i / 3 % 2), i / 6 % 2 ? ORR_CAPSULE : ORR_BOX, spin);
        run_yard(&y, radians / spin + 1.5 * y.site.world->dt);
        // A free rod that is stopped at 0.85 of its half length keeps 32% of its spin.
        double kept = entity_on(&y.site, blade).angular_velocity.y / spin;
        ck_assert_msg(kept < 0.45, "blade %u at %g rad/s and %g rad keeps %g", i, spin, radians, kept);
        close_yard(&y);
    }
}

// Each would have every other in its way.
START_TEST(a_burst_of_debris_is_not_followed_from_piece_to_piece)
{
    enum {
        COUNT = 200
    };
    yard y = open_roomy_yard(_i, 4096);
    test_random dice = {(uint64_t)_i};
    orr_entity_def def = box_def(ORR_BODY, (vec3){1, 0.3, 0.3});
    for (int i = 0; i < COUNT; i++) {
        orr_id id = put_in_yard(&y, &def, aloft(0, 0), random_rotation(&dice), ZERO);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, id,
                                     .velocity = random_vector(&dice, 0.5 * y.site.tick_rate),
                                     .angular_velocity = random_vector(&dice, 50)});
    }
    step_yard(&y);
    const dynamics *d = y.site.world->dynamics;
    ck_assert(!d->any_knock);
    ck_assert_uint_lt(row_count(y.site.world, TABLE_CONTACTS), 16 * COUNT);
    close_yard(&y);
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("tunnelling", nothing_that_is_struck_ends_behind_a_wall,
                            a_blow_reaches_the_plate_behind_with_its_momentum,
                            plates_that_fall_together_land_in_order,
                            a_body_that_a_joint_throws_does_not_pass_a_loose_plate,
                            a_blade_hits_what_is_in_its_circle_and_nothing_else, a_thin_post_stops_a_blade,
                            a_burst_of_debris_is_not_followed_from_piece_to_piece);
}
