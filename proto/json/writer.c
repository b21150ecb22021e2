#include "proto/json/writer.h"

#include "proto/base/memory.h"
#include "proto/base/text.h"
#include "proto/json/decimal.h"
#include "proto/json/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char hex_digits[] = "0123456789abcdef";
static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

#define MAX_STEPS (INT64_C(1) << 62)

// Where the next `size` bytes go.
static inline char *make_room(json_writer *out, size_t size)
{
    if (out->capacity - out->size <= size)
        out->text = grow_array(out->text, &out->capacity, out->size + size + 64, 1);
    return out->text + out->size;
}

static inline void put(json_writer *out, char byte)
{
    *make_room(out, 1) = byte;
    out->size++;
}

void json_writer_free(json_writer *out)
{
    free(out->text);
    *out = (json_writer){0};
}

const char *json_text(json_writer *out)
{
    *make_room(out, 1) = '\0';
    return out->text;
}

void json_append(json_writer *out, const char *bytes, size_t size)
{
    if (size)
        memcpy(make_room(out, size), bytes, size);
    out->size += size;
}

static void put_key(json_writer *out, const char *key)
{
    size_t length = strlen(key);
    char *next = make_room(out, length + 3);
    next[0] = '"';
    memcpy(next + 1, key, length + 1);
    next[length + 1] = '"';
    next[length + 2] = ':';
    out->size += length + 3;
}

static inline void begin_value(json_writer *out, const char *key)
{
    int last = out->size ? out->text[out->size - 1] : '\n';
    if (last != '{' && last != '[' && last != ':' && last != ',' && last != '\n')
        put(out, ',');
    if (key)
        put_key(out, key);
}

void json_splice(json_writer *out, const char *json, size_t size)
{
    if (size)
        begin_value(out, NULL);
    json_append(out, json, size);
}

void json_end_line(json_writer *out)
{
    put(out, '\n');
}

void json_key(json_writer *out, const char *key)
{
    json_string(out, NULL, key);
    put(out, ':');
}

void json_begin_object(json_writer *out, const char *key)
{
    begin_value(out, key);
    put(out, '{');
}

void json_end_object(json_writer *out)
{
    put(out, '}');
}

void json_begin_array(json_writer *out, const char *key)
{
    begin_value(out, key);
    put(out, '[');
}

void json_end_array(json_writer *out)
{
    put(out, ']');
}

void json_raw(json_writer *out, const char *key, const char *json)
{
    begin_value(out, key);
    json_append(out, json, strlen(json));
}

void json_null(json_writer *out, const char *key)
{
    json_raw(out, key, "null");
}

void json_bool(json_writer *out, const char *key, bool value)
{
    json_raw(out, key, value ? "true" : "false");
}

void json_steps(json_writer *out, const char *key, int64_t steps, int decimals)
{
    begin_value(out, key);
    char *next = make_room(out, 1 + DECIMAL_MAX_LENGTH);
    size_t sign = steps < 0;
    *next = '-'; // written over unless it is wanted, since a branch on the sign cannot be predicted
    uint64_t magnitude = steps < 0 ? 0 - (uint64_t)steps : (uint64_t)steps;
    out->size += sign + decimal_from_steps(next + sign, magnitude, decimals);
}

void json_int(json_writer *out, const char *key, int64_t value)
{
    json_steps(out, key, value, 0);
}

void json_uint(json_writer *out, const char *key, uint64_t value)
{
    begin_value(out, key);
    out->size += decimal_from_steps(make_room(out, DECIMAL_MAX_LENGTH), value, 0);
}

void json_hash(json_writer *out, const char *key, uint64_t value)
{
    char text[] = "\"0000000000000000\"";
    for (int i = 16; i > 0; i--, value >>= 4)
        text[i] = hex_digits[value & 15];
    json_raw(out, key, text);
}

static void put_ascii(json_writer *out, char byte)
{
    if (byte == '"' || byte == '\\') {
        json_append(out, (char[]){'\\', byte}, 2);
    } else if (byte < 0x20 || byte == 0x7f) {
        json_append(out, (char[]){'\\', 'u', '0', '0', hex_digits[byte >> 4], hex_digits[byte & 15]}, 6);
    } else {
        put(out, byte);
    }
}

void json_string(json_writer *out, const char *key, const char *text)
{
    begin_value(out, key);
    put(out, '"');
    for (const char *end = text + strlen(text); text < end;) {
        size_t length = utf8_sequence_length(text, (size_t)(end - text));
        if (length == 1)
            put_ascii(out, *text);
        else if (length)
            json_append(out, text, length);
        else
            json_append(out, "\\ufffd", 6);
        text += length ? length : 1;
    }
    put(out, '"');
}

static void write_children(json_writer *out, const char *key, const cJSON *parent)
{
    bool object = cJSON_IsObject(parent);
    begin_value(out, key);
    put(out, object ? '{' : '[');
    for (const cJSON *child = parent->child; child; child = child->next) {
        if (object)
            json_key(out, child->string);
        json_tree(out, NULL, child);
    }
    put(out, object ? '}' : ']');
}

void json_tree(json_writer *out, const char *key, const cJSON *value)
{
    if (cJSON_IsObject(value) || cJSON_IsArray(value))
        write_children(out, key, value);
    else if (cJSON_IsString(value))
        json_string(out, key, value->valuestring);
    else if (json_long_integer(value))
        json_raw(out, key, json_long_integer(value));
    else if (cJSON_IsNumber(value))
        json_double(out, key, value->valuedouble);
    else if (cJSON_IsBool(value))
        json_bool(out, key, cJSON_IsTrue(value));
    else
        json_null(out, key);
}

void json_double(json_writer *out, const char *key, double value)
{
    begin_value(out, key);
    if (isfinite(value))
        out->size += decimal_from_double(make_room(out, DECIMAL_MAX_LENGTH), value);
    else
        json_null(out, NULL);
}

void json_float(json_writer *out, const char *key, float value)
{
    begin_value(out, key);
    if (isfinite(value))
        out->size += decimal_from_float(make_room(out, DECIMAL_MAX_LENGTH), value);
    else
        json_null(out, NULL);
}

int64_t json_to_steps(double value, int decimals)
{
    double scaled = value * powers_of_ten[decimals];
    if (!(fabs(scaled) < (double)MAX_STEPS))
        return isnan(scaled) ? 0 : scaled < 0 ? -MAX_STEPS : MAX_STEPS;
    int64_t whole = (int64_t)scaled;
    double rest = scaled - (double)whole;
    return whole + (rest >= 0.5) - (rest <= -0.5);
}

void json_fixed(json_writer *out, const char *key, double value, int decimals)
{
    if (decimals == JSON_EXACT)
        json_double(out, key, value);
    else
        json_steps(out, key, json_to_steps(value, decimals), decimals);
}

void json_numbers(json_writer *out, const char *key, const double *values, size_t count, int decimals)
{
    json_begin_array(out, key);
    for (size_t i = 0; i < count; i++)
        json_fixed(out, NULL, values[i], decimals);
    json_end_array(out);
}

void json_vec3(json_writer *out, const char *key, orr_vec3 value, int decimals)
{
    json_numbers(out, key, (double[]){value.x, value.y, value.z}, 3, decimals);
}

void json_quat(json_writer *out, const char *key, orr_quat value, int decimals)
{
    json_numbers(out, key, (double[]){value.x, value.y, value.z, value.w}, 4, decimals);
}
