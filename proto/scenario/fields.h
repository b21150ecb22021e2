// Values for the rules' fields, as scenarios and commands give them: a choice by its word, and an entity by
// its name or id.
#pragma once

#include "proto/scenario/parts.h"

// In place of a kind.
#define FIELDS_OF_ROOM (-1)
#define FIELDS_OF_UNKNOWN_KIND (-2)

// Blames `value` unless that kind has the field.
bool field_check_kind(const json_reader *in, const cJSON *value, const orr_rule_field *field, int32_t kind);
// Likewise each of those that were read from `object`.
bool fields_check_kind(const json_reader *in, const scenario *plan, field_list fields, const cJSON *object,
                       int32_t kind);
// One number of a field that does not hold entities.
bool field_number_read(const json_reader *in, const cJSON *value, const orr_rule_field *field,
                       double *number);
// A NULL `object` gives none.
bool fields_read(const part_reader *in, const cJSON *object, int32_t kind, field_list *fields);
// The member "fields", unless there are none.
void fields_write(json_writer *out, const scenario *plan, field_list fields);

// Calls `visit` with each reference to an entity and its place in the `object` that was read, until one
// fails.
bool fields_visit_refs(const scenario *plan, field_list fields, const cJSON *object,
                       bool (*visit)(const void *user, const cJSON *value, entity_ref *ref),
                       const void *user);

// Writes as many numbers as the field has. Each reference's id is an index from 1 into `ids`, unless that is
// NULL.
void field_numbers(const scenario *plan, const field_setting *setting, const orr_id *ids, double *numbers);
bool fields_apply(const scenario *plan, field_list fields, const orr_id *ids, orr_world *world, orr_id entity,
                  orr_error *error);
