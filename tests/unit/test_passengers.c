// Cars with several seats.
#include "tests/support/yard.h"

static const vec3 seats[] = {{-0.4, 0.4, 0}, {0.4, 0.4, 0}, {0, 0.5, 1.2}};
static yard y;

static orr_entity_def coach_def(uint32_t seat_count)
{
    orr_entity_def def = orr_default_entity_def(ORR_CAR);
    def.car.seats = seats;
    def.car.seat_count = seat_count;
    return def;
}

static driven_car put_coach(int mix, orr_input *riders[3])
{
    y = open_yard(yard_mix(mix));
    orr_entity_def def = coach_def(3);
    driven_car coach = put_car(&y, &def, 0);
    for (int i = 0; i < 3; i++)
        riders[i] = put_player(&y, (vec3){-2, 0, i - 1});
    run_yard(&y, 0.3);
    for (int i = 0; i < 3; i++)
        press_in_yard(&y, riders[i], ORR_BUTTON_INTERACT);
    return coach;
}

static vec3 place_in(orr_id car, orr_id player)
{
    return rotate(inverse(entity_on(&y.site, car).rotation), sub(place_of(&y, player), place_of(&y, car)));
}

static orr_status seat(const orr_input *player, orr_id car)
{
    return try_in_yard(&y, (orr_command){.type = ORR_SEAT, .entity = player->entity, .other = car});
}

START_TEST(seats_fill_in_order_and_only_the_first_drives)
{
    orr_input *riders[3];
    driven_car coach = put_coach(_i, riders);
    ck_assert_uint_eq(car_in_yard(&y, coach.id).passengers[0], riders[0]->entity);
    ck_assert_uint_eq(player_on(&y.site, riders[1]->entity).seat, 2);
    ck_assert_int_eq(player_on(&y.site, riders[2]->entity).mode, ORR_WALKING);
    ck_assert_int_eq(seat(riders[2], coach.id), ORR_BLOCKED);
    ck_assert_int_eq(seat(riders[1], coach.id), ORR_OK);
    *riders[0] = stick(riders[0]->entity, 1, 1);
    ck_assert_double_lt(top_speed_of(&y, coach.id, 1), 0.2);
    riders[1]->brake = ORR_MOVE_STEPS;
    *coach.input = stick(coach.input->entity, 0.3, 1);
    run_yard(&y, 2);
    ck_assert_double_gt(speed_of(&y, coach.id), 4);
    ck_assert_double_lt(length(sub(place_in(coach.id, coach.input->entity), seats[0])), 1e-6);
    ck_assert_double_lt(length(sub(place_in(coach.id, riders[1]->entity), seats[2])), 1e-6);
    do_in_yard(&y, (orr_command){
                       .type = ORR_TELEPORT, .entity = coach.id, .place = {ORR_PLACE_POSITION, {9, 2, 9}}});
    ck_assert_double_lt(length(sub(place_in(coach.id, riders[0]->entity), seats[1])), 1e-6);
    close_yard(&y);
}
END_TEST

START_TEST(a_passenger_leaves_by_its_own_door_or_moves_up)
{
    orr_input *riders[3];
    driven_car coach = put_coach(_i, riders);
    press_in_yard(&y, riders[0], ORR_BUTTON_INTERACT);
    ck_assert_double_gt(place_in(coach.id, riders[0]->entity).x, 1);
    ck_assert_uint_eq(car_in_yard(&y, coach.id).driver, coach.input->entity);
    do_in_yard(&y, (orr_command){.type = ORR_DESPAWN, .entity = coach.input->entity});
    run_yard(&y, 0.2);
    ck_assert_uint_eq(player_on(&y.site, riders[1]->entity).seat, 2);
    ck_assert_int_eq(seat(riders[1], coach.id), ORR_OK);
    ck_assert_uint_eq(car_in_yard(&y, coach.id).driver, riders[1]->entity);
    ck_assert_uint_eq(car_in_yard(&y, coach.id).passengers[1], 0);
    close_yard(&y);
}
END_TEST

START_TEST(those_who_lose_their_seats_are_put_out)
{
    orr_input *riders[3];
    driven_car coach = put_coach(_i, riders);
    orr_entity_def smaller = coach_def(2);
    do_in_yard(&y, (orr_command){.type = ORR_RETUNE, .entity = coach.id, .def = &smaller});
    ck_assert_int_eq(player_on(&y.site, riders[0]->entity).mode, ORR_DRIVING);
    ck_assert_int_eq(player_on(&y.site, riders[1]->entity).mode, ORR_WALKING);
    do_in_yard(&y, (orr_command){.type = ORR_DESPAWN, .entity = coach.id});
    run_yard(&y, 1);
    ck_assert(player_on(&y.site, riders[0]->entity).grounded);
    ck_assert(player_on(&y.site, coach.input->entity).grounded);
    close_yard(&y);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OVER_MIXES("passengers", seats_fill_in_order_and_only_the_first_drives,
                            a_passenger_leaves_by_its_own_door_or_moves_up,
                            those_who_lose_their_seats_are_put_out);
}
