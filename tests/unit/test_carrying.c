// Attached bodies, held inputs, and what predictors and stored rows make of them and of passengers.
#include <stdlib.h>
#include <string.h>

#include "tests/support/busy.h"
#include "tests/support/yard.h"

static const vec3 overhead = {0, 1, -0.2};
static yard y;

static orr_id put_flag(void)
{
    return put_crate(&y, splat(0.4), 5, (vec3){-8, 0.2, 8});
}

static orr_status try_command(orr_command command)
{
    orr_error error = {0};
    orr_apply(y.site.world, &command, &error);
    return error.status;
}

static orr_status attach(orr_id entity, orr_id to, vec3 offset)
{
    return try_command((orr_command){.type = ORR_ATTACH, .entity = entity, .other = to, .vector = offset});
}

static void order(int32_t type, orr_id entity, orr_id other)
{
    must_apply(y.site.world, (orr_command){.type = type, .entity = entity, .other = other});
}

static void hold(orr_input input)
{
    must_apply(y.site.world, (orr_command){.type = ORR_INPUT, .entity = input.entity, .input = input});
}

static void check_carried(orr_id flag, orr_id by)
{
    orr_entity own = entity_on(&y.site, flag), carrier = entity_on(&y.site, by);
    ck_assert(own.carrier == by && !own.asleep);
    ck_assert_double_lt(length(sub(own.position, add(carrier.position, rotate(carrier.rotation, overhead)))),
                        1e-6);
}

START_TEST(it_stays_on_a_carrier_who_walks_drives_and_falls_until_that_leaves)
{
    y = open_yard(yard_mix(_i));
    orr_input *ada = put_player(&y, ZERO);
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    orr_id flag = put_flag(), car = put_in_yard(&y, &def, (vec3){6, 0.8, 6}, UNROTATED, ZERO);
    run_yard(&y, 1);
    ck_assert_int_eq(attach(flag, ada->entity, overhead), ORR_OK);
    *ada = stick(ada->entity, -1, 1);
    const int32_t turns[] = {ORR_SEAT, ORR_KNOCK_DOWN, ORR_GET_UP};
    for (int i = 0; i < 3; i++) {
        run_yard(&y, 0.7);
        check_carried(flag, ada->entity);
        order(turns[i], ada->entity, car);
    }
    do_in_yard(&y, (orr_command){.type = ORR_TELEPORT,
                                 .entity = ada->entity,
                                 .place = {ORR_PLACE_POSITION, {-5, 1, 0}}});
    check_carried(flag, ada->entity);
    order(ORR_DESPAWN, ada->entity, 0);
    run_yard(&y, 3);
    ck_assert_uint_eq(entity_on(&y.site, flag).carrier, 0);
    ck_assert_double_lt(place_of(&y, flag).y, 0.3);
    close_yard(&y);
}
END_TEST

START_TEST(detaching_keeps_the_velocity_of_that_point)
{
    y = open_yard(yard_mix(_i));
    orr_entity_def def = box_def(ORR_PLATFORM, splat(1));
    orr_id arm = put_moving(&y.site, &def, (vec3){0, 9, 0}, UNROTATED, (vec3){0, 1, 0}, (vec3){0, 2, 0}),
           flag = put_flag();
    attach(flag, arm, (vec3){3, 0, 0});
    run_yard(&y, 0.5);
    order(ORR_DETACH, flag, 0);
    vec3 expected = add((vec3){0, 1, 0}, cross((vec3){0, 2, 0}, sub(place_of(&y, flag), place_of(&y, arm))));
    ck_assert_double_lt(length(sub(entity_on(&y.site, flag).velocity, expected)), 1e-6);
    step_yard(&y);
    ck_assert_double_lt(length(flatten(sub(entity_on(&y.site, flag).velocity, expected), Y_AXIS)), 0.1);
    ck_assert_double_lt(entity_on(&y.site, flag).velocity.y, 0.99);
    close_yard(&y);
}
END_TEST

START_TEST(it_meets_only_zones_and_is_not_left_behind_a_wall)
{
    y = open_yard(yard_mix(_i));
    orr_id slab = put_crate(&y, (vec3){2, 0.4, 2}, 50, (vec3){6, 0.2, 0});
    orr_id load = put_crate(&y, splat(0.4), 5, (vec3){6.6, 0.6, 0});
    orr_input *ada = put_player(&y, ZERO), *bo = put_player(&y, (vec3){5.6, 0.4, 0});
    put_wall(&y, (vec3){9, 4, 0.1}, (vec3){0, 2, -3});
    orr_entity_def pad = box_def(ORR_ZONE, splat(1));
    pad.zone.launch.y = 20;
    put_in_yard(&y, &pad, (vec3){0, 1, -5}, UNROTATED, ZERO);
    run_yard(&y, 1.5);
    attach(slab, ada->entity, (vec3){0, 0.5, -5});
    run_yard(&y, 1);
    ck_assert_double_lt(place_of(&y, load).y, 0.3);
    ck_assert_double_lt(place_of(&y, bo->entity).y, 0.6);
    ck_assert_uint_eq(y.events[ORR_EVENT_ZONE_ENTER], 1);
    ck_assert_double_lt(speed_of(&y, slab), 0.01);
    order(ORR_DETACH, slab, 0);
    run_yard(&y, 1);
    ck_assert_double_gt(place_of(&y, slab).z, -2.1);
    close_yard(&y);
}
END_TEST

