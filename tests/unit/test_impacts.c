// Impacts whose speed is not the one that the tick began with.
#include "tests/support/props.h"

#define HEIGHT 100.0

static yard open_weightless_yard(int mix)
{
    yard_def def = yard_mix(mix);
    def.gravity = 1e-9;
    return open_yard(def);
}

static orr_id put_ball(yard *y, double radius, double mass, double restitution, vec3 position, double speed)
{
    orr_entity_def def = orr_default_entity_def(ORR_BODY);
    def.shape = (orr_shape){ORR_SPHERE, .radius = radius};
    def.body = (orr_body_def){.mass = mass};
    def.restitution = restitution;
    def.friction = 0;
    return put_in_yard(y, &def, position, UNROTATED, (vec3){0, 0, speed});
}

static double speed_along_z(const yard *y, orr_id id)
{
    return entity_on(&y->site, id).velocity.z;
}

// Returns the speed of the first `hit` between the two, or 0.
static double run_until_hit(yard *y, orr_id one, orr_id other, double seconds)
{
    for (int left = ticks_in(y, seconds); step_on(y, &left);) {
        uint32_t count;
        const orr_event *events = orr_events(y->site.world, &count);
        for (const orr_event *e = events; e < events + count; e++)
            if (e->type == ORR_EVENT_HIT &&
                ((e->entity == one && e->other == other) || (e->entity == other && e->other == one)))
                return e->amount;
    }
    return 0;
}

// Each hands (1 + e) / 2 of its speed to the next.
START_TEST(balls_in_a_row_pass_a_blow_on_in_turn)
{
    for (int phase = 0; phase < 6; phase++) {
        yard y = open_weightless_yard(_i);
        orr_id cue = put_ball(&y, 0.1, 1, 0.96, (vec3){0, HEIGHT, -2 - 0.23 * phase}, 30);
        orr_id middle = put_ball(&y, 0.1, 1, 0.96, (vec3){0, HEIGHT, 0}, 0);
        orr_id last = put_ball(&y, 0.1, 1, 0.96, (vec3){0, HEIGHT, phase % 2 ? 0.22 : 0.2}, 0);
        ck_assert_double_eq_tol(run_until_hit(&y, middle, last, 0.3), 30 * 0.98, 0.1);
        ck_assert_double_eq_tol(speed_along_z(&y, last), 30 * square(0.98), 0.1);
        ck_assert_double_eq_tol(speed_along_z(&y, cue), 0.6, 0.1);
        close_yard(&y);
    }
}

START_TEST(a_body_that_is_knocked_into_a_wall_reports_the_hit)
{
    for (int phase = 0; phase < 6; phase++) {
        yard y = open_weightless_yard(_i);
        orr_id wall = put_wall(&y, (vec3){4, 4, 0.2}, (vec3){0, HEIGHT, 0.33});
        orr_id crate = put_crate(&y, splat(0.4), 1, (vec3){0, HEIGHT, 0});
        put_ball(&y, 0.2, 20, 0, (vec3){0, HEIGHT, -2 - 0.23 * phase}, 20);
        ck_assert_double_eq_tol(run_until_hit(&y, crate, wall, 0.3), 20, 1.5);
        close_yard(&y);
    }
}

// Some of the throws stop the player in the tick of the bounce, and some don't.
START_TEST(a_bounce_off_a_player_counts_its_speed)
{
    for (int i = 0; i < 24; i++) {
        yard y = open_yard(yard_mix(_i));
        double restitution = i / 2 % 2 ? 0.6 : 0;
        int way = i % 2 ? 1 : -1, phase = i / 4;
        orr_input *input = put_player(&y, ZERO);
        input->move[1] = way * ORR_MOVE_STEPS;
        run_yard(&y, 0.6);
        double walking = speed_along_z(&y, input->entity), closing = 15 - walking;
        ck_assert_double_gt(magnitude(walking), 4);
        vec3 start = {0, 0.35, place_of(&y, input->entity).z - 2 - 0.17 * phase};
        orr_id ball = put_ball(&y, 0.35, 0.1, restitution, start, 15);
        ck_assert_double_eq_tol(run_until_hit(&y, ball, input->entity, 0.5), closing, 0.1);
        ck_assert_double_eq_tol(speed_along_z(&y, ball), walking - restitution * closing, 0.1);
        close_yard(&y);
    }
}

