// Small helpers for parsed lines.
#pragma once

#include "proto/base/memory.h"
#include "proto/json/reader.h"

// A line wraps what a client sent in a few more levels, so it may be nested deeper than any message.
static inline cJSON *parse_line(const char *text, size_t size, json_error *error)
{
    return json_parse_to_depth(text, size, 2 * JSON_MAX_DEPTH, error);
}

// NULL unless `list` is an array with items.
static inline cJSON *first_item(const cJSON *list)
{
    return list && cJSON_IsArray(list) ? list->child : NULL;
}

// A value as compact JSON again, or NULL for NULL.
char *tree_to_text(const cJSON *value, arena *memory);

// Reads a member that must be there.
bool read_id(const json_reader *in, const cJSON *object, const char *key, orr_id min, orr_id *id);
bool read_tick_number(const json_reader *in, uint64_t *tick);
