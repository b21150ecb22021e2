// Hides jumps in entities' poses, by drawing each with an error that fades. The error is never fed back.
#pragma once

#include "clients/core/blend.h"

typedef struct core_smoothing {
    core_list errors;
    double seconds; // in which an error falls to 1/e
} core_smoothing;

void core_smoothing_init(core_smoothing *smoothing);
void core_smooth_jump(core_smoothing *smoothing, orr_id id, core_pose from, core_pose to);
void core_smoothing_fade(core_smoothing *smoothing, double elapsed);
void core_smoothing_apply(const core_smoothing *smoothing, core_list *rows);
