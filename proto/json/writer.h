// Writes JSON into a growing buffer. Commas are placed by looking at the last byte, so pieces that were
// written elsewhere can be spliced in, and a writer can be cut back to any earlier size.
#pragma once

#include "sim/orrery.h"

#include <cjson/cJSON.h>

// Start from zeroes. `text` has no terminator: see json_text.
typedef struct json_writer {
    char *text;
    size_t size, capacity;
} json_writer;

void json_writer_free(json_writer *out);
// Terminated, and valid until the next write.
const char *json_text(json_writer *out);

// Bytes as they are.
void json_append(json_writer *out, const char *bytes, size_t size);
// A value or some members that are JSON already, after a comma if one is due.
void json_splice(json_writer *out, const char *json, size_t size);
void json_end_line(json_writer *out);

// Every function from here on writes `"key":` first, unless `key` is NULL. Such keys are the program's
// own and are not escaped; json_key takes any text.
void json_key(json_writer *out, const char *key);

void json_begin_object(json_writer *out, const char *key);
void json_end_object(json_writer *out);
void json_begin_array(json_writer *out, const char *key);
void json_end_array(json_writer *out);

void json_null(json_writer *out, const char *key);
void json_bool(json_writer *out, const char *key, bool value);
void json_int(json_writer *out, const char *key, int64_t value);
void json_uint(json_writer *out, const char *key, uint64_t value);
// A string of 16 hex digits.
void json_hash(json_writer *out, const char *key, uint64_t value);
// Malformed UTF-8 becomes U+FFFD.
void json_string(json_writer *out, const char *key, const char *text);
// Terminated text that is JSON already.
void json_raw(json_writer *out, const char *key, const char *json);
// A parsed value, with exact numbers.
void json_tree(json_writer *out, const char *key, const cJSON *value);

// These read back to the same bits. What is not finite becomes null.
void json_double(json_writer *out, const char *key, double value);
void json_float(json_writer *out, const char *key, float value);

// In place of a count of decimals: as json_double.
#define JSON_EXACT (-1)

// `value` in steps of 10^-decimals (0 to 9), halves away from zero. Saturates at ±2^62; NaN gives 0.
int64_t json_to_steps(double value, int decimals);
// Writes steps * 10^-decimals with no trailing zeros.
void json_steps(json_writer *out, const char *key, int64_t steps, int decimals);
// json_steps of json_to_steps.
void json_fixed(json_writer *out, const char *key, double value, int decimals);
void json_numbers(json_writer *out, const char *key, const double *values, size_t count, int decimals);
void json_vec3(json_writer *out, const char *key, orr_vec3 value, int decimals);
void json_quat(json_writer *out, const char *key, orr_quat value, int decimals);
