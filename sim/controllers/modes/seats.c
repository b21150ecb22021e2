#include "sim/controllers/modes/seats.h"

#include "sim/controllers/car/car.h"
#include "sim/controllers/car/occupancy.h"
#include "sim/controllers/modes/mode.h"
#include "sim/controllers/modes/ragdoll.h"
#include "sim/controllers/player/player.h"
#include "sim/dynamics/dynamics.h"
#include "sim/state/record.h"
#include "sim/world/colliders.h"

// A player gets in from this near the chassis's centre, or, for a long car, from this near its box.
#define ENTRY_REACH 3.0
#define ENTRY_GAP 0.25
// From the underside of the chassis. Any further is a drop.
#define LONGEST_STEP_DOWN 1.0
// A seat that is nearer than this to the middle of the car is on neither side.
#define OFF_CENTRE 0.1

// ---- Getting in ----

static void take_seat(orr_world *world, player *p, car *c)
{
    uint32_t seat = find_seat(world, c->id, 0);
    const body *chassis = find_row(world, TABLE_BODIES, c->id);
    change_mode(world, p, ORR_DRIVING);
    p->car = c->id;
    move_to_seat(world, p, chassis, seat);
    *seat_holder(world, c->id, seat) = p->id;
    if (seat == 0) {
        c->parked = false;
        c->braking = 2; // both were on, so it wakes unless the driver holds them
    }
    update_player_collider(world, p);
    emit_event(world, (orr_event){.type = ORR_EVENT_CAR_ENTER, .entity = p->id, .other = c->id});
}

static bool is_within_reach(const orr_world *world, const player *p, const collider *chassis)
{
    if (length_squared(sub(chassis->position, p->position)) <= square(ENTRY_REACH))
        return true;
    capsule self = player_capsule(world, p, p->position);
    return least_gap(chassis, NULL, &self, ENTRY_GAP) < ENTRY_GAP;
}

// The nearest car with a free seat and none of the level in between. On a tie, the lowest id.
static car *car_to_enter(orr_world *world, const player *p)
{
    const collider *self = collider_by_id(world, p->id);
    collider_list nearby;
    find_nearby(&world->broad, self, aabb_grown(self->bounds, ENTRY_REACH), COLLIDER_CAR, &nearby);
    car *nearest = NULL;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < nearby.count; i++) {
        const collider *chassis = nearby.items[i];
        car *c = find_row(world, TABLE_CARS, chassis->id);
        double distance = length_squared(sub(chassis->position, p->position));
        if (distance < least && find_seat(world, c->id, 0) != NO_SEAT && is_within_reach(world, p, chassis) &&
            is_line_clear(world, p, p->position, chassis->position, COLLIDERS_LEVEL)) {
            nearest = c;
            least = distance;
        }
    }
    return nearest;
}

// ---- Getting out ----

// Right and forward, in the order that they are tried: the doors, the ends and then the corners.
static const double exit_ways[][2] = {{-1, 0},    {1, 0},    {0, -1},   {0, 1},
                                      {-1, -0.7}, {1, -0.7}, {-1, 0.7}, {1, 0.7}};
// Between the capsule and the chassis: with room to spare, and then a squeeze.
static const double exit_gaps[] = {0.2, 0.01};
// Above the seat, as shares of the player's height.
static const double exit_lifts[] = {0, 0.25, 0.5, 1};

typedef enum exit_grade {
    NO_EXIT,
    OVER_A_DROP,
    ON_THE_GROUND,
} exit_grade;

static double extent_along(const collider *chassis, vec3 direction)
{
    return dot(magnitudes(to_local(&chassis->axes, direction)), chassis->shape->half);
}

static bool is_exit(orr_world *world, const player *p, const collider *chassis, vec3 spot)
{
    if (!capsule_fits(world, p, spot))
        return false;
    // A ray passes out of a box that it starts in, but would meet a compound's other parts.
    if (!is_compound(chassis->shape))
        return is_line_clear(world, p, chassis->position, spot, COLLIDERS_FLOORS);
    cast_hit first;
    return is_line_clear(world, p, chassis->position, spot, COLLIDERS_FLOORS & ~COLLIDER_CAR) &&
           (!cast_for_player(world, p, spot, chassis->position, COLLIDER_CAR, &first) ||
            first.collider->id == chassis->id);
}

// Looks above and below `beside`, which is level with the seat.
static exit_grade find_exit_at(orr_world *world, const player *p, const collider *chassis, vec3 beside,
                               vec3 *found)
{
    double height = definition_at(world, p->def)->def.player.height;
    double reach = extent_along(chassis, p->up) + height + LONGEST_STEP_DOWN;
    for (uint32_t i = 0; i < COUNT_OF(exit_lifts); i++) {
        double lift = exit_lifts[i] * height;
        *found = add_scaled(beside, p->up, lift);
        if (is_exit(world, p, chassis, *found))
            return lower_onto_ground(world, p, found, lift + reach) ? ON_THE_GROUND : OVER_A_DROP;
    }
    // Under a low ceiling it fits only with its feet on the floor.
    cast_hit floor;
    if (!cast_for_player(world, p, beside, add_scaled(beside, p->up, -reach), COLLIDERS_FLOORS, &floor))
        return NO_EXIT;
    *found = standing_over(world, p, &floor);
    return is_exit(world, p, chassis, *found) ? ON_THE_GROUND : NO_EXIT;
}

