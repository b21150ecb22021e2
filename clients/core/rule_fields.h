// The rules' fields, in step with the picture.
#pragma once

#include "clients/core/interpolation.h"
#include "clients/core/prediction.h"

typedef struct core_fields {
    core_queue changes, values; // that the picture has not reached
    core_list holders;          // entities that have fields, and the room
    core_list reports;          // an entity and a field for each that the last picture changed
} core_fields;

void core_fields_init(core_fields *fields);
void core_fields_free(core_fields *fields);
void core_fields_restart(core_fields *fields, const core_welcome *welcome);

typedef struct core_field_values {
    orr_id entity;
    uint32_t field;
    const double *values;
    uint32_t count;
    bool moves; // the entity is in the snapshot, unlike the room and statics
} core_field_values;

// Each belongs to the snapshot that `past` is about to begin, and says what is wrong, or NULL.
const char *core_fields_set(core_fields *fields, const core_welcome *welcome, const core_interpolation *past,
                            core_field_values set);
const char *core_fields_unset(core_fields *fields, const core_interpolation *past, orr_id entity);
const char *core_fields_unset_all(core_fields *fields, const core_interpolation *past);

// Takes in the changes of the snapshots that `tick` lies in or beyond.
void core_fields_advance(core_fields *fields, const core_welcome *welcome, const core_interpolation *past,
                         double tick);
// Brings what the host reads up to date with a picture, and lists what that changed.
void core_fields_show(core_fields *fields, const core_welcome *welcome, const core_prediction *prediction,
                      const core_list *picture);
const double *core_field(const core_fields *fields, const core_welcome *welcome, orr_id entity,
                         uint32_t field);
