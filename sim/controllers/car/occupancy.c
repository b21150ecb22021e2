#include "sim/controllers/car/occupancy.h"

#include "sim/world/colliders.h"

static const orr_car_def *def_of(const orr_world *world, const body *chassis)
{
    return &definition_at(world, chassis->def)->def.car;
}

orr_id *seat_holder(const orr_world *world, orr_id car_id, uint32_t seat)
{
    assert(seat < ORR_MAX_SEATS);
    if (seat == 0)
        return &((car *)find_row(world, TABLE_CARS, car_id))->driver;
    return &((passengers *)find_row(world, TABLE_PASSENGERS, car_id))->players[seat - 1];
}

uint32_t find_seat(const orr_world *world, orr_id car_id, orr_id who)
{
    if (*seat_holder(world, car_id, 0) == who)
        return 0;
    const passengers *aboard = find_row(world, TABLE_PASSENGERS, car_id);
    // While a retune takes seats away, the row holds players in more than the definition has.
    uint32_t seats = !aboard ? 1
                     : who   ? ORR_MAX_SEATS
                             : seat_count(def_of(world, find_row(world, TABLE_BODIES, car_id)));
    for (uint32_t seat = 1; seat < seats; seat++)
        if (aboard->players[seat - 1] == who)
            return seat;
    return NO_SEAT;
}

void move_to_seat(const orr_world *world, player *p, const body *chassis, uint32_t seat)
{
    assert(p->mode == ORR_DRIVING && p->car == chassis->id);
    const orr_car_def *def = def_of(world, chassis);
    p->position = chassis->position;
    p->velocity = chassis->velocity;
    if (def->seat_count == 0)
        return;
    vec3 offset = seat_offset(def, seat), arm = rotate(chassis->rotation, sub(offset, def->center_of_mass));
    p->position = add(p->position, rotate(chassis->rotation, offset));
    p->velocity = add(p->velocity, cross(chassis->angular_velocity, arm));
}

void carry_passengers(orr_world *world)
{
    const passengers *rows = world->tables[TABLE_PASSENGERS].rows;
    for (const passengers *aboard = rows; aboard < rows + row_count(world, TABLE_PASSENGERS); aboard++) {
        const body *chassis = &world->bodies[collider_by_id(world, aboard->id)->row];
        for (uint32_t seat = 1; seat < def_of(world, chassis)->seat_count; seat++) {
            if (!aboard->players[seat - 1])
                continue;
            uint32_t row = collider_by_id(world, aboard->players[seat - 1])->row;
            move_to_seat(world, &world->players[row], chassis, seat);
            place_player_collider(world, row);
        }
    }
}

void reseat_players(orr_world *world, const body *chassis)
{
    for (uint32_t seat = 0; seat < seat_count(def_of(world, chassis)); seat++) {
        player *p = find_row(world, TABLE_PLAYERS, *seat_holder(world, chassis->id, seat));
        if (!p)
            continue;
        move_to_seat(world, p, chassis, seat);
        p->flags |= PLAYER_CAMERA_UNSWEPT;
    }
}