// Directions are level, whichever way up the car lies. A seat on the right has its own door tried first, and
// doors are abreast of the seat.
static vec3 beside_car(const player *p, const collider *chassis, const double way[2], double room)
{
    vec3 forward = level_heading(negate(chassis->axes.z), p->up);
    vec3 right = cross(forward, p->up);
    vec3 seat = sub(p->position, chassis->position);
    double side = dot(seat, right) > OFF_CENTRE ? -way[0] : way[0];
    vec3 abreast = add_scaled(chassis->position, right, side * (extent_along(chassis, right) + room));
    return add_scaled(abreast, forward,
                      way[1] == 0 ? dot(seat, forward) : way[1] * (extent_along(chassis, forward) + room));
}

// The first spot with ground under it, or else the first that is free, or else on top of the car.
static bool find_exit(orr_world *world, const player *p, const collider *chassis, vec3 *found)
{
    const orr_player_def *def = &definition_at(world, p->def)->def.player;
    exit_grade best = NO_EXIT;
    for (uint32_t pass = 0; pass < COUNT_OF(exit_gaps); pass++) {
        for (uint32_t way = 0; way < COUNT_OF(exit_ways) && best != ON_THE_GROUND; way++) {
            vec3 beside = beside_car(p, chassis, exit_ways[way], def->radius + def->skin + exit_gaps[pass]);
            vec3 spot;
            exit_grade grade = find_exit_at(world, p, chassis, beside, &spot);
            if (grade > best) {
                best = grade;
                *found = spot;
            }
        }
    }
    if (best != NO_EXIT)
        return true;
    *found = add_scaled(chassis->position, p->up, extent_along(chassis, p->up) + def->height / 2 + def->skin);
    return is_exit(world, p, chassis, *found);
}

static void stand_from_seat(orr_world *world, player *p, vec3 position, vec3 velocity)
{
    assert(p->mode == ORR_DRIVING);
    car *c = find_row(world, TABLE_CARS, p->car);
    c->parked |= c->driver == p->id;
    *seat_holder(world, c->id, find_seat(world, c->id, p->id)) = 0;
    change_mode(world, p, ORR_WALKING);
    const body *chassis = find_row(world, TABLE_BODIES, c->id);
    p->heading = level_heading(rotate(chassis->rotation, negate(Z_AXIS)), p->up);
    stand_player(p, position, velocity);
    update_player_collider(world, p);
    emit_event(world, (orr_event){.type = ORR_EVENT_CAR_EXIT, .entity = p->id, .other = c->id});
}

void leave_seat(orr_world *world, player *p)
{
    stand_from_seat(world, p, p->position, p->velocity);
}

static bool get_out(orr_world *world, player *p)
{
    assert(p->mode == ORR_DRIVING);
    const collider *chassis = collider_by_id(world, p->car);
    vec3 spot;
    if (!find_exit(world, p, chassis, &spot))
        return false;
    stand_from_seat(world, p, spot, velocity_at(world, chassis, spot));
    return true;
}

// Where there is no room, it is left standing at the seat.
static void eject(orr_world *world, player *p)
{
    sync_colliders(world);
    if (!get_out(world, p))
        leave_seat(world, p);
}

static void keep_seats(orr_world *world, orr_id id, uint32_t kept)
{
    uint32_t seats = find_row(world, TABLE_PASSENGERS, id) ? ORR_MAX_SEATS : 1;
    for (uint32_t seat = kept; seat < seats; seat++)
        if (*seat_holder(world, id, seat))
            eject(world, find_row(world, TABLE_PLAYERS, *seat_holder(world, id, seat)));
    if (kept <= 1)
        remove_rows(world, TABLE_PASSENGERS, id, id);
    else if (seats == 1)
        insert_row(world, TABLE_PASSENGERS, id, 0);
}

void fit_seats(orr_world *world, const body *chassis)
{
    keep_seats(world, chassis->id, seat_count(tuning_of(world, chassis)));
}

void remove_car(orr_world *world, orr_id id)
{
    keep_seats(world, id, 0);
    remove_rows(world, TABLE_CARS, id, id);
}

// ---- Presses and commands ----

static void interact(orr_world *world, player *p)
{
    if (p->mode == ORR_WALKING) {
        car *c = car_to_enter(world, p);
        if (c)
            take_seat(world, p, c);
    } else if (p->mode == ORR_DRIVING && !get_out(world, p)) {
        emit_event(world, (orr_event){.type = ORR_EVENT_EXIT_REFUSED, .entity = p->id, .other = p->car});
    }
}

void use_seats(orr_world *world)
{
    if (row_count(world, TABLE_CARS) == 0)
        return;
    for (uint32_t row = 0; row < row_count(world, TABLE_PLAYERS); row++)
        if (world->player_ticks[row].pressed & ORR_BUTTON_INTERACT)
            interact(world, &world->players[row]);
}

static orr_status unseat_player(orr_world *world, player *p, orr_error *error)
{
    if (p->mode != ORR_DRIVING)
        return refuse(error, ORR_WRONG_KIND, "entity", "is not driving");
    sync_colliders(world);
    return get_out(world, p) ? ORR_OK : refuse(error, ORR_BLOCKED, "entity", "has no room to get out");
}

orr_status seat_player(orr_world *world, player *p, orr_id car_id, orr_error *error)
{
    if (!car_id)
        return unseat_player(world, p, error);
    car *c = find_row(world, TABLE_CARS, car_id);
    if (!c)
        return refuse(error, ORR_NO_ENTITY, "other", "is not a car");
    uint32_t seat = find_seat(world, car_id, 0);
    if (find_seat(world, car_id, p->id) < seat)
        return ORR_OK;
    if (seat == NO_SEAT)
        return refuse(error, ORR_BLOCKED, "other",
                      find_row(world, TABLE_PASSENGERS, car_id) ? "has no free seat" : "has a driver");
    if (p->mode == ORR_DRIVING)
        leave_seat(world, p);
    else if (p->mode == ORR_RAGDOLL)
        end_ragdoll(world, p);
    take_seat(world, p, c);
    return ORR_OK;
}
