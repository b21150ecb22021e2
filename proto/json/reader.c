#include "proto/json/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *type_name(const cJSON *value)
{
    if (cJSON_IsObject(value) || cJSON_IsArray(value))
        return cJSON_IsObject(value) ? "an object" : "a list";
    if (cJSON_IsString(value) || cJSON_IsNumber(value))
        return cJSON_IsString(value) ? "a string" : "a number";
    return cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null";
}

static bool wrong_type(const json_reader *in, const cJSON *value, const char *wanted)
{
    return json_fail(in, value, "must be %s, not %s", wanted, type_name(value));
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next)
        if (member->string[0] == key[0] && strcmp(member->string, key) == 0)
            return member;
    return NULL;
}

bool json_require(const json_reader *in, const cJSON *object, const char *key)
{
    return json_read_object(in, object) &&
           (json_get(object, key) || json_fail(in, object, "the key \"%s\" is missing", key));
}

bool json_unknown_key(const json_reader *in, const cJSON *member, const char *const *keys)
{
    if (in->lenient)
        return true;
    char list[280];
    suggestion guess = {.typed = member->string};
    suggestion_offer_all(&guess, keys);
    bool fits = strlen(list_words(keys, list, sizeof list)) < sizeof list - 1;
    if (guess.nearest || !fits || !list[0])
        return json_fail(in, member, "unknown key%s", suggestion_phrase(&guess));
    return json_fail(in, member, "unknown key; expected %s", list);
}

bool json_check_keys(const json_reader *in, const cJSON *object, const char *const *keys)
{
    if (!json_read_object(in, object))
        return false;
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next)
        if (find_word(keys, member->string) < 0 && !json_unknown_key(in, member, keys))
            return false;
    return true;
}

bool json_read_object(const json_reader *in, const cJSON *value)
{
    return !value || cJSON_IsObject(value) || wrong_type(in, value, "an object");
}

bool json_read_array(const json_reader *in, const cJSON *value, uint32_t min, uint32_t max, uint32_t *count)
{
    if (!value)
        return true;
    if (!cJSON_IsArray(value))
        return wrong_type(in, value, "a list");
    uint32_t size = (uint32_t)cJSON_GetArraySize(value);
    if (size < min || size > max) {
        uint32_t bound = size < min ? min : max;
        const char *side = min == max ? "" : size < min ? "at least " : "at most ";
        return json_fail(in, value, "must have %s%u item%s, not %u", side, bound, bound == 1 ? "" : "s",
                         size);
    }
    if (count)
        *count = size;
    return true;
}

bool json_read_bool(const json_reader *in, const cJSON *value, bool *result)
{
    if (!value)
        return true;
    if (!cJSON_IsBool(value))
        return wrong_type(in, value, "true or false");
    *result = cJSON_IsTrue(value);
    return true;
}

bool json_read_double(const json_reader *in, const cJSON *value, double min, double max, double *result)
{
    if (!value)
        return true;
    if (!cJSON_IsNumber(value))
        return wrong_type(in, value, "a number");
    double number = value->valuedouble;
    if (!(number >= min && number <= max))
        return json_fail(in, value, "must be from %.12g to %.12g, not %.12g", min, max, number);
    *result = number;
    return true;
}

bool json_read_doubles(const json_reader *in, const cJSON *value, uint32_t count, double min, double max,
                       double *results)
{
    if (!json_read_array(in, value, count, count, NULL))
        return false;
    for (const cJSON *item = value ? value->child : NULL; item; item = item->next)
        if (!json_read_double(in, item, min, max, results++))
            return false;
    return true;
}

bool json_read_int(const json_reader *in, const cJSON *value, int64_t min, int64_t max, int64_t *result)
{
    if (!value)
        return true;
    if (!cJSON_IsNumber(value))
        return wrong_type(in, value, "a whole number");
    double number = value->valuedouble;
    bool whole = fabs(number) <= (double)JSON_MAX_INTEGER && number == (double)(int64_t)number;
    if (!whole || (int64_t)number < min || (int64_t)number > max)
        return json_fail(in, value, "must be a whole number from %" PRId64 " to %" PRId64 ", not %.15g", min,
                         max, number);
    *result = (int64_t)number;
    return true;
}

bool json_read_u32(const json_reader *in, const cJSON *value, uint32_t min, uint32_t max, uint32_t *result)
{
    int64_t number = 0;
    bool read = json_read_int(in, value, min, max, &number);
    if (read && value)
        *result = (uint32_t)number;
    return read;
}

bool json_read_u64(const json_reader *in, const cJSON *value, uint64_t *result)
{
    int64_t number = 0;
    bool read = json_read_int(in, value, 0, JSON_MAX_INTEGER, &number);
    if (read && value)
        *result = (uint64_t)number;
    return read;
}

bool json_read_hash(const json_reader *in, const cJSON *value, uint64_t *result)
{
    if (!value)
        return true;
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    if (strspn(text, "0123456789abcdefABCDEF") != 16 || text[16])
        return json_fail(in, value, "must be a string of 16 hex digits");
    *result = strtoull(text, NULL, 16);
    return true;
}

bool json_read_string(const json_reader *in, const cJSON *value, size_t max_bytes, const char **result)
{
    if (!value)
        return true;
    if (!cJSON_IsString(value))
        return wrong_type(in, value, "a string");
    if (strlen(value->valuestring) > max_bytes)
        return json_fail(in, value, "must be at most %zu bytes long", max_bytes);
    *result = value->valuestring;
    return true;
}

bool json_read_choice(const json_reader *in, const cJSON *value, const char *const *choices, int32_t *result)
{
    if (!value)
        return true;
    int index = cJSON_IsString(value) ? find_word(choices, value->valuestring) : -1;
    if (index >= 0) {
        *result = index;
        return true;
    }
    char list[240];
    list_words(choices, list, sizeof list);
    if (!cJSON_IsString(value))
        return wrong_type(in, value, list);
    suggestion guess = {.typed = value->valuestring};
    suggestion_offer_all(&guess, choices);
    if (guess.nearest)
        return json_fail(in, value, "\"%.64s\" is unknown%s", guess.typed, suggestion_phrase(&guess));
    return json_fail(in, value, "must be %s, not \"%.64s\"", list, guess.typed);
}

bool json_read_vec3(const json_reader *in, const cJSON *value, double limit, orr_vec3 *result)
{
    double xyz[3] = {0};
    bool read = json_read_doubles(in, value, 3, -limit, limit, xyz);
    if (read && value)
        *result = (orr_vec3){xyz[0], xyz[1], xyz[2]};
    return read;
}
