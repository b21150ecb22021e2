// Who sits where in a car. Seat 0 is the driver's.
#pragma once

#include "sim/world/world.h"

#define NO_SEAT ORR_MAX_SEATS

static inline uint32_t seat_count(const orr_car_def *def)
{
    return def->seat_count > 0 ? def->seat_count : 1;
}

// In the chassis's axes.
static inline vec3 seat_offset(const orr_car_def *def, uint32_t seat)
{
    return seat < def->seat_count ? def->seats[seat] : ZERO;
}

// Where the id of a seat's player is kept.
orr_id *seat_holder(const orr_world *world, orr_id car_id, uint32_t seat);
// The first seat that holds `who`, which is 0 for a free one, or NO_SEAT.
uint32_t find_seat(const orr_world *world, orr_id car_id, orr_id who);

// A seated player's row follows its chassis.
void move_to_seat(const orr_world *world, player *p, const body *chassis, uint32_t seat);
// After bodies have moved.
void carry_passengers(orr_world *world);
// After a command has moved or changed a car.
void reseat_players(orr_world *world, const body *chassis);