START_TEST(a_header_counts_the_speed_of_the_jump)
{
    for (int phase = 0; phase < 6; phase++) {
        yard y = open_weightless_yard(_i);
        orr_id player = put_player(&y, (vec3){0, HEIGHT, 0})->entity;
        step_yard(&y);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, player, .velocity = {0, 8, 0}});
        orr_id ball = put_ball(&y, 0.11, 0.1, 0.7, (vec3){0, HEIGHT + 3 + 0.13 * phase, 0}, 0);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, ball, .velocity = {0, -6, 0}});
        ck_assert_double_eq_tol(run_until_hit(&y, ball, player, 0.5), 14, 0.1);
        ck_assert_double_eq_tol(entity_on(&y.site, ball).velocity.y, 8 + 0.7 * 14, 0.2);
        close_yard(&y);
    }
}

START_TEST(a_ball_that_is_cornered_is_not_shot_out)
{
    yard y = open_yard(yard_mix(_i));
    put_player(&y, ZERO)->move[1] = ORR_MOVE_STEPS;
    put_wall(&y, (vec3){9, 3, 0.05}, (vec3){0, 1.5, -5});
    double top = top_speed_of(&y, put_ball(&y, 0.35, 0.4, 0.95, (vec3){0, 0.35, -4}, 6), 2);
    ck_assert_msg(top > 10 && top < 32, "%g m/s", top); // 25 away from the player, and some sideways
    close_yard(&y);
}

START_TEST(a_player_cannot_bat_a_boulder_away)
{
    yard y = open_yard(yard_mix(_i));
    orr_input *input = put_player(&y, ZERO);
    input->move[1] = ORR_MOVE_STEPS;
    orr_id boulder = put_ball(&y, 0.5, 2000, 0, (vec3){0, 0.5, -5}, 5);
    ck_assert_double_gt(run_until_hit(&y, boulder, input->entity, 1), 9);
    ck_assert_double_lt(speed_of(&y, boulder), 0.3);
    close_yard(&y);
}

// It lands on its lowest corner, at most half a side ahead, and then turns about that. So it can leave the
// ground at no more than its speed times the sine of half a side.
START_TEST(a_many_sided_wheel_hops_as_a_rigid_polygon_does)
{
    enum {
        SIDES = 24
    };
    vec3 corners[2 * SIDES];
    for (int i = 0; i < 2 * SIDES; i++)
        corners[i] = rotate(turn_about(X_AXIS, 2 * PI * (i % SIDES + 0.5) / SIDES),
                            (vec3){i < SIDES ? -0.15 : 0.15, 0.5, 0});
    orr_entity_def def = orr_default_entity_def(ORR_BODY);
    def.shape = (orr_shape){ORR_HULL, .points = corners, 2 * SIDES};
    def.body.angular_damping = 0;
    for (int kind = 0; kind < FLOOR_KINDS; kind++) {
        yard y = open_yard(yard_mix(_i));
        put_floor(&y, kind);
        orr_id id = put_in_yard(&y, &def, (vec3){0.5, FLOOR_HEIGHT + 0.5, 18}, UNROTATED, ZERO);
        do_in_yard(&y, (orr_command){ORR_SET_VELOCITY, id, .velocity = {0, 0, -18},
                                     .angular_velocity = {-36, 0, 0}});
        double fastest = 0;
        for (int left = ticks_in(&y, 1.5); step_on(&y, &left);)
            fastest = maximum(fastest, entity_on(&y.site, id).velocity.y);
        ck_assert_double_lt(fastest, 1.15 * 18 * angle_of(PI / SIDES).sin);
        close_yard(&y);
    }
}

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("impacts", balls_in_a_row_pass_a_blow_on_in_turn,
                            a_body_that_is_knocked_into_a_wall_reports_the_hit,
                            a_bounce_off_a_player_counts_its_speed, a_header_counts_the_speed_of_the_jump,
                            a_ball_that_is_cornered_is_not_shot_out, a_player_cannot_bat_a_boulder_away,
                            a_many_sided_wheel_hops_as_a_rigid_polygon_does);
}
