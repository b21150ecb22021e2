// The parameters of a request, in any order. Each function leaves the value alone if there is none.
#pragma once

#include "proto/json/reader.h"

typedef struct query {
    const char *text;
    json_error error; // of the first that is wrong
    bool is_wrong;
} query;

void query_number(query *from, const char *name, uint64_t min, uint64_t max, uint64_t *value);
// The same, but it must be there.
uint64_t query_require(query *from, const char *name, uint64_t min, uint64_t max);
void query_text(query *from, const char *name, char *value, size_t capacity);
