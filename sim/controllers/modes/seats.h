// Getting into and out of cars. A seated player's row follows its chassis, and its capsule meets nothing.
#pragma once

#include "sim/world/world.h"

// Acts on presses of `interact`, in order of id.
void use_seats(orr_world *world);

// ORR_SEAT: into the first free seat of `car_id`, from any distance and any mode, or out with 0.
orr_status seat_player(orr_world *world, player *p, orr_id car_id, orr_error *error);
// Out of the car with no search for room, for a player who is about to be moved or removed.
void leave_seat(orr_world *world, player *p);

// Once a car has its definition, or a new one. Players whose seats are gone are put out, as in remove_car.
void fit_seats(orr_world *world, const body *chassis);
// Before its chassis goes. Everybody is put out, whether or not there is room.
void remove_car(orr_world *world, orr_id id);
