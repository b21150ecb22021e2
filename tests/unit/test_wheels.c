// Wheels of either kind at walls and kerbs.
#include "tests/support/blocks.h"
#include "tests/support/props.h"

#define FULL ORR_MOVE_STEPS

static yard y;

typedef enum wall_kind {
    WALL_BOX,
    WALL_MESH,
    WALL_COURSES
} wall_kind;

// 50 m long, with its face at x = 1.2.
static void put_side_wall(wall_kind kind)
{
    if (kind == WALL_COURSES) {
        orr_entity_def course = box_def(ORR_STATIC, (vec3){1, 0.2, 50});
        course.friction = 0.1;
        for (int i = 0; i < 8; i++)
            put_in_yard(&y, &course, (vec3){1.699, 0.1 + 0.2 * i, -22}, UNROTATED, ZERO);
        return;
    }
    orr_entity_def def = box_def(ORR_STATIC, (vec3){50, 0.002, 50});
    def.shape = kind == WALL_MESH ? sheet(MOST_SHEET_CELLS, 1, NULL) : def.shape;
    def.friction = 0.1;
    put_in_yard(&y, &def, (vec3){1.2, 0.4, -22}, turn_degrees(Z_AXIS, 90), ZERO);
}

// Returns the car's speed at the end.
static double scrape(int mix, const orr_entity_def *def, wall_kind kind)
{
    y = open_yard(yard_mix(mix));
    put_side_wall(kind);
    driven_car car = put_car(&y, def, 20);
    car.input->move[0] = FULL / 5;
    car.input->move[1] = FULL;
    for (int left = ticks_in(&y, 1.6); step_on(&y, &left);)
        ck_assert_double_lt(lean_deg(&y, car.id), 3);
    ck_assert_double_eq_tol(place_of(&y, car.id).x, 0.3, 0.05);
    double speed = speed_of(&y, car.id);
    close_yard(&y);
    return speed;
}

START_TEST(any_wall_is_scraped_as_a_box_is)
{
    for (int i = 0; i < 4; i++) {
        orr_entity_def def = orr_default_entity_def(ORR_CAR);
        def.car.wheels = i % 2 ? ORR_WHEEL_SWEPT : ORR_WHEEL_RAY;
        def.car.track = i / 2 ? 2.2 : 1.6;
        double at_box = scrape(_i, &def, WALL_BOX);
        ck_assert_double_eq_tol(scrape(_i, &def, WALL_MESH), at_box, 0.3);
        ck_assert_double_eq_tol(scrape(_i, &def, WALL_COURSES), at_box, 0.3);
    }
}
END_TEST

static double energy_a_kilogram(orr_id id)
{
    return square(speed_of(&y, id)) / 2 + y.gravity * place_of(&y, id).y;
}

static void coast_at_kerb(int mix, int wheels, double height, double speed)
{
    y = open_yard(yard_mix(mix));
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    def.car.wheels = wheels;
    def.car.rolling_resistance = def.car.drag = 0;
    put_block(&y.site, mix % MATERIAL_COUNT, (vec3){9, height, 100}, (vec3){0, height / 2, -52.5}, UNROTATED);
    orr_id id = put_car(&y, &def, speed).id;
    // The wheels' own spin is part of what it has.
    double before = energy_a_kilogram(id) + def.car.wheel_mass * square(speed) / def.car.mass;
    run_yard(&y, 4);
    ck_assert_msg((energy_a_kilogram(id) - before) * def.car.mass < 20, "%g m at %g m/s gains %g J", height,
                  speed, (energy_a_kilogram(id) - before) * def.car.mass);
    if (square(speed) / 2 > 4 * y.gravity * height)
        ck_assert_double_lt(place_of(&y, id).z, -6);
    close_yard(&y);
}

START_TEST(coasting_up_a_kerb_gains_no_energy)
{
    static const double speeds[] = {1, 2.5, 5, 15};
    for (int wheels = ORR_WHEEL_RAY; wheels <= ORR_WHEEL_SWEPT; wheels++)
        for (int i = 0; i < 12; i++)
            coast_at_kerb(_i, wheels, 0.05 + 0.1 * (i % 3), speeds[i / 3]);
}
END_TEST

START_TEST(a_car_drives_up_a_kerb_from_a_standstill)
{
    for (int wheels = ORR_WHEEL_RAY; wheels <= ORR_WHEEL_SWEPT; wheels++) {
        y = open_yard(yard_mix(_i));
        orr_entity_def def = orr_default_entity_def(ORR_CAR);
        def.car.wheels = wheels;
        put_wall(&y, (vec3){9, 0.2, 100}, (vec3){0, 0.1, -51.7});
        driven_car car = put_car(&y, &def, 0);
        car.input->move[1] = FULL;
        run_yard(&y, 3);
        ck_assert_double_lt(place_of(&y, car.id).z, -10);
        close_yard(&y);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("wheels", any_wall_is_scraped_as_a_box_is, coasting_up_a_kerb_gains_no_energy,
                            a_car_drives_up_a_kerb_from_a_standstill);
}
