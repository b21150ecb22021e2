// Getting into and out of cars. A driver's row follows its chassis, and its capsule meets nothing.
#pragma once

#include "sim/world/world.h"

// Acts on presses of `interact`, in order of id.
void use_seats(orr_world *world);

// ORR_SEAT: into `car_id`, from any distance and any mode, or out with 0.
orr_status seat_player(orr_world *world, player *p, orr_id car_id, orr_error *error);
// Out of the car with no search for room, for a player who is about to be moved or removed.
void leave_seat(orr_world *world, player *p);

// Before its chassis goes. The driver is put out, whether or not there is room.
void remove_car(orr_world *world, orr_id id);
