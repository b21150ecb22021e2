// A site for cars and their drivers: it holds each player's input from tick to tick, and counts events.
#pragma once

#include "tests/support/site.h"
#include "tests/support/suite.h"

#define YARD_PLAYERS 4

typedef struct yard {
    site site;
    double gravity;
    orr_input inputs[YARD_PLAYERS];
    uint32_t player_count;
    uint32_t events[ORR_EVENT_RELEASE + 1]; // how many of each type there have been
} yard;

// Zero means the default: 60 Hz, gravity 9.81, a radius of 1,000 km.
typedef struct yard_def {
    uint32_t seed, rate;
    double gravity, radius;
    bool icy, sleepless;
    uint32_t bodies; // the limit
} yard_def;

yard open_yard(yard_def def);
void close_yard(yard *y);

// For loop tests: each index is another mix of tick rate, gravity, planet and tilt.
#define YARD_MIXES 6
yard_def yard_mix(int index);
Suite *suite_over_mixes(const char *name, const TTest *const *tests);
#define SUITE_OVER_MIXES(name, ...) suite_over_mixes(name, (const TTest *const[]){__VA_ARGS__, NULL})

// Places and vectors are the yard's. Returns the status.
orr_status try_in_yard(yard *y, orr_command command);
orr_id do_in_yard(yard *y, orr_command command);

orr_id put_in_yard(yard *y, const orr_entity_def *def, vec3 position, quat rotation, vec3 velocity);

orr_id put_wall(yard *y, vec3 size, vec3 position);
orr_id put_crate(yard *y, vec3 size, double mass, vec3 position);
// Its top rises toward -Z, and passes through (0, height, 0).
orr_id put_slope(yard *y, double degrees, double height);
// Standing, with its feet at `feet`.
orr_input *put_player(yard *y, vec3 feet);

typedef struct driven_car {
    orr_id id;
    orr_input *input;
} driven_car;

// With a driver. `def` may be NULL.
driven_car put_posed_car(yard *y, const orr_entity_def *def, vec3 position, quat rotation, vec3 velocity);
// At rest height at the origin, going toward -Z.
driven_car put_car(yard *y, const orr_entity_def *def, double speed);

void step_yard(yard *y);
void run_yard(yard *y, double seconds);
void press_in_yard(yard *y, orr_input *input, uint32_t button);
// To look after every tick: for (int left = ticks_in(y, seconds); step_on(y, &left);)
int ticks_in(const yard *y, double seconds);
bool step_on(yard *y, int *left);
// Runs for so long, and returns the highest speed that the entity had.
double top_speed_of(yard *y, orr_id id, double seconds);

vec3 place_of(const yard *y, orr_id id);
double speed_of(const yard *y, orr_id id);

orr_car car_in_yard(const yard *y, orr_id id);
// The angle between an entity's own up and the yard's.
double lean_deg(const yard *y, orr_id id);
