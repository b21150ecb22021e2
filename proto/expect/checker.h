// Checks a scenario's `expect` list while a match of it runs.
#pragma once

#include "proto/match/match.h"

typedef struct checker checker;

typedef enum verdict {
    VERDICT_HELD,
    VERDICT_FAILED,
    VERDICT_UNDECIDED, // the run ended before the expectation's ticks did
    VERDICT_COUNT,
} verdict;

// `game` is at tick 0, and must outlive the checker.
checker *checker_create(const match *game);
void checker_destroy(checker *check);

// Call after every step.
void checker_update(checker *check);

// How many expectations there are.
uint32_t checker_count(const checker *check);
// For a run that ends now. Unless it held, writes one printable line that says what was wanted and found.
verdict checker_verdict(const checker *check, uint32_t index, char *line, size_t capacity);
