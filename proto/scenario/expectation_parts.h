// What the readers of an expectation share.
#pragma once

#include "proto/scenario/expectation.h"
#include "proto/scenario/loader.h"

// A number, or an object that gives bounds.
bool range_read(const json_reader *in, const cJSON *value, condition *wanted);
// Of an entity that a run can have.
bool known_ref_read(const loader *load, const cJSON *value, int32_t kind, entity_ref *ref);
// Adds those of an entry's "fields" to `conditions`, and counts them in `expected`.
bool field_conditions_read(const loader *load, const cJSON *object, expectation *expected,
                           condition *conditions);
