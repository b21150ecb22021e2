// Strict JSON parsing, and typed reading with errors that say where.
#pragma once

#include "proto/base/text.h"
#include "sim/orrery.h"

#include <cjson/cJSON.h>

#define JSON_MAX_DEPTH 32
// Doubles hold every whole number up to this.
#define JSON_MAX_INTEGER 9007199254740991

// Its texts are printable whatever the input held.
typedef struct json_error {
    orr_status status;  // ORR_INVALID, unless a world refused for another reason
    uint32_t line;      // from 1; 0 if unknown
    char path[160];     // such as "entities[2].shape", or empty
    char cause[352];    // such as "must be a number"
    char message[1024]; // the two together
} json_error;

// Sets an error that has no place in a document. Always false.
bool json_error_set(json_error *error, orr_status status, const char *format, ...) PRINTF_LIKE(3, 4);
// Puts "FILE:LINE: " before the message, or "FILE: " if the line is unknown.
void json_error_name_file(json_error *error, const char *file);

// One value and nothing after it. Refuses malformed UTF-8, \u0000, repeated keys, numbers that are not
// finite or not spelled as JSON spells them, and nesting past JSON_MAX_DEPTH. Safe on any thread. `text`
// needs no terminator. NULL on failure; free the tree with cJSON_Delete.
cJSON *json_parse(const char *text, size_t size, json_error *error);
// The same with another limit, for text that wraps such values.
cJSON *json_parse_to_depth(const char *text, size_t size, int max_depth, json_error *error);

// The text of an integer past JSON_MAX_INTEGER, such as an account's id, which a double may have rounded.
// NULL for any other value.
static inline const char *json_long_integer(const cJSON *value)
{
    return cJSON_IsNumber(value) ? value->valuestring : NULL;
}

// Reads one document. `text` is optional, and gives errors their line.
typedef struct json_reader {
    const cJSON *root;
    json_error *error;
    const char *text;
    size_t size;
    bool lenient; // unknown keys are passed over, as a newer release may have written them
} json_reader;

// Blames a value of the document. Always false.
bool json_fail(const json_reader *in, const cJSON *value, const char *format, ...) PRINTF_LIKE(3, 4);

// NULL if there is none, or `object` is not one. Case matters.
const cJSON *json_get(const cJSON *object, const char *key);
// Fails if the key is missing.
bool json_require(const json_reader *in, const cJSON *object, const char *key);
// Fails, with a suggestion, unless `object` is one and has only these keys. The list ends in NULL.
bool json_check_keys(const json_reader *in, const cJSON *object, const char *const *keys);
// Blames a member for its key, which is not one of `keys`. False, unless lenient.
bool json_unknown_key(const json_reader *in, const cJSON *member, const char *const *keys);

// Each reads `value`, or fails with an error that blames it. A NULL value succeeds and changes no result,
// so json_read_bool(in, json_get(object, "key"), &flag) reads an optional key. Ranges are inclusive.
// An array's `count` may be NULL.
bool json_read_object(const json_reader *in, const cJSON *value);
bool json_read_array(const json_reader *in, const cJSON *value, uint32_t min, uint32_t max, uint32_t *count);
bool json_read_bool(const json_reader *in, const cJSON *value, bool *result);
bool json_read_double(const json_reader *in, const cJSON *value, double min, double max, double *result);
bool json_read_doubles(const json_reader *in, const cJSON *value, uint32_t count, double min, double max,
                       double *results);
bool json_read_int(const json_reader *in, const cJSON *value, int64_t min, int64_t max, int64_t *result);
bool json_read_u32(const json_reader *in, const cJSON *value, uint32_t min, uint32_t max, uint32_t *result);
// 0 to JSON_MAX_INTEGER.
bool json_read_u64(const json_reader *in, const cJSON *value, uint64_t *result);
bool json_read_hash(const json_reader *in, const cJSON *value, uint64_t *result);
// The result points into the tree.
bool json_read_string(const json_reader *in, const cJSON *value, size_t max_bytes, const char **result);
// The index of one of `choices`, which ends in NULL.
bool json_read_choice(const json_reader *in, const cJSON *value, const char *const *choices, int32_t *result);
// Each coordinate within ±limit.
bool json_read_vec3(const json_reader *in, const cJSON *value, double limit, orr_vec3 *result);