START_TEST(what_could_not_work_is_refused)
{
    y = open_yard(yard_mix(_i));
    orr_id ada = put_player(&y, ZERO)->entity, flag = put_flag(), cart = put_flag(), door = put_flag();
    orr_entity_def hinge = orr_default_entity_def(ORR_JOINT);
    orr_id joint = must_apply(y.site.world, (orr_command){.type = ORR_SPAWN, .def = &hinge, .entity = door});
    ck_assert_int_eq(attach(flag, cart, ZERO), ORR_OK);
    uint64_t hash = orr_hash(y.site.world);
    ck_assert_int_eq(attach(door, ada, ZERO), ORR_BLOCKED);
    ck_assert_int_eq(attach(cart, ada, ZERO), ORR_BLOCKED);
    ck_assert_int_eq(attach(cart, flag, ZERO), ORR_WRONG_KIND);
    ck_assert_int_eq(attach(flag, joint, ZERO), ORR_WRONG_KIND);
    ck_assert_int_eq(attach(flag, 0, ZERO), ORR_NO_ENTITY);
    ck_assert_int_eq(try_command((orr_command){.type = ORR_IMPULSE, .entity = flag}), ORR_WRONG_KIND);
    ck_assert_int_eq(try_command((orr_command){.type = ORR_SPAWN, .def = &hinge, .entity = flag}),
                     ORR_BLOCKED);
    ck_assert_uint_eq(orr_hash(y.site.world), hash);
    close_yard(&y);
}
END_TEST

START_TEST(a_held_input_acts_as_frames_do_and_yields_to_one)
{
    vec3 ends[2];
    for (int held = 0; held < 2; held++) {
        y = open_yard(yard_mix(_i));
        orr_input run = stick(put_player(&y, ZERO)->entity, 0.5, 1);
        run.look[0] = 300;
        run.buttons = ORR_BUTTON_JUMP;
        if (held)
            hold(run);
        step_with(&y.site, held ? (orr_input){0} : run, 40);
        ends[held] = place_of(&y, run.entity);
        step_with(&y.site, stick(run.entity, 0, 0), 4 * y.site.tick_rate);
        ck_assert_double_lt(speed_of(&y, run.entity), 1e-6);
        step_with(&y.site, (orr_input){0}, 20);
        ck_assert_int_eq(speed_of(&y, run.entity) > 1, held);
        close_yard(&y);
    }
    ck_assert(is_zero(sub(ends[0], ends[1])));
}
END_TEST

typedef struct party {
    orr_id ada, flag;
} party;

// Ada rides with a flag, in a car that a held input drives.
static party put_party(int mix)
{
    y = open_yard(yard_mix(mix));
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    def.car.seats = (vec3[]){{-0.4, 0.4, 0}, {0.4, 0.4, 0}};
    def.car.seat_count = 2;
    driven_car car = put_car(&y, &def, 5);
    party made = {put_player(&y, (vec3){5, 0, 0})->entity, put_flag()};
    order(ORR_SEAT, made.ada, car.id);
    attach(made.flag, made.ada, overhead);
    hold(stick(car.input->entity, 0.4, 1));
    return made;
}

START_TEST(a_predictor_gets_them_all_exactly_right)
{
    party made = put_party(_i);
    size_t size;
    void *image = save_image(y.site.world, &size);
    orr_predictor *predictor = orr_create_predictor(image, size, made.ada, NULL);
    ck_assert_ptr_nonnull(predictor);
    for (uint32_t seq = 1; seq <= 30; seq++) {
        orr_predict(predictor, seq, &(orr_input){0});
        step_with(&y.site, stick(made.ada, 0, 0), 1);
    }
    orr_entity predicted, real;
    ck_assert(orr_get_entity(orr_predicted_world(predictor), made.flag, &predicted));
    ck_assert(orr_get_entity(y.site.world, made.flag, &real));
    ck_assert(is_zero(sub(predicted.position, real.position)) && length(real.velocity) > 4);
    orr_destroy_predictor(predictor);
    free(image);
    close_yard(&y);
}
END_TEST

// Offers the world its own rows with one word of a table's first changed, or with that table empty.
static void check_refused(const char *name, int word, uint32_t value)
{
    orr_rows tables[32];
    uint64_t row[32];
    for (uint32_t i = 0; i < orr_table_count(); i++) {
        tables[i] = orr_get_rows(y.site.world, i);
        if (strcmp(orr_get_table(i)->name, name) != 0)
            continue;
        memcpy(row, tables[i].rows, orr_get_table(i)->record->size);
        if (word >= 0)
            memcpy((uint32_t *)row + word, &value, sizeof value);
        tables[i] = (orr_rows){row, word >= 0};
    }
    ck_assert_msg(orr_set_rows(y.site.world, tables, NULL) == ORR_INVALID, "%s, word %d", name, word);
}

START_TEST(stored_rows_must_agree)
{
    party made = put_party(_i);
    check_refused("held_inputs", 0, made.flag);
    check_refused("passengers", -1, 0);
    check_refused("passengers", 0, made.flag);
    check_refused("passengers", 1, 0);
    check_refused("passengers", 2, made.ada);
    check_refused("attachments", -1, 0);
    check_refused("attachments", 0, made.ada);
    check_refused("attachments", 1, made.flag);
    check_refused("attachments", 1, 99);
    close_yard(&y);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("carrying", it_stays_on_a_carrier_who_walks_drives_and_falls_until_that_leaves,
                            detaching_keeps_the_velocity_of_that_point,
                            it_meets_only_zones_and_is_not_left_behind_a_wall, what_could_not_work_is_refused,
                            a_held_input_acts_as_frames_do_and_yields_to_one,
                            a_predictor_gets_them_all_exactly_right, stored_rows_must_agree);
}
