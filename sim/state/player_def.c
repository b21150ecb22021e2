#include "sim/state/definitions.h"
#include "sim/state/record.h"

static const char *const facing_names[] = {"travel", "camera", "fixed", NULL};

static const orr_field player_fields[] = {
    {FIELD(orr_player_def, radius, 0.05, 10), .help = "Radius of the capsule"},
    {FIELD(orr_player_def, height, 0.1, 40),
     .help = "Total height of the capsule, at least twice its radius"},
    {FIELD(orr_player_def, move_speed, 0, 200), .help = "Speed along the ground at full stick"},
    {FIELD(orr_player_def, acceleration, 0, 1e6), .help = "Toward the speed that the stick asks for"},
    {FIELD(orr_player_def, deceleration, 0, 1e6), .help = "On the ground with no move input; 0 coasts"},
    {FIELD(orr_player_def, jump_speeds, 0, 200), .help = "Of the first and second jump; 0 turns one off"},
    {FIELD(orr_player_def, step_height, 0, 10), .help = "The highest step that is walked up"},
    {FIELD(orr_player_def, max_slope_deg, 0, 89), .help = "The steepest ground; steeper is a wall"},
    {FIELD(orr_player_def, skin, 0.0001, 0.5), .help = "The gap kept to a surface is between 0 and this"},
    {FIELD(orr_player_def, push_force, 0, 1e7), .help = "The most force with which it pushes bodies"},
    {FIELD(orr_player_def, mass, 1, 1e5), .help = "For impulses, its weight on bodies, and its ragdoll"},
    {FIELD(orr_player_def, coyote_time, 0, 2),
     .help = "How long after walking off an edge a jump still works"},
    {FIELD(orr_player_def, jump_buffer_time, 0, 2), .help = "How long before landing a press still jumps"},
    {FIELD(orr_player_def, air_control, 0, 1), .help = "The share of acceleration that works in the air"},
    {FIELD(orr_player_def, max_fall_speed, 0.1, MAX_SPEED), .help = "Gravity adds no speed past this"},
    {CHOICE(orr_player_def, facing, facing_names), .help = "Which way the body turns"},
    {FIELD(orr_player_def, turn_rate_deg, 0, 1e5), .help = "Degrees a second that the body turns about up"},
    {FIELD(orr_player_def, up_turn_rate_deg, 10, 1e5), .help = "Degrees a second that up follows gravity"},
    {FIELD(orr_player_def, knock_down_speed, 0, 1e4), .help = "A car that closes faster makes a ragdoll"},
};
const orr_record player_def_record = RECORD("player", orr_player_def, player_fields);

static const orr_field camera_fields[] = {
    {WITHIN(orr_camera_def, offset, 200), .help = "From the capsule's centre, in the rig's axes"},
    {WITHIN(orr_camera_def, driving_offset, 200), .help = "From the chassis's centre, in the rig's axes"},
    {FIELD(orr_camera_def, min_pitch_deg, -90, 90), .help = "How far it looks down"},
    {FIELD(orr_camera_def, max_pitch_deg, -90, 90), .help = "How far it looks up"},
    {FIELD(orr_camera_def, radius, 0, 10),
     .help = "The room kept to ground and walls; 0 passes through them"},
    {FIELD(orr_camera_def, ease_speed, 0.01, MAX_SPEED), .help = "Speed at which it moves back out"},
    {FIELD(orr_camera_def, follow_rate, 0, 100), .help = "How fast it swings behind a moving car, a second"},
};
const orr_record camera_def_record = RECORD("camera", orr_camera_def, camera_fields);

orr_player_def default_player_def(void)
{
    return (orr_player_def){
        .radius = 0.3,
        .height = 1,
        .move_speed = 5,
        .acceleration = 30,
        .deceleration = 30,
        .jump_speeds = {9.8, 7.5},
        .step_height = 0.3,
        .max_slope_deg = 50,
        .skin = 0.01,
        .push_force = 400,
        .mass = 70,
        .air_control = 1,
        .max_fall_speed = 150,
        .facing = ORR_FACE_TRAVEL,
        .turn_rate_deg = 720,
        .up_turn_rate_deg = 540,
        .knock_down_speed = 5,
    };
}

orr_camera_def default_camera_def(void)
{
    return (orr_camera_def){
        .offset = {0, 1.5, 3},
        .driving_offset = {0, 2.5, 6.5},
        .min_pitch_deg = -25,
        .max_pitch_deg = 30,
        .radius = 0.2,
        .ease_speed = 6,
        .follow_rate = 4,
    };
}

orr_status check_player_def(const orr_entity_def *def, orr_error *error)
{
    if (def->player.height < 2 * def->player.radius)
        return refuse(error, ORR_INVALID, "player.height", "is less than twice the radius");
    if (def->camera.min_pitch_deg > def->camera.max_pitch_deg)
        return refuse(error, ORR_INVALID, "camera.min_pitch_deg", "is more than max_pitch_deg");
    return ORR_OK;
}

static uint32_t ticks_in(double seconds, uint32_t tick_rate)
{
    return (uint32_t)floor_to_int(seconds * tick_rate + 0.5);
}

player_constants player_constants_of(const orr_entity_def *whole, uint32_t tick_rate)
{
    const orr_player_def *def = &whole->player;
    // A hair of slack, so that ground built at exactly the limit is not lost to rounding or curvature.
    angle slope = angle_of_degrees(def->max_slope_deg + 0.01);
    return (player_constants){
        .slope_cos = slope.cos,
        .slope_tan = slope.sin / slope.cos,
        .turn = angle_of_degrees(minimum(def->turn_rate_deg / tick_rate, 180)),
        .up_turn = angle_of_degrees(minimum(def->up_turn_rate_deg / tick_rate, 120)),
        .min_pitch = whole->camera.min_pitch_deg * RADIANS_PER_DEGREE,
        .max_pitch = whole->camera.max_pitch_deg * RADIANS_PER_DEGREE,
        .coyote_ticks = ticks_in(def->coyote_time, tick_rate),
        .buffer_ticks = ticks_in(def->jump_buffer_time, tick_rate),
    };
}
