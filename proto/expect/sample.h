// What one expectation's conditions came to at one tick, and how that is put in words.
#pragma once

#include "proto/scenario/expectation.h"

typedef struct sample {
    uint64_t tick;
    double values[MAX_CONDITIONS];          // by condition; NaN if there was nothing to measure
    uint32_t unmet;                         // how many conditions
    double shortfall;                       // by how much, added up
    char culprit[MATCH_MAX_NAME_BYTES + 1]; // who met them, if the expectation names nobody
} sample;

bool condition_holds(const condition *wanted, double value);

// `found` is NULL if the expectation is undecided at `tick`.
void describe_outcome(const scenario *plan, uint32_t index, const sample *found, uint64_t tick, char *text,
                      size_t capacity);
