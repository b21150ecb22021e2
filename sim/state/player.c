#include "sim/state/player.h"

#include "sim/state/record.h"

static const char *const mode_names[] = {"walking", "driving", "ragdoll", NULL};

static const orr_field camera_fields[] = {
    {UNIT(camera, heading)},
    {WITHIN(camera, pitch, PI)},
    {FIELD(camera, extent, 0, 1)},
};
static const orr_record camera_record = RECORD("camera", camera, camera_fields);

static const orr_field player_fields[] = {
    {WHOLE(player, id)},
    {DEFINITION(player, def)},
    {WITHIN(player, position, STATE_RANGE)},
    {WITHIN(player, velocity, STATE_RANGE)},
    {WITHIN(player, motion, 10 * MAX_SPEED)},
    {WITHIN(player, drift, 10 * MAX_SPEED)},
    {UNIT(player, up)},
    {UNIT(player, heading)},
    {NESTED(player, camera, camera, camera_record)},
    {UNIT(player, ground_normal)},
    {WITHIN(player, ground_rise, STATE_RANGE)},
    {WITHIN(player, shift, STATE_RANGE)},
    {WHOLE(player, shift_ticks)},
    {CHOICE(player, mode, mode_names)},
    {FIELD(player, flags, 0, 2 * PLAYER_CAMERA_UNSWEPT - 1)},
    {WHOLE(player, buttons)},
    {WHOLE(player, planet)},
    {WHOLE(player, ground)},
    {FIELD(player, jumps, 0, 2)},
    {WHOLE(player, coyote_ticks)},
    {WHOLE(player, buffer_ticks)},
    {WHOLE(player, car)},
    {WHOLE(player, pelvis)},
    {WHOLE(player, ragdoll_ticks)},
};
const orr_record player_record = RECORD("player", player, player_fields);
const player default_player = {
    .up = {0, 1, 0},
    .heading = {0, 0, -1},
    .camera = {.heading = {0, 0, -1}, .extent = 1},
    .ground_normal = {0, 1, 0},
};

// Rules see these bytes, so a new field goes at the end.
static const orr_field input_fields[] = {
    {WHOLE(orr_input, entity)},
    {WITHIN(orr_input, move, ORR_MOVE_STEPS)},
    {WITHIN(orr_input, look, INT32_MAX)},
    {WITHIN(orr_input, aim, INT32_MAX)},
    {FIELD(orr_input, brake, 0, ORR_MOVE_STEPS)},
    {WHOLE(orr_input, buttons)},
    {FIELD(orr_input, lag, 0, ORR_MAX_HISTORY_TICKS),
     .help = "How many ticks old the world was that the player saw"},
    {WITHIN(orr_input, axes, ORR_MOVE_STEPS), .help = "The game's own, in the order of the scenario's"},
};
const orr_record input_record = RECORD("input", orr_input, input_fields);

static const orr_field held_input_fields[] = {
    {WHOLE(held_input, id)},
    {NESTED(held_input, frame, orr_input, input_record)},
};
const orr_record held_input_record = RECORD("held input", held_input, held_input_fields);
