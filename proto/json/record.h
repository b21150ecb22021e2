// Any record that the simulation's field tables describe, to and from JSON with exact numbers.
//
// A record is an object, a row or list of items an array, and an enum its name. A 64-bit number past
// JSON_MAX_INTEGER is a string of 16 hex digits.
#pragma once

#include "proto/base/memory.h"
#include "proto/json/reader.h"
#include "proto/json/writer.h"

// A flag for a field that its owner reads and writes by hand. Records know its key, and pass over it.
#define FIELD_BY_HAND (UINT32_C(1) << 31)

// NULL if there is none.
const orr_field *record_find_field(const orr_record *record, const char *name);
// Whether JSON spells it as an array.
bool field_is_array(const orr_field *field);
// A record whose only field is an array is spelled as that array.
bool record_is_array(const orr_record *record);

// In all of these, `data` is the record that holds the field. Equal means the same bits.
bool field_equal(const orr_field *field, const void *a, const void *b);

void json_field(json_writer *out, const char *key, const orr_field *field, const void *data);
// Members with no braces round them: those that differ from `base`, at any depth, or all if it is NULL.
void json_fields(json_writer *out, const orr_record *record, const void *data, const void *base);
void json_record(json_writer *out, const char *key, const orr_record *record, const void *data);

// Rows or the items of a list, with every field at its default.
void *default_records(arena *memory, const orr_record *record, size_t count);

// These check types, counts and ranges, and leave alone what the JSON leaves out. Lists are allocated
// from `memory`, which may be NULL if the record has none. Values are taken as written: none is normalised.
bool json_read_field(const json_reader *in, const cJSON *value, const orr_field *field, void *data,
                     arena *memory);
// Reads the members that are fields. Any other must be in `other_keys`, which ends in NULL or is NULL.
bool json_read_record(const json_reader *in, const cJSON *object, const orr_record *record,
                      const char *const *other_keys, void *data, arena *memory);
