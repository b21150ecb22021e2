#include "clients/core/controls.h"

#include "sim/math/vector.h"

static uint32_t button_of(int32_t control)
{
    if (control >= ORR_CONTROL_JUMP && control <= ORR_CONTROL_HANDBRAKE)
        return (uint32_t)ORR_BUTTON_JUMP << (control - ORR_CONTROL_JUMP);
    if (control >= ORR_CONTROL_FIRST_BUTTON && control < ORR_CONTROL_FIRST_BUTTON + ORR_GAME_BUTTON_COUNT)
        return 1U << (ORR_FIRST_GAME_BUTTON_BIT + control - ORR_CONTROL_FIRST_BUTTON);
    return 0;
}

void core_set_control(core_controls *controls, int32_t control, double value)
{
    if (control < 0 || control >= CORE_CONTROL_COUNT)
        return;
    controls->values[control] = isfinite(value) ? value : 0;
    uint32_t button = button_of(control);
    uint32_t down = controls->values[control] != 0 ? button : 0;
    controls->pressed |= down & ~controls->held;
    controls->held = (controls->held & ~button) | down;
}

static int32_t to_steps(double value, double low, double high, double steps)
{
    return (int32_t)round(clamp(value, low, high) * steps);
}

// A button that was let go and pressed again between two frames comes up for one, or the press would be lost.
static uint32_t take_buttons(core_controls *controls)
{
    uint32_t again = controls->pressed & controls->sent;
    controls->sent = (controls->held | controls->pressed) & ~again;
    controls->pressed = again;
    return controls->sent;
}

orr_input core_take_frame(core_controls *controls)
{
    const double *values = controls->values;
    const double *aim = &values[ORR_CONTROL_AIM];
    vec3 direction = unit_or((vec3){aim[0], aim[1], aim[2]}, ZERO);
    orr_input input = {.brake = to_steps(values[ORR_CONTROL_BRAKE], 0, 1, ORR_MOVE_STEPS),
                       .buttons = take_buttons(controls)};
    for (int i = 0; i < 3; i++)
        input.aim[i] = to_steps(component(direction, i), -1, 1, ORR_LOOK_STEPS);
    for (int i = 0; i < ORR_AXIS_COUNT; i++)
        input.axes[i] = to_steps(values[ORR_CONTROL_FIRST_AXIS + i], -1, 1, ORR_MOVE_STEPS);
    for (int i = 0; i < 2; i++) {
        input.move[i] = to_steps(values[ORR_CONTROL_RIGHT + i], -1, 1, ORR_MOVE_STEPS);
        if (core_aims(&input))
            controls->turn[i] = 0;
        input.look[i] = to_steps(controls->turn[i], -PI, PI, ORR_LOOK_STEPS);
        controls->turn[i] -= (double)input.look[i] / ORR_LOOK_STEPS;
    }
    return input;
}
