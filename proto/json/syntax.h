// Walks JSON text without building anything. cJSON accepts more than JSON, says nothing of why it refuses,
// and forgets where values were; this makes up for all three.
#pragma once

#include "proto/json/reader.h"

// Fails with the line and the cause unless the text is exactly one JSON value.
bool json_check_syntax(const char *text, size_t size, int max_depth, json_error *error);

// The line on which a value starts, counting values from 0 in the order written. 0 if there is none.
uint32_t json_line_of_value(const char *text, size_t size, size_t ordinal);

// In text that has passed the check and has another number: returns where that starts, and moves `at` past
// it. It is whole if it has no fraction and no exponent.
const char *json_next_number(const char **at, const char *end, bool *is_whole);
