// An entity's `repeat`, which makes rows, grids and stacks of it.
#pragma once

#include "proto/scenario/parts.h"

#define REPEAT_MAX_STEPS 4

typedef struct repeat_step {
    uint32_t count;
    orr_place offset; // from one copy to the next
} repeat_step;

typedef struct repetition {
    repeat_step steps[REPEAT_MAX_STEPS]; // the first varies fastest
    uint32_t step_count;
    uint32_t copies; // 1 if there are no steps
} repetition;

// `list` may be NULL.
bool repeat_read(const json_reader *in, const cJSON *list, const entity_spec *entity, repetition *repeat);
// Where a copy goes, counting from 0.
orr_place repeat_place(const repetition *repeat, orr_place first, uint32_t copy);
