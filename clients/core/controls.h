// The controls as the host last set them, and the frames that they make.
#pragma once

#include "clients/core/orrery_core.h"
#include "sim/orrery.h"

#define CORE_CONTROL_COUNT (ORR_CONTROL_FIRST_AXIS + ORR_AXIS_COUNT)

typedef struct core_controls {
    double values[CORE_CONTROL_COUNT];
    double turn[2];   // that no frame has taken yet
    uint32_t held;    // as orr_input's buttons
    uint32_t pressed; // since the last frame
    uint32_t sent;    // in the last frame
} core_controls;

void core_set_control(core_controls *controls, int32_t control, double value);
// Rounded as the server rounds. What rounding leaves of the turn stays for the next.
orr_input core_take_frame(core_controls *controls);

static inline bool core_aims(const orr_input *input)
{
    return input->aim[0] != 0 || input->aim[1] != 0 || input->aim[2] != 0;
}
