// Writing field tables, and what is done to any record through one.
#pragma once

#include "sim/math/error.h"

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
#define MEMBER(record, member) (((record *)0)->member)

// clang-format off
#define FIELD_TYPE(value) _Generic((value),                                                        \
    double: ORR_F64, double *: ORR_F64, orr_vec3: ORR_F64, orr_vec3 *: ORR_F64, orr_quat: ORR_F64, \
    orr_quat *: ORR_F64, float: ORR_F32, float *: ORR_F32, int32_t: ORR_I32, int32_t *: ORR_I32,   \
    uint32_t: ORR_U32, uint32_t *: ORR_U32, uint64_t: ORR_U64, bool: ORR_BOOL)
// clang-format on
#define TYPE_SIZE(type)                                                                                      \
    ((type) == ORR_F64 || (type) == ORR_U64 ? 8 : (type) == ORR_BOOL ? 1 : (type) == ORR_U16 ? 2 : 4)

// Each macro gives the inside of an orr_field's braces, so that more designators can follow it.

// A number, vector, quaternion or array of them, each within a range.
#define FIELD(record, member, low, high)                                                                     \
    .name = #member, .type = FIELD_TYPE(MEMBER(record, member)), .offset = offsetof(record, member),         \
    .count = sizeof MEMBER(record, member) / TYPE_SIZE(FIELD_TYPE(MEMBER(record, member))), .min = (low),    \
    .max = (high)
#define WITHIN(record, member, limit) FIELD(record, member, -(limit), limit)
#define UNIT(record, member) WITHIN(record, member, 1.001), .flags = ORR_FIELD_UNIT
#define FLAG(record, member) FIELD(record, member, 0, 1)
#define WHOLE(record, member) FIELD(record, member, 0, UINT32_MAX)
#define DEFINITION(record, member) WHOLE(record, member), .flags = ORR_FIELD_DEFINITION
// `names` is an array that ends in NULL.
#define CHOICE(record, member, names) FIELD(record, member, 0, COUNT_OF(names) - 2), .choices = (names)
// A struct, or an array of them, of `item_type`.
#define NESTED(outer, member, item_type, item_record)                                                        \
    .name = #member, .type = ORR_RECORD, .offset = offsetof(outer, member),                                  \
    .count = sizeof MEMBER(outer, member) / (uint32_t)sizeof(item_type), .record = &(item_record)
#define LIST(outer, member, counter, most)                                                                   \
    .name = #member, .flags = ORR_FIELD_LIST, .offset = offsetof(outer, member),                             \
    .count_offset = offsetof(outer, counter), .count = (most)

#define RECORD(title, type, field_array)                                                                     \
    {                                                                                                        \
        (title), sizeof(type), (field_array), COUNT_OF(field_array)                                          \
    }

// What definitions and commands may ask for.
#define MAX_COORDINATE 1e9
#define MAX_SIZE 1e5
#define MAX_SPEED 1000.0
#define MAX_SPIN 100.0
// What a state may hold: far past anything that a step can reach, and far short of overflow.
#define STATE_RANGE 1e13

// Where a field's items are, and how many: its own bytes, or those that a list points to.
typedef struct field_items {
    const unsigned char *bytes;
    uint32_t count, size;
} field_items;

field_items items_of(const orr_field *field, const void *record);
uint32_t item_size(const orr_field *field);
double number_at(int32_t type, const unsigned char *bytes);
// An entity's definition has only the fields of its kind, which is its first field.
bool field_applies(const orr_field *field, const void *record);

// Of rows, or the items of a list.
void set_defaults(const orr_record *record, void *items, size_t count);

// Checks every number's range.
orr_status check_record(const orr_record *record, const void *value, orr_error *error);
orr_status check_field(const orr_field *field, const void *value, orr_error *error);

// Whether the fields follow each other with no byte left out, as those of a state's row must.
bool covers_every_byte(const orr_record *record);
